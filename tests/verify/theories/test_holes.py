"""Sequences of steps that once gave a falsehood."""

from lzproofs.verify.kernel.logic import instance
from lzproofs.verify.kernel.numerics import evaluate
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import tree as t
from lzproofs.verify.theories.expansion import expand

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
