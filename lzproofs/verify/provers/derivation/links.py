"""From the search's tree of reductions to a theorem.

A goal's theorem has its claim as the conclusion. It may assume the goal's hypotheses, that its
integer variables are whole, and that its claim is defined. A `Link` makes it from those of the
subgoals. A rule says how by `Reduction.proof`, unless the solver can see that for itself.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, SEARCH, SOLVER, Scope, is_sort
from lzproofs.verify.provers.goal import Goal, weight

if TYPE_CHECKING:
    from lzproofs.verify.provers.search import Tree

MAX_SEARCHES = 2  # within one another, for side conditions
SIDE_DEPTHS = (0, 1, 2)


def certify(tree: "Tree") -> Theorem:
    """The theorem of the tree's goal. Raises `Refused`, and names the rule, if there is none."""
    goal, theorems = tree.goal, tree.goal.facts.session.theorems
    if goal not in theorems:
        link = Link(goal, [(each.goal, certify(each)) for each in tree.subproofs])
        try:
            theorem = (tree.reduction.proof or Link.conclude)(link)
            if theorem.conclusion != goal.claim or link.scope.foreign(theorem):
                theorem = link.scope.show(goal.claim, link.scope.use(theorem), effort=SOLVER)
        except Refused as error:
            raise Refused(f"{tree.rule}, for {to_text(goal.claim)}: {error}") from error
        theorems[goal] = theorem
    return theorems[goal]


def lemmas_of(tree: "Tree") -> list[Theorem]:
    """The hints' lemmas. They don't assume that the claim is defined, so they may help show it."""
    from lzproofs.verify.provers.rules.hints import Hinted

    if not isinstance(proof := tree.reduction.proof, Hinted):
        return []
    return proof.lemmas(Link(tree.goal, [(each.goal, certify(each)) for each in tree.subproofs]))


def by_search(scope: Scope, formula: Formula) -> Theorem:
    """A side condition that needs the provers."""
    from lzproofs.verify.provers.search import Search

    session = scope.session
    if session.searches >= MAX_SEARCHES or is_sort(formula):
        raise Refused("the provers are not asked")
    session.searches += 1
    try:
        posed = scope.show(defined(formula))
        if not (tree := Search(Goal(scope.facts, formula)).run((), SIDE_DEPTHS, patient=False)):
            raise Refused("the provers found no proof")
        return scope.knowing(posed).use(certify(tree))
    finally:
        session.searches -= 1


def scope_of(goal: Goal) -> Scope:
    """What a goal's theorem may assume."""
    names = goal.facts.integers
    sorts = (whole(t.Var(name)) for name in sorted(names) if not name.endswith("()"))
    parts = t.conjuncts(t.And((*sorts, *goal.hypotheses, defined(goal.claim))))
    return Scope(goal.facts, tuple(map(logic.assume, dict.fromkeys(parts))), frozenset(parts))


class Link:
    """A goal, its scope, and the theorem of each subgoal, in order."""

    def __init__(self, goal: Goal, proofs: list[tuple[Goal, Theorem]]) -> None:
        self.goal, self.claim, self.proofs = goal, goal.claim, dict(proofs)
        self.theorems = [theorem for _, theorem in proofs]
        self.scope = scope_of(goal)

    def conclude(self, *using: Theorem) -> Theorem:
        """The claim, from the subgoals and any further theorems."""
        found = self.subgoals(self.scope.knowing(*using))
        return self.scope.show(self.claim, *using, *found, effort=SOLVER)

    @cached_property
    def informed(self) -> Scope:
        """The scope, knowing the subgoals."""
        return self.scope.knowing(*self.subgoals(self.scope))

    def subgoals(self, scope: Scope, goals: Iterable[Goal] | None = None) -> list[Theorem]:
        """Each as a fact: for all its new variables, its new hypotheses imply its claim.

        One may be what makes another defined, so those left conditional are tried again.
        """
        found: dict[Goal, Theorem] = {}
        pending = list(self.proofs if goals is None else goals)
        for effort in (QUICK, QUICK, SEARCH):
            for goal in list(pending):
                others = (theorem for other, theorem in found.items() if other != goal)
                found[goal], settled = self._as_fact(scope.knowing(*others), goal, effort)
                if settled:
                    pending.remove(goal)
        return list(found.values())

    def _as_fact(self, scope: Scope, goal: Goal, effort: int) -> tuple[Theorem, bool]:
        theorem = self.proofs[goal]
        names = t.free_variables(t.And((goal.claim, *theorem.assumptions))) - scope.variables
        names -= t.free_variables(self.claim)
        new = tuple(t.Variable(name, name in goal.facts.integers) for name in sorted(names))
        given = [each for each in goal.hypotheses if each in scope.foreign(theorem)]
        given += [h for h in goal.hypotheses if t.free_variables(h) & names and h not in given]
        inside = scope.over(*new).given(*given)
        foreign = infer.ordered(inside.foreign(theorem))
        theorem = infer.cut(theorem, [s for each in foreign for s in inside.attempt(each, effort)])
        left = infer.ordered(inside.foreign(theorem))
        theorem = infer.given(theorem, [*given, *left])
        return (logic.generalise(theorem, new) if new else theorem), not left

    def at_value(self, scope: Scope, name: str, value: Expr, theorem: Theorem) -> Theorem:
        """The claim, from the theorem of `goal.at(name, value)`, where the variable has it."""
        equation = scope.show(t.compare(t.Var(name), "==", value))
        there = scope.substituting(equation).use(theorem)
        return infer.substituted(there, self.claim, {name: infer.flipped(equation)})

    def bounded(self, scope: Scope, atom: Expr, bound: Expr, estimate: Theorem) -> Theorem:
        """The claim, from the subgoals of `goal.bounded` and the estimate of the atom."""
        assert isinstance(estimate.conclusion, t.Compare)
        factor, rest = weight(self.goal, atom)
        gap, relation = self.goal.inequality
        side = 1 if estimate.conclusion.relation[0] == ">" else -1
        scope = scope.knowing(estimate, scope.normal(gap))
        sign = scope.show(t.compare(side * factor, ">=", 0))
        remaining = scope.show(t.compare(factor * bound + rest, relation, 0))
        parts = [each for each in (factor, rest, atom, bound) if not isinstance(each, t.Num)]
        linear = t.compare(factor * atom + rest, relation, 0)
        return scope.show(self.claim, scope.abstractly(linear, [estimate, sign, remaining], *parts))
