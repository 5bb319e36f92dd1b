"""The conditions under which a formula is defined, innermost first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from lzproofs.verify.language import Definition, Statement, constant_value, to_text
from lzproofs.verify.language import tree as t


@dataclass(frozen=True)
class Surroundings:
    """The variables that are bound around a part of a formula, and the tests that lead to it."""

    variables: tuple[t.Variable, ...] = ()
    guards: tuple[t.Formula, ...] = ()

    def given(self, *guards: t.Formula) -> "Surroundings":
        return replace(self, guards=self.guards + guards)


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
        # A parameter is whole if every call, its own included, passes it a whole number.
        self._whole = {
            (each.name, name) for each in statement.definitions for name in each.parameters
        }
        before = None
        while self._whole and before != self._whole:
            before = set(self._whole)
            self.of(t.And((statement.claim, *statement.hypotheses)))
            self.of_definitions()

    def of(self, node: t.Node) -> list[Obligation]:
        return _distinct(self._visit(node, Surroundings()))

    def of_definitions(self) -> list[Obligation]:
        """Each body must be defined wherever one of its cases applies."""
        found: list[Obligation] = []
        for each in self.definitions.values():
            variables = (t.Variable(p, (each.name, p) in self._whole) for p in each.parameters)
            context = Surroundings(tuple(variables), t.conjuncts(_domain(each.body)))
            found += self._visit(each.body, context)
        return _distinct(iter(found))

    def _visit(self, node: t.Node, context: Surroundings) -> Iterator[Obligation]:
        match node:
            case t.If(condition, then, otherwise):
                yield from self._visit(condition, context)
                yield from self._visit(then, context.given(condition))
                yield from self._visit(otherwise, context.given(t.negate(condition)))
            case t.Implies(premise, conclusion):
                yield from self._visit(premise, context)
                yield from self._visit(conclusion, context.given(premise))
            case t.ForAll(variables, body):
                for variable in variables:
                    context, name = self._bind(context, variable)
                    body = t.substitute(body, {variable.name: name})
                yield from self._visit(body, context)
            case t.Big(_, body, index, low, high):
                inner, name = self._bind(context, t.Variable(index, integer=True))
                inner = inner.given(t.compare(name, ">=", low))
                yield from self._visit(low, context)
                if high != t.INFINITY:
                    yield from self._visit(high, context)
                    inner = inner.given(t.compare(name, "<=", high))
                yield from self._visit(t.substitute(body, {index: name}), inner)
                if high == t.INFINITY:
                    yield Obligation(node, node, context)
            case _:
                for child in t.children(node):
                    yield from self._visit(child, context)
                if isinstance(node, t.Expr):
                    yield from (
                        Obligation(need, node, context) for need in self._needs(node, context)
                    )

    def _bind(self, context: Surroundings, variable: t.Variable) -> tuple[Surroundings, t.Var]:
        taken = {each.name for each in self.statement.variables + context.variables}
        fresh = replace(variable, name=t.fresh_name(variable.name, taken))
        return replace(context, variables=(*context.variables, fresh)), t.Var(fresh.name)

    def _needs(self, node: t.Expr, context: Surroundings) -> list[t.Formula]:
        integers = self.statement.integers | {v.name for v in context.variables if v.integer}

        def whole(*args: t.Expr) -> list[t.Formula]:
            return [_wholeness(arg, integers) for arg in args if not t.is_integer(arg, integers)]

        match node:
            case t.Const("undefined"):
                return [t.FALSE]
            case t.Op("/", (_, divisor)):
                return _nonzero(divisor)
            case t.Op("log", (x,)):
                return [t.compare(x, ">", 0)]
            case t.Op("sqrt", (x,)):
                return [t.compare(x, ">=", 0)]
            case t.Op("factorial" | "binomial", args):
                return [*whole(*args), t.compare(args[0], ">=", 0)]
            case t.Op("^", (base, power)):
                return _power_needs(base, power, t.is_integer(power, integers))
            case t.Call(name, args) if name in self.definitions:
                return self._call_needs(self.definitions[name], args, integers)
            case t.Call(_, args):
                return whole(*args)
        return []

    def _call_needs(
        self, definition: Definition, args: tuple[t.Expr, ...], integers: frozenset[str]
    ) -> list[t.Formula]:
        given = dict(zip(definition.parameters, args, strict=True))
        self._whole -= {(definition.name, p) for p in given if not t.is_integer(given[p], integers)}
        return list(t.conjuncts(t.substitute(_domain(definition.body), given)))


def _distinct(obligations: Iterator[Obligation]) -> list[Obligation]:
    found: dict[object, Obligation] = {}
    for each in obligations:
        found.setdefault((each.need, each.context), each)
    return list(found.values())


def _domain(body: t.Expr) -> t.Formula:
    """Where some case of a definition applies."""
    if not isinstance(body, t.If):
        return t.FALSE if body == t.UNDEFINED else t.TRUE
    branches = ((t.negate(body.condition), body.then), (body.condition, body.otherwise))
    return t.all_of(
        elsewhere if covered == t.FALSE else t.Or((elsewhere, covered))
        for elsewhere, branch in branches
        if (covered := _domain(branch)) != t.TRUE
    )


def _is_whole(x: t.Expr) -> t.Formula:
    return t.compare(t.op("floor", x), "==", x)


def _wholeness(x: t.Expr, integers: frozenset[str]) -> t.Formula:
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
    return t.Or((t.all_of(powers), _is_whole(x))) if easy else _is_whole(x)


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


def _power_needs(base: t.Expr, power: t.Expr, whole: bool) -> list[t.Formula]:
    if (value := constant_value(power)) is not None:
        if value.denominator == 1:
            return _nonzero(base) if value < 0 else []
        return [t.compare(base, ">" if value < 0 else ">=", 0)]
    natural = t.compare(power, ">=", 0)
    if whole:
        return [t.Or((t.compare(base, "!=", 0), natural))]
    zero = t.And((t.compare(base, ">=", 0), natural))
    negative = t.And((t.compare(base, "<", 0), _is_whole(power)))
    return [t.Or((t.compare(base, ">", 0), zero, negative))]
