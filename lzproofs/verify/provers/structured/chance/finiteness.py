"""Showing that a random variable is bounded, and that a mean exists."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import cast

from lzproofs.verify.kernel.ring import cancel, product
from lzproofs.verify.kernel.terms import defined, exists, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.language.typed.chance import LAW
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.chance.ranges import range_of, stated_range
from lzproofs.verify.provers.structured.chance.terms import (
    W,
    cited,
    integrand,
    is_random,
    mean,
    over,
    surely,
)
from lzproofs.verify.provers.structured.evident import by_a_compound_clause
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, UTMOST, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import HornClause
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import normal, subterms
from lzproofs.verify.theories.polynomials import is_indicator, operands

MAX_MOMENT = 8
LINEAR = ("+", "-", "neg", "abs", "min", "max")

Way = Callable[[], Theorem]


def has_a_value(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """The opener for the four binders over outcomes, and for being bounded."""
    match formula:
        case t.Compare("==", t.Binder(kind, args=(law,)) as term, same) if term == same:
            if kind == "mean":
                return _first(formula, _ways_to_integrate(known, integrand(term), law))
            if kind == "law":
                return tautology(formula, cited(known, "law-exists", law, depth, X=integrand(term)))
            if kind == "finite":
                return tautology(formula, cited(known, "finite-mean", law, X=integrand(term)))
            if kind == "splits":
                row = cited(known, "conditional-law", law, K=integrand(term), v=0, w=0)
                return tautology(formula, row)
        case t.Compare("==", t.Binder("finite", args=(law,)) as term, t.Num(1)) if (
            depth or law == LAW
        ):
            with suppress(Refused):
                row = cited(known, "finite-mean", law, X=integrand(term))
                return tautology(formula, row, integrable(known, integrand(term), law))
        case t.Not(
            t.ForAll(
                (_,),
                t.Not(
                    t.ForAll((w,), t.Implies(t.Compare(left=t.Apply("outcome", (law, _))), fact))
                ),
            )
        ) if size := getattr(getattr(fact, "left", None), "args", None):
            term = t.substitute(size[0], {w.name: W})
            if standard(is_bounded(term, law)) == standard(formula):
                with suppress(Refused):
                    return _first(formula, _ways_to_bound(known, term, law))
    return None


def of_an_indicator(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """The opener for an indicator's lying between 0 and 1, whatever its event is."""
    match formula:
        case t.Compare("<=", t.Op("abs", (x,)), t.Num(1)) | t.Compare("<=", x, t.Num(1)):
            pass
        case t.Compare(">=", x, t.Num(0)) | t.Compare("<=", t.Num(0), x):
            pass
        case _:
            return None
    return infer.linear(formula, known.search(defined(x), depth)) if is_indicator(x) else None


def _first(formula: Formula, ways: Iterator[Way]) -> Theorem:
    for way in ways:
        with suppress(Refused):
            theorem = way()
            with suppress(Refused):
                return tautology(formula, theorem)
            return infer.linear(formula, theorem)
    raise Unshown(formula)


def _remembered(known: Knowledge, formula: Formula, ways: Iterator[Way]) -> Theorem:
    """As `Knowledge.show`, but by these ways alone, and however deeply the term nests."""
    if theorem := known.recall(formula):
        return theorem
    if known.failed.get(formula, -1) >= EVIDENT:
        raise Unshown(formula)
    known.run.seconds_left()
    known.failed[formula] = UTMOST  # against circles
    try:
        known.run.remember(theorem := _first(formula, ways))
    except Refused:
        raise
    except BaseException:
        del known.failed[formula]
        raise
    return theorem


def is_bounded(term: Expr, law: Expr) -> Formula:
    c = t.Var(t.fresh_name("c", t.free_variables(term + law)))
    return exists([t.Variable(c.name)], surely(compare(op("abs", term), "<=", c), law))


def bounded(known: Knowledge, term: Expr, law: Expr) -> Theorem:
    return _remembered(known, is_bounded(term, law), _ways_to_bound(known, term, law))


