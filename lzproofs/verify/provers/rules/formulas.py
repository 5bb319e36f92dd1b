"""Taking formulas apart."""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction


def signs(goal: Goal, _: Context) -> Iterator[Reduction]:
    if goal.facts.evident(goal.claim):
        reason = "by hypothesis" if goal.claim in goal.hypotheses else "by algebra and signs"
        yield Reduction(reason, cost=0)


def connectives(goal: Goal, _: Context) -> Iterator[Reduction]:
    match goal.claim:
        case t.And(parts):
            subgoals = tuple(map(goal.showing, parts))
            yield Reduction("part by part", (), subgoals, cost=0)
        case t.Implies(premise, conclusion):
            subgoal = goal.given(premise).showing(conclusion)
            yield Reduction("by assuming the premise", (), (subgoal,), cost=0, final=True)
        case t.Not(part) if not isinstance(part, t.ForAll | t.Order):
            yield Reduction("that is", (), (goal.showing(t.negate(part)),), cost=0, final=True)
        case t.ForAll(variables, body):
            taken, values = set(goal.facts.variables | t.free_variables(goal.claim)), {}
            for each in variables:
                taken.add(name := t.fresh_name(each.name, taken))
                values[each.name] = t.Var(name)
            integers = goal.facts.integers - {value.name for value in values.values()}
            integers |= {values[each.name].name for each in variables if each.integer}
            subgoal = goal.under(goal.hypotheses, integers).showing(t.substitute(body, values))
            proof = partial(_generalised, values)
            yield Reduction("for arbitrary values", (), (subgoal,), 0, True, proof)


def _generalised(values: dict[str, t.Var], link: Link) -> Theorem:
    claim, (theorem,) = link.claim, link.theorems
    assert isinstance(claim, t.ForAll)
    variables = tuple(t.Variable(values[v.name].name, v.integer) for v in claim.variables)
    scope = link.scope.over(*variables)
    if isinstance(posed := defined(claim), t.ForAll):
        scope = scope.knowing(scope.instance(link.scope.show(posed), *values.values()))
    return infer.tautology(claim, logic.generalise(scope.use(theorem), variables))


def sides(goal: Goal, _: Context) -> Iterator[Reduction]:
    """An equation from both inequalities; `!=` or a disjunction from one alternative."""
    match goal.claim:
        case t.Compare("==", left, right):
            both = tuple(goal.showing(compare(left, each, right)) for each in ("<=", ">="))
            yield Reduction("by both inequalities", (), both, cost=0)
        case t.Compare("!=", left, right):
            for each in "<>":
                strict = compare(left, each, right)
                yield Reduction("since {}", (strict,), (goal.showing(strict),), cost=0)
        case t.Or((first, *others)):
            rest = others[0] if len(others) == 1 else t.Or(tuple(others))
            subgoal = goal.given(t.negate(first)).showing(rest)
            if others:
                yield Reduction("where the first alternative fails", (), (subgoal,), cost=0)
            yield Reduction("by the first alternative", (), (goal.showing(first),), cost=0)
