"""The step that asks an SMT solver whether some formulas imply another.

A comparison becomes the conditions that define its sides, and a condition on the signs of the
irreducible factors of their difference. So the solver never divides. Each atom becomes an unknown,
which may be taken as 0 where the atom is undefined, and each quantified formula becomes a Boolean
unknown. Any counterexample would therefore be a model of the script.

    method    the solver sees
    logic     the connectives alone
    linear    each product of unknowns as one more unknown
    real      polynomials over the reals
    integer   polynomials, some of whose unknowns are integers
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from flint import fmpq_mpoly

from lzproofs.verify.kernel.functions import FUNCTIONS, whole
from lzproofs.verify.kernel.ring import Ring, cancel, ring
from lzproofs.verify.kernel.smt import is_unsatisfiable
from lzproofs.verify.kernel.terms import defined, ends, implies, standard
from lzproofs.verify.kernel.theorems import Refused, Sequent, Theorem, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula

LOGICS = {"logic": "QF_UF", "linear": "QF_LIRA", "real": "QF_NRA", "integer": "QF_NIRA"}
SYMBOLS = {"==": "=", "!=": "distinct"}


@step
def deduce(premises: tuple[Theorem, ...], conclusion: Formula, method: str, seed: int) -> Sequent:
    """What the solver finds to follow from some theorems is one too."""
    problem = script([each.conclusion for each in premises], conclusion, method)
    require(is_unsatisfiable(problem, seed), "the solver does not confirm it")
    return frozenset().union(*(each.assumptions for each in premises)), conclusion


def script(premises: Iterable[Formula], conclusion: Formula, method: str) -> str:
    """An SMT-LIB script that is unsatisfiable only if the conclusion follows."""
    require(method in LOGICS, "there is no such method")
    given = t.conjuncts(t.And(tuple(premises)))
    problem = Problem(given, method)
    for each in (*given, t.Not(conclusion)):
        problem.state(problem.formula(each))
    return "\n".join([f"(set-logic {LOGICS[method]})", *problem.lines, "(check-sat)\n"])


class Problem:
    """The lines of a script. The terms that `given` says are integers are taken to be so."""

    def __init__(self, given: tuple[Formula, ...], method: str) -> None:
        self.method, self.lines = method, dict[str, None]()
        self.names: dict[object, str] = {}
        self.formula = cache(self._formula)
        stated = [c.left for c in given if isinstance(c, t.Compare) and c == whole(c.left)]
        self.integers = {*stated, *map(_normal, stated)}
        self.whole_unknowns: set[str] = set()

    def state(self, formula: str) -> None:
        self.lines[f"(assert {formula})"] = None

    def _name(self, key: object, declaration: str) -> str:
        if key not in self.names:
            self.names[key] = f"v{len(self.names)}"
            self.lines[declaration.format(self.names[key])] = None
        return self.names[key]

    def _boolean(self, key: object) -> str:
        return self._name(key, "(declare-const {} Bool)")

    def _formula(self, formula: Formula) -> str:
        match formula:
            case t.And(parts):
                return _applied("and", list(map(self.formula, parts)), "true")
            case t.Or(parts):
                return _applied("or", list(map(self.formula, parts)), "false")
            case t.Not(part):
                return f"(not {self.formula(part)})"
            case t.Implies(premise, conclusion):
                return f"(=> {self.formula(premise)} {self.formula(conclusion)})"
            case t.Compare() if self.method != "logic":
                text = self._comparison(formula)
                return self._name(formula, f"(define-fun {{}} () Bool {text})")
        return self._boolean(standard(formula))

    def _comparison(self, formula: t.Compare) -> str:
        left, relation, right = formula.left, formula.relation, formula.right
        if relation == "==" and left == right and isinstance(left, t.Big | t.Call | t.Binder):
            return self._has_value(left)
        if formula == whole(left) and t.is_integer(_normal(left), self.integers):
            return self.formula(defined(left))
        try:
            signs = self._signs(ring(left - right), relation)
        except Refused:
            signs = self._boolean(("signs", standard(formula)))
        return f"(and {self.formula(defined(formula))} {signs})"

    def _has_value(self, term: t.Big | t.Call | t.Binder) -> str:
        """A sum needs its ends, and a call its arguments. A normal form is no less defined."""
        parts = ends(term) if isinstance(term, t.Big) else term.args
        needed = t.And(tuple(defined(each) for each in parts if each != t.INFINITY))
        name = normal = self._boolean(("value", standard(_normal(term))))
        if isinstance(term, t.Big):
            typed = t.Big(term.kind, term.body, term.index, *map(_normal, parts))
            name = self._boolean(("value", standard(typed)))
            self.state(f"(=> {name} {normal})")
        return f"(and {self.formula(needed)} {name})"

    def _signs(self, gap: Ring, relation: str) -> str:
        coefficient, factors = gap.factored
        texts = [(self._polynomial(gap, factor), power) for factor, power in factors]
        relation = t.MIRRORED[relation] if coefficient < 0 else relation
        if len(texts) == 1 and texts[0][1] % 2:
            return f"({SYMBOLS.get(relation, relation)} {texts[0][0]} 0.0)"
        zeros = [f"(= {text} 0.0)" for text, power in texts if power > 0]
        zero = _applied("or", zeros, "false") if coefficient else "true"
        odd = _applied("xor", [f"(< {text} 0.0)" for text, power in texts if power % 2], "false")
        cases = {"<": f"(and (not {zero}) {odd})", "==": zero, ">": f"(not (or {zero} {odd}))"}
        return cases.get(relation) or f"(not {cases[t.NEGATED[relation]]})"

    def _polynomial(self, field: Ring, polynomial: fmpq_mpoly, times: tuple[str, ...] = ()) -> str:
        terms, integral = [], True
        for coefficient, powers in field.terms(polynomial):
            unknowns = list(times)
            for base, power in powers:
                unknowns += [self._unknown(base, power.denominator)] * power.numerator
            integral &= coefficient.denominator == 1 and self.whole_unknowns.issuperset(unknowns)
            if self.method == "linear" and len(unknowns) > 1:
                unknowns = [self._name(tuple(sorted(unknowns)), "(declare-const {} Real)")]
            terms.append(_applied("*", [_number(coefficient), *unknowns], ""))
        text = _applied("+", terms, "0.0")
        if integral:
            self.state(f"(or (<= {text} (- 1.0)) (= {text} 0.0) (>= {text} 1.0))")
        return text

    def _unknown(self, base: Expr, order: int) -> str:
        """The unknown for an atom, or for a root of any term, with what defines it."""
        if (base, order) in self.names:
            return self.names[base, order]
        name = self._name((base, order), "(declare-const {} Real)")
        if order > 1:
            radicand, exists = ring(base), self.formula(t.compare(base, ">=", 0))
            top = self._polynomial(radicand, radicand.top)
            raised = self._polynomial(radicand, radicand.bottom, (name,) * order)
            self.state(f"(and (>= {name} 0.0) (=> {exists} (= {raised} {top})))")
            return name
        if t.is_integer(base, self.integers):
            self.whole_unknowns.add(name)
            if self.method != "real":
                self.state(f"(= {name} (to_real {self._name(name, '(declare-const {} Int)')}))")
        if graph := _graph(base):
            self.state(self.formula(implies([defined(base)], t.all_of(graph))))
        return name


def _graph(atom: Expr) -> list[Formula]:
    if isinstance(atom, t.If):
        taken = ((atom.condition, atom.then), (t.Not(atom.condition), atom.otherwise))
        return [t.Implies(case, t.compare(atom, "==", value)) for case, value in taken]
    return FUNCTIONS[atom.name].graph(atom, *atom.args) if isinstance(atom, t.Op) else []


def _normal(term: Expr) -> Expr:
    try:
        return cancel(term)
    except Refused:
        return term


def _number(value: Fraction) -> str:
    size = f"{abs(value.numerator)}.0"
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def _applied(symbol: str, parts: list[str], empty: str) -> str:
    return f"({symbol} {' '.join(parts)})" if len(parts) > 1 else "".join(parts) or empty
