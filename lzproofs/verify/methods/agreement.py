"""Ties a definition in the claim language to the code that it is meant to describe."""

from collections.abc import Callable, Iterable
from typing import Any

from lzproofs.verify.evaluation import exact_value
from lzproofs.verify.language import Compare, parse
from lzproofs.verify.methods.cases import Case, Exhaustive
from lzproofs.verify.methods.comparisons import Outcome, equal


def agrees(
    expression: str,
    function: Callable[..., Any],
    cases: Iterable[Case],
    *,
    where: Iterable[str],
    range: str,
) -> Exhaustive:
    """Check that a rational `expression` is exactly `function(**case)` in every case."""
    statement = parse(f"({expression}) == 0", where, typed=False)
    assert isinstance(statement.claim, Compare)
    tree = statement.claim.left

    def same(**case: Any) -> Outcome:
        return equal(exact_value(tree, case, statement.definitions), function(**case))

    return Exhaustive(same, cases, range=range, label=f"{expression} agrees with the code")
