"""A quick test in floats of whether a subgoal is worth trying to prove. It decides nothing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from math import inf

import numpy as np

from lzproofs.verify.kernel.terms import for_all, implies
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.structured.drawing import Drawer
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape
from lzproofs.verify.refuters.structured.sizes import settings
from lzproofs.verify.refuters.structured.tape import Program, Tensor, Untraceable

PLAN = ((2, 3),)  # a dimension and a horizon
DRAWS, POINTS = 400, 48
LEAST, MOST, CLEARLY = 0.009, 50, 1e-5
SLACK = 0.03  # within each hypothesis, so that no matrix is nearly singular


class Plausibility:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement

    @cached_property
    def _sample(self) -> tuple[Landscape, Floats] | None:
        """Points that meet the hypotheses, with no number so extreme that rounding could matter."""
        statement, sizes = self.statement, next(settings(self.statement, PLAN), None)
        if sizes is None or statement.limit or any(each.reals for each in statement.sequences):
            return None
        with suppress(Untraceable, RecursionError):
            landscape = Landscape(meaning(statement), dict(statement.sorts), sizes, inf)
            points = landscape.project(Drawer(landscape).draw(DRAWS), SLACK)
            size = np.abs(points[: landscape.project.values])
            gap = np.minimum(size, np.abs(size - 1))
            tame = (((gap == 0) | (gap > LEAST)) & (size < MOST)).all(0)
            points = points[:, tame & landscape(points).meets("inhabited")]
            return landscape, points[:, :POINTS]
        return None

    def is_false(
        self,
        formula: t.Formula,
        variables: Iterable[t.Variable] = (),
        premises: Iterable[t.Formula] = (),
    ) -> bool:
        """Whether it clearly fails at a point, for some integers that meet the premises."""
        with suppress(Untraceable, RecursionError), np.errstate(all="ignore"):
            if not self._sample:
                return False
            (landscape, points), body = self._sample, implies(premises, formula)
            tracer, free = landscape.tracer, t.free_variables(body)
            own = {each.name for each in self.statement.variables}
            closed = for_all((x for x in variables if x.name in free - own), body)
            if t.free_variables(closed) <= own and points.size:
                program = Program(*_parts(tracer.of(closed, tracer.names)))
                unsampled = np.full((tracer.count - len(points), points.shape[1]), np.nan)
                margins = program(np.concatenate([points, unsampled]))
                return any((each < -CLEARLY).any() for each in margins)
        return False


def _parts(margin: Tensor) -> Iterator[Tensor]:
    """So that one that has no value does not hide another that is false."""
    if margin.kind in ("and", "all"):
        for each in margin.inputs:
            yield from _parts(each)
    else:
        yield margin
