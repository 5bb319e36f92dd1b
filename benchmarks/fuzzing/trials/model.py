"""A model of the kernel's logic, in which the conclusion of a step can be tested.

Every number codes an array, whose unknown entries are junk that a hash picks. A form has its row's
value, which other tries test. A law, and the measure of an integral, live on a few points.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import add, mul
from typing import Any
from zlib import crc32

from fuzzing.typed import arithmetic as a
from fuzzing.typed import forms
from fuzzing.typed.arithmetic import ONE, ZERO, Unclear, Undefined, need, whole
from fuzzing.typed.oracle import OPERATORS
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.forms import form

Scope = dict[str, Fraction]
JUNK = [Fraction(x) for x in ["1", "-1", "2", "0", "1/2", "3", "-3/2"]]
NODES = [Fraction(x) for x in ["-1/2", "1/3", "1", "5/2"]]
LAW = dict(zip(NODES, [Fraction(x, 8) for x in (1, 2, 5)], strict=False))
INTEGERS = [Fraction(i) for i in range(-7, 12)]
FUNCTIONS = a.FUNCTIONS | OPERATORS | {"neg": lambda x: -x, "min": min, "max": max}
PRIMITIVES: dict[str, Callable[..., Any]] = {
    **{name: forms.FORMS[name] for name in ("det", "inv", "sqrtm", "cesaro")},
    "power": OPERATORS["^"],
    "eigmax": lambda x: forms.FORMS["eigmax"]((x + x.T) / 2),
}
MAX_WORK = 20_000


def junk(*key: Any) -> Fraction:
    return JUNK[crc32(repr(key).encode()) % len(JUNK)]


class Model:
    """`functions` has values for some function symbols. A `partial` one has holes."""

    def __init__(self, functions: dict[str, Any], partial: bool = False) -> None:
        self.functions, self.partial, self.work = functions, partial, 0
        self.codes: dict[tuple, Fraction] = {}
        self.arrays: dict[Fraction, tuple[tuple, bool]] = {}
        self.known: dict[tuple, Any] = {}

    def code(self, value: Any, padded: bool = False) -> Fraction:
        """A number for an array, with zeros beyond its ends if it is padded, and else junk."""
        if isinstance(value, forms.Mdp):
            value = [
                [[*p, r] for p, r in zip(*each, strict=True)] for each in zip(*value, strict=True)
            ]
        if isinstance(value, Fraction | float):
            return _rounded(value)
        entries = [self.code(each, padded) for each in value]
        while padded and entries and not entries[-1]:
            entries.pop()
        if (key := (tuple(entries), padded)) not in self.codes:
            self.codes[key] = Fraction(7919 * len(self.codes) + 1, 1_000_003)
            self.arrays[self.codes[key]] = key
        return self.codes[key]

    def entry(self, x: Fraction, i: Fraction) -> Fraction:
        entries, padded = self.arrays.get(x, ((), False))
        if i.denominator == 1 and 1 <= i <= len(entries):
            return entries[int(i) - 1]
        return ZERO if padded else junk(x, i)

    def within(self, x: Fraction, shape: list[int]) -> Any:
        places = range(1, shape[0] + 1) if shape else ()
        return [self.within(self.entry(x, ONE * i), shape[1:]) for i in places] if shape else x

    def of(self, node: t.Node, scope: Scope) -> Any:
        key = (node, *(scope[name].as_integer_ratio() for name in sorted(t.free_variables(node))))
        if key not in self.known:
            if (work := self.work + 1) > MAX_WORK:
                raise Unclear
            self.work = work
            try:
                self.known[key] = self._value(node, scope)
            except Undefined:
                self.known[key] = None
        need(self.known[key] is not None)
        return self.known[key]

    def _value(self, node: t.Node, scope: Scope) -> Any:
        match node:
            case t.Num(value):
                return value
            case t.Var(name):
                return scope[name]
            case t.Const(name):
                need(name in ("pi", "E"))
                return a.CONSTANTS[name]
            case t.Op(name, args):
                return _rounded(FUNCTIONS[name](*(self.of(each, scope) for each in args)))
            case t.If(condition, then, otherwise):
                self.posed(condition, scope)
                return self.of(then if self.of(condition, scope) else otherwise, scope)
            case t.Call(name, args):
                given = [self.of(each, scope) for each in args]
                need(not self.partial or junk("hole", name, *given) != 3)
                known = name in self.functions and all(map(a.is_whole, given))
                return self.code(self.functions[name](*given)) if known else junk(name, *given)
            case t.Apply(name, args):
                return self.applied(name, [self.of(each, scope) for each in args])
            case t.Big() | t.Binder():
                return self.ranging(node, scope)
            case t.Compare(relation, left, right):
                try:
                    return a.holds(self.of(left, scope), relation, self.of(right, scope))
                except Undefined:
                    return False
            case t.And(parts) | t.Or(parts):
                return (all if type(node) is t.And else any)(self.of(x, scope) for x in parts)
            case t.Not(part):
                return not self.of(part, scope)
            case t.Implies(premise, conclusion):
                return not self.of(premise, scope) or self.of(conclusion, scope)
        return all(self.of(node.body, each) for each in self.instances(node, scope))

    def posed(self, node: t.Node, scope: Scope) -> None:
        """Raises `Undefined` unless each term of the formula that is reached has a value."""
        if isinstance(node, t.Expr):
            self.of(node, scope)
        elif isinstance(node, t.ForAll):
            for each in self.instances(node, scope):
                self.posed(node.body, each)
        else:
            for part in t.children(node):
                self.posed(part, scope)
                if isinstance(node, t.Implies) and not self.of(node.premise, scope):
                    break

    def instances(self, node: t.ForAll, scope: Scope) -> Iterator[Scope]:
        """The values of the bound variables, but for most of those that fail a premise."""
        premises, body = list[t.Formula](), node.body
        while isinstance(body, t.Implies):
            premises, body = [*premises, *t.conjuncts(body.premise)], body.conclusion

        def extended(variables: tuple[t.Variable, ...], at: Scope) -> Iterator[Scope]:
            if not variables:
                yield at
                return
            name, later = variables[0].name, {each.name for each in variables[1:]}
            tests = [x for x in premises if later.isdisjoint(t.free_variables(x))]
            tried = INTEGERS if variables[0].integer else NODES + self.choices(3, 3, 1)
            kept = [x for x in tried if all(self.of(each, at | {name: x}) for each in tests)]
            for x in kept or tried[:1]:
                yield from extended(variables[1:], at | {name: x})

        return extended(node.variables, scope)

    def choices(self, n: int, m: int, least: int) -> list[Fraction]:
        if max(n, m) > 3:
            raise Unclear
        rows = (x for k in range(least, n + 1) for x in product(INTEGERS[8 : 8 + m], repeat=k))
        return [self.code(each, True) for each in rows]

    def applied(self, name: str, args: list[Fraction]) -> Fraction:
        if name == "entry":
            return self.entry(*args)
        if name == "outcome":
            return ONE * (args[1] in LAW)
        row, read = form(name), args
        scope = dict(zip(row.parameters, args, strict=True))
        try:
            shapes = [[whole(self.of(n, scope), 1) for n in each] for each in row.shapes]
            read = [self.within(*pair) for pair in zip(args, shapes, strict=True)]
            if row.value is None:
                given = [forms.array(x) if isinstance(x, list) else x for x in read[:-1]]
                return self.code(PRIMITIVES[name](*given))
        except Undefined:
            if row.value is None:
                return junk(name, read)
        try:
            return ONE * self.of(row.value, scope)
        except Undefined:
            return junk(name, read)

    def ranging(self, node: t.Big | t.Binder, scope: Scope) -> Fraction:
        written = (node.low, node.high) if isinstance(node, t.Big) else node.args
        ends = [a.CONSTANTS["oo"] if x == t.INFINITY else self.of(x, scope) for x in written]
        kind = node.kind.removeprefix("arg-")

        def at(x: Fraction) -> Fraction:
            return self.of(node.body, scope | {node.index: x})

        if kind == "mean":
            return sum(p * at(x) for x, p in LAW.items())
        if kind == "integral":
            total = sum((at(x) for x in NODES if min(ends) < x < max(ends)), ZERO)
            return total if ends[0] <= ends[1] else -total
        if kind == "choice":
            places = self.choices(n := whole(ends[0], 1), whole(ends[1], 1), n)
        elif kind in ("sum", "prod", "vec", "max"):
            low, high = map(whole, [ONE, *ends][-2:])
            if min(low, high) <= INTEGERS[0] or max(low, high) >= INTEGERS[-1]:
                raise Unclear
            places = [ONE * i for i in range(low, high + 1)]
        else:
            raise Unclear
        terms = list(map(at, places))
        if kind in ("sum", "prod"):
            return _rounded(reduce(add, terms, ZERO) if kind == "sum" else reduce(mul, terms, ONE))
        need(terms)
        if kind == "vec":
            return self.code(terms, True)
        return max(terms) if kind == node.kind else places[terms.index(max(terms))]


def _rounded(x: Any) -> Fraction:
    """Numbers that differ by rounding alone must be one number, since junk depends on them."""
    if isinstance(x, float):
        raise Unclear
    if x.denominator < 2**200 or a.sign(x - (plain := x.limit_denominator(2**60))):
        return x
    return plain
