"""Claims about matrices of every size, and the axioms behind them. The cases are model-labelled."""

import json
from fractions import Fraction
from math import inf
from pathlib import Path

import numpy as np
import pytest

import lzproofs
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge, Run
from lzproofs.verify.refuters.structured.witnesses import as_term
from lzproofs.verify.theories import citing
from lzproofs.verify.theories.computing import compute

LINES = (Path(__file__).parents[2] / "cases" / "matrices.jsonl").read_text(encoding="utf-8")
CASES = {each["id"]: each for each in map(json.loads, LINES.splitlines())}


def verdict(id):
    return lzproofs.conjecture(CASES[id]["claim"], CASES[id]["where"]).verdict


@pytest.mark.parametrize("number", [1, 5, 18, 25, 30, 40, 44, 46, 54, 61, 69])
def test_a_claim_is_proved_for_every_dimension(number):
    assert verdict(f"la{number:02}") == "proved"


@pytest.mark.parametrize("id", ["la25f", "la34f", "la40f", "la44f", "la54f", "la69f"])
def test_its_false_neighbour_is_refuted(id):
    assert verdict(id) == "refuted"


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("pd(c*eye(n) + sum(outer(x(s), x(s)), s, 1, T))", True),
        ("pd(sum(outer(x(s), x(s)), s, 1, T))", False),
        ("psd(transpose(X)*inv(A)*X + B)", True),
        ("psd(X*inv(A)*X)", False),
        ("psd(A - B)", False),
        ("psd(sum(outer(x(s), x(s)), s, 1, T) - outer(x(T), x(T)))", True),
        ("psd(sum(outer(x(s), x(s)), s, 1, T) - outer(x(T + 1), x(T + 1)))", False),
        ("det(A + B) > 0", True),
        ("det(B) > 0", False),
        ("inv(A)*(A + B)*inv(A) == inv(A) + inv(A)*B*inv(A)", True),
        ("transpose(A*B) == B*A", True),
        ("transpose(A*X) == X*A", False),
    ],
)
def test_a_search_with_no_time_limit_shows_only_what_is_true(formula, shown):
    where = ["n, T: int >= 1", "c: real > 0", "A: pd(n)", "B: psd(n)", "X: matrix(n, n)"]
    notation = Notation([*where, "x(s): vector(n)"])
    known = Knowledge(Run(inf)).but(fixed=notation.variables).given(*notation.hypotheses)
    depth = NEAR if "==" in formula else 0
    assert bool(known.attempt(notation.formula(formula), depth)) == shown


def holds(formula, **values):
    names = t.free_variables(formula)
    point = tuple(
        (x, as_term(np.array(v, object).tolist())) for x, v in values.items() if x in names
    )
    found = t.conjuncts(compute(formula, point, ()).conclusion)
    return set(t.conjuncts(t.substitute(formula, dict(point)))) <= set(found)


@pytest.mark.parametrize("seed", range(6))
def test_the_axioms_hold_at_random_points(seed):
    random, n = np.random.default_rng(seed), 1 + seed % 3
    A, B = random.integers(-3, 4, (2, n, n)).tolist()
    weights = random.integers(0, 2, (n, n)) + np.eye(n, dtype=int)[random.permutation(n)]
    P = [[Fraction(int(x), int(row.sum())) for x in row] for row in weights]
    point = {"n": n, "m": n, "k": seed, "A": A, "B": B, "P": P, "x": B[0], "v": [2] * n}
    exact = ["inverse", "det-product", "det-transpose", "det-diagonal", "det-sylvester"]
    for name in (*exact, "rayleigh", "matrix-power", "cesaro-limit", "cesaro-fixes"):
        assert holds(citing.stated("axioms", name)[1], **point), name
    root = np.eye(n, dtype=int) + seed  # Its eigenvalues are whole, so its square's root is exact.
    square = (root @ root).tolist()
    assert holds(citing.stated("axioms", "square-root")[1], n=n, A=square)


@pytest.mark.parametrize("seed", range(4))
def test_eigmax_is_the_attained_maximum_of_the_form_of_any_matrix(seed):
    A = np.random.default_rng(seed).integers(-3, 4, (3, 3))
    x = np.linalg.eigh((A + A.T) / 2)[1][:, -1]
    near = Notation(["A: matrix(3, 3)", "c: real"]).formula("abs(eigmax(A) - c) < 1/10^9")
    assert holds(near, A=A.tolist(), c=Fraction(x @ A @ x))
