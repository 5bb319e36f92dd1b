"""From a claim and its `where` lines, in any order, to a `Statement`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Clause, Function, join, well_founded, write_out
from lzproofs.verify.language.grammar import ORDERS, SYNONYMS, Names, Reader
from lzproofs.verify.language.limits import MAX_LINES, check_constants, check_size
from lzproofs.verify.language.statement import Definition, Hint, Limit, Sequence, Statement
from lzproofs.verify.language.tokens import tokenize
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
    "root(x, n) = x^(1/n) if x >= 0 else -(-x)^(1/n) if n == 2*floor(n/2) + 1 else x^(1/n)",
    "pow(x, y) = x^y",
    "sign(x) = 1 if x > 0 else -1 if x < 0 else 0",
    "mod(x, y) = x - y*floor(x/y)",
)
BUILT_IN = (*t.FUNCTIONS, *(x.partition("(")[0] for x in DERIVED), *SYNONYMS)


@cache
def derived_functions() -> dict[str, Function]:
    """The functions that are defined from the primitive ones."""
    readers = {line.partition("(")[0]: Reader(line, Names()) for line in DERIVED}
    return {name: join(name, [clauses.clause(reader)], set()) for name, reader in readers.items()}


def parse(claim: str, where: Iterable[str] = ()) -> Statement:
    """Read a claim. Anything wrong with the text raises an `InputError` that names its place."""
    texts = [where] if isinstance(where, str) else list(where)
    if not all(isinstance(text, str) for text in (claim, *texts)):
        raise InputError("a claim and each of its where lines must be text")
    lines = [line for text in texts for line in re.split(r"(?<!\\);", text) if line.strip()]
    if len(lines) > MAX_LINES:
        raise InputError(f"a claim may have at most {MAX_LINES} where lines")
    return _Builder(claim, lines).statement(claim)


class _Builder:
    """Collects the names in one pass over the lines, and reads their formulas in a second."""

    def __init__(self, claim: str, lines: list[str]) -> None:
        self.scope = Names([], {name: len(each[0]) for name, each in derived_functions().items()})
        self.variables: dict[str, t.Variable] = {}
        self.sequences: dict[str, Sequence] = {}
        self.equations: dict[str, list[str]] = {}  # by the name that they define
        self.lines: dict[str, list[str]] = defaultdict(list)
        self.functions = dict(derived_functions())
        self.written: list[tuple[t.Call, Expr]] = []
        self.declarations = [line for line in lines if self._declare(line)]
        self.declared, self.scope.variables = set(self.variables), list(self.variables)
        self.scope.reals = {name for name, each in self.variables.items() if not each.integer}
        for reader in (Reader(line, self.scope) for line in lines):
            if reader.peek(1).text == "->":
                self.lines["limit"].append(reader.line)
                name = reader.resolved(reader.name())
                self.variables.setdefault(name, t.Variable(name))
                self.scope.variables = list(self.variables)
        for line in lines:
            if line not in self.declarations + self.lines["limit"]:
                self.lines[self._classify(line)].append(line)
        for name, equations in self.equations.items():
            self._define(name, equations)
        uses = Counter(w for line in (claim, *lines) for w in {x.text for x in tokenize(line)})
        self.scope.shared = {name for name in self.variables if uses[name] > 2} | {*self.equations}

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
        texts, sign = [token.text for token in reader.tokens], reader.find("==", ":=")
        if texts[0] in HINTS and texts[1] == ":":
            return "hint"
        if reader.next.kind != "name" or texts[sign] == "":
            return "hypothesis"
        name = reader.resolved(reader.name())
        name = texts[0] if name in texts else name  # as in ℓ = 2*l
        known = name in (*BUILT_IN, "sum", "prod", "not", *self.variables, *self.sequences)
        if texts[sign] == ":=" and known:
            raise reader.error(f"{name} already has a meaning", reader.tokens[0])
        head = [position for position in reader.level() if position < sign]
        if known or (head and (head != [1] or texts[1] not in ("(", "["))):
            return "hypothesis"
        if texts[sign] != ":=":
            stem, _, index = name.partition("_")
            sequence = reader.resolved(stem or name) in self.sequences
            indexed = not re.fullmatch("[a-zA-Z]{2,}", index) or index in self.variables
            if index and (indexed or "for" in texts) and sequence:  # p_1 = 0
                return "hypothesis"
            if name.lower() in BUILT_IN and head and texts[2] in self.variables:  # Abs(x) == 1
                if _sign(reader) == "=":
                    raise reader.error(f"ambiguous: define {name} with :=, and assume with ==")
                return "hypothesis"
            if not head and set(name) <= self.variables.keys():
                advice = f"write {'*'.join(name)} for a product, or := to define {name}"
                raise reader.error(f"ambiguous: {advice}", reader.tokens[0])
        self.scope.functions.setdefault(name, 0)
        self.equations.setdefault(name, []).append(line)
        return "equation"

    def _define(self, name: str, lines: list[str]) -> None:
        """Beside a whole definition written with = or :=, a line with == is a hypothesis."""
        readers = [Reader(line, self.scope) for line in lines]
        general = ends = False
        for reader in (own := [each for each in readers if _sign(each) != "=="]):
            head, body = reader.tokens[1 : (sign := reader.find("==", ":="))], reader.tokens[sign:]
            general |= not head or any(token.kind == "name" for token in head)
            ends |= all(x.text != name for x in body) or any(x.text == "else" for x in body)
        own = own if general and ends else readers
        self.lines["hypothesis"] += [each.line for each in readers if each not in own]
        self.equations[name], self.scope.indices[name] = [each.line for each in own], set()
        for reader in own:
            reader.name()
            arity = len(patterns := clauses.patterns(reader))
            if reader is not own[0] and self.scope.functions[name] != arity:
                raise reader.error(f"{name} has {self.scope.functions[name]} argument(s) elsewhere")
            self.scope.functions[name] = arity
            self.scope.indices[name] |= {at for at, each in enumerate(patterns) if all(each)}

    def _readers(self, lines: list[str]) -> Iterable[Reader]:
        for line in lines:
            yield (reader := Reader(line, self.scope))
            reader.finish()

    def statement(self, claim: str) -> Statement:
        given = [each for reader in self._readers(self.declarations) for each in _bounds(reader)]
        for reader in self._readers(self.lines["hypothesis"]):
            given.append(clauses.for_all(*clauses.quantified(reader)))
        limits = [clauses.limit(reader) for reader in self._readers(self.lines["limit"])]
        if len(limits) > 1:
            raise InputError("only one variable may tend to a limit")
        reader = Reader(claim, self.scope)
        bound, ranges, goal = clauses.quantified(reader, set(() if limits else self.variables))
        reader.finish()
        check_size(clauses.for_all(bound, ranges, goal))
        goal = _with_orders(goal, set(ORDERS) - self.scope.functions.keys())
        for each in bound:
            clash = each.name in self.variables and (limits or each != self.variables[each.name])
            if clash or self.scope.functions.get(each.name) == 0:
                raise InputError(f"{each.name} is declared twice")
        if any(isinstance(node, t.Order) for node in t.walk(goal)):
            if not limits:
                raise InputError("O, o, Omega and Theta need a limit: add a line such as 'T -> oo'")
            if bound:
                advice = "declare it in a where line to hold it fixed, or give an explicit constant"
                raise InputError(f"ambiguous: may the constant depend on {bound[0].name}? {advice}")
        if limits:  # The `for` stays inside the limit: one threshold must serve its whole range.
            goal = clauses.for_all(bound, ranges, goal)
            moving = t.all_of(x for x in given if isinstance(x, t.Compare) and x.relation == "==")
            for name in sorted(t.free_variables(goal) - t.free_variables(moving)):
                _check_reach([limits[0].variable], t.Var(name), {})
        else:  # It declares more variables.
            _check_reach([each.name for each in bound], goal, {})
            self.variables |= {each.name: each for each in bound}
            self.scope.variables, given = list(self.variables), given + ranges
        definitions = self._definitions()  # Last, so that no parameter shares a variable's name.
        return Statement(
            claim=self._plain(goal),
            variables=tuple(self.variables.values()),
            hypotheses=t.conjuncts(t.And(tuple(map(self._plain, given)))),
            limit=self._plain_limit(limits[0]) if limits else None,
            definitions=definitions,
            sequences=tuple(self.sequences.values()),
            hints=tuple(map(self._hint, self._readers(self.lines["hint"]))),
            written=goal,
            written_hypotheses=t.conjuncts(t.And(tuple(given))),
            written_definitions=tuple(self.written),
        )

    def _clauses(self, name: str) -> list[Clause]:
        """A value such as `S(3) = 1`, after a formula for all of S, may well be a hypothesis."""
        lines = self.equations[name]
        found = [clauses.clause(reader) for reader in self._readers(lines)]
        for each in found:
            check_size(t.If(each.condition, each.body, t.UNDEFINED))
        calls = {x.name for each in found for x in t.walk(each.body) if isinstance(x, t.Call)}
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
            for at, reader in enumerate(Reader(line, self.scope) for line in lines):
                late = at > rules[-1] or (_sign(reader) == "==" and name not in calls)
                if fixed[at] and late and _sign(reader) != ":=":
                    raise reader.error(f"ambiguous: define {name} with :=, and assume with ==")
        return found

    def _definitions(self) -> tuple[Definition, ...]:
        found = {name: self._clauses(name) for name in self.equations}
        joined = {name: join(name, each, {*self.variables, *found}) for name, each in found.items()}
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
            for each in found[name]:
                _check_reach([x for x, _ in each.patterns if x], each.body, self.functions)
            if name in calls[name]:
                body = self._plain(_apart(body, {*parameters, *self.variables}))
                recursive.append(well_founded(name, (parameters, body)))
            else:
                check_size(body)
                body = _apart(body, self.variables.keys())
                self.functions[name] = parameters, write_out(body, self.functions)
        return tuple(recursive)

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
        return Hint(kind, self._plain(clauses.for_all(*clauses.quantified(reader))))

    def _plain_limit(self, limit: Limit) -> Limit:
        infinite = limit.target in (t.INFINITY, -t.INFINITY)
        target = limit.target if infinite else self._plain(limit.target)
        if limit.variable in t.free_variables(target):
            raise InputError(f"the limit of {limit.variable} cannot depend on {limit.variable}")
        return Limit(limit.variable, target, limit.side, limit.variable in self.declared)

    def _plain(self, node: N) -> N:
        """With definitions written out and ranges made whole, once within the limits."""
        check_size(node)
        _check_reach([], node, self.functions)
        node = write_out(_apart(node, self.variables.keys()), self.functions)
        check_size(node)
        node = _apart(node, self.variables.keys())  # Writing out may have renamed an index.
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


def _sign(reader: Reader) -> str:
    """An equation's `=`, `==` or `:=`, as it was typed."""
    token = reader.tokens[reader.find("==", ":=")]
    return token.text if token.text == ":=" else reader.typed(token)


