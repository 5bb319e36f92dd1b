"""Each rule proves a true claim, and fails on a false one next to it.

The false claim meets the very rules that proved the true one, with sampling switched off, so only
their own side conditions stand between it and a proof.
"""

from pathlib import Path
from runpy import run_path

import pytest

from lzproofs.verify.language import parse
from lzproofs.verify.provers import prove, rules
from lzproofs.verify.provers.samples import Samples

KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
BINOMIAL = "binomial(n, k)*p^k*(1 - p)^(n - k)"

# A rule, a claim with its where lines, and the change that makes it false.
CASES = [
    ("signs", "x*y > 0; x: real > 0; y: real > 0", "y: real >", "y: real >="),
    ("connectives", "x > 1 implies x^2 > 1; x: real", "x > 1 ", "x >= 1 "),
    ("evaluation", "sum(1/k, k, 1, 1000) > 7.485", "7.485", "7.486"),
    ("arithmetic", "x <= a^2 + 2*b; a, b, x: real >= 0; x <= a*sqrt(x) + b", "2*b", "1.99*b"),
    ("arithmetic", "n^2 >= n; n: int", "int", "real"),
    ("arithmetic", "1/x < 1; x: real; x != 0; x > 1 or x < 0", "x < 0", "x < 1"),
    ("arithmetic", "(sqrt(x) if x >= 0 else 1) >= min(x, 1); x: real", "else 1", "else -1"),
    ("arithmetic", "log(1 + x) <= x; x: real > -1", "<=", "<"),
    ("arithmetic", "H*ceil(T/H) < T + H; T, H: int >= 1", "T + H", "T + H - 1"),
    ("rewriting", "log(x^2) == 2*log(abs(x)); x: real < 0", "2*log(abs(x))", "-2*log(-x)"),
    (
        "arithmetic",
        "(x^2*y^4)^(1/4) == sqrt(-x)*y; x: real < 0; y: real > 0",
        "y: real >",
        "y: real <",
    ),
    ("rewriting", "(n + 2)! == (n + 2)*(n + 1)*n!; n: int >= 0", "(n + 1)*", "n*"),
    ("cases", "(1 - p)^n <= exp(-n*p); p: real in [0, 1]; n: int >= 1", "-n*p", "-2*n*p"),
    ("logarithms", "(1 + 1/H)^H <= E; H: real >= 1", "<= E", "<= 2.718281"),
    ("taylor", "exp(x) <= 1 + x + x^2; x: real <= 1.79", "1.79", "1.7933"),
    ("taylor", "cosh(x) <= exp(x^2/2); x: real", "/2", "*0.4999"),
    ("taylor", "(1 - 2*d)*log((1 - d)/d) >= log(1/(2.4*d)); d: real in (0, 1)", "2.4", "2.38"),
    ("taylor", "log(T) <= 3.679*T^(1/10); T: int >= 1", "3.679", "3.678"),
    ("taylor", "sin(x) >= 2*x/pi; x: real in [0, pi/2]", ">=", ">"),
    ("monotonicity", f"{KL} >= 2*(p - q)^2; p, q: real in (0, 1)", ">= 2*", ">= 2.001*"),
    ("monotonicity", f"{KL} >= (p - q)^2/(2*q); p, q: real in (0, 1); p <= q", "p <= q", "p >= q"),
    (
        "monotonicity",
        "log(1 - p + p*exp(s)) - p*s <= s^2/8; p: real in [0, 1]; s: real",
        "8",
        "8.01",
    ),
    ("concavity", "(1 - b)^x <= 1 - b*x; b: real in (0, 1); x: real in [0, 1]", "[0, 1]", "[0, 2]"),
    (
        "contraposition",
        "x <= 3.6; x: real > 0; x*log(x) <= x + 1",
        "3.6",
        "3.59",
    ),
    (
        "sizes",
        "n <= 50*log(4*K/d)/d^2; n, K: real >= 1; d: real in (0, 1]; n*d^2 <= log(K*n)",
        "log(4*K/d)",
        "log(4*K)",
    ),
    ("whole_series", "sum(sqrt(k)/2^k, k, 1, n) <= 1.35; n: int >= 1", "1.35", "1.34"),
    ("turning_point", "x >= a*log(x); a, x: real > 0; x >= 2*a*log(a)", "2*a", "1.2*a"),
    (
        "telescoping",
        "sum(g^t, t, 0, n) < 1/(1 - g); g: real in (0, 1); n: int >= 0",
        "1/(",
        "0.99/(",
    ),
    ("telescoping", "sum(t*g^t, t, 0, oo) == g/(1 - g)^2; g: real in (0, 1)", "g/(", "1/("),
    ("products", "prod(1 - 1/(k + 1)^2, k, 1, n) > 1/2; n: int >= 1", "1/2", "0.5001"),
    ("termwise", "sum(1/(k + x^2), k, 1, n) <= sum(1/k, k, 1, n); n: int >= 1; x: real", "<=", "<"),
    ("induction", "sum(1/sqrt(i), i, 1, n) <= 2*sqrt(n) - 1; n: int >= 1", "- 1", "- 1.01"),
    (
        "induction",
        "F(n) < 2^n; n: int >= 0; F(0) = 0; F(1) = 1; F(n + 2) = F(n + 1) + F(n)",
        "F(1) = 1",
        "F(1) = 2",
    ),
    (
        "induction",
        "a(n) <= 2; n: int >= 0; a(i): real; a(0) == 0; a(k + 1) <= a(k)/2 + 1 for k >= 0",
        "k >= 0",
        "k >= 1",
    ),
    ("integrals", "sum(1/i, i, 1, n) >= log(n) + 0.577; n: int >= 1", "0.577", "0.57722"),
    ("integrals", "sum(k^(-a), k, 1, oo) <= a/(a - 1); a: real > 1", "a/(", "1/("),
    ("elimination", "sum(1/i, i, m + 1, n) <= log(n/m); m: int >= 1; n: int >= m", "m + 1", "m"),
    (
        "geometric",
        "sum(exp(-c*k^2), k, 1, oo) <= 1/(exp(c) - 1); c: real > 0",
        "(c) - 1",
        "(c) + 1",
    ),
    ("zeta", "sum(1/i^2, i, 1, n) <= pi^2/6 - 1/(n + 1); n: int >= 1", "(n + 1)", "n"),
    (
        "binomials",
        f"sum(k*{BINOMIAL}, k, 0, n) == n*p; n: int >= 1; p: real in [0, 1]",
        "0, n",
        "0, n - 1",
    ),
    (
        "binomials",
        "sum(binomial(n, k), k, 0, d) <= (E*n/d)^d; n, d: int >= 1; d <= n",
        "d <= n",
        "d >= n",
    ),
    ("coefficients", "binomial(n, k) >= (n/k)^k; n, k: int >= 1; k <= n", "k <= n", "k <= n + 1"),
    ("coefficients", "binomial(n, k) <= 2^n; n, k: int >= 0", "<= 2", "< 2"),
    ("stirling", "n! >= sqrt(2*pi*n)*(n/E)^n; n: int >= 1", "2*pi", "2.001*pi"),
    (
        "hints",
        "a(n) <= 3; n: int >= 0; a(0) = 1; a(n + 1) = a(n)^2/4 + 1; invariant: 0 <= a(n) <= 2",
        "<= 3",
        "<= 1.9",
    ),
    (
        "substitution",
        "exp(a*x) <= 1 + a*x + (a*x)^2; a, x: real > 0; a*x <= 1.79",
        "1.79",
        "1.7933",
    ),
    ("equations", "n! == 2; n: int > 1.5; n < 3", "n < 3", "n <= 3"),
    ("powers", "2*log(x + y) >= log(4*x*y); x, y: real > 0", ">=", ">"),
    ("few_values", "n^n != 27; n: int in (3, 9]", "(3", "[3"),
    ("first_values", "n! != 3; n: int >= 1", "!= 3", "!= 6"),
    ("generalisation", "log(1 + floor(x)) <= sqrt(floor(x)); x: real >= 0", "<=", "<"),
    ("sides", "exp(x) != 1 + x + x^2/2; x: real > 0", "> 0", ">= 0"),
    ("factoring", "x*(x + atan(x)) > 0; x: real; x != 0", "x != 0", "x != 1"),
    ("angles", "2*cos(x)*cos(y) <= 1 + cos(x + y); x, y: real", "<=", "<"),
    ("separation", "exp(x) + exp(y) >= 2 + x + y + (x^3 + y^3)/6; x, y: real", ">=", ">"),
    ("large_powers", "(u + v)^33 < (u + v + w)^55; u, v: real > 0; w: real >= 1", ">= 1", ">= 0"),
    (
        "blocks",
        "sum(g^floor(t/H), t, 0, oo) == H/(1 - g); g: real in (0, 1); H: int >= 1",
        "t, 0",
        "t, H",
    ),
    ("power_series", "sum(x^k/k, k, 1, oo) == -log(1 - x); x: real in (-1, 1)", "k, 1", "k, 2"),
    ("within_series", "p(1) <= 1; p(i): real >= 0; sum(p(i), i, 1, oo) == 1", "i, 1", "i, 2"),
    ("factorial_products", "m!*n! <= (m + n)!; m, n: int >= 0", "<=", "<"),
    ("boxes", "sin(x + y) + cos(x*y) > 0.9; x, y: real in [0, 1]", "0.9", "1"),
    ("harder_arithmetic", "log(x) >= 2*(x - 1)/(x + 1); x: real >= 1", ">= 1", ">= 0.999"),
]

