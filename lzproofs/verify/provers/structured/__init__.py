"""Proving typed claims: about arrays, random variables, integrals and unknown functions.

    knowledge, leads     what is known at a place, and formulas that are proved only if needed
    question, solving    the leads that a goal's terms suggest, and arithmetic on normal forms
    registry, strategy   the tactics, and the order in which they are tried
    citations, matching  the library's lemmas, by their triggers
    scripts              the language in which the library's proofs are written

Each other module holds the tactics of one subject.
"""

from lzproofs.verify.provers.structured.statements import holds, show

__all__ = ["holds", "show"]
