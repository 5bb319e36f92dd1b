"""Prove the library's lemmas that have no valid certificate, or those that are named."""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify import library
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation.export import Writer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import Session

SECONDS = 60


def script_for(name: str) -> Callable[[Scope, Formula], Theorem]:
    """The function of that name in this package, or else the provers."""
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        module = import_module(f"{__package__}.{path.stem}")
        if script := getattr(module, name.replace("-", "_"), None):
            return script
    return Scope.show


def build(name: str) -> None:
    formula, path = read(library.table()[name]["claim"]), library.certificate_of(name)
    path.unlink(missing_ok=True)  # so that it is not proved from itself,
    library.derived.cache_clear()  # nor from a lemma that cites it
    with ctx.workprec(BITS):
        theorem = script_for(name)(Scope.empty(Session(cpu_time() + SECONDS)), formula)
    writer = Writer(library.CITED)
    writer.theorem(tautology(formula, theorem))
    proof = {"terms": writer.terms, "steps": writer.steps}
    path.write_text(json.dumps(proof, separators=(",", ":")) + "\n", encoding="utf-8")
    library.derived(name)
    print(name)


def is_proved(name: str) -> bool:
    try:
        return bool(library.derived(name))
    except Refused:
        return False


def build_missing() -> None:
    """In rounds, since a script may cite a lemma that comes later in the tables."""
    while missing := [each for each in library.table() if not is_proved(each)]:
        failures: dict[str, Refused] = {}
        for name in (each for each in missing if not is_proved(each)):
            try:
                build(name)
            except Refused as cause:
                failures[name] = cause
        if list(failures) == missing:
            sys.exit("\n".join(f"{name}: {cause}" for name, cause in failures.items()))


if __name__ == "__main__":
    for each in sys.argv[1:]:
        build(each)
    build_missing()
