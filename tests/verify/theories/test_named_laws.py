"""The axioms on the named laws, against SciPy's distributions."""

import math
import operator

import pytest
from scipy import integrate, stats

from lzproofs.verify.kernel.terms import Lambda, instantiate
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.chance import OMEGA
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.theories.citing import stated

LAWS = {
    "binomial": (stats.binom(5, 0.3), {"n": 5, "p": 0.3}),
    "poisson": (stats.poisson(1.7), {"m": 1.7}),
    "geometric": (stats.geom(0.6), {"p": 0.6}),
    "uniform": (stats.uniform(-1, 3.5), {"a": -1, "b": 2.5}),
    "normal": (stats.norm(0.4, math.sqrt(1.3)), {"m": 0.4, "v": 1.3}),
    "exponential": (stats.expon(scale=1 / 1.5), {"a": 1, "r": 1.5}),
    "gamma": (stats.gamma(2.5, scale=1 / 1.5), {"a": 2.5, "r": 1.5}),
    "beta": (stats.beta(2, 3.5), {"a": 2, "b": 3.5}),
}
ROWS = [(x, x.split("-")[0]) for x in rows("axioms") if x.split("-")[0] in LAWS]
FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": pow,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "binomial": math.comb,
    **{name: getattr(math, name) for name in ("exp", "sqrt", "floor", "ceil", "factorial")},
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": lambda x, y: math.isclose(x, y, rel_tol=1e-5, abs_tol=1e-7),
}
FAR = 40  # where each sum and integral is cut off


def value(node, law, point):
    def of(part, **more):
        return value(part, law, point | more)

    def area(function, low, high):
        return integrate.quad(function, low, high, points=[point["x"], point.get("m", 0)])[0]

    match node:
        case t.Num(number):
            return int(number) if number.denominator == 1 else float(number)
        case t.Var(name):
            return point[name]
        case t.Const(name):
            return {"pi": math.pi, "oo": FAR}[name]
        case t.Call("X", (outcome,)):
            return of(outcome)
        case t.Op(name, args):
            return FUNCTIONS[name](*map(of, args))
        case t.Compare(relation, left, right):
            return FUNCTIONS[relation](of(left), of(right))
        case t.If(condition, then, otherwise):
            return of(then if of(condition) else otherwise)
        case t.And(parts):
            return all(map(of, parts))
        case t.Implies(premise, conclusion):
            return not of(premise) or of(conclusion)
        case t.Big("sum", body, index, low, high):
            return sum(of(body, **{index: k}) for k in range(of(low), of(high) + 1))
        case t.Binder("integral", body, index, (low, high)):
            return area(lambda y: of(body, **{index: y}), of(low), of(high))
        case t.Binder("mean", body, index) if hasattr(law, "pmf"):
            return sum(of(body, **{index: k}) * law.pmf(k) for k in range(FAR))
        case t.Binder("mean", body, index):
            low, high = law.support()
            ends = max(low, -FAR), min(high, FAR)
            return area(lambda y: of(body, **{index: y}) * law.pdf(y), *ends)
    raise TypeError(node)


@pytest.mark.parametrize(("s", "x"), [(0.2, 1), (-0.5, 0.7)])
@pytest.mark.parametrize(("row", "name"), [*ROWS, ("gamma-table", "exponential")])
def test_an_axiom_holds_of_its_law(row, name, s, x):
    law, parameters = LAWS[name]
    g = Lambda("g", ("y",), (t.Var("y") - 1) ** 2)
    functions = [g, Lambda("Z", (OMEGA.name,), g(t.Call("X", (OMEGA,))))]
    claim = instantiate(stated("axioms", row)[1].conclusion, {}, functions)
    assert value(claim, law, parameters | {"s": s, "x": x})
    other = LAWS["uniform" if name != "uniform" else "beta"][0]
    assert not value(claim, other, parameters | {"s": s, "x": x})
