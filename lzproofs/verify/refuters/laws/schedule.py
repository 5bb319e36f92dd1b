"""The designs to try on a statement, the smallest first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Var, op
from lzproofs.verify.refuters.laws.designs import Design, Plan
from lzproofs.verify.refuters.laws.floats import Floats
from lzproofs.verify.refuters.laws.genes import Genes
from lzproofs.verify.refuters.laws.outcomes import Outcomes
from lzproofs.verify.refuters.laws.reading import Problem
from lzproofs.verify.theories.laws import MAX_TERMS

LADDER = (1, 2, 0, 4, 8, 3, 16, 32, 6, 12, 64, 5, 24, 100)
PER_RUNG = 3  # choices of several sizes
_X = Var("x")
FUNCTIONS: tuple[Expr, ...] = (
    *(
        _X,
        _X**2,
        2 * _X,
        _X / 2,
        op("abs", _X),
        -_X,
        -(_X**2),
        op("exp", _X),
        op("max", _X, 0),
        op("min", _X, 0),
    ),
    *(t.expression(1), t.expression(0), op("min", op("max", _X, 0), 1), -op("abs", _X)),
    *(op("exp", -_X), _X**3, op("abs", _X - 1), op("max", -_X, 0)),
)


def designs(problem: Problem) -> dict[Design, float]:
    """Each with its place in the order."""
    found = [
        (
            cost + rung * (0.4 if design.steady and design.cells == 2 else 1) + place / 4,
            replace(design, sizes=sizes, functions=functions),
        )
        for rung, sizes in _sizes(problem)
        for place, functions in enumerate(_functions(problem, sizes))
        for cost, design in _forms(problem, max((1, *sizes)) if sizes else 0)
    ]
    return {design: cost for cost, design in found}


def plainest(problem: Problem) -> list[Design]:
    """Those that most often meet the hypotheses: constants, and then terms with two values."""
    sizes = dict.fromkeys([*(x for _, x in islice(_sizes(problem), 1)), ()])
    return [
        Design(each, "fresh", cells, functions=functions)
        for cells in (1, 2)
        for each in sizes
        for functions in _functions(problem, each)[:3]
    ]


def _meets(problem: Problem, design: Design, names: set[str]) -> bool:
    """Whether the hypotheses about these names alone hold."""
    floats = Floats(
        Plan(problem, design, built=False), Genes(1, np.random.default_rng(0)), Outcomes()
    )
    for each in problem.hypotheses:
        called = {x.name for x in t.walk(each) if isinstance(x, t.Call)}
        if called <= names and np.any(floats.margin(each, {}) < 0):
            return False
    return True


def _sizes(problem: Problem) -> Iterator[tuple[float, tuple[int, ...]]]:
    count, rung = len(problem.sizes), 0
    stated = (x.value for each in problem.hypotheses for x in t.walk(each) if isinstance(x, t.Num))
    near = (int(x) + k for x in stated if 2 < x < MAX_TERMS - 2 for k in (0, 1))
    ladder = list(dict.fromkeys([*LADDER, *near]))
    for size in ladder if count else [1]:
        below = [size, *sorted((x for x in ladder if x < size), key=ladder.index)]
        choices = (x for x in islice(product(below, repeat=count), 200) if size in x or not x)
        met = (x for x in choices if _meets(problem, Design(x), set(problem.sizes)))
        chosen = list(islice(met, PER_RUNG * count - 2 if count else 1))
        yield from ((rung + place / 2, each) for place, each in enumerate(chosen))
        rung += bool(chosen)


def _functions(problem: Problem, sizes: tuple[int, ...]) -> list[tuple[Expr, ...]]:
    names = {each.name for each in problem.functions}
    choices = islice(product(FUNCTIONS, repeat=len(names)), 256)
    met = (x for x in choices if not x or _meets(problem, Design(sizes, functions=x), names))
    return list(islice(met, 24))


def _forms(problem: Problem, length: int) -> Iterator[tuple[float, Design]]:
    """Each with a rough cost. `length` is 0 if the statement has no sizes."""
    random = [each for each in problem.unknowns.values() if each.random]
    free = [each for each in random if not each.law]
    sequences = any(each.count for each in random)
    tied = [each for each in random if not each.independent]
    varied = any(x.count and not x.identical and not x.law for x in problem.unknowns.values())
    forms: list[tuple[float, Design]] = []
    if not sequences:
        counts = (2, 3, 4, 6, 9) if free else (1,)
        forms += [(k, Design(cells=count)) for k, count in enumerate(counts)]
        forms += [(0, Design(coupling="fresh"))] * (len(tied) > 1 and len(free) < len(random))
        if len(random) == 1 and getattr(random[0].law, "name", "") in ("Binomial", "Poisson"):
            forms += [(3, Design(cells=1, far=True))]
    else:
        single = length == 1 and not problem.filtered  # Then most couplings are the same.
        forms += [(0.2, Design(coupling="fresh"))]
        forms += [(2, Design(coupling="fresh", cells=3))] * bool(free and length <= 5)
        forms += [(0, Design())] * bool(tied and length <= 16)
        forms += [(1.5, Design(coupling="fresh", steady=False))] * (
            length <= 8 and varied and not single
        )
        if any(not each.law for each in tied):
            forms += [(0.3, Design(coupling="disjoint"))] * (length != 1 and length <= 32)
            forms += [(1.8, Design(coupling="mixed"))] * (length <= 8 and not single)
            if length <= 4:
                forms += [(k - 1, Design(cells=k, steady=False)) for k in (2, 3, 5)]
            if length <= 4 and not single:
                forms += [(2 - problem.filtered, Design(coupling="tree", steady=False))]
                forms += [(5, Design(coupling="tree", cells=3, steady=False))] * (length <= 2)
    if varied and not sequences:
        forms += [(cost + 0.5, replace(each, steady=False)) for cost, each in forms if length <= 8]
    if problem.moments:
        late = [(cost, replace(x, late=True)) for cost, x in forms if x.coupling != "disjoint"]
        forms = late + [(cost + 2 * (x.coupling != "disjoint"), x) for cost, x in forms]
    levels = (x for x in problem.nodes if isinstance(x, t.Compare) and x.relation in ("==", "!="))
    values = (
        x.left for x in levels if isinstance(x.left, t.Call) and not problem.is_random(x.right)
    )
    if free and any(map(problem.is_random, values)):
        forms += [(cost + 0.1, replace(each, whole=True)) for cost, each in forms]
    return iter(forms)
