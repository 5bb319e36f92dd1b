"""The step that takes the randomness out of a formula, on a space of independent draws.

Under the law `draws`, an outcome w is a table of independent uniform variables, with a cell for
each integer row j and column k. Every real number is an outcome. With these forms, a witness can
give any finite joint law, independent sequence or adapted process.

    table(v1, p1, v2, ...)   the law of a variable that takes these values with these probabilities
    draw(law, j, k, w)       the law's quantile at the cell (j, k); a normal one is never the mean
    past(t, w)               `draws`, with the columns up to t as they are in w
    others(j, k, w)          `draws`, with every cell but (j, k) as it is in w
    mixed(K, w)              for such a K, the outcome that has K's fixed cells, and is otherwise w
    given Y(w), at y         `draws`, conditioned on Y = y. This binder has a value if Y always does
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import count
from math import comb
from typing import Any, cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.functions import ONE, ZERO, whole
from lzproofs.verify.kernel.intervals import certain
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.terms import Lambda, defined, for_all, has_value
from lzproofs.verify.kernel.theorems import Refused, Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.tree import FALSE, TRUE, Apply, Expr, Num, Var, compare, op
from lzproofs.verify.theories import quadrature  # noqa: F401 (it teaches the computer integrals)
from lzproofs.verify.theories.computing import TypedComputer
from lzproofs.verify.theories.diagrams import Diagrams, Fork, forked, weights

DRAWS, ABSENT, OO, MAX_TERMS = Apply("draws", ()), t.Const("absent"), t.INFINITY, 150
SIGNS = {"sum": "+", "prod": "*", "max": "max", "vec": "vec"}
DISCRETE = ("Binomial", "Poisson", "Geometric")
NAMED: dict[str, Callable[..., tuple]] = {
    "Binomial": lambda x, n, p: ([p, 1 - p, n], op("binomial", n, x) * (p / (1 - p)) ** x, ZERO, n),
    "Poisson": lambda x, m: ([m], m**x / op("factorial", x), ZERO, OO),
    "Geometric": lambda x, p: ([p, 1 - p], (1 - p) ** x, ONE, OO),
    "Uniform": lambda x, a, b: ([b - a], ONE, a, b),
    "Normal": lambda x, m, v: ([v], op("exp", -(x**2) / (2 * v)), ZERO, OO),  # of |X - m|
    "Gamma": lambda x, s, r: ([s, r], x ** (s - 1) * op("exp", -r * x), ZERO, OO),
    "Beta": lambda x, a, b: ([a, b], x ** (a - 1) * (1 - x) ** (b - 1), ZERO, ONE),
}
"""For each law, what must be positive, a multiple of its mass or density, and where that lies."""


@step
def average(formula: t.Formula, horizon: int, definitions: tuple[Lambda, ...]) -> Sequent:
    """A formula follows from what is left of it when its means are computed.

    Quantifiers over the integers are written out from -1 to `horizon`, with a tail at either end.
    If it is negative, they are not.
    """
    require(horizon <= MAX_TERMS, "the horizon is too far")
    require(not any(each.free for each in definitions), "a definition has a free variable")
    known = [Definition(each.name, each.parameters, each.body, 0) for each in definitions]
    computer = TypedComputer(known, cpu_time() + (effort := EFFORT.get()).seconds)
    space = Space(computer, formula, horizon, definitions)
    try:
        rest = computer.at({}, lambda _: space.reduce(formula), [128], effort.terms)
    except (RecursionError, TypeError) as error:  # A law may have the wrong number of parameters.
        raise Refused("the formula is too deep, or is malformed") from error
    return map(Lambda.equation, definitions), t.Implies(rest, formula)


class Space(Diagrams):
    """A draw with finitely many values forks a diagram. Any other stays in the leaves."""

    def __init__(self, computer: TypedComputer, formula: t.Formula, horizon: int, known: tuple):
        super().__init__(computer)
        self.horizon, self.definitions = horizon, {each.name: each for each in known}
        require(len(self.definitions) == len(known), "a function is defined twice")
        self.ages = dict.fromkeys(t.free_variables(formula), 0)  # Inner variables are younger.
        self.cells: dict[str, dict[Any, t.Node]] = {}  # the draws at each bound outcome
        self.masses: dict[tuple[int, int], list[Fraction]] = {}
        taken = _stems(formula).union(*(_stems(each.body) for each in known))
        self.unused = (name for n in count(len(self.ages)) if (name := f"x{n}") not in taken)

    def fresh(self) -> t.Var:
        """A variable that no binder can capture."""
        self.ages[name := next(self.unused)] = len(self.ages)
        return t.Var(name)

    def holds(self, formula: t.Formula) -> bool:
        require((truth := self.reduce(formula)) in (TRUE, FALSE), "a condition is not settled")
        return truth is TRUE

    def _reduce(self, node: t.Node) -> t.Node:
        match node:
            case t.If() | t.Implies():
                guard, *branches = (*t.children(node), TRUE)[:3]
                return self.over(partial(self._guarded, node, branches), self.reduce(guard))
            case t.Call(name, args) if name in self.definitions:
                return self.over(partial(self._call, name), *map(self.reduce, args))
            case Apply("draw", args):
                return self.over(self._draw, *map(self.reduce, args))
            case t.Binder("mean" | "law" | "finite", body, w, (law,), t.And(())):
                return self.under(law, w, body, getattr(self, f"_{node.kind}"))
            case t.Binder("splits", _, _, (law,), t.And(())):
                return self._splits(t.with_index(node, self.fresh().name), self.reduce(law))
            case t.Big() | t.Binder():
                ends = (node.low, node.high) if isinstance(node, t.Big) else node.args
                return self.over(partial(self._range, node), *map(self.reduce, ends))
            case t.ForAll(variables, formula):
                return self._for_all(variables, formula)
        return super()._reduce(node)

    def _fold(self, node: t.Node) -> t.Node:
        match node:
            case t.Compare("==", t.Binder("given", args=(y,)) as left, right) if left is right:
                return self.fold(has_value(y)) if self.holds(has_value(_labels(left))) else node
            case Apply("past", (s, Apply("mixed", (Apply("past", (u, w)), Var())))):
                return self.fold(Apply("past", (s, w))) if self.holds(compare(s, "<=", u)) else node
            case Apply("Binomial", (Num(n), Num(p))) if n in range(MAX_TERMS) and 0 <= p <= 1:
                ks = range(int(n) + 1)
                masses = {t.expression(k): comb(int(n), k) * p**k * (1 - p) ** (n - k) for k in ks}
                return _table({k: mass for k, mass in masses.items() if mass})
        return super()._fold(node)

    def _guarded(self, node: t.Node, branches: list[t.Node], truth: t.Node) -> t.Node:
        if truth in (TRUE, FALSE):
            return self.reduce(branches[truth is FALSE])
        return self.rebuilt(node, truth, *map(self.reduce, branches))

    def _call(self, name: str, *args: Expr) -> t.Node:
        function, call = self.definitions[name], t.Call(name, args)
        recursive = any(isinstance(each, t.Call) for each in t.walk(function.body))
        if recursive and not t.free_variables(call) <= set(self.cells):
            return call
        return self.reduce(t.If(t.all_of(map(defined, args)), function(*args), t.UNDEFINED))

    def _range(self, node: t.Big | t.Binder, *ends: Expr) -> t.Node:
        condition, sign = getattr(node, "condition", TRUE), SIGNS.get(node.kind)
        require(condition is TRUE or node.kind in ("sup", "lim"), "a binder is malformed")
        if isinstance(node, t.Binder) and node.kind == "given":
            return replace(node, args=ends)
        match (ONE, *ends) if node.kind == "vec" else ends:
            case Num(a), Num(b) if isinstance(node, t.Big) and a % 1 == b % 1 == 0 < a - b:
                return ZERO if node.kind == "sum" else ONE
            case Num(a), Num(b) if sign and a % 1 == b % 1 == 0 <= b - a < MAX_TERMS:
                places = range(int(a), int(b) + 1)
                terms = [t.substitute(node.body, {node.index: i}) for i in places]
                if node.kind == "vec":
                    node = replace(node, body=by_cases(Var(node.index), terms))
                else:
                    return reduce(partial(self.rebuilt, op(sign, 0, 0)), map(self.reduce, terms))
        node = t.with_index(cast(Any, node), self.fresh().name)
        self.facts.add(whole(Var(node.index)) if isinstance(node, t.Big) else TRUE)
        condition = self.reduce(getattr(node, "condition", TRUE))
        return self.rebuilt(node, self.reduce(node.body), *ends, condition)

    def _for_all(self, variables: tuple[t.Variable, ...], body: t.Formula) -> t.Node:
        (first, *rest), x = variables, self.fresh()
        integers = {each.name for each in variables if each.integer}
        steps = op("floor", op("abs", x))  # It takes each of the values 0, 1, 2, ...
        match body:
            case t.Implies(t.Compare("==", Apply("outcome", (law, Var(w))), Num(1)), formula) if (
                variables == (t.Variable(w),) and w not in t.free_variables(law)
            ):
                return self.under(law, w, formula, lambda _, found: self.fold(t.And((*found,))))
            case t.And(halves):
                return self.reduce(t.And(tuple(t.ForAll(variables, each) for each in halves)))
            case t.Implies(t.Compare("<=" | "!=" as relation, Var(a), Var(b))) if (
                len({a, b} & integers) == 2
            ):
                gaps = [steps] if relation == "<=" else [steps + 1, -1 - steps]
                rest = [each for each in variables if each.name != b]
                parts = [for_all(rest, t.substitute(body, {b: Var(a) + gap})) for gap in gaps]
            case _:
                window: Any = [-2 - steps, *range(-1, self.horizon + 1), self.horizon + 1 + steps]
                places = (
                    [x] if not first.integer else window if self.horizon >= 0 else [op("floor", x)]
                )
                parts = [t.substitute(for_all(rest, body), {first.name: i}) for i in places]
        blank = t.ForAll((t.Variable(x.name),), TRUE)
        found = [self.rebuilt(blank, self.reduce(each)) for each in parts]
        return self.rebuilt(t.And(tuple(parts)), *found)

    def _draw(self, law: Expr, j: Expr, k: Expr, w: Expr) -> t.Node:
        match w:
            case Apply("mixed") if not self.total(w):
                raise Refused("the outcome may have no value")
            case Apply("mixed", (Apply("past", (last, fixed)), Var() as free)):
                return self._draw(law, j, k, fixed if self.holds(compare(k, "<=", last)) else free)
            case Apply("mixed", (Apply("others", (*cell, fixed)), Var() as free)):
                return self._draw(law, j, k, fixed if self._apart(cell, (j, k)) else free)
        if not isinstance(w, Var) or w.name not in self.cells:
            return Apply("draw", (law, j, k, w))
        require(self.total(j + k), "the cell may have no value")  # Its normal form might have one.
        draw, cells = Apply("draw", (law, cancel(j), cancel(k), w)), self.cells[w.name]
        if draw not in cells:
            youngest = max(self.ages[name] for name in t.free_variables(draw))
            settled = youngest == self.ages[w.name] and w.name not in t.free_variables(law + j + k)
            require(settled and self.holds(t.And((whole(j), whole(k)))), "the cell is not fixed")
            require(all(self._apart(x.args[1:3], (j, k)) for x in cells), "a cell has two laws")
            cells[draw] = self._fork(law, youngest) or self._supported(draw, law)
        return cells[draw]

    def _apart(self, cell: Iterable[Expr], other: Iterable[Expr]) -> bool:
        pairs = zip(cell, other, strict=True)
        return self.holds(t.Or(tuple(compare(a, "!=", b) for a, b in pairs)))

    def _fork(self, law: Expr, age: int) -> Fork | None:
        match law:
            case Apply("table", args) if len(args) % 2 == 0:
                require(all(isinstance(each, Num) for each in args), "a table holds no numbers")
                masses = [cast(Num, each).value for each in args[1::2]]
                require(sum(masses) == 1 and min(masses) > 0, "a table is no law")
                self.masses[rank := (age, -len(self.masses))] = masses
                return Fork(rank, args[::2])
        return None

    def _supported(self, x: Apply, law: Expr) -> Expr:
        """A draw from a named law, of which we note that it lies in the support."""
        require(isinstance(law, Apply) and law.name in NAMED, "the law is not known")
        name, parameters = cast(Apply, law).name, cast(Apply, law).args
        positive, _, low, high = NAMED[name](x, *parameters)
        needs = [compare(each, ">", 0) for each in positive] + [whole(high)] * (name == "Binomial")
        require(self.holds(t.And(tuple(needs))), "a parameter is out of range")
        relation = "<=" if name in DISCRETE else "<"
        self.facts.add(whole(x) if name in DISCRETE else TRUE)
        for a, b in [(low, x), (x, high)][: 2 - (high is OO)] * (name != "Normal"):
            self.facts |= {compare(a, relation, b), compare(b, t.MIRRORED[relation], a)}
        return x

    def under(self, law: Expr, index: str, body: t.Node, combine: Callable) -> t.Node:
        """What `combine` makes of the body's leaves and their probabilities under the law."""

        def within(law: Expr) -> t.Node:
            w = self.fresh()
            self.cells[w.name], point, event = {}, cast(Expr, w), cast(t.Formula, TRUE)
            match law:
                case Apply("past", (_, _)) | Apply("others", (_, _, _)) if self.total(law):
                    point = Apply("mixed", (law, w))
                case t.Binder("given", label, v, (y,)):
                    event = compare(t.substitute(label, {v: w}), "==", y)
                case _:
                    require(law is DRAWS, "the law is not one of draws")
            inside = partial(self.reduce, t.substitute(body, {index: point}))
            met = self.over(lambda e: inside() if self.holds(e) else ABSENT, self.reduce(event))
            return beneath(w, met)

        @cache
        def beneath(w: Var, diagram: t.Node) -> t.Node:
            if isinstance(diagram, Fork) and diagram.rank[0] < self.ages[w.name]:
                return forked(diagram.rank, [beneath(w, each) for each in diagram.branches])
            found = weights(diagram, self.masses)
            require(total := 1 - found.pop(ABSENT, 0), "the condition has probability 0")
            result = combine(w, {leaf: mass / total for leaf, mass in found.items()})
            require(w.name not in t.free_variables(result), "the term cannot be averaged")
            return result

        return self.over(within, self.reduce(law))

    def _law(self, w: Var, found: dict[Expr, Fraction]) -> t.Node:
        (first, *others), draws = found, self.cells[w.name]
        return cast(Apply, first).args[0] if first in draws and not others else _table(found)

    def _finite(self, w: Var, found: dict[Expr, Fraction]) -> t.Node:
        bounded = all(w.name not in t.free_variables(each) for each in found)
        mean = ZERO if bounded else self._mean(w, found)
        require(w.name not in t.free_variables(mean), "the term cannot be averaged")
        require(self.holds(has_value(mean)), "a mean may be infinite")
        return ONE

    def _mean(self, w: Var, found: dict[Expr, Fraction]) -> Any:
        terms: list[Any] = [self.fold(p * self._integral(w, leaf)) for leaf, p in found.items()]
        return reduce(lambda a, b: self.fold(a + b), terms)

    def _integral(self, w: Var, leaf: Expr) -> Expr:
        """Over the draws from named laws, by Fubini's theorem if the mean of |leaf| is finite."""
        draws: list[Any] = [x for x in dict.fromkeys(t.walk(leaf)) if x in self.cells[w.name]]
        # A label keeps its own bound names, so what looks like one of these draws may be another.
        labelled = any(isinstance(x, t.Binder) and x.kind == "given" for x in t.walk(leaf))
        require(not (draws and labelled), "a conditional law cannot be averaged")
        mean, size = leaf, op("abs", leaf)
        for draw in draws:
            mean, size = (_averaged(x, draw, draw.args[0], self.fresh()) for x in (mean, size))
        if draws and not certain(compare(leaf, ">=", 0), {}):
            mean = t.If(has_value(size), mean, t.UNDEFINED)
        # A set of measure 0 must not be what makes a mean undefined.
        discrete = all(each.args[0].name in DISCRETE for each in draws)
        safe = discrete or (len(draws) == 1 and self.total(leaf))
        require(safe or self.holds(has_value(mean)), "a mean may have no value")
        return mean

    def _splits(self, node: t.Binder, law: t.Node) -> Expr:
        match self.reduce(node.body), law:
            case Apply("past", (s, w)), Apply("past", (u, _)) if self.total(law):
                valid, rest = self.holds(compare(u, "<=", s)), [s]
            case Apply("past", (_, _) as args) | Apply("others", (_, _, _) as args), _:
                valid, (*rest, w) = law is DRAWS, args
            case t.Binder("given", label, v, (y,)) as given, _:
                w, rest = Var(node.index), [self.reduce(_labels(given))]
                valid = law is DRAWS and y is self.reduce(t.substitute(label, {v: w}))
                valid &= bool(self._fork(rest[0], 0))
                valid &= node.index not in t.free_variables(_labels(given))
            case _:
                raise Refused("the conditional law is not one of draws")
        fixed = all(self.total(x) and node.index not in t.free_variables(x) for x in rest)
        require(valid and fixed and w is Var(node.index), "it is no conditional law")
        return ONE


