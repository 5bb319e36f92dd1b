"""Which of many premises a solver needed. Leaving out the rest keeps certificates short."""

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.smt import check_within
from lzproofs.verify.kernel.solver import Problem, deduce
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t

RESOURCES, SECONDS = 30_000, 0.1


def pruned(theorem: Theorem) -> Theorem:
    """The same `deduce` step from z3's unsatisfiable core, if that is quickly found."""
    import z3

    premises, conclusion, method, seed = theorem.arguments
    problem = Problem(t.conjuncts(t.And(tuple(each.conclusion for each in premises))), method)
    problem.state(problem.formula(t.Not(conclusion)))
    texts = [problem.formula(each.conclusion) for each in premises]
    named = (f"(assert (! {text} :named p{k}))" for k, text in enumerate(texts))
    solver = z3.SimpleSolver()
    solver.set(rlimit=RESOURCES, unsat_core=True)
    solver.from_string(
        "\n".join(["(set-option :produce-unsat-cores true)", *problem.lines, *named])
    )
    if check_within(solver, SECONDS) != z3.unsat:
        raise Refused("no core was found")
    core = {int(each.decl().name()[1:]) for each in solver.unsat_core()}
    parts = set(t.walk(t.And((conclusion, *(premises[k].conclusion for k in core)))))
    kept = tuple(p for k, p in enumerate(premises) if k in core or _makes_whole(p, parts))
    return deduce(kept, conclusion, method, seed)


def _makes_whole(premise: Theorem, parts: set[t.Node]) -> bool:
    """The script is written knowing which terms are integers, so no core shows that need."""
    facts = (each for each in t.conjuncts(premise.conclusion) if isinstance(each, t.Compare))
    return any(each.left in parts and each == whole(each.left) for each in facts)
