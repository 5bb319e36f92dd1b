"""A maximum is at least each of its terms, and equals the term at its maximiser."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import cast

from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import as_term, gap_of, head, heads, monomials
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories import ranges

MAX_NESTED = 2  # maximisers within one another


def maxima(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    for term in terms:
        if not (
            isinstance(term, t.Binder) and term.kind in ("max", "choice", "arg-max", "arg-choice")
        ):
            continue
        node = t.Binder(term.kind.removeprefix("arg-"), term.body, term.index, term.args, t.TRUE)
        bound, *sorts, attained = t.conjuncts(
            cast(t.Implies, ranges.maximum(node).conclusion).conclusion
        )
        if node != term:
            parts = sorts
        elif term != question.normal(term):  # Its normal form is among the terms too.
            continue
        elif question.depth > 1 and _nesting(term) < MAX_NESTED:
            parts = [bound, attained]
        else:
            parts = [bound]
        yield Lead(t.all_of(parts), partial(_facts, node))


def below_each(question: Question) -> Theorem | None:
    """To bound a maximum or an absolute value from above, bound each of its options."""
    known, goal = question.known, question.goal
    if not isinstance(goal, t.Compare) or goal.relation == "!=":
        return None
    if goal.relation == "==":
        return _by_two_bounds(question, goal)
    gap = gap_of(goal)
    relation, terms = ">" + goal.relation[1:], list(monomials(question.normal(gap)))
    for c, factors in terms:
        for k, x in enumerate(factors):
            if head(x) not in (("max", "abs", "choice") if c < 0 else ("min",)):
                continue
            weight = as_term(abs(c), factors[:k] + factors[k + 1 :])
            if not known.attempt(compare(weight, ">=", 0)):
                continue
            rest = total(as_term(*each) for each in terms if each != (c, factors))

            def at(
                option: Expr, c: Fraction = c, weight: Expr = weight, rest: Expr = rest
            ) -> Formula:
                share = product([weight, option])
                return compare(rest - share if c < 0 else rest + share, relation, 0)

            return _by_options(question, x, at)
    return None


def _by_options(question: Question, extreme: Expr, at: Callable[[Expr], Formula]) -> Theorem | None:
    known, depth = question.known, question.depth
    if isinstance(extreme, t.Op):
        options = [*extreme.args, -extreme.args[0]][:2]
        facts = [known.search(at(each), depth) for each in options]
    else:
        node = cast(t.Binder, extreme)
        found = known.detach(ranges.maximum(node), depth)
        bound, *_, attained = t.conjuncts(found.conclusion)
        every, body = cast(t.ForAll, bound), cast(t.Implies, cast(t.ForAll, bound).body)
        each = t.Implies(body.premise, at(cast(t.Compare, body.conclusion).left))
        general = known.show(t.ForAll(every.variables, each), depth)
        there = infer.at(general, best := ranges.maximiser(node))
        sort = [infer.linear(has_value(best), found)] if node.kind == "choice" else []
        value = cast(t.Compare, attained).right
        facts = [infer.tautology(at(value), there, found, *sort), infer.tautology(attained, found)]
    return question.concluded_from(facts)


def _by_two_bounds(question: Question, goal: t.Compare) -> Theorem | None:
    if not heads(question.normal(goal.left - goal.right)) & {"max", "choice"}:
        return None
    both = (compare(goal.left, relation, goal.right) for relation in ("<=", ">="))
    return infer.linear(goal, *(question.known.search(each, question.depth) for each in both))


def _facts(node: t.Binder, known: Knowledge, depth: int) -> Theorem:
    return known.detach(ranges.maximum(node), depth)


def _nesting(node: t.Node) -> int:
    own = isinstance(node, t.Binder) and node.kind.startswith("arg-")
    return own + max(map(_nesting, t.children(node)), default=0)
