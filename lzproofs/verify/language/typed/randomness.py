"""Reading claims about random variables, and lowering them to the terms of `chance`.

As it is written, `E[f | Y]` is `Apply("E", (f, Y))`, and a random variable has no outcome.
"""

from collections.abc import Set
from copy import copy
from dataclasses import replace
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Names, Reader
from lzproofs.verify.language.statement import Hint, Limit, Sequence, Sort, Statement
from lzproofs.verify.language.tree import Expr, Formula, Node, compare
from lzproofs.verify.language.typed import chance
from lzproofs.verify.language.typed.builder import TypedBuilder
from lzproofs.verify.language.typed.chance import LAW, OMEGA, indicator, known, mean, over, surely
from lzproofs.verify.language.typed.context import Context, whole
from lzproofs.verify.language.typed.forms import holds
from lzproofs.verify.language.typed.lowering import Lowering
from lzproofs.verify.language.typed.reader import TypedReader
from lzproofs.verify.language.typed.shapes import Typed, check

MOMENTS = {"E": 1, "Var": 1, "Pr": 1, "Cov": 2}  # with their arguments before the bar
LAWS = ("filtration", "conditioning")  # the types whose values are conditional laws
IN_ROWS = ("surely", "known", "outcome", "splits", "finite", "law", "at", "under")


class ChanceReader(TypedReader):
    @property
    def sorts(self) -> Set[str]:  # type: ignore[override]
        return {*super().sorts, "random", "stopping", *LAWS[: 1 + self.in_rows]}

    def sort(self, member: Expr) -> Formula:
        if not (word := self.accept("random", "stopping", *LAWS)):
            return super().sort(member)
        if word == "stopping":
            self.expect("("), self.name(), self.expect(")")
        return holds(f":{word}{' int' * bool(word == 'random' and self.accept('int'))}", member)

    def _unindexed(self) -> Node:
        name, bracket = self.next.text, self.peek(1).text
        moment, special = name in MOMENTS and bracket == "[", name in IN_ROWS and bracket == "("
        if name in (*self.variables, *self.functions) or not (moment or (special and self.in_rows)):
            return super()._unindexed()
        self.position += 2
        with self.nested(bracket):
            inner = cast(ChanceReader, self.enclosed())
            args = inner._moment(name) if moment else inner._items()
        self.expect("]" if moment else ")")
        moved = name in ("at", "under") and any(map(_event, args))
        return holds(name, *args) if moved or name in IN_ROWS[:3] else t.Apply(name, tuple(args))

    def _moment(self, name: str) -> list[Expr]:
        """Any other bars are those of absolute values, so they come in pairs."""
        bars, given = [x for x in self.level() if self.tokens[x].text == "|"], []
        if len(bars) % 2:
            spaced = [x for x in bars[::2] if len(bars) == 1 or (self.gap(x) and self.gap(x + 1))]
            if len(spaced) != 1:
                raise self.error("ambiguous: write abs(...) beside a conditioning bar")
            after = copy(self)
            after.position, self.tokens = (
                spaced[0] + 1,
                [*self.tokens[: spaced[0]], self.tokens[-1]],
            )
            given = after._items()
        start = self.next
        if name == "Pr":
            first = [indicator(clauses.for_all(*self.quantified()))]
            self.finish()
        elif len(first := self._items()) != MOMENTS[name] or any(map(_event, first)):
            raise self.error(f"{name} takes {MOMENTS[name]} term(s), and Pr a formula", start)
        return first + given

    def _items(self) -> list[Expr]:
        """Terms, and formulas as events."""
        found: list[Expr] = []
        while not found or self.accept(","):
            node = self._conditional()
            if isinstance(node, Formula):
                node = t.Apply("event", (indicator(node),))
            found.append(cast(Expr, node))
        self.finish()
        return found

    def distributed(self) -> tuple[*clauses.Binders, Formula]:
        """`X(i) ~ Bernoulli(p(i))`, perhaps with `for i >= 1`."""
        heads = clauses.heads(self)
        self.variables += (indices := [*dict.fromkeys(x for _, each in heads for x in each)])
        named, ranges = clauses.trailing_binders(self, set(indices))
        _, start, word = self.expect("~"), self.next, self.name()
        laws = chance.NAMED | chance.SPECIAL
        if word not in laws or any(each.name not in indices for each in named):
            raise self.error(f"write X ~ LAW(...), where LAW is one of {', '.join(laws)}", start)
        args = self._arguments(self.expect("("))
        if len(args) != (count := laws[word].__code__.co_argcount - (word in chance.NAMED)):
            raise self.error(f"{word} takes {count} parameter(s), not {len(args)}", start)
        members = [t.Call(x, tuple(map(t.Var, own))) if own else t.Var(x) for x, own in heads]
        facts = [holds("follows", each, t.Apply(word, tuple(args))) for each in members]
        return [t.Variable(each, True) for each in indices], ranges, t.all_of(facts)

    def independence(self) -> tuple[*clauses.Binders, Formula]:
        """A sequence's name alone stands for all of its terms."""
        variables, ranges = clauses.trailing_binders(self, set())
        word, _, members = self.name(), self.expect("("), list[Expr]()
        while not members or self.accept(","):
            bare = self.peek(1).text in (",", ")") and self.indices.get(self.next.text)
            members.append(t.Apply("terms", (t.Var(self.name()),)) if bare else self.expression())
        self.expect(")")
        return variables, ranges, holds(word, *members)


