"""For each display with no mark, the mark that it might need. A guess never yields a verdict."""

import os
import re
from dataclasses import dataclass, replace

from lzproofs.errors import InputError, note
from lzproofs.verify import tex
from lzproofs.verify.papers.chain_links import ChainLink, labels_of, links_of
from lzproofs.verify.papers.document import Display
from lzproofs.verify.papers.guessing import guessed_lines, nearby_formulas
from lzproofs.verify.papers.paper import Paper, free_symbols, where_of
from lzproofs.verify.papers.single_chain import NAME
from lzproofs.verify.papers.where_lines import WhereLines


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
    links, (file, line) = links_of(display), display.place
    label, typed = next(iter(labels_of(display)), ""), tuple(x.latex for x in links if x.latex)
    drafted = Draft(paper.shown(display.place), file, line, label, typed)
    try:
        symbols = _symbols(paper.scopes[display], links)
        lines = _lines(paper, display, links, symbols)
    except InputError as error:
        return replace(drafted, obstacle=str(error))
    mark = f"% lzproofs: {'; '.join(lines)}".rstrip()
    return replace(drafted, mark=mark, remark=_remark(links, symbols))


def _symbols(scope: WhereLines, links: list[ChainLink]) -> list[tex.Symbol]:
    """Those that the mark would have to declare, each with all its uses."""
    symbols: dict[str, tex.Symbol] = {}
    for link in links:
        if link.fault:
            raise InputError(f"{link.name}: {link.fault}" if link.sign else link.fault)
        words = re.search(r"\\(?:text\w*|mbox) *\{ *([^{}]*\w [^{}]*\w)", link.latex)
        if words and not re.search(r"\b(and|if|otherwise|else|for)\b", words[1]):
            raise InputError(f"'{words[1]}' is prose")
        # Of the display's own conditions, only these can stand before its names are declared.
        shared = {each.text for each in scope.lines}
        lines = where_of(link, scope, [])[-1]
        known = tuple(x for x in lines if x in shared or re.fullmatch(r"\S+: (int|real)", x))
        defined = {each.partition(" := ")[0] for each in link.definitions}
        for each in (x for x in free_symbols(link.formula, known) if x.latex not in defined):
            earlier = symbols.setdefault(each.name, each)
            symbols[each.name] = replace(earlier, uses=earlier.uses | each.uses)
    for each in symbols.values():
        if re.match(r"\{?\\(math)?(cal|scr)", each.latex) and not (each.indices or each.uses):
            raise InputError(f"{each.latex} seems to be a set or a class, which has no type here")
    return list(symbols.values())


def _lines(
    paper: Paper, display: Display, links: list[ChainLink], symbols: list[tex.Symbol]
) -> list[str]:
    """The first guess with which every link can be read."""
    scope, failures = paper.scopes[display], dict[tuple[str, ...], InputError]()
    for lines in guessed_lines(symbols, links, nearby_formulas(paper.document, display), scope):
        try:
            for link in links if tuple(lines) not in failures else ():
                tex.translated(link.formula, where_of(link, scope, lines)[-1])
        except InputError as error:
            failures[tuple(lines)] = error
        if tuple(lines) not in failures:
            return lines
    raise failures.popitem()[1]


def _remark(links: list[ChainLink], symbols: list[tex.Symbol]) -> str:
    left = links[0].latex.partition(" = ")[0]
    if links[0].sign == "=" and re.fullmatch(rf"{NAME}(_\{{.*\}})?( *\([^()]*\))?", left):
        return f"If this defines {left}, it is no claim; give the definition on an 'all' line."
    if applied := [each.name for each in symbols if "applied" in each.uses]:
        return f"Nothing is known yet of {', '.join(applied)}: add a definition, or hypotheses."
    return ""
