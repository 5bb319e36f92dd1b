"""Goals, and the reductions that rules propose for them.

A goal says that its claim is true at every point where the hypotheses are defined and true and the
claim is defined. A rule that looks at other points must therefore show definedness there itself.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, cast

from lzproofs.verify import language as t
from lzproofs.verify.language import Expr, Formula, Node
from lzproofs.verify.language.tree import N
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import conditions

if TYPE_CHECKING:
    from lzproofs.verify.kernel.theorems import Theorem
    from lzproofs.verify.provers.derivation.links import Link


@dataclass(frozen=True)
class Goal:
    """`spent` names the rules that have been used on the way here and must not be used again."""

    facts: Facts
    claim: Formula
    simplified: bool = False
    spent: frozenset[str] = frozenset()

    @property
    def hypotheses(self) -> tuple[Formula, ...]:
        return self.facts.hypotheses

    @property
    def inequality(self) -> tuple[Expr, str]:
        """The claim as `gap >= 0` or `gap > 0`."""
        if not isinstance(self.claim, t.Compare) or self.claim.relation in ("==", "!="):
            raise Unsupported
        return al.gap(self.claim)

    @property
    def variables(self) -> list[str]:
        return sorted(t.free_variables(self.claim))

    def showing(self, claim: Formula) -> "Goal":
        return replace(self, claim=claim, simplified=False)

    def each_of(self, claims: Iterable[Formula]) -> tuple["Goal", ...]:
        """A subgoal for each side condition that isn't evident."""
        return tuple(self.showing(c) for c in dict.fromkeys(claims) if not self.facts.evident(c))

    def over(self, name: str, *bounds: Formula, integer: bool) -> "Goal":
        """With a new variable."""
        whole = self.facts.integers | {name} if integer else self.facts.integers - {name}
        return self.under((*self.hypotheses, *bounds), whole)

    def replacing(self, old: Expr, new: Expr) -> "Goal":
        """With an atom of the claim replaced by an equal expression."""
        return self.showing(replaced(al.cancel(self.claim), old, new))

    def given(self, *more: Formula) -> "Goal":
        return replace(self, facts=self.facts.given(*more), simplified=False)

    def under(self, hypotheses: Iterable[Formula], integers: Iterable[str] | None = None) -> "Goal":
        whole = self.facts.integers if integers is None else integers
        facts = Facts.of(self.facts.session, hypotheses, whole)
        return replace(self, facts=facts, simplified=False)

    def at(self, name: str, value: Expr) -> "Goal":
        """With a variable replaced everywhere by a value that it is known to have."""
        hypotheses = [t.substitute(each, {name: value}) for each in self.hypotheses]
        return self.under(hypotheses).showing(t.substitute(self.claim, {name: value}))

    def without(self, *rules: str) -> "Goal":
        return replace(self, spent=self.spent.union(rules))

    def fresh(self, name: str) -> str:
        return self.facts.fresh(name, self.claim)

    def simplify(self, node: Expr) -> Expr:
        return simplify(node, self.facts)


@dataclass(frozen=True)
class Reduction:
    """The goal follows from `subgoals`. `reason` has a `{}` for each of `mentions`.

    If it is `final`, the goal is no harder than the subgoals, so nothing else is worth trying.
    `cost` counts against the search's depth. `proof` makes the goal's theorem from those of the
    subgoals, once they are all proved; without one, the solver must see that it follows.
    """

    reason: str
    mentions: tuple[Node, ...] = ()
    subgoals: tuple[Goal, ...] = ()
    cost: int = 1
    final: bool = False
    proof: "Callable[[Link], Theorem] | None" = None


@dataclass
class Context:
    """What a rule may know beyond its goal.

    `refutes` is a quick test on samples, and `counters` are the user's choices for induction.
    """

    root: Goal
    refutes: Callable[[Goal], bool]
    depth: int = 0
    counters: list[str] = field(default_factory=list)
    candidates: list[dict[str, Fraction]] = field(default_factory=list)


Rule = Callable[[Goal, Context], Iterator[Reduction]]


def weight(goal: Goal, atom: Expr) -> tuple[Expr, Expr]:
    """The gap as weight*atom + rest."""
    parts = al.coefficients(goal.inequality[0], atom)
    if not parts or max(parts) != 1 or set(parts) - {0, 1}:
        raise Unsupported
    return parts[Fraction(1)], parts.get(Fraction(0), al.ZERO)


def bounded(goal: Goal, atom: Expr, bound: Expr, side: int) -> tuple[Goal, Goal]:
    """What remains to show if side*(atom - bound) >= 0."""
    factor, rest = weight(goal, atom)
    remaining = t.compare(factor * bound + rest, goal.inequality[1], 0)
    return goal.showing(t.compare(side * factor, ">=", 0)), goal.showing(remaining)


def defined(goal: Goal, *nodes: Node, known: Container[Node] = ()) -> tuple[Goal, ...]:
    """The subgoals that make the nodes defined under the goal's hypotheses."""
    needed = (each for node in nodes for each in conditions(node, goal.facts.integers, known))
    return goal.each_of(needed)


def sums(goal: Goal) -> list[t.Big]:
    """The sums among the atoms of a comparison."""
    if not isinstance(goal.claim, t.Compare):
        return []
    found = al.atoms(al.cancel(al.gap(goal.claim)[0]))
    return [atom for atom in found if isinstance(atom, t.Big) and atom.kind == "sum"]


def parts_of(node: Node, kind: type) -> list:
    """The distinct parts of one kind, outermost first, outside the terms of sums and products."""
    found = [node] if isinstance(node, kind) else []
    if not isinstance(node, t.ForAll):
        below = (node.low, node.high) if isinstance(node, t.Big) else t.children(node)
        found += [each for child in below for each in parts_of(child, kind)]
    return list(dict.fromkeys(found))


def replaced(node: N, old: Expr, new: Expr) -> N:
    """With a part replaced by an equal one, outside quantifiers and the terms of sums."""
    if node == old:
        return cast(N, new)
    if isinstance(node, t.Big | t.ForAll):
        return cast(N, node)
    return t.rebuild(node, lambda child: replaced(child, old, new))
