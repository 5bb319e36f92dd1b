"""Which `where` lines speak of a link.

A declaration or a definition is taken only if its name is needed, so an unrelated one can neither
empty a claim's domain nor change its type. Names are found generously: one too many does no harm.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lzproofs.verify.language.declarations import BUILT_IN
from lzproofs.verify.language.tokens import spelled_out

HINTS = ("invariant", "induction", "lemma", "substitute", "split", "use")
ORDER = re.compile(r"(?<![A-Za-z])(O|o|\\?[Oo]mega|\\?Theta|Ω|Θ|ω)[} ]*(\\[a-zA-Z!]+ *)*\(")

_FONTS = r"\\(?:math[a-z]+|bm|boldsymbol|text[a-z]*|operatorname|rm|bf|cal|left|right)(?![A-Za-z])"
_ACCENTS = {"hat", "bar", "tilde", "vec", "underline"}
_SIGNS = {"*": "star", "ast": "star", "'": "prime", "overline": "bar"}
_ALIASES = {"l": "ell", "ell": "l", "lam": "lambda", "lmbda": "lambda", "lambd": "lambda"}
_HEAD = r"(?:\\[A-Za-z]+ *|[^\W\d]|\{[^{}=<>]*\}){1,30}?(?:[_^](?:\{[^{}]*\}|\\?\w+|\*)|['\d])*"
_INDICES = r" *(?:[(\[][^()\[\]]*[)\]])?"
_TYPE = (
    r"(?:positive |negative |nonnegative |nonzero )?(?:real|int)|vector|matrix|random|function"
    r"|distribution|symmetric|psd|pd|stochastic|mdp|policy|\\mathbb *\{? *[RZN]|[ℝℤℕ]"
)
_DECLARATION = re.compile(
    rf"(?P<heads>{_HEAD}{_INDICES}(?: *, *{_HEAD}{_INDICES})*) *"
    rf"(?P<rest>(?::(?!=)|\\colon\b|(?:\\in\b|∈| in\b)(?= *(?:{_TYPE}))|(?:~|\\sim\b)).*)"
)
_DEFINITION = re.compile(
    rf"(?P<head>{_HEAD})(?P<indices>{_INDICES}) *(?P<sign>:=|≔|\\coloneqq\b|\\triangleq\b|=(?!=))"
)
_LIMIT = re.compile(rf"(?P<head>{_HEAD}) *(?:->|→|\\to\b|\\rightarrow\b)")
_BOUND = re.compile(
    r"\\(?:sum|prod|max|min|sup|inf)(?:\\limits)? *_ *\{ *(\\?[A-Za-z]+) *(?:=|\\in\b)"
    r"|(?:\bfor(?: all)?|\\forall) +(\\?[A-Za-z]+)"
    r"|\b(?:sum|prod|maximum|minimum)\(.*?, *([A-Za-z]\w*) *,"
)


def _words(text: str) -> list[str]:
    found = re.findall(r"\\?[^\W\d_]+|\d+|['*]", re.sub(_FONTS, " ", text))
    spelled = (re.sub(r"^\\(var(?=[a-z]{2}))?", "", each) for each in found)
    return [_SIGNS.get(each) or spelled_out(each.removeprefix("wide") or each) for each in spelled]


def key_of(name: str) -> tuple[str, ...]:
    r"""One key for `\hat\mu`, `\widehat{\mu}` and `mu_hat`, with the stem first."""
    return tuple(sorted(_words(name), key=_ACCENTS.__contains__)) or (name,)


def stems_in(text: str) -> set[str]:
    """The stems of all that the text may name freely. In LaTeX, `ab` may be two names."""
    words = set(_words(text))
    bare = re.sub(r"\\(?:text|mathrm|operatorname)\w* *\{[^{}]*\}|\\[A-Za-z]+", " ", text)
    short = (
        re.findall(r"[^\W\d_]+", bare)
        if "\\" in text
        else re.findall(r"\b[^\W\d_]{2,3}\b(?!\()", bare)
    )
    letters = {
        spelled_out(x)
        for word in short
        if word not in ("int", "in", "for", "and", "if", "or", "real", "oo", "all")
        for x in word
    }
    bound = {x for found in _BOUND.findall(text) for name in found for x in _words(name)}
    return (words | letters) - bound


@dataclass(frozen=True)
class WhereLine:
    """`kind` is `declaration`, `definition`, `limit`, `hypothesis`, `use` or another hint."""

    text: str
    kind: str
    name: tuple[str, ...] = ()  # the key of what it declares, defines or moves
    head: str = ""  # that name as it was typed, with its indices

    @cached_property
    def stems(self) -> set[str]:
        """What it mentions, but for a definition's own parameters and a sequence's indices."""
        indices = re.search(r"[(\[].*", self.head)
        return stems_in(self.text) - set(_words(indices[0]) if indices else ())

    @property
    def type(self) -> str:
        """Numbers have one type here, so `T: int` only narrows a real T."""
        rest = self.text.removeprefix(self.head)
        scalar = re.search(r"^\W*(in\b\W*)?(\w+ )?(real|int)|mathbb *\{?[RZN]\}?(?![}^])", rest)
        kind = "number" if scalar else "".join(_words(rest)[:1])
        return kind + "()" * bool(re.search(r"[(\[]", self.head))


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[WhereLine, ...]:
    """A declaration of several names gives a line for each."""
    if (word := text.partition(":")[0].strip()) in HINTS and not re.match(
        rf"\w+ *: *({_TYPE})\b", text
    ):
        return (WhereLine(text, word),)
    if len(text) < 2000 and not re.match(r"for\b|\\forall\b", text):
        if found := _LIMIT.match(text):
            return (WhereLine(text, "limit", key_of(found["head"]), found["head"]),)
        if found := _DEFINITION.match(text):
            head = found["head"] + found["indices"]
            return (WhereLine(text, "definition", key_of(found["head"]), head.strip()),)
        if (found := _DECLARATION.fullmatch(text)) and not re.match(r"~|\\sim", found["rest"]):
            heads = [x.strip() for x in re.split(r",(?![^(\[{]*[)\]}])", found["heads"])]
            space = "" if found["rest"][0] == ":" else " "
            return tuple(
                WhereLine(
                    f"{x}{space}{found['rest'].strip()}",
                    "declaration",
                    key_of(re.split(r"[(\[]", x)[0]),
                    x,
                )
                for x in heads
            )
    return (WhereLine(text, "hypothesis"),)


class WhereLines:
    """The lines in force, in order. A later one may declare or define a name anew."""

    def __init__(self, lines: Iterable[WhereLine] = (), own: Iterable[WhereLine] = ()) -> None:
        self.lines = list(lines)
        self.own = list(own)  # those of the display's own mark

    def extended(self, texts: Iterable[str], *, own: bool = False) -> "WhereLines":
        scope, added = (
            WhereLines(self.lines, self.own),
            [line for text in texts for line in _parsed(text)],
        )
        for line in added:
            line = scope._as_read(line, added if own else [])
            if own:
                scope.own.append(line)
            hidden = [x for x in scope.lines if x not in scope.own and scope._hides(line, x, own)]
            scope.lines = [x for x in scope.lines if x not in hidden and x != line] + [line]
        return scope

    def with_definitions(self, texts: Iterable[str]) -> "WhereLines":
        """A display's `:=` defines a new name, and is a fact about one that its mark declares."""
        scope = self
        for text in texts:
            line = _parsed(text)[0]
            kinds = {x.kind for x in self.own if x.name == line.name and line.name}
            if "declaration" in kinds:
                scope = WhereLines(
                    [*scope.lines, WhereLine(text.replace(":=", "=", 1), "hypothesis")], self.own
                )
            elif not kinds:
                scope = WhereLines(scope.extended([text], own=True).lines, self.own)
        return scope

    def declares(self, name: tuple[str, ...]) -> bool:
        return any(x.name == name and x.kind in ("declaration", "definition") for x in self.lines)

    def is_integer(self, name: tuple[str, ...]) -> bool:
        return any(x.name == name and re.search(r"\bint|mathbb\W*[ZN]", x.text) for x in self.lines)

    def _as_read(self, line: WhereLine, beside: list[WhereLine]) -> WhereLine:
        """`x = 1` is a hypothesis if x is a variable, as is `norm(x) = 1` if x is."""
        if line.kind != "definition" or _DEFINITION.match(line.text)["sign"] != "=":  # type: ignore[index]
            return line
        declared = {x.name for x in (*self.lines, *beside) if x.kind == "declaration"}
        forms = (*BUILT_IN, "sum", "prod", "E", "Var", "Pr", "norm", "trace", "det")
        applied = line.name[0] in forms and re.search(r"[(\[_]", line.head)
        entry = line.name[:1] in declared and any(
            x.name == line.name[:1] and x.type != "number" for x in (*self.lines, *beside)
        )
        product = len(line.name) == 1 and all((x,) in declared for x in line.name[0])
        return (
            WhereLine(line.text, "hypothesis")
            if line.name in declared or applied or entry or product
            else line
        )

    def _hides(self, new: WhereLine, old: WhereLine, own: bool) -> bool:
        if new.kind == "limit":
            return old.kind == "limit"
        if new.kind not in ("declaration", "definition"):
            return False
        if old.kind == new.kind == "definition" and old.name == new.name and not own:
            return _pattern(old) == _pattern(new)  # A recursion has several lines.
        if old.kind in ("declaration", "definition"):
            return old.name == new.name
        # What was assumed of the old name goes with it, unless it ties a like one to other names.
        earlier = next((x for x in self.lines if x.name == new.name and x.kind != "limit"), None)
        if old.kind != "hypothesis" or not earlier or new.name[0] not in old.stems:
            return False
        if earlier.kind == new.kind == "definition":
            return False
        retyped = earlier.kind == new.kind and earlier.type != new.type
        return retyped or self._known(old.stems) == {new.name[0]}

    def _known(self, stems: set[str]) -> set[str]:
        r"""The stems that lines name and these may spell: `xhat` is named in `\hat{x}`."""

        def spelled(stem: str) -> bool:
            halves = ({stem[:cut], stem[cut:]} for cut in range(1, len(stem)))
            return not stems.isdisjoint({stem, _ALIASES.get(stem)}) or any(
                x <= stems for x in halves
            )

        return {x.name[0] for x in self.lines if x.name and spelled(x.name[0])}

    def _closed(self, stems: set[str]) -> set[str]:
        """With all that their declarations and definitions mention."""
        found = self._known(stems)
        naming = [x for x in self.lines if x.kind in ("declaration", "definition")]
        while (
            more := self._known({s for x in naming if x.name[0] in found for s in x.stems}) - found
        ):
            found |= more
        return found

    def readings(self, formula: str, names: Iterable[str], alone: bool) -> Iterator[list[str]]:
        """First the lines on the formula's own names; then all that a hypothesis ties to those.

        The display's own lines are all in the second, and in the first too if the link is `alone`.
        """
        stems = stems_in(formula) | {key_of(name)[0] for name in names}
        own = {stem for x in self.own for stem in x.stems}
        uses = {stem for x in self.own if x.kind == "use" for stem in x.stems}
        limits = {stem for x in self.own if x.kind == "limit" for stem in x.stems}
        needed = self._closed(stems | uses | limits | (own if alone else set()))
        yield self._texts(needed, formula, alone)
        needed = self._closed(needed | own)
        facts = [x for x in self.lines if x.kind == "hypothesis"]
        while (
            more := self._closed(
                {s for x in facts if self._known(x.stems) & needed for s in x.stems}
            )
            - needed
        ):
            needed |= more
        yield self._texts(needed, formula, alone)

    def _texts(self, needed: set[str], formula: str, alone: bool) -> list[str]:
        def applies(line: WhereLine) -> bool:
            own, known = line in self.own, self._known(line.stems)
            if line.kind == "limit":
                return own or (line.name[0] in needed and bool(ORDER.search(formula)))
            if line.name:
                return line.name[0] in needed
            return known <= needed and (own or bool(known) or line.kind == "use")

        return [each.text for each in self.lines if applies(each)]


def _pattern(definition: WhereLine) -> str:
    """Which case of its function a line defines, whatever its parameters are called."""
    condition = re.search(r"\b(for|if)\b(?!.*\belse\b).*", definition.text)
    indices = re.search(r"[(\[].*", definition.head)
    return re.sub(r"[^\W\d]+|\s", "", indices[0] if indices else "") + (
        condition[0] if condition else ""
    )
