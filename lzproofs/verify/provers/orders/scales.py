"""Terms on several scales, of which no finite expansion shows enough.

In exp(1/x + exp(-x)) - exp(1/x), every power of 1/x cancels before exp(-x) is reached. So each
function is written as its value at the slow part of its argument plus a change, and the slow values
cancel by algebra. In exp(exp(x)/(1 - 1/x)), the exponent has infinitely many terms that grow. So it
is cut short, with a bounded variable for the rest.

Each function gives a theorem `easier == term`, or None if the term needs no help.
"""

from contextlib import suppress
from typing import NamedTuple

from lzproofs.verify.kernel.growth import Expansion, Series, TooShort, logarithm
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.orders.expansions import leading, order, summed, written
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.symbolic import algebra as al

SCALES = (1, 2)  # a change is below every power of x, or else of log x


def is_nested(term: Expr) -> bool:
    """Whether an exponential or a logarithm lies within another function, or a sum below a line."""
    inner: list[Expr] = []
    for node in t.walk(term):
        match node:
            case Op("/", (_, Op("+" | "-") as divisor)):
                inner.append(divisor)
            case Op(_, args) if not al.is_arithmetic(node):
                inner += args
    return any(_is_another_scale(part) for each in inner for part in t.walk(each))


def _is_another_scale(node: t.Node) -> bool:
    if not isinstance(node, Op) or node.name not in ("exp", "log", "^"):
        return False
    return bool(t.free_variables(node.args[-1]))


def _is_too_short(tail: Tail, term: Expr) -> bool:
    tail.forms[term] = None  # It is asked about as it stands.
    try:
        leading(tail, term)
    except Refused as cause:
        return isinstance(cause, TooShort)
    return False


def cut_short(tail: Tail, term: Expr, exponent: Expr) -> Theorem | None:
    """For exp(exponent), or for a power that equals it."""
    if not _is_too_short(tail, term):
        return None
    tail.constants.approximate = True
    if tail.constants.depth == 1:
        return None

    def question(expansion: Expansion, series: Series) -> tuple[Expr, Expr]:
        large = tuple(each for each in series.terms if expansion.order(each[0]) > 0)
        if len(large) < tail.constants.depth:
            raise TooShort
        monomial, coefficient = large[tail.constants.depth - 1]
        size = op("abs", coefficient) * written(monomial, tail.x) / 4
        return summed(large[: tail.constants.depth], tail.x), size

    main, size = tail.ask(exponent, question)
    h, same = tail.bounded("within", x=exponent, a=main, b=size)
    tail.forms[easier := op("exp", main + h * size)] = None
    found = _equal(tail, easier, same)
    if isinstance(term, Op) and term.name == "^":
        return infer.chained(found, tail.apply("exp-log", x=term.args[0], y=term.args[1]))
    return found


def regrouped(tail: Tail, term: Expr) -> Theorem | None:
    """For a sum whose slow parts cancel."""
    if not _is_too_short(tail, term):
        return None
    tail.constants.approximate = True
    for scale in SCALES if tail.constants.depth > 1 else ():
        with suppress(Refused):
            slow, change, same = _Splitter(tail, scale).of(term)
            easier = al.total([al.cancel(slow), change])
            if change != al.ZERO and not _is_too_short(tail, easier):
                return infer.linear(compare(easier, "==", term), same)
    return None


def _equal(tail: Tail, term: Expr, *equations: Theorem) -> Theorem:
    """term == the same with the equations' left sides replaced by their right sides."""
    return tail.scope(tail.holds(defined(term))).equal(term, *equations)


class _Parts(NamedTuple):
    """`same` says that a term is slow + change."""

    slow: Expr
    change: Expr
    same: Theorem


class _Splitter:
    def __init__(self, tail: Tail, scale: int) -> None:
        self.tail, self.scale = tail, scale

    def of(self, term: Expr) -> _Parts:
        tail = self.tail
        if isinstance(term, Op) and tail.moves(term):
            parts = [self.of(each) for each in term.args]
            slow, change, laws = self._combined(term, *parts)
            if change != al.ZERO:
                changed = (each.same for each in parts if each.change != al.ZERO)
                using = (_equal(tail, term, *changed), *laws, tail.holds(defined(slow + change)))
                return _Parts(
                    slow, change, infer.linear(compare(term, "==", slow + change), *using)
                )
        same = infer.linear(compare(term, "==", term + al.ZERO), tail.holds(defined(term)))
        return _Parts(term, al.ZERO, same)

    def _is_negligible(self, small: Expr, large: Expr) -> bool:
        with suppress(Refused):
            if order(self.tail, small / large) < 0 and (first := leading(self.tail, small / large)):
                rate = logarithm(first[0])[0][0]
                return not isinstance(rate, int) or rate < self.scale
        return False

    def _combined(self, term: Op, *parts: _Parts) -> tuple[Expr, Expr, list[Theorem]]:
        """The slow part and the change, with the laws that they rest on."""
        (a, d, _), (b, e, _) = parts[0], parts[-1]
        if term.name in ("+", "-"):
            b, e = (b, e) if term.name == "+" else (-b, _times(-1, e))
            if self._is_negligible(b, a):
                return a, al.total([d, b, e]), []
            if self._is_negligible(a, b):
                return b, al.total([a, d, e]), []
            return a + b, al.total([d, e]), []
        if d == e == al.ZERO:
            return term, al.ZERO, []
        slow, apply = op(term.name, *(each.slow for each in parts)), self.tail.apply
        match term.name:
            case "neg":
                return slow, -d, []
            case "*":
                return slow, al.total([_times(a, e), _times(b + e, d)]), []
            case "/":
                return slow, al.total([d, _times(-slow, e)]) / (b + e), []
            case "exp":
                return slow, slow * (op("exp", d) - 1), [apply("exp-sum", x=a, y=d)]
            case "log":
                return slow, op("log", 1 + d / a), [apply("log-product", x=a, k=1, y=1 + d / a)]
            case "sin" | "cos":
                slope = op("cos", a) if term.name == "sin" else -op("sin", a)
                change = slow * (op("cos", d) - 1) + slope * op("sin", d)
                return slow, change, [apply("angle-sum", x=a, y=d)]
            case "^" if e == al.ZERO and (k := constant_value(b)) and k.denominator == 1:
                return slow, slow * ((1 + d / a) ** b - 1), []
            case "^" | "sqrt" if term.name == "sqrt" or e == al.ZERO:
                p = b if term.name == "^" else al.ONE / 2
                law = apply("power-of-product", x=a, y=1 + d / a, p=p)
                return slow, slow * ((1 + d / a) ** p - 1), [law]
        return term, al.ZERO, []


def _times(factor: t.Operand, change: Expr) -> Expr:
    return change if change == al.ZERO else factor * change
