"""Result 2 of docs/bounding-u.md: counts halve along a phrase, so it adds little to U."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from lzproofs.theory.bounds import BAND_SUM, ROOT_CONSTANT, floor_halving, gain_per_phrase
from lzproofs.theory.game import next_phrase_gain
from lzproofs.verify import Check, Exhaustive, Outcome, at_most, ball, claim, grid

from .._parsing import changed
from .._u_bound import (
    FLOOR,
    FLOORS,
    NO_FLOOR,
    PAGE,
    chain,
    large_size,
    obeyed,
    rounded_down,
    rounded_up,
    worst_gains,
    worst_stay,
)
from ._counts import (
    ADAPTED,
    ALL_HALVE,
    CHAIN,
    COUNTS,
    FROM_PARSING,
    HALVING_RUN,
    PARSING,
    gain,
    lacking,
    theorem,
    without_parsing,
)

SOURCE = f"{PAGE}, result 2"

# Y is what the phrase of step s adds from that step on. So s may be the phrase's first step.
PER_PHRASE = theorem(
    "E[Y | F(s)] <= G",
    [
        *("T: int >= 1", "s: int in [1, T]", "p: real in (0, 1]"),
        *(*COUNTS, *PARSING.values(), ALL_HALVE, gain("p")),
        "Y := sum(1/sqrt(m(t) + 1) if u(t) == u(s) else 0, t, s, T)",
    ],
    "use rest-of-phrase with K(t) = F(t)",
    ["s == 1", "p == 1", *HALVING_RUN],
)
SURELY = ["s == 2", "p == 1"]


@claim(
    "u-per-phrase",
    source=SOURCE,
    **PER_PHRASE.displayed,
    depends=[*FROM_PARSING, "u-per-phrase.floor"],
    expect="proved",
    note="Y is what the phrase of a fixed step s adds from that step on. Under a floor ε, counts "
    f"halve with p = (|X| − 1)ε, whatever the agent does. {ADAPTED}",
    neighbours={
        "constants a tenth as large": {"share": Fraction(1, 10)},
        "no floor": {"floored": False, **lacking(ALL_HALVE, SURELY, CHAIN)},
        **without_parsing(SURELY, "counts", "falling", "phrases"),
    },
    timeout=120,
)
def per_phrase(
    share: Fraction = Fraction(1),
    floored: bool = True,
    without: str = "",
    at: Sequence[str] = (),
    thorough: bool = False,
) -> Iterator[Check]:
    """If counts halve with probability p, a phrase adds at most G(p) to U in the mean."""
    if share == 1:
        yield changed(PER_PHRASE, "", without, at)
    else:
        yield changed(PER_PHRASE, f"E[Y | F(s)] <= 2 + {share}*(G - 2)", at=PER_PHRASE.example)

    def bound(floor: Fraction, responses: int) -> Fraction:
        return 2 + share * (rounded_down(gain_per_phrase(floor_halving(floor, responses))) - 2)

    most, floors = large_size(thorough), [Fraction(1, 100), *FLOORS]

    def on_worst_tree(contexts: int, floor: Fraction) -> Outcome:
        gain = worst_gains(obeyed(floor, floored), most)[contexts]
        return at_most(rounded_up(gain, contexts + 1), bound(floor, 2))

    yield Exhaustive(
        on_worst_tree,
        grid(contexts=range(most + 1), floor=floors),
        range=f"all play on every tree of up to {most} contexts, alphabets of 2, five floors",
        label="every tree",
    )

    def on_chain(contexts: int, floor: Fraction, responses: int) -> Outcome:
        gain = next_phrase_gain(chain(contexts), obeyed(floor, floored), responses=responses)
        return at_most(gain.high, bound(floor, responses))

    sizes = [2**power for power in range(10 if thorough else 8)]
    yield Exhaustive(
        on_chain,
        grid(contexts=sizes, floor=floors[:3], responses=[2, 3]),
        range=f"all play on chains of 1, 2, 4, ..., {sizes[-1]} contexts, with 2 and 3 responses",
        label="long chains",
    )


@claim(
    "u-per-phrase.window",
    source=f"{PAGE}, the window lemma",
    statement=r"\mathbb E[\#\{\text{steps of the phrase with } w \le m < 2w\} \mid \text{past}] "
    r"\le 1/p",
    hypotheses=[FLOOR, r"w \ge 1"],
    depends=["u-per-phrase.halving"],
    expect="verified",
    neighbours={"a window four times as wide": {"ratio": 8}, **NO_FLOOR},
    timeout=60,
)
def window(ratio: int = 2, floored: bool = True, thorough: bool = False) -> Check:
    """With a floor, a phrase spends at most 1/p steps, in the mean, at counts from w to 2w − 1."""
    most = large_size(thorough)

    def brief(least: int, floor: Fraction) -> Outcome:
        steps = worst_stay(range(least, ratio * least), obeyed(floor, floored), most)
        return at_most(steps, 1 / floor_halving(floor, 2))

    return Exhaustive(
        brief,
        grid(least=[1, 2, 3, 4, 8, 16], floor=FLOORS),
        range=f"all play on every tree of up to {most} contexts, alphabets of 2, four floors, "
        "w in {1, 2, 3, 4, 8, 16}",
    )


@claim(
    "u-per-phrase.band-sum",
    source=SOURCE,
    statement=r"\sum_{j \ge 0} (2^j + 1)^{-1/2} \le 2.9069",
    expect="verified",
    neighbours={"2.9068": {"constant": 2.9068}},
)
def band_sum(constant: float = BAND_SUM) -> Check:
    """The series of 1/sqrt(2^j + 1) sums to at most 2.9069."""

    def enclosed(terms: int) -> Outcome:
        head = sum(ball(2**j + 1).rsqrt() for j in range(terms))
        tail = ball(0).union(4 * ball(2**terms).rsqrt())  # a geometric series, as 2 + √2 < 4
        return at_most(head + tail, Fraction(str(constant)))

    return Exhaustive(enclosed, [{"terms": 80}], range="the whole series, in ball arithmetic")


@claim(
    "u-per-phrase.root-bound",
    source=SOURCE,
    statement=r"\sum_{j \ge 0} \frac{\min(1/p, \; 2^j + 1)}{\sqrt{2^j + 1}} \le 5.83/\sqrt p",
    hypotheses=[r"0 < p \le 1"],
    expect="verified",
    neighbours={"5.82": {"constant": 5.82}},
)
def root_bound(constant: float = ROOT_CONSTANT) -> Check:
    """The series of min(1/p, 2^j + 1)/sqrt(2^j + 1) sums to at most 5.83/√p."""

    def bounded(p: Fraction) -> Outcome:
        terms = 2 * p.denominator.bit_length() + 40
        head = sum(ball(min(1 / p, 2**j + 1)) * ball(2**j + 1).rsqrt() for j in range(terms))
        tail = ball(0).union(4 * ball(2**terms).rsqrt() / ball(p))
        return at_most(head + tail, ball(Fraction(str(constant))) / ball(p).sqrt())

    # Between these kinks, √p times the sum is convex in log p, so it is largest at one of them.
    kinks = [Fraction(1), *(Fraction(1, 2**j + 1) for j in range(41))]
    return Exhaustive(bounded, grid(p=kinks), range="p = 1, and p = 1/(2^j + 1) for j ≤ 40")
