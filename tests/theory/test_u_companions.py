"""The bounds on U, and their exact companions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import islice, product

import pytest

from lzproofs.errors import InputError
from lzproofs.theory import bounds
from lzproofs.theory.game import next_phrase_gain
from lzproofs.theory.phrases import max_phrases
from lzproofs.theory.tailed_stream import tailed_stream, tailed_u
from lzproofs.theory.tree import Tree
from lzproofs.theory.uniform_play import uniform_limit, uniform_means


def running_u(stream, order=0):
    counts, seen, context, u = Counter(), set(), (), 0.0
    for step in stream:
        counts[context, step[0]] += 1
        u += (len(context) >= order) / math.sqrt(counts[context, step[0]])
        yield u
        fresh = context not in seen
        seen.add(context)
        context = () if fresh else (*context, step)


def test_the_most_phrases():
    assert [max_phrases(10**e, 4) for e in (1, 2, 3, 4, 6)] == [6, 32, 223, 1689, 111651]
    assert [max_phrases(steps, 4) for steps in range(5)] == [0, 1, 2, 2, 3]


def test_the_next_phrase_on_small_trees():
    assert next_phrase_gain(Tree(), 0.25).low == 1
    # With counts 2 and 1, go down the chain, favouring it, and take a new action below the root.
    gain = next_phrase_gain(Tree.parse([(0, 0)] * 3), 0.25)
    assert float(gain) == pytest.approx(3**-0.5 + 0.75 * 2 + 0.25, abs=1e-15)
    assert 0 < gain.high - gain.low < 1e-18
    assert next_phrase_gain(Tree.parse([(0, 0)] * 3), 0.25, order=1).low == Fraction(7, 4)


def test_the_next_phrase_on_a_tree_deeper_than_the_stack():
    chain = Tree({(((0, 0),) * depth, 0): 1100 - depth for depth in range(1100)})
    assert 2 <= next_phrase_gain(chain, 0.5).high < bounds.gain_per_phrase(0.5)


def test_a_tree_must_fit_the_alphabets():
    with pytest.raises(InputError, match="outside alphabets"):
        next_phrase_gain(Tree.parse([(0, 0), (0, 2), (0, 0)]), 0.1)


@pytest.mark.parametrize("actions, responses, order", [(2, 2, 0), (2, 3, 2), (3, 2, 1)])
def test_the_closed_form_follows_the_tailed_stream(actions, responses, order):
    walked = list(running_u(islice(tailed_stream(actions, responses), 20_000), order))
    for t in [*range(1, 200), *range(200, 20_001, 397)]:
        assert tailed_u(t, actions, responses, order) == pytest.approx(walked[t - 1], rel=1e-11)
    assert tailed_u(0) == 0


@pytest.mark.parametrize("power", [3, 9, 40])
def test_the_tailed_stream_has_the_worst_order(power):
    steps = 10**power
    least = steps / (3 * math.sqrt(math.log(steps, 3)))
    assert least < tailed_u(steps) < bounds.u_always(steps, max_phrases(steps, 4))


def test_the_uniform_recurrence():
    assert uniform_means(1000).u[[2, 10, 1000]] == pytest.approx(
        [2.853553, 20.251488, 2669.919112], abs=1e-6
    )


def test_the_uniform_recurrence_on_other_alphabets():
    # Two phrases take three steps, and every string of those is as likely as another.
    strings = list(product(product(range(3), range(2)), repeat=3))
    mean = sum(list(running_u(string))[-1] for string in strings) / len(strings)
    means = uniform_means(3, actions=3, responses=2)
    assert means.u[2] == pytest.approx(mean)
    assert means.steps == pytest.approx([0, 1, 3, 5 + 1 / 6])


@pytest.mark.parametrize("actions, responses", [(1, 2), (2, 2)])
def test_the_recurrence_tends_to_the_limit(actions, responses):
    # The gap shrinks like 1/√n, so two sizes a factor of 4 apart extrapolate it away.
    u = uniform_means(16_000, actions, responses).u
    extrapolated = 2 * u[16_000] / 16_000 - u[4_000] / 4_000
    assert extrapolated == pytest.approx(uniform_limit(actions, responses), abs=1e-3)


def test_the_bounds_take_their_stated_values():
    assert bounds.gain_per_phrase(0.5) == pytest.approx(2 + 5.8138)
    assert bounds.gain_per_phrase(0.01) == pytest.approx(2 + 58.3)
    assert bounds.likely_u_with_floor(10, 0.5, math.exp(-3)) == pytest.approx(106)
    assert bounds.least_mean_u(1024, 0.5, 4, 2) == pytest.approx(1024 / 24 - 6)
    assert bounds.mean_u_terms(900, 100, 2, 3)["heavy"] == pytest.approx(600)

    delta = 200 * math.exp(-9)  # so that ι = 9
    common = {"steps": 100, "phrases": 10, "order": 1, "horizon": 4, "span": 0.5, "delta": delta}
    likely = sum(bounds.regret_terms(u=20, scale=1, **common).values())
    assert likely == pytest.approx(12.5 + math.sqrt(-200 * math.log(delta)) + 1 + 160 + 1440)
    assert bounds.light_count(100, 4, 0.1, delta) == 5
    mean = sum(bounds.mean_regret_terms(actions=2, scale=0.1, **common).values())
    light = 40 * (6 + 2 * (1 + math.log2(5)))
    assert mean == pytest.approx(12.5 + 1 + delta / 25 + light + 12 * math.sqrt(2000))


def test_the_bounds_refuse_what_they_do_not_cover():
    for call in (
        lambda: bounds.floor_halving(0, 2),
        lambda: bounds.floor_halving(0.4, 3),
        lambda: bounds.tie_halving(1),
        lambda: bounds.light_count(100, 2, 0.01, 0.05),
    ):
        with pytest.raises(InputError):
            call()
