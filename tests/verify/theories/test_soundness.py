"""Short runs of `benchmarks/typed_soundness.py`, which must also catch faults that we plant."""

import ast
import json
import runpy
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from flint import fmpq

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.forms import form
from lzproofs.verify.language.typed.lowering import Lowering
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.derivation.inference import spending
from lzproofs.verify.theories import computing, expansion
from lzproofs.verify.theories.arrays import PRIMITIVES, as_array

ROOT = Path(__file__).parents[3]
BEYOND = {"conditional-law", "law-exists", "same-law"}  # They speak of the codes of laws.
MODULES = "typed.claims typed.terms typed.forms typed.values typed.syntax trials.model trials.rows"


@pytest.fixture(scope="module")
def fuzzer():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        main = runpy.run_path(str(ROOT / "benchmarks" / "typed_soundness.py"))
        parts = {x.split(".")[1]: import_module(f"fuzzing.{x}") for x in MODULES.split()}
        return SimpleNamespace(**main, **parts)


def faults(trial, case, *more):
    return [x for seed in range(8) for x in trial.faults(case, Random(seed), Counter(), *more)]


def probe(fuzzer, term):
    return fuzzer.claims.case(f"low <= ({term}) <= high", "low, high: real")


def test_the_oracle_imports_nothing_of_ours():
    files = list((ROOT / "benchmarks" / "fuzzing" / "typed").glob("*.py"))
    nodes = (node for each in files for node in ast.walk(ast.parse(each.read_text("utf-8"))))
    imports = [ast.unparse(x) for x in nodes if isinstance(x, ast.Import | ast.ImportFrom)]
    assert len(imports) > 20 and not any("lzproofs" in x or "trials" in x for x in imports)


def test_a_short_run_finds_no_fault(fuzzer):
    counts, found = fuzzer.fuzz({"verdicts": 6, "points": 40, "steps": 70}, seconds=0.3)
    assert found == []
    assert min(counts[f"points: {each}"] for each in ("true", "false", "undefined")) > 3
    steps = ("expand", "unfold", "unguard", "exists_if", "extensional", "maximum")
    assert min(counts[f"steps: {each}, premises met"] for each in steps) > 10


def test_the_generator_writes_every_form_that_the_manual_lists(fuzzer):
    rules = [fuzzer.SUMS, fuzzer.ARRAYS, fuzzer.MDPS, *fuzzer.terms.DECLARATIONS]
    written = set(fuzzer.CONSTRUCT.findall(" ".join(rules)))
    manual = (ROOT / "docs" / "typed-claims.md").read_text("utf-8")
    heads = {row["written"].split("(")[0] for row in rows("forms").values()}
    assert {each for each in heads if f"`{each}(" in manual} - written == set()


def test_the_oracle_agrees_with_the_labelled_claims(fuzzer):
    lines = (ROOT / "tests" / "cases" / "wider.jsonl").read_text("utf-8").splitlines()
    answers = {True: Counter(), False: Counter(), None: Counter()}
    for each in (x for x in map(json.loads, lines) if "<~" not in x["claim"]):
        case = fuzzer.Case(each["claim"], tuple(each["where"]))
        answers[each["truth"]].update(list(fuzzer.verdicts.judged(case, Random(0), 4)))
    assert answers[True]["true"] > 40 and not answers[True].keys() & {"false", "undefined"}
    assert answers[False]["false"] > 3 and answers[None]["undefined"] > 1


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("dot(p, x) <= max(x)", "proved"),
        ("span(optimal_gain(M)) == 0", "refuted"),
        ("E[X*Y] == E[X]*E[Y]", "refuted"),
        ("KL(q, p) >= 0", "ill-posed"),
        ("n*m <~ n + m", "refuted"),
    ],
)
def test_the_oracle_confirms_a_right_verdict(fuzzer, claim, verdict):
    counts = Counter()
    assert not list(fuzzer.verdicts.faults(fuzzer.claims.case(claim), Random(0), counts, 60))
    confirmed = "proofs tested at a point" if verdict == "proved" else "counterexamples confirmed"
    assert counts == {f"verdicts: {verdict}": 1, f"verdicts: {confirmed}": 1}


@pytest.mark.parametrize(
    ("claim", "verdict", "point"),
    [
        ("norm(x) <= norm(x, oo)", "proved", None),
        ("KL(q, p) >= 0", "proved", None),
        ("E[X*Y | Y] == Y*E[X]", "proved", None),
        ("span(bias(M, u)) == 0", "proved", None),
        ("integral(r^2, r, 0, c) <= c^3/4", "proved", None),
        ("max(p) >= 1/n", "refuted", {"n": "2", "p": ["1/2", "1/2"]}),
        ("max(p) >= 1/n", "refuted", {"n": "2", "p": ["1/3", "1/3"]}),
        ("x[k] > 0", "refuted", {"n": "1", "k": "2", "x": ["0"]}),
        ("x[k] > 0", "ill-posed", {"n": "1", "k": "1", "x": ["0"]}),
        ("x[k] > 0", "ill-posed", None),
        ("E[Y] <= 1", "refuted", {"law": [{"probability": "1", "X": "0", "Y": "2"}]}),
    ],
)
def test_a_wrong_verdict_is_caught(fuzzer, monkeypatch, claim, verdict, point):
    result = SimpleNamespace(verdict=verdict, counterexample=point, subgoal="", details={})
    monkeypatch.setattr(fuzzer.verdicts, "decide", lambda *_, **__: result)
    assert list(fuzzer.verdicts.faults(fuzzer.claims.case(claim), Random(0), Counter(), 1))


