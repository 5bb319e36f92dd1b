from fractions import Fraction

import pytest
from lzproofs.checks._u_bound import Window, small_trees

from lzproofs import InputError
from lzproofs.theory.game import Game, best_phrase
from lzproofs.theory.worst_phrases import worst_phrases


@pytest.mark.parametrize("floor", [Fraction(0), Fraction(1, 10), Fraction(1, 2)])
@pytest.mark.parametrize("counts", [None, range(1, 2), range(2, 4), range(3)])
def test_the_recursion_finds_the_worst_of_all_trees(floor, counts):
    rules = floor, None, "context", 2, 2
    game = Window(*rules, counts) if counts else Game(*rules)
    listed = [max(best_phrase(game, tree).value for tree in small_trees(n, 2)) for n in range(7)]
    assert worst_phrases(game, 6) == listed


@pytest.mark.parametrize("rules", [("pair", 2, 2), ("context", 1, 2), ("context", 2, 3)])
def test_other_games_are_refused(rules):
    with pytest.raises(InputError, match="the recursion needs"):
        worst_phrases(Game.checked("1/4", None, *rules), 3)
