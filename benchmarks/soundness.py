"""Look for a false claim that is proved, or a true one that is refuted.

    python benchmarks/soundness.py [--tries 10000] [--seed 0] [--workers 2] [--seconds 0.1]

A try is a random claim, a claim that is true by construction, or a mutation of one. Its truth is
judged by an oracle that shares no code with lzproofs: Python's own parser, and mpmath.
The provers and the refuters each run alone and are checked against the oracle and each other. The
whole pipeline runs on a share of the tries, and cvc5 rechecks z3's queries.
"""

import argparse
import ast
import multiprocessing
import operator
import re
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

import cvc5
import mpmath

from lzproofs.verify.formula import decide
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.wellposed import IllPosed, open_obligation
from lzproofs.verify.language import parse
from lzproofs.verify.provers import prove
from lzproofs.verify.refuters import Search

DIGITS = 80, 400  # the oracle must say the same with each
PIPELINE_SHARE = 5  # the whole pipeline runs on one try in this many
SAMPLES = 24
CVC5_MILLISECONDS = 60

DOMAINS = {  # a declaration, and values from it
    "real": "0 1 -1 2 -3 1/2 -1/3 1/1000 -1/100 7/5 20 -25",
    "real > 0": "1 2 1/2 1/3 3 1/1000 1/50 9/10 11/10 30 1000",
    "real >= 0": "0 1 2 1/2 3 1/1000 1/50 9/10 11/10 30 1000",
    "real >= 1": "1 2 3/2 3 101/100 10 50 1000",
    "real in (0, 1)": "1/2 1/3 3/4 1/1000 999/1000 1/10 49/100 9/10",
    "real in [0, 1]": "0 1 1/2 1/3 3/4 1/1000 999/1000 9/10",
    "real in [-1, 2]": "-1 0 1 2 1/2 -1/2 3/2 1/100 -99/100",
    "int >= 1": "1 2 3 4 5 8 13 30",
    "int >= 0": "0 1 2 3 4 7 12 25",
}

