"""A display's formulas: which rows continue a chain, and what is a condition or only a remark."""

import re
from dataclasses import dataclass, field

from lzproofs.errors import InputError
from lzproofs.verify.papers.fragments import IFF, IMPLIES, SIGNS, Fragment

SEPARATORS = ("&", "gap", "stop")
NAME = r"(?:\\[A-Za-z]+|[A-Za-z])(?:_(?:\w|\{\w+\}))?(?:'|\^\{?(?:\*|\\star|\\ast)\}?)?"
_NAMES = rf"\|?{NAME}\|?(?: *, *{NAME})*"
_NUMBER = r"[-+]?(?:[\d./{} ]|\\[dt]?frac|\\infty|\\pi|\\sqrt)+"
_OPERATOR = r"[-+*/]|\\(?:times|cdot|pm|wedge|vee)(?![A-Za-z])"
_CONDITION = re.compile(
    r"(?:and )?(?:(for (?:all|any|every|each)|for)|if|when|whenever|where|with|provided(?: that)?"
    r"|as long as|assuming|as(?=.*\\(?:to|rightarrow)\b)|as$)(?![A-Za-z])",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(  # It changes what is claimed, in a way that a link cannot say.
    r"^or\b|\b(w\. ?(h\. ?)?p|with (high )?prob\w*|for some|s\. ?t|subject to|such that|otherwise"
    r"|unless|on the event|in (distribution|probability|law)|eventually|up to)\b"
)
_CONSEQUENCE = re.compile(r"(and )?(so|hence|thus|therefore|then|(which )?implies)( that)?")


@dataclass(eq=False)
class Chain:
    """`sides[k]` and `sides[k + 1]` stand on either side of `signs[k]`."""

    sides: list[str] = field(default_factory=lambda: [""])
    signs: list[Fragment] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)  # of each sign
    conditions: list[str] = field(default_factory=list)  # as in `\forall t \ge 1` or `x > 0`
    premise: "Chain | None" = None
    arrow: Fragment | None = None  # between the premise and this

    def add(self, fragment: Fragment, row: int = 0) -> None:
        if fragment.kind == "sign":
            self.signs.append(fragment)
            self.rows.append(row)
            self.sides.append("")
        else:
            self.sides[-1] = f"{self.sides[-1]} {fragment.text}".strip()

    @property
    def is_empty(self) -> bool:
        return self.sides == [""]

    @property
    def is_whole(self) -> bool:
        return bool(self.signs and self.sides[-1]) and not _ends_open(self.sides[-1])

    @property
    def latex(self) -> str:
        signs = [*(each.latex for each in self.signs), ""]
        return " ".join(x for pair in zip(self.sides, signs, strict=True) for x in pair).strip()

    @property
    def is_range(self) -> bool:
        """Whether it only bounds some names, by numbers or by other names."""
        signs = {each.text for each in self.signs}
        plain = all(re.fullmatch(f"{_NUMBER}|{_NAMES}", each) for each in self.sides)
        listed = signs == {"∈"} or (signs == {"="} and re.search(r", *\\[lc]?dots", self.latex))
        return bool((plain and signs - {"="}) or (listed and re.fullmatch(_NAMES, self.sides[0])))


