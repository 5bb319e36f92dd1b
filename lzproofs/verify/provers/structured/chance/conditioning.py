"""What a conditional law knows, the tower rule, and independence."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import cancel, product
from lzproofs.verify.kernel.terms import has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Node, compare
from lzproofs.verify.language.typed.chance import LAW
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.chance.finiteness import Way
from lzproofs.verify.provers.structured.chance.ranges import within_sum
from lzproofs.verify.provers.structured.chance.terms import (
    W,
    at,
    cited,
    integrand,
    is_mean,
    is_random,
    lead,
    mean,
    moved,
    over,
    random_calls,
    sole_variable,
    stated,
)
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import head
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.polynomials import operands

RELATIONS = {"==": "tower-equal", "<=": "tower-below", ">=": "tower-above"}


def laws_of(known: Knowledge, outcome: Expr) -> list[Expr]:
    """The laws of which this is assumed to be an outcome."""
    facts = (getattr(each, "left", None) for each in known.stated)
    return [
        each.args[0]
        for each in facts
        if isinstance(each, t.Apply) and (each.name, each.args[1:]) == ("outcome", (outcome,))
    ]


def _outcomes(known: Knowledge) -> set[str]:
    return {x.name for x in known.fixed if not x.integer and laws_of(known, t.Var(x.name))}


def origin(known: Knowledge, law: Expr) -> tuple[Expr, Expr, Expr] | None:
    """For a value of a conditional law: that law, the outcome, and the law that it splits."""
    for name in sorted(t.free_variables(law)):
        for parent in laws_of(known, t.Var(name)):
            return t.substitute(law, {name: W}), t.Var(name), parent
    return None


def on_outcomes(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """The opener for being an outcome, and for having one value at two outcomes."""
    match formula:
        case t.Compare("==", t.Apply("outcome", (law, v)), t.Num(1)):
            for inner in laws_of(known, v):
                if (found := origin(known, inner)) and found[2] == law:
                    return _by_definition(known, formula, law, found[0], found[1], v)
                if found and law == LAW:  # It lies two conditionings deep.
                    facts = known.show(compare(t.Apply("outcome", (law, found[1])), "==", 1))
                    return _by_definition(known.knowing(facts), formula, law, *found[:2], v)
            return None
        case t.Compare("==", t.Call() as call, same) if call == same:
            if (found := origin(known, call)) and known.attempt(_splits(found[0], found[2])):
                return _by_definition(known, formula, found[2], found[0], found[1], found[1])
            raise Unshown(formula)
        case t.Compare("==", left, right) if left != right and not isinstance(left, t.Var):
            for name in sorted(t.free_variables(left) - t.free_variables(right)):
                for inner in laws_of(known, t.Var(name)):
                    if found := origin(known, inner):
                        with suppress(Refused):
                            return _unmoved(known, formula, t.Var(name), found)
            return (
                _by_equals(known, formula) if t.free_variables(formula) & _outcomes(known) else None
            )
    return None


def _by_equals(known: Knowledge, goal: t.Compare) -> Theorem | None:
    """One side is the other, but for a random variable that is assumed equal to some term."""
    for fact in known.stated:
        match fact:
            case t.Compare("==", t.Call() as old, new) if fact in known.assumed and old != new:
                for x, y in ((goal.left, goal.right), (goal.right, goal.left)):
                    if x != old and standard(moved(x, old, new)) == standard(y):
                        pattern = compare(x, "==", moved(x, old, t.Var("□")))
                        equation = {"□": known.show(fact)}
                        found = infer.substituted(known.show(has_value(x), NEAR), pattern, equation)
                        return infer.linear(goal, found)
    return None


def _splits(given: Expr, law: Expr) -> Formula:
    return compare(over("splits", given, law), "==", 1)


def _by_definition(
    known: Knowledge, formula: Formula, law: Expr, given: Expr, w: Expr, v: Expr
) -> Theorem:
    row = cited(known, "conditional-law", law, K=given, v=v, w=w)
    facts = [_splits(given, law), compare(t.Apply("outcome", (law, w)), "==", 1)]
    facts += [compare(t.Apply("outcome", (at(given, w), v)), "==", 1)] * (v != w)
    return tautology(formula, row, *map(known.show, facts))


def _unmoved(
    known: Knowledge, goal: t.Compare, v: t.Var, found: tuple[Expr, Expr, Expr]
) -> Theorem:
    given, w, parent = found
    if standard(t.substitute(goal.left, {v.name: w})) != standard(
        t.substitute(goal.right, {v.name: w})
    ):
        raise Unshown(goal)
    if goal.left == at(given, v):
        return _by_definition(known, goal, parent, given, w, v)
    for each in _constancies(known, goal.left, goal.right, at(given, w)):
        with suppress(Refused):
            return infer.linear(goal, each.prove(known, EVIDENT))
    if isinstance(goal.left, t.Call) and not _is_indexed_at_random(goal.left, goal.right):
        raise Unshown(goal)
    return alike(known, goal.left, goal.right)


def alike(known: Knowledge, old: Expr, new: Expr) -> Theorem:
    """`old == new`, for terms that differ only in some random variables, which are shown equal."""
    same = compare(old, "==", new)
    if ranges.extent_of(old, ONE) and _ends(old) == _ends(new):
        index = known.fresh("i", old, new)
        first, second = (t.with_index(cast(t.Binder, each), index) for each in (old, new))
        step = ranges.extensional(first, second.body)
        *ends, terms = t.conjuncts(cast(t.Implies, step.conclusion).premise)
        each = known.introducing(terms, lambda there, x: alike(there, x.left, x.right))  # type: ignore[attr-defined]
        return tautology(same, step, *map(known.show, ends), each)
    holes: dict[tuple[Expr, Expr], t.Var] = {}

    def template(x: Node, y: Node) -> Node:
        if standard(x) == standard(y):
            return x
        whole = isinstance(x, t.Call) or (ranges.extent_of(x, ONE) and _ends(x) == _ends(y))
        if whole and (x is not old or not _is_indexed_at_random(x, y)):
            return holes.setdefault(cast(tuple[Expr, Expr], (x, y)), t.Var(f"□{len(holes)}"))
        theirs = t.children(y)
        return t.rebuild(x, lambda part: template(part, next(theirs)))

    if isinstance(old, t.Call) and not _is_indexed_at_random(old, new):
        return known.show(same)
    pattern = compare(old, "==", cast(Expr, template(old, new)))
    equations = {hole.name: alike(known, *pair) for pair, hole in holes.items()}
    return tautology(same, infer.substituted(known.show(has_value(old)), pattern, equations))


def _ends(node: Node) -> tuple[Expr, ...]:
    return (node.low, node.high) if isinstance(node, t.Big) else getattr(node, "args", ())


def _is_indexed_at_random(x: Node, y: Node) -> bool:
    return isinstance(x, t.Call) and _ends(x)[:-1] != _ends(y)[:-1]


def is_known(known: Knowledge, term: Expr, given: Expr) -> bool:
    """Whether each random variable in the term is stated to be constant under the law."""
    if not is_random(term) or term == given:
        return True
    if ranges.extent_of(term, ONE) and getattr(term, "kind", "") != "vec":
        inner, _, body = within_sum(known, cast(t.Big, term))
        return not any(map(is_random, _ends(term))) and is_known(inner, body, given)
    if isinstance(term, t.If) and any(_as_stated(known, term, given)):
        return True
    if isinstance(term, t.Call) and term.args[-1] == W:
        return any(_as_stated(known, term, given))
    return all(is_known(known, cast(Expr, each), given) for each in t.children(term))


def _constancies(known: Knowledge, inner: Expr, outer: Expr, law: Expr) -> Iterator[Lead]:
    """The hypotheses that a term is the same at an outcome of the law as at the law's own."""
    wanted = t.Apply("", (inner, outer, law))
    for clause in known.clauses:
        match clause.conclusion, clause.premises:
            case t.Compare("==", x, y), (
                *_,
                t.Compare(left=t.Apply("outcome", (t.Call() as k, _))),
            ):
                if head(x) == head(inner):
                    for binding in matches(t.Apply("", (x, y, k)), wanted, clause.names, {}):
                        if binding.keys() == clause.names:
                            yield clause.at(split(binding)[0])


