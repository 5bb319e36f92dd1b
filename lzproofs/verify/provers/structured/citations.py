"""Instances of the subjects' axioms and lemmas: those that a question's terms trigger, and by name.

A row's `triggers` are alternatives. Each is a pattern or a list of them, which together mention all
of its variables. A pattern is a term, or a formula that is known or is the goal. `effort` is the
least depth at which the row is tried.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import Lambda, implies
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Node
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import lemma_index
from lzproofs.verify.provers.structured.entry_bounds import INDEX, intervals, may_be_a_law
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.lemma_index import RowTrees
from lzproofs.verify.provers.structured.matching import Binding, bound_in, matches, split, symbols
from lzproofs.verify.provers.structured.normal_forms import normal
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.rewriting import within_functions
from lzproofs.verify.theories import citing

MAX_INSTANCES = 10  # of one trigger, in one generation


@dataclass(frozen=True)
class Citable:
    kind: str
    name: str

    @cached_property
    def row(self) -> dict:
        return rows(self.kind)[self.name]

    @cached_property
    def notation(self) -> Notation:
        return citing.stated(self.kind, self.name)[0]

    @cached_property
    def trees(self) -> RowTrees:
        return lemma_index.trees(self.kind, self.name)

    @cached_property
    def formula(self) -> Formula:
        return implies(self.trees.hypotheses, self.claim)

    @property
    def claim(self) -> Formula:
        return self.trees.claim

    @cached_property
    def unknowns(self) -> frozenset[str]:
        return symbols(self.formula)

    def is_available(self, barred: str) -> bool:
        if self.kind == "axioms":
            return True
        return bool(citing.header(self.name)) and not (barred and barred in ancestry(self.name))

    def general(self) -> Theorem:
        return (citing.cite if self.kind == "lemmas" else citing.postulate)(self.name)

    def at(self, binding: Binding) -> Lead:
        premises = tuple(bound_in(each, binding) for each in self.trees.hypotheses)
        return Lead(bound_in(self.claim, binding), partial(self._prove, binding), premises)

    def _prove(self, binding: Binding, known: Knowledge, depth: int) -> Theorem:
        values, functions = split(binding)
        lead = self.at(binding)
        shown = [known.search(x, depth) for each in lead.premises for x in t.conjuncts(each)]
        instance = logic.instance(self.general(), tuple(values.items()), functions)
        instance = known.use(instance, depth)
        theorem = infer.tautology(lead.formula, instance, *shown)
        if self.row.get("effort", NEAR):
            known.run.reasons[theorem] = f"by {self.row.get('title') or self.row['source']}"
        return theorem


@cache
def ancestry(name: str) -> frozenset[str]:
    """The lemma, and all those that its proof rests on."""
    return frozenset({name}).union(*map(ancestry, citing.header(name).get("lemmas", ())))


@cache
def citable(name: str) -> Citable:
    for kind in ("lemmas", "axioms"):
        if name in rows(kind):
            return Citable(kind, name)
    raise Refused(f"the library has no lemma {name}")


@cache
def _triggered(depth: int) -> list[tuple[Citable, int, frozenset[str]]]:
    every = (
        citable(name)
        for kind in lemma_index.KINDS
        for name, row in rows(kind).items()
        if "triggers" in row and ("effort" in row or "entrywise" not in row)
    )
    return [
        (each, position, needs)
        for each in sorted(every, key=lambda x: x.row.get("effort", NEAR))
        if each.row.get("effort", NEAR) <= depth
        for position, needs in enumerate(lemma_index.needs(each.kind, each.name))
    ]


def lemmas(question: Question, _: list[Expr]) -> Iterator[Lead]:
    return _instances(question, _triggered(question.depth))


def translations(question: Question, terms: list[Expr]) -> list[Lead]:
    """A row that only gives a term another name acts within the term's own generation."""
    if not any(isinstance(each, t.Big) for each in terms):
        return []
    question.generation += 1
    try:
        every = _triggered(question.depth)
        found = list(_instances(question, [x for x in every if x[0].row.get("translation")]))
    finally:
        question.generation -= 1
    return [*found, *(each for lead in found for each in within_functions(question, lead))]


