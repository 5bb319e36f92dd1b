"""Bounds on the moment generating function of one random term.

A term is sub-gamma with (m, v, c) if E[exp(s*X)] <= exp(s*m + s^2*v/(2*(1 - c*s))) for all s > 0
with c*s < 1. Hoeffding's, Bernstein's and the named laws' bounds all have this form.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ZERO, derivative
from lzproofs.verify.kernel.ring import cancel, product, total
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, op
from lzproofs.verify.provers.structured.chance.estimates import about, estimate
from lzproofs.verify.provers.structured.chance.named import law_of
from lzproofs.verify.provers.structured.chance.ranges import is_nonnegative, range_of
from lzproofs.verify.provers.structured.chance.terms import (
    affine,
    cited,
    integrand,
    is_mean,
    is_random,
    lead,
    mean,
    moved,
    pieces,
    sole_variable,
)
from lzproofs.verify.provers.structured.knowledge import FAR, NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.normal_forms import head, normal, outermost

S = t.Var("σ")
NAMED = {"normal": ("",), "poisson": ("",), "gamma": ("",), "binomial": ("-range", "", "-variance")}


@dataclass(frozen=True)
class SubGamma:
    """`prove` shows it of `term` with m, v and c. `larger` has other bounds on v, to be shown."""

    term: Expr
    m: Expr
    v: Expr
    c: Expr
    prove: Callable[[Knowledge], Theorem]
    larger: tuple[Expr, ...] = ()

    def weakened(self, known: Knowledge, term: Expr, law: Expr, m: Expr, v: Expr) -> Theorem:
        """Of an equal term, with a greater m and v."""
        known.run.remember(self.prove(known))
        values = {"X": term, "Y": self.term, "n": self.m, "u": self.v, "m": m, "v": v, "c": self.c}
        return cited(known, "sub-gamma-weaken", law, NEAR, **values)


def _read(found: Lead, before: SubGamma | None = None, larger: tuple = ()) -> SubGamma:
    def prove(known: Knowledge) -> Theorem:
        if before:
            known.run.remember(before.prove(known))
        return found.prove(known, NEAR)

    match found.formula:
        case t.ForAll(
            _, t.Implies(t.And((_, t.Compare(left=t.Op("*", (c, _))))), t.Compare() as fact)
        ):
            power = cast(t.Op, integrand(cast(t.Binder, fact.left))).args[0]
            match power, fact.right:
                case t.Op("*", (_, term)), t.Op(
                    "exp", (t.Op("+", (t.Op("*", (_, m)), t.Op("/", (t.Op("*", (_, v)), _)))),)
                ):
                    return SubGamma(term, m, v, c, prove, larger)
    raise Refused("the row has another form")


def sub_gamma(known: Knowledge, term: Expr, law: Expr) -> Iterator[SubGamma]:
    """By the hypotheses, by its law's name, by its range, and by its variance."""
    for base in (*_as_stated(known, term, law), *_by_name(known, term, law)):
        for k, d in _lines(known, term, base.term):
            values = {"m": base.m, "v": base.v, "c": base.c, "k": k, "d": d}
            values["b"] = cancel(k * base.c)
            yield _read(lead("sub-gamma-affine", law, X=term, Y=base.term, **values), base)
    low, high = range_of(known, term)
    if low and high:
        yield _read(lead("sub-gamma-by-range", law, X=term, a=low, b=high))
    moving, fixed = random_part(term)
    average = mean(term, law)
    above = (range_of(known, moving - mean(moving, law))[1], high and high - average)
    tops = [estimate(known, each) for each in above if each]
    for top in dict.fromkeys((*tops, *([normal(high - low)] if low and high else ()))):
        if not any(map(is_mean, outermost(top))):
            yield _read(lead("sub-gamma-by-variance", law, X=term, d=average, c=top / 3))
    least, most = range_of(known, moving)
    if most:
        most = most if is_nonnegative(known, most) else ZERO
        sizes = [x for x, y in ((most, least), (least, -most)) if x and is_nonnegative(known, y)]
        larger = tuple(each * mean(moving, law) for each in sizes)
        yield _read(lead("sub-gamma-by-variance", law, X=term, d=fixed, c=most / 3), None, larger)


def random_part(term: Expr) -> tuple[Expr, Expr]:
    """Its random part, and the rest."""
    parts = [product(each) for each in pieces(term)]
    return total(filter(is_random, parts)), total(x for x in parts if not is_random(x))


