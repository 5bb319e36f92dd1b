"""Real arithmetic by z3, with bounds on the functions that it does not know."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.provers.derivation import atoms, leaves
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction

FIRST_TRY, RESOURCES = 100_000, {2: 400_000, 3: 400_000, 4: 3_000_000}
LAST_TRIES = [*((100_000, seed) for seed in range(6)), (500_000, 0), (500_000, 1), (3_000_000, 0)]
REASONS = ("", " with tangent bounds", " with Taylor and Padé bounds")


def arithmetic(goal: Goal, context: Context) -> Iterator[Reduction]:
    return _by_solver(goal, context, levels=(0, 1), resources=FIRST_TRY, seeds=(0,))


def harder_arithmetic(goal: Goal, context: Context) -> Iterator[Reduction]:
    """With stronger axioms, more resources, and other orders of the variables."""
    if context.depth in RESOURCES:
        yield from _by_solver(goal, context, (0, 2), RESOURCES[context.depth], seeds=(1, 0, 2))


def _with_more_effort(level: int, link: Link) -> Theorem:
    """The kernel's script is not the search's, so z3 may need another seed, or longer."""
    problem = atoms.Question(link.scope, link.claim, ())
    for resources, seed in LAST_TRIES:
        with suppress(Refused):
            return leaves.by_solver(problem, level, "real", resources, seed)
    return link.conclude()


def _by_solver(
    goal: Goal, context: Context, levels: tuple[int, ...], resources: int, seeds: tuple[int, ...]
) -> Iterator[Reduction]:
    session = goal.facts.session
    for level in levels:
        query = goal.facts.query(goal.claim, level)
        answer = session.solve(query.script(), FIRST_TRY)
        for seed in seeds if level == 0 else ():
            if not answer.unsatisfiable and answer.model is None:
                answer = session.solve(query.script(), resources, seed)
        if level == 0 and answer.model and query.is_fractional(answer.model):
            whole = session.solve(query.script(integral=True), resources // 10)
            answer = whole if whole.unsatisfiable or whole.model else answer
        if answer.unsatisfiable:
            proof = partial(_with_more_effort, level) if resources > FIRST_TRY else None
            yield Reduction(f"by real arithmetic{REASONS[level]} (z3)", cost=0, proof=proof)
        if answer.model is None:
            return
        if goal == context.root and (point := query.point(answer.model)) not in context.candidates:
            context.candidates.append(point)
