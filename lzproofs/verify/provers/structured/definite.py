"""Showing that a matrix is symmetric, semidefinite, definite or invertible, by how it is built.

Each rule is a lemma that concludes the goal, and asks the same of the matrix's parts.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import for_all
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import citations
from lzproofs.verify.provers.structured.inducting import induct
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge, Unshown
from lzproofs.verify.provers.structured.matching import matches
from lzproofs.verify.provers.structured.normal_forms import as_term, head, heads, monomials, normal
from lzproofs.verify.provers.structured.question import Question

PREDICATES = ("symmetric", "psd", "pd")
RULES = {
    ("symmetric", "matrix_add"): ("symmetric-sum",),
    ("symmetric", "matrix_subtract"): ("symmetric-difference",),
    ("symmetric", "matrix_scale"): ("symmetric-multiple",),
    ("symmetric", "inv"): ("symmetric-inverse",),
    ("symmetric", "vec"): ("symmetric-series",),
    ("symmetric", "diag"): ("symmetric-diagonal",),
    ("psd", "matrix_add"): ("psd-sum",),
    ("psd", "matrix_subtract"): (
        *("inverse-order", "square-root-order", "psd-later", "psd-others"),
        *("outer-below-norm", "rank-one-below"),
    ),
    ("psd", "matrix_scale"): ("psd-multiple",),
    ("psd", "matrix_zeros"): ("psd-zero",),
    ("psd", "matrix_hadamard"): ("psd-entrywise-product",),
    ("psd", "outer"): ("psd-outer",),
    ("psd", "diag"): ("psd-diagonal",),
    ("psd", "sqrtm"): ("psd-root",),
    ("psd", "vec"): ("psd-series",),
    ("psd", "matmul"): (
        *("psd-gram", "psd-gram-rows", "psd-square"),
        *("psd-congruent", "psd-congruent-rows", "psd-sandwich"),
    ),
    ("pd", "matrix_add"): ("pd-sum", "pd-sum-second", "pd-mixture"),
    ("pd", "matrix_scale"): ("pd-multiple",),
    ("pd", "eye"): ("pd-identity",),
    ("pd", "diag"): ("pd-diagonal",),
    ("pd", "inv"): ("pd-inverse",),
    ("pd", "sqrtm"): ("pd-root",),
    ("pd", "matmul"): ("pd-congruent",),
    ("det !=", "matrix_subtract"): ("discounted-invertible",),
    ("det !=", "matmul"): ("invertible-product",),
    ("det !=", "inv"): ("invertible-inverse",),
    ("det !=", "transpose"): ("invertible-transpose",),
    ("det !=", "matrix_scale"): ("invertible-multiple",),
    ("dot >=", ""): ("psd-form",),
    ("dot >", ""): ("pd-form",),
    ("trace >=", ""): ("psd-trace",),
    ("trace >", ""): ("pd-trace",),
    ("det >=", ""): ("psd-det",),
    ("det >", ""): ("pd-det",),
    ("symmetric", ""): ("psd-symmetric",),
    ("psd", ""): ("pd-psd",),
}
"""By what is asked, and the outermost form of the matrix. The empty name stands for any."""


def applied(name: str, *args: Expr) -> t.Apply:
    return t.Apply(name, args)


def entry(matrix: Expr, i: Expr, j: Expr) -> Expr:
    return applied("entry", applied("entry", matrix, i), j)


def is_a(predicate: str, matrix: Expr, size: Expr) -> Formula:
    return compare(applied(predicate, matrix, size), "==", 1)


def by_construction(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    match formula:
        case t.Compare("==", t.Apply(asked, (matrix, size)), t.Num(1)) if asked in PREDICATES:
            pass
        case t.Compare(
            sign, t.Apply("det" | "dot" | "trace" as name, (matrix, *_, size)), t.Num(0)
        ):
            asked = f"{name} {sign}"
        case _:
            return None
    for rule in (*RULES.get((asked, head(matrix)), ()), *RULES.get((asked, ""), ())):
        if (row := citations.citable(rule)).is_available(known.run.barred):
            for binding in matches(row.claim, formula, row.unknowns, {})[:1]:
                with suppress(Refused):
                    theorem = row.at(binding).prove(known, max(depth - 1, EVIDENT))
                    return _restated(known, formula, theorem)
    if asked in PREDICATES:
        with suppress(Refused):
            if isinstance(matrix, t.Call) and matrix.name in known.run.functions:
                return _of_recursion(known, asked, matrix, size)
            if (
                (plain := spelled(matrix, size))
                and plain != matrix
                and "spelled" not in known.tried
            ):
                inner = known.but(tried=known.tried | {"spelled"})
                return _restated(known, formula, inner.show(is_a(asked, plain, size)))
    if not depth and asked in ("psd", "pd") and not _is_spoken_of(known, matrix, size):
        raise Unshown(formula)
    return None


def _is_spoken_of(known: Knowledge, matrix: Expr, size: Expr) -> bool:
    """Whether a known fact on definiteness or on eigenvalues may be about this matrix."""
    facts = (x.conclusion for x in known.clauses if heads(x.conclusion) & {"psd", "pd", "eigmin"})
    terms = [x for fact in facts for x in t.walk(fact) if isinstance(x, t.Apply | t.Call | t.Var)]
    if isinstance(matrix, t.Call):
        return any(x.name == matrix.name for x in terms)
    own = normal(is_a("psd", matrix, size))
    matrices = (
        x
        for x in terms
        if isinstance(x, t.Var | t.Call) or x.name.startswith(("matri", "matmul", "inv"))
    )
    return matrix in terms or any(normal(is_a("psd", x, size)) == own for x in matrices)


def _restated(known: Knowledge, formula: Formula, theorem: Theorem) -> Theorem:
    """From a formula that has the same normal form."""
    if theorem.conclusion == formula:
        return theorem
    if found := Question(known, formula, EVIDENT).concluded_from([theorem]):
        return found
    raise Refused("their normal forms differ")


def _of_recursion(known: Knowledge, asked: str, call: t.Call, size: Expr) -> Theorem:
    """By induction on the first argument, from where the recursion starts."""
    function = known.run.functions[call.name]
    starts = [
        x.right
        for x in t.walk(function.body)
        if isinstance(x, t.Compare) and x.left == t.Var(function.parameters[0])
    ]
    if not starts or (asked, call.name) in known.tried:
        raise Refused("the induction is under way")
    k = t.Var(t.fresh_name("k", t.free_variables(t.Call("", (*call.args[1:], size)))))
    at_k = is_a(asked, t.Call(call.name, (k, *call.args[1:])), size)
    every = for_all([t.Variable(k.name, True)], t.Implies(compare(k, ">=", starts[0]), at_k))

    def unfolded(there: Knowledge, goal: Formula) -> Theorem:
        term = cast(t.Apply, cast(t.Compare, goal).left).args[0]
        same = definition_of(there, term)
        theorem = there.show(is_a(asked, infer.sides(same)[1], size))
        return infer.substituted(theorem, is_a(asked, t.Var("□"), size), {"□": infer.flipped(same)})

    def inductive(there: Knowledge, goal: Formula) -> Theorem:
        return induct(there, goal, there.fixed[-1].name, starts[0], unfolded, unfolded)

    if not (theorem := known.recall(every)):
        theorem = known.but(tried=known.tried | {(asked, call.name)}).introducing(every, inductive)
        known.run.remember(theorem)
    return known.detach(known.detach(infer.at(theorem, call.args[0])))


def definition_of(known: Knowledge, call: Expr) -> Theorem:
    """That a recursion's value equals the case that applies."""
    from lzproofs.verify.provers.structured.rewriting import definitions

    for lead in definitions(Question(known, t.TRUE, EVIDENT), [call]):
        return lead.prove(known, EVIDENT)
    raise Refused("no case is known to apply")


