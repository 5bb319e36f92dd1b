"""The step that expands a term into a polynomial in its entries, sums and means.

It unfolds transparent forms, takes entries of vectors, and uses that sums, means and integrals are
linear and that finite sums commute with them all. Each subterm that it visits is defined at its
place. What it needs beyond that, such as an index being in range, becomes a premise.
"""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from lzproofs.verify.kernel.functions import ONE, ZERO, whole
from lzproofs.verify.kernel.terms import defined, has_value, implies, memoized
from lzproofs.verify.kernel.theorems import Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Node, compare
from lzproofs.verify.theories import polynomials as p
from lzproofs.verify.theories.polynomials import UNIT, Monomial, Polynomial, atom, combined, times
from lzproofs.verify.theories.ranges import Place, between, extent_of, sufficient
from lzproofs.verify.theories.unfolding import equivalent, row_of

MAX_POWER, MAX_WRITTEN_OUT = 6, 4
MARK = "·"  # in the names of the indices that the expansion binds
CONSTANT: Polynomial = {UNIT: Fraction(1)}


@step
def expand(node: Node, opened: tuple[str, ...]) -> Sequent:
    """A defined term or formula is the same as its expansion. It unfolds `opened` too."""
    result, premises = expansion(node, opened)
    if isinstance(node, Formula) and isinstance(result, Formula):
        same: Formula = t.And((defined(result), equivalent(node, result)))
    else:
        same = compare(node, "==", result)  # type: ignore[arg-type]
    return [], implies([defined(node), *premises], same)


@memoized
def expansion(node: Node, opened: tuple[str, ...]) -> tuple[Node, tuple[Formula, ...]]:
    require(all(MARK not in name for name in t.free_variables(node)), "a name is marked")
    expander = Expander(opened)
    result = expander.tree(node, Place()) if isinstance(node, Expr) else expander.formula(node)
    return result, tuple(expander.premises)


@memoized
def _part(
    node: Expr, place: Place, indices: tuple[Expr, ...], opened: tuple[str, ...]
) -> tuple[Polynomial, dict[Formula, None]]:
    expander = Expander(opened)
    return expander.entry(node, place, indices), expander.premises