def _ways_to_bound(known: Knowledge, term: Expr, law: Expr) -> Iterator[Way]:
    use = partial(cited, known, law=law)
    if theorem := by_a_compound_clause(known, is_bounded(term, law), EVIDENT):
        yield lambda: theorem
    low, high = stated_range(known, term) if is_random(term) else (None, None)
    if low and high:
        yield partial(use, "bounded-between", depth=NEAR, X=term, a=low, b=high)
    match term:
        case _ if not is_random(term):
            yield partial(use, "bounded-constant", c=term)
            return
        case t.Op("^", (x, t.Num(k))) if k.denominator == 1 and k >= 0:
            yield partial(use, "bounded-power", X=x, k=t.Num(k))
        case t.Op(name, args) if name in (*LINEAR, "*", "exp"):
            yield partial(use, "bounded-arithmetic", X=args[0], Y=args[-1])
        case t.Op("/", (x, c)) if not is_random(c):
            yield partial(use, "bounded-quotient", X=x, c=c)
        case t.If(_, x, y) if not is_indicator(term):
            yield partial(use, "bounded-by-parts", depth=NEAR, X=x, Y=y, Z=term)
        case t.Big(kind, body, index, a, b) if not is_random(a + b) and b != t.INFINITY:
            yield partial(use, f"bounded-{kind}", X=(t.Var(index), body), a=a, b=b)
        case t.Binder("max", body, index, (a, b)) if not is_random(a + b):
            yield partial(use, "bounded-maximum", X=(t.Var(index), body), a=a, b=b)
        case t.Binder("mean", args=(given,)) if not is_random(term.body):
            yield partial(use, "bounded-conditional-mean", X=integrand(term), K=given)
    low, high = range_of(known, term)
    if low and high:
        yield partial(use, "bounded-between", depth=NEAR, X=term, a=low, b=high)


def integrable(known: Knowledge, term: Expr, law: Expr) -> Theorem:
    return _remembered(known, has_value(mean(term, law)), _ways_to_integrate(known, term, law))


def _ways_to_integrate(known: Knowledge, term: Expr, law: Expr) -> Iterator[Way]:
    from lzproofs.verify.provers.structured.chance import conditioning, named  # They call back.

    use = partial(cited, known, law=law)
    if (usual := cancel(law)) != law:
        yield lambda: _rewritten(known, term, usual, law, integrable(known, term, usual))
    if not is_random(term):
        yield partial(use, "mean-of-constant", c=term)
        return
    if is_indicator(term):
        yield partial(use, "mean-within-number", depth=NEAR, X=term, c=1)
        return
    yield from _as_stated(known, term, law)
    if all(range_of(known, term)) or _has_no_range(term):
        yield partial(use, "mean-of-bounded", X=term)
    match term:
        case t.Op(name, args) if name in LINEAR:
            yield partial(use, "integrable-arithmetic", X=args[0], Y=args[-1])
        case t.Op("/", (x, c)) if not is_random(c):
            yield partial(use, "integrable-quotient", X=x, c=c)
        case t.Op("*", (x, y)) if is_random(x) != is_random(y):
            c, x = sorted((x, y), key=is_random)
            yield partial(use, "integrable-multiple", X=x, c=c)
        case t.If(_, x, y):
            yield partial(use, "mean-within-parts", depth=NEAR, X=term, Y=x, Z=y, c=1, d=1)
        case t.Big("sum", body, index, a, b) if not is_random(a + b) and b != t.INFINITY:
            yield partial(use, "integrable-sum", X=(t.Var(index), body), a=a, b=b)
        case t.Binder("max", body, index, (a, b)) if not is_random(a + b):
            yield partial(use, "integrable-maximum", X=(t.Var(index), body), a=a, b=b)
        case t.Op("^", (t.Big("sum", body, index, a, b), t.Num(2))) if not is_random(a + b):
            yield partial(use, "integrable-square-of-sum", X=(t.Var(index), body), a=a, b=b)
        case t.Op("^", (t.Op(name, args), t.Num(2))) if name in LINEAR:
            yield partial(use, "integrable-squares", X=args[0], Y=args[-1])
        case t.Op("sqrt", (x,)):
            yield partial(use, "integrable-root", depth=NEAR, X=x)
        case t.Binder("mean", args=(given,)) if not is_random(term.body):
            yield partial(use, "tower", X=integrand(term), K=given)
    yield from named.ways_to_integrate(known, term, law)
    yield from conditioning.ways_to_integrate(known, term, law)
    if (plain := normal(term)) != term:
        yield partial(use, "mean-equal", X=term, Y=plain)
    else:
        yield from _by_factors(known, term, law)


