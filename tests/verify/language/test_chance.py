"""What claims about random variables are read to mean."""

import pytest

from lzproofs.errors import InputError
from lzproofs.verify.language import parse, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed import chance
from lzproofs.verify.language.typed.chance import OMEGA, indicator, mean

X, Y = (t.Call(name, (OMEGA,)) for name in "XY")


def hypotheses(claim, where):
    return [to_text(each) for each in parse(claim, where).hypotheses]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Var[X]", mean(X**2) - mean(X) ** 2),
        ("Cov[X, Y]", mean(X * Y) - mean(X) * mean(Y)),
        ("Pr[|X| > 1]", mean(indicator(t.compare(t.op("abs", X), ">", 1)))),
        ("E[X] + E", mean(X) + t.E),
        (
            "E[|X| | Y > 0]",
            mean(t.If(t.compare(Y, ">", 0), t.op("abs", X), chance.ZERO))
            / mean(indicator(t.compare(Y, ">", 0))),
        ),
    ],
)
def test_a_moment_is_written_in_means(text, term):
    assert parse(f"{text} >= 0", "X, Y: random").claim.left == term


def test_a_random_comparison_is_assumed_everywhere_but_claimed_almost_surely():
    statement, below = parse("X <= 1", "X: random; X <= 1"), t.compare(X, "<=", 1)
    assert chance.surely(below) in statement.hypotheses
    assert statement.claim == t.compare(mean(indicator(below)), "==", 1)


def test_a_hypothesis_that_fails_at_single_points_keeps_its_null_sets():
    (found,) = hypotheses("E >= 1", "X: random; X != c for c: real")
    assert found.startswith("mean(1 if X(ω) != c")


@pytest.mark.parametrize(
    "fact",
    [
        "0^abs(X - x) <= 0",
        "pd(abs(X - x)*eye(2))",
        "argmax(abs(X - x)*unit(2, 2)) == 2",
        "1/abs(X - x) >= 0",
        "log(abs(X - x)) <= 9",
        "lim(exp(-u*abs(X - x)), u, oo) <= 0",
        "sum(abs(X - x)/(1 + abs(X - x))^k, k, 1, oo) >= 1",
    ],
)
def test_every_kind_of_jump_keeps_its_null_sets(fact):
    found = hypotheses("E >= 1", f"X: random; {fact} for x: real in [0, 1]")
    assert "mean(1 if" in found[0]


def test_a_mean_under_an_integral_is_assumed_finite_only_on_its_range():
    found = hypotheses("integral(E[exp(s*X)], s, 0, 1) >= 0", "X: random")
    assert found[0].startswith("min(0, 1) <= s and s <= max(0, 1) implies finite(")


def test_an_indicator_that_is_conditioned_on_is_no_event():
    statement = parse("E[E[X | I]] == E[X]", "X, Y: random; I := 1 if Y > 0 else 0")
    assert [sort.name for _, sort in statement.sorts].count("given") == 1


def test_a_mean_is_assumed_finite_only_where_it_is_written():
    found = hypotheses("sum(E[X(i)], i, 1, n) >= 0", "n: int >= 1; X(i): random")
    assert "1 <= i and i <= n implies finite(X(i, ω), ω, ℙ) == 1 for i: int" in found


@pytest.mark.parametrize("where", ["X ~ Exponential(1)", "X: random; lemma: E[X^2] >= 0"])
def test_neither_a_named_law_nor_a_hint_assumes_a_finite_mean(where):
    claim = "E[exp(X)] >= 0" if "~" in where else "Pr[X > 0] >= 0"
    assert not any("finite" in each for each in hypotheses(claim, where))


def test_a_random_recursion_takes_the_outcome():
    where = "n: int >= 0; X(t): random; S(0) = 0; S(t + 1) = S(t) + X(t)"
    assert parse("E[S(n)] == 0", where).definitions[0].parameters[-1] == OMEGA.name


def test_a_name_of_a_law_keeps_its_old_meaning_in_a_term():
    claim = parse("E[X] <= Binomial(n, 2)", "n: int >= 2; X ~ Binomial(n, 1/2)").claim
    assert claim.right.name == "binomial"


@pytest.mark.parametrize(
    ("claim", "where", "cause"),
    [
        ("X > 0 implies Y > 0", "X, Y: random", "both sides of 'implies' are random"),
        ("E[X] >= 0", "X ~ Cauchy(0, 1)", "LAW is one of"),
        ("E[X] >= 0", "X ~ Normal(0)", "takes 2 parameter"),
        ("E[X] >= 0", "Y: random; X ~ Poisson(Y)", "parameters of its law"),
        ("E[F(1)] >= 0", "F: filtration", "only alone after a bar"),
        ("E[X > 0] >= 0", "X: random", "Pr a formula"),
        ("E[X] >= 0", "c: real; X: random; independent(X, c)", "not random"),
        ("E[X] >= ω", "ω: real; X: random", "reserved"),
        ("E[tau] >= 0", "X: random; tau: stopping(F)", "one filtration"),
        ("independent(X, Y)", "X, Y: random", "independent"),
    ],
)
def test_bad_input_is_refused_with_its_cause(claim, where, cause):
    with pytest.raises(InputError, match=cause):
        parse(claim, where)
