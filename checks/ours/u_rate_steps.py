"""The steps beneath results 3, 4 and 6 of docs/bounding-u.md that need no runs."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import arb

from lzproofs.theory import bounds
from lzproofs.theory.adversary import worst_case
from lzproofs.theory.tree import Context, Tree
from lzproofs.verify import Check, Exhaustive, Formula, Outcome, at_most, ball, claim, grid

from .._parsing import FACTS, changed
from .._u_bound import (
    FLOOR,
    FLOORS,
    NO_FLOOR,
    PAGE,
    chain,
    large_size,
    mean_u_at_most,
    obeyed,
    rounded_down,
    small_trees,
    worst_stay,
)
from ._counts import (
    ALL_HALVE,
    CHAIN,
    COUNTS,
    FROM_PARSING,
    HALVING_RUN,
    PARSING,
    lacking,
    stream,
    theorem,
)


@claim(
    "u-rate-with-floor.exact",
    source=f"{PAGE}, result 3",
    statement=r"\mathbb E U \le G(p)\, u",
    hypotheses=[FLOOR, r"\text{adaptive play for } u \text{ phrases}"],
    depends=["u-per-phrase"],
    expect="verified",
    neighbours={"a fifth of the bound": {"share": Fraction(1, 5)}, **NO_FLOOR},
    timeout=60,
)
def mean_u(share: Fraction = Fraction(1), floored: bool = True, thorough: bool = False) -> Check:
    """With a floor, no adaptive adversary makes U exceed G(p) a phrase, in the mean."""

    def bound(phrases: int, floor: Fraction) -> Fraction:
        halving = bounds.floor_halving(floor, 2)
        return share * rounded_down(bounds.mean_u_with_floor(phrases, halving))

    return mean_u_at_most(bound, "adaptive", 10 if thorough else 8, floored, thorough)


# A pair with more than M visits has had just one step with the count M. So `reached` is f(M + 1).
LEVEL_LEMMA = theorem(
    "E[reached] <= E[u(T)]/(p*ceil(M/2))",
    [
        *("T, M: int >= 1", "p: real in (0, 1]", *COUNTS, *PARSING.values(), FACTS["LEVELS"]),
        ALL_HALVE,
        "reached := sum(1 if m(t) == M else 0, t, 1, T)",
    ],
    "use level-lemma with K(t) = F(t)",
    ["M == 2", "p == 1", *HALVING_RUN],
)


@claim(
    "u-rate-with-floor.levels",
    source=f"{PAGE}, result 3",
    **LEVEL_LEMMA.displayed,
    depends=[*FROM_PARSING, "parsing-rule.levels", "u-per-phrase.floor"],
    expect="proved",
    note="The formula counts the steps with the count M. A pair has one such step if it has over M "
    "visits, and otherwise none, so these number f(M + 1).",
    neighbours={
        "a quarter of the bound": {"share": Fraction(1, 4)},
        "no floor": {"floored": False, **lacking(ALL_HALVE, ["M == 11", "p == 1"], CHAIN)},
        "a pair may skip a count": lacking(
            FACTS["LEVELS"], ["M == 4", "p == 1"], stream(2, N="8 - 4*t", m="8 - 4*t", u="1")
        ),
    },
    timeout=60,
)
def levels(
    share: Fraction = Fraction(1),
    floored: bool = True,
    without: str = "",
    at: Sequence[str] = (),
    thorough: bool = False,
) -> Iterator[Check]:
    """If counts halve with probability p, then E f(l) is at most E u/(p⌊l/2⌋), for l = M + 1."""
    text = "" if share == 1 else LEVEL_LEMMA.text.replace("<=", f"<= {share}*")
    yield changed(LEVEL_LEMMA, text, without, at or LEVEL_LEMMA.example)

    def bounded(phrases: int, level: int, floor: Fraction) -> Outcome:
        bound = bounds.mean_pairs_at_level(phrases, bounds.floor_halving(floor, 2), level)
        return at_most(worst_case(phrases, obeyed(floor, floored), level).value, share * bound)

    sizes = range(2, (10 if thorough else 8) + 1)
    # Those sizes pass with no floor too. Many more phrases are cheap only at a high level.
    far = {"phrases": 24, "level": 20, "floor": Fraction(1, 2)}
    yield Exhaustive(
        bounded,
        [*grid(phrases=sizes, level=sizes, floor=FLOORS), far],
        range=f"all play with alphabets of 2: up to {sizes[-1]} phrases at four floors, and "
        "{phrases} phrases at l = {level}, ε = {floor}".format(**far),
    )


@claim(
    "u-rate-with-floor.length",
    source=f"{PAGE}, result 3",
    statement=r"\mathbb E[\#\{\text{steps of the phrase with } m \le M\} \mid \text{past}] "
    r"\le 2 + (1 + \log_2 M)/p",
    hypotheses=[FLOOR, r"M \ge 1"],
    depends=["u-per-phrase.window"],
    expect="verified",
    neighbours={"half of the bound": {"share": Fraction(1, 2)}, **NO_FLOOR},
    timeout=60,
)
def length(share: Fraction = Fraction(1), floored: bool = True, thorough: bool = False) -> Check:
    """With a floor, a phrase's steps at counts up to M average at most 2 + (1 + log₂ M)/p."""
    most = large_size(thorough)

    def short(largest: int, floor: Fraction) -> Outcome:
        steps = worst_stay(range(largest + 1), obeyed(floor, floored), most)
        bound = bounds.steps_per_phrase(largest, bounds.floor_halving(floor, 2))
        return at_most(steps, share * rounded_down(bound))

    return Exhaustive(
        short,
        grid(largest=[1, 2, 8, most], floor=FLOORS),
        range=f"all play on every tree of up to {most} contexts, alphabets of 2, four floors, "
        f"M in {{1, 2, 8, {most}}}",
    )


