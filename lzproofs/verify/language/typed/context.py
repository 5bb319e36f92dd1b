"""What is known at a place in a formula: the shapes of its names, and facts that spare a guard."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.scoping import rounded, with_whole_ranges
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.forms import Shape


@dataclass(frozen=True)
class Context:
    """A sequence's name ends in `()`, in both `shapes` and `integers`."""

    shapes: Mapping[str, Shape] = field(default_factory=dict)
    integers: frozenset[str] = frozenset()
    facts: tuple[Formula, ...] = ()
    in_condition: bool = False  # of an `if`, where no quantifier may stand

    def binding(self, name: str, shape: Shape = (), integer: bool = False) -> "Context":
        integers = self.integers | {name} if integer else self.integers - {name}
        facts = tuple(each for each in self.facts if name not in t.free_variables(each))
        return Context({**self.shapes, name: shape}, integers, facts, self.in_condition)

    def assuming(self, *formulas: Formula) -> "Context":
        return replace(self, facts=self.facts + t.conjuncts(t.And(formulas)))

    def open(self, needs: Iterable[Formula]) -> Formula:
        """Those of the needs that are not evident."""
        return t.all_of(each for each in needs if not self.evident(each))

    def evident(self, formula: Formula) -> bool:
        """Whether it is plainly true, wherever its terms have values."""
        match formula:
            case _ if formula in self.facts:
                return True
            case t.Compare("==", term, t.Op("floor", (same,))) if term == same:
                return t.is_integer(term, self.integers)
            case t.Compare("<=", low, high) | t.Compare(">=", high, low):
                return self._at_most(*_split(low), *_split(high), steps=3)
            case t.Compare("<", t.Num(a), t.Num(b)):
                return a < b
            case t.Compare("!=", term, t.Num(0) as zero):
                return t.Compare(">", term, zero) in self.facts or self.evident(
                    t.compare(term, ">=", 1)
                )
        return False

    def _at_most(
        self, x: Expr | None, a: Fraction, y: Expr | None, b: Fraction, steps: int
    ) -> bool:
        """Whether x + a <= y + b follows from a short chain of facts."""
        if x == y or not steps:
            return x == y and a <= b
        for fact in self.facts:
            match fact:
                case t.Compare("<=" | "<", low, high) | t.Compare(">=" | ">", high, low):
                    (start, c), (end, d) = _split(low), _split(high)
                    if start == x and self._at_most(end, a - c + d, y, b, steps - 1):
                        return True
        return False


def _split(term: Expr) -> tuple[Expr | None, Fraction]:
    """A term as a part that varies, if it has one, and a number that is added to that."""
    match term:
        case t.Num(value):
            return None, value
        case t.Op("+" | "-" as sign, (left, t.Num(step))):
            part, shift = _split(left)
            return part, shift + (step if sign == "+" else -step)
    return term, Fraction(0)


def whole(term: Expr) -> Formula:
    return t.compare(term, "==", t.op("floor", term))


def between(low: t.Operand, term: Expr, high: Expr) -> list[Formula]:
    return [t.compare(low, "<=", term), t.compare(term, "<=", high)]


def with_whole_ends(node: t.Binder, integers: Set[str]) -> t.Binder:
    """As `with_whole_ranges` has a sum."""
    if node.kind == "max":
        args = [rounded(*each, integers) for each in zip(("ceil", "floor"), node.args, strict=True)]
    else:
        endless = node.kind in ("integral", "lim") and node.args[-1] == t.INFINITY
        finite = node.args[: len(node.args) - endless]
        args = [with_whole_ranges(each, integers) for each in finite] + [t.INFINITY] * endless
    counting = node.kind in t.COUNTING or whole(t.Var(node.index)) in t.conjuncts(node.condition)
    inner = integers | {node.index} if counting else integers - {node.index}
    body, condition = with_whole_ranges(node.body, inner), with_whole_ranges(node.condition, inner)
    return t.Binder(node.kind, body, node.index, tuple(args), condition)
