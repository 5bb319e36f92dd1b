"""What the tactics of analysis share: subgoals, rewriting, time, and a test in floats."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Any, TypeVar, cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import Lambda, defined, has_value, implies, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, extent, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, Formula, N, compare
from lzproofs.verify.library import Function
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import SOLVER, Scope, is_sort
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.structured.analysis.entry import KINDS
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.theories.citing import cite, postulate
from lzproofs.verify.theories.unfolding import unguarded

R = TypeVar("R")
CHOSEN = "∂"  # of a supporting line, which floats cannot draw
ROUNDS = (0.5, 2.0, inf)
HOLE, POINTS = t.Var("□"), 160


class Undecided(Exception):
    """The proof should go on in cases, by the sign of this term."""

    def __init__(self, term: Expr) -> None:
        self.term = term


def show(scope: Scope, formula: Formula, *using: Theorem) -> Theorem:
    from lzproofs.verify.provers.structured.analysis.proving import prove  # It calls the tactics.

    return prove(scope.knowing(*using), formula)


def memory(scope: Scope, name: str) -> dict:
    """A table that lasts as long as the attempt."""
    return scope.session.theorems.setdefault(name, {})


def is_analytic(node: t.Node) -> bool:
    return any(isinstance(each, t.Binder) and each.kind in KINDS for each in t.walk(node))


def binders(node: t.Node) -> list[Any]:
    """The sums and binders that lie in no other."""
    if isinstance(node, t.Big | t.Binder):
        return [node]
    below = () if isinstance(node, t.ForAll) else t.children(node)
    return list(dict.fromkeys(each for child in below for each in binders(child)))


def replaced(node: N, old: Expr, new: Expr) -> N:
    """With a part replaced, wherever none of its variables is bound."""
    if isinstance(node, Expr) and standard(node) == standard(old):
        return cast(N, new)
    bound = {getattr(node, "index", ""), *(each.name for each in getattr(node, "variables", ()))}
    if bound.isdisjoint(t.free_variables(old + new)):
        return t.rebuild(node, lambda child: replaced(child, old, new))
    if isinstance(node, t.Binder):
        args = tuple(replaced(each, old, new) for each in node.args)
        return cast(N, t.Binder(node.kind, node.body, node.index, args, node.condition))
    return node


def rewriting(goal: Formula, equation: Theorem, prove: Callable[[Formula], Theorem]) -> Theorem:
    """The goal, from the same with the equation's right side for its left."""
    old, new = infer.sides(equation)
    step = logic.replace(template := replaced(goal, old, HOLE), HOLE.name, new, old)
    before, after = (t.substitute(template, {HOLE.name: each}) for each in (new, old))
    found = infer.tautology(after, step, infer.flipped(equation), prove(before))
    return found if after == goal else infer.linear(goal, found)


def rewritten(theorem: Theorem, equation: Theorem, left: bool = False) -> Theorem:
    """A comparison, with the equation applied to its right side, or else to its left."""
    (a, b), old = infer.sides(theorem), infer.sides(equation)[0]
    a, b = (replaced(a, old, HOLE), b) if left else (a, replaced(b, old, HOLE))
    template = compare(a, cast(t.Compare, theorem.conclusion).relation, b)
    before = t.substitute(template, {HOLE.name: old})
    theorem = theorem if before == theorem.conclusion else infer.linear(before, theorem)
    return infer.substituted(theorem, template, {HOLE.name: equation})


def abstractly(scope: Scope, goal: Formula, using: Iterable[Theorem], *parts: Expr) -> Theorem:
    """From these theorems alone, whatever the values of the parts. The solver never divides."""
    using = list(using)
    general: Formula = implies((each.conclusion for each in using), goal)
    named = sorted(
        {e for e in parts if not isinstance(e, t.Num)}, key=lambda e: (-extent(e)[0], to_text(e))
    )
    holes = tuple((f"□{position}", each) for position, each in enumerate(named))
    for name, each in holes:
        general = replaced(general, each, t.Var(name))
    found = Scope.empty(scope.session).show(general, effort=SOLVER)
    found = discharged(scope.knowing(*using), logic.instance(found, holes, ()))
    with suppress(Refused):
        return infer.tautology(goal, found, *using)
    return infer.linear(goal, found, *using)


def linear(scope: Scope, goal: Formula, *using: Theorem) -> Theorem:
    """A normal form may have a value where the goal has none, so that is shown too."""
    return infer.linear(goal, *using, show(scope, defined(goal), *using))


