"""Facts A and B of docs/bounding-u.md: what the parsing rule says of the counts."""

from collections import Counter

from lzproofs.theory.tree import Context, Pair, Tree
from lzproofs.verify import Check, Outcome, claim, exactly

from .._u_bound import PAGE, on_every_tree, onward


@claim(
    "u-per-phrase.falling",
    source=f"{PAGE}, fact A",
    statement=r"\sum_x N(cax) \le n(c, a), \qquad N(cax) \le N(c) - 1",
    hypotheses=[r"N(c) \ge 1"],
    expect="verified",
    neighbours={"N falls by 2": {"fall": 2}},
    timeout=60,
)
def falling(fall: int = 1, thorough: bool = False) -> Check:
    """Along a phrase the pair's count never rises, and the context's count always falls."""

    def falls(tree: Tree) -> Outcome:
        shared = all(visits <= tree.counts[pair] for pair, visits in onward(tree).items())
        fallen = all(n <= tree.visits[c[:-1]] - fall for c, n in tree.visits.items() if c)
        return exactly(shared and fallen)

    return on_every_tree(falls, thorough)


@claim(
    "u-per-phrase.halving",
    source=f"{PAGE}, fact A",
    statement=r"\#\{x : N(cax) > n(c, a)/2\} \le 1, \qquad \#\{a : n(c, a) > N(c)/2\} \le 1",
    expect="verified",
    neighbours={"a third in place of a half": {"parts": 3}},
    timeout=60,
)
def halving(parts: int = 2, thorough: bool = False) -> Check:
    """At most one response, and at most one action, keeps more than half of a count."""

    def one_keeps(tree: Tree) -> Outcome:
        keepers: Counter[Pair | Context] = Counter()
        for context, visits in tree.visits.items():
            if context:
                pair = context[:-1], context[-1][0]
                keepers[pair] += parts * visits > tree.counts[pair]
        for (context, _), count in tree.counts.items():
            keepers[context] += parts * count > tree.visits[context]
        return exactly(max(keepers.values()) <= 1)

    return on_every_tree(one_keeps, thorough)
