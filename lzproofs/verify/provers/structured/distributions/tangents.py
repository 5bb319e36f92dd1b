"""The tangent-line trick: a scalar inequality at each index, of which the sum is the goal.

With one vector this is Jensen's inequality, by the tangent at the mean. With two distributions and
a homogeneous term, as in an f-divergence, the tangent is taken where they are equal.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from lzproofs.errors import InputError
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE, derivative
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.provers.structured import scalars
from lzproofs.verify.provers.structured.entry_bounds import INDEX, Interval, intervals
from lzproofs.verify.provers.structured.knowledge import FAR, NEAR, Knowledge
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    heads,
    monomials,
    normal,
    outermost,
    replaced,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.sums import compared, is_finite_sum
from lzproofs.verify.theories.polynomials import nest
from lzproofs.verify.theories.ranges import between

DIVERGENCES = ("KL", "entropy")
X, Y = t.Var("□x"), t.Var("□y")
STEP, MAX_DENOMINATOR = Fraction(1, 10**6), 48
SECONDS = (0, 3.0, 3.0, 5.0)


@dataclass(frozen=True)
class Separable:
    """A gap that is the sum of `term` from 1 to `size`, and `rest`."""

    size: Expr
    term: Expr
    rest: Expr

    @property
    def entries(self) -> list[Expr]:
        found = (x for x in t.walk(self.term) if isinstance(x, t.Call | t.Apply))
        return [x for x in dict.fromkeys(found) if INDEX in x.args]

    def summed(self, body: Expr) -> t.Big:
        name = t.fresh_name("i", t.free_variables(body))
        return t.Big("sum", t.substitute(body, {INDEX.name: t.Var(name)}), name, ONE, self.size)


@dataclass(frozen=True)
class Tangent:
    """`curve >= line` in X and Y, at these values of them, is one term's share of the goal."""

    curve: Expr
    line: Expr
    values: dict[str, Expr]
    weight: Expr

    @property
    def below(self) -> Expr:
        return self.weight * t.substitute(self.line, self.values)


def tangent(question: Question) -> Theorem | None:
    known, goal = question.known, question.goal
    if not isinstance(goal, t.Compare) or goal.relation[0] not in "<>" or "tangent" in known.tried:
        return None
    if not (gap := _separated(normal(gap_of(goal), DIVERGENCES))) or len(gap.entries) > 2:
        return None
    known = known.but(tried=known.tried | {"tangent"})
    laws = [x for x in gap.entries if known.attempt(compare(gap.summed(x), "==", 1))]
    line = _of_two_laws(gap) if len(laws) == 2 else _at_mean(gap, laws)
    left = compare(gap.summed(line.below) + gap.rest, ">" + goal.relation[1:], 0)
    above, i = gap.summed(gap.term - line.below), t.Var(known.fresh("i", goal))
    there = known.over(t.Variable(i.name, True)).given(*between(i, ONE, gap.size))
    each = compare(t.substitute(above.body, {above.index: i}), ">=", 0)
    if known.run.is_false(known, left) or known.run.is_false(there, each):
        return None
    ranges = list(intervals(question, line.values[X.name]))

    def of_one_term(inner: Knowledge, formula: t.Formula) -> Theorem:
        at = {INDEX.name: t.Var(inner.fixed[-1].name)}
        values = {name: t.substitute(value, at) for name, value in line.values.items()}
        return _by_cases(inner, formula, replace(line, values=values), ranges)

    with known.run.within(SECONDS[question.depth]):
        terms = compared(known, [(above.index, ONE, gap.size)], above.body, ">=", of_one_term)
        known = known.knowing(terms, known.search(left, FAR))
        return known.but(opened=(*known.opened, *DIVERGENCES)).show(goal)


def _separated(gap: Expr) -> Separable | None:
    """The sums whose terms are not linear in the entries, if they share their range."""
    terms, rest, sizes = [], [], set()
    for c, factors in monomials(gap):
        match [each for each in factors if is_finite_sum(each)]:
            case [t.Big(low=t.Num(1)) as big] if _is_curved(big):
                body = t.substitute(big.body, {big.index: INDEX})
                terms.append(as_term(c, [body if each == big else each for each in factors]))
                sizes.add(big.high)
            case _:
                rest.append(as_term(c, factors))
    return Separable(sizes.pop(), total(terms), total(rest)) if len(sizes) == 1 else None