def by_cases(index: Expr, terms: list[Expr]) -> Expr:
    """The term at the place that the index gives, counting from 1, or else the last."""
    result = terms[-1]
    for place in range(len(terms) - 1, 0, -1):
        result = t.If(compare(index, "==", place), terms[place - 1], result)
    return result


def _stems(node: t.Node) -> set[str]:
    """The names of its variables, free or bound, without the primes that renaming adds."""
    names = set(t.free_variables(node))
    for each in t.walk(node):
        if isinstance(each, t.Big | t.Binder):
            names.add(each.index)
        elif isinstance(each, t.ForAll):
            names.update(x.name for x in each.variables)
    return {name.rstrip("'") for name in names}


def _labels(given: t.Binder) -> Expr:
    return replace(given, kind="law", args=(DRAWS,))


def _table(masses: dict[Expr, Any]) -> Expr:
    rows = sorted(masses.items(), key=lambda row: getattr(row[0], "value", 0))
    return Apply("table", tuple(t.expression(each) for row in rows for each in row))


def _averaged(term: Expr, draw: t.Node, law: Apply, x: Var) -> Expr:
    def at(value: Expr, node: t.Node = term) -> Any:
        return value if node is draw else t.rebuild(node, partial(at, value))

    def total(body: Expr) -> Expr:
        match weight, body:  # Tails are bounded more easily under one exponential.
            case t.Op("exp", (a,)), t.Op("exp", (b,)):
                return t.Binder("integral", op("exp", a + b), x.name, (low, high), TRUE)
        if law.name in DISCRETE:
            return t.Big("sum", weight * body, x.name, low, high)
        return t.Binder("integral", weight * body, x.name, (low, high), TRUE)

    _, weight, low, high = NAMED[law.name](x, *law.args)
    if law.name == "Normal":
        return (total(at(law.args[0] + x)) + total(at(law.args[0] - x))) / (2 * total(ONE))
    return total(at(x)) / total(ONE)
