"""Our score on a set of claims, beside SymPy's, z3's, cvc5's and Hypothesis's.

    python benchmarks/conjectures.py [CLAIMS.jsonl] [--seconds 10] [--tools lzproofs z3 ...]

Each line of the file has `claim`, `where` and `truth` (null if the claim is ill-posed). Every tool
gets the same parsed claim in its own terms, and the same time, in a process that can be ended:

- SymPy: the variables' signs and types as assumptions, closed forms for sums, `simplify`, its
  inequality solver for one variable, and `limit` for orders of growth.
- z3 and cvc5: the negated claim. Roots get a variable each; log and exp are cvc5's own, and for z3
  they are functions with no axioms, so that only its `unsat` counts then.
- Hypothesis: 2,000 examples in floats. If none fails it says nothing, so it can only refute.
"""

import argparse
import json
import math
import multiprocessing
import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import cvc5
import hypothesis
import sympy
import z3
from hypothesis import strategies

from lzproofs.verify.evaluation import floatless
from lzproofs.verify.formula import decide, in_the_limit  # noqa: F401 (imported off the clock)
from lzproofs.verify.kernel.balls.numbers import RELATIONS
from lzproofs.verify.language import Statement, constant_value, parse
from lzproofs.verify.language import tree as t

PRACTICE = Path(__file__).parent.parent / "tests" / "cases" / "conjectures.jsonl"
TRUTHS = {True: "proved", False: "refuted", None: "ill-posed"}
EXAMPLES = 2000
LONGEST_SUM = 2000  # in floats

to_sympy = partial(floatless.to_sympy, apply=operator.call)  # SymPy as its own users meet it

Tool = Callable[[Statement, float], str | None]


def by_lzproofs(statement: Statement, seconds: float) -> str | None:
    verdict = decide(statement, seconds).verdict.value
    return verdict if verdict in TRUTHS.values() else None


def _constant_bounds(statement: Statement, name: str) -> dict[str, Fraction]:
    return {
        h.relation: value
        for h in statement.hypotheses
        if isinstance(h, t.Compare) and h.left == t.Var(name)
        if (value := constant_value(h.right)) is not None
    }


def by_sympy(statement: Statement, seconds: float) -> str | None:
    def ranges(node: t.Expr, symbols: Any) -> sympy.Expr:
        assert isinstance(node, t.Big)
        index = sympy.Dummy(node.index, integer=True)
        body = to_sympy(node.body, {**symbols, node.index: index}, ranges)
        ends = (
            sympy.oo if end == t.INFINITY else to_sympy(end, symbols, ranges)
            for end in (node.low, node.high)
        )
        return (sympy.Sum if node.kind == "sum" else sympy.Product)(body, (index, *ends)).doit()

    claim, symbols = statement.claim, {}
    for variable in statement.variables:
        bounds = _constant_bounds(statement, variable.name)
        grows = statement.limit is not None and variable.name == statement.limit.variable
        facts = {
            "positive": grows or bounds.get(">", -1) >= 0 or bounds.get(">=", 0) > 0,
            "nonnegative": bounds.get(">=", -1) >= 0,
            "integer": variable.integer,
        }
        symbols[variable.name] = sympy.Symbol(
            variable.name, real=True, **{k: True for k in facts if facts[k]}
        )
    assert isinstance(claim, t.Compare | t.Order)
    left, right = (to_sympy(side, symbols, ranges) for side in (claim.left, claim.right))
    if isinstance(claim, t.Order):
        assert statement.limit and statement.limit.target == t.INFINITY
        ratio = sympy.limit(left / right, symbols[statement.limit.variable], sympy.oo)
        if not ratio.is_number or isinstance(ratio, sympy.AccumBounds) or ratio.has(sympy.Limit):
            return None
        zero, infinite = ratio == 0, bool(ratio.is_infinite)
        truths = {"O": not infinite, "o": zero, "Theta": not (zero or infinite), "Omega": not zero}
        return TRUTHS[truths.get(claim.kind, infinite)]
    relation = sympy.Rel(sympy.simplify(left - right), 0, claim.relation)
    if relation in (sympy.true, sympy.false):
        return TRUTHS[bool(relation)]
    if len(symbols) != 1:
        return None
    (symbol,), x = symbols.values(), sympy.Dummy(real=True)
    domain = sympy.Reals
    for h in statement.hypotheses:
        assert isinstance(h, t.Compare)
        domain &= sympy.Rel(to_sympy(h.left - h.right, {symbol.name: x}), 0, h.relation).as_set()
    bad = sympy.solveset(sympy.Not(relation.subs(symbol, x)), x, domain)
    bad &= sympy.Integers if symbol.is_integer else sympy.Reals
    return None if bad.is_empty is None else TRUTHS[bool(bad.is_empty)]


