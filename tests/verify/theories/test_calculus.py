"""The steps of analysis: quadrature against mpmath, and where the chain rule applies."""

import mpmath
import pytest
from flint import arb

from lzproofs.verify.kernel.balls.numbers import Undefined, Unsettled
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.theories import calculus, computing, quadrature  # noqa: F401 (for integrals)

ZERO, ONE = t.expression(0), t.expression(1)


def term(text):
    return Notation(["x: real"]).term(text)[0]


def value(node, **point):
    computer = computing.TypedComputer()
    return computer.at(point, computer.function(node), (128,), 100_000)


@pytest.mark.parametrize(
    ("text", "integrand", "cuts"),
    [
        ("exp(-u^2/2), u, -3, oo", lambda u: mpmath.exp(-(u**2) / 2), [-3, mpmath.inf]),
        ("exp(-u)/sqrt(u), u, 0, oo", lambda u: mpmath.exp(-u) / u**0.5, [0, 1, mpmath.inf]),
        ("1/(1 + u^2), u, -oo, 2", lambda u: 1 / (1 + u**2), [-mpmath.inf, 2]),
        ("log(u)*abs(u - 1/4), u, 0, 1", lambda u: mpmath.log(u) * abs(u - 0.25), [0, 0.25, 1]),
        (
            "sin(u) if u > 1 else -u, u, pi, 0",
            lambda u: mpmath.sin(u) if u > 1 else -u,
            [mpmath.pi, 1, 0],
        ),
    ],
)
def test_an_enclosure_holds_the_integral_and_is_tight(text, integrand, cuts):
    found = value(term(f"integral({text})"))
    assert found.overlaps(arb(float(mpmath.quad(integrand, cuts)), 1e-8))
    assert found.rad() < 1e-4


@pytest.mark.parametrize("text", ["1/u, u, 0, 1", "1/u, u, 1, oo", "u/(1 + u^2), u, -oo, oo"])
def test_a_divergent_integral_has_no_value(text):
    with pytest.raises(Undefined):
        value(term(f"integral({text})"))


@pytest.mark.parametrize("text", ["sin(u)/u, u, 1, oo", "1/u, u, -1, 2"])
def test_cancellation_gives_no_value(text):
    with pytest.raises((Undefined, Unsettled)):
        value(term(f"integral({text})"))


@pytest.mark.parametrize(
    ("text", "point", "applies"),
    [
        ("abs(x)", 1, True),
        ("abs(x)", 0, False),
        ("max(x, 1)", 1, False),
        ("1 if x >= 0 else 0", 0, False),
        ("1 if x >= 0 else 0", 2, True),
        ("log(x)", -1, False),
        ("x^x", 0, False),
    ],
)
def test_the_chain_rule_applies_only_where_the_function_is_smooth(text, point, applies):
    node = term(f"diff({text}, x)")
    premise = calculus.differentiate(node, node.body).conclusion.premise
    claim = t.Implies(t.compare(t.Var("x"), "==", point), premise if applies else t.Not(premise))
    assert deduce((), claim, "real", 0)


def test_a_second_derivative_is_computed():
    assert value(term("diff(diff(x^3*exp(x), x), x)"), x=1).overlaps(13 * arb.const_e())


@pytest.mark.parametrize("text", ["floor(x)", "1 if x > 0 else 0"])
def test_a_jump_is_not_continuous(text):
    with pytest.raises(Refused, match="jump"):
        calculus.continuous(term(text), "x", ZERO, ONE)


def test_a_step_refuses_a_binder_of_another_kind():
    area = term("integral(u, u, 0, 1)")
    for step in (calculus.supremum, calculus.limit, calculus.differentiate):
        with pytest.raises(Refused, match="it is no"):
            step(area, ONE)
