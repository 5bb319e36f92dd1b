"""The engine's way into analysis. It is quick to decline a formula of another subject."""

from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel.terms import has_value, memoized
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import is_sequence
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition, Sequence
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.unfolding import unguarded

KINDS = frozenset({"integral", "diff", "lim", "sup"})
BUSY = "analysis"  # It marks the knowledge that these tactics hand back to the engine.


@memoized
def _kinds(node: t.Node) -> frozenset[str]:
    """Its binders, its calls with `()`, and `form` if it has a form."""
    own = (
        {node.kind}
        if isinstance(node, t.Binder)
        else {"form"}
        if isinstance(node, t.Apply)
        else set()
    )
    own |= {f"{node.name}()"} if isinstance(node, t.Call) else set()
    return frozenset(own).union(*map(_kinds, t.children(node)))


@memoized
def _declared(formula: Formula) -> Sequence | None:
    """The sequence or function of which the formula says that it has values."""
    call = next((each for each in t.walk(formula) if isinstance(each, t.Call)), None)
    if not (call and isinstance(formula, t.ForAll)):
        return None
    count = len(call.args)
    if formula.body == has_value(call) and call.args == tuple(
        t.Var(v.name) for v in formula.variables
    ):
        return Sequence(call.name, count, reals=0 if formula.variables[0].integer else count)
    sorts = (Sequence(call.name, count, whole, k) for whole in (False, True) for k in (0, count))
    return next((each for each in sorts if is_sequence(each) == formula), None)


def _concerns(known: Knowledge, formula: Formula) -> bool:
    kinds = _kinds(formula)
    if BUSY in known.tried or "mean" in kinds or "ω" in t.free_variables(formula):
        return False
    if kinds & KINDS:
        return True
    unknown = (each for each in map(_declared, known.assumed) if each and each.reals)
    return (
        any(each.endswith("()") for each in kinds)
        and any(f"{f.name}()" in kinds for f in unknown)
        and "ℙ" not in known.names
    )


def _is_series(known: Knowledge, formula: Formula) -> bool:
    """Whether it says that a series converges, in a claim of analysis."""
    match formula:
        case t.Compare(left=t.Big(high=t.INFINITY) as series) if formula == has_value(series):
            return bool(known.run.whole and _concerns(known, known.run.whole[0].claim))
    return False


def opener(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """A comparison of numbers is tried here first, and so is whether a binder has a value."""
    if _is_series(known, formula):
        return _attempt(known, formula)
    if not (isinstance(formula, t.Compare) and _concerns(known, formula)):
        return None
    if formula == has_value(formula.left):
        return _attempt(known, formula) if _kinds(formula) & KINDS else None
    if "form" in _kinds(formula) and not _kinds(formula) & KINDS:
        summed = (each for each in t.walk(formula) if isinstance(each, t.Big))
        return (
            _attempt(known, formula, 0.6)
            if depth and any(_concerns(known, has_value(x)) for x in summed)
            else None
        )
    return _attempt(known, formula) if depth else None


def closer(question: Question) -> Theorem | None:
    known, goal = question.known, question.goal
    hypotheses = any(_concerns(known, each) for each in known.stated if isinstance(each, t.Compare))
    return (
        _attempt(known, goal, 0.6)
        if _concerns(known, goal) or (hypotheses and BUSY not in known.tried)
        else None
    )


def _attempt(known: Knowledge, formula: Formula, part: float = 0.9) -> Theorem | None:
    """With no arrays in it, nothing else can show it, so it takes its part of all the time left."""
    from lzproofs.verify.provers.structured.analysis import goals, proving  # It loads NumPy.

    scope, stated = _scope(known), list(known.run.stack)
    if (known, formula) in (tried := goals.memory(scope, "tried")):
        return None
    tried[known, formula] = None
    if known.run.whole:
        statement, last = known.run.whole
        stated += statement.claim, unguarded(statement.claim)
        if (
            "form" not in _kinds(formula)
            and _kinds(formula) & KINDS
            and len(tried) <= 1 + len(stated)
        ):
            scope.session.deadline = last
    claims = (each for goal in stated for each in t.walk(goal) if isinstance(each, t.Compare))
    goals.memory(scope, "claims").update(dict.fromkeys(claims))
    with suppress(Refused), goals.share(scope, part):
        return goals.in_rounds(scope, lambda: proving.from_facts(scope, formula))
    return None


def _scope(known: Knowledge) -> Scope:
    run = known.run
    definitions = {k: Definition(k, f.parameters, f.body, 0) for k, f in run.functions.items()}
    session = cast(Session, run.sessions.setdefault(BUSY, Session(run.deadline, definitions)))
    session.deadline, session.theorems["run"] = run.deadline, run
    theorems = []
    for lead in known.leads:
        with suppress(Refused):
            theorem = infer.tautology(lead.formula, lead.prove(known, EVIDENT))
            for part in t.conjuncts(lead.formula):
                if sequence := _declared(part):
                    session.sequences[sequence.name] = sequence
                    session.domains[sequence.name] = [infer.tautology(part, theorem)]
                else:
                    theorems.append(infer.tautology(part, theorem))
    scope = Scope.empty(session).knowing(*theorems, tell=True)
    scope.assumed, scope.fixed = known.assumed, known.fixed
    return scope
