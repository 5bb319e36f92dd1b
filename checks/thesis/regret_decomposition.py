"""Equations (3.1) to (3.3) of Wu (2023): the regret as four sums."""

from collections.abc import Iterator
from fractions import Fraction

from hypothesis.strategies import booleans, tuples

from lzproofs.theory.learning import discount
from lzproofs.verify import Check, Formula, Outcome, Property, claim, equal
from lzproofs.verify.strategies import probabilities, rationals, sequences

Step = tuple[Fraction, Fraction, Fraction, bool]  # V*(s), Q*(s, a), r(s, a), and whether valid


@claim(
    "regret-decomposition",
    source="Wu (2023), equations (3.1) to (3.3)",
    statement=r"\begin{aligned} \sum_{t=1}^{T} (J^* - r_t)"
    r" &= \sum_{t=1}^{T} (J^* - (1-\gamma) V^*_t) + \sum_{t=1}^{T} (Q^*_t - \gamma V^*_t - r_t) \\"
    r" &\quad + \sum_{t \in \mathcal{T}} (V^*_t - Q^*_t)"
    r" + \sum_{t \notin \mathcal{T}} (V^*_t - Q^*_t) \end{aligned}",
    hypotheses=[r"V^*_t = V^*(s_t),\ Q^*_t = Q^*(s_t, a_t),\ r_t = r(s_t, a_t)"],
    expect="proved",
    timeout=40,
    neighbours={"without the invalid steps": {"invalid": 0}},
)
def decomposition(invalid: int = 1) -> Iterator[Check]:
    """Algebra: the four sums of (3.2) and (3.3) add up to the regret."""
    terms = [
        "J - (1 - gamma)*V(t)",
        "Q(t) - gamma*V(t) - r(t)",
        "valid(t)*(V(t) - Q(t))",
        f"{invalid}*(1 - valid(t))*(V(t) - Q(t))",
    ]
    sums = " + ".join(f"sum({term}, t, 1, T)" for term in terms)
    along_a_run = ["V(t): real", "Q(t): real", "r(t): real", "valid(t): int in [0, 1]"]
    yield Formula(
        f"sum(J - r(t), t, 1, T) == {sums}", ["T: int >= 1", "J, gamma: real", *along_a_run]
    )

    def adds_up(J: Fraction, H: Fraction, run: list[Step]) -> Outcome:
        gamma = discount(H)
        return equal(
            sum(J - r for _, _, r, _ in run),
            sum(J - V / H for V, _, _, _ in run)
            + sum(Q - gamma * V - r for V, Q, r, _ in run)
            + sum(V - Q for V, Q, _, valid in run if valid)
            + sum(V - Q for V, Q, _, valid in run if not valid) * invalid,
        )

    step = tuples(rationals(0, 10), rationals(0, 10), probabilities(), booleans())
    yield Property(
        adds_up,
        {"J": probabilities(), "H": rationals(1, 10), "run": sequences(step, max_size=4)},
        examples=30,
        range="up to 4 steps, with any values in [0, 10]",
    )
