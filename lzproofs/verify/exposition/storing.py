"""An outline as part of a certificate's evidence. The kernel never reads it.

`lines` gives each line's depth, reason, lead, theorem and values. A theorem is a position in the
proof's `steps`, or null. The other trees are positions in the outline's own `terms`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from lzproofs.verify.exposition.outline import MAX_LINES, Phrase, ProofLine, Values
from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.theorems import Theorem, require
from lzproofs.verify.language.tree import Node
from lzproofs.verify.provers.derivation.export import Writer

MAX_WORDS = 200  # characters in a phrase


def stored(lines: Iterable[ProofLine], positions: Mapping[Any, int]) -> dict[str, Any]:
    writer, rows = Writer(), []
    for line in lines:
        reason, lead, values = map(writer.value, (line.reason, line.lead, line.values))
        rows.append([line.depth, reason, lead, positions.get(line.theorem), values])
    return {"terms": writer.terms, "lines": rows}


def restored(outline: Any, proof: Replay) -> list[ProofLine]:
    """Raises `Refused` unless it is an outline of this proof."""
    require(type(outline) is dict and type(outline.get("lines")) is list, "it has no outline")
    require(0 < len(outline["lines"]) <= MAX_LINES, "its outline is empty or too long")
    own = Replay(outline.get("terms"), [], 0)

    def phrase(entry: Any) -> Phrase:
        require(type(entry) is list and len(entry) == 2, "a phrase is malformed")
        words, mentions = entry[0], own.read(entry[1], tuple[Node, ...])
        require(type(words) is str and len(words) <= MAX_WORDS, "a phrase is malformed")
        require(words.isprintable() and words.count("{}") == len(mentions), "a phrase is malformed")
        return Phrase(words, mentions)

    def line(entry: Any) -> ProofLine:
        require(type(entry) is list and len(entry) == 5, "a line is malformed")
        depth, reason, lead, position, values = entry
        require(type(depth) is int and 0 <= depth <= MAX_LINES, "a depth is malformed")
        theorem = None if position is None else proof.read(position, Theorem)
        return ProofLine(depth, phrase(reason), phrase(lead), theorem, own.read(values, Values))

    return list(map(line, outline["lines"]))
