"""From a design's numbers in floats to exact definitions, for every integer index."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, reduce
from operator import add
from typing import Any, cast

import numpy as np

from lzproofs.verify.kernel.functions import ZERO, whole
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import require
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.language.tree import Apply, Call, Expr, Num, Var, compare, op
from lzproofs.verify.refuters.laws.bounds import OMEGA, rewritten
from lzproofs.verify.refuters.laws.floats import Floats
from lzproofs.verify.refuters.laws.outcomes import Cell, Outcomes
from lzproofs.verify.refuters.laws.reading import LAW, Unknown, index_variables
from lzproofs.verify.theories.laws import DRAWS, by_cases

MAX_OUTCOMES = 600  # in the table of one term
TAILS = (
    "repeated",
    "frozen",
    "settled",
    "mean",
    "least",
    "greatest",
    "zero",
    "falling",
    "lower bound",
    "upper bound",
)
"""What a sequence may do beyond the terms that matter. A repeated term makes new draws.

When they have settled, a sequence that recurs is frozen and any other is at its mean.
"""
Witness = tuple[dict[str, Expr], tuple[Lambda, ...]]


def exact(x: Any) -> Expr:
    """The simple fraction or square root that a float stands for, or else a fraction near it."""
    require(np.isfinite(x := float(np.ravel(x)[0])), "a value is not finite")
    for power, limit in ((1, 10**3), (1, 10**5), (2, 10**3), (1, 10**7), (1, 10**9)):
        near = Fraction(x**power).limit_denominator(limit)
        if abs(near - x**power) < 2e-14 * (abs(x**power) + 0.05):
            root = op("sqrt", near)
            return Num(near) if power == 1 else root if x > 0 else -root
    return Num(Fraction(f"{x:.12g}"))


class Witnesses:
    def __init__(self, rounded: Floats) -> None:
        self.plan, self.problem = rounded.plan, rounded.plan.problem
        self.floats = Floats(self.plan, rounded.genes, Outcomes(fine=True))
        unknowns, self.tail = self.problem.unknowns, TAILS[0]
        outer = {(x, i[: len(i) - len(unknowns[x].shape)]) for x, i in rounded.used}
        self.used = {name: sorted(i for x, i in outer if x == name) for name in unknowns}
        firsts = [i[0] for _, i in outer if i]
        self.first, self.last = min([1, *firsts]), max([1, *firsts])
        bounds = ((name, x[2]) for (name, _), xs in self.plan.bounds.items() for x in xs)
        self.recursive = {x for x, y in bounds if any(c.name == x for c in self.problem.calls(y))}
        self.term, self.bodies = cache(self._term), dict[str, Expr]()

    def __iter__(self) -> Iterator[Witness]:
        """One for each different way to go on beyond the terms that matter."""
        seen = set[tuple[Lambda, ...]]()
        likely: tuple[str, ...] = ("settled", "frozen") if self.recursive else ()
        likely += ("least", "greatest") if self.plan.design.coupling == "disjoint" else ()
        for self.tail in dict.fromkeys(likely + TAILS):
            self.bodies = {}
            if (functions := tuple(map(self._function, self.problem.meant.sequences))) not in seen:
                seen.add(functions)
                names = (each.name for each in self.problem.meant.variables)
                yield {x: DRAWS if x == LAW else self.body(x) for x in names}, functions

    def _function(self, sequence: Sequence) -> Lambda:
        indices = index_variables(sequence.arity - sequence.reals)
        name, kind = sequence.name, self.problem.kind(sequence.name)
        if name in self.problem.unknowns:
            body = self.body(name)
        elif kind == "filtration":
            body = Apply("past", (*indices, OMEGA))
        elif kind == "others":
            member = self.problem.as_calls(self.problem.sorts[name].arguments[0])
            call = next(x for x in self.problem.calls(member) if self.problem.is_random(x))
            unknown = self.problem.unknowns[call.name]
            cell = Apply("others", (*self.plan.cell(unknown), OMEGA))
            body = t.substitute(
                cell, {i.name: x for i, x in zip(unknown.indices, call.args, strict=False)}
            )
            bound = sorted(t.free_variables(member) - {OMEGA.name})
            body = self.inlined(t.substitute(body, dict(zip(bound, indices, strict=True))))
        elif kind == "given":
            terms = cast(Apply, self.problem.conditions(name)(*indices, OMEGA)).args
            # With such weights, different values of the terms are all but sure to differ in sum.
            weighted = (x * 1009**k if k else x for k, x in enumerate(terms))
            label = self.inlined(self.problem.as_calls(reduce(add, weighted)))
            body = t.Binder("given", label, OMEGA.name, (label,), t.TRUE)
        else:
            return self.plan.definitions[name]
        body = t.If(t.all_of(map(whole, indices)), body, t.UNDEFINED) if indices else body
        return Lambda(name, tuple(x.name for x in (*indices, *[OMEGA] * sequence.reals)), body)

    def inlined(self, term: Expr) -> Expr:
        def written_out(node: t.Node) -> Expr | None:
            match node:
                case t.If(_, then, t.UNDEFINED):
                    return self.inlined(then)
                case Call(name, args) if unknown := self.problem.unknowns.get(name):
                    args, count = tuple(map(self.inlined, args)), unknown.count - len(unknown.shape)
                    names = [each.name for each in (*unknown.indices[:count], OMEGA)]
                    there = dict(zip(names, args[: count + unknown.random], strict=False))
                    entries = args[count : unknown.count]
                    found = t.substitute(self.body(name), there)
                    return reduce(lambda x, i: Apply("entry", (x, i)), entries, found)
                case Call(name, args) if (
                    self.plan.definitions[name] not in self.problem.definitions
                ):
                    return self.plan.definitions[name](*map(self.inlined, args))
            return None

        return rewritten(term, written_out)

    def body(self, name: str) -> Expr:
        if name not in self.bodies:
            self.bodies[name] = self._body(self.problem.unknowns[name])
        return self.bodies[name]

    def _body(self, unknown: Unknown) -> Expr:
        indices = unknown.indices[: unknown.count - len(unknown.shape)]
        if unknown.law:
            row, column = self.plan.cell(unknown)
            return Apply(
                "draw", (self.inlined(unknown.law), row, self._column(unknown, column), OMEGA)
            )
        equations = self._bounds(unknown, None, "=")
        if (always := [x for where, x in equations if where is t.TRUE]) and not unknown.shape:
            return always[0]
        if len(indices) != 1:
            used = self.used[unknown.name] or [(1,) * len(indices)]
            body = self.term(unknown, used[0])[0]
            for each in used[1:]:
                if (term := self.term(unknown, each)[0]) is not self.term(unknown, used[0])[0]:
                    here = (compare(i, "==", k) for i, k in zip(indices, each, strict=True))
                    body = t.If(t.all_of(here), term, body)
            return body
        if unknown.name in self.plan.alike and (unknown.identical or self.tail == TAILS[0]):
            return self.term(unknown, (1,))[0]
        first = min([1, *(each[0] for each in self.used[unknown.name])])
        window = range(first, self.last + 1)
        terms = [
            self._beyond(unknown, first, False),
            *(self.term(unknown, (i,))[0] for i in window),
        ]
        body = later = self._beyond(unknown, self.last, True)
        for i, term in reversed(list(enumerate(terms, first - 1))):
            body = body if term is later else t.If(compare(indices[0], "<=", i), term, body)
            later = term
        return body

    def _bounds(self, unknown: Unknown, key: Any, side: str) -> list[tuple[t.Formula, Expr]]:
        """The bounds that can be written without the unknown itself, or anything chosen later."""
        rank = self.plan.order.index
        return [
            (where, self.inlined(x))
            for where, relation, x in self.plan.bounds[unknown.name, key]
            if relation[0] in (side, "=")
            and all(rank(each.name) < rank(unknown.name) for each in self.problem.calls(x))
            and not any(isinstance(each, t.Binder) for each in t.walk(x))
        ]

    def _beyond(self, unknown: Unknown, edge: int, above: bool) -> Expr:
        term, values, weights = self.term(unknown, (edge,))
        if unknown.shape:
            return term
        keys = [
            key for name, key in self.plan.bounds if name == unknown.name and key and key[0] == 1
        ]
        means = [x for key in keys for x in self._bounds(unknown, key, "=")]
        stated = self._bounds(unknown, None, "=")
        settled = "frozen" if unknown.name in self.recursive else "mean"
        match settled if self.tail == "settled" else self.tail:
            case "falling" if above and not unknown.random:
                term = term * op("^", 2, edge - unknown.indices[0])
            case "frozen" if above and not unknown.independent:
                term = t.substitute(term, {unknown.indices[0].name: edge})
            case "mean":
                term, stated = exact((values * weights).sum()), stated + means
            case "least" | "greatest":
                term = exact((np.min if self.tail == "least" else np.max)(values[weights > 0]))
            case "zero" if unknown.random or above:
                term = ZERO
            case "lower bound" | "upper bound":
                side = ">" if self.tail == "lower bound" else "<"
                stated += means + self._bounds(unknown, None, side)[::-1]
        there = {unknown.indices[0].name: edge + (2.0 if above else -2.0)}
        fixed = ((where, x) for where, x in stated if t.free_variables(where) <= set(there))
        return next((x for where, x in fixed if self.floats.margin(where, there) > 0), term)

    def _column(self, unknown: Unknown, column: Expr) -> Expr:
        """A draw that is known at time 0 must give way to earlier ones at earlier times."""
        early = column is ZERO and unknown.count and self.problem.filtered
        return op("min", unknown.indices[0], 0) if early else column

    def _term(self, unknown: Unknown, index: tuple[int, ...]) -> tuple[Expr, Any, Any]:
        """One term, with its values and their probabilities in floats."""
        if len(index) < unknown.count:
            size = self.floats.of(
                self.problem.as_calls(unknown.shape[len(index) - unknown.count]), {}
            )
            entries = [self.term(unknown, (*index, k + 1))[0] for k in range(int(np.max(size)))]
            place = Var(f"k{len(index)}")
            return (
                t.Binder("vec", by_cases(place, entries), place.name, (exact(size),), t.TRUE),
                0,
                0,
            )
        arguments, outcomes = [float(each) for each in index], self.floats.outcomes
        if not unknown.random:
            value = np.ravel(self.floats.call(unknown.name, arguments))
            return exact(value), value, np.ones(1)
        node = Call(unknown.name, tuple(map(t.expression, index)))
        outcome, values = outcomes.over(
            node, {}, ("draws",), lambda w: self.floats.call(unknown.name, [*arguments, w])
        )
        cells, values = list(outcome.places), outcome.table(values).ravel()
        counts = [len(outcomes.marginal(each).masses) for each in cells]
        require(len(values) == np.prod(counts) <= MAX_OUTCOMES, "the table is too large")

        def tree(cells: list[Cell], table: Any) -> Expr:
            if not cells:
                return exact(table)
            draw, kept = self._draw(unknown, index, cells[0])
            branches = [tree(cells[1:], table[each]) for each in kept]
            found = usual = Counter(branches).most_common(1)[0][0]
            for place, branch in enumerate(branches, 1):
                found = (
                    found if branch is usual else t.If(compare(draw, "==", place), branch, found)
                )
            return found

        return tree(cells, values.reshape(counts)), values, np.ravel(outcome.weights)

    def _draw(self, unknown: Unknown, index: tuple[int, ...], cell: Cell) -> tuple[Expr, Any]:
        """A draw whose values count from 1, and the places in floats that they stand for."""
        marginal, (row, column) = self.floats.outcomes.marginal(cell), map(exact, cell)
        kept = np.flatnonzero(marginal.masses[:, 0] > 1e-14)
        if marginal.name != "cells":
            require(marginal.name == "Binomial", "a term depends on a draw with too many values")
            law, values = self.floats.outcomes.laws[cell]
            law = t.substitute(law, {k: exact(x) for k, x in values.items() if type(x) is float})
            return Apply("draw", (self.inlined(law), row, column, OMEGA)) + int(1 - kept[0]), kept
        found = (exact(each) for each in marginal.masses[kept[:-1], 0])
        masses = [x.value if isinstance(x, Num) else Fraction(1, 2) for x in found]
        rows = enumerate([*masses, 1 - sum(masses, Fraction(0))], 1)
        law = Apply("table", tuple(t.expression(x) for each in rows for x in each))
        there = {i.name: k for i, k in zip(unknown.indices, index, strict=True)}
        own = cell == tuple(constant_value(t.substitute(x, there)) for x in self.plan.cell(unknown))
        own &= self.plan.cell(unknown)[1] is not ZERO
        row, column = self.plan.cell(unknown) if own else (row, self._column(unknown, column))
        return Apply("draw", (law, row, column, OMEGA)), kept