class Smt:
    """The negated claim, in z3's terms."""

    def __init__(self, statement: Statement) -> None:
        self.integers, self.solver = statement.integers, z3.Solver()
        self.transcendental = False
        self.solver.add(*map(self.term, statement.hypotheses), z3.Not(self.term(statement.claim)))

    def named(self, name: str, *args: z3.ExprRef) -> z3.ExprRef:
        self.transcendental = True
        return z3.Function(name, *[z3.RealSort()] * (len(args) + 1))(*args)

    def term(self, node: t.Node) -> z3.ExprRef:
        match node:
            case t.Num(value):
                return z3.RealVal(value)
            case t.Var(name):
                return z3.ToReal(z3.Int(name)) if name in self.integers else z3.Real(name)
            case t.Const("E"):
                return self.named("exp", z3.RealVal(1))
            case t.Const("pi"):
                return self.named("real.pi")
            case t.Compare(relation, left, right):
                return RELATIONS[relation](self.term(left), self.term(right))
            case t.And(parts) | t.Or(parts):
                return (z3.And if isinstance(node, t.And) else z3.Or)(*map(self.term, parts))
            case t.Op("sqrt", (x,)):
                return self.term(x ** Fraction(1, 2))
            case t.Op("^", (x, y)):
                if (power := constant_value(y)) is None:
                    return self.term(t.op("exp", y * t.op("log", x)))
                root = self.term(x)
                if power.denominator > 1:
                    root = z3.FreshReal("root")
                    self.solver.add(
                        root >= 0, z3.Product([root] * power.denominator) == self.term(x)
                    )
                product = z3.Product([z3.RealVal(1), *[root] * abs(power.numerator)])
                return product if power >= 0 else 1 / product
            case t.Op("log", (x,)):
                log = z3.FreshReal("log")
                self.solver.add(self.named("exp", log) == self.term(x))
                return log
            case t.Op("exp" | "sin" | "cos" as name, (x,)):
                return self.named(name, self.term(x))
            case t.Op(name, args) if name in SMT_FUNCTIONS:
                return SMT_FUNCTIONS[name](*map(self.term, args))
        raise NotImplementedError  # SMT-LIB has no sums, factorials or limits.


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}
SMT_FUNCTIONS: dict[str, Callable[..., Any]] = ARITHMETIC | {
    "abs": lambda x: z3.If(x < 0, -x, x),
    "min": lambda x, y: z3.If(x < y, x, y),
    "max": lambda x, y: z3.If(x < y, y, x),
    "floor": lambda x: z3.ToReal(z3.ToInt(x)),
    "ceil": lambda x: -z3.ToReal(z3.ToInt(-x)),
}
FLOAT_FUNCTIONS: dict[str, Callable[..., Any]] = ARITHMETIC | {
    "^": math.pow,
    "abs": abs,
    "min": min,
    "max": max,
    "factorial": lambda x: math.gamma(x + 1),
    "binomial": lambda n, k: float(math.comb(int(n), int(k))) if k >= 0 else 0.0,
}


def by_z3(statement: Statement, seconds: float) -> str | None:
    smt = Smt(statement)
    answer = str(smt.solver.check())
    return {"unsat": "proved", "sat": None if smt.transcendental else "refuted"}.get(answer)


def by_cvc5(statement: Statement, seconds: float) -> str | None:
    builtin = tuple(f"(declare-fun {name} " for name in ("exp", "sin", "cos", "real.pi"))
    lines = Smt(statement).solver.to_smt2().splitlines()
    script = "\n".join(
        ["(set-logic ALL)", *(line for line in lines if not line.startswith(builtin))]
    )
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer = command.invoke(solver, parser.getSymbolManager()).strip() or answer
    return {"unsat": "proved", "sat": "refuted"}.get(answer)


