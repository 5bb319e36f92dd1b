"""One proof attempt's use of z3: its deadline, its answers so far, and the queries it relied on."""

from dataclasses import dataclass, field
from fractions import Fraction
from threading import Event, Thread
from time import process_time
from typing import Any

from lzproofs.machine import cpu_time
from lzproofs.verify.language import Definition

LEAST_WAIT = 0.002  # seconds between the watcher's looks at the clock


def check_within(solver: Any, seconds: float) -> Any:
    """A z3 solver's `check()`, which gives `unknown` after so many seconds of CPU time.

    z3's own `timeout` is on the wall clock, so with it the answer would depend on the load.
    """
    deadline, done = process_time() + seconds, Event()  # a clock that both threads can read

    def watch() -> None:
        while not done.wait(max(deadline - process_time(), LEAST_WAIT)):
            if process_time() >= deadline:
                solver.interrupt()  # and again, in case the check had not begun

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return solver.check()
    finally:
        done.set()
        watcher.join()


class OutOfTime(Exception):
    """The attempt's deadline has passed."""


@dataclass(frozen=True)
class Answer:
    """`model` holds rational approximations, and is None unless the script is satisfiable."""

    unsatisfiable: bool
    model: dict[str, Fraction] | None = None


@dataclass
class Session:
    deadline: float
    definitions: dict[str, Definition] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)
    answers: dict[tuple[str, int, int], Answer] = field(default_factory=dict)
    facts: dict = field(default_factory=dict)

    def seconds_left(self) -> float:
        if (left := self.deadline - cpu_time()) <= 0:
            raise OutOfTime
        return left

    def solve(self, script: str, resources: int, seed: int = 0) -> Answer:
        """z3's answer, within a count of its own steps, which doesn't depend on the machine."""
        key = script, resources, seed
        if key not in self.answers:
            self.answers[key] = self._ask(*key)
        if self.answers[key].unsatisfiable:
            self.used.append(script)
        return self.answers[key]

    def _ask(self, script: str, resources: int, seed: int) -> Answer:
        if "(assert false)" in script:
            return Answer(True)
        import z3

        if "QF_NRA" not in script.partition("\n")[0]:
            solver = z3.SimpleSolver()
        else:
            nlsat = z3.With("qfnra-nlsat", shuffle_vars=bool(seed), reorder=not seed, seed=seed)
            solver = nlsat.solver()
        # z3 doesn't count its arithmetic on large polynomials, so time backs up the count.
        seconds = min(self.seconds_left(), 0.5 + resources / 400_000)
        solver.set(rlimit=resources)
        solver.add(z3.parse_smt2_string(script))
        result = check_within(solver, seconds)
        if result != z3.sat:
            return Answer(result == z3.unsat)
        found, model = solver.model(), {}
        for unknown in found.decls():
            value = found[unknown]
            value = value.approx(20) if z3.is_algebraic_value(value) else value
            if z3.is_rational_value(value) and len(value.sexpr()) < 1000:
                model[unknown.name()] = value.as_fraction()
        return Answer(False, model)