def itself(scope: Scope, term: Expr) -> Theorem:
    return infer.linear(has_value(term), show(scope, defined(term)))


def first(methods: Iterable[Callable[[], R]], goal: t.Node) -> R:
    for method in methods:
        with suppress(Refused):
            return method()
    raise Refused(f"could not show {to_text(goal)}")


@contextmanager
def share(scope: Scope, part: float) -> Iterator[None]:
    """What is within gets this part of the time that is left, and is refused if that runs out."""
    session, whole = scope.session, scope.session.deadline
    session.deadline = cpu_time() + part * session.seconds_left()
    try:
        yield
    except OutOfTime:
        raise Refused("it took too long") from None
    finally:
        session.deadline = whole


@contextmanager
def leaf(scope: Scope, weight: float = 1) -> Iterator[None]:
    """A search by the other provers gets the time that this round allows."""
    state = memory(scope, "round")
    seconds = weight * state.get("seconds", inf)
    start = cpu_time()
    try:
        with share(scope, min(0.8, seconds / scope.session.seconds_left())):
            yield
    except Refused:
        state["cut"] = state.get("cut") or cpu_time() - start >= 0.9 * seconds
        raise


def in_rounds(scope: Scope, attempt: Callable[[], R]) -> R:
    """Each round is more patient. What was proved is kept, and what failed is forgotten."""
    state = memory(scope, "round")
    for state["seconds"] in ROUNDS:
        state["cut"] = False
        for name in ("failed", "cases", "no value"):
            memory(scope, name).clear()
        try:
            return attempt()
        except Refused:
            if not state["cut"]:
                raise
    raise Refused("no round was patient enough")


def remember(scope: Scope, theorem: Theorem) -> Theorem:
    for part in t.conjuncts(theorem.conclusion):
        memory(scope, "shown").setdefault(standard(part), []).append(theorem)
    return theorem


def sign(scope: Scope, term: Expr, strict: bool = True) -> int:
    """The sign that the term has throughout. If it has none, cases are asked for."""
    if scope.facts.holds(compare(term, "==", 0)):
        return 0
    if found := scope.facts.sign(term, strict):
        return found
    raise cases(scope, term)


def cases(scope: Scope, term: Expr) -> Exception:
    """A call for cases on the first factor whose sign is open, unless they have failed before."""
    for factor in _deciding(simplify(term, scope.facts)):
        tried = memory(scope, "cases").get(factor, ())
        settled = scope.facts.sign(factor) or scope.facts.holds(compare(factor, "==", 0))
        if not settled and not any(each <= scope.assumed for each in tried):
            return Undecided(factor)
    return Refused(f"the sign of {to_text(term)} is not known")


def _deciding(term: Expr) -> Iterator[Expr]:
    """The simplest terms whose signs bear on this one's."""
    for factor, _ in al.factors(term)[1]:
        match factor:
            case t.Op("sqrt" | "abs", (inner,)):
                yield from _deciding(inner)
            case t.Op("log", (inner,)):
                yield from _deciding(inner - 1)
            case _:
                corners = (e for e in al.atoms(factor) if isinstance(e, t.Op) and e.name == "abs")
                yield from (*(each for e in corners for each in _deciding(e)), factor)


def discharged(scope: Scope, theorem: Theorem) -> Theorem:
    """With the assumptions that are foreign to the scope shown."""
    return infer.cut(theorem, [show(scope, each) for each in infer.ordered(scope.foreign(theorem))])


def follows(scope: Scope, theorem: Theorem, *using: Theorem) -> Theorem:
    """The conclusion of a theorem, with its foreign assumptions and its premises shown."""
    theorem = discharged(scope := scope.knowing(*using), theorem)
    while isinstance(formula := theorem.conclusion, t.Implies):
        theorem = infer.tautology(formula.conclusion, theorem, show(scope, formula.premise))
    return theorem


def law(name: str, part: int | None = None, **values: t.Operand | Function) -> Theorem:
    """An instance of an axiom, or of one of its parts. Of a ray's two ends, `b` may be oo."""
    theorem = postulate(name)
    if part is not None:
        theorem = infer.tautology(cast(t.And, theorem.conclusion).parts[part], theorem)
    return _instance(theorem, values)