def _as_stated(known: Knowledge, term: Expr, given: Expr) -> Iterator[bool]:
    for each in _constancies(known, at(term, t.Var("ϖ'")), term, given):
        yield all(known.attempt(x) for x in each.premises if not is_random(x))


def frozen(known: Knowledge, term: Expr, given: Expr, outcome: Expr) -> Expr:
    """With what the conditional law knows taken at this outcome."""
    if not is_random(term):
        return term
    if isinstance(term, t.Call | t.Big | t.Binder) and is_known(known, term, given):
        return at(term, outcome)
    if isinstance(term, t.Big | t.Binder | t.ForAll):
        return term
    return t.rebuild(term, lambda part: frozen(known, part, given, outcome))


def conditional_laws(known: Knowledge, call: t.Call) -> Iterator[tuple[Expr, bool]]:
    """The laws under which to study this variable, each with whether it keeps its own law there."""
    for clause in known.clauses:
        match clause.conclusion:
            case t.Compare("==", t.Binder("law", args=(given,)) as kept, t.Binder("law")) if (
                given != LAW and clause.variables
            ):
                outcome = {clause.variables[-1].name: W}
                for binding in matches(integrand(kept), call, clause.names, outcome):
                    if binding.keys() == clause.names:
                        yield t.substitute(given, split(binding)[0]), True
    for name in filtrations(known) if len(call.args) > 1 else ():
        if name != call.name:
            yield t.Call(name, (cancel(call.args[0] - 1), W)), False
    for fact in known.stated:
        match fact:
            case t.Compare("==", t.Binder("splits", args=(law,)) as given) if law == LAW:
                yield integrand(given), False


