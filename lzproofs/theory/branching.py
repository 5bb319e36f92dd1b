"""The branching process of Wu (2023), section 3.3.1, its exact law, and the bounds on E f(l).

In phrase u (counted from 1), at context c, the action is g₁(u, c), and the response is drawn from
the law g₂(u, c, a). Neither sees how earlier phrases went, so such play is oblivious. An adaptive
player sees the whole tree.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.files.probabilities import distribution
from lzproofs.theory.tree import Context, Pair, Rule, Tree

U_CONSTANT = Fraction(219, 100)  # at least Σ 1/((l − 1)√l) over l ≥ 2
MAX_HISTORIES = 4_000_000  # 10 phrases with two responses, 8 with three


def f_tilde(n: Any, eps: Any, level: Any) -> Any:
    """f̃(n, ε, l): the thesis's bound on the mean number of pairs that n phrases visit l times."""
    if n < level:
        return 0 * eps
    return (n - eps * (level - 1)) / (1 + eps * (level - 1))


def f_repaired(n: Any, eps: Any, level: Any, actions: Any) -> Any:
    """The bound that holds under line 10. It is f̃ once e = ε(l − 1) reaches 1."""
    if n < level:
        return 0 * eps
    e = eps * (level - 1)
    return max(1 / (1 + e), actions / (1 + (2 * actions - 1) * e)) * (n - e)


def u_repaired(n: Any, eps: Any) -> Any:
    """The bound on E U′ that follows from `f_repaired`, and from f(1) ≤ 2n."""
    return (2 + U_CONSTANT / eps) * n


class Player(Protocol):
    """Whoever chooses the actions and the laws of the responses. `tree` holds the past phrases."""

    def action(self, tree: Tree, context: Context) -> int: ...

    def response_law(self, tree: Tree, context: Context, action: int) -> Sequence[Any]: ...


@dataclass(frozen=True)
class Oblivious:
    """The thesis's player: g1(u, c) is an action, and g2(u, c, a) the responses' probabilities."""

    g1: Callable[[int, Context], int]
    g2: Callable[[int, Context, int], Sequence[Any]]

    def action(self, tree: Tree, context: Context) -> int:
        return self.g1(tree.phrases + 1, context)

    def response_law(self, tree: Tree, context: Context, action: int) -> Sequence[Any]:
        return self.g2(tree.phrases + 1, context, action)


class Law(dict[Tree, Fraction]):
    """The probability of each tree."""

    def mean(self, quantity: Callable[[Tree], Any]) -> Fraction:
        return sum((chance * quantity(tree) for tree, chance in self.items()), Fraction(0))

    def mean_f(self, level: int) -> Fraction:
        """E f(l)."""
        return self.mean(lambda tree: tree.f(level))

    def mean_u(self) -> float:
        """E U′ = Σ_l E f(l)/√l, equation (3.31), rounded to a double."""
        levels = range(1, next(iter(self)).phrases + 1)
        return math.fsum(self.mean_f(level) / math.sqrt(level) for level in levels)

    def __repr__(self) -> str:
        return f"<law of {len(self):,} trees, with E U = {self.mean_u():.6f}>"


def next_phrases(
    player: Player, tree: Tree, context: Context = ()
) -> Iterator[tuple[Pair, Fraction]]:
    """Each pair at which the next phrase can end, with its probability."""
    place = f"phrase {tree.phrases + 1}, context {context}"
    action = whole_number(player.action(tree, context), f"the action in {place}")
    if tree.ends(context, action):
        yield (context, action), Fraction(1)
        return
    what = f"the responses' law in {place}"
    weights = list(player.response_law(tree, context, action))
    for response, chance in enumerate(distribution(weights, what)):
        if chance:
            for last, rest in next_phrases(player, tree, (*context, (action, response))):
                yield last, chance * rest


def exact_law(player: Player, phrases: int, rule: Rule = "context") -> Law:
    """The law of the tree after that many phrases, in exact fractions."""
    phrases = whole_number(phrases, "phrases")
    law = Law({Tree(rule=rule): Fraction(1)})
    _require_small(player, phrases, rule)
    for _ in range(phrases):
        grown: defaultdict[Tree, Fraction] = defaultdict(Fraction)
        for tree, chance in law.items():
            for last, step in next_phrases(player, tree):
                grown[tree.after(last)] += chance * step
        law = Law(grown)
    return law


def _require_small(player: Player, phrases: int, rule: Rule) -> None:
    """After i phrases, the next can end in at most 1 + i(|X| − 1) ways."""
    empty = Tree(rule=rule)
    responses = len(player.response_law(empty, (), player.action(empty, ()))) if phrases else 0
    histories = 1
    for done in range(phrases):
        histories *= 1 + done * max(responses - 1, 1)
        if histories > MAX_HISTORIES:
            raise InputError(
                f"the exact law reaches {done} phrases with {responses} responses, not {phrases}; "
                "simulate larger sizes"
            )
