"""The one error that bad input raises, and the note on input that was read in a certain way."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that we refuse. The message names the place and the cause."""


class InputNote(UserWarning):
    """How input was read, where its author might not expect it. Commands print it as `note:`."""


def note(text: str) -> None:
    warnings.warn(text, InputNote, stacklevel=2)


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that isn't in `known`, with the nearest ones that are."""
    names = list(known)
    if close := get_close_matches(str(name), names, n=3):
        return InputError(f"unknown {kind} {name!r}; did you mean {' or '.join(close)}?")
    more = ", ..." if len(names) > 20 else ""
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(names[:20])}{more}")
