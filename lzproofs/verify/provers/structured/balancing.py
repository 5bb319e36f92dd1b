"""Inequalities between vectors that stochastic matrices act on, by the maximum principle.

What is known of every entry is averaged over the rows of the matrices, and taken where each
maximum is attained. A linear programme finds the few such facts that add up to the goal. This
gives contractions, comparisons with fixed points and bounds by residuals, in any notation.
"""

from contextlib import suppress
from functools import partial
from math import inf
from typing import cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.functions import ZERO
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import recalling
from lzproofs.verify.provers.structured.averages import Averager
from lzproofs.verify.provers.structured.eliminating import combined
from lzproofs.verify.provers.structured.inducting import by_induction
from lzproofs.verify.provers.structured.knowledge import EVIDENT, FAR, UTMOST, Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, is_quantified, meaning_of
from lzproofs.verify.provers.structured.normal_forms import normal, outermost
from lzproofs.verify.provers.structured.parameters import RANGES, sample
from lzproofs.verify.provers.structured.programme import Programme, ProgrammeRow
from lzproofs.verify.provers.structured.survey import Survey, is_unity
from lzproofs.verify.provers.structured.tracing import trace
from lzproofs.verify.theories.unfolding import unguarded

MAX_FAULTS = 6
RESERVE = 0.1  # of the time that is left, for other tactics


def by_averages(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """Only for a goal that was stated, and not for each that another tactic tries."""
    if not any(map(_is_stochastic, known.clauses)):
        return None
    if any(isinstance(each, t.Compare) for each in known.run.stack[:-1]):
        return None
    asked = known.run.sessions.setdefault("averages", set())
    if unguarded(formula) != formula or (known, formula) in asked:
        return None
    asked.add((known, formula))
    if "averages" in known.tried or formula == has_value(getattr(formula, "left", t.PI)):
        return None
    run, before = known.run, known.run.deadline
    if run.end < inf:  # It is tried only once, and so gets more than the share of one depth.
        run.deadline = max(before, run.end - RESERVE * (run.end - cpu_time()))
    try:
        return _at_once_or_by_induction(known.but(tried=known.tried | {"averages"}), formula)
    finally:
        run.deadline = before


def _at_once_or_by_induction(known: Knowledge, formula: Formula) -> Theorem | None:
    with suppress(Refused):
        if isinstance(formula, t.Compare):
            return balanced(known, formula)
    timed = any(isinstance(x, t.Call) or getattr(x, "name", "") == "power" for x in t.walk(formula))
    if timed and "induction" not in known.tried and isinstance(formula, t.Compare | t.ForAll):
        return by_induction(known, formula, balanced)
    return None


def balanced(known: Knowledge, goal: Formula) -> Theorem:
    if isinstance(goal, t.ForAll | t.Implies):
        return known.introducing(goal, balanced)
    if isinstance(goal, t.And):
        return infer.tautology(goal, *(balanced(known, each) for each in goal.parts))
    if not isinstance(goal, t.Compare) or goal.relation == "!=" or meaning_of(goal):
        raise Refused("it is not an inequality")
    if goal == has_value(goal.left):
        return known.search(goal, FAR)
    if not outermost(normal(goal)) and (theorem := known.attempt(goal)):
        return theorem
    survey = Survey(averager := Averager(known), goal)
    recalling.complete(survey, balanced)
    plain = [
        x.at({})
        for x in known.clauses
        if not (x.variables or x.premises or outermost(x.conclusion) or is_quantified(x.conclusion))
    ]
    samples = (sample(known.fixed, [x.formula for x in plain], k) for k in range(len(RANGES)))
    programmes = [Programme(survey, each) for each in samples]
    while True:
        rows, faults = _needed(survey, programmes), len(averager.faulty)
        try:
            facts = [averager.theorem(each.fact, each.places) for each in rows if each.fact]
            break
        except Refused as cause:
            trace(known, "cannot average", goal, cause)
            if not faults < len(averager.faulty) <= MAX_FAULTS:
                raise
    for fact, places in programmes[0].on_pinned():
        with suppress(Refused):
            facts.append(averager.theorem(fact, places))
    facts += (known.show(_placed(x)) for x in rows if not x.fact)
    theorem = combined(known, goal, [*facts, *(x.prove(known, EVIDENT) for x in plain)])
    known.run.reasons[theorem] = "by averaging, and comparing where each maximum is attained"
    return theorem


def _needed(survey: Survey, programmes: list[Programme]) -> list[ProgrammeRow]:
    """Rows that give the goal at each sample."""
    found: list[ProgrammeRow] = []
    for k, programme in enumerate(programmes):
        if k and programme.accepts(found):
            continue
        while (rows := programme.needed(programme.rows())) is None:
            survey.known.run.seconds_left()
            if not _widened(survey):
                break
        if rows is None and not k:
            raise Refused("no averages give it")
        if rows is not None:
            found = rows if all(each.accepts(rows) for each in programmes[:k]) else found + rows
    return found


def _widened(survey: Survey) -> bool:
    more = partial(recalling.enrich, survey, balanced)
    return more(FAR) or survey.compare_operands() or survey.compare_operands(ZERO) or more(UTMOST)


def _placed(row: ProgrammeRow) -> Formula:
    formula = cast(Formula, row.origin)
    for place in row.places:
        formula = t.substitute(formula, {place.index: place.term})
    return formula


def _is_stochastic(clause: HornClause) -> bool:
    """Whether it says that weights sum to 1 over the range of one of their own indices."""
    ends = (x.right for x in clause.premises if isinstance(x, t.Compare) and x.relation == "<=")
    return is_unity(clause.conclusion) and clause.conclusion.left.high in ends  # type: ignore[attr-defined]
