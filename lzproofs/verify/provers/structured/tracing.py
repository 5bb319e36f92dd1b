"""Showing the search to the author of a lemma's proof."""

from typing import TYPE_CHECKING

from lzproofs.verify.language.tree import Node
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text

if TYPE_CHECKING:
    from lzproofs.verify.provers.structured.knowledge import Knowledge

MAX_WIDTH = 400


def shown(node: Node) -> str:
    text = typed_text(as_written(node))
    return text if len(text) <= MAX_WIDTH else text[:MAX_WIDTH] + "..."


def trace(known: "Knowledge", event: str, node: Node, cause: object = None) -> None:
    if known.run.trace:
        why = "" if cause is None else f"  <- {cause}"
        print(f"{' ' * len(known.run.stack)}{event}: {shown(node)}{why}")
