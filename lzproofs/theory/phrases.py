"""Bounds on the number of phrases in a Lempel-Ziv parsing: Wu (2023), section 3.2.1.

Each finished phrase ends at a context of its own, and takes one step more than that context's
depth. So the most phrases come from filling the tree breadth first.
"""

from lzproofs.errors import InputError


def max_phrases(steps: int, symbols: int) -> int:
    """ū(T): the most phrases that can start in `steps` steps, over `symbols` = |A||X| pairs."""
    if symbols < 1:
        raise InputError(f"an alphabet needs at least 1 symbol, not {symbols}")
    phrases, length, contexts = 0, 1, 1
    while steps > contexts * length:
        phrases += contexts
        steps -= contexts * length
        length, contexts = length + 1, contexts * symbols
    return phrases + -(-steps // length)  # rounded up, since the last phrase may be unfinished
