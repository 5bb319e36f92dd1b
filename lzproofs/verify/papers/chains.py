"""A display's formulas: which rows continue a chain, and what is a condition or only a remark."""

import re

from lzproofs.errors import InputError
from lzproofs.verify.papers import asides
from lzproofs.verify.papers.fragments import IFF, IMPLIES, SEPARATORS, Fragment
from lzproofs.verify.papers.single_chain import (
    BOTH_BOUNDED,
    NAME,
    OPERATOR,
    Chain,
    bare_formula,
    ends_open,
    first_formula,
    require_only_ranges,
    settle_arrow,
    settle_asides,
)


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
        self.cases: dict[Chain, int] = {}  # the row in which each last got a condition
        rows: list[list[Fragment]] = [[]]
        for fragment in (x for each in fragments for x in asides.with_tag(each)):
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
        for chain in self.chains:
            settle_asides(chain)
            settle_arrow(chain, any(each.premise is chain for each in self.chains))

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

    def _start(self, beside: bool = False, joined: bool = False) -> None:
        if not (last := self.current).is_empty:
            self.current = Chain(conditions=list(self.leading), joined=joined)
            self.current.beside = last if beside else None
            self.chains.append(self.current)
            self.in_row = [] if self.cases.get(last) == self.row else self.in_row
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
            self._start(beside=not first and "&" not in kinds, joined=kinds == ["stop"])
        elif first and ends_open(chain.sides[-1]) and (repeated := re.match(OPERATOR, text)):
            if repeated[0] == "-" and chain.sides[-1].endswith("-"):
                raise InputError("ambiguous: a minus ends one row and starts the next; drop one")
            chain.sides[-1] = chain.sides[-1].removesuffix(repeated[0])
        elif not chain.is_empty:
            for stop in (each for each in between if each.kind == "stop"):
                chain.add(stop)
        if self.current.is_empty:
            self.listed = first and "&" in kinds and bool(first_formula(rest).signs)
        self.current.add(rest[0])

    def _is_new(self, rest: list[Fragment], kinds: list[str], first: bool) -> bool:
        """Whether a formula starts here, after one that is whole."""
        clause, text = first_formula(rest), rest[0].text
        if not clause.signs:
            return False
        if not re.match(OPERATOR, text):
            if first and kinds[:2] == ["&", "gap"] and not (self.stopped or self.listed):
                advice = "end the row before it with a comma, or start this one with \\cdot"
                raise InputError(f"ambiguous: the row '{text}' may be a factor, so {advice}")
            if kinds == ["stop"] and BOTH_BOUNDED.match(f"{self.current.latex}, {clause.latex}"):
                return False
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
        clause = first_formula(rest)
        if clause.is_range and not chain.is_range and not any(x.kind == "&" for x in rest[:2]):
            return self._conditions(rest)
        beside = kinds.count("&") > 1 and not first and all(x.kind != "&" for x in rest)
        return self._remark(rest) if beside and (clause.signs or "ref" in fragment.text) else 0

    def _bracketed(self, rest: list[Fragment]) -> int:
        if rest[0].text.startswith(r"\because"):
            return len(rest)
        if any(each.kind == "sign" for each in rest[: asides.length_of_remark(rest)]):
            return 0
        if asides.is_condition(rest):
            return self._conditions(rest)
        return self._remark(rest) if bare_formula(rest).signs or asides.is_remark(rest) else 0

    def _remark(self, rest: list[Fragment]) -> int:
        remark = rest[: asides.length_of_remark(rest)]
        if asides.is_formula(text := asides.prose(remark)) and bare_formula(remark).signs:
            self.current.asides += [remark] * (not text.startswith(r"\because"))
        else:
            asides.require_justification(remark)
        return len(remark)

    def _words(self, rest: list[Fragment], apart: bool) -> int:
        said, chain = " ".join(asides.said(rest[0]).split()).strip(",.;: "), self.current
        if not said or (said in asides.CONJUNCTIONS and (chain.is_whole or chain.is_empty)):
            if chain.is_whole and first_formula(rest[1:]).signs:
                self._start(beside=True, joined=said == "and")
            elif said and chain.is_whole and [x.kind for x in rest[1:2]] == ["term"]:
                return 0  # `a and b` is no product.
            return 1
        if asides.CONSEQUENCE.fullmatch(said) and (chain.is_whole or chain.is_empty):
            self._follows(Fragment("sign", IMPLIES, rest[0].place))
            return 1
        asides.require_unqualified(said)
        if asides.is_condition(rest) and (chain.is_whole or chain.is_empty):
            return self._conditions(rest) if chain.is_whole else self._leading(rest)
        if chain.is_empty:  # The name of an inequality may come before it.
            if said[0] not in "([" or not rest[1:] or rest[1].kind not in SEPARATORS:
                return 0
            return self._leading(rest[:1]) if asides.is_condition(rest[:1]) else 1
        last = all(each.kind in (*SEPARATORS, "words") for each in rest)
        remark = asides.is_remark(rest) or (apart and (last or said == "mod"))
        return self._remark(rest) if remark and (chain.is_whole or apart) else 0

    def _conditions(self, rest: list[Fragment]) -> int:
        length = asides.length_of_conditions(rest)
        condition = asides.condition(rest[:length])
        if condition.startswith(r"\forall"):
            require_only_ranges(rest[:length])
        for chain in dict.fromkeys([*self.in_row, self.current]):
            chain.conditions.append(condition)
        earlier = self.cases.get(self.current, self.row) != self.row
        if earlier and self.current.conditions[-2] != condition:
            raise InputError("the rows of this chain have different conditions; display them apart")
        self.cases[self.current] = self.row
        return length

    def _leading(self, rest: list[Fragment]) -> int:
        ends = [at for at, x in enumerate(rest) if x.kind in ("gap", "&") or x.text == ":"]
        commas = [at for at, each in enumerate(rest) if each.kind == "stop"][::-1]
        end = next(
            (
                at
                for at in (*ends, *commas)
                if at > 1
                and first_formula(rest[at:]).sides[1:]
                and first_formula(rest[at:]).sides[0]
            ),
            0,
        )
        self.leading.append(asides.condition(rest[: end or len(rest)]))
        self.current.conditions.append(self.leading[-1])
        return end or len(rest)