def _instances(
    question: Question, triggered: list[tuple[Citable, int, frozenset[str]]]
) -> Iterator[Lead]:
    """No lemma is triggered by a term that it brought itself."""
    present = question.heads()
    for row, position, needs in triggered:
        if needs <= present and row.is_available(question.known.run.barred):
            own = question.brought.setdefault(row, set())
            found = _bindings(question, row, row.trees.triggers[position])
            found = (each for b in found for each in _with_ends(question, row, b))
            complete = (b for b in found if b.keys() >= row.unknowns and _fits(question, row, b))
            new = (b for b in complete if question.is_new(row, *binding_key(question, b)))
            for binding in list(islice(new, MAX_INSTANCES)):
                before = len(question.terms)
                with suppress(Refused):
                    if question.is_apt(lead := row.at(binding)) or not row.row.get("effort", NEAR):
                        yield lead
                own.update(list(question.terms)[before:])


def _fits(question: Question, row: Citable, binding: Binding) -> bool:
    """`p[i]` matches any term, but few of those can be the masses of a distribution."""
    forms = (getattr(each, "left", None) for each in row.trees.hypotheses)
    laws = (x.args[0] for x in forms if isinstance(x, t.Apply) and x.name == "distribution")
    vectors = (
        binding.values() if row.row.get("translation") else (bound_in(x, binding) for x in laws)
    )
    return all(may_be_a_law(question, x) for x in vectors if isinstance(x, t.Binder))


def _with_ends(question: Question, row: Citable, binding: Binding) -> Iterator[Binding]:
    """A row's `between` names a vector, and the variables that stand for bounds on its entries."""
    if "between" not in row.row:
        yield binding
        return
    low, text, high = row.row["between"]
    entry = t.Apply("entry", (bound_in(row.notation.term(text)[0], binding), INDEX))
    varies = INDEX.name in t.free_variables(question.normal(entry))
    if varies and question.is_new("between", row, *binding_key(question, binding)):
        yield from ({**binding, low: a, high: b} for a, b in intervals(question, entry))


def binding_key(question: Question, binding: Binding) -> Iterator[tuple]:
    """The same for two bindings that differ only in how their arrays are written."""
    for name, value in binding.items():
        yield (
            name,
            question.normal(
                t.Apply("entry", (value, t.Var("□")))
                if isinstance(value, Expr)
                else value(*(t.Var(f"□{k}") for k, _ in enumerate(value.parameters)))
            ),
        )


def _bindings(question: Question, row: Citable, patterns: tuple[Node, ...]) -> Iterator[Binding]:
    found: Iterable[Binding] = [{}]
    if terms := [each for each in patterns if isinstance(each, Expr)]:
        found = question.matching(terms, row.unknowns, None, question.brought[row])
    for pattern in (each for each in patterns if isinstance(each, Formula)):
        alike = (x for x in (question.goal, *question.known.stated) if type(x) is type(pattern))
        forms = dict.fromkeys(form for x in alike for form in (x, normal(x)))
        found = [
            more for b in found for x in forms for more in matches(pattern, x, row.unknowns, b)
        ]
    return iter(found)


def instance(question: Question, name: str, *functions: Lambda, **values: Expr) -> Iterator[Lead]:
    """The lead that a source has found by name, unless it has been offered or is barred."""
    row, binding = citable(name), {f"{each.name}()": each for each in functions} | values
    if row.is_available(question.known.run.barred):
        with suppress(Refused):
            if question.is_new(row, *binding_key(question, binding)):
                yield row.at(binding)


def used(known: Knowledge, lemma: str | Citable, binding: Binding, depth: int) -> Theorem:
    """An instance by name. What the binding leaves out keeps its name."""
    row = citable(lemma) if isinstance(lemma, str) else lemma
    if not row.is_available(known.run.barred):
        raise Refused(f"{row.name} has no proof yet, or rests on the lemma that is being proved")
    return row.at(binding).prove(known, depth)