def spelled(matrix: Expr, size: Expr) -> Expr | None:
    """Its normal form as a combination of matrices, the identity, outer products and their sums."""
    i, j = (t.Var(t.fresh_name(x, t.free_variables(matrix + size))) for x in ("i", "j"))
    return _combination(normal(entry(matrix, i, j)), i, j, size)


def _combination(polynomial: Expr, i: t.Var, j: t.Var, n: Expr) -> Expr | None:
    """What is subtracted is taken from a sum, where there is one."""
    added, taken = list[Expr](), list[Expr]()
    for scalar, factors in terms_of(polynomial, i, j):
        if not (part := _part(factors, i, j, n)):
            return None
        if scalar not in (ONE, normal(-ONE)):
            part = applied("matrix_scale", scalar, part, n, n)
        (taken if scalar == normal(-ONE) else added).append(part)
    added = sorted(added, key=lambda x: head(x) != "vec") or [applied("matrix_zeros", n, n)]
    added[0] = reduce(lambda a, b: applied("matrix_subtract", a, b, n, n), taken, added[0])
    return reduce(lambda a, b: applied("matrix_add", a, b, n, n), added)


def terms_of(polynomial: Expr, i: t.Var, j: t.Var) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Each product of factors that have the indices, with its whole coefficient."""
    found: dict[tuple[Expr, ...], Expr] = {}
    for c, factors in monomials(polynomial):
        moving = tuple(x for x in factors if {i.name, j.name} & t.free_variables(x))
        scalar = normal(as_term(c, [x for x in factors if x not in moving]))
        found[moving] = found[moving] + scalar if moving in found else scalar
    return ((scalar, moving) for moving, scalar in found.items() if scalar != ZERO)


def _part(factors: tuple[Expr, ...], i: t.Var, j: t.Var, n: Expr) -> Expr | None:
    match factors:
        case (factor,) if factor == normal(entry(applied("eye", n), i, j)):
            return applied("eye", n)
        case (t.Apply("entry", (t.Apply("entry", (matrix, a)), b)),) if (a, b) == (i, j):
            return None if {i.name, j.name} & t.free_variables(matrix) else matrix
        case (t.Big("sum", body, index, low, high),) if inner := _combination(body, i, j, n):
            total = t.Big("sum", entry(inner, i, j), index, low, high)
            row = t.Binder("vec", total, j.name, (n,), t.TRUE)
            return t.Binder("vec", row, i.name, (n,), t.TRUE)
        case (t.Apply("entry", (x, a)), t.Apply("entry", (y, b))) if x == y and {a, b} == {i, j}:
            return applied("outer", x, x, n, n)
    return None
