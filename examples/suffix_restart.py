"""Algorithm 1 with a restart at a suffix: a phrase starts from the last `keep` pairs.

lzproofs run rps --agent examples/suffix_restart.py --steps 1e6 --set keep=2
"""

from lzproofs.agents import variant


def restart(length, settings):
    return settings.keep


AGENT = variant("suffix-restart", restart=restart, settings={"keep": 1})
