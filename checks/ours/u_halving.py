"""Why counts halve: by the responses under a floor, and by the agent's own ties while it is light.

x(t + 1) is the response to step t. n(t, y, b) and Qhat(t, y, b) are the count and the value of the
action b, at the context to which the response y would lead.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from lzproofs.studies.run_strategies import RunCase
from lzproofs.theory.bounds import light_count
from lzproofs.verify import AllOf, Check, claim

from .._parsing import FACTS, changed
from .._runs import warm_up
from .._u_bound import PAGE
from ._counts import ADAPTED, ALL_HALVE, LIGHT_HALVE, lacking, stream, theorem
from .u_on_runs import sampled, totals, with_floor, without_floor

NEXT_STEP = [
    *("A, X, T: int >= 1", "F: filtration", "N(t), m(t): random int"),
    *("a(t): random int in [1, A]", "x(t): random int in [1, X]", "n(t, y, b): random int >= 0"),
    *(FACTS["COUNTS"], FACTS["SHARED"], FACTS["NEXT"]),
]
FROM_PARSING = ["parsing-rule.counts", "parsing-rule.next"]
AT_THE_STEP = (
    "K = F(t); m = m(t); next = m(t + 1); n(y, b) = n(t, y, b); x = x(t + 1); a = a(t + 1)"
)
LEGEND = (
    "x(t + 1) is the response to step t, and n(t, y, b) is the count of the action b at the "
    f"context to which the response y would lead. {ADAPTED}"
)
EACH_PAIR = "for 1 <= t < T, 1 <= y <= X, 1 <= b <= A"

FLOOR = "Pr[x(t + 1) == y | F(t)] >= epsilon for 1 <= t < T, y: int in [1, X]"
LIGHT = f"n(t, y, b) > n1 or Qhat(t, y, b) == H {EACH_PAIR}"
# Given the past and the response, each of the at most A maximisers has chance 1/A or more.
TIES = (
    "N(t) == 0 or Qhat(t, y, b) < maximum(Qhat(t, y, j), j, 1, A)"
    f" or Pr[x(t + 1) == y and a(t + 1) == b | F(t)] >= Pr[x(t + 1) == y | F(t)]/A {EACH_PAIR}"
)


def steady(size: int, count: str = "1 if y == 1 and b == 1 else 0") -> list[str]:
    """Two steps with the count 1, the first action and the first response."""
    run = stream(2, N="1", m="1", a="1", x="1")
    return [f"A == {size}", f"X == {size}", f"n(t, y, b) == ({count}) for t, y, b", *run]


def on_the_agent(name: str, case: RunCase, chance: float, light: int = 0) -> Check:
    return sampled(case, name, lambda n: totals(case, n, light).halved, at_least=chance)


BY_FLOOR = theorem(
    ALL_HALVE,
    [*NEXT_STEP, "epsilon: real > 0", "p := (X - 1)*epsilon", FLOOR],
    f"have {ALL_HALVE}\n    use floor-halves with {AT_THE_STEP}; eps = epsilon",
    ["epsilon == 1", *steady(1)],
    lemmas="halving",
)


@claim(
    "u-per-phrase.floor",
    source=f"{PAGE}, result 2",
    **BY_FLOOR.displayed,
    depends=FROM_PARSING,
    expect="proved",
    note=LEGEND,
    neighbours={
        "no floor": {"floor_holds": False, **lacking(FLOOR, ["epsilon == 1/2"], steady(2))}
    },
    warm_up=warm_up,
    timeout=90,
)
def by_floor(
    floor_holds: bool = True, without: str = "", at: Sequence[str] = ()
) -> Iterator[Check]:
    """Under a floor ε, every count halves with probability (|X| − 1)ε, whatever the agent does."""
    yield changed(BY_FLOOR, "", without, at)
    yield AllOf(*(on_the_agent(*each) for each in with_floor(floor_holds)))


def valued(q_hat: str = "1") -> list[str]:
    return ["H == 1", "n1 == 1", f"Qhat(t, y, b) == ({q_hat}) for t, y, b"]


BY_TIES = theorem(
    LIGHT_HALVE,
    [*NEXT_STEP, "n1: int", "H: real", "q := 1 - 1/A", "Qhat(t, y, b): random", LIGHT, TIES],
    f"have {LIGHT_HALVE}\n    use ties-halve with {AT_THE_STEP}; Q(y, b) = Qhat(t, y, b)",
    [*valued(), *steady(1)],
    lemmas="halving",
)


@claim(
    "u-rate.ties",
    source=f"{PAGE}, result 6",
    **BY_TIES.displayed,
    depends=[*FROM_PARSING, "light-pairs"],
    expect="proved",
    note=f"{LEGEND} Qhat(t, y, b) is that pair's value. The hypothesis that it is H while the pair "
    "is light restates light-pairs. The last hypothesis is what uniform ties give, since values "
    "don't change within a phrase; no claim derives it from the agent.",
    neighbours={
        "ties to the first action": {"ties": "first", **lacking(TIES, valued(), steady(2))},
        "light pairs that don't tie": lacking(LIGHT, valued("1 if b == 1 else 0"), steady(2)),
        "counts that aren't shared": lacking(
            FACTS["SHARED"], valued("1 if b == 1 else 0"), steady(2, "1 if b == 1 else 2")
        ),
    },
    warm_up=warm_up,
    timeout=90,
)
def by_ties(ties: str = "uniform", without: str = "", at: Sequence[str] = ()) -> Iterator[Check]:
    """With uniform ties, a light count halves with probability 1 − 1/|A|, in any environment."""
    yield changed(BY_TIES, "", without, at)

    def light(name: str, case: RunCase, theory: dict[str, Any]) -> Check:
        chance = 1 - 1 / len(case.environment.actions)
        return on_the_agent(name, case, chance, light_count(case.steps, **theory))

    yield AllOf(*(light(*each) for each in without_floor({"ties": ties, "bonus": None})))
