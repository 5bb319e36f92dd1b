import pickle
import re
from contextlib import suppress
from random import Random

import pytest

from lzproofs.errors import InputError
from lzproofs.verify import language as t
from lzproofs.verify.language import parse, to_text
from lzproofs.verify.latex import to_latex

WHERE = ["x, y, eps, lambda, gamma, S, N, I: real", "n: int"]


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("ln(x) ≤ 2x − 1", "log(x) <= 2*x - 1"),
        ("√x·y ≥ π×ε", "sqrt(x)*y >= pi*eps"),
        ("x² + y⁻¹ ≠ x**3", "x^2 + y^(-1) != x^3"),
        ("λ + γ = S N I", "lambda + gamma == S*N*I"),
        ("|x - |y|| < ⌊x⌋ + n!", "abs(x - abs(y)) < floor(x) + factorial(n)"),
        ("x(1 - x) < e^x", "x*(1 - x) < E^x"),
        ("x log log x < log^2(x)", "x*log(log(x)) < log(x)^2"),
        (r"$\frac{x}{2} \leq \sqrt{\epsilon}$", "x/2 <= sqrt(eps)"),
        ("\ufeff0 < x <= 1\r\n", "0 < x and x <= 1"),
        ("-x^2 < 2^-x", "-(x^2) < 2^(-x)"),
        ("log2(x) < max(x, y, 1)", "log(x)/log(2) < max(max(x, y), 1)"),
        ("2ⁿ⁺¹ < (1 + x)ʸ + eˣ", "2^(n + 1) < (1 + x)^y + E^x"),
        ("√3/2 < x", "sqrt(3)/2 < x"),
        ("Max(x, y) > LOG(x)", "max(x, y) > log(x)"),
        ("sum(k, (k, 1, x)) > 0", "sum(k, k, 1, floor(x)) > 0"),
    ],
)
def test_formulas_as_people_paste_them(pasted, plain):
    assert parse(pasted, WHERE).claim == parse(plain, WHERE).claim


def test_a_declared_name_hides_a_constant_and_nothing_is_simplified():
    e = t.Var("e")
    assert parse("e/e == E", ["e: real"]).claim == t.compare(e / e, "==", t.E)


