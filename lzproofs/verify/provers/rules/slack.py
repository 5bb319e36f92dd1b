"""An inequality in many parameters that holds with slack, by linear reasoning about logarithms."""

from collections.abc import Iterator
from contextlib import suppress

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.provers.derivation.links import scope_of
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.sizes.dominance import by_sizes
from lzproofs.verify.provers.sizes.network import COARSE, FINE

MANY = 3  # variables; with one fewer, the other rules have the first turn
CURVED = ("log", "exp", "sqrt", "^", "ceil", "floor")


def sizes(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Only for the whole claim, whose products no rule has yet multiplied out."""
    claim, stated = goal.claim, t.And((goal.claim, *goal.hypotheses))
    inequality = isinstance(claim, t.Compare) and claim.relation != "=="
    if not (context.depth and goal == context.root and inequality):
        return
    curved = any(isinstance(each, t.Op) and each.name in CURVED for each in t.walk(stated))
    plain = not any(isinstance(each, t.Big) for each in t.walk(claim))
    if curved and plain and len(t.free_variables(stated)) >= MANY - (context.depth > 1):
        with suppress(Refused):
            theorem = by_sizes(scope_of(goal), claim, (COARSE, FINE))
            yield Reduction("by comparing the logarithms of its terms", proof=lambda _: theorem)
