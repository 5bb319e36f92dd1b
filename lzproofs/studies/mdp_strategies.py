"""Small MDPs with exact numbers, to test claims on: drawn by Hypothesis, or listed in full.

Both are rich in what breaks careless claims: ties, cycles, transient states and separate classes.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product

from hypothesis import strategies as st

from lzproofs.mdp import MDP, Kind, structure
from lzproofs.verify.strategies import distributions

# For each action of a state: the weight of each next state, and the reward.
Choices = Sequence[tuple[Sequence[int], Fraction | int]]

REWARDS = st.sampled_from([Fraction(n, 12) for n in (0, 12, 0, 12, 6, 4, 8, 3, 9, 1, 11)])


@st.composite
def mdps(
    draw: st.DrawFn,
    max_states: int = 4,
    max_actions: int = 3,
    rewards: st.SearchStrategy[Fraction] = REWARDS,
    weights: st.SearchStrategy[int] | None = None,
    weakly_communicating: bool = False,
    min_states: int = 1,
) -> MDP:
    """MDPs whose rows are in proportion to positive `weights`. With one action, they are chains."""
    size = draw(st.integers(min(min_states, max_states), max_states))
    weights = st.integers(1, 4) if weights is None else weights
    spread = st.dictionaries(st.integers(0, size - 1), weights, min_size=1, max_size=3)

    def choice(state: int) -> tuple[list[int], Fraction]:
        row = draw(spread) if draw(st.booleans()) else {state: 1}
        return [row.get(successor, 0) for successor in range(size)], draw(rewards)

    counts = [draw(st.integers(1, max_actions)) for _ in range(size)]
    table = [[choice(state) for _ in range(count)] for state, count in enumerate(counts)]
    groups = structure(mdp := _assembled(table)).end_components
    if not weakly_communicating or len(groups) == 1:
        return mdp
    # Joining the end components in a ring wastes no draws, as a filter would.
    for group, following in zip(groups, [*groups[1:], groups[0]], strict=True):
        for state in group:
            for row, _ in table[state]:
                row[following[0]] += 1
    return _assembled(table)


def policies(mdp: MDP, deterministic: bool = False) -> st.SearchStrategy[list[list[Fraction]]]:
    """For each state, a probability for each of the MDP's actions. One it lacks there gets 0."""
    count = int(mdp.action.max()) + 1

    def rows(actions: list[int]) -> st.SearchStrategy[list[Fraction]]:
        sure = st.sampled_from(actions).map(lambda action: {action: Fraction(1)})
        mixed = distributions(len(actions)).map(lambda p: dict(zip(actions, p, strict=True)))
        chosen = sure if deterministic else sure | mixed
        return chosen.map(lambda p: [p.get(action, Fraction(0)) for action in range(count)])

    return st.tuples(*map(rows, _actions(mdp))).map(list)


def every_mdp(
    states: int,
    actions: int,
    denominator: int = 2,
    rewards: Sequence[int | Fraction] = (0, 1),
    weakly_communicating: bool = False,
) -> Iterator[MDP]:
    """Every MDP up to these sizes whose probabilities are multiples of 1/`denominator`.

    The smallest come first. Of those that differ only by renumbering or repeats, one is given.
    """
    for size in range(1, states + 1):
        rows = [w for w in product(range(denominator + 1), repeat=size) if sum(w) == denominator]
        pairs = list(product(rows, sorted(set(rewards))))
        choices = [c for count in range(1, actions + 1) for c in combinations(pairs, count)]
        seen: set[tuple[Choices, ...]] = set()
        for table in product(choices, repeat=size):
            if table in seen:
                continue
            seen.update(_renumbered(table, order) for order in permutations(range(size)))
            mdp = _assembled(table)
            if not weakly_communicating or structure(mdp).kind is not Kind.NEITHER:
                yield mdp


def every_policy(mdp: MDP) -> Iterator[tuple[int, ...]]:
    """Every deterministic policy, as an action's index for each state."""
    return product(*_actions(mdp))


def _actions(mdp: MDP) -> list[list[int]]:
    ends = zip(mdp.first_pair[:-1], mdp.first_pair[1:], strict=True)
    return [mdp.action[first:last].tolist() for first, last in ends]


def _renumbered(table: Sequence[Choices], order: Sequence[int]) -> tuple[Choices, ...]:
    return tuple(
        tuple(sorted((tuple(row[s] for s in order), reward) for row, reward in table[state]))
        for state in order
    )


def _assembled(table: Sequence[Choices]) -> MDP:
    return MDP.from_transitions(
        (state, action, successor, Fraction(weight, sum(weights)), reward)
        for state, choices in enumerate(table)
        for action, (weights, reward) in enumerate(choices)
        for successor, weight in enumerate(weights)
        if weight
    )
