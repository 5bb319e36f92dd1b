"""Whole verdicts, with certificates, on series, circular functions and limits on several scales."""

import pytest

from lzproofs.verify.formula import decide
from lzproofs.verify.language import parse

LAW = "p(i): real >= 0; sum(p(i), i, 1, oo) == 1"

CLAIMS = f"""
proved    p(k) <= 1; k: int >= 1; {LAW}
proved    sum(p(i)*r(i), i, 1, oo) <= 1; r(i): real in [0, 1]; {LAW}
proved    p(1) < 1; p(i): real > 0; sum(p(i), i, 1, oo) == 1
proved    sum(a(t), t, 1, T) <= B; T: int; B: real; a(t): real >= 0; sum(a(t), t, 1, oo) <= B
refuted   p(1) < 1; {LAW}
refuted   p(0) <= 1; {LAW}
ill-posed 1/p(3) >= 1; {LAW}
ill-posed p(1) <= 1; p(i): real >= 0; sum(p(i), i, 1, oo) == -1
ill-posed sum(p(i), i, 1, oo) >= 0; p(i): real >= 0
ill-posed x < 2; x: real; sum(x^i, i, 0, oo) <= 2
proved    sum(g^floor(t/2), t, 0, T) <= 2/(1 - g); g: real in (0, 1); T: int >= 0
proved    exp(x) - sum(x^k/k!, k, 0, n) <= exp(x)*x^(n + 1)/(n + 1)!; x: real > 0; n: int >= 0
proved    cosh(x) > sum(x^(2*k)/(2*k)!, k, 0, n); x: real > 0; n: int >= 0
proved    log(1 + x) <= sum((-1)^(k + 1)*x^k/k, k, 1, 2*n + 1); x: real in (0, 1); n: int >= 0
proved    sin(x)^2 - sin(y)^2 == sin(x + y)*sin(x - y); x, y: real
proved    (x + y)^40 <= (x + y + z + 1)^41; x, y, z: real > 0
proved    1/(1 - exp(-x)) + 1/(1 - exp(-y)) <= 1/x + 1/y + 1 + (x + y)/12; x, y: real > 0
proved    sum((1 - g)*g^(t - 1), t, 1, T) = 1 + o(1); g: real in (0, 1); T -> oo
proved    sum((-1/2)^k, k, 0, n) = 2/3 + o(1); n -> oo
proved    sum(1/k!, k, 0, n) = E + o(1); n -> oo
refuted   sum(g^t, t, 1, T) = 1/(1 - g) + o(1); g: real in (0, 1); T -> oo
proved    (sqrt(x^2 + 1 + exp(-x)) - sqrt(x^2 + 1))*x*exp(x) = 1/2 + o(1); x -> oo
proved    (exp(1/log(x) + 1/x) - exp(1/log(x)))*x = 1 + o(1); x -> oo
proved    1/(x + 1 + exp(-x)) - 1/(x + 1) = Theta(exp(-x)/x^2); x -> oo
proved    (x + 1 + exp(-x))^(-2) - (x + 1)^(-2) = Theta(exp(-x)/x^3); x -> oo
refuted   (cos(1/x + exp(-x)) - cos(1/x))*x*exp(x) = 1 + o(1); x -> oo
proved    (1 - 1/n)^exp(n) = o(exp(-n)); n -> oo
refuted   exp(exp(x)*x/(x - 1)) = O(exp(exp(x))); x -> oo
"""


@pytest.mark.parametrize("row", CLAIMS.strip().splitlines())
def test_a_claim_gets_its_verdict_and_a_certificate(row):
    verdict, line = row.split(maxsplit=1)
    claim, *where = line.split("; ")
    result = decide(parse(claim, where), 30, repair=False)
    assert result.verdict == verdict and result.certificate
