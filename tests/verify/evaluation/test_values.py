from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx

from lzproofs.verify.evaluation import (
    Evaluator,
    Undefined,
    Unsettled,
    enclose,
    exact_value,
    holds_at,
)
from lzproofs.verify.evaluation.digits import show
from lzproofs.verify.evaluation.ties import vanishes
from lzproofs.verify.language import parse


def tree(text, *where):
    return parse(f"{text} == 0", where).claim.left


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("sqrt(9/4) + 8^(2/3) + log(1) + exp(0)", Fraction(13, 2)),
        ("0^0 + (-2)^3 + (-1)^(10^30 + 1)", -8),
        ("binomial(5, 2) + binomial(3, 4) + binomial(3, -1) + factorial(4)", 34),
        ("floor(-1/2) + ceil(-1/2) + floor(pi)", 2),
        ("floor(log(8)/log(2)) + ceil(log(1000)/log(10))", 6),
        ("sum(i, i, 3, 1) + prod(i, i, 3, 1)", 1),
        ("sum(i, i, -5, 7)", 13),
        ("sum(2/(1 + i)*prod(1 - 2/(1 + j), j, i + 1, 60), i, 1, 60)", 1),
        ("sum(1/(i*(i + 1)), i, 1, 99)", Fraction(99, 100)),
    ],
)
def test_rational_values_are_exact(text, value):
    assert exact_value(tree(text), {}) == value


def test_an_irrational_value_is_not_passed_off_as_exact():
    with pytest.raises(Unsettled):
        exact_value(tree("sqrt(2)"), {})


@pytest.mark.parametrize(
    "text",
    [
        "1/0",
        "0*log(0)",
        "sqrt(1 - sqrt(2))",
        "(-8)^(1/3)",
        "0^(-1)",
        "factorial(1/2)",
        "1/(sqrt(2)^2 - 2)",
        "log(log(E))/log(log(E))",
        "sum(1/(i - 70000), i, 1, 10^6)",
        "sum(1/i, i, 1, oo)",
        "sum(1/(i*log(i)), i, 2, oo)",
        "sum((-1)^i, i, 0, oo)",
        "sum(1.001^i/i^9, i, 1, oo)",
    ],
)
def test_undefined_values(text):
    with pytest.raises(Undefined):
        enclose(tree(text), {})


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("sqrt(2) < sqrt(2)", False),
        ("log(E) < 1", False),
        ("log(6) > log(2) + log(3)", False),
        ("sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))", True),
        ("2^(log(3)/log(2)) >= 3", True),
        ("sum(log(i), i, 1, 4) == log(24)", True),
        ("(2 + sqrt(5))^(1/3) == (1 + sqrt(5))/2", True),
        ("(1 + pi)^(3/2) == (1 + pi)*sqrt(1 + pi)", True),
        ("log(1 + 2^(log(3)/log(2))) == 2*log(2)", True),
        ("sin(1)^2 + cos(1)^2 == 1", True),
        ("abs(1 - pi) == max(pi - 1, 2)", True),
        ("sqrt(log(cos(exp(-1000)))^2) == log(cos(exp(-1000)))", False),
        ("min(0, log(cos(exp(-1000)))) == 0", False),
        ("ceil(log(1 + exp(-5000))) == 0", False),
        ("exp(1e-400) > 1", True),
        ("sqrt(2) + 1e-900 == sqrt(2)", False),
        ("exp(pi*sqrt(163)) == 262537412640768744", False),
    ],
)
def test_ties_and_near_ties(text, truth):
    assert holds_at(parse(text).claim, {}) is truth


@pytest.mark.parametrize(
    "text",
    [
        "floor(cos(exp(-10^6))) - 1",
        "abs(log(cos(exp(-10^6)))) - log(cos(exp(-10^6)))",
        "0^(1 - cos(exp(-10^6))) - 1",
        "sqrt(5 + 2*sqrt(6) + 10^(-100)) - sqrt(2) - sqrt(3)",
    ],
)
def test_what_only_a_float_makes_zero_is_no_tie(text):
    assert not vanishes(tree(text))


@pytest.mark.parametrize(
    ("ball", "text"),
    [
        (arb("1.0690583 +/- 1e-9"), "≈ 1.06906"),
        (arb("1.0690583 +/- 2e-4"), "≈ 1.069"),
        (arb("0.94 +/- 0.13"), "between 0.804 and 1.08"),
        (arb("0 +/- 1e-30"), "between -1.01e-30 and 1.01e-30"),
    ],
)
def test_only_the_digits_that_a_ball_has_are_shown(ball, text):
    assert show(ball) == text


def test_a_tie_between_enormous_numbers_is_left_undecided():
    claim = parse("sqrt(x)^2 == x", ["x: real"]).claim
    assert holds_at(claim, {"x": Fraction(1, 10**9000 + 7)}) is None


