"""The rules of calculus hand the kernel a proof, and its Taylor steps refuse what is false."""

from fractions import Fraction

import pytest
from flint import ctx

from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.taylor import contact, taylor
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import prove
from lzproofs.verify.provers.derivation.links import certify, scope_of

CASES = [
    ("taylor", "sin(x) >= 2*x/pi; x: real in [0, pi/2]"),
    ("taylor", "log(T) <= 3.679*T^(1/10); T: int >= 1"),
    ("taylor", "sqrt(x)*log(x) >= -0.74; x: real > 0"),
    ("taylor", "atan(exp(-x)) + sin(x*log(x/2)/2) > -1/50; x: real in (0, 1)"),
    ("turning_point", "p*(1 - p)^n <= 1/(E*n);p: real in [0, 1];n: int >= 1"),
    ("taylor", "exp(x) > x^3*sin(x) - 1; x: real >= 0"),
    (
        "monotonicity",
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2; p, q: real in (0, 1)",
    ),
    ("monotonicity", "x*exp(-a*x) <= 1/(a*E); x: real; a: real > 0"),
    ("concavity", "sin(x)/x > sin(y)/y; x, y: real in (0, 3); x < y"),
    ("substitution", "(x - y)/(log(x) - log(y)) < (x + y)/2; x, y: real > 0; x != y"),
    ("logarithms", "a^a*b^b >= a^b*b^a; a, b: real > 0"),
    ("powers", "2*log(x + y) >= log(4) + log(x) + log(y); x, y: real > 0"),
    ("squaring", "log(log(x)) <= sqrt(log(x)); x: real > 1"),
    ("inversion", "x < 2*a*log(a); a, x: real > 0; x < a*log(x)"),
    ("generalisation", "log(1 + floor(x)) <= floor(x)/sqrt(1 + floor(x)); x: real >= 0"),
    ("factoring", "(x - y)*(atan(x) - atan(y)) >= 0; x, y: real"),
    ("boxes", "exp(x*y) + cos(x + y) > 0.9; x, y: real in [0, 1.5]"),
    ("contraposition", "exp(x*y) + cos(x + y) > 0.9; x, y: real in [0, 1.5]"),
]


@pytest.mark.parametrize(("rule", "text"), CASES)
def test_a_rule_is_certified(rule, text):
    claim, *where = text.split(";")
    attempt = prove(parse(claim, where), seconds=30)
    assert rule in {step.rule for step in attempt.proof.steps}
    with ctx.workprec(128):
        theorem = certify(attempt.tree)
    assert theorem.conclusion == attempt.tree.goal.claim
    assert not scope_of(attempt.tree.goal).foreign(theorem)


def term(text):
    return read(f"{text} > 0").left


@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("exp(x) - 1 - x", (-1, 0, 1)),  # It vanishes at a cut,
        ("(3*x - 1)^2 - 1/10^9", (0, 1)),  # dips below zero between two,
        ("1/(3*x - 1)", (0, 1)),  # has a pole,
        ("x + y", (1, 2)),  # has a parameter,
        ("2 - floor(x)", (0, 1)),  # or is not elementary.
        ("x", (1, -1, 2)),
        ("x", (1,)),
    ],
)
def test_taylor_models_refuse(text, cuts):
    with pytest.raises(Refused):
        taylor(term(text), "x", tuple(map(Fraction, cuts)))


def test_contact_needs_each_lower_derivative_to_vanish():
    step = contact(term("x - sin(x)"), "x", t.expression(0), 3, Fraction(-1), Fraction(1))
    assert len(t.conjuncts(step.conclusion.premise)) == 3 + 2
    cases = "x > 0 and {0} > 0 or x == 0 and {0} == 0 or x < 0 and {0} < 0"
    assert step.conclusion.conclusion == read(cases.format("x - sin(x)"))


@pytest.mark.parametrize(
    ("text", "order", "low", "high"),
    [("x - sin(x)", 3, -2, 2), ("x - sin(x)", 1, 1, 2), ("abs(x)", 1, 1, 2), ("x^2", 12, -1, 1)],
)
def test_contact_refuses_a_derivative_of_no_sign_up_to_the_point(text, order, low, high):
    with pytest.raises(Refused):
        contact(term(text), "x", t.expression(0), order, Fraction(low), Fraction(high))