def in_floats(node: t.Node, point: dict[str, float]) -> Any:
    match node:
        case t.Num(value):
            return float(value)
        case t.Var(name):
            return point[name]
        case t.Const("pi" | "E" as name):
            return getattr(math, name.lower())
        case t.Op(name, args):
            return (FLOAT_FUNCTIONS.get(name) or getattr(math, name))(
                *(in_floats(x, point) for x in args)
            )
        case t.Big(kind, body, index, low, high):
            indices = range(int(in_floats(low, point)), int(in_floats(high, point)) + 1)
            if len(indices) > (LONGEST_SUM if t.Big not in map(type, t.walk(body)) else 100):
                raise OverflowError
            terms = (in_floats(body, point | {index: float(i)}) for i in indices)
            return math.fsum(terms) if kind == "sum" else math.prod(terms)
        case t.Compare(relation, left, right):
            sides = in_floats(left, point), in_floats(right, point)
            if not all(map(math.isfinite, sides)):
                raise OverflowError
            return RELATIONS[relation](*sides)
        case t.And(parts):
            return all(in_floats(part, point) for part in parts)
    raise NotImplementedError


def by_hypothesis(statement: Statement, seconds: float) -> str | None:
    def values(variable: t.Variable) -> strategies.SearchStrategy[float]:
        bounds = _constant_bounds(statement, variable.name)
        low, high = bounds.get(">", bounds.get(">=")), bounds.get("<", bounds.get("<="))
        if variable.integer:
            return strategies.integers(
                None if low is None else math.ceil(low), math.floor(high or 10**7)
            ).map(float)
        ends = (None if end is None else float(end) for end in (low, high))
        return strategies.floats(*ends, allow_nan=False, allow_infinity=False)

    def breaks(point: dict[str, float]) -> bool:
        try:
            inside = all(in_floats(h, point) for h in statement.hypotheses)
            return inside and not in_floats(statement.claim, point)
        except (ArithmeticError, ValueError):
            return False

    points = strategies.fixed_dictionaries(
        {each.name: values(each) for each in statement.variables}
    )
    settings = hypothesis.settings(
        max_examples=EXAMPLES, database=None, derandomize=True, phases=[hypothesis.Phase.generate]
    )
    try:
        hypothesis.find(points, breaks, settings=settings)
    except hypothesis.errors.NoSuchExample:
        return None
    return "refuted"


TOOLS: dict[str, Tool] = {
    "lzproofs": by_lzproofs,
    "SymPy": by_sympy,
    "z3": by_z3,
    "cvc5": by_cvc5,
    "Hypothesis": by_hypothesis,
}


def _answer(tool: Tool, case: dict[str, Any], seconds: float, pipe: Connection) -> None:
    try:
        pipe.send(tool(parse(case["claim"], case["where"]), seconds))
    except Exception:  # The tool cannot express the claim, or gives up.
        pipe.send(None)


def attempt(tool: Tool, case: dict[str, Any], seconds: float) -> tuple[str | None, float]:
    """The tool's verdict, if it gives one in time, and the seconds that it took."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_answer, args=(tool, case, seconds, theirs))
    start = perf_counter()
    process.start()
    answer = ours.recv() if ours.poll(seconds) else None
    elapsed = perf_counter() - start
    process.kill()
    process.join()
    return answer, elapsed


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("claims", nargs="?", type=Path, default=PRACTICE)
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    options = parser.parse_args(arguments)
    lines = options.claims.read_text(encoding="utf-8-sig").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]
    print(f"{len(cases)} claims, {options.seconds:g} s each")
    print(f"{'tool':22}{'right':>7}{'wrong':>7}{'undecided':>11}{'median s':>10}")
    right: dict[str, set[int]] = {}
    for name in options.tools:
        answers, times = zip(
            *(attempt(TOOLS[name], case, options.seconds) for case in cases), strict=True
        )
        right[name] = {i for i, case in enumerate(cases) if answers[i] == TRUTHS[case["truth"]]}
        undecided = answers.count(None)
        wrong = len(cases) - len(right[name]) - undecided
        print(
            f"{name:22}{len(right[name]):7}{wrong:7}{undecided:11}{median(times):10.2f}", flush=True
        )
    if {"SymPy", "z3", "cvc5"} <= right.keys():
        print(f"{'SymPy, z3 or cvc5':22}{len(right['SymPy'] | right['z3'] | right['cvc5']):7}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
