"""The keys of a claim file. One that could change a verdict is either applied or refused."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from lzproofs.errors import InputError
from lzproofs.verify.result import Verdict

PROSE = ("title", "source", "note")
SETTINGS = ("expect", "repairs", "flaw", "timeout")
DEFAULTS = (
    "expect",
    "timeout",
    "source",
    "lemma_files",
)  # at the top of a file, for claims that give none
_ACTED_ON = (
    "claim",
    "where",
    "depends",
    "neighbours",
    "lemma_files",
    "proof_lines",
    "proof_example",
    *SETTINGS,
)

_SPELLINGS = {
    spelling: key
    for key, spellings in {
        "claim": "claims",
        "neighbours": "neighbors false_neighbours false_neighbors",
        "depends": "depends_on dependencies",
        "expect": "expected_verdict",
        "timeout": "time_limit timeout_seconds",
    }.items()
    for spelling in spellings.split()
}
# These are read as more of `where`; and so are the next, unless they hold prose.
_HYPOTHESES = re.compile(
    r"where|hypothes[ie]s|hyps?|assum(es?|ing|ptions?)|given|suppose|provided|if|when|for(_?all)?"
    r"|such_that|subject_to|(pre)?conditions?|constraints?|premises?"
)
_CLAUSES = re.compile(
    r"domains?|ranges?|var(iable)?s?|param(eter)?s?|constants?|declar(e|ations?)|let|with"
    r"|def(s|ine|initions?)|requires?|limit|hints?|lemmas?|invariants?"
)
_SYMBOLS = re.compile(r"[<>=≤≥≠∈→]|:\s*(real|int)|\bin\s*[\[(]")
_FOR_CONJECTURE = ("best", "on")

Fields = dict[str, Any]


def fields_of(pairs: Iterable[tuple[str, Any]]) -> Fields:
    """A table's entries, under our spelling of each key. Empty ones are left out."""
    fields: Fields = {}
    for typed, value in pairs:
        key = re.sub(r"[\s-]+", "_", typed.strip().casefold())
        if key == "expected" and re.sub("[ _]", "-", str(value).strip().lower()) in list(Verdict):
            key = "expect"  # other tools keep a truth value there
        key = _SPELLINGS.get(key, key)
        if key in fields:
            raise InputError(f"the key {key!r} appears twice")
        fields[key] = value
    return {key: value for key, value in fields.items() if value is not None and value != ""}


def clauses_of(fields: Fields) -> list[str]:
    """The lines of `where`, with those of `hypotheses`, `assume` and the like."""
    return [text for key in fields if _has_clauses(fields, key) for text in texts_of(fields, key)]


def texts_of(fields: Fields, key: str) -> list[str]:
    value = fields.get(key, [])
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{key} must be a text in quotes, or a list of them")
    return [text for text in texts if text.strip()]


def ignored_keys(fields: Fields, *, at_top: bool = False) -> list[str]:
    """The keys that have no effect. One that was surely meant to have some is refused."""
    read = ("claim", *DEFAULTS) if at_top else ("id", *PROSE, *_ACTED_ON)
    ignored = [key for key in fields if key not in read and not _has_clauses(fields, key)]
    for key in ignored:
        if key in _ACTED_ON:
            raise InputError(f"the key {key!r} belongs in a claim, not at the top of the file")
        if key in _FOR_CONJECTURE:
            raise InputError(f"a file cannot set {key!r}; use `lzproofs conjecture --{key}`")
        close = get_close_matches(key, (*_ACTED_ON, "hypotheses", "assume", "assumptions"), 1, 0.8)
        if close and key != "expected":
            raise InputError(f"unknown key {key!r}; did you mean {close[0]}?")
        if buried := _buried(fields[key]):
            raise InputError(f"the key {buried!r} would have no effect inside {key!r}; move it out")
    return ignored


def _has_clauses(fields: Fields, key: str) -> bool:
    prose = not (isinstance(fields[key], dict | tuple) or _SYMBOLS.search(str(fields[key])))
    return bool(_HYPOTHESES.fullmatch(key) or (_CLAUSES.fullmatch(key) and not prose))


def _buried(value: Any) -> str | None:
    """A key that matters, within a table that isn't read. JSON's objects are tuples of pairs."""
    if isinstance(value, list):
        return next(filter(None, map(_buried, value)), None)
    for typed, inner in dict(value).items() if isinstance(value, dict | tuple) else ():
        key = typed.strip().casefold()
        if key in ("claim", "expect", "timeout") or _HYPOTHESES.fullmatch(key):
            return str(key)
        if deeper := _buried(inner):
            return deeper
    return None
