"""Simple changes that make a refuted claim true. Each is decided afresh, and keeps its verdict."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from math import ceil, floor

from flint import fmpq

from lzproofs.verify.evaluation import Point, Undefined, Unsettled
from lzproofs.verify.formula.certifying import certified
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.constant import threshold, with_value
from lzproofs.verify.formula.pointwise import decide_pointwise
from lzproofs.verify.formula.wording import as_text
from lzproofs.verify.kernel.balls.numbers import fraction, rational
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import rounded
from lzproofs.verify.result import Repair, Result, Verdict

Candidate = tuple[str, Statement]

SYMBOLS = {"<=": "≤", ">=": "≥", "<": "<", ">": ">"}
OTHER_RELATIONS = {
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=",),
    ">=": ("<=",),
    "==": ("<=", ">="),
}
CERTIFYING = 0.2  # of the claim's time, at most
FIRST_CASES = 3000  # of an integer, tried one by one
CONSTANT = "c’"


def repairs(statement: Statement, point: Point, clock: Clock, whole: Clock) -> tuple[Repair, ...]:
    """Where a claim about one integer first fails, and the first simple change that holds.

    `clock` is for finding them. One that isn't proved is then searched on the claim's own, `whole`.
    """
    found = list(_first_failure(statement, point, clock, whole))
    for propose in (_relations, _decimals, _orderings, _ranges, _factors):
        for text, repaired in propose(statement, point, clock):
            if not clock.left:
                return tuple(found)
            if _survives(repaired, point, clock) and (
                repair := _checked(text, repaired, clock, whole)
            ):
                if propose is _relations and _is_reversed(statement, repaired):
                    return (*found, repair, *_factor(statement, point, clock, whole))
                return (*found, repair)
    return tuple(found)


def _is_reversed(statement: Statement, repaired: Statement) -> bool:
    signs = {getattr(each.claim, "relation", "")[:1] for each in (statement, repaired)}
    return signs == {"<", ">"}


def _factor(statement: Statement, point: Point, clock: Clock, whole: Clock) -> Iterator[Repair]:
    """The reversed inequality is seldom what a proof needs, so a constant is offered beside it."""
    for text, repaired in _factors(statement, point, clock):
        if _survives(repaired, point, clock) and (repair := _checked(text, repaired, clock, whole)):
            yield repair
            return


def _checked(text: str, statement: Statement, clock: Clock, whole: Clock) -> Repair | None:
    short = Clock(max(clock.left, clock.seconds / 2), clock.patience)
    result = decide_pointwise(statement, short).result
    if result.verdict == Verdict.SUPPORTED:  # A short search proposed it, so is no test of it.
        result = decide_pointwise(statement, whole.part(0.9), effort=1).result
    return as_repair(text, result, statement, whole) if result.verdict.holds else None


def as_repair(text: str, result: Result, statement: Statement, clock: Clock) -> Repair:
    """With the whole repaired statement as text. It is `proved` only if the kernel says so."""
    proved = certified(statement, result, clock.share(CERTIFYING)).certificate
    return Repair(text, Verdict.PROVED if proved else Verdict.SUPPORTED, *as_text(statement))


def _survives(statement: Statement, point: Point, clock: Clock) -> bool:
    search = PointSearch(statement)
    search.evaluator.deadline = clock.deadline
    return not (search.probe.fails(point) or search.run(clock.share(0.15), rounds=1))


def _assuming(statement: Statement, left: t.Operand, relation: str, right: t.Operand) -> Candidate:
    condition = t.compare(left, relation, right)
    text = f"holds if {to_text(condition.left)} {SYMBOLS[relation]} {to_text(condition.right)}"
    return text, replace(statement, hypotheses=(*statement.hypotheses, condition))


def _first_failure(
    statement: Statement, point: Point, clock: Clock, whole: Clock
) -> Iterator[Repair]:
    if len(point) != 1 or not statement.variables[0].integer:
        return
    ((name, last),) = point.items()
    _, before = _assuming(statement, t.Var(name), "<", fraction(last))
    search = PointSearch(before)
    search.evaluator.deadline = clock.part(0.3).deadline
    points = search.space.everything(FIRST_CASES)
    try:
        if points is None:  # too many to try them all
            text = f"first fails at {name} = {last}"
            if not search.probe.settle({name: last - 1}) and (
                repair := _checked(text, before, clock, whole)
            ):
                yield repair
            return
        first = next((each[name] for each in points if search.probe.settle(each)), last)
        if any(each[name] < first and search.probe.meets_hypotheses(each) for each in points):
            _, before = _assuming(statement, t.Var(name), "<", fraction(first))
            result = decide_pointwise(before, whole.part(CERTIFYING)).result
            if result.verdict.holds:
                yield as_repair(f"first fails at {name} = {first}", result, before, whole)
    except (Undefined, Unsettled):
        return


def _relations(statement: Statement, point: Point, clock: Clock) -> Iterator[Candidate]:
    if isinstance(claim := statement.claim, t.Compare):
        for relation in OTHER_RELATIONS.get(claim.relation, ()):
            changed = replace(statement, claim=replace(claim, relation=relation))
            yield f"holds with {SYMBOLS[relation]}", changed


def _orderings(statement: Statement, point: Point, clock: Clock) -> Iterator[Candidate]:
    """A forgotten hypothesis between two variables of one type, such as d ≤ n."""
    free = [
        (a.name, b.name)
        for a, b in permutations(statement.variables, 2)
        if a.integer == b.integer and type(point[a.name]) is type(point[b.name]) is fmpq
        if not any(t.free_variables(h) >= {a.name, b.name} for h in statement.hypotheses)
    ]
    for low, high in free:
        if point[low] > point[high]:
            yield _assuming(statement, t.Var(low), "<=", t.Var(high))


def _ranges(statement: Statement, point: Point, clock: Clock) -> Iterator[Candidate]:
    """For one variable, the range beside the counterexample in which none is found."""
    if len(point) != 1 or type(next(iter(point.values()))) is not fmpq:
        return
    ((name, start),), whole = point.items(), statement.variables[0].integer
    search = PointSearch(statement)
    search.evaluator.deadline = clock.deadline
    for side, relation in ((1, ">="), (-1, "<=")):
        failing, step = (
            fraction(start),
            Fraction(1) if whole else abs(fraction(start or fmpq(1))) / 1024,
        )
        for _ in range(24):  # Gallop out of the bad set, and then bisect back to its edge.
            if not search.probe.fails({name: rational(failing + side * step)}):
                break
            failing, step = failing + side * step, 2 * step
        else:
            continue
        holding = failing + side * step
        while abs(holding - failing) > (1 if whole else step / 10**5):
            middle = Fraction((holding + failing) // 2) if whole else (holding + failing) / 2
            failed = search.probe.fails({name: rational(middle)})
            failing, holding = (middle, holding) if failed else (failing, middle)
        edge = holding if whole else rounded(holding, 4, ceil if side > 0 else floor)
        text, narrowed = _assuming(statement, t.Var(name), relation, edge)
        beyond = rational(edge + side * (Fraction(1) if whole else step / 1000))
        with suppress(Undefined):
            trial = search.probe.look({name: beyond})
            if trial and trial.inside and trial.slack.holds:  # The domain goes on past the edge.
                yield text, narrowed


def _decimals(statement: Statement, point: Point, clock: Clock) -> Iterator[Candidate]:
    """A decimal that was rounded the wrong way."""
    written = [node for node in t.walk(statement.claim) if isinstance(node, t.Num)]
    lines = (*statement.hypotheses, *(each.body for each in statement.definitions))
    elsewhere = {node for line in lines for node in t.walk(line)}
    for number in dict.fromkeys(node for node in written if node.value.denominator > 4):

        def named(node: t.Node, number: t.Num = number) -> t.Node:
            return t.Var(CONSTANT) if node == number else t.rebuild(node, named)

        for value, repaired in _best(
            statement, t.rebuild(statement.claim, named), number.value, point, clock
        ):
            text = f"holds with {to_text(value)} in place of {to_text(number)}"
            yield (
                text + " in the claim alone, not in its where lines" * (number in elsewhere),
                repaired,
            )


def _factors(statement: Statement, point: Point, clock: Clock) -> Iterator[Candidate]:
    """A missing constant factor."""
    if isinstance(claim := statement.claim, t.Compare) and claim.relation in SYMBOLS:
        scaled = replace(claim, right=t.Var(CONSTANT) * claim.right)
        for value, repaired in _best(statement, scaled, Fraction(1), point, clock):
            yield f"holds with the right side multiplied by {to_text(value)}", repaired


def _best(
    statement: Statement, claim: t.Formula, now: Fraction, point: Point, clock: Clock
) -> Iterator[tuple[t.Expr, Statement]]:
    general = replace(
        statement, claim=claim, variables=(*statement.variables, t.Variable(CONSTANT))
    )
    found = threshold(general, CONSTANT, {**point, CONSTANT: rational(now)}, clock.part(0.5))
    if found and now / 16 < found.failing < now * 16:
        # A short search may stop before the worst point. So a new factor is given room to spare,
        # and no decimal is offered where that point may be a sum too long for the search.
        long = any(isinstance(node, t.Big | t.Call) for node in t.walk(claim))
        for guess in found.guesses(digits=() if long else (2,) if now == 1 else (4, 2)):
            yield guess, with_value(general, CONSTANT, guess)
        if long and now == 1 and found.rising:
            whole = t.expression(ceil(found.failing * Fraction(11, 10)))
            yield whole, with_value(general, CONSTANT, whole)
