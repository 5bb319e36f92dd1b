"""From a typed claim and its `where` lines to a `Statement`."""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Clause, Function, called, well_founded, write_out
from lzproofs.verify.language.grammar import ORDERS, Reader
from lzproofs.verify.language.limits import check_size
from lzproofs.verify.language.parser import Builder
from lzproofs.verify.language.scoping import apart
from lzproofs.verify.language.statement import Hint, Limit, Sort, Statement
from lzproofs.verify.language.tokens import tokenize
from lzproofs.verify.language.tree import Expr, Formula, N, Node
from lzproofs.verify.language.typed import backward, forms
from lzproofs.verify.language.typed.context import Context
from lzproofs.verify.language.typed.equations import check_definitions, defines
from lzproofs.verify.language.typed.forms import Shape
from lzproofs.verify.language.typed.lowering import Lowering
from lzproofs.verify.language.typed.reader import GROWTH, SOFT_O, WORDS, TypedReader
from lzproofs.verify.language.typed.shapes import ShapeError, Typed, check


def builder_for(lines: list[str]) -> "type[TypedBuilder] | None":
    """The builder of these lines, unless none of them uses the typed language."""
    text = "\n".join(" ".join(token.text for token in tokenize(line)) for line in lines)
    if re.search(r"(: random|: filtration|(?<!\S)~|(?<!\S)Pr \[)(?!\S)", text):
        from lzproofs.verify.language.typed.randomness import ChanceBuilder

        return ChanceBuilder
    heads = {*WORDS, *SOFT_O, *forms.RANKS, *forms.types(), *forms.heads()} - {*t.FUNCTIONS}
    marks = [*(f"{each} (" for each in heads if each.isidentifier()), *GROWTH]
    marks += ["for some", ": function", "use :"]
    typed = re.search(rf"(?<!\S)({'|'.join(map(re.escape, marks))})(?!\S)", text)
    listed, rises = r"(==|:=) \[", r"^(?P<f>\S+) \([^=\n]*=.* (?P=f) \( [^()]*\+ \d"
    return TypedBuilder if typed or re.search(f"{listed}|{rises}", text, re.MULTILINE) else None


