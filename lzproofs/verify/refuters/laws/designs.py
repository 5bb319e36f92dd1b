"""Designs: ways to build every unknown from free numbers, called genes, and from random draws.

A design is a set of definitions. Beyond the statement's own forms, they use these:

    choose(label, place, low, high, indices...)   a number between the bounds, set by a gene
    cells(p0, p1, ...)                            the law with these masses on 0, 1, ...
    room(a, b)                                    a/b, or oo if b is 0
    the binder `most`                             the largest value at an outcome of a law
"""

from dataclasses import dataclass, replace
from typing import Any, cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply, Call, Expr, Var, compare, op
from lzproofs.verify.refuters.laws.assigning import MEAN, Bound, Bounds, between, ends, over
from lzproofs.verify.refuters.laws.bounds import OMEGA, rewritten
from lzproofs.verify.refuters.laws.reading import Problem, Unknown, index_variables
from lzproofs.verify.theories.laws import DRAWS

MAX_PLACES = 12  # values of a term that depends on several draws
ROWS = 1000  # between the draws of terms that differ in their second index


@dataclass(frozen=True)
class Design:
    """`coupling` says how the terms of a sequence depend on each other.

    joint      all are functions of one draw
    fresh      each is a function of its own draw
    mixed      each is a function of its own draw, and of one draw that is known from the start
    tree       each is a function of all the draws so far
    disjoint   each is unusual on its own event, and no two of those events meet
    """

    sizes: tuple[int, ...] = ()  # If none is given, genes choose them.
    coupling: str = "joint"
    cells: int = 2  # the values of a draw
    steady: bool = True  # whether the terms of a sequence share their genes
    late: bool = False  # whether the bounds on means are fitted to the laws, or the reverse
    whole: bool = False  # whether the random values are integers
    far: bool = False  # whether counts are followed far enough to reach their large deviations
    functions: tuple[Expr, ...] = ()  # the unknown functions, as terms in x


@dataclass(frozen=True)
class Label:
    name: str
    integer: bool = False
    spread: bool = False  # whether it says how widely a variable is spread
    shared: int = -1  # how many of its first indices the gene ignores; all, in a steady design
    strict: tuple[bool, bool] = (False, False)  # whether each end is out of reach


