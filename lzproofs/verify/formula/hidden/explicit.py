"""Putting a claim, with numbers for its hidden constants, to the provers of ordinary claims."""

from dataclasses import replace
from typing import cast

from lzproofs.verify.formula.certifying import Derived
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pipeline import USABLE, decide
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.formula.wellposed import IllPosed, inhabitant
from lzproofs.verify.kernel.replay import check
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import conclusions
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.result import Result, Verdict


def with_constant(statement: Statement, constant: int | None) -> Statement:
    """With this constant in every order. With none, each order only asks for its sides' values."""

    def explicit(node: t.N) -> t.N:
        if not isinstance(node, t.Order):
            return t.rebuild(node, explicit)
        f, g = node.left, node.right
        return cast(
            t.N, t.compare(f, "<=", constant * g) if constant else t.compare(f - f, "<=", g - g)
        )

    written = statement.written and explicit(statement.written)
    return replace(statement, claim=explicit(statement.claim), written=written)


def decided(statement: Statement, clock: Clock) -> Result:
    return decide(statement, clock.left / USABLE, repair=False)


def derived(statement: Statement, result: Result, seconds: float) -> Derived:
    """The theorems of a result's certificate, and the sequences that they choose."""
    if not result.certificate:
        raise Refused("there is no certificate")
    evidence = result.certificate["evidence"]
    replay = check(statement, result.verdict, evidence, seconds)
    theorems = replay.read(evidence["theorems"], tuple[tuple[str, Theorem], ...])
    return dict(theorems), replay.read(evidence["witnesses"], tuple[Lambda, ...])


def inhabited(statement: Statement, clock: Clock) -> Derived:
    """That something meets the hypotheses. Raises `IllPosed` if nothing does."""
    plain = replace(statement, claim=t.TRUE, written=None, hints=())
    if statement.sequences or is_typed(statement):
        result = decided(plain, clock)
        if result.verdict == Verdict.ILL_POSED:
            found = derived(plain, result, clock.left)
            raise IllPosed(replace(result, certificate=None, sketch=lambda *_: found))
        theorems, sequences = derived(plain, result, clock.left)
        return {"inhabited": theorems["inhabited"]}, sequences
    search = PointSearch(replace(plain, claim=t.FALSE))
    search.run(clock.share(0.1), rounds=1)
    if not (witness := inhabitant(search, clock)):
        raise Refused("no point that meets the hypotheses was found")
    theorem = conclusions.at_witness(meaning(plain), "inhabited", witness, clock.deadline)
    return {"inhabited": theorem}, ()
