"""The step `average`, against enumeration in fractions and against SciPy's distributions."""

import random
from fractions import Fraction
from itertools import product
from math import comb, prod

import pytest
from scipy import stats

from lzproofs.verify.kernel.terms import Lambda, has_value
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply, Call, Var, compare, op
from lzproofs.verify.language.tree import expression as number
from lzproofs.verify.theories.laws import DRAWS, average

W, V, I, J = Var("w"), Var("v"), Var("i"), Var("j")
MASSES = {
    0: {-1: Fraction(1, 3), 2: Fraction(2, 3)},
    1: {0: Fraction(1, 2), 1: Fraction(1, 4), 3: Fraction(1, 4)},
    2: {0: Fraction(9, 10), 1: Fraction(1, 10)},
}
OUTCOMES = [
    (values, prod(MASSES[k][x] for k, x in enumerate(values)))
    for values in product(*MASSES.values())
]


def form(name, *args):
    return Apply(name, tuple(map(number, args)))


def table(masses):
    return form("table", *(x for row in masses.items() for x in row))


COIN = table({0: Fraction(1, 2), 1: Fraction(1, 2)})


def draw(law, column=0, row=0, at=W):
    return form("draw", law, row, column, at)


def over(kind, body, law=DRAWS, index=W):
    return t.Binder(kind, number(body), index.name, (law,), t.TRUE)


def mean(body, law=DRAWS, index=W):
    return over("mean", body, law, index)


def chance(event, law=DRAWS, index=W):
    return mean(t.If(event, number(1), number(0)), law, index)


def surely(formula, law=DRAWS, index=W):
    outcome = compare(form("outcome", law, index), "==", 1)
    return t.ForAll((t.Variable(index.name),), t.Implies(outcome, formula))


def every(formula, *indices):
    return t.ForAll(tuple(t.Variable(each.name, True) for each in indices), formula)


def rest(formula, *definitions, horizon=2):
    return average(formula, horizon, definitions).conclusion.premise


def random_term(rng, outcomes, depth):
    """In the outcomes that are in scope. Bound names repeat, so that some hide others."""

    def part(scope=outcomes):
        return random_term(rng, scope, depth - 1)

    kind = (
        rng.choice(["op", "op", "op", "op", "if", "mean", "past", "others", "given"])
        if depth
        else "leaf"
    )
    at, inner = rng.choice(outcomes), rng.choice([W, V])
    if kind == "leaf":
        column = rng.randrange(4)
        return (
            draw(table(MASSES[column]), column, at=at) if column < 3 else number(rng.randrange(3))
        )
    if kind == "op":
        return op(rng.choice(["+", "-", "*", "*", "/", "max", "min"]), part(), part())
    if kind == "if":
        return t.If(compare(part(), rng.choice(["<", "==", ">="]), part()), part(), part())
    label = random_term(rng, [W], 0) * random_term(rng, [W], 0)
    laws = {
        "mean": DRAWS,
        "past": form("past", rng.randrange(-1, 3), at),
        "others": form("others", 0, rng.randrange(3), at),
        "given": t.Binder("given", label, "w", (t.substitute(label, {"w": at}),), t.TRUE),
    }
    return mean(part([*outcomes, inner]), laws[kind], inner)


def enumerated(node, at):
    """Raises `ZeroDivisionError` where there is no value."""
    match node:
        case t.Num(value):
            return value
        case Apply("draw", (_, _, column, outcome)):
            return Fraction(at[outcome.name][int(column.value)])
        case t.Op(name, args):
            a, b = (enumerated(each, at) for each in args)
            if name == "/":
                return a / b
            return {"+": a + b, "-": a - b, "*": a * b, "max": max(a, b), "min": min(a, b)}[name]
        case t.If(t.Compare(relation, left, right), then, otherwise):
            a, b = enumerated(left, at), enumerated(right, at)
            return enumerated(
                then if {"<": a < b, "==": a == b, ">=": a >= b}[relation] else otherwise, at
            )

    def possible(values):
        match node.args[0]:
            case Apply("past", (last, w)):
                return all(x == at[w.name][k] for k, x in enumerate(values) if k <= last.value)
            case Apply("others", (_, free, w)):
                return all(x == at[w.name][k] for k, x in enumerate(values) if k != free.value)
            case t.Binder("given", label, index, (y,)):
                return enumerated(label, {index: values}) == enumerated(y, at)
        return True

    kept = [(values, p) for values, p in OUTCOMES if possible(values)]
    total = sum(p * enumerated(node.body, at | {node.index: values}) for values, p in kept)
    return total / sum(p for _, p in kept)


def test_nested_and_conditional_means_agree_with_enumeration():
    rng, kinds = random.Random(0), set()
    for _ in range(120):
        term = mean(random_term(rng, [W], 3))
        try:
            value = enumerated(term, {})
        except ZeroDivisionError:
            value = None
        kinds.add(value is None)
        if value is None:
            assert rest(has_value(term)) is has_value(t.UNDEFINED)
        else:
            assert rest(compare(term, "==", value)) is t.TRUE
            assert rest(compare(term, "<", value)) is t.FALSE
    assert kinds == {True, False}


