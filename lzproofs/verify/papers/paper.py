"""A paper's marked displays as claims, one for each link."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from lzproofs.errors import InputError
from lzproofs.verify import tex
from lzproofs.verify.checking import DEFAULT_SECONDS
from lzproofs.verify.claims import Claim
from lzproofs.verify.files.recognising import HOW_TO_MARK
from lzproofs.verify.methods.formula import Formula, import_pipeline
from lzproofs.verify.papers.answers import answer
from lzproofs.verify.papers.attempts import Attempts, Unread
from lzproofs.verify.papers.chain_links import ChainLink, links_of
from lzproofs.verify.papers.conditions import as_lines
from lzproofs.verify.papers.document import Block, Display, Document
from lzproofs.verify.papers.lexing import Location
from lzproofs.verify.papers.references import References
from lzproofs.verify.papers.use_hints import use_hints
from lzproofs.verify.papers.where_lines import WhereLines
from lzproofs.verify.result import Result

MAX_CITED = 6  # hints that one link is given unasked


@dataclass(frozen=True, repr=False)
class LinkClaim(Claim):
    """`source` is `file:line` from the working folder, and `link.place` from the paper's."""

    link: ChainLink = field(kw_only=True)
    results: tuple[str, ...] = field(default=(), kw_only=True)  # that rest on it, by name

    def answer(self, result: Result) -> str:
        return f"{self.source}, {self.link.name} {answer(result, self.unread)}"

    def to_json(self) -> dict[str, Any]:
        place = {"file": self.link.place.file, "line": self.link.place.line}
        return super().to_json() | place | {"results_resting_on_it": list(self.results)}


@lru_cache(maxsize=256)
def free_symbols(formula: str, where: tuple[str, ...]) -> list[tex.Symbol]:
    return tex.undeclared(formula, where)


def where_of(
    link: ChainLink, scope: WhereLines, own: list[str], alone: bool = True, exact: bool = False
) -> list[list[str]]:
    """The narrow lines of a link and the whole, given the `all` lines and its display's own."""
    scope = scope.extended(own, own=True).with_definitions(link.definitions)
    for condition in link.conditions:
        scope = scope.extended(list(as_lines(condition, scope)), own=True)
    names: list[str] = []
    with suppress(InputError):
        names = [each.name for each in free_symbols(link.formula, ())]
    readings = list(scope.readings(link.latex, names, alone))
    if exact:  # The translation tells a label's letters, as in V_{max}, from names.
        with suppress(InputError):
            fewer = list(scope.readings(tex.translated(link.formula, readings[-1])[0], [], alone))
            if fewer != readings and tex.translated(link.formula, fewer[0]):
                return fewer
    return readings


def scopes_of(displays: list[Display]) -> Iterator[WhereLines]:
    """The `all` lines in force at each display."""
    scope, read = WhereLines(), 0
    for display in displays:
        scope, read = scope.extended(display.shared[read:]), len(display.shared)
        yield scope


