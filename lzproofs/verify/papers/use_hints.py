"""Which instance of a cited lemma a link needs, guessed by matching the lemma's sides.

A guess is only a hint: the prover shows the lemma's hypotheses there, or does without it.
"""

from collections.abc import Iterator
from dataclasses import fields

from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.showing import typed_text

MAX_INSTANCES = 3

Terms = dict[str, t.Expr]


def use_hints(id: str, lemma: Statement, link: Statement) -> list[str]:
    """Lines `use: ID with x = TERM`. A name that the lemma shares with the link may stay."""
    names, own = ({each.name for each in x.variables} for x in (lemma, link))
    claim, goal = lemma.written or lemma.claim, link.written or link.claim
    parts = [x for x in dict.fromkeys(t.walk(goal)) if isinstance(x, t.Expr)]
    sides = [x for x in t.children(claim) if not isinstance(x, t.Var | t.Num)]
    found: list[Terms] = [*_matches(claim, goal, names, {})]
    found += [terms for side in sides for x in parts for terms in _matches(side, x, names, {})]
    hints = []
    for terms in sorted([*found, {}], key=len, reverse=True):
        if names - terms.keys() <= own and all(t.free_variables(x) <= own for x in terms.values()):
            given = [f"{name} = {typed_text(x)}" for name, x in terms.items() if x != t.Var(name)]
            hints.append(f"use: {id}" + f" with {', '.join(given)}" * bool(given))
    return list(dict.fromkeys(hints))[:MAX_INSTANCES]


def _matches(pattern: object, term: object, names: set[str], known: Terms) -> Iterator[Terms]:
    if isinstance(pattern, t.Var) and pattern.name in names and isinstance(term, t.Expr):
        if known.get(pattern.name, term) == term:
            yield known | {pattern.name: term}
    elif isinstance(pattern, t.Big) and isinstance(term, t.Big) and pattern.index != term.index:
        if pattern.index not in t.free_variables(term):
            yield from _matches(pattern, t.with_index(term, pattern.index), names, known)
    elif isinstance(pattern, t.Node) and type(pattern) is type(term):
        own, other = (tuple(getattr(x, each.name) for each in fields(x)) for x in (pattern, term))  # type: ignore[arg-type]
        yield from _matches(own, other, names, known)
        match term:  # The u of 1 + u may be all that follows in 1 + x + y.
            case t.Op("+" | "*" as sign, (t.Op(inner, (a, b)), c)) if inner == sign:
                yield from _matches(pattern, t.op(sign, a, t.op(sign, b, c)), names, known)
    elif isinstance(pattern, tuple) and isinstance(term, tuple) and pattern and term:
        for first in _matches(pattern[0], term[0], names, known):
            yield from _matches(pattern[1:], term[1:], names, first)
    elif pattern == term:
        yield known
