"""Asking z3 which of many formulas a goal needs. Its answer only steers the search."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.smt import check_within
from lzproofs.verify.kernel.solver import Problem
from lzproofs.verify.kernel.terms import defined, memoized, standard
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula, Node

LINEAR_RESOURCES, MAX_MINIMISED = 150_000, 10
SYMBOLS = {"==": "=", "!=": "distinct", "neg": "-", t.And: "and true", t.Or: "or false"}
SYMBOLS |= {t.Not: "not", t.Implies: "=>", t.If: "ite"}
PIECES = {
    "abs": "(let ((x {})) (ite (< x 0) (- x) x))",
    "min": "(let ((x {}) (y {})) (ite (< x y) x y))",
    "max": "(let ((x {}) (y {})) (ite (< x y) y x))",
    "floor": "(to_real (to_int {}))",
    "ceil": "(- (to_real (to_int (- {}))))",
}

_unknowns: dict[Node, str] = {}


def needed(views: Sequence[Formula], goal: Formula, resources: int = 0) -> list[int] | None:
    """The positions of some views that give the goal. With no resources, by linear arithmetic."""
    if resources:
        problem = Problem(tuple(views), "real")
        problem.state(problem.formula(t.And((defined(goal), t.Not(goal)))))
        texts, lines = list(map(problem.formula, views)), list(problem.lines)
    else:
        (denial, *texts), unknowns = zip(*map(_linear, (t.Not(goal), *views)), strict=True)
        sorts = [each for each in views if each == whole(getattr(each, "left", t.PI))]
        integers = {_linear(each.left)[0] for each in sorts if isinstance(each, t.Compare)}
        lines = [
            _declared(name, sort, integers) for name, sort in sorted(frozenset().union(*unknowns))
        ]
        lines.append(f"(assert {denial})")
    lines += (f"(declare-const p{k} Bool)(assert (=> p{k} {x}))" for k, x in enumerate(texts))
    script = "\n".join(lines)
    core = _core(script, len(texts), resources) if resources else _linear_core(script, len(texts))
    if core is None:
        return None
    # The script is written knowing which terms are integers, so no core shows that need.
    names = t.free_variables(t.And((goal, *(views[k] for k in core))))
    used = {whole(t.Var(name)) for name in names}
    return [k for k, each in enumerate(views) if k in core or each in used]


def _declared(name: str, sort: str, integers: set[str]) -> str:
    if name not in integers:
        return f"(declare-const {name} {sort})"
    return f"(declare-const {name}_ Int)(define-fun {name} () Real (to_real {name}_))"


@memoized
def _linear(node: Node) -> tuple[str, frozenset[tuple[str, str]]]:
    """Its text, and its unknowns. What is not piecewise linear is an unknown."""
    match node:
        case t.Num(value):
            size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
            return size if value >= 0 else f"(- {size})", frozenset()
        case t.Op(name) if name in PIECES:
            form = PIECES[name]
        case (
            t.Op("*", (t.Num(), _) | (_, t.Num()))
            | t.Op("/", (_, t.Num()))
            | t.Op("+" | "-" | "neg")
            | t.Compare()
            | t.And()
            | t.Or()
            | t.Not()
            | t.Implies()
            | t.If()
        ):
            key: Any = getattr(node, "name", None) or getattr(node, "relation", type(node))
            form = f"({SYMBOLS.get(key, key)}{' {}' * len(list(t.children(node)))})"
        case _:
            name = _unknowns.setdefault(standard(node), f"v{len(_unknowns)}")
            sort = "Bool" if isinstance(node, Formula) else "Real"
            return name, frozenset({(name, sort)})
    parts = list(map(_linear, t.children(node)))
    return form.format(*(text for text, _ in parts)), frozenset().union(*(x for _, x in parts))


@cache
def _context() -> Any:
    import z3

    context = z3.Context()
    z3.Z3_eval_smtlib2_string(context.ref(), "(set-option :produce-unsat-cores true)")
    return context


def _linear_core(script: str, count: int) -> set[int] | None:
    import z3

    def ask(commands: str) -> str:
        return z3.Z3_eval_smtlib2_string(_context().ref(), commands).strip()

    def core_of(positions: Iterable[int]) -> set[int] | None:
        if ask(f"(check-sat-assuming ({' '.join(f'p{k}' for k in positions)}))") != "unsat":
            return None
        return {int(name[1:]) for name in ask("(get-unsat-core)").strip("()").split()}

    try:
        ask(f"(push){script}(set-option :rlimit {LINEAR_RESOURCES})")
        return _least(core_of, count, MAX_MINIMISED)
    except z3.Z3Exception:  # as when the resources run out early
        return None
    finally:
        ask("(set-option :rlimit 0)(pop)")


def _core(script: str, count: int, resources: int) -> set[int] | None:
    import z3

    solver = z3.SimpleSolver()
    solver.set(rlimit=resources)
    solver.from_string(script)

    def core_of(positions: Iterable[int]) -> set[int] | None:
        assumed = [z3.Bool(f"p{k}") for k in positions]
        call = SimpleNamespace(check=partial(solver.check, *assumed), interrupt=solver.interrupt)
        if check_within(call, 0.03 + resources / 1e6) != z3.unsat:
            return None
        return {int(each.decl().name()[1:]) for each in solver.unsat_core()}

    return _least(core_of, count, 3)


def _least(
    core_of: Callable[[Iterable[int]], set[int] | None], count: int, tries: int
) -> set[int] | None:
    """Each formula in a core must be proved, and the later ones are the more doubtful."""
    if (core := core_of(range(count))) is None:
        return None
    for k in sorted(core, reverse=True)[:tries]:
        if k in core and (smaller := core_of(sorted(core - {k}))) is not None:
            core = smaller
    return core
