"""Proofs that a sum of x^p exp(-c x^q) is at most its integral plus its greatest value."""

from collections.abc import Iterator
from typing import Any, cast

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every
from lzproofs.verify.provers.lemmas.tactics import (
    HOLE,
    assuming,
    cite,
    congruent,
    fact,
    follows,
)

b, c, i, p, q, s, x, y, z = map(t.Var, "bcipqsxyz")
ZERO = t.expression(0)
PEAK = (z / t.E) ** (p / q)


def _term(x: Expr) -> Expr:
    return x**p * op("exp", -c * x**q)


def _exponent(x: Expr) -> Expr:
    return p * op("log", x) - c * x**q


def _as_exponential(scope: Scope, x: Expr) -> Theorem:
    """The term is the exponential of `_exponent`, and x^q is positive."""
    goal = t.And((compare(_term(x), "==", op("exp", _exponent(x))), compare(x**q, ">", 0)))
    split = fact("exp-sum", x=p * op("log", x), y=-c * x**q)
    return follows(scope, goal, split, fact("exp-log", x=x, y=p), fact("power-sign", x=x, y=q))


@assuming
def gamma_term_order(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(_as_exponential(scope, x), _as_exponential(scope, y))
    using = [fact("log-power", x=each, y=q) for each in (x, y)]
    using += [fact("log-chord", x=y**q, y=x**q), fact("power-base-order", x=x, y=y, p=q)]
    text = """c > 0 and q > 0 and c*q*z == p and 0 < u <= v and 1 - u/v <= q*w <= v/u - 1 implies
        (v <= z implies p*w >= c*(v - u)) and (u >= z implies p*w <= c*(v - u))"""
    values = {"u": x**q, "v": y**q, "w": op("log", y) - op("log", x)}
    slope = schema(scope, text, *using, c=c, q=q, z=z, p=p, **values)
    return follows(scope, goal, slope, fact("exp-order", x=_exponent(x), y=_exponent(y)))


@assuming
def gamma_term_peak(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(_as_exponential(scope, x), fact("log-power", x=x, y=q))
    top = p / q * op("log", z / t.E)
    logs = [
        fact("log-chord", x=x**q, y=z),
        fact("log-product", x=t.E, k=-1, y=z),
        fact("log-exp", x=1),
    ]
    text = """c > 0 and q > 0 and c*q*z == p and z > 0 and q*w - v - 1 <= u/z - 1 implies
        p*w - c*u <= p/q*v"""
    values = {"u": x**q, "v": op("log", z / t.E), "w": op("log", x)}
    lower = schema(scope, text, *logs, c=c, q=q, z=z, p=p, **values)
    power = scope.apply("exp-log", x=z / t.E, y=p / q)
    return follows(scope, goal, lower, power, fact("exp-order", x=_exponent(x), y=top))


@assuming
def gamma_sum(scope: Scope, goal: Formula) -> Theorem:
    """Less the rise of the greatest value so far, each term is below the whole step before it."""
    peak = t.If(compare(z, ">", 0), PEAK, ZERO)
    so_far = t.If(
        compare(i, "<=", 1), ZERO, t.If(compare((i - 1) ** q, ">=", z), peak, _term(i - 1))
    )
    rise = t.substitute(so_far, {"i": i + 1}) - so_far
    lower, term = ("i", _term(i) - rise), ("i", _term(i))
    constants = {"c": c, "q": q, "z": z, "p": p}
    scope = scope.knowing(scope.show(compare(peak, ">=", 0)))

    def about(*points: Expr) -> Iterator[Theorem]:
        """The points are in rising order."""
        for place, point in enumerate(points):
            yield fact("gamma-term-peak", x=point, **constants)
            yield fact("power-sign", x=point, y=q)
            yield fact("power-sign", x=point, y=p)
            for later in points[place + 1 :]:
                yield fact("gamma-term-order", x=point, y=later, **constants)
                yield fact("power-base-order", x=point, y=later, p=q)

    def below(inner: Scope, formula: Formula, k: Expr) -> Theorem:
        def at_point(here: Scope, body: Formula, x: Expr) -> Theorem:
            same = follows(
                here, compare(x**p, "==", x ** (q * s - 1)), congruent(x**HOLE, p, q * s - 1)
            )
            height = compare(t.substitute(lower[1], {"i": k}), "<=", _term(x))
            return follows(here, body, follows(here, height, *about(k - 1, x, k)), same)

        return every(inner, formula, at_point)

    instance = lemma("gamma-integral", f=lower, c=c, q=q, s=s, b=b)
    steps = t.conjuncts(cast(t.Implies, instance.conclusion).premise)[-1]
    area = cite(scope, "gamma-integral", every(scope, steps, below), f=lower, c=c, q=q, s=s, b=b)
    linear: dict[str, Any] = {"f": term, "g": lower, "h": ("i", rise), "c": 1, "d": 1}
    total = cite(scope, "sum-linear", a=1, b=b, **linear)
    inner = scope.given(filled := compare(b, ">=", 0))
    telescoped = cite(inner, "sum-telescope", f=("i", rise), F=("i", so_far), a=1, b=b)
    empty = fact("sum-empty", f=("i", rise), a=1, b=b)
    return follows(scope, goal, area, total, infer.given(telescoped, [filled]), empty, *about(b))
