"""Claims as tests: `pytest claims.py claims.toml`, or any claim that a test module names.

Files called `claims*` or `*_claims`, and those in a folder called `claims` or `checks`, are found
unasked, and so are papers with a `% lzproofs:` mark. pytest loads this in every session,
so it must neither disturb nor slow any other.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from lzproofs.verify.files.recognising import holds_claims, is_marked, surely_holds_claims

if TYPE_CHECKING:
    from lzproofs.verify import Claim


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    named = parent.session.isinitpath(file_path)
    words = file_path.stem.lower().replace("-", "_").split("_")
    ends = {words[0], words[-1]}
    if file_path.suffix == ".py" and (named or ends & {"test", "conftest"}):
        return None  # pytest imports these itself, and `pytest_pycollect_makeitem` sees them
    likely = "claims" in ends or file_path.parent.name in ("claims", "checks")
    likely &= file_path.suffix in (".py", ".toml", ".jsonl")
    with suppress(OSError):
        if file_path.suffix == ".tex" and (is_marked if named else holds_claims)(file_path):
            return ClaimFile.from_parent(parent, path=file_path)
        if holds_claims(file_path) if named else likely and surely_holds_claims(file_path):
            return ClaimFile.from_parent(parent, path=file_path)
    return None


def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> list[pytest.Item] | None:
    claims = sys.modules.get("lzproofs.verify.claims")
    found = claims.claims_in(obj) if claims else []
    return [ClaimTest.from_parent(collector, name=each.id, claim=each) for each in found] or None


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from lzproofs.errors import InputError
        from lzproofs.verify.files.finding import read_claims

        try:
            claims = read_claims(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for claim in claims:
            yield ClaimTest.from_parent(self, name=claim.id, claim=claim)


class ClaimTest(pytest.Item):
    """Passes if the claim gets the verdict it expects, and its false neighbours are caught."""

    def __init__(self, *, claim: "Claim", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        from lzproofs.verify import check

        id = self.claim.id
        findings = check(self.claim, neighbours=True)
        if findings.status:
            missed = [f"neighbour not caught: {name}" for name in findings.missed_neighbours(id)]
            expected = f"expected {self.claim.expect or 'it to hold'}"
            heading = findings.answer(id) or f"{id}: {expected}"
            pytest.fail("\n".join([heading, repr(findings[id]), *missed]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"