def _is_curved(big: t.Big) -> bool:
    inner = (x for x in t.walk(big.body) if isinstance(x, t.Big | t.Binder))
    plain = len(nest(big, frozenset())[0]) == 1
    plain &= not any(big.index in t.free_variables(each) for each in inner)
    return plain and bool(heads(big.body) & {"^", *t.FUNCTIONS})


def _of_two_laws(gap: Separable) -> Tangent:
    """In the ratio of the masses. The slope is found in floats, as the term may have a kink."""
    from lzproofs.verify.evaluation import enclose  # Few claims come this far.
    from lzproofs.verify.evaluation.digits import midpoint

    p, q = sorted(gap.entries, key=lambda x: x ** t.Num(Fraction(-1)) in t.walk(gap.term))
    curve = replaced(replaced(gap.term, p, X), q, ONE)
    if t.free_variables(curve) != {X.name}:
        raise Refused("the term has parameters")
    try:
        low, high = (float(midpoint(enclose(curve, {X.name: 1 + h}))) for h in (-STEP, STEP))
    except (ArithmeticError, InputError):
        raise Refused("the term has no value where the laws agree") from None
    slope, value = (
        t.Num(Fraction(each).limit_denominator(MAX_DENOMINATOR))
        for each in ((high - low) / (2 * STEP), (high + low) / 2)
    )
    return Tangent(curve, value + slope * (X - 1), {X.name: p / q}, q)


def _at_mean(gap: Separable, laws: list[Expr]) -> Tangent:
    match gap.entries, laws:
        case [x], _:
            weight, mean = ONE, (ONE if laws else gap.summed(x)) / gap.size
        case [first, second], [weight]:
            x = second if first == weight else first
            mean = gap.summed(weight * x)
        case _:
            raise Refused("no entry is a weight")
    curve = replaced(normal(gap.term / weight), x, X)
    if INDEX.name in t.free_variables(curve):
        raise Refused("the term is no function of one entry")
    inside = _with_mass(curve)
    value, slope = (
        normal(t.substitute(f, {X.name: Y})) for f in (inside, derivative(inside, X.name))
    )
    return Tangent(curve, value + slope * (X - Y), {X.name: x, Y.name: mean}, weight)


def _by_cases(known: Knowledge, goal: t.Formula, line: Tangent, ranges: list[Interval]) -> Theorem:
    """A term of a divergence is split by whether its mass is 0."""
    for case in (each.condition for each in t.walk(goal) if isinstance(each, t.If)):
        if case not in known.tried and not known.attempt(case):
            with_mass = partial(_by_cases, goal=goal, line=line, ranges=ranges)
            without = partial(Knowledge.search, formula=goal, most=FAR)
            inner = known.but(tried=known.tried | {case})
            return inner.by_cases([(case, with_mass), (t.Not(case), without)])
    return known.knowing(_scalar_inequality(known, line, ranges)).search(goal, FAR)


def _scalar_inequality(known: Knowledge, line: Tangent, ranges: list[Interval]) -> Theorem:
    """The scalar provers get it with nothing but bounds on its variables."""
    goal, values = compare(_with_mass(line.curve), ">=", line.line), line.values
    plain = (x.conclusion for x in known.clauses if not (x.variables or x.premises))
    facts = [x for x in plain if not outermost(x) and t.free_variables(x) & t.free_variables(goal)]
    for x in map(t.Var, values):
        bounds: list[t.Formula] = [compare(x, ">", 0), compare(x, ">=", 0)]
        bounds += (each for low, high in ranges for each in between(x, low, high)[-2:])
        facts += (each for each in bounds if known.attempt(t.substitute(each, values)))
    known.search(defined(t.substitute(goal, values)), NEAR)
    general = scalars.proved(known.run, facts, goal, scalars.DEPTHS[FAR])
    return known.detach(known.use(logic.instance(general, tuple(values.items()), ())), NEAR)


def _with_mass(term: Expr) -> Expr:
    return term.then if isinstance(term, t.If) else t.rebuild(term, _with_mass)
