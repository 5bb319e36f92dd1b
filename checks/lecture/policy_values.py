"""The gain ρ and bias V of a fixed policy, whose chain is P, with the Cesàro limit P̄.

The lecture defines both as limits. Each is proved with its rate: the error after T steps is at most
a constant over T.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lzproofs.mdp import MDP
from lzproofs.verify import Check, Formula, Outcome, claim, equal

from .._mdps import FINITE, LECTURE, SECONDS, dense, inverse, limits, on_chains, proved_unless

STEPS = 4
LEMMAS = Path(__file__).parent / "lemmas" / "policy_values.toml"
FUNDAMENTAL = "inv(eye(n) - P + cesaro(P))"
GAIN = "rho == cesaro(P)*r"
BIAS = f"V == ({FUNDAMENTAL} - cesaro(P))*r"
CLOSED_FORM = "V is the bias, by bias-formula-repaired."


def on_any_chain(text: str, where: list[str], proof: str, changed: bool) -> Formula:
    where = ["n: int >= 1", "P: stochastic(n)", *where]
    return proved_unless(changed, text, where, proof=proof, lemmas=LEMMAS)


def mean_rewards(power: int | None = None) -> Formula:
    limit = "cesaro(P)" if power is None else f"P^{power}"
    return on_any_chain(
        f"{limit}*P == {limit}"
        f" and norm(sum(P^(t - 1)*r, t, 1, T)/T - rho, oo) <= span({FUNDAMENTAL}*r)/T",
        ["r, rho: vector(n)", f"rho == {limit}*r", "T: int >= 1"],
        "use cesaro-limit\nuse mean-of-powers",
        changed=power is not None,
    )


@claim(
    "cesaro-limit",
    source=f"{LECTURE}, the definition of the gain",
    **mean_rewards().displayed,
    timeout=SECONDS,
    expect="proved",
    note="The library takes the ergodic theorem for finite chains as an axiom: P̄ is stochastic, "
    "PP̄ = P̄P = P̄, and P̄ fixes what P fixes. So the first half is assumed, and the convergence "
    "and its rate are derived.",
    neighbours={"with a high power of P for its Cesàro limit": {"power": 12}},
)
def cesaro_limit(power: int | None = None) -> Iterator[Check]:
    """Given the axioms on P̄, a chain's mean rewards converge to the gain P̄r at the rate 1/T."""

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

    yield mean_rewards(power)
    yield from on_chains(fixed)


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


def mean_partial_sums(centring: int = 1) -> Formula:
    means = "sum(sum(P^(t - 1)*(r - rho), t, 1, m), m, 1, T)/T"
    return on_any_chain(
        f"norm({means} - V, oo) <= span({FUNDAMENTAL}*V)/T",
        [
            "r, rho, V: vector(n)",
            GAIN,
            BIAS if centring else f"V == {FUNDAMENTAL}*r",
            "T: int >= 1",
        ],
        "use bias-as-limit",
        changed=not centring,
    )


@claim(
    "bias-formula-repaired",
    source=f"{LECTURE}, first lemma",
    **mean_partial_sums().displayed,
    depends=["cesaro-limit"],
    repairs="bias-formula",
    timeout=SECONDS,
    expect="proved",
    note="The bias is defined as the limit of these means, so it is V.",
    neighbours={"without the last term": {"centring": 0}},
)
def bias_formula(centring: int = 1) -> Iterator[Check]:
    """The bias has a closed form, with P̄ added inside the inverse."""
    yield mean_partial_sums(centring)
    yield from formula(1, centring)


def centred_bias(one_step: bool = False) -> Formula:
    average = "P" if one_step else "cesaro(P)"
    where = ["r, V: vector(n)", BIAS]
    return on_any_chain(f"{average}*V == 0", where, "use poisson-solution", changed=one_step)


@claim(
    "bias-centred",
    source=f"{LECTURE}, second lemma",
    **centred_bias().displayed,
    depends=["bias-formula-repaired", "cesaro-limit"],
    timeout=SECONDS,
    expect="proved",
    note=f"{CLOSED_FORM} Exact checks also cover the first {STEPS} partial sums that define it.",
    neighbours={"with P for its limit": {"one_step": True}},
)
def bias_centred(one_step: bool = False) -> Iterator[Check]:
    """The bias averages to 0 in the long run."""

    def centred(chain: MDP) -> Iterator[Outcome]:
        (P, r), (limit, gain, bias) = dense(chain), limits(chain)
        average = P if one_step else limit
        yield equal(average @ bias, 0)
        partial_sum, remainder = 0 * r, bias
        for T in range(1, STEPS + 1):
            partial_sum, remainder = r - gain + P @ partial_sum, P @ remainder
            yield equal(average @ partial_sum, 0, T=T)
            yield equal(partial_sum, bias - remainder, T=T)

    yield centred_bias(one_step)
    yield from on_chains(centred)


def poisson(one_gain: bool = False) -> Formula:
    gain = "rho[1]*ones(n)" if one_gain else "rho"
    where = ["r, rho, V: vector(n)", GAIN, BIAS]
    return on_any_chain(f"{gain} + V == r + P*V", where, "use poisson-solution", changed=one_gain)


@claim(
    "poisson-equation",
    source=f"{LECTURE}, third lemma",
    **poisson().displayed,
    depends=["bias-formula", "bias-centred", "cesaro-limit"],
    timeout=SECONDS,
    expect="proved",
    note=CLOSED_FORM,
    neighbours={"with one gain for all states": {"one_gain": True}},
)
def poisson_equation(one_gain: bool = False) -> Iterator[Check]:
    """Gain and bias solve Poisson's equation, in periodic chains and with several classes too."""

    def solves(chain: MDP) -> Outcome:
        (P, r), (_, gain, bias) = dense(chain), limits(chain)
        return equal((gain[0] if one_gain else gain) + bias, r + P @ bias)

    yield poisson(one_gain)
    yield from on_chains(solves)
