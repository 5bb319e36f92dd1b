"""Text that could be read otherwise than its author meant is refused, or read as it was meant."""

import pytest

from lzproofs.errors import InputError
from lzproofs.verify.language import parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import settled

CHAIN = "n: int; s: int in [1, n]; P: stochastic(n); v: vector(n)"
PLANNING = "S, A: int; s: int in [1, S]; M: mdp(S, A); V(k): vector(S)"
COUNT = "n: int >= 1; X ~ Binomial(n, 3/4)"
STOPPED = "X(t): random; N: random int >= 1"


@pytest.mark.parametrize(
    ("claim", "where", "cause"),
    [
        ("(P*v)(s) <= max(v)", CHAIN, "write an entry"),
        ("V(1)(s) >= 0", PLANNING, "write an entry"),
        ("optimal_value(M, 1/2)(s) <= 2", PLANNING, "write an entry"),
        ("max(v[s], s, 1, n) == max(v)", CHAIN, "write maximum"),
        ("lim(c/x, x, 0+) == 2", "x: real > 0; c := 2*x", "does not vary with x"),
        ("lim(abs(x)/x, x, +0) == 1", "y: real", "write the sign last"),
        ("P^T*v <= max(v)", f"{CHAIN}; T := 2*n", "write transpose"),
        ("f(-1) <= f(0)", "f: function; increasing(f) for x: real > 0", "the whole line"),
        ("E[a(1, X)] == 0", "X: random; a(0, Z) = Z; a(n + 1, Z) = a(n, Z) - E[Z]", "its random"),
        ("not X == 0", "X: random; Var[X] > 0", "is denied"),
        ("E[X^2] > 0", "X: random; not X == 0", "is denied"),
        ("E[X] >= 0 if X >= 0 else E[X] < 0", "X: random", "is denied"),
        ("X == 0 or Y == 0", "X, Y: random; X*Y == 0", "'or' joins"),
        ("E[X] < 0 or (X <= c for some c: real)", "X: random", "'or' joins"),
        ("X(t) >= 0 for 1 <= t <= N", STOPPED, "range of a 'for' is random"),
        ("a(1) >= 0", f"{STOPPED}; a(i): real; a(i) >= 0 for 1 <= i <= N", "is random"),
        ("a(1) >= 0", f"{STOPPED}; a(i): real; (a(i) >= 0 for 1 <= i <= N)", "is random"),
        ("E[X^2] == 0", "X: real; E[X] == 0", "E is a number"),
        ("E X^2 >= 2*X^2", "X: random", "for a mean"),
        ("E^2(X) <= E[X^2]", "X: random", "for a mean"),
        ("E|X| <= 1", "X: random", "for a mean"),
        ("E[X(1, 2)] == 0", "F: filtration; X(a, t): random", "put t first"),
        ("P^{-T} == inv(P)", f"{CHAIN}; T: int", "write inv"),
        ("E[G(X)] == 1", "X: random; G(x) = Pr[X <= x]", "its random argument"),
        ("E[U] == 1", "X: random; G(x) = Pr[X <= x]; H(y) = G(y); U := H(X)", "random argument"),
        ("m(N) >= 0", f"{STOPPED}; S(n) = sum(X(i), i, 1, n); m(n) = E[S(n)]", "random argument"),
        ("Cov[X(1), X(2)] == 0", "X(i): random; independent(X(i)) for i >= 1", "single variable"),
        ("E[X(1)] == E[X(2)]", "X(i): random; iid(X(i)) for i >= 1", "single variable"),
        ("lim(Pr[X >= n/2], n, oo) == 0", COUNT, "X does not vary with n"),
        ("lim(E[Y]/n, n, oo) == 0", f"{COUNT}; Y := 2*X", "Y does not vary with n"),
        ("Pr[X == 0] = o(1)", f"{COUNT}; n -> oo", "X does not vary with n"),
        ("E[X(1)] == 0", "T: int; X(t): random; X(T) ~ Normal(0, 1)", "one term of X"),
        ("E[X^2] == 0", "X: random; E(X) == 0", "define E with"),
        ("Var[X] >= 0", "X: random; Var(X) = E[X]", "define Var with"),
        ("E[S] == 0", "X, Y: random; S := X + Y; 𝔼(S) = 0", "define 𝔼 with"),
        ("P*v[s] <= max(v)", CHAIN, "entry of the product"),
        ("P*P[s, s] <= 1", CHAIN, "entry of the product"),
        ("psd(sum(P^T*P, t, 1, T))", f"{CHAIN}; T: int", "write transpose"),
        ("G*v <= 2^T", f"{CHAIN}; T: int; G := P^T*P", "write transpose"),
        ("span(v) >= 0", f"{CHAIN}; span(v) = max(v)", "define span with"),
        ("a(1) >= 0", "a(h) = a(h + 1)", "a last value"),
        ("a(1) >= 0", "a(h) = 0 if h < 0 else a(h + 1)", "cannot see that the recursion"),
        ("E[X] == 0", "X: random; EX == 0", "define EX with"),
        ("det(P) == 0", f"{CHAIN}; detP = 0", "define detP with"),
        ("P[s, s] == 0", f"{CHAIN}; P_ss = 0", "define P_ss with"),
        ("V(1) == 0", f"{PLANNING}; V1 = zeros(S)", "define V1 with"),
        ("optimal_gain(M) == 0", f"{PLANNING}; reward(x, a) = 0", "define reward with"),
        ("trace(P) == 1", f"{CHAIN}; tr(P) = 1", "define tr with"),
        ("symmetric(P)", f"{CHAIN}; P' = P", "define P' with"),
        ("v[1] == 0", f"{CHAIN}; v_1 = 0", "define v_1 with"),
        ("norm(v) >= v_s", f"{CHAIN}; v_s = 1", "define v_s with"),
        ("f'(1) <= f(1)", "f: function; f'(x) = 0", "define f' with"),
        ("E[X(1)] == 1/2", "X(i): random; X_i ~ Bernoulli(1/2)", "as X is declared"),
        ("E[xi] == 0", "xi: random; ξ ~ Normal(0, 1)", "as xi is declared"),
        ("2*X(i) >= X(1) + X(2) for some i: int in [1, 2]", STOPPED, "may be random"),
        ("N == 2*k for some k: int", STOPPED, "may be random"),
        ("(v if v >= 0 else -v) == abs(v)", CHAIN, "for each entry"),
        ("1 > 0", f"{STOPPED}; Y(t) = X(t)^2; iid(Y)", "not a declared random sequence"),
        ("1 > 0", f"{STOPPED}; independent(X, N); independent(X(i), N) for i", "two lines"),
    ],
)
def test_text_with_two_readings_is_refused(claim, where, cause):
    with pytest.raises(InputError, match=cause):
        parse(claim, [where])


