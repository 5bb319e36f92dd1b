"""Sequences of steps that once gave a falsehood."""

import pytest

from lzproofs.verify.kernel.logic import instance
from lzproofs.verify.kernel.numerics import evaluate
from lzproofs.verify.kernel.terms import Lambda, has_value
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.theories.expansion import expand
from lzproofs.verify.theories.laws import DRAWS, average

ZERO, ONE, FIVE = map(t.expression, (0, 1, 5))


def is_true_at(theorem, values, functions=()):
    """Whether the conclusion computes to true, with 1 for each variable that is not given."""
    point = dict.fromkeys(t.free_variables(theorem.conclusion), ONE) | values
    formula = instance(theorem, tuple(point.items()), functions).conclusion
    return formula in t.conjuncts(evaluate(formula, (), ()).conclusion)


def test_an_index_that_equals_itself_selects_no_single_term():
    i = t.Var("i")
    term = t.If(t.compare(i, "==", i), 1 + 0 * t.op("log", 2), ZERO)
    assert is_true_at(expand(t.Big("sum", term, "i", ONE, FIVE), ()), {})


def test_exchanged_sums_do_not_capture_a_variable_of_an_end():
    a, b, i, k = map(t.Var, "abik")
    inner = t.Big("sum", t.op("floor", a * b + i), "a", ONE, t.Call("k", ()))
    theorem = expand(t.Big("sum", inner, "b", ONE, k), ())
    assert is_true_at(theorem, {"k": FIVE}, (Lambda("k", (), FIVE),))


def is_shown(formula):
    try:
        return average(formula, 2, ()).conclusion.premise == t.TRUE
    except Refused:
        return False


def is_finite(base, outcome):
    law = t.Apply("Geometric", (ONE / 2,))
    body = t.expression(base) ** t.Apply("draw", (law, ZERO, ZERO, outcome))
    return is_shown(t.compare(t.Binder("finite", body, "w", (DRAWS,), t.TRUE), "==", 1))


def test_a_draw_that_is_not_averaged_does_not_count_as_a_constant():
    assert is_finite(1, t.Var("w")) and not is_finite(3, t.Var("w"))
    assert not is_finite(3, t.Var("w") + 0)  # The mean is the sum of (3/2)^k.


@pytest.mark.parametrize(("kind", "args"), [("vec", 1), ("max", 2), ("choice", 2)])
def test_a_finite_range_with_a_condition_is_given_no_value(kind, args):
    """`expand` exchanges the sums in such a binder, even if their ends are not whole."""

    def binder(condition):
        return t.Binder(kind, FIVE, "i", (ONE,) * args, condition)

    assert is_shown(has_value(binder(t.TRUE)))
    assert not is_shown(has_value(binder(t.compare(1, "==", 1))))


@pytest.mark.parametrize(
    ("fact", "shared"),
    [
        ("E[exp(s*X) | Y] <= exp(s^2/2)", True),
        ("1 >= E[exp(s*(X - E[X | Y]) - s^2*Y) | Y]", True),
        ("Pr[Y == s | Y] == 0", False),
        ("E[exp(1 if Y == s else 0) | Y] <= 1", False),
        ("E[abs(s - Y)*exp((1 - abs(s - Y))*X) | Y] >= 1", False),
    ],
)
def test_a_conditional_mean_that_can_jump_keeps_its_null_sets(fact, shared):
    """For a normal Y and an exponential X, the last three hold at each s, but fail at s = Y."""
    found = parse("E >= 1", f"X, Y: random; {fact} for s: real").hypotheses[0]
    assert isinstance(found.body, t.ForAll) == shared
