"""Both sides of a claim and its margin, along lines through its domain. These are only pictures."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, islice

import numpy as np
from flint import arb, fmpq

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Point, Undefined, Unsettled
from lzproofs.verify.evaluation.evaluator import QUICK
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.kernel.balls.numbers import rational
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import settled
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.sampling import simple_points
from lzproofs.verify.refuters.slack import slack_function
from lzproofs.verify.refuters.space import Leeway

SAMPLES, GRID, WORK = 161, 61, 5000
SEARCH_SECONDS, DRAWING_SECONDS = 0.25, 6.0
Place = dict[str, float]


@dataclass(frozen=True)
class Slice:
    """Each value is NaN outside the domain. The margin is negative where the claim fails."""

    label: str
    x: np.ndarray
    left: np.ndarray
    right: np.ndarray
    margin: np.ndarray
    mark: float | None  # where the line meets the counterexample, or else the tightest point
    fixed: Place
    whole: bool = False
    logarithmic: bool = False


class Landscape:
    def __init__(self, text: ClaimText, counterexample: Mapping[str, object] | None) -> None:
        self.limit = text.statement.limit
        self.statement = statement = _pointwise(text.statement)
        self.search = PointSearch(statement)
        self.fails = counterexample is not None and not self.limit
        self.anchor = self._anchor(counterexample if self.fails else None)
        if not all(abs(x) < 1e150 for x in self.anchor.values()):
            raise InputError("the point is too far out to be plotted")
        self.comparison = self._tightest_part()
        evaluator = self.search.evaluator
        evaluator.deadline = cpu_time() + DRAWING_SECONDS
        self._sides = [evaluator.function(x) for x in (self.comparison.left, self.comparison.right)]
        self._inside = slack_function(t.all_of(statement.hypotheses), evaluator)
        self._margin = slack_function(statement.claim, evaluator)
        self.names = [
            x.name for x in statement.variables if not self.search.space.is_forced(x.name)
        ]

        if not self.names:
            raise InputError("there is nothing to plot: the hypotheses fix every variable")

    def _anchor(self, counterexample: Mapping[str, object] | None) -> Place:
        search = self.search
        if counterexample:
            with suppress(InputError, Undefined, Unsettled, KeyError):
                terms = {x.name: f"{counterexample[x.name]} == 0" for x in self.statement.variables}
                sides = {x: ClaimText(y, ()).statement.claim for x, y in terms.items()}
                return {
                    x: _number(search.space.rational(next(t.children(y)))) for x, y in sides.items()
                }
        search.stop_at_failure, trials = False, []
        for point in islice(simple_points(search.space), 400):
            with suppress(Undefined):
                trial = point and search.probe.look(point)
                trials += [trial] if trial and trial.inside and _is_moderate(trial.point) else []
        if not trials:
            search.run(SEARCH_SECONDS, rounds=1)
            trials = [search.worst] if search.worst else []
        if not trials:
            raise InputError(
                "there is nothing to plot: no point that meets the hypotheses was found"
            )
        best = min(trials, key=lambda x: (round(x.slack.relative, 6), not all(x.point.values())))
        return {name: _number(search.space.rational(x)) for name, x in best.point.items()}

    def _tightest_part(self) -> t.Compare:
        def slack(part: t.Compare) -> float:
            with suppress(Undefined, Unsettled):
                function = slack_function(part, self.search.evaluator)
                return self.search.evaluator.at(_exact(self.anchor), function, QUICK).relative
            return math.inf

        parts = [*_asserted(self.statement.claim)]
        if not (parts and self.statement.variables):
            raise InputError("a plot needs a comparison of two sides that has a variable")
        return min(parts, key=slack)

    def values(self, place: Place) -> tuple[float, float, float]:
        """The two sides and the margin."""
        point, evaluator = _exact(place), self.search.evaluator
        if len(self.names) < len(point) and not (point := self.search.space.near(point) or {}):
            return (math.nan,) * 3
        try:
            if evaluator.at(point, self._inside, QUICK, WORK).holds is not False:
                left, right = (_number(evaluator.at(point, x, QUICK, WORK)) for x in self._sides)
                return left, right, evaluator.at(point, self._margin, QUICK, WORK).absolute
        except (Undefined, Unsettled):
            pass
        return (math.nan,) * 3

    def span(self, name: str, count: int = SAMPLES) -> np.ndarray:
        """Values of the variable round the anchor, within its own constant bounds."""
        if self.limit and name == self.limit.variable:
            return self._approach(count)
        x, own = (
            self.anchor[name],
            [h for h in self.statement.hypotheses if t.free_variables(h) == {name}],
        )
        ends: list[float | None] = [None, None]

        def note(leeway: Leeway, _: Point) -> fmpq:
            ends[:] = (None if x is None else _number(x) for x in (leeway.low, leeway.high))
            return fmpq(0)

        variable = t.Variable(name, name in self.statement.integers)
        PointSearch(Statement(t.TRUE, (variable,), tuple(own))).space.build(note)
        reach = max(2 * abs(x), 15 if variable.integer else 2)
        low = x - reach if ends[0] is None else max(ends[0], x - 5 * reach)
        high = x + reach if ends[1] is None else min(ends[1], x + 5 * reach)
        every = np.linspace(low, high, count)
        return np.unique(np.append(every.round() if variable.integer else every, x))

    def _approach(self, count: int) -> np.ndarray:
        assert self.limit
        far, target = np.geomspace(2, 1e6, count // 2), self.limit.target
        if target in (t.INFINITY, -t.INFINITY):
            far = np.unique(far.round()) if self.limit.variable in self.statement.integers else far
            return far if target == t.INFINITY else -far
        return (
            _number(self.search.evaluator.value(target, _exact(self.anchor)))
            + (self.limit.side or 1) / far
        )

    def along(self, name: str) -> Slice:
        xs = self.span(name)
        left, right, margin = np.array([self.values(self.anchor | {name: x}) for x in xs]).T
        fixed = {x: self.anchor[x] for x in self.names if x != name}
        mark = None if self.limit else self.anchor[name]
        return Slice(
            name,
            xs,
            left,
            right,
            margin,
            mark,
            fixed,
            name in self.statement.integers,
            bool(self.limit),
        )

    def margins(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """On a grid of the two variables."""
        first, second = self.names
        xs, ys = self.span(first, GRID), self.span(second, GRID)
        rows = [[self.values(self.anchor | {first: x, second: y})[2] for x in xs] for y in ys]
        return xs, ys, np.array(rows)

    def tightest(self) -> Slice:
        """Along the line through the anchor on which the margin is least, as a share of the sides.

        The lines are those in which one variable moves, or two real ones, or all of them in scale.
        """
        reals = [x for x in self.names if x not in self.statement.integers]
        scale = {x: abs(self.anchor[x]) or 1.0 for x in reals}
        pairs = islice(combinations(reals, 2), 15)
        moves = [{a: scale[a], b: sign * scale[b]} for a, b in pairs for sign in (1, -1)]
        lines = [*map(self.along, self.names), *(self._towards(each, 21) for each in moves)]
        scores = list(map(_tightness, lines))
        best = int(np.argmin(scores))
        return (
            lines[best] if best < len(self.names) else self._towards(moves[best - len(self.names)])
        )

    def _towards(self, move: Place, count: int = SAMPLES) -> Slice:
        steps = np.linspace(-1, 1, count)
        places = ({x: self.anchor[x] + s * step for x, step in move.items()} for s in steps)
        left, right, margin = np.array([self.values(self.anchor | each) for each in places]).T
        told = ", ".join(
            f"{x} = {self.anchor[x]:.4g} {'+−'[y < 0]} {f'{abs(y):.4g}·' * (abs(y) != 1)}s"
            for x, y in move.items()
        )
        fixed = {x: self.anchor[x] for x in self.names if x not in move}
        return Slice(f"s, where {told}", steps, left, right, margin, 0.0, fixed)


def _pointwise(statement: Statement) -> Statement:
    """An order is shown as a comparison of sizes."""
    if statement.sequences or is_typed(statement):
        raise InputError("only a claim about numbers can be plotted, with no unknown sequence")

    def compared(node: t.N) -> t.N:
        if not isinstance(node, t.Order):
            return t.rebuild(node, compared)
        sides = (t.op("abs", x) if statement.limit else x for x in (node.left, node.right))
        return t.compare(next(sides), ">=" if "mega" in node.kind else "<=", next(sides))  # type: ignore[return-value]

    read = settled(statement) if statement.limit else statement
    return replace(read, claim=compared(read.claim), limit=None)


def _asserted(formula: t.Formula) -> Iterator[t.Compare]:
    match formula:
        case t.Compare():
            yield formula
        case t.Implies(_, part):
            yield from _asserted(part)
        case t.And(parts) | t.Or(parts):
            yield from (each for part in parts for each in _asserted(part))


def _tightness(line: Slice) -> float:
    """A line on which the margin never changes, or that soon leaves the domain, shows nothing."""
    known = np.isfinite(line.margin)
    shares = line.margin[known] / (np.abs(line.left[known]) + np.abs(line.right[known]) + 1e-300)
    return float(shares.mean()) if known.mean() > 0.3 and np.ptp(shares) > 1e-9 else 9.0


def _is_moderate(point: Point) -> bool:
    return all(type(x) is fmpq and (x == 0 or 100 > abs(x) > fmpq(1, 100)) for x in point.values())


def _exact(place: Place) -> Point:
    return {name: rational(Fraction(f"{x:.12g}")) for name, x in place.items()}


def _number(value: object) -> float:
    return float(arb(value))
