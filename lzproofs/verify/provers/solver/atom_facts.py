"""Which lemmas go with each kind of atom, for the search's solver and for the kernel's alike.

Level 0 has definitions, signs and monotonicity; level 1 adds tangents; level 2 adds Taylor and
Padé bounds. The search takes the lemmas' statements alone, and replays no proof.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from lzproofs.verify.kernel.functions import FUNCTIONS, whole
from lzproofs.verify.kernel.ring import as_power, is_arithmetic
from lzproofs.verify.kernel.terms import (
    Lambda,
    defined,
    ends,
    has_value,
    implies,
    instantiate,
    standard,
)
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Implies, Op, compare
from lzproofs.verify.library import statement, term_of

Citation = tuple[str, dict[str, Any]]
"""A lemma's name, and the values of its variables."""

OF_ONE = {
    "log": ("log-sign", "log-tangent", "log-pade"),
    "exp": ("exp-sign", "exp-tangent", "exp-pade"),
    "sin": ("sin-bounds",),
    "cos": ("cos-bounds",),
    "atan": ("atan-bounds", "atan-tangent"),
}
"""For each function, a lemma for each level."""


def lemmas_on(atom: Expr, level: int) -> Iterator[Citation]:
    match atom:
        case Op(name, (x,)) if name in OF_ONE:
            yield from ((each, {"x": x}) for each in OF_ONE[name][: level + 1])
        case Op("^", (x, y)):
            yield from ((each, {"x": x, "y": y}) for each in ("power-sign", "power-bernoulli"))
            yield from (("power-order", {"x": x, "p": y, "q": t.expression(q)}) for q in (0, 1))
        case Op("factorial", (n,)):
            yield "factorial-size", {"n": n}
        case Op("binomial", (n, k)):
            yield "binomial-size", {"n": n, "k": k}
        case t.Big(kind, _, _, low, high) if high != t.INFINITY:
            yield f"{kind}-empty", {"f": term_of(atom), "a": low, "b": high}


def lemmas_between(first: Expr, second: Expr, level: int) -> Iterator[Citation]:
    match first, second:
        case Op("log" | "exp" as name, (x,)), Op(other, (y,)) if name == other:
            yield f"{name}-order", {"x": x, "y": y}
            if level >= 2:
                yield f"{name}-chord", {"x": x, "y": y}
        case (Op("log", (x,)), Op("exp", (y,))) | (Op("exp", (y,)), Op("log", (x,))):
            yield "log-exp-order", {"x": x, "y": y}
        case Op("^", (x, p)), Op("^", (y, q)) if x == y:
            yield "power-order", {"x": x, "p": p, "q": q}
        case Op("^", (x, p)), Op("^", (y, q)) if p == q:
            yield "power-base-order", {"x": x, "y": y, "p": p}
        case (Op("sin", (x,)), Op("cos", (y,))) | (Op("cos", (x,)), Op("sin", (y,))) if x == y:
            yield "pythagoras", {"x": x}
        case Op("factorial", (m,)), Op("factorial", (n,)):
            yield from (("factorial-order", {"m": a, "n": b}) for a, b in ((m, n), (n, m)))
        case Op("floor" | "ceil" as name, (x,)), Op(other, (y,)) if name == other:
            yield from ((f"{name}-order", {"x": a, "y": b}) for a, b in ((x, y), (y, x)))


def of_atom(atom: Expr, y: Expr, level: int) -> Iterator[Formula]:
    """What is true of an atom where it is defined, with `y` for its value."""
    match atom:
        case Op("abs", (u,)):  # Its sign is easier on z3 than the two bounds of its graph.
            yield from (compare(y, ">=", 0), FUNCTIONS["abs"].graph(y, u)[0])
        case Op(name, args):
            yield from FUNCTIONS[name].graph(y, *args)
            if name in ("floor", "ceil"):
                yield t.Or((compare(y, ">=", 1), compare(y, "==", 0), compare(y, "<=", -1)))
        case t.If(condition, then, otherwise):
            yield Implies(condition, compare(y, "==", then))
            yield Implies(t.negate(condition), compare(y, "==", otherwise))
    for citation in lemmas_on(atom, level):
        yield from _stated(citation, {standard(atom): y})


def of_pair(first: Expr, y: Expr, second: Expr, z: Expr, level: int) -> Iterator[Formula]:
    """What is true of two atoms where both are defined, with `y` and `z` for their values."""
    if isinstance(first, t.Call) and isinstance(second, t.Call) and first.name == second.name:
        equal = (compare(u, "==", v) for u, v in zip(first.args, second.args, strict=True))
        yield Implies(t.all_of(equal), compare(y, "==", z))
    for citation in lemmas_between(first, second, level):
        yield from _stated(citation, {standard(first): y, standard(second): z})


def _stated(citation: Citation, unknowns: Mapping[Expr, Expr]) -> tuple[Formula, ...]:
    name, values = citation
    formula, atoms = _template(name)
    terms = {key: value for key, value in values.items() if isinstance(value, Expr)}
    functions = [Lambda(key, v[:1], v[1]) for key, v in values.items() if key not in terms]
    found = {hole.name: instantiate(atom, terms, functions) for atom, hole in atoms.items()}
    holes = {hole: unknowns.get(standard(atom), atom) for hole, atom in found.items()}
    return t.conjuncts(t.substitute(formula, terms | holes))


@cache
def _template(name: str) -> tuple[Formula, dict[Expr, t.Var]]:
    """A lemma with a variable for each atom, and without the premises that define its atoms."""
    atoms: dict[Expr, t.Var] = {}

    def abstracted(node: Any) -> Any:
        if isinstance(node, t.Big | Op) and not is_arithmetic(node) and as_power(node)[1] == 1:
            return atoms.setdefault(node, t.Var(f"□{len(atoms)}"))
        return t.rebuild(node, abstracted)

    formula = statement(name)
    row = formula if isinstance(formula, Implies) else Implies(t.TRUE, formula)
    conclusion = abstracted(row.conclusion)
    granted = {part for atom in atoms for part in (has_value(atom), *t.conjuncts(defined(atom)))}
    granted |= {whole(end) for atom in atoms if isinstance(atom, t.Big) for end in ends(atom)}
    return implies((p for p in t.conjuncts(row.premise) if p not in granted), conclusion), atoms
