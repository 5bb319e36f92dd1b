"""Writing files so that a failure leaves the earlier ones whole, and the standard streams."""

import errno
import io
import os
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from typing import Any
from uuid import uuid4

from lzproofs.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which becomes `path` only if all goes well.

    A link is followed, and a pipe or device is written to directly, so that neither is replaced.
    """
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".{uuid4().hex}.part"
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if path.exists() and not path.is_file():
            yield path
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        os.replace(scratch, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def inline_picture(path: Path) -> str:
    """A PNG file as HTML, for a notebook."""
    source = f"data:image/png;base64,{b64encode(path.read_bytes()).decode()}"
    return f'<img src="{source}" alt="{escape(path.stem)}" style="width: 720px; max-width: 100%">'


def spare_inputs(path: str | os.PathLike[str], *inputs: object) -> None:
    """Refuse an output that is one of the files read, under whatever name or link."""
    for source in inputs:
        with suppress(OSError):
            if isinstance(source, str | os.PathLike) and os.path.samefile(path, source):
                raise InputError(f"cannot write {path}: it is also an input; choose another name")


def steady_standard_streams() -> None:
    """Let printing outlast a closed pipe, and escape what the stream's encoding lacks."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if stream is getattr(sys, f"__{name}__") and not stream.isatty():
            outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            stream = io.TextIOWrapper(outlet, stream.encoding, line_buffering=by_line)
        stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)


class _Outlet(io.FileIO):
    """Once its reader has gone, as in `lzproofs check | head`, it drops what it is given."""

    failed = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.failed else super().write(data)
        except OSError as error:
            self.failed = True
            if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is Windows's
                return len(data)
            raise InputError(f"cannot write the output: {error.strerror}") from None


def spreadsheet_text(cell: object) -> object:
    """A cell for an exported CSV file. A quote keeps text from being run as a formula."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell
