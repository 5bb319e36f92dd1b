"""The expansion of a sum as its upper end grows, where nothing else in it moves.

If F(n) - F(n - 1) = f(n) + O(G(n) - G(n - 1)) for a monotone G, then f sums to F + s + O(G) for
some constant s (Stolz and Cesàro). F is guessed term by term, and those are Euler and Maclaurin's.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.growth import Expansion, TooShort
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.library import Function, lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import SEARCH
from lzproofs.verify.provers.orders.chosen_constants import Constants
from lzproofs.verify.provers.orders.expansions import difference, leading, order, primitive
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly

HOLE, MARGIN = t.Var("□"), Fraction(1, 1000)


@dataclass(frozen=True)
class PartialSums:
    """`estimate` says that for all large n, abs(the sum up to n - main - constant) <= error."""

    name: str
    main: Expr
    constant: Expr
    error: Expr
    estimate: Theorem

    def easier(self, tail: Tail, big: t.Big) -> Theorem:
        main, error = (t.substitute(e, {self.name: big.high}) for e in (self.main, self.error))
        near = tail.along(self.estimate, big.high)
        found = cast(t.Op, cast(t.Op, infer.sides(near)[0]).args[0]).args[0]
        h, fact = tail.bounded("within", x=found, a=self.constant, b=error)
        return infer.linear(compare(main + self.constant + h * error, "==", big), fact)


def up_to(big: t.Big, high: Expr) -> t.Big:
    return t.Big(big.kind, big.body, big.index, big.low, high)


def index_tail(constants: Constants) -> Tail:
    """For a new integer variable."""
    tail = Tail(constants, t.Variable(constants.fresh("n"), True))
    tail.splits = 0
    return tail


def partial_sums(constants: Constants, big: t.Big) -> PartialSums:
    """If the series converges, `constants` learns that, and the constant is its sum."""
    series = up_to(big, t.INFINITY)
    if (key := standard(series)) not in constants.found:
        constants.found[key] = None
        constants.found[key] = _expanded(index_tail(constants), series)
    if not (found := constants.found[key]):
        raise Refused("a sum has no known expansion")
    return cast(PartialSums, found)


def _expanded(tail: Tail, series: t.Big) -> PartialSums:
    constants, n = tail.constants, tail.x
    term = t.substitute(series.body, {series.index: n})
    main, size, factor = _guess(tail, term)
    residual, step = term - difference(main, tail.name), difference(size, tail.name)
    if factor is None:
        factor, bound = tail.big_o(residual, step)
    else:
        bound = tail.holds(compare(op("abs", residual), "<=", factor * op("abs", step)))
    tail.holds(has_value(up_to(series, n - 1)))
    last = tail.apply("sum-step", f=term_of(series), a=series.low, b=n)
    rest, way = up_to(series, n) - main, tail.ask(step, Expansion.sign)
    same = infer.linear(compare(residual, "==", difference(rest, tail.name)), last, bound)
    template = compare(op("abs", HOLE), "<=", factor * op("abs", step))
    small = tail.learn(infer.substituted(bound, template, {HOLE.name: same}))
    monotone = compare(size, ">", 0), compare(way * step, ">", 0)
    premise = tail.eventually(tail.holds(t.And((*monotone, small.conclusion))))
    rule = lemma("stolz-cesaro", f=(tail.name, rest), g=(tail.name, size), c=factor, d=way)
    exists = infer.tautology(cast(t.Implies, rule.conclusion).conclusion, rule, premise)
    choice = constants.choose(exists, constants.fresh("c"))
    found = PartialSums(tail.name, main, choice.variable, factor * size, choice.assumed)
    if way > 0 or order(tail, main) >= 0:
        constants.estimates[choice.variable.name] = partial(
            _sign_of_constant, constants, series, found
        )
        return found
    value = _limit(constants, series, found)
    constants.learn(infer.linear(has_value(series), value))
    general = t.substitute(choice.assumed.conclusion, {choice.variable.name: HOLE})
    estimate = infer.substituted(choice.assumed, general, {HOLE.name: infer.flipped(value)})
    return PartialSums(tail.name, main, series, found.error, estimate)


def _guess(tail: Tail, term: Expr) -> tuple[Expr, Expr, Expr | None]:
    """F and G; and, if the terms oscillate within known bounds, the constant of the O."""
    main, known = al.ZERO, list[tuple[Expr, Expr, None]]()
    for _ in range(tail.constants.depth + 1):
        try:
            first = leading(tail, term - difference(main, tail.name))
        except TooShort:
            require(known, "a sum has no known expansion")
            break
        if not first:
            return main, op("exp", -op("exp", tail.x)), None  # Any G will do.
        size, slope = primitive(tail, first[0])
        if tail.moves(weight := al.cancel(first[1] / slope)):
            middle, radius = _range_of(tail, weight)
            return al.total([main, middle * size]) if middle else main, size, radius
        known.append((main, size, None))
        main = al.total([main, al.product([weight, size])])
    return known[-1]


def closed_form(constants: Constants, big: t.Big) -> Function:
    """A guess at F, such that each term is exactly F(i + 1) - F(i)."""
    tail = index_tail(constants)
    term = t.substitute(big.body, {big.index: tail.x})
    require(tail.elementary(term) == term, "its terms are not elementary")
    main = _guess(tail, term)[0]
    require(not leading(tail, term - difference(main, tail.name)), "it has no closed form")
    return tail.name, t.substitute(main, {tail.name: tail.x - 1})


def _sign_of_constant(constants: Constants, series: t.Big, sums: PartialSums) -> Theorem:
    """The constant is the limit of a sequence, which the provers may keep away from 0."""
    require(not t.free_variables(series), "it is not estimated")
    tail = index_tail(constants)
    main = (t.substitute(each, {sums.name: tail.x}) for each in al.terms(sums.main))
    rest = up_to(series, tail.x) - al.total(each for each in main if order(tail, each) > 0)
    for side in (1, -1):
        scope = tail.scope(tail.holds(compare(tail.x, ">=", series.low)), tail.holds(defined(rest)))
        for away in scope.attempt(compare(side * rest, ">=", MARGIN), SEARCH):
            goal = compare(side * sums.constant, ">", 0)
            near = tail.holds(compare(side * (rest - sums.constant), "<", MARGIN))
            false = infer.linear(t.FALSE, away, near, logic.assume(t.Not(goal)))
            return infer.tautology(goal, infer.given(tail.absurd(false), [t.Not(goal)]))
    raise Refused("the sign of a sum's constant is not known")


def _range_of(tail: Tail, weight: Expr) -> tuple[Fraction, Expr | None]:
    """The middle of an interval that holds it but not 0, and a little more than its radius."""
    span = enclose(weight, tail.box)
    if span.low.is_finite() and span.high.is_finite() and span.low * span.high > 0:
        low, high = (exactly(end).limit_denominator(10**6) for end in (span.low, span.high))
        return (low + high) / 2, t.expression((high - low + min(abs(low), abs(high))) / 2)
    return Fraction(0), None


def _limit(outer: Constants, series: t.Big, sums: PartialSums) -> Theorem:
    """That the series has the constant as its sum."""
    constants = Constants(outer.scope, outer.taken, outer.patience)
    tail = index_tail(constants)
    partial = up_to(series, tail.x)
    tail.forms[partial] = sums.easier(tail, partial)
    near = tail.holds(compare(op("abs", partial - sums.constant), "<", constants.epsilon))
    every = constants.for_every_epsilon(tail.eventually(near))
    rule = lemma("series-value", f=term_of(series), a=series.low, s=sums.constant)
    rule = outer.scope.use(rule)
    return infer.tautology(compare(series, "==", sums.constant), rule, every)


def far_start(constants: Constants, big: t.Big, condition: t.Formula | None = None) -> Expr:
    """A whole number from which on the terms are defined, and meet a condition on the index."""
    wanted = t.all_of([defined(big.body), condition or t.TRUE])
    if (key := (wanted, big.index)) not in constants.found:
        tail = index_tail(constants)
        source = tail.eventually(tail.holds(t.substitute(wanted, {big.index: tail.x})))
        start = constants.choose(source, constants.fresh("N"))
        constants.beyond.append(start.assumed)
        constants.found[key] = op("ceil", start.variable)
    return cast(Expr, constants.found[key])