@pytest.mark.parametrize(
    ("claim", "where", "message"),
    [
        ("1/2x < 1", WHERE, "ambiguous"),
        ("e^2x < 1", WHERE, "ambiguous"),
        ("√2x < 1", WHERE, "ambiguous"),
        ("log 1/eps < 5", WHERE, "brackets round the argument of log"),
        ("√1/n < 5", WHERE, "brackets round the argument of sqrt"),
        ("2½ < x", WHERE, "ambiguous"),
        ("n²! < x", WHERE, "column 3"),
        ("min(n, 10,000) < x", WHERE, "without commas"),
        ("pi(x) < 1", WHERE, "pi is a number"),
        ("E[x^2] < 1", WHERE, "E is a number"),
        ("x[n + 1] < 1", WHERE, "x is a number"),
        ("C < 3", ["c := 2"], "undeclared variable 'C'"),
        ("F(1) < 3", ["f(x) = x"], "unknown function"),
        ("x^2 >= x for x >= 0", [], "'x: real' or 'x: int'"),
        ("c > 0", ["c: real", "c >= p*(1 - p) for 0 <= p <= 1"], "'p: real'"),
        ("f(x) >= 0 for x >= 0", ["f(0) = 0", "f(x) = x*log(x)"], "'x: real'"),
        ("a(floor(x)) > x for x >= 0", ["a(i): real"], "'x: real'"),
        ("x < z", WHERE, "undeclared variable 'z'.*column 5"),
        ("xy < 1", WHERE, r"write x\*y"),
        ("sqr(x) < 1", WHERE, "did you mean sqrt"),
        ("(x < 1", WHERE, r"expected '\)'"),
        ("x + 1", WHERE, "comparison"),
        ("x < 0,5", WHERE, "column 6"),
        ("x = O(1)", WHERE, "need a limit"),
        ("x < oo", WHERE, "oo may only"),
        ("x < 1", ["x: complex"], "'real' or 'int'"),
        ("x < 1", ["x: real", "x: int"], "declared twice"),
        ("__import__('os').system('true') > 0", [], "unknown function"),
        ("f(1) > 0", ["f(n) = f(n - 1)"], "recursion of f ends"),
        ("f(1) > 0", ["f(0) = 1", "f(n) = f(n + 1)"], "recursion of f ends"),
        ("f(1) > 0", ["f(n) = f(n - 1) if n > n - 5 else 0"], "recursion of f ends"),
        ("f(1) > 0", ["f(n) = g(n)", "g(n) = f(n)"], "defined by each other"),
        ("f(1) > 0", ["f(n) = 1", "f(n) = 2"], "defined twice"),
        ("(" * 2400 + "1" + ")" * 2400 + " > 0", [], "nest at most"),
        ("(" * 5000 + "1" + ")" * 5000 + " > 0", [], "at most"),
        ("1+" * 2000 + "1 > 0", [], "deep"),
        ("9^9^9^9 > 0", [], "too large"),
        ("(10^9)! > 0", [], "too large"),
        ("1e999999999 > 0", [], "digits"),
        (
            "f40(1) > 0",
            ["f0(x) = x", *(f"f{k + 1}(x) = f{k}(f{k}(x)*x)" for k in range(40))],
            "at most",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(claim, where, message):
    with pytest.raises(InputError, match=message):
        parse(claim, where)


def test_declarations():
    where = ["k: int in [1, n)", "n: positive int", "p, q: real > 0 and <= 1", "T → ∞"]
    statement = parse("k < T + p + q", where)
    assert statement.integers == {"k", "n"}
    assert statement.limit == t.Limit("T", t.INFINITY)
    shown = ", ".join(map(to_text, statement.hypotheses))
    assert shown == "k >= 1, k < n, n > 0, p > 0, p <= 1, q > 0, q <= 1"


def test_orders_and_one_sided_limits():
    statement = parse("exp(x) = 1 + O(x)", ["x -> 0⁺"])
    assert to_text(statement.claim) == "exp(x) - 1 = O(x)"
    assert statement.limit.side == 1
    assert not statement.limit.declared
    assert parse("x = O(1)", ["x -> 0", "x: real"]).limit.declared


def test_a_definition_captures_no_index():
    statement = parse("f(H) > 0", ["H: real", "f(t) = sum(H + t, H, 1, 2)"])
    assert t.free_variables(statement.claim) == {"H"}


def test_a_recursion_has_no_value_below_its_base():
    (definition,) = parse("a(3) > 0", ["a(0) = 1", "a(n + 1) = 2*a(n)"]).definitions
    assert to_text(definition.body).startswith("undefined if n < 0 else 1 if n == 0 else")


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("a(t) > y for t, y: real > 0", "t > 0 and y > 0 implies a(t) > y for t: real, y: real"),
        ("a(t + 1) > 0 for t >= 0", "t >= 0 implies a(t + 1) > 0 for t: int"),
        ("a(i) > a(j) for i, j < i", "j < i implies a(i) > a(j) for i: int, j: int"),
        (
            "a(i) > j + k for i, 0 < j < 3, k > 5",
            "0 < j and j < 3 and k > 5 implies a(i) > j + k for i: int, j: int, k: int",
        ),
        ("p(i): real, p(i) <= p(i + 1)", "p(i) <= p(i + 1) for i: int"),
    ],
)
def test_what_a_quantified_line_says(line, meaning):
    (fact,) = parse("a(0) > 0", ["a(i): real", line]).hypotheses
    assert to_text(fact) == meaning


def test_an_exception_overrides_the_general_clause_in_either_order():
    lines = ["f(n) = 0", "f(n) = 1 if n > 5"]
    for where in (lines, lines[::-1]):
        assert to_text(parse("f(7) > 0", where).claim) == "(1 if 7 > 5 else 0) > 0"


def test_a_parameter_never_shares_a_name_with_a_variable_of_the_claim():
    statement = parse("f(n) > 0 for n >= 5", ["f(0) = 1", "f(n) = f(n - 1)/(n - 3)"])
    assert statement.definitions[0].parameters == ("n'",)


def test_latex():
    claim = parse("sum(alpha_1/k, k, 1, n)^2 <= sqrt(eps)", ["alpha_1, eps: real", "n: int"]).claim
    assert to_latex(claim) == (
        r"{\left(\sum_{k = 1}^{n} \frac{\alpha_{1}}{k}\right)}^{2} \le \sqrt{\varepsilon}"
    )


def test_fuzzed_text_is_refused_or_prints_back_to_itself():
    pieces = re.findall(
        r"\S+",
        "x x y n 1 2.5 + - * / ^ ( ) , < <= = ! | ² √ if else and or not implies for in [ ] : real "
        "int sum( log( min( f( O( oo -> := { } \\ % _ ' é ⌊ lemma: induction: a(n) (x+1) x<y "
        "ₙ xₙ ½ |x| ℓ f(x)= f(0)==",
    )
    random, accepted = Random(0), 0
    for _ in range(3000):
        text = " ".join(random.choices(pieces, k=random.randint(1, 6)))
        for claim, extra in ((f"{text} < 1", ""), ("x < 1", text)):
            with suppress(InputError):
                statement = parse(claim, ["x, y: real", "n: int", extra])
                accepted += 1
                assert pickle.loads(pickle.dumps(statement)) == statement
                assert to_latex(statement.written)
                shown = to_text(statement.claim)
                assert parse(shown, ["x, y: real", "n: int"]).claim == statement.claim, shown
    assert accepted > 50