def _event(item: Expr) -> Formula | None:
    match item:
        case t.Apply("event", (t.If(formula),)):
            return formula
    return None


class ChanceLowering(Lowering):
    """`implied` gathers what the written terms assume: finite means, and conditional laws."""

    def begin(self, kinds: dict[str, tuple[str, int]], fixed: Set[str], named: Set[str]) -> None:
        """`kinds` has each random name's type and number of indices."""
        self.kinds, self.fixed = kinds, fixed
        self.unnamed = {x for x, (word, _) in kinds.items() if word not in LAWS} - named
        self.implied: list[Formula] = []
        self.laws: dict[Sort, Sequence] = {}

    def _of_type(self, word: str, member: Expr, written: list[Expr], context: Context) -> Formula:
        if word.removesuffix(" int") not in ("random", "stopping", *LAWS):
            return super()._of_type(word, member, written, context)
        check(getattr(member, "name", "") in self.kinds, "bound function", member)
        value = self._random(member, context)
        if word == "stopping":
            return t.And((whole(value), compare(value, ">=", 0)))
        return whole(value) if word == "random int" and not self.guards else t.TRUE

    def _random(self, node: Expr, context: Context) -> Expr:
        indices = (self.scalar(each, context) for each in getattr(node, "args", ()))
        return t.Call(cast(t.Call, node).name, (*indices, OMEGA))

    def _is_law(self, node: Expr) -> bool:
        return isinstance(node, t.Var | t.Call) and self.kinds.get(node.name, [""])[0] in LAWS

    def term(self, node: Expr, context: Context) -> Typed:
        match node:
            case t.Var(name) | t.Call(name) if name in self.kinds:
                check(not (self.guards and self._is_law(node)), "filtration", node)
                return self._random(node, context), ()
            case t.Apply(name, args) if name in MOMENTS:
                return self._moment(name, args, context), ()
            case t.Apply("splits" | "finite" | "law" as kind, (body,)):
                return over(kind, self.scalar(body, context)), ()
            case t.Apply("at", (body, value)) | t.Apply("under", (value, body)):
                name = (OMEGA if node.name == "at" else LAW).name
                term, value = self.scalar(body, context), self.scalar(value, context)
                return t.substitute(term, {name: value}), ()
        return super().term(node, context)

    def formula(self, node: Formula, context: Context) -> Formula:
        match node:
            case t.Compare("==", t.Apply("follows", (member, t.Apply(word, written)))):
                return self._follows(member, word, written, context)
            case t.Compare("==", t.Apply("independent" | "iid" as word, members)):
                return self._independent(members, word == "iid", context)
            case t.Compare("==", t.Apply("surely", (t.Apply(_, (t.If(part),)),))):
                return surely(self.formula(part, context.binding(OMEGA.name)))
            case t.Compare("==", t.Apply("known" | "outcome" as word, args)):
                first, second = (self.scalar(each, context) for each in args)
                return known(first, second) if word == "known" else holds(word, first, second)
            case t.Compare("==", t.Apply("at", (t.Apply("event", (t.If(part),)), value))):
                return chance.at(self.formula(part, context), self.scalar(value, context))
            case t.Compare("==", t.Apply("under", (value, t.Apply("event", (t.If(part),))))):
                law = self.scalar(value, context)
                return t.substitute(self.formula(part, context), {LAW.name: law})
        return super().formula(node, context)

    def _moment(self, name: str, args: tuple[Expr, ...], outer: Context) -> Expr:
        context = replace(outer.binding(OMEGA.name), in_condition=False)
        written, given = args[: MOMENTS[name]], args[MOMENTS[name] :]
        event = t.all_of(self.condition(x, context) for x in map(_event, given) if x)
        law = self._given([each for each in given if not _event(each)], context)

        def average(body: Expr) -> Expr:
            body = body if event == t.TRUE else t.If(event, body, chance.ZERO)
            if name != "Pr" and self.guards:
                self._assume_finite(body, law, context)
            total = mean(body, law)
            return total if event == t.TRUE else total / mean(indicator(event), law)

        if name == "Pr":
            return average(indicator(self.condition(cast(t.If, written[0]).condition, context)))
        x, y = (self.scalar(written[k], context.assuming(event)) for k in (0, -1))
        if name == "Var":
            return average(x**2) - average(x) ** 2
        return average(x) if name == "E" else average(x * y) - average(x) * average(y)

    def _given(self, written: list[Expr], context: Context) -> Expr:
        if len(written) == 1 and self._is_law(written[0]):
            return self._random(written[0], context)
        if not (terms := [self.scalar(each, context) for each in written]):
            return LAW
        law = self._new_law(Sort("given", tuple(terms)), context)
        self.implied += [self._enclosed(x, context) for x in chance.conditioned(law, terms)]
        return law

    def _new_law(self, sort: Sort, context: Context, idle: Set[str] = frozenset()) -> t.Call:
        """It has an index for each bound integer in the terms that describe it."""
        bound = sorted(self._bound(t.Apply("terms", sort.arguments)) - idle)
        check(context.integers.issuperset(bound), "conditioning", sort.arguments[0])
        symbol = Sequence(f"ℙ{len(self.laws) + 1}", len(bound) + 1, reals=1)
        return t.Call(self.laws.setdefault(sort, symbol).name, (*map(t.Var, bound), OMEGA))

    def _bound(self, node: Node) -> frozenset[str]:
        return t.free_variables(node) - {*self.fixed, OMEGA.name, LAW.name}

    def _assume_finite(self, body: Expr, law: Expr, context: Context) -> None:
        """A finite mean has finite conditional means, once a null set is dropped."""
        names = {each.name for each in t.walk(body) if isinstance(each, t.Call)}
        assumed = names & self.unnamed or (self.unnamed and names & self.calls.keys())
        facts = [chance.finite(body)] if assumed else []
        if law != LAW:
            fact = surely(chance.finite(body, law))
            facts.append(fact if assumed else t.Implies(chance.finite(body), fact))
            facts.append(t.Implies(chance.finite(body**2), surely(chance.finite(body**2, law))))
        self.implied += [self._enclosed(each, context) for each in facts]

    def _enclosed(self, formula: Formula, context: Context) -> Formula:
        """For all values of its bound variables that lie in their ranges."""
        bound, ranges = self._bound(formula), list[Formula]()
        for fact in reversed(context.facts):
            usable = not chance.is_random(fact) and t.INFINITY not in t.walk(fact)
            if usable and bound & t.free_variables(fact):
                bound, ranges = bound | self._bound(fact), [fact, *ranges]
        variables = [t.Variable(each, each in context.integers) for each in sorted(bound)]
        return clauses.for_all(variables, ranges, formula)

    def _follows(self, member: Expr, word: str, written: tuple, context: Context) -> Formula:
        value, args = self.scalar(member, context), [self.scalar(x, context) for x in written]
        law = chance.SPECIAL[word](*args) if word in chance.SPECIAL else t.Apply(word, (*args,))
        check(chance.is_random(value) and not chance.is_random(law), "parameter", member)
        needs, support = chance.NAMED[law.name](value, *law.args)
        named = self.guarded(needs, law, context)
        if isinstance(named, t.If) and support:  # A bad parameter must not make a hypothesis false.
            support = [t.Implies(named.condition, surely(t.all_of(support)))]
        return t.all_of([compare(over("law", value), "==", named), *support])

    def _independent(self, written: tuple[Expr, ...], same: bool, context: Context) -> Formula:
        """Given all the other members, each one keeps its law."""
        members, taken = list[tuple[Expr, list[str]]](), {*self.fixed, *context.shapes}
        for each in written:
            indices: list[str] = []
            if isinstance(each, t.Apply) and each.name == "terms":
                name = cast(t.Var, each.args[0]).name
                for _ in range(self.kinds.get(name, ("", 0))[1]):
                    taken.add(index := t.fresh_name("i", taken))
                    indices.append(index)
                    context = context.binding(index, (), True)
                each = t.Call(name, tuple(map(t.Var, indices)))
            members.append((value := self.scalar(each, context), indices))
            check(chance.is_random(value), "not random", each)
        first = t.substitute(members[0][0], dict.fromkeys(members[0][1], 1))
        facts: list[Formula] = []
        for position, (value, indices) in enumerate(members):
            others = members[:position] + members[position + 1 :]
            sort = Sort("others", (value, *(x for x, _ in others)))
            outside = {x for _, own in others for x in own}
            law = self._new_law(sort, context, outside)
            kept = compare(over("law", value, law), "==", over("law", value))
            own = [chance.splits(law), surely(kept)]
            own += [compare(over("law", value), "==", over("law", first))] * same
            facts += [_for_all(indices, [], each) for each in own]
            facts += [_for_all(indices + more, [], known(x, law)) for x, more in others]
            if twins := {x: t.Var(t.fresh_name(f"j{x[1:]}", taken)) for x in indices}:
                apart = [compare(twin, "!=", t.Var(x)) for x, twin in twins.items()]
                both = [*indices, *(each.name for each in twins.values())]
                facts += [
                    _for_all(both, [x], known(t.substitute(value, twins), law)) for x in apart
                ]
        return t.all_of(facts)


