"""The forms on arrays and MDPs, as the manual describes them, on NumPy arrays of fractions.

The methods differ from the library's on purpose. Long-run quantities are limits of discounted
ones, optima come from policy iteration, and reachability from a search of the graph.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from fuzzing.typed import arithmetic as a
from fuzzing.typed.arithmetic import ONE, PRECISE, ZERO, holds, need, sign, whole

Array = np.ndarray
PATIENCE = Fraction(1, 2**280)  # 1 - g, for the long run
sqrt, exp = a.FUNCTIONS["sqrt"], a.FUNCTIONS["exp"]


class Mdp(NamedTuple):
    transition: Array
    reward: Array


def array(entries: Any) -> Array:
    return np.array(entries, dtype=object)


def entrywise(function: Callable, *args: Any) -> Any:
    arrays = any(isinstance(each, Array) for each in args)
    return np.frompyfunc(function, len(args), 1)(*args) if arrays else function(*args)


def everywhere(x: Any, relation: str, y: Any) -> bool:
    return bool(np.all(entrywise(lambda u, v: holds(u, relation, v), x, y)))


def filled(value: Fraction, *sizes: Any) -> Array:
    return np.full([whole(each, 1) for each in sizes], value, dtype=object)


def eye(n: Any) -> Array:
    return filled(ZERO, n, n) + np.eye(whole(n), dtype=int).astype(object)


def entry(x: Array, *indices: Any) -> Any:
    return reduce(lambda rows, i: rows[whole(i, 1, len(rows)) - 1], indices, x)


def det(matrix: Array) -> Any:
    minors = (np.delete(matrix[1:], j, axis=1) for j in range(len(matrix)))
    terms = ((-1) ** j * matrix[0, j] * det(each) for j, each in enumerate(minors))
    if len(matrix) > 7:
        raise a.Unclear
    return sum(terms) if len(matrix) else ONE


def solve(matrix: Array, right: Array) -> Array:
    rows = np.column_stack([matrix, right])
    for j in range(n := len(matrix)):
        pivot = j + np.argmax(abs(rows[j:, j]))
        rows[[j, pivot]] = rows[[pivot, j]]
        rows[j] = rows[j] / rows[j, j]
        others = np.arange(n) != j
        rows[others] -= np.outer(rows[others, j], rows[j])
    return rows[:, n:].reshape(right.shape)


def inv(matrix: Array) -> Array:
    need(sign(det(matrix)))
    return solve(matrix, eye(len(matrix)))


def is_symmetric(matrix: Array) -> bool:
    return everywhere(matrix, "==", matrix.T)


def spectrum(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues, and the eigenvectors as columns."""
    need(is_symmetric(matrix))
    found = PRECISE.eigsy(PRECISE.matrix(entrywise(a.precise, matrix).tolist()))
    values, vectors = (entrywise(a.fraction, array(each.tolist())) for each in found)
    return values.ravel(), vectors


def sqrtm(matrix: Array) -> Array:
    values, vectors = spectrum(matrix)
    return vectors * entrywise(sqrt, values) @ vectors.T


def norm(x: Array, p: Any = ONE * 2) -> Any:
    if p == math.inf:
        return abs(x).max()
    need(holds(p, ">=", 1))
    return a.power(sum(a.power(abs(each), p) for each in x), 1 / p)


def project_ball(x: Array, radius: Any) -> Array:
    need(sign(radius) >= 0)
    return x if holds(norm(x), "<=", radius) else x * (radius / norm(x))


def project_simplex(x: Array) -> Array:
    kept = sorted(x)
    while kept[0] < (level := (sum(kept) - 1) / len(kept)):
        kept.pop(0)
    return np.maximum(x - level, ZERO)


def are_laws(rows: Array) -> bool:
    return everywhere(rows, ">=", 0) and everywhere(rows.sum(axis=-1), "==", 1)


def laws(rows: Array) -> Array:
    """With rounding taken out of each row's sum, since the long run would magnify it."""
    need(are_laws(rows))
    rows = entrywise(lambda x: x * sign(x), rows)
    return rows / rows.sum(axis=-1, keepdims=True)


def divergence(p: Array, q: Array) -> Any:
    return sum((x * a.log(a.divide(x, y)) for x, y in zip(p, q, strict=True) if x), ZERO)


def discounted(chain: Array, g: Any, reward: Array) -> Array:
    return solve(eye(len(chain)) - g * chain, reward)


def long_run(chain: Array, reward: Array) -> Array:
    return PATIENCE * discounted(chain, 1 - PATIENCE, reward)


def discount(g: Any) -> Any:
    need(holds(g, ">=", 0) and holds(g, "<", 1))
    return g


def chain(m: Mdp, u: Array) -> Array:
    return (m.transition * laws(u)[:, :, None]).sum(axis=1)


def rewards(m: Mdp, u: Array) -> Array:
    return (m.reward * laws(u)).sum(axis=1)


def backup(m: Mdp, g: Any, v: Array) -> Array:
    return m.reward + g * (m.transition @ v)


def bellman(m: Mdp, *args: Any) -> Array:
    q = backup(m, *args[-2:])
    return (q * laws(args[0])).sum(axis=1) if len(args) == 3 else q.max(axis=1)


def value(m: Mdp, u: Array, g: Any) -> Array:
    return discounted(chain(m, u), g, rewards(m, u))


