"""Section 3.3.1 of Wu (2023): the function f̃(n, ε, l), and the algebra that uses it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

from lzproofs.theory.branching import f_tilde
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
    claim,
    greater,
    grid,
)
from lzproofs.verify.strategies import integers, rationals, sequences

LEMMAS = Path(__file__).parent / "lemmas" / "f_tilde.toml"
DOMAIN = [
    "l: int >= 1",
    "eps: real in (0, 1/2]",
    "e := eps*(l - 1)",
    "f(n) = 0 if n < l else (n - e)/(1 + e)",
]
HYPOTHESES = [r"l \ge 1", r"0 < \epsilon \le \tfrac12"]
FLOORS = [Fraction(1, 3), Fraction(1, 2), Fraction(1, 100)]
FLOORS_AND_LEVELS = "ε in {1/100, 1/3, 1/2}, l ≤ 6"


def on_grid(test: Callable[..., Outcome], sizes: str, **axes: range) -> Check:
    """Put `test` to the library's f̃, and make sure that the formulas speak of the same."""
    shared = {"l": range(1, 7), "eps": FLOORS}
    return AllOf(
        Exhaustive(test, grid(**axes, **shared), range=f"{sizes}, {FLOORS_AND_LEVELS}"),
        agrees(
            "f(n)",
            lambda n, eps, l: f_tilde(n, eps, l),
            grid(n=range(9), **shared),
            where=["n: int >= 0", *DOMAIN],
            range=f"n ≤ 8, {FLOORS_AND_LEVELS}",
        ),
        label="the library's f̃",
    )


def superadditivity(strict: bool, thorough: bool) -> Iterator[Check]:
    exceeds, sign = (greater, ">") if strict else (at_least, ">=")
    least, most = int(strict), 40 if thorough else 10  # the strict form has no hope at n = 0
    yield Formula(f"f(n1 + n2) {sign} f(n1) + f(n2)", [f"n1, n2: int >= {least}", *DOMAIN])

    def merged(n: list[int], eps: Fraction, l: int) -> Outcome:
        return exceeds(f_tilde(sum(n), eps, l), sum(f_tilde(part, eps, l) for part in n))

    def paired(n1: int, n2: int, eps: Fraction, l: int) -> Outcome:
        return merged([n1, n2], eps, l)

    sizes = range(least, most + 1)
    yield on_grid(paired, f"n₁, n₂ ≤ {most}", n1=sizes, n2=sizes)
    yield Property(
        merged,
        {
            "n": sequences(integers(least, 1000), min_size=2, max_size=6),
            "eps": rationals(0, "1/2", open=True),
            "l": integers(1, 500),
        },
        examples=50,
        range="2 to 6 parts of up to 1000, l ≤ 500",
    )


@claim(
    "superadditivity",
    source="Wu (2023), Section 3.3.1",
    statement=r"\tilde f(n_1 + n_2, \epsilon, l) > \tilde f(n_1, \epsilon, l)"
    r" + \tilde f(n_2, \epsilon, l)",
    hypotheses=[r"n_1, n_2 \ge 1", *HYPOTHESES],
    expect="refuted",
    flaw="one-symbol",
    note="It has > for ≥. The sides are equal at l = 1, and when n₁ + n₂ < l. Harmless: the proof "
    "uses only ≥.",
)
def strictly_superadditive(thorough: bool = False) -> Iterator[Check]:
    """f̃ is strictly superadditive in n."""
    return superadditivity(strict=True, thorough=thorough)


@claim(
    "superadditivity-repaired",
    source="Wu (2023), Section 3.3.1, repaired",
    statement=r"\tilde f(n_1 + n_2, \epsilon, l) \ge \tilde f(n_1, \epsilon, l)"
    r" + \tilde f(n_2, \epsilon, l)",
    hypotheses=[r"n_1, n_2 \ge 0", *HYPOTHESES],
    repairs="superadditivity",
    expect="proved",
    neighbours={"strictly": {"strict": True}},
)
def superadditive(strict: bool = False, thorough: bool = False) -> Iterator[Check]:
    """f̃ is superadditive in n."""
    return superadditivity(strict, thorough)


def many_parts_formula(sign: str = ">=", least: int = 0, floor: str = "1/2") -> Formula:
    text = f"f(sum(n(x), x, 1, k)) {sign} sum(f(n(x)), x, 1, k)"
    where = [
        "k: int >= 1",
        f"n(x): int >= {least}",
        "l: int >= 1",
        f"eps: real in (0, {floor}]",
        "e := eps*(l - 1)",
        "f(s) := 0 if s < l else (s - e)/(1 + e)",
    ]
    if (sign, least, floor) != (">=", 0, "1/2"):
        return Formula(text, where, seconds=10)
    return Formula(text, where, proof="use f-tilde-superadditive", lemmas=LEMMAS)


