"""Algorithm 1 with the pair rule: a phrase ends at an unseen pair of a context and an action.

lzproofs run rps --agent examples/pair_rule.py --steps 1e6
"""

from lzproofs.agents import variant


def phrase_ends(step, settings):
    return step.pair_visits == 0


AGENT = variant("pair-rule", phrase_ends=phrase_ends)
