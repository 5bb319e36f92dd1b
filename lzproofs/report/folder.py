"""The folder of a report, in which only files that an earlier report wrote are ever replaced."""

import hashlib
import json
import shutil
from collections.abc import Container
from contextlib import ExitStack, suppress
from pathlib import Path

from lzproofs.errors import InputError
from lzproofs.files.output import replacing, write_text
from lzproofs.report import pages
from lzproofs.report.figures import FIGURES

RECEIPTS = ".written.json"  # the digests of what was written, by file
PAGES = [pages.PAGE, pages.SUMMARY]


def data_file(part: str) -> str:
    return f"data/{part}.json"


def figure_files(name: str) -> list[str]:
    return [f"figures/{name}.{kind}" for kind in ("svg", "pdf", "csv")]


def require_replaceable(out: Path, names: list[str]) -> None:
    """Refuse to go on if the user has a file under any of these names, or has edited ours."""
    receipts = _receipts(out)
    for name in names:
        if (file := out / name).exists() and _digest(file.read_bytes()) not in receipts.get(
            name, ()
        ):
            raise InputError(
                f"{file} is not a report of ours as we wrote it, and would be overwritten; "
                "move it, or choose another folder for the report"
            )


def publish(out: Path, files: dict[str, bytes]) -> None:
    """Put the files in place once all are written, the page last."""
    require_replaceable(out, list(files))
    earlier, new = _receipts(out), {name: [_digest(content)] for name, content in files.items()}
    with ExitStack() as stack:
        for name in sorted(files, key=lambda name: name != pages.PAGE):
            stack.enter_context(replacing(out / name)).write_bytes(files[name])
        # If we are killed half way, the old files and the new are all ours.
        _save(out, earlier | {name: earlier.get(name, []) + new[name] for name in new})
    _save(out, earlier | new)
    for stage in out.glob(".writing-*/"):  # left by version 0.1.0 when it was killed
        if all(each.name in ("data", "figures", *PAGES) for each in stage.iterdir()):
            shutil.rmtree(stage, ignore_errors=True)


def remove_others(out: Path, subfolder: str, kept: Container[str]) -> None:
    """Remove what earlier reports wrote there, so that no certificate outlives its claim."""
    receipts = _receipts(out)
    for file in (out / subfolder).glob("*"):
        name = f"{subfolder}/{file.name}"
        if name not in kept and _digest(_content(file)) in receipts.get(name, ()):
            file.unlink()


def _receipts(out: Path) -> dict[str, list[str]]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads((out / RECEIPTS).read_bytes()))
    return {name: [_digest(_content(out / name))] for name in _written_without_receipts(out)}


def _save(out: Path, receipts: dict[str, list[str]]) -> None:
    write_text(out / RECEIPTS, json.dumps(receipts, indent=1, sort_keys=True) + "\n")


def _written_without_receipts(out: Path) -> set[str]:
    """The files of a report by version 0.1.0: signed pages, and figures with their data."""
    ours = {name for name in PAGES if pages.SIGNATURE.encode() in _content(out / name)}
    page = _content(out / pages.PAGE) if pages.PAGE in ours else b""
    for name, figure in FIGURES.items():
        data, drawn = _content(out / data_file(figure.part)), figure_files(name)
        if not (data.startswith(b'{"') and f'"{figure.needs}": '.encode() in data):
            continue
        if page:
            ours.add(data_file(figure.part))
        if drawn[1].encode() in page or all((out / file).exists() for file in drawn):
            ours |= {data_file(figure.part), *(file for file in drawn if _as_we_draw(out / file))}
    return ours


def _as_we_draw(file: Path) -> bool:
    """Our drawings come from Graphviz (through cairo, as PDF), or from Matplotlib with no date."""
    content = _content(file)
    undated = b"CreationDate" not in content and b"<dc:date>" not in content
    by_graphviz = b"graphviz" in content or b"cairo" in content
    return file.suffix == ".csv" or by_graphviz or (b"Matplotlib" in content and undated)


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _digest(content: bytes) -> str:
    """Git may have changed the line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
