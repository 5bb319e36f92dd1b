"""Which `where` lines speak of a link.

A declaration or a definition is taken only if its name is needed, so an unrelated one can neither
empty a claim's domain nor change its type.
"""

import re
from collections.abc import Iterable, Iterator

from lzproofs.verify.papers.line_kinds import WhereLine, in_context, lines_in
from lzproofs.verify.papers.mentions import Key, free_stems_in, is_among, key_of

ORDER = re.compile(r"(?<![A-Za-z])(O|o|\\?[Oo]mega|\\?Theta|Ω|Θ|ω)[} ]*(\\[a-zA-Z!]+ *)*\(")
NAMING = ("declaration", "definition")


class WhereLines:
    """The lines in force, in order. Those of the display's own mark are also in `own`."""

    def __init__(self, lines: Iterable[WhereLine] = (), own: Iterable[WhereLine] = ()) -> None:
        self.lines, self.own = list(lines), list(own)

    def extended(self, texts: Iterable[str], *, own: bool = False) -> "WhereLines":
        """With further lines, which may declare or define a name anew."""
        scope = WhereLines(self.lines, self.own)
        added = [line for text in texts for line in lines_in(text)]
        beside = [each for each in added if each.kind == "declaration" and own]
        for line in (x for each in added for x in in_context(each, [*scope.lines, *beside])):
            kept = (x if x in scope.own else scope._after(x, line, own) for x in scope.lines)
            scope.lines = [*(x for x in kept if x and x != line), line]
            scope.own += [line] * own
        return scope

    def with_definitions(self, texts: Iterable[str]) -> "WhereLines":
        """A display's `:=` defines a new name, and is a fact about one that its mark declares."""
        scope = self
        for text in texts:
            name = lines_in(text)[0].name
            kinds = {each.kind for each in self.own if name and each.name == name}
            if "declaration" in kinds:
                fact = WhereLine(text.replace(":=", "=", 1), "hypothesis")
                scope = WhereLines([*scope.lines, fact], self.own)
            elif name and not kinds:
                scope = WhereLines(scope.extended([text], own=True).lines, self.own)
        return scope

    def declares(self, name: Key) -> bool:
        return any(each.name == name and each.kind in NAMING for each in self.lines)

    def is_integer(self, name: Key) -> bool:
        return any(x.name == name and re.search(r"\bint|mathbb\W*[ZN]", x.text) for x in self.lines)

    def starts_at_zero(self, name: Key) -> bool:
        from_zero = r"(>=|≥|\\geq?|\[|_\{?) *0(?![.\d])"
        return any(x.name == name and re.search(from_zero, x.text) for x in self.lines)

    def _after(self, old: WhereLine, new: WhereLine, own: bool) -> WhereLine | None:
        """What is left of a line once another follows it."""
        if new.kind not in NAMING:
            return None if old.kind == new.kind == "limit" else old
        if old.kind in NAMING and old.name == new.name:
            if (
                old.implicit
                and new.type == "number"
                and not re.search(r"[<>(\[]|\\[lg]e", new.text)
            ):
                return WhereLine(old.text, "hypothesis")  # The new line only adds a type.
            recursion = old.kind == new.kind == "definition" and not own and old.case != new.case
            return old if recursion else None
        earlier = next((x for x in self.lines if x.name == new.name and x.kind in NAMING), None)
        if old.kind != "hypothesis" or not earlier or new.name[0] not in old.stems:
            return old
        if earlier.kind == new.kind == "definition":
            return old
        # What was assumed of the old name goes with it, unless it ties a like one to other names.
        retyped = earlier.kind == new.kind and earlier.type != new.type
        return None if retyped or self._known(old.stems) == {new.name[0]} else old

    def _known(self, stems: set[str]) -> set[str]:
        return {each.name[0] for each in self.lines if each.name and is_among(each.name[0], stems)}

    def _closed(self, stems: set[str]) -> set[str]:
        """With all that their declarations and definitions mention."""
        found, naming = self._known(stems), [each for each in self.lines if each.kind in NAMING]
        while True:
            more = self._known({s for x in naming if x.name[0] in found for s in x.stems})
            if more <= found:
                return found
            found |= more

    def readings(self, formula: str, names: Iterable[str], alone: bool) -> Iterator[list[str]]:
        """First the lines on the formula's own names; then all that a hypothesis ties to those.

        The display's own lines are all in the second, and in the first too if the link is `alone`.
        """
        stems = free_stems_in(formula) | {key_of(name)[0] for name in names}
        first = (x for x in self.own if alone or x.kind in ("use", "limit"))
        needed = self._closed(stems.union(*(each.stems for each in first)))
        yield self._texts(needed, formula)
        needed = self._closed(needed.union(*(each.stems for each in self.own)))
        facts = [self._known(x.stems) for x in self.lines if x.kind == "hypothesis" or x.implicit]
        while more := self._closed(set().union(*(x for x in facts if x & needed))) - needed:
            needed |= more
        yield self._texts(needed, formula)

    def _texts(self, needed: set[str], formula: str) -> list[str]:
        def applies(line: WhereLine) -> bool:
            if line.kind == "limit":
                return line in self.own or (line.name[0] in needed and bool(ORDER.search(formula)))
            if line.name:
                return line.name[0] in needed
            if known := self._known(line.stems):
                return known <= needed
            named = any(x[0].isalpha() for x in line.stems & free_stems_in(formula))
            return line in self.own or line.kind == "use" or named

        return list(dict.fromkeys(each.text for each in self.lines if applies(each)))