class Chains:
    """The chains of a display. `labels` and `references` are by row."""

    def __init__(self, fragments: list[Fragment], environment: str) -> None:
        self.current = Chain()
        self.chains = [self.current]
        self.labels: dict[int, str] = {}
        self.references: dict[int, list[str]] = {}
        self.leading: list[str] = []  # conditions that come first, and govern all that follows
        self.columns: dict[int, Chain] = {}  # which a later row's sign continues
        self.stopped = False  # whether the last row ended in punctuation
        self.listed = False  # whether the chain's first row began with &, as in a list
        self.cases: list[Chain] = []  # each time that one gets a condition
        rows: list[list[Fragment]] = [[]]
        for fragment in fragments:
            self.references.setdefault(len(rows) - 1, []).extend(fragment.references)
            if fragment.kind == "label" and fragment.text.strip():
                self.labels.setdefault(len(rows) - 1, fragment.text)
            elif fragment.kind == "row" and not environment.startswith("multline"):
                rows.append([])
            elif fragment.kind not in ("label", "row"):
                rows[-1].append(fragment)
        for number, row in enumerate(rows):
            self.row, self.in_row = number, [self.current]
            if solid := [each for each in row if each.kind not in ("&", "gap")]:
                self._read_row(row)
                self.stopped = solid[-1].kind == "stop"
        self.chains = [each for each in self.chains if not each.is_empty]

    def _read_row(self, row: list[Fragment]) -> None:
        at, between, first = 0, list[Fragment](), True
        while at < len(row):
            fragment, kinds = row[at], [each.kind for each in between]
            if fragment.kind in SEPARATORS:
                at, between = at + 1, [*between, fragment]
                continue
            if fragment.kind == "sign":
                column = sum(each.kind == "&" for each in row[:at]) // 2
                self._sign(fragment, column, alone=first or kinds.count("&") > 1)
                at += 1
            elif taken := self._aside(row[at:], kinds, first):
                at += taken
            else:
                self._term(row[at:], between, first)
                at += 1
            between, first = [], False

    def _start(self) -> None:
        if not self.current.is_empty:
            self.current = Chain(conditions=list(self.leading))
            self.chains.append(self.current)
            self.in_row.append(self.current)

    def _sign(self, sign: Fragment, column: int, alone: bool) -> None:
        if sign.text in (IMPLIES, IFF):
            self._follows(sign)
            return
        if alone and self.current.is_whole:
            self.current = self.columns.get(column, self.current)
        chain = self.current
        repeated = alone and chain.signs and not chain.sides[-1]
        if not (repeated and chain.signs[-1].text == sign.text):
            chain.add(sign, self.row)
        self.columns[column] = chain

    def _follows(self, arrow: Fragment) -> None:
        """With nothing before it, an arrow only says that the text implies the display."""
        if (premise := self.current).is_empty:
            return
        self._start()
        self.current.premise, self.current.arrow = premise, arrow
        self.current.conditions, self.columns = list(premise.conditions), {}

    def _term(self, rest: list[Fragment], between: list[Fragment], first: bool) -> None:
        kinds, chain, text = [each.kind for each in between], self.current, rest[0].text
        if chain.is_whole and (first or kinds) and self._is_new(rest, kinds, first):
            self.in_row = [] if first else self.in_row
            self._start()
        elif first and _ends_open(chain.sides[-1]) and (repeated := re.match(_OPERATOR, text)):
            if repeated[0] == "-" and chain.sides[-1].endswith("-"):
                raise InputError("ambiguous: a minus ends one row and starts the next; drop one")
            chain.sides[-1] = chain.sides[-1].removesuffix(repeated[0])
        elif not chain.is_empty:
            for stop in (each for each in between if each.kind == "stop"):
                chain.add(stop)
        if self.current.is_empty:
            self.listed = first and "&" in kinds and bool(_clause(rest).signs)
        self.current.add(rest[0])

    def _is_new(self, rest: list[Fragment], kinds: list[str], first: bool) -> bool:
        """Whether a formula starts here, after one that is whole."""
        clause, text = _clause(rest), rest[0].text
        if not clause.signs:
            return False
        if not re.match(_OPERATOR, text):
            if first and kinds[:2] == ["&", "gap"] and not (self.stopped or self.listed):
                advice = "end the row before it with a comma, or start this one with \\cdot"
                raise InputError(f"ambiguous: the row '{text}' may be a factor, so {advice}")
            names = (self.current.sides[-1], clause.sides[0])
            if kinds == ["stop"] and clause.is_range and all(re.fullmatch(NAME, x) for x in names):
                advice = "give each its own bounds, with \\quad between"
                raise InputError(
                    f"ambiguous: the bounds may be on {' and '.join(names)}, so {advice}"
                )
            return True
        if not first or not text.startswith("-"):
            return text.startswith("-") and kinds != ["&", "&"]
        if kinds == ["&"] and self.listed and not self.stopped:
            advice = "end the row before it with a comma, or indent this one with \\quad"
            raise InputError(f"ambiguous: the row '{text}' may start a formula, so {advice}")
        return self.stopped or not kinds

    def _aside(self, rest: list[Fragment], kinds: list[str], first: bool) -> int:
        """Take a condition, a conjunction or a remark, and say how many fragments it had."""
        chain, fragment = self.current, rest[0]
        apart = "gap" in kinds or kinds.count("&") > 1
        if fragment.kind == "words":
            return self._words(rest, apart or (chain.is_whole and bool(kinds)))
        if not chain.is_whole or not (apart or ("stop" in kinds or ("&" in kinds and not first))):
            return 0
        if re.match(r"(\\left|\\[bB]ig+l?)? *[(\[]|\\because", fragment.text):
            return self._bracketed(rest)
        clause = _clause(rest)
        if clause.is_range and not chain.is_range and not any(x.kind == "&" for x in rest[:2]):
            return self._conditions(rest)
        beside = kinds.count("&") > 1 and not first and all(x.kind != "&" for x in rest)
        return len(rest) if beside and (clause.signs or r"ref" in fragment.text) else 0

    def _bracketed(self, rest: list[Fragment]) -> int:
        """`(x > 0)` is a condition on a lone relation, and a reason beside a step of a chain."""
        if any(each.kind == "sign" for each in rest):
            return 0
        text = _prose(rest)
        if text.startswith("for ") or _CONDITION.match(text) or _QUALIFIER.search(text):
            return self._conditions(rest)
        signed = any(each in SIGNS for each in re.findall(r"\\[A-Za-z]+|.", text))
        bounds = rf"(?:{_NUMBER}|{_NAMES}| |[<>]|\\(?:[lg]eq?|neq?)\b)+|{_NAMES} *\\in\b.*"
        if signed and len(text) < 40 and len(self.current.signs) == 1 and not self.row:
            simple = re.fullmatch(bounds, text) and not re.search(
                r"[A-Za-z] *[A-Za-z]\b", re.sub(r"\\[A-Za-z]+", ",", text)
            )
            if simple:
                return self._conditions(rest)
        remark = re.search(
            r"\\(text|mbox|mathrm|because|[a-z]*ref|star|ast|dagger)|^[\d*]+$", rest[0].text
        )
        return len(rest) if signed or remark or re.fullmatch(r"[\d*]+", text) else 0

    def _words(self, rest: list[Fragment], apart: bool) -> int:
        raw, chain = _said(rest[0]), self.current
        said = " ".join(raw.split()).strip(",.;: ")
        bare = said.strip("()[] ")
        if chain.is_whole and said in ("", "and", "while", "but", "whereas"):
            self._start() if _clause(rest[1:]).signs else None
            return 1
        if not said or (chain.is_empty and (said == "and" or _CONSEQUENCE.fullmatch(said))):
            return 1
        if chain.is_whole and _CONSEQUENCE.fullmatch(said):
            self._follows(Fragment("sign", IMPLIES, rest[0].place))
            return 1
        prose = apart or " " in raw or said[0] in "([" or said in ("a.s", "a.e")
        if _QUALIFIER.search(bare) and not re.match(r"by|since|because|using|from", bare):
            raise InputError(f"'{bare}' qualifies the formula in a way that cannot be checked")
        if _CONDITION.match(bare) and (chain.is_whole or chain.is_empty):
            return self._conditions(rest) if chain.is_whole else self._leading(rest)
        if chain.is_empty:
            return int(said[0] in "([" and rest[1:] != [] and rest[1].kind in SEPARATORS)
        names_a_term = " " not in said and said[0] not in "([" and _clause(rest).signs
        return len(rest) if prose and (chain.is_whole or apart) and not names_a_term else 0

    def _conditions(self, rest: list[Fragment]) -> int:
        """They run to the end of the row, or to a remark."""
        remarks = (at for at, x in enumerate(rest) if at and re.match(r"\W*(\(|by\b)", _said(x)))
        condition = _condition(rest[: next(remarks, len(rest))])
        for chain in dict.fromkeys([*self.in_row, self.current]):
            chain.conditions.append(condition)
        if self.current in self.cases and self.current.conditions[-2] != condition:
            raise InputError("the rows of this chain have different conditions; display them apart")
        self.cases.append(self.current)
        return len(rest)

    def _leading(self, rest: list[Fragment]) -> int:
        ends = [at for at, x in enumerate(rest) if x.kind in ("gap", "&") or x.text == ":"]
        commas = [at for at, each in enumerate(rest) if each.kind == "stop"][::-1]
        end = next(
            (
                at
                for at in (*ends, *commas)
                if at > 1 and _clause(rest[at:]).sides[1:] and _clause(rest[at:]).sides[0]
            ),
            0,
        )
        self.leading.append(_condition(rest[: end or len(rest)]))
        self.current.conditions.append(self.leading[-1])
        return end or len(rest)


