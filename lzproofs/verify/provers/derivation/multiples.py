"""An inequality's gap and its positive multiples, such as its core, have the same sign."""

from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.symbolic import algebra as al


class Multiple:
    """The gap of a claim is `part` times factors whose signs the search knows.

    The given scope must know that the claim is defined, and `scope` knows that `part` is too.
    """

    def __init__(self, scope: Scope, claim: Formula, part: Expr) -> None:
        self.claim = claim
        self.gap, self.relation = al.gap(cast(t.Compare, claim))
        self.ratio = al.cancel(self.gap / part) if part not in (self.gap, al.ZERO) else al.ONE
        self.known = [scope.normal(self.gap)]
        scope = scope.knowing(*self.known)
        for factor, _ in al.factors(self.ratio)[1]:
            for strict in (True, False):
                with suppress(Refused):
                    if sign := scope.facts.sign(factor, strict):
                        relation = (">" if sign > 0 else "<") + "=" * (not strict)
                        self.known.append(scope.show(compare(factor, relation, 0)))
                        break
        self.scope = scope.knowing(*self.known)
        self.scope = self.scope.knowing(self.scope.show(defined(part), *self.known))

    def conclude(self, theorem: Theorem) -> Theorem:
        """The claim, from `part >= 0`, or from `part > 0`."""
        with suppress(Refused):
            return infer.linear(self.claim, theorem, *self.known)
        # The solver factorises a difference in finer or coarser roots, as its terms have them.
        part, relation = infer.sides(theorem)[0], self.relation
        fact = f"a == b*c and b {relation} 0 and c {relation} 0 implies a {relation} 0"
        signed = infer.linear(compare(part, relation, 0), theorem)
        found = schema(self.scope, fact, signed, a=self.gap, b=self.ratio, c=part)
        return infer.linear(self.claim, found)
