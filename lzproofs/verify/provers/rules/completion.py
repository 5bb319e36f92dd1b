"""A sum of nonnegative terms is at most a whole series, or an integral, whose value is known.

For c > 0, the terms and their totals are

    exp(-c k)/k           over k >= 1:  -log(1 - exp(-c))
    k^a exp(-c k)         over k >= 1:  (-d/dc)^a of 1/(exp(c) - 1), for whole a >= 0
    k^a exp(-c k^b)       over k > 0:   the integral is Gamma(s)/(b c^s), where s = (a + 1)/b

The last bounds the sum over k >= 1 if a <= 0, since the terms then fall. Otherwise they rise and
then fall, and the greatest value, (a/(b c e))^(a/b), must be added.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import comb
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare, op
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise, same_value
from lzproofs.verify.provers.derivation.summation import (
    at_most,
    by_estimate,
    term_at,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, defined, sums
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import derivative

MAX_POWER = 6
C, N = t.Var("c"), t.Var("n")
Total = Callable[[Scope, t.Big], Theorem]
"""It bounds the sum of the terms from 1 to `N`, where c is the variable `C`."""


def completion(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        with suppress(Unsupported):
            a, b, c = _shape(big.body, big.index)
            starts_at_zero = big.low == al.ZERO
            if starts_at_zero and a < 0:
                continue
            needed = defined(goal, c) + goal.each_of([compare(c, ">", 0)])
            needed += goal.each_of([] if starts_at_zero else [compare(big.low, ">=", 1)])
            model = t.Big("sum", t.Var("i") ** a * op("exp", -C * t.Var("i") ** b), "i", al.ONE, N)
            for general, prove in _totals(a, b):
                total = t.substitute(general, {C.name: c})
                bound = total + 1 if starts_at_zero and a == 0 else total
                subgoals = (*needed, *bounded(goal, big, bound, -1))
                reason = "by extending the range to infinity: {}"
                proof = _Completed(big, model, general, prove, c, bound, needed)
                yield Reduction(reason, (compare(big, "<=", bound),), subgoals, proof=proof)


def _shape(term: Expr, k: str) -> tuple[Fraction, Fraction, Expr]:
    """The a, b and c for which the term is k^a exp(-c k^b), with b > 0."""
    coefficient, found = al.factors(term)
    a, exponents = Fraction(0), []
    for factor, times in found:
        base, power = al.as_power(factor)
        if base == t.Var(k):
            a += power * times
        elif isinstance(base, Op) and base.name == "exp":
            exponents.append(power * times * base.args[0])
        else:
            raise Unsupported
    parts = al.coefficients(-al.total(exponents), t.Var(k)) or {}
    if coefficient != 1 or len(parts) != 1:
        raise Unsupported
    ((b, c),) = parts.items()
    if b <= 0 or al.mentions(c, k) or abs(a) > MAX_POWER:
        raise Unsupported
    return a, b, c


def _totals(a: Fraction, b: Fraction) -> Iterator[tuple[Expr, Total]]:
    """Each bound, in terms of the variable `C`, with its proof."""
    if (a, b) == (-1, 1):
        yield -op("log", 1 - op("exp", -C)), _by_logarithm
    if a >= 0 and a.denominator == b == 1:
        yield _polylogarithm(int(a)), partial(_by_tails, int(a))
    s = (a + 1) / b
    if 0 < s <= 2 * MAX_POWER and s.denominator <= 2:
        area = _gamma(s) / (b * C**s)
        yield area if a <= 0 else area + (a / (b * C * t.E)) ** (a / b), partial(_by_integral, a, b)


def _polylogarithm(a: int) -> Expr:
    return al.cancel(-derivative(_polylogarithm(a - 1), C.name)) if a else 1 / (op("exp", C) - 1)


def _gamma(s: Fraction) -> Expr:
    """At a positive multiple of 1/2."""
    if s > 1:
        return (s - 1) * _gamma(s - 1)
    return al.ONE if s == 1 else op("sqrt", t.PI)


def _by_logarithm(scope: Scope, big: t.Big) -> Theorem:
    series = scope.apply("log-series", x=op("exp", -C))
    f, scope = term_of(cast(t.Big, infer.sides(series)[0])), scope.knowing(series)
    below = scope.apply("series-above-partial", f=f, a=1, b=N)
    same = apply_termwise(scope, "sum-equal", _same, f=term_of(big), g=f, a=1, b=N)
    return infer.linear(compare(big, "<=", infer.sides(series)[1]), series, below, same)


def _by_tails(a: int, scope: Scope, big: t.Big) -> Theorem:
    """The tail from i on is a sum of positive terms, by the binomial theorem."""
    i = t.Var(big.index)
    totals = [_polylogarithm(0) + 1, *map(_polylogarithm, range(1, a + 1))]
    weights = (comb(a, j) * i ** (a - j) * total for j, total in enumerate(totals))
    tail = op("exp", -C * i) * al.total(weights)
    scope = scope.knowing(scope.show(compare(op("exp", C) - 1, ">", 0)), tell=True)
    inner = scope.given(filled := compare(N, ">=", 0))
    found = apply_termwise(
        inner, "sum-telescope", _same, f=term_of(big), F=(i.name, -tail), a=1, b=N
    )
    rest = inner.show(compare(last := t.substitute(tail, {i.name: N + 1}), ">=", 0))
    fact = "x == -y - -z and y >= 0 and z == u implies x <= u"
    values = {"x": big, "y": last, "z": t.substitute(tail, {i.name: 1}), "u": _polylogarithm(a)}
    bound = schema(inner, fact, found, rest, **values)
    empty = lemma("sum-empty", f=term_of(big), a=1, b=N)
    positive = scope.show(compare(_polylogarithm(a), ">=", 0))
    return scope.show(bound.conclusion, infer.given(bound, [filled]), empty, positive)


def _by_integral(a: Fraction, b: Fraction, scope: Scope, _: t.Big) -> Theorem:
    return scope.apply("gamma-sum", c=C, p=a, q=b, s=(a + 1) / b, z=a / (b * C), b=N)


def _same(scope: Scope, equation: Formula, _: Expr) -> Theorem:
    assert isinstance(equation, t.Compare)
    return same_value(scope, equation.left, equation.right)


@dataclass(frozen=True)
class _Completed:
    """`model` is the sum from 1 to `N` with `C` for c, and `total` bounds it."""

    big: t.Big
    model: t.Big
    total: Expr
    prove: Total
    c: Expr
    bound: Expr
    needed: tuple[Goal, ...]

    def __call__(self, link: Link) -> Theorem:
        scope = with_subgoals(with_range(link.scope, self.big), link, self.needed)
        return by_estimate(
            link, scope, link.goal, at_most(scope, self.big, self.bound, self._finite)
        )

    def _in_general(self, scope: Scope) -> Theorem:
        plain = Scope.empty(scope.session).over(t.Variable(N.name, True)).given(compare(C, ">", 0))
        found = self.prove(plain, self.model)
        same = same_value(plain.knowing(found), infer.sides(found)[1], self.total)
        return infer.substituted(found, compare(self.model, "<=", t.Var("□")), {"□": same})

    def _finite(self, scope: Scope, big: t.Big) -> Theorem:
        general = logic.instance(
            self._in_general(scope), ((C.name, self.c), (N.name, big.high)), ()
        )
        known = scope.use(general)
        f, g = term_of(big), term_of(cast(t.Big, infer.sides(known)[0]))
        ends = {"a": al.ONE if big.low == al.ZERO else big.low, "b": big.high}
        using = [
            known,
            apply_termwise(
                scope,
                "sum-equal",
                lambda s, p, i: _same(with_terms(s, big, i), p, i),
                f=f,
                g=g,
                **ends,
            ),
            scope.apply("sum-subrange", f=g, a=1, b=big.high, m=ends["a"]),
        ]
        if big.low == al.ZERO:
            inner = scope.given(filled := compare(big.high, ">=", 0))
            split = inner.apply("sum-split", f=f, a=0, b=big.high, m=0)
            single = inner.apply("sum-single", split, f=f, a=0)
            first = inner.knowing(single).simplified(term_at(big, 0))
            using += (infer.given(each, [filled]) for each in (split, single, first))
            using += (scope.use(lemma("sum-empty", f=f, a=low, b=big.high)) for low in (0, 1))
        return scope.show(compare(big, "<=", self.bound), *using)