def total(n):
    return t.Big("sum", draw(COIN, I), "i", number(1), number(n))


def test_a_long_sum_is_not_enumerated():
    tail = Fraction(sum(comb(80, k) for k in range(50, 81)), 2**80)
    assert rest(compare(chance(compare(total(80), ">=", 50)), "==", tail)) is t.TRUE


def test_the_maximum_of_a_walk_obeys_the_reflection_principle():
    highest = t.Binder("max", 2 * total(J) - J, "j", (number(1), number(21)), t.TRUE)
    ended = chance(compare(2 * total(21) - 21, ">", 4))
    assert rest(compare(chance(compare(highest, ">=", 4)), "==", 2 * ended)) is t.TRUE


HALF = Fraction(1, 2)
NAMED = [
    (form("Binomial", 7, Fraction(1, 3)), stats.binom(7, 1 / 3), 3),
    (form("Binomial", 400, Fraction(1, 4)), stats.binom(400, 1 / 4), 110),
    (form("Poisson", 5 * HALF), stats.poisson(2.5), 4),
    (form("Geometric", Fraction(1, 5)), stats.geom(0.2), 6),
    (form("Uniform", -1, 3), stats.uniform(-1, 4), 2),
    (form("Normal", 1, 4), stats.norm(1, 2), 4),
    (form("Gamma", 1, 3), stats.expon(scale=1 / 3), 1),
    (form("Gamma", 3 * HALF, HALF), stats.chi2(3), 5),
    (form("Beta", HALF, 3), stats.beta(0.5, 3), HALF),
]


@pytest.mark.parametrize(("law", "known", "point"), NAMED)
def test_named_laws_agree_with_scipy(law, known, point):
    x = draw(law)
    expected = {chance(compare(x, ">", point)): known.sf(float(point)), mean(x): known.mean()}
    for term, value in (expected | {mean(x**2): known.moment(2)}).items():
        error = op("abs", term - Fraction(value))
        assert rest(compare(error, "<", Fraction(value) / 1000)) is t.TRUE


def test_infinite_and_undefined_means_have_no_value():
    for term in (op("exp", draw(form("Geometric", HALF))), 1 / draw(form("Poisson", 1))):
        assert rest(has_value(mean(term))) is has_value(t.UNDEFINED)


def test_a_point_of_mass_0_does_not_make_a_mean_undefined():
    term = mean(op("log", op("abs", draw(form("Uniform", -1, 1)))))
    with pytest.raises(Refused, match=r"not settled|may have no value"):
        rest(t.Not(has_value(term)))


def known(term, law):
    return surely(surely(compare(t.substitute(term, {"w": V}), "==", term), law, V))


def test_what_is_known_at_a_time():
    for lead, truth in ((0, t.TRUE), (-1, t.TRUE)):
        adapted = known(draw(COIN, I + lead), form("past", J, W))
        assert rest(every(t.Implies(compare(I, "<=", J), adapted), I, J)) is truth
    assert rest(every(known(draw(COIN, I + 1), form("past", I, W)), I)) is t.FALSE


def test_independence_is_not_granted_to_copies():
    def independent(column):
        others = known(draw(COIN, column), form("others", 0, I, W))
        return every(t.Implies(compare(J, "!=", I), others), I, J)

    assert rest(independent(J)) is t.TRUE
    with pytest.raises(Refused):
        rest(independent(number(0)))


def test_a_quantifier_covers_the_integers_beyond_the_horizon():
    for place in (-7, -2, 0, 3, 40):
        x = Lambda("X", ("i", "w"), t.If(compare(I, "==", place), number(5), draw(COIN, I)))
        assert rest(every(compare(mean(Call("X", (I, W))), "<=", 1), I), x) is not t.TRUE
    x = Lambda("X", ("i", "w"), t.If(compare(I, "<=", 2), number(1), draw(COIN, I)))
    assert rest(every(compare(mean(Call("X", (I, W))), "<=", 1), I), x) is t.TRUE


@pytest.mark.parametrize(
    "term",
    [
        mean(draw(table({0: HALF, 1: Fraction(1, 3)}))),
        mean(draw(table({0: 2, 1: -1}))),
        mean(draw(COIN) * draw(table(MASSES[0]))),
        mean(draw(COIN, HALF)),
        mean(draw(COIN, op("floor", Var("x"))) * draw(COIN, op("floor", Var("y")))),
        mean(draw(COIN, op("floor", W))),
        mean(total(op("floor", Var("x")))),
        mean(draw(form("Normal", 0, -1))),
        mean(draw(form("Binomial", HALF, HALF))),
        mean(draw(form("Poisson", 1, 2))),
        mean(draw(form("Cauchy", 1))),
        mean(W),
        mean(Call("X", (W,))),
        mean(1, number(3)),
        mean(1, t.Binder("given", draw(COIN), "w", (number(2),), t.TRUE)),
        over("splits", form("past", draw(COIN, 1), W)),
        over("splits", form("past", 1, W), form("past", 2, number(0))),
        over("splits", t.Binder("given", draw(COIN), "w", (1 - draw(COIN),), t.TRUE)),
    ],
)
def test_junk_is_refused(term):
    with pytest.raises(Refused):
        rest(has_value(term))
