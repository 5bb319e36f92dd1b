"""A linear programme whose rows are a survey's facts at its places, with sampled coefficients.

It only says which rows a goal needs. They are then proved, for all values of the parameters.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce
from typing import cast

from lzproofs.verify.kernel import ring
from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import standard
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.averages import SUMMED, EntryFact, IndexPlace
from lzproofs.verify.provers.structured.normal_forms import gap_of, monomials, normal, outermost
from lzproofs.verify.provers.structured.parameters import number
from lzproofs.verify.provers.structured.survey import Entry, Survey, base_of

MAX_ROWS, RESOURCES = 9000, 6_000_000
CONSTANT: Entry = (ONE, frozenset())

Linear = Mapping[Entry, Fraction]


@dataclass(frozen=True)
class ProgrammeRow:
    """One of the `options` stands in this relation to 0. With no fact, the solver knows it."""

    options: tuple[Linear, ...]
    relation: str
    fact: EntryFact | None = None
    places: tuple[IndexPlace, ...] = ()
    origin: object = None  # of the row from which it was moved to those places


class Programme:
    """In a product, all factors but one are `pinned` to a value."""

    def __init__(self, survey: Survey, values: Mapping[str, Fraction]) -> None:
        self.survey, self.values = survey, values
        self.integers = {each.name for each in survey.known.fixed if each.integer}
        self.pinned: dict[Entry, Fraction] = {}
        self.means: dict[tuple[Entry, IndexPlace], Entry] = {}
        self.indices: dict[Entry, frozenset[str]] = {}

    def linear(self, term: Expr) -> Linear:
        found: dict[Entry, Fraction] = {}
        for c, factors in monomials(normal(term)):
            kept = [x for x in factors if self.free(key := self.survey.entry(x)) or key[1]]
            if self.survey.is_weighed(factors):
                kept = factors
            elif not kept:
                kept = sorted(filter(self._may_vary, factors), key=self._rank)[-1:]
            for each in (x for x in factors if x not in kept):
                c *= self._pin(each)
            key = self.survey.entry(normal(ring.product(kept)))
            found[key] = found.get(key, 0) + c
        return found

    def _may_vary(self, factor: Expr) -> bool:
        if isinstance(factor, t.Var):
            return factor.name not in self.integers
        return number(factor, self.values) is None and factor == base_of(factor)

    def _rank(self, factor: Expr) -> tuple:
        key, order = self.survey.entry(factor), list(self.survey.atoms)
        stated = factor in outermost(normal(self.survey.goal))
        kinds = (
            bool(outermost(factor)),
            not stated,
            key not in self.pinned,
            isinstance(factor, t.Binder),
        )
        return *kinds, order.index(key[0]) if key[0] in order else 0

    def _pin(self, factor: Expr) -> Fraction:
        if (value := number(factor, self.values)) is not None:
            self.pinned |= {
                (t.Var(x), frozenset()): self.values[x] for x in t.free_variables(factor)
            }
            return value
        if (base := base_of(factor)) != factor:
            return self._pin(base) ** factor.args[1].value  # type: ignore[attr-defined]
        return self.pinned.setdefault(self.survey.entry(factor), Fraction(5 + len(self.pinned), 19))

    def free(self, key: Entry) -> frozenset[str]:
        """The indices on which it depends."""
        if key not in self.indices:
            own = self.survey.averager.indices(key[0]).union(*(x.depends for _, x in key[1]))
            self.indices[key] = own - {name for name, _ in key[1]}
        return self.indices[key]

    def _free_in(self, row: ProgrammeRow) -> frozenset[str]:
        return frozenset().union(*(self.free(key) for each in row.options for key in each))

    def _moved(self, key: Entry, place: IndexPlace) -> Entry:
        term, placed = key
        if place.index not in self.free(key):
            return key
        if not place.unity:
            return term, placed | {(place.index, place)}
        if (key, place) not in self.means:
            if any(x.depends or name in place.depends for name, x in placed):
                names = sorted(self.free(key) - {place.index} | place.depends)
                mean: Entry = (
                    t.Call(f"mean {len(self.means)}", tuple(map(t.Var, names))),
                    frozenset(),
                )
            else:
                body, size = (
                    t.substitute(term, {place.index: SUMMED}),
                    self.survey.averager.sizes[place.index],
                )
                mean = (
                    standard(normal(t.Big("sum", place.term * body, SUMMED.name, ONE, size))),
                    placed,
                )
            self.means[key, place] = mean
        return self.means[key, place]

    def _at(self, row: ProgrammeRow, place: IndexPlace) -> ProgrammeRow:
        options = tuple({self._moved(key, place): c for key, c in x.items()} for x in row.options)
        relation = ">=" if place.unity and row.relation == ">" else row.relation
        return ProgrammeRow(options, relation, row.fact, (*row.places, place), row.origin)

    def _row(self, formula: t.Compare, fact: EntryFact | None) -> ProgrammeRow:
        return ProgrammeRow(
            (self.linear(gap_of(formula)),), formula.relation.replace("<", ">"), fact, (), fact
        )

    def _first_rows(self) -> Iterator[ProgrammeRow]:
        survey = self.survey
        for fact in survey.facts.values():
            yield self._row(fact.formula, fact)
        for fact, (formula, place) in survey.attained.items():
            yield replace(self._at(self._row(formula, fact), place), places=())
        for either in survey.options:
            options = (self.linear(gap_of(cast(t.Compare, each))) for each in either.parts)
            yield ProgrammeRow(tuple(options), "==", origin=either)

    def rows(self) -> list[ProgrammeRow]:
        """First by transitions, then over one of two indices, and last over the other."""
        faulty = self.survey.averager.faulty
        places = [each for each in self.survey.places if each not in faulty]
        moved = self.survey.moved()
        waiting = [row for row in self._first_rows() if row.fact not in faulty]
        for row in list(waiting):
            keys = [key for key in row.options[0] if self.free(key)]
            if row.fact and keys and all(x in self.survey.operands and not at for x, at in keys):
                waiting += (
                    self._at(row, x)
                    for x in places
                    if x.is_transition and x.unity and {x.index} == self._free_in(row)
                )
        found: list[ProgrammeRow] = []
        while waiting and len(found) < MAX_ROWS:
            if not (free := self._free_in(row := waiting.pop())):
                found.append(row)
            for place in places if free else ():
                fits = place.index in free and place.depends < free and not place.is_transition
                early = len(free) > 1 and not place.depends and place.index in moved
                if fits and not early and (row.fact or not place.unity):
                    waiting.append(self._at(row, place))
        return found

    def on_pinned(self) -> Iterator[tuple[EntryFact, tuple[IndexPlace, ...]]]:
        """What gives the signs of pinned terms, which no programme needs.

        Each pinned maximum is compared with its first term, so that a span is nonnegative.
        """
        for row in list(self._first_rows()):
            if row.fact and outermost(formula := row.fact.formula):
                if {CONSTANT, *self.pinned} >= row.options[0].keys():
                    yield row.fact, ()
                elif (
                    isinstance(formula.right, t.Binder)
                    and formula.relation == "<="
                    and self.survey.entry(formula.right) in self.pinned
                ):
                    yield row.fact, tuple(IndexPlace(x, ONE) for x in sorted(self._free_in(row)))

    def accepts(self, rows: list[ProgrammeRow]) -> bool:
        """Whether rows that were found at other values give the goal here too."""
        first = {each.origin: each for each in self._first_rows()}
        return self.needed([reduce(self._at, x.places, first[x.origin]) for x in rows]) is not None

    def needed(self, rows: list[ProgrammeRow]) -> list[ProgrammeRow] | None:
        """Some of the rows that give the goal, and do not contradict the sampled values."""
        names: dict[Entry, str] = {}

        def text(row: ProgrammeRow) -> str:
            sums = (" ".join(_product(c, key, names) for key, c in x.items()) for x in row.options)
            sign = row.relation.replace("==", "=")
            return f"(or false {' '.join(f'({sign} (+ 0.0 0.0 {x}) 0.0)' for x in sums)})"

        goal = self._row(self.survey.goal, None)
        texts = {text(each): each for each in sorted(rows, key=lambda x: -len(x.places))}
        rows, lines = list(texts.values()), [*texts, f"(not {text(goal)})"]
        lines = [f"(assert (! {each} :named p{k}))" for k, each in enumerate(lines)]
        for key, value in self.pinned.items():
            lines.append(
                f"(assert {text(ProgrammeRow(({key: Fraction(1), CONSTANT: -value},), '=='))})"
            )
        declared = [f"(declare-const {each} Real)" for each in names.values()]
        core = _core(declared + lines, False)
        if core is not None:  # It is much quicker to make it minimal apart from the other rows.
            core = _core(declared + [lines[k] for k in sorted(core)] + lines[len(rows) + 1 :], True)
        if core is None or len(rows) not in core:
            return None
        return [rows[k] for k in sorted(core)[:-1]]


@cache
def _solver() -> Callable[[str], str]:
    import z3

    context = z3.Context()
    options = "(set-option :produce-unsat-cores true)"
    z3.Z3_eval_smtlib2_string(context.ref(), f"{options}(set-logic QF_LRA)")
    return lambda commands: z3.Z3_eval_smtlib2_string(context.ref(), commands).strip()


def _core(lines: list[str], minimal: bool) -> set[int] | None:
    import z3

    ask, script = _solver(), "\n".join(lines)
    ask(f"(set-option :smt.core.minimize {str(minimal).lower()})")
    try:
        if ask(f"(push){script}(set-option :rlimit {RESOURCES})(check-sat)") != "unsat":
            return None
        return {int(name[1:]) for name in ask("(get-unsat-core)").strip("()").split()}
    except z3.Z3Exception:  # as when the resources run out early
        return None
    finally:
        ask("(set-option :rlimit 0)(pop)")


def _product(c: Fraction, key: Entry, names: dict[Entry, str]) -> str:
    size = (
        f"(/ {c.numerator}.0 {c.denominator}.0)"
        if c >= 0
        else f"(- (/ {-c.numerator}.0 {c.denominator}.0))"
    )
    return size if key == CONSTANT else f"(* {size} {names.setdefault(key, f'x{len(names)}')})"
