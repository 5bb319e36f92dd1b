"""Bounding the probability that a random term, or a sum of them, is large."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import cancel, factors, product, total
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.chance import events, generating
from lzproofs.verify.provers.structured.chance.conditioning import filtrations
from lzproofs.verify.provers.structured.chance.estimates import estimate
from lzproofs.verify.provers.structured.chance.increments import Increments, increments_of
from lzproofs.verify.provers.structured.chance.ranges import range_of
from lzproofs.verify.provers.structured.chance.terms import (
    W,
    affine,
    cited,
    first_of,
    is_random,
    mean,
    moved,
    pieces,
    stated,
)
from lzproofs.verify.provers.structured.knowledge import EVIDENT, FAR, NEAR, Knowledge
from lzproofs.verify.provers.structured.normal_forms import gap_of, head, normal, outermost
from lzproofs.verify.provers.structured.tracing import trace

SECONDS = (0.4, 0.5, 1.0, 2.0)  # for the scalar condition of one choice, at each depth


@dataclass(frozen=True)
class Tail:
    """The goal that `gap >= 0`, with the `others`, has probability at most p."""

    known: Knowledge
    event: Formula
    gap: Expr
    others: tuple[Formula, ...]
    p: Expr
    law: Expr
    depth: int
    union: events.Union | None

    def levels(self) -> list[Expr]:
        """Some L for which exp(-L) may be at most p. Logarithms that are in hand come first."""
        terms = (x for each in (self.gap, *self.known.stated) for x in t.walk(each))
        logs = [x for x in terms if isinstance(x, t.Op) and x.name == "log"]
        exact = [x for x in logs if cancel(x.args[0] * self.p) == ONE]
        return list(dict.fromkeys(exact or [_minus_log(self.p)]))

    def at_level(self, level: Expr) -> Theorem:
        if head(level) == "log":
            x = cast(t.Op, level).args[0]
            return cited(self.known, "exp-of-minus-log", self.law, FAR, x=x, p=self.p)
        return self.known.search(compare(op("exp", -level), "<=", self.p), FAR)

    def suffices(self, r: Expr, v: Expr, c: Expr, level: Expr) -> Theorem:
        """The condition of the sub-gamma tail bound."""
        parts = (compare(r, ">", 0), compare(r, ">=", c * level))
        parts += (compare(2 * v * level, "<=", (r - c * level) ** 2),)
        trivial, known = compare(level, "<=", 0), self.known
        trace(known, "suffices", t.And(parts))
        there = known.given(compare(level, ">", 0))
        posed = known.search(defined(t.And(parts)), NEAR)
        facts = [self.shown(there, parts[2])]
        facts += (there.search(each, FAR) for each in parts[:2])
        found = infer.given(infer.tautology(t.And(parts), *facts), [compare(level, ">", 0)])
        known.run.remember(theorem := infer.linear(t.Or((trivial, t.And(parts))), found, posed))
        return theorem

    def shown(self, known: Knowledge, condition: Formula) -> Theorem:
        """The condition that decides whether a choice is right. Most choices are not."""
        with known.run.within(SECONDS[self.depth]):
            return known.search(condition, self.depth)

    def implied(self, known: Knowledge, goal: Formula, outcome: Expr, last: Expr) -> Theorem:
        """What a row asks of the event, for some index up to the last."""
        if self.union:
            return self.union.witnessed(known, goal, outcome)
        return known.witness(goal, [last], events.near)


def _minus_log(p: Expr) -> Expr:
    if not any(head(x) in ("exp", "^") for x in t.walk(p)):
        return op("log", cancel(1 / p))
    number, parts = factors(p)
    logs = [] if number == 1 else [op("log", 1 / number)]
    for x, k in parts:
        match x:
            case t.Op("exp", (power,)):
                logs.append(cancel(-k * power))
            case t.Op("^", (base, power)):
                logs.append(cancel(-k * power) * op("log", base))
            case _:
                logs.append(-k * op("log", x))
    return total(logs)


def concentrated(
    known: Knowledge, event: Formula, p: Expr, law: Expr, depth: int, union: events.Union | None
) -> list[Theorem]:
    """With a union, by a maximal inequality."""
    parts = t.conjuncts(union.body if union else event)
    tails = (
        Tail(known, event, gap_of(x), tuple(y for y in parts if y != x), p, law, effort, union)
        for effort in ((EVIDENT, NEAR) if depth == NEAR else (depth,))
        for x in parts
        if isinstance(x, t.Compare) and x.relation[0] in "<>" and is_random(x)
    )
    return first_of(known, event, (way for each in tails for way in _ways(each)))


def _ways(tail: Tail) -> Iterator[Callable[[], list[Theorem]]]:
    sizes = [x for _, x in pieces(tail.gap) if is_random(x) and head(x) == "abs"]
    gap = moved(tail.gap, sizes[0], cast(t.Op, sizes[0]).args[0]) if sizes else tail.gap
    exponential = any(head(x) in ("log", "exp") for x in t.walk(gap + tail.p))
    for steps in increments_of(tail.known, gap, tail.union):
        if not (exponential or tail.union):
            yield partial(_by_chebyshev, tail, steps)
        if not sizes:
            yield from _by_sub_gamma_steps(tail, steps)
            yield from _by_one_exponent(tail, steps)
    if tail.union and tail.depth:
        yield partial(_by_ville, tail)
    elif not sizes:
        yield from _by_sub_gamma_term(tail)


def _by_sub_gamma_term(tail: Tail) -> Iterator[Callable[[], list[Theorem]]]:
    known, law = tail.known, tail.law
    parts = [product(each) for each in pieces(tail.gap)]
    term, rest = total(filter(is_random, parts)), total(x for x in parts if not is_random(x))

    def by(found: generating.SubGamma, m: Expr, v: Expr, level: Expr) -> list[Theorem]:
        tail.suffices(r := normal(-rest - m), v, found.c, level)
        found.weakened(known, term, law, m, v)
        values = {"Y": term, "m": m, "v": v, "c": found.c, "r": r, "L": level}
        row = events.by_row(known, "sub-gamma-tail", law, tail.event, _by_search, **values)
        return [row, tail.at_level(level)]

    if any(head(x) in ("log", "exp", "^") for x in t.walk(tail.gap + tail.p)):
        for found in generating.sub_gamma(known, term, law):
            m = _simplest(known, found.m, lambda x: rest + x)
            for v in dict.fromkeys((estimate(known, found.v), found.v)):
                yield from (partial(by, found, m, v, level) for level in tail.levels())


def _by_search(known: Knowledge, goal: Formula, _: Expr) -> Theorem:
    return known.search(goal, NEAR)


def _simplest(known: Knowledge, exact: Expr, use: Callable[[Expr], Expr]) -> Expr:
    """The term or its estimate: whichever leaves less that is opaque."""
    options = (estimate(known, exact), normal(exact))
    return min(options, key=lambda x: len(outermost(normal(use(x)))))


def _by_sub_gamma_steps(tail: Tail, steps: Increments) -> Iterator[Callable[[], list[Theorem]]]:
    def by(found: generating.SubGamma, m: Expr, v: Expr, most: Expr, level: Expr) -> list[Theorem]:
        tail.suffices(r, most, found.c, level)
        steps.remember(
            steps.conditionally(found.weakened(steps.known, steps.term, steps.law, m, v))
        )
        values = {"M": steps.sequence(m), "V": steps.sequence(v), "v": most, "c": found.c}
        show = partial(tail.implied, last=steps.high)
        row = events.by_row(
            steps.outer,
            "freedman",
            tail.law,
            tail.event,
            show,
            r=r,
            L=level,
            **values,
            **steps.values(),
        )
        return [row, tail.at_level(level)]

    for found in generating.sub_gamma(steps.known, steps.frozen, steps.law):
        m = _simplest(steps.known, found.m, lambda x: steps.threshold - steps.summed(x))
        r = normal(steps.threshold - steps.summed(m))
        if steps.is_fixed(r) and steps.is_fixed(found.c):
            for v, most in dict.fromkeys(_variances(tail, steps, found)):
                yield from (partial(by, found, m, v, most, level) for level in tail.levels())


def _variances(
    tail: Tail, steps: Increments, found: generating.SubGamma
) -> Iterator[tuple[Expr, Expr]]:
    """A bound on each step's variance, and a number that their sum is at most in the event."""
    exact = [normal(each) for each in (found.v, *found.larger)]
    mentioned = set(outermost(normal(t.Call("", (tail.gap, tail.p)))))
    options = [y for x in exact for y in (estimate(steps.known, x), x)]
    options.sort(key=lambda x: mentioned.isdisjoint(outermost(normal(steps.summed(x)))))
    for v in dict.fromkeys(options):
        whole = steps.summed(v, steps.high)
        if not is_random(whole):
            yield v, whole
            continue
        for other in tail.others:
            if isinstance(other, t.Compare) and other.relation[0] in "<>":
                sums = [x for x in outermost(normal(steps.summed(v))) if is_random(x)]
                ours, theirs = (affine(x, sums[0]) for x in (steps.summed(v), gap_of(other)))
                if ours and theirs and theirs[0] != ZERO:
                    most = normal(steps.summed(v) - ours[0] / theirs[0] * gap_of(other))
                    if steps.is_fixed(most):
                        yield v, most
        bounds = (x for _, _, relation, x in stated(tail.known, whole) if relation[0] in "<=")
        yield from ((v, most) for most in bounds if steps.is_fixed(most))
        if (top := range_of(steps.known, steps.thawed(v))[1]) and not is_random(top):
            yield top, steps.summed(top, steps.high)


