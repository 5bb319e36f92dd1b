"""Random claims: true by construction, mutated, or drawn with no thought of their truth."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random

RELATION = re.compile(r" (<=|>=|==|<|>) ")
DOMAINS = {  # a declaration, and values from it
    "real": "0 1 -1 2 -3 1/2 -1/3 1/1000 -1/100 7/5 20 -25",
    "real > 0": "1 2 1/2 1/3 3 1/1000 1/50 9/10 11/10 30 1000",
    "real >= 0": "0 1 2 1/2 3 1/1000 1/50 9/10 11/10 30 1000",
    "real >= 1": "1 2 3/2 3 101/100 10 50 1000",
    "real in (0, 1)": "1/2 1/3 3/4 1/1000 999/1000 1/10 49/100 9/10",
    "real in [0, 1]": "0 1 1/2 1/3 3/4 1/1000 999/1000 9/10",
    "real in [-1, 2]": "-1 0 1 2 1/2 -1/2 3/2 1/100 -99/100",
    "int >= 1": "1 2 3 4 5 8 13 30",
    "int >= 0": "0 1 2 3 4 7 12 25",
    "int": "0 1 2 3 5 -1 -2 -3",
    "int <= 0": "0 -1 -2 -5",
}
COUNTS = ["int", "int", "int >= 0", "int >= 1", "int <= 0"]
ORDERS = ["O", "o", "Theta", "Omega"]
NEAR_INTEGERS = [
    ("cos(10^(-{k}))", "1"),
    ("exp(-10^(-{k}))", "1"),
    ("log(cos(10^(-{k})))", "0"),
    ("log(1 - 10^(-{k}))", "0"),
    ("log(10^{k} - 1)/log(10)", "{k}"),
    ("log(2^{k} + 1)/log(2)", "{k}"),
    ("10^{k}*sin(10^(-{k}))", "1"),
    ("sqrt(4 + 10^(-{k}))", "2"),
    ("2*atan(10^{k})/pi", "1"),
    ("exp(pi*sqrt(163))", "262537412640768744"),
]
RANGES = "1 to m; 1 to m - 1; m to 0; m to 2; -m to m; m to T; 1 to T + m; T to T + m; T - m to T"
TERMS = "1/(T + i); 1/(2*T - i); 1/(T + i)^2; log(T + i); sqrt(T + i); T + i; i/T; (T + i)^(-a); 1"
MEMBERS = "k/T; k/T^2; k*(T - k)/T^2; 1/k; log(k)/log(T); k^2/T; (T - k)/T; 1/k + k/T; sqrt(k)"

# True for all P, Q > 0, all U, V in (0, 1), all real R and S, and all integers N >= 1.
THEOREMS = """
log(P) <= P - 1; log(P) >= 1 - 1/P; exp(R) >= 1 + R; log(1 + P) >= 2*P/(2 + P)
log(1 + P) <= P/sqrt(1 + P); 2*sqrt(P*Q) <= P + Q; sqrt(P + Q) <= sqrt(P) + sqrt(Q)
2*R*S <= R^2 + S^2; (R + S)^2 <= 2*R^2 + 2*S^2; abs(R + S) <= abs(R) + abs(S); P + 1/P >= 2
exp(R) + exp(-R) <= 2*exp(R^2/2); exp(-P) <= 1 - P + P^2/2; (1 + 1/P)^P <= E; log(P) <= P/E
U*log(U/V) + (1 - U)*log((1 - U)/(1 - V)) >= 2*(U - V)^2; U*(1 - U) <= 1/4; U <= 2*log(1 + U)
exp(U) <= 1 + U + U^2; (1 - U)^N <= exp(-U*N); (1 + P)^N >= 1 + N*P; -U*log(U) <= 1/E
min(P, Q) <= 2*P*Q/(P + Q); max(R, S) <= log(exp(R) + exp(S)); floor(R) <= R; ceil(R) < R + 1
floor(R) + floor(S) <= floor(R + S); sin(P) <= P; cos(R) >= 1 - R^2/2; atan(P) <= P
P^U <= 1 + U*(P - 1); P^U*Q^(1 - U) <= U*P + (1 - U)*Q; sqrt(P + 1) - sqrt(P) <= 1/(2*sqrt(P))
sum(1/i, i, 1, N) <= 1 + log(N); sum(1/i, i, 1, N) >= log(N + 1); sum(i, i, 1, N) == N*(N + 1)/2
sum(1/sqrt(i), i, 1, N) <= 2*sqrt(N) - 1; sum(1/i^2, i, 1, N) <= 2 - 1/N; 2^N >= N + 1
sum(U^i, i, 0, N) <= 1/(1 - U); prod(1 + 1/i, i, 1, N) == N + 1; factorial(N) >= (N/E)^N
sum(1/(i*(i + 1)), i, 1, N) == 1 - 1/(N + 1); binomial(2*N, N) <= 4^N; factorial(N) <= N^N
sum(binomial(N, i)*U^i*(1 - U)^(N - i), i, 0, N) == 1; prod(1 - U/i, i, 1, N) <= 1 - U
"""
FILLINGS = {
    "P": ["x", "x", "x^2", "2*x", "x + y", "1/x", "sqrt(x)", "exp(r)", "n", "x/y", "p"],
    "Q": ["y", "y", "1", "x", "3*y", "1 + r^2", "n"],
    "U": ["p", "p", "1 - p", "p^2", "x/(1 + x)", "exp(-x)", "1/(n + 1)"],
    "V": ["q", "q", "1/2", "1 - p"],
    "R": ["r", "r", "r/2", "x - 1", "log(x)", "r - s", "n/2"],
    "S": ["s", "s", "1", "-r", "y"],
    "N": ["n", "n", "n", "n + 1", "2*n"],
}
TYPES = {"x": "real > 0", "y": "real > 0", "r": "real", "s": "real", "n": "int >= 1"}
TYPES |= {"p": "real in (0, 1)", "q": "real in (0, 1)"}


@dataclass(frozen=True)
class Case:
    claim: str
    types: dict[str, str] = field(default_factory=dict)
    condition: str = ""  # a further hypothesis, or a limit
    truth: bool | None = None  # if it is known by construction
    reference: str = ""  # an equal claim that is cheaper for the oracle
    digits: tuple[int, int] = 80, 400  # the oracle must say the same with each
    sizes: tuple[int, int, int] = 32, 128, 512  # the values of T at which a limit is judged

    @property
    def where(self) -> list[str]:
        declared = [f"{name}: {kind}" for name, kind in self.types.items()]
        return declared + [self.condition] * bool(self.condition)


def theorem(random: Random) -> Case:
    text = random.choice(re.split(r"; |\n", THEOREMS.strip()))
    chosen = {slot: f"({random.choice(options)})" for slot, options in FILLINGS.items()}
    text = re.sub(r"\b[PQUVRSN]\b", lambda slot: chosen[slot[0]], text)
    types = {name: kind for name, kind in TYPES.items() if re.search(rf"\b{name}\b", text)}
    return Case(text, types, truth=True)


def mutation(random: Random) -> Case:
    case = replace(theorem(random), truth=None)
    left, relation, right = RELATION.split(case.claim)
    small = random.choice(["0.1", "0.001", "0.000001", "1e-17"])
    match random.randrange(6):
        case 0:
            relation = random.choice(["<", ">", "<=", ">=", "=="])
        case 1:
            right = f"({right})*(1 {random.choice('+-')} {small})"
        case 2:
            right = f"{right} {random.choice('+-')} {small}"
        case 3 if case.types:
            wider = {random.choice(list(case.types)): random.choice(list(DOMAINS)[:7])}
            if "n" not in wider:
                return replace(case, types=case.types | wider)
            return replace(case, types=case.types | {"n": "int >= 0"})
        case 4 if numbers := list(re.finditer(r"\b\d\b", right)):
            number = random.choice(numbers)
            right = f"{right[: number.start()]}{random.randint(1, 4)}{right[number.end() :]}"
        case _:
            relation = relation[0] if relation != "==" else "<"
    return replace(case, claim=f"{left} {relation} {right}")


def expression(random: Random, names: list[str], depth: int) -> str:
    if depth == 0 or random.random() < 0.15:
        return random.choice([*names, *names, *names, "1", "2", "3", "0.5"])
    forms = ["({} + {})", "({} - {})", "({}*{})"] * 3 + ["({}/{})", "min({}, {})", "max({}, {})"]
    forms += ["({})^2", "({})^3", "sqrt({})", "log({})", "exp({})", "abs({})", "floor({})"]
    forms += ["log(1 + ({})^2)", "sqrt(abs({}))", "({}/(1 + ({})^2))", "(({})^({}))", "sin({})"]
    return random.choice(forms).format(*(expression(random, names, depth - 1) for _ in range(2)))


def random_claim(random: Random) -> Case:
    names = ["x", "y"][: random.randint(1, 2)]
    types = {name: random.choice(list(DOMAINS)) for name in names}
    left, right, low, high = (expression(random, names, depth) for depth in (2, 2, 1, 1))
    condition = f"{low} {random.choice(['<=', '<'])} {high}" * (random.random() < 0.3)
    if random.random() < 0.15:
        left = f"sum({expression(random, ['i', *names], 2)}, i, {random.randint(0, 2)}, n)"
        types["n"] = "int >= 0"
    relation = random.choice(["<=", "<=", "<", ">="])
    return Case(f"{left} {relation} {right} + {random.choice('0013')}", types, condition)


def growth(random: Random) -> Case:
    """Both sides are of the exact order T^a log(T)^b log(log(T))^c, so the powers decide."""

    def side() -> tuple[tuple[Fraction, ...], str]:
        a, b, c = (Fraction(random.choice((-1, 0, 0, 1, 1, 2)), 2) for _ in range(3))
        core = f"T^({a})*log(T)^({b})*log(log(T))^({c})"
        if random.random() < 0.15:
            return (a + 1, b, c), f"sum({core.replace('T', 'i')}, i, 3, T)"
        disguises = ["{}", "3*{0} + {0}/log(T)", "{}*(1 + 1/T)^T", "{}*T*log(1 + 2/T)"]
        disguises += ["{}*floor(T/3)/T", "{}*(sqrt(T + 1) - sqrt(T))*sqrt(T)", "max({0}, {0}/T)"]
        return (a, b, c), random.choice(disguises).format(core)

    (f, left), (g, right) = side(), side()
    kind, truth = random.choice([("O", f <= g), ("o", f < g), ("Theta", f == g), ("Omega", f >= g)])
    return Case(f"{left} = {kind}({right})", condition="T -> oo", truth=truth)


def nested_sum(random: Random) -> Case:
    """Sums within sums, over ranges that depend on parameters and may be empty."""
    term = random.choice(["1", "i", "j", "i*j", "(i - j)^2", "x^2*j", "1/(1 + j^2)", "min(i, j)"])
    low, high = (
        random.choice(["1", "0", "i", "i + 1", "m"]),
        random.choice(["i", "n", "m", "n - i"]),
    )
    kind = random.choice(["sum", "sum", "sum", "prod"])
    left = f"sum({kind}({term}, j, {low}, {high}), i, {random.choice('01m')}, n)"
    closed_forms = ["0", "1", "n", "n*m", "n*(n + 1)/2", "n*(n - m + 1)", "n^2*m^2", "(n + m)^4"]
    swapped = f"sum({kind}({term}, i, j, n), j, 1, n)"
    right = random.choice([*closed_forms, swapped, left.replace("n)", "n + 1)")])
    types = {name: random.choice(COUNTS) for name in "mn"} | ({"x": "real"} if "x" in term else {})
    return Case(f"{left} {random.choice(['<=', '>=', '>=', '=='])} {right}", types)


def near_integer(random: Random) -> Case:
    """A constant within 10⁻¹⁵ or far less of an integer, under a function that jumps or bends."""
    k = random.choice([15, 30, 60, 100])
    constant, nearest = random.choice(NEAR_INTEGERS)
    constant, nearest = constant.format(k=k), int(nearest.format(k=k))
    gap = f"({constant} - {nearest})"
    drift = random.choice(["", "", " + 1/T"])
    rounded = f"{random.choice(['floor', 'ceil'])}({constant}{drift}) - {nearest}"
    bent = random.choice(["abs({})", "sqrt({}^2)", "max({}, 0)", "min({}, 0)", "{}"]).format(gap)
    relation = random.choice(["==", "<=", ">=", "<", ">"])
    claims = [
        f"{rounded} {relation} 0",
        f"{bent} {relation} {random.choice([gap, '0'])}",
        f"{bent}*T*a {relation} {random.choice([f'{gap}*T*a', '0'])}",
        f"sqrt(({gap}*T)^2) {relation} {gap}*T",
        f"T^({rounded}) = {random.choice(ORDERS)}(1)",
        f"sum(T*({rounded.replace(constant, f'{constant} + i - 1')}), i, 1, 2) {relation} T",
    ]
    claim = random.choice(claims)
    types = {"a": "real > 0"} if re.search(r"\ba\b", claim) else {}
    limit = "T" in claim or random.random() < 0.3
    return Case(
        claim,
        types,
        "T -> oo" * limit,
        digits=(1600, 2400),
        sizes=(10**300, 4 * 10**300, 16 * 10**300),
    )


def _limit(random: Random, left: str, types: dict[str, str], reference: str = "") -> Case:
    power = f"T^({random.choice(['-2', '-1', '-1', '-1/2', '0', '0', '0', '1/2', '1', '2'])})"
    if random.random() < 0.7:
        rest = f" = {random.choice(ORDERS)}({power})"
    else:
        factor = random.choice(["0", "0", "1", "2", *types])
        rest = f" {random.choice(['<=', '<', '>=', '>'])} {factor}*{power}"
    types = {name: kind for name, kind in types.items() if re.search(rf"\b{name}\b", left + rest)}
    return Case(left + rest, types, "T: int; T -> oo", reference=(reference or left) + rest)


def nested_limit(random: Random) -> Case:
    """The inner sum of 1/(shift + j)^p is a difference of Hurwitz zeta values, for the oracle."""
    shift = random.choice(["T + i", "T - i", "i", "T", "2*T - i", "T + 2*i", "i + m^2"])
    high, p = random.choice(["oo", "oo", "i", "T", "m", "T - i"]), random.choice("23")
    inner, reference = f"sum(1/({shift} + j)^{p}, j, 1, {high})", f"zeta({p}, {shift} + 1)"
    if high != "oo":
        reference = f"({reference} - zeta({p}, {shift} + 1 + max({high}, 0)))"
    outer = f"sum({random.choice(['{}', '{}', 'i*{}', '{}/i', 'min({}, 1/T)'])}, i, 1, T)"
    return _limit(random, outer.format(inner), {"m": "int"}, outer.format(reference))


def parametric_limit(random: Random) -> Case:
    """A range that is empty, or runs backwards, for some values of a parameter."""
    low, high = random.choice(RANGES.split("; ")).split(" to ")
    term = random.choice(TERMS.split("; "))
    left = f"sum({term}, i, {low}, {high})"
    if random.random() < 0.2:
        left = f"(prod(1 + {random.choice(['1/(T + i)', 'a/(2*T - i)^2'])}, i, {low}, {high}) - 1)"
    left = random.choice([left, left, f"{left} - ({high} - ({low}) + 1)/T"])
    if random.random() < 0.1:
        left = random.choice(["binomial(T + a, T)/T^a", "factorial(T + a)/factorial(T)/T^a"])
    return _limit(random, left, {"m": random.choice(COUNTS), "a": "real in (0, 1)"})


def uniform_limit(random: Random) -> Case:
    """A claim's own `for`, whose range may grow with T."""
    left = random.choice(MEMBERS.split("; "))
    right = random.choice(["0", "1/8", "1/2", "1", "2", "1/sqrt(T)", "sqrt(T)", "T", "k"])
    high = random.choice(["T", "T", "T - 1", "T/2", "sqrt(T)", "5"])
    claim = f"{left} {random.choice(['<=', '<', '>='])} {right} for 1 <= k <= {high}"
    return Case(claim, condition="T: int; T -> oo")


GENERATORS = {theorem: 4, mutation: 9, random_claim: 6, growth: 1, nested_sum: 2, near_integer: 2}
GENERATORS |= {nested_limit: 1, parametric_limit: 2, uniform_limit: 1}
"""Each with its weight."""
