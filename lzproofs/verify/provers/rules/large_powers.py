"""Powers that are too large to expand, treated as powers with variable exponents."""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of
from lzproofs.verify.provers.symbolic import algebra as al

LARGE = 9


def large_powers(goal: Goal, context: Context) -> Iterator[Reduction]:
    found = list(filter(_is_large, parts_of(goal.claim, Op))) if context.depth else []
    names: dict[Expr, t.Var] = {}
    for exponent in dict.fromkeys(each.args[1] for each in found):
        names[exponent] = t.Var(goal.facts.fresh("p", goal.claim, *names.values()))

    def general(node: t.N) -> t.N:
        result = t.rebuild(node, general)
        if isinstance(result, Op) and node in found:
            return result.args[0] ** names[result.args[1]]  # type: ignore[return-value]
        return result

    if names:
        values = [compare(name, "==", value) for value, name in names.items()]
        subgoal = goal.given(*values).showing(general(goal.claim)).without("equations")
        proof = partial(_proof, tuple((name.name, value) for value, name in names.items()))
        reason = "more generally, writing {}"
        yield Reduction(reason, (t.all_of(values),), (subgoal,), cost=0, proof=proof)


def _is_large(power: Op) -> bool:
    """A high power of a sum in several variables."""
    if power.name != "^" or not isinstance(exponent := power.args[1], t.Num):
        return False
    base = power.args[0]
    several = len(t.free_variables(base)) > 1 and len(al.terms(base)) > 1
    return abs(exponent.value) >= LARGE and several


def _proof(values: logic.Values, link: Link) -> Theorem:
    return link.scope.use(logic.instance(link.theorems[0], values, ()))