def _by_one_exponent(tail: Tail, steps: Increments) -> Iterator[Callable[[], list[Theorem]]]:
    """The threshold is L/s and a drift, so each exp(s*(step - drift)) must have mean at most 1."""

    def by(level: Expr, s: Expr, drift: Expr, power: Expr, g: Expr, row: object) -> list[Theorem]:
        there, own = steps.known, replace(steps, term=s * (steps.term - drift))
        shift = cancel(s * (steps.frozen - drift) - power)
        if is_random(shift):
            raise Refused("the bound is of another term")
        tail.shown(there, compare(g + shift, "<=", 0))
        there.run.remember(row.prove(there, NEAR))  # type: ignore[attr-defined]
        one = cited(
            there, "generating-below-one", steps.law, NEAR, X=own.term, Y=power, g=g, d=shift
        )
        own.remember(own.conditionally(one))
        show = partial(tail.implied, last=steps.high)
        found = events.by_row(
            steps.outer, "exponential-maximal", tail.law, tail.event, show, x=level, **own.values()
        )
        return [found, tail.at_level(level)]

    for level in tail.levels():
        hole = t.Var("□")
        line = affine(moved(normal(steps.threshold), normal(level), hole), hole)
        if line and line[0] != ZERO and steps.is_fixed(line[0]):
            s, drift = cancel(1 / line[0]), steps.shared(line[1])
            if drift and tail.known.attempt(compare(s, ">", 0), NEAR):
                for found in generating.exponents(steps.known, steps.frozen, s, steps.law):
                    yield partial(by, level, s, drift, *found)