def test_a_wrong_value_of_a_form_is_caught(fuzzer, monkeypatch):
    case = probe(fuzzer, "span(x)")
    assert not faults(fuzzer.computing, case)
    wrong = {"span": replace(form("span"), value=form("max_entry").value)}
    monkeypatch.setattr(computing, "form", lambda name: wrong.get(name) or form(name))
    with spending(solver="planted"):  # So that the kernel remembers none of these steps.
        assert faults(fuzzer.computing, case)


def test_a_dropped_guard_is_caught(fuzzer, monkeypatch):
    case = probe(fuzzer, "TV(p, v)")
    assert not faults(fuzzer.computing, case)
    monkeypatch.setattr(Lowering, "guarded", lambda self, needs, term, *_: term)
    assert "but it is undefined" in faults(fuzzer.computing, case)[0]


@pytest.mark.parametrize("term", ["sum(a, i, 2, k)", "sum(e(i) if i == k else 0, i, 1, n)"])
def test_a_dropped_premise_of_a_step_is_caught(fuzzer, monkeypatch, term):
    assert not faults(fuzzer.steps, case := probe(fuzzer, term))
    monkeypatch.setattr(expansion.Expander, "need", lambda *_: None)
    for name in ("expansion", "_part"):
        monkeypatch.setattr(expansion, name, getattr(expansion, name).__wrapped__)
    with spending(solver="planted"):
        assert "expand gave" in faults(fuzzer.steps, case)[0]


@pytest.mark.parametrize("name", sorted(rows("axioms").keys() - BEYOND))
def test_an_axiom_stands_up_to_the_oracle(fuzzer, name):
    answers = fuzzer.rows.attack(name, rows("axioms")[name], Random(0), wanted=2)
    assert not answers["false"] and not answers["untested"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("rayleigh", "eigmax(A)", "trace(A)/n"),
        ("spectral", "transpose(U)*diag(w)*U", "diag(w)"),
        ("cesaro-limit", "P*cesaro(P) == cesaro(P)", "P*P == cesaro(P)"),
        ("integral-constant", "(b - a)", "abs(b - a)"),
        ("tower", "E[E[X | K]]", "E[X | K]"),
        ("normal-table", "3*v^2", "2*v^2"),
    ],
)
def test_a_false_axiom_would_not(fuzzer, name, old, new):
    row = rows("axioms")[name]
    slipped = row | {"claim": row["claim"].replace(old, new)}
    assert fuzzer.rows.attack(name, slipped, Random(0), wanted=10)["false"]


def reads_beyond(fuzzer, row):
    """Whether its value changes with what lies beyond its arguments' shapes."""
    model, random = fuzzer.model.Model({}), Random(0)
    oracle, numbers = fuzzer.verdicts.Judge(None, {}), [*fuzzer.model.JUNK, *[Fraction(1)] * 4]
    sizes = {x for shape in row.shapes for size in shape for x in t.free_variables(size)}
    for _ in range(6):
        model.work, given = 0, {x: Fraction(random.randint(1, 2)) for x in sizes}
        for name, shape in zip(row.parameters, row.shapes, strict=True):
            lengths = tuple(("number", model.of(each, given)) for each in shape)
            word = "mdp" if len(shape) == 3 else random.choice(("distribution", "array"))
            kind = fuzzer.syntax.Type(word, lengths[:2])
            value = (
                fuzzer.values.draw(kind, oracle, {}, random) if shape else random.choice(numbers)
            )
            given.setdefault(name, value)
        junk, zeros = ({x: model.code(given[x], padded) for x in given} for padded in (False, True))
        values = []
        for scope in (junk, zeros):
            try:
                values.append(model.of(row.value, scope))
            except fuzzer.model.Undefined:
                values.append(None)
        if values[0] != values[1]:
            return True
    return False


def test_a_form_reads_only_the_entries_within_its_shapes(fuzzer):
    defined = [row for row in map(form, rows("forms")) if row and row.value is not None]
    assert len(defined) > 50
    assert [row.name for row in defined if reads_beyond(fuzzer, row)] == []
    x, n = t.Var("x"), t.Var("n")
    for value in (t.Apply("entry", (x, n + 1)), t.Apply("norm", (x, n + 1)), x):
        assert reads_beyond(fuzzer, replace(form("norm"), value=value))


@pytest.mark.parametrize("name", sorted(PRIMITIVES))
def test_a_primitive_reads_only_the_entries_within_its_shape(name):
    chain = [[fmpq(3, 4), fmpq(1, 4)], [fmpq(1, 4), fmpq(3, 4)]]
    larger = [*([*row, None] for row in chain), None]
    more = [fmpq(2)] * (len(form(name).parameters) - 1)
    first, second = (PRIMITIVES[name](as_array(each), *more) for each in (chain, larger))
    assert repr(first) == repr(second)
