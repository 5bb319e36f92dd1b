"""A certificate is one JSON object: `format`, `claim`, `where`, `verdict` and `evidence`."""

import json
from math import inf
from pathlib import Path
from typing import Any

from lzproofs.errors import InputError
from lzproofs.verify.kernel.replay import Replay, check
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language.parser import parse

FORMAT = 1
MAX_BYTES = 32 << 20


def read(path: Path) -> dict[str, Any]:
    """Raises `Refused` unless the file has the shape of a certificate."""
    try:
        require(path.is_file(), "it is not a file")
        require(path.stat().st_size <= MAX_BYTES, f"it is larger than {MAX_BYTES >> 20} MB")
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise Refused(f"it cannot be read as JSON: {error}") from None
    require(type(document) is dict and "evidence" in document, "it is not a certificate")
    require(type(version := document.get("format")) is int, "it has no format")
    require(version == FORMAT, f"it is in format {version}, and this release reads format {FORMAT}")
    require(type(document.get("claim")) is str, "it has no claim")
    require(type(document.get("where")) is list, "its where lines are not a list")
    require(type(document.get("verdict")) is str, "it has no verdict")
    return document


def replay_library(document: dict[str, Any]) -> None:
    """The lemmas that it cites are ours, so their time is not the certificate's."""
    match document["evidence"]:
        case {"steps": list(steps)}:
            Replay([], [x for x in steps if type(x) is list and x[:1] == ["cite"]], inf)


def replayed(document: dict[str, Any], seconds: float) -> Replay:
    """Raises `Refused` unless its evidence gives the statement in its text its verdict."""
    try:
        statement = parse(document["claim"], document["where"])
        return check(statement, document["verdict"], document["evidence"], seconds)
    except InputError as error:
        raise Refused(f"its statement cannot be read: {error}") from None
    except (RecursionError, MemoryError):
        raise Refused("it is too large to replay") from None
