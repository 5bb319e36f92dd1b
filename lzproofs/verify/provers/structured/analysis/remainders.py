"""What is left of a goal once analysis has done its part goes to the other provers."""

from contextlib import suppress

from lzproofs.verify.kernel.terms import defined, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation import leaves
from lzproofs.verify.provers.derivation.links import certify
from lzproofs.verify.provers.derivation.scope import QUICK, Scope, is_sort
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.search import Search
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import functions, goals
from lzproofs.verify.provers.structured.analysis.entry import BUSY
from lzproofs.verify.provers.structured.knowledge import FAR, NEAR, Knowledge, Run
from lzproofs.verify.provers.symbolic import algebra as al

DEPTHS = (0, 1, 2, 3)


def by_engine(scope: Scope, formula: Formula, depth: int = FAR) -> Theorem:
    """For arrays, maxima and long sums."""
    session = scope.session
    run: Run = session.theorems.setdefault(
        "run", Run(session.deadline, {f.name: f for f in session.functions})
    )
    domains = (each for found in session.domains.values() for each in found)
    known = Knowledge(run, scope.assumed | session.background).knowing(*domains, *scope.theorems)
    before = run.deadline
    try:
        with goals.leaf(scope, 4):
            run.deadline = session.deadline
            known = known.but(fixed=scope.fixed, tried=frozenset({BUSY}))
            return infer.tautology(formula, known.search(standard(formula), depth))
    finally:
        run.deadline = before


def has_arrays(node: t.Node) -> bool:
    parts = (each for each in t.walk(node) if isinstance(each, t.Apply | t.Binder))
    return any(getattr(each, "kind", "") not in goals.KINDS for each in parts)


def by_neighbours(scope: Scope, formula: Formula) -> Theorem:
    """Sums that differ by a few terms are written as one."""

    def sums(node: t.Node) -> set[t.Node]:
        return {standard(each) for each in t.walk(node) if isinstance(each, t.Big)}

    if not isinstance(formula, t.Compare) or len(sums(gap := formula.left - formula.right)) < 2:
        raise Refused("it has no two sums")
    require(len(sums(simplify(gap, scope.facts))) < len(sums(al.cancel(gap))), "they stay apart")
    same = scope.knowing(goals.show(scope, defined(gap))).simplified(gap)
    found = goals.show(scope, t.compare(infer.sides(same)[1], formula.relation, 0), same)
    return infer.linear(formula, goals.rewritten(found, infer.flipped(same), left=True))


def _by_factors(scope: Scope, formula: Formula) -> Theorem:
    """Squares and positive factors are dropped, if that loses a variable or a square divisor."""
    if not (isinstance(formula, t.Compare) and formula.relation in ("<=", ">=")):
        raise Refused("it is no weak inequality")
    number, factors = al.factors(gap := al.gap(formula)[0])
    odd = [each for each, power in factors if power % 2]
    positive = [each for each in odd if scope.facts.evident(t.compare(each, ">", 0))]
    core = al.assemble(number, ((each, 1) for each in odd if each not in positive))
    squared = has_arrays(gap) and any(power < 0 and power % 2 == 0 for _, power in factors)
    require(
        squared or t.free_variables(core) < t.free_variables(al.cancel(gap)), "it is no simpler"
    )
    signs = (goals.show(scope, t.compare(each, ">", 0)) for each in positive)
    return goals.linear(scope, formula, goals.show(scope, t.compare(core, ">=", 0)), *signs)


def scalar(scope: Scope, formula: Formula) -> Theorem:
    if has_arrays(formula):
        with suppress(Refused):
            return _by_factors(scope, formula)
        return by_engine(scope, formula)
    scope = functions.unquantified(scope)
    with suppress(Refused):
        return leaves.at_once(scope, formula, ())
    if isinstance(formula, t.And):
        return infer.tautology(
            formula, *(goals.show(scope, each) for each in dict.fromkeys(formula.parts))
        )
    if isinstance(formula, t.ForAll):
        return scope.for_all(formula, goals.show)
    match formula:
        case t.Compare("!=", t.Op("*" | "/" | "^" | "neg" as name, parts), t.Num(0)):
            parts = (
                parts[:1] if name == "^" and isinstance(parts[1], t.Num) else parts * (name != "^")
            )
            with suppress(Refused):
                found = [goals.show(scope, t.compare(each, "!=", 0)) for each in parts]
                return infer.linear(formula, *found)
    if not (scope.facts.evident(formula) or goals.plausible(scope, formula)):
        raise Refused(f"could not show {to_text(formula)}")
    with suppress(Refused):
        return by_neighbours(scope, formula)
    with suppress(Refused):
        return scope.show(formula, effort=QUICK)
    if isinstance(formula, t.Compare) and formula.relation == "!=":
        for side in (t.Compare(each, formula.left, formula.right) for each in "><"):
            with suppress(Refused):
                return infer.linear(formula, goals.likely(scope, side))
    if isinstance(formula, t.Not) and isinstance(formula.part, t.Compare):
        return infer.linear(formula, scalar(scope, t.negate(formula.part)))
    if is_sort(formula) or not isinstance(formula, t.Compare):
        with goals.leaf(scope):
            return scope.show(formula)
    scope = scope.knowing(goals.show(scope, defined(formula)))
    if formula.relation == "==":
        with suppress(Refused):
            return infer.linear(formula, scope.simplified(formula.left - formula.right))
    if any(isinstance(each, t.Big) and each.high != t.INFINITY for each in t.walk(formula)):
        with suppress(Refused):
            return by_engine(scope, formula, NEAR)
    for power in (each for each in t.walk(formula) if isinstance(each, t.Op) and each.name == "^"):
        base, exponent = power.args
        if (
            isinstance(base, t.Var)
            and base.name in scope.variables
            and not t.is_integer(exponent, scope.facts.integers)
            and t.free_variables(exponent)
        ):
            goals.sign(scope, base)  # A power is smooth only away from 0.
    with suppress(Refused):
        return _by_factors(scope, formula)
    with goals.leaf(scope):
        tree = Search(Goal(scope.facts, formula)).run((), DEPTHS, patient=False)
    if not tree:
        raise Refused(f"could not show {to_text(formula)}")
    return scope.use(certify(tree))
