"""Bounds on divergences, entropies and log-sum-exp that depend on how the goal is written."""

from collections.abc import Iterator
from itertools import permutations

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.citations import citable
from lzproofs.verify.provers.structured.distributions.exponential_weights import written_out
from lzproofs.verify.provers.structured.entry_bounds import INDEX, linear_parts, vector_of
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import head, heads
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.polynomials import operands

Component = tuple[Expr, Expr]
"""A weight, and a vector."""


def bounds(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    for term in (each for each in terms if not question.terms[each]):
        match term:
            case t.Apply("KL") if question.is_new("mixture", question.normal(term)):
                yield from _of_divergence(question, term)
                yield from _by_the_goal(question, term)
                yield from _of_a_step(question, term)
            case t.Apply("entropy") if question.is_new("mixture", question.normal(term)):
                yield from _of_entropy(question, term)
            case t.Big(body=t.Op("abs", (entry,)), index=i, low=t.Num(1), high=n):
                yield from _of_a_gap(question, vector_of(t.substitute(entry, {i: INDEX}), n), n)
            case t.Op("log", (t.Big(body=t.Op("exp", (score,)), index=i, low=t.Num(1), high=n),)):
                scores = vector_of(t.substitute(score, {i: INDEX}), n)
                if question.is_new("mixture", question.normal(term)):
                    yield from _of_scores(question, scores, n)


def _uniform(size: Expr) -> Expr:
    return t.Apply("scale", (ONE / size, t.Apply("ones", (size,)), size))


def _components(question: Question, vector: Expr, size: Expr) -> list[Component]:
    """A constant part is taken as a multiple of the uniform law."""
    entry = question.normal(t.Apply("entry", (vector, INDEX)))
    uniform = _uniform(size)
    return [
        (question.normal(weight * size), uniform)
        if part == ONE
        else (weight, vector_of(part, size))
        for part, weight in linear_parts(entry, frozenset({INDEX.name})).items()
    ]


def _of_entropy(question: Question, term: t.Apply) -> Iterator[Lead]:
    x, n = term.args
    if len(parts := _components(question, x, n)) == 2:
        (a, p), (b, r) = parts
        yield citable("entropy-of-mixture").at({"n": n, "x": x, "a": a, "p": p, "b": b, "r": r})


def _of_a_gap(question: Question, x: Expr, n: Expr) -> Iterator[Lead]:
    if len(parts := _components(question, x, n)) == 2:
        (a, p), (b, q) = parts
        if question.normal(a + b) == ZERO and question.normal(a * a) != ONE:
            yield citable("variation-scaled").at({"n": n, "x": x, "c": a, "p": p, "q": q})


def _of_scores(question: Question, z: Expr, n: Expr) -> Iterator[Lead]:
    if len(parts := _components(question, z, n)) == 2:
        (a, x), (b, y) = parts
        if question.normal(a + b) == ONE:
            yield citable("log-sum-exp-convex").at({"n": n, "z": z, "a": a, "x": x, "b": b, "y": y})


def _of_divergence(question: Question, term: t.Apply) -> Iterator[Lead]:
    x, y, n = term.args
    firsts, seconds = _components(question, x, n), _components(question, y, n)
    for c, r in seconds if len(seconds) > 1 else ():
        binding = {"n": n, "p": x, "q": y, "r": r, "c": c}
        yield citable("kl-change-of-reference").at(binding)
        if r == _uniform(n):
            yield citable("kl-to-smoothed").at({"n": n, "p": x, "q": y, "c": c})
    weighted = max(firsts, seconds, key=len)
    if len(weighted) == 2:
        (a, _), (b, _) = weighted
        for p, r in _shared(question, x, firsts, a, b):
            for q, s in _shared(question, y, seconds, a, b):
                binding = {"n": n, "x": x, "y": y, "a": a, "b": b, "p": p, "q": q, "r": r, "s": s}
                yield citable("kl-of-mixtures").at(binding)


def _shared(
    question: Question, vector: Expr, parts: list[Component], a: Expr, b: Expr
) -> Iterator[tuple[Expr, Expr]]:
    """The vectors of which this one is the mixture with these weights."""
    if len(parts) == 1:
        yield vector, vector
    for (c, p), (d, r) in permutations(parts) if len(parts) == 2 else ():
        if (question.normal(c), question.normal(d)) == (question.normal(a), question.normal(b)):
            yield p, r


def _of_a_step(question: Question, term: t.Apply) -> Iterator[Lead]:
    """Where the second law is a prior times exponential weights, as in mirror descent."""
    u, q, n = term.args
    entry = t.Apply("entry", (q, INDEX))
    for part in linear_parts(written_out(question.known, entry), frozenset({INDEX.name})):
        match sorted(operands(part, "*"), key=lambda x: head(x) == "exp"):
            case [mass, t.Op("exp", (score,))]:
                p, v = vector_of(mass, n), vector_of(score, n)
                yield citable("mirror-step").at({"n": n, "u": u, "p": p, "q": q, "v": v})


def _by_the_goal(question: Question, term: t.Apply) -> Iterator[Lead]:
    """A logarithm or a divisor may bound the masses, and a high power asks for a finer bound."""
    binding = dict(zip("pqn", term.args, strict=True))
    has_a_gap = bool(heads(question.goal) & {"TV", "norm", "norm_1", "abs"})
    for each in dict.fromkeys(t.walk(t.And((question.goal, question.normal(question.goal))))):
        match each:
            case t.Op("log", (c,)) if each in question.terms and "sum" not in heads(c):
                for least in (c, ONE / c):
                    yield citable("kl-below-least-mass").at({**binding, "c": least})
                yield citable("kl-of-bounded-ratio").at({**binding, "c": c})
                yield citable("kl-of-bounded-inverse-ratio").at({**binding, "c": c})
            case t.Op("^", (t.Var() as c, t.Num(-1))) if c != binding["n"] and has_a_gap:
                yield citable("reverse-pinsker-with-floor").at({**binding, "c": c})
            case t.Op("^", (t.Big(), t.Num(k))) if k > 2:
                yield citable("pinsker-fourth-order").at(binding)
