"""A sweep's folder: one record for each finished run, and the files made from the records."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lzproofs import __version__
from lzproofs.errors import InputError
from lzproofs.files.documents import reading
from lzproofs.files.output import replacing, write_text
from lzproofs.simulation.results import Checkpoint, Run
from lzproofs.simulation.sweep.setups import Setup, digest

FORMAT = 1
RECORD_NAME = re.compile(r"[0-9a-f]{24}-\d+\.json")
_CHECKSUM = ', "checksum": '

Record = dict[str, Any]


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._runs, self._receipts = folder, folder / "runs", folder / ".written"

    def require_writable(self) -> None:
        with replacing(self._runs / ".writable") as scratch:
            scratch.touch()
        (self._runs / ".writable").unlink(missing_ok=True)

    def save(self, setup: Setup, run: Run) -> None:
        world = setup.job.world
        record = {
            "format": FORMAT,
            "version": __version__,
            "key": setup.key,
            "revision": setup.revision,
            "environment": setup.environment,
            "agent": setup.entrant.label,
            "variant": setup.variant,
            "settings": setup.settings,
            "steps": setup.steps,
            "gain": world.gain,
            "span": world.span,
            "seed": run.seed,
            "checkpoints": [point.to_json() for point in run.checkpoints],
        }
        write_text(self._runs / f"{setup.key}-{run.seed}.json", _sealed(json.dumps(record)[:-1]))

    def find(self, setup: Setup, seed: int) -> Run | None:
        record = _read(self._runs / f"{setup.key}-{seed}.json")
        return run_of(record) if record else None

    def records(self) -> Iterator[Record]:
        """Every sound record, whichever study it came from, the oldest first."""
        with reading(self._runs):
            paths = [path for path in self._runs.iterdir() if RECORD_NAME.fullmatch(path.name)]
            paths.sort(key=lambda path: (path.lstat().st_mtime_ns, path))
        return filter(None, map(_read, paths))

    def publish(self, name: str, content: bytes) -> Path:
        """Write a table or a plot, and say where.

        A receipt is kept for all that we write. A file of the user's by that name stays, and ours
        takes the next name. One of ours that the user has edited is kept under another name.
        """
        path = self.place_of(name)
        write_text(self._receipt(path, content), "")
        with replacing(path) as scratch:
            scratch.write_bytes(content)
            if path.exists() and not self._is_as_written(path):
                spare = _numbered(path.with_stem(f"{path.stem}-edited"))
                path.rename(next(other for other in spare if not other.exists()))
        return path

    def place_of(self, name: str) -> Path:
        """Where our file of this name is, or would go."""
        return next(
            path
            for path in _numbered(self.folder / name)
            if not path.exists() or ((self._receipts / path.name).is_dir() and path.is_file())
        )

    def withdraw(self, name: str) -> None:
        """Remove a plot of an earlier study, if it is still as we wrote it."""
        path = self.folder / name
        with suppress(OSError):
            if self._is_as_written(path):
                path.unlink()

    def _is_as_written(self, path: Path) -> bool:
        return self._receipt(path, path.read_bytes()).exists()

    def _receipt(self, path: Path, content: bytes) -> Path:
        return self._receipts / path.name / digest(content)


def run_of(record: Record) -> Run:
    return Run(record["seed"], list(map(Checkpoint.from_json, record["checkpoints"])))


def _read(path: Path) -> Record | None:
    """The record in a file; None if it is missing or damaged."""
    try:
        record = json.loads(text := path.read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(record, dict):
        return None
    if isinstance(record.get("format"), int) and record["format"] > FORMAT:
        raise InputError(
            f"{path} is in format {record['format']}, and lzproofs {__version__} reads format "
            f"{FORMAT}; upgrade lzproofs, or use another folder"
        )
    sound = text == _sealed(text.rpartition(_CHECKSUM)[0])
    return record if sound and path.stem == f"{record['key']}-{record['seed']}" else None


def _sealed(text: str) -> str:
    """Close a JSON object with a digest of all that comes before."""
    return f'{text}{_CHECKSUM}"{digest(text.encode())}"}}\n'


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
