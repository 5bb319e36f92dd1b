"""Reachability, strongly connected components and end components of a transition graph.

Vertex v has the edges `target[first[v]:first[v + 1]]`.
"""

import numpy as np
from scipy.sparse import csgraph, csr_array

from lzproofs.mdp.loops import Rows, loop, offsets, owners


def reachable(first: np.ndarray, target: np.ndarray, start: int) -> np.ndarray:
    """The vertices that `start` can reach, in order."""
    graph = _graph(first, target)
    return np.sort(csgraph.breadth_first_order(graph, start, return_predecessors=False))


def depth_first(first: np.ndarray, target: np.ndarray, start: int) -> np.ndarray:
    """The vertices that `start` can reach, as a depth-first search meets them."""
    return csgraph.depth_first_order(_graph(first, target), start, return_predecessors=False)


def strong_components(first: np.ndarray, target: np.ndarray) -> np.ndarray:
    """For each vertex, the least vertex of its strongly connected component."""
    count, label = csgraph.connected_components(_graph(first, target), connection="strong")
    least = np.full(count, len(label), np.int32)
    np.minimum.at(least, label, np.arange(len(label), dtype=np.int32))
    return least[label]


def _graph(first: np.ndarray, target: np.ndarray) -> csr_array:
    size = len(first) - 1
    graph = csr_array((np.ones(len(target)), target, first), shape=(size, size), copy=True)
    graph.sum_duplicates()  # SciPy's search for strong components needs distinct edges
    return graph


def reversed_moves(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """For each state, the pairs that can lead to it: their offsets, and the pairs."""
    arrivals = np.bincount(rows.successor, minlength=len(rows.first_pair) - 1)
    return offsets(arrivals), owners(rows.first_move)[np.argsort(rows.successor, kind="stable")]


def end_components(rows: Rows, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The maximal sets in which the `allowed` pairs can stay for ever and visit every state.

    Returns a state that names each state's set (a state in none names itself), and a mask of the
    pairs that stay in their set. See Baier and Katoen, Principles of Model Checking, §10.6.
    """
    owner, pair_of = owners(rows.first_pair), owners(rows.first_move)
    source = owner[pair_of]
    first_arrival, arrival = reversed_moves(rows)
    travels = np.logical_or.reduceat(source != rows.successor, rows.first_move[:-1])
    inside = allowed.copy()
    while True:
        kept = inside[pair_of]
        first = offsets(kept)[rows.first_move[rows.first_pair]]
        component = strong_components(first, rows.successor[kept])
        crossing = kept & (component[source] != component[rows.successor])
        if not crossing.any():
            return component, inside
        inside[pair_of[crossing]] = False
        exits = np.bincount(owner[inside & travels], minlength=len(component))
        _peel(arrival, first_arrival, owner, inside, exits, np.empty_like(component))


def closed_pairs(rows: Rows, allowed: np.ndarray) -> np.ndarray:
    """The `allowed` pairs after which a run can surely go on by allowed pairs for ever."""
    owner, closed = owners(rows.first_pair), allowed.copy()
    first_arrival, arrival = reversed_moves(rows)
    choices = np.bincount(owner[closed], minlength=len(first_arrival) - 1)
    _peel(arrival, first_arrival, owner, closed, choices, np.empty(len(choices), np.int32))
    return closed


@loop
def _peel(
    arrival: np.ndarray,
    first_arrival: np.ndarray,
    owner: np.ndarray,
    inside: np.ndarray,
    exits: np.ndarray,
    stuck: np.ndarray,
) -> None:
    """Drop the pairs that can lead to another state with no `exits` left, until none does."""
    count = 0
    for state in range(len(exits)):
        if exits[state] == 0:
            stuck[count] = state
            count += 1
    while count > 0:
        count -= 1
        state = stuck[count]
        for index in range(first_arrival[state], first_arrival[state + 1]):
            pair = arrival[index]
            if inside[pair] and owner[pair] != state:
                inside[pair] = False
                exits[owner[pair]] -= 1
                if exits[owner[pair]] == 0:
                    stuck[count] = owner[pair]
                    count += 1
