"""The end components and communication class of an MDP (Puterman, 1994, §8.3).

An *end component* is a set of states in which some policy can stay for ever and visit them all.
An MDP is *weakly communicating* if it has one maximal end component, and *communicating* if that
holds every state.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from lzproofs.mdp.graphs import end_components
from lzproofs.mdp.model import MDP


class Kind(StrEnum):
    COMMUNICATING = "communicating"
    WEAKLY_COMMUNICATING = "weakly communicating"
    NEITHER = "neither"


@dataclass(frozen=True, eq=False)
class Structure:
    """The maximal end components, as arrays of states, and the states that every policy leaves."""

    kind: Kind
    end_components: list[np.ndarray]
    transient: np.ndarray


def structure(mdp: MDP) -> Structure:
    component, inside = end_components(mdp.rows, np.ones(len(mdp.reward), bool))
    lasting = np.logical_or.reduceat(inside, mdp.first_pair[:-1])
    states, transient = np.flatnonzero(lasting), np.flatnonzero(~lasting)
    states = states[component[states].argsort(kind="stable")]
    groups = np.split(states, np.flatnonzero(np.diff(component[states])) + 1)
    kind = Kind.WEAKLY_COMMUNICATING if len(transient) else Kind.COMMUNICATING
    return Structure(Kind.NEITHER if len(groups) > 1 else kind, sorted(groups, key=min), transient)
