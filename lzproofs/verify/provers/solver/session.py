"""One proof attempt's use of z3: its deadline, its answers so far, and the queries it relied on."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.logic import assume
from lzproofs.verify.kernel.smt import check_within, nonlinear_tactic
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.kernel.verdicts import is_sequence
from lzproofs.verify.language import Definition, Formula, Sequence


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
    sequences: dict[str, Sequence] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)
    answers: dict[tuple[str, int, int], Answer] = field(default_factory=dict)
    facts: dict = field(default_factory=dict)
    theorems: dict = field(default_factory=dict)  # of goals
    lemmas: dict[Formula, Theorem] = field(default_factory=dict)  # that assume nothing
    examined: list = field(default_factory=list)  # the sums whose terms' signs are being shown
    searches: int = 0  # for side conditions, under way

    @cached_property
    def functions(self) -> tuple[Lambda, ...]:
        return tuple(Lambda(d.name, d.parameters, d.body) for d in self.definitions.values())

    def function(self, name: str) -> Lambda:
        return self.functions[list(self.definitions).index(name)]

    @cached_property
    def background(self) -> frozenset[Formula]:
        """What any theorem may assume: the definitions, and the sorts of the sequences."""
        sorts = map(is_sequence, self.sequences.values())
        return frozenset((*sorts, *(each.equation() for each in self.functions)))

    @cached_property
    def domains(self) -> dict[str, list[Theorem]]:
        """For each function, theorems `for all arguments: ...` that say where it has a value."""
        return {name: [assume(is_sequence(each))] for name, each in self.sequences.items()}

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
            solver = nonlinear_tactic(seed).solver()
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
