"""Lemma 1 of Wu (2023): the weights α_τ^i that Q-learning gives to its past targets."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache

from lzproofs.theory.weights import weights
from lzproofs.verify import (
    AllOf,
    Check,
    Exhaustive,
    Formula,
    Outcome,
    Property,
    agrees,
    at_least,
    at_most,
    ball,
    claim,
    equal,
    grid,
)
from lzproofs.verify.strategies import integers, rationals

WEIGHTS = ["alpha(t) = (H + 1)/(H + t)", "w(i, t) = alpha(i)*prod(1 - alpha(j), j, i + 1, t)"]
DOMAIN = ["H: real >= 1", "t: int >= 1", *WEIGHTS]
HYPOTHESES = [r"H \ge 1", r"\tau \ge 1"]
HORIZONS = [Fraction(1), Fraction(2), Fraction(7, 2), Fraction(100)]
ROOT_SUM = "sum(w(i, t)/sqrt(i), i, 1, t)"

known_weights = cache(weights)


def numerically(test: Callable[[Fraction, int], Outcome], thorough: bool) -> Iterator[Check]:
    """Put `test` to the library's weights, and make sure that the formulas speak of the same."""
    last = 200 if thorough else 40
    yield AllOf(
        Exhaustive(
            test,
            grid(H=HORIZONS, t=range(1, last + 1)),
            range=f"H in {{1, 2, 7/2, 100}}, τ ≤ {last}",
        ),
        agrees(
            "w(i, t)",
            lambda H, t, i: known_weights(H, t)[i],
            (
                case
                for case in grid(H=HORIZONS, t=range(1, 7), i=range(1, 7))
                if case["i"] <= case["t"]
            ),
            where=[*DOMAIN, "i: int >= 1"],
            range="the same H, i ≤ τ ≤ 6",
        ),
        label="the library's weights",
    )
    anywhere = {"H": rationals(1, 1000), "t": integers(1, 60)}
    yield Property(test, anywhere, examples=30, range="1 ≤ H ≤ 1000, τ ≤ 60")


def root_sum(H: Fraction, t: int) -> object:
    """Σ α_τ^i / √i."""
    return sum(ball(w) / ball(i).sqrt() for i, w in enumerate(known_weights(H, t)) if i)


@claim(
    "lemma-1.1",
    source="Wu (2023), Lemma 1.1",
    statement=r"\frac{1}{\sqrt\tau} \le \sum_{i=1}^{\tau} \frac{\alpha_\tau^i}{\sqrt i}"
    r" \le \frac{2}{\sqrt\tau}",
    hypotheses=HYPOTHESES,
    expect="proved",
    timeout=40,
    neighbours={
        "upper constant 5/4": {"upper": Fraction(5, 4)},
        "lower constant 11/10": {"lower": Fraction(11, 10)},
    },
)
def weighted_roots(
    lower: Fraction = Fraction(1), upper: Fraction = Fraction(2), thorough: bool = False
) -> Iterator[Check]:
    """The weighted mean of 1/√i lies between 1/√τ and 2/√τ."""
    yield Formula(f"({lower})/sqrt(t) <= {ROOT_SUM} <= ({upper})/sqrt(t)", DOMAIN)

    def between(H: Fraction, t: int) -> Outcome:
        scaled = root_sum(H, t) * ball(t).sqrt()
        return [at_least(scaled, lower), at_most(scaled, upper)]

    yield from numerically(between, thorough)


def sharp_bounds(best: Fraction = Fraction(4, 3)) -> Formula:
    top, bottom = best.as_integer_ratio()
    approached = f"H == 1 implies {ROOT_SUM} >= {top}*sqrt(t)/({bottom}*(t + 1))"
    return Formula(f"{ROOT_SUM} <= {top}/({bottom}*sqrt(t)) and ({approached})", DOMAIN)


