"""The steps of a typed proof that a reader needs: each lemma, induction and comparison of terms."""

from collections.abc import Iterator, Mapping

from lzproofs.verify.exposition.outline import Phrase, ProofLine, capped
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation.export import premises
from lzproofs.verify.provers.derivation.inference import ordered

PLAIN = "by expanding the definitions, and arithmetic"


def narrated(claim: Theorem, reasons: Mapping[Theorem, str]) -> tuple[ProofLine, ...]:
    seen: set[Theorem] = set()

    def noted(theorem: Theorem) -> Iterator[Theorem]:
        """The nearest steps beneath it that have reasons."""
        pending = list(premises(theorem))[::-1]
        while pending:
            if (each := pending.pop()) not in seen:
                seen.add(each)
                if each in reasons and not _is_routine(each.conclusion):
                    yield each
                else:
                    pending += list(premises(each))[::-1]

    def lines(theorem: Theorem, given: frozenset[t.Formula], depth: int) -> Iterator[ProofLine]:
        below = list(noted(theorem))
        reason = reasons.get(theorem) or ("by arithmetic from what follows" if below else PLAIN)
        new = tuple(x for x in ordered(theorem.assumptions - given) if _is_a_case(x))
        lead = Phrase(f"Given {', '.join(['{}'] * len(new))}" if new else "", new)
        yield ProofLine(depth, Phrase(reason), lead, theorem)
        for each in below:
            yield from lines(each, given | theorem.assumptions, depth + 1)

    return capped(list(lines(claim, claim.assumptions, 0)))


def _is_routine(formula: t.Formula) -> bool:
    """That a term has a value, is whole or is bounded, or that a mean or a law is well defined."""
    if any(isinstance(x, t.Binder) and x.kind in ("finite", "splits") for x in t.walk(formula)):
        return True
    match formula:
        case t.Not(t.ForAll(_, t.Not(t.ForAll(_, t.Implies(_, t.Compare("<=", t.Op("abs"))))))):
            return True
        case t.Compare("==", left, right):
            return left == right or formula == whole(left)
    return False


def _is_a_case(formula: t.Formula) -> bool:
    return not (_is_routine(formula) or isinstance(formula, t.ForAll | t.Implies))