def _instance(theorem: Theorem, values: Mapping[str, t.Operand | Function]) -> Theorem:
    functions = [Lambda(k, v[:1], v[1]) for k, v in values.items() if isinstance(v, tuple)]
    terms = {k: t.expression(v) for k, v in values.items() if not isinstance(v, tuple)}
    used = tuple(each for each in terms.items() if each[0] in t.free_variables(theorem.conclusion))
    return logic.instance(theorem, used, tuple(functions))


def cited(scope: Scope, name: str, **values: Expr) -> Theorem:
    """The conclusion of a library lemma."""
    require(name != getattr(scope.session.theorems.get("run"), "barred", ""), "it is being proved")
    return follows(scope, _instance(cite(name), values))


def margins(scope: Scope, formula: Formula) -> Any:
    """The formula's margins at points that seem to lie in the scope, or None."""
    from lzproofs.verify.refuters.analysis.cloud import Cloud, mentioned  # It loads NumPy.

    facts, unknowns = scope.facts, scope.session.sequences
    if CHOSEN in facts.variables | t.free_variables(formula):
        rate = {CHOSEN: memory(scope, "rates")[CHOSEN]}
        plain = (
            each
            for each in facts.hypotheses
            if not isinstance(each, t.ForAll) or CHOSEN not in t.free_variables(each)
        )
        facts = Facts.of(
            scope.session, (t.substitute(each, rate) for each in plain), facts.integers
        )
        formula = t.substitute(formula, rate)
    clouds, names = memory(scope, "clouds"), mentioned(formula, unknowns)
    with suppress(Refused):
        if facts not in clouds or not set(names) <= set(clouds[facts].names):
            earlier = [x for x in clouds.values() if set(x.hypotheses) <= set(facts.hypotheses)]
            parent = max(earlier, key=lambda x: (len(x.hypotheses), len(x.names)), default=None)
            names += getattr(clouds.get(facts), "names", [])
            arguments = names, facts.integers, unknowns, facts.hypotheses
            clouds[facts] = Cloud(*arguments, POINTS, len(clouds), parent)
        return clouds[facts].value(formula, clouds[facts].points)
    return None


def plausible(scope: Scope, formula: Formula, exact: bool = False) -> bool:
    """Whether floats find no fault with it. If `exact`, having no value is one, and ties count."""
    kinds = {each.kind for each in t.walk(formula) if isinstance(each, t.Binder)} & KINDS
    endless = any(getattr(each, "high", None) == t.INFINITY for each in t.walk(formula))
    if ("lim" in kinds or endless) and not is_sort(formula):
        return True
    if (found := margins(scope, formula)) is None:
        return bool(kinds) or not _fails_with_arrays(scope, formula)
    unknown = any(each.reals for each in scope.session.sequences.values())
    faults = found < (-0.02 if kinds else -1e-5)
    if exact or (isinstance(formula, t.Not) and is_sort(formula.part)):
        faults |= (found == -1e-12) | ((found != found) & exact)
    return bool(faults.sum() <= 0.02 * len(found) * bool(kinds or (unknown and not exact)))


def _fails_with_arrays(scope: Scope, formula: Formula) -> bool:
    from lzproofs.verify.refuters.structured.plausibility import Plausibility

    if not (whole := getattr(scope.session.theorems.get("run"), "whole", None)):
        return False
    if not (kept := memory(scope, "arrays")):
        kept["test"] = Plausibility(replace(whole[0], claim=t.TRUE))
    own = {
        x
        for each in whole[0].hypotheses
        for x in (*t.conjuncts(each), *t.conjuncts(unguarded(each)))
    }
    cases = (
        x
        for x in scope.facts.hypotheses
        if x not in own and isinstance(x, t.Compare) and not is_analytic(x)
    )
    return bool(kept["test"].is_false(unguarded(formula), scope.fixed, map(unguarded, cases)))


def posed(scope: Scope, term: Expr) -> bool:
    """Whether it seems to have a value throughout."""
    return plausible(scope, has_value(term), exact=True)


def likely(scope: Scope, formula: Formula, *using: Theorem) -> Theorem:
    """`show`, but a formula that seems false is refused at once."""
    if not plausible(scope, formula):
        raise Refused(f"{to_text(formula)} seems false")
    return show(scope, formula, *using)


@dataclass(frozen=True)
class Estimate:
    """A bound on a binder, and how to prove it."""

    bound: Expr
    prove: Callable[[], Theorem]
    strict: bool = False
