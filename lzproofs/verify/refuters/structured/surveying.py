"""The search in floats, over all sizes: which to try next, and which points to believe."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.refuters.structured.climbing import Climber
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape
from lzproofs.verify.refuters.structured.rounding import bits
from lzproofs.verify.refuters.structured.sizes import are_allowed, settings
from lzproofs.verify.refuters.structured.tape import Untraceable

HEAD_START = 0.004  # of estimated seconds, before the second size is begun
FIRST_SIZES = 3  # that are sampled for an undefined point before a claim is called false
CLEAR, DEEPENING = 0.01, 6  # A slighter failure gets more generations, to round to simpler numbers.
WIDEST = 2e5
EQUALITY, HOPELESS = 1e-4, 0.97  # Relative gaps beyond these promise little.
BELIEVED, JITTERS, SIMPLE_BITS, TIES = 14, 12, 6, 5
SMALL, SHRINKING_STEPS = 4, 3  # No size up to SMALL is lowered.


@dataclass(frozen=True)
class Hit:
    """Points that seem to do what the obligation asks."""

    climber: Climber
    obligation: str
    points: Floats


class Survey:
    """It keeps its state, so a later run goes on from an earlier one. NumPy must not warn."""

    def __init__(self, statement: Statement, meant: Meaning) -> None:
        self.statement, self.meant = statement, meant
        self.climbers: list[Climber] = []
        self._settings, self._put_off = settings(statement), list[dict[str, int]]()
        self.confirmed: Hit | None = None
        self._misses = Counter[tuple[Climber, str]]()

    def hits(self, obligations: tuple[str, ...], deadline: float) -> Iterator[Hit]:
        while cpu_time() < deadline and (climber := self._next(deadline)):
            for hit in self._generation(climber, obligations):
                outranked = hit.obligation == "fails" and "undefined" in obligations
                while outranked and len(self.climbers) < FIRST_SIZES and self._open(deadline):
                    yield from self._generation(self.climbers[-1], ("undefined",))
                yield hit

    def reject(self, hit: Hit) -> None:
        """The kernel did not confirm it, so its like are reported half as often."""
        self._misses[hit.climber, hit.obligation] += 1
        hit.climber.spent += HEAD_START
        hit.climber.abandon()

    def smaller(self, hit: Hit, deadline: float) -> Hit:
        """Each size is lowered by bisection, while a short search from the hit still finds one."""
        for name in hit.climber.landscape.sizes:
            low = SMALL - 2
            while cpu_time() < deadline and (sizes := hit.climber.landscape.sizes)[name] > max(
                SMALL, low + 1
            ):
                trial, found = sizes | {name: (low + sizes[name]) // 2}, None
                if are_allowed(self.statement, trial) and (
                    climber := self.climber(trial, deadline)
                ):
                    climber.adopt(hit.climber.landscape, hit.points)
                    steps = (
                        self._generation(climber, (hit.obligation,)) for _ in range(SHRINKING_STEPS)
                    )
                    found = next((each for step in steps for each in step), None)
                hit, low = (found, low) if found else (hit, trial[name])
        return hit

    def climber(self, sizes: dict[str, int], deadline: float) -> Climber | None:
        with suppress(Untraceable, RecursionError):
            return Climber(Landscape(self.meant, dict(self.statement.sorts), sizes, deadline + 0.1))
        return None

    def _generation(self, climber: Climber, obligations: tuple[str, ...]) -> Iterator[Hit]:
        points, scores = climber.step()
        for obligation in obligations:
            due = climber.generation % 2 ** self._misses[climber, obligation] == 0
            met = scores.meets(obligation)
            if obligation == "fails" and (clear := met & (scores.targets.min(0) < 0)).any():
                met = clear
            elif obligation == "fails":  # These are ties, which are mostly rounding error.
                due &= climber.generation % TIES == 1
            if due and met.any():
                hits = _genuine(climber.landscape, obligation, points[:, met])
                if hits.size and obligation == "fails" and scores.claim[met].min() > -CLEAR:
                    hits = _deepened(climber, hits)
                if hits.size:
                    yield Hit(climber, obligation, hits)
                elif obligation == "fails":
                    climber.abandon()

    def _next(self, deadline: float) -> Climber | None:
        """More of the time goes to the earlier sizes, and to those that came nearer to failing."""
        count, spent = len(self.climbers), sum(each.spent for each in self.climbers)
        # Tracing may take as long as the search at first, and a third as long later.
        tracing = sum(x.landscape.tracing_seconds for x in self.climbers[FIRST_SIZES:])
        tracing *= min(3, 0.5 + count / 7)
        if spent >= max(HEAD_START * count * (1 + count / 8), tracing) and self._open(deadline):
            return self.climbers[-1]

        def burden(position: int) -> float:
            climber = self.climbers[position]
            gap = min(climber.nearest, 1) if climber.nearest > EQUALITY else 0.15
            return climber.spent * (1 + position / 4) * (0.15 + gap)

        return self.climbers[min(range(count), key=burden)] if count else None

    def _open(self, deadline: float) -> bool:
        """The next size starts from the best points of the most promising one, among others."""
        for sizes in self._untried():
            if new := self.climber(sizes, deadline):
                if best := min(self.climbers[::-1], key=lambda x: x.nearest, default=None):
                    new.adopt(best.landscape, best.parents)
                self.climbers.append(new)
                return True
            if cpu_time() > deadline:
                break
        return False

    def _untried(self) -> Iterator[dict[str, int]]:
        """If raising one size has come nowhere near a failure, raising it further is put off."""
        for sizes in self._settings:
            hopeless = (x.landscape.sizes for x in self.climbers if x.nearest > HOPELESS)
            changes = ([x[name] for name in sizes if x[name] != sizes[name]] for x in hopeless)
            if any(len(each) == 1 and each[0] > 2 for each in changes):
                self._put_off.append(sizes)
            else:
                yield sizes
        while self._put_off:
            yield self._put_off.pop(0)


def _deepened(climber: Climber, hits: Floats) -> Floats:
    for _ in range(DEEPENING):
        points, scores = climber.step()
    if (met := scores.meets("fails")).any():
        deeper = _genuine(climber.landscape, "fails", points[:, met])
        return deeper if deeper.size else hits
    return hits


def _genuine(landscape: Landscape, obligation: str, points: Floats) -> Floats:
    """A few, mostly the simplest, less those that rounding error or overflow may explain."""
    if obligation == "undefined":  # Scales that are far apart make a regular matrix seem singular.
        sizes = np.abs(points[: landscape.project.values])
        least = np.where(sizes > 0, sizes, 1).min(0, initial=1)
        if not (points := points[:, sizes.max(0, initial=1) < WIDEST * least]).size:
            return points
    lengths = bits(points[: landscape.project.values])
    order = np.argsort(lengths, kind="stable")
    order = order[np.unique(np.geomspace(1, len(order), BELIEVED).astype(int)) - 1]
    points, simple = points[:, order], lengths[order] <= SIMPLE_BITS * landscape.project.values
    if obligation == "undefined":
        for column in range(min(3, points.shape[1])):
            with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
                landscape(points[:, [column]])
                return points[:, [column]]
        return points[:, :0]
    if obligation == "fails":
        copies = points.repeat(JITTERS, 1)
        jitter = 1 + 1e-14 * np.random.default_rng(0).standard_normal(copies.shape)
        jitter[landscape.project.whole] = 1
        before = landscape(points).claim[:, None]
        after = landscape(copies * jitter).claim.reshape(-1, JITTERS)
        steady = ~(np.abs(after - before) > np.abs(before) / 100).any(1)
        # A point may owe its failure to the tolerance with which it meets a hypothesis.
        free = points.copy()
        free[landscape.project.radii] = 1
        inside = landscape(landscape.project(free, 1e-8)).claim
        return points[:, steady & (simple | ~(inside > 0))]
    return points
