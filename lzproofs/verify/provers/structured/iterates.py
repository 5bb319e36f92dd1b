"""Vectors that follow a linear recursion, w(t) = c*w(t - 1) + v(t), with their norm as a potential.

If c < 1, the sum of the norms is bounded by that of the steps. If c = 1, the square of the norm
grows by what is known of each step, as in the analysis of the perceptron.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import cast

from lzproofs.verify.kernel import ring
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import cancel, total
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.citations import instance
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    head,
    monomials,
    normal,
    replaced,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.rewriting import definitions, replacing
from lzproofs.verify.theories.unfolding import unguarded

PLACE = t.Var("§i")  # of an entry


def contracting(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    for big in (x for x in terms if isinstance(x, t.Big) and not question.terms[x]):
        for norm in dict.fromkeys(x for x in t.walk(big.body) if isinstance(x, t.Apply)):
            if norm.name != "norm" or big.index not in t.free_variables(norm):
                continue
            (vector, size), ends = norm.args, {"a": big.low, "b": big.high}
            for rate, step in _steps(question.known, vector):
                if rate != ONE and big.index not in t.free_variables(rate):
                    factor, step = _factored(step, big.index)
                    w = Lambda("w", (big.index,), vector)
                    v = Lambda("v", (big.index,), _vector(step, size))
                    values = {"d": size, "c": rate, "r": cancel(factor / (1 - rate))}
                    yield from instance(question, "moving-average", w, v, **values, **ends)


def stepping(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """The goal's norm of one iterate, or of its distance from a point, by that of the last."""
    for norm in (x for x in terms if x in subterms(question.goal) and head(x) == "norm"):
        vector, size = cast(t.Apply, norm).args
        iterate = cast(t.Apply, vector).args[0] if head(vector) == "subtract" else vector
        for rate, step in _steps(question.known, iterate):
            if rate == ONE or iterate == vector:
                factor, step = _factored(step, PLACE.name)
                last = replaced(vector, iterate, _before(iterate))
                values = {"x": last, "y": _vector(step, size), "z": vector, "d": size}
                values |= {"a": _size(question, rate), "b": _size(question, factor)}
                yield from instance(question, "norm-after-step", c=rate, k=factor, **values)


