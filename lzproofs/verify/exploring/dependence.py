"""The best constant as a function of a parameter: a table, a guessed formula, and its verdict."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from lzproofs.errors import InputError
from lzproofs.verify.evaluation import enclose
from lzproofs.verify.exploring import sharpness
from lzproofs.verify.exploring.best import Estimate, estimate
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.fitting import fits
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pipeline import USABLE
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result, Verdict

ROWS, FORMULAS = 6, 2
SLACKS = (1e-9, 1e-4, 3e-3)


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
    for formula in islice(_formulas(parameter, rows), FORMULAS):
        decided = text.fixing(name, formula).decided(clock.part(0.25))
        if not decided.verdict.fails:
            details |= {"value": to_text(formula), "verdict": decided.verdict.value}
            answers = (("best constant", f"{name} = {to_text(formula)}, a guess from the table"),)
            result = replace(decided, table=table, answers=answers)
            report(result := replace(result, details={"best_constant": details | {"sharp": False}}))
            sharp = _sharpness(text, name, parameter, formula, rows, clock.part(0.9))
            if sharp and result.verdict == Verdict.PROVED:
                lines = {
                    "best constant": f"{name} = {to_text(formula)}",
                    "it is the best": f"{sharp.label} (proved)",
                }
                found = {"best_constant": details | {"sharp": True}}
                return replace(result, answers=(*lines.items(),), details=found, related=(sharp,))
            break
    return result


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


def _formulas(parameter: str, rows: dict[Fraction, Estimate]) -> Iterator[t.Expr]:
    """First from the values that were recognised, and then from the search's own."""
    exact = {x: float(enclose(y.exact, {})) for x, y in rows.items() if y.exact is not None}
    rough = {x: float(y.failing) for x, y in rows.items()}
    tables = [(exact, SLACKS[0]), *((rough, each) for each in SLACKS)]
    seen = set[t.Expr]()
    for table, slack in tables:
        for formula in islice(fits(parameter, [*table], [*table.values()], slack), 1):
            if formula not in seen:
                seen.add(formula)
                yield formula


def _sharpness(
    text: ClaimText,
    name: str,
    parameter: str,
    formula: t.Expr,
    rows: dict[Fraction, Estimate],
    clock: Clock,
) -> Result | None:
    """Along a path whose coordinates are guessed as functions of the parameter too."""
    extremes = {x: each.extreme for x, each in rows.items() if each.extreme}
    if not extremes:
        return None
    value, last = [*extremes.items()][-1]
    fitted: dict[str, t.Expr] = {}
    for each in last.point.keys() - last.running:
        ys = [float(enclose(as_trees(x.point)[each], {})) for x in extremes.values()]
        if (course := next(fits(parameter, [*extremes], ys, 1e-4), None)) is not None:
            fitted[each] = course
    there = t.substitute(formula, {parameter: t.Num(value)})
    fixed = text.fixing(parameter, t.Num(value))
    paths = [*islice(sharpness.paths(fixed, last, name, there, clock), 2)]
    every = [dict(path) | x for x in (fitted, {}) for path in paths]
    distinct = [path for k, path in enumerate(every) if path not in every[:k]]
    worse = sharpness.beyond(name, formula, last.rising)
    return sharpness.along_paths(text.statement, worse, distinct, clock)