def test_a_gap_too_small_to_see_is_undecided():
    assert holds_at(parse("1 + exp(-10^6) == 1").claim, {}) is None


def log_squared_series():
    def term(i):
        return 1 / (i * mpmath.log(i) ** 2)

    rest = mpmath.sumem(term, [100, mpmath.inf], integral=1 / mpmath.log(100))
    return mpmath.fsum(map(term, range(3, 100))) + rest


@pytest.mark.parametrize(
    ("text", "reference", "radius"),
    [
        ("sum(1/i, i, 1, 10^20)", lambda: mpmath.harmonic(10**20), 1e-12),
        (
            "sum(1/sqrt(i), i, 1, 2000000)",
            lambda: mpmath.zeta(0.5) - mpmath.zeta(0.5, 2000001),
            1e-10,
        ),
        ("sum(log(i), i, 1, 10^7)", lambda: mpmath.loggamma(10**7 + 1), 1e-6),
        ("sum(min(i, 1000), i, 1, 10^6)", lambda: 10**9 - 499500, 1e-6),
        ("prod(1 - 2/(1 + j), j, 2, 10^6)", lambda: mpmath.mpf(2) / (10**6 * (10**6 + 1)), 1e-24),
        ("sum(binomial(5000, j)*0.3^j*0.7^(5000 - j), j, 0, 5000)", lambda: 1, 1e-12),
        ("sum(1/i^2, i, 1, oo)", lambda: mpmath.zeta(2), 1e-12),
        ("sum(1/i^1.1, i, 1, oo)", lambda: mpmath.zeta(mpmath.mpf(11) / 10), 1e-9),
        ("sum(1/(i*log(i)^2), i, 3, oo)", log_squared_series, 1e-9),
        ("sum((1/2^i if i > 2 else 0), i, 1, oo)", lambda: 0.25, 1e-12),
        ("sum(i*0.999^i, i, 0, oo)", lambda: 999_000, 1e-6),
        ("sum(40^i/factorial(i), i, 0, oo)", lambda: mpmath.exp(40), 1e3),
        ("sum((-1/2)^i, i, 0, oo)", lambda: mpmath.mpf(2) / 3, 1e-12),
        ("sum(exp(-i^2), i, 0, oo)", lambda: (1 + mpmath.jtheta(3, 0, 1 / mpmath.e)) / 2, 1e-12),
        ("sum(log(i)/i^2, i, 1, oo)", lambda: -mpmath.zeta(2, derivative=1), 1e-6),
        ("sum(3/4*prod(1 - 3/(2 + j), j, 3, i), i, 2, oo)", lambda: 1.5, 1e-4),
        ("sum(prod(1/2 + 1/(2*j), j, 1, i), i, 0, oo)", lambda: 4, 1e-12),
        ("prod(1 + 1/i^2, i, 1, oo)", lambda: mpmath.sinh(mpmath.pi) / mpmath.pi, 1e-12),
    ],
)
def test_long_sums_are_enclosed_tightly(text, reference, radius):
    ball = enclose(tree(text), {})
    with mpmath.workdps(60), ctx.workprec(200):
        value = arb(str(mpmath.mpf(reference())))
        assert ball.overlaps(value * arb(1, 1e-55))
    assert ball.rad() < radius


def test_a_tower_of_powers_stays_a_ball():
    claim = parse("n^(n^(n^2)) > 10^100", ["n: int"]).claim
    assert holds_at(claim, {"n": 5}) is True
    tower = parse("floor(n^(n^(n^n))) < 1", ["n: int"]).claim
    assert holds_at(tower, {"n": 9}) in (False, None)


def test_deep_recursion_needs_no_deep_stack():
    statement = parse("a(n) == 0", ["n: int >= 0", "a(0) = 0", "a(m + 1) = a(m) + m"])
    value = exact_value(statement.claim.left, {"n": 3000}, statement.definitions)
    assert value == 3000 * 2999 // 2


def test_a_deadline_ends_an_evaluation():
    with pytest.raises(Unsettled):
        Evaluator(deadline=0).value(tree("sum(floor(i/3), i, 1, 10^9)"), {})


def test_remembered_blocks_follow_the_parameters():
    evaluator, total = Evaluator(), tree("sum(a*i, i, 1, n)", "a, n: int")
    values = [evaluator.value(total, {"a": a, "n": n}) for a, n in [(1, 8), (2, 8), (2, 4), (1, 9)]]
    assert values == [36, 72, 20, 45]


def test_a_minute_gap_has_a_sign_at_high_precision():
    evaluator = Evaluator()
    test = evaluator.function(parse("exp(-10^30) > 0").claim)
    assert evaluator.at({}, test, precisions=[2048])