@pytest.mark.parametrize(
    ("claim", "same", "where"),
    [
        ("(v[s] + 1)(v[s] - 1) <= 1", "(v[s] + 1)*(v[s] - 1) <= 1", CHAIN),
        ("X^2 in {0, 1}", "X^2 == 0 or X^2 == 1", "X: random; X <= -1 or X >= 1"),
        ("E[M(N)] == 0", "E[M(N)] == 0", f"{STOPPED}; M(0) = 0; M(t) = M(t - 1) + X(t) - E[X(t)]"),
        ("square(X) >= 0", "E[X^2] >= 0", "X: random; square(Z) = E[Z^2]"),
        ("v_1 <= v'", "P*v <= v'", f"{CHAIN}; v_1 = P*v; v' = 2*v"),
        ("v_1 >= v_s", "v_1 >= 0", f"{CHAIN}; v_1 = norm(v, 1); v_s := 0"),
        ("T(v) <= eta(s)", "P*v <= 1", f"{CHAIN}; T(v) = P*v; eta(s) = 1; U(v) = P*P*v"),
        ("E[X \\mid Y] == 0", "E[X | Y] == 0", "X ∼ Normal(0, 1); Y \\sim Poisson(1)"),
        ("𝔼[X] <= ℙ[X > 0] + \\mathbb{E}[1]", "E[X] <= Pr[X > 0] + E[1]", "X: random; 𝔼[X] = 0"),
        ("span(P^T*v) <= (1 - c)^T", "span(P^(T)*v) <= (1 - c)^T", f"{CHAIN}; T: int; c: real"),
        ("psd(B*v[s])", "psd(B*(v[s]))", f"{CHAIN}; B: psd(2)"),
        ("Var(v) >= 0", "dot(P[1], v) >= 0", f"{CHAIN}; Var(v) = dot(P[1], v)"),
        ("E[ξ(1)] == 0", "E[xi(1)] == 0", "xi(t): random; iid(ξ)"),
        ("|X - E| <= E^X + e X", "abs(X - E) <= E^X + E*X", "X: random"),
        ("f1(0) >= 0", "f(0)^2 >= 0", "f: function; f1(x) = f(x)^2; g(x) = f1(x)"),
        ("v_hi >= 0", "1 >= 0", f"{CHAIN}; v_hi = 1; det_P = det(P); c := v_hi"),
        ("G(E[X]) <= 1", "Pr[X <= E[X]] <= 1", "X: random; G(x) = Pr[X <= x]"),
        (
            "E[X(n)] >= 0",
            "E[X(n)] >= 0",
            "n: int >= 1; X(n) ~ Binomial(n, 1/2) for n >= 1; n -> oo",
        ),
    ],
)
def test_their_neighbours_with_one_reading_are_accepted(claim, same, where):
    assert parse(claim, [where]).claim == parse(same, [where]).claim


