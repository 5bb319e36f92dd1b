"""A user's lemmas: rows such as the library's, in a TOML file of their own.

A lemma's proof becomes part of each certificate that uses it. `lzproofs prove` keeps the proofs of
`FILE.toml` in the folder `FILE.proofs`, so that they need only be replayed.
"""

import gzip
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from pathlib import Path
from urllib.parse import quote
from zlib import error as Damaged

from flint import ctx

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.documents import read_document, reading
from lzproofs.files.output import replacing
from lzproofs.verify import library
from lzproofs.verify.claims import as_tuple
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.derivation.export import Writer
from lzproofs.verify.provers.structured.citations import Citable
from lzproofs.verify.provers.structured.knowledge import Run
from lzproofs.verify.provers.structured.lemma_index import RowTrees
from lzproofs.verify.provers.structured.scripts import LineFailed, Script

KEYS = ("title", "where", "claim", "proof")
OWN = "./"  # marks a user's lemma, where a stored proof names one

_files: dict[Path, tuple[str, dict[str, "OwnLemma"]]] = {}
_proved: dict[Theorem, str] = {}


@dataclass(frozen=True, eq=False)
class OwnLemma(Citable):
    fields: dict = field(repr=False)
    file: Path
    earlier: dict[str, "OwnLemma"] = field(repr=False)  # those that its proof may use

    @cached_property
    def row(self) -> dict:
        return {"title": self.name} | self.fields

    @cached_property
    def notation(self) -> Notation:
        return Notation(as_tuple(self.row.get("where", ())))

    @cached_property
    def trees(self) -> RowTrees:
        return RowTrees(self.notation.hypotheses, self.notation.formula(self.row["claim"]), ())

    @property
    def stored_at(self) -> Path:
        return self.file.with_suffix(".proofs") / f"{quote(self.name, safe='')}.json.gz"

    def is_available(self, barred: str) -> bool:
        return True

    def general(self) -> Theorem:
        return self.theorem

    @cached_property
    def theorem(self) -> Theorem:
        return self.replayed or self.proved()

    @cached_property
    def replayed(self) -> Theorem | None:
        """Its stored proof's theorem, if that still replays."""
        with suppress(OSError, EOFError, Damaged, ValueError, KeyError, TypeError, Refused):
            return self._kept(
                self._replay(json.loads(gzip.decompress(self.stored_at.read_bytes())))
            )
        return None

    def _replay(self, proof: dict[str, list]) -> Theorem:
        replay = Replay(proof["terms"], [], inf)
        require(self.formula in replay.trees, "the lemma has changed")
        for entry in proof["steps"]:
            if not isinstance(entry, str):
                replay.take(entry)
            elif entry.startswith(OWN):
                replay.theorems.append(self.earlier[entry.removeprefix(OWN)].theorem)
            else:
                replay.theorems.append(library.derived(entry))
        require(replay.theorems, "the proof is empty")
        theorem = replay.theorems[-1]
        require(theorem.conclusion == self.formula and not theorem.assumptions, "it has changed")
        return theorem

    def proved(self, watched: str = "", remark: Callable[[str], None] | None = None) -> Theorem:
        """By its written proof. Raises `LineFailed`."""
        try:
            script = Script(self.notation, lemmas=self.earlier, watched=watched, remark=remark)
            with ctx.workprec(BITS):
                return self._kept(script.lemma(Run(inf), self.claim, self.row.get("proof", "")))
        except (LineFailed, InputError) as cause:
            raise LineFailed(f"in the lemma {self.name}, {cause}") from None

    def _kept(self, theorem: Theorem) -> Theorem:
        _proved[theorem], vars(self)["theorem"] = OWN + self.name, theorem
        return theorem

    def store(self) -> None:
        usable = {OWN + name for name in self.earlier}
        writer = Writer(library.CITED | {x: name for x, name in _proved.items() if name in usable})
        writer.theorem(self.theorem)
        writer.value(self.formula)
        text = json.dumps(writer.tables, separators=(",", ":"))
        with replacing(self.stored_at) as draft:
            draft.write_bytes(gzip.compress(text.encode(), mtime=0))


def read_lemmas(paths: Iterable[Path], within: tuple[Path, ...] = ()) -> dict[str, OwnLemma]:
    """The lemmas of these files and of those that they include, each after those it may use."""
    found: dict[str, OwnLemma] = {}
    for path in paths:
        for name, lemma in _read(path.resolve(), within).items():
            if found.setdefault(name, lemma).file != lemma.file:
                raise InputError(f"both {found[name].file} and {path} have a lemma {name}")
    return found


def _read(path: Path, within: tuple[Path, ...]) -> dict[str, OwnLemma]:
    if path in within:
        raise InputError(f"{path} includes itself")
    document = read_document(path)
    with reading(path):
        included = (path.parent / each for each in _texts(document.pop("include", []), "include"))
        shared = _texts(document.pop("where", []), "where")
    found = read_lemmas(included, (*within, path))
    version = repr((shared, document, [*map(id, found.values())]))
    if _files.get(path, ("",))[0] != version:
        with reading(path):
            for name, row in document.items():
                if name in found:
                    raise InputError(f"{found[name].file} already has a lemma {name}")
                fields = _checked(name, row)
                fields["where"] = [*shared, *fields.get("where", ())]
                found[name] = OwnLemma("own", name, fields, path, dict(found))
        _files[path] = version, found
    return _files[path][1]


def _checked(name: str, row: object) -> dict:
    if not (isinstance(row, dict) and isinstance(row.get("claim"), str)):
        raise InputError(f"{name} must be a table, [{name}], with a claim in quotes")
    for key in row.keys() - {*KEYS}:
        raise unknown_name(f"key of {name}", key, KEYS)
    if not isinstance(row.get("proof", ""), str):
        raise InputError(f"the proof of {name} must be one text in triple quotes")
    return row | {"where": _texts(row.get("where", []), f"the where of {name}")}


def _texts(value: object, what: str) -> list[str]:
    texts: list = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) for each in texts):
        raise InputError(f"{what} must be a text in quotes, or a list of them")
    return texts
