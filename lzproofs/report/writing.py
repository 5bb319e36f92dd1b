"""`write_report`: compute each part, save it, draw from what was saved, and publish it whole."""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from lzproofs import __version__
from lzproofs.errors import InputError, unknown_name
from lzproofs.report import figures, folder, pages, referee
from lzproofs.report.background import in_background
from lzproofs.simulation.runs import Progress
from lzproofs.studies.report_data import PARTS, Plan, make_plan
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
    with _work(plan, parts, out / RUNS) as work:
        for part, compute in work.items():
            with progress(part) as tell:
                computed = compute(tell)
            beside = computed.pop(FILES, {})
            files |= {name: text.encode() for name, text in beside.items()}
            saved = json.dumps(computed, ensure_ascii=False) + "\n"
            files[folder.data_file(part)] = saved.encode("utf-8", "backslashreplace")
            data[part] = json.loads(saved)
            with _writing(out), _stage(files) as stage:
                folder.require_replaceable(out, list(beside))
                for name in names:
                    if figures.FIGURES[name].part == part:
                        figures.draw(name, data, stage / "figures")
    shown = [name for name in names if folder.figure_files(name)[0] in files]
    data["about"] = {
        "version": __version__,
        "command": shlex.join(["lzproofs", "report", *plan.arguments, *_out_option(out)]),
        "own_claims": plan.own_claims,
    }
    with _writing(out):
        if figure is None:
            with _stage(files) as stage:
                pages.write_pages(data, shown, stage)
        elif not shown:
            raise InputError(f"this report has nothing to draw in {figure}")
        folder.publish(out, files)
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


@contextmanager
def _work(plan: Plan, parts: list[str], store: Path) -> Iterator[dict[str, Callable[..., Any]]]:
    """What computes each part, in the order in which to ask for them.

    Compiling and drawing leave cores idle, so the catalogue is checked meanwhile. A full report's
    runs need all the memory, and a fault in a user's claims is best met before any run.
    """
    work: dict[str, Callable[..., Any]] = {x: partial(PARTS[x], plan, store) for x in parts}
    if plan.full or plan.own_claims or "claims" not in work:
        yield work
    else:
        with in_background(work.pop("claims")) as claims:
            yield work | {"claims": claims}


@contextmanager
def _stage(files: dict[str, bytes]) -> Iterator[Path]:
    """A folder that ends up in `files`, away from the report's so that a kill leaves that clean."""
    with TemporaryDirectory() as scratch:
        yield (stage := Path(scratch))
        files |= {x.relative_to(stage).as_posix(): x.read_bytes() for x in stage.rglob("*.*")}


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write the report to {out}: {error.strerror or error}") from None
