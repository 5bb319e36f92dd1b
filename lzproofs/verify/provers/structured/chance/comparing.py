"""A comparison of means, from a comparison of their integrands at each outcome."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lzproofs.verify.kernel.functions import ZERO, derivative
from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Node, compare
from lzproofs.verify.provers.structured.chance.terms import (
    cited,
    integrand,
    is_mean,
    is_random,
    lead,
    mean,
    moved,
    pieces,
    random_calls,
    surely,
)
from lzproofs.verify.provers.structured.knowledge import UTMOST, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import gap_of, head, normal, outermost
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.solving import POLYNOMIAL
from lzproofs.verify.theories.polynomials import is_indicator

MAX_PARTNERS = 4


def pointwise(question: Question) -> Theorem | None:
    goal, known = question.goal, question.known
    means = [each for each in outermost(goal) if is_mean(each)]
    if not (means and isinstance(goal, t.Compare)) or "pointwise" in known.tried:
        return None
    if goal.relation in ("<=", ">=", "==") and not _is_about_spread(question, means):
        for law in dict.fromkeys(each.args[0] for each in means):
            for body, leads in _integrands(gap_of(goal), law, goal.relation == "=="):
                with suppress(Refused):
                    if theorem := _by_integrand(question, body, law, leads):
                        return theorem
    return _by_a_partner(question, means)


def _is_about_spread(question: Question, means: list[t.Binder]) -> bool:
    """Whether it bounds a probability, or a sum of many steps, which single outcomes may exceed."""
    if len(means) == 1 and is_indicator(means[0].body):
        return True
    sums = (x for each in means for x in t.walk(each.body) if isinstance(x, t.Big))
    steps = any(
        head(getattr(x.conclusion, "left", t.PI)) == "splits" for x in question.known.clauses
    )
    return steps and any(sums) and question.depth < UTMOST


def _by_integrand(question: Question, body: Expr, law: Expr, leads: list[Lead]) -> Theorem | None:
    known, equal = question.known, getattr(question.goal, "relation", "") == "=="
    if not question.is_new("integrand", normal(body)) or not is_random(normal(body)):
        return None
    inner = known.but(tried=known.tried | {"pointwise"})
    fact = inner.search(surely(compare(body, "==" if equal else ">=", 0), law), question.depth)
    known.run.remember(fact)
    facts = [
        cited(known, "mean-equal", law, X=body, Y=0)
        if equal
        else cited(known, "mean-sign", law, X=body)
    ]
    facts += (each.prove(known, question.below) for each in leads)
    if theorem := question.concluded_from(facts):
        known.run.reasons[theorem] = "by the mean of an inequality that holds at each outcome"
    return theorem


def _integrands(gap: Expr, law: Expr, equal: bool) -> Iterator[tuple[Expr, list[Lead]]]:
    """Terms whose means are at most the gap: as it stands, less a tangent, and with each variance
    on the smaller side taken about its value at the means."""
    yield (plain := _gathered(gap, law)), []
    if equal:
        return
    with suppress(Refused):
        yield _less_its_tangent(plain, law), []
    leads: list[Lead] = []

    def centred(node: Node) -> Node:
        match node:
            case t.Op("-", (t.Binder("mean", t.Op("^", (_, t.Num(2)))) as second, t.Op("^"))):
                x = integrand(second).args[0]  # type: ignore[attr-defined]
                if normal(node) == normal(mean(x**2, law) - mean(x, law) ** 2):
                    leads.append(lead("variance-least", law, X=x, c=(c := _at_the_means(x, law))))
                    return mean((x - c) ** 2, law)
        return t.rebuild(node, centred) if isinstance(node, t.Op) else node

    if (other := centred(gap)) != gap:
        yield _gathered(other, law), leads  # type: ignore[arg-type]


def _gathered(gap: Expr, law: Expr) -> Expr:
    def moves(node: Node) -> bool:
        return any(is_mean(each) and each.args == (law,) for each in outermost(node))

    def opened(term: Expr) -> Expr:
        """Of a product of means, the one with the largest integrand is opened."""
        if is_mean(term) and term.args == (law,):
            return integrand(term)
        if isinstance(term, t.Op) and term.name == "*" and moves(term):
            x, y = sorted(term.args, key=lambda each: len(list(t.walk(each))) * moves(each))
            return x * _gathered(y, law)
        return term

    return total(product([c, opened(term)]) for c, term in pieces(gap, moves))


def _at_the_means(term: Expr, law: Expr) -> Expr:
    for each in random_calls(term):
        if not t.free_variables(each) <= t.free_variables(term):
            return mean(term, law)
    for each in random_calls(term):
        term = moved(term, each, mean(each, law))
    return term


def _less_its_tangent(body: Expr, law: Expr) -> Expr:
    """Jensen's inequality: a multiple of X - E[X] has mean 0."""
    calls, names = random_calls(body), dict[str, Expr]()
    plain = body
    for each in dict.fromkeys((*calls, *outermost(body))):
        if each not in calls and is_random(each):
            raise Refused("it has no derivative")
        plain = moved(plain, each, t.Var(name := f"□{len(names)}"))
        names[name] = mean(each, law) if each in calls else each
    slopes = (t.substitute(derivative(plain, name), names) for name in names)
    return body - total(
        k * (x - mean(x, law)) for k, x in zip(slopes, calls, strict=False) if k != ZERO
    )


def _by_a_partner(question: Question, means: list[t.Binder]) -> Theorem | None:
    """One of the goal's means is compared with one of which something is known."""
    known = question.known
    facts = (
        each.formula for each in question.usable() if each.formula in known.stated or each.premises
    )
    others = [x for x in dict.fromkeys(x for each in facts for x in outermost(each)) if is_mean(x)]
    for term in means:
        partners = [x for x in others if x.args == term.args and normal(x) != normal(term)]
        for other in partners[:MAX_PARTNERS]:
            for x, y in ((term, other), (other, term)):
                order = lead("mean-order", *term.args, X=integrand(x), Y=integrand(y))
                deeper = Lead(order.formula, partial(_deeper, order))
                if theorem := question.settle_with(deeper, POLYNOMIAL):
                    return theorem
    return None


def _deeper(order: Lead, known: Knowledge, depth: int) -> Theorem:
    return order.prove(known, depth + 1)
