"""Findings, proofs and searches, written up as results."""

from sys import float_info

from flint import arb, ctx, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Evaluator, Point, Undefined, Unsettled
from lzproofs.verify.evaluation.numbers import show
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import Proof
from lzproofs.verify.refuters import Finding, Search
from lzproofs.verify.refuters.roots import Zero
from lzproofs.verify.result import Evidence, Result, Step, Verdict

SIDES_SECONDS = 0.5
MAX_DIGITS = 40


def written(point: Point, statement: Statement | None = None) -> dict[str, str]:
    """Exact strings, in the order in which the statement declares its variables."""
    names = [variable.name for variable in statement.variables] if statement else sorted(point)
    return {name: to_text(x) if isinstance(x := point[name], t.Expr) else str(x) for name in names}


def steps(proof: Proof) -> tuple[Step, ...]:
    return tuple(Step(step.text, step.latex, step.queries, step.depth) for step in proof.steps)


def proved(proof: Proof) -> Result:
    return Result(Verdict.PROVED, steps=steps(proof))


def vacuous(proof: Proof) -> Result:
    return Result(Verdict.ILL_POSED, "nothing meets the hypotheses", steps=steps(proof))


def undefined(finding: Finding) -> Result:
    return Result(Verdict.ILL_POSED, finding.undefined, counterexample=written(finding.point))


def near_zero(zero: Zero, verdict: Verdict, reason: str) -> Result:
    """A finding at a root that has no closed form."""
    place = written(zero.point) | {zero.name: show(arb(zero.point[zero.name]), digits=15)}
    reason += "; a change of sign shows that such a point exists"
    return Result(verdict, reason, counterexample=place)


def found(statement: Statement, finding: Finding) -> Result:
    if finding.undefined:
        return undefined(finding)
    point = written(finding.point, statement)
    evaluator = Evaluator(statement.definitions, cpu_time() + SIDES_SECONDS)
    try:
        failed = _failed_comparison(statement.claim, finding.point, evaluator)
        if failed is None:
            return Result(Verdict.REFUTED, counterexample=point)
        reason = "" if failed is statement.claim else f"{to_text(failed)} is false"
        return Result(Verdict.REFUTED, reason, point, _sides(failed, finding.point, evaluator))
    except (Undefined, Unsettled):
        return Result(Verdict.REFUTED, counterexample=point)


def _failed_comparison(formula: t.Formula, point: Point, evaluator: Evaluator) -> t.Compare | None:
    if isinstance(formula, t.Implies):
        return _failed_comparison(formula.conclusion, point, evaluator)
    if isinstance(formula, t.And):
        failed = next(part for part in formula.parts if not evaluator.holds(part, point))
        return _failed_comparison(failed, point, evaluator)
    return formula if isinstance(formula, t.Compare) else None


def _sides(comparison: t.Compare, point: Point, evaluator: Evaluator) -> tuple[str, str]:
    """With enough digits to tell them apart, if they differ."""
    left, right = (evaluator.value(side, point) for side in (comparison.left, comparison.right))
    gap = abs(arb(evaluator.value(comparison.left - comparison.right, point, bits=4)))
    digits = 6
    if gap > 0 and arb(left).is_finite() and left != 0:
        with ctx.workprec(64):
            closeness = float((abs(arb(left)).upper() / gap.lower()).log() / arb(10).log())
        digits = max(digits, int(min(MAX_DIGITS, max(0, closeness) + 3)))
    if digits > 14:
        left, right = (
            evaluator.value(s, point, 4 * digits) for s in (comparison.left, comparison.right)
        )
    return show(left, digits), show(right, digits)


def tested(search: Search, subgoal: str = "", reason: str = "") -> Result:
    """`supported`, if the search reached the domain at all."""
    probe = search.probe
    if not probe.count:
        cause = "no point that meets the hypotheses was found"
        if probe.witness is not None:
            cause = "it could not be evaluated precisely enough in the time allowed"
        return Result(Verdict.UNKNOWN, reason or cause, subgoal=subgoal)
    extent = ", ".join(
        f"{variable.name} from {_short(ends[0])} to {_short(ends[1])}"
        for variable in search.statement.variables
        if (ends := search.extent.get(variable.name))
    )
    evidence = Evidence(extent, probe.count)
    if probe.tightest and search.space.variables:
        margin = min(probe.tightest.slack.absolute, float_info.max)
        place = {
            n: _short(x) if type(x) is fmpq else to_text(x) for n, x in probe.tightest.point.items()
        }
        evidence = Evidence(extent, probe.count, margin, place)
    return Result(Verdict.SUPPORTED, reason, evidence=evidence, subgoal=subgoal)


def _short(x: fmpq) -> str:
    return str(x) if x.height_bits() <= 24 else show(arb(x), digits=4).removeprefix("≈ ")
