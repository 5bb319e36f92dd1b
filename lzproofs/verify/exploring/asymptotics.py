"""How fast an expression grows. Its expansion is guessed, and is then proved as a claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product, takewhile
from math import log

from flint import arb, ctx

from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pipeline import USABLE
from lzproofs.verify.kernel.growth import Expansion, Series, TooShort
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.ring import cancel, scaled
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Limit, Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import settled
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.orders.chosen_constants import Constants, Patience
from lzproofs.verify.provers.orders.expansions import summed, written
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.result import Result, Verdict

Guess = tuple[t.Expr | None, str, t.Expr | None]
"""The leading terms, and the kind and size of what is left. With no size, nothing is."""

POWERS = sorted({Fraction(p, q) for q in (1, 2, 3, 4) for p in range(-4 * q, 4 * q + 1)})
LOG_POWERS = tuple(map(Fraction, (0, 1, -1, 1 / 2, -1 / 2, 2)))


def expansion(expression: str, where: tuple[str, ...], terms: int, seconds: float) -> Result:
    """`where` has a limit. The result is that on the most detailed guess that is proved."""
    clock, statement = Clock(seconds * USABLE), ClaimText(f"{expression} = O(1)", where).statement
    result = Result(Verdict.UNKNOWN, "no rate was found")
    for leading, kind, size in _guesses(statement, terms, clock):
        parts = [to_text(leading)] if leading is not None else []
        answer = " + ".join(parts + ([f"{kind}({to_text(size)})"] if size is not None else []))
        sign = "=" if size is not None else "=="
        decided = ClaimText(f"{expression} {sign} {answer}", where).decided(clock.part(0.35))
        if decided.verdict in (Verdict.PROVED, Verdict.ILL_POSED):
            details = {"expansion": {"value": answer, "leading_terms": "".join(parts)}}
            answers = (("expansion", f"{expression} = {answer}"),)
            proved = decided.verdict == Verdict.PROVED
            return replace(decided, answers=answers, details=details) if proved else decided
        if not decided.verdict.fails and kind == "Theta":
            result = Result(Verdict.UNKNOWN, f"it may be {answer}, but that was not proved")
    return result


def _guesses(statement: Statement, terms: int, clock: Clock) -> Iterator[Guess]:
    read = settled(statement)
    assert read.limit and isinstance(read.claim, t.Order)
    limit, x, forth = read.limit, read.limit.variable, _far(read.limit)
    term, seen = t.substitute(read.claim.left, {x: forth}), set[Guess]()
    for count in range(terms, -1, -1):
        with suppress(Refused, OutOfTime), ctx.workprec(BITS):
            leading, kind, size = _expanded(statement, term, count, clock.part(0.25))
            for each in dict.fromkeys((kind, "O")):
                guess = leading and _near(leading, limit), each, size and _near(size, limit)
                yield from {guess} - seen
                seen.add(guess)
    if not seen and forth == t.Var(x) and len(read.variables) == 1:
        yield from _measured(read, term)
    yield None, "O", t.expression(1)


def _far(limit: Limit) -> t.Expr:
    """The variable, in terms of one of the same name that tends to +∞."""
    x = t.Var(limit.variable)
    if limit.target in (t.INFINITY, -t.INFINITY):
        return x if limit.target == t.INFINITY else -x
    return limit.target + (limit.side or 1) / x


def _near(term: t.Expr, limit: Limit) -> t.Expr:
    """The other way round. Near a finite target, each summand is written in the distance."""
    name, x, target = limit.variable, t.Var(limit.variable), limit.target
    if target in (t.INFINITY, -t.INFINITY):
        return t.substitute(_with_powers(term), {name: _far(limit)})
    if isinstance(term, t.Op) and term.name in ("+", "-"):
        return t.rebuild(term, lambda each: _near(each, limit))
    above = x if target == t.expression(0) else x - target
    distance = above if limit.side >= 0 else -x if above == x else target - x
    return t.substitute(cancel(t.substitute(_with_powers(term), {name: 1 / x})), {name: distance})


def _with_powers(term: t.Expr) -> t.Expr:
    """exp(a·log u + b) as uᵃ·exp(b)."""
    match term := t.rebuild(term, _with_powers):
        case t.Op("exp", (exponent,)):
            above, below, rest = list[t.Expr](), list[t.Expr](), list[t.Expr]()
            for each in al.terms(exponent):
                logs = [x for x in al.atoms(each) if isinstance(x, t.Op) and x.name == "log"]
                if len(logs) != 1 or logs[0] in t.walk(power := cancel(each / logs[0])):
                    rest.append(each)
                elif isinstance(power, t.Num):
                    (above if power.value > 0 else below).append(
                        al.raised(logs[0].args[0], abs(power.value))
                    )
                else:
                    above.append(logs[0].args[0] ** power)
            return scaled(Fraction(1), above + [t.op("exp", al.total(rest))] * bool(rest), below)
    return term


def _expanded(statement: Statement, term: t.Expr, count: int, clock: Clock) -> Guess:
    """Up to `count` terms, as far as their coefficients are known and steady."""
    meant, variable = meaning(statement), settled(statement).variables[-1]
    session = Session(clock.deadline, {each.name: each for each in meant.recursions})
    scope = Scope.empty(session).over(*meant.variables).given(*meant.hypotheses)
    names = {variable.name, *(each.name for each in t.walk(term) if isinstance(each, t.Var))}
    tail = Tail(Constants(scope, set(names), Patience(min(count + 1, 4))), variable)

    def is_known(each: tuple) -> bool:
        return t.free_variables(summed((each,), tail.x)) <= names and not tail.moves(each[1])

    def question(expansion: Expansion, series: Series) -> Guess:
        kept = tuple(takewhile(is_known, series.terms[:count]))
        if series.error is not None and len(kept) == len(series.terms) and expansion.length < 8:
            raise TooShort
        rest = Series(series.terms[len(kept) :], series.error)
        if rest.size is None:
            return summed(kept, tail.x), "O", None
        if t.free_variables(size := written(rest.size, tail.x)) - names:
            raise Refused("its order oscillates")
        return (summed(kept, tail.x), "O", size) if kept else (None, "Theta", size)

    return tail.ask(term, question)


def _measured(read: Statement, term: t.Expr) -> Iterator[Guess]:
    """The power of the variable and of its logarithm that best fit three values."""
    (variable,), evaluator = read.variables, Evaluator(read.definitions)
    x, places = t.Var(variable.name), (256, 1024, 4096)
    try:
        logs = [float(abs(_ball(evaluator, term, x.name, each)).log()) for each in places]
    except (Undefined, Unsettled):
        return

    def misfit(powers: tuple[Fraction, Fraction]) -> float:
        left = [
            y - powers[0] * log(n) - powers[1] * log(log(n))
            for n, y in zip(places, logs, strict=True)
        ]
        return max(left) - min(left) + 0.02 * bool(powers[1]) + 0.003 * powers[0].denominator

    if misfit(best := min(product(POWERS, LOG_POWERS), key=misfit)) < 0.1:
        factors = [
            y if k == 1 else y**k for y, k in zip((x, t.op("log", x)), best, strict=True) if k
        ]
        yield (
            None,
            "Theta",
            factors[0] * factors[1] if factors[1:] else [*factors, t.expression(1)][0],
        )


def _ball(evaluator: Evaluator, term: t.Expr, name: str, value: int) -> arb:
    return arb(evaluator.value(term, {name: t.expression(value)}))
