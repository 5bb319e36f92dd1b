"""MDP files: a table of transitions, or an `.npz` file with the arrays P and R."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.documents import MAX_TEXT_BYTES, read_arrays, reading
from lzproofs.files.sheets import read_sheets
from lzproofs.files.tables import MissingColumnsError, open_table
from lzproofs.mdp.model import MDP
from lzproofs.mdp.transitions import assemble

COLUMNS = ("state", "action", "next_state", "probability", "reward")
# Other tools' models: their suffixes, and a line that only they have.
OTHER_FORMATS = {
    "a Storm model": ((".drn",), r"@type:|@nr_states|// Exported by storm"),
    "a PRISM model": ((".prism", ".nm", ".pm", ".sm"), r"endmodule\b|(po)?mdp\s*$|[cd]tmc\s*$"),
    "a model in Cassandra's format": (
        (".pomdp", ".mdp"),
        r"discount\s*:|values\s*:\s*(reward|cost)",
    ),
    "a PRISM or Storm model in explicit form": ((".tra", ".lab", ".sta", ".trew"), r"#DECLARATION"),
}


def read_mdp(path: str | PathLike[str], case: str | None = None) -> MDP:
    """`case` says whether to "ignore" differences in how a label is spelt, or to "keep" them."""
    path = Path(path)
    with reading(path):
        if path.suffix.lower() == ".npz":
            return mdp_from_npz(read_arrays(path))
        return _read_table(path, case)


def mdp_from_npz(arrays: Mapping[str, np.ndarray]) -> MDP:
    if sorted(name.upper() for name in arrays) != ["P", "R"]:
        raise InputError(
            "an MDP needs just the arrays P[action, state, next] and R[state, action]; "
            f"found {', '.join(arrays) or 'none'}"
        )
    return MDP.from_arrays(**{name.upper(): array for name, array in arrays.items()})


def _read_table(path: Path, case: str | None) -> MDP:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
    sheets = read_sheets(path)
    try:
        table = open_table(path, COLUMNS, sheets)
    except MissingColumnsError as error:
        needed = f"a table with the columns {', '.join(COLUMNS)}"
        if kind := _other_format(path, sheets[0].open().read(2**16)):
            raise InputError(f"{path} is {kind}, which is not read; give {needed}") from None
        raise InputError(f"{error}. An MDP is {needed}") from None
    return MDP(**assemble(table.rows(), "line", table.numbers, case))


def _other_format(path: Path, start: str) -> str | None:
    formats = OTHER_FORMATS.items()
    by_suffix = [kind for kind, (suffixes, _) in formats if path.suffix.lower() in suffixes]
    by_text = [kind for kind, (_, line) in formats if re.search(rf"(?m)^[ \t]*({line})", start)]
    return next(iter(by_text + by_suffix), None)
