"""What a statement about random variables leaves to be chosen, and what it asks of the choice."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply, Call, Expr, Formula, N, Var, compare
from lzproofs.verify.language.typed import chance
from lzproofs.verify.language.typed.forms import form
from lzproofs.verify.refuters.laws.bounds import OMEGA, Fact, almost_sure, facts, rewritten, solved
from lzproofs.verify.theories.laws import DRAWS

LAW = chance.LAW.name
NOTHING = Apply("Binomial", (chance.ZERO, chance.ZERO))  # for the terms that are given no law
CONDITIONAL = ("filtration", "given", "others")
SIMPLEX = ("distribution", "stochastic", "policy", "mdp")
EARLIER = Var("earlier entry")  # It runs over the entries of a row that are already chosen.


@dataclass(frozen=True)
class Unknown:
    """A number, or a family of them. The last indices of an array pick its entry."""

    name: str
    count: int = 0  # of indices
    integer: bool = False
    shape: tuple[Expr, ...] = ()
    random: bool = False
    law: Expr | None = None  # its named law
    independent: bool = False
    identical: str = ""  # the unknown whose first term has the same law
    stopping: bool = False

    @property
    def indices(self) -> tuple[Var, ...]:
        return index_variables(self.count)

    @property
    def term(self) -> Call:
        return Call(self.name, (*self.indices, *[OMEGA] * self.random))


def index_variables(count: int) -> tuple[Var, ...]:
    return tuple(Var(f"i_{place}") for place in range(count))


def is_probability(node: t.Node) -> bool:
    match node:
        case t.Binder("mean", t.If(_, t.Num(1), t.Num(0))):
            return True
        case t.Op("/", (top, bottom)):
            return is_probability(bottom) and isinstance(top, t.Binder)
    return False


def _opened(node: N) -> N:
    """With each entry of a form, such as an MDP's table of rewards, as the entry that it reads."""
    match found := t.rebuild(node, _opened):
        case Apply("entry", (t.If(_, array, t.UNDEFINED), place)):
            return cast(N, _opened(Apply("entry", (array, place))))
        case Apply("entry", (t.Binder("vec", body, index), place)):
            return cast(N, t.substitute(body, {index: place}))
        case Apply("entry", (Apply(name, args), place)) if (row := form(name)) and row.transparent:
            value = t.substitute(
                cast(Expr, row.value), dict(zip(row.parameters, args, strict=True))
            )
            return cast(N, _opened(Apply("entry", (value, place))))
    return found


