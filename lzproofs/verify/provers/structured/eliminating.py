"""Fourier–Motzkin elimination from comparisons whose coefficients depend on parameters.

The solver is slow on many unknowns with such coefficients, and quick on the few that are left.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import permutations, product
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import defined, implies, memoized
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import citations, scalars, solving
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    head,
    heads,
    is_opaque,
    monomials,
    normal,
    outermost,
    subterms,
)

SCALAR_SECONDS, SIGN_RESOURCES = 1.5, 20_000

Combination = list[tuple[Expr, Theorem]]


def combined(known: Knowledge, goal: Formula, facts: list[Theorem]) -> Theorem:
    """A goal that is a combination of the facts, in each of the cases that some of them allow."""
    plain = [solving.expanded(known, x) for x in (goal, *(each.conclusion for each in facts))]
    powers = list(dict.fromkeys(x for each in plain for x in _powers(each)))
    if powers:
        facts = [*facts, *_of_powers(known, powers, plain)]
        plain = [solving.expanded(known, x) for x in (goal, *(each.conclusion for each in facts))]
    try:
        wanted, *views = (_view(each, True) for each in plain)
        general = _by_contradiction(views, cast(t.Compare, wanted))
    except Refused:
        wanted, *views = (_view(each, False) for each in plain)
        if not heads(t.And((wanted, *views))) & {"exp", "log", "sqrt"} and not powers:
            raise
        with known.run.within(SCALAR_SECONDS):
            general = _by_cases(views, wanted, partial(scalars.proved, known.run, depths=(0, 1, 2)))
    return solving.concluded(known, goal, facts, lambda: general, NEAR)


def _view(node: N, hiding_powers: bool) -> N:
    piecewise = head(node) in ("abs", "min", "max") and outermost(node)
    if is_opaque(node) or piecewise or (hiding_powers and (_is_power(node) or head(node) == "log")):
        return cast(N, solving.hole(cast(Expr, node)))
    return t.rebuild(node, lambda child: _view(child, hiding_powers))


def _is_power(node: t.Node) -> bool:
    return isinstance(node, t.Op) and node.name == "^" and not isinstance(node.args[1], t.Num)


def _powers(node: t.Node) -> list[t.Op]:
    if _is_power(node) or is_opaque(node):
        return [cast(t.Op, node)] * _is_power(node)
    return [x for child in t.children(node) for x in _powers(child)]


def _of_powers(known: Knowledge, powers: list[t.Op], facts: list[Formula]) -> Iterator[Theorem]:
    wanted = [("discount-power", {"g": x.args[0], "n": x.args[1]}) for x in powers]
    for (g, m), (base, n) in permutations((each.args for each in powers), 2):
        if g == base and normal(m - n) == ONE:
            wanted.append(("discount-next", {"g": g, "m": m, "n": n}))
    logarithms = (
        x.args[0] for x in subterms(t.And(tuple(facts))) if isinstance(x, t.Op) and x.name == "log"
    )
    for x, (g, n) in product(logarithms, (each.args for each in powers)):
        wanted += (
            (name, {"g": g, "n": n, "x": x}) for name in ("discount-horizon", "discount-logarithm")
        )
    for name, binding in wanted:
        with suppress(Refused):
            found = citations.used(known, name, binding, NEAR if "x" in binding else EVIDENT)
            yield from (infer.tautology(each, found) for each in t.conjuncts(found.conclusion))


def _by_contradiction(premises: list[Formula], goal: t.Compare) -> Theorem:
    """The goal's own unknowns can then be eliminated too."""
    relations = ("<", ">") if goal.relation == "==" else (t.NEGATED[goal.relation],)
    denials = [compare(goal.left, each, goal.right) for each in relations]
    cover = infer.linear(implies([defined(goal)], t.Or((goal, *denials))))

    solve = partial(solving.by_solver, level=solving.POLYNOMIAL)
    found = (_by_cases([*premises, each], t.FALSE, solve) for each in denials)
    return infer.tautology(implies([defined(goal), *premises], goal), cover, *found)


