"""Handing a goal to the scalar provers, with its opaque terms as variables."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined, implies
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula, N
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import certify
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.search import Search
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.structured import solving
from lzproofs.verify.provers.structured.knowledge import Run
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    heads,
    is_opaque,
    monomials,
    normal,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.tracing import trace

SECONDS = (0, 0.7, 1.5, 4.0)
DEPTHS = ((), (0, 1), (0, 1, 2), (0, 1, 2, 3))
CHOICES = (0, 1, 4, 8)
PLAIN = frozenset(
    {
        "+",
        "-",
        "*",
        "/",
        "^",
        "neg",
        "Compare",
        "sum",
        "prod",
        "pi",
        "E",
        "If",
        "oo",
        "And",
        "Or",
        "Not",
        *t.FUNCTIONS,
    }
)
POLYNOMIAL = frozenset({"+", "-", "*", "neg", "Compare", "And", "Or", "Not", "abs", "min", "max"})


def at_once(question: Question) -> Theorem | None:
    """Where the goal has a logarithm or the like, and something is known of each of its sums."""
    goal, known = question.goal, question.known
    stated = {
        x for each in known.clauses if not each.variables for x in question.holes(each.conclusion)
    }
    sums = {each for each in question.holes(goal) if isinstance(each, t.Big)}
    elementary = heads(_scalar(solving.expanded(known, goal))) & {"log", "exp", "sqrt"}
    return by_scalar_provers(question) if elementary and sums <= stated else None


def by_scalar_provers(question: Question) -> Theorem | None:
    known, depth = question.known, question.depth
    goal = _scalar(solving.expanded(known, question.goal))
    if not question.is_new("scalar provers"):
        return None
    for leads in list(_choices(question, goal))[: CHOICES[depth]]:
        facts = [theorem for each in leads if (theorem := question.prove(each))]
        views = [_scalar(solving.expanded(known, each.conclusion)) for each in facts]
        if depth == 1 and heads(t.And((goal, *views))) <= POLYNOMIAL:
            continue
        with suppress(Refused), known.run.within(SECONDS[depth]):
            trace(known, "scalar", implies(views, goal))
            general = proved(known.run, views, goal, DEPTHS[depth])
            return solving.concluded(
                known, question.goal, facts, partial(lambda x: x, general), depth
            )
    return None


def _scalar(node: N) -> N:
    """A sum of elementary terms is left for the provers to see."""
    if heads(node) <= PLAIN:
        return node
    return solving.hole(node) if is_opaque(node) else t.rebuild(node, _scalar)  # type: ignore[arg-type, return-value]


def _choices(question: Question, goal: Formula) -> Iterator[list[Lead]]:
    """The leads on the goal's terms alone; with those of what is known; or of one more lead."""
    views = {x: _scalar(solving.expanded(question.known, x.formula)) for x in question.usable()}
    holes = {
        x: frozenset(n for n in t.free_variables(view) if n[0] == "□") for x, view in views.items()
    }
    own = frozenset(name for name in t.free_variables(goal) if name[0] == "□")
    stated = [x for x in views if x.formula in question.known.stated or x in question.known.leads]
    reach = own
    for _ in range(2):
        reach = reach.union(*(holes[x] for x in stated if holes[x] & reach))
    linked = sorted(
        {own | each for each in holes.values() if each & own}, key=lambda x: (len(x), sorted(x))
    )
    # A lead that bounds a term of the goal by others is more use than one that only mentions it.
    telling = [x for x in stated if _is_about(views[x], own)]
    told = own.union(
        *(holes[x] for x in (*telling, *(x for x in views if _defines(views[x], own))))
    )
    for allowed in dict.fromkeys([told, reach, own, *linked]):
        chosen = [x for x in views if holes[x] <= allowed]
        names, size = set(t.free_variables(goal)), 0
        while size < len(names):
            size = len(names)
            names.update(*(n for x in chosen if (n := t.free_variables(views[x])) & names))
        yield [x for x in chosen if t.free_variables(views[x]) & names]


def _is_about(view: Formula, names: frozenset[str]) -> bool:
    """Whether one of these variables stands outside every logarithm, root and the like."""
    if isinstance(view, t.Compare):
        return any(
            t.Var(x) in factors for _, factors in monomials(normal(gap_of(view))) for x in names
        )
    return not names.isdisjoint(t.free_variables(view))


def _defines(view: Formula, names: frozenset[str]) -> bool:
    return (
        isinstance(view, t.Compare)
        and view.relation == "=="
        and getattr(view.left, "name", "") in names
    )


def proved(run: Run, premises: list[Formula], goal: Formula, depths: tuple[int, ...]) -> Theorem:
    """`premises imply goal`, where the goal is defined."""
    given = tuple(dict.fromkeys(t.conjuncts(t.And((*premises, defined(goal))))))
    for each in given:  # An opaque term that has a value is replaced by it.
        match each:
            case t.Compare("==", t.Var(name), value) if name[
                0
            ] == "□" and name not in t.free_variables(value):
                return _with_value(run, given, each, goal, depths)
    scope = Scope.empty(Session(run.deadline)).given(*given)
    if not (tree := Search(Goal(scope.facts, goal)).run((), depths, patient=False)):
        raise Refused("the scalar provers found no proof")
    return infer.given(scope.use(certify(tree)), given)


def _with_value(
    run: Run,
    given: tuple[Formula, ...],
    equation: t.Compare,
    goal: Formula,
    depths: tuple[int, ...],
) -> Theorem:
    name, value = cast(t.Var, equation.left).name, equation.right
    others, same = [each for each in given if each != equation], logic.assume(equation)
    moved = [t.substitute(each, {name: value}) for each in others]
    there = proved(run, moved, t.substitute(goal, {name: value}), depths)
    steps = [there, infer.linear(defined(value), same), infer.flipped(same)]
    steps.append(logic.replace(implies(others, goal), name, value, equation.left))
    found = infer.given(infer.tautology(implies(others, goal), *steps), [equation])
    return infer.tautology(implies(given, goal), found)
