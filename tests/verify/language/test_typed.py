"""Typed claims: what each is lowered to, and what is refused."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lzproofs.errors import InputError
from lzproofs.verify.language import Sort, Var, parse, to_text
from lzproofs.verify.language.typed.notation import Notation

CASES = Path(__file__).parents[2] / "cases" / "wider.jsonl"
WHERE = (
    "n, m, T: int >= 1; k: int; c: real; g: real in [0, 1); x, y: vector(n); z: vector(m); "
    "A, B: matrix(n, n); W: matrix(m, n); p: distribution(n); M: mdp(n, m); u: policy(n, m); "
    "v(t): vector(n); f: function"
)


def lowered(claim, *more):
    return to_text(parse(claim, [WHERE, *more]).claim)


def test_every_practice_claim_without_chance_is_read():
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    plain = [x for x in cases if not any("random" in y or " ~ " in y for y in x["where"])]
    assert len(plain) > 80
    assert all(parse(each["claim"], each["where"]).claim for each in plain)


def test_a_claim_about_numbers_loads_none_of_the_typed_language():
    script = (
        "import sys; from lzproofs.verify.language import parse\n"
        "from lzproofs.verify.formula.restatement import restated\n"
        "restated(parse('norm(x) >= 0', 'x: real; norm(y) = y^2'))\n"
        "sys.exit(any('language.typed' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("term", "meaning"),
    [
        ("dot(x, y)", "dot(x, y, n)"),
        ("(g*A*x)[1]", "matvec(matrix_scale(g, A, n, n), x, n, n)[1]"),
        ("(W*x)[m]", "matvec(W, x, m, n)[m]"),
        ("W[m, n]^2", "W[m][n]^2"),
        ("-x[1]^2", "-x[1]^2"),
        ("v(T)[1]", "v(T)[1]"),
        ("v_T[1]", "v(T)[1]"),
        (
            "(x*c)[1] + (-x)[1] + (x/2)[1]",
            "scale(c, x, n)[1] + scale(-1, x, n)[1] + scale(1/2, x, n)[1]",
        ),
        ("trace(A^2)", "trace(matmul(A, A, n, n, n), n)"),
        ("trace(A^(T))", "trace(power(A, T, n), n)"),
        ("2^T", "2^T"),
        ("max(x) + max(c, 1)", "max_entry(x, n) + max(c, 1)"),
        ("max(max(x, 0))", "max_entry(vec(max(x[i], 0), i, n), n)"),
        ("sign(x)[1]", "vec(1 if x[i] > 0 else -1 if x[i] < 0 else 0, i, n)[1]"),
        ("norm(x, 1) + norm(x, 2) + norm(x, oo)", "norm_1(x, n) + norm(x, n) + norm_oo(x, n)"),
        ("norm(x, 3)", "norm_p(x, 3, n)"),
        ("minimum(x[i], i, 1, n)", "-max(-x[i], i, 1, n)"),
        ("maximum(i, i, c, T/2)", "max(i, i, ceil(c), floor(T/2))"),
        ("sum(v(i), i, 1, T)[1]", "vec(sum(v(i)[i'], i, 1, T), i', n)[1]"),
        ("sum(norm(x), n, 1, T)", "sum(norm(x, n), n', 1, T)"),
        ("[c, 2][2]", "vec(c if i == 1 else 2, i, 2)[2]"),
        ("1 if x <= y else 0", "1 if max(0 if x[i] <= y[i] else 1, i, 1, n) == 0 else 0"),
        ("value(M, u, g)[1]", "value(M, u, g, n, m)[1]"),
        ("reward(M, n, 1)", "reward_table(M, n, m)[n][1]"),
        ("integral(f(s), s, -oo, c)", "integral(f(-s), s, -c, oo)"),
        ("integral(f(s), s, oo, c)", "-integral(f(s), s, c, oo)"),
        ("integral(f(s), s, -oo, oo)", "integral(f(-s), s, 0, oo) + integral(f(s), s, 0, oo)"),
        ("diff(f(c), c)", "diff(f(c'), c', c)"),
        ("lim(f(j), j, oo)", "lim(f(j), j, oo, j == floor(j))"),
        ("lim(f(s), s, -oo)", "lim(f(-s), s, oo)"),
        ("lim(f(s), s, c-)", "lim(f(c - 1/s), s, oo)"),
        ("inf(f(s) for s: real > 0)", "-sup(-f(s), s, s > 0)"),
        ("sup(dot(q, x) for q: distribution(n))", "sup(dot(q, x, n), q, distribution(q, n) == 1)"),
    ],
)
def test_a_term_is_lowered_to_forms_with_their_sizes(term, meaning):
    assert lowered(f"({term}) <= 0") in (f"{meaning} <= 0", f"({meaning}) <= 0")


@pytest.mark.parametrize(
    ("term", "guard"),
    [
        ("x[k]", "1 <= k and k <= n"),
        ("x[c]", "c == floor(c) and 1 <= c and c <= n"),
        ("x[2]", "2 <= n"),
        ("x[0]", "1 <= 0"),
        ("sum(x[i + 1], i, 1, n)", "i + 1 <= n"),
        ("sum(x[i], i, 1, m)", "i <= n"),
        ("trace(inv(A))", "det(A, n) != 0"),
        ("eigmin(A)", "symmetric(A, n) == 1"),
        ("KL(p, x)", "distribution(x, n) == 1 and dominated(p, x, n) == 1"),
        ("norm(x, c)", "c >= 1"),
        ("norm(x/c)", "c != 0"),
        ("norm(ones(k))", "k >= 1"),
        ("trace(A^k)", "k >= 0"),
        ("max(value(M, u, c))", "c >= 0 and c < 1"),
        ("diameter(M)", "communicating(M, n, m) == 1"),
        ("sup(max(value(M, u, g)) for g: real > 0)", "g' < 1"),
    ],
)
def test_what_a_form_needs_is_a_guard_unless_it_is_evident(term, guard):
    text = lowered(f"{term} <= 0")
    assert text.count(" if ") == 1
    assert text.split(" if ")[1].startswith((f"{guard})", f"{guard},"))


@pytest.mark.parametrize(
    ("claim", "meaning"),
    [
        ("x < c", "1 <= i and i <= n implies x[i] < c for i: int"),
        ("x == y", "1 <= i and i <= n implies x[i] == y[i] for i: int"),
        ("x in {0, 1}", "1 <= i and i <= n implies x[i] == 0 or x[i] == 1 for i: int"),
        ("psd(B - A)", "psd(matrix_subtract(B, A, n, n), n) == 1"),
        ("sum(x[i + 1] - x[i], i, 1, n - 1) > 0", "sum(x[i + 1] - x[i], i, 1, n - 1) > 0"),
        ("1/s < c for some s: real > 0", "not (s > 0 implies not 1/s < c for s: real)"),
        ("increasing(f)", "x' <= y' implies f(x') <= f(y') for x': real, y': real"),
        ("c >~ T", "T = lesssim(c)"),
        ("c = Õ(T)", "c = softly(T)"),
    ],
)
def test_a_formula_is_lowered_entry_by_entry(claim, meaning):
    assert lowered(claim) == meaning


def test_the_other_case_of_a_comparison_of_vectors_is_that_some_entry_fails():
    assert "not (1 <= i and i <= n implies x[i] <= y[i]" in lowered("c > 0 if x <= y else c < 0")


def test_a_vector_of_no_entries_is_not_vacuously_positive():
    assert lowered("vec(1, i, k) > 0").startswith("vec(1, i, k) == vec(1, i, k) and")


def test_a_type_gives_hypotheses_and_a_sort():
    statement = parse("norm(p) <= 1", "p: distribution(n + 1) > 0; n: int")
    assert list(map(to_text, statement.hypotheses)) == [
        "n + 1 >= 1",
        "distribution(p, n + 1) == 1",
        "1 <= i and i <= n + 1 implies p[i] > 0 for i: int",
    ]
    assert statement.sorts == (("p", Sort("distribution", (Var("n") + 1,), (Var("n") + 1,))),)


def test_a_definition_takes_any_shapes_and_a_recursion_finds_its_own():
    assert lowered("h(c) + h(x)[1] > 0", "h(a) = 2*a") == "2*c + scale(2, x, n)[1] > 0"
    statement = parse("norm(w(T, x)) > 0", [WHERE, "w(0, a) = a; w(j + 1, a) = A^j*w(j, a)"])
    assert dict(statement.sorts)["w"].shape == (Var("n"),)
    assert "matvec(power(A, j - 1, n) if" in to_text(statement.definitions[0].body)


def test_a_for_variable_is_an_integer_where_it_is_an_index():
    where = [WHERE, "V(t) = sum(outer(v(s), v(s)), s, 1, t)"]
    for claim in ("det(V(a)) >= 0 for a >= 1", "reward(M, a, 1) >= 0 for 1 <= a <= n"):
        assert "a" in parse(claim, where).integers


@pytest.mark.parametrize("line", ["norm(x) == 1", "norm(x) = 1", "dot(x, v(1)) = 1"])
def test_an_equation_on_a_form_is_a_hypothesis(line):
    statement = parse("c > 0", [WHERE, line])
    assert to_text(statement.hypotheses[-1]).endswith(", n) == 1")
    assert not statement.written_definitions


def test_a_name_of_ones_own_hides_a_form():
    assert lowered("span(1 + c) > 0", "span: real") == "span*(1 + c) > 0"
    assert lowered("value(1) > 0", "value(s) = x[s]") == "x[1] > 0"
    assert lowered("norm(x) > 0", "norm(x) := max(x)") == "max_entry(x, n) > 0"
    assert lowered("E[1, 1] > 0", "E: matrix(n, n)") == "E[1][1] > 0"


def test_a_caller_may_refuse_the_typed_language():
    with pytest.raises(InputError, match="unknown function"):
        parse("maximum(i, i, 1, 2) > 0", typed=False)


def test_hints_are_typed_too():
    where = [WHERE, "lemma: psd(A); induction: T"]
    assert [to_text(x.content) for x in parse("c > 0", where).hints] == ["psd(A, n) == 1", "T"]


@pytest.mark.parametrize(
    ("claim", "line", "message"),
    [
        ("norm(x + z) > 0", "", r"don't match in x \+ z: a vector\(n\) and a vector\(m\).*▸x \+ z"),
        ("norm(W*z) > 0", "", "don't match"),
        ("x <= z", "", "don't match"),
        ("x <= A", "", "don't match"),
        ("x*y > 0", "", r"dot\(x, y\)"),
        ("x*A*x > 0", "", "cannot stand before"),
        ("x + 1 > 0", "", "ones"),
        ("A + c > 0", "", "eye"),
        ("x^2 > 0", "", "no power"),
        ("1/A > 0", "", r"inv\(A\)"),
        ("A^-1 > 0", "", r"inv\(A\)"),
        ("A^c > 0", "", "whole number"),
        ("W^2 > 0", "", "don't match"),
        ("psd(A^T*A)", "", r"transpose\(A\), or A\^\(T\)"),
        ("psd(A^{T})", "", "transpose"),
        ("psd(Aᵀ*A)", "", "transpose"),
        ("A*x[1] > 0", "", r"\(A\*x\)\[i\]"),
        ("g*A*x[1] > 0", "", r"\(A\*x\)\[i\]"),
        ("|x| < 1", "", r"norm\(x\)"),
        ("||x - y|| < 1", "", r"norm\(x\)"),
        ("x(k + 1) > 0", "", r"x\[i\]"),
        ("x != y", "", "not x == y"),
        ("exp(A) > 0", "", "entry by entry"),
        ("sqrt(A) > 0", "", "sqrtm"),
        ("norm(A) > 0", "", "opnorm"),
        ("max(c) > 0", "", "max does not take a number"),
        ("det(W) > 0", "", r"det\(A\) with A: matrix\(n, n\)"),
        ("bellman(M, x) > 0", "", r"bellman\(M, g, v\)"),
        ("c[1] > 0", "", "no entries"),
        ("x[1, 1] > 0", "", "no entries"),
        ("x[y] > 0", "", "a number is needed"),
        ("f(x) > 0", "", "a number is needed"),
        ("M[1, 1, 1] > 0", "", "only the forms"),
        ("M <= M", "", "only the forms"),
        ("(x if c > 0 else 0) > 0", "", "zeros"),
        ("prod(A, i, 1, T) > 0", "", "recursion"),
        ("sum(ones(i), i, 1, T) > 0", "", "may not vary"),
        ("psd(A) + 1 > 0", "", "not a comparison"),
        ("maximum(x[i], i, n) > 0", "", r"write maximum\(term, i, first, last\)"),
        ("best(1, s, n, m) > 0", "", "unknown function"),
        ("(1 if (x[i] > 0 for 1 <= i <= n) else 0) > 0", "", "cannot have a 'for'"),
        ("sup(a for a: real < 1, b: real < a) > 0", "", "one sup inside another"),
        ("diff(f(k), k) > 0", "", "k: real"),
        ("diff(g, c) > 0", "", "function of c"),
        ("diff(c*r, c) > 0", "r := c^2", "does not vary with c"),
        ("diff(c*r(T), c) > 0", "r(0) = c; r(j + 1) = r(j)^2", "does not vary with c"),
        ("convex(v)", "", "is a sequence"),
        ("c > 0 for some c: real", "", "no line declares"),
        ("x > 0 for x: real", "", "declared twice"),
        ("c > 0 for c: vector(n)", "", "declared twice"),
        ("c > 0", "c <~ T", "only be claimed"),
        ("not c <~ T", "", "only be claimed"),
        ("c <~ T", "T -> oo", "only be claimed"),
        ("norm(x) = O(1)", "n -> oo", "cannot tend to a limit"),
        ("c > 0", "a: vector(c)", "declared integer"),
        ("c > 0", "a: vector(0)", "at least 1"),
        ("c > 0", "a: vector(10^6)", "at most 1,000"),
        ("c > 0", "a: psd(n, n)", "is no type"),
        ("c > 0", "a(m): vector(m)", "may not vary"),
        ("c > 0", "entropy(p) = dot(p, p)", "define entropy with :="),
        ("h(x) > 0", "h(a) = 1 for a: psd(n)", "don't match"),
        ("w(T) > 0", "w(0) = 0; w(j + 1) = x*norm(x)*w(j)", "different shapes"),
        ("w(T) > 0", "w(0) = x; w(j) = w(j + 1)", "recursion of w ends"),
        (f"trace({'inv(' * 18}A{')' * 18}) > 0", "", "10,000 parts"),
    ],
)
def test_bad_shapes_and_text_with_two_readings_are_refused(claim, line, message):
    with pytest.raises(InputError, match=message):
        parse(claim, [WHERE, line])


def test_a_rows_hypotheses_say_all_that_its_declarations_do():
    notation = Notation(["n: int", "x(t): distribution(n) for t >= 1", "f: partial function"])
    assert list(map(to_text, notation.hypotheses)) == [
        "n == floor(n)",
        "n >= 1",
        "t >= 1 implies x(t) == x(t) for t: int",
        "t >= 1 implies distribution(x(t), n) == 1 for t: int",
    ]
    assert [(each.name, each.reals) for each in notation.sequences] == [("x", 0), ("f", 1)]


def test_a_row_has_no_guards_and_can_be_extended():
    old = Notation(["n: int >= 1", "A: matrix(n, n) >= 0"])
    new = old.extended(["i: int", "B(c) := c*inv(A)", "B(2)[i, i] in real"])
    assert new.hypotheses[: len(old.hypotheses)] == old.hypotheses
    entry = "matrix_scale(2, inv(A, n), n, n)[i][i]"
    assert list(map(to_text, new.hypotheses[len(old.hypotheses) :])) == [
        "i == floor(i)",
        f"{entry} == {entry}",
    ]
    assert new.term("B(1)[i]")[1] == (Var("n"),)
    some = new.formula("(for some V: pd(n): det(V) > i)")
    assert to_text(some) == "not (pd(V, n) == 1 implies not det(V, n) > i for V: real)"
