"""Formulas as papers print them, translated to the claim language. Nothing here is trusted."""

import re
from collections.abc import Sequence

from lzproofs.verify.language import parse
from lzproofs.verify.tex.symbols import Symbol

__all__ = ["Symbol", "translated", "undeclared"]


def translated(claim: str, where: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The plain claim and `where` lines. Text that the plain parser reads comes back unchanged."""
    parse(claim, where)
    return claim, tuple(where)


def undeclared(claim: str, where: Sequence[str]) -> list[Symbol]:
    """The free symbols of the formula that `where` does not declare."""
    declared = set(re.findall(r"\w+", " ".join(where)))
    letters = re.findall(r"[A-Za-z]", re.sub(r"\\[A-Za-z]+", " ", claim))
    return [Symbol(each, each) for each in dict.fromkeys(letters) if each not in declared]
