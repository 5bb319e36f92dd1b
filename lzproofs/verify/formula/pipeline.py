"""One statement in, one result out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lzproofs.machine import cpu_time
from lzproofs.verify.formula.certifying import certified
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.confirming import confirmed
from lzproofs.verify.formula.hidden import has_hidden_terms
from lzproofs.verify.formula.pointwise import Outcome, Report, decide_pointwise
from lzproofs.verify.formula.repairs import as_repair, repairs
from lzproofs.verify.formula.reusing import reused
from lzproofs.verify.formula.sequences import decide_with_sequences
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.methods.written import WrittenProof
from lzproofs.verify.result import Repair, Result, Verdict

USABLE = 0.93  # of the time, so that the last stage ends before the limit does
REPAIR_SECONDS = 0.4
UNAIDED_SECONDS = 10.0  # once a written proof has failed
INTERIM = 0.05  # of the time, to confirm what may not be the last word
WEAKER_ORDERS = {"o": ("Theta", "O"), "omega": ("Theta", "Omega")}


def decide(
    statement: Statement,
    seconds: float = 10.0,
    *,
    report: Report | None = None,
    repair: bool = True,
    stored: dict[str, Any] | None = None,
    where: tuple[str, ...] | None = None,
    written: WrittenProof | None = None,
) -> Result:
    """Prove the statement, refute it, find it ill-posed, or say how far it was tested.

    `report` is given each interim result that is sound as it stands. One call into a solver can
    overrun, so a caller that needs a hard limit runs this in a process that it can end. A `stored`
    certificate takes the place of the search, if it replays. A typed claim is repaired only if its
    `where` lines are given, since a repair is written with them. A `written` proof is tried first.
    """
    start, clock = cpu_time(), Clock(seconds * USABLE)
    report = report or (lambda _: None)

    def interim(result: Result) -> None:
        """What the search has found so far stands only if the kernel confirms it."""
        if not (found := certified(statement, result, clock.share(INTERIM))).uncertified:
            report(found)

    if written:
        result = _by_written_proof(statement, written, clock, stored)
        if not result.verdict.is_certifiable:
            report(result)
            other = decide(statement, min(clock.left, UNAIDED_SECONDS), repair=repair, where=where)
            told = replace(other, reason=result.reason, subgoal=result.subgoal or other.subgoal)
            result = other if other.verdict.is_certifiable else told
        return replace(result, seconds=cpu_time() - start)
    if has_hidden_terms(statement):
        from lzproofs.verify.formula.hidden.deciding import decide_hidden

        if decided := decide_hidden(statement, clock, report, repair, stored):
            return replace(decided, seconds=cpu_time() - start)
    outcome = _outcome(statement, clock, interim, stored)
    result, finding = outcome.result, outcome.finding
    result = confirmed(statement, result, clock)
    if repair and result.verdict == Verdict.REFUTED:
        report(result)
        budget = clock.part(0.5, REPAIR_SECONDS)
        if finding:
            found = repairs(statement, finding.point, budget, clock)
        elif is_typed(statement) and where is not None:
            from lzproofs.verify.formula.typed.repairs import typed_repairs

            found = typed_repairs(statement, where, clock)
        else:
            found = _other_order(statement, budget, clock)
        result = replace(result, repairs=found)
    return replace(result, seconds=cpu_time() - start)


def _by_written_proof(
    statement: Statement, written: WrittenProof, clock: Clock, stored: dict[str, Any] | None
) -> Result:
    if stored:
        with suppress(Refused, RecursionError):
            return reused(statement, stored, clock.left).result
    from lzproofs.verify.formula.following import followed

    return confirmed(statement, followed(statement, written, clock.part(0.85)), clock)


def _outcome(
    statement: Statement, clock: Clock, report: Report, stored: dict[str, Any] | None
) -> Outcome:
    if stored:
        with suppress(Refused, RecursionError):
            return reused(statement, stored, clock.left)
    if is_typed(statement):
        from lzproofs.verify.formula.typed.deciding import decide_typed

        return Outcome(decide_typed(statement, clock, report))
    if statement.limit:
        return Outcome(_decide_limit(statement, clock))
    if any(hint.kind == "use" for hint in statement.hints):  # Only the typed provers can cite.
        from lzproofs.verify.formula.typed.deciding import decide_typed

        if (result := decide_typed(statement, clock.part(0.6), report)).verdict.is_certifiable:
            return Outcome(result)
    if statement.sequences:
        return Outcome(decide_with_sequences(statement, clock, report))
    return decide_pointwise(statement, clock, report)


def _decide_limit(statement: Statement, clock: Clock) -> Result:
    from lzproofs.verify.formula.in_the_limit import decide_limit

    assert statement.limit
    return decide_limit(statement, statement.limit, clock)


def _other_order(statement: Statement, clock: Clock, whole: Clock) -> tuple[Repair, ...]:
    for text, claim in _orders(statement, clock):
        changed = replace(statement, claim=claim)
        if clock.left and (result := _decide_limit(changed, clock)).verdict == Verdict.PROVED:
            return (as_repair(text, result, changed, whole),)
    return ()


def _orders(statement: Statement, clock: Clock) -> Iterator[tuple[str, t.Order]]:
    """A claim that misses only by a constant; then the true order; then the opposite claim."""
    from lzproofs.verify.formula.in_the_limit import true_order

    claim, limit = statement.claim, statement.limit
    if not (limit and isinstance(claim, t.Order)):
        return

    # `f >= Omega(g)` is about max(f, 0), so another order in its place would say something else.
    zero = t.expression(0)
    one_sided = getattr(claim.left, "name", "") == "max" and zero in t.children(claim.left)

    def named(change: str, changed: t.Order) -> tuple[str, t.Order]:
        return f"holds as {to_text(changed)}" if one_sided else f"holds with {change}", changed

    def with_kinds(*kinds: str) -> Iterator[tuple[str, t.Order]]:
        for kind in kinds:
            if kind != claim.kind:
                yield named(f"{kind} in place of {claim.kind}", replace(claim, kind=kind))

    yield from with_kinds(*WEAKER_ORDERS.get(claim.kind, ()))
    if limit.target == t.INFINITY and (order := true_order(statement, limit, clock)):
        # In `f = g + O(h)`, the right side is more than the order.
        remainder = getattr(claim.left, "name", "") == "-"
        place = f"in place of {claim.kind}({to_text(claim.right)})" if remainder else "on the right"
        for kind in ("Theta", "O"):
            yield named(f"{kind}({to_text(order)}) {place}", t.Order(kind, claim.left, order))
    yield from with_kinds("o", "omega", "O", "Omega")
