"""The steps that take an axiom or a lemma from the subjects' tables.

A lemma's proof is a compressed file of two lines of JSON. The first names the statement by its
digest, and lists the axioms and lemmas behind the second, the proof itself. The file is
written only once the kernel has accepted the proof, so a search believes its first line. `recheck`
believes nothing, and replays the proof.
"""

import gzip
import json
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from lzproofs.verify import library
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.terms import implies
from lzproofs.verify.kernel.theorems import RESTS_ON, Sequent, require, step
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.language.typed.subjects import rows


@step
def postulate(name: str) -> Sequent:
    """An axiom of some subject."""
    return [], stated("axioms", name)[1]


@step
def cite(name: str) -> Sequent:
    """A lemma of some subject."""
    formula = stated("lemmas", name)[1]
    require(header(name).get("statement") == digest(formula), f"{name} has no proof as it stands")
    if EFFORT.get().thorough:
        RESTS_ON["cite", name] = replayed(name)
    else:
        RESTS_ON["cite", name] = header(name)["axioms"]
    return [], formula


def replayed(name: str) -> set[str]:
    """The axioms that a lemma's proof rests on. Raises `Refused` if it does not replay."""
    proof = json.loads(gzip.decompress(proof_of(name).read_bytes()).splitlines()[1])
    return library.behind(proof, library.proved(name, stated("lemmas", name)[1], proof))


@cache
def stated(kind: str, name: str) -> tuple[Notation, Formula]:
    require(name in rows(kind), f"the {kind} have no row {name}")
    notation = Notation(rows(kind)[name].get("where", ()))
    return notation, implies(notation.hypotheses, notation.formula(rows(kind)[name]["claim"]))


def digest(formula: Formula) -> str:
    return sha256(to_text(formula).encode()).hexdigest()[:16]


def proof_of(name: str) -> Path:
    return rows("lemmas")[name]["folder"] / "proofs" / f"{name}.json.gz"


@cache
def header(name: str) -> dict[str, Any]:
    if name not in rows("lemmas") or not proof_of(name).exists():
        return {}
    with gzip.open(proof_of(name)) as file:
        return json.loads(file.readline())
