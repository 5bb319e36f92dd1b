"""The Markov chain of a policy, with any periods and classes (Puterman, 1994, §8.2 and §9.2).

P̄ is the Cesàro limit of the powers of P. Rewards r have the gain ρ = P̄r, and the bias V, which
solves ρ + V = r + PV with P̄V = 0.

One matrix gives them all. Take I − P and an *anchor* state in each recurrent class. Fixing V = 0
at an anchor frees its column, which takes the class's gain as its unknown.
"""

from collections.abc import Callable

import numpy as np

from lzproofs.mdp.graphs import strong_components
from lzproofs.mdp.loops import Rows, owners, segments
from lzproofs.mdp.matrices import Matrix, Solver
from lzproofs.mdp.rationals import filled


class Chain:
    """The chain that takes one pair in each state, with the arithmetic of `factoring`."""

    def __init__(self, rows: Rows, policy: np.ndarray, factoring: Callable[[Matrix], Solver]):
        first, moves = segments(rows.first_move, policy)
        source, target = owners(first), rows.successor[moves]
        component = strong_components(first, target)
        leaky = np.zeros(len(policy), bool)
        origin = component[source]
        leaky[origin[origin != component[target]]] = True
        self.recurrent = ~leaky[component]
        states = np.arange(len(policy), dtype=np.int32)
        self.is_anchor = self.recurrent & (component == states)
        [self.anchors] = self.is_anchor.nonzero()
        # A state is settled if its gain is that of one class, whose anchor is its `home`.
        if len(self.anchors) == 1:
            settled, self.home = states, self.anchors.repeat(len(states))
        else:
            settled, self.home = states[self.recurrent], component

        # A diagonal entry is the sum of the ways out, since 1 − P[s, s] would cancel.
        away = source != target
        self.moves = source, target, weight = (
            source[away],
            target[away],
            rows.probability[moves[away]],
        )
        row = np.concatenate((source, source, settled))
        column = np.concatenate((target, source, self.home[settled]), dtype=np.int32)
        value = np.concatenate((-weight, weight, filled(weight, len(settled), 1)))
        kept = ~self.is_anchor[column]
        kept[-len(settled) :] = True
        self.matrix = Matrix(row[kept], column[kept], value[kept], self.is_anchor)
        del row, column, value
        self._factoring, self._solve = factoring, factoring(self.matrix)

    def limit(self, values: np.ndarray) -> np.ndarray:
        """P̄ times `values`."""
        return self._absorbed(self._solve(values)[self.home])

    def gain_and_relative_values(self, reward: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gain, and the solution of Poisson's equation that is 0 at every anchor."""
        values = self._solve(reward)
        gain = self._absorbed(values[self.home])
        if len(self.anchors) > 1:
            values = self._solve(reward - gain)
        values[self.anchors] = filled(values, 1)
        return gain, values

    def limit_matrix(self) -> np.ndarray:
        """P̄: the chance of ending in each class, times that class's stationary distribution."""
        size, value = len(self.home), self.matrix.value
        zero, one = filled(value, 1), filled(value, 1, 1)
        transposed = self.matrix._replace(row=self.matrix.column, column=self.matrix.row)
        stationary = self._factoring(transposed)(np.where(self.is_anchor, one, zero))
        matrix = filled(value, size * size).reshape(size, size)
        for anchor in self.anchors:
            members = self.home == anchor
            chance = self._absorbed(np.where(members, one, zero))
            matrix[:, members] = np.outer(chance, stationary[members])
        return matrix

    def _absorbed(self, values: np.ndarray) -> np.ndarray:
        """Give each transient state the mean of `values` over the classes where it may end."""
        if len(self.anchors) == 1 or self.recurrent.all():
            return values
        # Measuring from the largest value keeps equal values exactly equal.
        top = values[self.anchors].max()
        source, target, weight = self.moves
        entering = self.recurrent[target] & ~self.recurrent[source]
        arrivals = filled(values, len(values))
        np.add.at(arrivals, source[entering], weight[entering] * (values[target[entering]] - top))
        return np.where(self.recurrent, values, self._solve(arrivals) + top)
