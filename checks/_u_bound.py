"""What the claims on U and on the branching process share: small trees, and streams' counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from lzproofs.theory.adversary import Adversary, worst_case
from lzproofs.theory.game import ROOT_UNIT, Game
from lzproofs.theory.shapes import Shapes
from lzproofs.theory.tree import Context, Pair, Step, Tree
from lzproofs.theory.worst_phrases import worst_phrases
from lzproofs.verify import Argument, Check, Exhaustive, Outcome, at_most, grid

PAGE = "lzproofs, docs/bounding-u.md"
FLOOR = r"\text{every response has probability at least } \varepsilon, \; p = (|X| - 1)\varepsilon"
FLOORS = [Fraction(1, 10), Fraction(1, 4), Fraction(2, 5), Fraction(1, 2)]
# A bound with slack holds at small sizes whatever the adversary does. This neighbour is caught only
# if a range is large enough for the floor to matter.
NO_FLOOR: dict[str, dict[str, Any]] = {"no floor": {"floored": False}}


def obeyed(floor: Fraction, floored: bool) -> Fraction:
    """The floor that the adversary keeps to, while the bound is still that of `floor`."""
    return floor if floored else Fraction(0)


def rounded_down(bound: float) -> Fraction:
    """A positive bound that was computed in doubles, less far more than their rounding error."""
    return Fraction(bound) * (1 - Fraction(1, 2**40))


def most_contexts(thorough: bool) -> int:
    return 9 if thorough else 8


def large_size(thorough: bool) -> int:
    """The most contexts, or phrases, where a recursion over sizes stands in for a list of trees."""
    return 256 if thorough else 64


@cache
def small_trees(contexts: int, alphabet: int) -> list[Tree]:
    shapes = Shapes(Game(Fraction(0), None, "context", alphabet, alphabet), contexts)
    return list(map(shapes.example, shapes.after(contexts)))


def on_every_tree(test: Callable[[Tree], Outcome], thorough: bool) -> Exhaustive:
    """Run test(tree) on all small trees. Relabelling actions or responses makes no new tree."""
    most = most_contexts(thorough)
    cases = (
        {"tree": tree}
        for contexts in range(1, most + 1)
        for tree in small_trees(contexts, 3 if contexts <= most - 2 else 2)
    )
    sizes = f"{most} contexts over alphabets of 2, and {most - 2} over alphabets of 3"
    return Exhaustive(test, cases, range=f"every tree of up to {sizes}", label="every tree")


def chain(contexts: int) -> Tree:
    """Each phrase repeats the one before, and goes one step further."""
    return Tree({(((0, 0),) * depth, 0): contexts - depth for depth in range(contexts)})


@dataclass(frozen=True)
class Window(Game):
    """The game that pays for each step whose count lies in a range."""

    counts: range

    def reward(self, count: int) -> int:
        return self.unit * (count in self.counts)


def worst_stay(counts: range, floor: Fraction, contexts: int) -> Fraction:
    """The largest mean number of a phrase's steps with these counts, up to that size of tree."""
    return worst_phrases(Window(floor, None, "context", 2, 2, counts), contexts)[-1]


@cache
def worst_gains(floor: Fraction, contexts: int) -> list[Fraction]:
    """The most that a phrase adds to U in the mean, by the size of the tree, a little too low."""
    return worst_phrases(Game(floor, None, "context", 2, 2), contexts)


def rounded_up(gain: Fraction, steps: int) -> Fraction:
    """The game rounds each step's gain down, by less than one unit."""
    return gain + Fraction(steps, ROOT_UNIT)


def mean_u_at_most(
    bound: Callable[[int, Fraction], Fraction],
    adversary: Adversary,
    solved: int,
    floored: bool,
    thorough: bool,
) -> Check:
    """E U ≤ bound(u, ε), since no phrase earns more than it would on the worst tree of its size.

    That first step is set against the exact best play, as far as that can be `solved`.
    """
    most = large_size(thorough)

    def sum_is_bounded(phrases: int, floor: Fraction) -> Outcome:
        total = sum(worst_gains(obeyed(floor, floored), most)[:phrases], Fraction(0))
        return at_most(rounded_up(total, Game.most_steps(phrases)), bound(phrases, floor))

    def play_is_below_sum(phrases: int, floor: Fraction) -> Outcome:
        best = worst_case(phrases, obeyed(floor, floored), adversary=adversary).strategy
        return at_most(best.value, sum(worst_gains(floor, most)[:phrases]))

    return Argument(
        Exhaustive(
            sum_is_bounded,
            grid(phrases=range(1, most + 1), floor=FLOORS),
            range=f"all play of up to {most} phrases, each on its worst tree; alphabets of 2, "
            "four floors",
            label="the worst phrases, summed",
        ),
        Exhaustive(
            play_is_below_sum,
            grid(phrases=range(1, solved + 1), floor=FLOORS),
            range=f"the best {adversary} play of up to {solved} phrases, against that sum",
            label="the best play",
        ),
    )


def onward(tree: Tree) -> Counter[Pair]:
    """For each pair, the visits to the contexts just beneath it."""
    visits: Counter[Pair] = Counter()
    for context, count in tree.visits.items():
        if context:
            visits[context[:-1], context[-1][0]] += count
    return visits


def stream_of(tree: Tree) -> Iterator[Step]:
    """A stream that parses into this tree: parents come first, and each phrase ends at one."""
    beneath = onward(tree)
    last_pairs = [pair for pair, count in tree.counts.items() if count > beneath[pair]]
    for context, action in sorted(last_pairs):
        yield from (*context, (action, 0))


def steps_of(stream: Iterable[Step]) -> Iterator[tuple[Pair, int, int]]:
    """Lines 7 to 19 read directly: each step's pair, its n_t, and the phrases started so far."""
    counts: Counter[Pair] = Counter()
    seen: set[Context] = set()
    context: Context = ()
    for action, response in stream:
        counts[context, action] += 1
        yield (context, action), counts[context, action], len(seen) + 1
        if context in seen:
            context += ((action, response),)
        else:
            seen.add(context)
            context = ()
