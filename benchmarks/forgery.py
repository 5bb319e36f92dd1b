"""Offer the kernel forged certificates, and plant faults in the search.

python benchmarks/forgery.py [--forgeries 10000] [--pairs N] [--seed 1]
"""

import argparse
import json
import sys
from collections import Counter
from itertools import islice
from math import ceil
from random import Random

from fuzzing import bugs, forgeries

from lzproofs.verify.formula import decide

SECONDS = 1.0  # for a claim, with a fault planted


def forge(pairs: list[forgeries.Pair], count: int, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    bases = [base for pair in pairs for base in forgeries.bases(pair)]
    for base in bases:
        stream = forgeries.forgeries(base, Random(seed))
        for forged, cause in islice(stream, ceil(count / len(bases))):
            counts["accepted" if cause is None else cause.rpartition(": ")[2]] += 1
            if cause is None:
                print("ACCEPTED", json.dumps(forged))
    return counts


def plant(pairs: list[forgeries.Pair]) -> Counter[str]:
    """With a fault in the provers the false claims are tried, and else the true ones."""
    counts: Counter[str] = Counter()
    for pair in pairs:
        trials = [(bugs.in_provers(name), pair.false, {"proved"}) for name in bugs.IN_PROVERS]
        failing = {"refuted", "ill-posed"}
        trials += [(bugs.in_refuters(name), pair.true, failing) for name in bugs.IN_REFUTERS]
        for fault, text, wrong in trials:
            with fault:
                result = decide(forgeries.statement_of(text), SECONDS, repair=False)
            if result.verdict in wrong:
                print("ACCEPTED", result.verdict, text)
            caught = "stopped by the kernel" if result.uncertified else "no wrong proposal"
            counts["accepted" if result.verdict in wrong else caught] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forgeries", type=int, default=10_000)
    parser.add_argument("--pairs", type=int, help="how many of the pairs of claims to use")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    pairs = forgeries.pairs()[: arguments.pairs]
    found = {"forgeries": forge(pairs, arguments.forgeries, arguments.seed), "faults": plant(pairs)}
    for title, counts in found.items():
        print(f"{title}: {counts.total():,}, of which {counts['accepted']} accepted")
        print("".join(f"{count:8,}  {cause}\n" for cause, count in counts.most_common()))
    return int(any(counts["accepted"] for counts in found.values()))


if __name__ == "__main__":
    sys.exit(main())
