r"""A display's own conditions, such as `\forall t \ge 1` or `\text{if } x > 0`, as where lines."""

import re
from collections.abc import Iterator

from lzproofs.errors import InputError
from lzproofs.verify.papers.mentions import at_commas, key_of
from lzproofs.verify.papers.single_chain import BOTH_BOUNDED, NAME
from lzproofs.verify.papers.where_lines import WhereLines

_DOTS = r"(?:\\[lc]?dots[bc]?|\. ?\. ?\.)"
_LISTED = re.compile(
    rf"({NAME}) *(?:=|\\in *\\\{{) *(-?\d+) *((?:, *\d+ *)*),? *{_DOTS}"
    r"(?: *,? *((?:(?!\\\})[^,])+))?(?: *\\\})?"
)
_FIRST = re.compile(rf"({NAME}) *\\in *\[([^,\]]+)\]")
_SET = r"\\in *(?:\\(?:mathcal|mathscr|cal)\b *\{? *\w *\}?|\{\\cal \w\}|\\?[A-Z]\w*)"
_SIGNED = re.compile(
    rf"({NAME}) *\\in *\\mathbb *\{{? *([RZN]) *\}}?((?: *[_^][{{ ]*[+0]+[ }}]*)?)"
)
_SPACE = r"\\in *\\mathbb *\{? *R *\}? *\^(?![{ ]*(?:[-*<>]|\\(?:[gl]e|ast|star)))[^+]*"
_COUNTER = re.compile("[i-nstNTKH]")


def as_lines(condition: str, scope: WhereLines) -> Iterator[str]:
    """A name that a where line has declared keeps its type, and only gets the range."""
    quantified, text = condition.startswith(r"\forall"), condition.removeprefix(r"\forall")
    if re.search(r"(?<![\\{A-Za-z])[A-Za-z]{4,}", text):
        raise InputError(f"its condition '{text.strip()}' is prose")
    names: list[str] = []  # of `x, y > 0`, which await their bound
    for clause in at_commas(BOTH_BOUNDED.sub(_each_bounded, _LISTED.sub(_as_range, text))):
        if re.fullmatch(NAME, clause):
            names.append(clause)
            continue
        subject = re.match(rf"({NAME})(?= *(\\in\b|[<>]|\\[lgn]e))", clause)
        if names and not subject:
            yield from _declared(names, scope, quantified)
            names = []
        rest = clause[subject.end() :] if subject else ""
        for each in [*(name + rest for name in names), clause]:
            yield from _lines(each, scope, quantified)
        names = []
    yield from _declared(names, scope, quantified)


def _each_bounded(found: re.Match[str]) -> str:
    r"""`0 < a, b < 1`, unless its start is only the end of a term, as in `n - 1 < a, b < 1`."""
    if found.string[: found.start()].strip()[-1:] not in ("", ","):
        return found[0]
    return ", ".join(f"{found[1]} {name} {found[3]}" for name in at_commas(found[2]))


def _as_range(found: re.Match[str]) -> str:
    name, first, others, last = found.groups()
    if any(int(x) != n for n, x in enumerate(others.split(",")[1:], int(first) + 1)):
        raise InputError(f"the list {found[0]} does not go up by one")
    return rf"{name} \in \mathbb{{Z}}, {name} \ge {first}" + (
        rf", {name} \le {last}" if last else ""
    )


def _declared(names: list[str], scope: WhereLines, quantified: bool) -> Iterator[str]:
    for name in names:
        if not quantified:
            raise InputError(f"'{name}' is no condition")
        if not scope.declares(key_of(name)) and _COUNTER.fullmatch(name):
            yield f"{name}: int"


def _lines(clause: str, scope: WhereLines, quantified: bool) -> Iterator[str]:
    if found := _FIRST.fullmatch(clause):
        yield from _lines(rf"{found[1]} \in \mathbb{{Z}}", scope, quantified)
        yield rf"1 \le {found[1]} \le {found[2]}"
    elif found := re.fullmatch(rf"({NAME}) *\\in *\\mathbb *\{{? *([RZ]) *\}}?", clause):
        if not scope.declares(key_of(found[1])):
            yield f"{found[1]}: {'real' if found[2] == 'R' else 'int'}"
        elif found[2] == "Z" and not scope.is_integer(key_of(found[1])):
            yield rf"{found[1]} = \lfloor {found[1]} \rfloor"
    elif (found := _SIGNED.fullmatch(clause)) and scope.declares(key_of(name := found[1])):
        numbers, script = found[2], re.sub("[{} ]", "", found[3])
        yield from _lines(rf"{name} \in \mathbb{{Z}}", scope, quantified) if numbers != "R" else ()
        # Usage is divided over whether ℕ has 0, so a declaration that starts there decides.
        divided = numbers != "R" and script in ("", "_+") and scope.starts_at_zero(key_of(name))
        closed = divided or numbers + script in ("R_+", "N_0")
        yield rf"{name} \ge 0" if closed else f"{name} > 0"
    elif (found := re.match(rf"({NAME}) *\\in\b", clause)) and scope.declares(key_of(found[1])):
        # The declaration stands for a set that has only a name, or that is a type.
        if not re.fullmatch(rf"{NAME} *({_SET}|{_SPACE})", clause):
            yield clause
    else:
        yield clause
