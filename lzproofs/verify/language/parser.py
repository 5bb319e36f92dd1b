"""From a claim and its `where` lines, in any order, to a `Statement`."""

import re
from collections.abc import Iterable, Mapping, Set
from graphlib import CycleError, TopologicalSorter

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.declarations import Declarations, equation_sign
from lzproofs.verify.language.definitions import (
    Clause,
    Function,
    called,
    join,
    well_founded,
    write_out,
)
from lzproofs.verify.language.grammar import ORDERS, Reader
from lzproofs.verify.language.limits import MAX_LINES, check_constants, check_size
from lzproofs.verify.language.scoping import apart, check_reach, with_whole_ranges
from lzproofs.verify.language.statement import Definition, Hint, Limit, Statement
from lzproofs.verify.language.tree import Expr, Formula, N


def parse(claim: str, where: Iterable[str] = (), typed: bool = True) -> Statement:
    """Read a claim. Anything wrong with the text raises an `InputError` that names its place.

    A caller that can evaluate only numbers and sequences refuses the rest with `typed=False`.
    """
    texts = [where] if isinstance(where, str) else list(where)
    if not all(isinstance(text, str) for text in (claim, *texts)):
        raise InputError("a claim and each of its where lines must be text")
    if len(lines := split_lines(texts)) > MAX_LINES:
        raise InputError(f"a claim may have at most {MAX_LINES} where lines")
    try:
        return Builder(claim, lines).statement(claim)
    except InputError:  # A claim about numbers alone keeps its meaning, and loads no more.
        from lzproofs.verify.language.typed.builder import builder_for

        if not typed or not (builder := builder_for([claim, *lines])):
            raise
    return builder(claim, lines).statement(claim)


def split_lines(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in re.split(r"(?<!\\);", text) if line.strip()]


