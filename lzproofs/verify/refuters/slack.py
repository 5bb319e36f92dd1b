"""By how much a formula holds at a point. The sign is rigorous; the size only steers."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lzproofs.verify.evaluation.evaluator import QUICK, Evaluator
from lzproofs.verify.kernel.balls.computer import Values
from lzproofs.verify.kernel.balls.numbers import RELATIONS, Imprecise, sign
from lzproofs.verify.language import tree as t


class Slack(NamedTuple):
    relative: float  # in [-1, 1]: the gap as a share of the terms that make it up
    absolute: float
    holds: bool | None  # None at a tie that balls cannot settle
    blurred: bool = False  # whether that tie may only be a wide ball


TIE_WIDTH = 1e-6  # of the sides' size; a wider ball around 0 is no evidence that they agree


def terms(node: t.Expr, positive: bool = True) -> Iterator[tuple[t.Expr, bool]]:
    """The terms of a sum, each with whether it is added."""
    if isinstance(node, t.Op) and node.name in ("+", "-"):
        yield from terms(node.args[0], positive)
        yield from terms(node.args[1], positive == (node.name == "+"))
    else:
        yield node, positive


def slack_function(formula: t.Formula, evaluator: Evaluator) -> Callable[[Values], Slack]:
    match formula:
        case t.Compare():
            return _comparison(formula, evaluator)
        case t.Not(part) if not isinstance(part, t.ForAll | t.Order):
            return slack_function(t.negate(part), evaluator)
        case t.Implies(premise, conclusion):
            escape = slack_function(t.negate(premise), evaluator)
            follows = slack_function(conclusion, evaluator)
            return lambda values: (
                slack if (slack := escape(values)).holds is not False else follows(values)
            )
        case t.And(parts) | t.Or(parts) if parts:
            functions = [slack_function(part, evaluator) for part in parts]
            pick = min if isinstance(formula, t.And) else max
            return lambda values: pick((each(values) for each in functions), key=_rank)
    truth = evaluator.function(formula)
    return lambda values: Slack(1.0, 1.0, True) if truth(values) else Slack(-1.0, -1.0, False)


def _rank(slack: Slack) -> tuple[int, bool, float]:
    return {False: 0, None: 1, True: 2}[slack.holds], not slack.blurred, slack.relative


def _comparison(formula: t.Compare, evaluator: Evaluator) -> Callable[[Values], Slack]:
    relation, test = formula.relation, RELATIONS[formula.relation]
    parts = [
        (evaluator.function(term), added) for term, added in terms(formula.left - formula.right)
    ]

    def slack(values: Values) -> Slack:
        signed = [term(values) if added else -term(values) for term, added in parts]
        gap = sum(signed[1:], signed[0])
        if type(gap) is not fmpq and gap.rel_accuracy_bits() < 30 and ctx.prec < QUICK[-1]:
            raise Imprecise
        try:
            holds = test(sign(gap), 0)
        except Imprecise:
            size = max(abs(arb(x)).lower() for x in signed)
            return Slack(0.0, 0.0, None, not gap.rad() < TIE_WIDTH * (size or 1))
        if gap == 0:
            return Slack(0.0, 0.0, holds)
        size = abs(arb(gap)).mid()
        scale = 1 + size if relation == "!=" else sum(abs(arb(x)).mid() for x in signed)
        direction = 1 if holds else -1
        margin = float(arb(gap).abs_lower())
        share = float((size / scale).mid())
        return Slack(direction * (share if math.isfinite(share) else 1), direction * margin, holds)

    return slack
