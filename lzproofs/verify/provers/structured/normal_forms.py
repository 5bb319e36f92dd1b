"""Terms as the kernel's `expand` step writes them, computed here with no proof."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.terms import memoized
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, N, Node
from lzproofs.verify.theories.expansion import expansion
from lzproofs.verify.theories.polynomials import is_indicator, operands

Opaque = t.Apply | t.Call | t.Big | t.Binder


@memoized
def normal(node: N, opened: tuple[str, ...] = ()) -> N:
    """The node itself, if it is too large to expand."""
    try:
        return cast(N, expansion(node, opened)[0])
    except (Refused, ArithmeticError):
        return node


def monomials(polynomial: Expr) -> Iterator[tuple[Fraction, list[Expr]]]:
    """The coefficient and the factors of each term of a normal form."""
    for term in operands(polynomial, "+"):
        first, *rest = operands(term, "*")
        if not isinstance(first, t.Num):
            yield Fraction(1), [first, *rest]
        elif first.value:
            yield first.value, rest


def as_term(coefficient: Fraction, factors: list[Expr]) -> Expr:
    return product([t.Num(coefficient), *factors]) if factors or coefficient != 1 else ONE


def gap_of(formula: t.Compare) -> Expr:
    """The greater side less the other."""
    return (
        formula.right - formula.left if formula.relation[0] == "<" else formula.left - formula.right
    )


def is_opaque(node: Node) -> bool:
    """Whether the solver is to know nothing of the term but what it is told."""
    return isinstance(node, Opaque) or (isinstance(node, t.If) and not _is_plain_case(node))


def _is_plain_case(node: t.If) -> bool:
    return is_indicator(node) and isinstance(node.condition, t.Compare)


@memoized
def outermost(node: Node) -> tuple[Expr, ...]:
    """The opaque terms that lie in no other, nor beneath a quantifier."""
    if is_opaque(node):
        return (cast(Expr, node),)
    below = () if isinstance(node, t.ForAll) else t.children(node)
    return tuple(dict.fromkeys(each for child in below for each in outermost(child)))


@memoized
def subterms(node: Node) -> tuple[Expr, ...]:
    """The opaque terms and the functions' values in the node that have no bound variable."""
    function = isinstance(node, t.Op) and node.name in t.FUNCTIONS
    if isinstance(node, t.Op) and node.name == "^":
        function = not isinstance(node.args[1], t.Num)
    found = [cast(Expr, node)] if function or isinstance(node, Opaque | t.If) else []
    if isinstance(node, t.Binder) and node.kind.startswith("arg-"):
        return tuple(found)
    bound = {each.name for each in getattr(node, "variables", ())} | {getattr(node, "index", "")}
    for child in t.children(node):
        found += (each for each in subterms(child) if bound.isdisjoint(t.free_variables(each)))
    return tuple(dict.fromkeys(found))


@memoized
def has_redex(node: Node) -> bool:
    """Whether it takes an entry of a vector that is written out, as a lemma's instance may."""
    match node:
        case t.Apply("entry", (t.Binder("vec"), _)):
            return True
    return any(map(has_redex, t.children(node)))


def head(node: Node) -> str:
    """What a term must share with a pattern to match it."""
    if isinstance(node, t.Call):
        return "call"
    return getattr(node, "kind", None) or getattr(node, "name", None) or type(node).__name__


def root(term: Expr) -> str:
    """The name of a variable, a sequence or a form, or of the one whose entry this is."""
    while isinstance(term, t.Apply) and term.name == "entry":
        term = term.args[0]
    return getattr(term, "name", "")


@memoized
def heads(node: Node) -> frozenset[str]:
    own = [] if isinstance(node, t.Var | t.Num) else [head(node)]
    return frozenset(own).union(*map(heads, t.children(node)))


def replaced(node: N, old: Expr, new: Expr) -> N:
    """With a term replaced wherever none of its variables is bound."""
    if node == old:
        return cast(N, new)
    if not t.free_variables(old) <= t.free_variables(node):
        return node
    return t.rebuild(node, lambda child: replaced(child, old, new))
