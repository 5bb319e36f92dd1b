"""Deciding a claim that leaves something unnamed: the constant of `<~`, or the term of `for some`.

deciding    the order in which proofs and refutations are tried
proving     finding the constants and the terms, with a proof
refuting    a path along which no constant serves, or a point at which no term does
explicit    putting the claim, with a constant written in, to the other provers
repairing   the factor that a false order lacks
"""

from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t


def orders_in(node: t.Node) -> list[t.Order]:
    found = (each for each in t.walk(node) if isinstance(each, t.Order))
    return [each for each in found if each.kind in ("lesssim", "softly")]


def has_hidden_terms(statement: Statement) -> bool:
    parts = (each.part for each in t.walk(statement.claim) if isinstance(each, t.Not))
    some = not statement.limit and any(isinstance(each, t.ForAll) for each in parts)
    return some or bool(orders_in(statement.claim))