def optimum(m: Mdp, g: Any) -> Array:
    states, v = np.arange(len(m.reward)), None
    actions = m.reward.argmax(axis=1)
    while v is None or (backup(m, g, v).max(axis=1) > v).any():
        actions = actions if v is None else backup(m, g, v).argmax(axis=1)
        v = discounted(m.transition[states, actions], Fraction(g), m.reward[states, actions])
    return v


def leads(m: Mdp) -> Array:
    """Whether some actions lead from one state to another."""
    steps = (m.transition > 0).any(axis=1) | np.eye(len(m.reward), dtype=bool)
    return np.linalg.matrix_power(steps, len(steps))


def travel_time(m: Mdp, target: Any) -> Array:
    need(leads(m)[:, j := whole(target, 1, len(m.reward)) - 1].all())
    stopped = Mdp(m.transition.copy(), m.reward * 0 - 1)
    stopped.transition[j], stopped.reward[j] = ZERO, ZERO
    return -optimum(stopped, 1 - PATIENCE)


def communicating(m: Mdp) -> Mdp:
    need(leads(m).all())
    return m


def extreme(pick: Any) -> Callable:
    return lambda x, *more: reduce(pick, more, x) if more else pick.reduce(x, axis=None)


def first(x: Array, best: Any) -> Fraction:
    return Fraction(1 + [holds(each, "==", best) for each in x].index(True))


PREDICATES: dict[str, Callable[..., bool]] = {
    **dict.fromkeys(["distribution", "stochastic", "policy"], are_laws),
    "symmetric": is_symmetric,
    "psd": lambda x: is_symmetric(x) and everywhere(spectrum(x)[0], ">=", 0),
    "pd": lambda x: is_symmetric(x) and everywhere(spectrum(x)[0], ">", 0),
    "mdp": lambda m: are_laws(m.transition) and everywhere(abs(2 * m.reward - 1), "<=", 1),
    "greedy": lambda u, q: everywhere((laws(u) * q).sum(axis=1), "==", q.max(axis=1)),
    "communicating": lambda m: bool(leads(m).all()),
}
FORMS: dict[str, Callable[..., Any]] = {
    **PREDICATES,
    "dot": np.dot,
    "outer": np.outer,
    "hadamard": np.multiply,
    "trace": np.trace,
    "transpose": np.transpose,
    "det": det,
    "inv": inv,
    "sqrtm": sqrtm,
    "norm": norm,
    "max": extreme(np.maximum),
    "min": extreme(np.minimum),
    "eye": eye,
    "row": entry,
    "project_ball": project_ball,
    "project_simplex": project_simplex,
    "chain": chain,
    "rewards": rewards,
    "backup": backup,
    "bellman": bellman,
    "ones": lambda *sizes: filled(ONE, *sizes),
    "zeros": lambda *sizes: filled(ZERO, *sizes),
    "unit": lambda k, n: entry(eye(n), k),
    "diag": lambda x: eye(len(x)) * x,
    "column": lambda x, j: entry(x.T, j),
    "span": lambda x: x.max() - x.min(),
    "argmax": lambda x: first(x, x.max()),
    "argmin": lambda x: first(x, x.min()),
    "wnorm": lambda x, weights: sqrt(x @ weights @ x),
    "frobenius": lambda x: norm(x.ravel()),
    "opnorm": lambda x: sqrt(spectrum(x @ x.T)[0].max()),
    "eigenvalues": lambda x: spectrum(x)[0],
    "eigenvectors": lambda x: spectrum(x)[1],
    "eigmax": lambda x: spectrum(x)[0].max(),
    "eigmin": lambda x: spectrum(x)[0].min(),
    "softmax": lambda x: (weights := entrywise(exp, x)) / weights.sum(),
    "entropy": lambda p: -divergence(laws(p), p * 0 + 1),
    "KL": lambda p, q: divergence(laws(p), laws(q)),
    "TV": lambda p, q: np.maximum(laws(p) - laws(q), ZERO).sum(),
    "cesaro": lambda p: long_run(laws(p), eye(len(p))),
    "hitting_time": lambda p, j: travel_time(Mdp(laws(p)[:, None], p[:, :1]), j),
    "transition": lambda m, *at: entry(m.transition, *at),
    "reward": lambda m, *at: entry(m.reward, *at),
    "deterministic": lambda actions, n: array([entry(eye(n), each) for each in actions]),
    "value": lambda m, u, g: value(m, u, discount(g)),
    "qvalue": lambda m, u, g: backup(m, g, value(m, u, discount(g))),
    "optimal_value": lambda m, g: optimum(m, discount(g)),
    "optimal_qvalue": lambda m, g: backup(m, g, optimum(m, discount(g))),
    "occupancy": lambda m, u, g, mu: (1 - g) * discounted(chain(m, u).T, discount(g), laws(mu)),
    "gain": lambda m, u: long_run(chain(m, u), rewards(m, u)),
    "bias": lambda m, u: 2 * value(m, u, 1 - 2 * PATIENCE) - value(m, u, 1 - PATIENCE),
    "optimal_gain": lambda m: PATIENCE * optimum(m, 1 - PATIENCE),
    "travel_time": lambda m, j: travel_time(communicating(m), j),
    "diameter": lambda m: max(travel_time(m, ONE + j).max() for j in range(len(m.reward))),
}
