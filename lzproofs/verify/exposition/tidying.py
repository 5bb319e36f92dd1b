"""The provers' normal forms, as a person would write them. Each change keeps the value."""

from collections.abc import Callable, Container, Iterator
from functools import reduce
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, N, Node, Num, Op


def tidied(node: N, typed: Container[Node] = ()) -> N:
    """Without the factors of 1 and stray signs that rules leave. What was `typed` stays."""
    if node in typed:
        return node
    return cast(N, _tidy(t.rebuild(node, lambda child: tidied(child, typed))))


def _tidy(node: Node) -> Node:
    match node:
        case Op("*", (Num(1), u)) | Op("*" | "/" | "^", (u, Num(1))):
            return u
        case Op("+", (Num(0), u)) | Op("+" | "-", (u, Num(0))) | Op("neg", (Op("neg", (u,)),)):
            return u
        case Op("^", (_, Num(0)) | (Num(1), _)):
            return ONE
        case Op("*" | "/", (Num(0), _)) | Op("*", (_, Num(0))):
            return ZERO
        case Op("^", (Num(-1), Num(2))):
            return ONE
        case Op("^", (u, Num(-1))):
            return 1 / u
        case Op("^", (u, Num(power))) if 2 * power == 1:
            return t.op("sqrt", u)
        case Op("*", (Num(-1), u)) | Op("-", (Num(0), u)):
            return _tidy(-u)
        case Op("^", (Op("neg", (u,)), Num(2) as two)):
            return u**two
        case Op("neg", (Op("*" | "/" as name, (Op("neg", (u,)), v)),)):
            return Op(name, (u, v))
        case Op("neg", (Num(value),)):
            return Num(-value)
        case Op("neg", (Op("+" | "-"),)) if any(sign > 0 for _, sign in _terms(node)):
            (first, _), *rest = sorted(_terms(node), key=lambda each: -each[1])
            return reduce(lambda u, v: u + v[0] if v[1] > 0 else u - v[0], rest, first)
        case Op("neg", (Op("/", (Op("+" | "-") as u, v)),)) if _tidy(-u) != -u:
            return cast(Expr, _tidy(-u)) / v
        case Op("+" | "-" as sign, (u, Op("neg", (v,)))):
            return u - v if sign == "+" else u + v
        case Op("+" | "-" as sign, (Num(a), Num(b))):
            return Num(a + b if sign == "+" else a - b)
        case Op("+" | "-" as sign, (Op("+" | "-" as first, (u, Num(a))), Num(b))):
            shift = (a if first == "+" else -a) + (b if sign == "+" else -b)
            return _tidy(u + shift if shift > 0 else u - -shift)
        case Op("exp", (power,)):
            return _as_power(power) or node
        case t.Compare(relation, left, Num(0)):
            return _balanced(relation, left)
    return node


def _as_power(exponent: Expr) -> Expr | None:
    """exp(n*log(2)) as 2^n."""
    parts = list(_factors(exponent))
    logs = [part for part, power in parts if power > 0 and getattr(part, "name", "") == "log"]
    if len(logs) != 1 or not isinstance(logs[0], Op):
        return None
    parts.remove((logs[0], 1))
    return cast(Expr, _tidy(logs[0].args[0] ** _product(parts)))


def _balanced(relation: str, gap: Expr) -> t.Compare:
    """`b - a >= 0` as `a <= b`, but `x - 1 >= 0` as `x >= 1`."""
    terms = list(_terms(gap))
    left, right = (_total([term for term, sign in terms if sign == side]) for side in (1, -1))
    if not isinstance(right, Num) and (relation[0] == ">" or isinstance(left, Num)):
        return t.Compare(t.MIRRORED[relation], right, left)
    return t.Compare(relation, left, right)


def cleared(node: Node, sign_of: Callable[[Expr], int]) -> Node:
    """A comparison with 0, without those factors whose strict sign is known."""
    if not (isinstance(node, t.Compare) and node.right == ZERO):
        return node
    relation, kept = node.relation, []
    for part, power in _factors(node.left):
        if not (sign := sign_of(part)):
            kept.append((part, power))
        elif sign < 0:
            relation = t.MIRRORED[relation]
    return t.Compare(relation, _product(kept), ZERO) if kept else node


def _factors(node: Expr, power: int = 1) -> Iterator[tuple[Expr, int]]:
    match node:
        case Op("*" | "/" as name, (u, v)):
            yield from (*_factors(u, power), *_factors(v, power if name == "*" else -power))
        case Op("neg", (u,)):
            yield from ((t.expression(-1), 1), *_factors(u, power))
        case _:
            yield node, power


def _product(parts: list[tuple[Expr, int]]) -> Expr:
    above, below = (
        reduce(
            lambda u, v: cast(Expr, _tidy(u * v)),
            [x for x, k in parts if k == side],
            ONE,
        )
        for side in (1, -1)
    )
    return cast(Expr, _tidy(above / below))


def _terms(node: Expr, sign: int = 1) -> Iterator[tuple[Expr, int]]:
    match node:
        case Op("+" | "-" as name, (u, v)):
            yield from (*_terms(u, sign), *_terms(v, sign if name == "+" else -sign))
        case Op("neg", (u,)):
            yield from _terms(u, -sign)
        case Num(value) if value < 0:
            yield Num(-value), -sign
        case Op("*" | "/" as name, (u, v)) if len(first := list(_terms(u))) == 1:
            yield cast(Expr, _tidy(Op(name, (first[0][0], v)))), sign * first[0][1]
        case _:
            yield node, sign


def _total(terms: list[Expr]) -> Expr:
    return sum(terms[1:], terms[0]) if terms else ZERO
