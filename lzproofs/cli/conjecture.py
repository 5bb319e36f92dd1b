"""`lzproofs conjecture`."""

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
        Find the best value of this declared constant.
    """
    from lzproofs import verify
    from lzproofs.verify.exporting import require_replaceable
    from lzproofs.verify.findings import status_of

    if latex:
        require_replaceable(latex)
    if on and (best or certificates):
        option = "--best" if best else "--certificates"
        raise InputError(f"{option} is for formulas, and cannot be used with --on runs")
    if on:
        from lzproofs.studies.run_conjectures import conjecture_on_runs

        result = conjecture_on_runs(claim, where or [], timeout=timeout)
    else:
        result = verify.conjecture(
            claim, where or [], timeout=timeout, best=best, certificates=certificates
        )
    if json:
        print_json({"claims": [{"id": ID, "claim": claim} | result.to_json()]})
    else:
        print_result(result, proof=True)
        if result.subgoal and result.verdict in ("supported", "unknown"):
            print(ADVICE)
    save_proofs({ID: result}, latex, smtlib)
    return status_of(result.verdict)