def _by_cases(premises: list[Formula], goal: Formula, solve: Callable[..., Theorem]) -> Theorem:
    """`premises imply goal`, where the goal is defined."""
    either = next((x for x in premises if isinstance(x, t.Or) and _unknowns(x)), None)
    if either:
        rest = [each for each in premises if each != either]
        found = [_by_cases([*rest, case], goal, solve) for case in either.parts]
    else:
        rows = Elimination(premises, goal).rows
        left = [each.conclusion for each in rows]
        central = [x for x in left if x not in premises or _unknowns(x) or _relation(x) == ">"]
        found = [solve(connected(left, [goal, *central]), goal), *rows]
    return infer.tautology(
        implies([defined(goal), *premises], goal), *map(infer.unconditional, found)
    )


class Elimination:
    """`rows` follow from the premises, and speak of fewer unknowns."""

    def __init__(self, premises: list[Formula], goal: Formula) -> None:
        self.rows = list(map(logic.assume, premises))
        self.signs: dict[Expr, Theorem | None] = {}
        names = t.free_variables(t.And(tuple(premises))) - t.free_variables(goal)
        unknowns = sorted(name for name in names if name.startswith("□"))
        while ways := [way for name in unknowns if (way := self._way(name))]:
            _, name, sums = min(ways, key=lambda way: way[:2])
            unknowns.remove(name)
            with suppress(Refused):
                new = list(map(self._sum, sums))
                self.rows = [x for x in self.rows if not _mentions(x, name)] + new

    def _way(self, name: str) -> tuple[int, str, list[Combination]] | None:
        """How many rows it would add, and the combinations in which the unknown cancels."""
        found = {x: _coefficient(x.conclusion, name) for x in self.rows if _mentions(x, name)}
        if None in found.values():
            return None
        own = cast(dict[Theorem, Expr], found)
        equations = sorted(filter(_is_equation, own), key=lambda x: not isinstance(own[x], t.Num))
        for row, k in product(equations, (1, -1)):
            a, others = own[row], [x for x in own if x != row]
            if isinstance(a, t.Num):
                return -9, name, [[(ONE, x), (normal(-own[x] / a), row)] for x in others]
            if self._is_positive(scale := normal(k * a)):
                return 0, name, [[(scale, x), (normal(-k * own[x]), row)] for x in others]
        above, below = ([x for x, a in own.items() if self._sign(normal(k * a))] for k in (1, -1))
        if equations or len(above) + len(below) != len(own):
            return None
        sums = [self._cancelling((own[x], x), (normal(-own[y]), y)) for x in above for y in below]
        few = len(sums) <= len(own) + 1
        return (len(sums) - len(own), name, sums) if few and all(sums) else None

    def _cancelling(self, *pair: tuple[Expr, Theorem]) -> Combination:
        """Neither row may be lost where a coefficient is 0."""
        for (a, x), (b, y) in (pair, pair[::-1]):
            ratio = ONE if a == b else normal(a / b)
            exact = normal(ratio * b) == a and _divisors(ratio) <= _divisors(a)
            if exact and (_relation(y.conclusion) != ">" or self._is_positive(ratio)):
                return [(ONE, x), (ratio, y)]
        parts = [(b, x), (a, y)]
        kept = all(self._is_positive(c) for c, row in parts if _relation(row.conclusion) == ">")
        return parts if kept and (self._is_positive(a) or self._is_positive(b)) else []

    def _is_positive(self, term: Expr) -> bool:
        return _relation(getattr(self._sign(term), "conclusion", t.TRUE)) == ">"

    def _sum(self, parts: Combination) -> Theorem:
        general = _combination(tuple(_relation(row.conclusion) for _, row in parts))
        values: list[tuple[str, Expr]] = []
        steps = [row for _, row in parts]
        for k, (factor, row) in enumerate(parts):
            values += (f"c{k}", factor), (f"x{k}", gap_of(cast(t.Compare, row.conclusion)))
            steps += filter(None, [None if _is_equation(row) else self._sign(factor)])
        instance = logic.instance(general, tuple(values), ())
        conclusion = cast(t.Implies, instance.conclusion).conclusion
        return infer.linear(normal(conclusion), infer.unconditional(instance), *steps)

    def _sign(self, term: Expr) -> Theorem | None:
        """That it is positive, or else nonnegative."""
        if all(c < 0 for c, _ in monomials(term)):  # Parameters are seldom negative.
            return None
        if term not in self.signs:
            names, self.signs[term] = t.free_variables(term), None
            rows = [x for x in self.rows if _unknowns(x.conclusion) <= names]
            facts = connected([each.conclusion for each in rows], [term])
            if general := _signed(tuple(x for x in facts if "floor" not in heads(x)), term):
                used = (x for x in rows if x.conclusion in facts)
                goal = getattr(general.conclusion, "conclusion", general.conclusion)
                with suppress(Refused):
                    self.signs[term] = infer.linear(goal, general, *used)
        return self.signs[term]


