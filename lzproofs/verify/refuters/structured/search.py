"""The search over all sizes. Floats find a point, and the kernel confirms it in rationals."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.structured.climbing import Climber
from lzproofs.verify.refuters.structured.confirming import Confirmation
from lzproofs.verify.refuters.structured.describing import described
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape
from lzproofs.verify.refuters.structured.rounding import bits, exactly, simplified
from lzproofs.verify.refuters.structured.sizes import settings
from lzproofs.verify.refuters.structured.solutions import variants
from lzproofs.verify.refuters.structured.tape import Untraceable
from lzproofs.verify.refuters.structured.witnesses import mapped, witness
from lzproofs.verify.result import Evidence

HEAD_START = 0.008  # of estimated seconds, by which each size leads the next
ROUNDING_SECONDS, CONFIRMING_SECONDS = 0.15, 1.5
FIRST_SIZES = 3  # that are sampled for an undefined point before a claim is called false
Hit = tuple[Climber, str, Floats]  # an obligation, and points that seem to meet it

JITTERS, CLEAR = 16, 0.01
DEEPENING = 6  # generations after the first failure, since a clear one rounds to simpler numbers


class Search:
    """It keeps its state, so a later run goes on from an earlier one."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.meant = statement, meaning(statement)
        self.climbers: list[Climber] = []
        self._settings: Iterator[dict[str, int]] = settings(statement)
        self._misses = Counter[tuple[Climber, str]]()  # points that the kernel did not confirm

    def run(self, obligations: tuple[str, ...], deadline: float) -> Found | None:
        for climber, obligation, points in self.hits(obligations, deadline):
            if found := self._confirmed(climber.landscape, obligation, points, deadline):
                return found
            self._misses[climber, obligation] += 1
            climber.spent += HEAD_START
            climber.abandon()
        return None

    def hits(self, obligations: tuple[str, ...], deadline: float) -> Iterator[Hit]:
        """Points that seem, in floats, to do what one of the obligations asks."""
        while cpu_time() < deadline and (climber := self._next(deadline)):
            for hit in self._generation(climber, obligations):
                while "undefined" in obligations[: obligations.index(hit[1])] and (
                    len(self.climbers) < FIRST_SIZES and (other := self._opened(deadline))
                ):
                    yield from self._generation(other, ("undefined",))
                yield hit

    def _generation(self, climber: Climber, obligations: tuple[str, ...]) -> Iterator[Hit]:
        with np.errstate(all="ignore"):
            points, scores = climber.step()
        for obligation in obligations:
            due = climber.generation % 2 ** self._misses[climber, obligation] == 0
            if due and (met := scores.meets(obligation)).any():
                with np.errstate(all="ignore"):
                    hits = _genuine(climber.landscape, obligation, points[:, met])
                    if hits.size and obligation == "fails" and scores.claim[met].min() > -CLEAR:
                        hits = _deepened(climber, hits)
                if hits.size:
                    yield climber, obligation, hits
                elif obligation == "fails":
                    climber.abandon()

    def _next(self, deadline: float) -> Climber | None:
        """Earlier sizes get larger shares of the time."""
        due = [
            (each.spent + HEAD_START * k / (1 + k / 3)) * (1 + k / 3)
            for k, each in enumerate(self.climbers)
        ]
        if min(due, default=np.inf) > HEAD_START * len(due) and (new := self._opened(deadline)):
            return new
        return self.climbers[int(np.argmin(due))] if due else None

    def _opened(self, deadline: float) -> Climber | None:
        for sizes in self._settings:
            with suppress(Untraceable, RecursionError), np.errstate(all="ignore"):
                landscape = Landscape(self.meant, dict(self.statement.sorts), sizes, deadline + 0.1)
                self.climbers.append(Climber(landscape))
                return self.climbers[-1]
            if cpu_time() > deadline:
                break
        return None

    def _confirmed(
        self, landscape: Landscape, obligation: str, points: Floats, deadline: float
    ) -> Found | None:
        with np.errstate(all="ignore"):
            rounding = 0 if obligation == "inhabited" else cpu_time() + ROUNDING_SECONDS
            candidates = [exactly(x) for x in simplified(landscape, obligation, points, rounding)]
        for numbers in candidates:
            point = {name: {(): size} for name, size in landscape.sizes.items()} | {
                name: {i: mapped(numbers.__getitem__, x.tolist()) for i, x in terms.items()}
                for name, terms in landscape.tracer.rows.items()
            }
            plain = witness(self.meant, point)
            for chosen in variants(self.meant, dict(self.statement.sorts), plain):
                end = min(cpu_time() + CONFIRMING_SECONDS, deadline + CONFIRMING_SECONDS)
                with suppress(Refused, OutOfTime):
                    theorem = Confirmation(self.meant, chosen, landscape.reach, end).theorem(
                        obligation
                    )
                    found = Found(obligation, theorem, chosen.definitions)
                    unshown = obligation == "inhabited"
                    return found if unshown else described(self.statement, found, chosen.values)
        return None


def _deepened(climber: Climber, hits: Floats) -> Floats:
    for _ in range(DEEPENING):
        points, scores = climber.step()
    deeper = points[:, scores.meets("fails")]
    return (
        deeper
        if deeper.size and (deeper := _genuine(climber.landscape, "fails", deeper)).size
        else hits
    )


def _genuine(landscape: Landscape, obligation: str, points: Floats) -> Floats:
    """The simplest few, less those that may be the work of rounding error or of overflow."""
    points = points[:, np.argsort(bits(points[: landscape.project.values]), kind="stable")[:8]]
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
        return points[:, ~(np.abs(after - before) > np.abs(before) / 100).any(1)]
    return points


@lru_cache(maxsize=4)
def search_for(statement: Statement) -> Search:
    return Search(statement)


def find(statement: Statement, meant: Meaning, obligation: str, deadline: float) -> Found | None:
    if obligation == "fails":
        return search_for(statement).run(("undefined", "fails"), deadline)
    bare = replace(statement, claim=t.TRUE)
    return search_for(bare).run(("inhabited",), deadline)


def tested(statement: Statement) -> Evidence | None:
    reached = [each for each in search_for(statement).climbers if each.tested]
    columns = {
        x: [each.landscape.sizes[x] for each in reached]
        for y in reached[:1]
        for x in y.landscape.sizes
    }
    extent = [f"{name} from {min(each)} to {max(each)}" for name, each in columns.items()]
    count = sum(each.tested for each in reached)
    return Evidence(", ".join(["in floating point", *extent]), count) if count else None


recalled = described
