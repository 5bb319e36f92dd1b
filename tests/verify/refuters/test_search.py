from fractions import Fraction

import pytest
from flint import fmpq

from lzproofs.verify.evaluation import holds_at
from lzproofs.verify.language import parse, to_text
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import closed_forms, rounded
from lzproofs.verify.refuters.simplex import minimise

PATIENT = 120  # seconds, so that the rounds end a search and the clock does not


def simplest(line):
    claim, *where = line.split("; ")
    search = PointSearch(parse(claim, where))
    finding = search.run(PATIENT, rounds=4)
    return search.statement, finding and search.simplest(finding, PATIENT)


@pytest.mark.parametrize(
    "line",
    [
        "log(log(x)) <= 7; x: real > 3",
        "x^(1/1000)*log(1/x) <= 360; x: real in (0, 1)",
        "x*log(1/x)^2 <= 0.5413; x: real in (0, 1)",
        "abs(x - 3.14159) + abs(y - 2.71828) >= 1e-9; x, y: real",
        "log(1 - p + p*exp(s)) - p*s <= s^2/8.001; p: real in [0, 1]; s: real",
        "-p*log(p) - q*log(q) - r*log(r) <= 1.0986; p, q, r: real > 0; p + q + r == 1",
        "a*x + b*x <= 0.99; a, b: real > 0; x: real; a*x + b*x + x == 1",
        "g^t <= d; g, d: real in (0, 1); t: real > 0; t >= 0.99*log(1/d)/(1 - g)",
        "2^floor(log2(n)) > n/2 + 1; n: int >= 100",
        "binomial(n, k) <= (2.7*n/k)^k; n: int >= 1; k: int in [1, n]",
        "sum(k*g^k, k, 0, oo) <= 0.999/(1 - g)^2; g: real in (0, 1)",
        "(7*x - 5)^2 + (y - 3*x)^2 > 0; x, y: real",
    ],
)
def test_hard_counterexamples_are_rational_and_genuine(line):
    statement, finding = simplest(line)
    assert all(type(value) is fmpq for value in finding.point.values())
    assert all(holds_at(each, finding.point) for each in statement.hypotheses)
    assert holds_at(statement.claim, finding.point) is False


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("sum(1/sqrt(i), i, 1, n) >= 2*sqrt(n) - 1.46; n: int >= 1", 1_989_235),
        ("sqrt(n) + n^(2/3)/10 <= 2*sqrt(n); n: int >= 1", 1_000_001),
        ("sum(sqrt(2^k), k, 0, n) <= 3.414*sqrt(2^n); n: int >= 0", 27),
    ],
)
def test_an_integer_shrinks_to_the_first_failure(line, first):
    assert simplest(line)[1].point == {"n": first}


def test_a_tie_at_an_irrational_point_is_named():
    assert to_text(simplest("log(x) < x/E; x: real > 0")[1].point["x"]) == "E"


@pytest.mark.parametrize(
    "line",
    [
        "(1 + 1/H)*(1 - 1/H) < 1; H: real >= 2",
        "sqrt(n + 1) - sqrt(n) < 1/(2*sqrt(n)); n: int >= 1",
        "exp(-x) + 1 > 1; x: real",
        "log(x) <= x/E; x: real > 0",
    ],
)
def test_what_floats_would_refute_is_left_standing(line):
    claim, *where = line.split("; ")
    search = PointSearch(parse(claim, where))
    assert search.run(PATIENT, rounds=2) is None
    assert search.probe.count > 100


def test_only_outright_bounds_make_a_domain_finite():
    bounded = PointSearch(parse("k >= 0", ["n: int in [1, 3]", "k: int in [0, n]"]))
    assert len(bounded.space.everything(100)) == 9
    unbounded = PointSearch(parse("n <= 3", ["n: int >= 0", "n <= 2*n - 3"]))
    assert unbounded.space.everything(100) is None


def test_the_simplex_finds_a_minimum():
    x, y = minimise(lambda v: (v[0] - 3) ** 2 + (v[1] + v[0]) ** 2, [0.0, 0.0], 1.0, 200)
    assert (x, y) == pytest.approx((3, -3))


def test_guessing_and_rounding_constants():
    assert to_text(next(closed_forms(3.678794411714, 1e-9))) == "10/E"
    assert list(closed_forms(0.123456789123, 1e-12)) == []
    assert rounded(Fraction(123456, 1000), 2) == 120
