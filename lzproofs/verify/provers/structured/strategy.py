"""The order in which a formula is attacked: openers, then its question, then closers."""

from contextlib import suppress

from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language.tree import And, ForAll, Formula, Implies
from lzproofs.verify.provers.structured import registry
from lzproofs.verify.provers.structured.knowledge import Knowledge, Unshown
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.tracing import trace

REASONS = {
    "termwise": "term by term",
    "below_each": "for each term of the maximum",
    "at_once": "by elementary estimates",
    "by_scalar_provers": "by elementary estimates",
    "by_a_shorter_goal": "by a bound on one term",
    "by_a_bound": "by a bound on one term",
    "cases": "by cases",
}


def by_any_tactic(known: Knowledge, formula: Formula, depth: int) -> Theorem:
    """An opener that raises `Refused` says that nothing else is worth trying."""
    if all(isinstance(each, And | Implies | ForAll) for each in known.run.stack[:-1]):
        known.run.stuck = formula
    for opener in registry.openers(depth):
        if theorem := opener(known, formula, depth):
            return theorem
    trace(known, f"depth {depth}", formula)
    question = Question(known, formula, depth)
    with suppress(Refused):
        return question.answer()
    for closer in registry.closers(depth):
        with suppress(Refused):
            if theorem := closer(question):
                if reason := REASONS.get(closer.__name__):
                    known.run.reasons.setdefault(theorem, reason)
                return theorem
    trace(known, "failed", formula)
    raise Unshown(formula)
