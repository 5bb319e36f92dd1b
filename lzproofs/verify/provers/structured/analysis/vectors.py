"""Guesses at the vector that attains a supremum, and derivatives of terms with arrays in them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.structured.normal_forms import normal
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.theories.unfolding import row_of, unguarded

PLACES = ("n: int >= 1", "y, z: vector(n)", "V: matrix(n, n)", "s, r: real")
FREE = ("y", "s*y", "inv(V)*y", "s*(inv(V)*y)", "z + s*y", "z + s*(inv(V)*y)")
RADIAL = ("(r/norm(y))*y", "(r/wnorm(y, inv(V)))*(inv(V)*y)")
ON_A_BALL = (*RADIAL, *(f"z + {each}" for each in RADIAL))
ON_A_BOX = ("vec(r if y[i] >= 0 else s, i, n)", "r*ones(n)", "(r if y[k] >= 0 else -r)*unit(k, n)")
ON_THE_SIMPLEX = (
    "ones(n)/n",
    "y",
    "unit(k, n)",
    "softmax(s*y)",
    "vec(z[i]*exp(s*y[i])/sum(z[j]*exp(s*y[j]), j, 1, n), i, n)",
    "vec(sqrt(y[i])/sum(sqrt(y[j]), j, 1, n), i, n)",
    "y/sum(y[j], j, 1, n)",
)
CENTRES = ("(max(y) + min(y))/2", "max(y)", "min(y)", "sum(y[i], i, 1, n)/n")
INDICES = ("argmax(y)", "argmin(y)", "argmax(vec(abs(y[i]), i, n))")
MAX_GUESSES = 400


@cache
def _template(text: str) -> Expr:
    return unguarded(Notation([*PLACES, "k: int"]).term(text)[0])


def _arrays(node: t.Node) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Each term that a form takes as an array, with its shape."""
    for part in t.walk(node):
        if isinstance(part, t.Apply) and (found := row_of(part)):
            shapes = (tuple(t.substitute(e, found[1]) for e in shape) for shape in found[0].shapes)
            yield from (each for each in zip(part.args, shapes, strict=True) if each[1])
        elif isinstance(part, t.Big | t.Binder) and part.kind in ("sum", "max"):
            last = part.high if isinstance(part, t.Big) else part.args[1]
            for each in t.walk(part.body):
                if isinstance(each, t.Apply) and each.args[1:] == (t.Var(part.index),):
                    yield each.args[0], (last,)


def has_forms(node: t.Node) -> bool:
    return any(isinstance(each, t.Apply) for each in t.walk(node))


def size_of(node: t.Binder) -> Expr | None:
    """The number of entries, if the supremum is over vectors."""
    shapes = (shape for term, shape in _arrays(node) if term == t.Var(node.index))
    return next((shape[0] for shape in shapes if len(shape) == 1), None)


def guesses(node: t.Binder, target: Expr | None, free: frozenset[str]) -> Iterator[Expr]:
    """Templates, filled with the vectors, matrices and numbers that the problem mentions."""
    n, whole = size_of(node), unguarded(node + (target or ONE))
    assert n
    found = [
        each
        for each in dict.fromkeys(_arrays(whole))
        if t.free_variables(each[0]) <= free - {node.index}
    ]
    vectors = [term for term, shape in found if shape == (n,)]
    numbers = (
        t.free_variables(node)
        - {e.name for e, _ in found if isinstance(e, t.Var)}
        - t.free_variables(n)
    )
    constants = [t.Var(each) for each in sorted(numbers)]
    scales = [ONE, *constants, *(1 / each for each in constants)]
    scales += [*(each / 2 for each in scales), *(2 * each for each in scales)]
    best = (t.substitute(_template(text), {"y": y, "n": n}) for y in vectors for text in INDICES)
    choices = {
        "y": vectors,
        "z": vectors,
        "V": [term for term, shape in found if shape == (n, n)],
        "s": [al.cancel(side * each) for each in scales for side in (1, -1)] + [t.expression(0)],
        "r": [
            each
            for x in (ONE, *constants, *(t.op("sqrt", c) for c in constants))
            for each in (x, -x)
        ],
        "k": list(best),
        "n": [n],
    }
    names = {each.name for each in t.walk(node.condition) if isinstance(each, t.Apply)}
    texts = (
        ON_THE_SIMPLEX
        if "distribution" in names
        else (*FREE, "zeros(n)")
        if not names
        else ("zeros(n)", *ON_A_BALL, *ON_A_BOX, *FREE[:2])
    )
    count = 0
    for template in map(_template, texts):
        places = sorted(t.free_variables(template))
        for values in product(*(choices[each] for each in places)):
            filled = dict(zip(places, values, strict=True))
            if filled.get("y", 0) != filled.get("z") and (count := count + 1) < MAX_GUESSES:
                yield _without_ones(t.substitute(template, filled))


def centres(node: t.Binder) -> Iterator[Expr]:
    """Numbers that stand for a vector's entries, for a supremum over the reals."""
    for y, shape in dict.fromkeys(_arrays(unguarded(node.body))):
        for text in (
            CENTRES if len(shape) == 1 and t.free_variables(y) <= t.free_variables(node) else ()
        ):
            yield t.substitute(_template(text), {"y": y, "n": shape[0]})


def _without_ones(node: t.N) -> t.N:
    match node := t.rebuild(node, _without_ones):
        case t.Apply("scale", (t.Num(1), x, _)) | t.Op("*", (t.Num(1), x)):
            return cast(t.N, x)
    return node


def with_maximisers(node: t.N) -> t.N:
    """Floats know `argmax` and `argmin`, and the engine knows the maximiser of a maximum."""
    match node := t.rebuild(node, with_maximisers):
        case t.Apply("argmax" | "argmin" as name, (y, n)):
            i = t.fresh_name("i", t.free_variables(y + n))
            term = normal((1 if name == "argmax" else -1) * t.Apply("entry", (y, t.Var(i))))
            return cast(t.N, t.Binder("arg-max", term, i, (ONE, n), t.TRUE))
    return node


def divisors(point: Expr) -> Iterator[Expr]:
    """The norms by which a guess divides."""
    for part in t.walk(point):
        match part:
            case t.Op("/", (_, t.Apply("norm" | "wnorm") as size)):
                yield size


def written_out(term: Expr, name: str) -> Expr:
    """With the forms that depend on the variable replaced by their sums."""
    for _ in range(4):
        moving = (e.name for e in t.walk(term) if isinstance(e, t.Apply) and al.mentions(e, name))
        with suppress(Refused):
            term = normal(unguarded(term), tuple(sorted(set(moving))))
    return term
