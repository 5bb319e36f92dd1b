"""Evidence for what the search finds evident: signs by form, and enclosures on a box."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from flint import arb

from lzproofs.verify.kernel import numerics
from lzproofs.verify.kernel.functions import FUNCTIONS
from lzproofs.verify.kernel.intervals import ALLOWED, LINE, Interval, enclose
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare
from lzproofs.verify.provers.derivation import atoms, leaves
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly

RELATIONS = {frozenset(signs): relation for relation, signs in ALLOWED.items()}


def by_signs(scope: Scope, formula: Formula, effort: int) -> Theorem:
    """A comparison that `Facts.evident` accepts."""
    if not isinstance(formula, t.Compare):
        raise Refused("it is no comparison")
    scope = scope.knowing(posed := scope.show(defined(formula), effort=effort))
    gap = formula.left if formula.right == al.ZERO else formula.left - formula.right
    if not scope.facts.signs(gap) <= ALLOWED[formula.relation]:
        scope = scope.knowing(normal := scope.normal(gap))
        gap = infer.sides(normal)[1]
        scope = scope.knowing(scope.show(defined(gap), normal, effort=effort))
    return infer.linear(formula, posed, *_sign(scope, gap, {}))


def _sign(scope: Scope, node: Expr, done: dict[Expr, list[Theorem]]) -> list[Theorem]:
    """The theorem that gives the signs that the search allows the node, unless it allows all."""
    if node in done or not (relation := RELATIONS.get(scope.facts.signs(node))):
        return done.get(node, [])
    goal, parts = compare(node, relation, 0), list[Theorem]()
    for more in (list, lambda: _by_form(scope, node, done), lambda: _by_box(scope, node)):
        with suppress(Refused):
            parts += more()
            done[node] = [leaves.at_once(scope, goal, tuple(parts))]
            return done[node]
    raise Refused("a sign was not shown")


def _by_form(scope: Scope, node: Expr, done: dict[Expr, list[Theorem]]) -> list[Theorem]:
    if not isinstance(node, Op) or not (relation := RELATIONS.get(scope.facts.by_form(node))):
        raise Refused("its form says nothing")
    moving = [each for each in dict.fromkeys(node.args) if not isinstance(each, t.Num)]
    using = [theorem for each in moving for theorem in _sign(scope, each, done)]
    using.append(scope.show(t.all_of(FUNCTIONS[node.name].domain(*node.args))))
    goal = compare(node, relation, 0)
    if all(isinstance(each, t.Var) for each in moving):  # It is as abstract as can be.
        raise Refused("the solver does as well")
    return [scope.abstractly(goal, using, *moving)]


def _by_box(scope: Scope, node: Expr) -> list[Theorem]:
    bounds = box_bounds(scope, t.free_variables(node))
    if not (relation := RELATIONS.get(enclose(node, _box(bounds)).signs())):
        raise Refused("the intervals say nothing")
    return [scope.detach(on_box(bounds, compare(node, relation, 0)), *bounds)]


def on_box(bounds: list[Theorem], formula: t.Compare) -> Theorem:
    """That the bounds, and the formula's being defined, imply it."""
    return numerics.enclose(tuple(each.conclusion for each in bounds), formula)


def box_bounds(scope: Scope, names: Iterable[str]) -> list[Theorem]:
    """Theorems `x >= number` and `x <= number`, about as tight as the search's box."""
    found: list[Theorem] = []
    for name in sorted(names):
        span = scope.facts.box.get(name, LINE)
        for end, relation, rounding in ((span.low, ">=", floor), (span.high, "<=", ceil)):
            for value in _short(end, rounding) if end.is_finite() and abs(end) < 1e300 else ():
                with suppress(Refused):
                    found.append(_bound(scope, compare(t.Var(name), relation, value)))
                    break
    return found


def _bound(scope: Scope, formula: Formula) -> Theorem:
    """Not by `show`, which would ask for the box again."""
    if formula not in scope.shown:
        try:
            scope.shown[formula] = leaves.at_once(scope, formula, ())
        except Refused:
            problem = atoms.Question(scope, formula, (), plain=True)
            scope.shown[formula] = leaves.by_solver(problem, 0, "real", 100_000, 0)
    return scope.shown[formula]


def _short(end: arb, rounding: Callable[[Fraction], int]) -> list[Fraction]:
    """The fraction that the end was rounded from, if there is a short one, or else a decimal."""
    value = exactly(end)
    near = value.limit_denominator(10**15)
    rough = Fraction(rounding(value * 10**15), 10**15)
    return [near, rough] if abs(near - value) <= abs(value) / 10**36 else [rough]


def _box(bounds: list[Theorem]) -> dict[str, Interval]:
    return numerics.box_of(each.conclusion for each in bounds)


def range_of(scope: Scope, atom: Expr) -> list[Theorem]:
    """Numerical bounds on an atom, wherever it is defined."""
    names = t.free_variables(atom)
    if isinstance(atom, t.Big | t.Call) or atom == t.UNDEFINED:
        return []
    bounds = box_bounds(scope, names)
    span, grid = enclose(atom, _box(bounds)), 256 if names else 10**20
    found = [
        on_box(bounds, compare(atom, relation, Fraction(rounded(exactly(end) * grid), grid)))
        for end, relation, rounded in ((span.low, ">=", floor), (span.high, "<=", ceil))
        if end.is_finite() and abs(end) < 1e30
    ]
    return [*found, *bounds] if found else []
