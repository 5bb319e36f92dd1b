"""The two calls behind `lzproofs check` and `lzproofs conjecture`."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.machine import cores
from lzproofs.verify.certificates import folder
from lzproofs.verify.claims import as_tuple, time_limit
from lzproofs.verify.files.finding import Target, catalogue, load_claims, with_dependencies
from lzproofs.verify.findings import Findings
from lzproofs.verify.methods.formula import formula_claim, is_formula_claim
from lzproofs.verify.result import Result
from lzproofs.verify.running.pool import run_jobs
from lzproofs.verify.running.protocol import Job

DEFAULT_SECONDS = 10.0
THOROUGH_SLOWDOWN = 30
MAX_WORKERS = 256


def check(
    *targets: Target,
    timeout: float | str | None = None,
    thorough: bool = False,
    neighbours: bool = False,
    dependencies: bool = False,
    certificates: str | PathLike[str] | None = None,
    workers: int | str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Findings:
    """Check claims, files, folders and ids of the catalogue; with no target, the catalogue.

    `timeout` is for each claim. `thorough` tries more cases, with longer default limits.
    `neighbours` also runs the false neighbours, and `dependencies` all that the claims rest on.
    The folder `certificates` gets one for each formula, and those that still replay are reused.
    """
    limit = time_limit(timeout)
    size = cores() if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS)
    claims = load_claims(*targets) if targets else catalogue()
    if not claims:
        raise InputError("there are no claims to check")
    if dependencies:
        claims = with_dependencies(claims)
    if any(claim.depends for claim in claims):
        from lzproofs.verify.graph import ClaimGraph

        ClaimGraph(claims)  # refuses a circular proof before any work

    kept = None if certificates is None else Path(certificates).absolute()
    if kept:
        folder.require_usable(kept, [claim.id for claim in claims])
    stored = {claim.id: folder.stored(kept, claim.id) if kept else () for claim in claims}

    slowdown = THOROUGH_SLOWDOWN if thorough else 1
    jobs = [
        Job(
            claim,
            limit or slowdown * (claim.timeout or DEFAULT_SECONDS),
            thorough,
            neighbour,
            () if neighbour else stored[claim.id],
        )
        for claim in claims
        for neighbour in (None, *(claim.neighbours if neighbours else ()))
    ]
    results = run_jobs(jobs, size, keep_warm=all(map(is_formula_claim, claims)), progress=progress)
    findings = Findings(
        {claim.id: claim for claim in claims}, {}, {claim.id: {} for claim in claims}
    )
    for job, result in zip(jobs, results, strict=True):
        if job.neighbour is None:
            findings.results[job.claim.id] = result
        else:
            findings.neighbours[job.claim.id][job.neighbour] = result
    if kept:
        folder.save(kept, findings.results)
    return findings


def conjecture(
    claim: str,
    where: str | Iterable[str] = (),
    *,
    timeout: float | str | None = None,
    best: str | None = None,
    over: str | None = None,
    needed: bool = False,
    certificates: str | PathLike[str] | None = None,
) -> Result:
    """Prove or refute a formula. `where` holds declarations, hypotheses, definitions and hints.

    With `best`, find the best value of the constant of that name, or of the claim's `<~`. With
    `over` too, find it as a function of that variable. With `needed`, find which hypotheses can go.
    """
    question = {"best": best, "over": over, "needed": needed}
    made = formula_claim("conjecture", claim, as_tuple(where), question=question)
    return check(made, timeout=timeout, certificates=certificates)[made.id]
