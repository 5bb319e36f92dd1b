"""Chapter 2 and section 3.1.1 of Wu (2023): what Algorithm 1's lines and counts must mean."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from lzproofs.studies.audit import Quantities
from lzproofs.theory.learning import step_size
from lzproofs.verify import Check, Outcome, at_least, claim, equal

from .._runs import (
    FIRST_PAYS,
    NOTHING,
    along_runs,
    inequalities,
    shortest_failure,
    warm_up,
)

LINE_16 = "Wu (2023), Algorithm 1, line 16, against the proof of Lemma 5"
UPDATE = (
    r"Q_{t+1}(c_t, a_t) = (1 - \alpha_\tau) Q_t(c_t, a_t)"
    r" + \alpha_\tau \left[r_t + \gamma \hat V_t(c'_t) + b_\tau\right]"
)
GREEDY = r"\hat V_t(c_t) = \hat Q_t(c_t, a_t)"


def one_update(x: Quantities) -> Outcome:
    alpha = step_size(x.H, x.run["visits"])
    meant = (1 - alpha) * x.run["q_before"] + alpha * x.target
    t = abs(x.run["q"] - meant).argmax()
    return equal(x.run["q"][t], meant[t], tolerance=x.optimum.tolerance, t=t + 1)


@claim(
    "line-16",
    source=LINE_16,
    statement=UPDATE,
    hypotheses=[r"\text{as printed, step } t' \text{ is paid the last reward, } r(a_t, x_t)"],
    expect="refuted",
    flaw="slip",
    note="The reward is indexed by t where t′ is meant, twice, so it would take two lost primes "
    "to explain. Taken literally, it cripples the learning of a delayed reward.",
)
def printed_reward() -> Check:
    """With its reward as printed, line 16 makes the update that the analysis expands."""
    return shortest_failure(one_update, [NOTHING, FIRST_PAYS], "last-reward", span=0)


@claim(
    "line-16.next-value",
    source=LINE_16,
    statement=UPDATE,
    hypotheses=[r"\text{as printed, the target of step } t' \text{ has } \hat V_t(c_{t'})"],
    expect="refuted",
    flaw="one-symbol",
    note="One prime is missing from c′, which line 15 has just defined for this use; section 2.2 "
    "says the same. line-16-repaired has it.",
)
def printed_next_value() -> Check:
    """With its next value as printed, line 16 makes the update that the analysis expands."""
    return shortest_failure(one_update, [NOTHING, FIRST_PAYS], "own-value", span=0)


@claim(
    "line-16-repaired",
    source="Wu (2023), Algorithm 1, line 16, repaired",
    statement=UPDATE,
    hypotheses=[
        r"\hat V_t \text{ is from before the phrase's updates, and } Q_{t+1} \text{ after}"
    ],
    repairs="line-16",
    expect="supported",
    neighbours={"the next value from after the updates": {"fault": "updated-value"}},
    warm_up=warm_up,
)
def update(fault: str | None = None, thorough: bool = False) -> list[Check]:
    """Each step's target is its own reward, the next context's value and the bonus."""
    return along_runs(one_update, thorough, fault=fault)


@claim(
    "line-18",
    source="Wu (2023), Algorithm 1, line 18, against equation (3.9)",
    statement=GREEDY,
    hypotheses=[r"\text{as printed, line 18 assigns } V \text{, so } \hat V \text{ stays } H"],
    expect="refuted",
    flaw="one-symbol",
    note="V and Q lack their hats, which section 2.2 and the analysis have. Taken literally, the "
    "agent is greedy for the next reward alone.",
)
def printed_value() -> Check:
    """With line 18 as printed, V̂ is the Q̂ of the chosen action."""

    def greedy(x: Quantities) -> Outcome:
        return equal(x.H, x.run["q_hat_before"][-1])

    return shortest_failure(greedy, [NOTHING], "frozen-value", span=0)


@claim(
    "line-18-repaired",
    source="Wu (2023), Algorithm 1, line 18, repaired, and equation (3.9)",
    statement=GREEDY,
    hypotheses=[r"\hat V(c) = \max_a \hat Q(c, a)"],
    repairs="line-18",
    expect="supported",
    neighbours={"a random action": {"fault": "random-action"}},
    warm_up=warm_up,
)
def value(fault: str | None = None, thorough: bool = False) -> list[Check]:
    """V̂ is the Q̂ of the chosen action."""
    return along_runs(inequalities("eq-3.9"), thorough, fault=fault)


def printed_counts(x: Quantities) -> np.ndarray:
    """n_{t+1}(c_t, a_t), which takes in step t only if the phrase ends there."""
    return np.where(x.run["ends"], x.run["visits"], x.run["visits_before"])


@claim(
    "visit-count",
    source="Wu (2023), section 3.1.1, and before (3.13)",
    statement=r"n_t \ge 1 \text{ for every } t \in \mathcal{T}",
    hypotheses=[r"n_t = n_{t+1}(c_t, a_t)", r"k \ge 1"],
    expect="refuted",
    flaw="slip",
    note="Counts change only when a phrase ends, so U as printed divides by zero. "
    "Counting the current visit repairs it.",
)
def positive_count() -> Check:
    """The count n_t, as defined, is always at least 1."""

    def positive(x: Quantities) -> Outcome:
        return at_least(printed_counts(x)[-1], 1) if x.valid[-1] else None

    return shortest_failure(positive, [NOTHING])


@claim(
    "visit-count-repaired",
    source="Wu (2023), section 3.1.1, repaired",
    statement=r"n_t = |\{t' \le t : (c_{t'}, a_{t'}) = (c_t, a_t)\}| \ge 1",
    hypotheses=[r"n_t = n_t(c_t, a_t) + 1 \text{, the count after the phrase's update}"],
    repairs="visit-count",
    expect="supported",
    neighbours={"without the current visit": {"current": 0}},
    warm_up=warm_up,
)
def count(current: int = 1, thorough: bool = False) -> list[Check]:
    """One more than the agent's count is the number of visits so far, this one included."""

    def counted(x: Quantities) -> Iterator[Outcome]:
        numbers: dict[tuple[Any, ...], int] = {}  # for each context, from its parent's
        visits: Counter[tuple[int, int]] = Counter()
        context, counts = 0, []
        for a, response, ends in x.run.records[["action", "response", "ends"]].tolist():
            visits[context, a] += 1
            counts.append(visits[context, a])
            context = 0 if ends else numbers.setdefault((context, a, response), len(numbers) + 1)
        for agents in (x.run["visits_before"] + current, x.run["visits"]):
            t = int(abs(agents - counts).argmax())
            yield equal(agents[t], counts[t], t=t + 1)

    return along_runs(counted, thorough)


@claim(
    "eq-3.5",
    source="Wu (2023), sections 2.1 and 3.1.1, and equation (3.5)",
    statement=r"s(c_t) = s_t \text{ for every } t \in \mathcal{T}",
    expect="supported",
    neighbours={"at invalid contexts too": {"valid_only": False}},
    warm_up=warm_up,
)
def state(valid_only: bool = True, thorough: bool = False) -> list[Check]:
    """A context of at least k pairs determines the state."""

    def anywhere(x: Quantities) -> Outcome:
        return equal(int(np.sum(x.context_state != x.run["state"])), 0)

    return along_runs(inequalities("eq-3.5") if valid_only else anywhere, thorough)
