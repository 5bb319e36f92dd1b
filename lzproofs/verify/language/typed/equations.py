"""Whether an equation defines a name or is a hypothesis. Where it may be either, it is refused."""

import re
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.declarations import equation_sign
from lzproofs.verify.language.definitions import called
from lzproofs.verify.language.grammar import Reader
from lzproofs.verify.language.tokens import spelled_out
from lzproofs.verify.language.typed import forms

if TYPE_CHECKING:
    from lzproofs.verify.language.typed.builder import TypedBuilder

ADVICE = "ambiguous: define {} with :=, or assume this with == and the language's own forms"


def defines(reader: Reader, form: str, names: Iterable[str], numbers: Container[str]) -> bool:
    """Whether this line gives a form's name a meaning of its own. `names` have meanings already."""
    sign = reader.find("==", ":=")
    if not reader.accept(form) or reader.tokens[sign].kind == "end":
        return False
    if sign == 1 or equation_sign(reader) != "=":
        return sign == 1 or equation_sign(reader) == ":="
    try:
        arguments = [each for each, _ in clauses.patterns(reader)]
    except InputError:
        return False
    used = _among(parameters := [*filter(None, arguments)], names)
    if reader.position == sign and any(each.text in used for each in reader.tokens[sign:]):
        if not _may_take(form, [each in numbers for each in arguments]):
            return True
        raise reader.error(f"ambiguous: define {form} with :=, and assume with ==")
    constant = not parameters and form in ("ones", "zeros", "eye", "unit")
    return reader.position == sign and not (used or constant)


def _may_take(form: str, numbers: list[bool]) -> bool:
    """The form cannot be meant in `bellman(v) = ...`, nor in `KL(a, b) = ...` for numbers."""
    rows = [(forms.written(x)[1], forms.read(x).shapes) for x in forms.heads().get(form, ())]
    return not rows or any(
        len(written) == len(numbers) and not (numbers[0] and shapes[0]) for written, shapes in rows
    )


def check_definitions(builder: "TypedBuilder", formulas: Iterable[t.Formula]) -> None:
    """As definitions, `E(X) == 0`, `tr(A) = 1`, `A' = A` and `x_1 = 0` would assume nothing."""
    typed = {*builder.sorts, *builder.sequences, *builder.equations}
    uses = set[str]().union(*map(called, formulas))
    uses = uses.union(*(called(body) - {head.name} for head, body in builder.written))
    for head, body in builder.written:
        name, free = head.name, t.free_variables(body)
        for reader in (builder.grammar(line, builder.scope) for line in builder.equations[name]):
            sign, _, patterns = equation_sign(reader), reader.name(), clauses.patterns(reader)
            moment = name in ("E", "Var", "Cov") and builder.implicit  # Some terms are random.
            pairs = zip(patterns, head.args, strict=True)
            idle = [x for (x, _), y in pairs if x and (moment or not t.free_variables(y) & free)]
            glued = name[1:].endswith(tuple(filter(str.isupper, {*builder.sorts} - free)))  # EX
            meant = sign == "==" or glued or name in forms.heads()
            doubtful = _among(idle, typed) or (meant and name not in uses)
            if sign != ":=" and (doubtful or _seems_derived(builder, head, body, name in uses)):
                raise reader.error(ADVICE.format(name), reader.tokens[0])


def _among(written: Iterable[str], names: Iterable[str]) -> set[str]:
    """Those that are one of the names, however spelled, or a term of one, as `x_t` is."""
    known = {*map(spelled_out, names)}
    return {x for x in written if known & {spelled_out(x), spelled_out(x.partition("_")[0] or x)}}


def _seems_derived(builder: "TypedBuilder", head: t.Call, body: t.Expr, used: bool) -> bool:
    """Whether the name may mean a declared name's derivative, transpose or entry."""
    found = re.fullmatch(r"(.+?)('+|_?[1-9]\d*|_[^\W\d]{1,2}|_\{.*\})", head.name)
    stem = builder.grammar("", builder.scope).resolved(found[1]) if found else ""
    if not (found and (sort := builder.sorts.get(stem))):
        return False
    if (primed := found[2][0] == "'") or stem in builder.sequences:
        return not used or (primed and sort.name == "function")
    index = found[2][0] == "_" and {*filter(str.isalpha, found[2])} <= builder.variables.keys()
    doubtful = stem not in t.free_variables(body) if used and index else not used
    return bool(doubtful and sort.shape and not head.args and not builder.lowered(head)[1])