class Paper:
    """`claims` has one for each link of a marked display, even if that cannot be read."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.document = document = Document(self.path)
        self.scopes = dict(zip(document.displays, scopes_of(document.displays), strict=True))
        self.links: dict[str, tuple[Display, ChainLink]] = {}
        self._names: set[str] = set()
        for display in document.displays:
            if display.where is not None:
                self._name(display, links_of(display))
        self.references = References(document, self.links)
        self._formulas: dict[str, tuple[Formula, Formula]] = {}
        for id in self.links:  # first, since a hint adds to the graph
            with suppress(InputError):
                self._read(id)
        self.claims = [*map(self._claim, self.links), *self._faults()]

    def require_claims(self) -> list[LinkClaim]:
        if not self.claims:
            raise InputError(f"{self.path} holds no claims{HOW_TO_MARK}")
        return self.claims

    def shown(self, place: Location) -> str:
        return f"{self.path.parent / place.file}:{place.line}"

    def named(self, result: Block) -> str:
        return " ".join(filter(None, [result.kind, result.label, f"({self.shown(result.place)})"]))

    def _name(self, display: Display, links: list[ChainLink]) -> None:
        """A name serves one display. The next that would take it has its file and line."""
        around = next((each.label for each in display.block.outwards() if each.label), "")
        free: dict[str, str] = {}
        for label in dict.fromkeys(each.label for each in links):
            place = str(display.place)
            options = chain((label, around, place), (f"{place}~{n}" for n in count(2)))
            free[label] = next(x for x in options if x and not {x, f"{x}.1"} & self._names)
            self._names.add(free[label])
        total, seen = Counter(each.label for each in links), Counter[str]()
        for link in links:
            seen[link.label] += 1
            id = free[link.label] + f".{seen[link.label]}" * (total[link.label] > 1)
            self._names.add(id)
            self.links[id] = display, link

    def _faults(self) -> Iterator[LinkClaim]:
        """What keeps a part of the paper from being read at all."""
        for place, cause in {
            x.place: x.text for x in (*self.document.missing, *self.document.faults)
        }.items():
            id = str(place) + "~" * (str(place) in self._names)
            yield self._unread(id, ChainLink(place, name="this line"), cause)

    def _unread(self, id: str, link: ChainLink, cause: str, **fields: Any) -> LinkClaim:
        return LinkClaim(
            id,
            partial(Unread, cause),
            link=link,
            title=link.latex,
            source=self.shown(link.place),
            unread=cause,
            warm_up=import_pipeline,
            **fields,
        )

    def _claim(self, id: str) -> LinkClaim:
        _, link = self.links[id]
        results = tuple(map(self.named, self.references.results_on(id)))
        fields: dict[str, Any] = {"depends": self.references.depends(id), "results": results}
        try:
            narrow, whole = self._read(id)
        except InputError as error:
            return self._unread(id, link, str(error), **fields)
        attempts = partial(Attempts, narrow, whole, self._citing(id, whole))
        return LinkClaim(
            id,
            attempts,
            timeout=DEFAULT_SECONDS * len(attempts().formulas),
            link=link,
            title=link.latex,
            source=self.shown(link.place),
            warm_up=import_pipeline,
            **whole.displayed,
            **fields,
        )

    def _read(self, id: str) -> tuple[Formula, Formula]:
        if found := self._formulas.get(id):
            return found
        display, link = self.links[id]
        if link.fault:
            raise InputError(link.fault)
        alone = len(self.references.within[display]) == 1
        readings = where_of(link, self.scopes[display], display.where or [], alone, exact=True)
        narrow, whole = ([x for y in each for x in self._with_links(y, id)] for each in readings)
        used = {name: self._read(name)[1] for line in whole if (name := _used(line)) in self.links}
        first = second = Formula(link.formula, whole, earlier=used)
        with suppress(InputError):  # The narrow lines are only a short cut.
            first = second if narrow == whole else Formula(link.formula, narrow, earlier=used)
        self._formulas[id] = first, second
        return first, second

    def _with_links(self, line: str, id: str) -> list[str]:
        """`use: LABEL` stands for each link that has the label, and does not rest on this one."""
        if not (name := _used(line)):
            return [line]
        found = [name] if name in self.links else self.references.stated(name)
        usable = [each for each in found if self.references.add_use(each, id)]
        return (
            [f"use: {each}{line.partition(':')[2].partition(name)[2]}" for each in usable]
            if found
            else [line]
        )

    def _citing(self, id: str, whole: Formula) -> Formula | None:
        """The link with hints to use the lemmas that it cites."""
        hints, earlier = list[str](), dict(whole.earlier)
        for lemma in self.references.lemmas(id)[:MAX_CITED]:
            with suppress(InputError):
                earlier[lemma] = cited = self._read(lemma)[1]
                for hint in use_hints(lemma, cited.statement, whole.statement):
                    Formula(whole.text, [*whole.where, hint], earlier=earlier)
                    hints.append(hint)
        new = [each for each in hints if each not in whole.where][:MAX_CITED]
        return replace(whole, where=[*whole.where, *new], earlier=earlier) if new else None


def _used(line: str) -> str:
    found = re.match(r"use *: *(.+?)(?: +with\b|$)", line)
    return found[1] if found else ""