class Expander:
    def __init__(self, opened: tuple[str, ...]) -> None:
        self.opened, self.premises = opened, dict[Formula, None]()

    def formula(self, node: Node) -> Node:
        if isinstance(node, t.Compare):
            return t.rebuild(node, lambda side: self.tree(side, Place()))
        return t.rebuild(node, self.formula) if isinstance(node, t.And | t.Or | t.Not) else node

    def need(self, formulas: Iterable[Formula]) -> None:
        self.premises.update(dict.fromkeys(formulas))

    def index(self, place: Place) -> t.Var:
        return t.Var(f"{MARK}{len(place.variables)}")

    def tree(self, node: Expr, place: Place, indices: tuple[Expr, ...] = ()) -> Expr:
        return node if node == t.INFINITY else p.written(self.of(node, place, indices))

    def of(self, node: Expr, place: Place, indices: tuple[Expr, ...] = ()) -> Polynomial:
        """The node, or its entry at the indices, which are expanded already."""
        if not any(MARK in name for each in (node, *indices) for name in t.free_variables(each)):
            place = Place()  # Its premises are then no weaker, and its expansion is shared.
        polynomial, premises = _part(node, place, indices, self.opened)
        self.premises |= premises
        return polynomial

    def entry(self, node: Expr, place: Place, indices: tuple[Expr, ...]) -> Polynomial:
        match node:
            case t.Apply("entry", (array, index)):
                return self.of(array, place, (self.tree(index, place), *indices))
            case t.Binder("vec", body, index, (size,), t.TRUE) if indices:
                self.in_range(indices[0], ONE, self.tree(size, place), place)
                return self.of(t.substitute(body, {index: indices[0]}), place, indices[1:])
            case t.Apply(name) if (found := row_of(node)) and isinstance(found[0].value, Expr):
                if found[0].transparent or name in self.opened:
                    needs = sufficient(found[0].value)
                    self.need(place.sort(t.substitute(each, found[1])) for each in needs)
                    return self.of(t.substitute(found[0].value, found[1]), place, indices)
            case t.If(condition, then, otherwise):
                return self.cases(condition, then, otherwise, place, indices)
        if not indices:
            return self.scalar(node, place)
        entry = p.written(self.scalar(node, place))
        for each in indices:
            entry = t.Apply("entry", (entry, each))
        return atom(entry)

    def in_range(self, index: Expr, low: Expr, high: Expr, place: Place) -> None:
        bounds = [each for each in between(index, low, high) if each not in place.given]
        self.need(map(place.sort, bounds + [whole(index)] * (not _is_whole(index, place))))

    def scalar(self, node: Expr, place: Place) -> Polynomial:
        match node:
            case t.Num(value):
                return combined([(value, CONSTANT)])
            case t.Op("+" | "-" | "neg" as sign, args):
                signs = {"+": (1, 1), "-": (1, -1), "neg": (-1,)}[sign]
                return combined(zip(signs, (self.of(x, place) for x in args), strict=True))
            case t.Op("*" | "/") | t.Op("^", (_, t.Num() | t.Op("neg", (t.Num(),)))):
                return self.power(node, 1, place)
            case t.Apply(name, args) if found := row_of(node):
                shapes = ([t.substitute(n, found[1]) for n in each] for each in found[0].shapes)
                cut = (self.truncated(*pair, place) for pair in zip(args, shapes, strict=True))
                return atom(t.Apply(name, tuple(cut)))
            case t.Binder("mean", args=(_,)) | t.Binder("integral", args=(_, _)):
                return self.integral(node, place)
            case t.Big() | t.Binder():
                return self.ranging(node, place)
        return atom(t.rebuild(node, lambda part: self.tree(part, place)))

    def power(self, node: Expr, k: int, place: Place) -> Polynomial:
        """The k-th power, for k other than 0. A divisor is split as it was written."""
        match node:
            case t.Op("*" | "/" as sign, (left, right)):
                other = self.power(right, k if sign == "*" else -k, place)
                found = times(self.power(left, k, place), other)
                squares = any(_is_halved(*each) for monomial in found for each in monomial)
                return self.squared_out(found, 1, place) if squares else found
            case t.Op("^", (base, exponent)):
                value = self.tree(exponent, place)
                if isinstance(value, t.Num) and value.value.denominator == 1 and value.value:
                    return self.power(base, k * int(value.value), place)
                return atom(self.tree(base, place) ** value, k)
        found = self.of(node, place)
        require(abs(k) <= 1000, "it is too large to expand")
        if len(found) == 1:
            return self.squared_out(found, k, place)
        if 0 < k <= MAX_POWER:
            return times(*[found] * k)
        scale = found.get(UNIT) or min(map(abs, found.values()), default=Fraction(1))
        return combined([(scale**k, atom(p.written(combined([(1 / scale, found)])), k))])

    def squared_out(self, polynomial: Polynomial, k: int, place: Place) -> Polynomial:
        """Each term to the k-th power, with no even power of a root or an absolute value."""

        def factor(x: Expr, j: int) -> Polynomial:
            if isinstance(x, t.Op) and _is_halved(x, j):
                return self.power(x.args[0], j // 2 if x.name == "sqrt" else j, place)
            return atom(x, j)

        terms = polynomial.items()
        return combined((c**k, times(*(factor(x, j * k) for x, j in each))) for each, c in terms)

    def truncated(self, array: Expr, shape: list[Expr], place: Place, *indices: Expr) -> Expr:
        """An array with the same entries within the shape, for a form that reads no others."""
        if not shape or (isinstance(array, t.Var) and not indices):
            return self.tree(array, place, indices)
        i, size = self.index(place), self.tree(shape[0], place)
        self.need(map(place.sort, [whole(size), compare(ONE, "<=", size)]))
        inner = place.within(between(i, ONE, size), t.Variable(i.name, True))
        match body := self.truncated(array, shape[1:], inner, *indices, i):
            case t.Apply("entry", (row, index)) if index == i and i.name not in t.free_variables(
                row
            ):
                return row
        return t.Binder("vec", body, i.name, (size,), t.TRUE)

    def cases(
        self, condition: Formula, then: Expr, otherwise: Expr, place: Place, indices: tuple
    ) -> Polynomial:
        """With an indicator for the condition, unless that may be what makes a branch defined."""
        needs = t.conjuncts(defined(then + otherwise))
        if all(
            isinstance(x := getattr(each, "left", None), t.Call) and each == has_value(x)
            for each in needs
        ):
            self.need(map(place.closed, needs))
            holds = self.indicator(condition, place)
            a, b = (self.of(each, place, indices) for each in (then, otherwise))
            return combined([(1, b), (1, times(holds, combined([(1, a), (-1, b)])))])
        sides = ((then, condition), (otherwise, t.Not(condition)))
        x, y = (self.tree(each, place.within([case]), indices) for each, case in sides)
        return atom(t.If(self.condition(condition, place), x, y))

    def condition(self, formula: Formula, place: Place) -> Formula:
        if isinstance(formula, t.Compare):
            return t.rebuild(formula, lambda side: self.tree(side, place))
        connective = isinstance(formula, t.And | t.Or | t.Not)
        return t.rebuild(formula, lambda x: self.condition(x, place)) if connective else formula

    def indicator(self, formula: Formula, place: Place) -> Polynomial:
        match formula:
            case t.And(parts):
                return times(*(self.indicator(each, place) for each in parts))
            case t.Not(part):
                return combined([(1, CONSTANT), (-1, self.indicator(part, place))])
            case t.Or(parts):
                return self.indicator(t.Not(t.And(tuple(map(t.Not, parts)))), place)
            case t.Compare("<=" | ">=" | "!="):
                return self.indicator(t.Not(t.negate(formula)), place)
            case t.Compare("<" | ">" as relation, left, right):
                formula = compare(left - right if relation == ">" else right - left, ">", 0)
        match formula := self.condition(formula, place):
            case t.Compare(sign, left, right) if left == right:
                return CONSTANT if sign == "==" else {}
        return atom(t.If(formula, ONE, ZERO))

    def ranging(self, node: t.Big | t.Binder, place: Place) -> Polynomial:
        i = self.index(place)
        if not extent_of(node, i):
            return atom(node)
        body = t.substitute(node.body, {node.index: i})
        if isinstance(node, t.Big):
            node = t.Big(
                node.kind, body, i.name, self.tree(node.low, place), self.tree(node.high, place)
            )
            self.need(
                place.alone(whole(x)) for x in (node.low, node.high) if not _is_whole(x, place)
            )
        else:
            node = t.Binder(
                node.kind, body, i.name, tuple(self.tree(x, place) for x in node.args), t.TRUE
            )
        _, integer, bounds = extent_of(node, i) or ([], False, [])
        inner = place.within(bounds, t.Variable(i.name, integer))
        if isinstance(node, t.Big) and node.kind == "sum":
            return self.sum(node, place, inner)
        return atom(replace(node, body=self.tree(body, inner)))

    def sum(self, big: t.Big, place: Place, inner: Place) -> Polynomial:
        i, low, high = t.Var(big.index), big.low, big.high
        length = self.of(high - low + 1, place)
        if length.keys() <= {UNIT} and (terms := length.get(UNIT, 0)) <= MAX_WRITTEN_OUT:
            each = (t.substitute(big.body, {i.name: low + k}) for k in range(int(terms)))
            return combined((1, self.of(term, place)) for term in each)
        if low == ZERO:  # A sum from 0 is written as a sum from 1.
            shifted = t.substitute(big.body, {i.name: i - 1})
            return self.of(t.Big("sum", shifted, i.name, ONE, high + 1), place)
        if isinstance(low, t.Num) and 1 <= self.of(high, place).get(UNIT, 0) <= 2:  # The last term
            self.need([place.sort(compare(low, "<=", high))])
            last = t.substitute(big.body, {i.name: high})
            return self.of(t.Big("sum", big.body, i.name, low, high - 1) + last, place)
        parts = []
        for monomial, c in self.of(big.body, inner).items():
            fixed, moving = self.split(monomial, i.name, compare(low, "<=", high), place)
            if (point := _selected(moving, i)) is not None:
                self.in_range(point, low, high, place)
                total = self.of(
                    t.substitute(p.written({moving: Fraction(1)}), {i.name: point}), place
                )
            elif moving:
                spans, term = _flattened(moving, i.name)
                total = atom(p.summed([(i.name, low, high), *spans], term))
            else:
                self.need([place.sort(compare(low, "<=", high + 1))])
                total = length
            parts.append((c, times(fixed, total)))
        return combined(parts)

    def split(
        self, monomial: Monomial, index: str, filled: Formula, place: Place
    ) -> tuple[Polynomial, Monomial]:
        """The factors without the index, which have values unless the range is empty; the rest."""
        moving = frozenset(each for each in monomial if index in t.free_variables(each[0]))
        fixed = {monomial - moving: Fraction(1)}
        if filled != t.TRUE and (posed := defined(p.written(fixed))) != t.TRUE:
            self.need([place.closed(t.Or((filled, posed)))])
        return fixed, moving

    def integral(self, node: t.Binder, place: Place) -> Polynomial:
        """Each piece must be integrable. The node is, and so is a piece that is all of it."""
        x, args = self.index(place), tuple(self.tree(each, place) for each in node.args)
        mean = node.kind == "mean"
        inside = compare(t.Apply("outcome", (*args, x)), "==", 1) if mean else _inside(x, *args)
        inner = place.within([inside], t.Variable(x.name))
        body, parts = self.of(t.substitute(node.body, {node.index: x}), inner), []
        for monomial, c in body.items():
            fixed, moving = self.split(monomial, x.name, t.TRUE if mean else t.FALSE, place)
            spans, term = _flattened(moving, x.name)
            piece = t.Binder(node.kind, term, x.name, args, t.TRUE)
            total = CONSTANT if mean and not moving else atom(piece)
            if spans:
                there = place
                for name, low, high in spans:
                    there = there.within(between(t.Var(name), low, high), t.Variable(name, True))
                self.need([there.closed(has_value(piece))])
                total = self.of(p.summed(spans, piece), place)
            elif total != CONSTANT and not (len(body) == 1 and moving == monomial):
                self.need([place.closed(has_value(p.ordered(piece)))])
            parts.append((c, times(fixed, total)))
        return combined(parts)


def _flattened(monomial: Monomial, index: str) -> tuple[list[p.Span], Expr]:
    """A product of sums as one multiple sum, whose ends do not depend on the index."""
    spans: list[p.Span] = []
    factors: list[Polynomial] = []
    for x, k in sorted(monomial, key=lambda each: p.text(each[0])):
        if k < 0 or not p.nest(x, frozenset({index}))[0]:
            factors.append(atom(x, k))
            continue
        for more, term in [p.nest(x, frozenset({index}))] * k:
            names = {old: t.Var(f"{MARK}k{len(spans) + j}") for j, (old, _, _) in enumerate(more)}
            spans += [(names[old].name, low, high) for old, low, high in more]
            factors += map(_factor, p.operands(t.substitute(term, names), "*"))
    return spans, p.written(times(*factors))


def _is_halved(x: Expr, k: int) -> bool:
    return k % 2 == 0 and isinstance(x, t.Op) and x.name in ("sqrt", "abs")


def _inside(x: Expr, a: Expr, b: Expr) -> Formula:
    above = compare(a, "<", x)
    if b == t.INFINITY:
        return above
    return t.Or(
        (t.And((above, compare(x, "<", b))), t.And((compare(b, "<", x), compare(x, "<", a))))
    )


def _is_whole(term: Expr, place: Place) -> bool:
    integers = {each.name for each in place.variables if each.integer}
    return defined(term) == t.TRUE and t.is_integer(term, integers)


def _factor(node: Expr) -> Polynomial:
    match node:
        case t.Op("^", (base, t.Num(k))) if k.denominator == 1 and k:
            return atom(base, int(k))
    return atom(node)


def _selected(monomial: Monomial, index: t.Var) -> Expr | None:
    """The other variable of a Kronecker delta on the index, if the monomial has one."""
    for x, k in sorted(monomial, key=lambda each: p.text(each[0])):
        match x:
            case t.If(t.Compare("==", t.Var() as a, t.Var() as b)) if p.is_indicator(x) and k > 0:
                if a != b:
                    return b if a == index else a
    return None
