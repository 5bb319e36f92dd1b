"""Steps for the `tactic` lines of proofs, most of them on `best`, a maximum over arrays."""

from typing import cast

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import rewriting
from lzproofs.verify.provers.structured.averages import restated
from lzproofs.verify.provers.structured.knowledge import FAR, Knowledge
from lzproofs.verify.provers.structured.normal_forms import replaced
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.unfolding import unfold


def attained(known: Knowledge, goal: Formula, best: t.Binder) -> Theorem:
    """A goal `for some`, at the maximiser."""
    facts = known.detach(ranges.maximum(best), FAR)
    _, value, valid, _, equation = (
        infer.tautology(x, facts) for x in t.conjuncts(facts.conclusion)
    )
    inner = known.knowing(value, valid, equation)
    return inner.witness(goal, [ranges.maximiser(best)], Knowledge.search)


def above(known: Knowledge, goal: Formula, best: t.Binder, choice: Expr) -> Theorem:
    """That the maximum is at least its term at a vector, whose later entries may be anything."""
    facts = known.detach(ranges.maximum(best), FAR)
    every = infer.tautology(t.conjuncts(facts.conclusion)[0], facts)
    i = known.fresh("i", choice)
    bound = infer.at(
        every, t.Binder("vec", t.Apply("entry", (choice, t.Var(i))), i, best.args[:1], t.TRUE)
    )
    return restated(known, goal, known.detach(known.detach(bound, FAR), FAR))


def instance(known: Knowledge, goal: Formula, term: Expr) -> Theorem:
    """The latest known `for all`, at a term that nothing would suggest."""
    clause = next(each for each in reversed(known.clauses) if len(each.variables) == 1)
    return restated(known, goal, clause.at({clause.variables[0].name: term}).prove(known, FAR))


def unfolded(known: Knowledge, goal: Formula, form: t.Apply) -> Theorem:
    """An equation that holds once the form is replaced by its value, with no normal form taken."""
    template = replaced(cast(t.Compare, goal).left, form, t.Var("□"))
    equation = rewriting.replacing(template, lambda *_: known.detach(unfold(form), FAR), known, FAR)
    return restated(known, goal, equation)
