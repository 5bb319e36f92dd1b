"""Rerun every benchmark, or those named, and print the ratios.

    python benchmarks/run.py [NAME ...]

It needs the `benchmarks` extra, a C compiler, GNU time, Linux, and an idle machine.
"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "algorithm1",
    "forecast",
    "agents",
    "solvers",
    "conjectures",
    "soundness",
    "typed_soundness",
    "forgery",
    "commands",
)


def main() -> int:
    failed = False
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n== {name} ==", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        failed |= subprocess.run([sys.executable, script], check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