# True for all P, Q > 0, all U, V in (0, 1), all real R and S, and all integers N >= 1.
THEOREMS = """
log(P) <= P - 1; log(P) >= 1 - 1/P; exp(R) >= 1 + R; log(1 + P) >= 2*P/(2 + P)
log(1 + P) <= P/sqrt(1 + P); 2*sqrt(P*Q) <= P + Q; sqrt(P + Q) <= sqrt(P) + sqrt(Q)
2*R*S <= R^2 + S^2; (R + S)^2 <= 2*R^2 + 2*S^2; abs(R + S) <= abs(R) + abs(S); P + 1/P >= 2
exp(R) + exp(-R) <= 2*exp(R^2/2); exp(-P) <= 1 - P + P^2/2; (1 + 1/P)^P <= E; log(P) <= P/E
U*log(U/V) + (1 - U)*log((1 - U)/(1 - V)) >= 2*(U - V)^2; U*(1 - U) <= 1/4; U <= 2*log(1 + U)
exp(U) <= 1 + U + U^2; (1 - U)^N <= exp(-U*N); (1 + P)^N >= 1 + N*P; -U*log(U) <= 1/E
min(P, Q) <= 2*P*Q/(P + Q); max(R, S) <= log(exp(R) + exp(S)); floor(R) <= R; ceil(R) < R + 1
floor(R) + floor(S) <= floor(R + S); sin(P) <= P; cos(R) >= 1 - R^2/2; atan(P) <= P
P^U <= 1 + U*(P - 1); P^U*Q^(1 - U) <= U*P + (1 - U)*Q; sqrt(P + 1) - sqrt(P) <= 1/(2*sqrt(P))
sum(1/i, i, 1, N) <= 1 + log(N); sum(1/i, i, 1, N) >= log(N + 1); sum(i, i, 1, N) == N*(N + 1)/2
sum(1/sqrt(i), i, 1, N) <= 2*sqrt(N) - 1; sum(1/i^2, i, 1, N) <= 2 - 1/N; 2^N >= N + 1
sum(U^i, i, 0, N) <= 1/(1 - U); prod(1 + 1/i, i, 1, N) == N + 1; factorial(N) >= (N/E)^N
sum(1/(i*(i + 1)), i, 1, N) == 1 - 1/(N + 1); binomial(2*N, N) <= 4^N; factorial(N) <= N^N
sum(binomial(N, i)*U^i*(1 - U)^(N - i), i, 0, N) == 1; prod(1 - U/i, i, 1, N) <= 1 - U
"""
FILLINGS = {
    "P": ["x", "x", "x^2", "2*x", "x + y", "1/x", "sqrt(x)", "exp(r)", "n", "x/y", "p"],
    "Q": ["y", "y", "1", "x", "3*y", "1 + r^2", "n"],
    "U": ["p", "p", "1 - p", "p^2", "x/(1 + x)", "exp(-x)", "1/(n + 1)"],
    "V": ["q", "q", "1/2", "1 - p"],
    "R": ["r", "r", "r/2", "x - 1", "log(x)", "r - s", "n/2"],
    "S": ["s", "s", "1", "-r", "y"],
    "N": ["n", "n", "n", "n + 1", "2*n"],
}
TYPES = {"x": "real > 0", "y": "real > 0", "r": "real", "s": "real", "n": "int >= 1"}
TYPES |= {"p": "real in (0, 1)", "q": "real in (0, 1)"}
RELATION = re.compile(r" (<=|>=|==|<|>) ")
OPERATORS: dict[Any, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


@dataclass(frozen=True)
class Case:
    claim: str
    types: dict[str, str] = field(default_factory=dict)
    condition: str = ""  # a further hypothesis, or a limit
    truth: bool | None = None  # if it is known by construction

    @property
    def where(self) -> list[str]:
        declared = [f"{name}: {kind}" for name, kind in self.types.items()]
        return declared + [self.condition] * bool(self.condition)


def theorem(random: Random) -> Case:
    text = random.choice(re.split(r"; |\n", THEOREMS.strip()))
    chosen = {slot: f"({random.choice(options)})" for slot, options in FILLINGS.items()}
    text = re.sub(r"\b[PQUVRSN]\b", lambda slot: chosen[slot[0]], text)
    types = {name: kind for name, kind in TYPES.items() if re.search(rf"\b{name}\b", text)}
    return Case(text, types, truth=True)


def mutation(random: Random) -> Case:
    case = replace(theorem(random), truth=None)
    left, relation, right = RELATION.split(case.claim)
    small = random.choice(["0.1", "0.001", "0.000001", "1e-17"])
    match random.randrange(6):
        case 0:
            relation = random.choice(["<", ">", "<=", ">=", "=="])
        case 1:
            right = f"({right})*(1 {random.choice('+-')} {small})"
        case 2:
            right = f"{right} {random.choice('+-')} {small}"
        case 3 if case.types:
            wider = {random.choice(list(case.types)): random.choice(list(DOMAINS)[:7])}
            if "n" not in wider:
                return replace(case, types=case.types | wider)
            return replace(case, types=case.types | {"n": "int >= 0"})
        case 4 if numbers := list(re.finditer(r"\b\d\b", right)):
            number = random.choice(numbers)
            right = f"{right[: number.start()]}{random.randint(1, 4)}{right[number.end() :]}"
        case _:
            relation = relation[0] if relation != "==" else "<"
    return replace(case, claim=f"{left} {relation} {right}")


def expression(random: Random, names: list[str], depth: int) -> str:
    if depth == 0 or random.random() < 0.15:
        return random.choice([*names, *names, *names, "1", "2", "3", "0.5"])
    forms = ["({} + {})", "({} - {})", "({}*{})"] * 3 + ["({}/{})", "min({}, {})", "max({}, {})"]
    forms += ["({})^2", "({})^3", "sqrt({})", "log({})", "exp({})", "abs({})", "floor({})"]
    forms += ["log(1 + ({})^2)", "sqrt(abs({}))", "({}/(1 + ({})^2))", "(({})^({}))", "sin({})"]
    return random.choice(forms).format(*(expression(random, names, depth - 1) for _ in range(2)))


def random_claim(random: Random) -> Case:
    names = ["x", "y"][: random.randint(1, 2)]
    types = {name: random.choice(list(DOMAINS)) for name in names}
    left, right, low, high = (expression(random, names, depth) for depth in (2, 2, 1, 1))
    condition = f"{low} {random.choice(['<=', '<'])} {high}" * (random.random() < 0.3)
    if random.random() < 0.15:
        left = f"sum({expression(random, ['i', *names], 2)}, i, {random.randint(0, 2)}, n)"
        types["n"] = "int >= 0"
    relation = random.choice(["<=", "<=", "<", ">="])
    return Case(f"{left} {relation} {right} + {random.choice('0013')}", types, condition)


def growth(random: Random) -> Case:
    """Both sides are of the exact order T^a log(T)^b log(log(T))^c, so the powers decide."""

    def side() -> tuple[tuple[Fraction, ...], str]:
        a, b, c = (Fraction(random.choice((-1, 0, 0, 1, 1, 2)), 2) for _ in range(3))
        core = f"T^({a})*log(T)^({b})*log(log(T))^({c})"
        if random.random() < 0.15:
            return (a + 1, b, c), f"sum({core.replace('T', 'i')}, i, 3, T)"
        disguises = ["{}", "3*{0} + {0}/log(T)", "{}*(1 + 1/T)^T", "{}*T*log(1 + 2/T)"]
        disguises += ["{}*floor(T/3)/T", "{}*(sqrt(T + 1) - sqrt(T))*sqrt(T)", "max({0}, {0}/T)"]
        return (a, b, c), random.choice(disguises).format(core)

    (f, left), (g, right) = side(), side()
    kind, truth = random.choice([("O", f <= g), ("o", f < g), ("Theta", f == g), ("Omega", f >= g)])
    return Case(f"{left} = {kind}({right})", condition="T -> oo", truth=truth)


class Unclear(Exception):
    """Too close to a tie, a jump or an overflow for the oracle to judge."""


def _clear(x: Any, *jumps: Any) -> Any:
    if abs(x) > 1e300 or any(0 < abs(x - jump) < 1e-50 for jump in jumps):
        raise Unclear
    return x


def _evaluate(node: ast.expr, point: dict[str, Any], source: str) -> Any:
    """Raises `ArithmeticError` where the expression is undefined."""
    value = partial(_evaluate, point=point, source=source)
    match node:
        case ast.Constant():
            return mpmath.mpf(source[node.col_offset : node.end_col_offset])
        case ast.Name(name):
            return point.get(name, +mpmath.e)
        case ast.UnaryOp(_, operand):
            return -value(operand)
        case ast.BinOp(left, operation, right):
            x, y = value(left), value(right)
            if isinstance(operation, ast.Div | ast.Pow):
                _clear(y, 0, mpmath.nint(y) if _clear(x, 0) < 0 else 0)
            if isinstance(operation, ast.Pow) and x == 0 and y < 0:
                raise ZeroDivisionError
            result = OPERATORS[type(operation)](x, y)
        case ast.Call(ast.Name("sum" | "prod" as kind), [body, ast.Name(index), low, high]):
            indices = range(int(value(low)), int(value(high)) + 1)
            terms = [value(body, point=point | {index: mpmath.mpf(i)}) for i in indices]
            result = mpmath.fsum(terms) if kind == "sum" else mpmath.fprod(terms)
        case ast.Call(ast.Name(name), arguments):
            x, *rest = map(value, arguments)
            if name in ("floor", "ceil", "log", "sqrt"):
                _clear(x, mpmath.nint(x) if name in ("floor", "ceil") else 0)
            if name == "log" and x == 0:
                raise ZeroDivisionError
            if name in ("floor", "ceil", "sin", "cos", "exp") and abs(x) > 1e15:
                raise Unclear
            result = ({"min": min, "max": max, "abs": abs}.get(name) or getattr(mpmath, name))(
                x, *rest
            )
    if isinstance(result, mpmath.mpc):
        raise ArithmeticError
    if 0 < abs(result) < 1e-25:  # It may be lost when it is added to something.
        raise Unclear
    return _clear(result)


def _holds(comparison: str, point: dict[str, Any]) -> bool:
    left, relation, right = RELATION.split(comparison.replace("^", "**"))
    x, y = (_evaluate(ast.parse(side, mode="eval").body, point, side) for side in (left, right))
    if 0 < abs(x - y) <= 1e-50 * (abs(x) + abs(y)) or (x == y and abs(x) > 1e25):
        raise Unclear
    return {"<": x < y, "<=": x <= y, "==": x == y, ">=": x >= y, ">": x > y}[relation]


def oracle(case: Case, point: dict[str, str]) -> str:
    """`true`, `false`, `undefined`, `outside` or `unclear`, at one point."""
    coarse, fine = (_judge(case, point, digits) for digits in DIGITS)
    return fine if coarse == fine else "unclear"


def _judge(case: Case, point: dict[str, str], digits: int) -> str:
    try:
        exact = {name: Fraction(text) for name, text in point.items()}
        if any(max(abs(x.numerator), x.denominator) > 10**12 for x in exact.values()):
            return "unclear"
        if exact.get("n", 0) > 2000:
            return "unclear"
        with mpmath.workdps(digits):
            values = {name: mpmath.mpf(x.numerator) / x.denominator for name, x in exact.items()}
            if case.condition and not _holds(case.condition, values):
                return "outside"
            return "true" if _holds(case.claim, values) else "false"
    except (Unclear, ValueError, OverflowError):
        return "unclear"
    except ArithmeticError:
        return "undefined"


def cvc5_answer(query: str) -> str:
    """cvc5's own limit is on the wall clock, so it runs in a process that ends by CPU time."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=lambda: theirs.send(_ask_cvc5(query)))
    process.start()
    process.join()
    return ours.recv() if ours.poll() else "unknown"


def _ask_cvc5(query: str) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    signal.setitimer(signal.ITIMER_PROF, CVC5_MILLISECONDS / 1000)
    parser = cvc5.InputParser(solver)
    script = query if "set-logic" in query else f"(set-logic ALL)\n{query}"
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
    answer = ""
    try:
        while not (command := parser.nextCommand()).isNull():
            answer += command.invoke(solver, parser.getSymbolManager())
    except RuntimeError:
        return "unread"
    return next((word for word in ("unsat", "sat", "unknown") if answer.startswith(word)), "unread")


def faults(case: Case, random: Random, seconds: float, counts: Counter[str]) -> Iterator[str]:
    statement = parse(case.claim, case.where)
    seen = Counter(
        oracle(
            case, {name: random.choice(DOMAINS[kind].split()) for name, kind in case.types.items()}
        )
        for _ in range(SAMPLES * (statement.limit is None))
    )

    def judged(by: str, verdict: str, point: dict[str, str] | None = None) -> Iterator[str]:
        counts[f"{by}: {verdict}"] += 1
        if verdict == "proved" and (case.truth is False or seen["false"] or seen["undefined"]):
            yield f"{by} proved a claim that is false or undefined"
        if verdict in ("refuted", "ill-posed") and case.truth:
            yield f"{by} found a true claim {verdict}"
        if verdict == "ill-posed" and point is None and (seen["true"] or seen["false"]):
            yield f"{by} found no point that meets the hypotheses, but there is one"
        expected = {"refuted": "false", "ill-posed": "undefined"}.get(verdict)
        if expected and point and not statement.limit:
            found = oracle(case, point)
            counts["points confirmed by the oracle"] += found == expected
            if found not in (expected, "unclear"):
                yield f"{by} said {verdict} at {point}, where the oracle says {found}"

    if statement.limit or random.randrange(PIPELINE_SHARE) == 0:
        result = decide(statement, seconds * (50 if statement.limit else 3), repair=False)
        yield from judged("pipeline", result.verdict, result.counterexample)
    if statement.limit:
        return
    search = Search(statement)
    if finding := search.run(seconds / 5, rounds=1):
        point = {name: str(x) for name, x in finding.point.items()}
        yield from judged("refuters", "ill-posed" if finding.undefined else "refuted", point)
    if seen["undefined"] or (finding and finding.undefined):
        return  # The provers assume that a claim is defined.
    if not (proof := prove(statement, seconds=seconds / 2).proof):
        return
    for query in proof.queries[:3]:
        counts[f"cvc5: {(answer := cvc5_answer(query))}"] += 1
        if answer == "sat":
            yield f"cvc5 contradicts z3 on\n{query}"
    if finding or seen["false"]:
        try:
            if open_obligation(search, Clock(5)):
                return
        except IllPosed:
            return
    yield from judged("provers", "proved")
    if finding:
        yield f"the provers proved what the refuters refuted at {finding.point}"


def one_try(number: int, seed: int, seconds: float) -> tuple[Counter[str], list[str]]:
    random = Random(f"{seed}/{number}")
    (make,) = random.choices([theorem, mutation, random_claim, growth], [4, 9, 6, 1])
    case, counts = make(random), Counter({f"tries: {make.__name__}": 1})
    try:
        found = list(faults(case, random, seconds, counts))
    except Exception as error:  # A crash is a fault too, and must not hide the other tries.
        found = [f"crashed with {error!r}"]
    return counts, [f"try {number}: {case.claim} where {case.where}: {fault}" for fault in found]


def fuzz(
    tries: int, seed: int = 0, seconds: float = 0.1, workers: int = 1
) -> tuple[Counter[str], list[str]]:
    """What was seen, and every fault."""
    task = partial(one_try, seed=seed, seconds=seconds)
    if workers == 1:
        outcomes = list(map(task, range(tries)))
    else:
        with ProcessPoolExecutor(workers) as pool:
            outcomes = list(pool.map(task, range(tries), chunksize=20))
    counts = sum((counts for counts, _ in outcomes), Counter[str]())
    return counts, [fault for _, found in outcomes for fault in found]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tries", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=0.1, help="roughly the most for one try")
    options = parser.parse_args(arguments)
    counts, found = fuzz(options.tries, options.seed, options.seconds, options.workers)
    for name, count in sorted(counts.items()):
        print(f"{name:36}{count:>8,}")
    print(*found, f"{len(found)} faults in {options.tries:,} tries", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