def _by_chebyshev(tail: Tail, steps: Increments) -> list[Theorem]:
    m = _simplest(
        steps.known, mean(steps.frozen, steps.law), lambda x: steps.threshold - steps.summed(x)
    )
    r, own = (
        normal(steps.threshold - steps.summed(m)),
        replace(steps, term=steps.term - steps.thawed(m)),
    )
    if not steps.is_fixed(r):
        raise Refused("the threshold is random")
    exact = mean((steps.frozen - m) ** 2, steps.law)
    centred = compare(mean(own.term, steps.law), "==", 0)
    for v in dict.fromkeys(
        (estimate(steps.known, exact), normal(exact), range_of(steps.known, steps.frozen))
    ):
        if isinstance(v, tuple):
            if not (v[0] and v[1]):
                continue
            v = normal((v[1] - v[0]) ** 2 / 4)
        with suppress(Refused), tail.known.run.within(2 * SECONDS[tail.depth]):
            enough = compare(steps.summed(v, steps.high), "<=", tail.p * r**2)
            if not is_random(enough):
                tail.known.run.remember(tail.known.search(enough, tail.depth))
                break
    else:
        raise Refused("the variance is too large")
    own.remember(own.conditionally(steps.known.search(centred, NEAR)))
    values = {"r": r, "p": tail.p, "v": steps.sequence(v), **own.values()}
    return [
        events.by_row(steps.outer, "chebyshev-for-sums", tail.law, tail.event, _by_search, **values)
    ]


def _by_ville(tail: Tail) -> list[Theorem]:
    """The event says that some term of a nonnegative supermartingale is large."""
    known, union = tail.known, cast(events.Union, tail.union)
    parts = [product(each) for each in pieces(tail.gap)]
    term, c = total(filter(is_random, parts)), cancel(-total(x for x in parts if not is_random(x)))
    i = union.index
    if i.name in t.free_variables(c) or any(head(x) == "sum" for x in outermost(term)):
        raise Refused("it is no supermartingale")
    for name in filtrations(known):
        for start in dict.fromkeys((normal(union.low), normal(union.low - 1))):
            with suppress(Refused):
                first = mean(t.substitute(term, {i.name: start}), tail.law)
                enough = known.search(compare(first, "<=", c * tail.p), NEAR)
                values = {"a": start, "b": union.high, "c": c, "p": tail.p}
                given = (i, t.Call(name, (i, W)))
                known.run.remember(enough)
                return [
                    events.by_row(
                        known,
                        "ville",
                        tail.law,
                        tail.event,
                        union.witnessed,
                        M=(i, term),
                        K=given,
                        **values,
                    )
                ]
    raise Refused("it is no supermartingale")
