"""Matching a pattern with a term.

Sums and products match in any order. `x[i]` and `f(i)`, for a bound i, match any term, which then
gives the vector or the function. A match need only be right up to the normal form, and a wrong
one costs only time.
"""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import cast

from lzproofs.verify.kernel import ring
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import Lambda, instantiate, memoized, standard
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, N, Node
from lzproofs.verify.provers.structured.normal_forms import normal
from lzproofs.verify.theories.polynomials import operands

MAX_MATCHES, MAX_SHARINGS = 8, 130

Binding = Mapping[str, Expr | Lambda]
"""A function's key is its name with `()`."""


def matches(pattern: Node, term: Node, unknowns: Set[str], found: Binding) -> list[Binding]:
    """The ways to extend the binding so that the pattern becomes the term."""
    return list(islice(Matcher(unknowns).match(pattern, term, found), MAX_MATCHES))


def split(binding: Binding) -> tuple[dict[str, Expr], tuple[Lambda, ...]]:
    values = {name: each for name, each in binding.items() if isinstance(each, Expr)}
    return values, tuple(each for each in binding.values() if isinstance(each, Lambda))


def bound_in(node: N, binding: Binding) -> N:
    return instantiate(node, *split(binding))


@memoized
def symbols(node: Node) -> frozenset[str]:
    calls = (f"{each.name}()" for each in t.walk(node) if isinstance(each, t.Call))
    return t.free_variables(node).union(calls)


