"""A counterexample written up from its definitions: numbers, named laws and tables of outcomes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from math import prod
from string import ascii_uppercase
from typing import Any, cast

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation.digits import show
from lzproofs.verify.kernel.balls.numbers import Undefined
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.tree import Apply, Call, Expr, Num
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.laws.bounds import OMEGA
from lzproofs.verify.refuters.laws.reading import LAW, is_probability
from lzproofs.verify.theories.computing import TypedComputer
from lzproofs.verify.theories.laws import DRAWS, Space

MAX_ROWS, SECONDS = 16, 1.5  # of a joint law that could be shown as independent parts


def written_up(statement: Statement, found: Found, point: dict[str, Expr]) -> Found:
    writer = _Writer(statement, found, point)
    with suppress(Refused, ArithmeticError, RecursionError):
        writer.computer.at({}, lambda _: writer.write(), [128])
    reason = "; ".join(dict.fromkeys(writer.remarks))
    return replace(found, values=writer.values, reason=reason, sides=writer.sides)


class _Writer(Space):
    """It notes which terms of the unknown sequences the claim reads."""

    def __init__(self, statement: Statement, found: Found, point: dict[str, Expr]) -> None:
        self.meant, self.sorts, self.point = meaning(statement), dict(statement.sorts), point
        self.fails, functions = (
            found.obligation == "fails",
            (*found.witnesses, *self.meant.definitions),
        )
        known = [Definition(each.name, each.parameters, each.body, 0) for each in functions]
        horizon = max(
            [
                1,
                *(
                    int(x.value)
                    for x in point.values()
                    if isinstance(x, Num) and x.value % 1 == 0 and x.value < 150
                ),
            ]
        )
        super().__init__(TypedComputer(known, cpu_time() + SECONDS), OMEGA, horizon, functions)
        self.counts = {each.name: each.arity - each.reals for each in self.meant.sequences}
        self.read: set[tuple[str, tuple[Fraction, ...]]] = set()
        self.values: dict[str, Any] = {}
        self.remarks: list[str] = []
        self.sides: tuple[str, str] | None = None

    def _call(self, name: str, *args: Expr) -> t.Node:
        indices = args[: self.counts.get(name)]
        if name in self.counts and all(isinstance(each, Num) for each in indices):
            self.read.add((name, tuple(cast(Num, each).value for each in indices)))
        return super()._call(name, *args)

    def kind(self, name: str) -> str:
        return self.sorts[name].name if name in self.sorts else ""

    def write(self) -> None:
        self.values = {x: self._exact(value) for x, value in self.point.items() if x != LAW}
        claim = t.substitute(self.meant.claim, self.point)
        with suppress(Refused, ArithmeticError):
            self._explain(claim)
        self.computer.deadline = cpu_time() + SECONDS
        random = []
        for each in self.meant.sequences:
            indices = sorted(i for name, i in self.read if name == each.name)
            indices = indices or [(Fraction(1),) * self.counts[each.name]]
            calls = [Call(each.name, tuple(map(Num, i))) for i in indices]
            if self.kind(each.name) == "random":
                random += calls
            elif not each.reals:
                runs = groupby(calls, self._exact)
                self.values |= {_names(list(run)): value for value, run in runs}
            elif self.kind(each.name) in ("", "function"):
                function = self.definitions[each.name]
                self.values[f"{each.name}({function.parameters[0]})"] = to_text(function.body)
        self._laws(random)

    def _explain(self, claim: t.Formula) -> None:
        if not self.fails:
            parts = (*(t.substitute(each, self.point) for each in self.meant.hypotheses), claim)
            causes = [self._cause(part) for each in parts for part in t.walk(each)]
            self.remarks += [next(filter(None, causes[::-1]), "a random term is undefined")]
            return
        self.reduce(claim)
        while isinstance(claim, t.Implies | t.And):
            parts = claim.parts if isinstance(claim, t.And) else (claim.conclusion,)
            claim = next((x for x in parts if self.reduce(x) is not t.TRUE), parts[0])
        if isinstance(claim, t.Compare):
            left, right = (self.computer.function(self.reduce(x))({}) for x in t.children(claim))
            digits = 6 if show(left) != show(right) else 20
            self.sides = show(left, digits), show(right, digits)

    def _cause(self, part: t.Node) -> str:
        """Why a part that has no variables has no value, if it has none."""
        if isinstance(part, Expr) and not t.free_variables(part) and not isinstance(part, t.Const):
            try:
                self.computer.function(self.reduce(part))({})
            except Undefined as error:
                if is_probability(part):
                    return "a condition has probability 0, or is undefined"
                return (
                    "a mean is infinite"
                    if "diverges" in str(error)
                    else f"{typed_text(as_written(part))} is undefined: {error}"
                )
            except (Refused, ArithmeticError):
                pass
        return ""

    def _exact(self, term: Expr) -> Any:
        if isinstance(found := self.reduce(term), t.Binder) and found.kind == "vec":
            places = range(1, int(cast(Num, found.args[0]).value) + 1)
            return [self._exact(t.substitute(found.body, {found.index: i})) for i in places]
        return str(found.value) if isinstance(found, Num) else typed_text(found)

    def _laws(self, calls: list[Call]) -> None:
        """Terms that share no draw are independent, and may be shown apart."""
        groups: list[tuple[set[Apply], list[Call]]] = []
        for call in calls:
            draws = {x for x in t.walk(self.reduce(_at_outcome(call))) if _is_draw(x)}
            met = [each for each in groups if each[0] & draws]
            merged = draws.union(*(x for x, _ in met)), [x for _, y in met for x in y] + [call]
            groups = [*(each for each in groups if each not in met), merged]
        sizes = [
            len(vars(x.args[0])["args"]) // 2 if _is_finite(x) else 10**6
            for y, _ in groups
            for x in y
        ]
        if prod(sizes) <= MAX_ROWS and not any(map(self._named, calls)):
            groups = [({x for draws, _ in groups for x in draws}, calls)]
        elif len(groups) > 1:
            self.remarks.append("the laws that are shown apart are independent")
        found = [(members, self._law_of(members, draws)) for draws, members in groups]
        for members, law in found:
            if len(members) > 1 or (len(groups) == 1 and isinstance(law, list)):
                self.values["law" if len(groups) == 1 else f"law of {_names(members)}"] = law
                continue
            alike = [
                x[0]
                for x, other in found
                if len(x) == 1 and x[0].name == members[0].name and _bare(other) == _bare(law)
            ]
            self.values[_names(alike)] = _bare(law)

    def _named(self, call: Call) -> str:
        """The law that a hypothesis gives a term, if there is one."""
        for each in (x for y in self.meant.hypotheses for x in t.walk(y)):
            match each:
                case t.Compare(
                    "==", t.Binder("law", Call(call.name, args)), t.If() | Apply() as law
                ):
                    there = {
                        x.name: i
                        for x, i in zip(args, call.args, strict=False)
                        if isinstance(x, t.Var)
                    }
                    law = t.substitute(getattr(law, "then", law), self.point | there)
                    name, numbers = cast(Any, law).name, list(map(self._exact, cast(Any, law).args))
                    special = {"Binomial": "Bernoulli", "Gamma": "Exponential"}
                    if name in special and numbers[0] == "1":
                        name, numbers = special[name], numbers[1:]
                    return f"{name}({', '.join(numbers)})"
        return ""

    def _law_of(self, calls: list[Call], draws: set[Apply]) -> Any:
        if len(calls) == 1 and (named := self._named(calls[0])):
            return named
        if not all(map(_is_finite, draws)):
            first, texts = self.reduce(_at_outcome(calls[0])), {}
            for call in calls[1:]:
                same = self.reduce(_at_outcome(call)) is first
                texts[_name(call)] = _name(calls[0]) if same else f"a function of {_name(calls[0])}"
            return {_name(calls[0]): self._named(calls[0])} | texts
        columns = {_name(each): _at_outcome(each) for each in calls} | dict(self._pasts(draws))
        table: dict[Apply, Fraction] = {}
        row = Apply("row", tuple(columns.values()))
        self.under(DRAWS, OMEGA.name, row, lambda _, found: table.update(found) or t.TRUE)
        atoms: dict[tuple[str, t.Node], str] = {}

        def text(name: str, value: Expr) -> str:
            if not (isinstance(value, Apply) and value.name == "row"):
                return self._exact(value)
            count = sum(each == name for each, _ in atoms)
            return atoms.setdefault(
                (name, value), ascii_uppercase[count % 26] + "'" * (count // 26)
            )

        rows = sorted(table, key=lambda x: [getattr(each, "value", 0) for each in x.args])
        return [
            {"probability": str(table[each])}
            | {name: text(name, x) for name, x in zip(columns, each.args, strict=True)}
            for each in rows
        ]

    def _pasts(self, draws: set[Apply]) -> Iterator[tuple[str, Expr]]:
        """For each filtration and time that matter, the draws that are known by then."""
        known = [(cast(Num, x.args[2]).value, x) for x in sorted(draws, key=to_text)]
        times = sorted({0, *(i[0] for name, i in self.read if i and self.kind(name) == "random")})
        for name in self.counts:
            if self.kind(name) == "filtration" and len(times) <= 6:
                self.remarks.append(
                    f"outcomes with one letter under {name}(t) look alike at time t"
                )
                for time in times:
                    yield f"{name}({time})", Apply("row", tuple(x for k, x in known if k <= time))


def _at_outcome(call: Call) -> Call:
    return Call(call.name, (*call.args, OMEGA))


def _is_draw(node: t.Node) -> Any:
    return isinstance(node, Apply) and node.name == "draw"


def _is_finite(draw: Apply) -> bool:
    return vars(draw.args[0])["name"] == "table"


def _name(call: Call) -> str:
    return to_text(call) if call.args else call.name


def _names(calls: list[Call]) -> str:
    names, places = list(map(_name, calls)), [x.args for x in calls]
    steps = len({x.name for x in calls}) == 1 and all(len(each) == 1 for each in places)
    whole = (
        steps and cast(Num, places[-1][0]).value - cast(Num, places[0][0]).value == len(calls) - 1
    )
    return f"{names[0]}, ..., {names[-1]}" if whole and len(calls) > 3 else ", ".join(names)


def _bare(law: Any) -> Any:
    """The law of one term, without that term's name."""
    if not isinstance(law, list):
        return law
    return [dict(zip(("probability", "value"), row.values(), strict=False)) for row in law]
