"""Deciding a limit by SymPy's algebra, which keeps no evidence, where `limits` has found nothing.

A proof covers every value of the parameters, in cases if need be. A refutation fixes them at one
point, and shows by a proved limit that the claim fails for arbitrarily large T.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TypeVar

from lzproofs.verify.asymptotics import Constants, NoExpansion, Tail, in_every_case
from lzproofs.verify.evaluation import Point, Unsettled
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.obligations import Context, Obligation, Obligations
from lzproofs.verify.formula.reading import (
    is_defined,
    period_of,
    reads_as_gamma,
    with_definitions_applied,
    without_rounding,
)
from lzproofs.verify.formula.uniform import members, proof_over_range, range_and_body
from lzproofs.verify.formula.wellposed import (
    IllPosed,
    breaking_point,
    inhabitant,
    is_met,
    open_obligation,
)
from lzproofs.verify.formula.witnesses import by_explicit_constants
from lzproofs.verify.language import Limit, Statement, constant_value, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import is_count
from lzproofs.verify.latex import to_latex
from lzproofs.verify.provers import prove
from lzproofs.verify.refuters import Finding, Search
from lzproofs.verify.refuters.sampling import simple_points
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result, Step, Verdict

PARAMETER_POINTS = 40
LARGE = 10**6  # terms inside sums are proved defined from here on
FIRST_TERMS = 6  # of a sum, at each end, which are searched for an undefined one
MAX_PERIOD = 12

Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Approach:
    """The limit variable as a function of a variable of the same name that tends to +∞."""

    path: t.Expr
    integer: bool


def decide_limit(statement: Statement, limit: Limit, clock: Clock) -> Result:
    try:
        return _Problem(with_definitions_applied(statement, limit.variable), limit, clock).decide()
    except IllPosed as error:
        return error.result


class _Problem:
    def __init__(self, statement: Statement, limit: Limit, clock: Clock) -> None:
        self.limit, self.name, self.clock = limit, limit.variable, clock
        self.integer = (
            self.name in statement.integers if limit.declared else is_count(statement.claim, limit)
        )
        variables = [each for each in statement.variables if each.name != self.name]
        moving = [h for h in statement.hypotheses if self.name in t.free_variables(h)]
        self.conditions = t.all_of(moving)
        claim = without_rounding(statement.claim, self.name) if self.integer else statement.claim
        self.statement = replace(
            statement,
            claim=claim,
            variables=(*variables, t.Variable(self.name, self.integer)),
            limit=None,
        )
        fixed = tuple(h for h in statement.hypotheses if h not in moving)
        self.parameters = replace(
            self.statement, claim=t.TRUE, variables=tuple(variables), hypotheses=fixed, hints=()
        )
        obligations = Obligations(self.statement).of(t.And((self.conditions, claim)))
        self.obligations = [each for each in obligations if not reads_as_gamma(each, self.name)]
        self.gammas = {each.part for each in obligations if reads_as_gamma(each, self.name)}

    def decide(self) -> Result:
        if self.integer and self.limit.target not in (t.INFINITY, -t.INFINITY):
            return Result(Verdict.ILL_POSED, "an integer cannot tend to a finite limit")
        search = Search(replace(self.parameters, claim=self._fixed_parts()))
        if (finding := search.run(self.clock.share(0.1, 0.03), rounds=1)) is not None:
            return wording.undefined(search.simplest(finding, self.clock.share(0.05)))
        sound = not open_obligation(search, self.clock.part(0.2))
        sound &= bool(inhabitant(search, self.clock.part(0.2)))
        steps: list[Step] = []
        failures = [] if sound else [(self.parameters, "that the hypotheses are well posed")]
        # Definedness has cases of its own: those on the sign of 1/a, say, leave out a = 0.
        doubts = {each: cases for each in self.obligations if (cases := self._open_cases(each))}
        failures += [(case, str(each)) for each, cases in doubts.items() for case in cases]
        for case, outcome in in_every_case(
            Constants(self.parameters, self.clock.deadline), self._prove
        ):
            if isinstance(outcome, NoExpansion):
                failures.append((case.parameters, str(outcome) or "the leading terms cancel"))
                continue
            for condition in case.parameters.hypotheses[len(self.parameters.hypotheses) :]:
                steps.append(Step(f"Case {to_text(condition)}:", f"Case ${to_latex(condition)}$:"))
            steps += outcome
        if not failures:
            return Result(Verdict.PROVED, steps=tuple(steps))
        # A `for` is proved only by inequalities, which need their share of the time.
        refutation, ranging = None, isinstance(self.statement.claim, t.ForAll)
        patience = self.clock.part(0.15 if ranging else 1)
        for point in self._points(list(dict.fromkeys(case for case, _ in failures))):
            self._seek_undefined(point, list(doubts))
            refutation = refutation or self._refute(point, list(doubts))
            if (refutation and not doubts) or not patience.left:
                break
        if refutation:
            return refutation
        unknown = Result(Verdict.UNKNOWN, "no limit was proved", subgoal=failures[0][1])
        return self._by_inequalities() or unknown

    def _by_inequalities(self) -> Result | None:
        if isinstance(self.statement.claim, t.ForAll):
            near = self._far(self.parameters.hypotheses)
            return proof_over_range(near, self._instead, self.clock)
        if self.limit.target == t.INFINITY:
            return by_explicit_constants(self.statement, self.name, self.clock)
        return None

    def _instead(self, claim: t.Formula) -> Result:
        """The verdict on another claim about the same limit."""
        limit = replace(self.limit, declared=True)
        try:
            return _Problem(replace(self.statement, claim=claim), limit, self.clock).decide()
        except IllPosed as error:
            return error.result

    def _fixed_parts(self) -> t.Formula:
        """That the parts which never move are defined, unless a moving hypothesis guards them."""
        if t.free_variables(self.conditions) - {self.name}:
            return t.TRUE
        return t.all_of(
            is_defined(each.part)
            for each in self.obligations
            if each.context == Context() and self.name not in t.free_variables(each.part)
        )

    def _approaches(self) -> list[Approach]:
        large, target = t.Var(self.name), self.limit.target
        if target in (t.INFINITY, -t.INFINITY):
            return [Approach(large if target == t.INFINITY else -large, self.integer)]
        sides = [self.limit.side] if self.limit.side else [1, -1]
        paths = {1: target + 1 / large, -1: target - 1 / large}
        if constant_value(target) == 0:
            paths = {1: 1 / large, -1: -1 / large}
        return [Approach(paths[side], integer=False) for side in sides]

    def _residues(self, approach: Approach) -> list[Approach]:
        """An integer's classes modulo the period of (-1)^T, floor(T/3) and the like."""
        period = period_of(self.statement.claim) if approach.integer else 1
        return [
            Approach(t.substitute(approach.path, {self.name: period * t.Var(self.name) + r}), True)
            for r in range(period * (1 < period <= MAX_PERIOD))
        ]

    def _tail(self, constants: Constants, approach: Approach, point: Point | None = None) -> Tail:
        return Tail(constants, self.name, approach.path, approach.integer, as_trees(point or {}))

    def _every_way(self, constants: Constants, task: Callable[[Tail], list[Step]]) -> list[Step]:
        """Run a proof on each side of the limit that is in the domain, by residues if need be."""
        steps: list[Step] = []
        for approach in self._approaches():
            if _shown(self._tail(constants, approach).holds, t.negate(self.conditions)):
                continue
            try:
                steps += task(self._tail(constants, approach))
            except NoExpansion:
                if not (classes := self._residues(approach)):
                    raise
                steps += [step for each in classes for step in task(self._tail(constants, each))]
        return steps

    def _prove(self, constants: Constants) -> list[Step]:
        def along(tail: Tail) -> list[Step]:
            if isinstance(self.statement.claim, t.ForAll) or not tail.holds(self.statement.claim):
                raise NoExpansion(to_text(self.statement.claim))
            steps = tail.explained("the claim follows from the leading terms of its sides.")
            if not tail.holds(self.conditions):
                raise NoExpansion("that the hypotheses hold near the limit")
            return steps

        if not (steps := self._every_way(constants, along)):
            raise NoExpansion("that the hypotheses hold near the limit")
        return steps

    def _open_cases(self, obligation: Obligation) -> list[Statement]:
        """The cases of the parameters in which it is not proved to be met near the limit."""

        def met(tail: Tail) -> list[Step]:
            if not self._eventually_met(obligation, tail, tail.constants.parameters.hypotheses):
                raise NoExpansion
            return []

        constants = Constants(self.parameters, self.clock.deadline)
        cases = in_every_case(constants, lambda case: self._every_way(case, met))
        return [case.parameters for case, outcome in cases if isinstance(outcome, NoExpansion)]

    def _eventually_met(
        self, obligation: Obligation, tail: Tail, hypotheses: tuple[t.Formula, ...]
    ) -> bool:
        need, context = obligation.need, obligation.context
        if isinstance(need, t.Formula) and not context.variables:
            return tail.holds(t.Or((*map(t.negate, context.guards), need)))
        if not self.gammas.isdisjoint(t.walk(need)):
            return False  # The provers would take it to be a whole number.
        known, clock = self._far(hypotheses), self.clock.part(0.3)
        return any(is_met(obligation, known, effort, clock) for effort in (0, 2))

    def _far(self, hypotheses: tuple[t.Formula, ...]) -> Statement:
        """The statement with these hypotheses on its parameters, and its variable far along."""
        x, target = t.Var(self.name), self.limit.target
        far: tuple[t.Formula, ...]
        if target in (t.INFINITY, -t.INFINITY):
            far = (t.compare(x if target == t.INFINITY else -x, ">=", LARGE),)
        else:
            side = {1: ">", -1: "<", 0: "!="}[self.limit.side]
            ends = (
                (side, target),
                ("<=", target + Fraction(1, LARGE)),
                (">=", target - Fraction(1, LARGE)),
            )
            far = tuple(t.compare(x, relation, end) for relation, end in ends)
        return replace(self.statement, hypotheses=hypotheses + far + t.conjuncts(self.conditions))

    def _points(self, cases: list[Statement]) -> Iterator[Point]:
        """Simple values of the parameters, from the cases that were not proved."""
        for case in cases:
            search, seen = Search(case), 0
            search.run(self.clock.share(0.1, 0.1), rounds=1)
            try:
                inhabitant(search, self.clock.part(0.1))
            except IllPosed:  # Only this case is empty.
                continue
            if (witness := search.probe.witness) is not None:
                everywhere = Search(replace(case, claim=t.FALSE))
                witness = everywhere.simplest(Finding(witness), self.clock.share(0.02)).point
            search.evaluator.deadline = self.clock.deadline
            for point in (*islice(simple_points(search.space), 300), witness):
                if seen >= PARAMETER_POINTS // len(cases) or not self.clock.left:
                    break
                try:
                    if point is not None and search.probe.meets_hypotheses(point):
                        seen += 1
                        yield point
                except ArithmeticError:
                    continue
                if not case.variables:
                    break

    def _tails(self, point: Point) -> Iterator[Tail]:
        """The ways to the limit that stay within the domain, with the parameters at `point`."""
        constants = Constants(Statement(t.TRUE), self.clock.deadline)
        for whole in self._approaches():
            # Along the integers, a range such as 1 ≤ k ≤ T reaches its end.
            counting = isinstance(self.statement.claim, t.ForAll) and not whole.integer
            for approach in (
                *[Approach(whole.path, True)] * counting,
                whole,
                *self._residues(whole),
            ):
                if _shown(self._tail(constants, approach, point).holds, self.conditions):
                    yield self._tail(constants, approach, point)

    def _refute(self, point: Point, doubts: list[Obligation]) -> Result | None:
        """Expansions cancel and skip what is undefined, so `doubts` must be met at this point."""
        for tail in self._tails(point):
            for member, claim in self._failures(tail, point):
                steps = tail.explained("the leading terms show that it fails")
                facts = "; ".join(step.text for step in steps[1:])
                reason = ": ".join(filter(None, (f"{steps[0].text} {tail.along}".strip(), facts)))
                met = partial(self._eventually_met, tail=tail, hypotheses=_equations(point))
                if not all(_shown(met, each.at(as_trees(point))) for each in doubts):
                    break
                place, sides = self._place(point) | wording.written(member), tail.sides(claim)
                return Result(Verdict.REFUTED, reason, place, sides, steps=tuple(steps))
        return None

    def _failures(self, tail: Tail, point: Point) -> Iterator[tuple[Point, t.Formula]]:
        """The parts of the claim that fail, each with the values of any bound variables."""
        claim = self.statement.claim
        if not isinstance(claim, t.ForAll):
            yield from (({}, part) for part in t.conjuncts(claim) if _shown(tail.fails, part))
            return
        conditions, body = range_and_body(claim)
        x, target = t.Var(self.name), self.limit.target
        large = {t.INFINITY: x, -t.INFINITY: -x}.get(target, 1 / t.op("abs", x - target))
        integers = self.statement.integers | ({self.name} if tail.integer and large == x else set())
        near = self._far(_equations(point))

        def is_member(condition: t.Formula) -> bool:
            if _shown(tail.holds, condition) or _shown(tail.fails, condition):
                return _shown(tail.holds, condition)
            goal, clock = replace(near, claim=condition, hints=()), self.clock.part(0.05)
            defined = all(is_met(need, goal, 0, clock) for need in Obligations(goal).of(condition))
            return defined and bool(prove(goal, seconds=clock.left, effort=0).proof)

        for member in members(claim, integers, large):
            for part in t.conjuncts(t.substitute(body, member)):
                failing = self.clock.left and _shown(tail.fails, part)
                if failing and all(is_member(t.substitute(c, member)) for c in conditions):
                    tail.steps.clear()  # Only this member's expansions belong in the reason.
                    if _shown(tail.fails, part):
                        yield member, part

    def _seek_undefined(self, point: Point, doubts: list[Obligation]) -> None:
        constants = Constants(Statement(t.TRUE), self.clock.deadline)
        outside = t.negate(self.conditions)
        never = all(
            _shown(self._tail(constants, a, point).holds, outside) for a in self._approaches()
        )
        if never and not point:
            raise IllPosed(Result(Verdict.ILL_POSED, "nothing near the limit meets the hypotheses"))
        for tail in self._tails(point):
            for obligation in doubts:
                if any(_is_broken(obligation, tail, at) for at in self._terms(obligation, point)):
                    reason = f"{to_text(obligation.part)} is undefined however near the limit"
                    raise IllPosed(Result(Verdict.ILL_POSED, reason, self._place(point)))

    def _terms(self, obligation: Obligation, point: Point) -> Iterator[dict[str, t.Expr]]:
        """Indices at which it may break: near the ends of its sums, then wherever a search says."""
        need, context = obligation.need, obligation.context
        if isinstance(need, t.Big):
            return
        yield from _near_ends(context, self.statement.integers)
        if context.variables:
            goal = obligation.within(self._far(_equations(point)), need)
            if found := breaking_point(goal, self.clock.part(0.2)):
                yield as_trees({each.name: found[each.name] for each in context.variables})

    def _place(self, point: Point) -> dict[str, str]:
        return wording.written(point) | {self.name: to_text(self.limit.target)}


