"""A stream on which U is of order T/√log T, the most that any stream allows.

Symbol 0, which is action 0 with response 0, is kept for tails. Words in the other β = |A||X| − 1
symbols form a full tree, the trunk. Stage d takes each such word w of length d in turn, and spends
a block of d + 1 phrases on reaching w, w0, w00, and so on. A third of a block's steps then have
counts of at most d + 1, which is about log T. See result 1 in docs/bounding-u.md.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count, product

import flint

from lzproofs.files.numbers import whole_number
from lzproofs.theory.game import MAX_ALPHABET
from lzproofs.theory.tree import Step

MAX_STEPS = 10**100


def _alphabets(actions: int, responses: int) -> tuple[int, int]:
    return (
        whole_number(actions, "the number of actions", least=2, most=MAX_ALPHABET),
        whole_number(responses, "the number of responses", least=2, most=MAX_ALPHABET),
    )


def tailed_stream(actions: int = 2, responses: int = 2) -> Iterator[Step]:
    """The endless stream of (action, response)."""
    actions, responses = _alphabets(actions, responses)
    tail, *trunk = product(range(actions), range(responses))
    for stage in count():
        for word in product(trunk, repeat=stage):
            for zeros in range(stage + 1):
                # The last step takes an action that the tail won't, so that both pairs count.
                yield from (*word, *[tail] * zeros, trunk[-1])


def _block_steps(stage: int) -> int:
    return (stage + 1) * (3 * stage + 2) // 2


def _arrivals(stage: int, steps: int, depth: int) -> int:
    """How many of a stage's first `steps` steps are taken at this depth."""
    blocks, steps = divmod(steps, _block_steps(stage))
    arrivals = 0
    for length in range(stage + 1, 2 * stage + 2):
        arrivals += (length > depth) * blocks + (min(length, steps) > depth)
        steps -= length
    return arrivals


@cache
def _gain(visits: int) -> float:
    """Σ j^(−1/2) over j ≤ visits, which is what a pair with that count has added to U."""
    half = flint.arb(0.5)
    with flint.ctx.workprec(80):
        return float(half.zeta() - half.zeta(visits + 1)) if visits else 0.0


def tailed_u(steps: int | str, actions: int = 2, responses: int = 2, order: int = 0) -> float:
    """U after that many steps of `tailed_stream`, found without walking the stream."""
    left = whole_number(steps, "the number of steps", most=MAX_STEPS)
    actions, responses = _alphabets(actions, responses)
    order = whole_number(order, "the order")
    branches, stage = actions * responses - 1, 0
    while left >= (whole := branches**stage * _block_steps(stage)):
        left, stage = left - whole, stage + 1

    @cache
    def beneath(depth: int, spent: int) -> tuple[int, float]:
        """A trunk word's visits, and the U of its subtree, where this stage has `spent` steps."""
        own = min(spent, _block_steps(stage)) if depth == stage else _block_steps(depth)
        reach = [_arrivals(depth, own, depth + zeros) for zeros in range(depth + 2)]
        counts = [0] * actions
        u = 0.0
        for zeros in range(depth + 1):
            first = min(reach[zeros], 1)  # the first visit ends there; the others go down the tail
            if zeros == 0:
                counts[0], counts[-1] = reach[0] - first, first
            elif depth + zeros >= order:
                u += first + _gain(reach[zeros] - first)
        if depth < stage:
            share = branches ** (stage - depth - 1) * _block_steps(stage)
            for child in range(branches):
                its_steps = min(max(spent - child * share, 0), share)
                visits, below = beneath(depth + 1, its_steps)
                # The very last step may have acted here without yet arriving at the child.
                pending = _arrivals(stage, its_steps, depth) - _arrivals(
                    stage, its_steps, depth + 1
                )
                counts[(child + 1) // responses] += visits + pending
                u += below
        return sum(counts), u + (depth >= order) * sum(map(_gain, counts))

    return beneath(0, left)[1]
