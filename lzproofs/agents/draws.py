"""Counter-based uniform random numbers: SplitMix64 (Steele, Lea and Flood, 2014).

The draw at step t depends on the seed and t alone, so a run is the same however it is batched.
"""

from typing import Any

import numpy as np

from lzproofs.jit import inline

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_SHIFT_1, _SHIFT_2, _TO_53_BITS = np.uint64(30), np.uint64(27), np.uint64(11)
_SHIFT_3 = np.uint64(31)


def keys(seed: int) -> np.ndarray:
    """The keys of a seed's two streams: the agent's, then the environment's."""
    return np.random.SeedSequence(seed).generate_state(2, np.uint64)


@inline
def uniform(key: Any, step: Any) -> Any:
    """A draw in [0, 1). In plain Python, give an array of steps."""
    z = key + np.uint64(step) * _GOLDEN
    z = (z ^ (z >> _SHIFT_1)) * _MIX_1
    z = (z ^ (z >> _SHIFT_2)) * _MIX_2
    return np.int64((z ^ (z >> _SHIFT_3)) >> _TO_53_BITS) * 2.0**-53
