"""The tangent-line trick: a scalar inequality at each index, of which the sum is the goal.

With one vector this is Jensen's inequality, by the tangent at the mean. With two distributions and
a homogeneous term, as in an f-divergence, the tangent is taken where they are equal.
"""

from dataclasses import dataclass
from fractions import Fraction

from lzproofs.errors import InputError
from lzproofs.verify.kernel.functions import ONE, derivative
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.provers.structured.entry_bounds import INDEX, intervals
from lzproofs.verify.provers.structured.knowledge import FAR, Knowledge
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    heads,
    monomials,
    normal,
    replaced,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.sums import compared, is_finite_sum
from lzproofs.verify.theories.polynomials import nest
from lzproofs.verify.theories.ranges import between

DIVERGENCES = ("KL", "entropy")
X, Y = t.Var("§x"), t.Var("§y")
STEP, MAX_DENOMINATOR = Fraction(1, 10**6), 48
SECONDS = (0, 1.5, 3.0, 5.0)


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


def tangent(question: Question) -> Theorem | None:
    known, goal = question.known, question.goal
    if not isinstance(goal, t.Compare) or goal.relation[0] not in "<>" or "tangent" in known.tried:
        return None
    if not (gap := _separated(normal(gap_of(goal), DIVERGENCES))) or len(gap.entries) > 2:
        return None
    known = known.but(tried=known.tried | {"tangent"})
    laws = [x for x in gap.entries if known.attempt(compare(gap.summed(x), "==", 1))]
    with known.run.within(SECONDS[question.depth]):
        known, line = _of_two_laws(known, gap) if len(laws) == 2 else _at_mean(question, gap, laws)
        left = compare(gap.summed(line) + gap.rest, ">" + goal.relation[1:], 0)
        above = gap.summed(gap.term - line)
        i = t.Var(known.fresh("i", above))
        there = known.over(t.Variable(i.name, True)).given(*between(i, ONE, gap.size))
        each = compare(t.substitute(above.body, {above.index: i}), ">=", 0)
        if known.run.is_false(known, left) or known.run.is_false(there, each):
            return None
        rest = known.search(left, FAR)
        terms = compared(known, [(above.index, ONE, gap.size)], above.body, ">=", _by_cases)
        return known.knowing(rest, terms).but(opened=(*known.opened, *DIVERGENCES)).show(goal)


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


def _of_two_laws(known: Knowledge, gap: Separable) -> tuple[Knowledge, Expr]:
    from lzproofs.verify.evaluation import enclose  # Few claims come this far.
    from lzproofs.verify.evaluation.digits import midpoint

    p, q = gap.entries
    term = replaced(replaced(gap.term, p, X), q, Y)
    if t.free_variables(term) != {X.name, Y.name}:
        raise Refused("the term has parameters")

    def slope(name: str) -> Expr:
        ends = ({X.name: Fraction(1), Y.name: Fraction(1), name: 1 + h} for h in (STEP, -STEP))
        try:
            high, low = (float(midpoint(enclose(term, each))) for each in ends)
        except (ArithmeticError, InputError):
            raise Refused("the term has no value where the laws agree") from None
        return t.Num(Fraction((high - low) / (2 * STEP)).limit_denominator(MAX_DENOMINATOR))

    return known, slope(X.name) * p + slope(Y.name) * q


def _at_mean(question: Question, gap: Separable, laws: list[Expr]) -> tuple[Knowledge, Expr]:
    """The tangent, and what is known of the point where it touches."""
    known = question.known.but(tried=question.known.tried | {"tangent"})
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
    facts = [compare(mean, ">", 0)]
    for low, high in intervals(question, x):
        facts += [compare(mean, ">=", low), compare(mean, "<=", high)]
    known = known.knowing(*filter(None, (known.attempt(each, 1) for each in facts)))
    value, slope = (t.substitute(f, {X.name: mean}) for f in (curve, derivative(curve, X.name)))
    return known, weight * (value + slope * (x - mean))


def _by_cases(known: Knowledge, formula: t.Formula) -> Theorem:
    """A term of a divergence is split by whether its mass is 0."""
    for term in (each for each in t.walk(formula) if isinstance(each, t.If)):
        case = term.condition
        if case not in known.tried and not known.attempt(case):
            inner = known.but(tried=known.tried | {case})
            return inner.by_cases(
                (x, lambda at: _by_cases(at, formula)) for x in (case, t.Not(case))
            )
    return known.search(formula, FAR)
