"""Witnesses that follow a hypothesis's own formula, where rationals in a table cannot meet it.

An equation may give a variable an irrational value. A hypothesis about every term of a sequence
may rule out a constant tail, as a recurrence does.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import cast

from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sort
from lzproofs.verify.refuters.structured.quantifiers import endless, is_stationary
from lzproofs.verify.refuters.structured.witnesses import Table, Witness, trimmed

MAX_TAILS = 5
DIFFERENCES = ("-", "subtract", "matrix_subtract")
Shape = tuple[t.Expr, ...]


def variants(meant: Meaning, sorts: Mapping[str, Sort], chosen: Witness) -> Iterator[Witness]:
    """The witness with each plausible choice of formulas, the plainest first."""
    shapes = {name: sort.shape for name, sort in sorts.items()}
    parts = [part for each in meant.hypotheses for part in t.conjuncts(each)]
    tails: dict[str, list[Table]] = {}
    for each in filter(endless, parts):
        calls = [x for x in set(t.walk(each)) if isinstance(x, t.Call) and x.name in chosen.tables]
        stationary = is_stationary(each, chosen.tables)
        if stationary and len({x.name for x in calls}) == len(calls):
            continue
        shifted = [(k, x) for x in calls if (k := _shift(x, endless(each))) is not None]
        if shifted:
            shift, call = max(shifted, key=lambda pair: (pair[0], pair[1].name))
            table, shape = chosen.tables[call.name], shapes.get(call.name, ())
            options = [table] * stationary + [*_tails(each, call, shift, table, shape, chosen)]
            tails.setdefault(call.name, list({(x.tail, x.box): x for x in options}.values()))
    solved = _solved(parts, shapes, chosen)
    for start in [chosen, solved][: 1 + (solved != chosen)]:
        for tables in islice(product(*tails.values()), MAX_TAILS):
            every = {**start.tables, **{each.name: each for each in tables}}
            yield replace(start, tables={name: trimmed(x) for name, x in every.items()})


def _solved(parts: list[t.Formula], shapes: Mapping[str, Shape], chosen: Witness) -> Witness:
    values, arrays, used = dict(chosen.values), dict(chosen.arrays), set[str]()
    for each in (x for x in parts if not endless(x)):
        for name in sorted(t.free_variables(each) - used):
            for relation, term in _bounds(each, t.Var(name), shapes.get(name, ())):
                names = t.free_variables(term)
                if relation == "==" and name not in used and names <= values.keys() - {name}:
                    (arrays if name in arrays else values)[name] = t.substitute(term, values)
                    used |= names | {name}
    return replace(chosen, values=values, arrays=arrays)


def _shift(call: t.Call, names: list[str]) -> int | None:
    """The c of x(k + c), where k is the one variable that has no bound."""
    if len(names) == len(call.args) == 1:
        gap = cancel(call.args[0] - t.Var(names[0]))
        return int(gap.value) if isinstance(gap, t.Num) and gap.value.denominator == 1 else None
    return None


def _tails(
    hypothesis: t.Formula, call: t.Call, shift: int, table: Table, shape: Shape, chosen: Witness
) -> Iterator[Table]:
    index = t.Var(table.parameters[0])
    indices = {endless(hypothesis)[0]: index - shift if shift else index}
    zero, (low, high) = t.expression(0), table.box[0]

    def following(term: t.Expr, last: int = high) -> Iterator[Table]:
        tail = t.substitute(term, {**chosen.values, **indices})
        if t.free_variables(tail) <= {index.name}:
            tail = t.op("floor", tail) if table.integer and tail != zero else tail
            yield replace(table, tail=tail, box=((low, last),))

    for relation, term in _bounds(hypothesis, call, shape):
        if relation == ">=":
            yield from following(_entrywise(t.op("max", _entry(term, shape), zero), shape))
        elif relation == "<=":
            yield from following(_entrywise(zero, shape))
        elif relation == "==":  # The table's later terms were rounded, so they may not meet it.
            yield from following(term, min(high, low + shift - 1 if shift else low))
        yield from following(term)
    yield from following(_entrywise(zero, shape))
    yield table


def _bounds(formula: t.Formula, target: t.Expr, shape: Shape) -> Iterator[tuple[str, t.Expr]]:
    """Terms to which the formula compares the target, or from which it takes its distance (~)."""
    for node in t.walk(_reduced(formula)):
        if isinstance(node, t.Compare) and node.left != node.right:
            mirrored = t.MIRRORED[node.relation], node.right, node.left
            for relation, side, other in ((node.relation, node.left, node.right), mirrored):
                core, indices = _peeled(side, len(shape))
                if core == target and all(isinstance(each, t.Var) for each in indices):
                    yield relation, _packed(other, cast(list[t.Var], indices), shape)
        elif isinstance(node, t.Op | t.Apply) and node.name in DIFFERENCES:
            pair = node.args[:2]
            yield from (("~", other) for x, other in (pair, pair[::-1]) if x == target)


def _reduced(node: t.N) -> t.N:
    """With the entry of a `vec` replaced by its body."""
    match result := t.rebuild(node, _reduced):
        case t.Apply("entry", (t.Binder("vec", body, index), place)):
            return cast(t.N, t.substitute(body, {index: place}))
    return result


def _peeled(term: t.Expr, count: int) -> tuple[t.Expr | None, list[t.Expr]]:
    if not count:
        return term, []
    if not (isinstance(term, t.Apply) and term.name == "entry"):
        return None, []
    core, indices = _peeled(term.args[0], count - 1)
    return core, [*indices, term.args[1]]


def _packed(term: t.Expr, indices: list[t.Var], shape: Shape) -> t.Expr:
    core, places = _peeled(term, len(shape))
    if core and places == indices and t.free_variables(core).isdisjoint(x.name for x in indices):
        return core
    for index, size in reversed(list(zip(indices, shape, strict=True))):
        term = t.Binder("vec", term, index.name, (size,), t.TRUE)
    return term


def _indices(shape: Shape) -> list[t.Var]:
    return [t.Var(f"i{k}") for k in range(len(shape))]


def _entry(array: t.Expr, shape: Shape) -> t.Expr:
    for index in _indices(shape):
        array = t.Apply("entry", (array, index))
    return array


def _entrywise(term: t.Expr, shape: Shape) -> t.Expr:
    return _packed(term, _indices(shape), shape)
