"""Forecasts against real runs, their limits far out, and their cost.

    python benchmarks/forecast.py [cost limits accuracy built-ins] [--keep FOLDER] [--draw SEED]

`cost` needs an idle machine, and about two minutes. The real runs of `accuracy` and `built-ins`
take some ten minutes each; with `--keep`, they are stored in a folder and made only once.
"""

import argparse
import hashlib
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import lzproofs
from lzproofs.cli.display import print_table
from lzproofs.environments import BUILT_IN
from lzproofs.mdp import discounted_values, evaluate
from lzproofs.theory import bounds
from lzproofs.theory.phrases import max_phrases

MEASURES = ("phrases", "U", "regret")
TOLERANCES = {None: 0.005, 1: 0.03, 0.1: 0.03}  # by bonus
LEAST_SEEDS, MOST_SEEDS = 3, 12


def drawn(count: int, seed: int) -> list[lzproofs.Environment]:
    """Half have a floor, a quarter have none, and a quarter have responses that never come."""
    random, worlds = np.random.default_rng(seed), []
    while (number := len(worlds)) < count:
        order, (actions, responses) = number % 4, random.integers(2, 5, 2).tolist()
        shape = (actions * responses) ** order, actions
        rows = random.dirichlet(np.ones(responses), shape)
        kind = ("floor", "no floor", "floor", "zeros")[(number + number // 4) % 4]
        if kind == "floor":
            rows = 0.05 + rows * (1 - 0.05 * responses)
        if kind == "zeros":
            rows = np.where(rows < 0.15, 0, rows)
        name = f"{number + 1}: order {order}, {actions} × {responses}, {kind}"
        rows /= rows.sum(2, keepdims=True)
        world = lzproofs.Environment(order, rows, random.random(shape), name=name)
        if np.ptp(world.solution.gain) < 1e-8:  # or else regret has no meaning
            worlds.append(world)
    return worlds


def real_run(world, steps: int, bonus: float | None, seed: int, keep: Path) -> list[float]:
    key = hashlib.sha256(repr((world.fingerprint, steps, bonus, seed)).encode()).hexdigest()
    if not (path := keep / f"{key[:20]}.json").exists():
        last = lzproofs.run(world, steps=steps, bonus=bonus, seed=seed, checkpoints=[])[0].last
        path.write_text(json.dumps([getattr(last, name) for name in MEASURES]))
    return json.loads(path.read_text())


def compare(worlds: list, steps: int, bonus: float | None, keep: Path, seeds: range) -> None:
    """Runs are added until their mean's standard error is a quarter of the tolerance."""
    rows, misses, errors, tolerance = [], [], [], TOLERANCES[bonus]
    for world in worlds:
        for count in seeds:
            # The forecast checks itself on the first seeds, so these are others.
            runs = np.array([real_run(world, steps, bonus, 10**6 + n, keep) for n in range(count)])
            noise = (runs / runs.mean(0)).std(0, ddof=min(1, count - 1)).max() / math.sqrt(count)
            if noise <= tolerance / 4:
                break
        try:
            found = lzproofs.forecast(world, steps=steps, bonus=bonus)
        except lzproofs.InputError as refusal:
            print(refusal)
            continue
        misses.append(np.array([getattr(found, name) for name in MEASURES]) / runs.mean(0) - 1)
        errors.append([found.error[name] for name in MEASURES])
        cells = [f"{a:+.2%} ({b:.2%})" for a, b in zip(misses[-1], errors[-1], strict=True)]
        rows.append([world.name, *cells, count, f"{noise:.2%}" * (count > 1)])
    print(f"\n{steps:,} steps, bonus {bonus or 'of the theory'}: the miss (and the stated error)")
    headers = [*MEASURES, "runs", "their noise"]
    print_table(["environment", *headers], rows, numeric=headers)
    sizes = np.abs(misses)
    worst = ", ".join(
        f"{name} {size:.2%}" for name, size in zip(MEASURES, sizes.max(0), strict=True)
    )
    print(
        f"within {tolerance:.1%} in all three: {(sizes.max(1) <= tolerance).sum()} of {len(worlds)}"
    )
    print(f"worst: {worst}; the stated error covers {(sizes <= errors).sum()} of {sizes.size}")
    sys.stdout.flush()


def accuracy(options: argparse.Namespace) -> None:
    for bonus in TOLERANCES:
        seeds = range(LEAST_SEEDS, MOST_SEEDS + 1)
        compare(drawn(30, options.draw), 3 * 10**7, bonus, options.keep, seeds)


def built_ins(options: argparse.Namespace) -> None:
    compare(list(map(lzproofs.load_environment, BUILT_IN)), 10**9, None, options.keep, range(1, 2))


def limiting_entropy(world: lzproofs.Environment, horizon: float) -> float:
    """The entropy rate of the play that is optimal for the discount, where that is unique."""
    policy = discounted_values(world.mdp, horizon).policy
    chances = world.transition
    surprise = -(chances * np.log(np.where(chances > 0, chances, 1))).sum(2)
    return evaluate(lzproofs.MDP.from_rows(world._successors(), chances, surprise), policy).gain[0]


def share_of_bounds(world: lzproofs.Environment, found) -> float:
    """The largest ratio of a forecast's side of a proved inequality to the other side."""
    steps, actions, responses = found.steps, len(world.actions), len(world.responses)
    horizon, scale, delta = (found.settings[name] for name in ("horizon", "span", "delta"))
    light = bounds.light_count(steps, horizon, scale, delta)
    # The bounds are homogeneous in steps and phrases, whose product would overflow.
    per_step, u = found.phrases / steps, found.U / steps
    regret_terms = bounds.mean_regret_terms(
        steps=min(steps, 10**150), phrases=per_step * min(steps, 10**150), order=world.order,
        actions=actions, horizon=horizon, span=world.span, scale=scale, delta=delta,
    )  # fmt: skip
    shares = [
        found.phrases / max_phrases(steps, actions * responses),
        u / (2 * math.sqrt(2 * per_step)),
        u / sum(bounds.mean_u_terms(1, per_step, actions, light).values()),
        found.regret / steps / (sum(regret_terms.values()) / min(steps, 10**150)),
    ]
    if world.floor > 0:
        halving = bounds.floor_halving(world.floor, responses)
        shares.append(found.U / bounds.mean_u_with_floor(found.phrases, halving))
        shares.append(
            bounds.least_mean_u(steps, halving, actions * responses, world.order) / found.U
        )
        shares += [
            pairs / bounds.mean_pairs_at_level(found.phrases, halving, level)
            for level, pairs in found.f.items()
            if level >= 2
        ]
    return max(shares)


def limits(_: argparse.Namespace) -> None:
    """At a fixed H, since the limiting play depends on it."""
    rows, powers, horizon = [], (10, 30, 100, 300), 4
    for name in ("rps", "random:order=2", "random:actions=3,responses=4,floor=0", "deterministic"):
        world = lzproofs.load_environment(name)
        curve = lzproofs.forecast_curve(world, steps=[10**p for p in powers], horizon=horizon)
        rates = [f"{each.phrases / each.steps * math.log(each.steps):.4f}" for each in curve]
        share = max(share_of_bounds(world, each) for each in curve)
        rows.append([name, *rates, f"{limiting_entropy(world, horizon):.4f}", f"{share:.3f}"])
    print(f"\nphrases·ln T/T with H = {horizon}")
    headers = [*(f"1e{power}" for power in powers), "entropy rate", "most of any bound"]
    print_table(["environment", *headers], rows, numeric=headers)


def command(*arguments: str) -> tuple[float, float]:
    """The CPU seconds and peak gigabytes of a command, start-up included."""
    timed = ["/usr/bin/time", "-f", "%U %S %M", sys.executable, "-m", "lzproofs", *arguments]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kilobytes * 1024 / 1e9


def cpu_seconds(function, *arguments, **options) -> float:
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def forecast_cost(name: str, steps: str) -> tuple[float, float]:
    """The CPU seconds of the whole call, and of the real runs within it."""
    from unittest.mock import patch

    from lzproofs.forecasting import forecasts

    spent = []

    def timed(*arguments, **options):
        start, runs = time.process_time(), lzproofs.run(*arguments, **options)
        spent.append(time.process_time() - start)
        return runs

    with patch.object(forecasts, "run", timed):
        return cpu_seconds(lzproofs.forecast, name, steps=steps), sum(spent)


def cost(options: argparse.Namespace) -> None:
    from algorithm1 import baseline

    lzproofs.forecast("rps", steps="1e6")  # these two compile, or load what is compiled
    lzproofs.run("rps", steps="1e7")
    run = cpu_seconds(lzproofs.run, "rps", steps="1e8"), command("run", "rps", "--steps", "1e8")[0]
    # Ten times a run of 10^8 steps is less than a run of 10^9, whose tree misses the cache more.
    steps = 10**9 if options.whole else 10**8
    settings = lzproofs.forecast("rps", steps=steps, rough=True).settings
    c = baseline("rps", steps, settings)["cpu"] * 10**9 / steps
    large = "random:order=3,actions=4,responses=4"
    goals = [
        ("rps", "1e100", f"a run of 1e8 steps: {run[0]:.2f} s, or {run[1]:.2f} s as a command"),
        ("rps", "1e9", f"1/50 of C's run: {'' if options.whole else 'over '}{c / 50:.2f} s"),
        (large, "1e9", "60 s and 2 GB"),
        (large, "1e100", "60 s and 2 GB"),
    ]
    rows = []
    for name, length, goal in goals:
        seconds, gigabytes = command("forecast", name, "--steps", length)
        call = (
            [f"{part:.2f}" for part in forecast_cost(name, length)] if name == "rps" else ["", ""]
        )
        rows.append([name, length, *call, f"{seconds:.2f}", f"{gigabytes:.2f}", goal])
    headers = ["the call", "its real runs", "the command", "GB"]
    print("\nCPU seconds")
    print_table(["environment", "steps", *headers, "goal"], rows, numeric=headers)


def main() -> None:
    parts = {"cost": cost, "limits": limits, "accuracy": accuracy, "built-ins": built_ins}
    with tempfile.TemporaryDirectory() as scratch:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("parts", nargs="*", default=parts, metavar="PART")
        parser.add_argument("--keep", type=Path, default=Path(scratch))
        parser.add_argument("--draw", type=int, default=2027, help="the seed of the environments")
        parser.add_argument("--whole", action="store_true", help="run C for all 1e9 steps (12 GB)")
        options = parser.parse_args()
        options.keep.mkdir(parents=True, exist_ok=True)
        for name in options.parts:
            parts[name](options)


if __name__ == "__main__":
    main()
