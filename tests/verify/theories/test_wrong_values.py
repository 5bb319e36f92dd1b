"""Falsehoods that a hostile certificate might try to draw from `compute` and `average`."""

from fractions import Fraction

import pytest

from lzproofs.verify.kernel.terms import Lambda, has_value
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Call, Var, compare, op
from lzproofs.verify.language.tree import expression as number
from lzproofs.verify.theories.computing import compute
from lzproofs.verify.theories.laws import DRAWS, average

B, I, N, V, W, X, Y = map(Var, "binvwxy")
HALF, ZERO, ONE = number(Fraction(1, 2)), number(0), number(1)


def form(name, *args):
    return t.Apply(name, tuple(map(number, args)))


def binder(kind, body, index, *args):
    return t.Binder(kind, body, index.name, tuple(map(number, args)), t.TRUE)


COIN, POISSON = form("table", 0, HALF, 1, HALF), form("Poisson", 1)


def draw(law, column=0, at=W):
    return form("draw", law, 0, column, at)


def mean(body):
    return binder("mean", body, W, DRAWS)


def every(formula, *indices):
    return t.ForAll(tuple(t.Variable(each.name, True) for each in indices), formula)


def rest(formula, *definitions):
    return average(formula, 2, definitions).conclusion.premise


@pytest.mark.parametrize("name", ["a", "x0", "x1"])
def test_a_quantifier_does_not_capture_the_gap_between_its_variables(name):
    a = Var(name)
    gap = op("floor", op("abs", a))
    false = every(t.Implies(compare(a, "<=", B), compare(B, "==", a + gap)), a, B)
    assert rest(false) is not t.TRUE
    inside = Lambda("f", ("n",), t.If(false, ONE, ZERO))
    assert rest(compare(Call("f", (ZERO,)), "==", 1), inside) is not t.TRUE


def test_a_cell_with_no_value_is_not_the_cell_of_its_normal_form():
    with pytest.raises(Refused, match="the cell may have no value"):
        rest(has_value(mean(draw(COIN) + draw(COIN, 0 * op("log", -1)))))


@pytest.mark.parametrize("law", [form("past", 0, t.UNDEFINED), form("others", 0, 1, t.UNDEFINED)])
def test_a_draw_at_an_outcome_with_no_value_has_none(law):
    with pytest.raises(Refused, match="the outcome may have no value"):
        rest(has_value(mean(draw(COIN, 1, form("mixed", law, W)))))


def test_a_label_that_moves_with_the_outcome_gives_no_conditional_law():
    """The first coin chooses which coin is seen, so the tower rule would give 1/4 == 1/2."""
    column = op("floor", draw(COIN))
    given = binder("given", draw(COIN, column, V), V, draw(COIN, column))
    assert rest(compare(mean(binder("mean", draw(COIN, 0, V), V, given)), "==", HALF / 2)) is t.TRUE
    with pytest.raises(Refused, match="no conditional law"):
        rest(compare(binder("splits", given, W, DRAWS), "==", 1))


@pytest.mark.parametrize(
    ("outer", "label", "index"),
    [
        (draw(POISSON), draw(POISSON, 0, Var("x0")), Var("x0")),
        (draw(POISSON, op("floor", N)), draw(POISSON, op("floor", N)), N),
    ],
)
def test_a_draw_in_a_label_is_not_taken_for_one_outside_it(outer, label, index):
    with pytest.raises(Refused, match="cannot be averaged"):
        rest(has_value(mean(Call("g", (outer, binder("given", label, index, 0))))))


def test_an_inner_integral_does_not_overwrite_the_outer_variable():
    """The inner integral is x, so the outer one is 1."""
    large = compare(binder("integral", X, Y, 0, 1), ">", 2)
    with pytest.raises(Refused):
        compute(compare(binder("integral", t.If(large, ONE, ZERO), X, 3, 4), "<", HALF), (), ())


NOWHERE = Lambda("g", ("n",), t.If(compare(N, ">", 0), Call("g", (N - 1,)), t.UNDEFINED))
DEEP = Call("g", (number(30),))
OUTER = Call("f", (ZERO,))


def with_body(body):
    return compute(has_value(OUTER), (), (Lambda("f", ("n",), body), NOWHERE)).conclusion


def test_a_deep_call_in_a_branch_not_taken_does_not_make_an_integral_undefined():
    area = binder("integral", t.If(compare(X, "<", 0), DEEP, ONE), X, 0, 1)
    assert t.conjuncts(with_body(area))[-1] is has_value(OUTER)


def test_a_deep_call_over_an_empty_range_does_not_make_a_quantifier_undefined():
    empty = t.And((compare(1, "<=", I), compare(I, "<=", 0)))
    vacuous = every(t.Implies(empty, t.Implies(compare(DEEP, ">", 0), t.FALSE)), I)
    with pytest.raises(Refused):
        with_body(t.If(vacuous, ONE, ZERO))


def test_a_deep_call_with_no_value_is_still_undefined():
    assert compute(has_value(DEEP), (), (NOWHERE,)).conclusion is t.Not(has_value(DEEP))
