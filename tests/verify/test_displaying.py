import re

import pytest

from lzproofs.verify import Formula


def given(*where, claim="0 == 0"):
    shown = Formula(claim, where).displayed["hypotheses"]
    return [" ".join(re.sub(r"\\left|\\right|\\text|[{}]", "", each).split()) for each in shown]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["m, n: int >= 1", "x: real >= 1"], [r"integers m, n \ge 1", r"x \ge 1"]),
        (["n: int", "x: real in (0, 1]"], [r"0 < x \le 1", "an integer n"]),
        (["x: real > 0", "x >= 2", "x != 3"], ["x > 0", r"x \ge 2", r"x \ne 3"]),
        (["x, y: real in [0, 1]"], [r"0 \le x \le 1", r"0 \le y \le 1"]),
        (["a(t): int", "1 <= a(t) < 5 for t"], [r"integers 1 \le a(t) < 5 for all t"]),
        (
            ["T: int", "a(t): real", "a(t) > 0 for 1 <= t < T"],
            ["an integer T", r"a(t) > 0 for 1 \le t < T"],
        ),
        (
            ["Y(i): random", "Y(i) ~ Bernoulli(1/2) for i"],
            [r"Y(i) \sim \operatornameBernoulli(\frac12) for all i"],
        ),
        (
            ["X: random", "n: int >= 1", "v, w: vector(n)"],
            [r"an integer n \ge 1", "a random variable X", r"v, w \in \mathbbR^n"],
        ),
    ],
)
def test_each_unknown_comes_with_its_type_and_bounds(where, expected):
    assert given(*where) == expected


def test_a_real_index_and_a_limit_are_said():
    assert given("c: real", "c <= x^2 for x: real") == [r"c \le x^2 for all real x"]
    assert given("T -> oo", claim="log(T) = O(T)") == [r"T \to \infty"]
