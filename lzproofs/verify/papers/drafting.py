"""For each display with no mark, the mark that it might need. A guess never yields a verdict."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lzproofs.errors import InputError, note
from lzproofs.verify import tex
from lzproofs.verify.papers.chain_links import ChainLink, labels_of, links_of
from lzproofs.verify.papers.document import Display
from lzproofs.verify.papers.guessing import guessed_lines, nearby_formulas
from lzproofs.verify.papers.paper import Paper, where_of


@dataclass(frozen=True)
class Draft:
    """`mark` is the comment to put before the display, unless `obstacle` says why none would do."""

    source: str  # file:line, from the working folder
    file: str
    line: int
    label: str
    links: tuple[str, ...]
    mark: str = ""
    obstacle: str = ""
    remark: str = ""

    def __str__(self) -> str:
        heading = f"{self.source}: {self.label}".rstrip(": ")
        advice = self.mark or f"cannot be checked: {self.obstacle}"
        return "\n  ".join(filter(None, [heading, *self.links, advice, self.remark]))


def draft(paper: str | os.PathLike[str]) -> list[Draft]:
    """A guess at the mark of each display that has none. Nothing is checked, and nothing edited."""
    read = Paper(paper)
    for fault in (*read.document.missing, *read.document.faults):
        note(f"{read.shown(fault.place)}: {fault.text}")
    return [_drafted(read, each) for each in read.document.displays if each.where is None]


def _drafted(paper: Paper, display: Display) -> Draft:
    links = links_of(display)
    fields = {}
    try:
        lines = _lines(paper, display, links)
        fields["mark"] = f"% lzproofs: {'; '.join(lines)}".rstrip()
        fields["remark"] = _remark(links, lines)
    except InputError as error:
        fields["obstacle"] = str(error)
    label, typed = next(iter(labels_of(display)), ""), (x.latex for x in links if x.latex)
    file, line = display.place
    return Draft(paper.shown(display.place), file, line, label, tuple(typed), **fields)


def _lines(paper: Paper, display: Display, links: list[ChainLink]) -> list[str]:
    """Lines with which every link can be read."""
    for link in links:
        if link.fault:
            raise InputError(f"{link.name}: {link.fault}" if link.sign else link.fault)
    scope, symbols = paper.scopes[display], dict[str, tex.Symbol]()
    for symbol in _symbols(paper, display, links):
        earlier = symbols.setdefault(symbol.name, symbol)
        symbols[symbol.name] = replace(earlier, uses=earlier.uses | symbol.uses)
    formulas = nearby_formulas(paper.document, display)
    failure = None
    for lines in guessed_lines(list(symbols.values()), links, formulas, scope):
        try:
            for link in links:
                tex.translated(link.formula, where_of(link, scope, lines, alone=True)[-1])
        except InputError as error:
            failure = error
        else:
            return lines
    assert failure
    raise failure


def _symbols(paper: Paper, display: Display, links: list[ChainLink]) -> Iterator[tex.Symbol]:
    for link in links:
        shared = where_of(link, paper.scopes[display], [], alone=True)[-1]
        known = [x for x in shared if x in {line.text for line in paper.scopes[display].lines}]
        known += [each for each in shared if re.fullmatch(r"\S+: (int|real)", each)]
        defined = {each.partition(" := ")[0] for each in link.definitions}
        found = tex.undeclared(link.formula, list(dict.fromkeys(known)))
        yield from (each for each in found if each.latex not in defined)


def _remark(links: list[ChainLink], lines: list[str]) -> str:
    left = re.split(r" = ", links[0].latex)[0]
    if (
        links[0].sign == "="
        and re.fullmatch(r"[^-+=<>]{1,25}", left)
        and r"\frac" not in left
        and r"\sum" not in left
    ):
        return f"If this defines {left}, it is no claim; give the definition on an 'all' line."
    return ""
