"""The number of phrases in T steps: Wu (2023), section 3.2.1."""

from itertools import count, islice, product

from lzproofs.theory.phrases import max_phrases
from lzproofs.theory.tree import Tree
from lzproofs.verify import AllOf, Check, Exhaustive, Outcome, at_most, ball, claim, equal, grid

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


@claim(
    "phrase-count.order",
    source=f"{PAGE}, fact C",
    statement=r"\bar u(T) \le \sqrt T + 2T/\log_b T",
    hypotheses=[r"T \ge 2", r"b = |A||X| \ge 2"],
    expect="verified",
    neighbours={"half the leading term": {"factor": 1}},
)
def order(factor: int = 2) -> Check:
    """The sharp bound on the number of phrases is at most √T + 2T/log_b T."""

    def bounded(steps: int, symbols: int) -> Outcome:
        bound = ball(steps).sqrt() + factor * steps * ball(symbols).log() / ball(steps).log()
        return at_most(max_phrases(steps, symbols), bound)

    sizes = [*range(2, 200), *(10**power for power in range(3, 31))]
    return Exhaustive(
        bounded,
        grid(steps=sizes, symbols=[2, 4, 9, 64]),
        range="T < 200 and powers of ten to 10³⁰, with 2, 4, 9 and 64 symbols",
    )