def _ends_open(side: str) -> bool:
    return bool(re.search(rf"(?<![_^])(?:{_OPERATOR})$", side))


def _clause(fragments: list[Fragment]) -> Chain:
    """The formula with which these fragments begin."""
    found = Chain()
    for at, fragment in enumerate(fragments):
        listing = fragment.kind == "stop" and not any(
            x.kind in ("sign", "gap") for x in fragments[at:]
        )
        if fragment.kind in ("gap", "words", "stop") and found.is_whole and not listing:
            break
        if fragment.kind == "words" and " " in _said(fragment) and not found.is_empty:
            break
        if fragment.kind not in ("&", "gap") and not (fragment.kind == "stop" and found.is_empty):
            found.add(fragment)
    found.sides[-1] = found.sides[-1].rstrip(" .,;")
    return found


def _said(fragment: Fragment) -> str:
    r"""The text of `\text{...}`."""
    inner = fragment.text.partition("{")[2][:-1] if fragment.kind == "words" else ""
    return re.sub(r"~|\\[ ,;]", " ", inner)


def _prose(fragments: list[Fragment]) -> str:
    """Words and formulas as one text, without the brackets round it."""
    parts = (x.latex for x in fragments if x.kind not in ("&", "gap"))
    text = re.sub(r"\\(?:text\w*|mbox) *\{((?:[^{}]|\{[^{}]*\})*)\}", r" \1 ", " ".join(parts))
    text = re.sub(r"\\forall\b", " for all ", text)
    text = re.sub(r"\$|~|\\[ ,;]|\\(left|right|[bB]ig+[lr]?)\b(?= *[()])", " ", text)
    text = " ".join(text.split()).strip(" ,.;:")
    return text[1:-1].strip(" ,.;:") if text[:1] + text[-1:] in ("()", "[]") else text


def _condition(fragments: list[Fragment]) -> str:
    text = _prose(fragments)
    if qualifier := _QUALIFIER.search(text):
        raise InputError(f"'{qualifier[0]}' qualifies the formula in a way that cannot be checked")
    opening = _CONDITION.match(text)
    clauses = re.split(
        r",? *\b(?:and|for all|for|with|where|all)\b", text[opening.end() if opening else 0 :]
    )
    listed = ", ".join(filter(None, (each.strip(" ,") for each in clauses)))
    return rf"\forall {listed}" if opening and opening[1] else listed
