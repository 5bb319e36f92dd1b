"""What a search for a proof returns."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from lzproofs.verify.language import Statement
from lzproofs.verify.result import Result, Step, Verdict

if TYPE_CHECKING:
    from lzproofs.verify.exposition.outline import ProofLine
    from lzproofs.verify.provers.search import Tree


@dataclass(frozen=True)
class Application:
    """One use of a rule. Each of `queries` is an unsatisfiable SMT-LIB script."""

    rule: str
    queries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proof:
    """A proof as the search found it, before the kernel has seen it."""

    statement: Statement
    steps: tuple[Application, ...]
    outline: "tuple[ProofLine, ...]"

    @property
    def queries(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(query for step in self.steps for query in step.queries))

    def sentences(self) -> tuple[Step, ...]:
        from lzproofs.verify.exposition.prose import Narrator  # It builds on the provers.

        return Narrator(self.statement).steps(self.outline)

    def text(self) -> str:
        return Result(Verdict.PROVED, steps=self.sentences()).proof_text()

    def latex(self) -> str:
        return Result(Verdict.PROVED, steps=self.sentences()).proof_latex()


@dataclass(frozen=True)
class Attempt:
    """A proof, or the subgoal left open. `candidates` are solver models, not yet confirmed.

    `exhausted` says that no proof was found because none was left to try, and not for want of time.
    """

    proof: Proof | None
    open_goal: str | None = None
    candidates: tuple[dict[str, Fraction], ...] = ()
    tree: "Tree | None" = None
    exhausted: bool = False
