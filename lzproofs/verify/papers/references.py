r"""What rests on what, from the `\ref`s in a paper's proofs."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import networkx as nx

from lzproofs.verify.papers.chain_links import ChainLink, labels_of
from lzproofs.verify.papers.document import Block, Display, Document

Node: TypeAlias = str | Block  # a link's id, a result or a proof


class References:
    """A graph with an edge from what is used to what uses it.

    A result stands on the links that state it, and those stand on its proof. A proof stands on its
    own links and on all that it refers to. A reference that would close a circle is only a mention.
    """

    def __init__(self, document: Document, links: Mapping[str, tuple[Display, ChainLink]]) -> None:
        self.graph = nx.DiGraph()
        self.graph.add_nodes_from(links)
        self.within: dict[Block | Display, list[str]] = {}
        for id, (display, _) in links.items():
            self.within.setdefault(display, []).append(id)
            if owner := display.block.owner:
                self.within.setdefault(owner, []).append(id)
                self.graph.add_edge(id, owner)
        self.targets = self._targets(document, links)
        proofs = [each for each in document.blocks if each.is_proof]
        for proof in proofs:
            for proved in self._proved(proof):
                stated: list[Node] = [*self._links([proved])]
                self._add((proof, each) for each in stated or [proved])
        self.order = {x: at for at, x in enumerate((*document.blocks, *links))}
        cited: list[tuple[Node, Node]] = [
            (used, id)
            for id, (display, link) in links.items()
            for used in self.cited((*link.references, *self._in_prose(display)))
        ]
        cited += [(used, proof) for proof in proofs for used in self.cited(proof.references)]

        def start(node: Node) -> int:
            """Where its result is stated, since the proof may come much later."""
            owner = links[node][0].block.owner if isinstance(node, str) else node
            proved = self._proved(owner) if owner and owner.is_proof else []
            first = next(iter(proved), node)
            return links[first][0].position if isinstance(first, str) else first.start

        self._add(sorted(cited, key=lambda edge: start(edge[0]) > start(edge[1])))

    @staticmethod
    def _in_prose(display: Display) -> list[str]:
        """A result's own statement may mention another without using it."""
        return [] if (owner := display.block.owner) and owner.kind else display.references

    def _targets(
        self, document: Document, links: Mapping[str, tuple[Display, ChainLink]]
    ) -> dict[str, list[Node]]:
        targets: dict[str, list[Node]] = {}
        for display in document.displays:
            own, owner = self.within.get(display, []), display.block.owner
            labels = labels_of(display)
            for label in labels:
                chain = [id for id in own if links[id][1].label == label]
                row = [id for id in own if links[id][1].row_label == label]
                stated = [owner] if owner and owner.kind else []
                targets[label] = [*(chain or row or own or stated)]
        for label, block in document.labelled.items():
            inside = [id for id, (x, _) in links.items() if block in x.block.outwards()]
            targets[label] = [block] if block.kind else [*inside] if block.label == label else []
        return targets

    def _proved(self, proof: Block) -> list[Node]:
        if isinstance(proof.proves, str):
            return self.targets.get(proof.proves, [])
        outer = proof.parent.owner if proof.parent else None
        return [each] if (each := proof.proves or outer) else []

    def _add(self, edges: Iterable[tuple[Node, Node]]) -> None:
        for used, user in edges:
            self.graph.add_nodes_from((used, user))
            if not nx.has_path(self.graph, user, used):
                self.graph.add_edge(used, user)

    def cited(self, labels: Iterable[str]) -> list[Node]:
        return list(dict.fromkeys(x for label in labels for x in self.targets.get(label, ())))

    def stated(self, label: str) -> list[str]:
        return self._links(self.cited([label]))

    def add_use(self, used: str, user: str) -> bool:
        """Record a use that a hint asks for, unless it would close a circle."""
        self._add([(used, user)])
        return bool(self.graph.has_edge(used, user))

    def _links(self, nodes: Iterable[Node]) -> list[str]:
        return [y for x in nodes for y in ([x] if isinstance(x, str) else self.within.get(x, []))]

    def lemmas(self, id: str) -> list[str]:
        """The links that this one cites, or that state a result which it cites."""
        return self._links(x for x in self.graph.pred[id] if isinstance(x, str) or not x.is_proof)

    def depends(self, id: str) -> list[str]:
        """The nearest links beneath this one, through whatever has no mark."""
        found, seen, pending = [], set[Node](), list(self.graph.pred[id])
        for node in pending:
            if node not in seen:
                seen.add(node)
                found += [node] if isinstance(node, str) else []
                pending += [] if isinstance(node, str) else self.graph.pred[node]
        return sorted(found, key=self.order.__getitem__)

    def results_on(self, id: str) -> list[Block]:
        """The theorems and lemmas that rest on this link, marked or not, in the paper's order."""
        above = nx.descendants(self.graph, id)
        return sorted(
            (x for x in above if isinstance(x, Block) and x.kind), key=self.order.__getitem__
        )
