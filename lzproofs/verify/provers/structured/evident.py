"""Quick ways to show side conditions: from plain facts, from one clause, and by signs."""

from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ZERO, whole
from lzproofs.verify.kernel.numerics import evaluate
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import solving
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import is_quantified
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import head, heads, outermost
from lzproofs.verify.provers.structured.sufficing import needed
from lzproofs.verify.provers.structured.sums import compared

AFFINE = frozenset({"+", "-", "neg", "floor", "Compare", "Not", "And", "Or"})


def by_plain_facts(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """A formula with no opaque term, by linear arithmetic from others of that kind."""
    if outermost(formula) or is_quantified(formula):
        return None
    if not t.free_variables(formula) and formula != t.FALSE:
        with suppress(Refused):
            return infer.tautology(formula, evaluate(formula, (), ()))
        if not depth:
            raise Unshown(formula)
    plain = [
        each
        for each in known.clauses
        if not (each.variables or each.premises or outermost(each.conclusion))
        and not is_quantified(each.conclusion)
    ]
    integers = {each.name for each in known.fixed if each.integer}
    views = [_tightened(each.conclusion, integers) for each in plain]
    if (core := needed(views, t.Not(_tightened(t.Not(formula), integers)))) is not None:
        with suppress(Refused):
            used = [plain[k].at({}).prove(known, EVIDENT) for k in core]
            posed = [known.show(defined(formula))] if defined(formula) != t.TRUE else []
            return infer.linear(formula, *used, *posed)
    if not depth and heads(formula) <= AFFINE and integers >= t.free_variables(formula) > set():
        raise Unshown(formula)  # Most such goals are ranges of indices, and many are false.
    return None


def _tightened(formula: Formula, integers: set[str]) -> Formula:
    """Integers that differ do so by at least 1, which the solver is slow to see."""
    plain = t.negate(formula.part) if isinstance(formula, t.Not) else formula
    if not (isinstance(plain, t.Compare) and t.is_integer(plain.left - plain.right, integers)):
        return formula
    below, above = (compare(plain.left - plain.right, *each) for each in (("<=", -1), (">=", 1)))
    return {"<": below, ">": above, "!=": t.Or((below, above))}.get(plain.relation, formula)


def by_a_clause(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """It is an instance of the conclusion of something known."""
    if not isinstance(formula, t.Compare):
        return None
    for clause in reversed(known.clauses):
        pattern = clause.conclusion
        if not (isinstance(pattern, t.Compare) and _has_the_shape(pattern, formula)):
            continue
        for binding in matches(pattern, formula, clause.names, {}):
            if binding.keys() == clause.names and (clause.variables or pattern == formula):
                with suppress(Refused):
                    return _restated(formula, clause.at(split(binding)[0]).prove(known, EVIDENT))
    return None


def by_a_compound_clause(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """The same for a disjunction or an existence, which must not first be taken apart."""
    for clause in reversed(known.clauses) if isinstance(formula, t.Or | t.Not) else ():
        if clause.variables and type(clause.conclusion) is type(formula):
            for binding in matches(clause.conclusion, formula, clause.names, {}):
                if binding.keys() == clause.names:
                    with suppress(Refused):
                        found = clause.at(split(binding)[0]).prove(known, EVIDENT)
                        return infer.linear(formula, found)
    return None


def _has_the_shape(pattern: t.Compare, formula: t.Compare) -> bool:
    return (pattern.relation, head(pattern.left)) == (formula.relation, head(formula.left))


def _restated(formula: Formula, theorem: Theorem) -> Theorem:
    return theorem if theorem.conclusion == formula else infer.linear(formula, theorem)


def by_equal_indices(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """Two terms of one sequence are equal because their indices are."""
    match formula:
        case t.Compare("==", t.Call(name, old) as term, t.Call(other, new)) if name == other:
            with suppress(Refused):
                pairs = {f"□{k}": pair for k, pair in enumerate(zip(old, new, strict=True))}
                equal = {x: known.show(compare(a, "==", b), depth) for x, (a, b) in pairs.items()}
                template = compare(term, "==", t.Call(name, tuple(map(t.Var, pairs))))
                return infer.substituted(known.show(has_value(term), depth), template, equal)
    return None


def by_signs(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """A sum, product or quotient is positive, nonnegative or whole because its parts are."""
    with suppress(Refused):
        match formula:
            case t.Compare(">" | ">=" as relation, t.Op() | t.Big() as term, zero) if zero == ZERO:
                return _by_parts(known, formula, term, relation)
            case t.Compare("<" | "<=" as relation, zero, t.Op() | t.Big() as term) if zero == ZERO:
                sign = t.MIRRORED[relation]
                found = _by_parts(known, compare(term, sign, 0), term, sign)
                return found and infer.linear(formula, found)
            case t.Compare("!=", term, zero) if zero == ZERO:
                return infer.linear(formula, known.search(compare(term, ">", 0), depth))
            case t.Compare("==", t.Op("+" | "-" | "*" | "min" | "max" | "neg", args) as term) if (
                formula == whole(term)
            ):
                return infer.linear(formula, *(known.show(whole(each)) for each in args))
    return None


def _by_parts(known: Knowledge, formula: Formula, term: Expr, relation: str) -> Theorem | None:
    def signed(*parts: tuple[Expr, str]) -> Theorem:
        facts = [known.show(compare(part, sign, 0)) for part, sign in parts]
        holes = {x: solving.hole(x) for x in cast(t.Op, term).args if not isinstance(x, t.Num)}
        views = [t.rebuild(each.conclusion, lambda x: holes.get(x, x)) for each in facts]
        goal = compare(t.rebuild(term, lambda x: holes.get(x, x)), relation, 0)
        general = solving.by_solver(views, goal, solving.POLYNOMIAL)
        posed = known.show(has_value(term))
        return solving.instantiated(known, formula, general, [*facts, known.posed(posed)])

    match term:
        case t.Op("*", (x, y)):
            return signed((x, relation), (y, relation))
        case t.Op("/", (x, y)):
            return signed((x, relation), (y, ">"))
        case t.Op("+", (x, y)):
            with suppress(Refused):
                return signed((x, relation), (y, ">="))
            return signed((x, ">="), (y, relation)) if relation == ">" else None
        case t.Op("^", (x, t.Num(k))) if k.denominator == 1:
            return signed() if k % 2 == 0 and relation == ">=" else signed((x, relation))
        case t.Op("sqrt", (x,)):
            return signed((x, relation))
        case t.Op("exp" | "abs"):
            return signed() if relation == ">=" or term.name == "exp" else None
        case t.Big("sum", body, index, low, high) if high != t.INFINITY:
            prove = partial(Knowledge.show, depth=EVIDENT)
            return compared(known, [(index, low, high)], body, relation, prove)
    return None
