"""Best constants, growth, needed hypotheses and plots."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lzproofs
from lzproofs.verify.exploring import sharpness
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.fitting import fits
from lzproofs.verify.exploring.slices import Landscape
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.constants import exact_between

PATIENT = 15
WEIGHTS = "t: int >= 1; C: real; w(i, t) = (H + 1)/(H + i)*prod((j - 1)/(H + j), j, i + 1, t)"
LEMMA = "sum(w(i, t)/sqrt(i), i, 1, t) <= C/sqrt(t)"


def best(claim, where, name="C", **options):
    return lzproofs.conjecture(claim, where, best=name, timeout=PATIENT, **options)


@pytest.mark.parametrize(
    ("claim", "where", "value"),
    [
        ("log(1 + x) >= x - C*x^2", "x: real >= 0; C: real", "1/2"),
        ("x^2 <= 2*x", "x: real >= 0; C: real; x <= C", "2"),
        ("log(x) <= x^C", "x: real >= 1; C: real", "1/E"),
        ("1 - g^n >= C*min(1, n*(1 - g))", "g: real in (0, 1); n: int >= 1; C: real", "1 - 1/E"),
        ("2^n >= n^2", "n, C: int >= 0; n >= C", "4"),
        ("sum(1/sqrt(t), t, 1, T) = O(T^C)", "T -> oo; C: real", "1/2"),
        ("sqrt(a*b) <~ a + b", "a, b: real > 0", "1/2"),
        ("norm(x, 1) <= C*norm(x)", "x: vector(3); C: real", "sqrt(3)"),
        ("C*x^2 <= 1 - cos(x)", "x: real in [0, 1]; C: real", "1 - cos(1)"),
        ("x/C <= log(1 + x)", "x: real in [0, 2]; C: real > 0", "2/log(3)"),
        ("T/m + sqrt(m*T) >= T^C", "T: real >= 1; m: real > 0; C: real", "2/3"),
        ("1/(1 - x) <= 1 + 2*x", "x: real in [0, 1); C: real; x <= C", "1/2"),
        (LEMMA, f"H: real >= 3; {WEIGHTS}", "8/7"),
    ],
)
def test_the_exact_value_is_found_and_proved_to_be_the_best(claim, where, value, tmp_path):
    result = best(claim, where, certificates=tmp_path)
    found = result.details["best_constant"]
    assert (result.verdict, found["value"], found["sharp"]) == ("proved", value, True)
    replayed = lzproofs.recheck(tmp_path)
    assert len(replayed) > 1 and all(each.valid for each in replayed)


def test_a_value_with_no_closed_form_is_not_called_the_best():
    found = best("exp(x) <= 1 + x + x^2", "x, C: real; x <= C").details["best_constant"]
    assert not found["sharp"] and len(found["refuted_at"]["x"]) < 10
    assert 1.79 < float(found["value"]) < 1.79329 < Fraction(found["refuted_with"]) < 1.8


def test_a_strict_inequality_has_no_best_value_but_a_bound():
    found = best("x*y < C*(x^2 + y^2)", "x, y: real > 0; C: real").details["best_constant"]
    assert (found["value"], found["attained"], found["sharp"]) == ("1/2", False, True)


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("x*C*(C + 5) >= 0", "x: real in [0, 1]; C: real"),
        ("x*(C - 1)*(C + 2)*(C + 3) >= 0", "x: real in [0, 1]; C: int"),
        ("x*(C - 1)*(C + 2)*(C + 3) > 0", "x: real in [1, 2]; C: real"),
    ],
)
def test_a_value_is_not_called_the_best_if_one_further_off_holds(claim, where):
    result = best(claim, where)
    assert not result.details["best_constant"]["sharp"]
    assert not {"best constant", "it is the best"} & dict(result.answers).keys()


@pytest.mark.parametrize(("kind", "shown"), [("real", True), ("int", False)])
def test_a_failure_between_the_integers_does_not_count(kind, shown):
    statement = ClaimText("n^2 <= 2*n", (f"n: {kind} >= 0", "C: real", "n <= C")).statement
    worse = sharpness.beyond("C", t.expression(2), rising=False)
    proof = sharpness.along_paths(statement, worse, [{"n": t.Var("C")}], Clock(PATIENT))
    assert sharpness.is_complete(proof) == shown


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("x^2 <= C*x", "x: real >= 1; C: real"),
        ("x <= C*x^2", "x: real > 0; C: real"),
        ("sum(1/t, t, 1, T) <= C", "T: int >= 1; C: real"),
    ],
)
def test_it_is_proved_that_no_constant_serves(claim, where, tmp_path):
    result = lzproofs.conjecture(claim, where, best="C", certificates=tmp_path)
    assert result.verdict == "refuted" and "best_constant" not in result.details
    assert "no constant will do" in dict(result.answers)
    assert [each.valid for each in lzproofs.recheck(tmp_path)] == [True, True]


@pytest.mark.parametrize(
    ("claim", "where", "value"),
    [
        ("x <= C*log(1 + x)", "a: real > 0; x: real in [0, a]; C: real", "a/log(a + 1)"),
        ("x*y <= a*x^2 + C*y^2", "x, y, C: real; a: real > 0", "1/(4*a)"),
    ],
)
def test_the_worst_point_is_followed_as_the_parameter_moves(claim, where, value):
    found = best(claim, where, over="a").details["best_constant"]
    assert (found["value"], found["sharp"]) == (value, True)


def test_lemma_1_as_a_function_of_the_horizon():
    result = best(LEMMA, f"H: real >= 1; {WEIGHTS}", over="H")
    assert [row["C"] for row in result.table[:3]] == ["4/3", "6/5", "8/7"]
    assert result.details["best_constant"]["value"] == "(2*H + 2)/(2*H + 1)"
    assert result.verdict == "proved" and result.details["best_constant"]["sharp"]


@pytest.mark.parametrize(
    ("formula", "function"),
    [("sqrt(x)", np.sqrt), ("2^(x - 1)", lambda x: 2 ** (x - 1)), ("1/(4*x)", lambda x: 0.25 / x)],
)
def test_a_formula_is_fitted_to_its_table(formula, function):
    xs = list(map(Fraction, range(1, 7)))
    assert to_text(next(fits("x", xs, [function(float(x)) for x in xs], 1e-9))) == formula


def test_noise_is_fitted_by_nothing():
    noise = np.random.default_rng(0).uniform(1, 2, 6)
    assert not list(fits("x", list(map(Fraction, range(1, 7))), list(noise), 3e-3))
    assert all(exact_between(x, x + 1e-9) is None for x in noise)


@pytest.mark.parametrize(
    ("expression", "where", "value"),
    [
        ("sum(1/sqrt(t), t, 1, T)", "T -> oo", "2*sqrt(T) + O(1)"),
        ("log(n!)", "n -> oo", "n*log(n) - n + O(log(n))"),
        (r"\sum_{t=1}^T \frac1t", r"T \to \infty", "log(T) + O(1)"),
        ("sin(x)", "x -> 0", "x - x^3/6 + O(x^5)"),
    ],
)
def test_an_expansion_comes_with_its_certificate(expression, where, value, tmp_path):
    result = lzproofs.asymptotics(expression, where, timeout=PATIENT, certificates=tmp_path)
    assert (result.verdict, result.details["expansion"]["value"]) == ("proved", value)
    assert json.loads((tmp_path / "asymptotics.json").read_text())["claim"].endswith(value)
    assert [each.valid for each in lzproofs.recheck(tmp_path)] == [True]


def test_two_hypotheses_that_can_each_go_do_not_go_together():
    where = "x: real >= 1; y: real in [0, 9]; x >= 2"
    found = lzproofs.conjecture("x*y >= y", where, needed=True, timeout=PATIENT).details
    verdicts = {row["hypothesis"]: row["verdict"] for row in found["hypotheses"]}
    assert verdicts == {
        "x >= 1": "proved",
        "y >= 0": "refuted",
        "y <= 9": "proved",
        "x >= 2": "proved",
    }
    assert found["can_go_together"] == ["x >= 1", "y <= 9"]


def test_a_matrix_s_type_is_a_hypothesis():
    where = "d: int; A, B: psd(d); trace(A) <= 1"
    found = lzproofs.conjecture("trace(A*B) >= 0", where, needed=True, timeout=PATIENT).details
    assert [row["verdict"] for row in found["hypotheses"]] == ["refuted", "refuted", "proved"]


def test_a_slice_fails_just_where_the_claim_does():
    text = ClaimText("x^2 >= x", ("x: real >= 0",))
    line = Landscape(text, {"x": "1/2"}).along("x")
    assert line.mark == 0.5 and np.allclose(line.left, line.x**2)
    assert ((line.margin < 0) == ((line.x > 0) & (line.x < 1))).all()


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("x*y <= x^2/3 + y^2/3", "x, y: real"),
        ("a*b*c <= (a + b + c)^3/28", "a, b, c: real > 0"),
        ("p*q <= 1/5", "p, q: real; p + q == 1"),
        ("sum(1/t, t, 1, T) = O(1)", "T -> oo"),
        ("1/x > 0", "x: real >= 0"),
    ],
)
def test_a_result_shows_its_plot_in_a_notebook(claim, where):
    assert "data:image/png" in lzproofs.conjecture(claim, where)._repr_html_()


def test_a_claim_with_no_plot_is_still_shown(tmp_path):
    result = lzproofs.conjecture("norm(x) >= 0", "x: vector(2)")
    assert "proved" in result._repr_html_()
    with pytest.raises(lzproofs.InputError, match="about numbers"):
        result.plot(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["conjecture", "x <= C", "--where", "x, C: real", "--over", "x"], "only with"),
        (["conjecture", "x <= C", "--where", "x, C: real", "--best", "C", "--over", "H"], "'H'"),
        (["conjecture", "1 <= 2", "--plot", "a.jpg"], ".png"),
        (["asymptotics", "T^2", "--where", "T: real"], "T -> oo"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(cli, arguments, cause):
    done = cli(*arguments)
    assert done.status == 2 and cause in done.err


def test_the_notebook_runs(tmp_path, monkeypatch):
    """Each cell's last value is shown, as a notebook shows it."""
    notebook = Path(__file__).parents[3] / "examples" / "exploring.ipynb"
    monkeypatch.chdir(tmp_path)
    names, pages = {"__name__": "__main__"}, []
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        if cell["source"][0].startswith("%%writefile"):
            Path(cell["source"][0].split()[1]).write_text("".join(cell["source"][1:]))
        elif cell["cell_type"] == "code":
            *lines, last = "".join(cell["source"]).splitlines()
            exec("\n".join(lines), names)
            pages.append(eval(last, names)._repr_html_())
    assert "refuted" in pages[0] and names["sharp"].verdict == "proved"
    assert "data:image/png" in pages[-1] and "least_tried" in pages[-1]
