"""Faults planted in the provers and the refuters. With any of them, no wrong verdict may result."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any
from unittest.mock import patch

from lzproofs.verify.kernel.intervals import ALLOWED
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.goal import Goal, Reduction
from lzproofs.verify.provers.samples import Samples
from lzproofs.verify.provers.search import Search
from lzproofs.verify.provers.simplify import Rewrite, Simplifier
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Answer, Session
from lzproofs.verify.refuters import Finding, PointSearch
from lzproofs.verify.refuters.probe import Probe

SECONDS = 0.05  # to find some point of the domain


def _skipping_subgoals(usual: Callable) -> Callable:
    return lambda self, goals, *more, **named: usual(self, goals[:-1], *more, **named)


def _closing_anything(usual: Callable) -> Callable:
    def reductions(self: Search, goal: Goal, depth: int) -> Iterator[Any]:
        yield from islice(usual(self, goal, depth), 1)
        yield "signs", Reduction("since it is obvious", cost=0), ()

    return reductions


def _strict_for_weak(usual: Callable) -> Callable:
    return lambda self, node: frozenset(usual(self, node) - {0} or ALLOWED["=="])


def _dropping_logarithms(_: Callable) -> Callable:
    return lambda self, argument: Rewrite(t.expression(0))


IN_PROVERS: dict[str, tuple[type, str, Callable]] = {
    "everything is evident": (Facts, "evident", lambda _: lambda *_: True),
    "the solver always agrees": (Session, "solve", lambda _: lambda *_: Answer(True)),
    "the last subgoal is skipped": (Search, "_all", _skipping_subgoals),
    "a rule closes any goal": (Search, "_reductions", _closing_anything),
    "nothing is ever zero": (Facts, "signs", _strict_for_weak),
    "every logarithm is 0": (Simplifier, "_log", _dropping_logarithms),
}
IN_REFUTERS = {
    "every point fails": lambda point: Finding(point),
    "every point is undefined": lambda point: Finding(point, "it is undefined"),
}


@contextmanager
def in_provers(name: str) -> Iterator[None]:
    """The refuters and the samples are blinded too, so that only the kernel stands in the way."""
    owner, method, broken = IN_PROVERS[name]
    with ExitStack() as stack:
        stack.enter_context(patch.object(owner, method, broken(getattr(owner, method))))
        stack.enter_context(patch.object(Samples, "refute", lambda *_: None))
        for test in ("confirm", "settle"):
            stack.enter_context(patch.object(Probe, test, lambda *_: None))
        yield


@contextmanager
def in_refuters(name: str) -> Iterator[None]:
    def find(search: PointSearch, *_: Any, **__: Any) -> Finding | None:
        usual(search, SECONDS, rounds=1)
        point = search.probe.witness
        search.finding = None if point is None else IN_REFUTERS[name](point)
        return search.finding

    usual = PointSearch.run
    with patch.object(PointSearch, "run", find):
        yield