class Problem:
    """In its formulas each unknown is a call, so that only bound variables are left."""

    def __init__(self, statement: Statement, meant: Meaning) -> None:
        self.statement, self.meant, self.sorts = statement, meant, dict(statement.sorts)
        self.unknowns = {each.name: each for each in self._unknowns()}
        self.functions = [
            each for each in meant.sequences if each.reals and self.kind(each.name) == "function"
        ]
        self.hypotheses: list[Formula] = []  # those that a design does not meet by its very form
        for each in t.conjuncts(t.And(meant.hypotheses)):
            self._sort(self.as_calls(each))
        self.hypotheses = [each for each in self.hypotheses if not self._is_support(each)]
        self.claim = self.as_calls(meant.claim)
        self.definitions = [
            replace(each, body=self.as_calls(each.body, each.parameters))
            for each in meant.definitions
        ]
        self.facts = [fact for each in self.hypotheses for fact in facts(_opened(each))]
        self.facts += [fact for each in self.unknowns.values() for fact in self._typed(each)]

    def kind(self, name: str) -> str:
        return self.sorts[name].name if name in self.sorts else "function"

    def _unknowns(self) -> list[Unknown]:
        found = [Unknown(x.name, 0, x.integer) for x in self.meant.variables if x.name != LAW]
        others = [each for each in self.sorts.values() if each.name == "others"]
        members = (x for each in others for x in t.walk(each.arguments[0]))
        independent = {each.name for each in members if isinstance(each, Call)}
        for each in self.meant.sequences:
            random = self.kind(each.name) == "random"
            if random or not each.reals:
                unknown = Unknown(each.name, each.arity - each.reals, each.integer, (), random)
                found.append(replace(unknown, independent=each.name in independent))
        shapes = {name: sort.shape for name, sort in self.sorts.items() if sort.shape}
        found = [
            replace(x, shape=shapes[x.name], count=x.count + len(shapes[x.name]))
            if x.name in shapes
            else x
            for x in found
        ]
        return sorted(found, key=lambda each: (each.random, each.count > 0))

    def as_calls(self, node: N, bound: tuple[str, ...] = ()) -> N:
        def array(part: Any) -> t.Node | None:
            entries: list[Any] = []
            while isinstance(part, Apply) and part.name == "entry":
                part, entries = part.args[0], [part.args[1], *entries]
            if not isinstance(part, Call) or not (unknown := self.unknowns.get(part.name)):
                return None
            given = tuple(rewritten(each, array) for each in (*part.args, *entries))
            rest = [Var(f"entry {place}") for place in range(len(entries), len(unknown.shape))]
            found: Expr = Call(part.name, (*given, *rest))
            for index, size in zip(rest[::-1], unknown.shape[::-1], strict=False):
                found = t.Binder("vec", found, index.name, (self.as_calls(size),), t.TRUE)
            return found

        names = {each.name for each in self.meant.variables} - set(bound)
        calls: dict[str, Expr] = {name: DRAWS if name == LAW else Call(name, ()) for name in names}
        return rewritten(t.substitute(node, calls), array)

    def _sort(self, hypothesis: Formula) -> None:
        """Note a named law or an identical one, and keep all that is not about dependence."""
        for fact in facts(hypothesis):
            match fact.comparison:
                case t.Compare("==", Call(name) as x, t.Op("floor", (y,))) if x is y:
                    if name in self.unknowns:
                        self.unknowns[name] = replace(self.unknowns[name], integer=True)
                case t.Compare("==", t.Binder("law", Call(name, args), _, (law,)), other):
                    unknown = self.unknowns[name]
                    if law is DRAWS and isinstance(other, t.Binder):
                        self.unknowns[name] = replace(
                            unknown, identical=getattr(other.body, "name", "")
                        )
                    elif law is DRAWS:
                        pairs = zip(args, unknown.indices, strict=False)
                        names = {x.name: i for x, i in pairs if isinstance(x, Var)}
                        law = (
                            other if fact.premise is t.TRUE else t.If(fact.premise, other, NOTHING)
                        )
                        self.unknowns[name] = replace(unknown, law=t.substitute(law, names))
        if not any(map(self._is_structural, t.walk(hypothesis))):
            self.hypotheses.append(hypothesis)
        elif any(self.kind(getattr(x, "name", "")) == "filtration" for x in t.walk(hypothesis)):
            for call in self.calls(hypothesis):
                unknown = self.unknowns[call.name]
                stops = unknown.random and not unknown.count
                self.unknowns[call.name] = replace(unknown, stopping=stops)

    def _is_structural(self, node: t.Node) -> bool:
        match node:
            case t.Binder("law" | "finite" | "splits"):
                return True
            case t.Compare("==", Call(name)):
                return self.kind(name) in CONDITIONAL
        found = almost_sure(node)
        return found is not None and found[0] is not DRAWS

    def _is_support(self, hypothesis: Formula) -> bool:
        """Whether it only says where variables with named laws lie."""
        laws = [self.unknowns[x.name].law for x in self.calls(hypothesis) if self.is_random(x)]
        return (
            bool(laws)
            and all(laws)
            and not any(isinstance(x, t.Binder) for x in t.walk(hypothesis))
        )

    def _typed(self, unknown: Unknown) -> list[Fact]:
        """What an array's type says of each entry, given the earlier ones."""
        if not unknown.shape:
            return []
        kind, (*outer, i), x = self.kind(unknown.name), unknown.indices, unknown.term
        size, j = self.as_calls(unknown.shape[-1]), EARLIER
        found: list[tuple[Formula, t.Compare]] = []
        if kind in SIMPLEX:
            size = size - 1 if kind == "mdp" else size  # A reward follows the probabilities.
            rest = 1 - t.Big("sum", Call(x.name, (*outer, j)), j.name, t.expression(1), i - 1)
            found = [(t.TRUE, compare(x, ">=", 0)), (t.TRUE, compare(x, "<=", 1))]
            found += [(compare(i, "<", size), compare(x, "<=", rest))]
            found += [(compare(i, "==", size), compare(x, "==", rest))]
        elif kind in ("symmetric", "psd", "pd"):
            mirror = Call(x.name, (*outer[:-1], i, outer[-1]))
            found = [(compare(i, "<", outer[-1]), compare(x, "==", mirror))]
            found += [(compare(i, "==", outer[-1]), compare(x, ">=", 0))] * (kind != "symmetric")
        return [Fact(frozenset(each.name for each in unknown.indices), *each) for each in found]

    def calls(self, node: t.Node) -> list[Call]:
        found = (x for x in t.walk(node) if isinstance(x, Call) and x.name in self.unknowns)
        return list(dict.fromkeys(found))

    def is_random(self, node: t.Node) -> bool:
        return any(self.unknowns[each.name].random for each in self.calls(node))

    @cached_property
    def nodes(self) -> list[t.Node]:
        roots = (self.claim, *self.hypotheses, *(each.body for each in self.definitions))
        return list(dict.fromkeys(node for root in roots for node in t.walk(root)))

    @cached_property
    def sizes(self) -> list[str]:
        """The integers that say how many terms there are, or which one is meant."""
        places: list[Expr] = [self.as_calls(x) for y in self.unknowns.values() for x in y.shape]
        recursive = {each.name for each in self.definitions}
        for node in self.nodes:
            match node:
                case t.Big(_, _, _, low, high):
                    places += low, high
                case t.Binder("max" | "vec", args=args):
                    places += args
                case Call(name, args) if name in self.unknowns or name in recursive:
                    places += args[: 1 if name in recursive else None]
                case t.If(condition) if any(isinstance(x, t.ForAll) for x in t.walk(condition)):
                    ranges = (x.premise for x in t.walk(condition) if isinstance(x, t.Implies))
                    places += (x for each in ranges for x in self.calls(each))
        used = {each.name for place in places for each in self.calls(place)}
        whole = (x for x in self.unknowns.values() if x.integer and not (x.count or x.random))
        random = any(self.unknowns[name].random for name in used)  # Any integer may bound that.
        return [each.name for each in whole if random or each.name in used]

    @cached_property
    def moments(self) -> list[str]:
        """The numbers that bound a mean and nothing else random. They can be chosen last."""
        found, needed = set[str](), set[str]()
        for fact in self.facts:
            means = any(isinstance(each, t.Binder) for each in t.walk(fact.comparison))
            for call in self.calls(fact.comparison) if self.is_random(fact.comparison) else ():
                (found if means and solved(fact.comparison, call) else needed).add(call.name)
        for each in self.unknowns.values():
            needed |= {x.name for x in self.calls(each.law or t.TRUE)}
        free = (x for x in self.unknowns.values() if not (x.random or x.integer))
        return [each.name for each in free if each.name in found - needed]

    @cached_property
    def filtered(self) -> bool:
        return any(each.name == "filtration" for each in self.sorts.values())

    def conditions(self, name: str) -> Lambda:
        """The terms on which a conditional law conditions, as a function of its arguments."""
        terms: Any = self.sorts[name].arguments
        names = {each.name for each in self.meant.variables} | {OMEGA.name}
        indices = sorted(t.free_variables(Apply("row", terms)) - names)
        return Lambda(name, (*indices, OMEGA.name), Apply("row", terms))
