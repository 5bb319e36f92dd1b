"""One chain of relations, with the conditions and the premise that govern it."""

import re
from dataclasses import dataclass, field

from lzproofs.errors import InputError
from lzproofs.verify.papers import asides
from lzproofs.verify.papers.fragments import IFF, Fragment, fragments_of
from lzproofs.verify.papers.lexing import tokenized

NAME = r"(?:\\[A-Za-z]+|[A-Za-z])(?:_(?:\w|\{\w+\}))?(?:'|\^\{?(?:\*|\\star|\\ast)\}?)?"
_NAMES = rf"\|?{NAME}\|?(?: *, *{NAME})*"
_NUMBER = r"[-+]?(?:[\d./{} ]|\\[dt]?frac|\\infty|\\pi|\\sqrt)+"
_BELOW = r"(?:<|\\leq?(?:slant)?(?![A-Za-z]))"
BOTH_BOUNDED = re.compile(rf"({_NUMBER}{_BELOW}) *({NAME}(?: *, *{NAME})+) *({_BELOW}[^,]+)")
OPERATOR = r"[-+*/]|\\(?:times|cdot|pm|wedge|vee)(?![A-Za-z])"


@dataclass(eq=False)
class Chain:
    """`sides[k]` and `sides[k + 1]` stand on either side of `signs[k]`."""

    sides: list[str] = field(default_factory=lambda: [""])
    signs: list[Fragment] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)  # of each sign
    conditions: list[str] = field(default_factory=list)  # as in `\forall t \ge 1` or `x > 0`
    premise: "Chain | None" = None
    arrow: Fragment | None = None  # between the premise and this
    beside: "Chain | None" = None  # the one before it in its row
    joined: bool = False  # to that one, by "and" or a bare comma
    asides: list[list[Fragment]] = field(default_factory=list)  # formulas with no word before them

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
        return bool(self.signs and self.sides[-1]) and not ends_open(self.sides[-1])

    @property
    def latex(self) -> str:
        signs = [*(each.latex for each in self.signs), ""]
        return " ".join(x for pair in zip(self.sides, signs, strict=True) for x in pair).strip()

    @property
    def conjuncts(self) -> list["Chain"]:
        return [*(self.beside.conjuncts if self.beside and self.joined else ()), self]

    @property
    def is_range(self) -> bool:
        """Whether it only bounds some names, by numbers or by other names."""
        signs = {each.text for each in self.signs}
        plain = all(re.fullmatch(f"{_NUMBER}|{_NAMES}", each) for each in self.sides)
        listed = signs == {"∈"} or (signs == {"="} and re.search(r", *\\[lc]?dots", self.latex))
        return bool((plain and signs - {"="}) or (listed and re.fullmatch(_NAMES, self.sides[0])))


def settle_asides(chain: Chain) -> None:
    """`(x > 0)` is a condition on a lone relation, and a reason beside a step of a chain."""
    for aside in chain.asides if len(chain.signs) == 1 else ():
        if not bare_formula(aside).is_range:
            cause = f"'{asides.prose(aside)}' may be a condition or a reason"
            raise InputError(f"ambiguous: {cause}, so write 'if' or 'since' before it")
        chain.conditions.append(asides.condition(aside))


def settle_arrow(chain: Chain, is_premise: bool) -> None:
    """An arrow reaches over "and", on either side. Two implications in a row stay apart."""
    if not (other := chain.beside) or not (is_premise or other.premise):
        return
    if is_premise and other.premise:
        chain.joined = False
    elif not chain.joined or (other.arrow and other.arrow.text == IFF):
        advice = "join them by 'and', or give each a row of its own"
        raise InputError(f"ambiguous: the arrow may reach over the next formula, so {advice}")
    elif other.premise:
        chain.premise, chain.arrow, chain.joined = other.premise, other.arrow, False


def require_only_ranges(quantifier: list[Fragment]) -> None:
    """After its range, a comma and a wide space, an inequality may well be the next claim."""
    for at in range(2, len(quantifier)):
        if [x.kind for x in quantifier[at - 2 : at + 1]] == ["stop", "gap", "term"]:
            found = first_formula(quantifier[at:])
            if not found.is_range and {x.text for x in found.signs} & set("<>≤≥"):
                cause = f"'{found.latex}' may be a condition or a further claim"
                raise InputError(f"ambiguous: {cause}, so write 'with' or start a new row")


def bare_formula(aside: list[Fragment]) -> Chain:
    return first_formula(fragments_of(tokenized(asides.prose(aside), ""), "equation"))


def ends_open(side: str) -> bool:
    return bool(re.search(rf"(?<![_^])(?:{OPERATOR})$", side))


def first_formula(fragments: list[Fragment]) -> Chain:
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
