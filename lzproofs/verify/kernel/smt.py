"""Running a script in z3 or cvc5. Only the answer `unsat` is believed."""

from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from math import inf
from threading import Event, Thread
from time import process_time
from typing import Any

SHORT_TRIES = (200_000, 1_000_000)
LEAST_WAIT = 0.002  # seconds between the watcher's looks at the clock


@dataclass(frozen=True)
class Effort:
    """What one step may spend: a count of z3's own steps, seconds of CPU time, and terms summed."""

    solver: str = "z3"
    resources: int = 50_000_000
    seconds: float = 30.0
    terms: float = inf
    thorough: bool = False  # whether a cited lemma's own proof is replayed too


EFFORT = ContextVar("EFFORT", default=Effort())  # noqa: B039 (it is frozen)
_confirmed: set[tuple[str, str]] = set()


def is_unsatisfiable(script: str, seed: int) -> bool:
    effort = EFFORT.get()
    if (effort.solver, script) not in _confirmed:
        ask = _ask_cvc5 if effort.solver == "cvc5" else _ask_z3
        if ask(script, seed, effort) != "unsat":
            return False
        if len(_confirmed) > 100_000:
            _confirmed.clear()
        _confirmed.add((effort.solver, script))
    return True


def _ask_z3(script: str, seed: int, effort: Effort) -> str:
    import z3

    logic, _, body = script.partition("\n")
    if "QF_N" not in logic:  # Most scripts are linear and tiny, and a new solver would cost more.
        commands = f"(push)(set-option :rlimit {effort.resources}){body}(pop)"
        return z3.Z3_eval_smtlib2_string(_linear_context().ref(), commands).strip()
    # z3's luck depends on what it did before, so a large effort begins with several short tries.
    short = [each for each in SHORT_TRIES if 10 * each < effort.resources]
    for resources, shift in [*product(short, range(4)), (effort.resources, 0)]:
        solver = nonlinear_tactic(seed + shift).solver() if "NRA" in logic else z3.SimpleSolver()
        solver.set(rlimit=resources)
        solver.from_string(body)
        answer = check_within(solver, min(effort.seconds, resources / 2e5 + 0.5))
        if answer != z3.unknown:
            break
    return str(answer)


@cache
def _linear_context() -> Any:
    import z3

    return z3.Context()


@lru_cache(maxsize=8)
def nonlinear_tactic(seed: int) -> Any:
    """z3's decision procedure for the reals. A seed other than 0 shuffles the unknowns."""
    import z3

    return z3.With("qfnra-nlsat", shuffle_vars=bool(seed), reorder=not seed, seed=seed % 2**31)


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


def _ask_cvc5(script: str, _: int, effort: Effort) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(int(1000 * effort.seconds)))
    parser, answer = cvc5.InputParser(solver), ""
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "step")
    while not (command := parser.nextCommand()).isNull():
        answer += command.invoke(solver, parser.getSymbolManager())
    return answer.strip()
