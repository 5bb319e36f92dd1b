"""The quantities of Wu (2023), section 3.2, at every step of a run.

Each is an array over the steps, of floats or of fractions. A fraction cannot hold a root or a
logarithm, so a bound that has one is rounded up: a failure on fractions is then a true failure.
"""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from lzproofs.hints import like
from lzproofs.jit import kernel
from lzproofs.studies.audit.optimum import optimum
from lzproofs.studies.audit.trajectory import Trajectory
from lzproofs.theory import bounds, learning

ROUND_UP = 1 + 2**-40  # far more than the few roundings in any bound


class Quantities:
    def __init__(self, run: Trajectory) -> None:
        self.run, self.valid, self.u = run, run.valid, run.phrases
        self.t = np.arange(1, len(run) + 1)
        self.H, self.delta = run.settings["horizon"], run.settings["delta"]
        self.gamma, self.k = learning.discount(self.H), run.world.order
        self.optimum = best = optimum(run.world, self.H, run.exact)

        state, action = np.searchsorted(run.world.reachable, run["state"]), run["action"]
        self.v_star, self.q_star = best.values[state], best.q[state, action]
        self.next_v_star = best.values[np.searchsorted(run.world.reachable, run["next_state"])]
        self.mean_reward = best.rewards[state, action]

        self.gap = self.v_star - self.q_star
        self.q_error = run["q_hat"] - self.q_star
        self.delta_v = run["v_hat"] - self.v_star
        self.next_delta_v = run["next_v_hat"] - self.next_v_star

    # The scale of the bonus

    @property
    def scale(self) -> float:
        """S: the agent's, unless it has none or the theory needs more."""
        return max(self.run.settings.get("span", 0), float(self.optimum.least_scale))

    @property
    def has_theory_bonus(self) -> bool:
        least = learning.bonus_scale(float(self.optimum.least_scale), len(self.run), self.delta)
        scales = self.bonus.astype(float) * np.sqrt(self.run["visits"] / float(self.H))
        return bool(scales.min() * ROUND_UP >= least)

    @property
    def noise_width(self) -> float:
        """4S√ι."""
        return learning.bonus_scale(self.scale, len(self.run), self.delta)

    @property
    def error_width(self) -> float:
        """Twice the agent's C, plus the noise's: 12S√ι under the theory's bonus."""
        return 2 * float(self.run.settings["bonus"]) + self.noise_width

    def radius(self, width: float) -> np.ndarray:
        """width·sqrt(H/n_t)."""
        return self.rounded_up(width * np.sqrt(float(self.H) / self.run["visits"]))

    def rounded_up(self, bound: Any) -> Any:
        return np.frompyfunc(Fraction, 1, 1)(bound * ROUND_UP) if self.run.exact else bound

    # Lemma 5

    @cached_property
    def bonus(self) -> np.ndarray:
        """b_τ at τ = n_t, from the agent's own formula."""
        return self._by_count(self.run.parts.bonus)

    @cached_property
    def step_sizes(self) -> np.ndarray:
        return self._by_count(self.run.parts.step_size)

    def _by_count(self, part: Any) -> np.ndarray:
        visits, H = self.run["visits"], self.H
        values = [like(part(like(n, H), self.run.rule), H) for n in range(1, visits.max() + 1)]
        return np.array(values)[visits - 1]

    @cached_property
    def target(self) -> np.ndarray:
        """What line 16 moves Q towards."""
        return self.run["reward"] + self.gamma * self.run["next_v_hat"] + self.bonus

    @cached_property
    def noise(self) -> np.ndarray:
        """Σ_i α_τ^i ξ_i, where ξ = r + γV*(s′) − Q*(s, a) has mean 0."""
        return self.weighted(self.run["reward"] + self.gamma * self.next_v_star - self.q_star)

    @cached_property
    def carried(self) -> np.ndarray:
        """γ Σ_i α_τ^i Δ′_V(t_i): the error that a pair takes over from later contexts."""
        return self.gamma * self.weighted(self.next_delta_v)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        """Σ_i α_τ^i values[t_i], over the visits t_1, ..., t_τ = t to each step's pair."""
        pairs = self.run["pair"].copy()
        sums = np.zeros(pairs.max() + 1, values.dtype)
        weigh = _weighted.py_func if self.run.exact else _weighted  # type: ignore[attr-defined]
        return weigh(values, pairs, self.step_sizes, sums)

    # Running totals

    def over_valid(self, values: np.ndarray) -> np.ndarray:
        """The sum over the valid steps so far."""
        return np.where(self.valid, values, 0).cumsum()

    @cached_property
    def regret(self) -> np.ndarray:
        """(3.1), in mean rewards."""
        return (self.optimum.gain - self.mean_reward).cumsum()

    @cached_property
    def spent(self) -> dict[str, np.ndarray]:
        """What each of `bounds.regret_terms` bounds. For a greedy agent they sum to the regret."""
        return {
            "discounting": (self.optimum.gain - (1 - self.gamma) * self.v_star).cumsum(),
            "martingale": (self.q_star - self.gamma * self.v_star - self.mean_reward).cumsum(),
            "invalid steps": np.where(self.valid, 0, self.gap).cumsum(),
            "telescoping": self.over_valid(self.run["q_hat_before"] - self.run["q_hat"]),
            "phrase ends": self.over_valid(self.next_delta_v - self.delta_v),
            "bonus": self.over_valid(self.q_error - self.next_delta_v),
        }

    @cached_property
    def bonus_total(self) -> np.ndarray:
        """12S·sqrt(Hι)·U."""
        return self.over_valid(self.radius(self.error_width))

    def regret_terms(self, t: int) -> dict[str, float]:
        """The terms of the final bound, for the first t steps."""
        # The bound has the ι of a run of t steps, so S makes up for the agent's, of the whole run.
        return bounds.regret_terms(
            steps=t,
            phrases=int(self.u[t - 1]),
            u=float(self.run.uncertainty[:t].sum()),
            order=self.k,
            horizon=float(self.H),
            span=float(self.optimum.span),
            scale=self.error_width / (3 * learning.bonus_scale(1, t, self.delta)),
            delta=self.delta,
        )

    @cached_property
    def context_state(self) -> np.ndarray:
        """s(c_t), from the context alone. Pairs that a short context lacks count as zeros."""
        run, world = self.run, self.run.world
        if world.state_order is None:
            seen, place = np.unique(run["response"], return_inverse=True)
            after = np.array([world.state_after(response) for response in seen])[place]
            return np.roll(after, 1) * (run["depth"] > 0)
        symbols = run["action"].astype(int) * len(world.responses) + run["response"]
        base, state = len(world.actions) * len(world.responses), np.zeros(len(run), int)
        for age in range(self.k):
            state += np.roll(symbols, age + 1) * base**age * (run["depth"] > age)
        return state


@kernel
def _weighted(
    values: np.ndarray, pairs: np.ndarray, step_sizes: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    result = np.empty_like(values)
    for t in range(len(values)):
        sums[pairs[t]] += step_sizes[t] * (values[t] - sums[pairs[t]])
        result[t] = sums[pairs[t]]
    return result
