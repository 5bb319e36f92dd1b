"""Every axiom withstands a search for counterexamples, which does find those of planted slips."""

from random import Random

import pytest

from lzproofs.verify.kernel import axioms

from .counterexamples import Attack

TRIALS = 300

SLIPS = [
    "exp(x + y) == exp(x) + exp(y)",
    "1 + x < exp(x)",
    "exp(y*log(x)) == x^y",
    "y >= 0 implies 0^y == 0",
    "x^y in real implies x^y == x*x^(y - 1)",
    "x > 0 implies log(x) <= 0.99*(x - 1)",
    "n >= 1 implies n! == n*(n - 1)!",
    "a in int and b in int implies sum(c, i, a, b) == c*(b - a + 1)",
    "b < a implies sum(f(i), i, a, b) == 0",
    "a in int implies sum(f(i), i, a, a) == f(a)",
    """sum(f(i), i, a, b) in real and m in int and a - 2 <= m <= b implies
        sum(f(i), i, a, b) == sum(f(i), i, a, m) + sum(f(i), i, m + 1, b)""",
    """a in int and b in int and (for all i: int: a <= i < b implies f(i) == c*g(i))
        implies sum(f(i), i, a, b) == c*sum(g(i), i, a, b)""",
    """sum(f(i), i, a, oo) in real and (for all i: int: a <= i implies f(i) == c*g(i))
        implies sum(f(i), i, a, oo) == c*sum(g(i), i, a, oo)""",
    """a in int and (for all i: int: a <= i implies f(i) >= 0)
        implies sum(f(i), i, a, oo) >= 0""",
    """a < b and (for all x: real: a <= x <= b implies f(x) in real)
        implies (for some x: real: a < x < b and f(b) - f(a) == f'(x)*(b - a))""",
    """a <= b and (for all x: real: a <= x <= b implies f(x) in real) and f(a)*f(b) <= 0
        implies (for some x: real: a <= x <= b and f(x) == 0)""",
]


@pytest.mark.parametrize("name", axioms.table())
def test_an_axiom_has_no_counterexample(name):
    attack = Attack(name, Random(name))
    assert attack.counterexample(TRIALS) is None
    for _ in range(20):  # Some premises are seldom met.
        if min(attack.confirmed.values(), default=0) < 3:
            assert attack.counterexample(TRIALS) is None
    assert min(attack.confirmed.values(), default=0) >= 3, "a premise is hardly ever met"


@pytest.mark.parametrize("claim", SLIPS, ids=range(len(SLIPS)))
def test_a_planted_slip_is_found(claim, monkeypatch):
    monkeypatch.setitem(axioms.table(), claim, {"claim": claim})
    assert Attack(claim, Random(0)).counterexample(5 * TRIALS)
