"""A set of hypotheses, and the quick questions that rules ask of it.

An answer of True means: true at every point where the hypotheses are defined and true, and the
question is defined. False only means that no proof was found.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import product
from math import prod

from lzproofs.verify import language as t
from lzproofs.verify.kernel.intervals import ALLOWED, INF, LINE, Interval, enclose
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.solver.query import Query
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import integers_in
from lzproofs.verify.provers.symbolic.domain import conditions
from lzproofs.verify.provers.symbolic.surroundings import in_range

ANY = frozenset({-1, 0, 1})
QUICK = 20_000


@dataclass(frozen=True)
class Bound:
    """`variable relation value`, where the value doesn't mention the variable."""

    relation: str
    value: Expr

    @property
    def side(self) -> int:
        """+1 if the variable lies above the value, -1 if below, and 0 otherwise."""
        return {">": 1, "<": -1}.get(self.relation[0], 0)


class Facts:
    def __init__(
        self, session: Session, hypotheses: tuple[Formula, ...], integers: frozenset[str]
    ) -> None:
        self.session, self.hypotheses, self.integers = session, hypotheses, integers
        self.variables = t.free_variables(t.And(hypotheses))
        self.box: dict[str, Interval] = {}
        self._stated: dict[Expr, frozenset[int]] = {}
        self._signs: dict[Expr, frozenset[int]] = {}
        self.bounds = cache(self._bounds)
        self.query = cache(partial(Query, self))
        self.simplified: dict[Expr, Expr] = {}
        for _ in range(2):
            for each in self.comparisons:
                with suppress(Unsupported):
                    self._learn(each)

    @staticmethod
    def of(session: Session, hypotheses: Iterable[Formula], integers: Iterable[str]) -> "Facts":
        key = tuple(dict.fromkeys(t.conjuncts(t.And(tuple(hypotheses))))), frozenset(integers)
        if key not in session.facts:
            session.seconds_left()
            session.facts[key] = Facts(session, *key)
        return session.facts[key]

    def given(self, *more: Formula) -> "Facts":
        return Facts.of(self.session, (*self.hypotheses, *more), self.integers)

    def within(self, big: t.Big, index: str) -> tuple["Facts", Expr]:
        """The facts about one term of a sum, and the term, with a new variable as its index."""
        hypotheses = (*self.hypotheses, *in_range(index, big.low, big.high))
        inner = Facts.of(self.session, hypotheses, self.integers | {index})
        return inner, t.substitute(big.body, {big.index: t.Var(index)})

    def fresh(self, name: str, *nodes: t.Node) -> str:
        taken = self.variables.union(self.integers, *map(t.free_variables, nodes))
        return t.fresh_name(name, taken)

    @cached_property
    def comparisons(self) -> list[t.Compare]:
        return [each for each in self.hypotheses if isinstance(each, t.Compare)]

    def _learn(self, hypothesis: t.Compare) -> None:
        coefficient, found = al.factors(hypothesis.left - hypothesis.right)
        if len(found) == 1 and found[0][1] == 1:
            signs = {sign if coefficient > 0 else -sign for sign in ALLOWED[hypothesis.relation]}
            self._stated[found[0][0]] = self._stated.get(found[0][0], ANY) & signs
        for name in sorted(t.free_variables(hypothesis)):
            if (bound := self.bound(hypothesis, name)) and bound.relation != "!=":
                value, strict = enclose(bound.value, self.box), len(bound.relation) == 1
                if name in self.integers and strict:
                    rounded = t.op("floor" if bound.side > 0 else "ceil", bound.value)
                    value = enclose(rounded + bound.side, self.box)
                low, high = value.low, value.high
                span = Interval(low if bound.side >= 0 else -INF, high if bound.side <= 0 else INF)
                span &= self.box.get(name, LINE)
                span = integers_in(span) if name in self.integers else span
                if span.low <= span.high:
                    self.box[name] = span
        self._signs.clear()

    def bound(self, hypothesis: t.Compare, name: str) -> Bound | None:
        """A bound on the variable that the hypothesis implies, by undoing monotone functions."""
        relation, x = hypothesis.relation, t.Var(name)
        if hypothesis.left == x and not al.mentions(hypothesis.right, name):
            return Bound(relation, hypothesis.right)
        coefficient, found = al.factors(hypothesis.left - hypothesis.right)
        sides = self.signs(al.assemble(1, [each for each in found if each[1] < 0])) - {0}
        top = al.assemble(coefficient, [each for each in found if each[1] > 0])
        moving = [atom for atom in al.atoms(top) if al.mentions(atom, name)]
        if len(sides) != 1 or len(moving) != 1:
            return None
        atom, parts = moving[0], al.coefficients(top, moving[0]) or {}
        power = max(parts, default=Fraction(0))
        slope = self.signs(parts[power]) if power else ANY
        if set(parts) - {0, power} or len(slope) != 1 or 0 in slope:
            return None
        relation = t.MIRRORED[relation] if slope != sides else relation
        value = al.cancel(-parts.get(Fraction(0), al.ZERO) / parts[power])
        if isinstance(atom, Op) and atom.name == "exp":
            if self.signs(value) != {1}:
                return None
            return self.bound(compare(power * atom.args[0], relation, t.op("log", value)), name)
        if power != 1:
            if -1 in self.signs(value) | self.signs(atom):
                return None
            value = value ** (1 / power)
        if isinstance(atom, Op) and atom.name == "log":
            return self.bound(compare(atom.args[0], relation, t.op("exp", value)), name)
        return Bound(relation, value) if atom == x else None

    def _bounds(self, name: str) -> list[Bound]:
        found = (self.bound(each, name) for each in self.comparisons if al.mentions(each, name))
        return list(dict.fromkeys(filter(None, found)))

    def signs(self, node: Expr) -> frozenset[int]:
        """The signs that the value may have, by its form and by intervals."""
        if node not in self._signs:
            found = self.by_form(node) & self._stated.get(node, ANY)
            if len(found) > 1:
                found &= enclose(node, self.box).signs()
            self._signs[node] = found
        return self._signs[node]

    def by_form(self, node: Expr) -> frozenset[int]:
        if not isinstance(node, Op):
            return ANY
        first, last = self.signs(node.args[0]), self.signs(node.args[-1])
        match node.name:
            case "+" | "-":
                pairs = [(a, b if node.name == "+" else -b) for a, b in product(first, last)]
                opposed = any(a * b < 0 for a, b in pairs)
                return ANY if opposed else frozenset(a or b for a, b in pairs)
            case "*" | "/":
                return frozenset(
                    map(prod, product(first, last if node.name == "*" else last - {0}))
                )
            case "neg":
                return frozenset(-sign for sign in first)
            case "exp":
                return frozenset({1})
            case "sqrt" | "abs":
                return frozenset(map(abs, first))
            case "^" if -1 not in first:
                return first | {1}
            case "^" if isinstance(power := node.args[1], t.Num) and power.value.denominator == 1:
                return frozenset(sign ** abs(int(power.value)) for sign in first)
            case "min" | "max":
                return frozenset(map(min if node.name == "min" else max, product(first, last)))
        return ANY

    def evident(self, formula: Formula) -> bool:
        """Whether it follows with no solver."""
        if formula in self.hypotheses:
            return True
        match formula:
            case t.And(parts):
                return all(map(self.evident, parts))
            case t.Or(parts):
                return any(map(self.evident, parts))
            case t.Compare(relation, left, right):
                gap = left if right == al.ZERO else left - right
                with suppress(Unsupported):
                    allowed = ALLOWED[relation]
                    return self.signs(gap) <= allowed or self.signs(al.cancel(gap)) <= allowed
        return False

    def holds(self, formula: Formula) -> bool:
        self.session.seconds_left()
        if self.evident(formula):
            return True
        match formula:
            case t.ForAll(variables, body):
                names = {v.name: self.fresh(v.name, formula, body) for v in variables}
                integers = self.integers | {names[v.name] for v in variables if v.integer}
                renamed = t.substitute(body, {old: t.Var(new) for old, new in names.items()})
                distinct = len(set(names.values())) == len(names)
                return distinct and Facts.of(self.session, self.hypotheses, integers).holds(renamed)
            case t.Implies(premise, conclusion):
                return self.given(premise).holds(conclusion)
            case t.Compare() if self.evident(t.negate(formula)):
                return False
        try:
            return self.session.solve(self.query(formula, 0).script(), QUICK).unsatisfiable
        except Unsupported:
            return False

    def sign(self, node: Expr, strict: bool = True) -> int:
        """+1 or -1 if the value is always on that side of 0 (or at 0, unless `strict`); else 0."""
        above, below = (compare(node, r + "=" * (not strict), 0) for r in "><")
        for test in (self.evident, self.holds):
            if test(above):
                return 1
            if test(below):
                return -1
        return 0

    def defines(self, node: t.Node) -> bool:
        return all(map(self.holds, conditions(node, self.integers)))

    def about_terms(self, big: t.Big) -> tuple["Facts", Expr]:
        """As `within`, less the hypotheses that hold sums, which would lead back here."""
        plain = (h for h in self.hypotheses if not any(isinstance(n, t.Big) for n in t.walk(h)))
        outer = Facts.of(self.session, plain, self.integers)
        return outer.within(big, self.fresh(big.index, big))

    def about_sum(self, atom: Expr, y: Expr) -> Iterator[Formula]:
        """What the signs of its terms say of a sum or a product, whose value is `y`."""
        if not isinstance(atom, t.Big):
            return
        inner, term = self.about_terms(atom)
        strict = inner.sign(term)
        sign = strict or inner.sign(term, strict=False)
        finite = atom.high != t.INFINITY
        if atom.kind == "sum" and sign:
            filled = compare(atom.low, "<=", atom.high) if finite else t.TRUE
            yield compare(sign * y, ">=", 0)
            if strict:
                yield t.Implies(filled, compare(sign * y, ">", 0))
            if finite and not any(isinstance(node, t.Big) for node in t.walk(term)):
                last = t.substitute(atom.body, {atom.index: atom.high})
                yield t.Implies(filled, compare(sign * (y - last), ">=", 0))
        if atom.kind == "prod" and sign > 0:
            yield compare(y, ">" if strict and finite else ">=", 0)
            if side := inner.sign(term - 1, strict=False):
                yield compare(side * (y - 1), ">=", 0)
