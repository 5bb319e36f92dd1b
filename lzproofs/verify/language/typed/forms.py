"""Forms, such as `dot(x, y)` and `psd(A)`, and types, as the subjects' tables define them."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.subjects import rows

if TYPE_CHECKING:
    from lzproofs.verify.language.typed.notation import Notation

Shape = tuple[Expr, ...]
RANKS = {"vector": 1, "matrix": 2, "array": 3}
"""The types that say no more than a shape. Each other type is a predicate, whose row has `type`."""


@dataclass(frozen=True)
class Form:
    """What `Apply(name, arguments)` means. The `parameters` are those written, and then the sizes.

    It depends only on the entries that lie within `shapes`, which has one shape for each parameter.
    Where `value` has a value, the form equals it. A predicate is 1 where its formula is true, and 0
    elsewhere. A primitive has no `value`, and axioms describe it. A user's claim is ill-posed
    unless `needs` holds. A `transparent` form is unfolded in every normal form.
    """

    name: str
    parameters: tuple[str, ...]
    shapes: tuple[Shape, ...]
    result: Shape
    value: Expr | Formula | None
    needs: Formula
    transparent: bool


def form(name: str) -> Form | None:
    """The row of this name, which is read when it is first needed. An `alias` is only notation."""
    return read(name) if name in rows("forms") and not rows("forms")[name].get("alias") else None


@cache
def _notation(*where: str) -> "Notation":
    from lzproofs.verify.language.typed.notation import Notation  # Its grammar uses the forms.

    return Notation(where)


@cache
def read(name: str) -> Form:
    row = rows("forms")[name]
    notation, result = _notation(*row["where"]), Shape()
    shapes = {each: sort.shape for each, sort in notation.sorts}
    declared = [each.name for each in notation.variables]
    parameters = tuple(dict.fromkeys([*(x for x in written(name)[1] if x in declared), *declared]))
    value = None
    if "value" in row:
        value, result = notation.read(row["value"])
    elif row["shape"] not in ("real", "formula"):
        result = dict(notation.extended([f"_: {row['shape']}"]).sorts)["_"].shape
    needs = notation.formula(row["needs"]) if "needs" in row else t.TRUE
    sized = tuple(shapes.get(each, ()) for each in parameters)
    return Form(name, parameters, sized, result, value, needs, row.get("transparent", False))


def written(name: str) -> tuple[str, list[str]]:
    """A form's head, which is a name or an operator, and its arguments as they are written."""
    return _split(rows("forms")[name]["written"])


def _split(text: str) -> tuple[str, list[str]]:
    words = re.findall(r"\w+", text)
    return (words[0], words[1:]) if "(" in text else (re.sub(r"[\w ]", "", text), words)


@cache
def heads() -> dict[str, list[str]]:
    """The names of the forms that share each head."""
    found: dict[str, list[str]] = {}
    for name in rows("forms"):
        found.setdefault(written(name)[0], []).append(name)
    return found


@cache
def types() -> dict[str, tuple[str, list[str]]]:
    """For each type that is a predicate, the name of that form and the sizes that it takes."""
    rules = {name: _split(row["type"]) for name, row in rows("forms").items() if "type" in row}
    return {word: (name, sizes) for name, (word, sizes) in rules.items()}


def is_predicate(head: str) -> bool:
    name = heads()[head][0]
    return isinstance(read(name).value, Formula) or rows("forms")[name].get("shape") == "formula"


def literal(text: str) -> Expr | None:
    """A fixed argument of a form, as in `norm(x, 1)` and `norm(x, oo)`."""
    return t.INFINITY if text == "oo" else t.expression(int(text)) if text.isdecimal() else None


def holds(name: str, *args: Expr) -> Formula:
    return t.compare(t.Apply(name, args), "==", 1)
