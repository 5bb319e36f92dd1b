"""The steps that compute: at a point in exact or ball arithmetic, and on a box with intervals."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from math import prod

from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.balls.computer import Computer, precisions_for
from lzproofs.verify.kernel.balls.numbers import Undefined
from lzproofs.verify.kernel.intervals import INF, LINE, Interval, certain
from lzproofs.verify.kernel.logic import Values
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.terms import Lambda, defined, for_all, implies
from lzproofs.verify.kernel.theorems import Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition

BITS, MAX_POINTS = 128, 5_000_000


@step
def evaluate(formula: t.Formula, point: Values, definitions: tuple[Lambda, ...]) -> Sequent:
    """At a point, a formula is true, false or undefined, as computation shows."""
    values = dict(point)
    posed = t.all_of(map(defined, values.values()))
    closed = not any(map(t.free_variables, values.values()))
    require(closed and t.free_variables(formula) <= set(values), "a variable has no value")
    try:
        truth = _evaluator(definitions)(formula, values)
        found: t.Formula = t.And((defined(formula), formula if truth else t.Not(formula)))
    except Undefined:
        found = t.Not(defined(formula))
    return map(Lambda.equation, definitions), implies([posed], t.substitute(found, values))


@step
def exhaust(
    formula: t.Formula, box: tuple[tuple[str, int, int], ...], definitions: tuple[Lambda, ...]
) -> Sequent:
    """A formula is defined and true at each of the integer points of a box."""
    names, ranges = [each[0] for each in box], [range(low, high + 1) for _, low, high in box]
    require(t.free_variables(formula) <= set(names), "a variable has no range")
    require(len(set(names)) == len(names), "a variable has two ranges")
    require(prod(max(1, each.stop - each.start) for each in ranges) <= MAX_POINTS, "it is too big")
    holds = _evaluator(definitions)
    points = (dict(zip(names, each, strict=True)) for each in product(*ranges))
    require(all(holds(formula, each) for each in points), "it fails at a point")
    bounds = [t.compare(t.Var(x), r, end) for x, a, b in box for r, end in ((">=", a), ("<=", b))]
    found = implies(bounds, t.And((defined(formula), formula)))
    return map(Lambda.equation, definitions), for_all((t.Variable(x, True) for x in names), found)


def _evaluator(definitions: tuple[Lambda, ...]) -> Callable[[t.Formula, Mapping], bool]:
    require(not any(each.free for each in definitions), "a definition has a free variable")
    known = [Definition(each.name, each.parameters, each.body, 0) for each in definitions]
    evaluator = Computer(known, cpu_time() + (effort := EFFORT.get()).seconds)

    def holds(formula: t.Formula, point: Mapping) -> bool:
        evaluator.spend(0)
        test = evaluator.function(formula)
        return evaluator.at(point, test, precisions_for(formula, point), effort.terms)

    return holds


@step
def enclose(bounds: tuple[t.Formula, ...], formula: t.Compare) -> Sequent:
    """A comparison holds where it is defined in a box, such as `x >= 1, x <= 2, y >= 0`."""
    with ctx.workprec(BITS):
        require(certain(formula, box_of(bounds)), "the intervals do not show it")
    return [], implies([*bounds, defined(formula)], formula)


def box_of(bounds: Iterable[t.Formula]) -> dict[str, Interval]:
    box: dict[str, Interval] = {}
    for each in bounds:
        match each:
            case t.Compare(">=" | "<=" as relation, t.Var(name), t.Num(value)):
                end = Interval.around(value)
                ray = Interval(end.low, INF) if relation == ">=" else Interval(-INF, end.high)
                box[name] = box.get(name, LINE) & ray
    return box
