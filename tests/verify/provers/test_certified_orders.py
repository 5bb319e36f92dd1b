"""Verdicts on limits come with certificates, and the kernel refuses the wrong orders."""

import math
from fractions import Fraction

import pytest

from lzproofs.verify.evaluation import Evaluator
from lzproofs.verify.formula import decide
from lzproofs.verify.kernel.growth import big_o, growth
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Big, Var, expression, parse
from lzproofs.verify.language.conventions import gamma, settled

CLAIMS = """
proved    | a*T^2 + b*T = O(T^2); a, b: real; T -> oo
refuted   | a*T^2 + b*T = Theta(T^2); a, b: real; T -> oo
proved    | g^T = o(1); g: real in (-1, 1); T: int; T -> oo
proved    | (a^x + b^x)^(1/x) = max(a, b) + o(1); x -> oo; a, b: real > 0
proved    | (sin(x) - sin(a))/(x - a) = cos(a) + o(1); x -> a; a: real
proved    | (1 - 2*cos(x))/(pi - 3*x) = -sqrt(3)/3 + o(1); x -> pi/3
refuted   | (1 - 2*cos(x))/(pi - 3*x) = sqrt(3)/3 + o(1); x -> pi/3
proved    | x*floor(1/x) = 1 + o(1); x -> 0
refuted   | floor(x) = 1 + o(1); x -> 2
refuted   | sin(1/x) = o(1); x -> 0+
refuted   | sin(T) = o(1); T: int; T -> oo
proved    | abs(sin(T))*T = O(T); T -> oo
proved    | (-1)^T = Theta(1); T -> oo
proved    | f(T) = Theta(T); f(n) = n if n > 5 else 1; T -> oo
proved    | x^3*(log(x!) - (x + 1/2)*log(x) + x - log(2*pi)/2 - 1/(12*x)) = -1/360 + o(1); x -> oo
proved    | factorial(x + 1/2)/factorial(x) = Theta(sqrt(x)); x: real; x -> oo
proved    | sum(2 + sin(i), i, 1, T) = Theta(T); T -> oo
proved    | sum(1/k, k, T, 2*T) = log(2) + o(1); T -> oo
proved    | sum(g^t, t, 0, T) = 1/(1 - g) + o(1); g: real in (0, 1); T -> oo
proved    | sum(K/sqrt(t) + log(T)/t, t, 1, T) = Theta(sqrt(T)); T -> oo; K: int >= 1
proved    | prod(1 - a/i, i, 1, T) = O(T^(-a)); T -> oo; a: real > 0
proved    | f(T) = O(T); f(0) = 1; f(n + 1) = f(n) + 1/(1 + f(n)^2); T -> oo
ill-posed | T/a = Theta(T); T -> oo; a: real
ill-posed | T*sum(1/i, i, 1, oo) = O(1); T -> oo
ill-posed | sum(1/(i - 10), i, 1, T) = O(1); T -> oo
ill-posed | 1/T = o(1); H: real; H == log(-T); T -> oo
ill-posed | n = O(1); n: int; n -> 3
"""


def statement(line):
    claim, *where = line.split("; ")
    return parse(claim, where)


def term(text):
    return parse(f"{text} > 0", ["x, h: real"]).claim.left


@pytest.mark.parametrize("row", CLAIMS.strip().splitlines())
def test_a_verdict_on_a_limit_is_certified(row):
    expected, line = (part.strip() for part in row.split("|"))
    result = decide(statement(line), 60, repair=False)
    assert (result.verdict, result.uncertified) == (expected, "")
    assert result.certificate


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ("x*log(x)", "x"),
        ("x", "h*x"),  # h may be 0
        ("1/x", "x - x"),
        ("abs(h*x + 1)", "1"),
        ("max(h*x, 0)", "sqrt(x)"),
        ("sqrt(x^2 + x) - x", "1/x"),
        ("log(-x)", "x"),
    ],
)
@pytest.mark.parametrize("length", [1, 4])
def test_the_kernel_refuses_a_wrong_order(small, large, length):
    bounded = (("h", expression(-1), expression(1)),)
    with pytest.raises(Refused):
        big_o(term(small), term(large), "x", bounded, length, ())


def test_an_absolute_value_of_unknown_sign_keeps_its_error():
    bounded = (("h", expression(-1), expression(1)),)
    with pytest.raises(Refused):
        growth(term("abs(h*x + 1) - abs(h*x) + 1/x"), "x", bounded, 4, ())


@pytest.mark.parametrize(
    ("line", "integer"),
    [
        ("T! > 2^T; T -> oo", True),
        ("T! > 2^T; T: real; T -> oo", False),
        ("sum(1/i, i, 1, T) > 1; T -> oo", True),
        ("T > 1; T -> oo", False),
    ],
)
def test_the_kernel_settles_the_type_of_the_variable(line, integer):
    assert settled(statement(line)).variables[-1].integer is integer


def test_an_equation_defines_what_moves():
    meant = meaning(statement("K = o(T); H, K, a: real; K == a*H; H == log(T); T -> oo"))
    assert [Var(each.name) for each in meant.variables] == [Var("a")]


@pytest.mark.parametrize("x", [Fraction(1, 3), Fraction(5, 2), Fraction(3)])
def test_eulers_product_is_the_gamma_function(x):
    whole = gamma(expression(x))
    partial = Big("prod", whole.body, whole.index, whole.low, expression(2000))
    assert float(Evaluator().value(partial, {})) == pytest.approx(math.gamma(x + 1), rel=0.01)
