"""From a claim and its `where` lines, in any order, to a `Statement`."""

from collections.abc import Iterable, Set
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Clause, Function, join, well_founded, write_out
from lzproofs.verify.language.grammar import ORDERS, SYNONYMS, Reader, Scope
from lzproofs.verify.language.limits import MAX_LINES, check_constants, check_size
from lzproofs.verify.language.statement import Definition, Hint, Limit, Sequence, Statement
from lzproofs.verify.language.tree import Expr, Formula, N, Node

HINTS = ("invariant", "induction", "lemma", "substitute", "split")
DERIVED = (
    "log2(x) = log(x)/log(2)",
    "log10(x) = log(x)/log(10)",
    "log1p(x) = log(1 + x)",
    "expm1(x) = exp(x) - 1",
    "sinh(x) = (exp(x) - exp(-x))/2",
    "cosh(x) = (exp(x) + exp(-x))/2",
    "tanh(x) = (exp(2*x) - 1)/(exp(2*x) + 1)",
    "asinh(x) = log(x + sqrt(x^2 + 1))",
    "acosh(x) = log(x + sqrt(x^2 - 1))",
    "atanh(x) = log((1 + x)/(1 - x))/2",
    "tan(x) = sin(x)/cos(x)",
    "asin(x) = 2*atan(x/(1 + sqrt(1 - x^2)))",
    "acos(x) = pi/2 - 2*atan(x/(1 + sqrt(1 - x^2)))",
    "cbrt(x) = x^(1/3) if x >= 0 else -(-x)^(1/3)",
    "root(x, n) = x^(1/n)",
    "pow(x, y) = x^y",
    "sign(x) = 1 if x > 0 else -1 if x < 0 else 0",
    "mod(x, y) = x - y*floor(x/y)",
)


@cache
def _derived() -> dict[str, Function]:
    """The functions that are defined from the primitive ones."""
    names = (line.partition("(")[0] for line in DERIVED)
    return {
        name: join(name, [clauses.clause(Reader(line, Scope()))], set())
        for name, line in zip(names, DERIVED, strict=True)
    }


def parse(claim: str, where: Iterable[str] = ()) -> Statement:
    """Read a claim. Anything wrong with the text raises an `InputError` that names its place."""
    texts = [where] if isinstance(where, str) else list(where)
    if not all(isinstance(text, str) for text in (claim, *texts)):
        raise InputError("a claim and each of its where lines must be text")
    lines = [line for text in texts for line in text.split(";") if line.strip()]
    if len(lines) > MAX_LINES:
        raise InputError(f"a claim may have at most {MAX_LINES} where lines")
    return _Builder(lines).statement(claim)


