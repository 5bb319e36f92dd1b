"""The value of a constant at which a claim starts to hold, for a repair.

At one point, bisection finds the constant at which the claim starts to hold. We move to the point
that is worst for that constant and repeat (Dinkelbach's method), and then guess an exact value.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor

from flint import fmpq

from lzproofs.errors import InputError, unknown_name
from lzproofs.verify.evaluation import Evaluator, Point, Undefined, Unsettled
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.kernel.balls.numbers import fraction, rational
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import closed_forms, rounded
from lzproofs.verify.refuters.probe import Probe
from lzproofs.verify.result import Result

ROUNDS = 8
BISECTIONS = 44
FARTHEST = 24  # a constant is sought within 2^±24 of where it fails


@dataclass(frozen=True)
class Threshold:
    """The claim is refuted with `failing` at `point`, and no search refuted it just beyond."""

    failing: Fraction
    point: Point
    rising: bool  # whether a larger constant is the safer one

    def guesses(self, digits: tuple[int, ...] = (4, 2)) -> Iterator[t.Expr]:
        """Exact values that may be the best, and then decimals on the safe side."""
        near = float(self.failing)
        simple = self.failing.limit_denominator(8)  # a limit that the search could only approach
        if exact := next(closed_forms(near, 1e-9), None):
            yield exact
        elif (
            (simple > self.failing) == self.rising
            and abs(simple - near) < abs(near) / 100
            and abs(simple.numerator) + simple.denominator <= 12
        ):
            yield t.Num(simple)
        for count in digits:
            spare = abs(self.failing) / 10**count
            safe = self.failing + spare if self.rising else self.failing - spare
            yield t.Num(rounded(safe, count, ceil if self.rising else floor))


def with_value(statement: Statement, name: str, value: t.Expr) -> Statement:
    values = {name: value}
    return replace(
        statement,
        claim=t.substitute(statement.claim, values),
        variables=tuple(each for each in statement.variables if each.name != name),
        hypotheses=tuple(t.substitute(h, values) for h in statement.hypotheses),
        definitions=tuple(
            replace(d, body=t.substitute(d.body, values)) for d in statement.definitions
        ),
        hints=tuple(replace(h, content=t.substitute(h.content, values)) for h in statement.hints),
        written=statement.written and t.substitute(statement.written, values),
    )


def threshold(statement: Statement, name: str, start: Point, clock: Clock) -> Threshold | None:
    """From `start`, a counterexample that gives the constant too. None if no value seems to do."""
    probe = Probe(statement, Evaluator(statement.definitions, clock.deadline + 0.1))
    point: Point = {other: x for other, x in start.items() if other != name}
    failing, found = start[name], None
    for turn in range(ROUNDS):
        ends = edge(probe, name, point, failing, None if found is None else found.rising)
        if ends is None:
            return None
        failing, holding = ends
        settled = found and abs(fraction(failing) - found.failing) <= abs(found.failing) / 10**11
        found = Threshold(fraction(failing), point, holding > failing)
        if settled or not clock.left:
            return found
        search = PointSearch(
            with_value(statement, name, t.Num(fraction(holding))), stop_at_failure=False
        )
        search.try_points(
            [{n: fraction(search.space.rational(x)) for n, x in point.items()}], clock.share(0.1)
        )
        search.run(clock.share(0.2), rounds=3 if clock.seconds > 1 and turn < 3 else 1)
        if search.worst is None or search.worst.slack.holds is not False:
            return found
        point, failing = search.worst.point, holding
    return found


def edge(
    probe: Probe, name: str, point: Point, failing: fmpq, rising: bool | None
) -> tuple[fmpq, fmpq] | None:
    """Two close values of the constant: the claim fails here with the first, but not the second."""

    def fails(value: fmpq) -> bool:
        finding = probe.settle({**point, name: value})
        if finding and finding.undefined:
            raise Undefined
        return finding is not None

    own = [h for h in probe.statement.hypotheses if t.free_variables(h) == {name}]
    unit = abs(failing) or fmpq(1)
    try:
        for power in range(-12, FARTHEST, 2):
            for side in (1, -1) if rising is None else (2 * rising - 1,):
                factor = 1 + fmpq(2) ** power
                outwards = failing == 0 or (side > 0) == (failing > 0)
                holding = failing + side * unit * (factor - 1) if outwards else failing / factor
                if probe.evaluator.holds(t.all_of(own), {name: holding}) and not fails(holding):
                    for _ in range(BISECTIONS):
                        middle = rational(rounded(fraction((failing + holding) / 2), 18))
                        failing, holding = (middle, holding) if fails(middle) else (failing, middle)
                    return (failing, holding) if fails(failing) else None
    except (Undefined, Unsettled):
        pass
    return None


def best_constant(statement: Statement, name: str, seconds: float = 10.0) -> Result:
    """The verdict on the claim with the best value found for the variable `name`.

    `details["best_constant"]` gives that value, and a nearby one at which the claim is refuted.
    """
    from lzproofs.verify.exploring.best import best_value  # It decides claims in its turn.
    from lzproofs.verify.exploring.claim_text import ClaimText

    if name not in (names := [variable.name for variable in statement.variables]):
        raise unknown_name("constant", name, names)
    if is_typed(statement) or statement.sequences:
        raise InputError("for a claim that is not about numbers, use conjecture(..., best=NAME)")
    claim, where = wording.as_text(statement)
    hints = (f"{x.kind}: {to_text(x.content)}" for x in statement.hints if x.kind != "use")
    return best_value(ClaimText(claim, (*where, *hints)), name, seconds)
