"""The algebra beneath the rules, against the evaluator on random expressions."""

from fractions import Fraction
from random import Random

import pytest
from flint import ctx

from lzproofs.verify import evaluation
from lzproofs.verify import language as t
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.tails import Ray


def random_expression(random, depth):
    if depth == 0:
        return random.choice([t.Var("x"), t.Var("y"), t.expression(random.choice([1, 2, 6]))])
    u, v = (random_expression(random, random.randrange(depth)) for _ in range(2))
    power = random.choice([2, -1, 3, Fraction(1, 2), Fraction(-2, 3), v])
    function = random.choice(["log", "exp", "sqrt", "abs", "floor", "neg", "sin"])
    return random.choice(
        [u + v, u - v, u * v, u / v, u**power, t.op(function, u), t.op("min", u, v)]
    )


def facts_of(*where):
    return Facts.of(Session(float("inf")), t.parse("0 < 1", where).hypotheses, [])


def test_rewriting_and_intervals_keep_values():
    random, facts, checked = Random(1), facts_of("x: real in [0, 3]", "y: real in [-2, 2]"), 0
    for _ in range(400):
        node = random_expression(random, 4)
        point = {"x": Fraction(random.randint(0, 6), 2), "y": Fraction(random.randint(-4, 4), 2)}
        try:
            value, plain = evaluation.enclose(node, point), simplify(node, facts)
            rewritten = evaluation.enclose(plain, point) if value.is_finite() else value
        except (evaluation.Unsettled, Unsupported):
            continue
        except evaluation.Undefined:
            with pytest.raises(evaluation.Undefined):
                evaluation.enclose(node, point)
            continue
        span = enclose(node, facts.box)
        assert value.overlaps(rewritten), t.to_text(node)
        assert not (value < span.low or value > span.high), t.to_text(node)
        checked += 1
    assert checked > 200


def expression(text):
    return t.parse(f"{text} > 0", ["x, a: real"]).claim.left


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x*(log(x + a) - log(x))", t.Var("a")),
        ("x^2*(exp(1/x) - 1 - 1/x)", t.expression(Fraction(1, 2))),
        ("log(x)^3/x^a", t.expression(0)),
        ("sqrt(x + 1) - sqrt(x) - log(log(x))", -t.INFINITY),
    ],
)
def test_limits(text, value):
    assert limit(expression(text), "x", t.INFINITY, -1, facts_of("a: real > 0")) == value


@pytest.mark.parametrize("text", ["x^(-a)", "sin(x)", "a*x"])
def test_a_limit_that_is_not_settled_is_not_given(text):
    with pytest.raises(Unsupported):
        limit(expression(text), "x", t.INFINITY, -1, facts_of("a: real >= 0"))


@pytest.mark.parametrize(
    ("text", "sign"),
    [("1 - x*log(1 + 1/x)", 1), ("log(x)^2 - x", -1), ("x^(1/10) - log(x)", 0), ("1000 - x", 0)],
)
def test_signs_on_a_tail(text, sign):
    with ctx.workprec(128):
        tail = Ray(facts_of().session, "x", Fraction(100), t.INFINITY, -1)
        assert tail.sign(expression(text)) == sign
