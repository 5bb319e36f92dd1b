"""Simplifying products of matrices, by inverses, square roots, symmetry and known equations.

In normal form a product is a multiple sum of entries. Where the longest term of an equation between
arrays occurs in it, the equation is multiplied by the other factors, summed, and subtracted.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import cast

from lzproofs.verify.kernel.functions import ZERO
from lzproofs.verify.kernel.terms import has_value, memoized
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.citations import citable, used
from lzproofs.verify.provers.structured.definite import PREDICATES, entry, is_a
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.matching import Binding, matches
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    head,
    heads,
    monomials,
    normal,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.sums import compared, is_finite_sum
from lzproofs.verify.theories.polynomials import Span, nest, operands, summed, text

MAX_STEPS, MAX_TRANSPOSED = 40, 5
AXIOMS = {"inv": "inverse", "sqrtm": "square-root"}
SQUARE = frozenset({*AXIOMS, "cesaro"})


@dataclass(frozen=True)
class Word:
    """A multiple of a multiple sum of a product."""

    coefficient: Fraction
    spans: tuple[Span, ...]
    factors: tuple[Expr, ...]

    def term(self) -> Expr:
        return summed(self.spans, as_term(self.coefficient, list(self.factors)))


@dataclass(frozen=True)
class Relation:
    """An equation between arrays, and its longest term."""

    clause: HornClause
    word: Word


@memoized
def _words(polynomial: Expr, taken: frozenset[str]) -> list[Word]:
    """Each term, once for each of its sums, which takes in the other factors."""
    found = []
    for c, factors in monomials(polynomial):
        plain = [each for factor in factors for each in _repeated(factor)]
        for k, factor in enumerate(plain):
            if is_finite_sum(factor):
                ends = (x.low + x.high for x in t.walk(factor) if isinstance(x, t.Big))
                spans, body = nest(factor, taken.difference(*map(t.free_variables, ends)))
                inner = (each for x in operands(body, "*") for each in _repeated(x))
                found.append(Word(c, tuple(spans), (*inner, *plain[:k], *plain[k + 1 :])))
        if not any(map(is_finite_sum, plain)):
            found.append(Word(c, (), tuple(plain)))
    return found


def _repeated(factor: Expr) -> list[Expr]:
    match factor:
        case t.Op("^", (base, t.Num(k))) if k in (2, 3, 4):
            return [base] * int(k)
    return [factor]


def _matrices(node: t.Node) -> list[t.Apply]:
    """The inverses and square roots that depend on no bound variable."""
    free = t.free_variables(node)
    found = (x for x in t.walk(node) if isinstance(x, t.Apply) and x.name in AXIOMS)
    return list(dict.fromkeys(x for x in found if t.free_variables(x) <= free))


class Simplifier:
    """`steps` are the equations `... == 0` that it has subtracted."""

    def __init__(self, known: Knowledge, node: t.Node) -> None:
        self.known, self.steps = known, list[Lead]()
        self.taken = known.names | t.free_variables(node)
        written = {normal(x): x for x in reversed(_matrices(node))}.values()
        facts = (citable(AXIOMS[x.name]).at(dict(zip("An", x.args, strict=True))) for x in written)
        clauses = (*(each for lead in facts for each in lead.clauses), *known.clauses)
        self.relations = [each for clause in clauses if (each := _relation(clause))]
        self.written = {normal(x): x for x in written}

    def simplified(self, term: Expr, transposing: bool) -> Expr:
        """With `transposing`, terms that differ only by symmetry are made the same."""
        term = normal(term)
        while len(self.steps) < MAX_STEPS:
            self.known.run.seconds_left()
            words = _words(term, self.taken)
            options = [*map(self._shortening, words), *map(self._transposing, words * transposing)]
            if not (steps := next((x for each in options for x in each), None)):
                break
            self.steps += steps
            for step in steps:
                term = normal(term - cast(t.Compare, step.formula).left)
        return term

    def theorems(self) -> list[Theorem]:
        return [each.prove(self.known, EVIDENT) for each in self.steps]

    def _shortening(self, word: Word) -> Iterator[list[Lead]]:
        for steps, variant in self._variants(word) if word.spans else ():
            for relation in self.relations:
                for binding, rest in _occurrences(relation, variant):
                    values = {name: binding[name] for name in relation.clause.names}
                    yield [*steps, _multiplied(relation.clause, values, rest)]

    def _transposing(self, word: Word) -> Iterator[list[Lead]]:
        steps, _ = min(self._variants(word), key=lambda each: text(normal(each[1].term())))
        yield from [steps] if steps else []

    def _variants(self, word: Word) -> Iterator[tuple[list[Lead], Word]]:
        """With some symmetric factors transposed, and the steps that do so."""
        found = {k: x for k in range(len(word.factors)) if (x := self._symmetry(word, k))}
        for count in range(len(found) + 1 if len(found) <= MAX_TRANSPOSED else 2):
            for places in combinations(found, count):
                steps, factors = [], list(word.factors)
                for k in places:
                    clause, matrix, i, j = found[k]
                    rest = Word(word.coefficient, word.spans, (*factors[:k], *factors[k + 1 :]))
                    names = (each.name for each in clause.variables)
                    steps.append(_multiplied(clause, dict(zip(names, (i, j), strict=True)), rest))
                    factors[k] = entry(matrix, j, i)
                yield steps, Word(word.coefficient, word.spans, tuple(factors))

    def _symmetry(self, word: Word, k: int) -> tuple[HornClause, Expr, Expr, Expr] | None:
        match word.factors[k]:
            case t.Apply("entry", (t.Apply("entry", (matrix, i)), j)) if i != j:
                for size in self._sizes(word, matrix, i, j):
                    goal = is_a("symmetric", self.written.get(matrix, matrix), size)
                    if self._may_be_symmetric(matrix) and (theorem := self.known.attempt(goal)):
                        return Lead.of(theorem).clauses[-1], matrix, i, j
        return None

    def _may_be_symmetric(self, matrix: Expr) -> bool:
        return t.free_variables(matrix) <= self.taken

    def _sizes(self, word: Word, matrix: Expr, *indices: Expr) -> list[Expr]:
        if head(matrix) in SQUARE:
            return [cast(t.Apply, matrix).args[-1]]
        facts = (x.conclusion for x in self.known.clauses if isinstance(x.conclusion, t.Compare))
        types = (x.left for x in facts if head(x.left) in PREDICATES)
        return [
            x.args[1] for x in cast(Iterator[t.Apply], types) if head(x.args[0]) == head(matrix)
        ][:1]


def _relation(clause: HornClause) -> Relation | None:
    fact = clause.conclusion
    if not (clause.variables and isinstance(fact, t.Compare) and fact.relation == "=="):
        return None
    if not all(each.integer for each in clause.variables):
        return None
    words = _words(normal(fact.left - fact.right), t.free_variables(fact))
    ranked = sorted(words, key=lambda x: (len(x.spans), -len(x.factors)), reverse=True)
    usable = ranked and ranked[0].spans and clause.names <= t.free_variables(ranked[0].term())
    return Relation(clause, ranked[0]) if usable else None


def _occurrences(relation: Relation, word: Word) -> Iterator[tuple[Binding, Word]]:
    """Where the relation's longest term is a part of the word, and what is left of the word."""
    own = relation.word
    marks = {name: t.Var(f"¡{name}") for name, _, _ in own.spans}
    patterns = [t.substitute(each, marks) for each in own.factors]
    unknowns = relation.clause.names | {each.name for each in marks.values()}
    ends = {t.Var(name): (low, high) for name, low, high in word.spans}

    def placed(k: int, rest: tuple[Expr, ...], found: Binding) -> Iterator[tuple[Binding, tuple]]:
        if k == len(patterns):
            yield found, rest
            return
        for place, factor in enumerate(rest):
            if _root(factor) == _root(patterns[k]):
                for more in matches(patterns[k], factor, unknowns, found)[:1]:
                    yield from placed(k + 1, rest[:place] + rest[place + 1 :], more)

    for found, rest in placed(0, word.factors, {}):
        inner = [cast(t.Var, found.get(each.name)) for each in marks.values()]
        outside = t.Call("", (*rest, *(cast(Expr, found[x]) for x in relation.clause.names)))
        private = len(set(inner)) == len(inner) and set(inner).isdisjoint(t.walk(outside))
        if private and all(
            ends.get(x) == span[1:] for x, span in zip(inner, own.spans, strict=True)
        ):
            spans = tuple(each for each in word.spans if t.Var(each[0]) not in inner)
            yield found, Word(word.coefficient / own.coefficient, spans, rest)


