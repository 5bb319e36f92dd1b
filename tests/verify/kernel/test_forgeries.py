import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from lzproofs.verify.kernel import solver
from lzproofs.verify.provers.derivation.inference import spending

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


@pytest.fixture(scope="module")
def forgery():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(BENCHMARKS)
        return SimpleNamespace(**runpy.run_path(str(BENCHMARKS / "forgery.py")))


def test_no_forgery_is_accepted(forgery):
    counts = forgery.forge(forgery.forgeries.pairs()[:6], 600, seed=1)
    assert counts.total() == 600 and not counts["accepted"]
    assert counts["the solver does not confirm it"] > 100  # They get past the checks on form.


def test_a_kernel_that_did_not_ask_its_solver_would_be_found_out(forgery, monkeypatch):
    pair = forgery.forgeries.Pair("x^2 + 3.17 > 2*x; x: real", "x^2 + 0.17 > 2*x; x: real")
    base = next(forgery.forgeries.bases(pair))
    assert forgery.forgeries.objection(base)
    monkeypatch.setattr(solver, "is_unsatisfiable", lambda *_: True)
    # Under another solver's name, so that the kernel remembers none of these steps afterwards.
    with spending(solver="credulous"):
        assert forgery.forgeries.objection(base) is None


def test_no_fault_in_the_search_gives_a_wrong_verdict(forgery):
    counts = forgery.plant(forgery.forgeries.pairs()[:3])
    assert not counts["accepted"] and counts["stopped by the kernel"] >= 10


def test_no_forgery_of_a_typed_certificate_is_accepted(forgery):
    pairs = forgery.forgeries.pairs(forgery.forgeries.TYPED_PAIRS)
    counts = forgery.forge([pairs[0], pairs[8]], 60, seed=1)
    assert counts.total() == 60 and not counts["accepted"]
    assert counts["the solver does not confirm it"] > 5
