"""How a claim about a limit is read: what moves, through which numbers, and with what period."""

from dataclasses import replace
from math import lcm

from lzproofs.verify.formula.constant import with_value
from lzproofs.verify.formula.obligations import Obligation
from lzproofs.verify.language import Statement, constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.space import isolate


def with_definitions_applied(statement: Statement, name: str) -> Statement:
    """A hypothesis such as H == log(T) defines H; it does not hold it fixed."""
    for each in statement.hypotheses:
        if isinstance(each, t.Compare) and each.relation == "==" and name in t.free_variables(each):
            for other in sorted(t.free_variables(each) - {name} - statement.integers):
                if t.Var(other) in (each.left, each.right) and (
                    value := isolate(other, each.left, each.right)
                ):
                    claim = statement.claim
                    if other not in t.free_variables(claim):
                        claim = t.And((claim, is_defined(value)))
                    rest = tuple(h for h in statement.hypotheses if h != each)
                    fixed = with_value(
                        replace(statement, claim=claim, hypotheses=rest), other, value
                    )
                    return with_definitions_applied(fixed, name)
    return statement


def is_defined(part: t.Expr) -> t.Formula:
    """A formula that is true wherever it has a value."""
    return t.compare(0 * part, "==", 0)


def reads_as_gamma(obligation: Obligation, name: str) -> bool:
    """In a limit, a factorial such as (T/2)! needs no whole argument."""
    need = obligation.need
    factorial = getattr(obligation.part, "name", "") in ("factorial", "binomial")
    return factorial and getattr(need, "relation", "") != ">=" and name in t.free_variables(need)


def without_rounding(node: t.N, name: str) -> t.N:
    """For an integer T, write floor(2T) as 2T."""

    def plain(part: t.Node) -> t.Node:
        match part:
            case t.Op("floor" | "ceil", (x,)) if t.is_integer(x, {name}) and not _has_gamma(
                x, name
            ):
                return plain(x)
        return t.rebuild(part, plain)

    return t.rebuild(node, plain)


def _has_gamma(node: t.Expr, name: str) -> bool:
    return any(
        not t.is_integer(arg, {name})
        for part in t.walk(node)
        if isinstance(part, t.Op) and part.name in ("factorial", "binomial")
        for arg in part.args
    )


def period_of(claim: t.Formula) -> int:
    period = 1
    for node in t.walk(claim):
        match node:
            case t.Op("^", (base, _)) if (constant_value(base) or 0) < 0:
                period = lcm(period, 2)
            case t.Op("floor" | "ceil" | "sin" | "cos" as name, (argument,)):
                divisors = (
                    constant_value(part.args[1])
                    for part in t.walk(argument)
                    if isinstance(part, t.Op) and part.name == "/"
                )
                step = lcm(*(divisor.numerator for divisor in divisors if divisor))
                period = lcm(period, step * (2 if name in ("sin", "cos") else 1))
    return period