class _Builder:
    """Collects the names in one pass over the lines, and reads their formulas in a second."""

    def __init__(self, lines: list[str]) -> None:
        self.scope = Scope([], {name: len(each[0]) for name, each in _derived().items()})
        self.variables: dict[str, t.Variable] = {}
        self.sequences: dict[str, Sequence] = {}
        self.clauses: dict[str, list[Clause]] = {}
        self.lines: dict[str, list[str]] = {}
        self.functions = dict(_derived())
        self.written: list[tuple[t.Call, Expr]] = []
        declarations = [line for line in lines if self._declare(line)]
        self.lines["declaration"], self.declared = declarations, set(self.variables)
        for line in lines:
            if line not in declarations:
                self.lines.setdefault(self._classify(line), []).append(line)
        self.scope.variables = list(self.variables)

    def _declare(self, line: str) -> bool:
        reader = Reader(line, self.scope)
        mark = reader.find(":", "in")
        after = reader.tokens[min(mark + 1, len(reader.tokens) - 1)].text.lower()
        if reader.find("for", "forall") < mark or reader.tokens[mark].kind == "end":
            return False
        typed = after in (*clauses.TYPES, *clauses.SIGNS)
        if not typed and (reader.tokens[mark].text == "in" or reader.next.text in HINTS):
            return False
        heads = clauses.heads(reader)
        reader.expect(":", "in")
        integer, _ = clauses.number_type(reader)
        for name, indices in heads:
            if name in self.variables or name in self.sequences:
                raise reader.error(f"{name} is declared twice", reader.tokens[0])
            if indices:
                self.sequences[name] = Sequence(name, len(indices), integer)
                self.scope.functions[name] = len(indices)
                self.scope.indices[name] = set(range(len(indices)))
                self.functions.pop(name, None)
            else:
                self.variables[name] = t.Variable(name, integer)
        return True

    def _classify(self, line: str) -> str:
        reader = Reader(line, self.scope)
        first, second = reader.next.text, reader.peek(1).text
        if first in HINTS and second == ":":
            return "hint"
        if second == "->":
            self.variables.setdefault(first, t.Variable(reader.name()))
            return "limit"
        sign = reader.find("==", ":=")
        builtin = first in (*t.FUNCTIONS, *_derived(), *SYNONYMS, "sum", "prod", "not")
        known = builtin or first in self.variables or first in self.sequences
        if reader.tokens[sign].text == ":=" and known:
            raise reader.error(f"{first} already has a meaning")
        if known or reader.next.kind != "name" or reader.tokens[sign].kind == "end":
            return "hypothesis"
        if second not in ("(", "[", "==", ":="):
            return "hypothesis"
        reader.name()
        arity = len(patterns := clauses.patterns(reader))
        if reader.position != sign:
            return "hypothesis"
        if first in self.clauses and self.scope.functions[first] != arity:
            raise reader.error(f"{first} has {self.scope.functions[first]} argument(s) elsewhere")
        self.scope.functions[first], self.clauses[first] = arity, []
        stepped = (position for position, (name, step) in enumerate(patterns) if name and step)
        self.scope.indices.setdefault(first, set()).update(stepped)
        return "definition"

    def _readers(self, kind: str) -> Iterable[Reader]:
        for line in self.lines.get(kind, []):
            yield (reader := Reader(line, self.scope))
            reader.finish()

    def statement(self, claim: str) -> Statement:
        hypotheses = [each for reader in self._readers("declaration") for each in _bounds(reader)]
        hypotheses += map(clauses.quantified, self._readers("hypothesis"))
        given = tuple(hypotheses)
        limits = [clauses.limit(reader) for reader in self._readers("limit")]
        if len(limits) > 1:
            raise InputError("only one variable may tend to a limit")
        reader = Reader(claim, self.scope)
        written = clauses.quantified(reader)
        reader.finish()
        check_size(written)
        goal = written = _with_orders(written)
        if isinstance(goal, t.ForAll):  # A claim's own `for` declares more variables.
            if twice := [each.name for each in goal.variables if each.name in self.variables]:
                raise InputError(f"{twice[0]} is declared twice")
            self.variables |= {each.name: each for each in goal.variables}
            goal = goal.body
            if isinstance(goal, t.Implies):
                hypotheses.append(goal.premise)
                goal = goal.conclusion
        definitions = self._definitions()  # Last, so that no parameter shares a variable's name.
        if not limits and any(isinstance(node, t.Order) for node in t.walk(goal)):
            raise InputError("O, o, Omega and Theta need a limit: add a line such as 'T -> oo'")
        return Statement(
            claim=self._plain(goal),
            variables=tuple(self.variables.values()),
            hypotheses=t.conjuncts(t.And(tuple(map(self._plain, hypotheses)))),
            limit=self._plain_limit(limits[0]) if limits else None,
            definitions=definitions,
            sequences=tuple(self.sequences.values()),
            hints=tuple(map(self._hint, self._readers("hint"))),
            written=written,
            written_hypotheses=t.conjuncts(t.And(given)),
            written_definitions=tuple(self.written),
        )

    def _definitions(self) -> tuple[Definition, ...]:
        for reader in self._readers("definition"):
            name, clause = reader.next.text, clauses.clause(reader)
            check_size(t.If(clause.condition, clause.body, t.UNDEFINED))
            self.clauses[name].append(clause)
        joined = {
            name: join(name, each, set(self.variables)) for name, each in self.clauses.items()
        }
        calls = {
            name: {node.name for node in t.walk(body) if isinstance(node, t.Call)} & set(joined)
            for name, (_, body) in joined.items()
        }
        try:
            order = list(TopologicalSorter({n: calls[n] - {n} for n in calls}).static_order())
        except CycleError as cycle:
            names = " and ".join(sorted(set(cycle.args[1])))
            raise InputError(f"{names} are defined by each other, which is not supported") from None
        recursive = []
        for name in order:
            parameters, body = joined[name]
            self.written.append((t.Call(name, tuple(map(t.Var, parameters))), body))
            if name in calls[name]:
                body = self._plain(_apart(body, {*parameters, *self.variables}))
                recursive.append(well_founded(name, (parameters, body)))
            else:
                check_size(body)
                self.functions[name] = parameters, write_out(self._apart(body), self.functions)
        return tuple(recursive)

    def _apart(self, node: N) -> N:
        return _apart(node, set(self.variables))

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
        return Hint(kind, self._plain(clauses.quantified(reader)))

    def _plain_limit(self, limit: Limit) -> Limit:
        infinite = limit.target in (t.INFINITY, -t.INFINITY)
        target = limit.target if infinite else self._plain(limit.target)
        if limit.variable in t.free_variables(target):
            raise InputError(f"the limit of {limit.variable} cannot depend on {limit.variable}")
        return Limit(limit.variable, target, limit.side, limit.variable in self.declared)

    def _plain(self, node: N) -> N:
        """With definitions written out and ranges made whole, once within the limits."""
        check_size(node)
        node = write_out(self._apart(node), self.functions)
        check_size(node)
        node = self._apart(node)  # Writing out may have renamed an index.
        check_constants(node)
        integers = {name for name, each in self.variables.items() if each.integer}
        integers |= {f"{name}()" for name, each in self.sequences.items() if each.integer}
        return self._with_whole_ranges(node, integers)

    def _with_whole_ranges(self, node: N, integers: Set[str]) -> N:
        match node:
            case t.Big(kind, body, index, low, high):
                low = self._whole("ceil", low, integers)
                high = high if high == t.INFINITY else self._whole("floor", high, integers)
                body = self._with_whole_ranges(body, integers | {index})
                return cast(N, t.Big(kind, body, index, low, high))
            case t.ForAll(variables):
                integers = integers | {each.name for each in variables if each.integer}
            case t.Const("oo"):
                raise InputError("oo may only end a range or an interval, or follow '->'")
            case t.Call(name) if name not in self.scope.functions:
                raise InputError(f"{name}(...) may only be the last term of a claim's right side")
        return t.rebuild(node, lambda child: self._with_whole_ranges(child, integers))

    def _whole(self, rounding: str, end: Expr, integers: Set[str]) -> Expr:
        end = self._with_whole_ranges(end, integers)
        return end if t.is_integer(end, integers) else t.op(rounding, end)