@claim(
    "lemma-1.1-best-constant",
    source="Wu (2023), Lemma 1.1, sharpened",
    **sharp_bounds().displayed,
    expect="proved",
    timeout=40,
    note="At H = 1 the ratio of the two bounds tends to 1, so no smaller constant will do.",
    neighbours={"13/10": {"best": Fraction(13, 10)}, "7/5": {"best": Fraction(7, 5)}},
)
def best_constant(best: Fraction = Fraction(4, 3), thorough: bool = False) -> Iterator[Check]:
    """The constant 2 of Lemma 1.1 can be 4/3, which H = 1 reaches up to a factor τ/(τ + 1)."""
    yield sharp_bounds(best)

    def approached(H: Fraction, t: int) -> Iterator[Outcome]:
        scaled = root_sum(H, t) * ball(t).sqrt()
        yield at_most(scaled, best)
        yield at_least(root_sum(Fraction(1), t) * ball(t).sqrt(), best * t / (t + 1))

    yield from numerically(approached, thorough)


@claim(
    "lemma-1.2",
    source="Wu (2023), Lemma 1.2",
    statement=r"\sum_{i=1}^{\tau} (\alpha_\tau^i)^2 \le \frac{2H}{\tau}",
    hypotheses=HYPOTHESES,
    expect="proved",
    timeout=40,
    neighbours={"without the factor 2": {"factor": 1}},
)
def squared_weights(factor: int = 2, thorough: bool = False) -> Iterator[Check]:
    """The squared weights sum to at most 2H/τ."""
    yield Formula(f"sum(w(i, t)^2, i, 1, t) <= {factor}*H/t", DOMAIN)

    def bounded(H: Fraction, t: int) -> Outcome:
        return at_most(sum(w * w for w in known_weights(H, t)[1:]), factor * H / t)

    yield from numerically(bounded, thorough)


@claim(
    "lemma-1.3a",
    source="Wu (2023), Lemma 1.3, first half",
    statement=r"\sum_{i=1}^{\tau} \alpha_\tau^i = 1",
    hypotheses=HYPOTHESES,
    expect="proved",
    neighbours={"without the first target": {"first": 2}},
)
def weights_sum_to_one(first: int = 1, thorough: bool = False) -> Iterator[Check]:
    """After any number of visits, the targets' weights sum to 1."""
    yield Formula(f"sum(w(i, t), i, {first}, t) == 1", DOMAIN)
    yield from numerically(lambda H, t: equal(sum(known_weights(H, t)[first:]), 1), thorough)


@claim(
    "lemma-1.3b",
    source="Wu (2023), Lemma 1.3, second half",
    statement=r"\sum_{\tau=i}^{\infty} \alpha_\tau^i = 1 + \frac1H",
    hypotheses=[r"H \ge 1", r"i \ge 1"],
    expect="proved",
    timeout=40,
    neighbours={"H + 1 in place of H": {"shift": 1}},
)
def total_influence(shift: int = 0, thorough: bool = False) -> Iterator[Check]:
    """Over all later visits, one target's weights sum to 1 + 1/H."""
    where = ["H: real >= 1", "i: int >= 1", *WEIGHTS]
    yield Formula(f"sum(w(i, t), t, i, oo) == 1 + 1/(H + {shift})", where)

    def converges(H: Fraction, t: int) -> Iterator[Outcome]:
        """After t terms, what is missing is t·α_t^i/H, which is at most a constant over t."""
        for i in range(1, min(t, 4) + 1):
            column = [known_weights(H, visits)[i] for visits in range(i, t + 1)]
            missing = 1 + 1 / (H + shift) - sum(column)
            yield equal(missing, t * column[-1] / H, i=i)
            yield at_most(missing, Fraction(i * (i + 1), t + 1), i=i)

    yield from numerically(converges, thorough)


@claim(
    "initial-weight",
    source="Wu (2023), equation (3.14)",
    statement=r"\alpha_\tau^0 = 0",
    hypotheses=HYPOTHESES,
    expect="proved",
    note="Equation (3.14) drops the term H·α_τ^0 without saying why.",
    neighbours={"before the first update": {"lag": 1}},
)
def initial_weight(lag: int = 0, thorough: bool = False) -> Iterator[Check]:
    """From the first update on, the initial value has no weight."""
    yield Formula(f"prod(1 - alpha(j), j, 1, t - {lag}) == 0", DOMAIN)
    yield from numerically(lambda H, t: equal(known_weights(H, t - lag)[0], 0), thorough)
