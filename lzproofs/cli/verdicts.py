"""Printing results, for `check` and `conjecture`."""

from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from lzproofs.verify import Result

MAX_LINE = 400  # characters; --json has everything
ADVICE = 'Try a longer --timeout, or a hint among the where lines, such as "lemma: FORMULA".'

Timeout = Annotated[str | None, Parameter(help="Seconds for each claim. [default: 10]")]
ProofFlag = Annotated[bool, Parameter(name="--proof", help="Print the steps of each proof.")]
LatexFile = Annotated[Path | None, Parameter(help="Save the proofs in this LaTeX file.")]
CertificatesFolder = Annotated[
    Path | None, Parameter(help="Keep certificates in this folder, and reuse those that replay.")
]
SmtlibFolder = Annotated[
    Path | None, Parameter(help="Save the proofs' solver queries in this folder, as SMT-LIB.")
]


def print_result(result: "Result", *, proof: bool) -> None:
    for line in repr(result).splitlines():
        whole = len(line) <= MAX_LINE or line.endswith(tuple(result.reading.values()))
        print(line if whole else f"{line[:MAX_LINE]} ... (--json has it all)")
    if proof and result.proof():
        print("  proof:")
        print(indent(result.proof_text(), "    "))


def save_proofs(results: "dict[str, Result]", latex: Path | None, smtlib: Path | None) -> None:
    from lzproofs.verify.exporting import save_latex, save_smtlib

    if latex:
        save_latex(results, latex)
    if smtlib:
        save_smtlib(results, smtlib)
