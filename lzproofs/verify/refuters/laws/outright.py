"""A point that the hypotheses give outright, by an equation for each unknown. Nothing is drawn."""

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.laws.bounds import OMEGA
from lzproofs.verify.refuters.laws.reading import LAW, Problem, Unknown, index_variables
from lzproofs.verify.refuters.laws.witnesses import Witness
from lzproofs.verify.theories.computing import TypedComputer
from lzproofs.verify.theories.laws import DRAWS, by_cases

LONGEST = 20  # Past this many terms, a filtration's hypotheses take too long to confirm.


def outright(problem: Problem) -> tuple[Witness, int] | None:
    """The witness, and the last index that matters."""
    given = {name: _value(problem, each) for name, each in problem.unknowns.items()}
    values = {name: value for name, value in given.items() if value is not None} | {LAW: DRAWS}
    if not given.keys() <= values.keys():
        return None
    last = max([1, *(int(constant_value(values[name]) or 1) for name in problem.sizes)])
    functions = []
    for each in problem.meant.sequences:
        indices = index_variables(each.arity - each.reals)
        filtration = problem.kind(each.name) == "filtration"
        body = t.Apply("past", (*indices, OMEGA)) if filtration else values.get(each.name)
        if body is None or last > LONGEST:
            return None
        if each.integer and len(indices) == 1 and t.free_variables(body):
            body = _listed(body, indices[0], last)
        body = t.If(t.all_of(map(whole, indices)), body, t.UNDEFINED) if indices else body
        parameters = (*indices, *[OMEGA] * each.reals)
        functions.append(Lambda(each.name, tuple(x.name for x in parameters), body))
    point = {each.name: values[each.name] for each in problem.meant.variables}
    return (point, tuple(functions)), last


def _value(problem: Problem, unknown: Unknown) -> t.Expr | None:
    """The right side of its first equation that has no unknown there, and fixes no index."""
    for fact in problem.facts if not (unknown.shape or unknown.law) else ():
        match fact.comparison:
            case t.Compare("==", t.Call(unknown.name, args), value):
                names = [each.name for each in args[: unknown.count] if isinstance(each, t.Var)]
                plain = not any(isinstance(each, t.Call) for each in t.walk(value))
                if plain and len({*names}) == unknown.count and t.free_variables(value) <= {*names}:
                    return t.substitute(value, dict(zip(names, unknown.indices, strict=True)))
    return None


def _listed(body: t.Expr, index: t.Var, last: int) -> t.Expr:
    """As a table of numbers, of which the solver sees at once that each is whole."""
    computer = TypedComputer(())
    terms = (computer.at({index.name: i}, computer.function(body)) for i in range(1, last + 1))
    return by_cases(index, [t.expression(int(each)) for each in terms])
