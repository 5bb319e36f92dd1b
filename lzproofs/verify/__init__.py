"""Checking claims: prove them, refute them exactly, or say how far they were tested.

This layer knows nothing of reinforcement learning. Its names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lzproofs.verify.certificates.rechecking import recheck as recheck
    from lzproofs.verify.checking import check as check
    from lzproofs.verify.checking import conjecture as conjecture
    from lzproofs.verify.claims import Claim as Claim
    from lzproofs.verify.claims import Flaw as Flaw
    from lzproofs.verify.claims import claim as claim
    from lzproofs.verify.files.finding import catalogue as catalogue
    from lzproofs.verify.files.finding import load_claims as load_claims
    from lzproofs.verify.findings import Findings as Findings
    from lzproofs.verify.graph import ClaimGraph as ClaimGraph
    from lzproofs.verify.methods.agreement import agrees as agrees
    from lzproofs.verify.methods.base import Budget as Budget
    from lzproofs.verify.methods.base import Check as Check
    from lzproofs.verify.methods.cases import Exhaustive as Exhaustive
    from lzproofs.verify.methods.cases import Property as Property
    from lzproofs.verify.methods.cases import grid as grid
    from lzproofs.verify.methods.combining import AllOf as AllOf
    from lzproofs.verify.methods.combining import Argument as Argument
    from lzproofs.verify.methods.comparisons import Outcome as Outcome
    from lzproofs.verify.methods.comparisons import at_least as at_least
    from lzproofs.verify.methods.comparisons import at_most as at_most
    from lzproofs.verify.methods.comparisons import ball as ball
    from lzproofs.verify.methods.comparisons import equal as equal
    from lzproofs.verify.methods.comparisons import exactly as exactly
    from lzproofs.verify.methods.comparisons import greater as greater
    from lzproofs.verify.methods.comparisons import less as less
    from lzproofs.verify.methods.formula import Formula as Formula
    from lzproofs.verify.methods.statistics import Statistical as Statistical
    from lzproofs.verify.papers.drafting import draft as draft
    from lzproofs.verify.result import Evidence as Evidence
    from lzproofs.verify.result import Result as Result
    from lzproofs.verify.result import Verdict as Verdict

_NAMES = {
    "certificates.rechecking": ["recheck"],
    "checking": ["check", "conjecture"],
    "claims": ["Claim", "Flaw", "claim"],
    "files.finding": ["catalogue", "load_claims"],
    "findings": ["Findings"],
    "graph": ["ClaimGraph"],
    "methods.agreement": ["agrees"],
    "methods.base": ["Budget", "Check"],
    "methods.cases": ["Exhaustive", "Property", "grid"],
    "methods.combining": ["AllOf", "Argument"],
    "methods.comparisons": [
        "Outcome",
        "at_least",
        "at_most",
        "ball",
        "equal",
        "exactly",
        "greater",
        "less",
    ],
    "methods.formula": ["Formula"],
    "methods.statistics": ["Statistical"],
    "papers.drafting": ["draft"],
    "result": ["Evidence", "Result", "Verdict"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
