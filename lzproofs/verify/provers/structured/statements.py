"""From a whole statement to its obligation `holds`: hypotheses, definedness, hints and claim."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, cast

from lzproofs.verify.exposition.outline import ProofLine
from lzproofs.verify.exposition.typed_prose import TypedNarrator
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning, is_sequence
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import closed
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.structured.distributions.recursions import with_positive_weights
from lzproofs.verify.provers.structured.hints import with_hint
from lzproofs.verify.provers.structured.inducting import by_induction
from lzproofs.verify.provers.structured.knowledge import (
    EVIDENT,
    FAR,
    NEAR,
    UTMOST,
    Knowledge,
    Run,
    Unshown,
)
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.narration import narrated
from lzproofs.verify.provers.structured.scripts import Script, read_script
from lzproofs.verify.theories.unfolding import unguard, unguarded

if TYPE_CHECKING:
    from lzproofs.verify.refuters.structured.plausibility import Plausibility

HINT_SHARE = 0.4  # of the time that is left, for each hint
Written = tuple[Script, str]
"""The names in which a written proof is read, and its lines."""


def holds(
    statement: Statement,
    meant: Meaning,
    deadline: float,
    written: Written | None = None,
    trace: bool = False,
) -> tuple[Theorem, tuple[ProofLine, ...]]:
    """The theorem, and the lines of its printed proof. Raises `Refused`, with the open subgoal."""
    run = Run(deadline, {each.name: each for each in meant.definitions}, trace=trace)
    run.whole = statement, deadline
    try:
        return _holds(statement, meant, run, written)
    except (Refused, OutOfTime):
        raise Refused(TypedNarrator(statement).open_goal(run.stuck or meant.claim)) from None


def _holds(
    statement: Statement, meant: Meaning, run: Run, written: Written | None
) -> tuple[Theorem, tuple[ProofLine, ...]]:
    sorts = list(map(is_sequence, meant.sequences))
    known = Knowledge(run, sorts).knowing(*map(logic.assume, sorts)).over(*meant.variables)
    admitted = list(map(meant.admission, meant.hypotheses))
    known, posed = _with_hypotheses(known.but(assumed=known.assumed.union(admitted)), meant)
    known = with_positive_weights(known)
    if not written:
        run.is_false = _sampled(statement, known)
    for hint, own in zip(closed(statement).hints, statement.hints, strict=True):
        with suppress(Refused), run.within(HINT_SHARE * run.seconds_left()):
            known = with_hint(known, replace(own, content=hint.content), statement)
    if written:
        script, known, lines = written[0].opening(known, read_script(written[1]))
        claim = script.prove(known, unguarded(meant.claim), lines)
        posed.append(known.knowing(claim).search(meant.posed))
    else:
        posed.append(known.search(meant.posed))
        claim = _by_hinted_induction(known, statement, unguarded(meant.claim))
    body = meant.obligation("holds")
    body = cast(t.ForAll, body).body if meant.variables else body
    goal = cast(t.Implies, body).conclusion if admitted else body
    parts = {*admitted, *t.conjuncts(t.And(tuple(admitted)))}
    theorem = infer.tautology(goal, *posed, claim, unguard(meant.claim))
    general = logic.generalise(
        infer.tautology(body, infer.given(theorem, infer.ordered(theorem.assumptions & parts))),
        meant.variables,
    )
    return general, narrated(claim, run.reasons)


def _waits_for_a_mean(hypothesis: Formula) -> bool:
    """A mean exists by the hypotheses on conditional laws and finiteness, so those come first."""
    kinds = {each.kind for each in t.walk(hypothesis) if isinstance(each, t.Binder)}
    return "mean" in kinds and "finite" not in kinds


def _with_hypotheses(known: Knowledge, meant: Meaning) -> tuple[Knowledge, list[Theorem]]:
    """A hypothesis counts once it is shown to be defined, which may take another."""
    pending, found = sorted(meant.hypotheses, key=_waits_for_a_mean), []
    for depth in (EVIDENT, EVIDENT, NEAR, FAR, UTMOST):
        for each in list(pending):
            if defined(each) != t.TRUE and defined(each) in t.conjuncts(meant.admission(each)):
                known = known.given(meant.admission(each))
            if posed := known.attempt(defined(each), depth):
                fact = infer.tautology(each, posed, logic.assume(meant.admission(each)))
                known = known.knowing(fact)
                known.run.remember(posed)
                found.append(posed)
                pending.remove(each)
    if pending:
        raise Unshown(defined(pending[0]))
    return known, found


def _by_hinted_induction(known: Knowledge, statement: Statement, claim: Formula) -> Theorem:
    for hint in statement.hints:
        if hint.kind == "induction" and isinstance(hint.content, t.Var):
            with suppress(Refused), known.run.within(HINT_SHARE * known.run.seconds_left()):
                if theorem := by_induction(known, claim, Knowledge.search, [hint.content.name]):
                    return theorem
    return known.search(claim)


def _sampled(statement: Statement, top: Knowledge) -> Callable[[Knowledge, Formula], bool]:
    """A test in floats, which spares the search the subgoals that are plainly false."""
    samples = cache(partial(_plausibility, statement))

    @cache
    def is_false(known: Knowledge, formula: Formula) -> bool:
        variables, premises = known.fixed[len(top.fixed) :], known.assumed - top.assumed
        if not all(each.integer for each in variables):
            return False
        return samples().is_false(unguarded(formula), variables, infer.ordered(premises))

    return is_false


def _plausibility(statement: Statement) -> "Plausibility":
    from lzproofs.verify.refuters.structured.plausibility import Plausibility  # It needs NumPy.

    return Plausibility(statement)


def show(
    formula: Formula,
    theorems: Iterable[Theorem | Lead],
    definitions: Iterable[Lambda],
    deadline: float,
    depth: int = UTMOST,
) -> Theorem:
    """A side goal, from some theorems and definitions. It may rest on their assumptions."""
    theorems = list(theorems)
    assumed = (x for each in theorems if isinstance(each, Theorem) for x in each.assumptions)
    run = Run(deadline, {each.name: each for each in definitions})
    return Knowledge(run, assumed).knowing(*theorems).search(formula, depth)
