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
    path.unlink(missing_ok=True)  # so that it is not proved from itself
    with ctx.workprec(BITS):
        theorem = script_for(name)(Scope.empty(Session(cpu_time() + SECONDS)), formula)
    writer = Writer(library.CITED)
    writer.theorem(tautology(formula, theorem))
    proof = {"terms": writer.terms, "steps": writer.steps}
    path.write_text(json.dumps(proof, separators=(",", ":")) + "\n", encoding="utf-8")
    library.derived(name)


def is_proved(name: str) -> bool:
    try:
        return bool(library.derived(name))
    except Refused:
        return False


if __name__ == "__main__":
    for each in sys.argv[1:] or library.table():
        if sys.argv[1:] or not is_proved(each):
            build(each)
            print(each)