@claim(
    "u-high-probability.moment",
    source=f"{PAGE}, result 4",
    statement=r"\mathbb E[e^{pY} \mid \text{past}] \le e^{2p + 4}",
    hypotheses=[FLOOR],
    depends=["u-high-probability.geometric", "u-high-probability.log-sum", "u-per-phrase.window"],
    expect="verified",
    neighbours={"without the 4": {"constant": 0}, **NO_FLOOR},
    timeout=60,
)
def moment(
    constant: int = bounds.LOG_MOMENT, floored: bool = True, thorough: bool = False
) -> Check:
    """With a floor, a phrase's gain Y has E exp(pY) at most exp(2p + 4)."""

    def bounded(tree: Tree, floor: Fraction) -> Outcome:
        p, least = ball(bounds.floor_halving(floor, 2)), obeyed(floor, floored)

        def largest(context: Context) -> arb:
            if not tree.visits[context]:
                return p.exp()
            options = []
            for action in range(2):
                low, high = (largest((*context, (action, x))) for x in range(2))
                mean = ball(least) * (low + high) + ball(1 - 2 * least) * low.max(high)
                options.append((p * ball(tree.counts[context, action] + 1).rsqrt()).exp() * mean)
            return options[0].max(options[1])

        return at_most(largest(()), (2 * p + constant).exp())

    most = 7 if thorough else 5
    trees = [tree for size in range(1, most + 1) for tree in small_trees(size, 2)]
    return Exhaustive(
        bounded,
        grid(tree=[*trees, chain(16), chain(128)], floor=[Fraction(1, 100), *FLOORS]),
        range=f"all play on every tree of up to {most} contexts, and on chains of 16 and 128; "
        "alphabets of 2, five floors",
    )


@claim(
    "u-high-probability.geometric",
    source=f"{PAGE}, result 4",
    statement=r"\frac{p}{e^{-pg} - 1 + p} \le \frac{1}{1 - g}",
    hypotheses=[r"0 < p \le 1", r"0 < g < 1"],
    expect="proved",
    neighbours={"1 + g": {"bound": "(1 + g)"}},
)
def geometric_moment(bound: str = "1/(1 - g)") -> Check:
    """Algebra: p/(exp(−pg) − 1 + p) is at most 1/(1 − g)."""
    return Formula(
        f"p <= (exp(-p*g) - 1 + p)*{bound}", where=["p: real in (0, 1]", "g: real in (0, 1)"]
    )


@claim(
    "u-high-probability.log-sum",
    source=f"{PAGE}, result 4",
    statement=r"-\sum_{j \ge 0} \ln\left(1 - (2^j + 1)^{-1/2}\right) \le 4",
    expect="verified",
    neighbours={"3.99": {"constant": Fraction(399, 100)}},
)
def log_sum(constant: Fraction = Fraction(bounds.LOG_MOMENT)) -> Check:
    """The series of −ln(1 − 1/sqrt(2^j + 1)) sums to at most 4."""

    def enclosed(terms: int) -> Outcome:
        head = -sum((1 - ball(2**j + 1).rsqrt()).log() for j in range(terms))
        tail = ball(0).union(8 * ball(2**terms).rsqrt())  # −ln(1 − g) ≤ 2g for g ≤ 1/2
        return at_most(head + tail, constant)

    return Exhaustive(enclosed, [{"terms": 80}], range="the whole series, in ball arithmetic")


@claim(
    "u-rate.light-count",
    source=f"{PAGE}, result 6",
    statement=r"\lceil \lfloor x \rfloor / 2 \rceil \ge x/4",
    hypotheses=[r"x = 16 S^2 H \iota \ge 1"],
    expect="proved",
    neighbours={"without x ≥ 1": {"least": 0}},
)
def light_count(least: int = 1) -> Check:
    """Algebra: if n₁ ≥ 1, then ⌈n₁/2⌉ is at least 4S²Hι."""
    return Formula("ceil(floor(x)/2) >= x/4", where=[f"x: real >= {least}"])
