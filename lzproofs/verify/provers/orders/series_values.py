"""A partial sum tends to its series, whose value the provers that know nothing of limits may find.

This serves where the terms have no easy expansion, as with factorials or changing signs.
"""

from collections.abc import Callable
from functools import partial

from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Op, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation.links import by_search
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.goal import parts_of
from lzproofs.verify.provers.orders.partial_sums import up_to
from lzproofs.verify.provers.orders.sums import terms_move
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.symbolic import algebra as al


def method(tail: Tail, formula: t.Compare) -> Callable[[], Theorem] | None:
    """How to prove that a*(a partial sum) + b is o(1), if that is what the formula says."""
    match formula:
        case t.Compare("<=", Op("abs", (gap,)), Op("*", (c, _))) if c == tail.constants.epsilon:
            for big in parts_of(gap, t.Big) if not tail.moves(formula.right) else ():
                if _is_awkward(tail, big):
                    parts = al.coefficients(al.cancel(gap), al.cancel(big)) or {}
                    if (
                        set(parts) <= {0, 1}
                        and 1 in parts
                        and not any(map(tail.moves, parts.values()))
                    ):
                        return partial(_by_value, tail, formula, big, parts[max(parts)])
    return None


def _is_awkward(tail: Tail, big: t.Big) -> bool:
    facts = tail.constants.scope.facts
    moving = [each for each in parts_of(big.body, Op) if al.mentions(each.args[-1], big.index)]
    signed = any(each.name == "^" and facts.sign(each.args[0]) <= 0 for each in moving)
    growing = tail.moves(big.high) and not tail.moves(big.low) and not terms_move(tail, big)
    return big.kind == "sum" and growing and (signed or any(e.name == "factorial" for e in moving))


def _by_value(tail: Tail, formula: t.Compare, big: t.Big, weight: Expr) -> Theorem:
    scope, series, (gap,) = tail.constants.scope, up_to(big, t.INFINITY), t.children(formula.left)
    assert isinstance(gap, Expr)
    scope = scope.knowing(scope.show(has_value(series)))
    rest = al.cancel(gap - weight * big)
    value = by_search(scope, compare(weight * series + rest, "==", 0))
    radius = formula.right / (op("abs", weight) + 1)
    near = tail.along(scope.apply("series-limit", f=term_of(big), a=big.low, r=radius), big.high)
    text = "y == a*x + b and a*s + b == 0 and abs(x - s) < r/(abs(a) + 1) implies abs(y) <= r"
    values = {"a": weight, "b": rest, "x": big, "y": gap, "s": series, "r": formula.right}
    return schema(tail.scope(value, near, tail.holds(defined(gap))), text, **values)