def _check_reach(bound: list[str], node: Node, functions: Mapping[str, Function]) -> None:
    """Refuse a name that seems to vary with a bound variable and doesn't: `a_i` in a sum over i."""
    if isinstance(node, t.Var | t.Call):
        parameters, body = functions.get(node.name, ((), t.E))
        seeming = t.free_variables(body) - set(parameters)
        if isinstance(node, t.Var):
            subscript = "" if node.name in bound else node.name.partition("_")[2]
            letters = subscript if set(subscript) <= set(bound) else ""  # a_ij, but not R_max
            seeming = frozenset([*re.findall(r"\w+'*", subscript), *letters])
        for index in sorted(seeming.intersection(bound)):
            advice = f"make it a function or a sequence of {index}, or rename this {index}"
            raise InputError(f"ambiguous: {node.name} does not vary with {index} here, so {advice}")
    if isinstance(node, t.ForAll):
        bound = [*bound, *(each.name for each in node.variables)]
    for position, child in enumerate(t.children(node)):
        inner = [node.index] if isinstance(node, t.Big) and position == 0 else []
        _check_reach(bound + inner, child, functions)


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
    if reader.tokens[reader.find(":")].text and reader.next.text in (",", "and"):
        raise reader.error("put ; between two declarations")
    if reader.separator() or reader.accept("with"):
        every = dict.fromkeys(index for _, indices in heads for index in indices)
        reader.variables = [*declared, *every]
        bound = [t.Variable(index, integer=True) for index in every]
        found.append(clauses.for_all(bound, [], reader.formula()))
    return found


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
