"""A confirmed point, written up: its values as JSON, and what fails there.

All of it is computed from the witness that the certificate holds.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from flint import fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation.digits import show
from lzproofs.verify.formula.wording import digits_apart
from lzproofs.verify.kernel.balls.computer import Values
from lzproofs.verify.kernel.balls.numbers import Undefined, Unsettled
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Definition, Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed import forms
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.structured.quantifiers import endless, premises, within
from lzproofs.verify.theories.arrays import Array
from lzproofs.verify.theories.computing import TypedComputer

SECONDS, BITS, LONGEST_NAME = 2.0, 256, 70
INDICES = -3, 600  # where a failure of a claim about all indices is looked for


def described(statement: Statement, found: Found, point: Mapping[str, t.Expr]) -> Found:
    with suppress(Undefined, Unsettled):
        return _Describer(statement, found).of(point)
    return found


class _Describer:
    def __init__(self, statement: Statement, found: Found) -> None:
        self.statement, self.meant, self.found = statement, meaning(statement), found
        known = (*found.witnesses, *self.meant.definitions)
        self.definitions = {x.name: Definition(x.name, x.parameters, x.body, 0) for x in known}
        self.computer = TypedComputer(self.definitions.values(), cpu_time() + SECONDS)

    def of(self, point: Mapping[str, t.Expr]) -> Found:
        return self.computer.at(point, self._at, (BITS, 8 * BITS))

    def _at(self, values: Values) -> Found:
        shown = {x.name: self._json(x.name, values[x.name], values) for x in self.meant.variables}
        for each in self.found.witnesses:
            if each.name in {x.name for x in self.meant.sequences}:
                shown |= self._terms(each, values)
        found = replace(self.found, values=shown)
        with suppress(Unsettled):
            if found.obligation == "undefined":
                parts = (*self.meant.hypotheses, self.meant.claim)
                causes = (x for each in parts for x in self._undefined(each, values, {}))
                return replace(found, reason=next(causes, ""))
            for part, at, place in self._false(self.meant.claim, values, {}):
                return self._failure(found, part, at, place)
        return found

    def _json(self, name: str, x: Any, values: Values) -> Any:
        """A type's row may name the tables by which its members are shown."""
        sort = dict(self.statement.sorts).get(name)
        if not sort or not (
            row := rows("forms").get(forms.types().get(sort.name, ("",))[0], {})
        ).get("tables"):
            return _strings(x)
        member = t.Var(t.fresh_name("x", values))
        parts = {k: t.Apply(form, (member, *sort.arguments)) for k, form in row["tables"].items()}
        at = values | {member.name: x}
        return {"indices": row["indices"]} | {
            k: _strings(self.value(y, at)) for k, y in parts.items()
        }

    def value(self, node: t.Node, values: Values) -> Any:
        return self.computer.function(node)(values)

    def _terms(self, sequence: Lambda, values: Values) -> dict[str, Any]:
        """Those of its table, and what the others are."""
        name, box = sequence.name, dict[str, range]()
        for node in t.walk(sequence.body):
            match node:
                case t.Op("min", (t.Op("max", (t.Var(index), t.Num(low))), t.Num(high))):
                    box.setdefault(index, range(int(low), int(high) + 1))
        shown = {}
        for place in product(*(box.get(each, ()) for each in sequence.parameters)):
            call = t.Call(name, tuple(map(t.expression, place)))
            shown[typed_text(call)] = self._json(name, self.value(call, {}), values)
        general = f"{name}({', '.join(sequence.parameters)})"
        match sequence.body:
            case t.If(_, t.If(later, formula, _), _):
                rule = self.text(formula).replace("°", "")
                return shown | {f"{general} for {typed_text(later)}": rule}
        if len(shown) == 1:
            return {general: shown.popitem()[1]}
        return shown | {f"any other {general}": "the nearest term listed"}

    def text(self, node: t.Node) -> str:
        """As it was written, so without the variables that a definition is passed."""
        arities = {each.name: len(each.parameters) for each in self.statement.definitions}

        def opened(part: t.Node) -> t.Node:
            part = t.rebuild(part, opened)
            return (
                t.Call(part.name, part.args[: arities.get(part.name)])
                if isinstance(part, t.Call)
                else part
            )

        return typed_text(as_written(opened(node)))

    def _cases(self, node: t.ForAll, values: Values) -> Iterator[Values]:
        names = {each.name for each in node.variables}
        bounds = premises(within(node, *INDICES) if endless(node) else node)[0]
        for each in self.computer.points(names, bounds, values):
            yield {name: each[name] for name in sorted(names)}

    def _false(
        self, formula: t.Formula, values: Values, place: Values
    ) -> Iterator[tuple[t.Formula, Values, Values]]:
        """The simplest parts that make it false, each with its point and its own indices."""
        with suppress(Unsettled):
            if self.value(formula, values):
                return
        match formula:
            case t.And(parts) | t.Or(parts):
                for each in parts:
                    yield from self._false(each, values, place)
            case t.Implies(_, conclusion):
                yield from self._false(conclusion, values, place)
            case t.ForAll():
                for case in self._cases(formula, values):
                    yield from self._false(formula.body, values | case, place | case)
            case _ if not self.value(formula, values):
                yield formula, values, place

    def _failure(self, found: Found, part: t.Formula, values: Values, place: Values) -> Found:
        text = self.text(part)
        reason = f"{text if len(text) <= LONGEST_NAME else 'it'} is false{_at(place)}"
        found = replace(
            found,
            reason=reason
            * (part is not self.meant.claim and (len(text) <= LONGEST_NAME or bool(place))),
        )
        if not isinstance(part, t.Compare):
            return found
        if (
            isinstance(side := _inside(part.left), t.Apply)
            and (row := forms.form(side.name))
            and isinstance(row.value, t.Formula)
        ):
            inner = {
                x: self.value(y, values) for x, y in zip(row.parameters, side.args, strict=True)
            }
            for cause, at, where in self._false(row.value, inner, {}):
                detail = self._failure(found, cause, at, where)
                given = t.substitute(cause, dict(zip(row.parameters, side.args, strict=True)))
                said = self.text(given)
                reason = (
                    f"{said} is false{_at(place | where)}"
                    if len(said) <= LONGEST_NAME
                    else found.reason
                )
                return replace(detail, reason=reason)
        left, right = (self.value(each, values) for each in (part.left, part.right))
        digits = digits_apart(left, right, BITS)
        return replace(found, sides=(show(left, digits), show(right, digits)))

    def _undefined(self, node: t.Node, values: Values, place: Values) -> Iterator[str]:
        """Why it has no value, if it has none."""
        try:
            self.value(node, values)
            return
        except Undefined as error:
            cause = str(error)
        except Unsettled:
            return
        for part, indices in self._parts(node, values):
            yield from self._undefined(part, values | indices, place | indices)
        match node:
            case t.If(condition, term, t.UNDEFINED) if not self.value(condition, values):
                needs = (x for x in t.conjuncts(condition) if not self.value(x, values))
                node, cause = term, f"it needs {self.text(next(needs))}"
        name = text if len(text := self.text(node)) <= LONGEST_NAME else "a term"
        if node != t.UNDEFINED:
            short = len(cause) < 2 * LONGEST_NAME
            yield f"{name} is undefined{_at(place)}{f': {cause}' if short else ''}"

    def _parts(self, node: t.Node, values: Values) -> Iterator[tuple[t.Node, Values]]:
        """In the order in which they are computed."""
        match node:
            case t.If(condition, then, otherwise):
                yield condition, {}
                yield then if self.value(condition, values) else otherwise, {}
            case t.ForAll():
                yield from ((node.body, each) for each in self._cases(node, values))
            case t.Big(index=index) | t.Binder("vec" | "max", index=index):
                ends = (
                    (node.low, node.high)
                    if isinstance(node, t.Big)
                    else (t.expression(1), *node.args)[-2:]
                )
                yield from ((each, {}) for each in ends)
                with suppress(Undefined):
                    low, high = (self.computer.whole(each, values) for each in ends)
                    yield from ((node.body, {index: fmpq(k)}) for k in range(low, high + 1))
            case t.Binder():
                return
            case _:
                yield from ((each, {}) for each in t.children(node))


def _inside(term: t.Expr) -> t.Expr:
    return term.then if isinstance(term, t.If) and term.otherwise == t.UNDEFINED else term


def _at(place: Values) -> str:
    return " at " + ", ".join(f"{name} = {x}" for name, x in place.items()) if place else ""


def _strings(x: Any) -> Any:
    if isinstance(x, Array):
        return list(map(_strings, x.entries))
    return str(x) if type(x) is fmpq else show(x, 12)
