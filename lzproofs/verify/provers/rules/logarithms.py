"""Taking logarithms of both sides, and undoing them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import lcm

from lzproofs.verify import language as t
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.goal import Context, Goal, Reduction, sums
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.symbolic import algebra as al


def logarithms(goal: Goal, context: Context) -> Iterator[Reduction]:
    """A >= B follows from A > 0, and from log A >= log B wherever B > 0."""
    gap, relation = goal.inequality
    gap = core(goal, gap, relation == ">")
    cost = int("free logarithms" in goal.spent or not context.depth or bool(sums(goal)))
    for atom in filter(_is_product, al.atoms(gap)):
        parts = al.coefficients(gap, atom) or {}
        if len(parts) == 2:
            first, second = (c * al.raised(atom, power) for power, c in parts.items())
            for larger, smaller in ((first, -second), (second, -first)):
                positive = goal.showing(compare(larger, ">", 0))
                logs = compare(op("log", larger), relation, op("log", smaller))
                subgoal = goal.given(*_unless_known(goal, compare(smaller, ">", 0))).showing(logs)
                subgoals = (positive, subgoal.without("powers", "free logarithms"))
                proof = partial(_by_logarithms, gap, larger, smaller)
                yield Reduction("by taking logarithms", (), subgoals, cost, proof=proof)
            return


def _by_logarithms(gap: Expr, larger: Expr, smaller: Expr, link: Link) -> Theorem:
    multiple, relation = Multiple(link.scope, link.claim, gap), link.goal.inequality[1]
    scope, sign = multiple.scope, compare(smaller, ">", 0)
    scope = scope.knowing(scope.show(defined(larger - smaller)))
    scope = scope.knowing(scope.use(link.theorems[0]))
    inner = scope.given(sign)
    order = inner.apply("log-order", x=larger, y=smaller)
    found = infer.linear(compare(larger, relation, smaller), order, inner.use(link.theorems[-1]))
    fact = f"a > 0 and (b > 0 implies a {relation} b) implies a {relation} b"
    found = schema(scope, fact, infer.given(found, [sign]), a=larger, b=smaller)
    return multiple.conclude(scope.show(compare(gap, relation, 0), found))


def _unless_known(goal: Goal, formula: Formula) -> list[Formula]:
    return [] if goal.facts.holds(formula) else [formula]


def _is_product(atom: Expr) -> bool:
    if isinstance(atom, t.Big):
        return atom.kind == "prod"
    return isinstance(atom, Op) and atom.name in ("exp", "^") and bool(t.free_variables(atom))


def powers(goal: Goal, _: Context) -> Iterator[Reduction]:
    """A rational combination of logarithms has the sign of a product less 1."""
    gap, relation = goal.inequality
    gap = core(goal, gap, relation == ">")
    parts = [al.content(term) for term in al.terms(gap)]
    logs = [(c, part.args[0]) for c, part in parts if isinstance(part, Op) and part.name == "log"]
    scale = lcm(*(c.denominator for c, _ in logs))
    if len(logs) == len(parts) > 1 and all(abs(c) * scale <= 12 for c, _ in logs):
        product = al.product(u ** (c * scale) for c, u in logs)
        subgoal = goal.showing(compare(product, relation, 1))
        proof = partial(_by_powers, gap, [(u, c * scale) for c, u in logs])
        yield Reduction("by exponentiating", (), (subgoal,), cost=0, proof=proof)


def _by_powers(gap: Expr, factors: list[tuple[Expr, Fraction]], link: Link) -> Theorem:
    multiple, relation = Multiple(link.scope, link.claim, gap), link.goal.inequality[1]
    scope, product = multiple.scope, al.ONE
    laws = [scope.apply("log-sign", x=product)]
    for x, k in factors:
        laws.append(scope.apply("log-product", x=x, k=k, y=product))
        scope, product = scope.knowing(laws[-1]), x**k * product
    laws += [scope.apply("log-sign", x=product), scope.use(link.theorems[0])]
    return multiple.conclude(infer.linear(compare(gap, relation, 0), *laws))
