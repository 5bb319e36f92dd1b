"""The subjects' searches for a point, and the statements to which each applies.

A search is a module with this function, which may be called again with more time:

    find(statement, meant, obligation, deadline) -> Found | None

The obligation is `inhabited` or `fails`. Asked for `fails`, it also looks for `undefined`, which it
prefers. The module may have these too:

    tested(statement) -> Evidence | None      how far its searches have gone
    recalled(statement, found, point) -> Found      a stored certificate's point, written up
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t


def _is_random(statement: Statement) -> bool:
    return any(sort.name == "random" for _, sort in statement.sorts)


def _is_finite(statement: Statement) -> bool:
    """Whether a point is finitely many numbers for each index."""
    return not (statement.limit or any(each.reals for each in statement.sequences))


def _is_analytic(statement: Statement, arrays: bool) -> bool:
    """Whether it has a binder of analysis or an unknown function, with arrays or with none."""
    parts = list(t.walk(t.And((statement.claim, *statement.hypotheses))))
    kinds = {each.kind for each in parts if isinstance(each, t.Binder)} - {"max", "vec"}
    if statement.limit or _is_random(statement) or not (kinds or not _is_finite(statement)):
        return False
    return arrays == any(isinstance(each, t.Apply) for each in parts)


SEARCHES: list[tuple[Callable[[Statement], bool], str]] = [
    (partial(_is_analytic, arrays=False), "lzproofs.verify.refuters.analysis.search"),
    (partial(_is_analytic, arrays=True), "lzproofs.verify.refuters.analysis.reducing"),
    (_is_random, "lzproofs.verify.refuters.laws"),
    (_is_finite, "lzproofs.verify.refuters.structured.search"),
]
"""In the order in which they are tried. A module is loaded only if it applies."""


def searches(statement: Statement) -> list[Any]:
    names = [name for applies, name in SEARCHES if applies(statement)]
    for name in names:
        __import__(name)  # Unlike `import_module`, this is kept off the clock.
    return [sys.modules[name] for name in names]
