"""Compiled parsings of a given stream: the thesis's, and the standard one of Ziv and Lempel."""

import numpy as np

from lzproofs.agents import tree as trees
from lzproofs.hints import borrowed, index, size
from lzproofs.jit import inline, kernel
from lzproofs.theory.phrases import max_phrases

_SCATTER = 0x2545F4914F6CDD1D  # an odd multiplier, for hashing


@kernel
def parse(tree: trees.Tree, actions: np.ndarray, responses: np.ndarray) -> None:
    """Add these steps to the tree, as Algorithm 1 would."""
    tree = borrowed(tree)
    for t in range(len(actions)):
        slot = index(tree.cursor[0]["slot"])
        if trees.is_leaf(tree, slot):
            _first_visit(tree, slot, trees.leaf_visit(tree, slot)[0])
        if trees.extend_phrase(tree, index(actions[t]), index(responses[t]), 0.0):
            last = index(tree.cursor[0]["depth"]) - 1
            if not trees.add_leaf(tree, slot, index(actions[t]), 0.0):
                _first_visit(tree, slot, index(actions[t]))
            gain = 0.0
            for depth in range(last):
                step = tree.path[depth]
                gain += trees.uncertainty(tree, depth, _count(tree, step["slot"], step["action"]))
            trees.next_phrase(tree, gain + trees.uncertainty(tree, last, 1))


@inline
def _first_visit(tree: trees.Tree, slot: int, action: int) -> None:
    trees.add_node(tree, slot)
    _count(tree, slot, action)


@inline
def _count(tree: trees.Tree, slot: int, action: int) -> int:
    pair = tree.pairs[trees.node_at(tree, slot) * size(tree.actions) + action]
    pair["visits"] += 1
    return index(pair["visits"])


@kernel
def parse_each(tree: trees.Tree, actions: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """The finished phrases and U of each row of steps, parsed from an empty tree."""
    figures = np.zeros((len(actions), 2))
    cursor = tree.cursor[0]
    for row in range(len(actions)):
        _clear(tree)
        parse(tree, actions[row], responses[row])
        figures[row, 0], figures[row, 1] = cursor["phrases"], cursor["U"]
        for depth in range(cursor["depth"]):  # the unfinished phrase
            step = tree.path[depth]
            visits = _count(tree, step["slot"], step["action"])
            figures[row, 1] += trees.uncertainty(tree, depth, visits)
    return figures


@inline
def _clear(tree: trees.Tree) -> None:
    """Only what was written is cleared, so that the other pages still take no memory."""
    cursor = tree.cursor[0]
    nodes, symbols = cursor["nodes"] + 1, size(tree.actions) * size(tree.responses)
    wide = symbols > trees.MAX_DENSE_SYMBOLS
    tree.slots[: (cursor["blocks"] + 1) * trees.RADIX if wide else nodes * symbols] = 0
    tree.first_blocks[:nodes] = 0
    for pair in range(nodes * size(tree.actions)):
        if tree.pairs[pair]["visits"]:
            tree.pairs[pair]["visits"] = 0
    cursor["slot"] = cursor["depth"] = cursor["nodes"] = cursor["leaves"] = cursor["blocks"] = 0
    cursor["phrases"] = cursor["invalid"] = 0
    cursor["U"] = 0.0


def lz78_phrases(symbols: np.ndarray, alphabet: int, times: list[int]) -> np.ndarray:
    """For each row of symbols, the phrases that LZ78 has finished at each of the times.

    An LZ78 phrase is the shortest string that is not yet a phrase. The thesis's has one step more,
    so it never needs twice as many steps for as many phrases.
    """
    most = min(times[-1], max_phrases(2 * times[-1] + 1, alphabet))
    return _lz78(symbols, alphabet, np.array(times), most.bit_length() + 1)


@kernel
def _lz78(symbols: np.ndarray, alphabet: int, times: np.ndarray, bits: int) -> np.ndarray:
    """The phrases are a hash table of (the place of a phrase's prefix, its last symbol)."""
    counts = np.zeros((len(symbols), len(times)), np.int64)
    table, mask = np.empty(1 << bits, np.int64), (1 << bits) - 1
    for row in range(len(symbols)):
        table[:] = 0
        prefix = phrases = start = 0
        for checkpoint, time in enumerate(times):
            for t in range(start, time):
                key = prefix * alphabet + symbols[row, t] + 1
                place = (key * _SCATTER >> 64 - bits) & mask
                while table[place] != 0 and table[place] != key:
                    place = (place + 1) & mask
                if table[place] == key:
                    prefix = place + 1
                else:
                    table[place], prefix, phrases = key, 0, phrases + 1
            counts[row, checkpoint], start = phrases, time
    return counts
