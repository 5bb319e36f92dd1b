"""What kind of `where` line a text is, and which name it gives a meaning."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from lzproofs.verify.language.declarations import BUILT_IN, Declarations
from lzproofs.verify.language.limits import MAX_LENGTH
from lzproofs.verify.papers.mentions import (
    Key,
    at_commas,
    free_stems_in,
    key_of,
    stems_in,
    words_in,
)
from lzproofs.verify.tex.marks import is_latex

_ACCENT = (
    r"\\(?:math[a-z]+|bm|boldsymbol|text|operatorname"
    r"|(?:wide)?(?:hat|tilde)|bar|overline|vec|nabla)"
)
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_HEAD = (
    rf"(?:{_ACCENT} *)*+(?:\\[A-Za-z]++|[^\W\d_][^\W_]*+|{_GROUP})"
    rf"(?:[_^](?:{_GROUP}|\\[A-Za-z]++|[^\W_]++|\*)|['\u0300-\u036f])*+"
)
_INDEXED = rf"{_HEAD}(?: *[(\[][^()\[\]]*[)\]])?"
_HEADS = rf"{_INDEXED}(?: *, *(?:{_INDEXED}))*"
_TYPE = (
    r"(?:positive |negative |nonnegative |nonzero )?(?:real|int)|vector|matrix|random|function"
    r"|distribution|symmetric|psd|pd|stochastic|mdp|policy|\\mathbb *\{? *[RZN]|[ℝℤℕ]"
)
_RELATION = r"[<>≤≥∈]=?|\\(?:[lg]eq?(?:slant)?|in|sim)(?![A-Za-z])"
_LIMIT = re.compile(rf"({_HEAD}) *(?:->|→|\\to\b|\\rightarrow\b)")
_DEFINITION = re.compile(rf"({_INDEXED}) *(?::=|≔|\\coloneqq\b|\\triangleq\b|=(?!=))")
_DECLARATION = re.compile(
    rf"({_HEADS}) *((?::(?!=)|\\colon\b|(?:\\in\b|∈|\bin\b)(?= *(?:{_TYPE}))).*)"
)
_LAW = re.compile(rf"({_INDEXED}) *~")
_FORMS = {*BUILT_IN, "sum", "prod", "E", "Var", "Pr", "norm", "trace", "det", "tr", "KL", "TV"}


@dataclass(frozen=True)
class WhereLine:
    """`kind` is `declaration`, `definition`, `limit`, `hypothesis`, `use` or another hint."""

    text: str
    kind: str
    head: str = ""  # what it declares, defines or moves, as that was typed
    implicit: bool = False  # whether it declares only by a bound or a law, as `\eta > 0` may

    @cached_property
    def name(self) -> Key:
        return key_of(re.split(r"[(\[]", self.head)[0]) if self.head else ()

    @cached_property
    def stems(self) -> set[str]:
        """What it mentions, but for a definition's own parameters and a sequence's indices."""
        if not self.head or self.implicit:
            return free_stems_in(
                self.text.partition(" with ")[2] if self.kind == "use" else self.text
            )
        return stems_in(self.text) - set(words_in(self._indices)) | {self.name[0]}

    @property
    def _indices(self) -> str:
        return "".join(re.findall(r"[(\[].*", self.head))

    @property
    def type(self) -> str:
        """All numbers have one type here."""
        rest = self.text.removeprefix(self.head)
        number = re.search(r"^\W*(in\b\W*)?(\w+ )?(real|int)|mathbb *\{?[RZN]\}?(?![}^])", rest)
        kind = "number" if number or self.implicit else "".join(words_in(rest)[:1])
        return kind + "()" * bool(self._indices)

    @property
    def case(self) -> str:
        """Which case of its function a line defines, whatever the parameters are called."""
        condition = "".join(re.findall(r"\b(?:for|if)\b(?!.*\belse\b).*", self.text))
        return re.sub(r"[^\W\d]+|\s", "", self._indices) + condition


@lru_cache(maxsize=4096)
def lines_in(text: str) -> tuple[WhereLine, ...]:
    """A declaration of several names gives a line for each."""
    word, colon, rest = (each.strip() for each in text.partition(":"))
    if colon and word in (*Declarations.hints, "use") and not re.match(rf"({_TYPE})\b", rest):
        return (WhereLine(text, word),)
    if len(text) > MAX_LENGTH or re.match(r"for\b|\\forall\b", text):
        return (WhereLine(text, "hypothesis"),)
    if text.count("$") == 2 and text[0] == text[-1] == "$":
        return lines_in(text[1:-1].strip())
    parts = at_commas(text)
    listed = all(re.search(_RELATION, x) for x in parts) and not re.search(r"for|dots|:", text)
    if is_latex(text) and parts[1:] and listed:  # \eta > 0, \gamma \in (0, 1)
        return tuple(line for part in parts for line in lines_in(part))
    for pattern, kind in ((_LIMIT, "limit"), (_DEFINITION, "definition")):
        if found := pattern.match(text):
            return (WhereLine(text, kind, found[1]),)
    if (found := _DECLARATION.fullmatch(text)) and "dots" not in found[1]:
        rest = " " * (found[2][0] != ":") + found[2]
        return tuple(WhereLine(x + rest, "declaration", x) for x in at_commas(found[1]))
    return (WhereLine(text, "hypothesis"),)


def in_context(line: WhereLine, others: Sequence[WhereLine]) -> Iterator[WhereLine]:
    r"""`x = 1` is a hypothesis if x is a variable, and `\eta > 0` a declaration if η is new."""
    declared = {x.name: x for x in others if x.kind == "declaration"}
    if line.kind == "definition" and line.text[len(line.head) :].lstrip().startswith("="):
        name = line.name
        applied = name[0] in _FORMS and re.search(r"[(\[]", line.head)
        entry = name[:1] in declared and declared[name[:1]].type != "number"
        product = len(name) == 1 and all((x,) in declared for x in name[0])
        assumed = name in declared or applied or entry or product
        yield WhereLine(line.text, "hypothesis") if assumed else line
    elif line.kind == "hypothesis":
        yield from list(_introduced(line, [x for x in others if x.kind != "limit"])) or [line]
    else:
        yield line


def _introduced(line: WhereLine, others: list[WhereLine]) -> Iterator[WhereLine]:
    """The new names that stand alone on a side. One interval may also take another's place."""
    law = _LAW.match(line.text)
    sides = (
        [law[1]] if law else re.split(f"(?:{_RELATION})", line.text) if is_latex(line.text) else []
    )
    if not law and (len(sides) < 2 or re.search(r"\\(in|sim)\b", line.text)):
        sides = sides[: len(sides) > 1]
    for side in (x.strip() for x in sides if re.fullmatch(_HEADS, x.strip())):
        heads = [each for each in at_commas(side) if "dots" not in each]
        for head in heads:
            text = line.text if "dots" in side else line.text.replace(side, head, 1)
            new = replace(line, text=text, kind="declaration", head=head, implicit=True)
            earlier = [x for x in others if x.name in (new.name, new.name[:1])]
            intervals = all(
                x.implicit and re.search(r"\\in *[(\[].*,", x.text) for x in (*earlier, new)
            )
            if new.name[0] not in (*_FORMS, "e", "pi", "infty") and (intervals or not earlier):
                yield new
            elif heads[1:]:
                yield WhereLine(text, "hypothesis")