@claim(
    "superadditivity-many",
    source="Wu (2023), Section 3.3.1, repaired",
    **many_parts_formula().displayed,
    depends=["superadditivity-repaired"],
    expect="proved",
    neighbours={
        "strictly": {"sign": ">"},
        "a negative part": {"least": -1},
        "a floor above 1": {"floor": "3"},
    },
)
def superadditive_many(
    sign: str = ">=", least: int = 0, floor: str = "1/2", thorough: bool = False
) -> Iterator[Check]:
    """f̃ is superadditive over any number of parts."""
    yield many_parts_formula(sign, least, floor)
    exceeds, most = greater if sign == ">" else at_least, 8 if thorough else 4

    def merged(n1: int, n2: int, n3: int, eps: Fraction, l: int) -> Outcome:
        parts = (n1, n2, n3)
        return exceeds(f_tilde(sum(parts), eps, l), sum(f_tilde(n, eps, l) for n in parts))

    sizes = range(most + 1)
    yield on_grid(merged, f"three parts of up to {most}", n1=sizes, n2=sizes, n3=sizes)


@claim(
    "f-tilde-upper",
    source="Wu (2023), Section 3.3.1, after equation (3.31)",
    statement=r"\tilde f(n, \epsilon, l) \le \frac{n}{\epsilon l}",
    hypotheses=[r"n \ge 0", *HYPOTHESES],
    expect="proved",
    neighbours={"half the bound": {"divisor": 2}},
)
def upper_bound(divisor: int = 1, thorough: bool = False) -> Iterator[Check]:
    """f̃ is at most n/(εl)."""
    yield Formula(f"f(n) <= n/({divisor}*eps*l)", ["n: int >= 0", *DOMAIN])

    def bounded(n: int, eps: Fraction, l: int) -> Outcome:
        return at_most(f_tilde(n, eps, l), n / (divisor * eps * l))

    most = 1000 if thorough else 40
    yield on_grid(bounded, f"n ≤ {most}", n=range(most + 1))
    yield Property(
        bounded,
        {"n": integers(0, 10**6), "eps": rationals(0, "1/2", open=True), "l": integers(1, 1000)},
        examples=50,
        range="n ≤ 10^6, l ≤ 1000",
    )


@claim(
    "eq-3.39",
    source="Wu (2023), equations (3.36) to (3.39)",
    statement=r"1 + \sum_{x} \tilde f(n_x, \epsilon, l)"
    r" \le \frac{n - e}{1 + e} - \frac{\sum_{x} y_x (n_x - e)}{1 + e}",
    hypotheses=[
        r"\sum_x n_x = n - 1",
        r"|\mathbb{X}| \ge 2",
        r"e = \epsilon(l - 1)",
        r"y_x = [n_x < l]",
        *HYPOTHESES,
    ],
    expect="proved",
    timeout=40,
    note="The algebra is right, and is proved as two links that meet at (3.37). The sum that it is "
    "given is wrong: see subtree-visits.",
    neighbours={"no phrase ends at the pair": {"ended": 0}, "one response": {"fewest": 1}},
)
def splitting(ended: int = 1, fewest: int = 2, thorough: bool = False) -> Iterator[Check]:
    """Algebra: if the responses share n − 1 phrases, their values of f̃ satisfy (3.39)."""
    yield AllOf(
        Formula(
            "sum(f(s(x)), x, 1, k)"
            " == (sum(s(x), x, 1, k) - k*e - sum(s(x) - e if s(x) < l else 0, x, 1, k))/(1 + e)",
            ["k: int >= 1", "s(x): int >= 0", *DOMAIN],
            label="(3.36) to (3.37), for any number k of responses",
        ),
        Formula(
            f"1 + (n - {ended} - k*e - light)/(1 + e) <= (n - e)/(1 + e) - light/(1 + e)",
            [f"k: int >= {fewest}", "n: int >= 1", "light: real", *DOMAIN],
            label="(3.37) to (3.39)",
        ),
        label="formulas",
    )

    def split(k: int, n1: int, others: int, eps: Fraction, l: int) -> Outcome:
        shares, e = [n1] + [others] * (k - 1), eps * (l - 1)
        light = sum(share - e for share in shares if share < l)
        left = 1 + sum(f_tilde(share, eps, l) for share in shares)
        return at_most(left, (sum(shares) + ended - e - light) / (1 + e))

    most = 20 if thorough else 6
    sizes = range(most + 1)
    extent = f"up to 3 responses; n_x ≤ {most}, equal after the first"
    yield on_grid(split, extent, k=range(fewest, 4), n1=sizes, others=sizes)
