"""Deciding a claim about arrays, random variables, integrals and the like."""

from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t


def nodes(statement: Statement) -> set[t.Node]:
    """All that occurs in its claim, its hypotheses and its definitions."""
    pending = [statement.claim, *statement.hypotheses, *(x.body for x in statement.definitions)]
    seen = set[t.Node]()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += t.children(node)
    return seen


def is_typed(statement: Statement) -> bool:
    declared = statement.sorts or any(each.reals for each in statement.sequences)
    return bool(declared) or any(isinstance(x, t.Apply | t.Binder) for x in nodes(statement))
