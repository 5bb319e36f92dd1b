"""Text, JSON, TOML and NumPy files, read with errors that name the file and the cause."""

import json
import re
import tomllib
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lzproofs.errors import InputError, unknown_name

if TYPE_CHECKING:
    import numpy as np

ENCODING = "utf-8-sig"  # UTF-8, with or without a byte-order mark
MAX_TEXT_BYTES = 2**28
MAX_ARRAY_BYTES = 2**32


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong while reading `path` into an `InputError` that names it."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, ArithmeticError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        named = isinstance(error, InputError) and str(path) in str(error)
        cause = f"{error}{escape_advice(error)}"
        raise InputError(cause if named else f"{path}: {cause}") from None


def escape_advice(error: Exception) -> str:
    """What to add to a parser's error if it has met a backslash, as LaTeX has, in double quotes."""
    if isinstance(error, json.JSONDecodeError) and "escape" in error.msg:
        return " (in JSON, double each backslash)"
    escaped = isinstance(error, tomllib.TOMLDecodeError) and re.search(
        "Unescaped|hex value", str(error)
    )
    return "; put text that has backslashes, such as LaTeX, in single quotes" if escaped else ""


def read_text(path: Path) -> str:
    with reading(path):
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
        return path.read_text(encoding=ENCODING)


def read_document(path: Path) -> dict[str, Any]:
    """A TOML or JSON file, by its suffix. Decimals arrive as `Decimal`, so they stay exact."""
    text = read_text(path)
    with reading(path):
        if path.suffix.lower() == ".toml":
            return tomllib.loads(text, parse_float=Decimal)
        document = json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats)
        if not isinstance(document, dict):
            raise InputError("expected one JSON object, in braces")
        return document


def read_arrays(path: Path) -> "dict[str, np.ndarray]":
    """The arrays of an `.npz` file. Nothing is ever unpickled."""
    import numpy as np

    with reading(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_BYTES:
            raise InputError(f"it unpacks to more than the limit of {MAX_ARRAY_BYTES >> 30} GB")
        try:
            with np.load(path, allow_pickle=False) as arrays:
                return {name: np.asarray(arrays[name]) for name in arrays.files}
        except MemoryError:
            raise InputError("an array's stated shape is too large for memory") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets a later key replace an earlier one silently, which hides a typing slip."""
    document = dict(pairs)
    if len(document) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} appears twice")
    return document


def fields(
    table: Any, where: str, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> dict[str, Any]:
    """A table's entries, by keys in lower case. A missing or unknown key is named."""
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of keys and values")
    entries = _without_repeats([(str(key).strip().lower(), value) for key, value in table.items()])
    for key in entries:
        if key not in (*required, *optional):
            raise InputError(f"{where}: {unknown_name('key', key, (*required, *optional))}")
    if missing := [key for key in required if key not in entries]:
        raise InputError(f"{where} has no {missing[0]!r}")
    return entries
