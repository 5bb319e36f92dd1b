"""A claim's written proof, and its example of a point that meets the hypotheses."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import closed
from lzproofs.verify.language.parser import split_lines
from lzproofs.verify.language.typed.builder import TypedBuilder
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.derivation import inference as infer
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


def weakened(theorem: Theorem, narrow: Meaning, meant: Meaning) -> Theorem:
    """That the hypotheses can be met, since they can together with further ones."""
    goal = meant.obligation("inhabited")
    if not meant.variables:
        return infer.tautology(goal, theorem)
    nowhere, narrowly = (
        cast(t.ForAll, cast(t.Not, t.conjuncts(each.obligation("inhabited"))[-1]).part)
        for each in (meant, narrow)
    )
    there = infer.at(logic.assume(nowhere), *(t.Var(each.name) for each in meant.variables))
    sorts = (logic.assume(whole(t.Var(each.name))) for each in meant.variables if each.integer)
    never = logic.generalise(infer.tautology(narrowly.body, there, *sorts), narrowly.variables)
    return infer.tautology(goal, theorem, infer.given(never, [nowhere]))
