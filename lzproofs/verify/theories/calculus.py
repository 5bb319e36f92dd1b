"""The steps of analysis: what a supremum and a limit are, the chain rule, and continuity."""

from lzproofs.verify.kernel.functions import FUNCTIONS, ONE, ZERO, whole
from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.terms import (
    Lambda,
    defined,
    exists,
    has_value,
    implies,
    instantiate,
    memoized,
)
from lzproofs.verify.kernel.theorems import Refused, Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, free_variables, op


def at(node: t.Binder, point: Expr) -> Expr:
    return t.substitute(node.body, {node.index: point})


def limit_of(term: Expr, variable: t.Var) -> t.Binder:
    return t.Binder("lim", term, variable.name, (t.INFINITY,), t.TRUE)


def _apart(name: str, *terms: Expr) -> t.Var:
    return t.Var(t.fresh_name(name, frozenset().union(*map(free_variables, terms))))


def _iff(one: Formula, other: Formula) -> Formula:
    return t.And((t.Implies(one, other), t.Implies(other, one)))


@step
def supremum(node: t.Binder, bound: Expr) -> Sequent:
    """A supremum is an upper bound. A set that is not empty and is bounded has a least one."""
    require(node.kind == "sup" and not node.args, "it is no supremum")
    node = t.with_index(node, _apart(node.index, node, bound).name)
    x = (t.Variable(node.index),)
    filled, ceilings = exists(x, node.condition), (node, bound)
    own, other = (
        t.ForAll(x, implies([node.condition], compare(node.body, "<=", c))) for c in ceilings
    )
    least = t.Implies(t.And((filled, other)), compare(node, "<=", bound))
    return [], t.And((t.Implies(has_value(node), t.And((filled, own))), least))


@step
def limit(node: t.Binder, value: Expr) -> Sequent:
    """What it means for a limit, or a derivative, to have this value."""
    require(node.kind in ("lim", "diff") and len(node.args) == 1, "it is no limit")
    (point,), u = node.args, _apart("u", node, node.body, value)
    if point == t.INFINITY:
        integer, r = node.condition == whole(t.Var(node.index)), _apart("r", node, value)
        require(node.kind == "lim" and (integer or node.condition == t.TRUE), "it is no limit")
        near = eventually(u.name, compare(op("abs", at(node, u) - value), "<", r), integer)
        meant = t.ForAll((t.Variable(r.name),), t.Implies(compare(r, ">", 0), near))
        return [], _iff(compare(node, "==", value), meant)
    paths = [at(node, point + 1 / u), at(node, point - 1 / u)]
    if node.kind == "diff":
        paths = [(paths[0] - at(node, point)) * u, (at(node, point) - paths[1]) * u]
    right, left = (compare(limit_of(each, u), "==", value) for each in paths)
    cases = [t.And((right, left))]
    for side, other in zip((left, right), paths, strict=True) if node.kind == "lim" else ():
        cases.append(t.And((side, eventually(u.name, t.Not(defined(other))))))
    return [], _iff(compare(node, "==", value), t.And((defined(point), t.Or(tuple(cases)))))


def _is_plain(term: Expr, name: str) -> bool:
    """Whether it is a finite sum or a choice whose range or condition does not move."""
    if isinstance(term, t.Big) and term.kind == "sum" and term.high != t.INFINITY:
        return name not in free_variables(term.low + term.high)
    return isinstance(term, t.If) and name not in free_variables(term.condition)


@memoized
def slope(term: Expr, name: str) -> Expr:
    """The derivative, wherever it and the term are defined. A part times 0 only narrows that."""
    moves = {each for each in t.children(term) if name in free_variables(each)}
    match term:
        case _ if name not in free_variables(term):
            return ZERO
        case t.Var():
            return ONE
        case t.Op("^", (u, v)) if v in moves:
            return term * slope(v * op("log", u), name)
        case t.Op("min" | "max" as kind, (u, v)):
            return slope((u + v + (1 if kind == "max" else -1) * op("abs", u - v)) / 2, name)
        case t.Op(kind, args) if rule := FUNCTIONS[kind].slopes:
            parts = zip(rule(term, *args), args, strict=False)
            return total(outer * slope(inner, name) for outer, inner in parts if inner in moves)
        case t.Big(kind, body, index, low, high) if _is_plain(term, name):
            return t.Big(kind, slope(body, name), index, low, high)
        case t.If(test, one, other) if _is_plain(term, name):
            return t.If(test, slope(one, name), slope(other, name))
        case t.If(t.Compare(_, u, v) as test, one, other):
            return t.If(test, slope(one, name), slope(other, name)) + 0 * slope(
                op("abs", u - v), name
            )
        case t.Binder("diff", body, index, (point,)):
            inner = t.substitute(slope(body, index) + 0 * body + 0 * t.Var(index), {index: point})
            return slope(inner, name) + 0 * inner
        case t.Binder("integral", body, index, (a, b)) if name == index or body not in moves:
            edge = body + 0 * slope(body, index)
            ends = [(sign, end) for sign, end in ((-1, a), (1, b)) if end in moves]
            return total(s * t.substitute(edge, {index: e}) * slope(e, name) for s, e in ends)
    raise Refused("the chain rule does not reach this term")


@step
def differentiate(node: t.Binder, body: Expr) -> Sequent:
    """A derivative is what the chain rule gives for an equal body, if that and it are defined."""
    require(node.kind == "diff" and len(node.args) == 1, "it is no derivative")
    terms = (t.Var(node.index), body, slope(body, node.index))
    point, there, value = (t.substitute(each, {node.index: node.args[0]}) for each in terms)
    same = [t.ForAll((t.Variable(node.index),), compare(node.body, "==", body))] * (
        body != node.body
    )
    return [], implies([*same, *map(defined, (point, there, value))], compare(node, "==", value))


def _unbroken(term: Expr, name: str) -> Expr:
    """The term, in a form that is continuous on the set where it is defined."""
    if isinstance(term, t.Var) or name not in free_variables(term):
        return term
    if isinstance(term, t.Op) and term.name == "^" and name in free_variables(term.args[1]):
        term = op("exp", term.args[1] * op("log", term.args[0]))
    smooth = isinstance(term, t.Op) and (FUNCTIONS[term.name].slopes or term.name in ("min", "max"))
    require(smooth or _is_plain(term, name), "the term may jump")
    return t.rebuild(term, lambda each: _unbroken(each, name))


@step
def continuous(term: Expr, name: str, a: Expr, b: Expr) -> Sequent:
    """On a closed interval, a continuous function is bounded and integrable, and has its limits."""
    require(name not in free_variables(a + b), "an end moves")
    x, area = t.Var(name), t.Binder("integral", term, name, (a, b), t.TRUE)
    inside = t.And((compare(a, "<=", x), compare(x, "<=", b)))
    posed = t.ForAll((t.Variable(name),), t.Implies(inside, defined(_unbroken(term, name))))
    size = t.Binder("sup", op("abs", term), name, (), inside)
    ends = (
        compare(limit_of(at(area, e + s / x), x), "==", at(area, e)) for e, s in ((a, 1), (b, -1))
    )
    found = (has_value(area), has_value(size), t.Implies(compare(a, "<", b), t.all_of(ends)))
    return [], implies([compare(a, "<=", b), posed], t.And(found))


@step
def write_out(formula: Formula, definitions: tuple[Lambda, ...]) -> Sequent:
    """A function that is defined may be replaced by its formula, beneath any binder."""
    return map(Lambda.equation, definitions), _iff(formula, instantiate(formula, {}, definitions))
