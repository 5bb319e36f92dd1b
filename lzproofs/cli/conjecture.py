"""`lzproofs conjecture`: prove or refute one claim."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from lzproofs.cli.display import JsonFlag, print_json
from lzproofs.cli.verdicts import (
    ADVICE,
    CertificatesFolder,
    LatexFile,
    SmtlibFolder,
    Timeout,
    print_result,
    save_proofs,
)
from lzproofs.errors import InputError

ID = "conjecture"


def conjecture(
    claim: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    where: Annotated[
        list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
    ] = None,
    on: Literal["runs"] | None = None,
    best: str | None = None,
    over: str | None = None,
    needed: bool = False,
    plot: Path | None = None,
    timeout: Timeout = None,
    latex: LatexFile = None,
    smtlib: SmtlibFolder = None,
    certificates: CertificatesFolder = None,
    json: JsonFlag = False,
) -> int:
    """Prove or refute one claim.

    Parameters
    ----------
    claim
        A formula, such as "log(1 + x) <= x".
    where
        A declaration such as "x: real > -1", a hypothesis, a definition or a hint. Repeat it.
    on
        Test the claim on runs of Algorithm 1, in generated environments.
    best
        Find the best value of this declared constant, or under this name, of a `<~`.
    over
        With --best, find that value as a function of this variable.
    needed
        If it is proved, find which hypotheses are needed, and which can go.
    plot
        Draw both sides and the margin in this .png, .pdf or .svg file.
    """
    from lzproofs import verify
    from lzproofs.verify.exporting import require_replaceable
    from lzproofs.verify.findings import status_of

    if latex:
        require_replaceable(latex)
    given = {
        "best": best,
        "over": over,
        "needed": needed,
        "plot": plot,
        "certificates": certificates,
    }
    if on and (option := next((name for name, value in given.items() if value), None)):
        raise InputError(f"--{option} is for formulas, and cannot be used with --on runs")
    if plot:
        from lzproofs.style import require_drawable

        require_drawable(plot)
    if on:
        from lzproofs.studies.run_conjectures import conjecture_on_runs

        result = conjecture_on_runs(claim, where or [], timeout=timeout)
    else:
        result = verify.conjecture(
            claim,
            where or [],
            timeout=timeout,
            best=best,
            over=over,
            needed=needed,
            certificates=certificates,
        )
    if json:
        print_json({"claims": [{"id": ID, "claim": claim} | result.to_json()]})
    else:
        print_result(result, proof=True)
        if result.subgoal and result.verdict in ("supported", "unknown"):
            print(ADVICE)
    save_proofs({ID: result}, latex, smtlib)
    if plot:
        result.plot(plot)
    return status_of(result.verdict)
