"""Checks that put a Python test to cases: all those of a finite range, or generated ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass, replace
from itertools import islice, product
from numbers import Integral
from typing import Any

import numpy as np
from flint import arb, ctx, fmpz

from lzproofs.machine import cpu_time
from lzproofs.verify.methods.balls import Rehearsal
from lzproofs.verify.methods.base import Budget, Check, broken, describe_error
from lzproofs.verify.methods.comparisons import Judgement, Outcome, Standing, ball, judgements
from lzproofs.verify.methods.machine_numbers import widened
from lzproofs.verify.result import Evidence, Result, Verdict
from lzproofs.verify.tables import assignments

PRECISIONS = (64, 256, 1024, 4096)  # bits, tried in turn while balls leave a case undecided
MAX_FORKS = 256  # runs of one case, with different answers to the comparisons left undecided
SECONDS_BETWEEN_REPORTS = 0.25
THOROUGH_FACTOR = 10
DIGITS = 15  # of a ball, unless it has fewer

Case = Mapping[str, Any]


@dataclass
class _OnCases(Check):
    test: Callable[..., Outcome]
    _: KW_ONLY
    describe: Callable[..., dict[str, Any]] | None = None  # writes a case as JSON values
    findings: Callable[[], dict[str, Any]] = dict  # called after the run, for `Result.details`


@dataclass
class Exhaustive(_OnCases):
    """Every case of a finite range. List them smallest first, since the first failure is kept."""

    cases: Iterable[Case]
    _: KW_ONLY
    range: str
    label: str = "every case"

    def run(self, budget: Budget) -> Result:
        tally = _Tally(self, self.range, budget)
        for case in self.cases:
            if tally.fails_at(case):
                break
        result = tally.result()
        if tally.worst is Standing.UNDECIDED:
            return replace(result, verdict=Verdict.UNKNOWN)
        if result.verdict.holds and tally.worst is Standing.HOLDS:
            return replace(result, verdict=Verdict.VERIFIED, reason="every case holds exactly")
        return result


@dataclass
class Property(_OnCases):
    """Cases drawn from Hypothesis strategies, one for each argument. A failure is shrunk."""

    strategies: Mapping[str, Any]
    _: KW_ONLY
    examples: int = 100
    range: str = ""
    label: str = "generated cases"

    def run(self, budget: Budget) -> Result:
        from hypothesis.errors import UnsatisfiedAssumption

        extent = self.range or described(self.strategies)
        tally = _Tally(self, extent, budget, UnsatisfiedAssumption)
        count = self.examples * (THOROUGH_FACTOR if budget.thorough else 1)
        generate(self.strategies, count, tally.fails_at)
        return tally.result()


def described(strategies: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} from {source}" for name, source in strategies.items())


def generate(strategies: Mapping[str, Any], count: int, fails_at: Callable[[Case], object]) -> None:
    """Put generated cases to a test, the same ones in every run. One that fails is shrunk."""
    import hypothesis
    from hypothesis.internal.conjecture import providers
    from hypothesis.strategies import fixed_dictionaries

    # Hypothesis mixes in numbers from the source of all local modules loaded, and has no
    # setting against it. The cases would then depend on which claims a worker had run before.
    vars(providers)["is_local_module_file"] = lambda path: False

    @hypothesis.seed(0)
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(fixed_dictionaries(dict(strategies)))
    def search(case: Case) -> None:
        if fails_at(case):
            raise _Failed

    with suppress(_Failed, hypothesis.errors.Unsatisfiable):
        search()


def grid(**axes: Iterable[Any]) -> Iterator[Case]:
    """Every combination of the values given, those early on their axes first."""
    numbered = product(*(enumerate(map(widened, values)) for values in axes.values()))
    for point in sorted(numbered, key=lambda point: sum(position for position, _ in point)):
        yield {name: value for name, (_, value) in zip(axes, point, strict=True)}


def as_json(value: Any) -> Any:
    """A value as JSON, with its numbers as exact strings."""
    if value is None or isinstance(value, bool | str):
        return value
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "tolist") and not isinstance(value, Integral):
        return as_json(value.tolist())
    if isinstance(value, list | tuple | set | frozenset | range):
        return [as_json(item) for item in value]
    if hasattr(value, "denominator"):  # flint prints integers of any length; Python refuses
        top, bottom = fmpz(int(value.numerator)), fmpz(int(value.denominator))
        return str(top) if bottom == 1 else f"{top}/{bottom}"
    return str(value)


def _written_sides(left: Any, right: Any) -> tuple[str, str]:
    """A ball is shown with its radius, and with as many of its digits as set the sides apart."""
    digits = DIGITS
    if isinstance(left, arb) or isinstance(right, arb):
        with ctx.workprec(PRECISIONS[-1]), suppress(TypeError):  # one side may be a float
            a, b = arb(ball(left)), arb(ball(right))
            if (closeness := abs(a / (a - b)).log_base(10)).is_finite():
                digits = max(digits, int(float(closeness)) + 4)
    first, second = (x.str(digits) if isinstance(x, arb) else as_json(x) for x in (left, right))
    return first, second


def _worst(found: list[Judgement]) -> Standing | None:
    return max((judgement.status for judgement in found), default=None)


class _Failed(Exception):
    """Tells Hypothesis to shrink this case."""


class _Tally:
    """What the cases tried so far have shown."""

    def __init__(self, check: _OnCases, extent: str, budget: Budget, *skips: type[Exception]):
        self.check, self.extent, self.budget, self.skips = check, extent, budget, skips
        self.count = 0
        self.worst = Standing.HOLDS
        self.failure: Result | None = None
        self.tightest: tuple[float, Case, Judgement] | None = None
        self.undecided = ""
        self.reported = cpu_time()

    def fails_at(self, case: Case) -> bool:
        case = widened(dict(case))
        try:
            found = self._judge(case)
        except self.skips:
            raise
        except Exception as error:
            self._fail(broken(f"{describe_error(error)} at {assignments(self._written(case))}"))
            return True
        if not found:
            return False
        self.count += 1
        worst = max(found, key=lambda judgement: judgement.status)
        self.worst = max(self.worst, worst.status)
        if worst.status >= Standing.FAILS_IN_FLOATS:
            self._fail(self._objection(case, worst))
            return True
        if worst.status is Standing.UNDECIDED:
            self.count -= 1
            self.undecided = self.undecided or assignments(self._written(case, worst))
        for judgement in found:
            margin = judgement.margin
            if margin is not None and (not self.tightest or margin < self.tightest[0]):
                self.tightest = margin, case, judgement
        if cpu_time() - self.reported > SECONDS_BETWEEN_REPORTS:
            self.budget.report(self.failure or self._support(f"part of: {self.extent}"))
            self.reported = cpu_time()
        return False

    def result(self) -> Result:
        result = self.failure or self._support(self.extent)
        if "error" in result.details:
            return result
        return replace(result, details=result.details | self.check.findings())

    def _judge(self, case: Case) -> list[Judgement]:
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                found = self._follow_forks(case)
            if _worst(found) is not Standing.UNDECIDED:
                break
        return found

    def _follow_forks(self, case: Case) -> list[Judgement]:
        """What the test finds, if that is so whichever way undecided comparisons of balls go."""
        pending = [Rehearsal()]
        outcomes: list[list[Judgement]] = []
        while pending and len(outcomes) < MAX_FORKS:
            trial = pending.pop()
            try:
                outcomes.append(self._try(case, trial))
            except Exception:
                if not trial.answers:
                    raise
                return [Judgement(Standing.UNDECIDED)]  # the wrong branch may have been taken
            if len(trial.answers) < len(trial.script):
                raise ArithmeticError("the test cached an undecided comparison of balls")
            if _worst(outcomes[-1]) is not _worst(outcomes[0]):
                return [Judgement(Standing.UNDECIDED)]
            pending += islice(trial.forks(), MAX_FORKS)
        return [Judgement(Standing.UNDECIDED)] if pending else outcomes[0]

    def _try(self, case: Case, trial: Rehearsal) -> list[Judgement]:
        def overflowed(*_: object) -> None:
            trial.rounded = True

        found = []
        with trial.under_way(), np.errstate(over="call", call=overflowed):
            try:
                for judgement in judgements(self.check.test(**case)):
                    found.append(judgement.inexact() if trial.rounded else judgement)
                    if found[-1].status is Standing.FAILS:
                        break
            except AssertionError:
                found.append(Judgement(Standing.FAILS_IN_FLOATS))
        return found

    def _fail(self, failure: Result) -> None:
        """Shrinking ends on the smallest failure, but an exact one is never given up."""
        if failure.verdict.fails or not (self.failure and self.failure.verdict.fails):
            self.failure = failure
            self.budget.report(failure)

    def _objection(self, case: Case, judgement: Judgement) -> Result:
        written = self._written(case, judgement)
        sides = judgement.sides and _written_sides(*judgement.sides)
        if judgement.status is Standing.FAILS:
            return Result(Verdict.REFUTED, "a case fails in exact arithmetic", written, sides)
        reason = (
            "a case fails in floats or NumPy integers, which refute nothing; compare exact numbers"
            if sides
            else "a case fails, perhaps by rounding or overflow; "
            "return at_most(a, b), exactly(...) or the like, of exact numbers"
        )
        return Result(Verdict.UNKNOWN, reason, sides=sides, details={"suspect": written})

    def _support(self, extent: str) -> Result:
        if self.undecided:
            reason = f"balls of {PRECISIONS[-1]} bits cannot decide the case {self.undecided}"
        elif not self.count:
            return broken("no case was tested: each was skipped, or the test returned nothing")
        elif self.worst is Standing.HOLDS_IN_FLOATS:
            reason = "no case fails, though not all were compared exactly"
        else:
            reason = "no case fails"
        evidence = Evidence(extent, self.count)
        if self.tightest:
            margin, case, judgement = self.tightest
            evidence = replace(evidence, margin=margin, tightest=self._written(case, judgement))
        verdict = Verdict.SUPPORTED if self.count else Verdict.UNKNOWN
        return Result(verdict, reason, evidence=evidence)

    def _written(self, case: Case, judgement: Judgement | None = None) -> dict[str, Any]:
        written = self.check.describe(**case) if self.check.describe else as_json(case)
        return written | as_json(judgement.place if judgement else {})
