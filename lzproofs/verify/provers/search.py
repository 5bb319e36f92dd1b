"""The search for a proof: depth first through the rules, a little further each round.

A round limits the depth, and also the goals that one choice of rule may fail on, so that a
hopeless choice cannot use up the time of those after it. A later round resumes where it was cut.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import tee
from math import inf

from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify import language as t
from lzproofs.verify.language.conventions import closed
from lzproofs.verify.provers.goal import Context, Goal, Reduction, Rule
from lzproofs.verify.provers.proof import Application, Attempt, Proof
from lzproofs.verify.provers.rules import all_rules
from lzproofs.verify.provers.rules.hints import with_hints
from lzproofs.verify.provers.samples import Samples
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.symbolic import Unsupported

DEPTHS = {0: (0,), 1: (0, 1, 2), 2: (0, 1, 2, 3, 4, 6)}
ROUNDS = ((0, inf), (1, 24), (1, 96), (2, 48), (2, 192), (3, 96))
"""The first rounds, as a depth and an allowance of goals. Those after them have no allowance."""
SHARES = (1, 2 / 3, 1 / 2)
"""The part of the allowance for an outermost choice, for one within it, and so on."""
MAX_NESTING = 40
BITS = 128

Proposal = tuple[str, Reduction, tuple[str, ...]]
"""A rule's name, its reduction, and the solver queries behind it."""


def prove(statement: t.Statement, *, seconds: float = 10.0, effort: int = 2) -> Attempt:
    """Try to prove the claim wherever it is defined and the hypotheses hold.

    That it is defined there, and that anything meets the hypotheses, is for the caller to show.
    Effort 0 uses the cheapest rules only, 1 a shallow search, and 2 everything.
    """
    from lzproofs.verify.exposition.outline import outline  # It builds on the provers.

    typed, statement = statement, closed(statement)
    session = session_for(statement, seconds)
    search = None
    with ctx.workprec(BITS), suppress(OutOfTime):
        facts = Facts.of(session, statement.hypotheses, statement.integers)
        search = Search(Goal(facts, statement.claim))
        if tree := search.run(statement.hints, DEPTHS[effort]):
            return Attempt(Proof(typed, tuple(tree.steps()), outline(tree)), tree=tree)
    if search is None:
        return Attempt(None, t.to_text(typed.claim))
    candidates, exhausted = tuple(search.context.candidates), cpu_time() < session.deadline
    return Attempt(None, search.open_goal(typed), candidates, exhausted=exhausted)


def session_for(statement: t.Statement, seconds: float) -> Session:
    """The statement's definitions must be closed."""
    definitions = {each.name: each for each in statement.definitions}
    return Session(cpu_time() + seconds, definitions, {s.name: s for s in statement.sequences})


@dataclass(frozen=True)
class Tree:
    goal: Goal
    rule: str
    reduction: Reduction
    queries: tuple[str, ...]
    subproofs: tuple["Tree", ...]

    def steps(self) -> Iterator[Application]:
        yield Application(self.rule, self.queries)
        for each in self.subproofs:
            yield from each.steps()


