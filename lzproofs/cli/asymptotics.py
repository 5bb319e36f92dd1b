"""`lzproofs asymptotics`: the leading terms of an expression."""

from typing import Annotated

from cyclopts import Parameter

from lzproofs.cli.display import JsonFlag, print_json
from lzproofs.cli.verdicts import CertificatesFolder, ProofFlag, Timeout, print_result


def asymptotics(
    expression: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    where: Annotated[
        list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
    ] = None,
    terms: str = "2",
    timeout: Timeout = None,
    proof: ProofFlag = False,
    certificates: CertificatesFolder = None,
    json: JsonFlag = False,
) -> int:
    """Find how fast an expression grows, with a proof.

    Parameters
    ----------
    expression
        Such as "sum(1/sqrt(t), t, 1, T)".
    where
        The limit, such as "T -> oo", a declaration, a hypothesis or a definition. Repeat it.
    terms
        The most leading terms to give.
    """
    import lzproofs
    from lzproofs.verify.findings import status_of

    result = lzproofs.asymptotics(
        expression, where or [], terms=terms, timeout=timeout, certificates=certificates
    )
    if json:
        print_json({"claims": [{"id": "asymptotics", "expression": expression} | result.to_json()]})
    else:
        print_result(result, proof=proof)
    return status_of(result.verdict)
