"""The normal form: what it takes for the same, and the premises that keep it sound."""

import pytest

from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.expansion import expand, expansion
from lzproofs.verify.theories.unfolding import unfold

NAMES = Notation(
    [
        "n: int >= 1",
        "m, k: int",
        "c: real",
        "x, y: vector(n)",
        "A, B, C: matrix(n, n)",
        "f(i): real",
    ]
)


def expanded(text):
    return expansion(NAMES.term(text)[0], ())


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("dot(x, A*y)", "dot(transpose(A)*x, y)"),
        ("trace(A*B*C)", "trace(C*(A*B))"),
        ("trace(outer(x, y))", "dot(y, eye(n)*x)"),
        ("det(c*(A + B))", "det(B*c + c*A)"),
        ("norm(x - y, 1)", "norm(y - x, 1)"),
        ("sum(sum(x[i]*y[j], i, 1, n), j, 1, n)", "dot(x, ones(n))*dot(ones(n), y)"),
        ("sum(f(i), i, 0, n)", "sum(f(j - 1), j, 1, n) + f(n)"),
        ("sum(c*f(i) + 1, i, 1, m)", "m + c*sum(f(i), i, 1, m)"),
    ],
)
def test_equal_terms_have_one_expansion(left, right):
    assert expanded(left)[0] == expanded(right)[0]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("dot(x, A*y)", "dot(A*x, y)"),
        ("trace(A*B*C)", "trace(B*A*C)"),
        ("det(A*B)", "det(B*transpose(A))"),
        ("sum(x[i]*y[i], i, 1, n)", "dot(x, ones(n))*dot(ones(n), y)"),
        ("sum(sum(f(j), j, 1, i), i, 1, n)", "sum(sum(f(i), j, 1, i), i, 1, n)"),
        ("sqrt(c^2)", "c"),
    ],
)
def test_other_terms_do_not(left, right):
    assert expanded(left)[0] != expanded(right)[0]


@pytest.mark.parametrize(
    ("term", "premise"),
    [
        ("(x + y)[k]", "k <= n"),
        ("sum(c, i, 1, m)", "1 <= m + 1"),
        ("sum(f(i), i, 1, m + 1)", "1 <= 1 + m"),
        ("sum(f(i)*log(c), i, 1, m)", "1 <= m or c > 0"),
        ("sum(x[i]*(1 if i == k else 0), i, 1, n)", "1 <= k"),
    ],
)
def test_what_can_fail_is_a_premise(term, premise):
    wanted = expansion(NAMES.formula(premise), ())[0]
    assert wanted in [expansion(each, ())[0] for each in expanded(term)[1]]


def test_steps_refuse_what_they_are_not_about():
    total, determinant = NAMES.term("sum(f(i), i, 1, oo)")[0], NAMES.term("det(A)")[0]
    for step in (
        lambda: ranges.extensional(total, t.Var("c")),
        lambda: ranges.maximum(NAMES.term("vec(i, i, n)")[0]),
        lambda: unfold(determinant),
        lambda: expand(t.Var("·0"), ()),
    ):
        with pytest.raises(Refused):
            step()
