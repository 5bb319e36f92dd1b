import json
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import arb, fmpq, fmpq_mat
from hypothesis import assume, given
from hypothesis import strategies as st

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify import (
    Budget,
    Exhaustive,
    Property,
    agrees,
    at_least,
    at_most,
    ball,
    equal,
    exactly,
    greater,
    grid,
    less,
)
from lzproofs.verify.strategies import distributions, integers, rationals, sequences


def run(check, thorough=False):
    return check.outcome(Budget(cpu_time() + 600, thorough))


def up_to_ten(test, **options):
    return run(Exhaustive(test, grid(n=range(1, 11)), range="n ≤ 10", **options))


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        (lambda n: at_most(n, 10), "verified"),
        (lambda n: less(n, 10), "refuted"),
        (lambda n: at_least(Fraction(1, n), fmpq(1, 10)), "verified"),
        (lambda n: greater(Fraction(1, n), fmpq(1, 10)), "refuted"),
        (lambda n: equal(fmpq(n, 3) * 3, n), "verified"),
        (lambda n: equal(10**400 + n, 10**400), "refuted"),
        (lambda n: at_most(n, 10**400), "verified"),
        (lambda n: equal([2**63 + 1, -1], [2**63, -1]), "refuted"),
        (lambda n: at_most(fmpq_mat([[1, n]]), 9), "refuted"),
        (lambda n: at_most(np.arange(n), n), "verified"),
        (lambda n: exactly(n != 4), "refuted"),
        (lambda n: less(ball(n).log(), n), "verified"),
        (lambda n: less(ball(n).sqrt(), 3), "refuted"),
        (lambda n: at_most(n, 5) if n <= 5 else None, "verified"),
        (lambda n: at_most(math.sqrt(n) ** 2, n, tolerance=1e-9), "supported"),
        (lambda n: n > 0, "supported"),
    ],
)
def test_verdicts(test, verdict):
    assert up_to_ten(test).verdict == verdict


def asserts(n):
    assert math.sqrt(n) ** 2 == n


@pytest.mark.parametrize(
    "test",
    [
        lambda n: at_most(math.sqrt(n) ** 2, n),
        lambda n: at_most(np.sqrt([1, n]) ** 2, np.array([1, n])),
        lambda n: at_most([1, math.sqrt(n) ** 2], n),
        lambda n: math.sqrt(n) ** 2 <= n,
        lambda n: at_most(np.array([0, math.nan if n > 1 else 0]), 1),
        asserts,
    ],
)
def test_floats_never_refute(test):
    result = up_to_ten(test)
    assert (result.verdict, result.counterexample) == ("unknown", None)
    assert result.details["suspect"]["n"] == "2"


def two():
    return ball(2).sqrt() ** 2


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        (lambda n: exactly(two() <= 2), "unknown"),
        (lambda n: exactly(two() == 2), "unknown"),
        (lambda n: exactly(not two() >= 2), "unknown"),
        (lambda n: exactly(fmpq(2) != -abs(1 - 1 / (1 / two()) - 1) * -1), "unknown"),
        (lambda n: exactly(2 in [two()]), "unknown"),
        (lambda n: exactly(bool(two() - 2)), "unknown"),
        (lambda n: exactly((np.array([two(), ball(1)]) <= 2).all()), "unknown"),
        (lambda n: at_most(n, 1) if n == 1 or two() >= 2 else None, "unknown"),
        (lambda n: at_most(0 if two() >= 2 else 2, 1), "unknown"),
        (lambda n: exactly(ball(n).sqrt() < 4), "verified"),
        (lambda n: exactly(ball(n).sqrt() < 3), "refuted"),
        (lambda n: exactly(two() < ball(2 + Fraction(1, 10**100))), "verified"),
        (lambda n: at_most(max(ball(2), two() + fmpq(1, 10**100)), 2), "refuted"),
        (lambda n: at_most(max(two(), two(), two()), 3), "verified"),
        (lambda n: at_most(max(two(), two()), 1), "refuted"),
        (lambda n: at_most(ball(n) * 0.5, 5), "verified"),
        (lambda n: at_most(ball(1) * 0.1, Fraction(1, 10)), "unknown"),
        (lambda n: greater(ball(1) * 0.1, Fraction(1, 10)), "supported"),
    ],
)
def test_a_comparison_of_balls_counts_only_once_it_is_decided(test, verdict):
    assert up_to_ten(test).verdict == verdict


