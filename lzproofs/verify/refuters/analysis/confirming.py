"""The kernel's theorem about a point and some functions, and how they are shown to a reader."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import cast

from lzproofs.verify.evaluation.digits import show as digits
from lzproofs.verify.kernel.terms import Lambda, defined, has_value, instantiate
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.structured.analysis import goals, proving, values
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
    statement: Statement,
    meant: Meaning,
    obligation: str,
    point: Mapping[str, Fraction],
    deadline: float,
) -> Found:
    """Raises `Refused`, or `OutOfTime`."""
    functions = tuple(strict(chosen(each, point)) for each in meant.sequences)
    terms: dict[str, Expr] = {each.name: t.Num(point[each.name]) for each in meant.variables}
    definitions = {each.name: each for each in meant.recursions}
    scope = Scope.empty(Session(deadline, definitions))
    step = write_out(meant.obligation(obligation), functions)
    plain = cast(t.Implies, cast(t.And, step.conclusion).parts[0]).conclusion
    parts = t.conjuncts(plain)

    def there(formula: Formula) -> Formula:
        return instantiate(formula, terms, functions)

    found = [proving.prove(scope, each) for each in parts[: len(functions)]]
    for formula in _needed(scope, meant, obligation, there):
        found.append(
            goals.in_rounds(
                scope, partial(proving.prove, scope.knowing(*found[len(functions) :]), formula)
            )
        )
    if terms:
        body = cast(t.Not, cast(t.ForAll, cast(t.Not, parts[-1]).part).body).part
        names = (each.name for each in cast(t.ForAll, cast(t.Not, parts[-1]).part).variables)
        placed = t.substitute(body, dict(zip(names, terms.values(), strict=True)))
        found.append(scope.witness(parts[-1], terms.values(), _joined(scope, placed, found)))
    theorem = infer.tautology(meant.obligation(obligation), step, _joined(scope, plain, found))
    shown = {name: to_text(value) for name, value in terms.items()}
    shown |= dict(written(chosen(each, point)) for each in meant.sequences)
    result = Found(obligation, theorem, functions, shown)
    with suppress(Refused, OutOfTime, ArithmeticError):
        if obligation == "undefined":
            return replace(result, reason=_lack(statement, meant, found[-1], there))
        if obligation == "fails" and isinstance(claim := there(meant.claim), t.Compare):
            return replace(result, sides=(_side(scope, claim.left), _side(scope, claim.right)))
    return result


def strict(function: Lambda) -> Lambda:
    """The kernel puts a term that may be undefined only for a parameter that is surely used."""
    if isinstance(function.body, t.If) and function.body.otherwise == t.UNDEFINED:
        return function
    if t.free_variables(function.body) and not any(
        isinstance(e, t.If) for e in t.walk(function.body)
    ):
        return function
    return replace(function, body=sum((0 * t.Var(x) for x in function.parameters), function.body))


def _needed(scope: Scope, meant: Meaning, obligation: str, there: object) -> Iterator[Formula]:
    assert callable(there)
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


def _joined(scope: Scope, formula: Formula, theorems: list[Theorem]) -> Theorem:
    with suppress(Refused):
        return infer.tautology(formula, *theorems)
    return infer.linear(formula, *theorems)


def written(function: Lambda) -> tuple[str, str]:
    body = function.body
    body = body.then if isinstance(body, t.If) and body.otherwise == t.UNDEFINED else body
    return f"{function.name}({', '.join(function.parameters)})", to_text(body)


def _side(scope: Scope, term: Expr) -> str:
    """Its closed form or its enclosure, to a few digits."""
    with suppress(Refused, goals.Undecided), goals.share(scope, 0.3):
        if any(getattr(each, "kind", "") in ("sup", "lim") for each in t.walk(term)):
            term = infer.sides(values.evaluated(scope, term))[1]
    computer = TypedComputer(scope.session.definitions.values(), scope.session.deadline)
    return digits(computer.at({}, computer.function(term), (128,)), 6)


def _lack(statement: Statement, meant: Meaning, theorem: Theorem, there: object) -> str:
    """Which term has no value."""
    assert callable(there)
    scope = Scope.empty(Session(float("inf")))
    for part in reversed([e for each in (*meant.hypotheses, meant.claim) for e in t.walk(each)]):
        if not isinstance(part, Expr) or part == t.INFINITY:
            continue
        exists = there(has_value(part))
        if not (t.free_variables(exists) or goals.plausible(scope, exists, exact=True)):
            text = typed_text(as_written(part))
            return LACKS.get(getattr(part, "kind", ""), "{} is undefined").format(text)
    return "a term is undefined"
