"""Algorithm 1 against the plain C version in `lz_baseline.c`, in time and in memory.

Each side runs in a process of its own. Start-up is left out: ours is measured after a first call
has loaded the compiled loop, and the baseline's own clock starts after it has read its tables.

Given a number of steps, as in `python benchmarks/algorithm1.py 1e8`, it times single runs alone.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

import lzproofs
from lzproofs.cli.display import print_table

ENVIRONMENTS = ["random:order=2,seed=1", "rps", "random:actions=4,responses=4,seed=1"]
BONUSES = {"theory": None, "small": 0.1}


def peak_bytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))


def _warm_up(name: str, options: dict) -> None:
    """Load or compile all that a run needs, by starting it and stopping it."""

    def stop(done: float, total: float) -> None:
        raise KeyboardInterrupt

    lzproofs.run(name, steps=10)
    with contextlib.suppress(KeyboardInterrupt):
        lzproofs.run(name, progress=stop, **options)


def _measure(name: str, options: dict) -> dict:
    world = lzproofs.load_environment(name)
    _warm_up(name, options)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, cpu, wall = psutil.Process().memory_info().rss, time.process_time(), time.perf_counter()
    result = lzproofs.run(world, **options)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = peak_bytes(os.getpid()) - before
    return {"cpu": cpu, "wall": wall, "bytes": peak, "settings": result.settings}


def ours(name: str, **options: object) -> dict:
    # Compiled in another process, since the compiler's freed heap would hide the run's memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(_warm_up, name, options).result()
        return pool.submit(_measure, name, options).result()


def baseline(name: str, steps: int, settings: dict, seed: int = 0) -> dict:
    world = lzproofs.load_environment(name)
    shape = _, actions, responses = world.transition.shape
    rewards = np.broadcast_to(world.reward.reshape(*shape[:2], -1), shape)
    tables = " ".join(map(repr, np.concatenate([world.transition, rewards]).ravel().tolist()))
    with tempfile.TemporaryDirectory() as folder:
        program, source = f"{folder}/lz_baseline", Path(__file__).with_name("lz_baseline.c")
        flags = ["-O3", "-march=native", f"-DA={actions}", f"-DX={responses}"]
        subprocess.run(["cc", *flags, source, "-o", program, "-lm"], check=True)
        numbers = [world.order, steps, settings["horizon"], settings["bonus"], seed]
        command = ["/usr/bin/time", "-f", "%M", program, *map(str, numbers)]
        done = subprocess.run(command, input=tables, capture_output=True, text=True, check=True)
    seconds = json.loads(done.stdout.splitlines()[-1])["seconds"]
    return {"cpu": seconds, "bytes": int(done.stderr) * 1024}


def one_run(steps: int) -> None:
    rows = []
    for name in ENVIRONMENTS:
        for label, bonus in BONUSES.items():
            we = ours(name, steps=steps, bonus=bonus)
            c = baseline(name, steps, we["settings"])
            times = [f"{side['cpu'] / steps * 1e9:.1f}" for side in (we, c)]
            sizes = [f"{side['bytes'] / 1e6:.0f}" for side in (we, c)]
            ratios = f"{c['cpu'] / we['cpu']:.2f}×", f"{we['bytes'] / c['bytes']:.2f}"
            rows.append([name, label, *times, ratios[0], *sizes, ratios[1]])
    print(f"\nOne run of {steps:,} steps")
    headers = ["ns a step", "C's", "speed-up", "MB", "C's MB", "share of C's memory"]
    print_table(["environment", "bonus", *headers], rows, numeric=headers)


def eight_seeds(steps: int) -> None:
    rows = []
    for name in ENVIRONMENTS:
        for label, bonus in BONUSES.items():
            one, two = (ours(name, steps=steps, bonus=bonus, seeds=8, workers=n) for n in (1, 2))
            c = sum(baseline(name, steps, one["settings"], seed)["cpu"] for seed in range(8))
            times = [f"{seconds / steps / 8 * 1e9:.1f}" for seconds in (one["cpu"], c)]
            ratios = [f"{c / one['cpu']:.2f}×", f"{one['wall'] / two['wall']:.2f}×"]
            rows.append([name, label, *times, *ratios])
    print(f"\n8 seeds of {steps:,} steps")
    headers = ["ns a step", "C's", "speed-up on one core", "two cores over one"]
    print_table(["environment", "bonus", *headers], rows, numeric=headers)


def ten_times_longer(steps: int) -> None:
    short, long = (ours("rps", steps=count) for count in (steps, 10 * steps))
    growth = long["cpu"] / short["cpu"] / 10
    print(f"\nrps, {10 * steps:,} steps: {long['cpu']:.1f} s and {long['bytes'] / 1e9:.2f} GB;")
    print(f"a step costs {growth:.2f}× what it does in a run of {steps:,}")


def main() -> None:
    one_run(10**8)
    eight_seeds(3 * 10**7)
    ten_times_longer(10**8)


if __name__ == "__main__":
    if steps := sys.argv[1:]:
        one_run(int(float(steps[0])))
    else:
        main()
