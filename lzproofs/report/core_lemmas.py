"""The opening table: each core lemma as printed, as repaired, and how far it is proved."""

from typing import Any, NamedTuple

from lzproofs.verify.claims import Flaw
from lzproofs.verify.result import Verdict

Entry = dict[str, Any]

FLAWS = {
    Flaw.ERROR: "This is a real error.",
    Flaw.SLIP: "This is a slip.",
    Flaw.ONE_SYMBOL: "One misread symbol would explain this.",
    Flaw.TACIT: "It lacks a hypothesis that its context may give.",
}


class Row(NamedTuple):
    printed: Entry
    remark: str  # on the printed claim
    repair: Entry | None
    reach: str  # how far the claim is proved, or its repair if it has one


def rows(groups: dict[str, list[str]], entries: list[Entry]) -> dict[str, list[Row]]:
    claims = {claim["id"]: claim for claim in entries}
    repairs = {claim["replaces"]: claim for claim in entries if "replaces" in claim}

    def row(claim: Entry) -> Row:
        repair = None if Verdict(claim["verdict"]).holds else repairs.get(claim["id"])
        return Row(claim, _remark(claim), repair, _reach(repair or claim))

    return {name: [row(claims[id]) for id in ids] for name, ids in groups.items()}


def _remark(claim: Entry) -> str:
    verdict = Verdict(claim["verdict"])
    if verdict.fails:
        return FLAWS[claim["flaw"]] if "flaw" in claim else ""
    corrected = claim.get("note", "We read it with a correction.") * ("flaw" in claim)
    broken = Verdict(claim.get("inherited", verdict)).fails
    return f"{corrected} {'A step of its printed proof is false.' * broken}".strip()


def _reach(claim: Entry) -> str:
    ranges, count = "; ".join(claim["ranges"]), len(claim["certificates"])
    match Verdict(claim["verdict"]):
        case Verdict.PROVED:
            by = {0: "", 1: ", by one certificate"}.get(count, f", by {count} certificates")
            return f"Proved for all sizes{by}."
        case Verdict.VERIFIED:
            return f"Not proved, but checked exactly on: {ranges}."
        case Verdict.SUPPORTED:
            return f"Not proved, and only searched on: {ranges}."
    return "Not proved."
