"""Following a claim's written proof. If that fails, the claim is decided as any other."""

from contextlib import suppress
from dataclasses import replace

from flint import ctx

from lzproofs.errors import InputError
from lzproofs.verify.formula.certifying import Outlined
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.typed.searches import searches
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement, parse
from lzproofs.verify.methods.written import WrittenProof
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.structured import holds
from lzproofs.verify.provers.structured.scripts import LineFailed
from lzproofs.verify.provers.written.claim_scripts import script_for
from lzproofs.verify.provers.written.examples import given_outright, met_at, weakened
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.result import Result, Verdict


def followed(statement: Statement, proof: WrittenProof, clock: Clock) -> Result:
    """`proved`, or else `unknown` with the line at which the proof stopped."""
    meant = meaning(statement)
    try:
        with ctx.workprec(BITS):
            script = replace(script_for(statement, proof.where, proof.lemmas), watched=proof.traced)
            theorem, outline = holds(statement, meant, clock.deadline, (script, proof.lines))
            inside = _example(statement, proof, clock)
    except LineFailed as cause:
        return Result(Verdict.UNKNOWN, f"the written proof stops {cause}")
    except Refused as cause:
        return Result(Verdict.UNKNOWN, "the written proof leaves a goal open", subgoal=str(cause))
    if not inside:
        reason = "it follows from the hypotheses, but no point that meets them was found"
        return Result(Verdict.UNKNOWN, f"{reason}; give an example of one")
    derived = {"holds": theorem, "inhabited": inside.theorem}, inside.witnesses
    return Result(Verdict.PROVED, sketch=Outlined(lambda *_: derived, outline))


def _example(statement: Statement, proof: WrittenProof, clock: Clock) -> Found | None:
    narrow = parse(proof.claim, (*proof.where, *proof.example)) if proof.example else statement
    meant, narrowly = meaning(statement), meaning(narrow)
    if (meant.variables, meant.sequences) != (narrowly.variables, narrowly.sequences):
        raise InputError("an example may add only hypotheses, and must declare nothing")
    if proof.example and (point := given_outright(narrowly, meant)):
        with suppress(Refused, OutOfTime):
            return Found("inhabited", met_at(meant, point, clock.part(0.6).deadline), point[1])
    for search in searches(narrow):
        with suppress(Refused, OutOfTime):
            if found := search.find(narrow, narrowly, "inhabited", clock.part(0.6).deadline):
                return replace(found, theorem=weakened(found.theorem, narrowly, meant))
    return None
