"""Claims in parallel, each under a limit on its CPU time that really ends it.

A signal can be swallowed and a thread cannot be stopped, so each claim runs in a process that can
be killed. Workers are fresh interpreters: forking is unsafe beside threads, and `multiprocessing`
would run the caller's script again.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import psutil

from lzproofs.errors import InputError
from lzproofs.machine import cores, shared_free_memory
from lzproofs.verify.methods.base import broken
from lzproofs.verify.result import Result, Verdict
from lzproofs.verify.running.allowance import Allowance
from lzproofs.verify.running.protocol import Job, News, pack

WARM_UP_SECONDS = 300
TICK_SECONDS = 0.1
MEMORY_SHARE = 0.8  # of what is free, for all workers together
# Idle threads of these libraries spin, which would be charged to the claim.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

Inbox = SimpleQueue[tuple["Worker", News, Any]]


class Worker:
    def __init__(self, inbox: Inbox) -> None:
        self.inbox = inbox
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "lzproofs.verify.running.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C reaches only the parent, which then ends its workers
        )
        self.job: Job | None = None
        self.started = False
        self.allowance: Allowance
        self.interim: Result | None = None
        threading.Thread(target=self._listen, daemon=True).start()

    def begin(self, job: Job, packed: bytes) -> None:
        self.job, self.started, self.interim = job, False, None
        self.allowance = Allowance(self.process.pid, WARM_UP_SECONDS)
        assert self.process.stdin
        with suppress(OSError):  # if it has died, the listener says so
            pickle.dump(packed, self.process.stdin)
            self.process.stdin.flush()

    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(psutil.Process(self.process.pid).memory_info().rss)
        return 0

    def end(self) -> None:
        if self.process.returncode is None and hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)  # with whatever it started
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as replies, suppress(Exception):
            while True:
                news, value = pickle.load(replies)
                self.inbox.put((self, news, value))
        self.inbox.put((self, News.GONE, None))


# Idle workers, by the process and thread that started them, since Linux ends them with it.
_warm: dict[tuple[int, int], list[Worker]] = {}


def _idle_workers() -> list[Worker]:
    return _warm.setdefault((os.getpid(), threading.get_ident()), [])


@atexit.register
def _end_idle_workers() -> None:
    while _idle_workers():
        _idle_workers().pop().end()


def run_jobs(
    jobs: Sequence[Job],
    workers: int,
    *,
    keep_warm: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> list[Result]:
    """The result of each job.

    `keep_warm` saves the workers for the next call. It is only for jobs that run no code of the
    caller's, which might be edited in between.
    """
    batch = _Batch(jobs, workers, _idle_workers() if keep_warm else [])
    try:
        while len(batch.results) < len(jobs):
            batch.hand_out()
            batch.hear()
            batch.enforce_limits()
            if progress:
                progress(len(batch.results), len(jobs))
    finally:
        for worker in [*batch.busy, *([] if keep_warm else batch.idle)]:
            worker.end()
    return [batch.results[index] for index in range(len(jobs))]


class _Batch:
    def __init__(self, jobs: Sequence[Job], size: int, idle: list[Worker]) -> None:
        self.jobs, self.size, self.idle = jobs, size, idle
        self.packed = [pack(job) for job in jobs]
        self.waiting: dict[object, deque[int]] = {}  # by file, since a file's claims share work
        for index, job in enumerate(jobs):
            self.waiting.setdefault(job.claim.file, deque()).append(index)
        self.busy: dict[Worker, int] = {}
        self.results: dict[int, Result] = {}
        self.inbox: Inbox = SimpleQueue()
        self.memory_limit = 0.0
        self.cores = cores()
        self.next_tick = monotonic() + TICK_SECONDS

    def hand_out(self) -> None:
        while self.waiting and len(self.busy) < self.size:
            worker = self.idle.pop() if self.idle else Worker(self.inbox)
            if worker.job and worker.process.poll() is not None:
                worker.end()
                continue
            worker.inbox = self.inbox
            self.busy[worker] = index = self._next_for(worker)
            worker.begin(self.jobs[index], self.packed[index])

    def hear(self) -> None:
        """Take in all news, waiting a tick for the first."""
        with suppress(Empty):
            self._take(*self.inbox.get(timeout=TICK_SECONDS))
            for _ in range(self.inbox.qsize()):
                self._take(*self.inbox.get_nowait())

    def enforce_limits(self) -> None:
        if monotonic() > self.next_tick:
            self.next_tick = monotonic() + TICK_SECONDS
            for worker in list(self.busy):
                self._limit_time(worker)
            if self.busy:
                self._limit_memory()

    def _limit_time(self, worker: Worker) -> None:
        cause = worker.allowance.overrun(len(self.busy) / self.cores)
        if cause and worker.started:
            found = worker.interim or Result(Verdict.UNKNOWN)
            reason = "; ".join(filter(None, [found.reason, cause]))
            self._stop(worker, replace(found, reason=reason))
        elif cause:
            self._stop(worker, broken(f"warming up took more than {WARM_UP_SECONDS} s"))

    def _limit_memory(self) -> None:
        used = {worker: worker.memory() for worker in self.busy}
        total = sum(used.values())
        self.memory_limit = self.memory_limit or MEMORY_SHARE * (shared_free_memory() + total)
        if total > self.memory_limit:
            largest = max(used, key=used.__getitem__)
            self._crash(largest, f"it ran out of memory at {used[largest] / 1e9:.1f} GB")

    def _next_for(self, worker: Worker) -> int:
        """From the worker's last file if it can be; else from a file that no one is working on."""
        taken = {self.jobs[index].claim.file for index in self.busy.values()}
        last = worker.job and worker.job.claim.file
        file = min(self.waiting, key=lambda file: (file != last, file in taken))
        index = self.waiting[file].popleft()
        if not self.waiting[file]:
            del self.waiting[file]
        return index

    def _take(self, worker: Worker, news: News, value: Any) -> None:
        if worker not in self.busy:
            return
        job = self.jobs[self.busy[worker]]
        if news is News.STARTED:
            worker.started, worker.allowance = True, Allowance(worker.process.pid, job.seconds)
        elif news is News.IMPORTING:
            worker.allowance.importing = True
        elif news is News.IMPORTED:
            worker.allowance.importing = False
            worker.allowance.imports += value
        elif news is News.INTERIM:
            worker.interim = value
        elif news is News.FINISHED:
            self._finish(worker, value)
            self.idle.append(worker)
        elif news is News.REFUSED:
            raise InputError(
                f"{job.claim.file}, {job.claim.id}: {value}" if job.claim.file else value
            )
        else:
            worker.end()
            self._crash(worker, f"its process crashed, with status {worker.process.returncode}")

    def _crash(self, worker: Worker, cause: str) -> None:
        """A failure that was already confirmed still stands; a pass does not."""
        found = worker.interim or Result(Verdict.UNKNOWN)
        lost = replace(broken(cause), reading=found.reading)
        self._stop(worker, found if found.verdict.fails else lost)

    def _stop(self, worker: Worker, result: Result) -> None:
        worker.end()
        self._finish(worker, result)

    def _finish(self, worker: Worker, result: Result) -> None:
        seconds = max(result.seconds, worker.allowance.used) if worker.started else 0.0
        self.results[self.busy.pop(worker)] = replace(result, seconds=seconds)
