"""The steps that compute: at a point in exact or ball arithmetic, and on a box with intervals."""

from collections.abc import Iterable

from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Evaluator, Undefined
from lzproofs.verify.evaluation.evaluator import CAREFUL
from lzproofs.verify.kernel.intervals import INF, LINE, Interval, certain
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.terms import Lambda, defined, implies
from lzproofs.verify.kernel.theorems import Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition

BITS = 128


@step
def evaluate(formula: t.Formula, definitions: tuple[Lambda, ...]) -> Sequent:
    """A formula with no variables is true, false or undefined, as computation shows."""
    require(not t.free_variables(formula), "the formula has a variable")
    assumptions, effort = [each.equation() for each in definitions], EFFORT.get()
    known = [Definition(each.name, each.parameters, each.body, 0) for each in definitions]
    evaluator = Evaluator(known, cpu_time() + effort.seconds)
    try:
        truth = evaluator.at({}, evaluator.function(formula), CAREFUL, effort.terms)
    except Undefined:
        return assumptions, t.Not(defined(formula))
    return assumptions, t.And((defined(formula), formula if truth else t.Not(formula)))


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
