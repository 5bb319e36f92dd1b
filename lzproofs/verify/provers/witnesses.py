"""Guesses at a term that serves in `FORMULA for some c`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice, product

from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.ring import cancel, total
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, op
from lzproofs.verify.provers.orders.paths import solved
from lzproofs.verify.provers.sizes.network import terms_of
from lzproofs.verify.provers.sizes.weights import monomial
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import roots

MAX_GUESSES = 60


@dataclass(frozen=True)
class Existence:
    """`body for some variables`, whose range is given by `conditions`."""

    variables: tuple[t.Variable, ...]
    conditions: tuple[Formula, ...]
    body: Formula

    def at(self, terms: tuple[Expr, ...]) -> "Existence":
        values = {each.name: term for each, term in zip(self.variables, terms, strict=True)}
        conditions = tuple(t.substitute(each, values) for each in self.conditions)
        return Existence((), conditions, t.substitute(self.body, values))


def existence(formula: t.Node) -> Existence | None:
    match formula:
        case t.Not(t.ForAll(variables, t.Implies(conditions, t.Not(body)))):
            return Existence(variables, t.conjuncts(conditions), body)
        case t.Not(t.ForAll(variables, t.Not(body))):
            return Existence(variables, (), body)
    return None


def guesses(claim: Existence) -> Iterator[tuple[Expr, ...]]:
    """A term for each variable. One variable's term may rest on those of the later ones."""
    first, *others = claim.variables
    terms = list(islice(dict.fromkeys(_terms(claim, first)), MAX_GUESSES))
    if not others:
        yield from ((each,) for each in terms)
        return
    found = []
    for rank, term in enumerate(terms[:8]):
        rest = Existence((first,), claim.conditions, claim.body).at((term,))
        later = guesses(Existence(tuple(others), rest.conditions, rest.body))
        for place, values in enumerate(islice(later, 8)):
            given = {each.name: value for each, value in zip(others, values, strict=True)}
            found.append((rank + place, (t.substitute(term, given), *values)))
    yield from (values for _, values in sorted(found, key=lambda each: each[0]))


def _terms(claim: Existence, variable: t.Variable) -> Iterator[Expr]:
    """Where the claim is tightest or is tight, brought into the range; then plainer values."""
    name = variable.name
    bounds: dict[str, list[Expr]] = {"<": [], ">": []}
    for each in claim.conditions:
        if isinstance(each, t.Compare) and t.Var(name) in (each.left, each.right):
            turned = each.right == t.Var(name)
            relation = t.MIRRORED[each.relation] if turned else each.relation
            bounds.get(relation[0], []).append(each.left if turned else each.right)
    lows, highs = bounds[">"], bounds["<"]
    special = list(dict.fromkeys(_special(claim.body, name)))
    clipped = [
        *(op("min", x, high) for x, high in product(special, highs)),
        *(
            op("max", x, low)
            for x, low in product(special, lows)
            if low != al.ZERO or variable.integer
        ),
    ]
    between = [(a + b) / 2 for a, b in (*product(lows, highs), *combinations(special, 2))]
    near = [*(x + 1 for x in (*special, *lows)), *(x - 1 for x in (*special, *highs))]
    near += [y for x in special for y in (x / 2, 2 * x, op("abs", x) + 1)]
    names = sorted(t.free_variables(claim.body) - {each.name for each in claim.variables})
    plain = [*map(t.expression, (1, 0, 2, 10, 1000)), *map(t.Var, names)]
    plain += [1 / t.expression(k) for k in (2, 10, 1000)]
    large = total([al.ONE, *(op("abs", t.Var(each)) for each in names)])
    plain += [large, -large, *(1 / t.Var(each) for each in names)]
    for x in special:  # It may fail only where any value would serve.
        if defined(x) != t.TRUE and defined(defined(x)) == t.TRUE:
            near += [t.If(defined(x), y, al.ONE) for y in (x, op("abs", x) + 1)]
    for term in (*special, *clipped, *lows, *highs, *between, *plain, *near):
        if variable.integer and not t.is_integer(term, set()):
            yield from (op("ceil", term), op("floor", term), op("floor", term) + 1)
        else:
            yield term


def _special(formula: Formula, name: str) -> Iterator[Expr]:
    for node in t.walk(formula):
        if isinstance(node, t.Compare | t.Order) and name in t.free_variables(node):
            gap, ordered = node.left - node.right, isinstance(node, t.Order)
            pairs = [x - y for x, y in combinations(_moving_terms(gap, name), 2)]
            slopes = []
            with suppress(Refused):
                slopes.append(derivative(gap, name))
            for equation in (*pairs, *slopes, gap) if ordered else (*slopes, gap, *pairs):
                with suppress(Refused, Unsupported):
                    yield from _solutions(equation, name)


def _moving_terms(term: Expr, name: str) -> list[Expr]:
    return [each for each in terms_of(term) if name in t.free_variables(each)]


def _solutions(equation: Expr, name: str) -> Iterator[Expr]:
    """Candidates for a zero. One that is no zero only costs a try."""
    terms = terms_of(equation)
    moving = _moving_terms(equation, name)
    rest = total(-weight * each for each, weight in terms.items() if each not in moving)
    found = [solved(moving[0], name, rest / terms[moving[0]])] if len(moving) == 1 else []
    if len(moving) == 2 and rest == al.ZERO:  # A ratio of two monomials has one power of it.
        x, y = moving
        found.append(_where_equal(x / y, name, -terms[y] / terms[x]))
    for each in filter(None, found):
        yield cancel(each)
    for each in roots(equation, name):
        if name not in t.free_variables(each):
            yield each
    if max(parts := al.polynomial(equation, name) or {}, default=0) == 2:
        c, b, a = (parts.get(degree, al.ZERO) for degree in range(3))
        root = op("sqrt", cancel(b**2 - 4 * a * c))
        yield from (cancel((each - b) / (2 * a)) for each in (root, -root))


def _where_equal(term: Expr, name: str, value: t.Operand) -> Expr | None:
    factor, degree = monomial(term, name)
    return (
        (value / factor) ** (1 / degree)
        if degree and name not in t.free_variables(factor)
        else None
    )