class Plan:
    def __init__(self, problem: Problem, design: Design, built: bool = True) -> None:
        """Unless it is `built`, it defines only the sizes and the functions."""
        self.problem, self.design, self.labels = problem, design, list[Label]()
        self.length = max((*design.sizes, 1)) if design.sizes else _longest(problem)
        self.definitions = {each.name: each for each in problem.definitions}
        late = problem.moments if design.late else []
        sizes = dict(zip(problem.sizes, design.sizes, strict=False))
        free = [x for x in problem.sizes if x not in sizes]  # They must fit the real numbers.
        self.order = sorted(problem.unknowns, key=lambda x: (x in late + free, x not in sizes))
        self.bounds = Bounds(problem, self.order, self.length)
        self.alike: set[str] = set()  # the sequences whose terms all have the first one's table
        for fact in problem.facts * built:
            self.bounds.assign(fact)
        for each in problem.unknowns.values() if built else ():
            self.define(each.name, each.term.args, self._built(each))
        for name, size in sizes.items():
            self.define(name, (), t.expression(size))
        for function, body in zip(problem.functions, design.functions, strict=False):
            self.define(function.name, (Var("x"),), body)
        for sequence in problem.meant.sequences:
            if (kind := problem.kind(sequence.name)) == "filtration":
                self.define(sequence.name, both := (Var("t"), OMEGA), Apply("past", both))
            elif kind == "given":
                given = problem.conditions(sequence.name)
                body = problem.as_calls(given.body)
                self.definitions[given.name] = Lambda(
                    given.name,
                    given.parameters,
                    t.Binder("given", body, OMEGA.name, (body,), t.TRUE),
                )

    def define(self, name: str, parameters: tuple[Any, ...], body: Expr) -> Call:
        self.definitions[name] = Lambda(name, tuple(each.name for each in parameters), body)
        return Call(name, parameters)

    def choose(
        self, label: Label, indices: tuple[Expr, ...], bounds: list[Bound], place: Expr = ZERO
    ) -> Expr:
        low, high = (any(each[1] == side for each in bounds) for side in "><")
        shared = len(indices) * self.design.steady if label.shared < 0 else label.shared
        self.labels.append(replace(label, shared=shared, strict=(low, high)))
        return Apply("choose", (t.expression(len(self.labels) - 1), place, *ends(bounds), *indices))

    def _built(self, unknown: Unknown) -> Expr:
        bounds, indices = self.bounds[unknown.name, None], unknown.indices
        if not unknown.random:
            shared = (unknown.count - len(unknown.shape)) * self.design.steady
            return self.choose(Label(unknown.name, unknown.integer, shared=shared), indices, bounds)
        if unknown.law:
            return Apply("draw", (unknown.law, *self.cell(unknown), OMEGA))
        if unknown.identical not in ("", unknown.name):
            model = self.problem.unknowns[unknown.identical]
            table = over("table", Call(model.name, (*[ONE] * model.count, OMEGA)), DRAWS)
            self.alike |= {unknown.name} if unknown.count == 1 else set()
            return Apply("alike", (table, self._places(unknown)[0]))
        if unknown.stopping and self.design.coupling == "tree":
            return self._stopped(unknown, op("floor", op("min", ends(bounds)[1], self.length)))
        keys = (key for name, key in self.bounds if key and name == unknown.name)
        laws = list(dict.fromkeys(law for power, law in keys if power))
        place, before = self._places(unknown)
        integer = self.design.whole or unknown.integer
        seen = place + self._others(unknown)
        body = self.choose(Label(unknown.name, integer), indices, bounds, seen)
        for number, law in enumerate(sorted(laws, key=lambda each: each is not DRAWS)):
            first, second = (self.bounds[unknown.name, (power, law)] for power in (1, 2))
            where = t.Or(tuple(each[0] for each in first + second))
            centred = self._centred(unknown, f"{unknown.name} {number}", law, place, before)
            body = t.If(where, centred, body)
        used = [x[2] for key, xs in self.bounds.items() if key[0] == unknown.name for x in xs]
        plain = not any(self.problem.kind(getattr(law, "name", "")) == "given" for law in laws)
        plain &= not any(t.free_variables(rewritten(each, self._without_numbers)) for each in used)
        steady = self.design.steady and self.coupling(unknown) == "fresh" and plain
        if unknown.count == 1 and (unknown.identical or steady):
            self.alike.add(unknown.name)
            name = self.define(f"{unknown.name} first", unknown.term.args, body).name
            return Apply("alike", (over("table", Call(name, (ONE, OMEGA)), DRAWS), place))
        return body

    def _without_numbers(self, node: t.Node) -> Expr | None:
        return ZERO if isinstance(node, Call) and not self.problem.is_random(node) else None

    def _others(self, unknown: Unknown) -> Expr:
        """In a joint design, a term may also depend on variables that have their own draws."""
        place, weight = ZERO, self.design.cells
        for other in self.problem.unknowns.values() if self.coupling(unknown) == "joint" else ():
            match getattr(other.law, "then", other.law):
                case Apply("Binomial", (t.Num(1), _)):
                    seen, count = cast(Expr, other.term), 2
                case None if other.independent:
                    seen, count = self._places(other)[0], self.design.cells
                case _:
                    continue
            there = {i.name: 1 for i in other.indices[unknown.count :]}
            if weight * count <= MAX_PLACES:
                place, weight = place + weight * t.substitute(seen, there), weight * count
        return place

    def _stopped(self, unknown: Unknown, last: Expr) -> Expr:
        """The first time at which a gene of the path so far says to stop, or else the last."""
        body, (place, _) = last, self._places(replace(unknown, count=1))
        (i,) = index_variables(1)
        stops = self.choose(Label(unknown.name, True), (i,), between(ZERO, ONE), place)
        for time in reversed(range(self.length)):
            now = t.substitute(compare(stops, "==", 1), {i.name: time})
            body = t.If(now, op("min", time, last), body)
        return body

    def _centred(self, unknown: Unknown, name: str, law: Expr, place: Expr, before: Expr) -> Expr:
        """A mean, plus as much of a centred variable as the bounds and the second moment allow."""
        indices, arguments = unknown.indices, unknown.term.args
        bounds = self.bounds[unknown.name, None]
        first, second = (self.bounds[unknown.name, (power, law)] for power in (1, 2))
        raw, (low, high) = place, ends(bounds)
        if self.design.cells > 2 or self.coupling(unknown) in ("joint", "mixed", "tree"):
            raw = self.choose(Label(f"{name} raw"), indices, between(ZERO, ONE), place)
        raw = self.define(f"{name} raw", arguments, raw)
        fixed = [x for x in bounds if law is not DRAWS or OMEGA.name not in t.free_variables(x[2])]
        place = ZERO if law is DRAWS else before
        middle = self.choose(Label(f"{name} mean"), indices, fixed + first, place)
        middle = self.define(
            f"{name} mean", arguments[: unknown.count + (law is not DRAWS)], middle
        )
        centre = over("mean", raw, law)
        most = op(
            "min",
            Apply("room", (high - middle, over("most", raw, law) - centre)),
            Apply("room", (middle - low, centre + over("most", -raw, law))),
        )
        if law is DRAWS and fixed != bounds:
            most = -over("most", -most, law)
        scales, spread = between(ZERO, most), over("mean", raw**2, law) - centre**2
        for premise, relation, bound in second:
            known = rewritten(bound, {MEAN: middle}.get)
            square = Apply("room", (op("max", known - middle**2, 0), spread))
            scales.append((premise, relation, op("sqrt", square)))
        scale = self.choose(Label(f"{name} scale", spread=True), indices, scales, place)
        return middle + scale * (raw - centre)

    def coupling(self, unknown: Unknown) -> str:
        own = unknown.independent or (unknown.law and self.design.coupling != "joint")
        return "fresh" if own else self.design.coupling

    def cell(self, unknown: Unknown) -> tuple[Expr, Expr]:
        """The row and the column of the draw that is new at this term."""
        unknowns = list(self.problem.unknowns.values())
        row = unknowns.index(unknown) + 1 if unknown.independent or unknown.law else 0
        if unknown.law and not unknown.independent and self.design.coupling == "joint":
            row = next(
                k for k, x in enumerate(unknowns, 1) if x.law is unknown.law and not x.independent
            )
        own = unknown.count and self.coupling(unknown) in ("fresh", "mixed", "tree")
        rows = (ROWS**k * i for k, i in enumerate(unknown.indices[1:], 1) if own)
        return sum(rows, t.expression(row)), unknown.indices[0] if own else ZERO

    def _places(self, unknown: Unknown) -> tuple[Expr, Expr]:
        """A number for what the term may depend on, and one for what of that came before it."""
        coupling, (row, column), k = self.coupling(unknown), self.cell(unknown), Var("k")
        count = self.length + 1 if coupling == "disjoint" else self.design.cells
        owner = (unknown.identical or unknown.name) * unknown.independent
        name = self._draws(count, owner, coupling == "disjoint")
        new = Call(name, (row, column, OMEGA))
        if coupling == "mixed":
            common = count * Call(
                self._draws(count, "at first", False), (t.expression(-1), ZERO, OMEGA)
            )
            return new + common, common
        if coupling == "disjoint" and unknown.count:
            return t.If(compare(new + 1, "==", unknown.indices[0]), ONE, ZERO), ZERO
        if coupling != "tree":
            return new, ZERO
        last = unknown.indices[0] if unknown.count else t.expression(self.length + 1)
        path = t.Big(
            "sum", Call(name, (row, k, OMEGA)) * t.expression(count) ** k, k.name, ONE, last - 1
        )
        return (new + path, path) if unknown.count else (path, ZERO)

    def _draws(self, count: int, owner: str, events: bool) -> str:
        """The name of a row of draws. If they pick `events`, the hypotheses bound their masses."""
        name, row, column, masses = f"cell {owner}", Var("j"), Var("k"), list[Expr]()
        if name in self.definitions:
            return name
        rest, (i,) = ONE, index_variables(1)
        chances = [x for key, xs in self.bounds.items() if key[1] == (0, DRAWS) for x in xs]
        for place in range(count - 1):
            bounds: list[Bound] = [(t.TRUE, ">", ZERO), (t.TRUE, "<=" if events else "<", rest)]
            for premise, relation, bound in chances * events:
                there, most = {i.name: place + 1}, 1 - bound if ">" in relation else bound
                bounds.append((t.substitute(premise, there), "<=", t.substitute(most, there)))
            shared = 2 if events and self.design.steady else int(self.design.steady)
            chosen = self.choose(Label(name, shared=shared), (column, t.expression(place)), bounds)
            masses.append(self.define(f"{name} mass {place}", (column,), chosen))
            rest = self.define(f"{name} rest {place}", (column,), rest - masses[-1])
        draw = Apply("draw", (Apply("cells", (*masses, rest)), row, column, OMEGA))
        return self.define(name, (row, column, OMEGA), draw).name


def _longest(problem: Problem) -> int:
    """How many terms of its sequences a statement without sizes is likely to use."""
    places = [x.args[0] for x in problem.calls(problem.claim) if x.args]
    places += [x.high for x in problem.nodes if isinstance(x, t.Big)]
    places += [end for x in problem.nodes if isinstance(x, t.Binder) for end in x.args[-1:]]
    return max((1, *(int(constant_value(each) or 0) for each in places)))
