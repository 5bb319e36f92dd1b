"""The kernel's theorem that a witness meets an obligation."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from typing import Any, cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import Lambda, defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem, extent, require
from lzproofs.verify.kernel.verdicts import Meaning, is_sequence
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.refuters.laws.witnesses import Witness
from lzproofs.verify.theories.citing import cite
from lzproofs.verify.theories.computing import compute
from lzproofs.verify.theories.laws import MAX_TERMS, average

SOLVER_EFFORT, SIDE_GOAL_SECONDS = 200_000, {"fails": 0.7, "inhabited": 1.0, "undefined": 0.1}


def confirmed(
    meant: Meaning, name: str, witnesses: Iterable[Witness], last: int, deadline: float
) -> tuple[Witness, Theorem]:
    """A witness that does, or else `Refused`. They differ only after the `last` term that matters.

    One that computation alone confirms is preferred to one that needs the provers.
    """
    open_ones: list[tuple[list[t.Formula], _Attempt]] = []
    for witness in witnesses:
        with suppress(Refused):
            attempt = _Attempt(meant, name, witness, last, deadline)
            if not (rest := attempt.unmet()):
                open_ones = [(rest, attempt)]
                break
            open_ones.append((rest, attempt))
    for rest, attempt in sorted(open_ones, key=lambda x: extent(t.And(tuple(x[0]))))[:2]:
        with suppress(Refused):
            return attempt.witness, attempt.completed(rest + attempt.averaged(attempt.claim, last))
    raise Refused("no witness was confirmed")


class _Attempt:
    def __init__(self, meant: Meaning, name: str, witness: Witness, last: int, deadline: float):
        self.meant, self.witness, self.deadline = meant, witness, deadline
        (point, functions), self.goal = witness, meant.obligation(name)
        self.definitions = (*functions, *meant.definitions)
        nowhere = cast(t.ForAll, cast(t.Not, t.conjuncts(self.goal)[-1]).part)
        there = logic.specialise(nowhere, tuple(point[each.name] for each in meant.variables))
        sorts, denied = t.children(there.conclusion)
        parts = (*t.conjuncts(cast(Any, sorts))[1:], *t.conjuncts(cast(t.Not, denied).part))
        late = t.conjuncts(t.substitute(t.And((meant.posed, t.Not(meant.claim))), point))
        self.claim = [each for each in dict.fromkeys(parts) if each in late]
        self.hypotheses = [each for each in dict.fromkeys(parts) if each not in late]
        cases = (x for each in functions for x in t.walk(each.body) if isinstance(x, t.Compare))
        self.uniform = all(each.relation == "==" for each in cases)  # with no table of terms
        self.horizon = 2 if self.uniform and not _ranges(meant) else last + 1
        self.theorems, self.patience = [there], SIDE_GOAL_SECONDS[name]

    def _limits(self) -> AbstractContextManager:
        return infer.spending(seconds=self.deadline - cpu_time(), resources=SOLVER_EFFORT)

    def unmet(self) -> list[t.Formula]:
        """What is left to show of the hypotheses. One index will often do for all."""
        rest = [each for each in self.hypotheses if not self._holds_at_any_index(each)]
        return self.averaged(rest, self.horizon) if rest else []

    def _holds_at_any_index(self, hypothesis: t.Formula) -> bool:
        """Writing out the indices instead is slow where a hypothesis has several."""
        count, indices = len(self.theorems), getattr(hypothesis, "variables", ())
        with suppress(Refused):
            if (self.uniform or len(indices) > 2) and not self.averaged([hypothesis], -1):
                return True
        del self.theorems[count:]
        return False

    def averaged(self, parts: list[t.Formula], horizon: int) -> list[t.Formula]:
        """What is left to show of them. Raises `Refused` if one is false."""
        with self._limits():
            found = average(t.all_of(parts), min(horizon, MAX_TERMS), self.definitions)
        self.theorems.append(found)
        rest = t.conjuncts(cast(t.Implies, found.conclusion).premise)
        require(t.FALSE not in rest, "the witness does not meet it")
        return list(dict.fromkeys(rest))

    def completed(self, rest: list[t.Formula]) -> Theorem:
        with self._limits():
            deadline = min(self.deadline, cpu_time() + self.patience)
            shown = [_shown(each, self.definitions, deadline) for each in rest]
            sorts = list(map(_is_sequence, self.meant.sequences, self.witness[1]))
        return infer.tautology(self.goal, *self.theorems, *shown, *sorts)


def _ranges(meant: Meaning) -> bool:
    """Whether a hypothesis, or the claim, holds a quantifier that a size cuts short."""
    sizes = {each.name for each in meant.variables if each.integer}
    formulas = (x for each in (meant.claim, *meant.hypotheses) for x in t.walk(each))
    premises = (x.premise for x in formulas if isinstance(x, t.Implies))
    return any(sizes & t.free_variables(each) for each in premises)


def _shown(formula: t.Formula, definitions: tuple[Lambda, ...], deadline: float) -> Theorem:
    """A formula that has no randomness left."""
    if isinstance(formula, t.ForAll):
        parts = [_shown(each, definitions, deadline) for each in t.conjuncts(formula.body)]
        return logic.generalise(infer.tautology(formula.body, *parts), formula.variables)
    for method in ("linear", "real"):
        with suppress(Refused):
            return deduce(_on_signs(formula), formula, method, 0)
    if not t.free_variables(formula):
        with suppress(Refused):
            return infer.tautology(formula, compute(formula, (), definitions))
    from lzproofs.verify.provers.structured import show

    return show(formula, (), definitions, deadline)


def _on_signs(formula: t.Formula) -> tuple[Theorem, ...]:
    """The lemma that bounds a fair sign's generating function, if the formula may need it."""
    powers = [x.args[0] for x in t.walk(formula) if isinstance(x, t.Op) and x.name == "exp"]
    if len(powers) != 3 or any(defined(each) != t.TRUE for each in powers):
        return ()
    return (logic.instance(cite("fair-sign-within"), tuple(zip("xyc", powers, strict=True)), ()),)


def _is_sequence(sequence: Sequence, function: Lambda) -> Theorem:
    goal = cast(t.ForAll, is_sequence(sequence))
    arguments = [t.Var(each.name) for each in goal.variables]
    known = [infer.at(logic.assume(function.equation()), *arguments)]
    body: Any = function(*arguments)
    if isinstance(body := body.then if sequence.arity > sequence.reals else body, t.Binder):
        known.append(average(has_value(body), 0, ()))
    return logic.generalise(infer.linear(goal.body, *known), goal.variables)
