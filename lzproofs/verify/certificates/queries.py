"""The questions that the kernel puts to a solver when it replays a certificate."""

from math import inf
from typing import Any

from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.solver import script


def queries(certificate: dict[str, Any]) -> list[str]:
    """Each is an unsatisfiable SMT-LIB script. Those that are merely propositional are left out."""
    evidence = certificate["evidence"]
    theorems = Replay(evidence["terms"], evidence["steps"], inf).theorems
    asked = (each.arguments for each in theorems if each.step == "deduce")
    return [
        script([each.conclusion for each in premises], conclusion, method)
        for premises, conclusion, method, _ in asked
        if method != "logic"
    ]
