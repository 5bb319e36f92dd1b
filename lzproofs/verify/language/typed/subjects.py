"""The tables of forms, axioms and lemmas, which are data and are kept by subject.

A subject is a folder in `verify/subjects/`, or the folder `subject/` of another package.
"""

import tomllib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[3]


def folders() -> list[Path]:
    return [*sorted(PACKAGE.glob("verify/subjects/[a-z]*/")), *sorted(PACKAGE.glob("*/subject/"))]


@cache
def rows(kind: str) -> dict[str, dict]:
    """The rows of each subject's `KIND.toml` and `KIND/*.toml`, each with its `folder`."""
    found: dict[str, dict] = {}
    for folder in folders():
        for path in (*folder.glob(f"{kind}.toml"), *sorted(folder.glob(f"{kind}/*.toml"))):
            for name, row in tomllib.loads(path.read_text(encoding="utf-8")).items():
                assert name not in found, f"{name} has two rows"
                found[name] = row | {"folder": folder}
    return found
