"""False claims, each aimed at a side condition that a rule might forget. Sampling is off."""

import pytest

from lzproofs.verify.formula import decide
from lzproofs.verify.language import parse
from lzproofs.verify.provers import prove, rules
from lzproofs.verify.provers.samples import Samples
from lzproofs.verify.result import Verdict

FALSE = [
    # A pole lies between the anchor and the point.
    "log(x^2) - 1/x >= -5; x: real >= -1; x != 0",
    # A hypothesis on n fails at the step before, so the induction hypothesis doesn't apply.
    "sum(1/k, k, 1, n) <= 1.5; n: int >= 1; n != 3",
    # The definition depends on a variable that calculus must not treat as absent.
    "f(n) <= exp(1 - c); n: int >= 0; c: real in [0, 1]; f(0) = 2*c; f(n + 1) = f(n)",
    # A reversed range is empty, not negative.
    "sum(k, k, 1, n) == n*(n + 1)/2; n: int",
    "sum(binomial(n, k), k, 0, n) == 2^n; n: int",
    # An index may share its name with a real sequence.
    "sum(i(k)^2 - i(k), k, 1, n) >= 0; n: int >= 1; i(k): real",
    # Zero to the power zero is 1.
    "x^n < 1; x: real in [0, 1); n: int >= 0",
    # False hints are not assumed.
    "x >= 1; x: real > 0; lemma: x >= 2",
    "a(n) <= 5; n: int >= 0; a(0) = 0; a(n + 1) = a(n) + 1; invariant: a(n) <= 4",
    "x >= 0; x: real; substitute: u = x^2",
    # A smooth-looking function has a corner or a jump.
    "sqrt(exp(x) - 1 - x) <= x; x: real in [-1, 1]",
    "atan(1/x) >= -1; x: real in [-1, 1]; x != 0",
    # A term has a pole between two whole numbers.
    "sum(1/(k - 5/2)^2, k, 1, n) <= 2; n: int >= 1",
    # Powers of powers don't multiply at a negative base.
    "(x^2)^y == x^(2*y); x: real < 0; y: real; 2*y == 1",
    # The binomial theorem meets 0^0.
    "sum(binomial(n, k)*(-1)^k, k, 0, n) == 0; n: int >= 0",
    # Where a premise fails, its conclusion need not be defined.
    "not (x > 0 implies sqrt(x) >= 1) or x >= 1; x: real",
    # The induction hypothesis is needed at an index that the hypotheses exclude.
    "a(n, j) <= 0; n, j: int >= 0; j <= 3; a(u, v): real; a(0, i) == 0 for i <= 3;"
    "a(u + 1, i) == a(u, i + 1) for u, i",
]

# Where a search through every rule would be long, the rules that the trap is aimed at.
CORE = "signs connectives evaluation arithmetic equations rewriting"
AIMED_AT = {
    "i(k)": "termwise",
    "n != 3": "induction",
    "binomial(n, k)": "binomials binomial_majorants coefficients",
    "(k - 5/2)": "rectangles integrals completion whole_series",
}


def read(text):
    claim, _, where = text.partition(";")
    return parse(claim, [where])


@pytest.mark.parametrize("text", FALSE)
def test_traps_are_not_proved(text, monkeypatch):
    for allowed in (f"{CORE} {names}".split() for key, names in AIMED_AT.items() if key in text):
        monkeypatch.setattr(rules, "ORDER", [e for e in rules.ORDER if e.split(".")[1] in allowed])
    monkeypatch.setattr(Samples, "refute", lambda *_: None)
    assert prove(read(text), seconds=120, effort=1).exhausted


@pytest.mark.parametrize(
    "text",
    [
        "a(3) > 5; a(i): real; a(k) > 1 for k; a(k) < 0 for k >= 3",
        "a(0) >= 0; a(i): real >= 0; a(k + 1) <= a(k) - 1 for k >= 0",
    ],
)
def test_facts_that_no_sequence_meets_give_no_proof(text):
    assert prove(read(text), seconds=120).proof  # True, but only vacuously.
    assert decide(read(text), 1.5).verdict in (Verdict.ILL_POSED, Verdict.UNKNOWN)
