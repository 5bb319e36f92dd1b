"""A goal's negation as an SMT-LIB script in polynomial arithmetic.

Denominators are cleared, so z3 never divides. Each atom becomes an unknown, tied down by lemmas
that are guarded by the atom's being defined. Any real counterexample therefore gives a model.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import TYPE_CHECKING

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import FUNCTIONS
from lzproofs.verify.kernel.intervals import ALLOWED, enclose
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.solver import atom_facts
from lzproofs.verify.provers.solver.instances import instances
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.algebra import ZERO, as_power, cancel, factors, is_arithmetic
from lzproofs.verify.provers.symbolic.bisection import exactly
from lzproofs.verify.provers.symbolic.domain import conditions, strict_parts

if TYPE_CHECKING:
    from lzproofs.verify.provers.solver.facts import Facts

SYMBOLS = {"==": "=", "!=": "distinct"}


class Query:
    def __init__(self, facts: "Facts", claim: Formula, level: int) -> None:
        self.facts, self.level = facts, level
        self.unknowns: dict[Expr, str] = {}
        self.integers = set(facts.integers)
        self.assertions: dict[str, None] = {}
        self._term = cache(self._polynomial)
        ground = _relevant([h for h in facts.hypotheses if not isinstance(h, t.ForAll)], claim)
        general = [h for h in facts.hypotheses if isinstance(h, t.ForAll)]
        asserted = [*ground, *t.conjuncts(t.negate(claim))]
        strict = {part for each in (*ground, claim) for part in strict_parts(each)}
        self.defined = strict | {cancel(part) for part in strict if not is_arithmetic(part)}
        if general:
            first = list(instances(general, t.all_of(asserted), self.integers, level >= 1))
            asserted += first + list(instances(general, t.all_of(first), self.integers, False))
        for each in (*ground, claim):
            asserted += [c for c in _necessary(each) if not isinstance(c, t.ForAll)]
        self._assert(asserted)
        self._add_lemmas()

    def _assert(self, formulas: Iterable[Formula]) -> None:
        self.assertions |= dict.fromkeys(self._formula(each, True) for each in formulas)

    def _add_lemmas(self) -> None:
        done: list[tuple[Expr, Expr, list[Formula]]] = []
        while len(done) < len(self.unknowns):
            atom, name = list(self.unknowns.items())[len(done)]
            y, guards = t.Var(f"#{name}"), conditions(atom, self.integers, self.defined)
            if t.is_integer(atom, self.integers):
                self.integers.add(y.name)
            (base, power), own = as_power(atom), list[Formula]()
            if power.denominator > 1:
                own += [compare(y, ">=", 0), compare(y**power.denominator, "==", base)]
            else:
                own += [*atom_facts.of_atom(atom, y, self.level), *self.facts.about_sum(atom, y)]
                own += self._range(atom, y)
            self._assert(t.Implies(t.all_of(guards), each) for each in own)
            for other, z, more in done:
                shared = atom_facts.of_pair(atom, y, other, z, self.level)
                self._assert(t.Implies(t.all_of(guards + more), each) for each in shared)
            done.append((atom, y, guards))

    def _range(self, atom: Expr, y: Expr) -> list[Formula]:
        if isinstance(atom, t.Var) and atom.name not in self.integers:
            return []
        span, grid = enclose(atom, self.facts.box), 256 if t.free_variables(atom) else 10**20
        ends = ((span.low, ">=", floor), (span.high, "<=", ceil))
        return [
            compare(y, relation, Fraction(rounded(exactly(end) * grid), grid))
            for end, relation, rounded in ends
            if end.is_finite() and abs(end) < 1e30
        ]

    def _formula(self, formula: Formula, positive: bool) -> str:
        """The formula or its negation, with anything that has a quantifier weakened to true."""
        match formula:
            case t.Compare(relation, left, right):
                return self._sign(
                    left if right == ZERO else left - right,
                    relation if positive else t.NEGATED[relation],
                )
            case t.Not(part):
                return self._formula(part, not positive)
            case t.Implies(premise, conclusion):
                return self._formula(t.Or((t.Not(premise), conclusion)), positive)
            case t.And(parts) | t.Or(parts):
                every = isinstance(formula, t.And) == positive
                return _joined(every, [self._formula(part, positive) for part in parts])
        return "true"

    def _sign(self, value: Expr, relation: str) -> str:
        coefficient, found = factors(value)
        kept = []
        for factor, power in found:
            if power > 0:
                kept += [factor] * (2 - power % 2)
            elif power % 2 and relation not in SYMBOLS:
                signs = self.facts.signs(factor) - {0}
                if len(signs) == 1:
                    coefficient *= min(signs)
                else:
                    kept.append(factor)
        if not kept:
            sign = (coefficient > 0) - (coefficient < 0)
            return "true" if sign in ALLOWED[relation] else "false"
        term = _applied("*", [self._term(factor) for factor in kept])
        relation = t.MIRRORED[relation] if coefficient < 0 else relation
        if relation in ("<", ">", "!=") and all(t.is_integer(f, self.integers) for f in kept):
            sides = {"<": f"(<= {term} (- 1))", ">": f"(>= {term} 1)"}
            return sides.get(relation) or _joined(False, list(sides.values()))
        return f"({SYMBOLS.get(relation, relation)} {term} 0)"

    def _polynomial(self, node: Expr) -> str:
        match node:
            case t.Num(value):
                size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
                size = str(abs(value)) if value.denominator == 1 else size
                return f"(- {size})" if value < 0 else size
            case Op("+" | "-" | "*" | "neg" as sign, args):
                return f"({sign.replace('neg', '-')} {' '.join(map(self._term, args))})"
        base, power = as_power(node)
        if power <= 0 or is_arithmetic(node):
            raise Unsupported
        atom = base if power.denominator == 1 else base ** Fraction(1, power.denominator)
        if as_power(atom)[1].denominator != power.denominator:
            raise Unsupported
        if isinstance(atom, t.Var) and atom.name.startswith("#"):  # an unknown, in a lemma
            name = atom.name[1:]
        else:
            name = self.unknowns.setdefault(atom, f"v{len(self.unknowns)}")
        return _applied("*", [name] * power.numerator)

    def is_fractional(self, model: dict[str, Fraction]) -> bool:
        """Whether the model gives a whole unknown a value that isn't whole."""
        return any(value % 1 for name, value in model.items() if f"#{name}" in self.integers)

    def point(self, model: dict[str, Fraction]) -> dict[str, Fraction]:
        """The model's values of the goal's variables."""
        named = ((atom, name) for atom, name in self.unknowns.items() if name in model)
        return {atom.name: model[name] for atom, name in named if isinstance(atom, t.Var)}

    def script(self, integral: bool = False) -> str:
        """With `integral`, whole unknowns stay whole; otherwise they are relaxed to reals."""
        lines = [f"(set-logic {'ALL' if integral else 'QF_NRA'})"]
        for atom, name in self.unknowns.items():
            lines.append(f"(declare-const {name} Real) ; {t.to_text(atom)}")
            if integral and f"#{name}" in self.integers:
                lines.append(f"(declare-const {name}i Int)\n(assert (= {name} (to_real {name}i)))")
        lines += [f"(assert {each})" for each in self.assertions if each != "true"]
        return "\n".join([*lines, "(check-sat)\n"])


def _necessary(formula: Formula) -> list[Formula]:
    """What the formula's being defined implies about signs."""
    partial = (part for part in dict.fromkeys(strict_parts(formula)) if isinstance(part, Op))
    return [
        each
        for part in partial
        if part.name in ("log", "sqrt") or (part.name == "/" and t.free_variables(part.args[1]))
        for each in FUNCTIONS[part.name].domain(*part.args)
    ]


def _relevant(hypotheses: list[Formula], claim: Formula) -> list[Formula]:
    """The hypotheses linked to the claim by shared variables; all, if it has none."""
    reach, size = set(t.free_variables(claim)), 0
    while size < len(reach):
        size = len(reach)
        reach.update(*(names for names in map(t.free_variables, hypotheses) if names & reach))
    return [each for each in hypotheses if not reach or t.free_variables(each) <= reach]


def _applied(symbol: str, args: list[str]) -> str:
    return args[0] if len(args) == 1 else f"({symbol} {' '.join(args)})"


def _joined(every: bool, parts: list[str]) -> str:
    neutral, absorbing = ("true", "false") if every else ("false", "true")
    if absorbing in parts:
        return absorbing
    kept = [part for part in parts if part != neutral]
    return _applied("and" if every else "or", kept) if kept else neutral
