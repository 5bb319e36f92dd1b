"""A folder of certificates: `ID.json` for a claim's first formula, then `ID~2.json` and so on."""

import glob
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lzproofs.errors import InputError, note
from lzproofs.files.output import write_text
from lzproofs.verify.result import Result

START = re.compile(rb'\s*\{\s*"format"\s*:\s*\d+\s*,\s*"claim"\s*:')


def file_of(folder: Path, id: str, number: int = 1) -> Path:
    """Percent-encoding keeps an id from naming another folder, or another id's files."""
    name = quote(id, safe="").replace("~", "%7E")
    return folder / (f"{name}.json" if number == 1 else f"{name}~{number}.json")


def stored(folder: Path, id: str) -> tuple[Path, ...]:
    first = file_of(folder, id)
    further = sorted(folder.glob(f"{glob.escape(first.stem)}~[0-9]*.json"))
    return tuple(each for each in (first, *further) if each.exists())


def require_usable(folder: Path, ids: list[str]) -> None:
    """Refuse, before any work, to write over anything but a certificate."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder, so it cannot hold certificates")
    for path in (each for id in ids for each in stored(folder, id)):
        with suppress(OSError), path.open("rb") as file:
            # One that was cut short or damaged still starts as ours do.
            if (
                not (start := file.read(200))
                or START.match(start)
                or b'{"format"'.startswith(start)
            ):
                continue
            if re.search(rb'"evidence"\s*:', start + file.read()):
                continue
        raise InputError(f"{path} is not a certificate; move it, or choose another folder")


def formulas(result: Result) -> Iterator[Result]:
    """The results on formulas within a claim's result, in order."""
    if result.certificate or result.uncertified:
        yield result
    for part in (*result.parts, *result.related):
        yield from formulas(part)


def save(folder: Path, results: Mapping[str, Result]) -> None:
    """Each claim's files replace all that it had, so none outlives its statement or verdict."""
    for id, result in results.items():
        kept: set[Path] = set()
        for number, each in enumerate(formulas(result), start=1):
            if each.certificate:
                kept.add(path := file_of(folder, id, number))
                write_text(path, file_text(each.certificate))
            else:
                note(f"{id} has no certificate: {each.uncertified}")
        for path in set(stored(folder, id)) - kept:
            path.unlink()


def file_text(certificate: dict[str, Any]) -> str:
    """The statement stands first, on lines of its own, where a reader can find it."""
    keys = ("format", "claim", "where", "verdict", "evidence")
    compact = (json.dumps(certificate[key], separators=(",", ":")) for key in keys)
    return (
        "{"
        + ",\n".join(f'"{key}": {text}' for key, text in zip(keys, compact, strict=True))
        + "}\n"
    )
