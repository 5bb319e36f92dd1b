"""A statement in LaTeX as a paper would set it. It is for display, and decides nothing.

Each unknown comes first, with its type and its bounds. What has no type is real, but an index
after "for" is an integer.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import IMPLIES, NOT
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.language.tree import Node
from lzproofs.verify.latex import RELATIONS, to_latex

At = Callable[[int, Node], str]

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
KINDS = {  # each type that is said in words, of one unknown and of several
    "int": ("an integer", "integers"),
    "random": ("a random variable", "random variables"),
    "random int": ("a random integer", "random integers"),
    "filtration": ("a filtration", "filtrations"),
}


@dataclass
class Bounded:
    """A term with at most one bound on each side, each as `term <relation> bound`."""

    term: Node
    bounds: dict[str, tuple[str, Node]] = field(default_factory=dict)  # by ">" and "<"

    def take(self, fact: Node) -> bool:
        """Keep the fact if it bounds the term on a side that is still free."""
        if not (isinstance(fact, t.Compare) and fact.relation in MIRRORED):
            return False
        for term, relation, bound in (
            (fact.left, fact.relation, fact.right),
            (fact.right, MIRRORED[fact.relation], fact.left),
        ):
            if term == self.term and relation[0] not in self.bounds:
                self.bounds[relation[0]] = relation, bound
                return True
        return False

    def around(self, term: str, at: At) -> str:
        sides = [self.bounds[side] for side in "><" if side in self.bounds]
        if len(sides) == 2:
            relation, bound = sides.pop(0)
            term = f"{at(0, bound)} {RELATIONS[MIRRORED[relation]]} {term}"
        return term + "".join(f" {RELATIONS[relation]} {at(0, x)}" for relation, x in sides)


def displayed(statement: Statement) -> tuple[str, list[str]]:
    """The claim, and all that it is given: unknowns, hypotheses, definitions and a limit."""
    facts = list(statement.written_hypotheses or statement.hypotheses)
    unknowns, others = _declared(statement, facts)
    given = [*unknowns, *map(_set, others)]
    given += [" := ".join(map(_set, each)) for each in statement.written_definitions]
    if limit := statement.limit:
        arrow = {1: r"\downarrow", -1: r"\uparrow", 0: r"\to"}[limit.side]
        given.append(f"{_set(t.Var(limit.variable))} {arrow} {_set(limit.target)}")
    return _set(statement.written or statement.claim), given


def _set(node: Node) -> str:
    return to_latex(node, _in_words)


def _in_words(node: Node, at: At) -> str | None:
    match node:
        case t.And(parts) if parts:
            return r" \text{ and } ".join(text for _, text in _chained(parts, at))
        case t.Or(parts) if parts:
            return r" \text{ or } ".join(at(NOT, part) for part in parts)
        case t.ForAll(variables, t.Implies(given, body)):
            return at(IMPLIES, body) + _range(variables, t.conjuncts(given), at)
        case t.ForAll(variables, body):
            return at(IMPLIES, body) + _range(variables, (), at)
        case t.Compare("==", t.Apply("independent", family), t.Num(1)):
            return rf"{', '.join(at(0, each) for each in family)} \text{{ independent}}"
        case t.Big(kind, t.If(condition, t.Var() | t.Call() as term, t.Num(0)), index, low, high):
            return at(0, t.Big(kind, _only_if(condition, term), index, low, high))
        case t.Compare("==", left, t.If(condition, t.Var() | t.Call() as term, t.Num(0))):
            return at(0, t.Compare("==", left, _only_if(condition, term)))
    return None


def _only_if(condition: t.Formula, term: t.Expr) -> t.Expr:
    return t.Op("*", (term, t.If(condition, t.expression(1), t.expression(0))))


def _chained(facts: Iterable[Node], at: At) -> Iterator[tuple[Node | None, str]]:
    """Each fact with the term that it is about. Two bounds in a row on one term make a chain."""
    pending = list(facts)
    while pending:
        fact = pending.pop(0)
        terms = (fact.left, fact.right) if isinstance(fact, t.Compare) else ()
        for each in (Bounded(term) for term in terms if not isinstance(term, t.Num)):
            if pending and each.take(fact) and each.take(pending[0]):
                pending.pop(0)
                yield each.term, each.around(at(0, each.term), at)
                break
        else:
            yield terms[0] if terms else None, at(NOT, fact)


def _range(variables: Iterable[t.Variable], conditions: Iterable[Node], at: At) -> str:
    variables, chains = list(variables), list(_chained(conditions, at))
    ranges = r",\ ".join(text for _, text in chains)
    whole = all(each.integer for each in variables)
    if whole and [term for term, _ in chains] == [t.Var(each.name) for each in variables]:
        return rf" \text{{ for }} {ranges}"
    names = (
        r"\text{real } " * (not integer) + ", ".join(at(0, t.Var(each.name)) for each in group)
        for integer, group in groupby(
            sorted(variables, key=lambda each: not each.integer), lambda each: each.integer
        )
    )
    every = r" \text{ for all } " + r" \text{ and } ".join(names)
    return every + (rf" \text{{ with }} {ranges}" if chains else "")


def _declared(statement: Statement, facts: list[t.Formula]) -> tuple[list[str], list[t.Formula]]:
    """The unknowns that have a type or a bound, and the facts that those don't say."""
    sorts = dict(statement.sorts)
    every: list[t.Variable | Sequence] = [*statement.variables, *statement.sequences]
    kinds = {each.name: "int" if each.integer and each.name not in sorts else "" for each in every}
    subjects: dict[str, Bounded] = {}
    scopes: dict[str, str] = {}
    spaces: dict[str, list[str]] = {}
    others = []
    for fact in facts:
        indices, body = (fact.variables, fact.body) if isinstance(fact, t.ForAll) else ((), fact)
        match body:
            case t.Compare("==", t.Apply(word, (term, *_))) if word[0] == ":":
                name = _unknown(term, indices)
                if name and word[1:] in KINDS:
                    kinds[name] = word[1:]
                    continue
                if name and not indices:
                    member, _, space = _set(body).partition(r" \in ")
                    spaces.setdefault(space, []).append(member)
                    continue
            case t.Compare("==", t.Apply("follows", (term, _))):
                if kinds.get(name := _unknown(term, indices)) == "random":
                    kinds[name] = ""  # Its law says so.
        if name := _bounded(body, indices, subjects, kinds):
            scopes[name] = _range(indices, (), _at) if indices else ""
        else:
            others.append(fact)
    sequences = {each.name for each in statement.sequences if each.arity > each.reals}
    alike: dict[object, list[str]] = {}
    for name in [*subjects, *(each for each in kinds if kinds[each] and each not in subjects)]:
        bounds = subjects[name].bounds if name in subjects else {}
        shared = (kinds[name], *bounds.values(), scopes.get(name), name in sequences)
        alike.setdefault(name if len(bounds) == 2 else shared, []).append(name)
    lines = []
    for names in alike.values():
        first, kind = names[0], kinds[names[0]]
        family = first in sequences and kind != "filtration"
        if first in subjects:
            terms = ", ".join(_set(subjects[name].term) for name in names)
            text = subjects[first].around(terms, _at) + scopes[first]
        else:
            text = ", ".join(_set(t.Var(name)) + r"(\cdot)" * family for name in names)
        lines.append(rf"\text{{{KINDS[kind][family or len(names) > 1]} }} {text}" if kind else text)
    return lines + [rf"{', '.join(names)} \in {space}" for space, names in spaces.items()], others


def _at(level: int, node: Node) -> str:
    return _set(node)


def _unknown(term: Node, indices: tuple[t.Variable, ...]) -> str:
    """The name of a variable, or of a sequence at just these indices."""
    match term:
        case t.Var(name) if not indices:
            return name
        case t.Call(name, args) if indices and args == tuple(t.Var(x.name) for x in indices):
            return name
    return ""


def _bounded(
    body: t.Formula,
    indices: tuple[t.Variable, ...],
    subjects: dict[str, Bounded],
    unknowns: Container[str],
) -> str:
    """The unknown that has taken all of this fact as its bounds, if one can."""
    parts = t.conjuncts(body)
    if not (parts and isinstance(parts[0], t.Compare)):
        return ""
    for term in (parts[0].left, parts[0].right):
        if (name := _unknown(term, indices)) in unknowns:
            known = subjects.get(name, Bounded(term))
            trial = Bounded(known.term, dict(known.bounds))
            if term == known.term and all(map(trial.take, parts)):
                subjects[name] = trial
                return name
            break
    return ""
