"""The sentences of a typed claim's proof, with arrays and means as users write them."""

from collections.abc import Iterable

from lzproofs.verify.exposition.outline import Values
from lzproofs.verify.exposition.prose import LONG, Narrator
from lzproofs.verify.exposition.tidying import tidied
from lzproofs.verify.kernel.ring import content, scaled, total
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula, N, Node
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text


class TypedNarrator(Narrator):
    def text(self, node: Node) -> str:
        return typed_text(node)

    def notation(self, node: N) -> N:
        return self.fold(tidied(self.fold(as_written(node)), self.typed))

    def open_goal(self, goal: Formula) -> str:
        shown = self.stated(goal, ())
        return self.text(shown) if self._fits(shown) else LONG

    def stated(self, claim: Node, hypotheses: Iterable[Formula], values: Values = ()) -> Node:
        """A difference that is compared with 0 is shown as two sides."""
        match claim:
            case t.Compare(relation, gap, t.Num(0)) if below := _terms(gap, -1):
                claim = t.Compare(relation, total(_terms(gap, 1)), total(below))
        return self.notation(claim)


def _terms(term: t.Expr, sign: int) -> list[t.Expr]:
    """Those of a sum that are added, or those that are taken away."""
    match term:
        case t.Op("+" | "-" as name, (left, right)):
            return _terms(left, sign) + _terms(right, sign if name == "+" else -sign)
        case t.Op("neg", (part,)):
            return _terms(part, -sign)
    coefficient, rest = content(term)
    return [scaled(abs(coefficient), [rest])] if coefficient * sign > 0 else []
