"""The conditions under which a formula is defined, innermost first."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.language import Statement, constant_value, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.symbolic.domain import covered, needs, simpler
from lzproofs.verify.provers.symbolic.surroundings import Surroundings, parts, whole_parameters


@dataclass(frozen=True)
class Obligation:
    """Either a formula that must hold, or an infinite sum or product that must converge."""

    need: t.Formula | t.Big
    part: t.Expr  # what is undefined without it
    context: Surroundings

    def __str__(self) -> str:
        if isinstance(self.need, t.Big):
            return f"{to_text(self.part)} converges"
        return f"{to_text(self.part)} is defined: {to_text(self.need)}"

    def at(self, values: Mapping[str, t.Expr]) -> "Obligation":
        """With some of the statement's variables fixed."""
        guards = tuple(t.substitute(guard, values) for guard in self.context.guards)
        context = replace(self.context, guards=guards)
        return replace(self, need=t.substitute(self.need, values), context=context)

    def within(self, statement: Statement, claim: t.Formula) -> Statement:
        """The claim, for all that `statement` and the context allow."""
        variables = statement.variables + self.context.variables
        hypotheses = statement.hypotheses + self.context.guards
        hints = statement.hints if any(isinstance(n, t.Call) for n in t.walk(claim)) else ()
        return replace(
            statement,
            claim=claim,
            variables=variables,
            hypotheses=hypotheses,
            hints=hints,
            written=None,
        )


class Obligations:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.definitions = {each.name: each for each in statement.definitions}

    def of(self, node: t.Node) -> list[Obligation]:
        return _distinct(self._within(node, Surroundings()))

    def of_definitions(self) -> list[Obligation]:
        """Each body must be defined wherever one of its cases applies."""
        statement, found = self.statement, list[Obligation]()
        uses = t.And((statement.claim, *statement.hypotheses))
        integers = whole_parameters(statement.definitions, uses, statement.integers)
        for each in statement.definitions:
            variables = tuple(t.Variable(p, p in integers[each.name]) for p in each.parameters)
            context = Surroundings(variables, t.conjuncts(covered(each.body)))
            found += self._within(each.body, context)
        return _distinct(iter(found))

    def _within(self, node: t.Node, outer: Surroundings) -> Iterator[Obligation]:
        taken = {each.name for each in self.statement.variables + outer.variables}
        integers = self.statement.integers | {v.name for v in outer.variables if v.integer}
        for part, layers, names in parts(node, integers, taken, around=(outer,)):
            variables = tuple(each for layer in layers for each in layer.variables)
            guards = tuple(each for layer in layers for each in layer.guards)
            for need in self._needs(part, names):
                yield Obligation(need, part, Surroundings(variables, guards))

    def _needs(self, node: t.Expr, integers: Set[str]) -> Iterator[t.Formula | t.Big]:
        found = needs(node, integers)
        match node:
            case t.Big(high=t.INFINITY):
                yield node
            case t.Call(name, args) if definition := self.definitions.get(name):
                given = dict(zip(definition.parameters, args, strict=True))
                yield from t.conjuncts(t.substitute(covered(definition.body), given))
            case t.Call(_, args):
                found = [whole(x) for x in args if simpler(whole(x), integers) != t.TRUE]
        for need in found:
            match need:
                case t.Compare("!=", x):
                    yield from _nonzero(x)
                case t.Compare("==", x):
                    yield _wholeness(x, integers)
                case _:
                    yield need


def _distinct(obligations: Iterator[Obligation]) -> list[Obligation]:
    found: dict[object, Obligation] = {}
    for each in obligations:
        found.setdefault((each.need, each.context), each)
    return list(found.values())


def _wholeness(x: t.Expr, integers: Set[str]) -> t.Formula:
    """That x is an integer. For 2^n + 1 and the like, it is enough that n ≥ 0."""
    powers: list[t.Formula] = []

    def without_powers(node: t.Expr) -> t.Expr:
        match node:
            case t.Op("^", args) if all(t.is_integer(arg, integers) for arg in args):
                powers.append(t.compare(args[1], ">=", 0))
                return args[0]
            case t.Op("+" | "-" | "*" | "neg" as name, args):
                return t.op(name, *map(without_powers, args))
        return node

    easy = t.is_integer(without_powers(x), integers)
    return t.Or((t.all_of(powers), whole(x))) if easy else whole(x)


def _nonzero(x: t.Expr) -> list[t.Formula]:
    """Factor by factor, since a factor changes sign where its square only touches 0."""
    match x:
        case t.Op("*", (left, right)):
            return _nonzero(left) + _nonzero(right)
        case t.Op("/" | "neg" | "abs" | "sqrt", (first, *_)):
            return _nonzero(first)
        case t.Op("^", (base, power)):
            if constant_value(power):
                return _nonzero(base)
            return [t.Or((t.compare(base, "!=", 0), t.compare(power, "==", 0)))]
        case t.Op("log", (argument,)):
            return [t.compare(argument, "!=", 1)]
        case t.Op("exp" | "factorial"):
            return []
    return [] if constant_value(x) else [t.compare(x, "!=", 0)]
