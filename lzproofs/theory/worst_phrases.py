"""The largest payoff of one phrase over all parsing trees of a size, by dynamic programming.

Let W(n) be that maximum over the trees of n contexts, so that the root has n visits. An action
there passes on some s < n phrases. Its count is s + 1 if it was the root's first action, and s
otherwise. The responses share those phrases in any way, and any trees of those sizes can lie
beneath them. So W needs only the sizes, and no tree is ever built.
"""

from fractions import Fraction

from flint import fmpq

from lzproofs.errors import InputError
from lzproofs.theory.game import Game


def worst_phrases(game: Game, contexts: int) -> list[Fraction]:
    """W(0), ..., W(contexts), with the game's own rewards, in exact arithmetic."""
    if (game.rule, game.responses) != ("context", 2) or game.actions < 2:
        raise InputError("the recursion needs the context rule, 2 responses, and 2 or more actions")
    favoured, other = (fmpq(*chance.as_integer_ratio()) for chance in game.law(0))
    worst = [fmpq(game.reward(0))]
    for passed in range(contexts):
        onward = max(favoured * worst[n] + other * worst[passed - n] for n in range(passed + 1))
        worst.append(max(worst[-1], max(game.reward(passed), game.reward(passed + 1)) + onward))
    return [Fraction(int(value.p), int(value.q) * game.unit) for value in worst]
