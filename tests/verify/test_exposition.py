"""Printed proofs: their notation, their LaTeX, and the outline that a certificate keeps."""

import json
import random
import shutil
import subprocess
from fractions import Fraction
from functools import cache

import pytest
import z3

from lzproofs.verify import Verdict
from lzproofs.verify.exporting import save_latex
from lzproofs.verify.exposition.folding import Folder
from lzproofs.verify.exposition.outline import MAX_LINES
from lzproofs.verify.exposition.tidying import cleared, tidied
from lzproofs.verify.formula import decide
from lzproofs.verify.formula.obligations import Obligations
from lzproofs.verify.formula.wording import left_open
from lzproofs.verify.language import constant_value, parse, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import prove

WEIGHTS = "alpha(t) = (H + 1)/(H + t); w(i, t) = alpha(i)*prod(1 - alpha(j), j, i + 1, t)"
LEMMA = (
    f"1/sqrt(t) <= sum(w(i, t)/sqrt(i), i, 1, t) <= 2/sqrt(t); H: real >= 1; t: int >= 1; {WEIGHTS}"
)
FIBONACCI = (
    "F(n) <= c*2^n; n: int >= 0; c: real > 0; F(0) = 0; F(1) = c; F(n + 2) = F(n + 1) + F(n)"
)
GREEK = "log(1 + α_β*θ̂) <= α_β*θ̂ + ℓ^2 + Δ^2 + 𝔼^2 + ж^2; α_β, θ̂: real > 0; ℓ, Δ, 𝔼, ж: real"


def statement_of(text):
    claim, *where = text.split("; ")
    return parse(claim, where)


@cache
def decided(text):
    result = decide(statement_of(text), 60)
    assert result.certificate, result
    return result


def copy_of(result):
    return json.loads(json.dumps(result.certificate))


def test_lemma_1_1_reads_as_an_induction():
    lines = decided(LEMMA).proof_text().splitlines()
    assert len(lines) < 15 and max(map(len, lines)) < 150
    assert not any("prod" in line or ">= 0" in line for line in lines)
    assert lines[4] == "  sum(w(i, t)/sqrt(i), i, 1, t) <= 2/sqrt(t), by induction on t from 1."
    assert lines[5].startswith("    Base case t == 1: sum(w(i, 1)/sqrt(i), i, 1, 1) <= 2/sqrt(1),")
    assert lines[6].startswith(
        "    Inductive step, for t >= 1: sum(w(i, t + 1)/sqrt(i), i, 1, t + 1)"
    )


def test_a_recurrence_keeps_its_arguments_and_its_powers():
    stated = [step.text.partition(", by")[0] for step in decided(FIBONACCI).steps if step.depth < 2]
    assert stated[2:] == [
        "Base case n == 1: F(1) <= c*2",
        "Inductive step, for n >= 0: F(n + 2) <= c*2^(n + 2)",
    ]


@pytest.mark.parametrize(
    "text", [LEMMA, FIBONACCI, "n^2 <= 3^n; n: int in [0, 9]", "x > 0; x: real > 2; x^2 < 1"]
)
def test_a_reused_certificate_prints_the_same_proof(text):
    again = decide(statement_of(text), 60, stored=copy_of(decided(text)))
    assert again.reused and again.steps and again.steps == decided(text).steps


def test_a_damaged_outline_costs_only_the_printing():
    generator, statement, summaries = random.Random(0), statement_of(FIBONACCI), 0
    junk = [
        None,
        -1,
        10**9,
        0,
        1,
        "{0.__class__}",
        "{} \\input{x}",
        "\\input{x}",
        [],
        {},
        [[0]],
        1.5,
    ]
    for _ in range(60):
        certificate = copy_of(decided(FIBONACCI))
        holder, key = certificate["evidence"], "outline"
        while isinstance(inner := holder[key], list | dict) and inner and generator.random() < 0.9:
            keys = list(inner) if isinstance(inner, dict) else range(len(inner))
            holder, key = inner, generator.choice(keys)
        holder[key] = generator.choice(junk)
        result = decide(statement, 60, stored=certificate)
        assert result.reused and result.verdict == Verdict.PROVED
        assert r"\input" not in result.proof_latex()
        summaries += "steps of the stored certificate" in result.proof_text()
    assert 20 < summaries < 60


def test_a_function_that_is_differentiated_keeps_its_name():
    kl = "kl(a, b) = a*log(a/b) + (1 - a)*log((1 - a)/(1 - b))"
    proof = prove(statement_of(f"kl(p, q) >= 2*(p - q)^2; p, q: real in (0, 1); {kl}")).proof
    assert "since kl(p, q) - 2*(p - q)^2 is least at" in proof.text()


