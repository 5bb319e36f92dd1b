"""Stirling's formula, with bounds on its error.

For n >= 1, log(n!) = log(2 pi n)/2 + n log(n) - n + r, where 1/(12n) - 1/(360n^3) < r < 1/(12n).
Robbins's (1955) lower bound, r > 1/(12n + 1), is weaker and simpler.
"""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atom_swaps import swapped_back
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Context, Goal, Reduction, replaced, weight
from lzproofs.verify.provers.rules.splitting import split
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts


def factorials(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Replace each log(n!) by the side of Stirling's series that is safe where it stands."""
    gap, relation = goal.inequality
    current, steps = goal, []
    for atom in al.atoms(gap) if context.depth else ():
        match atom:
            case Op("log", (Op("factorial", (n,)),)):
                factor, rest = weight(current, atom)
                side = goal.facts.sign(factor, strict=False)
                if not side:
                    return
                steps.append((current, n, side))
                current = goal.showing(compare(factor * _bound(n, side) + rest, relation, 0))
    if steps:
        needed = goal.each_of(compare(n, ">=", 1) for _, n, _ in steps)
        subgoals = (*needed, current.without("induction", "powers"))
        proof = partial(_by_series, steps)
        yield Reduction("by Stirling's series", (), subgoals, cost=0, proof=proof)


def _bound(n: Expr, side: int) -> Expr:
    upper = op("log", 2 * t.PI * n) / 2 + n * op("log", n) - n + 1 / (12 * n)
    return upper - 1 / (360 * n**3) if side > 0 else upper


def _by_series(steps: list[tuple[Goal, Expr, int]], link: Link) -> Theorem:
    *needed, _ = link.proofs
    scope = link.scope.knowing(*link.subgoals(link.scope, needed))
    series = [scope.apply("stirling", n=n) for _, n, _ in steps]
    scope = scope.knowing(*series)
    theorem = scope.use(link.theorems[-1])
    for (goal, n, side), bounds in reversed(list(zip(steps, series, strict=True))):
        atom, bound = op("log", op("factorial", n)), _bound(n, side)
        estimate = infer.linear(compare(atom, ">=" if side > 0 else "<=", bound), bounds)
        theorem = Link(goal, []).bounded(scope.knowing(theorem), atom, bound, estimate)
    return theorem


def stirling(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Replace each n! by Stirling's formula, with a new variable for its error."""
    claim = al.cancel(goal.claim)
    found = [
        p for p in dict.fromkeys(strict_parts(claim)) if isinstance(p, Op) and p.name == "factorial"
    ]
    if not found or not context.depth:
        return
    subgoal, errors = goal.showing(claim), []
    for part in found:
        (n,) = part.args
        if not goal.facts.holds(compare(n, ">=", 1)):
            if not goal.facts.holds(compare(n, "<", 1)):
                yield split(goal, compare(n, ">=", 1))
            return
        errors.append((n, r := t.Var(subgoal.fresh("r"))))
        *bounds, equation = _robbins(n, r)
        subgoal = subgoal.given(*bounds).showing(replaced(subgoal.claim, part, equation.right))
    subgoals, proof = (subgoal.without("induction"),), partial(_by_formula, errors)
    equations = t.all_of(_robbins(*each)[-1] for each in errors)
    yield Reduction("by Stirling's formula: {}", (equations,), subgoals, cost=0, proof=proof)
    for part in found:  # The formula is roughest at the start, which can be computed instead.
        later = compare(part.args[0], ">=", 3)
        if len(goal.variables) == 1 and not goal.facts.holds(later):
            yield split(goal, later)
            return


def _robbins(n: Expr, r: t.Var) -> tuple[t.Compare, ...]:
    value = op("sqrt", 2 * t.PI * n) * op("exp", n * op("log", n) - n + r)
    bounds = compare(r, ">", 1 / (12 * n + 1)), compare(r, "<", 1 / (12 * n))
    return *bounds, compare(op("factorial", n), "==", value)


def _by_formula(errors: list[tuple[Expr, t.Var]], link: Link) -> Theorem:
    """The claim holds for any errors that fit the formula, and there are such errors."""
    facts = [_robbins(*each) for each in errors]
    scope = link.scope.given(*(bound for each in facts for bound in each[:-1]))
    equations = [logic.assume(each[-1]) for each in facts]
    scope.assumed |= {each.conclusion for each in equations}
    theorem = swapped_back(scope, link.claim, link.theorems[0], *equations)
    for (n, r), fitting in zip(errors, facts, strict=True):
        every = logic.generalise(infer.given(theorem, fitting), (t.Variable(r.name),))
        some = link.scope.apply("stirling-robbins", n=n)
        theorem = link.scope.choose(some, partial(_at, every))
    return theorem


def _at(every: Theorem, scope: Scope, value: Expr) -> Theorem:
    return scope.at(every, value)
