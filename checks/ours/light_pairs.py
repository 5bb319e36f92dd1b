"""Result 5 of docs/bounding-u.md: Algorithm 1 holds Q̂ = H at every pair with a small count.

The stream is parsed as in `_parsing`. Once its phrase has ended, step t changes the two values of
its pair by dQ(t) and dQhat(t). So Q(t, z, b) and Qhat(t, z, b), the values in force at step t for
the action b in the context z, are H plus the changes from the steps of finished phrases.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product
from typing import Any

from lzproofs.agents import inspection
from lzproofs.agents.player import Player
from lzproofs.theory.bounds import light_count
from lzproofs.verify import Check, Exhaustive, Formula, Outcome, claim, equal, grid

from .._parsing import LEGEND, NAMES, changed, dropping, from_the_rule
from .._recordings import on_recordings
from .._u_bound import PAGE

SOURCE = f"{PAGE}, result 5"

VALUES = [
    "H: real >= 1",
    "S, iota: real > 0",
    "r(t), bonus(t), dQ(t), dQhat(t): real",
    "Q(t, z, b) := H + sum(dQ(s) if c(s) == z and a(s) == b else 0, s, 1, t - d(t) - 1)",
    "Qhat(t, z, b) := H + sum(dQhat(s) if c(s) == z and a(s) == b else 0, s, 1, t - d(t) - 1)",
    "Vnext(t) := maximum(Qhat(t, child(c(t), a(t), x(t + 1)), b), b, 1, A)",
    "alpha(t) := (H + 1)/(H + m(t) + 1)",
]
UPDATE = {
    "rewards": "r(t) >= 0 for t",
    "bonuses": "bonus(t) >= 4*S*sqrt(H*iota/(m(t) + 1)) for 1 <= t <= T",
    "Q": "dQ(t) == alpha(t)*(r(t) + (1 - 1/H)*Vnext(t) + bonus(t) - Q(t, c(t), a(t)))"
    " for 1 <= t <= T",
    "Q̂": "dQhat(t) == min(0, Q(t, c(t), a(t)) + dQ(t) - Qhat(t, c(t), a(t))) for 1 <= t <= T",
}

LIGHT = from_the_rule(
    "count(k, z, b) <= 16*S^2*H*iota implies (Q(k, z, b) >= H and Qhat(k, z, b) == H)",
    """
    use ranges
    use no-return
    use earlier-steps
    use next-pair-below with b = 1
    use light-pairs with t = k; next(t) = child(c(t), a(t), x(t + 1))
    """,
    [*VALUES, *UPDATE.values(), "k: int in [1, T]", "z, b: int"],
)
AFTER_ONE_STEP = ["k == T == H == 2", "A == X == b == iota == 1"]


@claim(
    "light-pairs",
    source=SOURCE,
    **LIGHT.displayed,
    depends=["parsing-rule", "light-pairs.update"],
    expect="proved",
    note=f"{LEGEND} Once its phrase ends, it changes its pair's values by dQ(t) and dQhat(t). The "
    "actions are arbitrary, so this covers any rule for ties.",
    neighbours={
        "four times the count": {"factor": 4},
        **dropping("rewards", "bonuses", "Q̂", among=UPDATE),
        "Q falls by 1 at once": {"without": UPDATE["Q"], "at": ["dQ(1) == -1", "S == 1"]},
        **dropping("depths", "m"),
    },
    timeout=90,
)
def light_pairs(
    factor: int = 1, without: str = "", at: Sequence[str] = (), thorough: bool = False
) -> Iterator[Check]:
    """With the bonus 4S·sqrt(Hι/τ), a pair whose count is at most 16S²Hι has Q̂ = H exactly."""
    text = LIGHT.text.replace("16", str(16 * factor))
    yield changed(LIGHT, text, without, [*AFTER_ONE_STEP, *at])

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


def assumed(lines: list[str]) -> Formula:
    return Formula("T >= 1", [*NAMES, *VALUES, *lines])


@claim(
    "light-pairs.update",
    source=SOURCE,
    statement=r"\text{the agent meets these hypotheses}",
    hypotheses=assumed([*UPDATE.values()]).displayed["hypotheses"],
    expect="verified",
    note="The agent's bonus is a double, so ι is rounded down.",
    neighbours={
        "no discount": {"future": "Vnext(t)"},
        "the next value is always H": {"future": "(H - 1)"},
    },
    timeout=60,
)
def update(future: str = "(1 - 1/H)*Vnext(t)", thorough: bool = False) -> Check:
    """The agent's values change by the update rule that light-pairs assumes."""
    lines = [line.replace("(1 - 1/H)*Vnext(t)", future) for line in UPDATE.values()]
    return on_recordings(assumed(lines).statement.hypotheses, thorough, ["agent"], steps=60)
