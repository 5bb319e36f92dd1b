"""Formulas that may help a proof. Each is proved only once the solver has found a use for it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import has_value, memoized
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.theories.unfolding import row_of, unfold

if TYPE_CHECKING:
    from lzproofs.verify.provers.structured.knowledge import Knowledge

Path = tuple[int | str, ...]
INTO, UNFOLD, EITHER = "into", "unfold", "either"


@dataclass(frozen=True, eq=False)
class Lead:
    """`prove` makes a theorem from which `formula` follows by logic, or raises `Refused`.

    It is given the knowledge in hand, and the depth to which it may search. If `premises` are
    listed, it is known to fail when one of them does.
    """

    formula: Formula
    prove: Callable[["Knowledge", int], Theorem]
    premises: tuple[Formula, ...] = ()

    @staticmethod
    def of(theorem: Theorem) -> "Lead":
        """From a theorem that rests on nothing foreign. Its premises are shown when needed."""
        return Lead(theorem.conclusion, lambda *_: theorem)

    @cached_property
    def clauses(self) -> tuple["HornClause", ...]:
        return tuple(HornClause(self, *each) for each in _parts(self.formula))


@dataclass(frozen=True, eq=False)
class HornClause:
    """A part of a lead: for all `variables`, the premises imply the conclusion."""

    lead: Lead
    path: Path
    variables: tuple[t.Variable, ...]
    premises: tuple[Formula, ...]
    conclusion: Formula

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(each.name for each in self.variables)

    @cached_property
    def spans(self) -> list[tuple[str, Expr, Expr]]:
        """The variables with their ends, if they are all integers that have two."""
        ends: dict[tuple[Expr, str], Expr] = {}
        for each in self.premises:
            if isinstance(each, t.Compare) and each.relation[0] in "<>":
                strict = len(each.relation) == 1
                low, high = (each.left, each.right)[:: 1 if each.relation[0] == "<" else -1]
                ends.setdefault((high, "low"), low + 1 if strict else low)
                ends.setdefault((low, "high"), high - 1 if strict else high)
        keys = [
            (x.name, (t.Var(x.name), "low"), (t.Var(x.name), "high"))
            for x in self.variables
            if x.integer
        ]
        found = [(name, ends[a], ends[b]) for name, a, b in keys if a in ends and b in ends]
        return found if len(found) == len(self.variables) else []

    def at(self, values: Mapping[str, Expr]) -> Lead:
        """The conclusion at these values of the variables."""
        terms = [values[each.name] for each in self.variables]
        premises = tuple(t.substitute(each, values) for each in self.premises)

        def prove(known: "Knowledge", depth: int) -> Theorem:
            steps, needed, conclusion = self._steps(iter(terms))
            shown = [known.show(each, depth) for each in needed]
            return tautology(conclusion, self.lead.prove(known, depth), *steps, *shown)

        return Lead(t.substitute(self.conclusion, values), prove, self.lead.premises + premises)

    def _steps(self, terms: Iterator[Expr]) -> tuple[list[Theorem], list[Formula], Formula]:
        formula, steps, needed = self.lead.formula, list[Theorem](), list[Formula]()
        for move in self.path:
            match formula:
                case t.ForAll(variables):
                    steps.append(logic.specialise(formula, tuple(next(terms) for _ in variables)))
                    implication = cast(t.Implies, steps[-1].conclusion)
                    needed += t.conjuncts(implication.premise)[1:]
                    formula = implication.conclusion
                case t.Implies(premise, conclusion) if move == EITHER:
                    formula = t.Or((t.Not(premise), conclusion))
                case t.Implies(premise, conclusion):
                    needed += t.conjuncts(premise)
                    formula = conclusion
                case t.And(parts):
                    formula = parts[int(move)]
                case t.Not(t.Not(part)):
                    formula = part
                case t.Compare(left=t.Apply() as predicate):
                    steps.append(unfold(predicate))
                    needed.append(has_value(predicate))
                    formula = cast(Formula, meaning_of(formula))
        return steps, needed, formula


def meaning_of(formula: Formula) -> Formula | None:
    """What a predicate such as `distribution(p)` says."""
    match formula:
        case t.Compare("==", t.Apply() as term, t.Num(1)) if found := row_of(term):
            if isinstance(found[0].value, Formula):
                return t.substitute(found[0].value, found[1])
    return None


@memoized
def is_quantified(formula: t.Node) -> bool:
    if isinstance(formula, t.ForAll | t.Compare):
        return isinstance(formula, t.ForAll)
    return any(map(is_quantified, t.children(formula)))


Part = tuple[Path, tuple[t.Variable, ...], tuple[Formula, ...], Formula]


@memoized
def _parts(formula: Formula, bound: int = 0) -> tuple[Part, ...]:
    def below(move: int | str, part: Formula, new: tuple = (), given: tuple = ()) -> Iterator[Part]:
        for path, variables, premises, conclusion in _parts(part, bound + len(new)):
            yield (move, *path), new + variables, given + premises, conclusion

    match formula:
        case t.ForAll(variables, body):
            new = tuple(t.Variable(f"¿{bound + k}", v.integer) for k, v in enumerate(variables))
            names = {old.name: t.Var(v.name) for old, v in zip(variables, new, strict=True)}
            return tuple(below(INTO, t.substitute(body, names), new))
        case t.Implies(premise, conclusion):
            either = t.Or((t.Not(premise), conclusion))
            cases = () if bound or is_quantified(formula) else below(EITHER, either)
            return (*below(INTO, conclusion, (), t.conjuncts(premise)), *cases)
        case t.And(parts):
            return tuple(each for k, part in enumerate(parts) for each in below(k, part))
        case t.Not(t.Not(part)):
            return tuple(below(INTO, part))
        case t.Compare(left=t.Apply(name)) if meant := meaning_of(formula):
            inner = () if rows("forms")[name].get("opaque") else below(UNFOLD, meant)
            return (((), (), (), formula), *inner)
    return (((), (), (), formula),)
