"""An expansion may depend on a sign that the parameters leave open. Then each sign is a case."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from lzproofs.machine import cpu_time
from lzproofs.verify.asymptotics.constants import Constants, UnknownSign
from lzproofs.verify.asymptotics.series import NoExpansion
from lzproofs.verify.evaluation import Unsettled

MAX_SPLITS = 4

R = TypeVar("R")


def in_every_case(
    constants: Constants, task: Callable[[Constants], R], splits: int = MAX_SPLITS
) -> Iterator[tuple[Constants, R | NoExpansion]]:
    """Cases that cover all the parameters, each with what `task` returned or why it could not."""
    try:
        yield constants, task(constants)
    except UnknownSign as error:
        if splits and constants.is_parametric(error.constant) and cpu_time() < constants.deadline:
            for relation in (">", "<", "=="):
                try:
                    case = constants.assuming(error.constant, relation)
                except NoExpansion as stuck:
                    yield constants, stuck
                    continue
                if case:
                    yield from in_every_case(case, task, splits - 1)
        else:
            yield constants, error
    except NoExpansion as error:
        yield constants, error
    except Unsettled:
        yield constants, NoExpansion("a constant is too large, or not understood")
