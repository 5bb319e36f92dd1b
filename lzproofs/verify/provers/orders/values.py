"""Whether a term has a value, or a whole one, at a large value of the variable."""

from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK
from lzproofs.verify.provers.orders import forms, sums
from lzproofs.verify.provers.orders.partial_sums import index_tail, partial_sums, up_to
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.symbolic import algebra as al


def is_whole(tail: Tail, term: Expr) -> Theorem:
    names = t.free_variables(term)
    using = [tail.holds(defined(term)), *(tail.shown[each] for each in tail.given)]
    using += (
        each for part, each in tail.constants.scope.known.items() if t.free_variables(part) <= names
    )
    for part in al.atoms(term):
        if isinstance(part, Op) and part.name == "^":
            using.append(tail.apply("power-whole", x=part.args[0], y=part.args[1]))
    with infer.spending(resources=20_000), suppress(Refused):
        return infer.linear(whole(term), *using)
    require(not tail.moves(term), "it may be no integer")
    return tail.scope().show(whole(term), effort=QUICK)


def has_a_value(tail: Tail, term: Expr) -> Theorem:
    goal = has_value(term)
    if isinstance(term, t.Call):
        return tail.far_scope(*map(tail.holds, map(defined, term.args))).show(goal)
    if not isinstance(term, t.Big):
        return infer.linear(goal, tail.holds(defined(term)))
    if (x := forms.gamma_of(term)) is not None:
        return infer.linear(goal, tail.apply("stirling-gamma", x=x))
    if term.high != t.INFINITY:
        same = {"f": term_of(term), "g": term_of(term)}
        return infer.linear(goal, tail.apply(f"{term.kind}-equal", **same, **sums.ends(term)))
    if tail.moves(term):
        with suppress(Refused):
            return infer.linear(goal, sums.easier(tail, term))
    elif term.kind == "sum":
        with suppress(Refused):
            partial_sums(tail.constants, term)
    return tail.far_scope().show(goal)


def has_no_value(tail: Tail, big: t.Big) -> Theorem:
    """A term has none, or the series tends to infinity."""
    goal, name = t.Not(has_value(big)), "series" if big.high == t.INFINITY else big.kind
    require(big.kind == "sum" or name == "prod", "an infinite product is not examined")
    rule = tail.use(lemma(f"{name}-terms", f=term_of(big), **sums.ends(big)))
    with suppress(Refused):
        needed = cast(t.Implies, rule.conclusion).conclusion
        return infer.tautology(goal, rule, tail.holds(t.Not(needed)))
    require(name == "series" and not tail.moves(big), "it may have a value")
    rule = tail.use(lemma("series-limit", f=term_of(big), a=big.low, r=1))
    near = cast(t.Implies, rule.conclusion).conclusion
    source = infer.linear(near, rule, logic.assume(has_value(big)))
    inner, total = index_tail(tail.constants), t.Var(tail.constants.fresh("s"))
    far = inner.holds(compare(op("abs", up_to(big, inner.x) - total), ">=", 1))
    there = logic.instance(inner.eventually(far), ((total.name, big),), ())
    last = index_tail(tail.constants)
    absurd = last.absurd(infer.linear(t.FALSE, last.admit(there), last.admit(source)))
    return infer.tautology(goal, infer.given(absurd, [has_value(big)]))


def at_a_large_index(tail: Tail, formula: Formula) -> Theorem:
    """A formula of an index alone, which is true eventually, where the index is far out."""
    moving = t.free_variables(formula) & tail.moving
    require(len(moving) == 1, "it has other variables that move")
    index = t.Var(min(moving))
    lows = [each.value for each in tail.scope().facts.bounds(index.name) if each.side > 0]
    for every in tail.constants.beyond:  # Perhaps the range starts at a known threshold.
        with suppress(Refused):
            return infer.linear(
                formula, infer.at(every, index), *(tail.shown[g] for g in tail.given)
            )
    require(lows and tail.moves(lows[0]), "its range doesn't move away")
    inner = index_tail(tail.constants)
    source = inner.eventually(inner.holds(t.substitute(formula, {index.name: inner.x})))
    start = tail.constants.choose(source, tail.constants.fresh("N"))
    passed = tail.holds(compare(lows[0], ">=", start.variable))
    known = (tail.shown[each] for each in tail.given)
    return infer.linear(formula, infer.at(start.assumed, index), passed, *known)
