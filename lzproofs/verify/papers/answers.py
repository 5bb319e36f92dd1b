"""A link's verdict as the rest of a sentence: "fails at a = b = 1, and holds with a factor 2"."""

import re
from itertools import groupby

from lzproofs.verify.result import Result, Verdict
from lzproofs.verify.tables import plain, tabulated

LONGEST_POINT = 160  # characters


def answer(result: Result, unread: str = "") -> str:
    if unread:
        return f"cannot be read: {unread}"
    if result.verdict is Verdict.REFUTED:
        return f"fails{_point(result)}{_repair(result)}"
    if result.verdict is Verdict.ILL_POSED:
        return f"is ill-posed{_point(result)}: {result.reason}"
    if result.verdict is Verdict.SUPPORTED:
        return "is not proved, though no counterexample was found"
    return "is undecided" if result.verdict is Verdict.UNKNOWN else f"is {result.verdict}"


def _point(result: Result) -> str:
    short, tables = tabulated(result.counterexample or {})
    groups = groupby(short, key=lambda name: plain(short[name]))
    text = ", ".join(" = ".join([*names, value]) for value, names in groups)
    if len(text) > LONGEST_POINT or (tables and not text):
        return " on its counterexample"
    if tables:
        return f" at {text}, with the rest of its counterexample in a table"
    if path := result.details.get("path"):
        return f" along {plain(path)}"
    return text and f" at {text}"


def _repair(result: Result) -> str:
    repair = next((x for x in reversed(result.repairs) if x.text.startswith("holds")), None)
    if not repair:
        return ""
    text = re.sub("the right side multiplied by", "a factor", repair.text)
    return f", and {text}" if repair.verdict is Verdict.PROVED else f", and seems to hold{text[5:]}"
