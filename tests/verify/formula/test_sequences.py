from fractions import Fraction

import pytest

from lzproofs.verify.evaluation import exact_value
from lzproofs.verify.formula import decide, families, sequences
from lzproofs.verify.language import parse

LAWS = "p(i), q(i): real > 0; sum(p(i), i, 1, n) == 1; sum(q(i), i, 1, n) == 1"


def verdict_on(line, seconds=30):
    claim, *where = line.split("; ")
    return decide(parse(claim, where), seconds)


def terms(result, name, indices):
    formula = parse(f"0 == ({result.counterexample[f'{name}(n)']})", ["n: int"]).claim.right
    return [exact_value(formula, {"n": index}) for index in indices]


@pytest.mark.parametrize("least", [1, 40])
def test_two_distributions_differ(least):
    result = verdict_on(f"p(1) == q(1); n: int >= {least}; {LAWS}")
    assert result.verdict == "refuted"
    n = int(result.counterexample["n"])
    p, q = (terms(result, name, range(1, n + 1)) for name in "pq")
    assert sum(p) == sum(q) == 1
    assert tuple(map(Fraction, result.sides)) == (p[0], q[0])
    assert p[0] != q[0]
    assert min(terms(result, "p", range(-20, n + 20))) > 0


def test_a_counterexample_meets_the_hypotheses_beyond_the_terms_that_the_claim_names():
    claim = "a(4) - a(3) <= 5*(a(3) - a(2)) + 3*(a(5) - a(4))"
    result = verdict_on(f"{claim}; a(i): real; a(i) < a(i + 1) for i >= 0")
    a = terms(result, "a", range(40))
    assert a == sorted(set(a))
    assert a[4] - a[3] > 5 * (a[3] - a[2]) + 3 * (a[5] - a[4])


def test_rows_of_a_stochastic_matrix_differ():
    rows = "P(s, u): real >= 0; sum(P(i, j), j, 1, n) == 1 for 1 <= i <= n"
    assert verdict_on(f"P(1, 1) == P(2, 2); n: int >= 2; {rows}").verdict == "refuted"


def test_first_terms_that_no_sequence_continues_refute_nothing():
    # Only a constant sequence is concave and bounded below, but any few terms can be bent.
    line = "a(1) == a(2); a(i): real >= 0; a(i - 1) + a(i + 1) <= 2*a(i) for i"
    assert verdict_on(line, seconds=3).verdict != "refuted"


def test_an_index_must_be_whole():
    result = verdict_on("a(n/2) >= 1; n: int >= 0; a(i): real")
    assert (result.verdict, result.counterexample["n"]) == ("ill-posed", "1")
    assert "not an integer" in result.reason


@pytest.fixture
def no_provers(monkeypatch):
    hasty = families.prove
    monkeypatch.setattr(sequences, "prove", lambda claim, **_: hasty(claim, seconds=0))
    monkeypatch.setattr(sequences, "MORE_LENGTHS", 0)
    monkeypatch.setattr(sequences, "TYPED", 0)


def test_support_comes_from_terms_that_were_varied(no_provers):
    result = verdict_on("sum(a(i), i, 1, n)^2 <= n*sum(a(i)^2, i, 1, n); n: int >= 1; a(i): real")
    assert result.verdict == "supported"
    assert result.evidence.range == "sequences varied term by term, n from 1 to 3"


def test_one_length_is_no_support(no_provers, monkeypatch):
    monkeypatch.setattr(sequences, "FIRST_LENGTHS", 1)
    result = verdict_on(f"p(1) == q(1); n: int >= 1; {LAWS}")
    assert result.verdict == "unknown"
    assert "only one value of n" in result.reason
