"""The best constant as a function of a parameter: a table, a guessed formula, and its verdict."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice
from operator import truediv

from lzproofs.errors import InputError
from lzproofs.verify.evaluation import enclose
from lzproofs.verify.exploring import sharpness
from lzproofs.verify.exploring.best import Estimate, answer_lines, estimate
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.fitting import fits, meets
from lzproofs.verify.exploring.solving import solved
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pipeline import USABLE
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result, Verdict

ROWS, FORMULAS = 6, 2
SLACKS = (1e-9, 1e-4, 3e-3)

Rows = dict[Fraction, Estimate]


def best_function(
    text: ClaimText, name: str, parameter: str, seconds: float, report: Report
) -> Result:
    clock, rows = Clock(seconds * USABLE), dict[Fraction, Estimate]()
    values, last = _values(text, parameter), None
    searching = clock.part(0.5 if text.is_pointwise else 0.62)
    for done, value in enumerate(values):
        share = Clock(searching.left / (len(values) - done), clock.patience)
        if last := estimate(text.fixing(parameter, t.Num(value)), name, share, last):
            rows[value] = last
    table = tuple({parameter: str(x), name: _shown(found)} for x, found in rows.items())
    details = {"name": name, "over": parameter}
    reason = "no formula was found that fits the table and holds"
    report(result := Result(Verdict.UNKNOWN, reason, table=table))
    courses = _courses(parameter, rows)
    for formula in islice(_formulas(text, name, parameter, rows, courses), FORMULAS):
        decided = text.fixing(name, formula).decided(clock.part(0.25))
        if not decided.verdict.fails:
            details |= {"value": to_text(formula), "verdict": decided.verdict.value}
            report(_written_up(replace(decided, table=table), details, None))
            sharp = _sharpness(text, name, parameter, formula, rows, courses, clock.part(0.9))
            return _written_up(replace(decided, table=table), details, sharp)
    return result


def _written_up(result: Result, details: dict[str, str], sharp: Result | None) -> Result:
    is_best = sharpness.is_complete(sharp) and result.verdict == Verdict.PROVED
    return replace(
        result,
        answers=(*answer_lines(f"{details['name']} = {details['value']}", sharp, is_best),),
        details={"best_constant": {**details, "sharp": is_best}},
        related=(sharp,) if sharp else (),
    )


def _values(text: ClaimText, parameter: str) -> list[Fraction]:
    """The first few simple values that the parameter's own bounds allow."""
    counts = map(Fraction, chain(range(1, 200), range(0, -ROWS - 1, -1)))
    fractions = (Fraction(p, q) for q in (2, 3, 4, 5, 10, 20, 100) for p in range(1, 3 * q))
    whole = parameter in text.statement.integers
    every = dict.fromkeys(chain(counts, () if whole else fractions))
    found = sorted(islice((each for each in every if text.allows(parameter, each)), ROWS))
    if not found:
        raise InputError(f"no simple value of {parameter} meets its bounds")
    return found


def _shown(found: Estimate) -> str:
    return (
        f"≈ {float(found.failing):.5g}" if found.exact is None else sharpness.exactly(found.exact)
    )


def _formulas(
    text: ClaimText, name: str, parameter: str, rows: Rows, courses: list[sharpness.Path]
) -> Iterator[t.Expr]:
    """From the recognised values, from the worst points, and then from the search's own values."""
    exact = {x: float(enclose(y.exact, {})) for x, y in rows.items() if y.exact is not None}
    rough = {x: float(y.failing) for x, y in rows.items()}

    def fitted(table: dict[Fraction, float], slack: float) -> Iterator[t.Expr]:
        return islice(fits(parameter, [*table], [*table.values()], slack), 1)

    def at_worst_points() -> Iterator[t.Expr]:
        for path in courses:
            found = solved(text.statement, name, path)
            known = found is not None and t.free_variables(found) <= {parameter}
            if found and known and meets(found, parameter, [*rough], [*rough.values()], SLACKS[1]):
                yield found

    seen = set[t.Expr]()
    loose = chain.from_iterable(fitted(rough, each) for each in SLACKS)
    for formula in chain(fitted(exact, SLACKS[0]), at_worst_points(), loose):
        if formula not in seen:
            seen.add(formula)
            yield formula


def _courses(parameter: str, rows: Rows) -> list[sharpness.Path]:
    """The worst point against the parameter. A homogeneous claim fixes only its direction."""
    extremes = {x: each.extreme for x, each in rows.items() if each.extreme}
    if not extremes:
        return []
    last = [*extremes.values()][-1]
    columns = {
        each: [float(enclose(as_trees(x.point)[each], {})) for x in extremes.values()]
        for each in last.point
        if each not in last.running
    }

    def fitted(scales: list[float]) -> sharpness.Path:
        scaled = {x: [*map(truediv, ys, scales)] for x, ys in columns.items()}
        found = {x: next(fits(parameter, [*extremes], ys, 1e-4), None) for x, ys in scaled.items()}
        return {x: course for x, course in found.items() if course is not None}

    plain = fitted([1.0] * len(extremes))
    unit = next((ys for ys in columns.values() if all(ys)), None)
    return [fitted(unit), plain] if unit and len(plain) < len(columns) > 1 else [plain]


def _sharpness(
    text: ClaimText,
    name: str,
    parameter: str,
    formula: t.Expr,
    rows: Rows,
    courses: list[sharpness.Path],
    clock: Clock,
) -> Result | None:
    """Along a path whose coordinates are guessed as functions of the parameter too."""
    extremes = {x: each.extreme for x, each in rows.items() if each.extreme}
    if not extremes:
        return None
    value, last = [*extremes.items()][-1]
    there = t.substitute(formula, {parameter: t.Num(value)})
    fixed = text.fixing(parameter, t.Num(value))
    paths = [*islice(sharpness.paths(fixed, last, name, there, clock), 2)]
    every = [{**path, **x} for x in (*courses, {}) for path in paths]
    distinct = [path for k, path in enumerate(every) if path not in every[:k]]
    worse = sharpness.beyond(name, formula, last.rising)
    return sharpness.along_paths(text.statement, worse, distinct, clock)
