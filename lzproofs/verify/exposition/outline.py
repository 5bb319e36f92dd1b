"""The steps of a proof that are worth showing.

Rewriting is merged with the step that follows it, so a line states its goal as it was before the
provers put it in normal form. The base and the step of an induction are instances of that goal.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.theorems import Theorem, extent
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Node
from lzproofs.verify.provers.symbolic.algebra import gap

if TYPE_CHECKING:
    from lzproofs.verify.provers.goal import Goal, Reduction
    from lzproofs.verify.provers.search import Tree

MAX_LINES, MAX_BRANCHES = 40, 8
SMALL = 5  # nodes in a side condition, such as `q - 1 < 0`
SILENT = ("by rewriting", "that is", "by assuming the premise")
VERBATIM = ("connectives", "sides", "hints")  # the rules whose subgoals are in the user's words
REST = "The certificate has the {}."

Values = tuple[tuple[str, Expr], ...]


@dataclass(frozen=True)
class Sequent:
    """What a goal says, for when the kernel has made no theorem of it."""

    assumptions: frozenset[Formula]
    conclusion: Formula


@dataclass(frozen=True)
class Phrase:
    """Words, with a `{}` for each of `mentions`."""

    words: str = ""
    mentions: tuple[Node, ...] = ()


@dataclass(frozen=True)
class ProofLine:
    """It reads `lead: statement, reason`, and the deeper lines that follow justify it.

    The statement, if any, is the theorem's conclusion, with each of `values` put in in turn.
    """

    depth: int
    reason: Phrase
    lead: Phrase = Phrase()
    theorem: Theorem | Sequent | None = None
    values: Values = ()


@dataclass(frozen=True)
class View:
    """How a goal is stated: as an instance of another, which may be the user's `own` words."""

    goal: "Goal"
    values: Values = ()
    own: bool = False


def sequent_of(goal: "Goal") -> Sequent:
    return Sequent(frozenset(goal.hypotheses), goal.claim)


def instance(formula: Formula, values: Values) -> Formula:
    for name, value in values:
        formula = t.substitute(formula, {name: value})
    return formula


def outline(
    tree: "Tree", theorem_of: Callable[["Goal"], Theorem | Sequent | None] = sequent_of
) -> tuple[ProofLine, ...]:
    """A goal with no theorem was not needed after all, and is left out."""

    def lines(tree: "Tree", view: View, lead: Phrase, depth: int, new: bool) -> Iterator[ProofLine]:
        last = _after_rewriting(tree)
        if not view.own and _size(last.goal) < _size(view.goal) and _varies(last.goal.claim):
            view, new = View(last.goal), True
        stated = theorem_of(view.goal) if new else None
        yield ProofLine(depth, _reason(tree, last), lead, stated, view.values if stated else ())
        shown = [each for each in _worth_showing(last) if theorem_of(each.goal)]
        for each in shown[:MAX_BRANCHES]:
            below, opening = descend(view, last.goal, last.rule, last.reduction, each.goal)
            yield from lines(each, below, opening, depth + 1, below != view)
        if more := len(shown[MAX_BRANCHES:]):
            yield ProofLine(depth + 1, Phrase(REST.format(f"other {more}" if more > 1 else "last")))

    return capped(list(lines(tree, View(tree.goal, own=True), Phrase(), 0, True)))


def descend(
    view: View, goal: "Goal", rule: str, reduction: "Reduction", subgoal: "Goal"
) -> tuple[View, Phrase]:
    """How to state a subgoal, and the words that introduce it."""
    if rule == "induction":
        name, value, least = induction_case(goal, reduction, subgoal)
        below, n = replace(view, values=(*view.values, (name, value))), t.Var(name)
        if least is None:
            return below, Phrase("Base case {}", (t.compare(n, "==", value),))
        return below, Phrase("Inductive step, for {}", (t.compare(n, ">=", least),))
    new = tuple(each for each in subgoal.hypotheses if each not in goal.hypotheses)
    if rule == "hints":  # Each lemma is given to those after it, which goes without saying.
        lemmas = {part for each in reduction.subgoals for part in t.conjuncts(each.claim)}
        new = tuple(each for each in new if each not in lemmas and type(each) is not t.ForAll)
    new = tuple(each for each in new if _varies(each) and _strictly(each) not in new)
    same = subgoal.claim == goal.claim
    words = f"{'If' if same else 'Given'} {', '.join(['{}'] * len(new))}" if new else ""
    return view if same else View(subgoal, own=view.own and rule in VERBATIM), Phrase(words, new)


