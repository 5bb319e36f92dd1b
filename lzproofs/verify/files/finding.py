"""From what the user names (ids, files, folders or claims) to a list of claims."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.documents import read_text, reading
from lzproofs.verify.claims import Claim
from lzproofs.verify.files.python import catalogue_files, read_python
from lzproofs.verify.files.recognising import HOW_TO_MARK, SUFFIXES, holds_claims
from lzproofs.verify.files.records import read_records

Target: TypeAlias = "Claim | str | os.PathLike[str] | Iterable[Target]"


def catalogue() -> list[Claim]:
    """The bundled claims of the thesis and the lecture."""
    return _distinct(
        (str(file), claim) for file in catalogue_files() for claim in read_python(file)
    )


def load_claims(*targets: Target) -> list[Claim]:
    """The claims in these files and folders, and the catalogue's with these ids."""
    seen: set[Path] = set()
    return _distinct(pair for target in targets for pair in _find(target, seen))


def with_dependencies(claims: list[Claim]) -> list[Claim]:
    """Add what the claims rest on, and its repairs, from the catalogue."""
    chosen = {claim.id: claim for claim in claims}
    known = {claim.id: claim for claim in catalogue()} | chosen
    pending = list(claims)
    while pending:
        claim = pending.pop()
        repairs = [other.id for other in known.values() if other.repairs == claim.id]
        for id in (*claim.depends, *repairs):
            if id not in known:
                raise unknown_name(f"dependency of {claim.id}", id, known)
            if id not in chosen:
                chosen[id] = known[id]
                pending.append(known[id])
    return list(chosen.values())


def read_claims(path: Path) -> list[Claim]:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is not a claim file; those end in {', '.join(SUFFIXES)}")
    if path.suffix.lower() == ".tex":
        from lzproofs.verify.papers.paper import Paper

        return list(Paper(path).claims)
    return read_python(path) if path.suffix.lower() == ".py" else read_records(path)


def _find(target: Target, seen: set[Path]) -> Iterator[tuple[str, Claim]]:
    """Each claim, with where it was found."""
    if isinstance(target, Claim):
        yield "the arguments", target
    elif not isinstance(target, str | os.PathLike):
        if not isinstance(target, Iterable):
            raise InputError(f"expected a claim, an id, a file or a folder, not {target!r}")
        for each in target:
            yield from _find(each, seen)
    elif os.path.exists(target):
        path = Path(target)
        files = claim_files_in(path) if path.is_dir() else [path]
        fresh = [file for file in files if file.resolve() not in seen]
        seen.update(file.resolve() for file in fresh)
        found = [(str(file), claim) for file in fresh for claim in read_claims(file)]
        if not found and fresh == files:
            advice = HOW_TO_MARK * (path.suffix.lower() == ".tex")
            raise InputError(f"{path} holds no claims{advice}")
        yield from found
    elif isinstance(target, os.PathLike) or os.sep in target or target.lower().endswith(SUFFIXES):
        raise InputError(f"cannot read {target}: no such file or folder")
    else:
        yield "the catalogue", _from_catalogue(target.strip())


def _from_catalogue(id: str) -> Claim:
    """Files that seem to define `id` are read first, which saves importing the others."""
    defines = re.compile(rf'claim\(\s*"{re.escape(id)}"', re.I)
    for file in sorted(catalogue_files(), key=lambda file: not defines.search(read_text(file))):
        for claim in read_python(file):
            if claim.id.casefold() == id.casefold():
                return claim
    raise unknown_name("claim or file", id, (claim.id for claim in catalogue()))


def claim_files_in(folder: Path) -> list[Path]:
    with reading(folder):
        paths = sorted(folder.iterdir())
    found = []
    for path in paths:
        with reading(path):
            if path.is_file() and holds_claims(path):
                found.append(path)
            elif path.is_dir() and not path.is_symlink() and not path.name.startswith(("_", ".")):
                found += [] if (path / "pyvenv.cfg").exists() else claim_files_in(path)
    return found


def _distinct(found: Iterable[tuple[str, Claim]]) -> list[Claim]:
    """Drop a claim that was named or imported twice; refuse two that share an id."""
    kept: dict[str, tuple[str, Claim]] = {}
    for place, claim in found:
        first_place, first = kept.setdefault(claim.id, (place, claim))
        imported = first.file != claim.file and _origin(first) == _origin(claim)
        if first.checks is not claim.checks and not imported:
            places = place if place == first_place else f"{first_place} and {place}"
            raise InputError(f"two claims have the id {claim.id!r}, in {places}")
    return [claim for _, claim in kept.values()]


def _origin(claim: Claim) -> object:
    code = getattr(claim.checks, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else claim.checks