def test_an_open_condition_for_definedness_keeps_the_definitions():
    statement = statement_of("1/g(y) > 0; y: real; g(x) = 2 + sin(x) + cos(x^2)")
    (obligation,) = Obligations(statement).of(statement.claim)
    assert left_open(statement, obligation) == "1/g(y) is defined: g(y) != 0"


def test_a_long_proof_is_capped():
    parts = " and ".join(f"log(x) < x + {k}" for k in range(60))
    lines = prove(parse(parts, ["x: real > 0"])).proof.text().splitlines()
    assert len(lines) <= MAX_LINES and lines[-1] == "  The certificate has the other 52."


def test_an_open_step_is_stated_in_the_users_terms():
    text = "a(n) <= 2; n: int >= 0; a(0) = 0; a(n + 1) = f(a(n)); f(x) = x^2/4 + 1"
    assert prove(statement_of(text), effort=1).open_goal == "a(n + 1) <= 2, given n >= 0, a(n) <= 2"


@pytest.mark.parametrize(
    ("written_out", "folded"),
    [
        ("(H + 1)/(H + 2)*prod(1 - (H + 1)/(H + k), k, 2 + 1, 7)", "w(2, 7)"),
        (
            "(H + 1)/(H + 2)*prod(1 - (H + 1)/(H + k), k, 3 + 1, 7)",
            "alpha(2)*prod(1 - alpha(k), k, 3 + 1, 7)",
        ),
        ("sum((H + 1)/(H + 2), H, 1, 3)", "sum((H + 1)/(H + 2), H, 1, 3)"),
    ],
)
def test_only_an_instance_of_a_definition_is_folded(written_out, folded):
    where = [] if written_out.startswith("sum") else ["H: real"]
    assert (
        to_text(Folder(statement_of(LEMMA))(parse(f"{written_out} > 0", where).claim.left))
        == folded
    )


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("exp(x*log(2)) - y >= 0", "y <= 2^x"),
        ("exp(log(y)*x/3) - 1 > 0", "y^(x/3) > 1"),
        ("-(x*y) + 2 - y <= 0", "x*y + y >= 2"),
        ("x^0*1^y*x + 0/y < x + 1 + 1", "x < x + 2"),
    ],
)
def test_normal_forms_are_tidied(raw, shown):
    assert to_text(tidied(parse(raw, ["x, y: real"]).claim)) == shown


def test_tidying_keeps_truth():
    generator, x = random.Random(1), t.Var("x")

    def term(depth):
        if not depth:
            return generator.choice([x, x, *map(t.expression, (-2, -1, 0, 1, 3))])
        name = generator.choice(["+", "-", "-", "*", "/", "neg", "neg"])
        return t.op(name, *(term(generator.randrange(depth)) for _ in range(1 + (name != "neg"))))

    def value(node):
        return constant_value(t.substitute(node, {"x": Fraction(-5, 7)}))

    def sign(node):
        return None if (found := value(node)) is None else (found > 0) - (found < 0)

    compared = 0
    for _ in range(1500):
        gap = term(5)
        if any(
            value(each.args[1]) in (0, None)
            for each in t.walk(gap)
            if getattr(each, "name", "") == "/"
        ):
            continue
        assert value(tidied(gap)) == value(gap)
        shown = tidied(
            cleared(t.compare(gap, ">", 0), lambda f: sign(f) * (f == x or isinstance(f, t.Num)))
        )
        assert (sign(shown.left - shown.right) == {">": 1, "<": -1}[shown.relation]) == (
            sign(gap) > 0
        )
        compared += 1
    assert compared > 1000


def test_the_queries_are_the_kernels_own():
    result = decided(FIBONACCI)
    steps = result.certificate["evidence"]["steps"]
    asked = [each for each in steps if each[0] == "deduce" and each[3] != "logic"]
    assert len(asked) >= len(result.queries()) > 1
    for query in result.queries():
        solver = z3.Solver()
        solver.from_string(query)
        assert "QF_UF" not in query and solver.check() == z3.unsat


def test_the_latex_is_ascii():
    latex = decided(GREEK).proof_latex()
    assert latex.isascii() and r"\hat{\theta}" in latex and r"\mathbb{E}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_the_latex_compiles_within_the_margins(tmp_path):
    long = f"({' + '.join(f'x^{2 * k}' for k in range(1, 40))})/(1 + x^2) >= 0; x: real"
    texts = {"λ_1 ≤ 50%": GREEK, "lemma": LEMMA, "recurrence": FIBONACCI, "long": long}
    save_latex({id: decided(text) for id, text in texts.items()}, tmp_path / "proofs.tex")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "proofs.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