def distances(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """The goal's squared distance of the next iterate from a point is that of its definition."""
    for term in (x for x in terms if head(x) == "norm" and x**2 in t.walk(question.goal)):
        match term:
            case t.Apply(
                "norm", (t.Apply("subtract", (t.Call(args=(t.Op("+"), *_)) as call, u, _)), size)
            ):
                if call.name not in question.known.run.functions:
                    for value in (_vector(x, size) for x in _entries(question.known, call)):
                        yield from instance(
                            question, "norms-of-equals", n=size, x=call, y=value, u=u
                        )
                for lead in definitions(question, [call]):
                    square = replaced(term, call, t.Var("□")) ** 2
                    after = t.substitute(square, {"□": cast(t.Compare, lead.formula).right})
                    yield Lead(
                        t.compare(term**2, "==", after), partial(replacing, square, lead.prove)
                    )


def _size(question: Question, number: Expr) -> Expr:
    signed = (normal(x) for x in (number, -number) if question.known.attempt(t.compare(x, ">=", 0)))
    return next(signed, t.op("abs", number))


def descending(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """Sums of squared norms, and regrets of gradient steps, where the norms have a known bound."""
    known, sums = question.known, [x for x in terms if isinstance(x, t.Big)]
    bounds = [x for clause in known.clauses for x in _bound(clause)] if sums else []
    radii = dict.fromkeys(r for x, sign, r in bounds if (head(x), sign) == ("norm", "<"))
    for big, radius in product(sums, radii):
        values = {"a": big.low, "b": big.high, "r": radius}
        match big.body:
            case t.Op("^", (t.Apply("norm", (vector, size)), t.Num(2))):
                x = Lambda("x", (big.index,), vector)
                yield from instance(question, "sum-of-bounded-squares", x, d=size, **values)
            case t.Apply("dot", (first, second, size)):
                for slope, gap in ((first, second), (second, first)):
                    if isinstance(gap, t.Apply) and gap.name == "subtract":
                        g = Lambda("g", (big.index,), slope)
                        w = Lambda("w", (big.index,), gap.args[0])
                        for rate in _rates(known, gap.args[0]):
                            more = {"d": size, "u": gap.args[1], "eta": rate}
                            yield from instance(
                                question, "descent-regret-bounded", g, w, **values, **more
                            )


def _rates(known: Knowledge, iterate: Expr) -> Iterator[Expr]:
    """Each constant eta of a step w - eta*g that gives the iterate."""
    for entry in _entries(known, iterate) if isinstance(iterate, t.Call) and iterate.args else ():
        for node in t.walk(entry):
            match node:
                case t.Apply("subtract", (_, t.Apply("scale", (rate, *_)), _)):
                    if t.free_variables(rate) <= {each.name for each in known.fixed}:
                        yield rate


def _before(iterate: Expr) -> Expr:
    if isinstance(iterate, t.Call):
        return t.Call(iterate.name, (normal(iterate.args[0] - 1), *iterate.args[1:]))
    big = cast(t.Big, cast(t.Binder, iterate).body)
    return replace(cast(t.Binder, iterate), body=replace(big, high=normal(big.high - 1)))


def _factored(entry: Expr, time: str) -> tuple[Expr, Expr]:
    """A constant and what it multiplies."""
    parts: dict[Expr, list[Expr]] = {}
    for c, factors in monomials(normal(entry)):
        moving = [x for x in factors if {time, PLACE.name} & t.free_variables(x)]
        constant = as_term(c, [x for x in factors if x not in moving])
        parts.setdefault(ring.product(moving), []).append(constant)
    return next(((total(y), x) for x, y in parts.items() if len(parts) == 1), (ONE, entry))


def drifting(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """The bounds on each step are guessed from what is known at every time of one range."""
    if question.generation > 1:
        return
    bounds = [(x, y) for x in question.known.clauses for y in _bound(x)]
    for (time, low, high), (term, relation, angle) in (
        (x.spans[0], y) for x, y in bounds if x.spans
    ):
        vectors = (x.args for x in t.walk(term) if isinstance(x, t.Apply) and x.name == "dot")
        for vector, size in ((x, args[2]) for args in vectors for x in args[:2]):
            later = t.substitute(vector, {time: t.Var(time) + 1})
            steps = _steps(question.known, later) if relation == "<" else ()
            for step in (each for rate, each in steps if rate == ONE):
                w, v = Lambda("w", (time,), vector), Lambda("v", (time,), _vector(step, size))
                others = [each for _, each in bounds]
                for square in _squares(others):
                    values = {"d": size, "a": low, "b": high, "q": square, "h": angle}
                    yield from instance(question, "spread-of-steps", w, v, **values)
                    for u, gain in _gains(others, time):
                        yield from instance(
                            question, "drift-and-spread", w, v, u=u, g=gain, **values
                        )


Bound = tuple[Expr, str, Expr]
"""A term that varies with time; `<` or `>`; and a term that does not."""


def _bound(clause: HornClause) -> Iterator[Bound]:
    fact = clause.conclusion
    if len(clause.variables) == 1 and isinstance(fact, t.Compare) and fact.relation[0] in "<>":
        if clause.names.isdisjoint(t.free_variables(fact.right)):
            yield fact.left, fact.relation[0], fact.right
        elif clause.names.isdisjoint(t.free_variables(fact.left)):
            yield fact.right, t.MIRRORED[fact.relation][0], fact.left


def _squares(bounds: list[Bound]) -> Iterator[Expr]:
    for term, relation, limit in bounds:
        if relation == "<" and any(head(x) == "norm" for x in t.walk(term)):
            yield limit**2 if head(term) == "norm" else limit


def _gains(bounds: list[Bound], time: str) -> Iterator[tuple[Expr, Expr]]:
    for term, relation, limit in bounds:
        dots = (x.args[:2] for x in t.walk(term) if isinstance(x, t.Apply) and x.name == "dot")
        fixed = (x for args in dots for x in args if time not in t.free_variables(x))
        yield from ((each, limit) for each in fixed if relation == ">")


def _steps(known: Knowledge, vector: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each c and entry of v for which the vector seems to be c times the one before it, plus v."""
    match vector:
        case t.Binder("vec", t.Big("sum", body, index, _, high), place):
            yield ONE, t.substitute(body, {index: high, place: PLACE})
        case t.Call(args=(_, *_)):
            before = normal(t.Apply("entry", (_before(vector), PLACE)))
            for entry in _entries(known, vector):
                terms = list(monomials(normal(entry)))
                own = [as_term(c, [y for y in x if y != before]) for c, x in terms if before in x]
                rest = [as_term(c, x) for c, x in terms if before not in x]
                if own and PLACE.name not in t.free_variables(rate := normal(total(own))):
                    yield rate, total(rest) if rest else ZERO


def _entries(known: Knowledge, call: t.Call) -> Iterator[Expr]:
    """What a definition's last case, or a hypothesis, says that the call's entry is."""
    if function := known.run.functions.get(call.name):
        value = unguarded(function(*call.args))
        while isinstance(value, t.If):
            value = value.then if value.otherwise == t.UNDEFINED else value.otherwise
        yield t.Apply("entry", (value, PLACE))
    for clause in (x for x in known.clauses if len(x.variables) == 2):
        time, place = (each.name for each in clause.variables)
        match clause.conclusion:
            case t.Compare("==", t.Apply("entry", (t.Call(call.name, (index,)), _)), right):
                moved = call.args[0] - normal(index - t.Var(time))
                yield t.substitute(right, {time: moved, place: PLACE})


def _vector(entry: Expr, size: Expr) -> Expr:
    match entry:
        case t.Apply("entry", (array, place)) if place == PLACE and PLACE not in t.walk(array):
            return array
    index = t.fresh_name("i", t.free_variables(entry + size))
    return t.Binder("vec", t.substitute(entry, {PLACE.name: t.Var(index)}), index, (size,), t.TRUE)