def test_a_cache_does_not_settle_an_undecided_comparison():
    holds = cache(lambda: two() <= 2)
    assert "cached" in up_to_ten(lambda n: exactly(holds())).details["error"]


def test_an_undecided_comparison_outside_a_test_is_an_error():
    with pytest.raises(ArithmeticError, match="overlap"):
        exactly(two() <= 2)


def test_balls_are_shown_with_true_digits_that_set_them_apart():
    tiny = Fraction(1, 10**40)
    left, right = up_to_ten(lambda n: at_most(ball(2 + tiny).sqrt(), ball(2).sqrt())).sides
    digits = str(math.isqrt(2 * 10**82))
    assert right.startswith(f"[1.{digits[1:]}") and not left.startswith(f"[1.{digits[1:]}")
    assert up_to_ten(lambda n: at_most(ball(3).union(ball(4)), 2)).sides[0] == "[+/- 4.01]"


@pytest.mark.parametrize(
    "cases",
    [
        lambda: grid(n=np.arange(1, 70)),
        lambda: [{"n": n} for n in np.arange(1, 70, dtype=np.uint8)],
        lambda: [{"n": Fraction(n)} for n in np.arange(1, 70)],
    ],
)
def test_numpy_integers_in_a_case_do_not_wrap(cases):
    def verdict(test):
        return run(Exhaustive(test, cases(), range="n < 70")).verdict

    assert verdict(lambda n: at_least(n**20, n)) == "verified"
    assert verdict(lambda n: exactly(2**n > 0)) == "verified"
    assert verdict(lambda n: less(2**n, 2**63)) == "refuted"


def root(n):
    return math.sqrt(n)


def through_a_name(n):
    same = root(n) ** 2 == n
    return exactly(same)


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        (lambda n: at_least(np.array([n]) ** 30, 1), "unknown"),
        (lambda n: at_least(np.array([2]) ** 64, 1), "unknown"),
        (lambda n: at_most(np.array([2]) ** 64, 1), "supported"),
        (lambda n: at_least(np.prod(np.full(70, 2)), 1), "unknown"),
        (lambda n: at_least(np.array([3 * 10**9]) * (4 * 10**9), 0), "unknown"),
        (lambda n: at_least(np.array([16], np.uint8) * 16, 1), "unknown"),
        (lambda n: at_most(np.array([0], np.uint64) - 1, 0), "unknown"),
        (lambda n: at_least(int(np.int64(2**32) * np.int64(2**32)), 1), "unknown"),
        (lambda n: exactly((np.arange(1, 9) ** 40 > 0).all()), "unknown"),
        (lambda n: at_least(np.array([n], object) ** 30, 1), "verified"),
        (lambda n: at_most(np.arange(n) ** 2, 80), "refuted"),
        (lambda n: exactly(math.sqrt(n) ** 2 == n), "unknown"),
        (lambda n: exactly(np.sqrt(n) ** 2 == n), "unknown"),
        (lambda n: exactly((n**0.5) ** 2 == n), "unknown"),
        (lambda n: exactly(1 / (n + 48) * (n + 48) == 1), "unknown"),
        (lambda n: exactly(all(root(k) ** 2 == k for k in range(n))), "unknown"),
        (through_a_name, "unknown"),
        (lambda n: exactly(arb(2).sqrt() ** 2 <= 2), "unknown"),
        (lambda n: exactly(1 + n * 1e-30 == 1), "supported"),
        (lambda n: exactly(Fraction(1) / n * n == math.comb(n, n)), "verified"),
    ],
)
def test_machine_numbers_decide_nothing(test, verdict):
    assert up_to_ten(test).verdict == verdict


def test_a_tolerance_never_hides_an_exact_failure():
    assert (
        up_to_ten(lambda n: at_most(1 + Fraction(1, 10**20), 1, tolerance=1)).verdict == "refuted"
    )


def test_balls_are_narrowed_until_they_decide():
    tiny = Fraction(1, 10**100)
    assert up_to_ten(lambda n: less(ball(n).log(), ball(n + tiny).log())).verdict == "verified"
    assert up_to_ten(lambda n: at_most(ball(n + tiny).log(), ball(n).log())).verdict == "refuted"


