"""The sign of an elementary function for all large x, from its asymptotic expansion.

A monomial is x, an iterated logarithm of x, or the exponential of a sum of large terms. A series is
a sum of terms, each a coefficient times a monomial, plus O of a smaller monomial. A term that has a
series is defined for all large x.

Coefficients may hold parameters, so each value or sign that matters is a premise of the theorem.
They may also hold *bounded* variables, which range over closed intervals. They are continuous in
those, so a strict sign stays away from 0, and the expansion is uniform over the intervals.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cmp_to_key, reduce
from typing import TypeAlias

from lzproofs.verify.kernel.functions import ONE, ZERO, derivative
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.terms import defined, exists, for_all, implies
from lzproofs.verify.kernel.theorems import Refused, Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op

Terms: TypeAlias = "tuple[tuple[Monomial, Expr], ...]"
Monomial: TypeAlias = "int | Terms"
"""k stands for the k-th iterated logarithm of x, and terms for the exponential of their sum."""
Bounded: TypeAlias = tuple[tuple[str, Expr, Expr], ...]

UNIT: Terms = ()
MAX_LENGTH, MAX_POWER = 16, 16
RELATIONS = {-1: "<", 0: "==", 1: ">"}
Z = t.Var("z")


class TooShort(Refused):
    """The terms that were kept have cancelled."""


@dataclass(frozen=True)
class Series:
    """Terms in falling order, all larger than the error. It is exact if it has no error."""

    terms: Terms = ()
    error: "Monomial | None" = None

    @property
    def size(self) -> "Monomial | None":
        return self.terms[0][0] if self.terms else self.error


@step
def growth(
    term: Expr, name: str, bounded: Bounded, length: int, facts: tuple[t.Compare, ...]
) -> Sequent:
    """Given facts about the coefficients, the term has its leading sign for all large x.

    A fact is `coefficient == value`, `coefficient > 0` or `coefficient < 0`.
    """
    expansion = _relying_on(facts, name, bounded, length)
    claim = compare(term, RELATIONS[expansion.sign(expansion.of(term))], 0)
    premises = [*map(defined, expansion.fixed), _throughout(bounded, t.all_of(facts))]
    return [], implies(premises, eventually(name, _throughout(bounded, claim)))


@step
def big_o(
    small: Expr, large: Expr, name: str, bounded: Bounded, length: int, facts: tuple[t.Compare, ...]
) -> Sequent:
    """Given such facts, one term is O of another whose leading monomial is no smaller."""
    expansion = _relying_on(facts, name, bounded, length)
    require(expansion.dominates(expansion.of(large), expansion.of(small)), "it is of higher order")
    taken = t.free_variables(_throughout(bounded, compare(small, "<", large)))
    c = t.Var(t.fresh_name("C", taken | expansion.moving))
    bound = _throughout(bounded, compare(op("abs", small), "<=", c * op("abs", large)))
    claim = exists([t.Variable(c.name)], t.And((compare(c, ">", 0), eventually(name, bound))))
    premises = [*map(defined, expansion.fixed), _throughout(bounded, t.all_of(facts))]
    return [], implies(premises, claim)


def _relying_on(
    facts: tuple[t.Compare, ...], name: str, bounded: Bounded, length: int
) -> "Expansion":
    names = [each[0] for each in bounded]
    moving = {name, *names}
    limits = t.And(tuple(compare(low, "<=", high) for _, low, high in bounded))
    require(len(moving) == len(names) + 1 and length in range(1, MAX_LENGTH), "bad arguments")
    require(moving.isdisjoint(t.free_variables(limits)), "an interval moves")
    require(name not in t.free_variables(t.And(facts)), "a fact mentions the variable")
    values = {each.left: each.right for each in facts if each.relation == "=="}
    signs = {(each.left, each.relation) for each in facts if each.right == ZERO}

    def sign(coefficient: Expr) -> int:
        return ((coefficient, ">") in signs) - ((coefficient, "<") in signs)

    return Expansion(name, names, length, lambda each: values.get(each, each), sign)


def _throughout(bounded: Bounded, formula: Formula) -> Formula:
    ends = ((t.Var(name), low, high) for name, low, high in bounded)
    inside = [c for h, low, high in ends for c in (compare(h, ">=", low), compare(h, "<=", high))]
    return for_all((t.Variable(each[0]) for each in bounded), implies(inside, formula))


def eventually(name: str, formula: Formula, integer: bool = False) -> Formula:
    """That the formula is true for all large values of the variable."""
    start = t.fresh_name("N", t.free_variables(formula) | {name})
    beyond = t.Implies(compare(t.Var(name), ">=", t.Var(start)), formula)
    return exists([t.Variable(start)], t.ForAll((t.Variable(name, integer),), beyond))


def logarithm(monomial: Monomial) -> Terms:
    return ((monomial + 1, ONE),) if isinstance(monomial, int) else monomial


class Expansion:
    """`value` may rewrite a coefficient, and `sign` gives its strict sign, or 0 if unknown."""

    def __init__(
        self,
        name: str,
        bounded: Iterable[str],
        length: int,
        value: Callable[[Expr], Expr],
        sign: Callable[[Expr], int],
    ) -> None:
        self.name, self.moving, self.length = name, {name, *bounded}, length
        self._value, self._known_sign = value, sign
        self.fixed: dict[Expr, None] = {}  # the parts that don't move, which must be defined
        self.of, self.order = cache(self._expand), cache(self._order)

    def sign(self, series: Series) -> int:
        return 0 if series.size is None else self._sign(self._leading(series)[1])

    def dominates(self, large: Series, small: Series) -> bool:
        if small.size is None or not self.sign(large):
            return small.size is None
        return self.order(self._leading(large)[0], small.size) >= 0

    def _sign(self, coefficient: Expr) -> int:
        if not (sign := self._side(Series(((UNIT, coefficient),)))):
            raise Refused("the sign of a coefficient is not known")
        return sign

    def _leading(self, series: Series) -> tuple[Monomial, Expr]:
        if not series.terms:
            raise Refused("it is zero") if series.error is None else TooShort()
        return series.terms[0]

    def _order(self, a: Monomial, b: Monomial = UNIT) -> int:
        """+1 if a/b tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
        if isinstance(a, int) and isinstance(b, int):
            return (a < b) - (a > b)
        ratio = () if a == b else self._times(a, b, -ONE)
        return self._sign(ratio[0][1]) if ratio else 0

    def _times(self, a: Monomial, b: Monomial, power: Expr = ONE) -> Terms:
        """a b^power."""
        return self._collect([*logarithm(a), *((m, power * c) for m, c in logarithm(b))])

    def _collect(self, terms: Iterable[tuple[Monomial, Expr]]) -> Terms:
        """In falling order, with like terms added, and without those that vanish."""
        merged: list[tuple[Monomial, Expr]] = []
        size = cmp_to_key(self.order)
        for monomial, c in sorted(terms, key=lambda each: size(each[0]), reverse=True):
            alike = merged and self.order(merged[-1][0], monomial) == 0
            merged.append((monomial, merged.pop()[1] + c if alike else c))
        return tuple((m, value) for m, c in merged if (value := self._value(cancel(c))) != ZERO)

    def _series(self, terms: Iterable[tuple[Monomial, Expr]], *errors: "Monomial | None") -> Series:
        known = [each for each in errors if each is not None]
        error = reduce(lambda a, b: a if self.order(a, b) > 0 else b, known) if known else None
        kept = self._collect((m, c) for m, c in terms if error is None or self.order(m, error) > 0)
        if len(kept) > self.length:
            return Series(kept[: self.length], kept[self.length][0])
        return Series(kept, error)

    def _term(self, coefficient: Expr, monomial: Monomial = UNIT) -> Series:
        return self._series([(monomial, coefficient)])

    def _add(self, a: Series, b: Series) -> Series:
        return self._series(a.terms + b.terms, a.error, b.error)

    def _multiply(self, a: Series, b: Series) -> Series:
        terms = [(self._times(u, v), c * d) for u, c in a.terms for v, d in b.terms]
        pairs = ((a.error, b.size), (b.error, a.size))
        errors = [self._times(u, v) for u, v in pairs if u is not None and v is not None]
        return self._series(terms, *errors)

    def _expand(self, term: Expr) -> Series:
        if self.moving.isdisjoint(t.free_variables(term)):
            self.fixed[term] = None
            return self._term(term)
        match term:
            case t.Var(name):
                return self._term(ONE, 0) if name == self.name else self._term(term)
            case Op("+" | "-" as sign, (u, v)):
                return self._add(self.of(u), self.of(v if sign == "+" else -v))
            case Op("neg", (u,)):
                return self.of(-1 * u)
            case Op("*" | "/" as sign, (u, v)):
                return self._multiply(self.of(u), self.of(v if sign == "*" else v**-1))
            case Op("sqrt", (u,)):
                return self.of(u ** Fraction(1, 2))
            case Op("^", (u, t.Num(power))) if power.denominator == 1 and 0 < power <= MAX_POWER:
                return reduce(self._multiply, [self.of(u)] * int(power))
            case Op("^", (u, v)) if self.moving.isdisjoint(t.free_variables(v)):
                self.fixed[v] = None
                return self._power(self.of(u), self._value(cancel(v)))
            case Op("^", (u, v)):
                return self.of(op("exp", v * op("log", u)))
            case Op("abs", (u,)):
                if side := self._side(series := self.of(u)):
                    return self.of(side * u)
                first = [(m, op("abs", c)) for m, c in series.terms[:1]]  # |cm + r| = |c|m + O(r)
                return self._series(first, Series(series.terms[1:], series.error).size)
            case Op("min" | "max" as name, (u, v)):
                if side := self._side(self.of(u - v)):
                    return self.of(u if (side > 0) == (name == "max") else v)
                return self.of((u + v + (1 if name == "max" else -1) * op("abs", u - v)) / 2)
            case Op("log", (u,)):
                monomial, coefficient, small = self._factored(self.of(u))
                require(self._sign(coefficient) > 0, "a logarithm is undefined")
                large = self._series([*logarithm(monomial), (UNIT, op("log", coefficient))])
                return self._add(large, self._taylor(op("log", Z), ONE, small))
            case Op("exp" | "sin" | "cos" | "atan" as name, (u,)):
                return self._analytic(name, u)
        raise Refused("the term is not elementary")

    def _side(self, series: Series) -> int:
        """Its strict sign, or 0 if that is not known."""
        c = series.terms[0][1] if series.terms else ZERO
        return (c.value > 0) - (c.value < 0) if isinstance(c, t.Num) else self._known_sign(c)

    def _factored(self, series: Series) -> tuple[Monomial, Expr, Series]:
        """The series as monomial * coefficient * (1 + small)."""
        monomial, coefficient = self._leading(series)
        self._sign(coefficient)
        inverse = self._term(1 / coefficient, self._times(UNIT, monomial, -ONE))
        rest = Series(series.terms[1:], series.error)
        return monomial, coefficient, self._multiply(rest, inverse)

    def _power(self, base: Series, power: Expr) -> Series:
        monomial, coefficient, small = self._factored(base)
        integral = isinstance(power, t.Num) and power.value.denominator == 1
        require(integral or self._sign(coefficient) > 0, "a power is undefined")
        result, term = Series(), self._term(coefficient**power, self._times(UNIT, monomial, power))
        for k in range(self.length + 1):  # the binomial series
            result = self._add(result, term)
            last, term = term, self._multiply(term, small)
            term = self._multiply(term, self._term((power - k) / (k + 1)))
        return self._add(result, Series((), self._multiply(last, small).size))

    def _analytic(self, name: str, argument: Expr) -> Series:
        series = self.of(argument)
        large = tuple(each for each in series.terms if self.order(each[0]) > 0)
        if large and name == "atan":
            return self.of(self.sign(series) * t.PI / 2 - op("atan", 1 / argument))
        require(name == "exp" or not large, "it oscillates")
        if series.error is not None and self.order(series.error) >= 0:
            raise TooShort
        small = tuple(each for each in series.terms if self.order(each[0]) < 0)
        centre = next((c for m, c in series.terms if self.order(m) == 0), ZERO)
        rest = self._taylor(op(name, Z), centre, Series(small, series.error))
        return self._multiply(self._term(ONE, large), rest)

    def _taylor(self, function: Expr, centre: Expr, small: Series) -> Series:
        """A function of z that is analytic at the centre, at z = centre + small."""
        result, power = Series(), self._term(ONE)
        for k in range(self.length + 1):
            coefficient = self._term(t.substitute(function, {Z.name: centre}))
            result = self._add(result, self._multiply(coefficient, power))
            function = cancel(derivative(function, Z.name) / (k + 1))
            if (power := self._multiply(power, small)).size is None:
                break
        return self._add(result, Series((), power.size))
