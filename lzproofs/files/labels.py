"""Labels of states, actions and responses, and the ways in which one label gets two spellings."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal

from lzproofs.errors import InputError, note, unknown_name

CASE_RULES = ("ignore", "keep")
PAIRS_NAMED = 3
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|-?\d+,0+")
_PADDING = re.compile(r"^0+(?=\d)")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x7f]")  # a terminal's colours, and controls
# Quotes, a final stop, and any space but one between digits, which tells `1 11` from `11 1`.
_IDLE = re.compile(r'["“”]|(?<=\w)[.,;]$|(?<!\d) | (?!\d)')

Twins = tuple[str, str]


def label(text: str) -> str:
    """A label without outer spaces or a byte-order mark, its accents encoded in one way."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").strip())


def spelling(name: str) -> Hashable:
    """What two spellings of a label share: all but letter case, spacing and a number's form.

    Leading zeros count, since `007` is a code and `01` may be a history.
    """
    if name.isascii() and name.isalnum() and name[0].isalpha():
        return name.lower()
    if not name.isascii():
        visible = (char for char in name if unicodedata.category(char) != "Cf")
        name = unicodedata.normalize("NFKC", "".join(visible)).replace("−", "-")
    name = _IDLE.sub("", " ".join(_UNSEEN.sub("", name).casefold().split()))
    if _NUMBER.fullmatch(name) and not _PADDING.match(name):
        return Decimal(name.replace(",", "."))
    return name


def usual_spellings(names: Sequence[str]) -> list[str]:
    """Each name, as it is first spelt."""
    if all(name.isdecimal() and name.isascii() for name in names):
        return list(names)
    first: dict[Hashable, str] = {}
    return [first.setdefault(spelling(name), name) for name in names]


def twins(names: Sequence[str]) -> list[Twins]:
    """The pairs of names that may be one label."""
    pairs = zip(usual_spellings(names), names, strict=True)
    return [(usual, name) for usual, name in pairs if usual != name]


def padded_twins(names: Sequence[str]) -> list[Twins]:
    """The pairs of numbers that differ only in leading zeros."""
    if not any(map(_PADDING.match, names)):
        return []
    first: dict[Hashable, str] = {}
    pairs = ((first.setdefault(spelling(_PADDING.sub("", name)), name), name) for name in names)
    return [(usual, name) for usual, name in pairs if spelling(usual) != spelling(name)]


def case_rule(case: str | None) -> str | None:
    rule = None if case is None else str(case).strip().lower()
    if rule not in (None, *CASE_RULES):
        raise unknown_name("rule for letter case", case, CASE_RULES)
    return rule


def refuse_twins(what: str, pairs: Sequence[Twins]) -> None:
    if pairs:
        raise InputError(
            f"{what} {_differences(pairs)}; spell each label in one way, or give --case ignore "
            "if they are one and --case keep if they are two"
        )


def note_twins(what: str, pairs: Sequence[Twins]) -> None:
    if pairs:
        note(f"{what} {_differences(pairs)}, and were kept apart")


def _differences(pairs: Sequence[Twins]) -> str:
    more = f" (and so on, for {len(pairs):,} pairs)" * (len(pairs) > PAIRS_NAMED)
    return ", and ".join(map(_difference, pairs[:PAIRS_NAMED])) + more


def _difference(pair: Twins) -> str:
    one, other = pair
    if one.casefold() == other.casefold():
        how = "letter case"
    elif isinstance(spelling(_PADDING.sub("", one)), Decimal):
        how = "how the number is written"
    else:
        how = "spacing, letter case or stray marks"
    return f"{one!r} and {other!r} differ only in {how}"
