"""`lzproofs check`: verdicts on the catalogue, on claim files and on papers."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from lzproofs.cli.display import JsonFlag, print_json, print_table, progress_bar
from lzproofs.cli.papers import print_answers, print_drafts
from lzproofs.cli.verdicts import (
    ADVICE,
    CertificatesFolder,
    LatexFile,
    ProofFlag,
    SmtlibFolder,
    Timeout,
    print_result,
    save_proofs,
)

if TYPE_CHECKING:
    from lzproofs.verify import ClaimGraph, Findings

FEW_CLAIMS = 5  # so few that each is shown in full


def check(
    *targets: str,
    timeout: Timeout = None,
    thorough: bool = False,
    neighbours: bool = False,
    graph: bool = False,
    rests_on: str | None = None,
    draft: bool = False,
    proof: ProofFlag = False,
    latex: LatexFile = None,
    smtlib: SmtlibFolder = None,
    certificates: CertificatesFolder = None,
    workers: str | None = None,
    json: JsonFlag = False,
) -> int:
    """Check the catalogue, or claim files and papers of your own.

    Parameters
    ----------
    targets
        Claim files (.py, .toml, .jsonl), papers (.tex), folders, or ids from the catalogue, which
        is the default.
    thorough
        Try more cases, with longer time limits.
    neighbours
        Also make sure that each false neighbour is caught.
    graph
        Also check all that the claims rest on, and show each broken path beside its repair.
    rests_on
        Check nothing; list the claims that rest on the one with this id.
    draft
        Check nothing; guess the mark that each display of a paper would need.
    workers
        How many claims to check at once. [default: the cores available]
    """
    from lzproofs import verify
    from lzproofs.verify.exporting import require_replaceable

    if draft:
        print_drafts(targets, json)
        return 0
    if latex:
        require_replaceable(latex)
    if rests_on is not None:
        claims = verify.load_claims(*targets) if targets else verify.catalogue()
        _print_dependents(verify.ClaimGraph(claims), rests_on, json)
        return 0
    with progress_bar("checking") as progress:
        findings = verify.check(
            *targets,
            timeout=timeout,
            thorough=thorough,
            neighbours=neighbours,
            dependencies=graph,
            certificates=certificates,
            workers=workers,
            progress=progress,
        )
    if json:
        print_json(findings.to_json() | ({"breaks": _breaks(findings.graph)} if graph else {}))
    else:
        _print_details(findings, proof)
        _print_overview(findings)
        if graph:
            _print_breaks(findings.graph)
    print_answers(findings, json)
    save_proofs(findings.results, latex, smtlib)
    return findings.status


def _print_details(findings: "Findings", proof: bool) -> None:
    """In full: formulas, each of a few claims, and those that fail, surprise or are left open."""
    for id, result in findings.items():
        brief = result.verdict.holds and not findings.status_of(id) and not proof
        if findings.claims[id].unread:
            continue
        if brief and not (result.reading or _is_open(findings, id)) and len(findings) > FEW_CLAIMS:
            continue
        claim = findings.claims[id]
        print(*filter(None, [id, claim.source and f"[{claim.source}]", claim.title]), sep="  ")
        print_result(result, proof=proof)
        repairs = [other.id for other in findings.claims.values() if other.repairs == id]
        lines = [f"{claim.flaw or 'note'}: {claim.note}"] if claim.note else []
        lines += [f"repaired by {other} ({findings[other].verdict})" for other in repairs]
        lines += [f"NOT CAUGHT: {name}" for name in findings.missed_neighbours(id)]
        print(*(f"  {line}\n" for line in lines), sep="")


def _is_open(findings: "Findings", id: str) -> bool:
    """A proof was sought and not found, and the file doesn't say that this is expected."""
    result = findings[id]
    unsettled = result.verdict in ("supported", "unknown")
    return unsettled and bool(result.subgoal) and not findings.claims[id].expect


def _print_overview(findings: "Findings") -> None:
    rows = [_row(findings, id) for id in findings]
    headers = [header for header in rows[0] if any(row[header] for row in rows)]
    print_table(headers, ([row[header] for header in headers] for row in rows), ["seconds"])
    surprises = [id for id in findings if findings.claims[id].expect and findings.status_of(id)]
    print(f"\n{findings.summary()}")
    if surprises:
        print(f"not as expected: {', '.join(surprises)}")
    if left_open := [id for id in findings if _is_open(findings, id)]:
        print(f"neither proved nor refuted: {', '.join(left_open)}\n{ADVICE}")


def _row(findings: "Findings", id: str) -> dict[str, str]:
    result, expected = findings[id], findings.claims[id].expect
    inheritance = findings.inheritance(id)
    tried = len(findings.neighbours[id])
    caught = tried - len(findings.missed_neighbours(id))
    return {
        "claim": id,
        "verdict": result.verdict + " (CONFLICT)" * ("conflict" in result.details),
        "expected": expected or "",
        "inherited": inheritance.get("inherited", ""),
        "with repairs": inheritance.get("inherited_repaired", ""),
        "neighbours caught": f"{caught} of {tried}" if tried else "",
        "seconds": f"{result.seconds:.2f}",
    }


def _breaks(graph: "ClaimGraph") -> list[dict[str, tuple[str, ...]]]:
    return [vars(found) for id in graph.conclusions() for found in graph.breaks(id)]


def _print_breaks(graph: "ClaimGraph") -> None:
    breaks = _breaks(graph)
    tails = {paths["printed"][cut:] for paths in breaks for cut in range(1, len(paths["printed"]))}
    for paths in breaks:
        if paths["printed"] in tails:  # a longer path shows it
            continue
        printed, repaired = (
            [f"{'→' if step else ' '} {id} ({graph.own(id)})" for step, id in enumerate(path)]
            for path in (paths["printed"], paths["repaired"])
        )
        print()
        rows = zip_longest(printed, repaired or ["still broken"], fillvalue="")
        print_table(["the proof as printed", "the proof as repaired"], rows)


def _print_dependents(graph: "ClaimGraph", id: str, json: bool) -> None:
    ids = graph.links_of(id)
    above = [
        x for x in dict.fromkeys(x for each in ids for x in graph.resting_on(each)) if x not in ids
    ]
    if json:
        print_json({"id": id, "resting_on_it": above})
    elif above:
        print_table(
            [f"rests on {id}", "claim"], ([each, graph.claims[each].title] for each in above)
        )
    else:
        print(f"nothing rests on {id}")
