"""The linear facts that tie the values and the sizes of some terms together.

Only the order of two terms links their values to their sizes, so the art is in which pairs to
compare: a sum with its terms, and logarithms, exponents and differences with one another.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import permutations, product
from math import ceil, log
from typing import cast

from lzproofs.verify import library
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.functions import ONE, whole
from lzproofs.verify.kernel.ring import cancel, total
from lzproofs.verify.kernel.terms import defined, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op
from lzproofs.verify.provers.derivation import leaves
from lzproofs.verify.provers.derivation.scope import Scope, is_sort

Terms = dict[Expr, Fraction]


@dataclass(frozen=True)
class Grain:
    """The ratios at which terms are compared, and the points at which tangents of log are taken."""

    ratios: tuple[int, ...]
    tangents: tuple[int, ...]
    shares: tuple[Fraction, ...] = ()  # further ratios of a sum to its terms
    thorough: bool = False


COARSE = Grain((1, 4, 64), (8, 128))
WIDE = Grain((1, 2, 8, 64, 8192), (1, 8, 512), thorough=True)
FINE = Grain(
    (1, 2, 3, 4, 6, 8, 16, 64),
    (1, 3, 8, 32),
    tuple(Fraction(16, k) for k in (1, 2, 4, 6, 8, 10, 12, 14, 15)),
)


@dataclass(frozen=True)
class Fact:
    """A linear formula at some terms. It is a lemma's conclusion, or else evident to the solver."""

    template: Formula
    values: tuple[tuple[str, Expr], ...]
    lemma: str = ""


def fact_of(formula: Formula) -> Fact:
    """With a variable for each side of each comparison."""
    names: dict[Expr, Expr] = {}

    def abstract(node: t.Node) -> t.Node:
        if isinstance(node, Expr):
            return names.setdefault(standard(node), t.Var(f"x{len(names)}"))
        if isinstance(node, t.ForAll):
            raise Refused("it has a quantifier")
        return t.rebuild(node, abstract)

    template = cast(Formula, abstract(formula))
    return Fact(template, tuple((cast(t.Var, name).name, term) for term, name in names.items()))


@cache
def _conclusion(name: str) -> Formula:
    return cast(t.Implies, library.statement(name)).conclusion


def instance_of(name: str, **values: t.Operand) -> Fact:
    return Fact(_conclusion(name), tuple((k, t.expression(v)) for k, v in values.items()), name)


def terms_of(node: Expr, factor: Fraction = Fraction(1)) -> Terms:
    """The node as a linear combination, whose constant is the coefficient of 1."""
    found: Terms = {}
    parts: Iterable[tuple[Expr, Fraction]]
    match node:
        case t.Num(value):
            return {ONE: factor * value} if value else {}
        case Op("+" | "-" as sign, (left, right)):
            parts = (left, factor), (right, factor if sign == "+" else -factor)
        case Op("neg", (operand,)):
            parts = ((operand, -factor),)
        case Op("*", (t.Num(value), operand)) | Op("*", (operand, t.Num(value))):
            parts = ((operand, factor * value),)
        case Op("/", (operand, t.Num(value))) if value:
            parts = ((operand, factor / value),)
        case _:
            return {node: factor}
    for part, weight in parts:
        for term, coefficient in terms_of(part, weight).items():
            found[term] = found.get(term, 0) + coefficient
    return {term: coefficient for term, coefficient in found.items() if coefficient}


