"""From the theorem of a claim in which an atom was replaced by an equal term, to the claim."""

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import replaced
from lzproofs.verify.provers.symbolic import algebra as al

HOLE = t.Var("□")


def swapped_back(scope: Scope, claim: Formula, theorem: Theorem, *equations: Theorem) -> Theorem:
    """The theorem is that of `goal.replacing`, by each equation in turn."""
    normal = al.cancel(claim)
    current, posed, templates = normal, scope.show(defined(normal), scope.show(defined(claim))), []
    for equation in equations:
        old, new = infer.sides(equation)
        templates.append(template := replaced(current, old, HOLE))
        before = scope.show(t.substitute(defined(template), {HOLE.name: old}), posed)
        after = infer.substituted(before, defined(template), {HOLE.name: equation})
        current = replaced(current, old, new)
        posed = scope.show(defined(current), after, equation)
    theorem = scope.knowing(posed).use(theorem)
    for equation, template in reversed(list(zip(equations, templates, strict=True))):
        theorem = infer.substituted(theorem, template, {HOLE.name: infer.flipped(equation)})
    return scope.show(claim, theorem, scope.show(defined(claim)))