def _apart(node: N, taken: Set[str]) -> N:
    """Rename bound variables that hide others, so that no definition's variable is captured."""
    result: Node = node
    if isinstance(node, t.Big):
        index = t.fresh_name(node.index, {*taken, *t.free_variables(node)})
        body = _apart(t.substitute(node.body, {node.index: t.Var(index)}), taken | {index})
        result = t.Big(node.kind, body, index, _apart(node.low, taken), _apart(node.high, taken))
    elif isinstance(node, t.ForAll):
        renamed: dict[str, t.Variable] = {}
        for each in node.variables:
            others = {other.name for other in (*node.variables, *renamed.values()) if other != each}
            renamed[each.name] = t.Variable(t.fresh_name(each.name, taken | others), each.integer)
        formula = t.substitute(node.body, {old: t.Var(new.name) for old, new in renamed.items()})
        names = {each.name for each in renamed.values()}
        result = t.ForAll(tuple(renamed.values()), _apart(formula, taken | names))
    else:
        result = t.rebuild(node, lambda child: _apart(child, taken))
    return cast(N, result)


def _bounds(reader: Reader) -> list[Formula]:
    """What a declaration says of each of its names."""
    heads = clauses.heads(reader)
    reader.expect(":", "in")
    _, sign = clauses.number_type(reader)
    start, declared, found = reader.position, reader.variables, []
    for name, indices in heads:
        reader.position = start
        reader.variables = [*declared, *indices]
        member = t.Call(name, tuple(map(t.Var, indices))) if indices else t.Var(name)
        bound = [t.Variable(index, integer=True) for index in indices]
        found += [clauses.for_all(bound, [], each) for each in clauses.bounds(reader, member, sign)]
    if reader.accept(",", "and", "with"):
        every = dict.fromkeys(index for _, indices in heads for index in indices)
        reader.variables = [*declared, *every]
        bound = [t.Variable(index, integer=True) for index in every]
        found.append(clauses.for_all(bound, [], reader.formula()))
    return found


def _with_orders(formula: Formula) -> Formula:
    """Turn `f = g + O(h)` into `f - g = O(h)`, and `f <= O(h)` into `max(f, 0) = O(h)`."""
    match formula:
        case t.And(parts):
            return t.And(tuple(map(_with_orders, parts)))
        case t.Compare(relation, left, t.Op("+" | "-" as sign, (rest, t.Call(kind) as order))) if (
            kind in ORDERS
        ):
            if sign == "+":
                return _with_orders(t.Compare(relation, left - rest, order))
            return _with_orders(t.Compare(t.MIRRORED[relation], rest - left, order))
        case t.Compare(relation, left, t.Call(kind, (scale,))) if kind in ORDERS:
            if relation == "==":
                return t.Order(kind, left, scale)
            if (relation, kind) in (("<=", "O"), ("<=", "o"), (">=", "Omega"), (">=", "omega")):
                return t.Order(kind, t.op("max", left, 0), scale)
    return formula
