"""Replaying certificates, with no search. Of `verify`, this loads only the parser and the kernel.

They are replayed in another process, so that one which crashes a library, or never returns from
it, is only invalid.
"""

import gc
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from lzproofs.errors import InputError, unknown_name
from lzproofs.machine import cores

SOLVERS = ("z3", "cvc5")
DEFAULT_SECONDS = 20.0
FILES_A_PROCESS = 20


@dataclass(frozen=True)
class Rechecked:
    """`cause` says why it is not valid. The statement and the verdict are the file's own."""

    id: str
    file: str
    valid: bool = False
    axioms: tuple[str, ...] = ()
    verdict: str = ""
    claim: str = ""
    where: tuple[str, ...] = ()
    cause: str = ""


def recheck(
    *targets: str | os.PathLike[str], solver: str = "z3", timeout: float = DEFAULT_SECONDS
) -> list[Rechecked]:
    """Replay certificates, and those in folders. `timeout` is the CPU time for each."""
    if solver not in SOLVERS:
        raise unknown_name("solver", solver, SOLVERS)
    if not find_spec(solver):
        raise InputError(f"{solver} is not installed; install lzproofs with its extra '{solver}'")
    if not 0 < timeout <= 1e6:
        raise InputError("the timeout must be a positive number of seconds, at most a million")
    files = list(dict.fromkeys(each for target in targets for each in _files(Path(target))))
    if not files:
        raise InputError("name some certificates, or a folder of them")
    count = min(cores(), 1 + len(files) // FILES_A_PROCESS)
    with ThreadPoolExecutor(count) as pool:
        shares = pool.map(lambda k: _in_a_process(files[k::count], solver, timeout), range(count))
        found = {each.file: each for share in shares for each in share}
    return [found[str(each)] for each in files]


def _in_a_process(files: list[Path], solver: str, timeout: float) -> list[Rechecked]:
    found: list[Rechecked] = []
    while pending := [str(each) for each in files[len(found) :]]:
        command = [sys.executable, "-P", "-m", __name__, solver, str(timeout)]
        done = subprocess.run(command, input=json.dumps(pending), capture_output=True, text=True)
        for fields in map(json.loads, done.stdout.splitlines()):
            lists = {name: tuple(fields[name]) for name in ("axioms", "where")}
            found.append(Rechecked(**fields | lists))
        if done.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        if len(found) < len(files):
            late = done.returncode == -signal.SIGPROF
            cause = f"it was not replayed in {timeout:g} s" if late else "replaying it crashed"
            found.append(Rechecked(**_names(files[len(found)]), cause=cause))
    return found


def _files(target: Path) -> list[Path]:
    if not target.exists():
        raise InputError(f"{target} does not exist")
    if not (found := sorted(target.rglob("*.json")) if target.is_dir() else [target]):
        raise InputError(f"{target} holds no certificates")
    return found


def _names(path: Path) -> dict:
    return {"id": unquote(path.stem), "file": str(path)}


def _serve(solver: str, seconds: float) -> None:
    from lzproofs.verify.certificates.format import read, replay_library, replayed
    from lzproofs.verify.kernel.smt import EFFORT, Effort
    from lzproofs.verify.kernel.theorems import Refused

    gc.set_threshold(200_000)  # The kernel keeps most of what it makes, so collecting gains little.
    EFFORT.set(Effort(solver, seconds=seconds, thorough=True))
    for path in map(Path, json.load(sys.stdin)):
        try:
            signal.setitimer(signal.ITIMER_PROF, 0)
            replay_library(document := read(path))
            signal.setitimer(signal.ITIMER_PROF, seconds + 1)  # It ends this process, even in C.
            axioms = tuple(replayed(document, seconds).axioms)
            stated = (document["verdict"], document["claim"], tuple(document["where"]))
            result = Rechecked(unquote(path.stem), str(path), True, axioms, *stated)
        except Refused as error:
            result = Rechecked(**_names(path), cause=str(error))
        print(json.dumps(asdict(result)), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1], float(sys.argv[2]))
