"""Look for a wrong verdict on a typed claim, or a fault in the steps that such verdicts rest on.

    python benchmarks/typed_soundness.py [--verdicts 2000] [--points 5000] [--steps 3000] [--seed 0]

There are three kinds of try, and one oracle, which shares no code with lzproofs.

    verdicts   the whole pipeline, on a textbook fact, the same with one slip, or a random claim
    points     the parser and the steps that compute, on a random term at a few points
    steps      the steps that expand and unfold, whose conclusions are tested in a model
"""

import argparse
import re
import sys
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

from fuzzing.trials import computing, steps, verdicts
from fuzzing.typed.claims import GENERATORS, Case
from fuzzing.typed.terms import ARRAYS, CALCULUS, CHANCE, MDPS, NESTS, SUMS, Grammar

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time

TRIES = {"verdicts": 2000, "points": 5000, "steps": 3000}
SUBJECTS = {  # the rules of random terms, each as often as it is listed
    "points": [(SUMS,), *[(ARRAYS,), (MDPS, ARRAYS), (CHANCE,)] * 2, (CALCULUS,)],
    "steps": [*[(SUMS,), (NESTS,)] * 4, (ARRAYS,), (MDPS,), (CHANCE,), (CHANCE,), (CALCULUS,)],
}
CONSTRUCT = re.compile(
    r"\b\w\w+(?=[(\[])|\bE\[|for some|<~| \| |\b(?:random|filtration|function)\b"
)


def one_try(job: tuple[str, int], seed: int, seconds: float, kinds: Sequence[str]) -> tuple:
    (trial, number), start = job, cpu_time()
    random, counts = Random(f"{seed}/{trial}/{number}"), Counter({f"tries: {trial}": 1})
    if trial == "verdicts":
        (kind,) = random.choices(kinds, [GENERATORS[each][1] for each in kinds])
        case, counts[f"tries: verdicts, {kind}"] = GENERATORS[kind][0](random), 1
    else:
        case = computing.probe(
            Grammar(random, *random.choice(SUBJECTS[trial])), random.randint(2, 3)
        )
    found: list[str] = []
    try:
        found += _faults(trial, case, random, counts, seconds)
        counts.update(
            {f"uses {x.strip()}" for x in CONSTRUCT.findall(str([case.claim, case.where]))}
        )
    except InputError:
        counts[f"{trial}: bad input"] += 1
    except Exception:  # A crash is a fault too, and must not hide the other tries.
        found.append(f"crashed with {traceback.format_exc(-3)}")
    counts[f"milliseconds of CPU: {trial}"] += round(1000 * (cpu_time() - start))
    return counts, [f"{trial} {number}: {case.claim} where {case.where}: {x}" for x in found[:1]]


def _faults(
    trial: str, case: Case, random: Random, counts: Counter, seconds: float
) -> Iterator[str]:
    if trial == "verdicts":
        return verdicts.faults(case, random, counts, seconds)
    return {"points": computing, "steps": steps}[trial].faults(case, random, counts)


def fuzz(
    tries: dict[str, int],
    seed: int = 0,
    seconds: float = 0.6,
    workers: int = 1,
    kinds: Sequence[str] = tuple(GENERATORS),
) -> tuple[Counter[str], list[str]]:
    """What was seen, and every fault."""
    jobs = [(trial, number) for trial, count in tries.items() for number in range(count)]
    task = partial(one_try, seed=seed, seconds=seconds, kinds=kinds)
    if workers == 1:
        outcomes = list(map(task, jobs))
    else:
        with ProcessPoolExecutor(workers) as pool:
            outcomes = list(pool.map(task, jobs, chunksize=20))
    counts = Counter[str]()
    for each, _ in outcomes:
        counts.update(each)
    return counts, [fault for _, found in outcomes for fault in found]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for trial, count in TRIES.items():
        parser.add_argument(f"--{trial}", type=int, default=count)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=0.6, help="the most for one verdict")
    parser.add_argument("--kinds", nargs="+", choices=GENERATORS, default=list(GENERATORS))
    options = parser.parse_args(arguments)
    tries = {trial: getattr(options, trial) for trial in TRIES}
    counts, found = fuzz(tries, options.seed, options.seconds, options.workers, options.kinds)
    used = sorted(name for name in counts if name.startswith("uses "))
    for name in sorted(counts.keys() - used):
        print(f"{name:44}{counts[name]:>10,}")
    print("constructs:", ", ".join(f"{name[5:]} {counts[name]}" for name in used))
    print(*found, f"{len(found)} faults in {sum(tries.values()):,} tries", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