def _rewritten(known: Knowledge, body: Expr, old: Expr, new: Expr, theorem: Theorem) -> Theorem:
    """That a mean exists, under a law whose index is written another way."""
    if old == new:
        return theorem
    same = infer.linear(compare(old, "==", new), known.show(has_value(old)))
    return infer.substituted(theorem, has_value(mean(body, t.Var("□"))), {"□": same})


def _has_no_range(term: Expr) -> bool:
    """Whether it may be bounded though `range_of` finds no bound."""
    return any(getattr(each, "kind", "") in ("max", "prod") for each in t.walk(term))


def _as_stated(known: Knowledge, term: Expr, law: Expr) -> Iterator[Way]:
    """By a hypothesis that a mean is finite, or by one that mentions it."""

    def by_clause(clause: HornClause, values: dict[str, Expr], found: t.Binder) -> Theorem:
        fact, body, own = clause.at(values).prove(known, EVIDENT), integrand(found), found.args[0]
        if found.kind == "finite":
            posed = known.show(surely(has_value(body), own), NEAR)
            row = cited(known, "finite-mean", own, X=body)
            theorem = tautology(has_value(mean(body, own)), fact, posed, row)
        else:
            theorem = infer.linear(has_value(mean(body, own)), fact)
        theorem = _rewritten(known, body, own, law, theorem)
        known.run.remember(theorem)
        same = standard(mean(body, law)) == standard(mean(term, law))
        return theorem if same else cited(known, "mean-equal", law, X=term, Y=body)

    for clause in known.clauses:
        for each in subterms(clause.conclusion) if isinstance(clause.conclusion, t.Compare) else ():
            if isinstance(each, t.Binder) and each.kind in ("finite", "mean"):
                for pattern in dict.fromkeys(
                    (each, over(each.kind, normal(integrand(each)), *each.args))
                ):
                    for binding in matches(pattern, over(each.kind, term, law), clause.names, {})[
                        :1
                    ]:
                        values = split(binding)[0]
                        if values.keys() == clause.names:
                            yield partial(by_clause, clause, values, t.substitute(each, values))


def _by_factors(known: Knowledge, monomial: Expr, law: Expr) -> Iterator[Way]:
    """A bounded factor does no harm, two squares bound a product, and a power a lower one."""
    use, factors = partial(cited, known, law=law), list(operands(monomial, "*"))
    tame = [each for each in factors if all(range_of(known, each))]

    def regrouped(lemma: str, x: Expr, y: Expr) -> Theorem:
        known.run.remember(tautology(has_value(mean(x * y, law)), use(lemma, X=x, Y=y)))
        return use("mean-equal", X=monomial, Y=x * y)

    if tame and (wild := [each for each in factors if each not in tame]):
        yield partial(regrouped, "integrable-with-bounded", product(tame), product(wild))
    elif len(factors) > 1:
        yield partial(regrouped, "integrable-product", factors[0], product(factors[1:]))
    else:
        match monomial:
            case t.Op("^", (base, t.Num(k))) if k.denominator == 1 and k > 0:
                pass
            case _:
                base, k = monomial, Fraction(1)
        for higher in (base**m for m in range(int(k) + 1, MAX_MOMENT + 1)):
            for power in (higher, normal(op("abs", base) ** cast(t.Op, higher).args[1])):
                if any(_as_stated(known, power, law)):
                    yield partial(
                        use, "mean-within-parts", depth=NEAR, X=monomial, Y=power, Z=1, c=1, d=1
                    )
