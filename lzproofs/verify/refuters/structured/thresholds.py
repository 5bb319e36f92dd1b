"""Testing a changed claim in floats, from where the original failed. It only proposes repairs."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.structured.climbing import Climber
from lzproofs.verify.refuters.structured.landscape import FAR
from lzproofs.verify.refuters.structured.surveying import Hit, Survey
from lzproofs.verify.refuters.structured.tape import Program, Untraceable

FARTHEST, STEPS = 16.0, 65  # A constant changes by at most this factor.


@dataclass(frozen=True)
class Threshold:
    """The constant at which failures stopped, and the largest size at which one lasted so long."""

    value: float
    size: int


def still_fails(changed: Statement, hit: Hit) -> bool:
    """At the hit or at a random point. The statement must have the same unknowns."""
    landscape, meant = hit.climber.landscape, meaning(changed)
    tracer = landscape.tracer
    with suppress(Untraceable, IndexError), np.errstate(all="ignore"):
        points = np.concatenate([hit.points, landscape.project(hit.climber.pool)], 1)
        parts = (tracer.of(x, tracer.names) for x in (t.all_of(meant.hypotheses), meant.claim))
        hypotheses, claim = Program(*parts)(points)
        return bool(((hypotheses > 0) & (claim < -1e-7)).any())
    return False


class _Pinned(Survey):
    """One variable has a given value."""

    def __init__(self, statement: Statement, name: str, value: float) -> None:
        super().__init__(statement, meaning(statement))
        self.name, self.value = name, value

    def climber(self, sizes: dict[str, int], deadline: float) -> Climber | None:
        made = super().climber(sizes, deadline)
        return made and self.pin(made)

    def pin(self, climber: Climber) -> Climber:
        project, row = climber.landscape.project, climber.landscape.blocks[self.name]
        project.low[row] = project.high[row] = self.value
        climber.best[climber.best < FAR] = FAR / 4  # Its next generation is scored afresh.
        return climber

    def edge(self, hit: Hit, ends: tuple[float, ...]) -> float | None:
        """The nearest value, towards one of the ends, at which none of the points fails."""
        landscape = hit.climber.landscape
        for end in ends:
            near, far = self.value, end
            for _ in range(3):
                points, values = hit.points.repeat(STEPS, 1), np.geomspace(near, far, STEPS)
                points[landscape.blocks[self.name]] = np.tile(values, hit.points.shape[1])
                holds = (landscape(points).claim > 0).reshape(-1, STEPS).all(0)
                if not holds.any():
                    break
                near, far = values[max(0, int(holds.argmax()) - 1)], values[holds.argmax()]
            else:
                return float(far)
        return None


def threshold(general: Statement, name: str, now: float, hit: Hit, end: float) -> Threshold | None:
    """Each failure moves the constant just far enough. None if it must move too far."""
    survey, found = _Pinned(general, name, now), None
    ends: tuple[float, ...] = now * FARTHEST, now / FARTHEST
    with np.errstate(all="ignore"):
        if first := survey.climber(hit.climber.landscape.sizes, end):
            first.adopt(hit.climber.landscape, hit.points)
            survey.climbers.append(first)
        for each in survey.hits(("fails",), end):
            if (value := survey.edge(each, ends)) is None:
                return None
            size = max(each.climber.landscape.sizes.values(), default=0)
            slight = found and abs(value / found.value - 1) < 0.005
            found = Threshold(value, found.size if found and slight else size)
            survey.value, ends = value, (ends[0] if value > now else ends[-1],)
            for climber in survey.climbers:
                survey.pin(climber)
    return found
