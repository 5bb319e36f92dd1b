"""The algebra beneath result 7 of docs/bounding-u.md, the bounds on regret."""

from lzproofs.verify import Check, Formula, claim

from .._u_bound import PAGE

SOURCE = f"{PAGE}, result 7"


@claim(
    "regret-rate.discounting",
    source=f"{SOURCE}, step 1",
    statement=r"J - (1 - \gamma) y + \gamma c \le c, \quad c = HJ - \min v",
    hypotheses=[r"y \ge \min v", r"H \ge 1"],
    expect="proved",
    neighbours={"(H − 1)J": {"weight": "(H - 1)"}},
)
def discounting(weight: str = "H") -> Check:
    """Algebra for step 1: c = HJ − min v has J − (1 − γ)y + γc ≤ c, for any y ≥ min v."""
    return Formula(
        "J - y/H + (1 - 1/H)*c <= c",
        where=["H: real >= 1", "J, v: real", "y: real >= v", f"c := {weight}*J - v"],
    )


@claim(
    "regret-rate.exponent",
    source=f"{SOURCE}, step 3",
    statement=r"\frac{2 b_\tau^2}{(2S)^2 W} \ge 4\iota, \quad b_\tau = 4S\sqrt{H\iota/\tau}",
    hypotheses=[r"0 < W = \sum_i (\alpha_\tau^i)^2 \le 2H/\tau"],
    depends=["lemma-1.2"],
    expect="proved",
    neighbours={"a bonus with 3 in place of 4": {"factor": 3}},
)
def exponent(factor: int = 4) -> Check:
    """Algebra for step 3: if W ≤ 2H/τ, then 2b²/((2S)²W) is at least 4ι."""
    return Formula(
        f"2*({factor}*S*sqrt(H*iota/t))^2/((2*S)^2*W) >= 4*iota",
        where=["S, H, iota, t: real > 0", "W: real in (0, 2*H/t]"],
    )


@claim(
    "regret-rate.union",
    source=f"{SOURCE}, step 3",
    statement=r"2 T^2 e^{-4\iota} = 2 T^2 (\delta/2T)^4 \le \delta/T^2",
    hypotheses=[r"T \ge 1", r"0 < \delta < 1"],
    depends=["regret-rate.exponent"],
    expect="proved",
    neighbours={"an exponent of 3ι": {"power": 3}},
)
def union(power: int = 4) -> Check:
    """Algebra for step 3: 2T²(δ/2T)⁴ is at most δ/T²."""
    return Formula(
        f"2*T^2*(delta/(2*T))^{power} <= delta/T^2", where=["T: real >= 1", "delta: real in (0, 1)"]
    )


@claim(
    "regret-rate.reweighting",
    source=f"{SOURCE}, step 5",
    statement=r"\gamma (1 + 1/H) \le 1",
    hypotheses=[r"H \ge 1"],
    depends=["lemma-1.3b"],
    expect="proved",
    neighbours={"no discount": {"discount": "1"}},
)
def reweighting(discount: str = "(1 - 1/H)") -> Check:
    """Algebra for step 5: γ(1 + 1/H) is at most 1."""
    return Formula(f"{discount}*(1 + 1/H) <= 1", where=["H: real >= 1"])


@claim(
    "regret-rate.heavy-constant",
    source=f"{SOURCE}c",
    statement=r"12 S\sqrt{H\iota} \cdot \frac{2}{\sqrt{\lceil n_1/2 \rceil}} \le 12",
    hypotheses=[r"x = 16 S^2 H \iota \ge 1", r"n_1 = \lfloor x \rfloor"],
    depends=["u-rate.light-count"],
    expect="proved",
    neighbours={"10 in place of 12": {"constant": 10}},
)
def heavy_constant(constant: int = 12) -> Check:
    """Algebra for result 7c: if n₁ ≥ 1, then 2S·sqrt(Hι/⌈n₁/2⌉) is at most 1."""
    return Formula(
        f"36*x <= {constant}^2*ceil(floor(x)/2)", where=["x: real >= 1"], label="squared"
    )


@claim(
    "regret-rate.order-with-floor",
    source=f"{SOURCE}b",
    statement=r"\frac{T}{H} + \sqrt{T \ln T} + (H + \sqrt{H \ln T}) \frac{T}{\ln T} "
    r"= O\left(T/(\ln T)^{1/3}\right)",
    hypotheses=[r"H = (\ln T)^{1/3}"],
    expect="proved",
    neighbours={"the exponent 1/2": {"power": "1/2"}},
)
def order_with_floor(power: str = "1/3") -> Check:
    """A limit for result 7b: at H = (ln T)^(1/3), the four terms shown are O(T/(ln T)^(1/3))."""
    return Formula(
        f"T/H + sqrt(T*log(T)) + (H + sqrt(H*log(T)))*T/log(T) = O(T/log(T)^({power}))",
        where=["T -> oo", "H := log(T)^(1/3)"],
    )


@claim(
    "regret-rate.order-without-floor",
    source=f"{SOURCE}c",
    statement=r"\frac{T}{H} + H + \frac{HT}{\ln T}(1 + \ln(H \ln T)) + \frac{T}{\sqrt{\ln T}} "
    r"= O\left(T\sqrt{\ln\ln T/\ln T}\right)",
    hypotheses=[r"H = \sqrt{\ln T/\ln\ln T}"],
    expect="proved",
    neighbours={"without the ln ln T": {"top": "1"}},
)
def order_without_floor(top: str = "log(log(T))") -> Check:
    """A limit for result 7c: at H = sqrt(ln T/ln ln T), the four terms shown are O(T/H)."""
    return Formula(
        f"T/H + H + H*T/log(T)*(1 + log(H*log(T))) + T/sqrt(log(T)) = O(T*sqrt({top}/log(T)))",
        where=["T -> oo", "H := sqrt(log(T)/log(log(T)))"],
    )
