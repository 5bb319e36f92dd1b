"""`lzproofs report`: write the report on the thesis, or a referee's report on a paper."""

from pathlib import Path

from lzproofs.cli.display import progress_bar


def report(
    *targets: str,
    agent: tuple[str, ...] = (),
    out: Path | None = None,
    full: bool = False,
    figure: str | None = None,
) -> int:
    """Write the report: verdicts, the growth of U, and the agents.

    Parameters
    ----------
    targets
        Environments, and claim files or folders. By default, the built-ins and the catalogue.
        A paper (.tex) on its own gets a referee's report.
    agent
        A Python file with a variant or an agent, to set beside Algorithm 1. Repeat it.
    out
        The folder for the page, its figures and its data. By default reports/latest.
    full
        Run to 10^9 steps, and try the false neighbours. It resumes if it is stopped.
    figure
        Remake only the figure of this name.
    """
    from lzproofs.report.writing import DEFAULT_FOLDER, write_report

    folder = out or DEFAULT_FOLDER
    written = write_report(
        *targets, agents=agent, out=folder, full=full, figure=figure, progress=progress_bar
    )
    if written.summary:
        print(written.summary)
    print(f"wrote {written.path}")
    return written.status
