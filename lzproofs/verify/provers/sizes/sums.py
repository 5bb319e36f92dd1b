"""Proving f <= C*g when there are sums: each is bounded by what the goal can afford."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, Scope, is_sort
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.derivation.summation import term_at
from lzproofs.verify.provers.sizes import weights
from lzproofs.verify.provers.sizes.dominance import Comparison, outside_sums, posing, show
from lzproofs.verify.provers.sizes.network import Grain

Bound = tuple[int, Theorem]
Need = tuple[t.Big, Expr, Expr, bool]
"""A sum, a factor, a target, and whether factor*sum is to be above the target or below it."""


def dominated(scope: Scope, small: Expr, large: Expr, grain: Grain, facts: bool = False) -> Bound:
    """A round constant C, and that small <= C*large. Both must be known to be defined.

    With `facts`, the sums in the scope's facts are bounded too.
    """
    if (question := Comparison(scope, small, large, grain)).holds():
        return question.least()
    needs = [*_needs(small, ONE, large, False), *_needs(large, ONE, small, True)]
    stated = [each for each in scope.known if facts and not is_sort(each)]
    parts = (part for each in (small, large, *stated) for part in outside_sums(each))
    others = list(dict.fromkeys(each for each in parts if isinstance(each, t.Big)))
    others, settled = [] if needs and len(others) == 1 else others, set()
    for big, factor, target, above in (*needs, *_natural_needs(others)):
        if (big, above) not in settled:
            with suppress(Refused):
                inner = posing(scope, factor, target, effort=QUICK)
                bound = (_at_least if above else _at_most)(inner, big, factor, target, grain)
                scope = inner.knowing(bound)
                settled.add((big, above))
                if (question := Comparison(scope, small, large, grain)).holds():
                    return question.least()
    raise Refused("no constant was found")


def _needs(node: Expr, factor: Expr, target: Expr, above: bool) -> Iterator[Need]:
    """What would put factor*node on the right side of the target."""
    if isinstance(node, t.Big) and node.kind == "sum":
        yield node, factor, target, above
    if not isinstance(node, Op):
        return
    x, y = node.args[0], node.args[-1]
    power = Fraction(1, 2) if node.name == "sqrt" else node.name == "^" and constant_value(y)
    if node.name in ("+", "-", "min", "max", "abs", "ceil", "floor"):
        for each in node.args:
            yield from _needs(each, factor, target, above)
    elif node.name == "*":
        yield from _needs(x, product([factor, y]), target, above)
        yield from _needs(y, product([factor, x]), target, above)
    elif node.name == "/":
        yield from _needs(x, factor / y, target, above)
        yield from _needs(y, target, product([factor, x]), not above)
    elif power and power > 0:
        roots = (
            each if each == ONE else op("abs", each) ** (1 / power) for each in (factor, target)
        )
        yield from _needs(x, next(roots), next(roots), above)


def _natural_needs(sums: list[t.Big]) -> Iterator[Need]:
    """Bounds that the end terms suggest, for the sums whose targets the goal does not tell."""
    for big in sums:
        if big.kind == "sum" and big.high != t.INFINITY:
            count = big.high - big.low + 1
            first, last = (op("abs", term_at(big, end)) for end in (big.low, big.high))
            for target in (first + last, first + count * last):
                yield big, ONE, target, False
            yield big, ONE, first + count * last * op("log", count + 1), False
            yield big, ONE, count * last, True


def _require_hope(scope: Scope, small: Expr, large: Expr, grain: Grain) -> None:
    """A look ahead, which spares proving that weights that will not serve are defined."""
    nested = any(isinstance(each, t.Big) for each in t.walk(small - large))
    if not (nested or Comparison(scope, small, large, grain).holds()):
        raise Refused("the weights do not fit")


def _termwise(scope: Scope, low: Expr, high: Expr, sides: tuple[Expr, ...], index: t.Var) -> Scope:
    """At an arbitrary index of the range, where both sides are defined."""
    inside = scope.over(t.Variable(index.name, True))
    return posing(inside.given(compare(low, "<=", index), compare(index, "<=", high)), *sides)


def _summed(scope: Scope, termwise: Theorem, index: t.Var, **values: Any) -> Theorem:
    def term(inner: Scope, body: Formula, i: Expr) -> Theorem:
        return infer.linear(body, inner.use(logic.instance(termwise, ((index.name, i),), ())))

    return apply_termwise(scope, "sum-weighted", term, **values)


def _mixtures(big: t.Big, grain: Grain) -> Iterator[list[weights.Weights]]:
    gentle = Fraction(1, 16 if grain.thorough else 4)
    found, size = weights.scales(big), op("max", big.high - big.low + 1, 1)
    parts = (each for each in t.walk(big.body) if isinstance(each, Op))
    moving = {each.name for each in parts if big.index in t.free_variables(each.args[-1])}
    ends = [(ONE, True)] * bool(moving & {"^", "exp", "-"}) + [(ONE, False)]
    peaks = [weights.peak(scale, gentle, backwards) for scale, backwards in (*found, *ends)]
    flat = [weights.harmonic(scale, backwards) for scale, backwards in (*ends[::-1], *found)]
    plain = [[weights.power(Fraction(1, 2))], flat[:1], [weights.power(Fraction(1, 2)), flat[0]]]
    single = [[each] for each in peaks]
    mixed = [[weights.power(gentle), each] for each in peaks]
    if moving & {"^", "exp"}:
        yield from (*single[:1], *mixed[:1], *single[1:], [flat[0], peaks[0]], *plain[:2])
    else:
        yield from (*plain, *single)
    yield [weights.power(gentle), *peaks]
    yield [weights.power(gentle), *flat]
    if grain.thorough:
        yield [weights.power(gentle), weights.peak(size, gentle, True), *peaks, *flat]


def _at_most(scope: Scope, big: t.Big, factor: Expr, target: Expr, grain: Grain) -> Theorem:
    """factor*big <= C*|target|, or the sum is 0."""
    if big.high == t.INFINITY:
        return _series_at_most(scope, big, factor, target, grain)
    empty = compare(big.low, ">", big.high)
    bound = _finite_at_most(scope.given(t.negate(empty)), big, factor, target, grain)
    cases = [infer.given(bound, [t.negate(empty)]), show(scope, has_value(big))]
    if never := scope.attempt(t.negate(empty), QUICK):
        return infer.tautology(bound.conclusion, *cases, *never)
    nothing = scope.given(empty).apply("sum-empty", f=term_of(big), a=big.low, b=big.high)
    goal = t.Or((bound.conclusion, nothing.conclusion))
    return infer.linear(goal, *cases, infer.given(nothing, [empty]))


def _finite_at_most(scope: Scope, big: t.Big, factor: Expr, target: Expr, grain: Grain) -> Theorem:
    index, low, high = t.Var(scope.fresh(big.index, big, factor, target)), big.low, big.high
    term, size = product([factor, term_at(big, index)]), op("abs", target)
    ranges = {"r": factor, "f": term_of(big), "a": low, "b": high}
    for other in outside_sums(target):  # Another sum over this range gives the weights itself.
        if isinstance(other, t.Big) and (other.kind, other.low, other.high) == ("sum", low, high):
            with suppress(Refused):
                share = op("abs", target / other) if other != target else ONE
                sides = term, product([share, term_at(other, index)])
                inner = posing(scope, share)
                k, each = dominated(_termwise(inner, low, high, sides, index), *sides, grain)
                return _summed(inner, each, index, c=k * share, g=term_of(other), **ranges)
    inside = _termwise(scope, low, high, (term, size), index)
    for mixture in _mixtures(big, grain):
        with suppress(Refused):
            weight = reduce(add, (each.at(low, high, index) for each in mixture))
            _require_hope(inside, term, size * weight, grain)
            k, each = dominated(posing(inside, weight), term, size * weight, grain)
            total, bounded = weights.total(scope, mixture, big, show)
            summed = _summed(scope, each, index, c=k * size, g=term_of(total), **ranges)
            goal = compare(product([factor, big]), "<=", k * len(mixture) * size)
            parts = [x for x in (factor, target, total, big) if not isinstance(x, t.Num)]
            return scope.abstractly(goal, [summed, bounded], *parts)
    raise Refused("no weights fit the sum")


def _series_at_most(scope: Scope, big: t.Big, factor: Expr, target: Expr, grain: Grain) -> Theorem:
    """The bound that holds for each partial sum."""
    end = t.Var(scope.fresh("n", big, factor, target))
    inner = scope.over(t.Variable(end.name, True)).given(compare(big.low, "<=", end))
    part = replace(big, high=end)
    bound = _finite_at_most(posing(inner, part), part, factor, target, grain)

    def partial(inner: Scope, body: Formula, n: Expr) -> Theorem:
        return infer.linear(body, inner.use(logic.instance(bound, ((end.name, n),), ())))

    limit = cast(t.Compare, bound.conclusion).right
    values: dict[str, Any] = {"f": term_of(big), "a": big.low, "m": big.low, "c": factor}
    return apply_termwise(scope, "series-partial-bound", partial, d=limit, **values)


def _windows(big: t.Big) -> Iterator[tuple[Expr, Expr]]:
    """Ranges in which a constant share of the sum may lie."""
    low, high = big.low, big.high
    if high != t.INFINITY:
        above, below = (op(way, (low + high) / 2) for way in ("ceil", "floor"))
        yield from ((low, high), (above, high), (low, below), (high, high))
    yield low, low
    for scale, backwards in weights.scales(big):
        length = op("floor", scale) - 1
        if high == t.INFINITY:
            yield from ((low, low + length), (low + length, low + 2 * length))
        elif backwards:
            yield op("max", low, high - length), high
        else:
            yield low, op("min", high, low + length)


def _at_least(scope: Scope, big: t.Big, factor: Expr, target: Expr, grain: Grain) -> Theorem:
    """|target| <= C*factor*part, for a part of the sum, and that this is at most the whole."""
    index, size = t.Var(scope.fresh(big.index, big, factor, target)), op("abs", target)
    term = product([factor, term_at(big, index)])
    plain = [weights.power(Fraction(1)), weights.harmonic(ONE)]
    # Terms that are capped at first fall like 1/i only from some scale on.
    capped = [weights.harmonic(*each) for each in weights.scales(big)]
    for low, high in _windows(big):
        for weight in plain + capped * ((low, high) == (big.low, big.high)):
            with suppress(Refused):
                uniform = weight.name == "power-weights"
                share = 1 / (high - low + 1) if uniform else weight.at(low, high, index)
                sides = size * share, term
                _require_hope(_termwise(scope, low, high, (), index), *sides, grain)
                inner = posing(scope, low, high, effort=QUICK)
                nested = compare(big.low, "<=", low), compare(low, "<=", high)
                if big.high != t.INFINITY:
                    nested += (compare(high, "<=", big.high),)  # type: ignore[assignment]
                inner = inner.knowing(show(inner, t.And(nested), QUICK))
                k, each = dominated(_termwise(inner, low, high, sides, index), *sides, grain)
                if uniform:
                    bounded = inner.apply("sum-constant", c=share, a=low, b=high)
                    total = cast(t.Big, infer.sides(bounded)[0])
                    bounded = infer.linear(compare(total, "==", 1), bounded)
                else:
                    total, bounded = weight.total(inner, low, high, show)
                values = {"r": size, "f": term_of(total), "c": k * factor, "g": term_of(big)}
                summed = _summed(inner, each, index, a=low, b=high, **values)
                found = summed, bounded, _within(inner, big, low, high)
                return infer.tautology(t.And(tuple(x.conclusion for x in found)), *found)
    raise Refused("no part of the sum is large enough")


def _within(scope: Scope, big: t.Big, low: Expr, high: Expr) -> Theorem:
    """That the part over this range is at most the whole."""
    if (low, high) == (big.low, big.high):
        return show(scope, has_value(big))

    def sign(inner: Scope, body: Formula, _: Expr) -> Theorem:
        return show(inner, body)

    values: dict[str, Any] = {"f": term_of(big), "a": big.low}
    if big.high != t.INFINITY:
        return apply_termwise(scope, "sum-window", sign, b=big.high, m=low, n=high, **values)
    found = (
        apply_termwise(scope, "sum-window", sign, b=high, m=low, n=high, **values),
        apply_termwise(scope, "series-above-partial", sign, b=high, **values),
    )
    return infer.linear(compare(replace(big, low=low, high=high), "<=", big), *found)
