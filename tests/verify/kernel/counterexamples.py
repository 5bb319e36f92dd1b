"""A search for counterexamples to the kernel's axioms, which reads them classically.

A truth value is 1, 0, or `UNKNOWN`, so `and` is `min` and `or` is `max`. A comparison with an
undefined side is false. A quantifier over a bounded range of integers is decided exactly. Any
other is tried on a grid, which holds each point where a function of the pool is singular. Taking
that as true of the whole range can raise a false alarm, but no premise is thereby left untested.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import pairwise

from flint import arb

from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.evaluation.digits import midpoint
from lzproofs.verify.kernel import axioms
from lzproofs.verify.kernel.balls.computer import RELATIONS
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.terms import Lambda, for_all, instantiate, standard
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation.inference import with_holes
from lzproofs.verify.provers.orders.forms import gamma_of

UNKNOWN = 0.5
BITS, WORK = 80, 600  # for one term
FAR = (12, 40, 1000)  # how far a range with no end is tried

EDGES = [0, 0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, 6, t.PI]
EDGES += [Fraction(1, 2), Fraction(-1, 2), Fraction(3, 2), Fraction(1, 3)]
TOTAL = "0; 1; -2; 1/2; x; -x; x - 2; x^2; x^3 - x; 1 - x^2; 1/(1 + x^2); -1/(1 + x^2); exp(x)"
CURVED = "exp(-x); -exp(-x); atan(x); sin(x); abs(x); abs(x - 1) - 1; (1/2)^x; (-1/2)^x; (-1)^x"
PARTIAL = "1/x; -1/x; 1/x^2; 1/(x - 2); x/x; 0/(x - 1); log(x); sqrt(x); sqrt(3 - x); x*log(x)"
JUMPING = "abs(x)/x; floor(x) + 1/2; x - floor(x); 1/x!; max(0, 2 - x); (-1)^x/x; 1/(x*(x + 1))"
POOL = [
    axioms.read(f"{body} == 0").left
    for body in "; ".join([TOTAL, CURVED, PARTIAL, JUMPING]).split(";")
]
EVALUATOR = Evaluator()


@cache
def _value(term, point):
    for part in t.walk(term):  # Euler's product converges too slowly, so Arb gives its value.
        if (x := gamma_of(part)) is not None and is_number(n := value(x, dict(point))) and n > 0:
            point += (("gamma", (arb(n) + 1).gamma()),)
            term = with_holes(term, {standard(part): t.Var("gamma")})
    try:
        return EVALUATOR.at(dict(point), EVALUATOR.function(term), [BITS], WORK)
    except (Undefined, Unsettled) as error:
        return Undefined if isinstance(error, Undefined) else Unsettled


def value(term, point):
    """A number, or the class of the error that it has none."""
    return _value(term, tuple((name, point[name]) for name in sorted(t.free_variables(term))))


def is_number(result):
    return result not in (Undefined, Unsettled)


def truth(formula, point):
    match formula:
        case t.And(parts):
            return least(truth(each, point) for each in parts)
        case t.Or(parts):
            return 1 - least(1 - truth(each, point) for each in parts)
        case t.Not(part):
            return 1 - truth(part, point)
        case t.Implies(premise, conclusion):
            return truth(t.Or((t.Not(premise), conclusion)), point)
        case t.ForAll():
            return universal(formula, point)
    return comparison(formula, point)


def least(truths):
    found = 1
    for each in truths:
        if not (found := min(found, each)):
            break
    return found


def comparison(formula, point):
    left, right = sides = value(formula.left, point), value(formula.right, point)
    if not all(map(is_number, sides)):
        return 0 if any(each is Undefined for each in sides) else UNKNOWN
    gap = 0 if formula.left == formula.right else left - right
    if gap == 0 or gap < 0 or gap > 0:
        return int(RELATIONS[formula.relation](gap, 0))
    agree = formula.relation in ("==", "<=", ">=") and gap.rad() < 1e-4 * (1 + abs(arb(left)))
    return 1 if agree else UNKNOWN


def universal(formula, point):
    (variable, *others), body = formula.variables, formula.body
    name, existential = variable.name, isinstance(body, t.Not)
    guard = body.part if existential else body.premise if isinstance(body, t.Implies) else t.TRUE
    low, high = limits(t.conjuncts(guard), name, point)
    points = [point | {name: each} for each in grid(low, high, variable.integer)]
    inner, bounded = for_all(others, body), None not in (low, high)
    if existential and not bounded:  # Most are thresholds, and a witness may lie farther out.
        tried = points[-2:-1] if isinstance(guard, t.ForAll) else points
        return min(UNKNOWN, least(truth(inner, each) for each in tried))
    truths = (truth(inner, each) for each in points)
    found = least(truths) if bounded else next((each for each in truths if each < 1), 1)
    if found and existential and not variable.integer and any(truth_at_roots(guard, name, points)):
        return 0
    return found


def limits(guards, name, point):
    """The ends of the range to which some comparisons confine a variable, or None."""
    lows, highs = [], []
    for each in (each for each in guards if isinstance(each, t.Compare)):
        mirrored = each.right, t.MIRRORED[each.relation], each.left
        for side, relation, end in ((each.left, each.relation, each.right), mirrored):
            outer = t.free_variables(end) <= point.keys() - {name}
            if side == t.Var(name) and outer and is_number(number := value(end, point)):
                {"<": highs, ">": lows}.get(relation[0], []).append(fraction(midpoint(number)))
    return max(lows, default=None), min(highs, default=None)


def grid(low, high, integer):
    start = low if low is not None else min(high or 0, 0) - 5
    stop = high if high is not None else max(start, 0) + 5
    parts = 1 if integer else 2
    found = {
        Fraction(k, parts) for k in range(math.ceil(start * parts), math.floor(stop * parts) + 1)
    }
    if not integer and start <= stop:
        shares = (0, Fraction(1, 10**9), Fraction(1, 3), Fraction(2, 3), Fraction(999, 1000), 1)
        found |= {start + (stop - start) * share for share in shares}
    found |= {math.floor(start) - each for each in FAR if low is None}
    return sorted(found | {math.floor(stop) + each for each in FAR if high is None})


def truth_at_roots(formula, name, points):
    """A grid misses the solutions of an equation, so bisection looks for them."""
    parts = t.conjuncts(formula)
    for each in (each for each in parts if isinstance(each, t.Compare) and each.relation == "=="):
        rest = t.And(tuple(part for part in parts if part != each))
        for left, right in pairwise(points):
            if near := root(each.left - each.right, name, left, right):
                yield truth(rest, near)


def root(gap, name, left, right):
    ends = value(gap, left), value(gap, right)
    if not all(map(is_number, ends)) or not ends[0] * ends[1] < 0:
        return None
    for _ in range(30):
        middle = left | {name: Fraction(left[name] + right[name]) / 2}
        if not is_number(there := value(gap, middle)):
            return None
        if abs(there) * 1000 < min(1, abs(ends[0] - ends[1])):  # At a jump or a pole it never is.
            return middle
        left, right = (middle, right) if there * ends[0] > 0 else (left, middle)
    return None


def implications(formula, point, place=()):
    """For each implication outside the quantifiers, whether it is reached and is not vacuous."""
    if isinstance(formula, t.And):
        for position, part in enumerate(formula.parts):
            yield from implications(part, point, (*place, position))
    elif isinstance(formula, t.Implies):
        met = point is not None and truth(formula.premise, point) == 1
        yield place, met and truth(formula.conclusion, point) == 1
        yield from implications(formula.conclusion, point if met else None, (*place, "then"))


@dataclass
class Attack:
    """A random walk over an axiom's instances, which keeps near those that meet its premises."""

    name: str
    random: random.Random
    confirmed: Counter = field(default_factory=Counter)
    """For each implication, and for the whole row at `()`, the cases in which it said something."""

    def __post_init__(self):
        self.row = axioms.read(axioms.table()[self.name]["claim"])
        calls = [each for each in t.walk(self.row) if isinstance(each, t.Call)]
        self.functions = sorted({each.name.rstrip("'") for each in calls})
        self.variables = sorted(t.free_variables(self.row))

    def counterexample(self, trials):
        """The values of the variables and the functions at which the axiom is false, or None."""
        for trial in range(trials):
            if trial % 40 == 0:
                kept, best = {}, -1
            case = self.near(kept)
            try:
                formula = axioms.axiom(self.name, self.lambdas(case)).conclusion
            except Refused:
                continue
            point = {mark + each: case[each] for each in self.variables for mark in ("", "?")}
            if not (verdict := truth(formula, point)):
                return case
            for place, met in dict(implications(formula, point)).items():
                self.confirmed[place] += met
            premises = t.conjuncts(formula.premise) if isinstance(formula, t.Implies) else ()
            self.confirmed[()] += not premises and verdict == 1
            score = sum(truth(each, point) == 1 for each in premises)
            if score >= best:
                kept, best = case, score
        return None

    def near(self, kept):
        names = self.variables + self.functions
        changed = self.random.sample(names, min(len(names), self.random.randint(1, 2)))
        case = dict(kept)
        for name in changed if kept else names:
            case[name] = self.function(name, case) if name in self.functions else self.number(case)
        return case

    def number(self, case):
        others = [case[each] for each in self.variables if each in case] or EDGES
        edge, other = self.random.choice(EDGES), self.random.choice(others)
        rough = Fraction(self.random.randint(-70, 70), self.random.choice([7, 10, 100]))
        side = self.random.choice([-1, 1])
        nudged = edge + Fraction(side, 200)
        return self.random.choice([edge, edge, edge, edge, nudged, rough, other, other + side])

    def function(self, name, case):
        """One from the pool, or a side of a comparison that the row makes with it."""
        offered = [
            (other, call.args[0].name)
            for each in t.walk(self.row)
            if isinstance(each, t.Compare)
            for call, other in ((each.left, each.right), (each.right, each.left))
            if isinstance(call, t.Call) and call.name == name and isinstance(call.args[0], t.Var)
            if call != other and t.free_variables(other) <= {call.args[0].name, *self.variables}
        ]
        if offered and self.random.random() < 0.5:
            return self.random.choice(offered)
        return self.random.choice(POOL), "x"

    def lambdas(self, case):
        """The functions of a case, with those that mention others written out."""
        made = {}
        for name in self.functions * 2:
            body, parameter = case[name]
            body = instantiate(body, {}, made.values())
            if not any(isinstance(each, t.Call) for each in t.walk(body)):
                made[name] = Lambda(name, (parameter,), body)
                if any(f"{name}'" == getattr(each, "name", "") for each in t.walk(self.row)):
                    made[f"{name}'"] = Lambda(f"{name}'", (parameter,), derivative(body, parameter))
        return tuple(made[name] for name in self.functions if name in made)
