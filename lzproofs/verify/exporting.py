"""Proofs as files: LaTeX for a reader, and SMT-LIB for a second solver."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from urllib.parse import quote

from lzproofs.errors import InputError
from lzproofs.files.documents import reading
from lzproofs.files.output import write_text
from lzproofs.verify.files.recognising import SUFFIXES
from lzproofs.verify.latex import for_pdflatex
from lzproofs.verify.result import Result, latex_text

_PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n\\begin{document}\n\\sloppy"


def require_replaceable(path: str | Path) -> None:
    """Refuse to save proofs over a claim file, or over a paper that we didn't write."""
    file = Path(path).resolve()
    if file.is_file():
        with reading(file):
            content = file.read_text(encoding="utf-8", errors="replace")
        paper = re.search(r"\\[a-z]+[{[]", content) and not content.startswith(_PREAMBLE)
        if paper or file.suffix.lower() in {*SUFFIXES} - {".tex"}:
            raise InputError(f"{path} holds work of yours, not our proofs; choose another name")


def save_latex(results: Mapping[str, Result], path: str | Path) -> None:
    """A document with each claim's verdict and proof."""
    require_replaceable(path)
    sections = [
        f"\\section*{{{for_pdflatex(latex_text(id))}: {result.verdict}}}\n{_reading(result)}"
        + result.proof_latex()
        for id, result in results.items()
    ]
    write_text(Path(path), "\n\n".join([_PREAMBLE, *sections, "\\end{document}\n"]))


def _reading(result: Result) -> str:
    lines = (latex_text(f"{key.title()}: {line}") for key, line in result.reading.items())
    breakable = (re.sub(r"[*/(]", r"\g<0>\\allowbreak{}", for_pdflatex(each)) for each in lines)
    return "".join(
        f"{{\\raggedright\\noindent\\texttt{{{x}}}\\par\\smallskip}}\n" for x in breakable
    )


def save_smtlib(results: Mapping[str, Result], folder: str | Path) -> None:
    """One file for each solver query, in place of any that these claims had before."""
    for id, result in results.items():
        # Percent-encoding keeps an id from naming another folder, or another id's files.
        name = quote(id, safe="")
        queries = result.queries()
        for number, query in enumerate(queries, start=1):
            write_text(Path(folder, f"{name}.{number}.smt2"), query)
        for number in count(len(queries) + 1):
            if not (stale := Path(folder, f"{name}.{number}.smt2")).is_file():
                break
            stale.unlink()
