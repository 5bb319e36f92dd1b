"""The order in which proofs and refutations of a claim with hidden terms are tried."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from math import exp
from typing import Any

from flint import ctx

from lzproofs.verify.formula.certifying import Derived, certified
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.hidden import explicit, orders_in, telling
from lzproofs.verify.formula.hidden.proving import Prover, constants_in, sharing
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.formula.wellposed import IllPosed
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.sizes.dominance import CONSTANTS
from lzproofs.verify.provers.sizes.network import COARSE, WIDE, Grain
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.result import Repair, Result, Verdict

Stage = Callable[[], Result | None]

UNDECIDED = "no constant was proved to serve, and no path to make the ratio unbounded"
GUESSES = (1, 2, 10, 100, 10_000)  # for a constant that could not be estimated
LAST_ROUNDS = 8  # of the search for a path
REPAIR_SECONDS = 1.0


def decide_hidden(
    statement: Statement, clock: Clock, report: Report, repair: bool, stored: dict[str, Any] | None
) -> Result | None:
    """A certified result, or what is known of an order. A `for some` may be left to the others."""
    if stored:
        with suppress(Refused, RecursionError):
            return telling.reused(statement, stored, clock.left)
    with ctx.workprec(BITS):
        if not orders_in(statement.claim):
            from lzproofs.verify.formula.hidden.existence import decide_existence

            return decide_existence(statement, clock.part(0.3 if is_typed(statement) else 0.7))
        try:
            result = (problem := _Problem(statement, clock)).decide()
        except IllPosed as error:
            result = certified(statement, error.result, clock.left)
        except Refused as error:  # The kernel gives the statement no meaning.
            return Result(Verdict.UNKNOWN, str(error))
        if repair and result.verdict == Verdict.REFUTED:
            report(result)
            result = replace(result, repairs=problem.repairs(clock.part(0.3, REPAIR_SECONDS)))
        return result if not result.uncertified else Result(Verdict.UNKNOWN, result.uncertified)


def nesting(node: t.Node) -> int:
    return max(map(nesting, t.children(node)), default=0) + isinstance(node, t.Big)


class _Problem:
    def __init__(self, statement: Statement, clock: Clock) -> None:
        self.statement, self.clock, self.meant = statement, clock, meaning(statement)
        self.plain = not is_typed(statement)
        self.posed, self.path = False, dict[str, t.Expr]()
        self.reason, self.subgoal = UNDECIDED, ""

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.meant, self.clock.deadline)

    @cached_property
    def paths(self) -> Any:
        from lzproofs.verify.formula.hidden.refuting import Paths  # It loads NumPy.

        return Paths(self.meant)

    def decide(self) -> Result:
        for stage in self._stages():
            try:
                if self.clock.left and (result := stage()):
                    return result
            except (Refused, OutOfTime):
                continue
            except IllPosed:
                raise
            except Exception as error:  # A fault in one method is shown, and costs no other's turn.
                self.reason = f"{UNDECIDED}; a method stopped with {error!r}"
        return Result(Verdict.UNKNOWN, self.reason, subgoal=self.subgoal)

    def _stages(self) -> list[Stage]:
        """Each with its share of the time. Sums make a failing proof slow, so paths come first."""
        if not self.plain:
            return [self._explicitly]
        sums = nesting(self.meant.claim)
        calls = bool(self.meant.sequences or self.meant.recursions)
        first: list[Stage] = [
            partial(self._proved, COARSE, 0.3 if calls else 0.6),
            partial(self._refuted, 0.5),
        ]
        later: list[Stage] = [partial(self._proved, WIDE, 0.4), partial(self._refuted, 0.15)]
        if calls and sums > 1:  # Sizes know nothing of a sequence's partial sums.
            del first[0]
        return [
            self._ill_posed,
            *(first[::-1] if sums else first),
            *([self._explicitly, *later] if calls else [*later, self._explicitly]),
            *[partial(self._refuted, 0.15)] * LAST_ROUNDS,
        ]

    def _certified(self, result: Result, found: Derived) -> Result | None:
        result = replace(result, certificate=None, sketch=lambda *_: found)
        result = certified(self.statement, result, self.clock.left)
        if result.uncertified:
            self.reason = f"the kernel did not confirm what the search found: {result.uncertified}"
        return result if result.certificate else None

    def _ill_posed(self) -> Result | None:
        """Unless it is soon proved to be defined, the other methods look for where it is not."""
        with sharing(self.prover.session, 0.2):
            self.prover.pose()
            self.posed = True
            return None
        plain = explicit.with_constant(self.statement, None)
        result = explicit.decided(plain, self.clock.part(0.25))
        if result.verdict == Verdict.ILL_POSED:
            return self._certified(result, explicit.derived(plain, result, self.clock.left))
        return None

    def _proved(self, grain: Grain, share: float) -> Result | None:
        prover = self.prover
        with sharing(prover.session, share):
            holds = prover.holds(grain)
            prover.session.deadline = self.clock.deadline
            theorems, sequences = explicit.inhabited(self.statement, self.clock.part(0.4))
            found = {"holds": holds} | theorems, (*sequences, *prover.witnesses)
            return self._certified(
                telling.proved(self.statement, prover.constants, prover.terms), found
            )
        if not self.posed or grain is WIDE:
            explicit.inhabited(self.statement, self.clock.part(0.1))
        return None

    def _refuted(self, share: float) -> Result | None:
        if found := self.paths.refutation(self.clock.part(share)):
            theorem, sequences, self.path = found
            result = telling.refuted(self.path, sequences, self.paths.parameter)
            return self._certified(result, ({"fails": theorem}, sequences))
        return None

    def _constants(self) -> list[int]:
        """With some slack over the largest ratio that was seen."""
        largest = self.paths.largest if self.plain else None
        if largest is None or largest > 30:
            return list(GUESSES)
        return [next(c for c in CONSTANTS if c >= slack * exp(largest)) for slack in (1.9, 20)]

    def _explicitly(self) -> Result | None:
        if any(each.kind == "softly" for each in orders_in(self.statement.claim)):
            return None
        for constant in self._constants():
            changed = explicit.with_constant(self.statement, constant)
            result = explicit.decided(changed, Clock(0.8 * self.clock.left, self.clock.patience))
            if result.verdict == Verdict.REFUTED:
                self.reason = f"{UNDECIDED}; the constant {constant} is too small"
            elif result.verdict.is_certifiable:
                theorems, sequences = explicit.derived(changed, result, self.clock.left)
                values = dict.fromkeys(constants_in(self.meant.claim), t.expression(constant))
                if result.verdict == Verdict.PROVED:
                    told = telling.proved(self.statement, values, {}, result.steps)
                    result = replace(result, details=told.details, steps=told.steps)
                    sequences += tuple(Lambda(name, (), x) for name, x in values.items())
                return self._certified(result, (theorems, sequences))
            else:
                self.subgoal = result.subgoal
        return None

    def repairs(self, clock: Clock) -> tuple[Repair, ...]:
        from lzproofs.verify.formula.hidden.repairing import enlarged

        for repair, changed in enlarged(self.statement, self.path):
            with suppress(Refused, OutOfTime):
                problem = _Problem(changed, clock)
                if clock.left and self.paths.is_cured(problem.meant) and problem._proved(COARSE, 1):
                    return (repair,)
        return ()
