"""What was shown about a limit, written up: its cases, its expansions, and where it fails."""

from collections.abc import Callable
from contextlib import suppress

from lzproofs.verify.evaluation import Point
from lzproofs.verify.formula import wording
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.language import Limit, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.latex import to_latex
from lzproofs.verify.provers.derivation.inference import with_holes
from lzproofs.verify.provers.orders import Attempt
from lzproofs.verify.provers.orders.constants import Constants
from lzproofs.verify.provers.orders.outline import compared, expansions
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.result import Result, Step, Verdict

Show = Callable[[t.Node], str]


def _step(line: Callable[[Show], str], depth: int = 0) -> Step:
    return Step(line(to_text), line(lambda node: f"${to_latex(node)}$"), depth=depth)


class _Reader:
    """The kernel's variable tends to +∞. Where the claim's does not, it gets another name here."""

    def __init__(self, limit: Limit, constants: Constants) -> None:
        self.limit, self.constants, self.x = limit, constants, t.Var(limit.variable)
        direct = limit.target == t.INFINITY
        self.large = (
            self.x
            if direct
            else t.Var(t.fresh_name("N", t.free_variables(limit.target) | {limit.variable}))
        )
        self.path = constants.places.get(limit.variable, self.large)
        self.found: dict[t.Expr, t.Expr] = {}
        with suppress(OutOfTime):
            self.found = expansions(constants)

    def plain(self, term: t.N) -> t.N:
        term = t.substitute(term, {self.x.name: self.large})
        step = 1 / self.path
        return with_holes(term, {0 + step: step, 0 - step: -step})

    def steps(self, conclusion: str) -> list[Step]:
        target, (growing,) = self.limit.target, t.free_variables(self.path) or {self.x.name}
        values = [self.path] * (self.path != self.x) if target == t.INFINITY else [-self.path]
        if target not in (t.INFINITY, -t.INFINITY):
            sides = {1: target + 1 / self.path, -1: target - 1 / self.path}
            values = [self.plain(sides[s]) for s in sides if self.limit.side in (0, s)]

        def heading(show: Show) -> str:
            ways = " or ".join(
                show(t.compare(self.x, "==", each)).replace("==", "=") for each in values
            )
            arrow = "→ ∞" if show is to_text else r"$\to \infty$"
            return f"As {show(t.Var(growing))} {arrow}{f' with {ways}' * bool(ways)}, {conclusion}"

        lines = [
            _step(lambda show, a=side, b=value: f"{show(self.plain(a))} = {show(self.plain(b))}", 1)  # type: ignore[misc]
            for side, value in self.found.items()
            if to_text(side) != to_text(value)
        ]
        return [_step(heading), *lines]


def outline(limit: Limit, attempt: Attempt) -> tuple[Step, ...]:
    steps: list[Step] = []
    for case, constants in attempt.closed:
        if case:
            steps.append(_step(lambda show, case=case: f"Case {show(t.all_of(case))}:"))  # type: ignore[misc]
        steps += _Reader(limit, constants).steps("the claim follows from the sizes of its sides.")
    return tuple(steps)


def _place(limit: Limit, point: Point) -> dict[str, str]:
    return wording.written(point) | {limit.variable: to_text(limit.target)}


def refuted(limit: Limit, point: Point, attempt: Attempt) -> Result:
    constants = attempt.closed[0][1]
    reader = _Reader(limit, constants)
    first, *others = steps = reader.steps("the leading terms show that it fails")
    reason = ": ".join(filter(None, (first.text, "; ".join(each.text for each in others))))
    members = {
        k: to_text(reader.plain(v)) for k, v in constants.places.items() if k != limit.variable
    }
    pairs = (pair for _, formula in constants.reached for pair in compared(formula))
    sides = next(([reader.found[s] for s in p] for p in pairs if set(p) <= set(reader.found)), None)
    shown = (to_text(reader.plain(sides[0])), to_text(reader.plain(sides[1]))) if sides else None
    return Result(
        Verdict.REFUTED, reason, _place(limit, point) | members, shown, steps=tuple(steps)
    )


def undefined(limit: Limit, point: Point, attempt: Attempt) -> Result:
    constants = attempt.closed[0][1]
    need, reason = constants.denied, "a part is undefined however near the limit"
    if need:
        reader = _Reader(limit, constants)
        if need == has_value(need.left):
            reason = f"{to_text(reader.plain(need.left))} is undefined however near the limit"
        else:
            reason += ": " + reader.steps(f"it is false that {to_text(reader.plain(need))}")[0].text
    return Result(Verdict.ILL_POSED, reason, _place(limit, point))
