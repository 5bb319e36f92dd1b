"""Findings, proofs and searches, written up as results."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from sys import float_info

from flint import arb, ctx, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Evaluator, Point, Undefined, Unsettled, Value
from lzproofs.verify.evaluation.digits import show
from lzproofs.verify.exposition.folding import Folder
from lzproofs.verify.formula import certifying
from lzproofs.verify.formula.obligations import Obligation
from lzproofs.verify.kernel.balls.computer import CAREFUL
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import Attempt
from lzproofs.verify.provers.derivation.conclusions import Root, Witness
from lzproofs.verify.refuters import Finding, PointSearch
from lzproofs.verify.refuters.roots import Zero
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Evidence, Result, Verdict

SIDES_SECONDS = 0.5  # for more digits, once there are some
MAX_DIGITS = 40
EMPTY = "nothing meets the hypotheses"


def written(point: Point, statement: Statement | None = None) -> dict[str, str]:
    """Exact strings, in the order in which the statement declares its variables."""
    names = [variable.name for variable in statement.variables] if statement else sorted(point)
    return {name: to_text(x) if isinstance(x := point[name], t.Expr) else str(x) for name in names}


def as_text(statement: Statement) -> tuple[str, tuple[str, ...]]:
    """A claim and where lines that say the same, for a statement with no unknown sequence."""
    limit = statement.limit
    typed = (
        v for v in statement.variables if not limit or limit.declared or v.name != limit.variable
    )
    declared = [f"{v.name}: {'int' if v.integer else 'real'}" for v in typed]
    if limit:
        side = {1: "+", -1: "-", 0: ""}[limit.side]
        declared.append(f"{limit.variable} -> {to_text(limit.target)}{side}")
    defined = (
        f"{d.name}({', '.join(d.parameters)}) = {to_text(d.body)}" for d in statement.definitions
    )
    where = (*declared, *defined, *map(to_text, statement.hypotheses))
    return to_text(statement.claim), where


def witness_at(point: Point) -> Witness:
    return Witness(as_trees({name: x for name, x in point.items() if type(x) is not arb}))


def witness_at_root(zero: Zero) -> Witness:
    ends = (t.Num(fraction(each)) for each in zero.ends)
    return replace(witness_at(zero.point), root=Root(zero.name, zero.function, *ends))


def proved(attempt: Attempt, witness: Witness) -> Result:
    """The witness meets the hypotheses."""
    assert attempt.proof and attempt.tree
    sketch = certifying.Outlined(certifying.of_proof(attempt.tree, witness), attempt.tree)
    return Result(Verdict.PROVED, steps=attempt.proof.sentences(), sketch=sketch)


def vacuous(attempt: Attempt) -> Result:
    assert attempt.proof and attempt.tree
    sketch = certifying.Outlined(certifying.of_contradiction(attempt.tree), attempt.tree)
    return Result(Verdict.ILL_POSED, EMPTY, steps=attempt.proof.sentences(), sketch=sketch)


def at_witness(result: Result, witness: Witness) -> Result:
    """A failure, with the point at which the kernel is to confirm it."""
    obligation = "fails" if result.verdict == Verdict.REFUTED else "undefined"
    return replace(result, sketch=certifying.of_point(obligation, witness))


def undefined(finding: Finding) -> Result:
    result = Result(Verdict.ILL_POSED, finding.undefined, counterexample=written(finding.point))
    return at_witness(result, witness_at(finding.point))


def near_zero(zero: Zero, verdict: Verdict, reason: str) -> Result:
    """A finding at a root that has no closed form."""
    place = written(zero.point) | {zero.name: show(zero.ball, digits=15)}
    reason += "; a change of sign shows that such a point exists"
    return at_witness(Result(verdict, reason, counterexample=place), witness_at_root(zero))


def found(statement: Statement, finding: Finding) -> Result:
    if finding.undefined:
        return undefined(finding)
    point = written(finding.point, statement)
    result = at_witness(Result(Verdict.REFUTED, counterexample=point), witness_at(finding.point))
    evaluator = Evaluator(statement.definitions, cpu_time() + 10 * SIDES_SECONDS)
    for failed in _failed_comparisons(statement.claim, finding.point, evaluator):
        reason = "" if failed is statement.claim else f"{to_text(failed)} is false"
        return replace(result, reason=reason, sides=_sides(failed, finding.point, evaluator))
    return result


def _failed_comparisons(
    formula: t.Formula, point: Point, evaluator: Evaluator
) -> Iterator[t.Compare]:
    """The comparisons that make a false formula false."""
    match formula:
        case t.Compare():
            yield formula
        case t.Implies(_, conclusion):
            yield from _failed_comparisons(conclusion, point, evaluator)
        case t.Not(part) if not isinstance(part, t.ForAll | t.Order):
            yield from _failed_comparisons(t.negate(part), point, evaluator)
        case t.And(parts) | t.Or(parts):
            for part in parts:
                with suppress(Undefined, Unsettled):
                    if isinstance(formula, t.Or) or not evaluator.holds(part, point):
                        yield from _failed_comparisons(part, point, evaluator)


def _sides(comparison: t.Compare, point: Point, evaluator: Evaluator) -> tuple[str, str]:
    """With enough digits to tell them apart, if they differ and the balls have those digits."""
    functions = [evaluator.snapped(side) for side in (comparison.left, comparison.right)]
    shown = "too costly to evaluate", "too costly to evaluate"
    for precision in CAREFUL:
        try:
            left, right = evaluator.at(point, lambda x: [f(x) for f in functions], (precision,))
        except (Undefined, Unsettled):
            continue
        digits = digits_apart(left, right, precision)
        shown = show(left, digits), show(right, digits)
        if all(type(x) is fmpq or x.rel_accuracy_bits() > 4 * digits for x in (left, right)):
            break
        evaluator.deadline = min(evaluator.deadline, cpu_time() + SIDES_SECONDS)
    return shown


def digits_apart(left: Value, right: Value, precision: int) -> int:
    with ctx.workprec(precision):
        size, gap = abs(arb(left)).upper(), abs(arb(left - right))
        if not (gap > 0 and size > 0 and size.is_finite()):
            return 6
        closeness = float((size / gap.lower()).log() / arb(10).log())
    return max(6, int(min(MAX_DIGITS, max(0, closeness) + 3)))


def left_open(statement: Statement, obligation: Obligation | None) -> str:
    """What was not shown to be defined, with the statement's own definitions."""
    if obligation is None:
        return ""
    fold, need = Folder(statement), obligation.need
    need = need if isinstance(need, t.Big) else fold(need)
    return str(replace(obligation, part=fold(obligation.part), need=need))


def never_varied(name: str) -> Result:
    return Result(Verdict.UNKNOWN, f"the search could test it at only one value of {name}")


def tested(search: PointSearch, subgoal: str = "", reason: str = "") -> Result:
    """`supported`, if the search reached the domain, and varied all that bears on the claim."""
    probe = search.probe
    if not probe.count:
        cause = "no point that meets the hypotheses was found"
        if probe.witness is not None:
            cause = "it could not be evaluated precisely enough in the time allowed"
            if isinstance(search.statement.claim, t.Implies):
                cause = "it could not be tested at any point that meets its premise"
        return Result(Verdict.UNKNOWN, reason or cause, subgoal=subgoal)
    if not (search.space.variables or probe.tightest):
        cause = "its sides are too close for balls to tell apart, and no identity makes them equal"
        return Result(Verdict.UNKNOWN, reason or cause, subgoal=subgoal)
    if still := search.never_varied():
        return replace(never_varied(still[0]), subgoal=subgoal)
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