def _root(factor: Expr) -> str:
    return _root(cast(t.Apply, factor).args[0]) if head(factor) == "entry" else head(factor)


def _multiplied(clause: HornClause, values: dict, rest: Word) -> Lead:
    """The equation at these indices, times the rest of a word."""
    fact = cast(t.Compare, t.substitute(clause.conclusion, values))
    body = as_term(rest.coefficient, list(rest.factors)) * (fact.left - fact.right)

    def termwise(known: Knowledge, formula: Formula) -> Theorem:
        weight, gap = cast(t.Op, cast(t.Compare, formula).left).args
        same = known.show(compare(cast(t.Op, gap).args[0], "==", cast(t.Op, gap).args[1]))
        zero = infer.linear(compare(gap, "==", 0), same)
        facts = known.knowing(zero, known.show(has_value(weight)), known.posed(zero))
        return facts.detach(known.use(lemma("product-zero", x=weight, y=gap)))

    def prove(known: Knowledge, _: int) -> Theorem:
        inner = known if clause.lead in known.leads else known.knowing(clause.lead)
        return compared(inner, list(rest.spans), body, "==", termwise)

    return Lead(compare(summed(rest.spans, body), "==", 0), prove)


def _concluded(goal: Formula, simplifier: Simplifier, known: Knowledge, _: int = 0) -> Theorem:
    norms = (cast(t.Apply, x).args for x in subterms(goal) if head(x) == "wnorm")
    squares = (
        used(known, "square-wnorm", dict(zip("xVn", x, strict=True)), EVIDENT) for x in norms
    )
    facts = [*simplifier.theorems(), *(infer.tautology(x.conclusion.parts[1], x) for x in squares)]  # type: ignore[attr-defined]
    if theorem := Question(known, goal, NEAR).concluded_from(facts, alone=True):
        known.run.reasons[theorem] = "by multiplying out"
        return theorem
    raise Refused("the sides differ")


