"""Finding the few facts of a network that settle a goal, and the kernel's proof from them.

Each term is one unknown and its size is another, both in the search and in the kernel's step.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import Any, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.leaves import by_evaluation
from lzproofs.verify.provers.derivation.scope import SOLVER
from lzproofs.verify.provers.sizes.network import Fact, Network
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.symbolic.bisection import exactly

RESOURCES = 12_000_000  # of z3, for one question
GRID = 4096  # of the bounds on irrational numbers
WORDS = {t.And: "and true", t.Or: "or false", t.Not: "not", t.Implies: "=>"}
SYMBOLS = {"==": "=", "!=": "distinct", "neg": "-"}


def size(x: Expr) -> Expr:
    return op("log", op("abs", x))


@cache
def _pattern(node: t.Node) -> str:
    """SMT-LIB, with a field for each variable: its value, its absolute value or its size."""
    match node:
        case t.Num(value):
            return _numeral(value)
        case t.Var(name):
            return f"{{{name}[0]}}"
        case Op("abs", (t.Var(name),)):
            return f"{{{name}[1]}}"
        case Op("log", (Op("abs", (t.Var(name),)),)):
            return f"{{{name}[2]}}"
        case t.Compare(symbol) | Op(symbol):
            head = SYMBOLS.get(symbol, symbol)
        case _:
            head = WORDS[type(node)]
    return f"({head} {' '.join(map(_pattern, t.children(node)))})"


def _numeral(value: Fraction) -> str:
    text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


@cache
def _around(term: Expr) -> tuple[Fraction, Fraction] | None:
    span = enclose(term, {})
    if not all(end.is_finite() and abs(end) < 1e30 for end in (span.low, span.high)):
        return None
    low, high = exactly(span.low) * GRID, exactly(span.high) * GRID
    return Fraction(floor(low), GRID), Fraction(ceil(high), GRID)


def _bounds(term: Expr) -> Iterator[Fact]:
    """On the value and the size of a term that has no variables."""
    x = t.Var("x")
    if t.free_variables(term) or any(isinstance(each, t.Call | t.Big) for each in t.walk(term)):
        return
    for part in [size(x)] if isinstance(term, t.Num) else [x, size(x)]:
        if term != t.expression(0) and (ends := _around(t.substitute(part, {"x": term}))):
            between = t.And((compare(part, ">=", ends[0]), compare(part, "<=", ends[1])))
            yield Fact(between, (("x", term),))


_contexts: dict[int, tuple[Session, Any]] = {}


def _context(session: Session) -> Any:
    """One for each proof, since what a context has seen changes the work that a question takes."""
    import z3

    if id(session) not in _contexts:
        _contexts.clear()
        _contexts[id(session)] = session, z3.Context()
    return _contexts[id(session)][1]


class Solver:
    """Questions about one network."""

    def __init__(self, network: Network) -> None:
        import z3

        self.solver = z3.SimpleSolver(_context(network.scope.session))
        # z3's older simplex is the faster on these problems.
        self.solver.set("arith.solver", 2, "relevancy", 0, "rlimit", RESOURCES)
        self.network, self.scope = network, network.scope
        self.unknowns: dict[Expr, tuple[str, str, str]] = {}
        self.labels: dict[Fact, str] = {}
        self.lines: list[str] = []
        self.switches: dict[str, Any] = {}
        self.always = [self._label(each) for each in network.facts]

    def _unknown(self, term: Expr) -> tuple[str, str, str]:
        if term not in self.unknowns:
            name = f"v{len(self.unknowns)}"
            value, magnitude = name, f"(ite (< {name} 0.0) (- {name}) {name})"
            if isinstance(term, t.Num):
                value, magnitude = _numeral(term.value), _numeral(abs(term.value))
            self.unknowns[term] = value, magnitude, f"s{name}"
            self.lines.append(f"(declare-const {name} Real)(declare-const s{name} Real)")
            self.lines += [f"(assert {self._text(each)})" for each in _bounds(term)]
        return self.unknowns[term]

    def _text(self, fact: Fact) -> str:
        return _pattern(fact.template).format(**{k: self._unknown(v) for k, v in fact.values})

    def _label(self, fact: Fact) -> str:
        if fact not in self.labels:
            text, self.labels[fact] = self._text(fact), f"f{len(self.labels)}"
            label = self.labels[fact]
            self.lines.append(f"(declare-const {label} Bool)(assert (=> {label} {text}))")
        return self.labels[fact]

    def core(self, goal: Fact, *more: Fact) -> list[Fact] | None:
        """Some facts, of the network's and these, from which the goal follows."""
        self.scope.session.seconds_left()
        labels = [*self.always, *map(self._label, more)]
        labels.append(self._label(denial := Fact(t.Not(goal.template), goal.values)))
        if (used := self._conflict(labels)) is None:
            return None
        return [fact for fact, label in self.labels.items() if label in used and fact != denial]

    def _conflict(self, labels: list[str]) -> set[str] | None:
        import z3

        if self.lines:
            self.solver.from_string("".join(self.lines))
            self.lines = []
        for label in set(labels) - self.switches.keys():
            self.switches[label] = z3.Bool(label, self.solver.ctx)
        # The C interface, since the checks of Python's would cost as much as the solving.
        array = (z3.Ast * len(labels))(*(self.switches[each].ast for each in labels))
        if (
            z3.Z3_solver_check_assumptions(
                self.solver.ctx.ref(), self.solver.solver, len(labels), array
            )
            != z3.Z3_L_FALSE
        ):
            return None
        return set(re.findall(r"f\d+", self.solver.unsat_core().sexpr()))

    def theorem(self, goal: Fact, core: Iterable[Fact]) -> Theorem:
        """The goal at its terms. It is deduced with a variable for each, which is then replaced."""
        facts, names = list(core), dict[Expr, Expr]()
        terms = dict.fromkeys(value for each in (goal, *facts) for _, value in each.values)
        for term in terms:
            names[term] = term if isinstance(term, t.Num) else t.Var(f"□{len(names)}")

        def abstract(fact: Fact) -> Formula:
            return t.substitute(fact.template, {k: names[v] for k, v in fact.values})

        premises = []
        for fact in (*facts, *(each for term in terms for each in _bounds(term))):
            if fact.lemma:
                premises.append(cited := lemma(fact.lemma, **{k: names[v] for k, v in fact.values}))
                premises.append(logic.assume(cast(t.Implies, cited.conclusion).premise))
            else:
                premises.append(logic.assume(abstract(fact)))
        with infer.spending(resources=10 * RESOURCES):
            general = infer.linear(abstract(goal), *premises)
        values = tuple((x.name, term) for term, x in names.items() if isinstance(x, t.Var))
        return self._discharged(logic.instance(general, values, ()), terms)

    def _discharged(self, theorem: Theorem, terms: Iterable[Expr]) -> Theorem:
        """Each assumption is a fact in hand, is a matter of computation, or is evident."""
        scope, support = self.scope, self.network.support
        foreign = infer.ordered(scope.foreign(theorem))
        numeric = [x for x in foreign if not t.free_variables(x) and not _is_equation(x)]
        others = [each for each in foreign if each not in numeric]
        using = [*scope.theorems, *(support[each]() for each in terms if each in support)]
        try:
            found = [infer.linear(t.And(tuple(others)), *using)]
        except Refused:
            found = [scope.knowing(*using).show(each, effort=SOLVER) for each in others]
        try:
            found.append(by_evaluation(scope, t.And(tuple(numeric))))
        except Refused:  # It is a tie, or it speaks of a sequence.
            found += [scope.show(each) for each in numeric]
        return infer.tautology(theorem.conclusion, infer.given(theorem, foreign), *found)


def _is_equation(formula: Formula) -> bool:
    return isinstance(part := t.conjuncts(formula)[0], t.Compare) and part.relation == "=="
