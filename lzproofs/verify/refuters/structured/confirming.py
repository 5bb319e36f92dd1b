"""The kernel's theorem that a point meets the hypotheses, or that the claim fails there.

Most formulas are computed. One about all the terms of a sequence is computed on a finite range.
Beyond that it follows from the nearest index, or the prover shows it.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.kernel.verdicts import Meaning, is_sequence
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.refuters.structured import lookups
from lzproofs.verify.refuters.structured.quantifiers import endless, is_finite, within
from lzproofs.verify.refuters.structured.witnesses import Witness, clamped
from lzproofs.verify.theories.computing import compute

OVERHANG = 3  # how far past the tables a quantifier is computed, for shifted indices
RESOURCES = 3_000_000  # of the solver, for one step


class Confirmation:
    """Each method raises `Refused` or `OutOfTime` if it cannot give its theorem."""

    def __init__(self, meant: Meaning, witness: Witness, reach: int, deadline: float) -> None:
        """`reach` is the greatest index at which a claim about all indices may have failed."""
        self.meant, self.witness, self.reach, self.deadline = meant, witness, reach, deadline
        self.definitions = (*witness.definitions, *meant.definitions)
        ends = [end for each in witness.tables.values() for pair in each.box for end in pair]
        self.low, self.high = min([0, *ends]) - OVERHANG, max([0, *ends]) + OVERHANG
        self.facts: list[Theorem] = []

    def theorem(self, obligation: str) -> Theorem:
        with infer.spending(resources=RESOURCES):
            return self._theorem(obligation)

    def _theorem(self, obligation: str) -> Theorem:
        meant, values, doubtful = self.meant, self.witness.values, obligation == "undefined"
        sorts = [whole(t.Var(each.name)) for each in meant.variables if each.integer]
        self.facts.append(self._true(t.all_of([*sorts, *map(has_value, map(t.Var, values))])))
        parts = [part for each in meant.hypotheses for part in t.conjuncts(each)]
        for part in parts:  # All that can be computed comes first, since it may well be false.
            if is_finite(part):
                self.facts.append(self._true(part, doubtful))
            else:
                self._true(self._finite(part))
        found, unending = list[Theorem](), [each for each in parts if not is_finite(each)]
        if obligation != "inhabited":
            found += self._failure(meant.claim)
            failed = self.there(t.Not(meant.claim))
            require(doubtful or any(failed in t.conjuncts(x.conclusion) for x in found), "it holds")
        posed = [] if obligation != "fails" or is_finite(meant.claim) else [meant.claim]
        self._show_sorts()
        # One hypothesis may be defined only because of another, as by the type of a sequence.
        for each in (*(y for x in unending for y in (defined(x), x)), *map(defined, posed)):
            self.facts += [self._always(self.there(part)) for part in t.conjuncts(each)]
        goal = meant.obligation(obligation)
        if meant.variables:
            every = cast(t.ForAll, cast(t.Not, t.conjuncts(goal)[-1]).part)
            found.append(logic.specialise(every, tuple(values[x.name] for x in every.variables)))
        return infer.tautology(goal, *found, *self.facts)

    def there(self, formula: t.N) -> t.N:
        return t.substitute(formula, self.witness.values)

    def computed(self, formula: t.Formula) -> Theorem:
        used = tuple(x for x in self.witness.values.items() if x[0] in t.free_variables(formula))
        with infer.spending(seconds=self.deadline - cpu_time()):
            return compute(formula, used, self.definitions)

    def shown(self, formula: t.Formula) -> Theorem:
        """That a closed formula is true, by computation."""
        return infer.tautology(formula, self.computed(formula))

    def _true(self, formula: t.Formula, doubtful: bool = False) -> Theorem:
        found = self.computed(formula)
        wrong = (t.Not(formula), *([] if doubtful else [t.Not(defined(formula))]))
        require(set(t.conjuncts(found.conclusion)).isdisjoint(map(self.there, wrong)), "it fails")
        return found

    def _finite(self, formula: t.Formula) -> t.ForAll:
        require(endless(formula), "a quantifier with no end is inside another")
        return within(cast(t.ForAll, formula), self.low, self.high)

    def _failure(self, claim: t.Formula) -> Iterator[Theorem]:
        """Whatever computation shows of it. What fails on a finite range fails."""
        if is_finite(claim):
            with suppress(Refused):
                yield self.computed(claim)
        elif isinstance(claim, t.And):
            parts = [x for each in claim.parts for x in self._failure(each)]
            yield from parts
            with suppress(Refused):
                yield infer.tautology(self.there(t.Not(claim)), *parts)
        elif isinstance(claim, t.ForAll):
            finite = within(claim, self.low, max(self.high, self.reach))
            found = self.computed(finite)
            for full, part in ((claim, finite), (defined(claim), defined(finite))):
                if isinstance(full, t.ForAll) and isinstance(part, t.ForAll):
                    with suppress(Refused):
                        link = _weakened(self.there(full), self.there(part))
                        yield infer.tautology(self.there(t.Not(full)), found, link)

    def _show_sorts(self) -> None:
        """That each sequence has a value just at the integers. A tail may use the plain ones."""
        tables = self.witness.tables
        for each in sorted(self.meant.sequences, key=lambda x: bool(tables[x.name].tail)):
            array = self.shown(has_value(tables[each.name].array))
            self.facts += lookups.sort(tables[each.name], is_sequence(each), array, self._proved)

    def _proved(self, goal: t.Formula, *using: Theorem) -> Theorem:
        from lzproofs.verify.provers.structured import show

        return show(goal, [*self.facts, *using], self.meant.definitions, self.deadline)

    def _always(self, formula: t.Formula) -> Theorem:
        if is_finite(formula):
            return self.shown(formula)
        finite, names = self.shown(self._finite(formula)), endless(formula)
        every = cast(t.ForAll, formula)
        sorts = [logic.assume(whole(t.Var(each.name))) for each in every.variables]
        used = {x.name for x in t.walk(formula) if isinstance(x, t.Call)}
        if not any(x.tail for x in self.witness.tables.values() if x.name in used):
            with suppress(Refused):
                nearest = {x: clamped(t.Var(x), self.low, self.high) for x in names}
                found = self._from(every, finite, nearest, sorts)
                return logic.generalise(found, every.variables)
        if len(names) > 1:
            return self._proved(formula)
        index, cases = t.Var(names[0]), []
        before, after = t.compare(index, "<", self.low), t.compare(index, ">", self.high)
        for case, place in (
            (before, t.expression(self.low)),
            (t.Not(t.Or((before, after))), index),
        ):
            found = self._from(every, finite, {index.name: place}, [*sorts, logic.assume(case)])
            cases.append(infer.given(found, [case]))
        tail = self._proved(t.ForAll(every.variables, t.Implies(after, every.body)))
        cases.append(infer.at(tail, *(t.Var(each.name) for each in every.variables)))
        return logic.generalise(infer.tautology(every.body, *cases, *sorts), every.variables)

    def _from(
        self, formula: t.ForAll, finite: Theorem, nearest: dict[str, t.Expr], given: list[Theorem]
    ) -> Theorem:
        """Its body, from what that says at the nearest indices of the finite range."""
        if isinstance(body := formula.body, t.Implies):
            with suppress(Refused):
                return infer.tautology(body, infer.linear(t.Not(body.premise), *given))
        box = cast(t.Implies, cast(t.ForAll, finite.conclusion).body).premise
        inside = t.all_of([*map(whole, nearest.values()), t.substitute(box, nearest)])
        there = infer.at(finite, *(nearest.get(x.name, t.Var(x.name)) for x in formula.variables))
        moved = t.substitute(body, nearest)
        there = infer.tautology(moved, there, infer.linear(inside, *given), *given)
        if moved == body:
            return there
        calls = (x for x in dict.fromkeys(t.walk(body)) if isinstance(x, t.Call))
        moving = [
            x
            for x in calls
            if x.name in self.witness.tables and t.free_variables(x) & nearest.keys()
        ]
        holes: dict[t.Expr, t.Expr] = {call: t.Var(f"□{k}") for k, call in enumerate(moving)}
        template, equations = infer.with_holes(body, holes), {}
        for k, call in enumerate(moving):
            table = self.witness.tables[call.name]
            pair = t.substitute(call, nearest), call
            equations[f"□{k}"] = lookups.same(
                table, *pair, self.shown(has_value(table.array)), *given
            )
        there = infer.substituted(there, t.substitute(template, nearest), equations)
        links = []
        for leaf in (x for x in _leaves(template) if t.free_variables(x) & nearest.keys()):
            require(t.free_variables(leaf) <= nearest.keys(), "it depends on the index itself")
            other = t.substitute(leaf, nearest)
            links.append(
                infer.linear(t.And((t.Implies(leaf, other), t.Implies(other, leaf))), *given)
            )
        return infer.tautology(body, there, *links)


def _weakened(full: t.ForAll, part: t.ForAll) -> Theorem:
    """That one quantifier implies another, whose body has a further premise."""
    names = [t.Var(each.name) for each in full.variables]
    sorts = [logic.assume(whole(each)) for each in names]
    body = infer.tautology(part.body, infer.at(logic.assume(full), *names), *sorts)
    return infer.given(logic.generalise(body, part.variables), [full])


def _leaves(formula: t.Formula) -> Iterator[t.Formula]:
    if isinstance(formula, t.Compare | t.ForAll):
        yield formula
    else:
        for each in t.children(formula):
            yield from _leaves(cast(t.Formula, each))