def filtrations(known: Knowledge) -> list[str]:
    """Those conditional laws that split their own earlier terms."""
    facts = (getattr(each.conclusion, "left", None) for each in known.clauses)
    return [
        x.body.name
        for x in facts
        if isinstance(x, t.Binder) and x.kind == "splits" and isinstance(x.body, t.Call)
        if getattr(x.args[0], "name", "") == x.body.name
    ]


def equal_means(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """Each mean's value by the tower rule, by what is known, or by equality in law."""
    known = question.known
    for term in filter(is_mean, terms):
        body, (law,) = integrand(term), term.args
        if is_mean(body) and is_random(body.args[0]) and not is_random(body.body):
            yield lead("tower", law, X=integrand(body), K=body.args[0])
        if found := origin(known, law):
            inner = frozen(known, body, found[0], found[1])
            if inner != body:
                yield lead("mean-equal", law, X=body, Y=inner)
                continue
        yield from in_law(known, body, law)
        if law == LAW and term == question.normal(term):
            yield from _conditioned(question, body)
        match body:
            case t.Op("^", (t.Binder("mean", args=(given,)) as inner, t.Num(2))) if is_random(
                given
            ):
                yield lead("conditional-jensen", law, X=integrand(inner), K=given)


def in_law(known: Knowledge, body: Expr, law: Expr) -> Iterator[Lead]:
    """The mean of a function of one variable is that of the function of one with the same law."""
    if call := sole_variable(body):
        for _, _, relation, other in stated(known, over("law", call, law)):
            if relation == "==" and isinstance(other, t.Binder):
                twin, (there,) = integrand(other), other.args
                if (twin, there) != (call, law) and there == LAW:
                    image = moved(body, call, twin)
                    yield lead("same-law", there, Q=law, X=twin, Y=call, U=image, V=body)


def _conditioned(question: Question, monomial: Expr) -> Iterator[Lead]:
    """Condition on all but the last variable, and take out the factors that are then known."""
    known, factors = question.known, list(operands(monomial, "*"))
    for call in random_calls(monomial):
        if not t.free_variables(call) <= t.free_variables(monomial):
            continue
        for given, independent in conditional_laws(known, call):
            old = [each for each in factors if is_known(known, each, given)]
            x, y = product(old), product(each for each in factors if each not in old)
            if y == ONE:
                continue
            if independent:
                if old and sole_variable(y) == call:
                    yield lead("mean-of-independent", LAW, X=x, Y=y, K=given)
                continue
            for _, _, relation, other in stated(known, mean(y, given)):
                if relation == "==" and not is_random(other):
                    yield lead("mean-by-constant-conditioning", LAW, X=x, Y=y, K=given, m=other)
                elif relation in RELATIONS:
                    yield lead(RELATIONS[relation], LAW, X=x, Y=y, K=given, Z=other)
            parts = (z for each in question.terms if is_mean(each) for z in t.walk(integrand(each)))
            if old and standard(mean(y, given)) in map(standard, filter(is_mean, parts)):
                yield lead("mean-by-conditioning", LAW, X=x, Y=y, K=given)


def ways_to_integrate(known: Knowledge, term: Expr, law: Expr) -> Iterator[Way]:
    if (found := origin(known, law)) and (inner := frozen(known, term, *found[:2])) != term:
        yield partial(cited, known, "mean-equal", law, X=term, Y=inner)
        return
    for each in in_law(known, term, law):
        yield partial(each.prove, known, EVIDENT)
    match term:
        case t.Op("^", (t.Binder("mean", args=(given,)) as inner, t.Num(2))) if is_random(given):
            yield partial(cited, known, "conditional-jensen", law, X=integrand(inner), K=given)
    factors = list(operands(term, "*")) if law == LAW else []
    for y in factors if len(factors) > 1 else ():
        x, call = product(each for each in factors if each != y), sole_variable(y)
        for given, independent in conditional_laws(known, call) if call else ():
            if independent and is_known(known, x, given):
                yield partial(cited, known, "mean-of-independent", law, NEAR, X=x, Y=y, K=given)
