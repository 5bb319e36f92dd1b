"""Libraries load off the clock.

They load on first use, and SymPy alone takes seconds. Charged to whichever claim came first in a
worker, that time would make verdicts depend on the number of workers.
"""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import get_ident
from typing import Any


@contextmanager
def imports_within(pause: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
    """Meanwhile, this thread loads each new module, with all that it needs, inside `pause()`."""
    usual, thread, loading = builtins.__import__, get_ident(), False

    def load(name: str, *arguments: Any, **options: Any) -> Any:
        nonlocal loading
        relative = options.get("level") or any(arguments[3:])
        if loading or relative or name in sys.modules or get_ident() != thread:
            return usual(name, *arguments, **options)
        loading = True
        try:
            with pause():
                return usual(name, *arguments, **options)
        finally:
            loading = False

    builtins.__import__ = load
    try:
        yield
    finally:
        builtins.__import__ = usual
