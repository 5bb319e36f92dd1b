"""Look for a false claim that is proved, or a true one that is refuted.

    python benchmarks/soundness.py [--tries 10000] [--seed 0] [--workers 2] [--kinds KIND ...]

A try is a random claim, a claim that is true by construction, or a mutation of one. Its truth is
judged by an oracle in mpmath: at sample points, and for a limit by the trend of its values.
The provers and the refuters each run alone and are checked against the oracle and each other. The
whole pipeline runs on a share of the tries, and cvc5 rechecks z3's queries.
"""

import argparse
import multiprocessing
import signal
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

import cvc5
from fuzzing.claims import DOMAINS, GENERATORS, Case
from fuzzing.oracle import oracle

from lzproofs.verify.formula import decide
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.wellposed import IllPosed, open_obligation
from lzproofs.verify.language import parse
from lzproofs.verify.provers import prove
from lzproofs.verify.refuters import PointSearch

PIPELINE_SHARE = 5  # the whole pipeline runs on one try in this many
SAMPLES, LIMIT_SAMPLES = 24, 5
KINDS = tuple(make.__name__ for make in GENERATORS)
CVC5_MILLISECONDS = 60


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
    points = [
        {name: random.choice(DOMAINS[kind].split()) for name, kind in case.types.items()}
        for _ in range(LIMIT_SAMPLES if statement.limit else SAMPLES)
    ]
    # The powers of log log T in a limit of known truth move too slowly to show a trend.
    by_values = not statement.limit or case.truth is None
    distinct = {tuple(point.items()) for point in points if by_values}
    seen = Counter(oracle(case, dict(point)) for point in distinct)

    def judged(by: str, verdict: str, point: dict[str, str] | None = None) -> Iterator[str]:
        counts[f"{by}: {verdict}"] += 1
        if verdict == "proved" and (case.truth is False or seen["false"] or seen["undefined"]):
            yield f"{by} proved a claim that is false or undefined"
        if verdict in ("refuted", "ill-posed") and case.truth:
            yield f"{by} found a true claim {verdict}"
        if verdict == "ill-posed" and point is None and (seen["true"] or seen["false"]):
            yield f"{by} found no point that meets the hypotheses, but there is one"
        expected = {"refuted": "false", "ill-posed": "undefined"}.get(verdict)
        if statement.limit and by_values and verdict == "proved":
            counts["limits confirmed by the oracle"] += bool(seen["true"])
        if expected and point is not None and by_values:
            found = oracle(case, {name: point[name] for name in case.types})
            counts[f"{'limits' if statement.limit else 'points'} confirmed by the oracle"] += (
                found == expected
            )
            if found not in (expected, "unclear"):
                yield f"{by} said {verdict} at {point}, where the oracle says {found}"

    if statement.limit or random.randrange(PIPELINE_SHARE) == 0:
        result = decide(statement, seconds * (20 if statement.limit else 3), repair=False)
        yield from judged("pipeline", result.verdict, result.counterexample)
    if statement.limit:
        return
    search = PointSearch(statement)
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


def one_try(
    number: int, seed: int, seconds: float, kinds: Sequence[str]
) -> tuple[Counter[str], list[str]]:
    random = Random(f"{seed}/{number}")
    weights = {make: weight for make, weight in GENERATORS.items() if make.__name__ in kinds}
    (make,) = random.choices(list(weights), list(weights.values()))
    case, counts = make(random), Counter({f"tries: {make.__name__}": 1})
    try:
        found = list(faults(case, random, seconds, counts))
    except Exception as error:  # A crash is a fault too, and must not hide the other tries.
        found = [f"crashed with {error!r}"]
    return counts, [f"try {number}: {case.claim} where {case.where}: {fault}" for fault in found]


def fuzz(
    tries: int, seed: int = 0, seconds: float = 0.1, workers: int = 1, kinds: Sequence[str] = KINDS
) -> tuple[Counter[str], list[str]]:
    """What was seen, and every fault."""
    task = partial(one_try, seed=seed, seconds=seconds, kinds=kinds)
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
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args(arguments)
    counts, found = fuzz(
        options.tries, options.seed, options.seconds, options.workers, options.kinds
    )
    for name, count in sorted(counts.items()):
        print(f"{name:36}{count:>8,}")
    print(*found, f"{len(found)} faults in {options.tries:,} tries", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
