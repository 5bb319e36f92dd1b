"""The steps of docs/tight-rate.md that the machine proves, for all numbers and sizes."""

from lzproofs.verify import Check, Formula, claim

PAGE = "lzproofs, docs/tight-rate.md"


def written(text: str, where: list[str], proof: str, intact: bool) -> Formula:
    """A false neighbour has no proof to follow, and goes straight to the refuters."""
    return Formula(text, where, proof=proof) if intact else Formula(text, where)


@claim(
    "regret-tight.counting",
    source=f"{PAGE}, result 8, step 4",
    statement=r"u - 1 - (\sigma F + 1)\frac{y - 1}{\sigma - 1}"
    r" \ge \left(1 - \frac{8|A|y}{n_1}\right) u - y",
    hypotheses=[r"0 \le F \le 6|A|u/n_1", r"\sigma \ge 4,\ y = \sigma^j \ge 1"],
    expect="proved",
    neighbours={"three symbols": {"symbols": 3}, "more busy contexts": {"busy": 7}},
)
def counting(symbols: int = 4, busy: int = 6) -> Check:
    """Algebra for result 8: with F ≤ 6|A|u/n₁, u − 1 − (σF + 1)(y − 1)/(σ − 1) is at least
    (1 − 8|A|y/n₁)u − y.
    """
    return Formula(
        "u - 1 - (sigma*F + 1)*(y - 1)/(sigma - 1) >= (1 - 8*A*y/n)*u - y",
        where=[
            *(f"sigma: real >= {symbols}", "y: real >= 1", "u, A, n: real > 0"),
            f"F: real in [0, {busy}*A*u/n]",
        ],
    )


@claim(
    "regret-tight.clipping",
    source=f"{PAGE}, result 9, step 1",
    statement=r"(D - \kappa)_+ + (\Delta - \kappa)_+ \le d + (e - \kappa/H)_+"
    r" + \gamma \sum_{i=1}^n \alpha_i (\Delta'_i - \kappa)_+",
    hypotheses=[
        r"D + \Delta - d \le e + \gamma \sum_{i=1}^n \alpha_i \Delta'_i",
        r"\kappa, D, \Delta, d \ge 0",
        r"\alpha \text{ is a distribution},\ \gamma = 1 - 1/H,\ H \ge 1",
    ],
    expect="proved",
    neighbours={
        "the bonus clipped by all of κ": {"share": "kappa"},
        "no optimism": {"optimism": ""},
    },
)
def clipping(share: str = "kappa/H", optimism: str = ">= 0") -> Check:
    """One step's error bound survives clipping every error by κ, and the bonus by κ/H."""
    clipped = "sum(alpha[i]*max(y[i] - kappa, 0), i, 1, n)"
    return written(
        "max(D - kappa, 0) + max(Delta - kappa, 0)"
        f" <= d + max(c - {share}, 0) + (1 - 1/H)*{clipped}",
        where=[
            *("n: int >= 1", "H: real >= 1", "kappa, D, d: real >= 0", "c: real"),
            *(f"Delta: real {optimism}", "alpha: distribution(n)", "y: vector(n)"),
            "D + Delta - d <= c + (1 - 1/H)*sum(alpha[i]*y[i], i, 1, n)",
        ],
        proof=f"""
have sum(alpha[i]*(y[i] - kappa), i, 1, n) <= {clipped}
have sum(alpha[i]*y[i], i, 1, n) - kappa <= {clipped}
have {clipped} >= 0
""",
        intact=(share, optimism) == ("kappa/H", ">= 0"),
    )


@claim(
    "regret-tight.clipped-bonus",
    source=f"{PAGE}, result 9, step 3",
    statement=r"\sum_{n=1}^N \left(\frac{b}{\sqrt n} - c\right)_+ \le \frac{b^2}{c}",
    hypotheses=[r"b, c > 0"],
    expect="proved",
    neighbours={"no clipping": {"cut": "0"}, "half the bound": {"bound": "b^2/(2*c)"}},
)
def clipped_bonus(cut: str = "c", bound: str = "b^2/c") -> Check:
    """However often a pair is visited, its bonuses b/√n, each clipped by c, total at most b²/c."""
    # What may still come after N visits is at most (b − c√N)₊²/c.
    return written(
        f"sum(max(b/sqrt(n) - {cut}, 0), n, 1, N) <= {bound}",
        where=["N: int >= 1", "b, c: real > 0"],
        proof="""
have max(b/s - c, 0) + max(b - c*s, 0)^2/c <= max(b - c*r, 0)^2/c\
 given r: real >= 0; s: real > 0; s^2 == r^2 + 1
have sum(max(b/sqrt(n) - c, 0), n, 1, N) + max(b - c*sqrt(N), 0)^2/c <= b^2/c
  induction N from 1
    have max(b - c, 0) + max(b - c, 0)^2/c <= b^2/c
  have max(b/sqrt(N + 1) - c, 0) + max(b - c*sqrt(N + 1), 0)^2/c <= max(b - c*sqrt(N), 0)^2/c
""",
        intact=(cut, bound) == ("c", "b^2/c"),
    )


@claim(
    "regret-tight.gaps",
    source=f"{PAGE}, result 10",
    statement=r"g \le 4\,(D - g_{\min}/4)_+",
    hypotheses=[r"0 \le g \le 2D", r"g = 0 \text{ or } g \ge g_{\min} > 0"],
    expect="proved",
    neighbours={"no least gap": {"least": "0"}, "too short a horizon": {"ratio": 3}},
)
def gaps(least: str = "m", ratio: int = 2) -> Check:
    """Algebra for result 10: a gap g ≤ 2D that is 0 or at least m is at most 4(D − m/4)₊."""
    return Formula(
        "g <= 4*max(D - m/4, 0)",
        where=["m: real > 0", "g, D: real >= 0", f"g == 0 or g >= {least}", f"g <= {ratio}*D"],
    )


@claim(
    "regret-tight.light-count",
    source=f"{PAGE}, results 10 and 11",
    statement=r"\ln(16 S^2 H \iota) = O(\ln\ln T)",
    hypotheses=[r"S = H = \ln T,\ \iota = \ln(2T^2)"],
    expect="proved",
    neighbours={"a horizon of √T": {"horizon": "sqrt(T)"}},
)
def light_count(horizon: str = "log(T)") -> Check:
    """A limit for result 10: at S = H = ln T and δ = 1/T, ln(16S²Hι) is O(ln ln T)."""
    return Formula(
        "log(16*S^2*H*log(2*T^2)) = O(log(log(T)))",
        where=["T -> oo", "S := log(T)", f"H := {horizon}"],
    )


@claim(
    "regret-tight.epochs",
    source=f"{PAGE}, result 12",
    statement=r"\sum_{j=1}^m \frac{2^j}{j} \le 3 \cdot \frac{2^m}{m}",
    expect="proved",
    neighbours={"2 in place of 3": {"factor": 2}},
)
def epochs(factor: int = 3) -> Check:
    """The sum of 2ʲ/j up to m is at most three times its last term."""
    return Formula(f"sum(2^j/j, j, 1, m) <= {factor}*2^m/m", where=["m: int >= 1"])
