"""The steps for assumptions, quantifiers, substitution and induction.

Propositional reasoning is the solver's: see `solver.deduce`.
"""

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import Lambda, defined, for_all, implies, instantiate
from lzproofs.verify.kernel.theorems import Sequent, Theorem, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula

Values = tuple[tuple[str, Expr], ...]


@step
def assume(formula: Formula) -> Sequent:
    """A formula follows from itself."""
    return [formula], formula


@step
def discharge(theorem: Theorem, premises: tuple[Formula, ...]) -> Sequent:
    """Assumptions become the premises of an implication."""
    return theorem.assumptions - set(premises), implies(premises, theorem.conclusion)


@step
def generalise(theorem: Theorem, variables: tuple[t.Variable, ...]) -> Sequent:
    """What holds for variables of which only their sorts are assumed holds for all values."""
    names = {each.name for each in variables}
    rest = theorem.assumptions - {whole(t.Var(each.name)) for each in variables if each.integer}
    require(len(names) == len(variables), "a variable is bound twice")
    require(all(names.isdisjoint(t.free_variables(each)) for each in rest), "it is not arbitrary")
    return rest, for_all(variables, theorem.conclusion)


@step
def specialise(formula: t.ForAll, terms: tuple[Expr, ...]) -> Sequent:
    """What holds for all values holds for any terms of the right sorts."""
    require(len(terms) == len(formula.variables), "each variable needs one term")
    pairs = list(zip(formula.variables, terms, strict=True))
    sorts = [whole(term) if variable.integer else defined(term) for variable, term in pairs]
    body = t.substitute(formula.body, {variable.name: term for variable, term in pairs})
    return [], implies([formula, *sorts], body)


@step
def instance(theorem: Theorem, values: Values, functions: tuple[Lambda, ...]) -> Sequent:
    """A theorem holds with any defined terms for its variables, and any functions for its own."""
    table = dict(values)
    assumptions = [instantiate(each, table, functions) for each in theorem.assumptions]
    assumptions += t.conjuncts(t.And(tuple(map(defined, table.values()))))
    return assumptions, instantiate(theorem.conclusion, table, functions)


@step
def replace(formula: Formula, name: str, old: Expr, new: Expr) -> Sequent:
    """What is true with one term for a variable is true with an equal one."""
    before, after = (t.substitute(formula, {name: each}) for each in (old, new))
    return [], implies([t.compare(old, "==", new), before], after)


@step
def induction(formula: Formula, name: str, start: Expr) -> Sequent:
    """Strong induction over the integers from `start` on."""
    require(name not in t.free_variables(start), "the start depends on the variable")
    earlier = t.fresh_name(name, t.free_variables(formula) | t.free_variables(start) | {name})
    n, m = t.Var(name), t.Var(earlier)
    below = [t.compare(m, ">=", start), t.compare(m, "<", n)]
    before = for_all([t.Variable(earlier, True)], implies(below, t.substitute(formula, {name: m})))
    bound, reached = [t.Variable(name, True)], t.compare(n, ">=", start)
    inductive = for_all(bound, implies([reached, before], formula))
    return [], t.Implies(inductive, for_all(bound, t.Implies(reached, formula)))
