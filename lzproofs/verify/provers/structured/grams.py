"""Regularised Gram matrices: how far they lie above the identity, and how large their trace is."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import Lambda, for_all, has_value, implies
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.citations import citable, used
from lzproofs.verify.provers.structured.definite import (
    applied,
    definition_of,
    entry,
    is_a,
    spelled,
    terms_of,
)
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.matching import Binding, matches
from lzproofs.verify.provers.structured.normal_forms import head, heads, normal, replaced, subterms
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.ranges import between
from lzproofs.verify.theories.unfolding import unguarded

MATRIX_AT = {"inv": 0, "det": 0, "eigmin": 0, "eigmax": 0, "opnorm": 0, "trace": 0, "wnorm": 1}
PROJECTIONS = {"wnorm": "projection-bound-uniform", "norm": "ridge-weights"}
GROWING = ("det", "eigmax", "opnorm", "trace")


@dataclass(frozen=True)
class Features:
    """The vectors `x(t)` of one size, for t from `first` to `last`."""

    x: Lambda
    first: Expr
    last: Expr
    size: Expr

    @property
    def binding(self) -> Binding:
        return {"x()": self.x, "a": self.first, "b": self.last, "n": self.size}

    @property
    def index(self) -> t.Var:
        return t.Var(self.x.parameters[0])

    @property
    def count(self) -> Expr:
        return normal(self.last - self.first + 1)

    def throughout(self, formula: Formula) -> Formula:
        ends = between(self.index, self.first, self.last)
        return for_all([t.Variable(self.index.name, True)], implies(ends, formula))

    def function(self, name: str, body: Expr) -> Lambda:
        return Lambda(name, self.x.parameters, body)

    def squares(self, known: Knowledge) -> tuple[Expr, Theorem, Theorem]:
        """A known bound on their squared norms, and that it holds for each and for the sum."""
        square = applied("dot", self.x.body, self.x.body, self.size)
        for bound in _bounds_on_squares(known):
            if each := known.attempt(self.throughout(compare(square, "<=", bound)), NEAR):
                binding = {**self.binding, "f()": self.function("f", square), "L": bound}
                return bound, each, instance(known.knowing(each), "sum-below-ceiling", binding)
        raise Refused("no bound on the norms is known")


def instance(known: Knowledge, name: str, binding: Binding) -> Theorem:
    """Of a lemma, at those parts of the binding that it mentions."""
    own = {key: value for key, value in binding.items() if key in citable(name).unknowns}
    return used(known, name, own, NEAR)


def ceilings(known: Knowledge) -> Iterator[tuple[Expr, Expr, frozenset[str]]]:
    """Each term with a known upper bound, that bound, and the variables that the fact is for."""
    for clause in known.clauses:
        if isinstance(fact := clause.conclusion, t.Compare) and fact.relation != "!=":
            small, large = (fact.left, fact.right)[:: -1 if fact.relation[0] == ">" else 1]
            if unguarded(fact) == fact:
                yield small, large, clause.names


def _bounds_on_squares(known: Knowledge) -> Iterator[Expr]:
    for term, bound, names in ceilings(known):
        match term if names.isdisjoint(t.free_variables(bound)) else None:
            case t.Apply("norm" | "norm_1"):
                yield normal(bound**2)
            case t.Apply("dot") | t.Op("^", (t.Apply("norm"), t.Num(2))):
                yield bound


def regulariser(known: Knowledge, matrix: Expr, size: Expr) -> Expr | None:
    """The multiple of the identity in the matrix, or in the start of its recursion."""
    if start := _start_of(known, matrix):
        matrix = start[1]
    i, j = (t.Var(known.fresh(x, matrix)) for x in ("i", "j"))
    identity = (normal(entry(applied("eye", size), i, j)),)
    terms = terms_of(normal(entry(matrix, i, j)), i, j)
    return next((scalar for scalar, factors in terms if factors == identity), None)


def above(matrix: Expr, floor: Expr, n: Expr) -> Formula:
    multiple = applied("matrix_scale", floor, applied("eye", n), n, n)
    return is_a("psd", applied("matrix_subtract", matrix, multiple, n, n), n)


def _start_of(known: Knowledge, matrix: Expr) -> tuple[Expr, Expr] | None:
    """The first index of a recursion, and its value there."""
    if isinstance(matrix, t.Call) and (function := known.run.functions.get(matrix.name)):
        for node in t.walk(unguarded(function(t.Var("□"), *matrix.args[1:]))):
            match node:
                case t.If(t.Compare("==", t.Var("□"), start), value):
                    return start, t.substitute(value, {"□": start})
    return None


def _features(known: Knowledge, matrix: Expr, size: Expr) -> Features | None:
    """Those whose outer squares are summed in the matrix."""
    for node in t.walk(spelled(matrix, size) or ZERO):
        match node:
            case t.Big("sum", body, index, low, high) if x := _outer_square(body):
                own = known.fresh("t", matrix)
                vector = Lambda("x", (own,), t.substitute(x, {index: t.Var(own)}))
                return Features(vector, low, high, size)
    return None


def _outer_square(node: Expr) -> Expr | None:
    return next((cast(t.Apply, x).args[0] for x in t.walk(node) if head(x) == "outer"), None)


def grown(known: Knowledge, features: Features, chain: Lambda) -> Theorem:
    """That each matrix of the chain is the one before it, with an outer square added."""

    def prove(there: Knowledge, goal: Formula) -> Theorem:
        if isinstance(goal, t.ForAll):
            return there.introducing(goal, prove)
        facts, later = [], cast(t.Compare, goal).left
        for term in (*subterms(later), *subterms(normal(later))):
            with suppress(Refused):
                if isinstance(term, t.Call) and term.name in known.run.functions:
                    same = compare(later, "==", replaced(later, term, t.Var("□")))
                    equation = {"□": definition_of(there, term)}
                    facts.append(infer.substituted(there.show(has_value(later)), same, equation))
                elif isinstance(term, t.Big) and term == normal(term):
                    summand = Lambda("f", (term.index,), term.body)
                    binding: Binding = {"f()": summand, "a": term.low, "b": term.high}
                    facts.append(used(there, "sum-last", binding, EVIDENT))
        return Question(there, goal, EVIDENT).concluded_from(facts) or there.show(goal)

    row = citable("gram-closed-form").at({**features.binding, "V()": chain})
    return prove(known, row.premises[-1])


def closed_form(known: Knowledge, call: Expr, size: Expr) -> Iterator[Lead]:
    """A recursion that adds an outer square at each step is a sum of them."""
    if (start := _start_of(known, call)) and isinstance(call, t.Call):
        k = t.Var(known.fresh("t", call))
        if x := _outer_square(unguarded(known.run.functions[call.name](k + 1, *call.args[1:]))):
            features = Features(Lambda("x", (k.name,), x), start[0], call.args[0] - 1, size)
            chain = features.function("V", t.Call(call.name, (k, *call.args[1:])))
            with suppress(Refused):
                inner = known.knowing(grown(known, features, chain))
                binding = {**features.binding, "V()": chain}
                yield Lead.of(instance(inner, "gram-closed-form", binding))


def with_closed_forms(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """That a difference with such a recursion in it is semidefinite."""
    match formula:
        case t.Compare("==", t.Apply("psd", (t.Apply("matrix_subtract") as matrix, n))):
            plain, facts = cast(Expr, matrix), list[Lead]()
            for call in (x for x in matrix.args[:2] if _start_of(known, x)):
                for lead in closed_form(known, call, n):
                    start = cast(tuple, _start_of(known, call))[1]
                    value = applied("matrix_add", start, _value_in(lead).args[1], n, n)
                    plain, facts = replaced(plain, call, value), [*facts, lead]
            if facts and (theorem := known.attempt(is_a("psd", plain, n))):
                with suppress(Refused):
                    binding = {"A": plain, "B": matrix, "n": n}
                    return instance(known.knowing(theorem, *facts), "psd-equal", binding)
    return None


def _value_in(closed: Lead) -> t.Apply:
    """The start plus the sum."""
    return next(cast(t.Apply, x) for x in t.walk(closed.formula) if head(x) == "matrix_add")


def _shown(formula: Formula, known: Knowledge, _: int) -> Theorem:
    return known.show(formula)


def bounds(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    known = question.known
    for term in (cast(t.Apply, x) for x in terms if head(x) in MATRIX_AT):
        matrix, size = term.args[MATRIX_AT[term.name]], term.args[-1]
        written = head(matrix) in ("matrix_add", "call")
        if (
            not written
            or question.terms[term] > 1
            or not (floor := regulariser(known, matrix, size))
        ):
            continue
        if question.is_new("floor", matrix):
            goal = above(matrix, floor, size)
            yield Lead(goal, partial(_shown, goal), (goal,))
            yield from closed_form(known, matrix, size)
        if term.name in GROWING and question.is_new("ceiling", matrix):
            with suppress(Refused):
                yield from _below_ceiling(known, matrix, size)


def projections(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """For a combination of the features whose coefficients have a known bound."""
    known = question.known
    for term in (x for x in terms if head(x) in PROJECTIONS and {"sum", "inv"} <= heads(x)):
        row = citable(PROJECTIONS[head(term)])
        for found in matches(cast(t.Compare, row.claim).left, term, row.unknowns, {})[:1]:
            floor = regulariser(known, cast(Expr, found["V"]), cast(Expr, found["n"])) or ONE
            for small, large, names in ceilings(known):
                own = names and heads(small) <= {"abs", "call"}
                if own and names.isdisjoint(t.free_variables(large)):
                    binding = {**found, "c": large, "r": floor}
                    yield row.at({key: binding[key] for key in row.unknowns})


def _below_ceiling(known: Knowledge, matrix: Expr, n: Expr) -> Iterator[Lead]:
    """The trace, and so the determinant and the largest eigenvalue."""
    if not citable("gram-ceiling").is_available(known.run.barred):
        return
    floor, facts = cast(Expr, regulariser(known, matrix, n)), list(closed_form(known, matrix, n))
    if features := _features(known, _value_in(facts[0]) if facts else matrix, n):
        bound, _, theorem = features.squares(known)
        binding = {**features.binding, "V": matrix, "c": floor, "M": features.count * bound}
        yield Lead.of(instance(known.knowing(theorem, *facts), "gram-ceiling", binding))
