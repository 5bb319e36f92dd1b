"""Rewriting by identities whose conditions follow from the hypotheses.

The result is defined, and equal to the input, wherever the input is defined and the hypotheses
hold. Neighbouring sums, factorials and recursive calls are written in terms of the lowest one
present, which is what lets an induction step meet its hypothesis.

Each step on an atom is kept with the lemmas that justify it, for `derivation.simplification`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import factorial
from typing import Any

from flint import fmpz

from lzproofs.verify import language as t
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.kernel.terms import standard
from lzproofs.verify.language import Expr, Formula, Node, Num, Op, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.algebra import ONE, ZERO, cancel, number
from lzproofs.verify.provers.symbolic.bisection import exactly

MAX_WRITTEN_OUT = 70
MAX_SHIFT = 8
MAX_FACTORIAL = 300
USUAL_SINES = {2: ONE / 2, 3: op("sqrt", 2) / 2, 4: op("sqrt", 3) / 2}  # by twelfths of pi


@dataclass(frozen=True)
class Rewrite:
    """An atom equals `result`, by instances of `lemmas` and by the formulas in `needs`.

    `terms` is for a sum or product whose terms were simplified: by which simplifier, with which
    index, and to which constant times which new term.
    """

    result: Expr
    lemmas: tuple[tuple[str, dict[str, Any]], ...] = ()
    needs: tuple[Formula, ...] = ()
    terms: "tuple[Simplifier, str, Expr, Expr] | None" = None


def by(name: str, result: Expr, **values: Any) -> Rewrite:
    return Rewrite(result, ((name, values),))


def _at_usual_angle(name: str, twelfths: Fraction) -> Rewrite | None:
    """sin or cos of so many twelfths of pi: some right angles, and 30, 45 or 60 degrees."""
    right, rest = divmod(twelfths, 6)
    if rest not in USUAL_SINES:
        return None
    if not right:
        return by("special-angles", USUAL_SINES[int(rest if name == "sin" else 6 - rest)])
    x, y = right * t.PI / 2, rest * t.PI / 12
    other = op("cos", x) if name == "sin" else -op("sin", x)
    return by("angle-sum", op(name, x) * op("cos", y) + other * op("sin", y), x=x, y=y)


def simplify(node: Expr, facts: Facts) -> Expr:
    if node not in facts.simplified:
        facts.simplified[node] = Simplifier(facts, node).expression(node)
    return facts.simplified[node]


def operands(node: Expr) -> list[Expr]:
    """The atoms beneath a node's arithmetic; or an atom's arguments, or the ends of its range."""
    if al.is_arithmetic(node):
        below = (operands(a) if al.is_arithmetic(a) else [a] for a in getattr(node, "args", ()))
        return list(dict.fromkeys(each for found in below for each in found))
    parts = (node.low, node.high) if isinstance(node, t.Big) else getattr(node, "args", ())
    return [each for each in dict.fromkeys(parts) if each != t.INFINITY]


class Simplifier:
    """Rewrites `nodes`, and their parts, consistently with one another."""

    def __init__(self, facts: Facts, *nodes: Node) -> None:
        self.facts, self.done = facts, dict[Expr, Expr]()
        self.rewrites: dict[Expr, Rewrite] = {}
        self.taken = facts.variables.union(*map(t.free_variables, nodes))
        self.lowest: dict[tuple[str, Expr], Fraction] = {}
        self._under: dict[Facts, Simplifier] = {}
        for kind, place in (
            p for node in nodes for part in t.walk(node) for p in self._places(part)
        ):
            rest, shift = al.offset(place)
            self.lowest[kind, rest] = min(shift, self.lowest.get((kind, rest), shift))

    def _places(self, node: Node) -> Iterator[tuple[str, Expr]]:
        match node:
            case t.Big(low=low, high=high):
                yield from (("first", -low), ("last", high))
            case Op("factorial", (n,)):
                yield "factorial", n
            case Op("binomial", (n, k)):
                yield from (("factorial", each) for each in (n, k, n - k))
            case Op("^", (_, power)):
                yield "power", power
            case t.Call(name, args) if name in self.facts.session.definitions:
                yield name, args[self.facts.session.definitions[name].decreasing]

    def _has_lower_neighbour(self, kind: str, place: Expr) -> bool:
        rest, shift = al.offset(place)
        return 1 <= shift - self.lowest.get((kind, rest), shift) <= MAX_SHIFT

    def under(self, facts: Facts) -> "Simplifier":
        if facts not in self._under:
            inner = self._under[facts] = Simplifier(facts)
            inner.taken, inner.lowest = self.taken, self.lowest
        return self._under[facts]

    def formula(self, node: Formula) -> Formula:
        if isinstance(node, t.Compare):
            return compare(self.expression(node.left), node.relation, self.expression(node.right))
        if isinstance(node, t.Implies):
            inner = self.under(self.facts.given(node.premise))
            return t.Implies(self.formula(node.premise), inner.formula(node.conclusion))
        return node if isinstance(node, t.ForAll) else t.rebuild(node, self.formula)

    def expression(self, node: Expr) -> Expr:
        if node not in self.done:
            self.facts.session.seconds_left()
            inner = {each: self.expression(each) for each in operands(node)}
            current = self.with_operands(node, inner)
            self.done[node] = plain = cancel(current)  # It stays so if a step leads back here.
            try:
                rewrite = None if al.is_arithmetic(node) else self._step(current)
                if rewrite and cancel(rewrite.result) != plain:
                    self.done[node] = self.expression(rewrite.result)
                    self.rewrites[node] = rewrite
            except BaseException:
                del self.done[node]
                raise
        return self.done[node]

    def with_operands(self, node: Expr, values: Mapping[Expr, Expr]) -> Expr:
        def changed(part: Expr) -> Expr:
            deeper = al.is_arithmetic(node) and al.is_arithmetic(part)
            return t.rebuild(part, changed) if deeper else values.get(part, part)

        if isinstance(node, t.Big):
            return t.Big(node.kind, node.body, node.index, changed(node.low), changed(node.high))
        return t.rebuild(node, changed) if isinstance(node, Op | t.Call) else node

    def _step(self, atom: Expr) -> Rewrite | None:
        match atom:
            case t.If():
                return self._branch(atom)
            case t.Big():
                return self._big(atom)
            case t.Call():
                return self._call(atom)
            case Op(name, args):
                return self._function(name, *args)
        return None

    def _branch(self, node: t.If) -> Rewrite | None:
        cases = ((node.condition, node.then), (t.negate(node.condition), node.otherwise))
        for condition, value in cases if self.facts.defines(node.condition) else ():
            if self.facts.holds(condition):
                return Rewrite(value, needs=(condition,))
        return None

    def _function(self, name: str, u: Expr, v: Expr = ZERO) -> Rewrite | None:
        match name:
            case "log":
                return self._log(u)
            case "exp":
                return self._exp(u)
            case "sqrt" | "^":
                return self._power(u, v if name == "^" else Num(Fraction(1, 2)))
            case "abs" | "min" | "max" if sign := self.facts.sign(u - v, strict=False):
                value = sign * u if name == "abs" else u if (sign > 0) == (name == "max") else v
                return Rewrite(value, needs=(compare(u - v, ">=" if sign > 0 else "<=", 0),))
            case "floor" | "ceil":
                return self._rounded(name, u)
            case "factorial" if isinstance(u, Num) and u.value in range(MAX_FACTORIAL):
                return Rewrite(t.expression(factorial(int(u.value))))
            case "factorial" if self._has_lower_neighbour(name, u) and self._at_least(u, 1):
                return by("factorial-step", u * op(name, u - 1), n=u)
            case "binomial":
                return self._binomial(u, v)
            case "sin" | "cos" if (turns := number(2 * u / t.PI)) is not None and turns % 1 == 0:
                value = t.expression((0, 1, 0, -1)[int(turns + (name == "cos")) % 4])
                return by("quarter-turns", value, n=turns // 2)
            case "sin" | "cos" if (twelfths := number(12 * u / t.PI)) is not None:
                return _at_usual_angle(name, twelfths)
            case "atan" if u in (ZERO, ONE):
                return by("atan-bounds", u * t.PI / 4, x=u)
            case "atan" if not t.free_variables(u):
                for k, side in ((k, side) for k in USUAL_SINES for side in (1, -1)):
                    if cancel(u - side * USUAL_SINES[k] / USUAL_SINES[6 - k]) == ZERO:
                        return by("atan-of-tan", side * k * t.PI / 12, x=side * k * t.PI / 12, y=u)
        return None

    def _signed_factors(self, node: Expr, strict: bool) -> tuple[list[tuple[Expr, int]], Expr]:
        """Factors turned to be positive (or nonnegative), and the product of all the others."""
        coefficient, found = al.factors(node)
        known = [(t.expression(p), k) for p, k in _primes(abs(coefficient))]
        side, rest = (coefficient > 0) - (coefficient < 0), []
        for factor, power in found:
            if sign := self.facts.sign(factor, strict):
                known.append((factor if sign > 0 else cancel(-factor), power))
                side *= sign ** abs(power)
            else:
                rest.append((factor, power))
        return known, al.assemble(side, rest)

    def _log(self, argument: Expr) -> Rewrite | None:
        if argument == ONE:
            return by("log-exp", ZERO, x=0)
        known, rest = self._signed_factors(argument, strict=False)  # No factor can vanish.
        if isinstance(rest, Num) and rest != ONE:
            raise Unsupported
        if not known:
            return None
        (x, k), y = known[0], _product(known[1:], rest)
        if (k, y) != (1, ONE):
            return by("log-product", k * op("log", x) + op("log", y), x=x, k=k, y=y)
        base, power = al.as_power(x)
        if isinstance(base, Op) and base.name == "exp":
            return by("log-exp", power * base.args[0], x=power * base.args[0])
        if power.denominator > 1:
            return by("log-power", power * op("log", base), x=base, y=power)
        match x:
            case Op("^", (base, exponent)) if self.facts.sign(base, strict=False) > 0:
                if self.facts.sign(exponent) or self.facts.sign(base):
                    return by("log-power", exponent * op("log", base), x=base, y=exponent)
            case t.Big("prod", body, index, low, high) if high != t.INFINITY:
                inner, term = self.facts.within(x, self.facts.fresh(index, x))
                if inner.sign(term) > 0:
                    total = t.Big("sum", op("log", body), index, low, high)
                    return by("log-prod", total, f=term_of(x), a=low, b=high)
        return None

    def _exp(self, argument: Expr) -> Rewrite | None:
        first, *others = al.terms(argument) or [ZERO]
        if others:
            rest = al.total(others)
            return by("exp-sum", op("exp", first) * op("exp", rest), x=first, y=rest)
        coefficient, part = al.content(first)
        if isinstance(part, Op) and part.name == "log":
            return by("exp-log", part.args[0] ** coefficient, x=part.args[0], y=coefficient)
        return None

    def _power(self, base: Expr, exponent: Expr) -> Rewrite | None:
        if not isinstance(exponent, Num):
            if self.facts.sign(base) > 0:
                return by("exp-log", op("exp", exponent * op("log", base)), x=base, y=exponent)
            if t.is_integer(exponent, self.facts.integers) and (
                signed := self._signed(base, exponent)
            ):
                return signed
            if base == ZERO and self.facts.sign(exponent):
                return by("power-of-zero", ZERO, y=exponent)
            if self._has_lower_neighbour("power", exponent) and self._at_least(exponent, 1):
                return by("power-step", base * base ** (exponent - 1), x=base, y=exponent)
            return None
        p = exponent.value
        if p.denominator == 1:
            return None
        if base in (ZERO, ONE) and p > 0:
            return Rewrite(base)
        known, rest = self._signed_factors(base, strict=False)
        if rest != ONE:  # Where a factor vanishes, the rest may be negative.
            known, rest = self._signed_factors(base, strict=True)
        if known:
            (x, k), y = known[0], _product(known[1:], rest)
            return by("power-product", x ** (k * p) * _raised(y, p), x=x, k=k, y=y, p=p)
        coefficient, found = al.factors(rest)
        if coefficient == 1 and found and all(k % 2 == 0 for _, k in found):
            (x, k), y = found[0], al.assemble(1, found[1:])
            return by("power-even", op("abs", x) ** (k * p) * _raised(y, p), x=x, k=k, y=y, p=p)
        return None

    def _signed(self, base: Expr, n: Expr) -> Rewrite | None:
        """A whole power of a negative number."""
        if number(base) != -1:
            negative = self.facts.evident(compare(base, "<", 0))
            value = t.expression(-1) ** n * (-base) ** n
            return by("negative-power", value, x=base, n=n) if negative else None
        for odd in (0, 1):
            if t.is_integer(half := al.total(al.terms((n - odd) / 2)), self.facts.integers):
                return by("parity", t.expression(1 - 2 * odd), n=half)
        return None

    def _at_least(self, node: Expr, bound: Expr | int) -> bool:
        return self.facts.holds(compare(node, ">=", bound))

    def _rounded(self, name: str, argument: Expr) -> Rewrite | None:
        parts = al.terms(argument)
        if whole := [part for part in parts if t.is_integer(part, self.facts.integers)]:
            n, rest = al.total(whole), cancel(argument - al.total(whole))
            return by("rounding-shift", n + op(name, rest), n=n, x=rest)
        span = enclose(op(name, argument), self.facts.box)
        if span.low == span.high:
            return Rewrite(Num(exactly(span.low)))
        if len(t.free_variables(argument)) > 1 and any(k < 0 for _, k in al.factors(argument)[1]):
            above, below = (">=", "<") if name == "floor" else (">", "<=")
            needs = compare(argument, above, 0), compare(argument, below, 1)
            if all(map(self.facts.holds, needs)):  # as k/H is, for an index k of a block
                return Rewrite(ZERO if name == "floor" else ONE, needs=needs)
        return None

    def _binomial(self, n: Expr, k: Expr) -> Rewrite | None:
        def is_small(chosen: Expr) -> bool:
            return (value := number(chosen)) is not None and value in range(MAX_SHIFT)

        if k == ZERO:
            return by("binomial-symmetry", ONE, n=n, k=k)
        if is_small(k):
            return by("binomial-step", op("binomial", n, k - 1) * (n - k + 1) / k, n=n, k=k)
        if is_small(n - k):
            return by("binomial-symmetry", op("binomial", n, n - k), n=n, k=k)
        if self._at_least(k, 0) and self._at_least(n, k):
            value = op("factorial", n) / (op("factorial", k) * op("factorial", n - k))
            needs = compare(k, ">=", 0), compare(n, ">=", k)
            return Rewrite(value, (("binomial", {"n": n, "k": k}),), needs)
        if self.facts.holds(outside := t.Or((compare(k, "<", 0), compare(k, ">", n)))):
            return Rewrite(ZERO, (("binomial", {"n": n, "k": k}),), (outside,))
        return None

    def _call(self, call: t.Call) -> Rewrite | None:
        if not (definition := self.facts.session.definitions.get(call.name)):
            return None
        values = dict(zip(definition.parameters, call.args, strict=True))
        body = whole = t.substitute(definition.body, values)
        while isinstance(body, t.If) and (branch := self._branch(body)):
            body = branch.result
        place = call.args[definition.decreasing]
        small = isinstance(place, Num) and abs(place.value) <= MAX_WRITTEN_OUT // 2
        ends = not any(isinstance(n, t.Call) and n.name == call.name for n in t.walk(body))
        wanted = small or ends or self._has_lower_neighbour(call.name, place)
        # Inner calls first, since their values may be what keeps the body defined.
        if wanted and self.facts.defines(self._with_calls_unfolded(body)):
            return Rewrite(whole)
        return None

    def _with_calls_unfolded(self, node: Expr) -> Expr:
        if isinstance(node, t.Call) and self.facts.defines(node):
            return self.expression(node)
        return t.rebuild(node, self._with_calls_unfolded) if isinstance(node, Op) else node

    def _big(self, big: t.Big) -> Rewrite | None:
        kind, low, high, f = big.kind, big.low, big.high, term_of(big)
        finite = high != t.INFINITY

        def split(last: Expr) -> Rewrite:
            first, second = (
                t.Big(kind, big.body, big.index, *e) for e in ((low, last), (last + 1, high))
            )
            result = first + second if kind == "sum" else first * second
            if not finite:
                return by("series-split", result, f=f, a=low, m=last)
            return by(f"{kind}-split", result, f=f, a=low, b=high, m=last)

        count = number(high - low + 1) if finite else None
        if count == 1:
            return by(f"{kind}-single", t.substitute(big.body, {big.index: low}), f=f, a=low)
        if count is not None and 1 < count <= MAX_WRITTEN_OUT:
            return split(low + (count // 2 - 1))
        if finite and self.facts.holds(compare(high, "<", low)):
            return by(f"{kind}-empty", ZERO if kind == "sum" else ONE, f=f, a=low, b=high)
        if self._has_lower_neighbour("last", high) and self._at_least(high, low):
            return split(high - 1)
        if self._has_lower_neighbour("first", -low) and (not finite or self._at_least(high, low)):
            if finite or kind == "sum":
                return split(low)
            first = t.substitute(big.body, {big.index: low})
            if self.facts.holds(compare(first, "!=", 0)):  # Otherwise the rest may diverge.
                rest = t.Big(kind, big.body, big.index, low + 1, high)
                return by("infinite-prod-first", first * rest, f=f, a=low)
        return self._general_term(big)

    def _general_term(self, big: t.Big) -> Rewrite | None:
        """With a simplified term, and constant factors taken out of a sum."""
        letters = [letter for letter in "ijklrsuvw" if letter not in self.taken] or ["i"]
        letter = letters[min(_height(big.body), len(letters) - 1)]
        index = t.fresh_name(letter, self.taken | self.facts.variables | t.free_variables(big))
        facts, term = self.facts.within(big, index)
        body = (inner := self.under(facts)).expression(term)
        coefficient, found = al.factors(body)
        fixed = al.assemble(coefficient, [f for f in found if not al.mentions(f[0], index)])
        moving = al.assemble(1, [f for f in found if al.mentions(f[0], index)])
        finite, count = big.high != t.INFINITY, big.high - big.low + 1
        if finite:
            movable = self._at_least(count, 1) or self.facts.defines(fixed)
        else:
            movable = bool(self.facts.sign(fixed))
        if movable and finite and not al.mentions(term, index) and self._at_least(count, 0):
            value = term * count if big.kind == "sum" else term**count
            return by(f"{big.kind}-constant", value, c=term, a=big.low, b=big.high)
        factor, body = (fixed, moving) if movable and big.kind == "sum" else (ONE, body)
        result = t.Big(big.kind, body, index, big.low, big.high)
        if standard(result) == standard(big):
            return None
        return Rewrite(al.product([factor, result]), terms=(inner, index, factor, body))


def _product(known: list[tuple[Expr, int]], rest: Expr) -> Expr:
    return al.product([*(x if k == 1 else x**k for x, k in known), rest])


def _raised(base: Expr, power: Fraction) -> Expr:
    return ONE if base == ONE else base**power


def _height(node: Node) -> int:
    return max(map(_height, t.children(node)), default=0) + isinstance(node, t.Big)


def _primes(value: Fraction) -> Iterator[tuple[int, int]]:
    """Prime factors with their powers; a large number is left whole."""
    for whole, side in ((value.numerator, 1), (value.denominator, -1)):
        found = fmpz(whole).factor() if whole < 10**24 else [(whole, 1)]
        yield from ((int(prime), side * int(power)) for prime, power in found)
