"""Result 5 of docs/bounding-u.md: Algorithm 1 holds Q̂ = H at every pair with a small count.

The formulas describe the algorithm after u phrases, on any tree and any history. Pairs are numbered
by integers. If pair p is on the next phrase, then best(u, p) has the largest Q̂ in the context that
follows p there, so its Q̂ is that context's V̂. Otherwise it is any pair beneath p.
"""

from collections.abc import Iterator
from itertools import cycle, islice, product
from typing import Any

from lzproofs.agents import inspection
from lzproofs.agents.player import Player
from lzproofs.theory.bounds import light_count
from lzproofs.verify import Argument, Check, Exhaustive, Formula, Outcome, claim, equal, grid

from .._u_bound import PAGE

# The argument goes in stages. Each proves some facts, and later stages assume them in the same
# words, so nothing between the stages is left to the reader. L is the light count.
OF_COUNTS = {
    "no count is negative": "n({u}, {p}) >= 0",
    "counts rise with time": "n({u}, {p}) <= n({u} + 1, {p})",
    "counts fall along a phrase": "n({u}, best({u}, {p})) <= n({u} + 1, {p})",
}
OF_BONUS = {"the bonus at a small count": "1 <= {u} <= L implies bonus({u}) >= 1"}
OF_SCHEDULE = {
    "step sizes": "0 <= w({u}, {p}) <= 1",
    "a light pair's bonus": "n({u} + 1, {p}) <= L implies b({u}, {p}) >= 1",
}


def to_prove(facts: dict[str, str], where: list[str]) -> list[Check]:
    return [Formula(text.format(u="u", p="p"), where, label=name) for name, text in facts.items()]


def assumed(facts: dict[str, str]) -> list[str]:
    return [f"{text.format(u='i', p='j')} for i >= 0, j" for text in facts.values()]


PAIRS = ["u: int >= 0", "p: int", "best(u, p): int"]
ON_PHRASE = "on(u, p): int in [0, 1]"  # 1 if pair p is on the next phrase

COUNTS = [
    *PAIRS,
    ON_PHRASE,
    "on(h, best(i, j)) <= on(h, j) for h, i, j",  # a phrase that holds a pair holds its parent
    "n(0, p) = 0",
    "n(u + 1, p) = n(u, p) + on(u, p)",
    "v: int",
    "lemma: n(u, best(v, p)) <= n(u, p)",
]

BONUS = ["u: int >= 0", "S, H, iota: real > 0", "bonus(u) = 4*S*sqrt(H*iota/max(u, 1))"]

AFTER_COUNTS = [*PAIRS, "H: real >= 1", "L: real", "n(u, p): int", *assumed(OF_COUNTS)]

# Off the phrase the step size w is 0, so the bonus b there is never used.
SCHEDULE = [
    *AFTER_COUNTS,
    ON_PHRASE,
    "bonus(u): real",
    *assumed(OF_BONUS),
    "n(i + 1, j) == n(i, j) + on(i, j) for i >= 0, j",
    "w(u, p) = 0 if on(u, p) == 0 else (H + 1)/(H + n(u + 1, p))",
    "b(u, p) = 1 if on(u, p) == 0 else bonus(n(u + 1, p))",
]

# Q̂ takes the minimum on the phrase, and stays as it is elsewhere. The last line allows both.
VALUES = [
    *AFTER_COUNTS,
    "w(u, p): real",
    "b(u, p): real",
    *assumed(OF_SCHEDULE),
    "r(u, p): real in [0, 1]",
    "Q(u, p): real",
    "Qhat(u, p): real",
    "target(u, p) = r(u, p) + (1 - 1/H)*Qhat(u, best(u, p)) + b(u, p)",
    "Q(0, j) == H and Qhat(0, j) == H for j",
    "Q(i + 1, j) == (1 - w(i, j))*Q(i, j) + w(i, j)*target(i, j) for i >= 0, j",
    "min(Qhat(i, j), Q(i + 1, j)) <= Qhat(i + 1, j) <= Qhat(i, j) for i >= 0, j",
]


