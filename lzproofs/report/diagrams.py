"""Drawing with Graphviz, and the figure of the parsing tree."""

import re
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import pygraphviz

from lzproofs.files.output import replacing

Data = dict[str, Any]

FILLS = {"proved": "#a6dcc8", "verified": "#c9e6f5", "supported": "#ffffff", "unknown": "#dddddd"}
FONT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": 11}


def anchor(id: str) -> str:
    """A claim's place in the page. Its id is the user's text, so odd characters are spelled out."""
    return "claim-" + re.sub(r"[^A-Za-z0-9.-]", lambda found: f"_{ord(found[0]):x}_", id)


def label(*lines: str) -> str:
    """Text that Graphviz shows as it is: not as HTML, and with no escapes of its own."""
    printable = ("".join(filter(str.isprintable, line)) for line in lines)
    return r"\n".join(escape(line, quote=False).replace("\\", "\\\\") for line in printable)


def new_graph(**layout: Any) -> pygraphviz.AGraph:
    graph = pygraphviz.AGraph(directed=True, name="figure", bgcolor="white", **layout, **FONT)
    graph.node_attr.update(
        shape="box", style="rounded,filled", height=0.3, margin="0.08,0.03", **FONT
    )
    graph.edge_attr.update(color="#999999", arrowsize=0.6, **FONT)
    return graph


def save(graph: pygraphviz.AGraph, paths: list[Path]) -> None:
    graph.layout("dot")
    for path in paths:
        with replacing(path) as scratch:
            scratch.write_bytes(graph.draw(format=path.suffix.removeprefix(".")))


def parsing_tree(data: Data, paths: list[Path]) -> pd.DataFrame:
    graph = new_graph(nodesep=0.15, ranksep=0.25)
    numbers: dict[tuple[str, ...], int] = {}
    rows = []
    for number, node in enumerate(data["contexts"]):
        pairs = tuple(f"{action}/{response}" for action, response in node["context"])
        visits = [f"n({action}) = {count}" for action, count in node["visits"].items()]
        fill = FILLS["verified"] if node["valid"] else FILLS["supported"]
        graph.add_node(number, label=label(*visits), fillcolor=fill)
        numbers[pairs] = number
        if pairs:
            graph.add_edge(numbers[pairs[:-1]], number, label=label(f" {pairs[-1]}"))
        rows += [
            {"context": " ".join(pairs), "valid": node["valid"], "action": action, "visits": count}
            for action, count in node["visits"].items()
        ]
    save(graph, paths)
    return pd.DataFrame(rows)