class Builder(Declarations):
    """Reads the formulas of the lines, once their names are known."""

    _clause = staticmethod(clauses.clause)

    def __init__(self, claim: str, lines: list[str]) -> None:
        super().__init__(claim, lines)
        self.written: list[tuple[t.Call, Expr]] = []
        self.recursions: list[Definition] = []

    def statement(self, claim: str) -> Statement:
        given = [x for reader in self._readers(self.declarations) for x in self._bounds(reader)]
        for reader in self._readers(self.lines["hypothesis"]):
            given.append(clauses.for_all(*self._quantified(reader)))
        limits = [clauses.limit(reader) for reader in self._readers(self.lines["limit"])]
        if len(limits) > 1:
            raise InputError("only one variable may tend to a limit")
        reader = self.grammar(claim, self.scope)
        bound, ranges, goal = self._quantified(reader, set(() if limits else self.variables))
        reader.finish()
        check_size(clauses.for_all(bound, ranges, goal))
        goal = _with_orders(goal, set(ORDERS) - self.scope.functions.keys())
        for each in bound:
            clash = each.name in self.variables and (limits or each != self.variables[each.name])
            if clash or self.scope.functions.get(each.name) == 0:
                raise InputError(f"{each.name} is declared twice")
        if any(isinstance(node, t.Order) and node.kind in ORDERS for node in t.walk(goal)):
            if not limits:
                raise InputError("O, o, Omega and Theta need a limit: add a line such as 'T -> oo'")
            if bound:
                advice = "declare it in a where line to hold it fixed, or give an explicit constant"
                raise InputError(f"ambiguous: may the constant depend on {bound[0].name}? {advice}")
        if limits:  # The `for` stays inside the limit: one threshold must serve its whole range.
            goal = clauses.for_all(bound, ranges, goal)
            moving = t.all_of(x for x in given if isinstance(x, t.Compare) and x.relation == "==")
            for name in sorted(t.free_variables(goal) - t.free_variables(moving)):
                check_reach([limits[0].variable], t.Var(name), {})
        else:  # It declares more variables.
            check_reach([each.name for each in bound], goal, {})
            self.variables |= {each.name: each for each in bound}
            self.scope.variables, given = list(self.variables), given + ranges
        self._definitions()  # Last, so that no parameter shares a variable's name.
        return self._statement(goal, given, limits[0] if limits else None)

    def _quantified(
        self, reader: Reader, known: Set[str] = frozenset()
    ) -> tuple[*clauses.Binders, Formula]:
        return clauses.quantified(reader, known)

    def _statement(self, goal: Formula, given: list[Formula], limit: Limit | None) -> Statement:
        return Statement(
            claim=self._plain(goal),
            variables=tuple(self.variables.values()),
            hypotheses=t.conjuncts(t.And(tuple(map(self._plain, given)))),
            limit=limit and self._plain_limit(limit),
            sequences=tuple(self.sequences.values()),
            hints=tuple(map(self._hint, self._readers(self.lines["hint"]))),
            definitions=tuple(self.recursions),
            written=goal,
            written_hypotheses=t.conjuncts(t.And(tuple(given))),
            written_definitions=tuple(self.written),
        )

    def _clauses(self, name: str) -> list[Clause]:
        """A value such as `S(3) = 1`, after a formula for all of S, may well be a hypothesis."""
        lines = self.equations[name]
        found = [self._clause(reader) for reader in self._readers(lines)]
        for each in found:
            check_size(t.If(each.condition, each.body, t.UNDEFINED))
        calls = {name for each in found for name in called(each.body)}
        free, idle = set[str](), set[str]()
        for each in found:
            parameters = {x for x, _ in each.patterns if x}
            used = t.free_variables(each.body) | t.free_variables(each.condition)
            free, idle = free | (used - parameters), idle | (parameters - used)
        for both in sorted(free & idle):  # f(N) = 1, beside f(n) = 0 for n < N
            advice = f"write '{name}(n) = ... if n == {both}' for one value, or rename it"
            raise InputError(f"ambiguous: {both} is also a parameter of {name}, so {advice}")
        unknown = free or calls & self.scope.indices.keys() - {name}
        fixed = [not any(x for x, _ in each.patterns) for each in found]
        rules = [at for at, each in enumerate(found) if not fixed[at] and each.condition == t.TRUE]
        if unknown and rules and (name not in calls or any(fixed[: rules[-1]])):
            for at, reader in enumerate(self.grammar(line, self.scope) for line in lines):
                late = at > rules[-1] or (equation_sign(reader) == "==" and name not in calls)
                if fixed[at] and late and equation_sign(reader) != ":=":
                    raise reader.error(f"ambiguous: define {name} with :=, and assume with ==")
        return found

    def _definitions(self) -> None:
        found = {name: self._clauses(name) for name in self.equations}
        joined = {name: join(name, each, {*self.variables, *found}) for name, each in found.items()}
        calls = {name: called(body) & set(joined) for name, (_, body) in joined.items()}
        try:
            order = list(TopologicalSorter({n: calls[n] - {n} for n in calls}).static_order())
        except CycleError as cycle:
            names = " and ".join(sorted(set(cycle.args[1])))
            raise InputError(f"{names} are defined by each other, which is not supported") from None
        for name in order:
            parameters, body = joined[name]
            self.written.append((t.Call(name, tuple(map(t.Var, parameters))), body))
            for each in found[name]:
                check_reach([x for x, _ in each.patterns if x], each.body, self.functions)
            if name in calls[name]:
                self._recursion(name, parameters, apart(body, {*parameters, *self.variables}))
            else:
                check_size(body)
                body = apart(body, self.variables.keys())
                self.functions[name] = parameters, write_out(body, self.functions)

    def _recursion(self, name: str, parameters: tuple[str, ...], body: Expr) -> None:
        self.recursions.append(well_founded(name, (parameters, self._plain(body))))

    def _hint(self, reader: Reader) -> Hint:
        kind, _ = reader.name(), reader.expect(":")
        if kind == "induction":
            start, variable = reader.next, reader.arithmetic()
            if not (isinstance(variable, t.Var) and self.variables[variable.name].integer):
                raise reader.error("induction needs an integer variable", start)
            return Hint(kind, variable)
        if kind == "substitute":
            if reader.next.text in self.variables:
                raise reader.error("name a new variable, as in 'substitute: u = sqrt(x)'")
            name, _ = reader.name(), reader.expect("==", ":=")
            return Hint(kind, t.compare(t.Var(name), "==", self._plain(reader.expression())))
        return Hint(kind, self._plain(clauses.for_all(*self._quantified(reader))))

    def _plain_limit(self, limit: Limit) -> Limit:
        infinite = limit.target in (t.INFINITY, -t.INFINITY)
        target = limit.target if infinite else self._plain(limit.target)
        if limit.variable in t.free_variables(target):
            raise InputError(f"the limit of {limit.variable} cannot depend on {limit.variable}")
        return Limit(limit.variable, target, limit.side, limit.variable in self.declared)

    def _plain(self, node: N) -> N:
        """With definitions written out and ranges made whole, once within the limits."""
        return self._finished(self._written_out(node, self.functions))

    def _written_out(self, node: N, defined: Mapping[str, Function]) -> N:
        check_size(node)
        check_reach([], node, defined)
        node = write_out(apart(node, self.variables.keys()), self.functions)
        check_size(node)
        return apart(node, self.variables.keys())  # Writing out may have renamed an index.

    def _finished(self, node: N) -> N:
        check_constants(node)
        node = with_whole_ranges(node, self.integers)
        for each in t.walk(node):
            if isinstance(each, t.Call) and each.name in ORDERS - self.scope.functions.keys():
                place = "the last term of a claim's right side"
                raise InputError(f"{each.name}(...) may only be {place}")
        return node

    @property
    def integers(self) -> frozenset[str]:
        return Statement(
            t.TRUE, (*self.variables.values(),), sequences=(*self.sequences.values(),)
        ).integers


def _with_orders(formula: Formula, orders: Set[str]) -> Formula:
    """Turn `f = g + O(h)` into `f - g = O(h)`, and `f <= O(h)` into `max(f, 0) = O(h)`."""
    match formula:
        case t.And(parts):
            return t.And(tuple(_with_orders(part, orders) for part in parts))
        case t.Compare(relation, left, t.Op("+" | "-" as sign, (rest, t.Call(kind) as order))) if (
            kind in orders
        ):
            if sign == "+":
                return _with_orders(t.Compare(relation, left - rest, order), orders)
            relation = t.MIRRORED[relation]
            signed = relation == "==" and kind not in ("O", "o")  # 1 - Omega(1) is below 1.
            gap = t.op("max", rest - left, 0) if signed else rest - left
            return _with_orders(t.Compare(relation, gap, order), orders)
        case t.Compare(relation, left, t.Call(kind, (scale,))) if kind in orders:
            if relation == "==":
                return t.Order(kind, left, scale)
            if (relation, kind) in (("<=", "O"), ("<=", "o"), (">=", "Omega"), (">=", "omega")):
                return t.Order(kind, t.op("max", left, 0), scale)
    return formula
