"""The kernel accepts proofs by factorials, binomial sums and the classical inequalities."""

import pytest
from flint import ctx

from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import parse
from lzproofs.verify.provers import prove, rules
from lzproofs.verify.provers.derivation.links import certify, scope_of
from lzproofs.verify.provers.rules import stirling
from lzproofs.verify.provers.samples import Samples
from lzproofs.verify.provers.symbolic.binomial_terms import Term

CORE = "signs connectives evaluation arithmetic equations rewriting cases logarithms powers"
COINS = "binomial(n, k)*p^k*(1 - p)^(n - k)"
N, P = "n: int >= 1", "p: real in (0, 1)"

CASES = [
    ("factorials", "log(n!) + log(m!) > n*log(n) + m*log(m) - n - m; n, m: int >= 1"),
    ("stirling", f"binomial(2*n, n) <= 4^n/sqrt(pi*n); {N}"),
    ("coefficients", "binomial(n, k) >= (n/k)^k; n, k: int >= 1; k <= n"),
    ("coefficients", "binomial(n, k) <= (E*n/k)^k; n, k: int >= 1"),
    ("coefficients", "binomial(n, k) <= 2^n; n: int >= 0; k: int"),
    ("binomials", f"sum((k - n*p)^2*{COINS}, k, 0, n) == n*p*(1 - p); {N}; p: real in [0, 1]"),
    ("binomials", f"sum(binomial(n, k)*(-1)^k, k, 1, n + 2) == -1; {N}"),
    ("binomials", f"sum(binomial(n, k)/(k + 1), k, 0, n) == (2^(n + 1) - 1)/(n + 1); {N}"),
    ("binomials", "sum(k*exp(s*k)/k!, k, 2, oo) == exp(s)*(exp(exp(s)) - 1); s: real"),
    ("binomials", f"sum(binomial(n, k), k, a, b) <= 2^n; {N}; a, b: int"),
    ("binomials", "sum(binomial(n - 1, k), k, 0, m - 1) <= 2^(n - 1); n, m: int >= 0; m <= n"),
    ("binomials", f"sum(x^k/k!, k, n, oo) <= (E*x/n)^n; {N}; x: real > 0; x <= n"),
    ("cauchy_schwarz binomials", f"sum({COINS}*sqrt(k), k, 0, n) <= sqrt(n*p); {N}; {P}"),
    (
        "cauchy_schwarz",
        f"sum(abs(a(k)), k, 1, n) <= sqrt(n*sum(a(k)^2, k, 1, n)); {N}; a(i): real",
    ),
    (
        "binomial_majorants binomials",
        f"sum({COINS}/max(1, k), k, 0, n) <= 2/((n + 1)*p); {N}; {P}",
    ),
    ("majorants", "sum(floor(x*k), k, 1, n) >= sum(x*k - 1, k, 1, n); n: int; x: real"),
    ("chebyshev", f"n*sum(k*exp(-k), k, 1, n) <= sum(k, k, 1, n)*sum(exp(-k), k, 1, n); {N}"),
    ("chebyshev", f"n*sum(k*exp(k), k, 1, n) >= sum(k, k, 1, n)*sum(exp(k), k, 1, n); {N}"),
    ("thresholds", f"sum(max(0, min(1, a - k)), k, 1, n) <= a; {N}; a: int >= 1"),
    (
        "linearisation",
        f"prod(1 - p/k, k, 1, n) >= 1 + sum(1 - p/k - 1, k, 1, n); {N}; {P}",
    ),
    ("linearisation", f"prod(1 - p/k, k, 1, n) <= exp(-p*sum(1/k, k, 1, n)); {N}; {P}"),
]


def tree_for(names, text, monkeypatch):
    allowed = f"{names} {CORE}".split()
    monkeypatch.setattr(rules, "ORDER", [e for e in rules.ORDER if e.split(".")[1] in allowed])
    claim, *where = text.split(";")
    attempt = prove(parse(claim, where), seconds=120, effort=1)
    assert allowed[0] in {step.rule for step in attempt.proof.steps}
    return attempt.tree


@pytest.mark.parametrize(("names", "text"), CASES)
def test_the_kernel_accepts_the_proof(names, text, monkeypatch):
    tree = tree_for(names, text, monkeypatch)
    with ctx.workprec(128):
        theorem = certify(tree)
    assert theorem.conclusion == tree.goal.claim
    assert not scope_of(tree.goal).foreign(theorem)


@pytest.mark.parametrize(
    ("names", "text", "owner", "name"),
    [
        ("factorials", f"log(n!) >= n*log(n) - n + log(2*pi*n)/2 + 1; {N}", stirling, "_bound"),
        ("binomials", "sum(x^k/k!, k, 0, oo) == exp(x) + 1; x: real", Term, "total"),
    ],
)
def test_a_wrong_formula_in_the_search_is_refused(names, text, owner, name, monkeypatch):
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: right(*a, **k) + 1)
    monkeypatch.setattr(Samples, "refute", lambda *_: None)
    tree = tree_for(names, text, monkeypatch)
    with ctx.workprec(128), pytest.raises(Refused, match=names):
        certify(tree)
