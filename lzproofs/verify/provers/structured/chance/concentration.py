"""Bounding the probability that a random term, or a sum of them, is large."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO, derivative
from lzproofs.verify.kernel.ring import cancel, factors, total
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.chance import events, generating
from lzproofs.verify.provers.structured.chance.conditioning import filtrations
from lzproofs.verify.provers.structured.chance.estimates import estimate
from lzproofs.verify.provers.structured.chance.exponentials import (
    by_algebra,
    decided,
    supermartingales,
)
from lzproofs.verify.provers.structured.chance.increments import (
    Increments,
    increments_of,
    telescoped,
)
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
    sole_variable,
)
from lzproofs.verify.provers.structured.knowledge import (
    EVIDENT,
    FAR,
    NEAR,
    Knowledge,
    Unshown,
)
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    head,
    monomials,
    normal,
    outermost,
)
from lzproofs.verify.provers.structured.tracing import trace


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

    @property
    def is_exponential(self) -> bool:
        terms = (x for each in (self.gap, self.p, *self.known.stated) for x in t.walk(each))
        return any(head(x) in ("log", "exp") for x in terms)

    def levels(self) -> list[Expr]:
        """Some L for which exp(-L) may be at most p. Logarithms that are in hand come first."""
        terms = (x for each in (self.gap, *self.known.stated) for x in t.walk(each))
        logs = [x for x in terms if isinstance(x, t.Op) and x.name == "log"]
        exact: list[Expr] = [x for x in logs if cancel(x.args[0] * self.p) == ONE]
        return list(dict.fromkeys(exact or [_minus_log(self.p)]))

    def at_level(self, level: Expr) -> Theorem:
        if head(level) == "log":
            x = cast(t.Op, level).args[0]
            return cited(self.known, "exp-of-minus-log", self.law, FAR, x=x, p=self.p)
        return self.known.search(compare(op("exp", -level), "<=", self.p), FAR)

    def suffices(self, r: Expr, v: Expr, c: Expr, level: Expr) -> Theorem:
        """The condition of the sub-gamma tail bound."""
        main = compare(2 * v * level, "<=", (r - c * level) ** 2)
        parts = compare(r, ">", 0), compare(r, ">=", c * level), main
        trivial, known = compare(level, "<=", 0), self.known
        trace(known, "suffices", t.And(parts))
        there = known.given(compare(level, ">", 0))
        posed = known.search(defined(t.And(parts)), NEAR)
        facts = [self.shown(there, main)]
        facts += (there.search(each, FAR) for each in parts[:2])
        found = infer.given(infer.tautology(t.And(parts), *facts), [compare(level, ">", 0)])
        known.run.remember(theorem := infer.linear(t.Or((trivial, t.And(parts))), found, posed))
        return theorem

    def shown(self, known: Knowledge, condition: Formula) -> Theorem:
        return decided(self.depth, known, condition)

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
                inner = not any(head(y) in ("exp", "^") for y in t.walk(base))
                logs.append(cancel(-k * power) * (op("log", base) if inner else -_minus_log(base)))
            case _:
                logs.append(-k * op("log", x))
    return total(logs)


def concentrated(
    known: Knowledge, event: Formula, p: Expr, law: Expr, depth: int, union: events.Union | None
) -> list[Theorem]:
    """With a union, by a maximal inequality."""
    parts = t.conjuncts(union.body if union else event)

    def tails(effort: int) -> Iterator[Tail]:
        for part in parts:
            if isinstance(part, t.Compare) and part.relation[0] in "<>" and is_random(part):
                others = tuple(each for each in parts if each != part)
                yield Tail(known, event, gap_of(part), others, p, law, effort, union)

    efforts = (EVIDENT, NEAR) if depth == NEAR else (depth,)
    return first_of(known, event, (way for k in efforts for x in tails(k) for way in _ways(x)))


def _ways(tail: Tail) -> Iterator[Callable[[], list[Theorem]]]:
    if tail.union and tail.depth == EVIDENT:
        yield partial(_by_ville, tail)
    sizes = [x for _, x in pieces(tail.gap) if is_random(x) and head(x) == "abs"]
    gap = moved(tail.gap, sizes[0], cast(t.Op, sizes[0]).args[0]) if sizes else tail.gap
    if not sizes and tail.depth != NEAR:
        yield from _by_tilting(tail, gap)
    if not (sizes or tail.union):
        yield from _by_sub_gamma_term(tail)
    gap, leads = telescoped(tail.known, gap, tail.union.index if tail.union else None)
    tail = replace(tail, known=tail.known.knowing(*leads))
    for steps in increments_of(tail.known, gap, tail.union):
        if not (tail.is_exponential or tail.union):
            yield partial(_by_chebyshev, tail, steps)
        if not sizes:
            yield from _by_one_exponent(tail, steps) if _is_compensated(steps) else ()
            yield from _by_sub_gamma_steps(tail, steps)
            yield from () if _is_compensated(steps) else _by_one_exponent(tail, steps)
    if sizes and tail.depth and not (tail.union or tail.is_exponential):
        yield partial(_by_second_moment, tail, cast(t.Op, sizes[0]))


def _by_second_moment(tail: Tail, size: t.Op) -> list[Theorem]:
    if not (line := affine(tail.gap, normal(size))) or is_random(r := normal(-line[1] / line[0])):
        raise Unshown(tail.event)
    tail.shown(tail.known, compare(mean(size.args[0] ** 2, tail.law), "<=", tail.p * r**2))
    row, values = "chebyshev-for-events", {"Y": size.args[0], "r": r, "p": tail.p}
    return [events.by_row(tail.known, row, tail.law, tail.event, _by_search, **values)]


def _is_compensated(steps: Increments) -> bool:
    """Whether the step takes off more than its conditional mean, which leaves one exponent."""
    drift = estimate(steps.known, mean(steps.frozen, steps.law))
    return is_random(steps.thawed(drift))


def _by_sub_gamma_term(tail: Tail) -> Iterator[Callable[[], list[Theorem]]]:
    known, law = tail.known, tail.law
    term, rest = generating.random_part(tail.gap)

    def by(found: generating.SubGamma, m: Expr, v: Expr, level: Expr) -> list[Theorem]:
        tail.suffices(r := normal(-rest - m), v, found.c, level)
        found.weakened(known, term, law, m, v)
        values = {"Y": term, "m": m, "v": v, "c": found.c, "r": r, "L": level}
        row = events.by_row(known, "sub-gamma-tail", law, tail.event, _by_search, **values)
        return [row, tail.at_level(level)]

    if tail.is_exponential and not any(isinstance(x, t.Big) for x in outermost(term)):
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

    terms = dict.fromkeys((steps.frozen, steps.term))
    for found in (x for y in terms for x in generating.sub_gamma(steps.known, y, steps.law)):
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
        for clause in tail.known.clauses:
            match clause.conclusion:
                case t.Compare("<=", t.Big(), most) | t.Compare(">=", most, t.Big()):
                    if clause.names.isdisjoint(t.free_variables(most)):
                        yield v, most
        if (top := range_of(steps.known, steps.thawed(v))[1]) and not is_random(top):
            yield top, steps.summed(top, steps.high)


def _by_one_exponent(tail: Tail, steps: Increments) -> Iterator[Callable[[], list[Theorem]]]:
    """The threshold is L/s and a drift, so each exp(s*(step - drift)) must have mean at most 1."""

    for level in tail.levels():
        hole = t.Var("□")
        line = affine(moved(normal(steps.threshold), normal(level), hole), hole)
        if line and line[0] != ZERO and steps.is_fixed(line[0]):
            s, drift = cancel(1 / line[0]), steps.shared(line[1])
            if drift and tail.known.attempt(compare(s, ">", 0), NEAR):
                for way in supermartingales(steps, s, drift, tail.shown):
                    yield partial(_by_ville_for_sums, tail, level, way)


def _by_tilting(tail: Tail, gap: Expr) -> Iterator[Callable[[], list[Theorem]]]:
    """Where the exponent L has a logarithm, the best s is its derivative in the threshold."""
    known, law, (level, *_) = tail.known, tail.law, tail.levels()

    def of_sum(steps: Increments, s: Expr, g: Expr, position: int) -> list[Theorem]:
        by_algebra(known, compare(level, "<=", s * steps.threshold - steps.summed(g)))
        ways = supermartingales(steps, s, g / s, partial(decided, EVIDENT))
        return _by_ville_for_sums(tail, level, list(ways)[position])

    def of_term(term: Expr, s: Expr, threshold: Expr) -> list[Theorem]:
        average = mean(op("exp", s * term), law)
        g = _log(estimate(known, average))
        by_algebra(known, compare(level, "<=", s * threshold - g))
        known.search(compare(average, "<=", op("exp", g)), FAR)
        values = {"Y": s * term, "g": g, "x": s * threshold, "L": level}
        row = events.by_row(known, "chernoff-at-level", law, tail.event, _by_search, **values)
        return [row, tail.at_level(level)]

    if not any(head(x) in ("log", "^") for x in t.walk(level) if x != level):
        return
    for steps in increments_of(known, gap, tail.union):
        for s in _slopes(known, level, steps.threshold):
            found = generating.exponents(steps.known, steps.frozen, s, steps.law)
            for position, g in enumerate(estimate(steps.known, each[1]) for each in found):
                squared = any(
                    head(x) == "^" and head(x.args[0]) == "log"
                    for x in t.walk(g)
                    if isinstance(x, t.Op)
                )
                if not (squared or is_random(steps.thawed(g))):
                    yield partial(of_sum, steps, s, g, position)
    term, rest = generating.random_part(gap)
    for s in _slopes(known, level, -rest) if sole_variable(term) and not tail.union else ():
        yield partial(of_term, term, s, -rest)


def _slopes(known: Knowledge, level: Expr, threshold: Expr) -> Iterator[Expr]:
    """The positive ones that are logarithms, as one variable moves."""
    for name in sorted(t.free_variables(threshold) & t.free_variables(level)):
        with suppress(Refused):
            s = cancel(derivative(level, name) / derivative(threshold, name))
            if name in t.free_variables(s) and all(_is_log(x) for _, x in monomials(normal(s))):
                known.search(compare(s, ">", 0), FAR)
                yield s


def _log(term: Expr) -> Expr:
    return normal(-_minus_log(term))


def _is_log(factors: list[Expr]) -> bool:
    return sum(head(each) == "log" for each in factors) == 1


def _by_ville_for_sums(tail: Tail, level: Expr, way: Callable[[], Increments]) -> list[Theorem]:
    steps, row = way(), "exponential-maximal"
    show = partial(tail.implied, last=steps.high)
    found = events.by_row(steps.outer, row, tail.law, tail.event, show, x=level, **steps.values())
    return [found, tail.at_level(level)]


def _by_chebyshev(tail: Tail, steps: Increments) -> list[Theorem]:
    known, law = steps.known, steps.law
    m = _simplest(known, mean(steps.frozen, law), lambda x: steps.threshold - steps.summed(x))
    r, exact = normal(steps.threshold - steps.summed(m)), mean((steps.frozen - m) ** 2, law)
    low, high = range_of(known, steps.frozen)
    options = [estimate(known, exact), normal(exact), low and high and (high - low) ** 2 / 4]

    def enough(v: Expr) -> Expr:
        if is_random(condition := compare(steps.summed(v), "<=", tail.p * r**2)):
            raise Unshown(condition)
        tail.shown(tail.known, condition)
        return v

    v = first_of(known, tail.event, (partial(enough, x) for x in dict.fromkeys(options) if x))
    own = replace(steps, term=steps.term - steps.thawed(m))
    own.remember(own.conditionally(known.search(compare(mean(own.term, law), "==", 0), NEAR)))
    values = {"r": r, "p": tail.p, "v": steps.sequence(v), **own.values()}
    row = "chebyshev-for-sums"
    return [events.by_row(steps.outer, row, tail.law, tail.event, _by_search, **values)]


def _by_ville(tail: Tail) -> list[Theorem]:
    """The event says that some term of a nonnegative supermartingale is large."""
    known, union = tail.known, cast(events.Union, tail.union)
    term, rest = generating.random_part(tail.gap)
    i, c = union.index, cancel(-rest)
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