def induction_case(
    goal: "Goal", reduction: "Reduction", subgoal: "Goal"
) -> tuple[str, Expr, Expr | None]:
    """The variable, its value in the subgoal, and in the step the least value that is assumed."""
    n, start = reduction.mentions
    assert isinstance(n, t.Var) and isinstance(start, Expr)
    *bases, step = reduction.subgoals
    if subgoal != step:
        return n.name, cancel(start + bases.index(subgoal)), None
    widths = range(1, len(bases) + 1)
    width = next(k for k in widths if t.substitute(goal.claim, {n.name: n + k}) == step.claim)
    return n.name, n + width, cancel(start + (len(bases) - width))


def is_silent(rule: str, reduction: "Reduction") -> bool:
    return rule == "equations" or reduction.reason in SILENT


def _after_rewriting(tree: "Tree") -> "Tree":
    while is_silent(tree.rule, tree.reduction) and len(tree.subproofs) == 1:
        (tree,) = tree.subproofs
    return tree


def _reason(first: "Tree", last: "Tree") -> Phrase:
    """Rewriting is named only where it did the work, as when it closed a sum."""
    words = last.reduction.reason
    if last.rule == "signs" and first is not last:
        words = "by simplifying"
    elif (
        not last.subproofs and words.startswith("by ") and _opaque(first.goal) != _opaque(last.goal)
    ):
        words = f"by simplifying, then {words}"
    mentions, before, after = last.reduction.mentions, first.goal.claim, last.goal.claim
    rewritten = first.rule == "rewriting" and any(each is last for each in first.subproofs)
    if rewritten and isinstance(before, t.Compare) and isinstance(after, t.Compare):
        shorter = min(gap(before)[0], gap(after)[0], key=extent)  # The two are equal.
        mentions = tuple(shorter if each == gap(after)[0] else each for each in mentions)
    return Phrase(words, mentions)


def _worth_showing(tree: "Tree") -> list["Tree"]:
    """Small side conditions are left out, and so are evident ones unless nothing else is left."""
    branches = list({each.goal: each for each in tree.subproofs}.values())
    if tree.rule in ("induction", *VERBATIM):
        return branches
    cases = [each for each in branches if each.goal.claim == tree.goal.claim]
    large = [each for each in branches if _size(each.goal) > SMALL or not _is_leaf(each)]
    hard = [each for each in large if _after_rewriting(each).rule != "signs"]
    return [each for each in branches if each in cases or each in (hard or large[-2:])]


def _is_leaf(tree: "Tree") -> bool:
    return not _after_rewriting(tree).subproofs


def _strictly(formula: Formula) -> Formula | None:
    if isinstance(formula, t.Compare) and formula.relation in ("<=", ">="):
        return replace(formula, relation=formula.relation[0])
    return None


def capped(lines: list[ProofLine]) -> tuple[ProofLine, ...]:
    """The deepest levels go first."""
    if len(lines) <= MAX_LINES:
        return tuple(lines)
    cut = sorted(each.depth for each in lines)[MAX_LINES - 1]
    return (
        *(each for each in lines if each.depth < cut),
        ProofLine(0, Phrase(REST.format("details"))),
    )


def _opaque(goal: "Goal") -> set[Node]:
    return {each for each in t.walk(goal.claim) if isinstance(each, t.Big | t.Call)}


def _varies(formula: Formula) -> bool:
    parts = t.walk(formula)
    return bool(t.free_variables(formula)) or any(isinstance(each, t.Call) for each in parts)


def _size(goal: "Goal") -> int:
    return extent(goal.claim)[0]
