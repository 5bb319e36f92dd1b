"""The library's certificates prove just what its tables say."""

import shutil

import pytest

from lzproofs.verify import library
from lzproofs.verify.kernel import axioms
from lzproofs.verify.kernel.theorems import Refused


@pytest.mark.parametrize("name", library.table())
def test_a_certificate_replays_to_its_lemma(name):
    theorem = library.derived(name)
    assert theorem.conclusion == axioms.read(library.table()[name]["claim"])
    assert not theorem.assumptions


def test_no_certificate_is_left_over():
    stored = {each.stem for each in (library.FOLDER / "certificates").iterdir()}
    assert stored == set(library.table())


def test_no_name_is_used_twice():
    files = [*library.FOLDER.glob("lemmas/*.toml"), *library.FOLDER.parent.glob("kernel/*/*.toml")]
    lines = (line for each in files for line in each.read_text(encoding="utf-8").splitlines())
    names = sorted(line.strip("[]") for line in lines if line.startswith("["))
    assert names == sorted({*library.table(), *axioms.table()})


def test_a_certificate_does_not_prove_a_changed_lemma(monkeypatch, tmp_path):
    shutil.copy(library.certificate_of("exp-sign"), copy := tmp_path / "changed.json")
    monkeypatch.setitem(library.table(), "changed", {"claim": "exp(x) >= 1"})
    monkeypatch.setattr(library, "certificate_of", lambda _: copy)
    with pytest.raises(Refused, match="has changed"):
        library.derived("changed")
