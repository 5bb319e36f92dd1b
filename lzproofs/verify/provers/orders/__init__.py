"""Theorems about limits and orders of growth, from the kernel's asymptotic expansions.

cases           an attempt at a proof, in cases on the parameters
claims          "eventually", O and o: proofs and refutations
truth, values   a formula at one large value of the variable
tail            what is known at that value; signs and orders, from the kernel
constants       the thresholds and constants that are chosen on the way
forms           roundings, oscillations and factorials, as elementary terms
scales          terms on several scales, which no finite expansion settles
sums            sums and products, brought to a form in which only the upper end moves
partial_sums    the expansions of those
series_values   a partial sum, as its series plus o(1)
expansions      reading an expansion
outline         the expansions, for a reader
paths           guesses at where a claim fails
"""

from lzproofs.verify.provers.orders.chosen_constants import Patience
from lzproofs.verify.provers.orders.parameter_cases import CaseSplit

__all__ = ["CaseSplit", "Patience"]
