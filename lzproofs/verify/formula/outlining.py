"""A certificate's outline: writing it with the proof, and printing the proof from it."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lzproofs.verify.exposition.outline import Phrase, ProofLine, outline
from lzproofs.verify.exposition.prose import Narrator
from lzproofs.verify.exposition.storing import restored, stored
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation.export import Writer
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.result import Step

if TYPE_CHECKING:
    from lzproofs.verify.provers.search import Tree


def outline_of(source: "Tree | str | tuple[ProofLine, ...]", writer: Writer) -> dict[str, Any]:
    """From the search's tree, once its theorems are written; from lines; or from a sentence."""
    if isinstance(source, str):
        return stored([ProofLine(0, Phrase(source))], {})
    if isinstance(source, tuple):
        return stored(source, writer.positions)
    theorems = source.goal.facts.session.theorems

    def theorem_of(goal: Goal) -> Theorem | None:
        return theorems[goal] if theorems.get(goal) in writer.positions else None

    return stored(outline(source, theorem_of), writer.positions)


def _narrator(statement: Statement) -> Narrator:
    if not is_typed(statement):
        return Narrator(statement)
    from lzproofs.verify.exposition.typed_prose import TypedNarrator

    return TypedNarrator(statement)


def printed(statement: Statement, evidence: dict[str, Any], replay: Replay) -> tuple[Step, ...]:
    """The proof that the outline tells. There is none if that is missing or damaged."""
    with suppress(Exception):  # It may be a stranger's, and must never cost the verdict.
        return _narrator(statement).steps(restored(evidence.get("outline"), replay))
    return ()


def summary(statement: Statement, replay: Replay) -> tuple[Step, ...]:
    """What can be said of a proof that has no outline."""
    reason = Phrase(f"by the {len(replay.theorems):,} steps of the stored certificate")
    if limit := statement.limit:
        side = {1: " from above", -1: " from below", 0: ""}[limit.side]
        words = f"{reason.words}, which compares rates of growth as {{}} tends to {{}}{side}"
        reason = Phrase(words, (t.Var(limit.variable), limit.target))
    return _narrator(statement).steps([ProofLine(0, reason)])
