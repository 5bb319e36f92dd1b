"""Each form's row, computed at a point, against NumPy, SciPy and the MDP solver."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import linalg, optimize, special, stats

from lzproofs import mdp
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.language import And, Not, conjuncts, parse, substitute
from lzproofs.verify.language.typed import forms
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.theories.computing import compute


def text(value):
    """Exactly, for the halves and quarters that these tests use."""
    if not np.ndim(value):
        return f"({Fraction(value)})"
    items = ", ".join(map(text, value))
    return f"[{items}]" if len(value) > 1 else f"vec({items}, i, 1)"


def status(claim, where, model=None):
    """True, False, or None if the claim is undefined."""
    formula = parse(claim, where).claim
    point = (("M", Notation([]).term(text(model))[0]),) if model is not None else ()
    found = conjuncts(compute(formula, point, ()).conclusion)
    formula, posed = (substitute(each, dict(point)) for each in (formula, defined(formula)))
    if Not(posed) in found:
        return None
    return Not(formula) not in found and set(conjuncts(And((formula,)))) <= set(found)


def near(term, value):
    return f"abs({term} - {text(np.round(np.asarray(value, float) * 2**30) / 2**30)}) < 1e-6"


x, y, p, q = np.array([[3, -4, 3], [0.5, 2, -1], [0.25, 0, 0.75], [0.5, 0.25, 0.25]])
A = np.array([[2, 1, 0], [1, 3, -1], [0, -1, 1]], float)
W = np.array([[1, 2, 0], [-1, 0.5, 3]])
CYCLE = np.array([[0, 1, 0], [1, 0, 0], [0.5, 0, 0.5]])
NAMED = {"x": x, "y": y, "p": p, "q": q, "A": A, "W": W, "P": CYCLE}
ARRAYS = [f"{name} := {text(value)}" for name, value in NAMED.items()]


def nearest_distribution(point):
    level = optimize.brentq(lambda c: np.maximum(point - c, 0).sum() - 1, -10, 10)
    return np.maximum(point - level, 0)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("(2*x - y/4 + -y*3)", 2 * x - y / 4 - 3 * y),
        ("(W*A - W/2 + -W*3)", W @ A - 3.5 * W),
        ("transpose(W)*(W*x)", W.T @ W @ x),
        ("outer(W*x, y)", np.outer(W @ x, y)),
        ("(diag(x) + eye(3) + ones(3, 3) + zeros(3, 3))", np.diag(x) + np.eye(3) + 1),
        ("(ones(3) + zeros(3) + unit(2, 3))", [1, 2, 1]),
        ("hadamard(x, exp(y))", x * np.exp(y)),
        ("hadamard(W, W)", W * W),
        ("(row(W, 2) + W[1])", W.sum(0)),
        ("column(W, 3)", W[:, 2]),
        (
            "[max(x), min(x), span(y), max(W), min(W), argmax(x), argmin(y)]",
            [3, -4, 3, 3, -1, 1, 3],
        ),
        (
            "[norm(x), norm(x, 1), norm(x, 3), norm(x, oo)]",
            [linalg.norm(x, k) for k in (2, 1, 3, np.inf)],
        ),
        ("[project_ball(y, 1), project_ball(y, 3)]", [y / linalg.norm(y), y]),
        ("[project_simplex(x), project_simplex(y/4)]", [*map(nearest_distribution, (x, y / 4))]),
        ("[trace(A), det(A), dot(x, y)]", [np.trace(A), linalg.det(A), x @ y]),
        ("(inv(A) + A^0 + A^3 + A^5)", sum(np.linalg.matrix_power(A, k) for k in (-1, 0, 3, 5))),
        ("[eigmin(A), eigmax(A)]", linalg.eigvalsh(A)[[0, -1]]),
        (
            "[opnorm(W), frobenius(W), wnorm(x, A)]",
            [linalg.norm(W, 2), linalg.norm(W), (x @ A @ x) ** 0.5],
        ),
        ("sqrtm(A*A)", A),
        ("[KL(p, q), TV(p, q), entropy(p)]", [stats.entropy(p, q), 0.5, stats.entropy(p)]),
        ("softmax(y)", special.softmax(y)),
        ("cesaro(P)", [[0.5, 0.5, 0]] * 3),
        ("hitting_time(P, 2)", [1, 0, 3]),
    ],
)
def test_a_form_has_its_usual_value(term, value):
    assert status(near(term, value), ARRAYS) is True
    assert status(near(term, np.asarray(value) + 1e-4), ARRAYS) is False


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("psd(outer(x, x)) and pd(A) and symmetric(A) and stochastic(P)", True),
        (
            "pd(outer(x, x)) or psd(-A) or psd(eye(3) + P) or distribution(y) or reaches(P, 3)",
            False,
        ),
        ("KL(q, p) >= 0", None),
        ("entropy(2*p) >= 0", None),
        ("trace(inv(outer(x, x))) >= 0", None),
        ("wnorm(x, -A) >= 0", None),
        ("eigmax(P) >= 0", None),
        ("norm(x, 1/2) >= 0", None),
        ("x[4] >= 0", None),
        ("maximum(x[i], i, 2, 1) >= 0", None),
    ],
)
def test_a_predicate_is_decided_and_a_form_is_undefined_outside_its_domain(claim, truth):
    assert status(claim, ARRAYS) is truth


@pytest.mark.parametrize("seed", range(5))
def test_the_forms_of_an_mdp_agree_with_the_solver(seed):
    """Most moves are certain, so these chains are often periodic, or have several classes."""
    random = np.random.default_rng(seed)
    first, second = np.eye(3)[random.integers(3, size=(2, 3, 2))]
    P = np.where(random.random((3, 2, 1)) < 0.7, first, (first + second) / 2)
    R, u = random.integers(5, size=(3, 2)) / 4, np.array([[1, 0], [0.25, 0.75], [0, 1]])
    model = mdp.MDP.from_arrays(P.transpose(1, 0, 2), R)
    chain, rewards = np.einsum("sa,saj->sj", u, P), (u * R).sum(1)
    resolvent, backup = linalg.inv(np.eye(3) - 0.75 * chain), R + 0.75 * P @ y
    best, followed = mdp.discounted_values(model, 4), mdp.evaluate(model, u)
    expected = {
        "transition(M, 3, 2)": P[2, 1],
        "reward(M, 3, 2)": R[2, 1],
        "bellman(M, 3/4, y)": backup.max(1),
        "bellman(M, u, 3/4, y)": (u * backup).sum(1),
        "qvalue(M, u, 3/4)": R + 0.75 * P @ resolvent @ rewards,
        "optimal_value(M, 3/4)": best.values,
        "optimal_qvalue(M, 3/4)": best.q,
        "occupancy(M, u, 3/4, p)": p @ resolvent / 4,
        "gain(M, u)": followed.gain,
        "bias(M, u)": followed.bias,
        "optimal_gain(M)": mdp.solve(model).gain,
    }
    where = ["M: mdp(3, 2)", f"u := {text(u)}; y := {text(y)}; p := {text(p)}"]
    table, diameter = np.concatenate([P, R[..., None]], axis=2), mdp.diameter(model)
    for term, value in expected.items():
        assert status(near(term, value), where, table), term
    assert status("communicating(M)", where, table) is (diameter < np.inf)
    wanted = near("diameter(M)", min(diameter, 100))
    assert status(wanted, where, table) is (True if diameter < np.inf else None)


def test_one_state_has_diameter_zero():
    where = ["M: mdp(1, 2)"]
    assert status("diameter(M) == 0", where, np.array([[[1, 0.5], [1, 1]]]))


def test_a_greedy_policy_may_split_its_weight_only_between_ties():
    where = ["u := [[1/2, 1/2], [0, 1]]"]
    assert status("greedy(u, [[1, 1], [0, 2]])", where) is True
    assert status("greedy(u, [[1, 2], [0, 2]])", where) is False


def test_every_row_is_read_and_an_alias_never_reaches_the_logic():
    for name, row in forms.rows("forms").items():
        read = forms.read(name)
        assert (read.value is None) == ("shape" in row)
        assert forms.form(name) == (None if row.get("alias") else read)
