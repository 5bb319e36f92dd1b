"""Proofs of the lemmas that orders of growth rest on."""

from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Var, compare, op
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope

a, b, n, x, y, z = map(Var, "abnxyz")
MINUS_ONE = t.expression(-1)


def _with_share(scope: Scope, claim: Formula, width: Expr) -> Theorem:
    premise, conclusion = cast(t.Implies, claim).premise, cast(t.Implies, claim).conclusion

    def case(inner: Scope) -> Theorem:
        return inner.witness(conclusion, [0 if flat in inner.assumed else (x - a) / width])

    flat = compare(width, "==", 0)
    return infer.given(scope.given(premise).by_cases(flat, case), t.conjuncts(premise))


def between(scope: Scope, claim: Formula) -> Theorem:
    return _with_share(scope, claim, b - a)


def within(scope: Scope, claim: Formula) -> Theorem:
    return _with_share(scope, claim, b)


def exp_of_log(scope: Scope, claim: Formula) -> Theorem:
    return scope.show(claim, lemma("log-exp-order", x=x, y=y))


def log_within(scope: Scope, claim: Formula) -> Theorem:
    premise, conclusion = cast(t.Implies, claim).premise, cast(t.Implies, claim).conclusion

    def chosen(inner: Scope, r: Expr) -> Theorem:
        return inner.witness(conclusion, [r], inner.apply("exp-of-log", x=x, y=a + r * b))

    inner = scope.given(premise)
    found = inner.choose(inner.apply("within", x=op("log", x), a=a, b=b), chosen)
    return infer.given(found, [premise])


def sum_between(scope: Scope, claim: Formula) -> Theorem:
    premise = cast(t.Implies, claim).premise
    inner, term = scope.given(premise), ("i", t.Call("f", (Var("i"),)))
    found = [inner.apply("sum-constant", c=each, a=a, b=b) for each in (x, y)]
    found.append(inner.apply("sum-order", f=("i", x), g=term, a=a, b=b))
    found.append(inner.apply("sum-order", f=term, g=("i", y), a=a, b=b))
    return infer.linear(claim, *(infer.given(each, t.conjuncts(premise)) for each in found))


def _constant(scope: Scope, function: Expr) -> Theorem:
    """That a function of z that has no slope is the same at x as at 0."""
    level = compare(t.substitute(function, {"z": x}), "==", t.substitute(function, {"z": 0}))

    def side(condition: Formula, low: t.Operand, high: t.Operand) -> Theorem:
        inner = scope.given(condition)
        mean = inner.apply("mean-value", f=("z", function), a=low, b=high)
        return infer.given(inner.choose(mean, lambda s, _: s.show(level)), [condition])

    sides = side(compare(x, ">", 0), 0, x), side(compare(x, "<", 0), x, 0)
    same = logic.replace(compare(level.left, "==", function), "z", x, t.expression(0))
    return infer.linear(level, *sides, same, scope.show(has_value(level.left)))


def angle_sum(scope: Scope, claim: Formula) -> Theorem:
    """The squares of the two errors add up to a function with no slope, which vanishes at 0."""
    sin, cos = op("sin", z), op("cos", z)
    errors = (
        op("sin", z + y) - sin * op("cos", y) - cos * op("sin", y),
        op("cos", z + y) - cos * op("cos", y) + sin * op("sin", y),
    )
    same = _constant(scope, errors[0] ** 2 + errors[1] ** 2)
    values = [scope.simplified(op(name, 0)) for name in ("sin", "cos")]
    zero = infer.linear(compare(infer.sides(same)[0], "==", 0), infer.rewritten(same, *values))
    parts = [t.substitute(each, {"z": x}) for each in errors]
    both = t.And(tuple(compare(each, "==", 0) for each in parts))
    return infer.linear(claim, scope.abstractly(both, [zero], *parts))


def special_angles(scope: Scope, claim: Formula) -> Theorem:
    found = []
    for angles in ((t.PI / 4,), (t.PI / 6, t.PI / 3)):
        first = angles[0]
        using = [scope.apply("quarter-turns", n=0), scope.simplified(MINUS_ONE**0)]
        using += (lemma("angle-sum", x=first, y=each) for each in angles)
        using.append(lemma("pythagoras", x=first))
        using += (scope.show(compare(op(name, first), ">", 0)) for name in ("sin", "cos"))
        own = (c for c in t.conjuncts(claim) if any(each in t.walk(c) for each in angles))
        found.append(deduce(tuple(using), t.all_of(own), "real", 0))
    return infer.tautology(claim, *found)


def atan_of_tan(scope: Scope, claim: Formula) -> Theorem:
    premise = cast(t.Implies, claim).premise
    inner, tan = scope.given(premise), op("sin", z) / op("cos", z)
    same = _constant(inner, op("atan", tan) - z)
    there = t.substitute(tan, {"z": x})
    value = infer.linear(
        compare(op("atan", there), "==", x), same, inner.simplified(infer.sides(same)[1])
    )
    found = infer.rewritten(value, inner.show(compare(there, "==", y)))
    return infer.given(found, t.conjuncts(premise))


def half_turns(scope: Scope, claim: Formula) -> Theorem:
    inner = scope.given(whole(n))
    turned = inner.apply("quarter-turns", n=n)
    values = [infer.tautology(each, turned) for each in t.conjuncts(turned.conclusion)[:2]]
    added = infer.rewritten(lemma("angle-sum", x=n * t.PI, y=x), *values)
    return infer.linear(claim, infer.given(added, [whole(n)]))


def _by_steps(scope: Scope, formula: Formula, steps: list[Theorem]) -> Theorem:
    """For all whole n, by induction upwards and downwards. `steps` are lemmas about n."""
    ways = []
    for sign in (1, -1):
        turned = t.substitute(formula, {"n": sign * n})
        induction = logic.induction(turned, "n", t.expression(0))

        def step(inner: Scope, goal: Formula, sign: int = sign) -> Theorem:
            m = Var(inner.fixed[-1].name)
            using = [infer.at(inner.theorems[-1], m - 1)]
            for place in (sign * m, sign * m + 1):
                using += (logic.instance(each, (("n", place),), ()) for each in steps)
            return inner.show(goal, *map(inner.use, using))

        premise = cast(t.ForAll, cast(t.Implies, induction.conclusion).premise)
        every = scope.detach(induction, scope.for_all(premise, step))
        ways.append(infer.at(every, sign * n))
    return scope.show(t.Implies(whole(n), formula), *ways)


def _steps(base: Expr, *powers: Expr) -> list[Theorem]:
    names = ("power-step", "power-sign")
    return [infer.unconditional(lemma(name, x=base, y=each)) for each in powers for name in names]


def parity(scope: Scope, claim: Formula) -> Theorem:
    even = _by_steps(
        scope, compare(MINUS_ONE ** (2 * n), "==", 1), _steps(MINUS_ONE, 2 * n, 2 * n - 1)
    )
    return scope.show(claim, even, *_steps(MINUS_ONE, 2 * n + 1))


def negative_power(scope: Scope, claim: Formula) -> Theorem:
    steps = [each for base in (MINUS_ONE, x, -x) for each in _steps(base, n)]
    formula, negative = cast(t.Implies, claim).conclusion, compare(x, "<", 0)
    found = _by_steps(scope.given(negative), formula, steps)
    return infer.tautology(claim, infer.given(found, [negative]))
