"""Induction on an integer that ends a sum or indexes a sequence.

The goal is shown for each value up to the variable's own, so all that is known stays as it is.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import for_all, implies, memoized
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.knowledge import Knowledge, Prove, is_existential
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import heads, outermost, replaced, subterms
from lzproofs.verify.provers.structured.question import Question

SHARE = 0.6  # of the time that is left


def induction(question: Question) -> Theorem | None:
    known, goal, depth = question.known, question.goal, question.depth
    if known.tried & {"induction", ("termwise", 0)} or not question.is_new("induction"):
        return None

    def prove(inner: Knowledge, formula: Formula) -> Theorem:
        return inner.search(formula, depth)

    # An entry of an array is better shown for all its indices at once.
    whole = next((x for x in reversed(known.run.stack) if isinstance(x, t.ForAll)), None)
    if whole and t.free_variables(goal) - t.free_variables(whole):
        return None
    return by_induction(known, goal, prove)


def along_a_sequence(known: Knowledge, goal: Formula, depth: int) -> Theorem | None:
    """Where each term depends on those before it, induction comes before all else."""
    if known.tried & {"induction", ("termwise", 0)} or is_existential(goal):
        return None
    inner = known.run.stack[:-1]
    if any(isinstance(x, t.ForAll) and t.free_variables(goal) - t.free_variables(x) for x in inner):
        return None
    names = {*known.run.functions, *(name for x in known.clauses for name in _linked(x.conclusion))}
    running = any(isinstance(x, t.Call) and x.name in names for x in t.walk(goal))
    for big in (x for x in subterms(goal) if isinstance(x, t.Big)):
        ends = (x.high for x in t.walk(big.body) if isinstance(x, t.Big))
        running |= any(big.index in t.free_variables(x) and not outermost(x) for x in ends)
    if not running or isinstance(goal, t.And | t.Implies):
        return None
    with suppress(Refused), known.run.within(SHARE * known.run.seconds_left()):
        return by_induction(known, goal, lambda there, x: there.search(x, depth))
    return None


@memoized
def _linked(formula: Formula) -> frozenset[str]:
    """The sequences of which it has two terms, at bound indices."""
    calls = {x for x in t.walk(formula) if isinstance(x, t.Call) and "¿0" in t.free_variables(x)}
    return frozenset(
        x.name for x in calls if any(y.name == x.name and y.args[0] != x.args[0] for y in calls)
    )


def invariant(question: Question) -> Theorem | None:
    """What is asked of one term of a recursion may hold of all its terms, by induction."""
    known, goal = question.known, question.goal
    calls = {x for x in t.walk(goal) if isinstance(x, t.Call) and x.name in known.run.functions}
    places = {each.args[0] for each in calls if each.args}
    if len(places) != 1 or "invariant" in known.tried or isinstance(place := places.pop(), t.Num):
        return None
    k = t.Var(t.fresh_name("k", t.free_variables(goal)))
    general = replaced(goal, place, k)
    if t.free_variables(place) & t.free_variables(general) or "sum" in heads(goal):
        return None
    inner = known.but(tried=known.tried | {"invariant", "induction"})
    if isinstance(goal, t.Compare) and goal.relation == "!=":
        return None

    def prove(there: Knowledge, formula: Formula) -> Theorem:
        return there.search(formula, question.depth)

    for start in map(t.expression, (0, 1)):
        every = for_all([t.Variable(k.name, True)], t.Implies(compare(k, ">=", start), general))
        with suppress(Refused):
            reached = known.show(compare(place, ">=", start))
            theorem = known.recall(every) or inner.introducing(
                every,
                lambda there, x, a=start: induct(there, x, there.fixed[-1].name, a, prove, prove),  # type: ignore[misc]
            )
            known.run.remember(theorem)
            known.run.invariants.setdefault(theorem, Lead.of(theorem))
            return tautology(goal, known.detach(infer.at(theorem, place)), reached)
    return None


def by_induction(
    known: Knowledge, goal: Formula, prove: Prove, names: Iterable[str] = ()
) -> Theorem | None:
    inner = known.but(tried=known.tried | {"induction"})
    for name in names or _counters(known, goal):
        for start in _starts(known, name):
            with suppress(Refused):
                return induct(inner, goal, name, start, prove, prove)
    return None


def _counters(known: Knowledge, goal: Formula) -> list[str]:
    places: list[Expr] = []
    sizes: set[t.Node] = set()
    for node in t.walk(goal):
        match node:
            case t.Big(high=high) | t.Binder("max", args=(_, high)):
                places.append(high)
            case t.Call(args=(index, *_)) | t.Op("^", (_, index)) | t.Apply("power", (_, index, _)):
                places.append(index)
    for clause in known.clauses:  # The size of an array with a type cannot vary by itself.
        match clause.conclusion:
            case t.Compare("==", t.Apply(args=args), t.Num(1)):
                sizes.update(args)
            case t.Compare("==", t.Big(high=high)) if not clause.variables:
                sizes.add(high)
    names = t.free_variables(goal) & t.free_variables(t.Call("", tuple(places)))
    return [
        x.name
        for x in reversed(known.fixed)
        if x.integer and x.name in names and t.Var(x.name) not in sizes
    ][:2]


def _starts(known: Knowledge, name: str) -> Iterator[Expr]:
    for start in (3, 2, 1, 0):
        if known.attempt(compare(t.Var(name), ">=", start)):
            yield from map(t.expression, (start, 0) if start == 1 else (start,))
            return


def induct(
    known: Knowledge, goal: Formula, name: str, start: Expr, base: Prove, step: Prove
) -> Theorem:
    """`step` gets the goal at k + 1, knowing it at k, which is the last variable that is fixed."""
    n, k = t.Var(name), t.Var(known.fresh(name, goal, start))

    def at(value: Expr) -> Formula:
        return t.substitute(goal, {name: value})

    def moved(theorem: Theorem, old: Expr, there: Knowledge) -> Theorem:
        return infer.substituted(theorem, at(t.Var("□")), {"□": there.show(compare(old, "==", k))})

    first = base(known, at(start))
    between = [compare(start, "<=", k), compare(k + 1, "<=", n), at(k)]
    counter = t.Variable(k.name, True)
    onwards = known.introducing(for_all([counter], implies(between, at(k + 1))), step)
    bounded = t.Implies(compare(k, "<=", n), at(k))
    principle = logic.induction(bounded, k.name, start)

    def inductive(inner: Knowledge, _: Formula) -> Theorem:
        before = next(x for x in reversed(inner.leads) if isinstance(x.formula, t.ForAll)).formula

        def later(there: Knowledge) -> Theorem:
            bounds = [compare(k - 1, ">=", start), compare(k - 1, "<", k), compare(k - 1, "<=", n)]
            bounds += [
                compare(start, "<=", k - 1),
                compare(k - 1 + 1, "<=", n),
                compare(k - 1, "==", t.op("floor", k - 1)),
            ]
            steps = [infer.at(each, k - 1) for each in (logic.assume(before), onwards)]
            return moved(
                tautology(at(k - 1 + 1), *steps, *map(there.show, bounds)), k - 1 + 1, there
            )

        opening = compare(k, "==", start)
        cases = [(opening, lambda there: moved(first, start, there)), (t.Not(opening), later)]
        return inner.introducing(bounded, lambda there, _: there.by_cases(cases))

    premise = known.introducing(cast(t.Implies, principle.conclusion).premise, inductive)
    every = tautology(cast(t.Implies, principle.conclusion).conclusion, principle, premise)
    bounds = (compare(n, ">=", start), compare(n, "<=", n), compare(n, "==", t.op("floor", n)))
    theorem = tautology(goal, infer.at(every, n), *map(known.show, bounds))
    known.run.reasons[theorem] = f"by induction on {name}"
    return theorem
