"""Reading the proof in a certificate, and taking its steps again.

A proof is two lists. Each entry of `terms` is a kind of tree followed by its fields, and each entry
of `steps` is a primitive step's name followed by its arguments. A tree or a theorem is given by its
position, which must be earlier, so no proof is circular. The evidence for a verdict also has
`theorems`, which names the steps that it needs, and `witnesses`, which defines unknown sequences.
All of it is data from a stranger.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from importlib import import_module
from typing import Any, get_args, get_origin, get_type_hints

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel import axioms, growth, logic, numerics, ring, solver, taylor
from lzproofs.verify.kernel.functions import FUNCTIONS
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import RESTS_ON, STEPS, Refused, Theorem, extent, require
from lzproofs.verify.kernel.verdicts import confirm
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Statement

HOMES = (axioms, growth, logic, numerics, ring, solver, taylor)  # imported for their steps
NAMING = ("axiom", "postulate", "cite")
MAX_ENTRIES = 500_000
NUMBER = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?")
NAME = re.compile(r"[^\s]{1,200}")
TREES = {
    each.__name__: each
    for each in (
        *(t.Num, t.Var, t.Const, t.Op, t.Big, t.Call, t.Apply, t.Binder, t.If),
        *(t.Compare, t.And, t.Or, t.Not, t.Implies, t.ForAll),
    )
}


@cache
def signature(maker: Callable) -> list[Any]:
    return [kind for name, kind in get_type_hints(maker).items() if name != "return"]


class Replay:
    """The trees and theorems of a proof. Raises `Refused` at the first entry that is not valid."""

    def __init__(self, terms: object, steps: object, seconds: float) -> None:
        self.trees: list[t.Node] = []
        self.theorems: list[Theorem] = []
        self.deadline = cpu_time() + seconds
        for entry in self._entries(terms):
            self.trees.append(_well_formed(self._made(entry, TREES)))
        for entry in self._entries(steps):
            self.take(entry)

    def take(self, entry: object) -> None:
        try:
            require(cpu_time() < self.deadline, "the time is up")
            self.theorems.append(self._made(entry, STEPS))
        except Refused as error:
            raise Refused(f"step {len(self.theorems)}: {error}") from None

    @property
    def axioms(self) -> list[str]:
        named = {(x.step, x.arguments[0]) for x in self.theorems if x.step in NAMING}
        return sorted({axiom for each in named for axiom in RESTS_ON.get(each, each[1:])})

    def _entries(self, entries: Any) -> list:
        require(type(entries) is list and len(entries) <= MAX_ENTRIES, "a list is not valid")
        return entries

    def _made(self, entry: Any, makers: dict[str, Any]) -> Any:
        require(type(entry) is list and entry and type(entry[0]) is str, "an entry is malformed")
        if entry[0] not in makers:  # Only a typed claim needs these steps.
            import_module("lzproofs.verify.theories.steps").register(entry[0])
        require(entry[0] in makers, "an entry is of no known kind")
        maker, fields = makers[entry[0]], entry[1:]
        made = self._all(fields, signature(maker))
        end = {t.Binder: 3, t.Big: 4}.get(maker, len(made))  # the field that may hold oo
        require(not _holds_infinity(made[:end] + made[end + 1 :]), "oo may only end a range")
        return maker(*made)

    def _all(self, values: Any, kinds: list[Any]) -> tuple:
        require(type(values) is list and len(values) == len(kinds), "a field is missing or extra")
        return tuple(map(self.read, values, kinds))

    def read(self, value: Any, kind: Any) -> Any:
        """A JSON value as the type that an annotation names."""
        if get_origin(kind) is tuple:
            kinds = list(get_args(kind))
            require(type(value) is list, "a list is expected")
            return self._all(value, kinds[:1] * len(value) if kinds[-1] is ... else kinds)
        if kind is Theorem or issubclass(kind, t.Node):
            made: list[Any] = self.theorems if kind is Theorem else self.trees
            require(type(value) is int and 0 <= value < len(made), "a position is not earlier")
            require(isinstance(made[value], kind), "a tree is of the wrong kind")
            return made[value]
        if kind in (Lambda, t.Variable):
            return kind(*self._all(value, signature(kind)))
        if kind is Fraction:
            require(type(value) is str and NUMBER.fullmatch(value), "a number is malformed")
            return Fraction(value)
        require(type(value) is kind, f"a field must be of type {kind.__name__}")
        require(kind is not str or NAME.fullmatch(value), "a name is malformed")
        return value


def check(statement: Statement, verdict: str, evidence: Any, seconds: float) -> Replay:
    """The replayed proof, if it gives the statement this verdict. Otherwise raises `Refused`."""
    require(type(evidence) is dict, "the evidence is malformed")
    replay = Replay(evidence.get("terms"), evidence.get("steps"), seconds)
    theorems = replay.read(evidence.get("theorems"), tuple[tuple[str, Theorem], ...])
    witnesses = replay.read(evidence.get("witnesses", []), tuple[Lambda, ...])
    confirm(statement, verdict, dict(theorems), witnesses)
    return replay


def _holds_infinity(value: object) -> bool:
    return any(map(_holds_infinity, value)) if isinstance(value, tuple) else value is t.INFINITY


def _well_formed(tree: t.Node) -> t.Node:
    extent(tree)
    match tree:
        case t.Const(name):
            require(name in ("pi", "E", "oo", "undefined"), "there is no such constant")
        case t.Op(name, args):
            require(name in FUNCTIONS and FUNCTIONS[name].arity == len(args), "a bad function")
        case t.Big(kind):
            require(kind in ("sum", "prod"), "there is no such binder")
        case t.Compare(relation):
            require(relation in t.NEGATED, "there is no such relation")
        case t.ForAll(variables):
            names = {each.name for each in variables}
            require(0 < len(names) == len(variables), "a variable is bound twice")
    return tree
