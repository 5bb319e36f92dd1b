"""A verdict from a stored certificate. All that is shown is read off the replayed proof."""

from dataclasses import replace
from typing import Any

from lzproofs.verify.formula import wording
from lzproofs.verify.formula.outlining import printed, summary
from lzproofs.verify.formula.pointwise import Outcome
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.kernel.replay import Replay, check
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.space import as_value
from lzproofs.verify.result import Result, Verdict


def reused(statement: Statement, certificate: dict[str, Any], seconds: float) -> Outcome:
    """Raises `Refused` unless it still replays."""
    evidence = certificate["evidence"]
    replay = check(statement, certificate["verdict"], evidence, seconds)
    names = {name for name, _ in evidence["theorems"]}
    result, finding = Result(Verdict(certificate["verdict"])), None
    if "vacuous" in names:
        result = replace(result, reason=wording.EMPTY)
    elif "holds" not in names and _is_for_typed_searches(statement, replay):
        from lzproofs.verify.formula.typed.deciding import recalled

        result = recalled(statement, replay, evidence, _terms(statement, replay, *names) or {})
    elif "holds" not in names and (point := _point(statement, replay, *names)) is not None:
        sequences = replay.read(evidence.get("witnesses", []), tuple[Lambda, ...])
        shown = wording.written(point) | dict(map(_written, sequences))
        if statement.limit:
            shown[statement.limit.variable] = to_text(statement.limit.target)
        result = replace(result, counterexample=shown)
        if not (statement.limit or sequences):
            finding = PointSearch(statement).probe.confirm(point)
        if finding and (again := wording.found(statement, finding)).verdict == result.verdict:
            result = replace(again, sketch=None)
    if names & {"holds", "vacuous"}:
        steps = printed(statement, evidence, replay) or summary(statement, replay)
        result = replace(result, steps=steps)
    axioms = tuple(replay.axioms)
    return Outcome(replace(result, certificate=certificate, axioms=axioms, reused=True), finding)


def _is_for_typed_searches(statement: Statement, replay: Replay) -> bool:
    return is_typed(statement) or any(each.step == "compute" for each in replay.theorems)


def _point(statement: Statement, replay: Replay, obligation: str) -> dict[str, Any] | None:
    terms = _terms(statement, replay, obligation)
    return terms and {name: as_value(term) for name, term in terms.items()}


def _terms(statement: Statement, replay: Replay, obligation: str) -> dict[str, t.Expr] | None:
    """The values at which the proof shows that some point exists, unless one is a root."""
    meant = meaning(statement)
    if not meant.variables:
        return {}
    wanted = t.conjuncts(meant.obligation(obligation))[-1]
    steps = [each.arguments for each in replay.theorems if each.step == "specialise"]
    points = [terms for formula, terms in steps if t.Not(formula) == wanted]
    if not points:  # The proof may have written the witnesses out, or reduced the claim, first.
        alike = (terms for formula, terms in steps if formula.variables == meant.variables)
        points = [each for each in alike if not any(map(t.free_variables, each))][-1:]
    if len(points) != 1 or any(map(t.free_variables, points[0])):
        return None
    return {v.name: term for v, term in zip(meant.variables, points[0], strict=True)}


def _written(sequence: Lambda) -> tuple[str, str]:
    body = sequence.body
    value = body.then if isinstance(body, t.If) and body.otherwise == t.UNDEFINED else body
    return f"{sequence.name}({', '.join(sequence.parameters)})", to_text(value)
