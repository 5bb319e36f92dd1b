"""The oracle's own reader of claims. A tree is a tuple: its kind, and then its parts."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

Tree = tuple[Any, ...]
TOKEN = re.compile(r"\d+(?:\.\d+)?(?:e-?\d+)?|\w+'*|<~|[<>=!:]=|\S")
RELATIONS = ("<", "<=", "==", "!=", ">=", ">", "<~")
STRENGTHS = {"if": 1, "implies": 2, "or": 3, "and": 4, "in": 6, **dict.fromkeys(RELATIONS, 6)}
STRENGTHS |= {"+": 7, "-": 7, "*": 8, "/": 8, "^": 10, "!": 11, "[": 11}
MOMENTS = ("E", "Var", "Cov", "Pr")


class Unread(Exception):
    """The text uses more of the language than the oracle knows."""


@dataclass(frozen=True)
class Type:
    word: str
    sizes: tuple[Tree, ...] = ()
    bounds: tuple[tuple[str, Tree], ...] = ()


@dataclass
class Where:
    """`declared` has each name's number of indices and its type."""

    declared: dict[str, tuple[int, Type]] = field(default_factory=dict)
    definitions: dict[str, list[tuple[Tree, Tree]]] = field(default_factory=dict)
    hypotheses: list[Tree] = field(default_factory=list)


class Reader:
    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(TOKEN.findall(text))]

    def accept(self, *texts: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in texts else ""

    def closed(self, found: Any, *closers: str) -> Any:
        if self.tokens.pop() not in closers:
            raise Unread(f"expected {closers}")
        return found

    def items(self) -> tuple[Tree, ...]:
        return (self.quantified(), *(self.items() if self.accept(",") else ()))

    def quantified(self) -> Tree:
        if self.accept("for"):
            kind, ranges = self.tokens.pop(), self.ranges()
            return (kind, self.closed(None, ":") or self.quantified(), *ranges)
        body = self.term()
        return (self.accept("some") or "all", body, *self.ranges()) if self.accept("for") else body

    def ranges(self) -> tuple[tuple[tuple[str, Type], ...], Tree]:
        """The variables with their types, and the condition on them."""
        bound, conditions, waiting = {}, [], []
        while not (bound or conditions or waiting) or self.accept(","):
            if (item := self.term())[0] == "name":
                waiting.append(item[1])
                if self.accept(":"):
                    bound, waiting = bound | dict.fromkeys(waiting, self.type()), []
                continue
            conditions.append(item)
            inner = item[2][1:-1] or item[2][:1] if item[0] == "chain" else ()
            bound = {x[1]: Type("int") for x in inner if x[0] == "name"} | bound
        return tuple(bound.items()), ("and", *conditions)

    def type(self) -> Type:
        self.accept("partial")
        word, bounds = self.tokens.pop(), list[tuple[str, Tree]]()
        sizes = self.closed(self.items(), ")") if self.accept("(") else ()
        while self.tokens[-1] in ("in", *RELATIONS):
            relation = self.tokens.pop()
            bounds += self.interval() if relation == "in" else [(relation, self.term(6))]
            self.accept("and")
        return Type(word, sizes, tuple(bounds))

    def interval(self) -> list[tuple[str, Tree]]:
        opener, (low, high), closer = self.tokens.pop(), self.items(), self.tokens.pop()
        return [(">" + "=" * (opener == "["), low), ("<" + "=" * (closer == "]"), high)]

    def term(self, floor: int = 0) -> Tree:
        left = self.atom()
        while (strength := STRENGTHS.get(self.tokens[-1], 0)) > floor:
            match sign := self.tokens.pop():
                case "if":
                    left = ("if", self.closed(self.term(1), "else"), left, self.term())
                case "!":
                    left = ("call", "factorial", left)
                case "[":
                    left = ("entry", left, *self.closed(self.items(), "]"))
                case "in" if word := self.accept("real", "int"):
                    left = ("is", left, Type(word))
                case "in":
                    left = ("is", left, Type("real", (), tuple(self.interval())))
                case _ if sign in RELATIONS:
                    signs, sides = [sign], [left, self.term(6)]
                    while sign := self.accept(*RELATIONS):
                        signs, sides = [*signs, sign], [*sides, self.term(6)]
                    left = ("chain", tuple(signs), tuple(sides))
                case _:
                    left = (sign, left, self.term(strength - (sign in ("^", "implies"))))
        return left

    def atom(self) -> Tree:
        match token := self.tokens.pop():
            case "-":
                return ("neg", self.term(9))
            case "not":
                return ("not", self.term(5))
            case "(":
                return self.closed(self.quantified(), ")")
            case "[":
                return ("list", *self.closed(self.items(), "]"))
            case _ if token in MOMENTS and self.accept("["):
                terms, given = self.items(), self.items() if self.accept("|") else ()
                return self.closed(("moment", token, terms, given), "]")
        if token[:1].isdecimal():
            return ("number", Fraction(token))
        if not token[:1].isalpha():
            raise Unread(f"unexpected {token!r}")
        called = self.accept("(")
        return ("call", token, *self.closed(self.items(), ")")) if called else ("name", token)


@cache
def read(text: str) -> Tree:
    reader = Reader(text)
    return reader.closed(reader.quantified(), "")


def read_where(lines: list[str]) -> Where:
    where = Where()
    for line in (part for each in lines for part in each.split(";") if part):
        reader = Reader(line)
        heads = reader.items()
        if reader.accept(":"):
            kind = reader.type()
            where.declared |= {head[1]: (len(head) - 2, kind) for head in heads}
            if reader.accept("for"):  # A sequence that has values everywhere has them there.
                reader.ranges()
        elif reader.accept("=", ":="):
            where.definitions.setdefault(heads[0][1], []).append((heads[0][2:], reader.term()))
        elif reader.accept("~"):
            (head,), law = heads, reader.term()
            where.declared[head[1]] = len(head) - 2, Type("random")
            indices = tuple((each[1], Type("int")) for each in head[2:])
            fact = ("follows", head, law)
            where.hypotheses.append(("all", fact, indices, ("and",)) if indices else fact)
        else:
            where.hypotheses += heads
        reader.closed(None, "")
    return where


@cache
def names(tree: Any) -> frozenset[str]:
    """Every name and head in it."""
    if not isinstance(tree, tuple):
        return frozenset()
    own = tree[1:2] if tree[:1] in (("name",), ("call",), ("moment",)) else ()
    return frozenset(own).union(*map(names, tree))