class TypedBuilder(Builder):
    """Definitions that don't recur are written out before any shape is checked."""

    grammar: type[TypedReader] = TypedReader
    lowerer = Lowering
    hints = (*Builder.hints, "use")
    guards = True
    implicit: tuple[str, ...] = ()  # variables that lowering adds, and a recursion must be passed

    def __init__(self, claim: str, lines: list[str]) -> None:
        self.texts = lines
        super().__init__(claim, lines)
        self.derived, self.functions = self.functions, {}
        self.recursive: dict[str, Function] = {}  # as they were written
        self.signatures: dict[str, tuple[list[Shape], Shape, tuple[str, ...]]] = {}
        self.sorts: dict[str, Sort] = {}
        self.context, self.calls = Context(), dict[str, Callable[..., Typed]]()
        self.lowering = self.lowerer(self.guards, self.derived, self.calls)
        self.rising: dict[str, backward.Rising] = {}
        for name in self.equations:  # If V(t) sums up to t, a `for` takes t to be an integer.
            found = [(x, clauses.clause(x)) for x in self._readers(self.equations[name])]
            if up := backward.rising(name, [x for _, x in found]):
                self.rising[name] = up
                self.scope.indices[name].add(up[0])
            for reader, clause in found:
                for at, (each, _) in enumerate(clause.patterns):
                    counted = _counts_down(name, at, clause, [x for _, x in found])
                    if each and (counted or clauses.is_index(each, clause.body, reader)):
                        self.scope.indices[name].add(at)

    def _heads(self, reader: Reader) -> list[clauses.Head]:
        heads = super()._heads(reader)
        if reader.next.text != "function":
            return heads
        taken = {token.text for token in reader.tokens}
        return [(name, indices or (t.fresh_name("x", taken),)) for name, indices in heads]

    def _declare(self, line: str) -> bool:
        if not super()._declare(line):
            return False
        heads = self._heads(reader := self.grammar(line, self.scope))
        for name, indices in heads if reader.next.text == "function" else ():
            self.sequences[name] = replace(self.sequences[name], reals=len(indices))
            self.scope.indices[name] = set()
        return True

    def _classify(self, line: str) -> str:
        """`norm(x) == 1` is a hypothesis, unless some line gives the name a meaning of its own."""
        name = tokenize(line)[0].text
        taken = name in (*WORDS, *forms.heads()) and name not in (*self.variables, *self.sequences)
        names = {*self.variables, *self.sequences, *(tokenize(x)[0].text for x in self.texts)} - {
            ""
        }
        readers = (self.grammar(each, self.scope) for each in self.texts)
        if taken and not any(defines(each, name, names, self._numbers()) for each in readers):
            return "hypothesis"
        return super()._classify(line)

    def _numbers(self) -> set[str]:
        """The declared names that are real or whole numbers."""
        readers = (self.grammar(line, self.scope) for line in self.declarations)
        found = ((self._heads(each), each.next.text in each.sorts) for each in readers)
        return {name for heads, typed in found if not typed for name, _ in heads}

    def _quantified(
        self, reader: Reader, known: Set[str] = frozenset()
    ) -> tuple[*clauses.Binders, Formula]:
        found = cast(TypedReader, reader).quantified(known)
        if again := [each.name for each in found[0] if each.name in known and not each.integer]:
            raise InputError(f"{again[0]} is declared twice")
        return found

    def _clause(self, reader: Reader) -> Clause:
        up, clause = self.rising.get(reader.resolved(reader.next.text)), clauses.clause(reader)
        return backward.anchored(clause, up, self.variables) if up else clause

    def _recursion(self, name: str, parameters: tuple[str, ...], body: Expr) -> None:
        if up := self.rising.get(name):
            new = t.fresh_name(f"{name}_from_end", {*self.variables, *self.scope.functions})
            call, body = backward.turned(name, new, (parameters, body), up[0], self.integers)
            self.functions[name], name = (parameters, call), new
        body = apart(self._expanded(body), {*parameters, *self.variables})
        self.recursive[name], self.calls[name] = (parameters, body), self._call
        self.lowering.parameters.update(parameters)

    def _statement(self, goal: Formula, given: list[Formula], limit: Limit | None) -> Statement:
        self._declare_sorts(given)
        for each in given:  # What always has a value holds wherever it matters, and spares guards.
            plain = all(isinstance(x, t.And | t.Compare | t.Var | t.Num) for x in t.walk(each))
            if plain or any(isinstance(member, t.Var) for member, _, _ in _typings([each])):
                self.context = self.context.assuming(self._plain(each))
        check_definitions(self, [goal, *given])
        found = super()._statement(goal, given, limit)
        hints = [each.content for each in found.hints]
        elsewhere = (*found.hypotheses, *hints, *(x.body for x in found.definitions))
        claimed = t.walk(found.claim) if limit else _not_asserted(found.claim)
        for node in (*claimed, *(x for each in elsewhere for x in t.walk(each))):
            if isinstance(node, t.Order) and node.kind not in ORDERS:
                advice = "use f = O(g) with a limit, and elsewhere a constant, as in f <= 10*g"
                raise InputError(f"<~ and Õ may only be claimed, and with no limit: {advice}")
        for name, sort in self.sorts.items() if limit else ():
            if limit and limit.variable in {name}.union(*map(t.free_variables, sort.shape)):
                raise InputError(f"{limit.variable} cannot tend to a limit, as {name} is an array")
        hypotheses = tuple(dict.fromkeys([*self._positive(given), *found.hypotheses]))
        return replace(found, hypotheses=hypotheses, sorts=tuple(self.sorts.items()))

    def _declare_sorts(self, given: list[Formula]) -> None:
        self.context = Context(integers=self.integers)
        for member, word, written in _typings(given):
            sizes = [self._expanded(each) for each in written]
            try:
                shape = self.lowering.shape_of(word, sizes, self.context)
                used = t.free_variables(t.Apply(word, tuple(sizes)))
                check(used.isdisjoint(t.free_variables(member)), "varying size", member)
            except ShapeError as error:
                raise self._explained(error, t.Apply(word, tuple(written))) from None
            self.sorts[member.name] = Sort(word, self.lowering.sizes(sizes, self.context), shape)
            name = member.name + "()" * isinstance(member, t.Call)
            self.context = self.context.binding(name, shape)
        self.context = self.context.assuming(*self._positive(given))

    def _positive(self, given: list[Formula]) -> list[Formula]:
        """That the sizes which these lines declare are at least 1."""
        sizes = [x for member, _, _ in _typings(given) for x in self.sorts[member.name].arguments]
        return [self._finished(t.compare(x, ">=", 1)) for x in sizes if not isinstance(x, t.Num)]

    def _expanded(self, node: N) -> N:
        return self._written_out(node, self.functions | self.recursive)

    def _plain(self, node: N) -> N:
        return cast(N, self.lowered(node)[0])

    def lowered(self, node: Node) -> tuple[Node, Shape]:
        """A written term or formula in the logic's own terms, with its shape."""
        try:
            found, shape = self._lowered(self._expanded(self._with_powers(node)))
        except ShapeError as error:
            raise self._explained(error, node) from None
        except RecursionError:
            raise InputError("recursive definitions call one another too deeply") from None
        return self._finished(found), shape

    def _with_powers(self, node: Node) -> Node:
        """Beside `gamma^T` in one formula, `P^T` is no transpose."""

        def unmarked(part: Node) -> Node:
            marked = isinstance(part, t.Apply) and part.name == "raised T"
            return next(iter(t.children(part))) if marked else t.rebuild(part, unmarked)

        powers = (x.args for x in t.walk(node) if isinstance(x, t.Op) and x.name == "^")
        bases = ([*t.walk(x)] for x, y in powers if getattr(y, "name", "") == "raised T")
        numbers = {t.Var(each) for each in self.variables.keys() - self.sorts.keys()}
        plain = (all(isinstance(x, t.Op | t.Num) or x in numbers for x in each) for each in bases)
        return unmarked(node) if any(plain) else node

    def _lowered(self, node: Node) -> tuple[Node, Shape]:
        if isinstance(node, Formula):
            return self.lowering.formula(node, self.context), ()
        return self.lowering.term(cast(Expr, node), self.context)

    def _finished(self, node: N) -> N:
        check_size(node)
        return super()._finished(apart(write_out(node, self.derived), self.variables.keys()))

    def _explained(self, error: ShapeError, whole: Node) -> InputError:
        from lzproofs.verify.language.typed.advice import explained

        return explained(error, whole, self.scope.places)

    def _call(self, node: t.Call, operands: list[Typed]) -> Typed:
        """A recursion is lowered at its first call, which gives its parameters their shapes."""
        shapes = [shape for _, shape in operands]
        if node.name not in self.signatures:
            self._lower_recursion(node, shapes)
        wanted, result, implicit = self.signatures[node.name]
        check(shapes == wanted, "signature", node, shapes)
        return t.Call(node.name, (*(x for x, _ in operands), *map(t.Var, implicit))), result

    def _lower_recursion(self, call: t.Call, shapes: list[Shape]) -> None:
        (parameters, written), context, name = self.recursive[call.name], self.context, call.name
        for parameter, shape in zip(parameters, shapes, strict=True):
            context = context.binding(parameter, shape)
        bases = [x for x in _cases(written) if name not in called(x)]
        result = self.lowering.term(bases[0], context)[1] if bases else ()
        sizes = [size for shape in (*shapes, result) for size in shape]
        check(all(t.free_variables(x) <= {*self.variables} for x in sizes), "varying size", call)
        self.signatures[name] = shapes, result, ()
        body, shape = self.lowering.term(written, context)
        if implicit := tuple(each for each in self.implicit if each in t.free_variables(body)):
            self.signatures[name] = shapes, result, implicit
            body, shape = self.lowering.term(written, context)
        check(shape == result, "branches", written, [result, shape])
        parameters += implicit
        check_size(body)
        body = self._finished(apart(body, {*self.variables, *parameters}))
        self.recursions.append(well_founded(name, (parameters, body)))
        if result:
            self.sorts[name] = Sort([*forms.RANKS][min(len(result), 3) - 1], result, result)

    def _hint(self, reader: Reader) -> Hint:
        """`use: NAME with x = term, f(i) = term`."""
        if not reader.accept("use"):
            return super()._hint(reader)
        _, start = reader.expect(":"), reader.next.start
        reader.position = reader.find("with")
        lemma = reader.line[start : reader.next.start].strip()
        names, terms = list[clauses.Head](), list[Expr]()
        while reader.accept("," if names else "with"):
            name, indices = reader.name(), [x for x, _ in clauses.patterns(reader) if x]
            reader.expect("==", ":=")
            if any(each in self.variables for each in indices):
                raise reader.error("give the index a name that no line declares")
            reader.variables = [*self.variables, *indices]
            terms.append(self._plain(reader.arithmetic()))
            names.append((name, tuple(indices)))
        return Hint("use", t.Apply(lemma, tuple(terms)), tuple(names))