def _lines(known: Knowledge, term: Expr, base: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Some k >= 0 and d, for which the term is k*base + d."""
    k = cancel(random_part(term)[0] / random_part(base)[0])
    if not is_random(k) and is_nonnegative(known, k):
        yield k, cancel(term - k * base)


def _by_name(known: Knowledge, term: Expr, law: Expr) -> Iterator[SubGamma]:
    if (x := sole_variable(term)) and (found := law_of(known, x, law)):
        for variant in NAMED.get(found[0], ()):
            for side in ("right", "left"):
                yield _read(lead(f"{found[0]}{variant}-{side}", law, **found[1]))


def stated_bounds(
    known: Knowledge, term: Expr, law: Expr
) -> Iterator[tuple[HornClause, dict[str, Expr], Expr, Expr]]:
    """Each hypothesis `E[exp(power)] <= bound` on the term's variables, with its indices."""
    for clause, values in about(known, term, law):
        fact = cast(t.Compare, t.substitute(clause.conclusion, values))
        small, large = (fact.left, fact.right)[:: -1 if fact.relation[0] == ">" else 1]
        if is_mean(small) and head(small.body) == "exp":
            yield clause, values, cast(t.Op, integrand(small)).args[0], large


def _as_stated(known: Knowledge, term: Expr, law: Expr) -> Iterator[SubGamma]:
    """m and v are the bound's first two derivatives at 0, and c comes from its range."""
    for clause, values, power, bound in stated_bounds(known, term, law):
        if len(free := clause.names - values.keys()) != 1 or head(bound) != "exp":
            continue
        (name,) = free
        ends = [x for each in clause.premises for x in _ends(t.substitute(each, values), name)]
        for s in (S, -S):
            base = cancel(t.substitute(power, {name: s}) / S)
            exponent = t.substitute(cast(t.Op, bound).args[0], {name: s})
            with suppress(Refused):
                slope = _derivative(exponent)
                m, v = (cancel(t.substitute(x, {S.name: 0})) for x in (slope, _derivative(slope)))
                for c in (cancel(1 / ends[0]),) if ends else (ZERO,):
                    if S.name not in t.free_variables(base):
                        at_s = partial(_instance, clause, values, name, s, power, bound)
                        yield _shown_at_each(base, m, v, c, law, at_s)


def _derivative(term: Expr) -> Expr:
    holes = {f"□{k}": each for k, each in enumerate(outermost(term))}
    for name, each in holes.items():
        term = moved(term, each, t.Var(name))
    return t.substitute(derivative(term, S.name), holes)


def _ends(premise: Formula, name: str) -> Iterator[Expr]:
    match premise:
        case t.Compare("<" | "<=", x, end) | t.Compare(">" | ">=", end, x):
            if x in (t.Var(name), op("abs", t.Var(name))):
                yield end
            elif (line := affine(x, t.Var(name))) and line[0] != ZERO == line[1]:
                yield end / line[0]


def _instance(
    clause: HornClause, values: dict, name: str, sign: Expr, power: Expr, bound: Expr, s: Expr
) -> tuple[Lead, Expr, Expr]:
    value = {name: t.substitute(sign, {S.name: s})}
    return clause.at(values | value), t.substitute(power, value), t.substitute(bound, value)


def _shown_at_each(base: Expr, m: Expr, v: Expr, c: Expr, law: Expr, at_s: Callable) -> SubGamma:
    formula = lead("sub-gamma-weaken", law, X=base, Y=base, m=m, v=v, c=c, n=m, u=v).formula

    def at_one(known: Knowledge, goal: Formula) -> Theorem:
        s = t.Var(known.fixed[-1].name)
        fact, power, bound = at_s(s)
        there = known.knowing(fact.prove(known, NEAR))
        wanted = cast(t.Compare, goal).right
        return cited(there, "generating-weaken", law, FAR, X=s * base, Y=power, g=bound, h=wanted)

    return SubGamma(base, m, v, c, lambda known: known.introducing(formula, at_one))


def exponents(
    known: Knowledge, term: Expr, s: Expr, law: Expr
) -> Iterator[tuple[Expr, Expr, Lead]]:
    """For one s > 0: a power that is s*term but for a number, g, and E[exp(power)] <= exp(g)."""
    moving = random_part(term)[0]
    for clause, values, power, bound in stated_bounds(known, term, law):
        for name in clause.names - values.keys():
            values[name] = cancel(s * moving / random_part(t.substitute(power, {name: 1}))[0])
        if len(values) == len(clause.names) and not any(map(is_random, values.values())):
            power, bound = (t.substitute(each, values) for each in (power, bound))
            g = cast(t.Op, bound).args[0] if head(bound) == "exp" else op("log", bound)
            row = lead("generating-weaken", law, X=power, Y=power, g=bound, h=op("exp", g))
            yield power, g, _after(clause.at(values), row)
    low, high = range_of(known, moving)
    rows = []
    if low and high:
        rows.append(lead("hoeffding-lemma", law, X=moving, s=s, a=low, b=high))
        for x, z, ends in ((moving, s, (low, high)), (-moving, -s, (-high, -low))):
            if is_nonnegative(known, ends[0]):
                rows.insert(0, lead("poisson-lemma", law, X=x, s=z, b=normal(ends[1])))
                rows.append(lead("chord-lemma", law, X=x, s=z, b=normal(ends[1])))
    if high:
        top = high if is_nonnegative(known, high) else ZERO
        for d in (ZERO, mean(moving, law)):
            b = top if d == ZERO or not low else normal(high - low)
            for above in dict.fromkeys((1 / s, b)):
                rows.append(lead("bennett-lemma", law, X=moving, s=s, d=d, b=above))
            rows.append(lead("bernstein-lemma", law, X=moving, s=s, d=d, c=b / 3))
    for row in rows:
        fact = cast(t.Compare, row.formula)
        power = cast(t.Op, integrand(cast(t.Binder, fact.left))).args[0]
        yield power, cast(t.Op, fact.right).args[0], row


def _after(first: Lead, second: Lead) -> Lead:
    def prove(known: Knowledge, depth: int) -> Theorem:
        return second.prove(known.knowing(first.prove(known, depth)), depth)

    return Lead(second.formula, prove)
