"""Recursions that run back from a horizon, or sum their own past, have the values written."""

import pytest

import lzproofs
from lzproofs.verify.language import parse

MDP = "S, A, H: int >= 1; M: mdp(S, A)"


@pytest.mark.parametrize(
    ("term", "value", "where"),
    [
        ("a(1)", 1 + 2 * (2 + 2 * 3), "a(4) = 0; a(h) = h + 2*a(h + 1)"),
        ("a(H - 1)", "H - 1 + 2*H", "H: int >= 2; a(H + 1) = 0; a(h) = h + 2*a(h + 1)"),
        ("a(H - 1)", "H^2 + 1", "H: int >= 2; a(h) = a(h + 1) + 1 for 1 <= h <= H; a(H) = H^2"),
        ("a(H - 1)", 3, "H, h: int >= 2; a(h) = 0 if H < h else 1 + 2*a(h + 1)"),
        ("a(1, 0)", 4, "a(3, s) = s; a(h, s) = a(h + 1, s + 1) + a(h + 1, s)"),
        ("a(1)", 3, "a(5) = 1; a(4) = 0; a(h) = a(h + 1) + a(h + 2) + (1 if h == 1 else 0)"),
        ("g(3)", 4, "g(0) = 1; g(k + 1) = sum(g(j), j, 0, k)"),
    ],
)
def test_the_value_is_proved_and_a_wrong_one_is_refuted(term, value, where):
    assert lzproofs.conjecture(f"{term} == {value}", where=[where]).verdict == "proved"
    assert lzproofs.conjecture(f"{term} == {value} + 1", where=[where]).verdict == "refuted"


def test_there_is_no_value_past_the_horizon():
    where = ["H: int >= 1; a(H) = 0; a(h) = 1 + a(h + 1)"]
    assert lzproofs.conjecture("a(H + 1) <= 0", where=where).verdict == "ill-posed"


def test_backward_induction_is_the_recursion_on_the_steps_left():
    back = parse("V(1) <= H", [MDP, "V(H + 1) = zeros(S); V(h) = bellman(M, 1, V(h + 1))"])
    lines = "V_from_end(0) = zeros(S); V_from_end(h) = bellman(M, 1, V_from_end(h - 1))"
    forth = parse("V_from_end(H + 1 - 1) <= H", [MDP, lines])
    assert (back.claim, back.definitions) == (forth.claim, forth.definitions)


def test_a_declared_name_stays_a_parameter_where_another_argument_falls():
    where = "H: int; f(0, H) = H; f(n + 1, h) = sum(f(j, h + 1), j, 0, n)"
    assert lzproofs.conjecture("f(1, 5) == 6", where=[where]).verdict == "proved"
