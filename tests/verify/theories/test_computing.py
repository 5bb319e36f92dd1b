"""The step `compute` says only what the logic fixes, and refuses the rest."""

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.refuters.structured.witnesses import as_term
from lzproofs.verify.theories.arrays import PRIMITIVES, as_array
from lzproofs.verify.theories.computing import compute

ROWS = Notation(["x: vector(3)", "A, B, P: matrix(2, 2)"])  # These are read with no guards.
POINT = {"x": [1, 2, 4], "A": [[1, 1], [1, 1]], "B": [[1, 2], [2, 1]], "P": [[1, 1], [0, 1]]}
x, i = map(t.Var, "xi")


def status(formula, definitions=()):
    """True, False, or None if it is undefined."""
    formula = ROWS.formula(formula) if isinstance(formula, str) else formula
    values = {name: as_term(value) for name, value in POINT.items()}
    last = t.conjuncts(compute(formula, tuple(values.items()), definitions).conclusion)[-1]
    outcomes = {formula: True, t.Not(formula): False, t.Not(defined(formula)): None}
    return {t.conjuncts(t.substitute(k, values))[-1]: v for k, v in outcomes.items()}[last]


def entry(array, index):
    return t.Apply("entry", (array, t.expression(index)))


def every(premise, conclusion, integer=True):
    return t.ForAll((t.Variable("i", integer),), t.Implies(premise, conclusion))


UP_TO_3 = t.And((t.compare(1, "<=", i), t.compare(i, "<=", 3)))


@pytest.mark.parametrize(
    "formula",
    [
        "x[4] == 0",
        "x[0] == 0",
        "x[3/2] > 0",
        "trace(inv(A)) > 0",
        "trace(sqrtm(B)) > 0",
        "trace(sqrtm(P)) > 0",
        "trace(cesaro(P)) > 0",
        "wnorm(vec((-1)^i, i, 2), B) >= 0",
        "KL(row(A, 1)/2, row(P, 2)) >= 0",
        t.compare(x + 1, ">", 0),
        t.compare(0 * x, "==", 0),
        t.compare(t.Big("sum", x, "i", t.expression(1), t.expression(1)), ">", 0),
        t.compare(entry(entry(x, 1), 1), ">", 0),
        t.compare(t.Apply("dot", (x, x, t.expression(4))), ">", 0),
        t.compare(t.Apply("dot", (x, x)), ">", 0),
        t.compare(t.Apply("no_such_form", (x,)), ">", 0),
        t.compare(t.Binder("vec", i, "i", (t.expression(3),), t.TRUE), "==", x),
        every(t.compare(1, "<=", i), t.compare(i, ">", 0)),
        every(UP_TO_3, t.compare(i, "==", t.op("floor", i)), integer=False),
        every(t.And((*UP_TO_3.parts, t.compare(1 / i, ">", 0))), t.compare(i, ">", 0)),
    ],
)
def test_junk_is_refused_and_never_called_undefined(formula):
    with pytest.raises(Refused):
        status(formula)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("psd(A) and eigmin(A) == 0 and eigmax(B) == 3", True),
        ("pd(A)", False),
        ("distribution(softmax(x))", True),
        ("norm(x)^2 == 21 and max(softmax(x)) == softmax(x)[3]", True),
        ("norm(x)^2 == 21 + 1/10^60", False),
        ("(x[4] if x[1] > 1 else 0) == 0", True),
        ("x[1] > 1 implies x[4] > 0", True),
        ("x[i] <= x[j] for 1 <= i <= j <= 3", True),
        ("x[i] < x[j] for 1 <= i <= j <= 3", False),
        ("x[i] > 1 for 3/2 <= i <= 7/2", True),
        ("log(x[i] - 2) > 5 for 1 <= i <= 3", None),
        ("vec(1/(i - 2), i, 3)[1] < 0", None),
        ("maximum(x[i], i, 3, 2) > 0", None),
        ("best(x[s[1]] - x[s[2]], s, 2, 3) == 3", True),
    ],
)
def test_guards_ties_and_ranges(formula, truth):
    assert status(formula) is truth


def test_a_deep_recursion_on_arrays():
    k = t.Var("k")
    step = t.Apply("add", (t.Call("w", (k - 1, x)), x, t.expression(3)))
    sums = Lambda("w", ("k", "x"), t.If(t.compare(k, "<=", 0), x, step))
    last = entry(t.Call("w", (t.expression(499), x)), 3)
    assert status(t.compare(last, "==", 2000), (sums,)) is True


@pytest.mark.parametrize("seed", range(6))
def test_the_primitives_enclose_what_numpy_gives(seed):
    size = 1 + seed % 4
    factor = np.random.default_rng(seed).integers(-3, 4, (size, size))
    gram, n = factor @ factor.T + np.eye(size, dtype=int), fmpq(size)
    values, vectors = np.linalg.eigh(gram)
    with ctx.workprec(128):
        exact = as_array([[fmpq(int(each)) for each in row] for row in gram])
        balls = as_array([[arb(int(each), 1e-20) for each in row] for row in gram])
        for matrix in (exact, balls):
            assert np.isclose(float(PRIMITIVES["eigmax"](matrix, n)), values[-1])
            assert np.isclose(float(PRIMITIVES["det"](matrix, n)), values.prod())
            assert np.allclose(floats(PRIMITIVES["inv"](matrix, n)), np.linalg.inv(gram))
        assert PRIMITIVES["eigmax"](balls, n).contains(arb(PRIMITIVES["eigmax"](exact, n)))
        assert np.allclose(floats(PRIMITIVES["sqrtm"](exact, n)), vectors * values**0.5 @ vectors.T)


def floats(matrix):
    return [[float(each) for each in row.entries] for row in matrix.entries]


def test_a_point_must_have_a_value():
    with pytest.raises(Refused):
        compute(t.compare(x, "==", x), (("x", t.expression(1) / 0),), ())
