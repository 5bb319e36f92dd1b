"""A claim's own `for` inside a limit: one threshold for T must serve the whole range.

It fails if it fails along one member of the range, such as k = T or k = ⌊T/2⌋. It holds if it holds
at every point near the limit, or else in the limit for a member that is proved to be the worst.
"""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from itertools import islice, pairwise

from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pointwise import decide_pointwise
from lzproofs.verify.formula.wording import under
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.space import isolate
from lzproofs.verify.result import Result, Step, Verdict

Member = dict[str, t.Expr]  # a value for each bound variable

MAX_MEMBERS = 60


def range_and_body(claim: t.ForAll) -> tuple[tuple[t.Formula, ...], t.Formula]:
    conditions: tuple[t.Formula, ...] = ()
    body = claim.body
    while isinstance(body, t.Implies):
        conditions, body = conditions + t.conjuncts(body.premise), body.conclusion
    return conditions, body


def members(claim: t.ForAll, integers: Set[str], large: t.Expr | None = None) -> list[Member]:
    """Guesses: the range's ends and, given something that grows, some points between them."""
    conditions, _ = range_and_body(claim)

    def extended(chosen: Member, rest: tuple[t.Variable, ...]) -> Iterator[Member]:
        if not rest:
            yield chosen
            return
        name, later = rest[0].name, {each.name for each in rest[1:]}
        found = _ends(name, conditions, later)
        guesses = list(dict.fromkeys(t.substitute(end, chosen) for end in found))
        if large is not None:
            ends = tuple(guesses)
            guesses += [large / 2, *((a + b) / 2 for a, b in pairwise(ends)), t.op("sqrt", large)]
            guesses += [large, large**2, -large, 1 / large, *map(t.expression, (0, 1, 2))]
            if not rest[0].integer:  # An open end can only be approached.
                steps = 1 / large, 1 / large**2
                guesses += [x for end in ends for step in steps for x in (end - step, end + step)]
        if rest[0].integer:
            guesses = [whole for guess in guesses for whole in _integers_near(guess, integers)]
        for guess in dict.fromkeys(guesses):
            yield from extended(chosen | {name: guess}, rest[1:])

    return list(islice(extended({}, claim.variables), MAX_MEMBERS * len(claim.variables) ** 2))


def _ends(name: str, conditions: tuple[t.Formula, ...], later: Set[str]) -> Iterator[t.Expr]:
    """In 1 ≤ i ≤ j ≤ T, the ends of j are also ends of i."""
    for each in conditions:
        if isinstance(each, t.Compare) and name in t.free_variables(each):
            if (end := isolate(name, each.left, each.right)) is None:
                continue
            if later.isdisjoint(t.free_variables(end)):
                yield end
            elif isinstance(end, t.Var):
                others = tuple(c for c in conditions if name not in t.free_variables(c))
                yield from _ends(end.name, others, later - {end.name})


def _integers_near(x: t.Expr, integers: Set[str]) -> tuple[t.Expr, ...]:
    counts = any(getattr(part, "name", "") in ("factorial", "binomial") for part in t.walk(x))
    if t.is_integer(x, integers) and not counts:  # In a limit, (T/2)! need not be whole.
        return x, x - 1, x + 1
    return t.op("floor", x), t.op("floor", x) + 1, t.op("ceil", x) - 1


def proof_over_range(
    near: Statement, in_limit: Callable[[t.Formula], Result], clock: Clock
) -> Result | None:
    """`proved`, or None. `near` holds the claim, with hypotheses that keep it near the limit."""
    claim = near.claim
    assert isinstance(claim, t.ForAll)
    conditions, body = range_and_body(claim)
    whole_range = replace(
        near, variables=near.variables + claim.variables, hypotheses=near.hypotheses + conditions
    )

    def everywhere(formula: t.Formula, share: float) -> list[Step]:
        result = decide_pointwise(replace(whole_range, claim=formula), clock.part(share)).result
        return under("Near the limit,", formula, result) if result.verdict == Verdict.PROVED else []

    def at_worst(part: t.Formula) -> list[Step]:
        if isinstance(part, t.Compare) and part.relation not in ("==", "!="):
            for member in members(claim, near.integers):
                worst, gap = t.substitute(part, member), part.left - part.right
                is_worst = t.compare(gap, part.relation[0] + "=", t.substitute(gap, member))
                if clock.left and (steps := everywhere(is_worst, 0.15)):
                    if (result := in_limit(worst)).verdict != Verdict.PROVED:
                        break
                    return steps + under("In the limit,", worst, result)
        return []

    if in_limit(t.TRUE).verdict != Verdict.PROVED:  # The hypotheses must reach the limit.
        return None
    steps: list[Step] = []
    for part in t.conjuncts(body):
        if not (found := everywhere(part, 0.3) or at_worst(part)):
            return None
        steps += found
    return Result(Verdict.PROVED, steps=tuple(steps))
