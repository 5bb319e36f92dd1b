"""Compiling an agent with Numba, and turning a compiler error into a one-line message."""

import hashlib
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Any

from numba.core.errors import NumbaError, UnsupportedBytecodeError

from lzproofs.agents.contract import Agent
from lzproofs.errors import InputError
from lzproofs.jit import kernel

_PLACE = re.compile(r'File "([^"]+)", line (\d+)')
_CAUSE = re.compile(r"Failed in nopython mode pipeline \(.*\)\s*(.+)")
_CALL = re.compile(r">>> (.+)")
_HINT = "check that act and learn have all their arguments, and that act returns an int"
_PARTS_HINT = "check that each part always returns a number, and the tie rule an int"
_OURS = Path(__file__).parents[1]


def kernel_for(classes: tuple[str, ...]) -> Callable[[Any], Any]:
    """`kernel`, cached apart for each kind of memory, as `classes_in` names it.

    Numba cannot read a cache file that names a class which isn't loaded, so two users' agents
    must not share one.
    """

    def compile_named(function: Any) -> Any:
        digest = hashlib.sha256(repr(classes).encode()).hexdigest()
        function.__qualname__ = f"{function.__name__}_{digest[:8]}"
        return kernel(function)

    return compile_named


def classes_in(memory: Any) -> tuple[str, ...]:
    """The full names of the tuples that a memory is made of."""
    if not isinstance(memory, tuple):
        return ()
    inner = (name for part in memory for name in classes_in(part))
    return (f"{type(memory).__module__}.{type(memory).__qualname__}", *dict.fromkeys(inner))


@contextmanager
def compiling(agent: Agent) -> Iterator[None]:
    """Around a call that may compile the agent's `act` or `learn`."""
    try:
        yield
    except (NumbaError, UnsupportedBytecodeError) as error:
        cause = _summary(error, _PARTS_HINT if agent.parts and agent.parts.changed else _HINT)
        raise InputError(f"the agent {agent.name} doesn't compile: {cause}") from error
    except KeyError as error:  # all that Numba says of a field that a record lacks
        if "numba" not in Path(traceback.extract_tb(error.__traceback__)[-1].filename).parts:
            raise
        cause = f"it reads {error}, which is no setting or field"
        raise InputError(f"the agent {agent.name} doesn't compile: {cause}") from error


def _summary(error: Exception, hint: str) -> str:
    text = re.sub(r"\x1b\[\d+m", "", str(error))  # Numba colours its messages
    causes = _CAUSE.findall(text) or text.strip().splitlines()[:1]  # the innermost is last
    cause = causes[-1].strip(" :")
    if calls := _CALL.findall(text[text.rfind(cause) :]):
        cause = f"there is no {shorten(calls[0], 80)}"
    for file, line in _PLACE.findall(text):
        if _OURS not in Path(file).resolve().parents:
            return f"{file}, line {line}: {cause}"
    return cause if cause.startswith("NameError") else f"{cause} ({hint})"
