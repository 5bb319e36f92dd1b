"""The sources of leads and the tactics, each with the least depth at which it is used.

A *source* is given a question and its newest terms, and yields leads; those of an *unfolding* do
not start a new generation. An *opener* is given some
knowledge, a formula and a depth before any question is asked, and a *closer* is given a question
that its leads did not settle. Each returns a theorem, or None, or raises `Refused`.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module

UNFOLDINGS = (
    ("rewriting.values", 1),
    ("iterates.distances", 1),
    ("maxima.maxima", 0),
    ("grams.bounds", 1),
    ("citations.translations", 1),
    ("distributions.masses.first_outcomes", 1),
)
SOURCES = (
    ("rewriting.definitions", 0),
    ("sums.signs", 0),
    ("powers.powers", 0),
    ("shapes.averaged", 1),
    ("shapes.shrunk", 1),
    ("shapes.parts", 1),
    ("iterates.contracting", 1),
    ("iterates.drifting", 1),
    ("iterates.descending", 1),
    ("iterates.stepping", 1),
    ("citations.lemmas", 0),
    ("chance.moments.signs", 0),
    ("chance.named.values", 0),
    ("chance.conditioning.equal_means", 1),
    ("chance.exponentials.variances", 1),
    ("distributions.divergences.bounds", 1),
    ("distributions.exponential_weights.regrets", 1),
    ("rewriting.equations", 1),
    ("products.cancellations", 1),
    ("grams.projections", 1),
    ("summands.totals", 1),
    ("summands.weighted", 1),
    ("summands.by_lemmas", 2),
)
OPENERS = (
    ("existence.has_a_value", 0),
    ("chance.finiteness.has_a_value", 0),
    ("existence.guarded", 0),
    ("analysis.entry.opener", 0),
    ("inducting.along_a_sequence", 2),
    ("evident.by_a_compound_clause", 0),
    ("balancing.by_averages", 1),
    ("products.identities", 1),
    ("connectives.connectives", 0),
    ("chance.finiteness.of_an_indicator", 0),
    ("evident.by_plain_facts", 0),
    ("evident.by_a_clause", 0),
    ("evident.by_equal_indices", 0),
    ("chance.conditioning.on_outcomes", 0),
    ("chance.tails.tail", 1),
    ("grams.with_closed_forms", 0),
    ("definite.by_construction", 0),
    ("potentials.by_potential", 1),
    ("eigenvectors.by_rayleigh", 1),
    ("chance.exponentials.above_a_mean", 1),
    ("evident.by_signs", 0),
    ("distributions.masses.without_totals", 1),
)
CLOSERS = (
    ("connectives.predicate", 0),
    ("chance.named.by_values", 1),
    ("chance.comparing.pointwise", 1),
    ("chance.moments.localised", 1),
    ("inducting.invariant", 1),
    ("maxima.below_each", 1),
    ("distributions.tangents.tangent", 1),
    ("eigenvectors.by_forms", 1),
    ("bounding.by_a_shorter_goal", 1),
    ("scalars.at_once", 1),
    ("termwise.termwise", 0),
    ("scalars.by_scalar_provers", 1),
    ("analysis.entry.closer", 2),
    ("connectives.chosen", 1),
    ("connectives.cases", 2),
    ("bounding.by_a_bound", 2),
    ("inducting.induction", 2),
)


@cache
def _loaded(entries: tuple[tuple[str, int], ...], depth: int) -> list[Callable]:
    places = (entry.rsplit(".", 1) for entry, least in entries if least <= depth)
    return [getattr(import_module(f"{__package__}.{file}"), name) for file, name in places]


def unfoldings(depth: int) -> list[Callable]:
    return _loaded(UNFOLDINGS, depth)


def sources(depth: int) -> list[Callable]:
    return _loaded(SOURCES, depth)


def openers(depth: int) -> list[Callable]:
    return _loaded(OPENERS, depth)


def closers(depth: int) -> list[Callable]:
    return _loaded(CLOSERS, depth)
