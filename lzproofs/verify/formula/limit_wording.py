"""What was shown about a limit, written up: its cases, its expansions, and where it fails."""

from contextlib import suppress
from typing import cast

from lzproofs.verify.evaluation import Point
from lzproofs.verify.formula import wording
from lzproofs.verify.kernel.ring import cancel, total
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.language import Limit, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.latex import to_latex
from lzproofs.verify.provers.derivation.inference import with_holes
from lzproofs.verify.provers.orders import CaseSplit
from lzproofs.verify.provers.orders.chosen_constants import Constants
from lzproofs.verify.provers.orders.explaining import compared, expansions
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.result import Result, Step, Verdict


class _Reader:
    """The kernel's variable tends to +∞. Where the claim's does not, the kernel's is called N."""

    def __init__(self, limit: Limit, constants: Constants) -> None:
        self.limit, self.constants, self.x = limit, constants, t.Var(limit.variable)
        name = t.fresh_name("N", constants.scope.variables | {limit.variable})
        self.large = self.x if limit.target == t.INFINITY else t.Var(name)
        self.path = path = constants.places.get(limit.variable, self.large)
        value = path if limit.target == t.INFINITY else -path
        self.values = {value: value}  # of the claim's variable: as the kernel has them, and simply
        if limit.target not in (t.INFINITY, -t.INFINITY):
            target, step = limit.target, cancel(1 / path)
            self.values = {
                target + 1 / path: total([target, step]),
                target - 1 / path: total([target, -step]),
            }

    def plain(self, node: t.N) -> t.N:
        """With no rounding of an integer, and with each way to the limit written simply."""
        counts = (each for each in self.constants.found if isinstance(each, t.Variable))
        names = (t.Var(each.name) for each in counts if each.integer)
        roundings = {t.op(f, each): cast(t.Expr, each) for each in names for f in ("floor", "ceil")}
        node = t.substitute(with_holes(node, roundings), {self.x.name: self.large})
        return with_holes(node, self.values)

    def expansions(self) -> dict[t.Expr, t.Expr]:
        with suppress(OutOfTime):
            return expansions(self.constants)
        return {}

    def steps(self, conclusion: str, found: dict[t.Expr, t.Expr]) -> list[Step]:
        counted = self.limit.variable in self.constants.places
        growing = t.Var(self.constants.counter.name) if counted else self.large
        used = t.And(tuple(formula for _, formula in self.constants.reached))
        parts = set(t.walk(t.substitute(used, {self.x.name: self.large})))
        values = [new for old, new in self.values.items() if old in parts and new != self.x]
        ways = [_equation(self.x, each) for each in values]
        text, latex = " or ".join(w.text for w in ways), " or ".join(w.latex for w in ways)
        heading = Step(
            f"As {to_text(growing)} → ∞{f' with {text}' * bool(ways)}, {conclusion}",
            rf"As ${to_latex(growing)} \to \infty${f' with {latex}' * bool(ways)}, {conclusion}",
        )
        pairs = ((self.plain(side), self.plain(value)) for side, value in found.items())
        return [heading, *(_equation(a, b) for a, b in pairs if to_text(a) != to_text(b))]


def _equation(left: t.Expr, right: t.Expr) -> Step:
    text, latex = (f"{show(left)} = {show(right)}" for show in (to_text, to_latex))
    return Step(text, f"${latex}$", depth=1)


def outline(limit: Limit, attempt: CaseSplit) -> tuple[Step, ...]:
    steps: list[Step] = []
    for case, constants in attempt.closed:
        if case:
            condition = t.all_of(case)
            steps.append(Step(f"Case {to_text(condition)}:", f"Case ${to_latex(condition)}$:"))
        reader = _Reader(limit, constants)
        steps += reader.steps("the claim follows from the sizes of its sides.", reader.expansions())
    return tuple(steps)


def _place(limit: Limit, point: Point) -> dict[str, str]:
    return wording.written(point) | {limit.variable: to_text(limit.target)}


def refuted(limit: Limit, point: Point, attempt: CaseSplit) -> Result:
    reader = _Reader(limit, constants := attempt.closed[0][1])
    found = reader.expansions()
    first, *others = steps = reader.steps("the leading terms show that it fails", found)
    reason = ": ".join(filter(None, (first.text, "; ".join(each.text for each in others))))
    members = {name: to_text(reader.plain(each)) for name, each in constants.places.items()}
    members.pop(limit.variable, None)
    pairs = (pair for _, formula in constants.reached for pair in compared(formula))
    texts = {side: to_text(reader.plain(value)) for side, value in found.items()}
    sides = next(((texts[a], texts[b]) for a, b in pairs if a in texts and b in texts), None)
    place = _place(limit, point) | members
    return Result(Verdict.REFUTED, reason, place, sides, steps=tuple(steps))


def undefined(limit: Limit, point: Point, attempt: CaseSplit) -> Result:
    reader = _Reader(limit, constants := attempt.closed[0][1])
    reason = "a part is undefined however near the limit"
    if need := constants.denied:
        need = with_holes(reader.plain(need), dict.fromkeys(reader.values.values(), reader.x))
        reason += f": it needs {to_text(need)}"
        if need == has_value(need.left):
            reason = f"{to_text(need.left)} is undefined however near the limit"
    return Result(Verdict.ILL_POSED, reason, _place(limit, point))
