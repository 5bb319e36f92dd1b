"""Facts on means and probabilities that follow from facts at each outcome.

A product of nonnegative factors has a nonnegative mean. The factors are the indicators of events,
the inequalities that define those events, and the hypotheses. With the Cauchy-Schwarz inequality
on each event, these give Markov's, Cantelli's and Paley and Zygmund's inequalities and their like.
"""

from collections.abc import Iterator
from itertools import combinations, product

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.chance.ranges import range_of
from lzproofs.verify.provers.structured.chance.terms import (
    W,
    integrand,
    is_mean,
    is_random,
    lead,
    mean,
    random_calls,
    solved,
    stated,
)
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import gap_of, head, normal, outermost
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.polynomials import is_indicator, operands

MAX_EVENTS, MAX_VARIABLES, MAX_FACTORS = 2, 3, 6


def signs(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A mean lies within the range of its integrand, and Jensen's inequality bounds some more."""
    if question.generation == 1 and not question.by_head.get("mean"):
        yield from _first_terms(question)
    for term in filter(is_mean, terms):
        body, (law,) = integrand(term), term.args
        if question.terms[term] > 1 or not is_random(body):
            continue
        low, high = range_of(question.known, body)
        strict = (x for _, _, relation, x in stated(question.known, body) if relation == ">")
        if head(body) == "exp" or ZERO in strict:
            yield lead("mean-of-positive", law, X=body)
        match body:
            case t.Op("/", (t.Num(1), x)) | t.Op("^", (x, t.Num(-1))) if question.depth:
                yield lead("mean-reciprocal", law, X=x)
            case t.Op("*", (x, y)) if question.depth and is_random(x) and is_random(y):
                squares = outermost(normal(mean(x**2, law) + mean(y**2, law)))
                if all(each in question.terms for each in squares):
                    yield lead("cauchy-schwarz-means", law, X=x, Y=y)
                    yield lead("covariance-by-variances", law, X=x, Y=y)
            case t.Op("^", (t.Call() as x, t.Num(2))) if question.depth:
                a, b = range_of(question.known, x)
                yield from [lead("variance-by-range", law, X=x, a=a, b=b)] if a and b else ()
            case t.Call(name, (x,)) if question.depth and is_random(x) and x != W:
                f = t.Call(name, (W,))
                yield from (lead(f"jensen-{k}", law, X=x, f=f) for k in ("convex", "concave"))
        if low:
            yield lead("mean-at-least", law, X=body, a=low)
        if high:
            yield lead("mean-at-most", law, X=body, b=high)


def _first_terms(question: Question) -> Iterator[Lead]:
    """From `E[X(i)] == mu for i >= 1`, the range of X(1) bounds mu."""
    for clause in question.known.clauses:
        fact, names = clause.conclusion, t.free_variables(question.goal)
        family = [each.integer for each in clause.variables] == [True]
        if family and names & t.free_variables(fact) and any(map(is_mean, outermost(fact))):
            yield clause.at(dict.fromkeys(clause.names, ONE))


def localised(question: Question) -> Theorem | None:
    own = [x for x in outermost(normal(question.goal)) if is_mean(x)]
    for law in dict.fromkeys(each.args[0] for each in own):
        assumed = [x for each in question.known.stated for x in outermost(normal(each))]
        means = [x for x in dict.fromkeys((*own, *assumed)) if is_mean(x) and x.args == (law,)]
        leads: list[Lead] = []
        for more in _stages(question, [integrand(each) for each in means], law):
            if more and (theorem := solved(question, leads := leads + more, 2)):
                return theorem
    return None


def _stages(question: Question, bodies: list[Expr], law: Expr) -> Iterator[list[Lead]]:
    """Linear facts, then those of the second degree."""
    factors = list(dict.fromkeys(x for each in bodies for x in operands(each, "*")))
    events = [x for x in factors if is_indicator(x)][:MAX_EVENTS]
    squared = [x.args[0] for x in factors if isinstance(x, t.Op) and x == x.args[0] ** 2]
    variables = list(dict.fromkeys(x for each in bodies for x in random_calls(each)))
    everywhere = _constraints(question, variables[:MAX_VARIABLES])[:MAX_FACTORS]
    cells = [(ONE, list[Expr]())]
    for count in range(1, len(events) + 1):
        for chosen in combinations(events, count):
            for sides in product(*map(_sides, chosen)):
                cells.append((_times([x for x, _ in sides]), [g for _, own in sides for g in own]))

    def nonnegative(*parts: Expr) -> Lead:
        return lead("mean-sign", law, X=_times(list(parts)))

    yield [
        nonnegative(cell, g)
        for cell, own in cells
        for g in (ONE, *own, *everywhere)
        if _times([cell, g]) != ONE
    ]
    yield [
        lead("cauchy-schwarz-on-event", law, X=x, Y=cell) for cell, _ in cells[1:] for x in squared
    ]
    if len(events) < 2 and any(len(list(operands(x, "*"))) > 1 or head(x) == "^" for x in bodies):
        pairs = ((cell, combinations((*own, *everywhere), 2)) for cell, own in cells)
        yield [nonnegative(cell, g, h) for cell, each in pairs for g, h in each]


def _times(parts: list[Expr]) -> Expr:
    first, *rest = [each for each in parts if each != ONE] or [ONE]
    return first * _times(rest) if rest else first


def _sides(indicator: Expr) -> list[tuple[Expr, list[Expr]]]:
    """The event and its complement, each with terms that are nonnegative on it."""
    match indicator:
        case t.If(t.Compare(">", gap, _)):
            return [(indicator, [gap]), (1 - indicator, [-gap])]
        case t.If(t.Compare("==", x, y)):
            return [(indicator, [x - y, y - x]), (1 - indicator, [])]
    return [(indicator, []), (1 - indicator, [])]


def _constraints(question: Question, variables: list[t.Call]) -> list[Expr]:
    """Terms in these variables that are nonnegative at every outcome."""
    found: list[Expr] = []
    for x in variables:
        low, high = range_of(question.known, x)
        found += [*([x - low] if low else ()), *([high - x] if high else ())]
    for clause in question.known.clauses:
        if len(clause.variables) == 1 and isinstance(fact := clause.conclusion, t.Compare):
            gap = t.substitute(gap_of(fact), {clause.variables[0].name: W})
            calls = random_calls(gap)
            if fact.relation[0] in "<>" and calls and set(calls) <= set(variables):
                found.append(gap)
    return list({normal(each): each for each in found}.values())
