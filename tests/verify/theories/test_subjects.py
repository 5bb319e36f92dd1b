"""The subjects' tables: each lemma's proof replays, and rests on nothing that rests on it."""

import gzip
import json
from graphlib import TopologicalSorter

import pytest

from lzproofs.verify.kernel import axioms
from lzproofs.verify.kernel.smt import EFFORT, Effort
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language.typed.subjects import folders, rows
from lzproofs.verify.provers.structured import lemma_index
from lzproofs.verify.theories import citing


@pytest.mark.parametrize("name", rows("lemmas"))
def test_a_proof_replays_to_its_lemma(name):
    assert citing.header(name)["statement"] == citing.digest(citing.stated("lemmas", name)[1])
    assert citing.replayed(name) == set(citing.header(name)["axioms"])


def test_no_lemma_rests_on_itself():
    def cited(name):
        steps = json.loads(gzip.decompress(citing.proof_of(name).read_bytes()).splitlines()[1])[
            "steps"
        ]
        return {each[1] for each in steps if each[0] == "cite"}

    graph = {name: cited(name) for name in rows("lemmas")}
    assert graph == {name: set(citing.header(name)["lemmas"]) for name in graph}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_no_proof_is_left_over():
    stored = {each for folder in folders() for each in folder.glob("proofs/*")}
    assert stored == set(map(citing.proof_of, rows("lemmas")))


def test_the_index_is_current():
    assert lemma_index.stored() == json.loads(json.dumps(lemma_index.compiled()))


def test_the_axioms_are_few_and_have_sources():
    every = [*axioms.table().values(), *rows("axioms").values()]
    assert len(every) <= 100 and all(each["source"] for each in every)


@pytest.mark.parametrize("thorough", [False, True])
def test_a_proof_does_not_serve_a_changed_lemma(monkeypatch, tmp_path, thorough):
    name, row = f"changed-{thorough}", rows("lemmas")["square-norm"]
    lines = gzip.decompress(citing.proof_of("square-norm").read_bytes()).splitlines()
    monkeypatch.setitem(rows("lemmas"), name, row | {"claim": "norm(x) > 0", "folder": tmp_path})
    if thorough:  # Even the first line is forged.
        digest = citing.digest(citing.stated("lemmas", name)[1])
        lines[0] = json.dumps({"statement": digest, "axioms": [], "lemmas": []}).encode()
    citing.proof_of(name).parent.mkdir()
    citing.proof_of(name).write_bytes(gzip.compress(b"\n".join(lines)))
    token = EFFORT.set(Effort(thorough=thorough))
    try:
        with pytest.raises(Refused, match="has changed" if thorough else "has no proof"):
            citing.cite(name)
    finally:
        EFFORT.reset(token)
