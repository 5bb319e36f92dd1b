"""The subjects' rows as trees, stored so that a search need not parse them all.

The search alone reads the index: the kernel parses each row that a proof cites. A row that the
index lacks, or that has changed since, is parsed.
"""

import gzip
import json
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from hashlib import sha256
from itertools import islice, product
from typing import Any, get_args, get_origin

from lzproofs.verify.kernel.replay import TREES, signature
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula, Node
from lzproofs.verify.language.typed.subjects import PACKAGE, rows
from lzproofs.verify.provers.derivation.export import Writer
from lzproofs.verify.provers.structured.normal_forms import heads, is_opaque, normal
from lzproofs.verify.theories import citing

PATH = PACKAGE / "verify" / "subjects" / "index.json.gz"
KINDS = ("axioms", "lemmas")
COMMON = frozenset(
    {"+", "-", "*", "/", "^", "neg", "entry", "call", "Compare", "And", "ForAll", "Implies"}
)


@dataclass(frozen=True)
class RowTrees:
    """`triggers` has each trigger with its patterns as written, and in normal form."""

    hypotheses: tuple[Formula, ...]
    claim: Formula
    triggers: tuple[tuple[Node, ...], ...]


def parsed(kind: str, name: str) -> RowTrees:
    notation, row = citing.stated(kind, name)[0], rows(kind)[name]
    texts = ([x] if isinstance(x, str) else x for x in row.get("triggers", ()))
    variants = (product(*(_forms(notation.read(x)[0]) for x in each)) for each in texts)
    most = 1 if row.get("literal") else None
    triggers = tuple(patterns for each in variants for patterns in islice(each, most))
    return RowTrees(notation.hypotheses, notation.formula(row["claim"]), triggers)


def _forms(pattern: Node) -> list[Node]:
    match pattern:
        case t.Compare("==", t.Apply() as predicate, t.Num(1)):
            pattern = predicate
    plain = normal(pattern)
    return list(
        dict.fromkeys([pattern, *[plain] * (is_opaque(plain) or isinstance(plain, Formula))])
    )


@cache
def trees(kind: str, name: str) -> RowTrees:
    if not (entry := _entry(kind, name)):
        return parsed(kind, name)
    made: list[Any] = []
    for maker, *fields in entry["terms"]:
        made.append(
            TREES[maker](*map(_read, fields, signature(TREES[maker]), [made] * len(fields)))
        )
    hypotheses, claim, triggers = entry["row"]
    patterns = tuple(tuple(made[k] for k in each) for each in triggers)
    return RowTrees(tuple(made[k] for k in hypotheses), made[claim], patterns)


def _read(value: Any, kind: Any, made: list[Node]) -> Any:
    if get_origin(kind) is tuple:
        return tuple(_read(each, get_args(kind)[0], made) for each in value)
    if kind is t.Variable:
        return t.Variable(*value)
    return Fraction(value) if kind is Fraction else value if kind is str else made[value]


def needs(kind: str, name: str) -> list[frozenset[str]]:
    """For each trigger, the heads that a question must have."""
    entry = _entry(kind, name)
    return list(map(frozenset, entry["needs"] if entry else _needs(trees(kind, name))))


def _needs(row: RowTrees) -> list[list[str]]:
    terms = ([x for x in each if not isinstance(x, Formula)] for each in row.triggers)
    return [sorted(frozenset().union(*map(heads, each)) - COMMON) for each in terms]


def _key(row: dict) -> str:
    fields = ("where", "claim", "triggers", *row.keys() & {"literal"})
    text = json.dumps([row.get(each) for each in fields])
    return sha256(text.encode()).hexdigest()[:16]


def _entry(kind: str, name: str) -> dict | None:
    return stored().get(_key(rows(kind)[name]))


@cache
def stored() -> dict[str, dict]:
    return json.loads(gzip.decompress(PATH.read_bytes()))


def compiled() -> dict[str, dict]:
    """What the index should hold."""
    found = {}
    for kind in KINDS:
        for name, row in rows(kind).items():
            writer, read = Writer(), parsed(kind, name)
            found[_key(row)] = {
                "row": writer.value(read),
                "terms": writer.terms,
                "needs": _needs(read),
            }
    return found


def write() -> None:
    PATH.write_bytes(gzip.compress(json.dumps(compiled(), separators=(",", ":")).encode(), mtime=0))
