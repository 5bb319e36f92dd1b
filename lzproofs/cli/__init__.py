"""The command line: all printing is here. Each command imports what it needs when it runs."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from lzproofs import __version__
from lzproofs.errors import InputError, InputNote
from lzproofs.files.output import steady_standard_streams

BAD_INPUT, INTERRUPTED = 2, 130

# Each is the function of that name in the module of that name.
COMMANDS = {
    "report": "Write the report: verdicts, the growth of U, and the agents.",
    "check": "Check the catalogue, or claim files and papers of your own.",
    "conjecture": "Prove or refute one claim.",
    "asymptotics": "Find how fast an expression grows, with a proof.",
    "recheck": "Replay certificates, without searching.",
    "prove": "Prove a file of your own lemmas from their written proofs.",
    "lemmas": "List the library's lemmas and axioms.",
    "run": "Run an agent in an environment.",
    "forecast": "Forecast Algorithm 1's phrases, U and regret, out to 1e300 steps.",
    "measure": "Measure phrases and U on a logged stream.",
    "audit": "Follow the thesis's proof along a run, with the slack of each inequality.",
    "solve": "Solve an average-reward MDP, with a proven error bound.",
    "worst-case": "Compute the exact worst case of the branching process.",
    "sweep": "Run a study: environments × agents × settings × seeds.",
    "growth": "Compare the growth of U, or of anything, with candidate rates.",
}

app = App(
    name="lzproofs",
    help="Reinforcement-learning theory, checked by machine.",
    help_format="plaintext",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for position, (command, summary) in enumerate(COMMANDS.items()):
    name = command.replace("-", "_")
    app.command(f"lzproofs.cli.{name}:{name}", name=command, help=summary, sort_key=position)


def execute(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        with _notes_printed():
            status = app(arguments, exit_on_error=False, print_error=False) or 0
        print(end="", flush=True)  # so that a full disk is reported
        return status
    except (InputError, CycloptsError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError as error:
        print(f"error: out of memory. {error}".strip(), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED


@contextmanager
def _notes_printed() -> Iterator[None]:
    """Each note on the input goes to standard error once, without Python's file and line."""
    usual, told = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if category is not InputNote:
            usual(message, category, *where, **more)
        elif str(message) not in told:
            told.add(str(message))
            print(f"note: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=InputNote):
        warnings.showwarning = show
        yield


def main() -> None:
    # Our matrices are small and we use the cores ourselves, so threads in BLAS would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    steady_standard_streams()
    sys.exit(execute())
