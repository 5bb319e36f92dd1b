"""A counterexample written up, from the witness that the certificate holds."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation.digits import show
from lzproofs.verify.kernel.balls.numbers import Undefined
from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Definition, Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply, Call, Expr, Num
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.laws.reading import CONDITIONAL, LAW, is_probability
from lzproofs.verify.refuters.laws.tables import Tables, exactly, names
from lzproofs.verify.theories.computing import TypedComputer
from lzproofs.verify.theories.laws import MAX_TERMS, Space

SECONDS = 1.5  # for the sides of the claim, and again for the tables


def written_up(statement: Statement, found: Found, point: dict[str, Expr]) -> Found:
    writer = _Writer(statement, found, point)
    with suppress(Refused, ArithmeticError, RecursionError):
        writer.computer.at({}, lambda _: writer.write(found.obligation), [BITS])
    return replace(
        found, values=writer.values, reason="; ".join(writer.remarks), sides=writer.sides
    )


class _Writer(Space):
    """It notes which terms of the unknown sequences are read."""

    def __init__(self, statement: Statement, found: Found, point: dict[str, Expr]) -> None:
        self.meant, self.point = meaning(statement), point
        self.kinds = {name: sort.name for name, sort in statement.sorts}
        functions = (*found.witnesses, *self.meant.definitions)
        known = [Definition(each.name, each.parameters, each.body, 0) for each in functions]
        sizes = [point[each.name] for each in self.meant.variables if each.integer]
        horizon = max(
            [1, *(int(x.value) for x in sizes if isinstance(x, Num) and x.value < MAX_TERMS)]
        )
        computer = TypedComputer(known, cpu_time() + SECONDS)
        super().__init__(computer, t.compare(t.Var("ω"), "==", 0), horizon, functions)
        self.counts = {each.name: each.arity - each.reals for each in self.meant.sequences}
        self.read: set[Call] = set()
        self.values: dict[str, Any] = {}
        self.remarks: list[str] = []
        self.sides: tuple[str, str] | None = None

    def _call(self, name: str, *args: Expr) -> t.Node:
        indices = args[: self.counts.get(name)]
        if all(isinstance(each, Num) for each in indices):
            self.read.add(Call(name, indices))
        return super()._call(name, *args)

    def write(self, obligation: str) -> None:
        self.values = {x: exactly(self, value) for x, value in self.point.items() if x != LAW}
        claim = t.substitute(self.meant.claim, self.point)
        with suppress(Refused, ArithmeticError):
            self._failure(claim) if obligation == "fails" else self._gap(claim)
        self.computer.deadline, random = cpu_time() + SECONDS, []
        read = (
            x
            for x in self.read
            if x.name in self.counts and self.kinds.get(x.name) not in CONDITIONAL
        )
        read_terms = sorted(read, key=lambda x: [vars(i)["value"] for i in x.args])
        for each in self.meant.sequences:
            terms = [x for x in read_terms if x.name == each.name]
            unread = [x.args for x in read_terms if len(x.args) == self.counts[each.name]]
            unread = list(dict.fromkeys(unread)) or [(ONE,) * self.counts[each.name]]
            terms = terms or [Call(each.name, indices) for indices in unread]
            if (kind := self.kinds.get(each.name, "function")) == "random":
                random += terms
            elif not each.reals:
                runs = groupby(terms, lambda term: exactly(self, term))
                self.values |= {names(list(run)): value for value, run in runs}
            elif kind == "function":
                function = self.definitions[each.name]
                self.values[f"{each.name}({function.parameters[0]})"] = to_text(function.body)
        named = {term: law for term in random if (law := self._named(term))}
        tables = Tables(
            self, random, named, [x for x in self.kinds if self.kinds[x] == "filtration"]
        )
        self.values |= tables.values
        self.remarks += tables.remarks

    def _failure(self, claim: t.Formula) -> None:
        self.reduce(claim)
        while isinstance(claim, t.Implies | t.And):
            parts = claim.parts if isinstance(claim, t.And) else (claim.conclusion,)
            claim = next((x for x in parts if self.reduce(x) is not t.TRUE), parts[0])
        if isinstance(claim, t.Compare):
            left, right = (self.computer.function(self.reduce(x))({}) for x in t.children(claim))
            digits = 6 if show(left) != show(right) else 20
            self.sides = show(left, digits), show(right, digits)
            if is_probability(claim.left) and (claim.relation, claim.right) == ("==", ONE):
                self.remarks.append("the left side is the probability that the claim holds")

    def _gap(self, claim: t.Formula) -> None:
        """Say why the smallest part that has no value has none."""
        formulas = (claim, *(t.substitute(each, self.point) for each in self.meant.hypotheses))
        parts = (x for each in formulas for x in t.walk(each) if not t.free_variables(x))
        for part in reversed([x for x in parts if isinstance(x, t.Op | t.Binder | t.Big)]):
            try:
                self.computer.function(self.reduce(part))({})
            except Undefined as error:
                if (
                    isinstance(part, t.Op)
                    and isinstance(part.args[0], t.Binder)
                    and is_probability(part)
                ):
                    self.remarks = ["it conditions on an event of probability 0"]
                else:
                    self.remarks = [
                        "a mean is infinite" if "diverges" in str(error) else str(error)
                    ]
                return
            except (Refused, ArithmeticError):
                continue
        self.remarks = ["a random term is undefined"]

    def _named(self, term: Call) -> Apply | None:
        """The law that a hypothesis gives a term, if there is one."""
        for each in (x for hypothesis in self.meant.hypotheses for x in t.walk(hypothesis)):
            match each:
                case t.Compare("==", t.Binder("law", Call(term.name, args)), law):
                    pairs = zip(args, term.args, strict=False)
                    there = self.point | {x.name: i for x, i in pairs if isinstance(x, t.Var)}
                    if isinstance(law := getattr(law, "then", law), Apply):
                        return t.substitute(law, there)
        return None