def _equation(known: Knowledge, goal: Formula) -> Theorem:
    if isinstance(goal, t.ForAll):
        return known.introducing(goal, _equation)
    simplifier, sides = Simplifier(known, goal), cast(t.Compare, goal)
    rest = simplifier.simplified(sides.left - sides.right, transposing=True)
    powers = (x for _, factors in monomials(rest) for x in factors if head(x) == "^")
    quotients = any(getattr(cast(t.Op, x).args[1], "value", 0) < 0 for x in powers)
    if rest != ZERO and not (quotients and simplifier.steps):
        raise Refused("the sides differ")
    return _concluded(goal, simplifier, known)


def identities(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """An equation, as it stands or once a matrix that it inverts multiplies both sides."""
    body = getattr(getattr(formula, "body", None), "conclusion", formula)
    if getattr(body, "relation", "") != "==" or not heads(formula) & {"matmul", "matvec", "inv"}:
        return None
    if not known.attempt(has_value(cast(t.Compare, body).left)) and body is formula:
        return None
    with suppress(Refused):
        return _equation(known, formula)
    for name in ("cancel-vector", "cancel-left", "cancel-right") if body is not formula else ():
        row = citable(name)
        for found in matches(row.claim, formula, row.unknowns, {})[:1]:
            for matrix, size in (x.args for x in _matrices(formula) if x.name == "inv"):
                if size == found["n"] and row.is_available(known.run.barred):
                    with suppress(Refused):
                        lead = row.at({**found, "A": matrix})
                        known.show(lead.premises[-2], depth - 1)
                        inner = known.knowing(_equation(known, lead.premises[-1]))
                        return infer.tautology(formula, lead.prove(inner, EVIDENT))
    return None


def cancellations(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A sum in which a matrix meets its inverse equals what is left."""
    for term in terms:
        if is_finite_sum(term) and heads(term) & AXIOMS.keys() and term == normal(term):
            simplifier = Simplifier(question.known, term)
            if (rest := simplifier.simplified(term, transposing=False)) != term:
                same = compare(term, "==", rest)
                yield Lead(same, partial(_concluded, same, simplifier))
