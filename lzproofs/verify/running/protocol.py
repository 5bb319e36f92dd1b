"""What passes between the pool and a worker: pickles, over the worker's standard streams."""

import os
import pickle
import sys
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import cloudpickle

from lzproofs.errors import InputError
from lzproofs.verify.claims import Claim
from lzproofs.verify.files.python import read_python


@dataclass(frozen=True)
class Job:
    claim: Claim
    seconds: float
    thorough: bool = False
    neighbour: str | None = None
    stored: tuple[Path, ...] = ()  # the claim's certificates


class News(Enum):
    """What a worker says; each comes with one value."""

    STARTED = auto()  # the claim is loaded and warm, so its clock starts
    IMPORTING = auto()  # the clock stops
    IMPORTED = auto()  # the seconds that this took
    INTERIM = auto()  # a result that stands if the job is ended
    FINISHED = auto()
    REFUSED = auto()  # the message of an `InputError`
    GONE = auto()


def pack(job: Job) -> bytes:
    """A claim from a file goes by name. One from a notebook, script or test goes by value."""
    claim = job.claim
    source = (claim.file, claim.id) if claim.file else _by_value(claim)
    settings = job.seconds, job.thorough, job.neighbour, job.stored
    return pickle.dumps((sys.path, os.getcwd(), source, *settings))


def unpack(packed: bytes) -> Job:
    sys.path[:], folder, source, *settings = pickle.loads(packed)
    os.chdir(folder)
    if isinstance(source, bytes):
        return Job(pickle.loads(source), *settings)
    file, id = source
    return Job({claim.id: claim for claim in read_python(file, again=False)}[id], *settings)


def _by_value(claim: Claim) -> bytes:
    # Importing the claim's module could run a script again, or fail, as it does for a test.
    name = getattr(claim.checks, "__module__", None) or "lzproofs"
    ours = name.partition(".")[0] in ("lzproofs", *sys.stdlib_module_names)
    home = None if ours else sys.modules.get(name)
    if home:
        cloudpickle.register_pickle_by_value(home)
    try:
        return bytes(cloudpickle.dumps(claim))
    except Exception as error:
        raise InputError(f"{claim.id} uses something that no worker can be sent: {error}") from None
    finally:
        if home:
            cloudpickle.unregister_pickle_by_value(home)
