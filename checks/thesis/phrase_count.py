"""The number of phrases in T steps: Wu (2023), section 3.2.1."""

from collections.abc import Iterator
from itertools import count, islice, product

from lzproofs.theory.phrases import max_phrases
from lzproofs.theory.tree import Tree
from lzproofs.verify import AllOf, Check, Exhaustive, Outcome, at_most, ball, claim, equal, grid

from .._parsing import FACTS, LEGEND, SIGMA, changed, dropping, from_the_rule
from .._u_bound import PAGE, on_every_tree, steps_of


@claim(
    "phrase-count",
    source="Wu (2023), section 3.2.1",
    statement=r"u \le \bar u(T), \text{ attained breadth first}",
    depends=["phrase-count.order"],
    expect="verified",
    neighbours={"one phrase fewer": {"shift": -1}, "one phrase more": {"shift": 1}},
    timeout=60,
)
def phrase_count(shift: int = 0, thorough: bool = False) -> Check:
    """No stream starts more phrases than the one that fills the tree breadth first."""

    def never_more(tree: Tree) -> Outcome:
        # The next phrase starts one step after the tree's own are finished.
        steps = tree.counts.total() + 1
        actions = {action for _, action in tree.counts}
        responses = {context[-1][1] for context in tree.visits if context}
        symbols = max(2, len(actions)) * max(2, len(responses))
        return at_most(tree.phrases + 1, max_phrases(steps, symbols) + shift)

    longest = 20_000 if thorough else 2_000

    def attained(actions: int, responses: int) -> Outcome:
        symbols = list(product(range(actions), range(responses)))
        contexts = (c for depth in count() for c in product(symbols, repeat=depth))
        stream = (step for context in contexts for step in (*context, symbols[0]))
        started = [phrases for _, _, phrases in islice(steps_of(stream), longest)]
        return equal(started, [max_phrases(t, len(symbols)) + shift for t in range(1, longest + 1)])

    return AllOf(
        on_every_tree(never_more, thorough),
        Exhaustive(
            attained,
            grid(actions=[2, 3], responses=[2, 3]),
            range=f"T ≤ {longest:,}, alphabets of 2 and 3",
            label="the bound is attained",
        ),
    )


FEW = from_the_rule(FACTS["FEW"], "use few-phrases with sigma = sigma", [*SIGMA, "T >= 2"])


@claim(
    "phrase-count.order",
    source=f"{PAGE}, fact C",
    **FEW.displayed,
    expect="proved",
    note="So u = O(T/log T). The exact check is of the sharp bound, which some stream attains. "
    + LEGEND,
    neighbours={
        "half the leading term": {"factor": 1},
        "no leading term": {"text": "u(T) <= sqrt(T)"},
        "one symbol": {"without": "sigma >= 2"},
        "one step": {"without": "T >= 2"},
        **dropping("start", "phrases"),
    },
    timeout=60,
)
def order(factor: int = 2, text: str = "", without: str = "") -> Iterator[Check]:
    """Over σ symbols, no stream starts more than √T + 2T/log_σ T phrases in T steps."""
    yield changed(FEW, text, without)

    def bounded(steps: int, symbols: int) -> Outcome:
        bound = ball(steps).sqrt() + factor * steps * ball(symbols).log() / ball(steps).log()
        return at_most(max_phrases(steps, symbols), bound)

    sizes = [*range(2, 200), *(10**power for power in range(3, 31))]
    yield Exhaustive(
        bounded,
        grid(steps=sizes, symbols=[2, 4, 9, 64]),
        range="T < 200 and powers of ten to 10³⁰, with 2, 4, 9 and 64 symbols",
        label="the sharp bound",
    )
