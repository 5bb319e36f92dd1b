"""Certificates that were once accepted with a wrong verdict, or that crashed the replay."""

from fractions import Fraction

import pytest

from lzproofs import conjecture
from lzproofs.verify.certificates.format import replayed
from lzproofs.verify.kernel.logic import generalise, specialise
from lzproofs.verify.kernel.numerics import evaluate
from lzproofs.verify.kernel.ring import scaled
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import confirm, meaning
from lzproofs.verify.language import parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import settled


def test_a_limit_with_an_undefined_target_refutes_nothing():
    statement = parse("abs(x) >= 0", ["x -> 1/0"])
    meant = meaning(statement)
    facts = []
    for eventually in (meant.claim.parts[0], meant.reached.part.parts[0]):
        (start,), beyond = eventually.part.variables, eventually.part.body.part
        never = deduce((specialise(beyond, (t.Var(start.name),)),), t.Not(beyond), "linear", 0)
        facts.append(generalise(never, (start,)))
    for eventually in meant.posed.parts[-2:]:
        (start,), beyond = eventually.part.variables, eventually.part.body.part
        always = generalise(deduce((), beyond.body, "linear", 0), beyond.variables)
        facts += always, specialise(eventually.part, (t.Var(start.name),))
    with pytest.raises(Refused, match="does not confirm"):
        fails = deduce(tuple(facts), meant.obligation("fails"), "linear", 0)
        confirm(statement, "refuted", {"fails": fails}, ())
    undefined = deduce((), meant.obligation("undefined"), "linear", 0)
    confirm(statement, "ill-posed", {"undefined": undefined}, ())


def test_a_target_depends_on_the_variables_that_its_definitions_use():
    where = ["c: real", "a(0) = c", "a(k + 1) = a(k)", "x -> a(1)"]
    claim = meaning(parse("abs(x - c) < 1", where)).claim
    calls = {each for each in t.walk(claim) if isinstance(each, t.Call)}
    assert calls == {t.Call("a", (t.expression(1), t.Var("c")))}


@pytest.mark.parametrize(
    ("terms", "step"),
    [
        (
            [["Num", "0"], ["Call", "f", []], ["Compare", "==", 0, 1]],
            ["evaluate", 2, [], [["f", ["x"], 0]]],
        ),
        ([["Num", "9" * 3000], ["Op", "*", [0, 0]], ["Op", "log", [1]]], ["normalise", 2]),
    ],
    ids=["too few arguments", "too many digits"],
)
def test_a_step_that_cannot_be_computed_is_refused(terms, step):
    evidence = {"terms": terms, "steps": [step], "theorems": []}
    with pytest.raises(Refused, match="step 0"):
        replayed({"claim": "1 > 0", "where": [], "verdict": "proved", "evidence": evidence}, 60)


def test_a_series_of_products_of_a_rational_is_evaluated():
    claim = parse("sum(prod(1/2, j, 1, i), i, 1, oo) < 2").claim
    assert claim in evaluate(claim, (), ()).conclusion.parts


def test_a_target_may_not_move_with_its_variable():
    statement = parse("x >= 0", ["x -> a(1)", "a(0) = x", "a(n + 1) = a(n)"])
    with pytest.raises(Refused, match="target moves"):
        meaning(statement)


def test_an_equation_defines_an_integer_too():
    meant = meaning(parse("H = Theta(T)", ["H: int", "H == floor(T)", "T -> oo"]))
    assert not meant.variables


@pytest.mark.parametrize("index", ["i", "f()"])
@pytest.mark.parametrize("factorial", [True, False])
def test_the_name_of_an_index_makes_no_call_an_integer(index, factorial):
    i, one = t.Var(index), t.expression(1)
    half = 100 * i + t.Call("f", ())
    undefined = 1 / t.op("factorial", half) if factorial else (-one / 2) ** half
    term = t.If(t.compare(2 * i, "<", 31), one, undefined)  # The tail starts at 16.
    claim = t.compare(t.Big("sum", term, index, one, t.INFINITY), ">", 0)
    found = evaluate(claim, (), (Lambda("f", (), one / 2),)).conclusion
    assert found == t.Not(defined(claim))


@pytest.mark.parametrize("start", [["f(0) = T"], ["f(0) = H", "H: real", "H == T"]])
def test_a_variable_that_a_definition_uses_is_not_thereby_a_count(start):
    where = ["T -> oo", *start, "f(n + 1) = f(n)"]
    assert "T" in settled(parse("f(T) == floor(T)", where)).integers
    result = conjecture("f(1) == floor(T)", where, timeout=60)
    assert result.verdict == "refuted" and "through the reals" in result.reading["limit"]


def test_no_function_is_infinity():
    with pytest.raises(Refused, match="only end a range"):
        Lambda("w", (), t.INFINITY)


def test_a_scaled_product_keeps_its_numbers():
    assert scaled(Fraction(-1), [t.expression(2)], [t.expression(3)]) == t.Num(Fraction(-2, 3))
