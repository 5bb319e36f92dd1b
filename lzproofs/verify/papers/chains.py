"""A display's formulas: which rows continue a chain, and what is a condition or only a remark."""

import re
from dataclasses import dataclass, field

from lzproofs.errors import InputError
from lzproofs.verify.papers import asides
from lzproofs.verify.papers.fragments import IFF, IMPLIES, Fragment, fragments_of
from lzproofs.verify.papers.lexing import tokenized

SEPARATORS = ("&", "gap", "stop")
NAME = r"(?:\\[A-Za-z]+|[A-Za-z])(?:_(?:\w|\{\w+\}))?(?:'|\^\{?(?:\*|\\star|\\ast)\}?)?"
_NAMES = rf"\|?{NAME}\|?(?: *, *{NAME})*"
_NUMBER = r"[-+]?(?:[\d./{} ]|\\[dt]?frac|\\infty|\\pi|\\sqrt)+"
_OPERATOR = r"[-+*/]|\\(?:times|cdot|pm|wedge|vee)(?![A-Za-z])"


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
        if asides.is_condition(rest):
            return self._conditions(rest)
        inner = _clause(fragments_of(tokenized(asides.prose(rest), ""), "equation"))
        if inner.is_range and len(self.current.signs) == 1 and not self.row:
            return self._conditions(rest)
        return len(rest) if inner.signs or asides.is_remark(rest) else 0

    def _words(self, rest: list[Fragment], apart: bool) -> int:
        said, chain = " ".join(asides.said(rest[0]).split()).strip(",.;: "), self.current
        if not said or (said in asides.CONJUNCTIONS and (chain.is_whole or chain.is_empty)):
            if chain.is_whole and _clause(rest[1:]).signs:
                self._start()
            return 1
        if asides.CONSEQUENCE.fullmatch(said) and (chain.is_whole or chain.is_empty):
            self._follows(Fragment("sign", IMPLIES, rest[0].place))
            return 1
        asides.require_unqualified(said)
        if asides.is_condition(rest) and (chain.is_whole or chain.is_empty):
            return self._conditions(rest) if chain.is_whole else self._leading(rest)
        if chain.is_empty:  # The name of an inequality may come before it.
            return int(said[0] in "([" and rest[1:] != [] and rest[1].kind in SEPARATORS)
        last = all(each.kind in (*SEPARATORS, "words") for each in rest)
        remark = asides.is_remark(rest) or (last and apart)
        return len(rest) if remark and (chain.is_whole or apart) else 0

    def _conditions(self, rest: list[Fragment]) -> int:
        """They run to the end of the row, or to a remark."""
        remarks = (
            at for at, x in enumerate(rest) if at and re.match(r"\W*(\(|by\b)", asides.said(x))
        )
        condition = asides.condition(rest[: next(remarks, len(rest))])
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
        self.leading.append(asides.condition(rest[: end or len(rest)]))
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
        if fragment.kind == "words" and " " in asides.said(fragment) and not found.is_empty:
            break
        if fragment.kind not in ("&", "gap") and not (fragment.kind == "stop" and found.is_empty):
            found.add(fragment)
    found.sides[-1] = found.sides[-1].rstrip(" .,;")
    return found
