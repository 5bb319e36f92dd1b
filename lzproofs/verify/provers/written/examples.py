"""That a claim's hypotheses can be met, from the further hypotheses of its example."""

from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.kernel.verdicts import Meaning, is_sequence
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition, Sequence
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.conclusions import sort_of
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.structured.knowledge import Knowledge, Run

Point = tuple[dict[str, t.Expr], tuple[Lambda, ...]]
"""The variables' values, and the sequences' definitions."""


def given_outright(narrow: Meaning, meant: Meaning) -> Point | None:
    """The point, if the example has an equation for each variable and each whole sequence."""
    values, bodies = dict[str, t.Expr](), dict[str, tuple[tuple[str, ...], t.Expr]]()
    for fact in (each for each in narrow.hypotheses if each not in meant.hypotheses):
        match fact:
            case t.Compare("==", t.Var(name), term):
                values[name] = t.substitute(term, values)
            case t.ForAll(variables, t.Compare("==", t.Call(name, args), term)):
                names = tuple(getattr(each, "name", "") for each in args)
                if sorted(names) == sorted(each.name for each in variables):
                    bodies[name] = names, term
    if any(x.name not in values for x in meant.variables) or any(
        x.name not in bodies for x in meant.sequences
    ):
        return None
    functions = []
    for each in meant.sequences:
        names, term = bodies[each.name]
        term = t.substitute(term, {x: value for x, value in values.items() if x not in names})
        indices = [whole(t.Var(x)) for x in names[: each.arity - each.reals]]
        body = t.If(t.all_of(indices), term, t.UNDEFINED) if indices else term
        functions.append(Lambda(each.name, names, body))
    return values, tuple(functions)


def met_at(meant: Meaning, point: Point, deadline: float) -> Theorem:
    """The prover shows each hypothesis there."""
    (values, functions), goal = point, meant.obligation("inhabited")
    session = Session(
        deadline, {f.name: Definition(f.name, f.parameters, f.body, 0) for f in functions}
    )
    sorts = [sort_of(Scope.empty(session), is_sequence(x), x.name) for x in meant.sequences]
    run = Run(deadline, {each.name: each for each in meant.definitions})
    known = Knowledge(run, (each.equation() for each in functions))
    known = known.knowing(*sorts, *map(_values_of, meant.sequences, functions))

    def each_part(there: Knowledge, formula: t.Formula) -> Theorem:
        return infer.tautology(formula, *map(there.search, t.conjuncts(formula)))

    if not meant.variables:
        return each_part(known, goal)
    terms = [values[each.name] for each in meant.variables]
    return infer.tautology(goal, known.witness(t.conjuncts(goal)[-1], terms, each_part), *sorts)


def _values_of(sequence: Sequence, function: Lambda) -> Theorem:
    """The example's own equation, from the definition that has it at the integers."""
    count, arguments = sequence.arity - sequence.reals, tuple(map(t.Var, function.parameters))
    variables = tuple(t.Variable(x, k < count) for k, x in enumerate(function.parameters))
    term = cast(t.If, function.body).then if count else function.body
    given = [logic.assume(whole(each)) for each in arguments[:count]]
    there = infer.at(logic.assume(function.equation()), *arguments)
    equation = t.compare(t.Call(sequence.name, arguments), "==", term)
    return logic.generalise(infer.linear(equation, there, *given), variables)


def weakened(theorem: Theorem, narrow: Meaning, meant: Meaning) -> Theorem:
    """That the hypotheses can be met, since they can together with further ones."""
    goal = meant.obligation("inhabited")
    if not meant.variables:
        return infer.tautology(goal, theorem)
    nowhere, narrowly = (
        cast(t.ForAll, cast(t.Not, t.conjuncts(each.obligation("inhabited"))[-1]).part)
        for each in (meant, narrow)
    )
    there = infer.at(logic.assume(nowhere), *(t.Var(each.name) for each in meant.variables))
    sorts = (logic.assume(whole(t.Var(each.name))) for each in meant.variables if each.integer)
    never = logic.generalise(infer.tautology(narrowly.body, there, *sorts), narrowly.variables)
    return infer.tautology(goal, theorem, infer.given(never, [nowhere]))
