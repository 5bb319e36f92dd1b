"""What the claims on MDPs share: their cases, and a model's numbers as exact dense arrays."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from lzproofs.mdp import MDP, cesaro_limit, evaluate
from lzproofs.mdp.rationals import fractions, rationals
from lzproofs.studies.mdp_strategies import every_mdp, every_policy, mdps
from lzproofs.verify import Check, Exhaustive, Formula, Property

LECTURE = "CS 59000-RL, lecture 20"
FINITE = r"\text{finitely many states and actions}"
WEAKLY_COMMUNICATING = r"\text{the MDP is finite and weakly communicating}"

SECONDS = 40  # far more than a claim needs, so that a busy machine reaches the same verdict
NEIGHBOUR_SECONDS = 5  # in which to refute a changed formula

ANY_MDP = ["S, A: int >= 1", "M: mdp(S, A)"]

small_mdps = cache(lambda *sizes, **options: list(every_mdp(*sizes, **options)))


def optimality_equation(gain: str, values: str) -> str:
    return f"{gain}*ones(S) + {values} == bellman(M, 1, {values})"


def proved_unless(changed: bool, text: str, where: list[str], **written: Any) -> Formula:
    """A changed formula has no proof, and is left to the search for a counterexample."""
    return Formula(text, where, **({"seconds": NEIGHBOUR_SECONDS} if changed else written))


def on_chains(test: Callable[..., Any]) -> Iterator[Check]:
    """For claims that are linear in the reward, so that a basis of rewards covers them all."""
    cases = ({"chain": chain} for chain in small_mdps(3, 1) if chain.reward.sum() == 1)
    yield Exhaustive(
        test, cases, range="every chain of up to 3 states with probabilities 0, ½, 1; any rewards"
    )
    yield Property(
        test, {"chain": mdps(6, 1, min_states=4)}, examples=20, range="chains of 4 to 6 states"
    )


def on_mdps(test: Callable[..., Any], weakly_communicating: bool = False) -> Iterator[Check]:
    kind = "weakly communicating MDP" if weakly_communicating else "MDP"
    cases = ({"mdp": m} for m in small_mdps(2, 2, weakly_communicating=weakly_communicating))
    numbers = "probabilities 0, ½, 1 and rewards 0, 1"
    yield Exhaustive(test, cases, range=f"every {kind} of up to 2 states and 2 actions, {numbers}")
    yield Property(
        test,
        {"mdp": mdps(4, 2, min_states=3, weakly_communicating=weakly_communicating)},
        examples=20,
        range=f"{kind}s of 3 or 4 states and up to 2 actions",
    )


def dense(mdp: MDP) -> tuple[np.ndarray, np.ndarray]:
    """P by pair and next state, and r by pair."""
    rows = mdp.exact_rows
    P = np.full((len(rows.reward), mdp.n_states), Fraction(0))
    pair = np.arange(len(P)).repeat(np.diff(rows.first_move))
    P[pair, rows.successor] = fractions(rows.probability)
    return P, fractions(rows.reward)


@cache
def limits(chain: MDP) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """P̄, ρ and V, as the library computes them."""
    policy = [0] * chain.n_states
    values = evaluate(chain, policy, exact=True)
    return cesaro_limit(chain, policy, exact=True), values.gain, values.bias


@cache
def policy_gains(mdp: MDP) -> dict[tuple[int, ...], np.ndarray]:
    return {policy: evaluate(mdp, policy, exact=True).gain for policy in every_policy(mdp)}


def optimal_gain(mdp: MDP) -> np.ndarray:
    """By trying every policy, and so without the optimality equation."""
    return np.max(list(policy_gains(mdp).values()), axis=0)


def best_by_state(mdp: MDP, by_pair: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(by_pair, mdp.first_pair[:-1])


def greedy_gains(mdp: MDP, worth: np.ndarray) -> list[np.ndarray]:
    """The gain of each policy whose pairs all have their state's best worth."""
    greedy = worth >= best_by_state(mdp, worth)[mdp.owner]
    gains = policy_gains(mdp)
    return [gains[policy] for policy in gains if greedy[mdp.first_pair[:-1] + policy].all()]


def inverse(matrix: np.ndarray) -> np.ndarray:
    entries: list[fmpq] = fmpq_mat(*matrix.shape, list(rationals(matrix.flat))).inv().entries()
    return fractions(entries).reshape(matrix.shape)