class Network:
    """Every term that it is given must be known to be defined."""

    def __init__(self, scope: Scope, terms: Iterable[Expr], grain: Grain) -> None:
        self.scope, self.grain = scope, grain
        self.facts: dict[Fact, None] = {}
        self.support: dict[Expr, Callable[[], Theorem]] = {}  # what makes a term's facts evident
        self.seen: dict[Expr, None] = {}
        self.additive: dict[Expr, None] = {ONE: None}  # the terms whose values matter
        self.geometric: dict[Expr, float] = {}  # the logarithms of powers of numbers, with rates
        self.differences: dict[Expr, None] = {}
        self.scaled: dict[Expr, None] = {}  # multiples of a rate, which are like exponents
        self.exponents: dict[Expr, Expr] = {}  # for each exponential, its logarithm
        self.rates: dict[Expr, frozenset[str]] = {}  # log(x), with the variables in x's exponents
        for term in terms:
            self.add(standard(term))
        for formula in scope.known:
            self._suppose(formula)
        self._link()

    def add(self, term: Expr) -> None:
        if term in self.seen or isinstance(term, t.Num):
            return
        self.seen[term] = None
        if not isinstance(term, Op) or term.name in ("floor", "ceil"):
            self.pair(term, ONE, 1)
        if t.is_integer(term, self.scope.facts.integers) and getattr(term, "name", "") not in "*+":
            self.evident("z <= -1 or z == 0 or z >= 1", z=term)
        if terms_of(term) != {term: 1}:
            self._sum(term)
        elif term == t.E:
            self._exponential(term, ONE)
        elif isinstance(term, t.If):
            self._branches(term)
        elif isinstance(term, Op):
            self._operation(term)

    def state(self, fact: Fact) -> None:
        self.facts[fact] = None
        for _, value in fact.values:
            self.add(value)

    def cite(self, name: str, **values: t.Operand) -> None:
        self.state(instance_of(name, **values))

    def evident(self, text: str, **values: Expr) -> None:
        self.state(Fact(read(text), tuple(values.items())))

    def pair(self, x: Expr, y: Expr, *ratios: int | Fraction) -> None:
        """Whether |x| is at most, and at least, each of these multiples of |y|."""
        for ratio in ratios:
            self.below(x, y, ratio)
            self.below(y, x, 1 / Fraction(ratio))

    def below(self, x: Expr, y: Expr, *ratios: int | Fraction) -> None:
        if x != y and not (isinstance(x, t.Num) and isinstance(y, t.Num)):
            for ratio in ratios:
                self.cite("size-order", x=x, y=y, k=ratio)

    def compare_sides(self, formula: Formula) -> None:
        match formula:
            case t.Compare(_, left, right) if t.expression(0) not in (left, right):
                self.pair(standard(left), standard(right), 1)
            case t.And() | t.Or() | t.Not() | t.Implies():
                for part in t.children(formula):
                    self.compare_sides(cast(Formula, part))

    def _suppose(self, formula: Formula) -> None:
        if is_sort(formula) or (isinstance(formula, t.Compare) and formula == whole(formula.left)):
            return
        with suppress(Refused):
            fact = fact_of(formula)
            if isinstance(formula, t.Compare) or self._defined(x for _, x in fact.values):
                self.state(fact)
                self.compare_sides(formula)

    def _defined(self, terms: Iterable[Expr]) -> bool:
        """Whether terms that stand under a guard evidently have values even where it fails."""
        needed = t.all_of(map(defined, terms))
        with suppress(Refused):
            return needed == t.TRUE or bool(leaves.at_once(self.scope, needed, ()))
        return False

    def _combination(self, term: Expr, terms: Terms, relation: str = "==") -> None:
        names = {each: f"x{position}" for position, each in enumerate(terms)}
        right = total(weight * t.Var(names[each]) for each, weight in terms.items())
        values = (("z", term), *((name, each) for each, name in names.items()))
        self.state(Fact(compare(t.Var("z"), relation, right), values))

    def _sum(self, term: Expr) -> None:
        self._combination(term, terms := terms_of(term))
        for part, weight in terms.items():
            ratios = (Fraction(len(terms)), *self.grain.shares * (len(terms) > 1))
            self.below(term, part, *(abs(weight) * each for each in ratios))
            self.pair(term, part, abs(weight))
        if any(getattr(each, "name", "") == "log" for each in terms) and len(terms) > 1:
            self.additive[term] = None
        if len({weight > 0 for weight in terms.values()}) > 1:
            self._difference(term, terms)

    def _difference(self, term: Expr, terms: Terms) -> None:
        """Its terms may cancel, unless one is larger than the others by some ratio."""
        self.differences[term] = None
        for (x, a), (y, b) in permutations(terms.items(), 2):
            self.below(x, y, *(abs(b / a) * k for k in (1, Fraction(17, 16))))
        for part, weight in terms.items():
            self.below(part, term, *(k / abs(weight) for k in (2, 32)))
        with suppress(Refused):
            if len(terms_of(factored := cancel(term))) == 1:
                self.support[term] = partial(self.scope.normal, term)
                self.evident("z == x", z=term, x=factored)
                self.pair(term, factored, 1)

    def _operation(self, term: Op) -> None:
        x, y = term.args[0], term.args[-1]
        match term.name:
            case "*":
                self.cite("size-product", z=term, x=x, y=y)
            case "/":
                self.cite("size-product", z=x, x=term, y=y)
                self.evident("y != 0", y=y)
            case "sqrt":
                self._power(term, x, Fraction(1, 2))
            case "^" if (power := constant_value(y)) is not None:
                self._power(term, x, power)
            case "^":
                self._moving_power(term, x, y)
            case "exp":
                self._exponential(term, x)
            case "log":
                self.cite("size-log", z=term, x=x)
                self._logarithm(term, x)
            case "abs":
                self.evident("z == abs(x)", z=term, x=x)
                self.pair(term, x, 1)
            case "min" | "max":
                r = "<=" if term.name == "min" else ">="
                self.evident(f"z {r} x and z {r} y and (z == x or z == y)", z=term, x=x, y=y)
                self.pair(term, x, 1)
                self.pair(term, y, 1)
            case "floor" | "ceil":
                bounds = "z <= x < z + 1" if term.name == "floor" else "z - 1 < x <= z"
                self.evident(bounds, z=term, x=x)
                self.below(term, x, 1, 2)
                self.below(x, term, 1, 2)
                self.below(term, ONE, 2)
                self.pair(x, ONE, 1)

    def _power(self, term: Expr, x: Expr, power: Fraction) -> None:
        if not power:
            self.evident("z == 1", z=term)
            self.pair(term, ONE, 1)
        elif power == 2:
            self.cite("size-product", z=term, x=x, y=x)
        elif power in (-2, 4):  # These know the sign even where x is negative.
            self.cite("size-power", z=term, x=x**2, p=power / 2)
        else:
            self.cite("size-power", z=term, x=x, p=power)
        if power.denominator > 1:
            self.evident("x >= 0", x=x)
        if power < 0:
            self.evident("x != 0", x=x)

    def _moving_power(self, term: Expr, x: Expr, y: Expr) -> None:
        rate: Expr = t.If(compare(x, ">", 0), op("log", x), t.expression(0))
        if (base := constant_value(x)) and base > 0 and base != 1:
            rate = op("log", x)
            self.geometric[y * rate] = abs(log(base))
        else:
            self.seen[rate] = None
        self.cite("size-exponent", z=term, x=x, y=y, u=rate, w=y * rate)
        self.pair(term, ONE, 1)
        self._logarithm(rate, x)
        self.exponents[term], self.additive[y * rate] = y * rate, None
        self.rates[rate] = self.rates.get(rate, frozenset()) | t.free_variables(y)

    def _exponential(self, term: Expr, exponent: Expr) -> None:
        self.support[term] = lambda: self.scope.use(library.lemma("log-exp", x=exponent))
        self.cite("size-log", z=exponent, x=term)
        self.exponents[term] = exponent
        self.additive |= dict.fromkeys([exponent, *terms_of(exponent)])

    def _logarithm(self, term: Expr, x: Expr) -> None:
        self.additive[term] = None
        simple = isinstance(x, t.Var) or ONE in (*terms_of(x), *getattr(x, "args", ())[:1])
        if not isinstance(x, t.Num) and (simple or self.grain.thorough):
            self.cite("size-near-one", x=x, z=term, d=x - 1)

    def _branches(self, term: t.If) -> None:
        if self._defined([term.then, term.otherwise]):
            for case, value in (
                (term.condition, term.then),
                (t.Not(term.condition), term.otherwise),
            ):
                self.state(fact_of(formula := t.Implies(case, compare(term, "==", value))))
                self.compare_sides(formula)

    def _link(self) -> None:
        for term in list(self.differences):
            if len(terms := terms_of(term)) == 2 and ONE in terms:  # as in 1 - exp(-x)
                for each in (each for each in terms if each in self.exponents):
                    self.cite("size-near-one", x=each, z=self.exponents[each], d=each - 1)
        for rate, names in list(self.rates.items()):
            for term in (
                list(self.seen) if self.grain.thorough or not t.free_variables(rate) else ()
            ):
                if names & t.free_variables(term):
                    self._distribute(term, rate)
        for (x, a), (y, b) in permutations(self.geometric.items(), 2):  # as 2^k against 3^k
            self.below(x, y, Fraction(ceil(1.01 * 256 * a / b), 256))
        additive = [each for each in self.additive if each == ONE or not isinstance(each, t.Num)]
        for x, y in permutations(additive, 2):
            self.below(x, y, *self.grain.ratios)
        for x, y in permutations([ONE, *self.differences], 2):
            if ONE in (x, y) or t.free_variables(x) == t.free_variables(y):
                self.below(x, y, *self.grain.ratios[:: 1 if self.grain.thorough else 2])
        for x, y in product(self.differences, additive[1:] * self.grain.thorough):
            self.pair(x, y, 1)
        for x, y in product(self.scaled, additive):
            self.pair(x, y, 1)
        for x in dict.fromkeys(
            [*additive[1:], *self.scaled, *(x for x in self.seen if isinstance(x, t.Var))]
        ):
            for point in self.grain.tangents:
                self.cite("size-tangent", x=x, k=point)

    def _distribute(self, term: Expr, rate: Expr) -> None:
        """What is linear in an exponent is linear in the logarithm of the power."""
        terms = terms_of(term)
        if any(each in self.exponents or each in self.exponents.values() for each in t.walk(term)):
            return
        if terms != {term: 1}:
            done = set(self.scaled)
            scaled = {rate if each == ONE else each * rate: k for each, k in terms.items()}
            self._combination(term * rate, scaled)
            self.scaled |= dict.fromkeys([term * rate, *scaled])
            for each in terms:
                if each * rate not in done:
                    self._distribute(each, rate)
        elif isinstance(term, Op) and term.name in ("floor", "ceil"):
            (x,) = term.args
            self.scaled[term * rate] = None
            self.pair(term - x, ONE, 1)
            self._distribute(term - x, rate)
            self._distribute(x, rate)