@claim(
    "light-pairs",
    source=f"{PAGE}, result 5",
    statement=r"n(c, a) \le 16 S^2 H \iota \implies Q(c, a) \ge \hat Q(c, a) = H",
    hypotheses=[r"b_\tau = 4S\sqrt{H\iota/\tau}", r"r \in [0, 1]", r"H \ge 1"],
    depends=["light-pairs.bonus", "light-pairs.target"],
    expect="proved",
    note="The induction holds for any step sizes, bonuses and counts with the properties that the "
    "earlier parts prove of the algorithm's own.",
    neighbours={"four times the count": {"factor": 4}},
    timeout=90,
)
def light_pairs(factor: int = 1, thorough: bool = False) -> Iterator[Check]:
    """With the bonus 4S·sqrt(Hι/τ), a pair whose count is at most 16S²Hι has Q̂ = H exactly."""
    yield Argument(
        *to_prove(OF_COUNTS, COUNTS),
        *to_prove(OF_BONUS, [*BONUS, f"L := {factor}*16*S^2*H*iota"]),
        *to_prove(OF_SCHEDULE, SCHEDULE),
        Formula(
            "n(u, p) <= L implies (Q(u, p) >= H and Qhat(u, p) == H)",
            where=[*VALUES, "induction: u"],
            label="induction over the algorithm's state",
        ),
    )

    steps, horizon, delta = 500 if thorough else 60, 2, 0.5

    def on_the_agent(scale: float, responses: tuple[int, ...]) -> Iterator[Outcome]:
        settings: dict[str, Any] = {"horizon": horizon, "span": scale, "delta": delta}
        player = Player("lz-q", actions=2, responses=2, steps=steps, exact=True, **settings)
        for response in islice(cycle(responses), steps):
            player.act()
            player.learn(response, reward=response)
        limit = factor * light_count(steps, horizon, scale, delta)
        for context, values in inspection.contexts(player.memory):
            for visits, q_hat in zip(values.visits, values.q_hat, strict=True):
                if visits <= limit:
                    yield equal(q_hat, horizon, context=context, visits=visits)

    yield Exhaustive(
        on_the_agent,
        grid(scale=[0.1, 0.125, 0.25], responses=product(range(2), repeat=3)),
        range=f"the agent in fractions, for {steps} steps of each string of responses of period 3, "
        "with the response as the reward, three values of S, and one seed",
        label="the agent itself",
    )


@claim(
    "light-pairs.bonus",
    source=f"{PAGE}, result 5",
    statement=r"\tau \le \lfloor 16 S^2 H \iota \rfloor \implies 4S\sqrt{H\iota/\tau} \ge 1",
    hypotheses=[r"S, H, \iota > 0", r"\tau \ge 1"],
    expect="proved",
    neighbours={"one count more": {"extra": 1}},
)
def bonus(extra: int = 0) -> Check:
    """Up to the count n₁, the bonus is at least 1."""
    return Formula(
        "4*S*sqrt(H*iota/t) >= 1",
        where=["S, H, iota: real > 0", "t: int >= 1", f"t <= 16*S^2*H*iota + {extra}"],
    )


@claim(
    "light-pairs.target",
    source=f"{PAGE}, result 5",
    statement=r"(1 - \alpha_\tau) Q + \alpha_\tau (r + \gamma H + b) \ge H",
    hypotheses=[r"Q \ge H \ge 1", r"b \ge 1", r"r \ge 0", r"\tau \ge 1"],
    expect="proved",
    neighbours={"a bonus of 9/10": {"least_bonus": "9/10"}},
)
def target(least_bonus: str = "1") -> Check:
    """With a bonus of 1 and a next value of H, an update keeps Q at H or above."""
    return Formula(
        "(1 - alpha)*Q + alpha*(r + (1 - 1/H)*H + b) >= H",
        where=[
            "H, t: real >= 1",
            "Q: real >= H",
            f"b: real >= {least_bonus}",
            "r: real >= 0",
            "alpha := (H + 1)/(H + t)",
        ],
    )
