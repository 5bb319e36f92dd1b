"""Showing that a term has a value: a finite range by its terms, and a recursion by induction."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ZERO, whole
from lzproofs.verify.kernel.terms import Lambda, defined, for_all, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge, Unshown
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.unfolding import unguard, unguarded


def guarded(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """A comparison with guards in it is shown without them."""
    if not isinstance(formula, t.Compare) or (plain := unguarded(formula)) == formula:
        return None
    if formula == has_value(formula.left):
        return None
    posed = known.search(defined(formula), depth)
    return tautology(formula, posed, known.show(plain, depth), unguard(formula))


def has_a_value(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """Other openers and the lemmas may still find the value of a mean, an integral or a series."""
    if not (isinstance(formula, t.Compare) and formula == has_value(term := formula.left)):
        return None
    if defined(term) != formula:
        return infer.linear(formula, known.show(defined(term), depth))
    if ranges.extent_of(term, ZERO):
        needs = [known.search(each, depth) for each in ranges.sufficient(term)]
        return tautology(formula, ranges.exists_if(term), *needs)
    if isinstance(term, t.Binder) and term.kind.startswith("arg-"):
        best = t.Binder(term.kind[4:], term.body, term.index, term.args, term.condition)
        return infer.linear(formula, sorts_of_maximiser(known, best, depth))
    if theorem := _mentioned(known, formula, term):
        return theorem
    if isinstance(term, t.Call) and (function := known.run.functions.get(term.name)):
        return _of_definition(known, term, function, depth)
    return None


def sorts_of_maximiser(known: Knowledge, maximum: t.Binder, depth: int) -> Theorem:
    step = known.detach(ranges.maximum(maximum), depth)
    return tautology(t.conjuncts(step.conclusion)[1], step)


def _mentioned(known: Knowledge, formula: Formula, term: Expr) -> Theorem | None:
    """A true comparison has a value on each side, and so has each term that those need."""
    for clause in reversed(known.clauses):
        if not isinstance(clause.conclusion, t.Compare):
            continue
        for need in t.conjuncts(defined(clause.conclusion)):
            pattern = getattr(need, "left", None)
            if type(pattern) is type(term) and need == has_value(pattern):
                for binding in matches(pattern, term, clause.names, {}):
                    if binding.keys() == clause.names:
                        with suppress(Refused):
                            found = clause.at(split(binding)[0]).prove(known, EVIDENT)
                            same = standard(found.conclusion) == standard(formula)
                            return (tautology if same else infer.linear)(formula, found)
    return None


def equation_of(known: Knowledge, call: t.Call) -> Theorem:
    """`call == body`, if either has a value."""
    equation = logic.assume(known.run.functions[call.name].equation())
    step = logic.specialise(cast(t.ForAll, equation.conclusion), call.args)
    return known.knowing(equation).detach(step)


def by_its_body(known: Knowledge, call: t.Call, depth: int) -> Theorem:
    """A call has a value if its definition has one there."""
    body = known.run.functions[call.name](*call.args)
    posed = known.search(defined(body), depth)
    same = tautology(compare(call, "==", body), equation_of(known, call), posed)
    return infer.linear(has_value(call), same)


def _of_definition(known: Knowledge, call: t.Call, function: Lambda, depth: int) -> Theorem:
    unfolded = partial(by_its_body, depth=depth)
    calls = [x for x in t.walk(function.body) if isinstance(x, t.Call) and x.name == call.name]
    if not calls:
        return unfolded(known, call)
    if call.name in known.tried:
        raise Unshown(has_value(call))
    moving = [
        k for k, p in enumerate(function.parameters) if any(x.args[k] != t.Var(p) for x in calls)
    ]
    for position in moving:
        parameter = t.Var(function.parameters[position])
        ends = (
            x.right
            for x in t.walk(function.body)
            if isinstance(x, t.Compare) and x.left == parameter
        )
        starts = sorted({each.value for each in ends if isinstance(each, t.Num)})
        for start in map(t.Num, starts):
            with suppress(Refused):
                others = [each for each in moving if each != position]
                every = _from_start(known, call, position, others, start, unfolded)
                found = known.detach(known.detach(infer.at(every, call.args[position])), depth)
                if others:
                    found = known.detach(infer.at(found, *(call.args[x] for x in others)), depth)
                return found
    raise Unshown(has_value(call))


def _from_start(
    known: Knowledge,
    call: t.Call,
    position: int,
    others: list[int],
    start: Expr,
    unfolded: Callable[..., Theorem],
) -> Theorem:
    """For every whole argument at this position, from the start on, the call has a value.

    That is for all arguments at the `others`, which the recursion moves too.
    """
    args, moving = list(call.args), (position, *others)
    taken = {x for i, arg in enumerate(args) if i not in moving for x in t.free_variables(arg)}
    variables = []
    for place in moving:
        taken.add(name := t.fresh_name("k", taken))
        integer = place == position or bool(known.attempt(whole(args[place])))
        variables.append(t.Variable(name, integer))
        args[place] = t.Var(name)
    valued = for_all(variables[1:], has_value(t.Call(call.name, tuple(args))))

    def shown(there: Knowledge, body: Formula) -> Theorem:
        if isinstance(body, t.ForAll):
            return there.introducing(body, shown)
        return unfolded(there, cast(t.Compare, body).left)

    step = logic.induction(valued, variables[0].name, start)
    principle = cast(t.Implies, step.conclusion)
    if not (theorem := known.recall(principle.premise)):
        inner = known.but(tried=known.tried | {call.name})
        theorem = inner.introducing(principle.premise, shown)
        known.run.remember(theorem)
    return tautology(principle.conclusion, step, theorem)