@dataclass(frozen=True)
class Matcher:
    unknowns: Set[str]
    bound: Mapping[str, Expr | None] = field(default_factory=dict)  # with n, if it runs over 1..n

    def match(self, pattern: Node, term: Node, found: Binding) -> Iterator[Binding]:
        try:
            if self._is_settled(pattern, found):
                known = bound_in(pattern, found)
                if known == term or standard(normal(known)) == standard(normal(term)):
                    yield found
            elif isinstance(pattern, Expr) == isinstance(term, Expr):
                yield from self._open(pattern, term, found)
        except Refused:
            return

    def _is_settled(self, pattern: Node, found: Binding) -> bool:
        return all(each in found or each not in self.unknowns for each in symbols(pattern))

    def _is_closed(self, term: Node, *but: str) -> bool:
        return (t.free_variables(term) - set(but)).isdisjoint(self.bound)

    def _open(self, pattern: Node, term: Node, found: Binding) -> Iterator[Binding]:
        match pattern, term:
            case t.Var(name), Expr():
                if self._is_closed(term) and term != t.INFINITY:
                    yield {**found, name: term}
            case t.Call(name), Expr() if f"{name}()" in self.unknowns:
                yield from self._function(pattern, term, found)
            case t.Apply("entry"), Expr() if array := self._array(pattern, term, found):
                yield {**found, **array}
            case t.Apply("entry", (t.Var(name), index)), Expr() if _is_written_out(found.get(name)):
                vector = cast(t.Binder, found[name])
                function = Lambda("·", (vector.index,), vector.body)
                inner = replace(self, unknowns={*self.unknowns, "·()"})
                for more in inner._function(
                    t.Call("·", (index,)), term, {**found, "·()": function}
                ):
                    yield {key: each for key, each in more.items() if key != "·()"}
            case t.Op("+" | "-" | "*" | "/" | "neg"), Expr():
                yield from self._arithmetic(pattern, term, found)
            case t.Compare(relation, left, right), t.Compare():
                if relation == term.relation or relation == term.relation + "=":
                    yield from self.each([(left, term.left), (right, term.right)], found)
                if relation in (t.MIRRORED[term.relation], t.MIRRORED[term.relation] + "="):
                    yield from self.each([(left, term.right), (right, term.left)], found)
            case _ if type(pattern) is type(term):
                yield from self._alike(pattern, term, found)

    def each(self, pairs: list[tuple[Node, Node]], found: Binding) -> Iterator[Binding]:
        if not pairs:
            yield found
            return
        # Arithmetic on several unknowns is easier once the other parts have settled some.
        first = min(pairs, key=lambda pair: isinstance(pair[0], t.Op) and pair[0].name in "+-*/")
        rest = list(pairs)
        rest.remove(first)
        for more in self.match(*first, found):
            yield from self.each(rest, more)

    def _alike(self, pattern: Node, term: Node, found: Binding) -> Iterator[Binding]:
        if any(getattr(pattern, key, 0) != getattr(term, key, 0) for key in ("name", "kind")):
            return
        inner = self
        if isinstance(pattern, t.Big | t.Binder) and isinstance(term, t.Big | t.Binder):
            name = f"§{len(self.bound)}"
            ends = (term.low, term.high) if isinstance(term, t.Big) else (ONE, *term.args)[-2:]
            inner = replace(self, bound={**self.bound, name: ends[-1] if ends[0] == ONE else None})
            pattern, term = t.with_index(pattern, name), t.with_index(term, name)
        elif isinstance(pattern, t.ForAll) and isinstance(term, t.ForAll):
            if len(pattern.variables) != len(term.variables):
                return
            names = [f"§{len(self.bound) + k}" for k in range(len(term.variables))]
            pattern, term = (
                t.substitute(
                    x.body, {v.name: t.Var(n) for v, n in zip(x.variables, names, strict=True)}
                )
                for x in (pattern, term)
            )
            sizes = {n: _upper_end(term, n) for n in names}
            yield from replace(self, bound={**self.bound, **sizes}).match(pattern, term, found)
            return
        ours, theirs = list(t.children(pattern)), list(t.children(term))
        if len(ours) == len(theirs):
            yield from inner.each(list(zip(ours, theirs, strict=True)), found)

    def _function(self, pattern: t.Call, term: Expr, found: Binding) -> Iterator[Binding]:
        key, names = f"{pattern.name}()", [getattr(each, "name", "") for each in pattern.args]
        if isinstance(function := found.get(key), Lambda):
            # Its body is in the term's names, which must not be taken for the pattern's.
            marks = {name: t.Var(f"¡{name}") for name in function.free & set(self.unknowns)}
            kept = {mark.name: t.Var(name) for name, mark in marks.items()}
            body = Lambda(function.name, function.parameters, t.substitute(function.body, marks))
            inner = replace(self, unknowns=(set(self.unknowns) - {key}) | set(kept))
            rest = {name: each for name, each in found.items() if name != key}
            for more in inner.match(body(*pattern.args), term, {**rest, **kept}):
                yield {name: x for name, x in more.items() if name not in kept} | {key: function}
        elif set(names) <= set(self.bound) and len(set(names)) == len(names):
            if self._is_closed(term, *names):
                yield {**found, key: _function_of(pattern.name, names, term)}
        elif isinstance(term, t.Call) and len(term.args) >= len(names):
            fresh = [f"§§{k}" for k in range(len(names))]
            same = t.Call(term.name, (*map(t.Var, fresh), *term.args[len(names) :]))
            if self._is_closed(same):
                more = {**found, key: _function_of(pattern.name, fresh, same)}
                yield from self.each(list(zip(pattern.args, term.args, strict=False)), more)

    def _array(self, pattern: Expr, term: Expr, found: Binding) -> Binding | None:
        """For `x[i, j]` with bound indices, the array whose entry is the term."""
        while isinstance(pattern, t.Apply) and pattern.name == "entry":
            pattern, index = pattern.args
            if not (isinstance(index, t.Var) and (size := self.bound.get(index.name))):
                return None
            match term:
                case t.Apply("entry", (row, i)) if i == index and i not in t.walk(row):
                    term = row
                case _:
                    name = t.fresh_name("i", t.free_variables(term))
                    body = t.substitute(term, {index.name: t.Var(name)})
                    term = t.Binder("vec", body, name, (size,), t.TRUE)
        open_ = isinstance(pattern, t.Var) and not self._is_settled(pattern, found)
        return {getattr(pattern, "name", ""): term} if open_ and self._is_closed(term) else None

    def _arithmetic(self, pattern: t.Op, term: Expr, found: Binding) -> Iterator[Binding]:
        settled = [self._is_settled(each, found) for each in pattern.args]
        if pattern.name == "neg":
            yield from self.match(pattern.args[0], normal(-term), found)
            return
        same = isinstance(term, t.Op) and term.name == pattern.name
        if any(settled):  # Solve for the other operand.
            known = bound_in(pattern.args[settled.index(True)], found)
            if same and isinstance(term, t.Op) and term.args[settled.index(True)] == known:
                other = term.args[settled.index(False)]
            else:
                first = {"+": term - known, "-": known - term, "*": term / known, "/": known / term}
                second = first | {"-": term + known, "/": term * known}
                other = normal((first if settled[0] else second)[pattern.name])
                if pattern.name in "*/" and self._divisors(other) - self._divisors(normal(term)):
                    return  # A factor that varies with an index must be there to be taken out.
            yield from self.match(pattern.args[settled.index(False)], other, found)
        elif pattern.name in "+*":
            yield from self._shared(
                list(operands(pattern, pattern.name)), pattern.name, term, found
            )
        elif same:
            yield from self._alike(pattern, term, found)

    def _divisors(self, term: Expr) -> set[Expr]:
        powers = (x.args for x in t.walk(term) if isinstance(x, t.Op) and x.name == "^")
        inverted = (x for x, k in powers if isinstance(k, t.Num) and k.value < 0)
        return {each for each in inverted if not self._is_closed(each)}

    def _shared(
        self, parts: list[Expr], sign: str, term: Expr, found: Binding
    ) -> Iterator[Binding]:
        """Share the term's operands among the pattern's. A plain variable may get none."""
        theirs = list(_signed(term) if sign == "+" else operands(term, sign))
        for owners in islice(product(range(len(parts)), repeat=len(theirs)), MAX_SHARINGS):
            shares = [
                [x for x, k in zip(theirs, owners, strict=True) if k == j]
                for j in range(len(parts))
            ]
            if all(
                share or isinstance(part, t.Var) for part, share in zip(parts, shares, strict=True)
            ):
                joined = (
                    ring.product(s) if sign == "*" else ring.total(s) if s else ZERO for s in shares
                )
                yield from self.each(list(zip(parts, joined, strict=True)), found)


def _is_written_out(array: object) -> bool:
    return isinstance(array, t.Binder) and array.kind == "vec"


def _signed(term: Expr) -> Iterator[Expr]:
    if isinstance(term, t.Op) and term.name in ("+", "-"):
        yield from _signed(term.args[0])
        yield from (each if term.name == "+" else -each for each in _signed(term.args[1]))
    else:
        yield term


def _function_of(name: str, parameters: list[str], body: Expr) -> Lambda:
    plain: list[str] = []
    for _ in parameters:
        plain.append(t.fresh_name("j", t.free_variables(body).union(plain)))
    renamed = dict(zip(parameters, map(t.Var, plain), strict=True))
    return Lambda(name, tuple(plain), t.substitute(body, renamed))


def _upper_end(formula: Node, name: str) -> Expr | None:
    for each in t.conjuncts(formula.premise) if isinstance(formula, t.Implies) else ():
        if isinstance(each, t.Compare) and (each.left, each.relation) == (t.Var(name), "<="):
            return each.right
    return None
