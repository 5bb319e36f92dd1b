"""MDP files: a CSV table of transitions, or an `.npz` file with the arrays P and R."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.documents import MAX_TEXT_BYTES, read_arrays, reading
from lzproofs.files.tables import open_table
from lzproofs.mdp.model import MDP
from lzproofs.mdp.transitions import assemble

COLUMNS = ("state", "action", "next_state", "probability", "reward")


def read_mdp(path: str | PathLike[str], case: str | None = None) -> MDP:
    """`case` says whether to "ignore" differences in how a label is spelt, or to "keep" them."""
    path = Path(path)
    with reading(path):
        if path.suffix.lower() == ".npz":
            return mdp_from_npz(read_arrays(path))
        return _read_csv(path, case)


def mdp_from_npz(arrays: Mapping[str, np.ndarray]) -> MDP:
    if sorted(name.upper() for name in arrays) != ["P", "R"]:
        raise InputError(
            "an MDP needs just the arrays P[action, state, next] and R[state, action]; "
            f"found {', '.join(arrays) or 'none'}"
        )
    return MDP.from_arrays(**{name.upper(): array for name, array in arrays.items()})


def _read_csv(path: Path, case: str | None) -> MDP:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
    table = open_table(path, COLUMNS)
    return MDP(**assemble(table.rows(), "line", table.numbers, case))
