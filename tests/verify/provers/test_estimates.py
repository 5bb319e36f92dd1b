"""The rules that estimate sums, products, roots and factorials: each proves a true claim.

The false claims beside it meet the same rules with sampling switched off, so only the rules' own
side conditions stand between them and a proof.
"""

import pytest

from lzproofs.verify.language import parse
from lzproofs.verify.provers import prove, rules, search
from lzproofs.verify.provers.samples import Samples

CORE = "signs connectives evaluation arithmetic equations rewriting cases"
BINOMIAL = "binomial(n, k)*p^k*(1 - p)^(n - k)"
COINS = "n: int >= 1; p: real in (0, 1)"

# A rule with those that it needs, a claim with its where lines, and changes that make it false.
CASES = [
    (
        "cauchy_schwarz binomials",
        f"sum({BINOMIAL}*sqrt(k), k, 0, n) <= sqrt(n*p); {COINS}",
        [("<= sqrt", "<= 0.999*sqrt"), ("<= sqrt", "<= -sqrt")],
    ),
    (
        "binomial_majorants binomials",
        f"sum({BINOMIAL}/max(1, k), k, 0, n) <= 2/((n + 1)*p); {COINS}",
        [("<= 2/", "<= 1/")],
    ),
    (
        "majorants telescoping",
        "sum(g^k/k, k, 1, n) <= g/(1 - g); n: int >= 1; g: real in (0, 1)",
        [("g/(1 - g)", "g/((1 - g)*n)")],
    ),
    (
        "chebyshev",
        "n*sum(k*exp(-k), k, 1, n) <= sum(k, k, 1, n)*sum(exp(-k), k, 1, n); n: int >= 1",
        [("<=", ">="), ("exp(-k)", "exp(k)"), ("<=", "<")],
    ),
    (
        "completion",
        "sum(exp(-c*k^2), k, 1, n) <= sqrt(pi/c)/2; n: int >= 1; c: real > 0",
        [("k, 1, n", "k, 0, n"), ("k, 1, n", "k, -1, n"), ("/2", "/2.001")],
    ),
    (
        "completion",
        "sum(k*exp(-c*k^2), k, 1, n) <= 1/(2*c) + sqrt(1/(2*c*E)); n: int >= 1; c: real > 0",
        [("+ sqrt(1/(2*c*E))", "- 1/13")],
    ),
    (
        "completion",
        "sum(g^k/k, k, 1, n) <= -log(1 - g); n: int >= 1; g: real in (0, 1)",
        [("-log", "-0.999*log")],
    ),
    (
        "thresholds telescoping",
        "sum(max(0, a - k), k, 1, n) <= a*(a - 1)/2 + 1/8; n: int >= 1; a: real >= 0",
        [("1/8", "1/9"), ("k, 1, n", "k, 0, n")],
    ),
    (
        "rectangles",
        "sum(1/k^s, k, m + 1, n) <= 1/((s - 1)*m^(s - 1)); m: int >= 1; n: int >= m; s: real > 1",
        [("k, m + 1", "k, m"), ("<= 1/", "<= 0.99/")],
    ),
    (
        "rectangles",
        "sum(1/k^2, k, m, n) >= 1/m - 1/(n + 1); m: int >= 1; n: int >= m",
        [("1/m - 1/(n + 1)", "1/(m - 1/2) - 1/(n + 1/2)"), ("n: int >= m", "n: int in [-3, -2]")],
    ),
    (
        "linearisation",
        "prod(1 - c/k, k, 1, n) >= 1 + sum(1 - c/k - 1, k, 1, n); n: int >= 1; c: real in [0, 1]",
        [(">= 1 +", "> 1 +"), (">= 1 +", "<= 1 +")],
    ),
    (
        "linearisation",
        "prod(1 - c/k, k, 1, n) <= exp(-c*sum(1/k, k, 1, n)); n: int >= 1; c: real in [0, 1]",
        [("[0, 1]", "[0, 9]")],
    ),
    (
        "squaring monotonicity",
        "x <= sqrt(2*(exp(x) - 1 - x)); x: real",
        [("x <=", "-x <="), ("<=", "<")],
    ),
    (
        "inversion",
        "x <= 2*a*log(a*b); a, b: real >= 1; x: real > 0; x <= a*log(b*x)",
        [("2*a", "1.5*a")],
    ),
    (
        "factorials logarithms taylor",
        "binomial(2*n, n) <= 4^n/sqrt(pi*(n + 1/4)); n: int >= 1",
        [("1/4", "0.2501")],
    ),
]


def attempt(text, seconds):
    claim, _, where = text.partition(";")
    return prove(parse(claim, [where]), seconds=seconds, effort=1)


@pytest.mark.parametrize(("names", "text", "changes"), CASES)
def test_a_rule_proves_the_truth_and_not_its_neighbours(names, text, changes, monkeypatch):
    allowed = f"{names} {CORE}".split()
    monkeypatch.setattr(rules, "ORDER", [e for e in rules.ORDER if e.split(".")[1] in allowed])
    assert allowed[0] in {step.rule for step in attempt(text, 120).proof.steps}

    monkeypatch.setattr(Samples, "refute", lambda *_: None)
    for old, new in changes:
        assert old in text
        assert attempt(text.replace(old, new), 120).exhausted, new


def test_a_branch_that_is_cut_short_is_resumed(monkeypatch):
    monkeypatch.setattr(search, "ROUNDS", ((1, 0), (2, 1)))
    assert attempt("sum(1/sqrt(k), k, 1, n) <= 2*sqrt(n) - 1; n: int >= 1", 120).proof
