"""The lemmas that a proof may cite by name: the kernel's axioms, and those derived from them.

A derived lemma is a row in `lemmas/`, written as an axiom is. Its proof is in `certificates/`, and
the kernel replays that before the lemma is first used. The proofs that are missing are made by
`python -m lzproofs.verify.provers.lemmas`.
"""

import json
from functools import cache
from math import inf
from pathlib import Path

from lzproofs.verify.kernel import axioms, logic
from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.smt import EFFORT, Effort
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import RESTS_ON, Theorem, require
from lzproofs.verify.language import tree as t

FOLDER = Path(__file__).parent
Function = tuple[str, t.Expr]
"""A parameter and a body."""


def table() -> dict[str, dict]:
    return axioms.rows(FOLDER / "lemmas")


def statement(name: str) -> t.Formula:
    """What a lemma says. Its proof is not replayed."""
    return axioms.read((table().get(name) or axioms.table()[name])["claim"])


def lemma(name: str, **values: t.Operand | Function) -> Theorem:
    """An instance of a lemma. It assumes that the terms given for its variables are defined."""
    terms = tuple((k, t.expression(v)) for k, v in values.items() if not isinstance(v, tuple))
    functions = tuple(Lambda(k, v[:1], v[1]) for k, v in values.items() if isinstance(v, tuple))
    if name in table():
        return logic.instance(derived(name), terms, functions)
    marked = tuple((f"?{variable}", term) for variable, term in terms)
    return logic.instance(axioms.axiom(name, functions), marked, ())


def certificate_of(name: str) -> Path:
    return FOLDER / "certificates" / f"{name}.json"


@cache
def derived(name: str) -> Theorem:
    require(certificate_of(name).exists(), f"{name} has no proof yet")
    proof = json.loads(certificate_of(name).read_text(encoding="utf-8"))
    replay = proved(name, statement(name), proof)
    CITED[replay.theorems[-1]], RESTS_ON["derived", name] = name, behind(proof, replay)
    return replay.theorems[-1]


def behind(proof: dict[str, list], replay: Replay) -> set[str]:
    """The axioms that a replayed proof rests on."""
    cited = (RESTS_ON["derived", each] for each in proof["steps"] if isinstance(each, str))
    return set(replay.axioms).union(*cited)


def proved(name: str, stated: t.Formula, proof: dict[str, list]) -> Replay:
    """The replayed proof, if it proves the formula. An entry that is a name cites a lemma."""
    token = EFFORT.set(Effort(EFFORT.get().solver, thorough=EFFORT.get().thorough))
    try:
        replay = Replay(proof["terms"], [], inf)
        for entry in proof["steps"]:
            if isinstance(entry, str):
                replay.theorems.append(derived(entry))
            else:
                replay.take(entry)
    finally:
        EFFORT.reset(token)
    theorem = replay.theorems[-1]
    require(theorem.conclusion == stated and not theorem.assumptions, f"{name} has changed")
    return replay


CITED: dict[Theorem, str] = {}
"""The derived lemmas that have been replayed."""


def term_of(big: t.Big) -> Function:
    return big.index, big.body
