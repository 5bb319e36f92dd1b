"""The worker process: it checks one claim after another, and never outlives its parent."""

import ctypes
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from lzproofs.errors import InputError
from lzproofs.files.output import steady_standard_streams
from lzproofs.machine import count_whole_process, cpu_time, excuse
from lzproofs.verify.methods.base import Budget, broken, describe_error
from lzproofs.verify.running.imports import imports_within
from lzproofs.verify.running.protocol import News, unpack

PR_SET_PDEATHSIG = 1


def serve() -> None:
    if sys.platform == "linux":  # the kernel ends us even inside a call that holds the GIL
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    count_whole_process()
    orders, replies = _take_standard_streams()
    jobs: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(orders, jobs), daemon=True).start()

    def say(news: News, value: Any = None) -> None:
        replies.write(pickle.dumps((news, value)))
        replies.flush()

    @contextmanager
    def off_the_clock() -> Iterator[None]:
        say(News.IMPORTING)
        since = cpu_time()
        try:
            yield
        finally:
            excuse(seconds := cpu_time() - since)
            say(News.IMPORTED, seconds)

    while True:
        packed = jobs.get()
        try:
            job = unpack(packed)
            if job.claim.warm_up:
                job.claim.warm_up()
            say(News.STARTED)
            started = cpu_time()
            deadline = started + job.seconds
            budget = Budget(deadline, job.thorough, lambda result: say(News.INTERIM, result))
            budget = replace(budget, stored=job.stored)
            with imports_within(off_the_clock):
                result = job.claim.run(budget, job.neighbour)
            say(News.FINISHED, replace(result, seconds=cpu_time() - started))
        except InputError as error:
            say(News.REFUSED, str(error))
        except BaseException as error:  # a claim may even call sys.exit
            say(News.FINISHED, broken(describe_error(error)))


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves. What a claim prints goes to standard error."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    steady_standard_streams()
    sys.stdout = sys.stderr
    return orders, replies


def _listen(orders: BinaryIO, jobs: SimpleQueue[bytes]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            jobs.put(pickle.load(orders))
    os._exit(0)  # the parent has gone


if __name__ == "__main__":
    serve()
