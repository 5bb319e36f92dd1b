"""The grammar of axioms and library lemmas, which have sorts as formulas, and inner quantifiers."""

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Reader


class LemmaReader(Reader):
    def interval(self, member: t.Expr) -> list[t.Formula]:
        if sort := self.accept("real", "int"):
            return [t.compare(member, "==", t.op("floor", member) if sort == "int" else member)]
        return super().interval(member)

    def _atom(self) -> t.Node:
        """`(for all i: int: formula)`, and likewise `for some`."""
        if (self.next.text, self.peek(1).text) != ("(", "for"):
            return super()._atom()
        self.position += 2
        kind, name, _ = self.expect("all", "some"), self.name(), self.expect(":")
        variable, _ = t.Variable(name, self.expect("real", "int") == "int"), self.expect(":")
        self.variables.append(name)
        body, _ = self.formula(), self.expect(")")
        self.variables.pop()
        if kind == "all":
            return t.ForAll((variable,), body)
        return t.Not(t.ForAll((variable,), t.Not(body)))