def _equations(point: Point) -> tuple[t.Formula, ...]:
    return tuple(t.compare(t.Var(name), "==", x) for name, x in as_trees(point).items())


def _shown(test: Callable[[Subject], bool], subject: Subject) -> bool:
    try:
        return test(subject)
    except (NoExpansion, Unsettled):
        return False


def _is_broken(obligation: Obligation, tail: Tail, indices: dict[str, t.Expr]) -> bool:
    """Whether it fails for arbitrarily large T, in the term with these indices."""
    term = obligation.at(indices)
    assert isinstance(term.need, t.Formula)
    return _shown(tail.holds, t.all_of(term.context.guards)) and _shown(tail.fails, term.need)


def _near_ends(context: Context, integers: frozenset[str]) -> list[dict[str, t.Expr]]:
    choices: list[dict[str, t.Expr]] = [{}]
    for position, variable in enumerate(context.variables):
        index, later = t.Var(variable.name), {v.name for v in context.variables[position:]}
        guards = [g for g in t.conjuncts(t.And(context.guards)) if isinstance(g, t.Compare)]
        guards += [t.Compare(t.MIRRORED[g.relation], g.right, g.left) for g in guards]
        ends = [
            (g.right, 1 if g.relation[0] == ">" else -1)
            for g in guards
            if g.left == index and later.isdisjoint(t.free_variables(g.right))
        ]
        if variable.integer:
            ends = [(x if t.is_integer(x, integers) else t.op("floor", x), way) for x, way in ends]
            integers |= {variable.name}
        choices = [
            choice | {variable.name: t.substitute(end, choice) + way * step}
            for choice in choices
            for end, way in ends[:2]
            for step in range(FIRST_TERMS)
        ]
    return choices
