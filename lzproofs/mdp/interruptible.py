"""Long calls to HiGHS and FLINT, which ignore Ctrl-C, made in a child process that it can end."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from lzproofs.errors import InputError

CHILD = """
import pickle, sys
function, arguments, options = pickle.load(sys.stdin.buffer)
pickle.dump(function(*arguments, **options), sys.stdout.buffer)
"""


def interruptibly(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The result of the call. The function, its arguments and its result must pickle."""
    call = pickle.dumps((function, arguments, options))
    command = [sys.executable, "-P", "-c", CHILD]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run(command, input=call, env=env, capture_output=True, check=False)
    if child.returncode:
        said = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"the solver's process failed: {said or 'it may have run out of memory'}")
    return pickle.loads(child.stdout)
