"""Claim files that hold formulas as data: JSON Lines, TOML and JSON.

Only the claim and its clauses reach the checker, so no other field can inform a verdict.
"""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from lzproofs.errors import InputError, note
from lzproofs.files.documents import escape_advice, read_document, read_text, reading
from lzproofs.verify.claims import Claim
from lzproofs.verify.files.keys import (
    DEFAULTS,
    PROSE,
    SETTINGS,
    Fields,
    clauses_of,
    fields_of,
    ignored_keys,
    texts_of,
)
from lzproofs.verify.files.recognising import LINE_SUFFIXES
from lzproofs.verify.methods.formula import Formula, formula_claim

Record = tuple[str, str, Fields]  # its place in the file, a default id, and its fields


def read_records(path: Path) -> list[Claim]:
    with reading(path):
        top, records = _records(path)
        ignored = dict.fromkeys(f"{key} (at the top)" for key in ignored_keys(top, at_top=True))
        shared, defaults = clauses_of(top), {key: top[key] for key in DEFAULTS if key in top}
    claims, earlier = [], dict[str, Formula]()
    for place, default_id, fields in records:
        try:
            ignored |= dict.fromkeys(ignored_keys(fields))
            claims.append(_claim(default_id, defaults | fields, shared, earlier, path.parent))
        except InputError as error:
            named = f" ({fields['id']})" if "id" in fields else ""
            raise InputError(f"{path}, {place}{named}: {error}") from None
    if ignored:
        note(f"{path}: ignored the key{'s' * (len(ignored) > 1)} {', '.join(ignored)}")
    return claims


def _records(path: Path) -> tuple[Fields, list[Record]]:
    """The keys at the top of the file, and its claims."""
    text, suffix = read_text(path), path.suffix.lower()
    if suffix != ".toml" and text.lstrip().startswith("["):
        numbered = enumerate(map(_object, _parse(text)), start=1)
        return {}, [(f"claim {n}", f"{path.stem}-{n}", fields) for n, fields in numbered]
    return ({}, list(_lines(path, text))) if suffix in LINE_SUFFIXES else _tables(path)


def _lines(path: Path, text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith(("#", "//")):
            continue
        try:
            yield f"line {number}", f"{path.stem}-{number}", _object(_parse(line.strip()))
        except (json.JSONDecodeError, InputError) as error:
            cause = error if isinstance(error, InputError) else f"not JSON: {error.msg}"
            cause = f"{cause}{escape_advice(error)}"
            raise InputError(f"{path}, line {number}: {cause}") from None


def _parse(text: str) -> Any:
    """JSON, with each object as a tuple of pairs, so that a repeated key can be noticed."""
    return json.loads(text, parse_float=Decimal, object_pairs_hook=tuple)


def _object(pairs: Any) -> Fields:
    if not isinstance(pairs, tuple):
        raise InputError("expected one JSON object, in braces, for each claim")
    return fields_of(pairs)


def _tables(path: Path) -> tuple[Fields, list[Record]]:
    """One claim at the top, a list `[[claim]]`, or tables `[claim.ID]` or `[ID]`."""
    document = read_document(path)
    listed = fields_of(pair for pair in document.items() if "claim" in pair[0].lower()).get("claim")
    if isinstance(listed, str):
        return {}, [("the claim", path.stem, fields_of(document.items()))]
    if isinstance(listed, list):
        tables = {f"{path.stem}-{number}": table for number, table in enumerate(listed, start=1)}
    elif isinstance(listed, dict):
        tables = {path.stem: listed} if "claim" in fields_of(listed.items()) else listed
    else:
        tables = {name: table for name, table in document.items() if isinstance(table, dict)}
        if not any("claim" in fields_of(table.items()) for table in tables.values()):
            return {}, []  # some other kind of file
        document = {key: value for key, value in document.items() if key not in tables}
    records = []
    for number, (name, table) in enumerate(tables.items(), start=1):
        if not isinstance(table, dict):
            raise InputError(f"claim {number} must be a table with the keys id, claim and where")
        records.append((f"claim {number}", name, fields_of(table.items())))
    return fields_of(document.items()), records


def _claim(
    default_id: str, fields: Fields, shared: list[str], earlier: dict[str, Formula], folder: Path
) -> Claim:
    if not isinstance(fields.get("claim"), str):
        raise InputError('it needs a formula in quotes under the key "claim"')
    return formula_claim(
        str(fields.get("id", default_id)).strip(),
        fields["claim"],
        shared + clauses_of(fields),
        false_neighbours=texts_of(fields, "neighbours"),
        earlier=earlier,
        question=None,
        written=_written(fields, folder),
        depends=[id.strip() for id in texts_of(fields, "depends")],
        **{key: str(fields[key]).strip() for key in (*PROSE, *SETTINGS) if key in fields},
    )


def _written(fields: Fields, folder: Path) -> dict[str, Any] | None:
    if not fields.keys() & {"proof_lines", "proof_example"}:
        return None
    return {
        "proof": "\n".join(texts_of(fields, "proof_lines")),
        "lemmas": tuple(folder.absolute() / each for each in texts_of(fields, "lemma_files")),
        "example": tuple(texts_of(fields, "proof_example")),
    }
