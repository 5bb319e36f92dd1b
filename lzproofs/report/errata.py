"""The errata, grouped by how much of each can be laid at the source's door."""

from typing import Any, NamedTuple

from lzproofs.verify.claims import Flaw
from lzproofs.verify.result import Verdict

Entry = dict[str, Any]


class Group(NamedTuple):
    heading: str
    meaning: str
    claims: list[Entry]


CORRECTED = "corrected"
GROUPS = {
    Flaw.ERROR: ("Real errors", "The proof needs more than a correction."),
    Flaw.SLIP: ("Slips", "The intended statement is plain, and it serves the proof."),
    Flaw.ONE_SYMBOL: (
        "Possibly right in the original",
        "A lost or misread symbol, such as a hat, prime, sign or ≤, would explain each of these. "
        "They are false in the text that was checked, and are no evidence of a fault of the "
        "author's.",
    ),
    Flaw.TACIT: (
        "Not errata",
        "These fail only when they are read without a hypothesis that their context gives, or "
        "may give. They show that it is needed.",
    ),
    None: ("False or ill-posed", ""),
    CORRECTED: (
        "Read with a correction",
        "These hold as they are stated here, which differs a little from the text that was "
        "checked.",
    ),
}


def grouped(entries: list[Entry]) -> list[Group]:
    """The claims that fail, by their flaws, and then those that hold once a flaw is corrected."""
    members: dict[str | None, list[Entry]] = {kind: [] for kind in GROUPS}
    for claim in entries:
        verdict = Verdict(claim["verdict"])
        if verdict.fails:
            members[claim.get("flaw")].append(claim)
        elif "flaw" in claim and verdict.holds and claim["as_expected"]:
            members[CORRECTED].append(claim)
    return [Group(*GROUPS[kind], claims) for kind, claims in members.items() if claims]
