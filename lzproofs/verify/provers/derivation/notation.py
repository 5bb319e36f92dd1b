"""Proofs of library lemmas, written in the claim language one line at a time."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import Function
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import SOLVER, Scope

Line = Callable[["Lines"], object]


def term(text: str) -> Expr:
    return cast(t.Compare, read(f"{text} == 0")).left


class Lines:
    """A proof in progress. Each line is known to those after it. A function's parameter is j."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def add(self, theorem: Theorem) -> Theorem:
        self.scope = self.scope.knowing(theorem)
        return theorem

    def show(self, text: str | Formula, *using: Theorem) -> Theorem:
        formula = read(text) if isinstance(text, str) else text
        return self.add(self.scope.show(formula, *using, effort=SOLVER))

    def cite(self, name: str, **values: str) -> Theorem:
        given: dict[str, Expr | Function] = {
            key: ("j", term(text)) if key in "fghF" else term(text) for key, text in values.items()
        }
        return self.add(self.scope.apply(name, **given))

    def at(self, text: str) -> None:
        """Take each fact of the form `for all i` at this term, where it applies."""
        for fact in [each for each in self.scope.known if isinstance(each, t.ForAll)]:
            found = self.scope.instance(self.scope.show(fact), term(text))
            if applies := self.scope.attempt(cast(t.Implies, found.conclusion).premise):
                self.add(self.scope.detach(found, *applies))

    def alike(self, text: str, old: str, new: str) -> Theorem:
        """A term has one value at two equal values of z."""
        before = t.substitute(term(text), {"z": term(old)})
        same = self.scope.show(compare(before, "==", before))
        equation = self.scope.show(compare(term(old), "==", term(new)))
        return self.add(infer.substituted(same, compare(before, "==", term(text)), {"z": equation}))

    def rewrite(self, text: str, *equations: Theorem) -> Theorem:
        """A term equals itself with the equations' left sides replaced by their right sides."""
        return self.add(self.scope.equal(term(text), *equations))

    def algebra(self, text: str, using: Sequence[Theorem], *parts: str) -> Theorem:
        """From `using` alone, whatever the values of the parts."""
        return self.add(self.scope.abstractly(read(text), using, *map(term, parts)))

    def suppose(self, text: str, prove: Line) -> Theorem:
        """That the supposition implies the last line that `prove` adds."""
        inner = Lines(self.scope.given(read(text)))
        prove(inner)
        return self.add(infer.given(inner.scope.theorems[-1], t.conjuncts(read(text))))

    def every(self, text: str, prove: Line, name: str = "m") -> Theorem:
        """The text for all integers m, where `prove` may suppose the premise of the text."""

        def at_one(scope: Scope, body: Formula) -> Theorem:
            prove(inner := Lines(scope))
            return inner.show(body)

        formula = cast(t.ForAll, read(f"(for all {name}: int: {text})"))
        return self.add(self.scope.for_all(formula, at_one))

    def induction(self, text: str, start: str, end: str, base: Line, step: Line) -> Theorem:
        """The text with `end` for j: it holds at `start`, and passes from j to j + 1 <= end."""
        j, first, last = t.Var("j"), term(start), term(end)
        claim, variable = read(text), t.Variable("j", True)
        base(lines := Lines(self.scope))
        begun = lines.show(t.substitute(claim, {"j": first}))
        before = (compare(j, ">=", first), compare(j + 1, "<=", last), *t.conjuncts(claim))
        step(lines := Lines(self.scope.over(variable).given(*before)))
        passed = infer.given(lines.show(t.substitute(claim, {"j": j + 1})), before)
        passed = logic.generalise(passed, (variable,))

        principle = logic.induction(t.Implies(compare(j, "<=", last), claim), "j", first)
        whole = cast(t.Implies, principle.conclusion)

        def inductive(scope: Scope, body: Formula) -> Theorem:
            earlier = infer.at(scope.theorems[-1], j - 1)
            moves = [logic.replace(claim, "j", each, j) for each in (first, j - 1 + 1)]
            facts = (*scope.theorems, begun, earlier, infer.at(passed, j - 1), *moves)
            return infer.linear(body, *facts)

        premise = self.scope.for_all(cast(t.ForAll, whole.premise), inductive)
        everywhere = infer.tautology(whole.conclusion, principle, premise)
        return self.add(self.scope.detach(self.scope.at(everywhere, last)))


def script(prove: Line) -> Callable[[Scope, Formula], Theorem]:
    """The lemma's premise is supposed, and its conclusion follows from the lines."""

    @wraps(prove)
    def run(scope: Scope, claim: Formula) -> Theorem:
        whole = claim if isinstance(claim, t.Implies) else t.Implies(t.TRUE, claim)
        prove(lines := Lines(scope.given(whole.premise)))
        found = lines.show(whole.conclusion, lines.scope.theorems[-1])
        return infer.tautology(claim, infer.given(found, t.conjuncts(whole.premise)))

    return run
