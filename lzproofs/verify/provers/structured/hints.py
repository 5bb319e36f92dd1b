"""A user's hints: a formula to prove first, a lemma of the library, or an earlier claim."""

from collections.abc import Iterable
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.replay import check
from lzproofs.verify.kernel.terms import Lambda, instantiate
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Hint, Sequence, Sort, Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.citations import citable, used
from lzproofs.verify.provers.structured.knowledge import FAR, Knowledge
from lzproofs.verify.provers.structured.matching import Binding, split
from lzproofs.verify.theories.unfolding import row_of, unguarded


def with_hint(known: Knowledge, hint: Hint, statement: Statement) -> Knowledge:
    """Raises `Refused` if what the hint says is not shown."""
    if isinstance(hint.content, Formula) and hint.kind in ("lemma", "invariant"):
        known.run.reasons[theorem := known.search(hint.content)] = "as the hint suggests"
        return known.knowing(theorem)
    if not isinstance(hint.content, t.Apply):
        return known
    if hint.source:
        binding = _binding(hint, statement, hint.source.sequences, hint.source.sorts)
        return known.knowing(*_earlier(known, hint.source, binding, hint.content.name))
    row = citable(hint.content.name)
    binding = _binding(hint, statement, row.notation.sequences, row.notation.sorts)
    return known.knowing(used(known, row, binding, FAR))


def _binding(
    hint: Hint,
    statement: Statement,
    sequences: Iterable[Sequence],
    sorts: Iterable[tuple[str, Sort]],
) -> Binding:
    """What the hint leaves out keeps its name, but a size is read off the array that has it."""
    arities, found = {each.name: each.arity for each in sequences}, dict[str, Expr | Lambda]()
    terms = cast(t.Apply, unguarded(hint.content)).args
    for (name, indices), term in zip(hint.names, terms, strict=True):
        if name in arities:
            hidden = ("ω",) * (arities[name] - len(indices))
            found[f"{name}()"] = Lambda(name, (*indices, *hidden), term)
        else:
            found[name] = term
    for name, sort in sorts:
        given = found.get(name) or found.get(f"{name}()") or t.Var(name)
        shape = _shape(given.body if isinstance(given, Lambda) else given, statement)
        for size, actual in zip(sort.shape, shape, strict=False):
            if isinstance(size, t.Var):
                found.setdefault(size.name, actual)
    return found


def _shape(term: Expr, statement: Statement) -> tuple[Expr, ...]:
    match term:
        case t.Apply("entry", (array, _)):
            return _shape(array, statement)[1:]
        case t.Apply() if found := row_of(term):
            return tuple(t.substitute(each, found[1]) for each in found[0].result)
        case t.Binder("vec", body, _, (size,)):
            return size, *_shape(body, statement)
    return dict(statement.sorts).get(getattr(term, "name", ""), Sort("real")).shape


def _earlier(known: Knowledge, source: Statement, binding: Binding, name: str) -> list[Theorem]:
    """Its conclusions. Its own proof is found again, and becomes part of this one."""
    from lzproofs.verify.formula import decide  # The pipeline rests on the provers.

    result = decide(source, known.run.seconds_left(), repair=False)
    if result.verdict != "proved" or not result.certificate:
        raise Refused(f"{name} is not proved")
    evidence, meant = result.certificate["evidence"], meaning(source)
    replay = check(source, "proved", evidence, known.run.seconds_left())
    values, functions = split(binding)
    theorem = replay.theorems[dict(evidence["theorems"])["holds"]]
    if meant.variables:
        theorem = infer.at(theorem, *(t.Var(each.name) for each in meant.variables))
    theorem = known.use(logic.instance(theorem, tuple(values.items()), functions), FAR)
    claim = instantiate(meant.claim, values, functions)
    while claim not in (theorem.conclusion, *t.conjuncts(theorem.conclusion)) and isinstance(
        theorem.conclusion, t.Implies
    ):
        premises = t.conjuncts(theorem.conclusion.premise)
        theorem = known.knowing(*(known.search(each, FAR) for each in premises)).detach(theorem)
    known.run.reasons[conclusion := infer.tautology(claim, theorem)] = f"by {name}"
    return [theorem, conclusion]