def test_an_unknown_function_does_not_make_a_limit_run_through_the_integers():
    for declared, integer in (("f: function", False), ("f(i): real", True)):
        statement = settled(parse("f(x) <= 1", [declared, "x -> oo"]))
        assert statement.variables == (t.Variable("x", integer),)


@pytest.mark.parametrize(
    "where", ["a(t) = (-1/2)^t", "a(0) = 1; a(t) = a(t - 1)/2", "a(t) = 1 if t == 0 else a(t - 1)"]
)
def test_the_limit_of_a_recursion_or_an_alternating_power_runs_through_the_integers(where):
    assert parse("lim(a(t), t, oo) == 0", [where]).claim.left.condition != t.TRUE


def test_a_random_recursion_is_passed_its_outcome_in_every_hypothesis():
    where = "X(t): random; S(0) = 0; S(t + 1) = S(t) + X(t) - E[S(t)]"
    parts = t.walk(t.And(parse("E[S(2)] == 0", [where]).hypotheses))
    assert {len(x.args) for x in parts if isinstance(x, t.Call) and x.name == "S"} == {2}


def test_independence_of_a_table_ranges_over_all_its_other_terms():
    parts = t.walk(t.And(parse("1 > 0", ["j: int; X(i, k): random; independent(X)"]).hypotheses))
    assert all(x.args[0] != x.args[1] for x in parts if isinstance(x, t.Call) and x.name == "X")


def test_a_bound_variable_hides_a_random_sequence():
    claim = parse("sum(N, N, 1, 3) == 6", ["N(t): random"]).claim
    assert claim.left.body == t.Var("N")


@pytest.mark.parametrize("sort", ["real", "vector(2)"])
def test_a_hypothesis_may_deny_an_equation(sort):
    assert isinstance(parse("1 > 0", [f"x, y: {sort}; not x == y"]).hypotheses[-1], t.Not)


@pytest.mark.parametrize(
    ("line", "same"),
    [
        ("norm(θ) = 1", "norm(theta) == 1"),
        ("norm(x_1) = 1", "norm(x(1)) == 1"),
        ("zeros(2) = theta", "zeros(2) == theta"),
    ],
)
def test_an_equation_on_a_form_is_a_hypothesis_however_its_arguments_are_spelled(line, same):
    first, second = (parse("1 > 0", ["theta, x(t): vector(2)", each]) for each in (line, same))
    assert first.hypotheses == second.hypotheses != ()


def test_and_may_join_independence_to_further_hypotheses():
    lines = "iid(X) and independent(X, N) and E[N] == 2"
    first, second = (parse("1 > 0", [STOPPED, x]) for x in (lines, lines.replace(" and", ";")))
    assert first.hypotheses == second.hypotheses


@pytest.mark.parametrize(
    ("head", "body"), [("KL(a, b)", "a*log(a/b)"), ("bellman(v)", "P*v"), ("value(s)", "v[s]")]
)
def test_an_equation_that_the_form_of_its_name_cannot_take_is_a_definition(head, body):
    where = [CHAIN, "a, b: real"]
    found, same = parse(f"{head} <= v", [*where, f"{head} = {body}"]), parse(f"{body} <= v", where)
    assert (found.claim, found.hypotheses) == (same.claim, same.hypotheses)
