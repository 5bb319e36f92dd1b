"""The gate between the search and a verdict: what the search found is put to the kernel.

A search returns a result with a *sketch*, which makes the theorems that its verdict needs. They are
written down, and the kernel replays what was written, exactly as it would a stranger's certificate.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify.certificates.format import FORMAT
from lzproofs.verify.formula.outlining import outline_of, printed
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.replay import check
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.provers.derivation import conclusions
from lzproofs.verify.provers.derivation.conclusions import Witness
from lzproofs.verify.provers.derivation.export import Writer, evidence
from lzproofs.verify.provers.derivation.links import certify
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.result import Result

if TYPE_CHECKING:
    from lzproofs.verify.exposition.outline import ProofLine
    from lzproofs.verify.provers.search import Tree

Derived = tuple[dict[str, Theorem], tuple[Lambda, ...]]
"""The theorems, by the names of their obligations, and the sequences that they choose."""
Sketch = Callable[[Meaning, float], Derived]
"""It is given what the statement means, and a deadline."""
Box = Mapping[str, tuple[int, int]]

LEAST_SECONDS = 0.5


@dataclass(frozen=True)
class Outlined:
    """A sketch, with the search's tree, lines or one sentence, from which its proof is printed."""

    sketch: Sketch
    source: "Tree | str | tuple[ProofLine, ...]"

    def __call__(self, meant: Meaning, deadline: float) -> Derived:
        return self.sketch(meant, deadline)


def certified(statement: Statement, result: Result, seconds: float) -> Result:
    """The result with its certificate, or with the reason why it has none."""
    if result.certificate or not result.verdict.is_certifiable:
        return result
    seconds = max(seconds, LEAST_SECONDS)
    try:
        if not result.sketch:
            raise Refused("the method that decided it keeps no evidence")
        with ctx.workprec(BITS):
            theorems, sequences = result.sketch(meaning(statement), cpu_time() + seconds)
            written = evidence(theorems, sequences, writer := Writer())
        replay = check(statement, result.verdict, written, seconds)
    except OutOfTime:
        return replace(result, sketch=None, uncertified="the time ran out")
    except Exception as error:  # A fault outside the kernel is shown, and costs only the evidence.
        cause = str(error) if isinstance(error, Refused) else repr(error)
        return replace(result, sketch=None, uncertified=cause)
    if isinstance(result.sketch, Outlined):
        written["outline"] = outline_of(result.sketch.source, writer)
        result = replace(result, steps=printed(statement, written, replay) or result.steps)
    certificate = {"format": FORMAT, "verdict": result.verdict.value, "evidence": written}
    return replace(result, sketch=None, certificate=certificate, axioms=tuple(replay.axioms))


def of_point(obligation: str, witness: Witness) -> Sketch:
    """For `fails`, `undefined` or `inhabited`."""

    def sketch(meant: Meaning, deadline: float) -> Derived:
        theorem = conclusions.at_witness(meant, obligation, witness, deadline)
        return {obligation: theorem}, witness.sequences

    return sketch


def of_proof(tree: "Tree", witness: Witness) -> Sketch:
    def sketch(meant: Meaning, deadline: float) -> Derived:
        tree.goal.facts.session.deadline = deadline
        found, sequences = of_point("inhabited", witness)(meant, deadline)
        return {"holds": conclusions.by_tree(meant, tree)} | found, sequences

    return sketch


def of_contradiction(tree: "Tree") -> Sketch:
    """The tree proves `FALSE` from the hypotheses."""

    def sketch(meant: Meaning, deadline: float) -> Derived:
        session = tree.goal.facts.session
        session.deadline = deadline
        return {"vacuous": conclusions.vacuous(meant, session, lambda s: s.use(certify(tree)))}, ()

    return sketch


def of_every_case(box: Box, witness: Witness | None) -> Sketch:
    """The domain lies in the box. With no witness, it is empty."""

    def sketch(meant: Meaning, deadline: float) -> Derived:
        session = Session(deadline, {each.name: each for each in meant.recursions})
        if witness is None:
            return {"vacuous": conclusions.by_no_case(meant, session, box)}, ()
        found, _ = of_point("inhabited", witness)(meant, deadline)
        return {"holds": conclusions.by_every_case(meant, session, box)} | found, ()

    return sketch
