"""The kernel accepts the proofs by the rules on sums, and decides convergence rightly."""

import pytest
from flint import ctx

from lzproofs.verify import library
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import closed
from lzproofs.verify.provers import prove
from lzproofs.verify.provers.derivation.convergence import converges, diverges
from lzproofs.verify.provers.derivation.links import certify, scope_of
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.lemmas.__main__ import script_for
from lzproofs.verify.provers.search import session_for
from lzproofs.verify.provers.solver.facts import Facts

PROOFS = [
    ("telescoping", "sum(1/(k*(k + 1)), k, m, n) == 1/m - 1/(n + 1); m: int >= 1; n: int >= m"),
    ("telescoping", "sum(c/((k + a)*(k + a + 1)), k, 0, oo) == c/a; a: real > 0; c: real"),
    ("telescoping", "sum(g^k, k, 0, oo) == 1/(1 - g); g: real in (-1, 1)"),
    ("products", "prod(1 - 1/k^2, k, 2, n) == (n + 1)/(2*n); n: int >= 1"),
    ("termwise", "sum(1/(k^2 + x), k, 1, oo) < sum(1/k^2, k, 1, oo); x: real > 0"),
    ("termwise", "sum(sin(k), k, m, n) <= n - m + 1; m: int; n: int >= m"),
    ("rectangles", "sum(1/k, k, m, n) >= log((n + 1)/m); m: int >= 1; n: int >= m - 1"),
    ("rectangles", "sum(sqrt(k), k, 1, n) <= 2/3*(n + 1)^(3/2); n: int >= 1"),
    ("integrals", "sum(1/k^3, k, m + 1, oo) <= 1/(2*m^2); m: int >= 1"),
    ("integrals", "sum(1/k^2, k, m, oo) >= 1/m + 1/(2*m^2); m: int >= 1"),
    ("integrals", "sum(1/k^2, k, m, oo) <= 1/m + 1/(2*m^2) + 1/(6*m^3); m: int >= 1"),
    ("integrals", "sum(1/k, k, 1, n) >= log(n) + 0.577; n: int >= 1"),
    ("geometric", "sum(exp(-c*k^2), k, 1, oo) <= 1/(exp(c) - 1); c: real > 0"),
    ("zeta", "sum(1/(k + 1)^6, k, 1, oo) == pi^6/945 - 1"),
    ("zeta", "sum(1/k^4, k, 1, n) < pi^4/90; n: int >= 1"),
    ("whole_series", "sum(1/k^(3/2), k, 1, n) <= 2.6124; n: int >= 1"),
    ("completion", "sum(g^k/k, k, 1, n) <= -log(1 - g); n: int >= 1; g: real in (0, 1)"),
    ("completion", "sum(k*exp(-c*k), k, 0, oo) <= exp(c)/(exp(c) - 1)^2; c: real > 0"),
    ("completion", "sum(exp(-c*k^2), k, 0, n) <= 1 + sqrt(pi/c)/2; c: real > 0; n: int >= 0"),
    ("completion", "sum(k*exp(-c*k^2), k, 1, oo) <= 1/(2*c) + sqrt(1/(2*c*E)); c: real > 0"),
    ("elimination", "a(n) <= log(1 + y); a(k): real; n: int; y: real >= 0; (2 + y)*a(n) <= 2*y"),
    ("arithmetic", "prod(1 + 1/k^2, k, m, oo) >= 1; m: int >= 1"),
    (
        "rewriting",
        "prod(1 + k^-2, k, m, oo) == (1 + m^-2)*prod(1 + k^-2, k, m + 1, oo); m: int >= 1",
    ),
]

CONVERGENT = [
    "sum(1/k^s, k, m, oo); s: real > 1; m: int >= 1",
    "sum(1/(k*log(k)^p), k, 2, oo); p: real > 1",
    "sum(k^2*g^k, k, 0, oo); g: real in (-1, 1)",
    "sum(x^k/k!, k, 0, oo); x: real",
    "sum(binomial(2*k, k)/(k*4^k), k, 1, oo)",
    "sum(sin(k*x)/k^2, k, 1, oo); x: real",
    "sum(1/k! + 1/k^2, k, 1, oo)",
    "sum(g^k*r(k), k, 0, oo); g: real in [0, 1); R: real > 0; r(k): real in [-R, R]",
    "sum(prod(j/(j + H), j, 1, k), k, 1, oo); H: real > 1",
    "prod(1 - x^2/k^2, k, 1, oo); x: real",
    "sum(floor(k/2)/2^k, k, 1, oo)",
    "sum(sum(1/j, j, 1, k)/k^2, k, 1, oo)",
    "sum(1/(k^s*log(k)^2), k, 2, oo); s: real >= 1",
]
DIVERGENT = [
    "sum(1/(k*log(k)), k, 2, oo)",
    "sum(-1/k^s, k, 1, oo); s: real in (0, 1)",
    "sum((-1)^k*(k + 1)/k, k, 1, oo)",
    "sum(k!/2^k, k, 0, oo)",
    "sum(g^k, k, 0, oo); g: real <= -1",
    "sum(binomial(2*k, k)/4^k, k, 1, oo)",
]
NEITHER = [
    "sum(1/k^s, k, 1, oo); s: real >= 1",
    "sum(g^k, k, 0, oo); g: real in [0, 1]",
    "sum(1/(k - m)^2, k, 1, oo); m: int",  # A term may be undefined.
    "sum(r(k)/2^k, k, 0, oo); r(k): real",
    "prod(1 + x/k, k, 1, oo); x: real >= 0",
]


def statement(text):
    claim, _, where = text.partition(";")
    return parse(claim, [where])


def scope_and_term(text):
    stated = closed(statement(f"0 <= {text}"))
    facts = Facts.of(session_for(stated, 120), stated.hypotheses, stated.integers)
    return scope_of(Goal(facts, t.TRUE)), stated.claim.right


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(128):
        yield


@pytest.mark.parametrize(("rule", "text"), PROOFS)
def test_a_proof_is_certified(rule, text):
    attempt = prove(statement(text), seconds=120)
    assert rule in {step.rule for step in attempt.proof.steps}
    theorem = certify(attempt.tree)
    assert theorem.conclusion == attempt.tree.goal.claim
    assert not scope_of(attempt.tree.goal).foreign(theorem)


@pytest.mark.parametrize("text", CONVERGENT + DIVERGENT + NEITHER)
def test_convergence_is_decided_just_where_the_parameters_settle_it(text):
    scope, big = scope_and_term(text)
    outcomes = {
        converges: (CONVERGENT, has_value(big)),
        diverges: (DIVERGENT, t.Not(has_value(big))),
    }
    for decide, (cases, conclusion) in outcomes.items():
        if text in cases:
            theorem = decide(scope, big)
            assert theorem.conclusion == conclusion and not scope.foreign(theorem)
        else:
            with pytest.raises(Refused):
                decide(scope, big)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("sum-order", "b) <= sum", "b) < sum"),
        ("sum-geometric-bound", "f(a) >= 0", "f(a) >= -1"),
        ("series-kummer", "F(n) >= 0", "F(n) <= 0"),
        ("series-large-terms", "r > 0", "r >= 0"),
        ("infinite-prod-first", "!= 0", "!= 1"),
    ],
)
def test_a_script_fails_on_a_false_neighbour_of_its_lemma(name, old, new):
    claim, (scope, _) = library.table()[name]["claim"], scope_and_term("1")
    assert script_for(name)(scope, read(claim)).conclusion == read(claim)
    with pytest.raises(Refused):
        script_for(name)(scope, read(claim.replace(old, new)))
