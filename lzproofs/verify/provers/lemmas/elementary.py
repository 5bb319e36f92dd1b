"""What the scripts on the elementary functions share. Facts and terms are given as text.

Nearly every process replays some of these lemmas, so each step keeps only the premises it needs.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.numerics import evaluate
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma, statement
from lzproofs.verify.provers.derivation import inference as infer

RESOURCES = 1_000_000  # of z3's, for one step


def term(text: str) -> Expr:
    return cast(t.Compare, read(f"{text} == 0")).left


def by(name: str, **values: str) -> Theorem:
    """An instance of a lemma, as an implication. The variables that are not named stay."""
    kept = {each: each for each in t.free_variables(statement(name))}
    terms = {key: term(text) for key, text in sorted((kept | values).items())}
    return infer.unconditional(lemma(name, **terms))


def renamed(theorem: Theorem, **values: str) -> Theorem:
    """An instance of a theorem, as an implication."""
    terms = tuple((key, term(text)) for key, text in values.items())
    return infer.unconditional(logic.instance(theorem, terms, ()))


def computed(text: str) -> Theorem:
    return evaluate(read(text), (), ())


def same(shape: str, name: str, old: str, new: str) -> Theorem:
    """If old == new, a term has the same value with either for a variable."""
    before = t.substitute(term(shape), {name: term(old)})
    hole = t.substitute(term(shape), {name: t.Var("□")})
    return logic.replace(compare(before, "==", hole), "□", term(old), term(new))


def so(claim: Formula | str, *facts: Theorem) -> Theorem:
    """By the solver's cheapest method, from as few of the facts as will do."""
    goal, kept = read(claim) if isinstance(claim, str) else claim, tuple(dict.fromkeys(facts))
    for method in ("linear", "real"):
        with suppress(Refused), infer.spending(resources=RESOURCES):
            found = deduce(kept, goal, method, 0)
            for fact in facts:
                with suppress(Refused), infer.spending(resources=RESOURCES // 20):
                    fewer = tuple(each for each in kept if each is not fact)
                    found, kept = deduce(fewer, goal, method, 0), fewer
            return found
    raise Refused("the facts do not show it")


def apart(first: str, second: str) -> Theorem:
    """Of two terms that are whole by their form, the first is no greater, or greater by 1."""
    return so(f"{first} <= {second} or {first} >= {second} + 1")


def by_slope(claim: str, curve: str, start: str, *facts: Theorem) -> Theorem:
    """By the mean value theorem for a term in z, between `start` and x. The facts may have z."""
    goal, steps = read(claim), []
    contrary = logic.assume(t.Not(goal))
    for low, high in ((start, "x"), ("x", start)):
        steps.append(mean := lemma("mean-value", f=("z", term(curve)), a=term(low), b=term(high)))
        for every in (each for each in t.walk(mean.conclusion) if isinstance(each, t.ForAll)):
            body = t.substitute(every.body, {every.variables[0].name: t.Var("z")})
            steps.append(logic.generalise(so(body, contrary, *facts), (t.Variable("z"),)))
    return so(goal, infer.given(so(t.FALSE, contrary, *steps, *facts), [t.Not(goal)]))


def by_induction(claim: str, start: str, step: Callable[[Theorem], Theorem]) -> Theorem:
    """A formula for whole n >= start. `step` proves it from the same for n - 1, if n > start."""
    formula, n = read(claim), t.Var("n")
    principle = logic.induction(formula, "n", term(start))
    inductive, reached = t.children(principle.conclusion)
    body = cast(t.Implies, cast(t.ForAll, inductive).body)
    (large, earlier), sort = t.conjuncts(body.premise), logic.assume(whole(n))
    before = t.Implies(compare(n, ">", term(start)), t.substitute(formula, {"n": n - 1}))
    gap = apart("floor(n)", f"floor({start})")
    previous = so(before, sort, gap, infer.at(logic.assume(earlier), n - 1))
    known = so(t.And((whole(n), large, before)), sort, logic.assume(large), previous)
    found = so(body, infer.given(so(formula, step(known)), [large, earlier]))
    every = logic.generalise(found, (t.Variable("n", True),))
    return infer.tautology(cast(Formula, reached), principle, every)
