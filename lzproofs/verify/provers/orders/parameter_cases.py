"""Proving a formula about a limit for all values of the parameters, in cases if need be."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import gamma
from lzproofs.verify.language.tree import Expr, Formula, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.orders.chosen_constants import Constants, Patience
from lzproofs.verify.provers.orders.dominance import shown
from lzproofs.verify.provers.orders.forms import gamma_of
from lzproofs.verify.provers.symbolic import algebra as al

MAX_CASES = 4  # within one another
RESOURCES = 300_000  # of z3, for one step: with integers, its search need not end

Case = tuple[Formula, ...]


@dataclass
class CaseSplit:
    """One attempt. `closed` gathers the cases that are proved, and `stuck` is one that is not."""

    patience: Patience
    closed: list[tuple[Case, Constants]] = field(default_factory=list)
    stuck: Case = ()
    approximate: bool = False  # whether more depth could help

    def could_gain(self, patience: Patience) -> bool:
        """Whether, after this attempt has failed, one with that patience may succeed."""
        deeper = self.approximate and patience.depth > self.patience.depth
        return deeper or patience.effort > self.patience.effort

    def prove(self, scope: Scope, formula: Formula, case: Case = ()) -> Theorem:
        taken = {each.name for each in t.walk(formula) if isinstance(each, t.Var)}
        taken |= {v.name for each in t.walk(formula) for v in getattr(each, "variables", ())}
        constants = Constants(scope, taken, self.patience)
        try:
            with infer.spending(resources=RESOURCES):
                _learn_of_gamma(constants, formula)
                theorem = constants.closed(shown(constants, formula))
        except Refused:
            self.stuck, self.approximate = case, self.approximate or constants.approximate
            doubt = next(_doubts(scope, constants, t.free_variables(formula)), None)
            if doubt is None or len(case) >= MAX_CASES:
                raise
            return self._by_sign(scope, doubt, formula, case)
        self.closed.append((case, constants))
        return theorem

    def _by_sign(self, scope: Scope, doubt: Expr, formula: Formula, case: Case) -> Theorem:
        found = [scope.show(defined(doubt))]
        for condition in (compare(doubt, relation, 0) for relation in ("==", ">", "<")):
            if scope.facts.holds(opposite := t.negate(condition)):
                found.append(scope.show(opposite))
                continue
            inner, within = scope.given(condition), (*case, condition)
            if value := _root(doubt) if condition.relation == "==" else None:
                equation = inner.show(compare(t.Var(value[0]), "==", value[1]))
                there = t.substitute(formula, dict([value]))
                theorem = self.prove(_at(inner, equation), there, within)
                theorem = infer.substituted(theorem, formula, {value[0]: infer.flipped(equation)})
            else:
                theorem = self.prove(inner, formula, within)
            found.append(infer.given(theorem, [condition]))
        return infer.linear(formula, *found)


def _at(scope: Scope, equation: Theorem) -> Scope:
    known = scope.substituting(equation)
    return scope.knowing(*known.theorems[len(scope.theorems) :], tell=True)


def _root(term: Expr) -> tuple[str, Expr] | None:
    """A variable in which the term is linear, and its value where the term is 0."""
    for name in sorted(t.free_variables(term)):
        found = al.polynomial(term, name) or {}
        if max(found, default=0) == 1 and isinstance(found[1], t.Num):
            return name, al.cancel(-found.get(0, al.ZERO) / found[1])
    return None


def _doubts(scope: Scope, constants: Constants, parameters: frozenset[str]) -> Iterator[Expr]:
    """Terms in the parameters whose signs are open, and bear on those that were wanted."""

    def parts(term: Expr) -> Iterator[Expr]:
        for factor, _ in al.factors(term)[1]:
            match factor:
                case Op("abs" | "sqrt", (inner,)):
                    yield from parts(inner)
                case Op("log", (inner,)):
                    yield from parts(inner - 1)
                case _:
                    yield factor

    for doubt in dict.fromkeys(constants.doubts):
        for part in parts(doubt):
            names = t.free_variables(part)
            if not (names and names <= parameters) or scope.facts.sign(part):
                continue
            if not scope.facts.holds(compare(part, "==", 0)) and scope.facts.defines(part):
                yield part


def _learn_of_gamma(constants: Constants, formula: Formula) -> None:
    """That x! is positive, with bounds, where x is a parameter and need not be whole."""
    for part in dict.fromkeys(t.walk(formula)):
        if (x := gamma_of(part)) is not None and t.free_variables(x) <= t.free_variables(formula):
            with suppress(Refused):
                bounds = constants.scope.apply("stirling-gamma", x=x)
                constants.learn(infer.linear(compare(gamma(x), ">", 0), bounds))
