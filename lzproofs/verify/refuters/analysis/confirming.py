"""The kernel's theorem about a point and some functions, and how they are shown to a reader."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import cast

from lzproofs.verify.evaluation.digits import show as digits
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.terms import Lambda, defined, has_value, instantiate
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.structured.analysis import goals, values
from lzproofs.verify.refuters.analysis.unknowns import chosen
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.theories.calculus import write_out
from lzproofs.verify.theories.computing import TypedComputer

LACKS = {
    "integral": "{} does not converge absolutely, or its integrand is undefined between the ends",
    "sup": "{} has no finite value",
    "lim": "{} does not exist, or is not finite",
    "diff": "{} does not exist",
}


def confirmed(
    meant: Meaning, obligation: str, point: Mapping[str, Fraction], deadline: float
) -> Found:
    """Raises `Refused`, or `OutOfTime`."""
    functions = tuple(strict(chosen(each, point)) for each in meant.sequences)
    terms: dict[str, Expr] = {each.name: t.Num(point[each.name]) for each in meant.variables}
    scope = _scope(meant, deadline)
    step = write_out(meant.obligation(obligation), functions)
    plain = cast(t.Implies, cast(t.And, step.conclusion).parts[0]).conclusion
    parts, facts = t.conjuncts(plain), list[Theorem]()
    for formula in _needed(
        scope, meant, obligation, partial(instantiate, values=terms, functions=functions)
    ):
        facts.append(goals.in_rounds(scope, partial(goals.show, scope, formula, *facts)))
    if terms:
        every = cast(t.ForAll, cast(t.Not, parts[-1]).part)
        placed = dict(zip((each.name for each in every.variables), terms.values(), strict=True))
        body = _joined(t.substitute(cast(t.Not, every.body).part, placed), facts)
        facts = [scope.witness(parts[-1], terms.values(), body)]
    facts += (goals.show(scope, each) for each in parts[: len(functions)])
    theorem = infer.tautology(meant.obligation(obligation), step, _joined(plain, facts))
    return described(meant, Found(obligation, theorem, functions), terms, deadline + 0.2)


def _scope(meant: Meaning, deadline: float) -> Scope:
    return Scope.empty(Session(deadline, {each.name: each for each in meant.recursions}))


def described(meant: Meaning, found: Found, point: Mapping[str, Expr], deadline: float) -> Found:
    """With the point's values, and the two sides or the term that has no value."""
    shown = {k: str(x.value) if isinstance(x, t.Num) else to_text(x) for k, x in point.items()}
    found = replace(found, values=shown | dict(map(written, found.witnesses)))
    there = partial(instantiate, values=point, functions=found.witnesses)
    with suppress(Refused, OutOfTime, ArithmeticError):
        scope = _scope(meant, deadline)
        if found.obligation == "undefined":
            return replace(found, reason=_lack(scope, meant, there))
        if found.obligation == "fails" and isinstance(claim := there(meant.claim), t.Compare):
            return replace(found, sides=(_side(scope, claim.left), _side(scope, claim.right)))
    return found


def strict(function: Lambda) -> Lambda:
    """The kernel puts a term that may be undefined only for a parameter that is surely used."""
    if isinstance(function.body, t.If) and function.body.otherwise == t.UNDEFINED:
        return function
    if t.free_variables(function.body) and not any(
        isinstance(e, t.If) for e in t.walk(function.body)
    ):
        return function
    return replace(function, body=function.body + 0 * total(map(t.Var, function.parameters)))


def _needed(scope: Scope, meant: Meaning, obligation: str, there: Callable) -> Iterator[Formula]:
    for each in meant.hypotheses:
        if obligation == "undefined" and not goals.plausible(scope, there(each), exact=True):
            yield t.Not(there(defined(each)))
        else:
            yield from (there(defined(each)), there(each))
    if obligation == "fails":
        yield from (there(meant.posed), t.Not(there(meant.claim)))
    elif obligation == "undefined" and all(
        goals.plausible(scope, there(e), exact=True) for e in meant.hypotheses
    ):
        yield t.Not(there(meant.posed))


def _joined(formula: Formula, theorems: list[Theorem]) -> Theorem:
    with suppress(Refused):
        return infer.tautology(formula, *theorems)
    return infer.linear(formula, *theorems)


def written(function: Lambda) -> tuple[str, str]:
    body = function.body
    body = body.then if isinstance(body, t.If) and body.otherwise == t.UNDEFINED else body
    match body:  # as `strict` left it
        case t.Op("+", (plain, t.Op("*", (t.Num(0), _)))):
            body = plain
    return f"{function.name}({', '.join(function.parameters)})", to_text(body)


def _side(scope: Scope, term: Expr) -> str:
    """Its closed form or its enclosure, to a few digits."""
    with suppress(Refused, goals.Undecided), goals.share(scope, 0.3):
        if any(getattr(each, "kind", "") in ("sup", "lim") for each in t.walk(term)):
            term = infer.sides(values.evaluated(scope, term))[1]
    computer = TypedComputer(scope.session.definitions.values(), scope.session.deadline)
    return digits(computer.at({}, computer.function(term), (128,)), 6)


def _lack(scope: Scope, meant: Meaning, there: Callable) -> str:
    """Which term has no value."""
    for part in reversed([e for each in (*meant.hypotheses, meant.claim) for e in t.walk(each)]):
        if not isinstance(part, Expr) or part == t.INFINITY:
            continue
        exists = there(has_value(part))
        if not (t.free_variables(exists) or goals.plausible(scope, exists, exact=True)):
            text = typed_text(as_written(part))
            return LACKS.get(getattr(part, "kind", ""), "{} is undefined").format(text)
    return "a term is undefined"
