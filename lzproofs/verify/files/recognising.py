"""Telling claim files from the other scripts and data in a folder, which must be left alone.

Files are searched as bytes, so a stranger's encoding does no harm. pytest loads this in every
session, so it imports nothing else until it meets a likely formula.
"""

import re
from contextlib import suppress
from pathlib import Path

LINE_SUFFIXES = (".jsonl", ".ndjson")
DOCUMENT_SUFFIXES = (".toml", ".json")
SUFFIXES = (".py", ".tex", *LINE_SUFFIXES, *DOCUMENT_SUFFIXES)

HOW_TO_MARK = "; mark a display with '% lzproofs:', as `check --draft` suggests"

SEARCHED_BYTES = 2**24
GLANCED_BYTES = 2**16  # of a file that nobody asked us to read

_USES_VERIFY = rb"lzproofs\.verify|from lzproofs import (\([^)]*|.*)verify"
_CLAIM_KEY = rb"""(?mi)(^|[{,.])[ \t]*["']?claim["']?[ \t]*=|\[\[ *claims? *]]|" *claim *"\s*:"""
_RESULTS = rb'(?s)\s*\{\s*"claims":(?=.*"verdict":)(?=.*"(as_expected|seconds)":)'
_CERTIFICATE = rb'\s*\{(?=.*"format"\s*:)(?=.*"verdict"\s*:)(?=.*"evidence"\s*:\s*\{)'
_SAVED = _RESULTS + b"|" + _CERTIFICATE
_CLAIM_TEXT = rb"""(?i)\bclaim["']?\s*[:=]\s*["']+\s*([^"']*)"""
_RELATION = rb"[<>=~\\]|\xe2[\x88\x89]"  # with LaTeX, JSON's escapes, and ≤, ≥ and ∈ in UTF-8
_MARK = rb"(?im)%\s*lzproofs\s*(:|$)"
_INPUT = rb"\\(input|include|subfile|(sub)?import)\b"
_WHOLE_PAPER = rb"(?m)^[^%\n]*\\begin *\{document\}"
_OUR_KEYS = rb"""(?i)\b(where|expect|hypotheses|assume)["']?\s*[:=]\s*["'\[]"""


def holds_claims(path: Path) -> bool:
    """Whether a file met in a folder is meant as a claim file. Results and certificates are not."""
    if path.suffix.lower() not in SUFFIXES or path.name.startswith(("_", ".")):
        return False
    content = _start(path, SEARCHED_BYTES)
    if path.suffix.lower() == ".tex":
        return bool(re.search(_WHOLE_PAPER, content)) and is_marked(path)
    if path.suffix.lower() != ".py":
        return bool(re.search(_CLAIM_KEY, content)) and not re.match(_SAVED, content)
    # The decorator may come by way of a helper beside the file, or be some other library's.
    return bool(re.search(_USES_VERIFY, content)) or (
        b"@claim(" in content
        and any(b"lzproofs" in _start(other, GLANCED_BYTES) for other in _near(path))
    )


def is_marked(paper: Path) -> bool:
    """Whether the LaTeX file has a mark, or else one that it may input has."""
    if re.search(_MARK, content := _start(paper, SEARCHED_BYTES)):
        return True
    parts = (each for depth in range(3) for each in paper.parent.glob("*/" * depth + "*.tex"))
    return bool(re.search(_INPUT, content)) and any(
        re.search(_MARK, _start(each, SEARCHED_BYTES)) for each in parts if each.is_file()
    )


def surely_holds_claims(path: Path) -> bool:
    """The stricter test for a file found unasked: other projects have `claims.jsonl` too."""
    if path.suffix.lower() in (".py", ".tex"):
        return holds_claims(path)
    content = _start(path, GLANCED_BYTES)
    formulas = [text for text in re.findall(_CLAIM_TEXT, content) if re.search(_RELATION, text)]
    ours = formulas and (re.search(_OUR_KEYS, content) or any(map(_parses, formulas[:10])))
    return bool(ours) and holds_claims(path)


def _parses(formula: bytes) -> bool:
    """With no `where`, a claim of ours has no undeclared names."""
    from lzproofs.verify.language import parse

    with suppress(ValueError):
        return bool(parse(formula.decode("utf-8"), ()))
    return False


def _near(path: Path) -> list[Path]:
    return [file for file in path.parent.glob("*.py") if file.is_file()]


def _start(path: Path, size: int) -> bytes:
    """With no marks of UTF-16, so that a claim file saved in it is refused, not passed over."""
    with path.open("rb") as file:
        return file.read(size).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
