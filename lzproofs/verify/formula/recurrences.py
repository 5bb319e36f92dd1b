"""A hypothesis a(k + 1) ≤ F(k, a(k)) for k ≥ c is met by the sequence that makes it an equation."""

from dataclasses import dataclass, replace

from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.obligations import Obligations
from lzproofs.verify.formula.wellposed import is_met
from lzproofs.verify.language import Definition, Statement
from lzproofs.verify.language import tree as t

INDEX = "k’"


@dataclass(frozen=True)
class Recurrence:
    hypothesis: t.Formula
    name: str
    start: t.Num
    step: t.Expr  # the term at INDEX + 1
    is_equation: bool

    def at(self, index: t.Expr) -> t.Expr:
        """The sequence, which is constant up to its start."""
        later = t.substitute(self.step, {INDEX: index - 1})
        return t.If(t.compare(index, "<=", self.start), t.Call(self.name, (self.start,)), later)

    @property
    def definition(self) -> Definition:
        return Definition(self.name, (INDEX,), self.at(t.Var(INDEX)), decreasing=0)


def recurrences(statement: Statement, clock: Clock) -> dict[str, Recurrence]:
    """By name, those of real sequences whose step is defined whatever the sequences' values."""
    real = {each.name for each in statement.sequences if not each.integer}
    plain = tuple(h for h in statement.hypotheses if not _calls(h))
    known, obligations = replace(statement, hypotheses=plain, hints=()), Obligations(statement)
    candidates = list(filter(None, map(_read, statement.hypotheses)))
    recursive = {each.name for each in candidates} | {each.name for each in statement.definitions}
    found: dict[str, Recurrence] = {}
    for each in candidates:
        if each.name not in real or each.name in found:
            continue
        # So that unfolding ends, a step uses its own last term, and nothing else that recurs.
        others = {
            call.name for call in _calls(each.step) if call != t.Call(each.name, (t.Var(INDEX),))
        }
        if not others & recursive and all(
            is_met(need, known, 0, clock) for need in obligations.of(each.hypothesis)
        ):
            found[each.name] = each
    return found


def _calls(node: t.Node) -> list[t.Call]:
    return [part for part in t.walk(node) if isinstance(part, t.Call)]


def _read(hypothesis: t.Formula) -> Recurrence | None:
    match hypothesis:
        case t.ForAll(
            (t.Variable(index, True),),
            t.Implies(
                t.Compare(">=", t.Var(bounded), t.Num() as start),
                t.Compare("==" | "<=" | ">=" as relation, t.Call(name, (argument,)), step),
            ),
        ) if bounded == index and argument == t.Var(index) + 1 and start.value.denominator == 1:
            step = t.substitute(step, {index: t.Var(INDEX)})
            return Recurrence(hypothesis, name, start, step, relation == "==")
    return None
