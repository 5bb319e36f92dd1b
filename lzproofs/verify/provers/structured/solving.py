"""Closing a goal by arithmetic on normal forms.

The solver sees the goal and the leads with their opaque terms as variables, and says which leads
it needs. Only those are proved. The scalar fact that remains is proved once, for any values.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import combinations
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import defined, implies, memoized, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N
from lzproofs.verify.provers.derivation import atoms
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.normal_forms import is_opaque, normal
from lzproofs.verify.theories.expansion import expand

LINEAR, POLYNOMIAL, TRANSCENDENTAL = range(3)
"""A whole product is one unknown; only opaque terms are; and lemmas on exp and log are added."""
PIECEWISE = ("+", "-", "neg", "abs", "min", "max", "floor", "ceil")
MAX_PAIRS = 40

_holes: dict[Expr, t.Var] = {}
_filled: dict[str, Expr] = {}


class Unexpandable(Refused):
    """A formula's normal form needs something that was not shown. It is now left as it is."""


def hole(term: Expr) -> t.Var:
    if (key := standard(term)) not in _holes:
        _holes[key] = t.Var(f"□{len(_holes)}")
        _filled[_holes[key].name] = term
    return _holes[key]


@memoized
def abstracted(node: N, level: int) -> N:
    """With variables in place of the terms that the solver is not to look into."""
    match node:
        case t.ForAll() | t.Var() | t.Num():
            return node
        case t.Op("*", (t.Num(), _)) | t.Op("/", (_, t.Num())):
            pass
        case t.Op(name) if level == LINEAR and name not in PIECEWISE:
            return cast(N, hole(node))
        case Expr() if is_opaque(node):
            return cast(N, hole(node))
    return t.rebuild(node, lambda child: abstracted(child, level))


def expanded(known: Knowledge, formula: Formula) -> Formula:
    return formula if formula in known.run.unexpandable else normal(formula, known.opened)


def function_lemmas(views: Iterable[Formula], goal: Formula, level: int) -> list[Theorem]:
    """The scalar library's facts on the functions that occur, and on pairs of them."""
    own = atoms.atoms_of(goal)
    present = list(dict.fromkeys((*own, *atoms.atoms_of(t.And(tuple(views))))))
    found = [each for atom in present for each in atoms.of_atom(atom, level)]
    for pair in list(combinations(present, 2))[:MAX_PAIRS]:
        found += atoms.of_pair(*pair, level)
    return list(dict.fromkeys(map(infer.unconditional, found)))


def by_solver(premises: list[Formula], goal: Formula, level: int, *lemmas: Theorem) -> Theorem:
    """`premises imply goal`, where the goal is defined."""
    formula = implies([defined(goal), *premises], goal)
    if level == LINEAR:
        sorts = [each for each in premises if each == whole(getattr(each, "left", t.PI))]
        with suppress(Refused), infer.spending(resources=100_000):
            found = deduce(tuple(map(logic.assume, sorts)), formula, "linear", 0)
            return tautology(formula, infer.given(found, sorts))
    given = tuple(map(logic.assume, t.conjuncts(t.And((defined(goal), *premises)))))
    for method, resources, seed in (
        ("real", 60_000, 0),
        ("integer", 600_000, 0),
        ("real", 600_000, 1),
    ):
        with suppress(Refused), infer.spending(resources=resources, seconds=1.0):
            found = deduce((*given, *lemmas), goal, method, seed)
            return tautology(formula, infer.given(found, [each.conclusion for each in given]))
    raise Refused("the solver did not confirm its own answer")


def concluded(
    known: Knowledge,
    goal: Formula,
    facts: Iterable[Theorem],
    general: Callable[[], Theorem],
    depth: int,
) -> Theorem:
    """The goal, from theorems and from a general implication between their views and its own."""
    steps: list[Theorem] = []
    for formula, theorem in (*((each.conclusion, each) for each in facts), (goal, None)):
        if defined(formula) != t.TRUE:
            steps.append(
                known.posed(theorem, depth) if theorem else known.search(defined(goal), depth)
            )
        steps += [theorem] if theorem else []
        if expanded(known, formula) != formula:
            steps += _expansion(known, formula, depth)
    plain = [expanded(known, each.conclusion) for each in facts]
    posed = defined(t.And((*plain, expanded(known, goal))))
    return instantiated(known, goal, general(), steps, (*plain, posed))


def instantiated(
    known: Knowledge,
    goal: Formula,
    general: Theorem,
    steps: list[Theorem],
    implied: Iterable[Formula] = (),
) -> Theorem:
    """The goal, by logic from the steps and from the implication with its holes filled."""
    names = sorted(t.free_variables(general.conclusion) & _filled.keys())
    theorem = logic.instance(general, tuple((name, _filled[name]) for name in names), ())
    have = set(map(standard, t.conjuncts(t.And((*implied, *(x.conclusion for x in steps))))))
    wanted = t.conjuncts(getattr(theorem.conclusion, "premise", t.TRUE))
    missing = [x for x in (*infer.ordered(theorem.assumptions), *wanted) if standard(x) not in have]
    return tautology(goal, infer.unconditional(theorem), *steps, *map(known.show, missing))


def _expansion(known: Knowledge, formula: Formula, depth: int) -> list[Theorem]:
    step = expand(formula, known.opened)
    premise = step.conclusion.premise if isinstance(step.conclusion, t.Implies) else t.TRUE
    own = t.conjuncts(defined(formula))
    try:
        return [step, *(known.show(x, depth) for x in t.conjuncts(premise) if x not in own)]
    except Refused as cause:
        known.run.unexpandable.add(formula)
        raise Unexpandable(f"for a normal form, {cause}") from None