# Rules that would get there first.
RIVALS = {
    "concavity": ("arithmetic", "logarithms", "monotonicity"),
    "contraposition": ("taylor",),
    "elimination": ("rectangles",),
    "stirling": ("factorials",),
    "turning_point": ("inversion",),
}

# Late rules that nearly all others would forestall, with the only ones left beside them.
COMPANIONS = {
    "powers": ("arithmetic", "rewriting"),
    "few_values": ("equations", "evaluation"),
    "first_values": (
        "few_values",
        "equations",
        "evaluation",
        "arithmetic",
    ),
    "generalisation": ("taylor", "equations", "evaluation"),
    "sides": ("taylor",),
    "factoring": ("signs",),
    "separation": ("taylor", "equations", "evaluation"),
    "boxes": (),
    "harder_arithmetic": (),
}
NAMES = {entry.split(".")[1] for entry in rules.ORDER}


def read(text):
    claim, _, where = text.partition(";")
    return parse(claim, [where])


def keep_only(names, monkeypatch):
    monkeypatch.setattr(rules, "ORDER", [e for e in rules.ORDER if e.split(".")[1] in names])


@pytest.mark.parametrize(("rule", "text", "old", "new"), CASES)
def test_a_rule_proves_the_truth_and_not_its_neighbour(rule, text, old, new, monkeypatch):
    keep_only({rule, *COMPANIONS.get(rule, NAMES)} - {*RIVALS.get(rule, ())}, monkeypatch)
    proof = prove(read(text), seconds=120).proof
    used = {step.rule for step in proof.steps}
    assert rule in used

    assert old in text
    keep_only(used, monkeypatch)
    monkeypatch.setattr(Samples, "refute", lambda *_: None)
    assert prove(read(text.replace(old, new)), seconds=120, effort=1).exhausted


def test_every_rule_has_a_case():
    estimates = run_path(str(Path(__file__).with_name("test_estimates.py")))["CASES"]
    assert NAMES - {names.split()[0] for names, *_ in (*CASES, *estimates)} == set()
