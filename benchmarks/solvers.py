"""CPU time to solve each model to 1e-9, against Storm and QuantEcon, side by side in one run.

    python benchmarks/solvers.py [--small]

It needs `stormpy` and `quantecon`. Each tool's model is built off the clock, and each tool is
warmed up first. A peer counts only where its gain is within 1e-9 of ours, allowing for our error.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from time import process_time

import numpy as np

from lzproofs.mdp import MDP, solve
from lzproofs.mdp.families import riverswim

TOLERANCE = 1e-9
SECONDS_A_TOOL = 1.0
Gains = Callable[[], np.ndarray]


def of_order(order: int) -> MDP:
    """Two actions and two responses, with probabilities uniform in [0.05, 0.95]."""
    size, random = 4**order, np.random.default_rng(order)
    first = random.uniform(0.05, 0.95, (size, 2))
    successor = np.arange(4 * size).reshape(size, 2, 2) % size
    return MDP.from_rows(successor, np.stack([first, 1 - first], 2), random.random((size, 2)))


def models(small: bool) -> Iterator[tuple[str, MDP]]:
    for order in (5,) if small else (6, 8, 10):
        yield f"order {order}", of_order(order)
    length = 20 if small else 1000
    yield f"RiverSwim, {length} states", riverswim(length)


def quantecon(mdp: MDP) -> list[Gains]:
    """Its two quick methods, at a discount so near 1 that (1 − discount)·V is the gain."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    discount = 1 - 1e-10
    rows = csr_matrix(
        (mdp.probability, mdp.successor, mdp.first_move), (len(mdp.reward), mdp.n_states)
    )
    model = DiscreteDP(mdp.reward, rows, discount, mdp.owner, mdp.action)
    accuracy = TOLERANCE / (1 - discount)

    def by(method: str) -> Gains:
        start = np.zeros(mdp.n_states)  # its own start is so large that rounding stalls it
        return lambda: (1 - discount) * model.solve(method, start, accuracy, max_iter=2000).v

    return [by("mpi"), by("pi")] if mdp.n_states <= 1000 else [by("mpi")]


def storm(mdp: MDP) -> list[Gains]:
    """Its long-run average, to an absolute precision."""
    import stormpy
    from stormpy.developer import storage

    builder = storage.SparseMatrixBuilder(force_dimensions=False, has_custom_row_grouping=True)
    first_move, starts = mdp.first_move.tolist(), set(mdp.first_pair.tolist())
    moves = list(zip(mdp.successor.tolist(), mdp.probability.tolist(), strict=True))
    for pair in range(len(mdp.reward)):
        if pair in starts:
            builder.new_row_group(pair)
        for successor, probability in sorted(moves[first_move[pair] : first_move[pair + 1]]):
            builder.add_next_value(pair, successor, probability)
    labels = storage.StateLabeling(mdp.n_states)
    labels.add_label("init")
    labels.add_label_to_state("init", 0)
    rewards = storage.SparseRewardModel(optional_state_action_reward_vector=mdp.reward.tolist())
    matrix = builder.build(overridden_column_count=mdp.n_states)
    model = storage.SparseMdp(storage.SparseModelComponents(matrix, labels, {"r": rewards}))
    question, environment = stormpy.parse_property("Rmax=? [LRA]"), storm_environment()

    def gains() -> np.ndarray:
        return stormpy.model_checking(model, question, environment=environment).get_value_vector()

    return [gains]


@cache
def storm_environment() -> object:
    from stormpy import developer

    developer.set_from_exploded_string(["--lra:absolute", "--lra:precision", str(TOLERANCE)])
    return developer.EnvironmentBuilder.build_environment()


def timed(gains: Gains) -> tuple[float, np.ndarray]:
    """The least CPU time of several calls, after one to warm up, and their answer."""
    answer = gains()
    times: list[float] = []
    deadline = process_time() + SECONDS_A_TOOL
    while len(times) < 2 or process_time() < deadline:
        start = process_time()
        gains()
        times.append(process_time() - start)
    return min(times), answer


def main(small: bool = False) -> None:
    print(f"{'model':<24}{'ours':>12}  {'Storm':<32}QuantEcon")
    for name, mdp in models(small):
        solution = solve(mdp)
        ours, _ = timed(lambda mdp=mdp: solve(mdp).gain)
        cells = []
        for peer in storm, quantecon:
            trials = [(abs(gain - solution.gain).max(), t) for t, gain in map(timed, peer(mdp))]
            right = [trial for trial in trials if trial[0] <= TOLERANCE + solution.error]
            miss, seconds = min(right, key=lambda trial: trial[1]) if right else min(trials)
            cells.append(f"{seconds / ours:.1f}× ours" + ("" if right else f", off by {miss:.0e}"))
        print(f"{name:<24}{1000 * ours:>9.3f} ms  {cells[0]:<32}{cells[1]}", flush=True)


if __name__ == "__main__":
    main(small="--small" in sys.argv)
