"""What O() in several parameters means: `f <~ g`, and Õ, which also hides logarithms.

Each such order has positive constants of its own, which are chosen before any variable or sequence.
A proof names them, as numbers, among its witnesses. A refutation fails the claim for all of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import cast

from lzproofs.verify.kernel.terms import Lambda, for_all, implies
from lzproofs.verify.kernel.theorems import require
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Statement


@dataclass(frozen=True)
class Uniform(Meaning):
    """`claim` has a variable for each of `constants`. No text can name one."""

    constants: tuple[str, ...]
    witnesses: tuple[Lambda, ...]

    def obligation(self, name: str) -> t.Formula:
        formula = super().obligation(name)
        if name == "holds":
            chosen = {each.name: each.body for each in self.witnesses}
            values = {each: chosen.get(each, t.UNDEFINED) for each in self.constants}
            numbers = all(isinstance(x, t.Num) and x.value > 0 for x in values.values())
            require(numbers, "a hidden constant is not given as a positive number")
            return t.substitute(formula, values)
        if name == "fails":
            positive = [t.compare(t.Var(each), ">", 0) for each in self.constants]
            return for_all(map(t.Variable, self.constants), implies(positive, formula))
        return formula


def uniform(meant: Meaning, statement: Statement, witnesses: Iterable[Lambda]) -> Uniform:
    require(not statement.limit, "an order in several parameters takes no limit")
    constants: list[str] = []
    codes = {"ℙ", *dict(statement.sorts)}  # These variables stand for laws and arrays.
    parameters = [t.Var(each.name) for each in meant.variables if each.name not in codes]

    def constant(letter: str) -> t.Expr:
        constants.append(f"{letter}≲{len(constants)}")
        return t.Var(constants[-1])

    def explicit(node: t.Node) -> t.Node:
        if not isinstance(node, t.Order):
            return t.rebuild(node, explicit)
        require(node.kind in ("lesssim", "softly"), "this order needs a limit")
        bound = node.right
        if node.kind == "softly":
            bound *= sum(map(_logarithm, [*parameters, bound]), t.expression(1)) ** constant("k")
        return t.compare(node.left, "<=", constant("C") * bound)

    fields = vars(replace(meant, claim=cast(t.Formula, explicit(meant.claim))))
    return Uniform(**fields, constants=tuple(constants), witnesses=tuple(witnesses))


def _logarithm(x: t.Expr) -> t.Expr:
    return t.op("abs", t.op("log", t.If(t.compare(x, "==", 0), t.expression(1), t.op("abs", x))))
