"""Bounding the mean of an exponential, of a maximum, and of the square of a sum."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import cancel, product
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.language.typed.chance import LAW
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.chance import generating
from lzproofs.verify.provers.structured.chance.estimates import estimate, informed
from lzproofs.verify.provers.structured.chance.increments import Increments, increments_of
from lzproofs.verify.provers.structured.chance.ranges import range_of, within_sum
from lzproofs.verify.provers.structured.chance.terms import (
    cited,
    first_of,
    inferred,
    integrand,
    is_mean,
    is_random,
    lead,
    mean,
    pieces,
)
from lzproofs.verify.provers.structured.knowledge import EVIDENT, FAR, NEAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import head, normal
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.scalars import by_scalar_provers
from lzproofs.verify.theories.ranges import between

SECONDS = (0.4, 0.5, 1.0, 2.0)  # for the scalar condition of one choice, at each depth

Decide = Callable[[Knowledge, Formula], Theorem]


def decided(depth: int, known: Knowledge, condition: Formula) -> Theorem:
    """The condition that says whether a choice is right. Most choices are not."""
    with known.run.within(SECONDS[depth]):
        if depth:
            return known.search(condition, depth)
        return known.attempt(condition) or by_algebra(known, condition)


def by_algebra(known: Knowledge, condition: Formula) -> Theorem:
    """By the scalar provers, which soon find a point where a false condition fails."""
    question = Question(known, condition, EVIDENT)
    question.grow()
    question.depth = FAR
    if theorem := by_scalar_provers(question):
        known.run.remember(theorem)
        return theorem
    raise Unshown(condition)


def _below_one(
    known: Knowledge, whole: Expr, term: Expr, s: Expr, law: Expr, decide: Decide
) -> Iterator[Callable[[], Theorem]]:
    """The ways to show that exp(whole), which equals exp(s*term), has a mean of at most 1."""

    def by(power: Expr, g: Expr, row: Lead) -> Theorem:
        if is_random(shift := cancel(s * term - power)):
            raise Unshown(row.formula)
        simple = decide(known, compare(estimate(known, g + shift), "<=", 0))
        known.knowing(simple).search(compare(g + shift, "<=", 0), NEAR)
        known.run.remember(row.prove(known, NEAR))
        return cited(known, "generating-below-one", law, NEAR, X=whole, Y=power, g=g, d=shift)

    return (partial(by, *each) for each in generating.exponents(known, term, s, law))


def supermartingales(
    steps: Increments, s: Expr, drift: Expr, decide: Decide
) -> Iterator[Callable[[], Increments]]:
    """The ways to show that each exp(s*(step - drift)) has a conditional mean of at most 1."""
    own = replace(steps, term=s * (steps.term - drift))

    def by(way: Callable[[], Theorem]) -> Increments:
        own.remember(own.conditionally(way()))
        return own

    ways = _below_one(steps.known, own.term, steps.frozen - drift, s, steps.law, decide)
    return (partial(by, each) for each in ways)


def above_a_mean(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """The opener for an upper bound on the mean of an exponential or of a maximum."""
    match formula:
        case t.Compare("<=", small, large) | t.Compare(">=", large, small):
            if head(small) == "log" and is_mean(inner := cast(t.Op, small).args[0]):
                with suppress(Refused):
                    known.show(compare(inner, "<=", op("exp", large)), depth)
                    row = cited(known, "log-below-bound", LAW, depth, x=inner, y=large)
                    return inferred(formula, row)
            if is_mean(small) and "generating" not in known.tried:
                there = known.but(tried=known.tried | {"generating"})
                ways = {"exp": _of_exponential, "max": _of_maximum, "abs": _of_size}.get(
                    head(small.body)
                )
                for effort in ((EVIDENT, NEAR) if depth == NEAR else (depth,)) if ways else ():
                    with suppress(Refused):
                        found = ways(there, small, large, partial(decided, effort))  # type: ignore[misc]
                        return inferred(formula, *first_of(known, formula, found))
    return None


def _of_exponential(
    known: Knowledge, average: t.Binder, large: Expr, decide: Decide
) -> Iterator[Callable[[], list[Theorem]]]:
    power, (law,) = cast(t.Op, integrand(average)).args[0], average.args
    h = cast(t.Op, large).args[0] if head(large) == "exp" else ZERO if large == ONE else None
    scales = [c for c, x in pieces(power) if is_random(x)]
    if h is None or not scales:
        return
    s = cancel(scales[0])

    def finish(whole: Expr, below_one: Callable[[], Theorem]) -> list[Theorem]:
        known.run.remember(below_one())
        row = cited(known, "generating-above-one", law, NEAR, X=power, Y=whole, d=h)
        return [row, *([cited(known, "exp-of-zero", law)] if large == ONE else ())]

    def of_sum(way: Callable[[], Increments]) -> list[Theorem]:
        own = way()
        return finish(
            own.summed(own.term),
            partial(cited, known, "exponential-mean", law, NEAR, **own.values()),
        )

    term = _divided(power - h, s)
    for steps in increments_of(known, term, None, raw=True) if law == LAW else ():
        if drift := steps.shared(steps.threshold):
            yield from (partial(of_sum, x) for x in supermartingales(steps, s, drift, decide))
    there = informed(known, power, law)
    for way in _below_one(there, power - h, term, s, law, decide):
        yield partial(finish, power - h, way)


def _of_size(
    known: Knowledge, average: t.Binder, large: Expr, decide: Decide
) -> Iterator[Callable[[], list[Theorem]]]:
    """The mean size of a sum is at most the root of its second moment."""
    x, (law,) = cast(t.Op, integrand(average)).args[0], average.args

    def by() -> list[Theorem]:
        known.run.remember(known.search(compare(mean(x**2, law), "<=", large**2), FAR))
        return [cited(known, "mean-size-below", law, NEAR, X=x, r=large)]

    if head(large) == "sqrt" or any(isinstance(each, t.Big) for _, each in pieces(x)):
        yield by


def _divided(term: Expr, s: Expr) -> Expr:
    first, *rest = (product([cancel(c / s), x]) for c, x in pieces(term))
    return sum(rest, first)


def _of_maximum(
    known: Knowledge, average: t.Binder, large: Expr, decide: Decide
) -> Iterator[Callable[[], list[Theorem]]]:
    """A maximum of n sub-gamma terms has a mean of at most m + sqrt(2*v*log(n)) + c*log(n)."""
    node, (law,) = integrand(average), average.args
    if not isinstance(node, t.Binder) or any(map(is_random, node.args)):
        return
    (inner, i, body), (a, b) = within_sum(known, node), node.args
    x = cast(t.Op, body).args[0] if head(body) == "abs" else None
    sides = [x, -x] if x else [body]
    level = op("log", cancel(len(sides) * (b - a + 1)))
    inner = informed(inner, body, law)

    def by(found: tuple[generating.SubGamma, ...]) -> list[Theorem]:
        m, v, c = estimate(inner, found[0].m), estimate(inner, found[0].v), found[0].c
        if i.name in t.free_variables(m + v + c):
            raise Refused("the bound varies with the index")
        enough = decide(known, compare(m + op("sqrt", 2 * v * level) + c * level, "<=", large))
        for each, side in zip(found, sides, strict=True):
            fact = infer.given(each.weakened(inner, side, law, m, v), between(i, a, b))
            known.run.remember(logic.generalise(fact, (t.Variable(i.name, True),)))
        row = "sub-gamma-maximum" if len(sides) == 1 else "sub-gamma-largest-size"
        values = {"a": a, "b": b, "m": m, "v": v, "c": c, "L": level}
        return [enough, cited(known, row, law, NEAR, X=(i, sides[0]), **values)]

    for found in zip(*(generating.sub_gamma(inner, x, law) for x in sides), strict=False):
        yield partial(by, found)


def variances(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """The second moment of a sum of independent terms, or of martingale differences."""
    known = question.known
    for term in terms:
        if not (is_mean(term) and term.args == (LAW,) and question.terms[term] == 0):
            continue
        match integrand(term):
            case t.Op("^", (base, t.Num(2))) | t.Op("abs", (base,)):
                for steps in increments_of(known, base, None):
                    m = steps.thawed(estimate(steps.known, mean(steps.frozen, steps.law)))
                    own = replace(steps, term=steps.term - m) if m != ZERO else steps
                    yield (found := _orthogonal(own))
                    yield from _summed_estimate(own, cast(t.Compare, found.formula).right)


def _orthogonal(steps: Increments) -> Lead:
    row = lead("orthogonal-increments", LAW, **steps.values())

    def prove(known: Knowledge, depth: int) -> Theorem:
        centred = compare(mean(steps.term, steps.law), "==", 0)
        steps.remember(steps.conditionally(steps.known.search(centred, NEAR)))
        return row.prove(known, NEAR)

    return Lead(row.formula, prove)


def _summed_estimate(steps: Increments, whole: Expr) -> Iterator[Lead]:
    """The sum of the second moments, by what is known of each, and by its range."""
    exact = mean(steps.term**2, LAW)
    low, high = range_of(steps.known, steps.frozen)
    for v in (estimate(steps.known, exact), low and high and cancel((high - low) ** 2 / 4)):
        if v and not is_random(steps.thawed(v)) and normal(v) != normal(exact):
            for relation in ("==", "<="):
                formula = compare(whole, relation, steps.summed(v))
                yield Lead(formula, partial(_termwise, steps, compare(exact, relation, v), formula))


def _termwise(
    steps: Increments, each: t.Compare, goal: Formula, known: Knowledge, _: int
) -> Theorem:
    i, a, b = steps.index, steps.low, steps.high
    inner = informed(known.over(t.Variable(i.name, True)).given(*between(i, a, b)), steps.term, LAW)
    fact = infer.given(inner.search(each, NEAR), between(i, a, b))
    known.run.remember(logic.generalise(fact, (t.Variable(i.name, True),)))
    row = "sum-equal" if each.relation == "==" else "sum-order"
    step = lemma(row, f=(i.name, each.left), g=(i.name, each.right), a=a, b=b)
    return infer.tautology(goal, known.detach(known.use(step)))