def test_a_tie_that_balls_cannot_decide_is_no_pass():
    result = up_to_ten(lambda n: at_most(ball(n).sqrt() ** 2, n))
    assert result.verdict == "unknown"
    assert "n = 2" in result.reason


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (lambda n: None, "no case was tested"),
        (lambda n: [], "no case was tested"),
        (lambda n: at_most([], 1), "no case was tested"),
        (lambda n: at_most(1 // (n - 3), 1), "ZeroDivisionError"),
        (lambda n: n, "a test returns comparisons"),
        (lambda n: all(at_most(k, 0) for k in range(n)), "return or yield"),
        (lambda n: equal([1], [1, 1]), "different shapes"),
        (lambda n: at_most(ball(0.1), 1), "exact number"),
        (lambda n: exactly([False]), "True or False"),
    ],
)
def test_errors_and_empty_tests_are_no_pass(test, cause):
    for result in (up_to_ten(test), run(Property(test, {"n": integers(1, 10)}))):
        assert result.verdict == "unknown"
        assert cause in result.details["error"]


def test_the_smallest_counterexample_comes_first_with_its_place_and_sides():
    cases = grid(a=range(100), b=range(100))
    result = run(Exhaustive(lambda a, b: less(a * b, 9, note="here"), cases, range="a, b < 100"))
    assert result.counterexample == {"a": "3", "b": "3", "note": "here"}
    assert result.sides == ("9", "9")


def test_evidence_counts_only_the_cases_tested():
    result = up_to_ten(lambda n: at_most(n, 12) if n % 2 else None, findings=lambda: {"seen": 1})
    assert (result.evidence.count, result.evidence.margin) == (5, 3)
    assert (result.evidence.tightest, result.details) == ({"n": "9"}, {"seen": 1})


def test_a_counterexample_may_have_any_length_and_form():
    huge = up_to_ten(lambda n: at_most(Fraction(10**5000, 3), 0, at=np.array([[n]])))
    assert huge.sides[0] == "1" + "0" * 5000 + "/3"
    assert json.loads(json.dumps(huge.to_json()))["counterexample"] == {"n": "1", "at": [["1"]]}
    described = up_to_ten(lambda n: less(n, 2), describe=lambda n: {"options": ["--steps", n]})
    assert described.counterexample == {"options": ["--steps", 2]}


def test_a_property_is_shrunk():
    result = run(Property(lambda xs: less(max(xs), 500), {"xs": sequences(integers(0, 1000))}))
    assert (result.verdict, result.counterexample) == ("refuted", {"xs": ["500"]})


def test_a_property_is_only_supported_and_goes_further_when_thorough():
    check = Property(lambda x: at_most(x * x, x), {"x": rationals(0, 1)}, examples=10)
    result = run(check)
    assert (result.verdict, result.evidence.count, result.evidence.margin) == ("supported", 10, 0)
    assert run(check, thorough=True).evidence.count == 100


def test_assumptions_that_nothing_meets_are_no_pass():
    def never(n):
        assume(n > 10)
        return at_most(0, 1)

    assert run(Property(never, {"n": integers(1, 10)})).verdict == "unknown"


def test_agreement_finds_where_a_formula_and_its_code_part():
    def compared(function):
        where = ["n: int >= 0", "f(k) = sum(i, i, 1, k)"]
        return run(agrees("f(n)", function, grid(n=range(6)), where=where, range="n < 6"))

    assert compared(lambda n: n * (n + 1) // 2).verdict == "verified"
    assert compared(lambda n: 2**n - 1).counterexample == {"n": "3"}


@given(distributions((1, 5), floor="1/5"), rationals("1/1001", "1/1000", open=True), st.data())
def test_strategies_keep_to_their_ranges(row, narrow, data):
    assert sum(row) == 1 and min(row) >= Fraction(1, 5)
    assert Fraction(1, 1001) < narrow < Fraction(1, 1000)
    assert data.draw(rationals("1/7", "1/7")) == Fraction(1, 7)


def test_impossible_strategies_are_refused():
    with pytest.raises(InputError, match="floor"):
        distributions(3, floor="1/2")
    with pytest.raises(InputError, match="no number"):
        rationals(1, 1, open=True)
