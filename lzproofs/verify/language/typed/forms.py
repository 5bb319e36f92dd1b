"""Forms, such as `dot(x, y)` and `psd(A)`, and types, as the subjects' tables define them."""

from dataclasses import dataclass

from lzproofs.verify.language.tree import Expr, Formula

Shape = tuple[Expr, ...]


@dataclass(frozen=True)
class Form:
    """What `Apply(name, arguments)` means. The `parameters` are those written, and then the sizes.

    It depends only on the entries that lie within `shapes`, which has one shape for each parameter.
    Where `value` has a value, the form equals it. A predicate is 1 where its formula is true, and 0
    elsewhere. A primitive has no `value`, and axioms describe it. A user's claim is ill-posed
    unless `needs` holds. A `transparent` form is a polynomial in its arguments' entries.
    """

    name: str
    parameters: tuple[str, ...]
    shapes: tuple[Shape, ...]
    result: Shape
    value: Expr | Formula | None
    needs: Formula
    transparent: bool


def form(name: str) -> Form | None:
    """The row of this name, which is read when it is first needed."""
    return None
