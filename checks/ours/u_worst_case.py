"""Result 1 of docs/bounding-u.md: U = O(T/√log T) on every stream, and no better."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import islice

from flint import arb

from lzproofs.theory.bounds import u_always
from lzproofs.theory.tailed_stream import tailed_stream
from lzproofs.theory.tree import Tree
from lzproofs.verify import (
    Check,
    Exhaustive,
    Outcome,
    at_least,
    at_most,
    ball,
    claim,
    grid,
)

from .._parsing import LEGEND, changed, dropping, from_the_rule
from .._u_bound import PAGE, on_every_tree, rounded_down, steps_of

SOURCE = f"{PAGE}, result 1"


@cache
def added_by(visits: int) -> arb:
    """What a pair with that count has added to U."""
    return sum(ball(j).rsqrt() for j in range(1, visits + 1))


def along_tailed_stream(alphabet: int, length: int) -> Iterator[tuple[int, int, arb]]:
    """T, the phrases started and U, after each step."""
    u = ball(0)
    steps = islice(steps_of(tailed_stream(alphabet, alphabet)), length)
    for t, (_, n, phrases) in enumerate(steps, start=1):
        u += ball(n).rsqrt()
        yield t, phrases, u


def at_most_times(factor: Fraction) -> str:
    return f"sum(1/sqrt(m(t) + 1), t, 1, T) <= {factor}*sqrt((2*u(T) - 1)*T)"


BOUND = from_the_rule(at_most_times(Fraction(2)), "use worst-case")


@claim(
    "u-worst-case",
    source=SOURCE,
    **BOUND.displayed,
    expect="proved",
    note="The sum is over all steps, so it is at least U. With fact C, U = O(T/√log T). " + LEGEND,
    neighbours={
        "a third of the bound": {"share": Fraction(1, 3)},
        **dropping("start", "phrases", "N", "m"),
    },
    timeout=60,
)
def worst_case_bound(
    share: Fraction = Fraction(1), without: str = "", thorough: bool = False
) -> Iterator[Check]:
    """On every stream, U is at most 2·sqrt((2u − 1)T)."""
    yield changed(BOUND, at_most_times(2 * share), without)

    def on_tree(tree: Tree) -> Outcome:
        bound = rounded_down(u_always(tree.counts.total(), tree.phrases))
        return at_most(sum(map(added_by, tree.counts.values())), share * bound)

    yield on_every_tree(on_tree, thorough)

    length = 20_000 if thorough else 1_500

    def on_stream(alphabet: int) -> Iterator[Outcome]:
        for t, phrases, u in along_tailed_stream(alphabet, length):
            yield at_most(u, share * rounded_down(u_always(t, phrases)), t=t)

    yield Exhaustive(
        on_stream,
        grid(alphabet=[2, 3]),
        range=f"every T ≤ {length:,} on the stream with tails, unfinished phrases included",
        label="the stream with tails",
    )


@claim(
    "u-worst-case.attained",
    source=SOURCE,
    statement=r"U \ge \frac{T - 2L^2}{3\sqrt L}, \quad L = 2 + \log_{b - 1} T",
    hypotheses=[r"\text{the stream with tails}", r"k = 0", r"b = |A||X|"],
    expect="verified",
    neighbours={"1/2 in place of 3": {"divisor": Fraction(1, 2)}},
    timeout=60,
)
def attained(divisor: Fraction = Fraction(3), thorough: bool = False) -> Check:
    """On the stream with tails, U is at least (T − 2L²)/(3√L), where L is about log T."""
    length = 20_000 if thorough else 1_500

    def large(alphabet: int) -> Iterator[Outcome]:
        for t, _, u in along_tailed_stream(alphabet, length):
            depth = 2 + ball(t).log() / ball(alphabet**2 - 1).log()
            yield at_least(u, (t - 2 * depth**2) / (ball(divisor) * depth.sqrt()), t=t)

    return Exhaustive(large, grid(alphabet=[2, 3]), range=f"T ≤ {length:,}, alphabets of 2 and 3")


PAIRS = from_the_rule("sum(1 if m(t) == 0 else 0, t, 1, T) <= 2*u(T) - 1", "use few-pairs")


@claim(
    "u-worst-case.pairs",
    source=f"{PAGE}, fact B",
    **PAIRS.displayed,
    expect="proved",
    note=f"A pair's first visit has the count 0, so at most 2u − 1 pairs are visited. {LEGEND}",
    neighbours={"one pair fewer": {"less": 2}, **dropping("start", "phrases", "N")},
    timeout=60,
)
def pairs(less: int = 1, without: str = "", thorough: bool = False) -> Iterator[Check]:
    """In the first u phrases, at most 2u − 1 steps have the count 0."""
    yield changed(PAIRS, PAIRS.text.replace("- 1", f"- {less}"), without)
    yield on_every_tree(lambda tree: at_most(tree.f(1), 2 * tree.phrases - less), thorough)
