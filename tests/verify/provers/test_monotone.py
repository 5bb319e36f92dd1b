"""Theorems from the mean value theorem."""

from math import inf

import pytest
from flint import ctx

from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation.monotone import Curve
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import Session

x, a, zero = t.Var("x"), t.Var("a"), t.expression(0)


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(128):
        yield


def setting(term, given):
    return Curve(read(f"{term} > 0").left, "x"), Scope.empty(Session(inf)).given(read(given))


@pytest.mark.parametrize(
    ("term", "given", "relation"),
    [
        ("x - log(1 + x)", "a >= 0 and x >= a", ">="),
        ("sqrt(x) + b*x", "a == 0 and x > a and b >= 0", ">"),
        ("x^p", "a > 0 and x > a and p < 0", "<"),
        ("1/x", "a >= 1 and x >= a", "<="),
    ],
)
def test_values_are_compared_by_the_slope(term, given, relation):
    curve, scope = setting(term, given)
    theorem = curve.compared(scope, a, x, relation)
    assert theorem.conclusion == t.compare(curve.at(x), relation, curve.at(a))
    assert not scope.foreign(theorem)


@pytest.mark.parametrize(
    ("term", "given", "end", "side", "relation"),
    [
        ("1/x - log(1 + 1/x)", "x > 0", t.INFINITY, -1, ">="),
        ("log(1 + 1/x) - 1/x", "x > 0", t.INFINITY, -1, "<="),
        ("a + exp(x)", "a > 0", -t.INFINITY, 1, ">"),
        ("a + x - x*log(x)", "0 < x <= 1 and a >= 0", zero, 1, ">="),
    ],
)
def test_a_sign_follows_from_the_limit(term, given, end, side, relation):
    curve, scope = setting(term, given)
    weak = curve.beyond_limit(scope, x, end, side, relation, zero)
    strict = curve.strictly_beyond_limit(scope, x, end, side, relation[0], zero)
    assert weak.conclusion == t.compare(curve.term, relation, 0)
    assert strict.conclusion == t.compare(curve.term, relation[0], 0)
    assert not scope.foreign(weak) | scope.foreign(strict)


def test_a_pole_between_the_ends_is_refused():
    curve, scope = setting("-1/x", "a == -1 and x == 1")
    with pytest.raises(Refused):
        curve.compared(scope, a, x, ">")
