"""A free symbol of a formula, with what its use suggests about its type."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Symbol:
    """`name` is what a `where` line would declare, and `indices` is 1 for `a` in `a_t`.

    `uses` has any of these words:

    - `bound`: an end of a sum, a product or a range such as `[n]`
    - `index`: in another symbol's subscript
    - `vector`: in a norm, an inner product or a transpose
    - `matrix`: in a trace, a determinant, an eigenvalue, a norm's subscript or the Loewner order
    - `random`: in a mean, a variance or a probability
    - `filtration`: a calligraphic sequence that is given in one of those
    - `distribution`: in a divergence
    - `applied`: followed by arguments in brackets, which `indices` counts too
    """

    name: str
    latex: str
    indices: int = 0
    uses: frozenset[str] = frozenset()
