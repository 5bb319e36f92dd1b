"""Trees as text, which parses back to the same value."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Node

FOR, IF, IMPLIES, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER, ATOM = range(12)


def precedence(node: Node) -> int:
    match node:
        case t.Num(value):
            return PRODUCT if "/" in numeral(value) else SIGN if value < 0 else ATOM
        case t.Op(name):
            levels = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "neg": SIGN, "^": POWER}
            return levels.get(name, ATOM)
    kinds = {t.ForAll: FOR, t.If: IF, t.Implies: IMPLIES, t.Or: OR, t.And: AND, t.Not: NOT}
    return kinds.get(type(node), COMPARE if isinstance(node, t.Formula) else ATOM)


def numeral(value: Fraction) -> str:
    """As a decimal if that is exact, and otherwise as a fraction."""
    places = next((k for k in range(40) if 10**k % value.denominator == 0), 0)
    if not places:
        return str(value)
    digits = str(abs(value) * 10**places).zfill(places + 1)
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:]}"


def to_text(node: Node, special: Callable[[Node], str | None] | None = None) -> str:
    """`special` may give the text of any node, in place of the usual one."""
    text = partial(to_text, special=special)

    def at(level: int, child: Node) -> str:
        return f"({text(child)})" if precedence(child) < level else text(child)

    if special and (found := special(node)):
        return found
    match node:
        case t.Num(value):
            return numeral(value)
        case t.Var(name) | t.Const(name) | t.Call(name, ()):
            return name
        case t.Op("+" | "-" as sign, (left, right)):
            return f"{at(SUM, left)} {sign} {at(PRODUCT, right)}"
        case t.Op("*" | "/" as sign, (left, right)):
            return f"{at(PRODUCT, left)}{sign}{at(POWER, right)}"
        case t.Op("^", (base, power)):
            return f"{at(ATOM, base)}^{at(ATOM + (power == t.expression(1)), power)}"  # not x^1/2
        case t.Op("neg", (operand,)):
            return f"-{at(POWER, operand)}"
        case t.Apply("entry", (array, index)):
            return f"{at(ATOM, array)}[{text(index)}]"
        case t.Binder(kind, body, index, args, condition):
            parts = (body, t.Var(index), *args, *t.conjuncts(condition))
            return f"{kind}({', '.join(map(text, parts))})"
        case t.Op(name, args) | t.Call(name, args) | t.Apply(name, args):
            return f"{name}({', '.join(map(text, args))})"
        case t.Big(kind, body, index, low, high):
            return f"{kind}({text(body)}, {index}, {text(low)}, {text(high)})"
        case t.If(condition, then, otherwise):
            rest = "" if otherwise == t.UNDEFINED else f" else {text(otherwise)}"
            return f"{at(SUM, then)} if {at(IMPLIES, condition)}{rest}"
        case t.Compare(relation, left, right):
            return f"{at(SUM, left)} {relation} {at(SUM, right)}"
        case t.And(parts):
            return " and ".join(at(NOT, part) for part in parts) or "0 == 0"
        case t.Or(parts):
            return " or ".join(at(AND, part) for part in parts) or "0 == 1"
        case t.Not(part):
            return f"not {at(NOT, part)}"
        case t.Implies(premise, conclusion):
            return f"{at(OR, premise)} implies {at(IMPLIES, conclusion)}"
        case t.Order(kind, left, right):
            return f"{at(SUM, left)} = {kind}({text(right)})"
        case t.ForAll(variables, formula):
            typed = (f"{each.name}: {'int' if each.integer else 'real'}" for each in variables)
            return f"{text(formula)} for {', '.join(typed)}"
    raise TypeError(node)