class Search:
    def __init__(self, root: Goal) -> None:
        self.root, self.rules, self.session = root, all_rules(), root.facts.session
        self.context, self.samples = Context(root, self._false), Samples(self.session)
        self.proved: dict[Goal, Tree] = {}
        self.failed: dict[Goal, float] = {}
        self.proposals: dict[tuple[Goal, Rule, int], Iterator[Proposal]] = {}
        self.plausible: set[Goal] = set()
        self.stuck, self.nesting = root, 0
        self.origins: dict[Goal, tuple[Goal, str, Reduction]] = {}  # of the goals worth showing
        self.allowance, self.limits, self.cuts = inf, [inf], 0

    def run(
        self, hints: tuple[t.Hint, ...], depths: tuple[int, ...], patient: bool = True
    ) -> Tree | None:
        """Hints are tried first in each round, but a useless one never blocks a proof.

        Unless it is `patient`, it stops after the rounds that have an allowance.
        """
        counters = (hint.content for hint in hints if hint.kind == "induction")
        self.context.counters = [each.name for each in counters if isinstance(each, t.Var)]
        limited = [each for each in ROUNDS if each[0] in depths]
        for depth, self.allowance in (*limited, *((each, inf) for each in depths * patient)):
            with suppress(Unsupported):
                for reduction in with_hints(self.root, hints) if depth else ():
                    self._note(self.root, "hints", reduction)
                    if subproofs := self._all(reduction.subgoals, depth, report=True):
                        return Tree(self.root, "hints", reduction, (), subproofs)
            if tree := self.solve(self.root, depth, report=not hints):
                return tree
        return None

    def open_goal(self, statement: t.Statement) -> str:
        from lzproofs.verify.exposition.subgoals import open_subgoal  # It builds on the provers.

        path = [(*self.origins[each], each) for each in self._ancestry() if each in self.origins]
        return open_subgoal(statement, self.root, reversed(path))

    def _ancestry(self) -> Iterator[Goal]:
        """From the goal at which the search is stuck, up to the root."""
        yield (goal := self.stuck)
        while goal in self.origins:
            yield (goal := self.origins[goal][0])

    def _note(self, goal: Goal, rule: str, reduction: Reduction) -> None:
        """Only the first way to a goal is kept, so that the ways form a tree."""
        for each in reduction.subgoals:
            if each != self.root:
                self.origins.setdefault(each, (goal, rule, reduction))

    def solve(self, goal: Goal, depth: int, report: bool = False) -> Tree | None:
        """With `report`, the goal is needed for the whole proof, so is worth showing if open."""
        if goal in self.proved:
            return self.proved[goal]
        if report and goal not in self._ancestry():  # A later round may not get as far.
            self.stuck = goal
        if self.failed.get(goal, -1) >= depth or self.nesting > MAX_NESTING or self._false(goal):
            return None
        before, cuts = self.failed.get(goal, -1), self.cuts
        self.failed[goal] = depth
        self.nesting += 1
        try:
            for rule, reduction, queries in self._reductions(goal, depth):
                needed = report and (reduction.final or rule == "induction")
                if needed:
                    self._note(goal, rule, reduction)
                subproofs = self._follow(reduction, depth, needed)
                if subproofs is not None:
                    self.proved[goal] = Tree(goal, rule, reduction, queries, subproofs)
                    return self.proved[goal]
                if reduction.final or self._is_cut():
                    break
                report = report and not needed
        finally:
            self.nesting -= 1
        if self.cuts > cuts:  # Not everything was tried.
            self.failed[goal] = before
        return None

    def _follow(self, reduction: Reduction, depth: int, report: bool) -> tuple[Tree, ...] | None:
        """A final reduction is no choice, so it takes whatever allowance is left."""
        level = len(self.limits) - 1
        if chosen := not reduction.final and level < len(SHARES):
            limit = self._setbacks() + self.allowance * SHARES[level]
            self.limits.append(min(limit, self.limits[-1]))
        trees = self._all(reduction.subgoals, depth - reduction.cost, report)
        if chosen:
            self.limits.pop()
        return trees

    def _setbacks(self) -> int:
        """The goals that were tried and are not proved."""
        return len(self.failed) - len(self.proved)

    def _is_cut(self) -> bool:
        cut = self._setbacks() > self.limits[-1]
        self.cuts += cut
        return cut

    def _reductions(self, goal: Goal, depth: int) -> Iterator[Proposal]:
        """Each rule's proposals are made once, as they are needed, and kept for later rounds."""
        for rule, deepest in self.rules:
            if rule.__name__ not in goal.spent:
                key = goal, rule, min(depth, deepest)
                kept = self.proposals.get(key) or self._propose(*key)
                self.proposals[key], fresh = tee(kept)
                yield from (each for each in fresh if each[1].cost <= depth)

    def _propose(self, goal: Goal, rule: Rule, depth: int) -> Iterator[Proposal]:
        self.session.seconds_left()
        self.session.used = used = list[str]()
        with suppress(Unsupported):
            for reduction in rule(goal, replace(self.context, depth=depth)):
                yield rule.__name__, reduction, tuple(dict.fromkeys(used))
                self.session.used = used

    def _all(self, goals: tuple[Goal, ...], depth: int, report: bool) -> tuple[Tree, ...] | None:
        if false := next(filter(self._false, goals), None):
            self.stuck = false if report else self.stuck
            return None
        trees = []
        for goal in goals:
            if not (tree := self.solve(goal, depth, report)):
                return None
            trees.append(tree)
        return tuple(trees)

    def _false(self, goal: Goal) -> bool:
        if goal in self.plausible or goal in self.failed:
            return self.failed.get(goal) == inf
        if goal.facts.evident(goal.claim) or (point := self.samples.refute(goal)) is None:
            self.plausible.add(goal)
            return False
        if goal == self.root:
            self.context.candidates.append(point)
        self.failed[goal] = inf
        return True
