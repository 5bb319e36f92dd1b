"""That no better constant will do. It is a claim of its own: that the formula fails along a path.

The path is guessed from the worst point. Each variable stays at an exact value, follows the
constant, tends to a simple number, or grows without bound.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import inf, log

from lzproofs.errors import InputError
from lzproofs.verify.evaluation import Undefined, Unsettled, enclose, holds_at
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.extremes import Extreme
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.constant import with_value
from lzproofs.verify.formula.wording import as_text
from lzproofs.verify.language import Limit, Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Names, Reader
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import exact_near, rounded
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result, Verdict
from lzproofs.verify.tables import assignments, plain

FAR = t.Var("□")  # stands for the variable that tends to infinity
HUGE, CLOSE, MAX_POWER = 10**6, 1e-3, 6
OPPOSITE = {"O": "omega", "o": "omega", "Omega": "o", "omega": "o"}
NEARBY = "it fails for every nearby"
MAX_PATHS, ATTEMPT_SECONDS = 200, 4.5

Path = Mapping[str, t.Expr]


def paths(
    text: ClaimText, found: Extreme, name: str, value: t.Expr, clock: Clock
) -> Iterator[Path]:
    """Where many points are as bad, as in a homogeneous claim, a simple one is taken first."""
    if found.settled:
        barely = found.failing - found.side * abs(found.failing) / 10**8
        search = PointSearch(text.fixing(name, t.Num(barely)).statement)
        if finding := search.probe.confirm(found.point):
            simple = search.simplest(finding, clock.share(0.1)).point
            yield from _through(replace(found, point=simple), name, value)
    yield from _through(found, name, value)


def _through(found: Extreme, name: str, value: t.Expr) -> Iterator[Path]:
    """Those that stay put come first."""
    best = float(enclose(value, {}))
    point, edge = as_trees(found.point), _nearby_end(value, found.rising)
    follows = [t.Var(name), (t.Var(name) + value) / 2]
    follows.append(t.op("max" if found.rising else "min", t.Var(name), edge))
    options = [
        _far_courses(x, point) if _is_far(x, each in found.running) else _courses(x, follows, best)
        for each, x in point.items()
    ]
    every = (dict(zip(found.point, x, strict=True)) for x in product(*options))
    return iter(sorted(islice(every, MAX_PATHS), key=lambda x: sum(map(_moves, x.values()))))


def _moves(term: t.Expr) -> bool:
    return FAR.name in t.free_variables(term)


def _is_far(term: t.Expr, running: bool = False) -> bool:
    return isinstance(term, t.Num) and (running or abs(term.value) > HUGE)


def far_variables(found: Extreme) -> list[str]:
    """Those that the search was taking to infinity."""
    return [x for x, y in as_trees(found.point).items() if _is_far(y, x in found.running)]


def _far_courses(term: t.Expr, point: Path) -> list[t.Expr]:
    """One may be a power of the slowest, as T is of the length of an exploration phase."""
    numbers = (x.value for x in point.values() if isinstance(x, t.Num) and x.value)
    sizes = {t.Num(x): abs(log(abs(x.numerator)) - log(x.denominator)) for x in numbers}
    slowest = min((each for each in sizes.values() if each > log(HUGE)), default=inf)
    ratio = Fraction(sizes[term] / slowest if term in sizes else 1).limit_denominator(2)
    powers = dict.fromkeys(each for each in (ratio, 1, 2) if 1 <= each <= MAX_POWER)
    courses = (FAR if each == 1 else FAR**each for each in powers)
    return [each if isinstance(term, t.Num) and term.value > 0 else -each for each in courses]


def _nearby_end(value: t.Expr, rising: bool) -> t.Expr:
    """The furthest of the better values that count as nearby."""
    if isinstance(value, t.Num):
        step = Fraction(abs(value.value) or 1, 100)
        return t.Num(value.value - step if rising else value.value + step)
    return t.op("-" if rising else "+", value, t.op("abs", value) / 100)


def _courses(term: t.Expr, follows: list[t.Expr], best: float) -> list[t.Expr]:
    if not isinstance(term, t.Num):
        return [term]
    x = term.value
    found = [*follows] if abs(x - Fraction(best)) < 1e-7 * (1 + abs(best)) else []
    for near in exact_near(float(x), CLOSE)[:2]:
        found.append(near)
        gap = float(enclose(term - near, {}))
        sides = () if not isinstance(near, t.Num) else (1, -1) if gap >= 0 else (-1, 1)
        found += [_shifted(near, side) for side in sides]
    return found or [t.Num(rounded(x, 3))]


def _shifted(term: t.Expr, side: int) -> t.Expr:
    return side / FAR if term == t.expression(0) else t.op("+" if side > 0 else "-", term, 1 / FAR)


def along_paths(
    statement: Statement, worse: t.Compare, candidates: Iterable[Path], clock: Clock
) -> Result | None:
    """The bound may mention variables that the paths leave free. The label says what is proved."""
    name, value, rising = to_text(worse.left), worse.right, worse.relation.startswith("<")
    near = beyond(name, _nearby_end(value, rising), not rising)
    nearby = None
    for path in candidates:
        if not clock.left or not _keeps_integers(statement, path):
            continue
        failing = _along(statement, name, path)
        gap = Fraction(1, 1 if name in statement.integers else 1000 if failing.limit else 10**12)
        if not _may_fail(failing, name, value - gap if rising else value + gap):
            continue
        told = f"{_range(worse)}{_told(path, failing.limit)}"
        result = _decided(failing, (worse,), clock)
        if result.verdict == Verdict.PROVED:
            return replace(result, label=f"it fails for every {told}")
        if result.verdict.fails and not nearby:
            result = _decided(failing, (worse, near), clock)
            if result.verdict == Verdict.PROVED:
                nearby, clock = replace(result, label=f"{NEARBY} {told}"), clock.part(0.4)
    return nearby


def is_complete(proof: Result | None) -> bool:
    """Whether it rules out every better value, and not only those nearby."""
    return proof is not None and not proof.label.startswith(NEARBY)


def of_no_value(statement: Statement, name: str, point: Path, clock: Clock) -> Result | None:
    """That every value fails, as one variable leaves this point for an end of its range."""
    others = {x: y for x, y in point.items() if x != name}
    for each, course in product(others, (FAR, 1 / FAR, 1 - 1 / FAR, -FAR, -1 / FAR)):
        if clock.left and _keeps_integers(statement, path := others | {each: course}):
            failing = _along(statement, name, path)
            if _may_fail(failing, name, point[name]):
                result = _decided(failing, (), clock)
                if result.verdict == Verdict.PROVED:
                    told = _told(path, failing.limit)
                    return replace(result, label=f"it fails for every {name}{told}")
    return None


def _decided(failing: Statement, facts: tuple[t.Formula, ...], clock: Clock) -> Result:
    narrowed = replace(failing, hypotheses=(*failing.hypotheses, *facts))
    try:
        return ClaimText(*as_text(narrowed)).decided(clock.part(0.7, ATTEMPT_SECONDS))
    except InputError:
        return Result(Verdict.UNKNOWN)


def _keeps_integers(statement: Statement, path: Path) -> bool:
    """A failure between the integers says nothing of a claim about them."""

    def is_whole(term: t.Expr) -> bool:
        match term:
            case t.Num(value):
                return value.denominator == 1
            case t.Var(name):
                return term == FAR or name in statement.integers
            case t.Op("^", (base, t.Num(power) as exponent)):
                return power >= 0 and is_whole(base) and is_whole(exponent)
            case t.Op("+" | "-" | "*" | "neg" | "min" | "max", args):
                return all(map(is_whole, args))
        return False

    return all(is_whole(term) for each, term in path.items() if each in statement.integers)


def as_path(counterexample: Mapping[str, object] | None) -> Path:
    """Of a claim about numbers."""
    values = (counterexample or {}).items()
    return {name: Reader(str(value), Names()).expression() for name, value in values}


def _along(statement: Statement, name: str, path: Path) -> Statement:
    """The claim that the hypotheses hold along the path, and the formula does not."""
    moving = [each for each, term in path.items() if _moves(term)]
    taken = {each.name for each in statement.variables}
    far = next((x for x in moving if path[x] == FAR), None) or t.fresh_name("s", taken)
    whole = not statement.integers.isdisjoint(moving)
    chosen = [x for x in statement.hypotheses if t.free_variables(x) & path.keys()]
    claim = t.all_of([*chosen, t.negate(statement.claim)])
    kept = tuple(each for each in statement.hypotheses if each not in chosen)
    found = replace(statement, claim=claim, hypotheses=kept, hints=(), written=None)
    for each, term in path.items():
        found = with_value(found, each, term)
    parts = (each for each in t.conjuncts(found.claim) if not _is_evident(each))
    found = with_value(replace(found, claim=t.all_of(parts)), FAR.name, t.Var(far))
    if not moving:
        return found
    variables = (*found.variables, t.Variable(far, whole))
    return replace(found, variables=variables, limit=Limit(far, t.INFINITY, declared=True))


def _is_evident(formula: t.Formula) -> bool:
    with suppress(Undefined, Unsettled):
        constant = not any(isinstance(x, t.Var | t.Call) for x in t.walk(formula))
        return constant and bool(holds_at(formula, {}))
    return False


def _may_fail(failing: Statement, name: str, value: t.Expr) -> bool:
    """A test at one value, which spares the provers a path that is plainly wrong."""
    long = failing.definitions or any(isinstance(x, t.Big) for x in t.walk(failing.claim))
    if t.free_variables(value) or (failing.limit and long):
        return True
    point = {name: value}
    point |= {failing.limit.variable: t.expression(10) ** 3000} if failing.limit else {}
    try:
        return holds_at(failing.claim, point, failing.definitions) is not False
    except Undefined:
        return False


def _told(path: Path, limit: Limit | None) -> str:
    far = {FAR.name: t.Var(limit.variable)} if limit else {}
    terms = {name: t.substitute(term, far) for name, term in path.items()}
    at = ", ".join(f"{x} = {exactly(term)}" for x, term in terms.items() if term != t.Var(x))
    return f", at {at}" * bool(at) + (f", as {limit.variable} -> oo" if limit else "")


def exactly(value: t.Expr) -> str:
    """A fraction is written as one."""
    return str(value.value) if isinstance(value, t.Num) else to_text(value)


def beyond(name: str, value: t.Expr, rising: bool, strictly: bool = True) -> t.Compare:
    """That the constant is better than the value."""
    return t.compare(t.Var(name), ("<" if rising else ">") + ("" if strictly else "="), value)


def _range(worse: t.Compare) -> str:
    return f"{to_text(worse.left)} {worse.relation} {exactly(worse.right)}"


def of_order(text: ClaimText, worse: t.Compare, clock: Clock) -> Result | None:
    """For a claim about a limit: with any better constant, the opposite order holds."""
    claim = text.statement.written or text.statement.claim
    if not (isinstance(claim, t.Order) and claim.kind in OPPOSITE):
        return None
    opposite = ClaimText(to_text(replace(claim, kind=OPPOSITE[claim.kind])), text.where)
    result = opposite.assuming(worse).decided(clock)
    label = f"for every {_range(worse)}, {opposite.claim}"
    return replace(result, label=label) if result.verdict == Verdict.PROVED else None


def at_arrays(text: ClaimText, worse: t.Compare, point: dict, clock: Clock) -> Result | None:
    """For a claim about arrays: one counterexample serves for every better constant."""
    statement, name = text.statement, to_text(worse.left)
    others = {each.name for each in statement.variables} - {name}
    mixed = (x for x in map(t.free_variables, statement.hypotheses) if name in x and x & others)
    if statement.sequences or others - point.keys() or any(mixed):
        return None
    with suppress(InputError):
        for each in sorted(others, key=lambda x: not isinstance(point[x], list)):
            text = text.fixing(each, plain(point[each]))
        denied = ClaimText(f"not ({text.claim})", text.where).assuming(worse)
        if (result := denied.decided(clock.part(1, ATTEMPT_SECONDS))).verdict == Verdict.PROVED:
            at = assignments({x: value for x, value in point.items() if x in others})
            return replace(result, label=f"it fails for every {_range(worse)}, at {at}")
    return None
