"""The call behind `lzproofs prove`: a file's lemmas are proved, and their proofs are kept."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from lzproofs.errors import InputError, unknown_name
from lzproofs.machine import cpu_time
from lzproofs.verify.provers.structured.scripts import LineFailed
from lzproofs.verify.provers.written.lemma_files import read_lemmas


def prove_lemmas(
    file: str | PathLike[str],
    *names: str,
    trace: str = "",
    progress: Callable[[str], None] = lambda _: None,
) -> dict[str, str]:
    """Prove the named lemmas afresh, or else each one whose stored proof does not replay.

    Returns the lemmas that could not be proved, each with the line at which its proof stopped.
    """
    lemmas, failures = read_lemmas([Path(file)]), dict[str, str]()
    for name in {*names} - lemmas.keys():
        raise unknown_name("lemma", name, lemmas)
    for name in names or lemmas:
        start, lemma = cpu_time(), lemmas[name]
        try:
            if names or not lemma.replayed:
                lemma.proved(trace, progress)
                lemma.store()
                progress(f"{name}: proved in {cpu_time() - start:.1f} s")
        except (LineFailed, InputError) as cause:
            failures[name] = str(cause)
            progress(f"{name}: NOT PROVED {cause}")
    return failures