def _typings(given: list[Formula]) -> Iterator[tuple[t.Var | t.Call, str, list[Expr]]]:
    """Each variable or sequence that these lines declare, with its type's name and sizes."""
    for fact in given:
        match fact.body if isinstance(fact, t.ForAll) else fact:
            case t.Compare("==", t.Apply(word, (t.Var() | t.Call() as member, *sizes))):
                if word[0] == ":":
                    yield member, word[1:], sizes


def _counts_down(name: str, at: int, clause: Clause, every: list[Clause]) -> bool:
    """Whether this parameter falls to a single base value, as in `a(0) = 1; a(t) = a(t - 1)/2`."""
    parameter, parts = t.Var(clause.patterns[at][0] or ""), [*t.walk(clause.body)]
    falls = parameter - 1 in (x.args[at] for x in parts if isinstance(x, t.Call) and x.name == name)
    tests = (x.left for x in parts if isinstance(x, t.Compare) and x.relation == "==")
    return falls and (parameter in tests or any(not each.patterns[at][0] for each in every))


def _cases(body: Expr) -> list[Expr]:
    if isinstance(body, t.If):
        return [*_cases(body.then), *_cases(body.otherwise)]
    return [] if body == t.UNDEFINED else [body]


def _not_asserted(formula: Node) -> list[Node]:
    """A claim's parts, but for those that it asserts through `and`, `implies` or `for some`."""
    match formula:
        case t.And(parts):
            return [node for each in parts for node in _not_asserted(each)]
        case t.Not(t.ForAll(_, t.Implies(premise, t.Not(part)))) | t.Implies(premise, part):
            return [*t.walk(premise), *_not_asserted(part)]
        case t.Not(t.ForAll(_, t.Not(part))):
            return _not_asserted(part)
    return [*t.walk(formula)][1:]