def _for_all(indices: list[str], ranges: list[Formula], body: Formula) -> Formula:
    return clauses.for_all([t.Variable(each, True) for each in indices], ranges, body)


class ChanceBuilder(TypedBuilder):
    """While the lines are read, a random variable with no index is one of the `variables`."""

    grammar = ChanceReader
    lowerer = ChanceLowering
    lowering: ChanceLowering
    implicit = (OMEGA.name,)

    def __init__(self, claim: str, lines: list[str]) -> None:
        self.kinds: dict[str, tuple[str, int]] = {}
        self.named, declared = dict[str, str](), set[str]()
        for reader in (Reader(line, Names()) for line in lines):
            if reader.tokens[reader.find("~")].kind != "end":
                self.named |= {
                    x: f"{x}({', '.join(own)})" if own else x for x, own in clauses.heads(reader)
                }
            elif reader.tokens[colon := reader.find(":", "for")].text == ":":
                declared |= {reader.tokens[x].text for x in reader.level() if x < colon}
        more = [f"{head}: random" for name, head in self.named.items() if name not in declared]
        super().__init__(claim, lines + more)
        if self.kinds and not self.guards and LAW.name not in self.variables:
            self.variables[LAW.name] = t.Variable(LAW.name)
            self.scope.variables.append(LAW.name)
        self.lowering.begin(self.kinds, self.variables.keys(), self.named.keys())

    def _heads(self, reader: Reader) -> list[clauses.Head]:
        heads = super()._heads(reader)
        return [(x, ("t",)) for x, _ in heads] if reader.next.text == "filtration" else heads

    def _declare(self, line: str) -> bool:
        if not super()._declare(line):
            return False
        heads = self._heads(reader := self.grammar(line, self.scope))
        if reader.next.text in ("random", "stopping", *LAWS):
            word = cast(t.Apply, cast(t.Compare, reader.sort(OMEGA)).left).name[1:]
            self.kinds |= {name: (word, len(indices)) for name, indices in heads}
        return True

    def _classify(self, line: str) -> str:
        first, second, *_ = (*(each.text for each in Reader(line, Names()).tokens), "")
        moment = first in MOMENTS and second == "["
        special = not self.guards and first in IN_ROWS
        return "hypothesis" if moment or special else super()._classify(line)

    def _quantified(
        self, reader: Reader, known: Set[str] = frozenset()
    ) -> tuple[*clauses.Binders, Formula]:
        if reader.line in self.lines["hypothesis"]:
            if reader.tokens[reader.find("~")].kind != "end":
                return cast(ChanceReader, reader).distributed()
            if reader.next.text in {"independent", "iid"} - {*self.variables, *reader.functions}:
                return cast(ChanceReader, reader).independence()
        return super()._quantified(reader, known)

    @property
    def integers(self) -> frozenset[str]:
        counts = [x for x, (word, _) in self.kinds.items() if word in ("random int", "stopping")]
        return super().integers | {f"{each}()" for each in counts}

    def symbols(self) -> tuple[tuple[t.Variable, ...], tuple[Sequence, ...]]:
        """The variables and function symbols of the logic."""
        random = (
            Sequence(name, count + 1, f"{name}()" in self.integers, reals=1)
            for name, (_, count) in self.kinds.items()
        )
        plain = (each for name, each in self.sequences.items() if name not in self.kinds)
        variables = tuple(each for name, each in self.variables.items() if name not in self.kinds)
        return variables, (*plain, *random, *self.lowering.laws.values())

    def _hint(self, reader: Reader) -> Hint:
        """A hint assumes nothing, not even that its means are finite."""
        implied, hint = list(self.lowering.implied), super()._hint(reader)
        self.lowering.implied = implied
        if isinstance(hint.content, Formula):
            return replace(hint, content=chance.almost_surely(hint.content, False))
        return hint

    def _statement(self, goal: Formula, given: list[Formula], limit: Limit | None) -> Statement:
        taken = {*self.variables, *self.sequences, *self.equations}
        taken |= {x.name for x in t.walk(t.And((goal, *given))) if isinstance(x, t.Var)}
        taken |= {x.name for _, body in self.written for x in t.walk(body) if isinstance(x, t.Var)}
        if clash := sorted(each for each in taken if each[0] in (OMEGA.name, LAW.name)):
            raise InputError(f"{clash[0]} is reserved where there are random variables: rename it")
        if limit and (
            limit.variable in self.kinds or chance.is_random(self._plain_limit(limit).target)
        ):
            raise InputError("a random variable can neither tend to a limit nor be one")
        found, (variables, _) = super()._statement(goal, given, limit), self.symbols()
        if any(isinstance(x, t.Order) and chance.is_random(x) for x in t.walk(found.claim)):
            raise InputError("an order of growth cannot be random: state it for a mean")
        implied = [*self._filtered(), *map(self._finished, self.lowering.implied)]
        hypotheses = t.all_of(chance.almost_surely(x, True) for x in (*found.hypotheses, *implied))
        sorts = self.sorts | {x: Sort("random") for x, y in self.kinds.items() if y[0] not in LAWS}
        sorts |= {symbol.name: sort for sort, symbol in self.lowering.laws.items()}
        return replace(
            found,
            claim=chance.almost_surely(found.claim, False),
            variables=(*variables, t.Variable(LAW.name)),
            hypotheses=tuple(dict.fromkeys(t.conjuncts(hypotheses))),
            sequences=self.symbols()[1],
            sorts=tuple(sorts.items()),
        )

    def _filtered(self) -> list[Formula]:
        """A filtration grows, and knows each sequence's past, by its first index."""
        s, now, *rest = (t.fresh_name(x, self.variables) for x in "stabcdefgh")
        earlier, facts = list[Formula]([compare(t.Var(s), "<=", t.Var(now))]), list[Formula]()
        filtrations = [name for name, (word, _) in self.kinds.items() if word == "filtration"]
        if len(filtrations) != 1 and any(word == "stopping" for word, _ in self.kinds.values()):
            raise InputError("a stopping time needs just one filtration, as in 'F: filtration'")
        for name in filtrations:
            old, law = (t.Call(name, (t.Var(each), OMEGA)) for each in (s, now))
            facts.append(_for_all([now], [], chance.splits(law)))
            facts.append(_for_all([s, now], earlier, surely(chance.splits(law, old))))
            facts.append(_for_all([s, now], earlier, known(old, law)))
            for other, (word, count) in self.kinds.items():
                indices = [s, *rest][:count]
                term = t.Call(other, (*map(t.Var, indices), OMEGA))
                if word == "stopping":
                    stopped = indicator(compare(term, "<=", t.Var(now)))
                    facts.append(_for_all([*indices, now], [], known(stopped, law)))
                elif count and word not in LAWS:
                    facts.append(_for_all([*indices, now], earlier, known(term, law)))
        return facts
