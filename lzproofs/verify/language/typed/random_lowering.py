"""From means, laws and independence, as they are written, to the terms of `chance`."""

from collections.abc import Set
from dataclasses import replace
from typing import cast

from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sequence, Sort
from lzproofs.verify.language.tree import Expr, Formula, Node, compare
from lzproofs.verify.language.typed import chance
from lzproofs.verify.language.typed.chance import LAW, OMEGA, indicator, known, mean, over, surely
from lzproofs.verify.language.typed.context import Context, whole
from lzproofs.verify.language.typed.forms import holds
from lzproofs.verify.language.typed.lowering import Lowering
from lzproofs.verify.language.typed.random_reader import LAWS, MOMENTS, event_of
from lzproofs.verify.language.typed.shapes import Typed, check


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
            case t.Var(name) if self.kinds.get(name, ("", 0))[1]:  # It hides a random sequence.
                pass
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
        event = t.all_of(self.condition(x, context) for x in map(event_of, given) if x)
        law = self._given([each for each in given if not event_of(each)], context)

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
        check(self.laws.setdefault(sort, symbol).arity == symbol.arity, "twice", sort.arguments[0])
        return t.Call(self.laws[sort].name, (*map(t.Var, bound), OMEGA))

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
                check(name in self.kinds, "undeclared", each.args[0])
                for _ in range(self.kinds[name][1]):
                    taken.add(index := t.fresh_name("i", taken))
                    indices.append(index)
                    context = context.binding(index, (), True)
                each = t.Call(name, tuple(map(t.Var, indices)))
            members.append((value := self.scalar(each, context), indices))
            check(chance.is_random(value), "not random", each)
        check(len(members) > 1 or members[0][1], "alone", written[0])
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
            facts += [for_each(indices, [], each) for each in own]
            facts += [for_each(indices + more, [], known(x, law)) for x, more in others]
            twins: dict[str, t.Var] = {}
            for x in indices:
                used = {*taken, *(each.name for each in twins.values())}
                twins[x] = t.Var(t.fresh_name(f"j{x[1:]}", used))
            if twins:
                apart = [compare(twin, "!=", t.Var(x)) for x, twin in twins.items()]
                both = [*indices, *(each.name for each in twins.values())]
                facts += [
                    for_each(both, [x], known(t.substitute(value, twins), law)) for x in apart
                ]
        return t.all_of(facts)


def for_each(indices: list[str], ranges: list[Formula], body: Formula) -> Formula:
    return clauses.for_all([t.Variable(each, True) for each in indices], ranges, body)
