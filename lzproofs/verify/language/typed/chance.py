"""What statements about random variables mean, as terms of the scalar logic.

Every real number codes a law on the reals, with a set of full measure: its outcomes. A random
variable is a function of the outcome ω, and a conditional law is one whose values are laws. Every
function is taken to be measurable. Four binders over ω take a law as their argument.

    mean    the integral. It has a value if the body is defined at all outcomes, and integrable
    law     the one standard code of the body's distribution, if it is defined at all outcomes
    finite  0 if the body is defined at all outcomes and is not integrable, and otherwise 1
    splits  1 if the body is a regular conditional law, which is constant on its own outcomes;
            these are outcomes of the whole law too. Otherwise 0
"""

from collections.abc import Callable

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N, compare
from lzproofs.verify.language.typed.context import between, whole
from lzproofs.verify.language.typed.forms import holds

OMEGA, LAW = t.Var("ω"), t.Var("ℙ")
ZERO, ONE = t.expression(0), t.expression(1)
CONTINUOUS = "<= == + - * neg exp abs min max vec entry dot".split()  # noqa: SIM905


def _positive(*terms: Expr) -> list[Formula]:
    return [compare(each, ">", 0) for each in terms]


def _counts(term: Expr, least: int = 0) -> list[Formula]:
    return [whole(term), compare(term, ">=", least)]


NAMED: dict[str, Callable[..., tuple[list[Formula], list[Formula]]]] = {
    "Binomial": lambda x, n, p: (
        _counts(n) + between(0, p, ONE),
        [*_counts(x), compare(x, "<=", n)],
    ),
    "Poisson": lambda x, mean: ([compare(mean, ">=", 0)], _counts(x)),
    "Geometric": lambda x, p: ([*_positive(p), compare(p, "<=", 1)], _counts(x, 1)),
    "Uniform": lambda x, a, b: ([compare(a, "<", b)], [compare(a, "<", x), compare(x, "<", b)]),
    "Normal": lambda x, mean, variance: ([compare(variance, ">=", 0)], []),
    "Gamma": lambda x, shape, rate: (_positive(shape, rate), _positive(x)),
    "Beta": lambda x, a, b: (_positive(a, b), [*_positive(x), compare(x, "<", 1)]),
}
"""For each named law, what its parameters must meet, and what its values x then do."""
SPECIAL: dict[str, Callable[[Expr], t.Apply]] = {
    "Bernoulli": lambda p: t.Apply("Binomial", (ONE, p)),
    "Exponential": lambda rate: t.Apply("Gamma", (ONE, rate)),
    "ChiSquared": lambda k: t.Apply("Gamma", (k / 2, ONE / 2)),
}


def over(kind: str, body: Expr, law: Expr = LAW) -> t.Binder:
    return t.Binder(kind, body, OMEGA.name, (law,), t.TRUE)


def mean(body: Expr, law: Expr = LAW) -> t.Binder:
    return over("mean", body, law)


def indicator(event: Formula) -> Expr:
    return t.If(event, ONE, ZERO)


def is_random(node: t.Node) -> bool:
    return OMEGA.name in t.free_variables(node)


def at(node: N, outcome: Expr) -> N:
    return t.substitute(node, {OMEGA.name: outcome})


def another(*nodes: t.Node) -> t.Var:
    """A name for a second outcome."""
    return t.Var(t.fresh_name(OMEGA.name, {OMEGA.name}.union(*map(t.free_variables, nodes))))


def surely(formula: Formula, law: Expr = LAW, outcome: t.Var = OMEGA) -> Formula:
    """That the formula holds at every outcome."""
    return t.ForAll((t.Variable(outcome.name),), t.Implies(holds("outcome", law, outcome), formula))


def known(term: Expr, given: Expr) -> Formula:
    """That the term is constant on the outcomes of each value of the conditional law."""
    other = another(term, given)
    return surely(surely(compare(at(term, other), "==", term), given, other))


def splits(given: Expr, law: Expr = LAW) -> Formula:
    return compare(over("splits", given, law), "==", 1)


def finite(body: Expr, law: Expr = LAW) -> Formula:
    return compare(over("finite", body, law), "==", 1)


def conditioned(given: Expr, terms: list[Expr]) -> list[Formula]:
    """That this is the law given the terms: it knows them, and is a function of them."""
    other = another(given, *terms)
    same = t.all_of(compare(at(each, other), "==", each) for each in terms)
    function = t.Implies(same, compare(at(given, other), "==", given))
    knowing = [known(each, given) for each in terms]
    return [splits(given), *knowing, surely(surely(function, LAW, other))]


def almost_surely(formula: Formula, assumed: bool) -> Formula:
    """With its random comparisons holding almost surely.

    What is `assumed` may be taken to hold at every outcome, since a null set can be dropped. One
    null set serves a whole range of reals, unless the formula could fail at single points.
    """
    match formula:
        case _ if not is_random(formula):
            return formula
        case t.And(parts):
            return t.all_of(almost_surely(each, assumed) for each in parts)
        case t.ForAll(variables, body):
            reals = {each.name for each in variables if not each.integer}
            return t.ForAll(variables, almost_surely(body, assumed and not _jumps(body, reals)))
        case t.Not(t.ForAll(variables, t.Not(body))):
            return t.Not(t.ForAll(variables, t.Not(almost_surely(body, False))))
        case t.Not(t.ForAll(variables, t.Implies(bounds, t.Not(body)))) if not is_random(bounds):
            return t.Not(t.ForAll(variables, t.Implies(bounds, t.Not(almost_surely(body, False)))))
        case t.Implies(premise, conclusion):
            if is_random(premise) and is_random(conclusion):
                advice = "write Pr[A implies B] == 1, or Pr[A] == 1 implies Pr[B] == 1"
                raise InputError(f"ambiguous: both sides of 'implies' are random, so {advice}")
            return t.Implies(almost_surely(premise, False), almost_surely(conclusion, assumed))
    return surely(formula) if assumed else compare(mean(indicator(formula)), "==", 1)


def _jumps(node: t.Node, reals: set[str]) -> bool:
    """Whether it may fail, or change abruptly, at a value of these variables that is random."""

    def moves(part: t.Node) -> bool:
        return is_random(part) and not reals.isdisjoint(t.free_variables(part))

    match node:
        case _ if not moves(node):
            return False
        case t.Compare("<=", t.Binder("mean", t.Op("exp") as body, index, (law,)), bound):
            # By Fatou's lemma. Any other conditional mean may jump, even if its body does not.
            parts = (t.substitute(body, {index: OMEGA}), law, bound)
            return any(_jumps(each, reals) for each in parts)
        case t.Compare(">=", left, right):
            return _jumps(compare(right, "<=", left), reals)
        case t.Op("/", (_, divisor)):
            smooth = not moves(divisor)
        case t.Op("^", (base, power)):
            positive = isinstance(power, t.Num) and power.value > 0
            smooth = positive or not (moves(base) or is_random(power))
        case t.Op(name) | t.Compare(name) | t.Binder(name) | t.Apply(name):
            smooth = name in CONTINUOUS
        case t.Big(_, _, _, low, high):
            smooth = high != t.INFINITY and not (moves(low) or moves(high))
        case t.Implies(premise, _):
            smooth = not is_random(premise)
        case _:
            smooth = isinstance(node, t.And | t.Or | t.ForAll)
    return not smooth or any(_jumps(each, reals) for each in t.children(node))
