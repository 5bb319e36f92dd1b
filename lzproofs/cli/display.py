"""Tables, JSON and progress bars, in one style for every command."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic
from typing import Annotated, Any

from cyclopts import Parameter

JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON object and nothing else.")]
SECONDS_BETWEEN_LOG_LINES = 5


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numeric: Sequence[str] = ()
) -> None:
    """Print a table, with the `numeric` columns flush right. Cells are text, never markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        justify: Any = "right" if header in numeric else "left"
        table.add_column(Text(header), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Give a function of (done, total) that shows progress on standard error."""
    if not sys.stderr.isatty():
        yield _progress_log(title)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def elapsed_time(title: str) -> Iterator[None]:
    """Show on standard error that work of unknown length goes on, and for how long it has."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

        columns = SpinnerColumn(), title, TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as spinner:
            spinner.add_task(title, total=None)
            yield
        return
    start, ended = monotonic(), Event()

    def log() -> None:
        while not ended.wait(SECONDS_BETWEEN_LOG_LINES):
            print(f"{title}: {monotonic() - start:.0f} s so far", file=sys.stderr, flush=True)

    Thread(target=log, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _progress_log(title: str) -> Callable[[float, float], None]:
    last = monotonic()

    def log(done: float, total: float) -> None:
        nonlocal last
        if total and monotonic() - last >= SECONDS_BETWEEN_LOG_LINES:
            last = monotonic()
            print(f"{title}: {done / total:.0%}", file=sys.stderr, flush=True)

    return log
