"""The joint law of some random terms, as tables of outcomes and the names of laws."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import inf, prod
from string import ascii_uppercase
from typing import Any, cast

from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply, Call, Expr, Num
from lzproofs.verify.language.typed.chance import OMEGA
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.theories.laws import DRAWS, Space

MAX_ROWS, MAX_TIMES = 16, 6  # of a table that could be split; at which a filtration is shown
SPECIAL = {"Binomial": "Bernoulli", "Gamma": "Exponential"}  # if the first parameter is 1


@dataclass
class _Group:
    """Terms that share no draw with any other, and so are independent of them."""

    terms: list[Call]
    draws: set[Any]

    @property
    def outcomes(self) -> float:
        laws = [each.args[0] for each in self.draws]
        return prod(len(each.args) // 2 if each.name == "table" else inf for each in laws)


class Tables:
    """The terms have no outcome among their arguments. `named` has the laws of some."""

    def __init__(
        self, space: Space, terms: list[Call], named: dict[Call, Apply], filtrations: list[str]
    ) -> None:
        self.space, self.named, self.filtrations = space, named, filtrations
        self.times = sorted({Fraction(0), *(_number(x.args[0]) for x in terms if x.args)})
        self.values: dict[str, Any] = {}
        self.remarks: list[str] = []
        groups = self._groups(terms)
        if prod(each.outcomes for each in groups) <= MAX_ROWS and not named:
            groups = [_Group(terms, {x for each in groups for x in each.draws})]
        if len(groups) > 1:
            self.remarks.append("terms that share no table are independent")
        alone: dict[tuple[str, str], tuple[list[Call], Any]] = {}
        for group in groups:
            first, *others = group.terms
            if first in named and not others:
                law: Any = self._law(first)
            elif group.outcomes == inf:
                self.values |= self._functions(group.terms)
                continue
            elif others or len(groups) == 1:
                title = "law" if len(groups) == 1 else f"law of {names(group.terms)}"
                self.values[title] = self._table(group, len(groups) == 1)
                continue
            else:
                rows = (each.values() for each in self._table(group, False))
                law = [{"probability": p, "value": x} for p, x in rows]
            alone.setdefault((first.name, str(law)), ([], law))[0].append(first)
        self.values |= {names(members): law for members, law in alone.values()}

    def _tree(self, term: Call) -> t.Node:
        return self.space.reduce(Call(term.name, (*term.args, OMEGA)))

    def _groups(self, terms: list[Call]) -> list[_Group]:
        groups: list[_Group] = []
        for term in terms:
            nodes = t.walk(self._tree(term))
            own = _Group([term], {x for x in nodes if isinstance(x, Apply) and x.name == "draw"})
            for other in [each for each in groups if each.draws & own.draws]:
                groups.remove(other)
                own = _Group(
                    sorted(other.terms + own.terms, key=terms.index), other.draws | own.draws
                )
            groups.append(own)
        return groups

    def _law(self, term: Call) -> str:
        name, numbers = (
            self.named[term].name,
            [exactly(self.space, x) for x in self.named[term].args],
        )
        if name in SPECIAL and numbers[0] == "1":
            name, numbers = SPECIAL[name], numbers[1:]
        return f"{name}({', '.join(numbers)})"

    def _functions(self, terms: list[Call]) -> dict[str, str]:
        """Terms that depend on draws with too many values to list, as functions of named ones."""
        sources: dict[t.Node, Call] = {}
        for term in (each for each in terms if each in self.named):
            sources.setdefault(self._tree(term), term)

        def written(node: t.Node) -> t.Node:
            return t.Var(names([sources[node]])) if node in sources else t.rebuild(node, written)

        def text(term: Call) -> str:
            tree = self._tree(term)
            return self._law(term) if sources.get(tree) is term else typed_text(written(tree))

        return {names([each]): text(each) for each in terms}

    def _table(self, group: _Group, whole: bool) -> list[dict[str, str]]:
        columns: dict[str, Any] = {names([each]): self._tree(each) for each in group.terms}
        columns |= self._pasts(group.draws) if whole else ()
        masses: dict[Apply, Fraction] = {}

        def keep(_: t.Var, found: dict[Apply, Fraction]) -> t.Node:
            masses.update(found)
            return t.TRUE

        self.space.under(DRAWS, OMEGA.name, Apply("row", tuple(columns.values())), keep)
        atoms: dict[str, list[Expr]] = {name: [] for name in columns}

        def text(name: str, value: Expr) -> str:
            if not (isinstance(value, Apply) and value.name == "row"):
                return exactly(self.space, value)
            atoms[name] += [value] * (value not in atoms[name])
            primes, letter = divmod(atoms[name].index(value), len(ascii_uppercase))
            return ascii_uppercase[letter] + "'" * primes

        return [
            {"probability": str(masses[row])}
            | {name: text(name, x) for name, x in zip(columns, row.args, strict=True)}
            for row in sorted(masses, key=lambda each: list(map(_number, each.args)))
        ]

    def _pasts(self, draws: set[Any]) -> Iterator[tuple[str, Expr]]:
        """For each filtration and each time, the draws that are known by then."""
        for name in self.filtrations if len(self.times) <= MAX_TIMES else ():
            self.remarks.append(f"the letters under {name}(t) are its atoms")
            for time in self.times:
                known = (x for x in sorted(draws, key=to_text) if _number(x.args[2]) <= time)
                yield f"{name}({time})", Apply("row", tuple(known))


def exactly(space: Space, term: Expr) -> Any:
    """A number as a string, and an array as nested lists of those."""
    if isinstance(found := space.reduce(term), t.Binder) and found.kind == "vec":
        places = range(1, int(_number(found.args[0])) + 1)
        return [exactly(space, t.substitute(found.body, {found.index: i})) for i in places]
    return str(found.value) if isinstance(found, Num) else typed_text(found)


def names(terms: list[Call]) -> str:
    """A long run of one sequence's terms is shortened."""
    texts = [to_text(each) if each.args else each.name for each in terms]
    if len(terms) > 3 and all(x.name == terms[0].name and len(x.args) == 1 for x in terms):
        first, last = (_number(each.args[0]) for each in (terms[0], terms[-1]))
        texts[1:-1] = ["..."] if last - first == len(terms) - 1 else texts[1:-1]
    return ", ".join(texts)


def _number(node: t.Node) -> Fraction:
    return cast(Fraction, getattr(node, "value", Fraction(0)))
