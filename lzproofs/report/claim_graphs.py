"""A small graph for each main result, of the claims that it rests on most directly."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
import pygraphviz

from lzproofs.report.diagrams import FILLS, anchor, label, new_graph, save

Data = dict[str, Any]

MAX_BOXES = 10  # unless the result itself uses more
LINE = 18  # characters
# Graphviz measures text in other fonts than a browser shows, so we size the boxes, in points.
TYPE = {"fontname": "Courier,monospace", "fontsize": 10}
LETTER, LEADING, PADDING = 6.1, 12, 10
FALSE_FILL = "#f6c9a8"
ORANGE, BLUE = "#D55E00", "#0072B2"
ARROWS: dict[
    tuple[bool, bool], Data
] = {  # by whether the printed proof and the repaired one use the lemma
    (True, True): {},
    (True, False): {"color": ORANGE, "style": "dashed"},
    (False, True): {"color": BLUE, "penwidth": 1.6},
}


@dataclass
class Uses:
    """The claims, with arrows from a lemma to its uses. A false claim and its repair are one."""

    claims: dict[str, Data]
    repairs: dict[str, Data]
    graph: nx.DiGraph
    results: list[str]

    @classmethod
    def of(cls, data: Data) -> "Uses":
        claims = {claim["id"]: claim for claim in data["claims"]}
        repairs = {x["replaces"]: x for x in claims.values() if x.get("replaces") in claims}
        original = {repair["id"]: id for id, repair in repairs.items()}
        graph = nx.DiGraph()
        for proof in ("printed", "repaired"):
            for edge in data.get(proof, ()):
                used, user = (original.get(id, id) for id in edge)
                if used != user and not (proof == "printed" and edge[1] in original):
                    graph.add_edge(used, user, **{proof: True})
        last = [id for id in graph if not graph.out_degree(id)]
        main = [id for id in data.get("main_results", last) if id in graph and graph.in_degree(id)]
        return cls(claims, repairs, graph, main)

    def beneath(self, result: str) -> nx.DiGraph:
        """The nearest claims, as many as fit, down to the other main results."""
        shown, pending = nx.DiGraph(), [result]
        for id in pending:
            new = [used for used in self.graph.predecessors(id) if used not in shown]
            if id == result or (id not in self.results and len(shown) + len(new) <= MAX_BOXES):
                shown.add_edges_from(self.graph.in_edges(id, data=True))
                pending += new
        return shown

    def draw(self, result: str, drawing: pygraphviz.AGraph) -> None:
        shown = self.beneath(result)
        names = {id: drawing.number_of_nodes() + place for place, id in enumerate(shown)}
        for id, name in names.items():
            hidden = self.graph.in_degree(id) - shown.in_degree(id)
            drawing.add_node(name, **self._box(id, hidden), penwidth=2 if id == result else 1)
        for used, user, proofs in shown.edges(data=True):
            if not all(_implied(shown, (used, user), proof) for proof in proofs):
                look = ARROWS["printed" in proofs, "repaired" in proofs]
                drawing.add_edge(names[used], names[user], **look)

    def _box(self, id: str, hidden: int) -> Data:
        verdicts = [self.claims.get(id, {}).get("verdict", "unknown")]
        verdicts += [self.repairs[id]["verdict"]] if id in self.repairs else []
        lines = _wrapped(id)
        lines += [" → ".join(verdicts), *[f"uses {hidden} more"] * bool(hidden)]
        own_graph = hidden and id in self.results
        return TYPE | {
            "label": label(*lines),
            "fixedsize": True,
            "width": (LETTER * max(map(_columns, lines)) + PADDING) / 72,
            "height": (LEADING * len(lines) + PADDING) / 72,
            "fillcolor": FILLS.get(verdicts[-1], FALSE_FILL),
            "color": "black" if verdicts[0] in FILLS else ORANGE,
            "href": f"#{'graph-' * bool(own_graph)}{anchor(id)}",
            "tooltip": anchor(id).removeprefix("claim-"),
        }


def _implied(shown: nx.DiGraph, arrow: tuple[str, str], proof: str) -> bool:
    """Whether that proof also has a longer path between the arrow's ends."""
    others = nx.subgraph_view(shown, filter_edge=lambda *x: x != arrow and proof in shown.edges[x])
    return bool(nx.has_path(others, *arrow))


def _wrapped(id: str) -> list[str]:
    """In lines that end at a hyphen, a full stop or a space where they can."""
    lines = [""]
    for word in re.findall(rf"[^-. ]{{1,{LINE}}}[-. ]?|.", id):
        lines += [""] * (len(lines[-1] + word) > LINE and bool(lines[-1]))
        lines[-1] += word
    return lines


def _columns(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line)


def _drawn(uses: Uses, results: list[str], **layout: Any) -> pygraphviz.AGraph:
    drawing = new_graph(nodesep=0.12, ranksep=0.3, **layout)
    for result in results:
        uses.draw(result, drawing)
    return drawing


def drawings(data: Data) -> dict[str, str]:
    """Each main result's graph as SVG, across or down the page, whichever is narrower."""
    uses, found = Uses.of(data), {}
    for result in uses.results:
        both = [
            _drawn(uses, [result], rankdir=way, id=way + anchor(result)) for way in ("LR", "TB")
        ]
        for drawing in both:
            drawing.layout("dot")
        narrower = min(both, key=lambda drawing: float(drawing.graph_attr["bb"].split(",")[2]))
        text = narrower.draw(format="svg").decode()
        found[result] = text[text.index("<svg") :]
    return found


def claim_graph(data: Data, paths: list[Path]) -> pd.DataFrame:
    """All those graphs on one sheet, and the table of every use."""
    uses = Uses.of(data)
    save(_drawn(uses, uses.results, rankdir="LR", pack=24, packmode="array_c2"), paths)
    return pd.DataFrame(
        {"lemma": used, "used by": user} | {x: x in proofs for x in ("printed", "repaired")}
        for used, user, proofs in uses.graph.edges(data=True)
    )
