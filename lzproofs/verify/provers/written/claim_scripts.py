"""Reading the lines of a claim's written proof, in the claim's own names."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import closed
from lzproofs.verify.language.parser import split_lines
from lzproofs.verify.language.typed.builder import TypedBuilder
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.structured.scripts import Script
from lzproofs.verify.provers.written.lemma_files import read_lemmas


@dataclass(frozen=True)
class _ClaimScript(Script):
    """A claim's recursive definitions take its variables as further arguments."""

    statement: Statement | None = None

    def resolved(self, node: t.N) -> t.N:
        if self.statement and self.statement.definitions:
            node = cast(t.N, closed(replace(self.statement, claim=cast(t.Formula, node))).claim)
        return super().resolved(node)


def script_for(statement: Statement, where: tuple[str, ...], lemmas: tuple[Path, ...]) -> Script:
    """It reads lines in the claim's own names."""
    lines = [x for x in split_lines(where) if x.partition(":")[0].strip() not in TypedBuilder.hints]
    notation = Notation(lines, recursions=True)
    return _ClaimScript(notation, lemmas=read_lemmas(lemmas), statement=statement)
