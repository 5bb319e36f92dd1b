"""The gain ρ and bias V of a fixed policy, whose chain is P, with the Cesàro limit P̄."""

from collections.abc import Iterator

import numpy as np

from lzproofs.mdp import MDP
from lzproofs.verify import Check, Outcome, claim, equal

from .._mdps import FINITE, LECTURE, SECONDS, dense, inverse, limits, on_chains

STEPS = 4


@claim(
    "cesaro-limit",
    source=f"{LECTURE}, the definition of the gain",
    statement=r"\bar P = \lim_T \tfrac1T \sum_{t=1}^{T} P^{t-1} \text{ has }"
    r" \bar P P = \bar P, \quad \rho = \bar P r",
    hypotheses=[FINITE],
    timeout=SECONDS,
    expect="verified",
    neighbours={"with a high power of P for its Cesàro limit": {"power": 12}},
)
def cesaro_limit(power: int | None = None) -> Iterator[Check]:
    """A chain's mean powers converge to a matrix that it leaves fixed, and that gives the gain."""

    def fixed(chain: MDP) -> Iterator[Outcome]:
        (P, r), (limit, gain, _) = dense(chain), limits(chain)
        if power is not None:
            limit = np.linalg.matrix_power(P, power)
        yield equal(limit @ P, limit)
        yield equal(limit @ r, gain)
        # These make the first T powers sum to T·P̄ + (I − P^T)Z, so P̄ is indeed their limit.
        identity = np.identity(len(P), object)
        yield equal(P @ limit, limit)
        yield equal(limit + (identity - P) @ inverse(identity - P + limit), identity)

    return on_chains(fixed)


def formula(sign: int, centring: int = 1) -> Iterator[Check]:
    def gives_bias(chain: MDP) -> Outcome:
        (P, r), (limit, _, bias) = dense(chain), limits(chain)
        fundamental = inverse(np.identity(len(P), object) - P + sign * limit)
        return equal((fundamental - centring * limit) @ r, bias)

    return on_chains(gives_bias)


@claim(
    "bias-formula",
    source=f"{LECTURE}, first lemma",
    statement=r"V = \left((I - P - \bar P)^{-1} - \bar P\right) r",
    hypotheses=[FINITE],
    depends=["cesaro-limit"],
    timeout=SECONDS,
    expect="refuted",
    flaw="one-symbol",
    note="It has − for +, and so gives V − 2ρ. Harmless: the lecture has the right sign where it "
    "uses the formula.",
)
def printed_bias_formula() -> Iterator[Check]:
    """The bias has a closed form, with P̄ subtracted inside the inverse."""
    return formula(-1)


@claim(
    "bias-formula-repaired",
    source=f"{LECTURE}, first lemma",
    statement=r"V = \left((I - P + \bar P)^{-1} - \bar P\right) r",
    hypotheses=[FINITE],
    depends=["cesaro-limit"],
    repairs="bias-formula",
    timeout=SECONDS,
    expect="verified",
    neighbours={"without the last term": {"centring": 0}},
)
def bias_formula(centring: int = 1) -> Iterator[Check]:
    """The bias has a closed form, with P̄ added inside the inverse."""
    return formula(1, centring)


@claim(
    "bias-centred",
    source=f"{LECTURE}, second lemma",
    statement=r"\bar P V = 0",
    hypotheses=[FINITE, r"V = \text{the Cesàro limit of } \sum_{t=1}^{T} P^{t-1} (r - \rho)"],
    depends=["cesaro-limit"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"with P for its limit": {"one_step": True}},
)
def bias_centred(one_step: bool = False) -> Iterator[Check]:
    """The bias averages to 0 in the long run, as do the first partial sums that define it."""

    def centred(chain: MDP) -> Iterator[Outcome]:
        (P, r), (limit, gain, bias) = dense(chain), limits(chain)
        average = P if one_step else limit
        yield equal(average @ bias, 0)
        partial_sum, remainder = 0 * r, bias
        for T in range(1, STEPS + 1):
            partial_sum, remainder = r - gain + P @ partial_sum, P @ remainder
            yield equal(average @ partial_sum, 0, T=T)
            yield equal(partial_sum, bias - remainder, T=T)

    return on_chains(centred)


@claim(
    "poisson-equation",
    source=f"{LECTURE}, third lemma",
    statement=r"\rho + V = r + P V",
    hypotheses=[FINITE],
    depends=["bias-formula", "bias-centred", "cesaro-limit"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"with one gain for all states": {"one_gain": True}},
)
def poisson_equation(one_gain: bool = False) -> Iterator[Check]:
    """Gain and bias solve Poisson's equation, in periodic chains and with several classes too."""

    def solves(chain: MDP) -> Outcome:
        (P, r), (_, gain, bias) = dense(chain), limits(chain)
        return equal((gain[0] if one_gain else gain) + bias, r + P @ bias)

    return on_chains(solves)