@memoized
def _signed(facts: tuple[Formula, ...], term: Expr) -> Theorem | None:
    found = None
    with suppress(Refused), infer.spending(resources=SIGN_RESOURCES):
        for goal in (compare(term, relation, 0) for relation in (">=", ">")):
            whole = implies([defined(goal), *facts], goal)
            found = deduce((), whole, "real", 0)
    return found


@cache
def _combination(relations: tuple[str, ...]) -> Theorem:
    """The sign of c0*x0 + c1*x1, where each x stands in its relation to 0."""
    terms, premises = list[Expr](), list[Formula]()
    for k, relation in enumerate(relations):
        c, x = t.Var(f"c{k}"), t.Var(f"x{k}")
        terms.append(c * x)
        premises += [compare(each, relation, 0) for each in (x, c)[: 1 + (relation != "==")]]
    goal = compare(total(terms), min(relations, key=(">", ">=", "==").index), 0)
    return solving.by_solver(premises, goal, solving.POLYNOMIAL)


def connected(facts: list[Formula], nodes: Iterable[t.Node]) -> list[Formula]:
    """Those that some chain of shared variables links to the nodes, and those with none."""
    names, size = {name for each in nodes for name in t.free_variables(each)}, -1
    while size < len(names):
        size = len(names)
        names.update(*(own for each in facts if (own := t.free_variables(each)) & names))
    return [each for each in facts if t.free_variables(each) <= names]


def _unknowns(formula: Formula) -> set[str]:
    return {name for name in t.free_variables(formula) if name.startswith("□")}


def _mentions(row: Theorem, name: str) -> bool:
    return name in t.free_variables(row.conclusion)


def _relation(formula: Formula) -> str:
    """Of its gap to 0."""
    return getattr(formula, "relation", "").replace("<", ">")


def _is_equation(row: Theorem) -> bool:
    return _relation(row.conclusion) == "=="


@memoized
def _coefficient(formula: Formula, name: str) -> Expr | None:
    """Of an unknown in which a comparison is linear."""
    if not isinstance(formula, t.Compare) or formula.relation == "!=":
        return None
    parts = []
    for c, factors in monomials(normal(gap_of(formula))):
        others = [each for each in factors if each != t.Var(name)]
        if any(name in t.free_variables(each) for each in others) or (
            others != factors and not all(map(t.free_variables, others))
        ):
            return None
        parts += [as_term(c, others)] * (others != factors)
    return normal(total(parts))


def _divisors(term: Expr) -> set[Expr]:
    powers = (
        x.args for _, each in monomials(term) for x in each if isinstance(x, t.Op) and x.name == "^"
    )
    return {base for base, k in powers if isinstance(k, t.Num) and k.value < 0}
