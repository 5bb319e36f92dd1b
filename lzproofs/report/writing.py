"""`write_report`: compute each part, save it, draw from what was saved, and publish it whole."""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from lzproofs import __version__
from lzproofs.errors import InputError, unknown_name
from lzproofs.report import figures, folder, pages, referee
from lzproofs.simulation.runs import Progress
from lzproofs.studies.report_data import PARTS, make_plan
from lzproofs.studies.report_data.parts import CERTIFICATES, FILES
from lzproofs.verify.papers.paper import Paper

DEFAULT_FOLDER = Path("reports", "latest")
RUNS = ".runs"  # finished runs, from which an interrupted report resumes


@dataclass(frozen=True)
class Report:
    path: Path  # of the page, or of the one figure that was asked for
    summary: str = ""
    status: int = 0  # as `check` would exit


def _silent(title: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda done, total: None)


def write_report(
    *targets: Any,
    agents: Any = (),
    out: str | os.PathLike[str] = DEFAULT_FOLDER,
    full: bool = False,
    figure: str | None = None,
    progress: Callable[[str], AbstractContextManager[Progress]] = _silent,
) -> Report:
    """Write the report on environments and claim files; by default, on ours.

    A paper in LaTeX, as the only target, gets a referee's report.
    `full` runs to 10⁹ steps, and tries the false neighbours. `figure` remakes one figure alone.
    `agents` are files with variants or agents, to set beside Algorithm 1.
    `progress` is given each part's name, and gives a function of (done, total).
    """
    if len(targets) == 1 and str(targets[0]).lower().endswith(".tex") and not (agents or figure):
        return _referee_report(Path(targets[0]), Path(out), progress)
    out, plan = Path(out), make_plan(targets, full, agents)
    names = [name for name, each in figures.FIGURES.items() if each.part in plan.parts]
    if figure is not None and figure not in names:
        raise unknown_name("figure", figure, names)
    if figure is None:
        parts, written = plan.parts, [*folder.PAGES]
    else:
        parts, written, names = [figures.FIGURES[figure].part], [], [figure]
    written += [*map(folder.data_file, parts), *chain(*map(folder.figure_files, names))]
    _require_writable(out, written)
    files, data = dict[str, bytes](), {}
    for part in parts:
        with progress(part) as tell:
            computed = PARTS[part](plan, out / RUNS, tell)
        beside = computed.pop(FILES, {})
        with _writing(out):
            folder.require_replaceable(out, list(beside))
        files |= {name: text.encode() for name, text in beside.items()}
        saved = json.dumps(computed, ensure_ascii=False) + "\n"
        files[folder.data_file(part)] = saved.encode("utf-8", "backslashreplace")
        data[part] = json.loads(saved)
    data["about"] = {
        "version": __version__,
        "command": shlex.join(["lzproofs", "report", *plan.arguments, *_out_option(out)]),
        "own_claims": plan.own_claims,
    }
    with _writing(out):
        if not (drawn := _drawn(data, names, with_pages=figure is None)):
            raise InputError(f"this report has nothing to draw in {figure}")
        folder.publish(out, files | drawn)
        if "claims" in parts:
            folder.remove_others(out, CERTIFICATES, files)
    if figure is not None:
        return Report(out / "figures" / f"{figure}.svg")
    return Report(out / pages.PAGE, data["claims"]["summary"], data["claims"]["status"])


def _referee_report(
    path: Path, out: Path, progress: Callable[[str], AbstractContextManager[Progress]]
) -> Report:
    paper = Paper(path)
    paper.require_claims()
    _require_writable(out, referee.WRITTEN)
    with progress("claims") as tell:
        data, files = referee.refereed(paper, out, [str(path), *_out_option(out)], tell)
    with _writing(out):
        folder.publish(out, files)
        folder.remove_others(out, CERTIFICATES, files)
    answers = [each["answer"] for each in data["claims"] if each["verdict"] != "proved"]
    return Report(out / pages.PAGE, "\n".join([*answers, data["summary"]]), data["status"])


def _require_writable(out: Path, names: list[str]) -> None:
    with _writing(out):
        folder.require_replaceable(out, names)
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()  # refuses a read-only folder before any work


def _out_option(out: Path) -> list[str]:
    return [] if out == DEFAULT_FOLDER else ["--out", str(out)]


def _drawn(data: dict[str, Any], names: list[str], with_pages: bool) -> dict[str, bytes]:
    """The figures and pages, made away from the report's folder so that a kill leaves it clean."""
    with TemporaryDirectory() as scratch:
        stage = Path(scratch)
        shown = [name for name in names if figures.draw(name, data, stage / "figures")]
        if with_pages:
            pages.write_pages(data, shown, stage)
        return {
            file.relative_to(stage).as_posix(): file.read_bytes() for file in stage.rglob("*.*")
        }


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write the report to {out}: {error.strerror or error}") from None
