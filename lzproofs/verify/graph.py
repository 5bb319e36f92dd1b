"""The dependency graph of a set of claims.

A claim's own verdict says what its checks found. Its inherited verdict is the weakest among it and
all that its proof uses, so it speaks of the proof: a true claim can inherit `refuted`. The
repaired proof is the printed one with each false claim's repair in its place.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import networkx as nx

from lzproofs.errors import InputError, unknown_name
from lzproofs.verify.claims import Claim
from lzproofs.verify.result import Verdict


@dataclass(frozen=True)
class Break:
    """How a false claim reaches a conclusion."""

    printed: tuple[str, ...]  # ids, from the false claim to the conclusion
    repaired: tuple[str, ...]  # the same way through the repairs; empty if it stays broken


class ClaimGraph:
    """`printed` and `repaired` are networkx graphs of ids, with edges from a lemma to its uses."""

    def __init__(self, claims: Iterable[Claim], verdicts: Mapping[str, Verdict] | None = None):
        self.claims = {claim.id: claim for claim in claims}
        self.verdicts = dict(verdicts or {})
        self._repairs = {claim.repairs: id for id, claim in self.claims.items() if claim.repairs}
        self.printed, self.repaired = nx.DiGraph(), nx.DiGraph()
        for id, claim in self.claims.items():
            self.printed.add_node(id)
            self.printed.add_edges_from((used, id) for used in claim.depends)
            if self.repair_of(id) == id:
                self.repaired.add_node(id)
                for used in claim.depends:
                    self.repaired.add_edge(
                        used if used == claim.repairs else self.repair_of(used), id
                    )
        for graph in (self.printed, self.repaired):
            if not nx.is_directed_acyclic_graph(graph):
                cycle = [id for id, _ in nx.find_cycle(graph)]
                raise InputError(f"the proof is circular: {' → '.join([*cycle, cycle[0]])}")

    def own(self, id: str) -> Verdict:
        """The claim's own verdict; `unknown` if it was not checked."""
        return self.verdicts.get(self._known(id), Verdict.UNKNOWN)

    def inherited(self, id: str, *, repaired: bool = False) -> Verdict:
        graph, end = (self.repaired, self.repair_of(id)) if repaired else (self.printed, id)
        used = nx.ancestors(graph, self._known(end)) | {end}
        return min(map(self.own, used), key=lambda verdict: verdict.strength)

    def repair_of(self, id: str) -> str:
        """The claim that stands for `id` in the repaired proof: itself, unless it needs repair."""
        sound = id in self.verdicts and self.verdicts[id].holds
        return id if sound else self._repairs.get(id, id)

    def uses(self, id: str) -> list[str]:
        """All that the printed proof of `id` rests on, foundations first."""
        return self._in_order(nx.ancestors(self.printed, self._known(id)))

    def resting_on(self, id: str) -> list[str]:
        """All that rests on `id`, in the printed or the repaired proof, nearest first."""
        graphs = [graph for graph in (self.printed, self.repaired) if self._known(id) in graph]
        return self._in_order({above for graph in graphs for above in nx.descendants(graph, id)})

    def links_of(self, id: str) -> list[str]:
        """The claim itself, or else the links `id.1`, `id.2` and so on of a paper's chain."""
        links = [each for each in self.claims if re.fullmatch(rf"{re.escape(id)}\.\d+", each)]
        return links if links and id not in self.printed else [id]

    def unchecked(self, id: str) -> list[str]:
        """What `id` rests on that has no verdict here."""
        return [used for used in self.uses(id) if used not in self.verdicts]

    def conclusions(self) -> list[str]:
        """The claims that use others, and on which nothing rests."""
        return [id for id in self.claims if self.uses(id) and not self.resting_on(id)]

    def breaks(self, id: str) -> list[Break]:
        """A shortest path to `id` from each false claim beneath it, beside the repaired path."""
        false = [used for used in self.uses(id) if self.own(used).fails]
        paths = [tuple(nx.shortest_path(self.printed, used, id)) for used in false]
        return [Break(path, self._mended(path)) for path in paths]

    def _mended(self, path: tuple[str, ...]) -> tuple[str, ...]:
        """The repaired path from the first claim on `path` that the repaired proof still needs."""
        end = self.repair_of(path[-1])
        start = next(id for id in map(self.repair_of, path) if nx.has_path(self.repaired, id, end))
        mended = tuple(nx.shortest_path(self.repaired, start, end))
        return () if any(self.own(id).fails for id in mended) else mended

    def _in_order(self, ids: set[str]) -> list[str]:
        return [id for id in nx.topological_sort(self.printed) if id in ids]

    def _known(self, id: str) -> str:
        if id not in self.printed:
            raise unknown_name("claim", id, self.printed)
        return id

    def __repr__(self) -> str:
        return f"<ClaimGraph of {len(self.claims)} claims and {self.printed.size()} dependencies>"
