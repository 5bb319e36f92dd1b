"""The links of a display: each relation with its two sides, its place and its name."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lzproofs.errors import InputError
from lzproofs.verify.papers.chains import Chains
from lzproofs.verify.papers.document import Display
from lzproofs.verify.papers.fragments import DEFINES, IFF, NAMES, fragments_of, references_in
from lzproofs.verify.papers.lexing import Location, source
from lzproofs.verify.papers.single_chain import BOTH_BOUNDED, Chain
from lzproofs.verify.tex.marks import is_latex

CHECKED = set("=<>≤≥≠≲≳≍⪯⪰≺≻∈≡") | {IFF}
ORDINALS = (
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)
MAX_LINKS = 100


@dataclass(frozen=True)
class ChainLink:
    """One step of a display. With a `fault`, it says why that cannot be read."""

    place: Location
    latex: str = ""
    sign: str = ""
    name: str = "the display"  # such as "the second ≤"
    label: str = ""  # of its chain, or else of its display
    row_label: str = ""
    conditions: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()  # that the display makes, as where lines
    references: tuple[str, ...] = ()  # in its row
    fault: str = ""

    @property
    def formula(self) -> str:
        """Even with no command in it, `a^2b` is to be read as LaTeX."""
        return self.latex if is_latex(self.latex) else rf"\,{self.latex}"


def labels_of(display: Display) -> list[str]:
    return [each.strip() for each in re.findall(r"\\label *\{([^{}]*)\}", source(display.tokens))]


def links_of(display: Display) -> list[ChainLink]:
    """A display that cannot be taken apart gives one link, with the fault."""
    label = next(iter(labels_of(display)), "")
    try:
        if display.fault:
            raise InputError(display.fault)
        read = Chains(fragments_of(display.tokens, display.environment), display.environment)
        definitions = tuple(x for chain in read.chains for x in _definitions(chain))
        links = [link for chain in read.chains for link in _links(chain, read, label)]
        if len(links) > MAX_LINKS:
            raise InputError(f"a display may have at most {MAX_LINKS} links")
        if not links:
            defined = definitions and definitions[0].partition(" := ")[0]
            raise InputError(f"it only defines {defined}" if defined else "it has no relation")
    except InputError as error:
        cited = tuple(references_in(display.tokens))
        return [ChainLink(display.place, label=label, references=cited, fault=str(error))]
    total, seen, named = Counter(each.sign for each in links), Counter[str](), []
    for link in links:
        seen[link.sign] += 1
        ordinal = _ordinal(seen[link.sign]) + " " if total[link.sign] > 1 else ""
        named.append(replace(link, name=f"the {ordinal}{link.sign}", definitions=definitions))
    return named


def _ordinal(number: int) -> str:
    if number <= len(ORDINALS):
        return ORDINALS[number - 1]
    return f"{number}{({1: 'st', 2: 'nd', 3: 'rd'} if number > 20 else {}).get(number % 10, 'th')}"


def _definitions(chain: Chain) -> Iterator[str]:
    for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
        if sign.text in (DEFINES, NAMES):
            yield f"{left} := {right}" if sign.text == DEFINES else f"{right} := {left}"


def _links(chain: Chain, read: Chains, label: str) -> Iterator[ChainLink]:
    """What an arrow leaves from is assumed, unless it is a derivation of several rows."""
    if not chain.signs:
        raise InputError(f"'{chain.sides[0][:60]}' has no relation")
    assumed = any(x.premise and chain in x.premise.conjuncts for x in read.chains)
    if assumed and not chain.premise and len(set(chain.rows)) == 1:
        return
    later = [each.rows[0] for each in read.chains if each.rows and each.rows[0] > chain.rows[-1]]
    rows = range(chain.rows[0], min(later, default=max(read.references, default=0) + 1))
    label = next((read.labels[row] for row in rows if row in read.labels), label)
    common = ChainLink(chain.signs[0].place, label=label, conditions=tuple(chain.conditions))
    given = (
        r" \text{ and } ".join(x.latex for x in chain.premise.conjuncts) if chain.premise else ""
    )
    if chain.arrow and chain.arrow.text == IFF:
        ways = (given, chain.latex), (chain.latex, given)
        latex = r" \text{ and } ".join(rf"({a} \implies {b})" for a, b in ways)
        yield replace(common, place=chain.arrow.place, latex=latex, sign=IFF)
        return
    premise = given and rf"{given} \implies "
    for at, sign in enumerate(chain.signs):
        if sign.text in (DEFINES, NAMES):
            continue
        left, right = chain.sides[at : at + 2]
        rights = right.split(",") if BOTH_BOUNDED.fullmatch(chain.latex) else [right]
        first = chain.rows[at]
        own = range(first, max(first + 1, next(iter(chain.rows[at + 1 :]), rows.stop)))
        fault = "" if left and right else "one of its sides is missing"
        if sign.text not in CHECKED:
            fault = "that relation has no meaning that can be checked"
        yield replace(
            common,
            place=sign.place,
            latex=premise
            + r" \text{ and } ".join(f"{left} {sign.latex} {x.strip()}" for x in rights),
            sign=sign.text,
            row_label=next((read.labels[row] for row in own if row in read.labels), ""),
            references=tuple(x for row in own for x in read.references.get(row, ())),
            fault=fault,
        )
