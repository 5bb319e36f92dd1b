import pytest

from lzproofs.verify.formula import decide
from lzproofs.verify.language import parse

CLAIMS = """
proved    | sum(1/i, i, 1, T) = Theta(log(T)); T -> oo
proved    | sum(1/i, i, 1, T) = log(T) + O(1); T -> oo
refuted   | sum(1/i, i, 1, T) - log(T) = o(1); T -> oo
proved    | sum(1/i^2, i, T, oo) = Theta(1/T); T -> oo
proved    | sum(1/i^2, i, 1, T) = pi^2/6 + O(1/T); T -> oo
proved    | sum(1/log(i), i, 2, T) = Theta(T/log(T)); T -> oo
proved    | sum(sqrt(log(T)/i), i, 1, T) = O(sqrt(T*log(T))); T -> oo
refuted   | sum(sqrt(log(i)/i), i, 1, T) = O(sqrt(T)); T -> oo
proved    | sum(sqrt(2^k), k, 0, ceil(log(T)/log(2))) = Theta(sqrt(T)); T -> oo
proved    | sum(g^(T - i)/i, i, 1, T) = Theta(1/T); T -> oo; g: real in (0, 1)
refuted   | sum(i^a, i, 1, T) = Theta(T^(a + 1)); T -> oo; a: real >= -1
proved    | T^a = O(T); T -> oo; a: real in (0, 1]
refuted   | T^a = o(T); T -> oo; a: real in (0, 1]
proved    | log(T)^k = o(T^e1); T -> oo; k: int >= 1; e1: real > 0
proved    | binomial(2*T, T) = Theta(4^T/sqrt(T)); T -> oo
refuted   | binomial(2*T, T) = Theta(4^T); T -> oo
proved    | binomial(T, k) = Theta(T^k); T -> oo; k: int >= 0
refuted   | factorial(T + 1) = O(factorial(T)); T -> oo
proved    | T*(2 + sin(T)) = Theta(T); T -> oo
refuted   | T*(1 + sin(T)) = Theta(T); T -> oo
refuted   | T*sin(T) = o(T); T -> oo
refuted   | T*(1 + (-1)^T) = Theta(T); T -> oo
proved    | T + (-1)^T*sqrt(T) = Theta(T); T -> oo
refuted   | T - 2*floor(T/2) = o(1); T: int >= 1; T -> oo
proved    | T - floor(sqrt(T))^2 = O(sqrt(T)); T -> oo
refuted   | T - floor(sqrt(T))^2 = o(sqrt(T)); T -> oo
refuted   | 2^(2^ceil(log2(log2(T)))) = O(T); T -> oo
proved    | min(T, K*sqrt(T)) = Theta(sqrt(T)); T -> oo; K: int >= 1
proved    | (1 + 1/T)^T - E = Theta(1/T); T -> oo
proved    | log(1 + x) - x = O(x^2); x -> 0
refuted   | log(1 + x) - x = o(x^2); x -> 0
proved    | 1/log(1/g) = Theta(1/(1 - g)); g -> 1-
ill-posed | x*log(x) = O(1); x -> 0
proved    | x*log(x) = O(1); x: real > 0; x -> 0
ill-posed | log(1 - T) = O(T); T -> oo
ill-posed | sum(1/(i*log(i)), i, 1, T) = O(T); T -> oo
ill-posed | sum(1/(T - i), i, 1, T) = O(log(T)); T -> oo
proved    | sum(1/(T - i + 1), i, 1, T) = O(log(T)); T -> oo
proved    | sum(1/(T + i), i, 1, T) = Theta(1); T -> oo
proved    | prod(1 - 1/(2*i), i, 1, T) = Theta(1/sqrt(T)); T -> oo
refuted   | prod(1 + 1/i, i, 1, T) = O(1); T -> oo
proved    | log(T)^3 <= sqrt(T); T -> oo
refuted   | T^(1/100) <= log(T)^10; T -> oo
proved    | T/H + H*log(T) = O(sqrt(T*log(T))); H: real > 0; H == sqrt(T/log(T)); T -> oo
proved    | sum(1/(i*log(i)), i, 2, T) = Theta(log(log(T))); T -> oo
proved    | sum(exp(-i^2), i, T, oo) = Theta(exp(-T^2)); T -> oo
proved    | sum(sum(1/j, j, 1, i), i, 1, T) = Theta(T*log(T)); T -> oo
proved    | (1 - c/T)^(T*log(T)) = Theta(T^(-c)); T -> oo; c: real > 0
proved    | sum(floor(log2(i)), i, 1, T) = Theta(T*log(T)); T -> oo
refuted   | sum(i^(-1/2), i, 1, T) = 2*sqrt(T) + o(1); T -> oo
refuted   | T^(1 + sin(T)) = O(T); T -> oo
proved    | sum(1/i, i, T, T + k) = O(1/T); T -> oo; k: int
refuted   | sum(1/i, i, T, T + k) = Theta(1/T); T -> oo; k: int <= -2
proved    | sum(min(1, sqrt(log(T)/i)), i, 1, T) = Theta(sqrt(T*log(T))); T -> oo
refuted   | sum(exp(-i/T), i, 1, T) = o(T); T -> oo
proved    | sum(prod(1 - 2/(1 + j), j, i + 1, T)/i, i, 1, T) = Theta(1); T -> oo
proved    | floor(2 - 1/T) == 1; T -> oo
refuted   | sum(log(T + i), i, 1, k) = Theta(log(T)); T -> oo; k: int <= -1
refuted   | prod(T + i, i, 1, k) = Theta(T^k); T -> oo; k: int
refuted   | sum(1, i, 1, T) - T = o(1); T -> oo; T: real > 0
proved    | sum(1/i, i, 1, T) = Theta(log(T)); T -> oo; T: real > 0
ill-posed | T = O(T); T: real <= 5; T -> oo
ill-posed | (T - T)/(T - T) = O(1); T -> oo
"""

# Ranges that may be empty, the gamma function, and constants that floats would misjudge.
TRAPS = """
proved    | factorial(2^k)*T = Theta(T); T -> oo; k: int >= 0
refuted   | factorial(2000)*T = o(T); T -> oo
refuted   | prod(1 + 1/(T + i), i, 1, m) < 1; T: int; T -> oo; m: int <= -1
refuted   | sum(1/(T - i), i, m, 0) < 0; T: int; T -> oo; m: int >= 2
proved    | sum(1/(T + i), i, 1, floor(a)) = O(1/T); T: int; T -> oo; a: real >= 0
proved    | binomial(T + a, T) = Theta(T^a); T -> oo; a: real > 0
proved    | log(cos(10^(-100)))*T*a < 0; T -> oo; a: real > 0
refuted   | sqrt((T*log(cos(10^(-100))))^2) == T*log(cos(10^(-100))); T -> oo
refuted   | max(0, log(cos(10^(-100))))*T < 0; T -> oo
refuted   | floor(cos(10^(-60) + 1/T)) == 1; T -> oo
refuted   | sum(T*floor(log(10^15 - i)/log(10)), i, 1, 2) == 30*T; T -> oo
proved    | T^log(cos(10^(-100))) = o(1); T -> oo
proved    | cos(10^(-100))^T = o(1); T -> oo
proved    | T^log(1 - 10^(-100)) = o(1); T -> oo
proved    | ceil(exp(pi*sqrt(163)))*T == 262537412640768744*T; T -> oo
proved    | T^floor(log(8)/log(2)) = Theta(T^3); T -> oo
proved    | ((1 + sqrt(5))/2)^(T + 2) == ((1 + sqrt(5))/2)^(T + 1) + ((1 + sqrt(5))/2)^T; T -> oo
proved    | sqrt((1 + pi)*T^2 + 1) = sqrt(1 + pi)*T + o(1); T -> oo
proved    | sqrt(T^2 + pi*T) = T + pi/2 + o(1); T -> oo
proved    | sin(1 + 1/T) = sin(1) + cos(1)/T + O(1/T^2); T -> oo
proved    | atan(sqrt(3) + 1/T) = pi/3 + O(1/T); T -> oo
proved    | factorial(T) = Theta(sqrt(2*pi*T)*(T/E)^T); T -> oo
proved    | factorial(T)/(sqrt(2*pi*T)*(T/E)^T) = 1 + 1/(12*T) + O(1/T^2); T -> oo
proved    | log(log(2*T + E)) = log(log(T)) + O(1/log(T)); T -> oo
proved    | sum(min(1, sqrt(2*log(T)/i)), i, 1, T) = Theta(sqrt(T*log(T))); T -> oo
proved    | sum(min(1, sum(1/j, j, 1, T)/i), i, 1, T) = Theta(log(T)^2); T -> oo
proved    | T^(log(3)/log(2)) == 3^(log(T)/log(2)); T -> oo
proved    | binomial(T + a, T) <= 1.05*T^a; T -> oo; a: int > 0
proved    | sum(1/(T + i), i, 1, m - 1) = (m - 1)/T + O(1/T^2); T: int; T -> oo; m: int >= 1
"""

OWN_FOR = """
proved    | k/T <= 1 for 1 <= k <= T; T -> oo
proved    | k/T^2 <= c for 1 <= k <= T; T -> oo; c: real > 0
proved    | k/T <= 1/2 for 1 <= k <= m; T -> oo; m: int >= 1
refuted   | k/T <= 1/2 for k >= 1; T -> oo
refuted   | k/T < 1/3 for 1 <= k <= T/2; T -> oo
refuted   | k*(T - k) <= T^2/5 for 1 <= k <= T; T -> oo
proved    | log(k)^3 <= sqrt(T) for 1 <= k <= T; T -> oo
proved    | log(k)^10 <= T^(1/100) for 1 <= k <= T; T -> oo
refuted   | (j - i)/T <= 1/2 for 1 <= i < j <= T; T -> oo
ill-posed | 1/(T - k) >= 0 for 1 <= k <= T; T -> oo
ill-posed | log(k) >= 5 for 0 <= k <= T; T -> oo
proved    | x*k <= 1 for 1 <= k <= 5; x -> 0
refuted   | x*k <= 1 for k >= 1; x -> 0+
refuted   | x^T <= 1/2 for x: real in (0, 1); T -> oo
proved    | x^T <= 1/2 for x: real in (0, 0.9]; T -> oo
refuted   | k/T <= c for 1 <= k <= T; T -> oo; c: real > 0
refuted   | k/T <= 1/2 and k >= 0 for 1 <= k <= T; T -> oo
"""


def verdict_on(line, seconds=40, **options):
    claim, *where = line.split("; ")
    return decide(parse(claim, where), seconds, **options)


@pytest.mark.parametrize("row", [row for row in (CLAIMS + TRAPS + OWN_FOR).splitlines() if row])
def test_orders_of_growth(row):
    expected, line = (part.strip() for part in row.split("|"))
    result = verdict_on(line, repair=False)
    assert result.verdict == expected
    assert result.certificate
    assert result.steps if expected == "proved" else result.reason
    assert expected != "refuted" or result.counterexample


def test_a_refutation_names_the_parameters_and_offers_the_true_order():
    result = verdict_on("T^a = o(T); T -> oo; a: real in (0, 1]")
    assert result.counterexample == {"a": "1", "T": "oo"}
    assert [repair.text for repair in result.repairs] == ["holds with O in place of o"]


@pytest.mark.parametrize(
    ("term", "converges"),
    [
        ("1/(k*log(k))", False),
        ("1/(k*log(k)^1.01)", True),
        ("1/(k*log(k)*log(log(k)))", False),
        ("log(k)^9/k^1.01", True),
        ("exp(-sqrt(log(k)))/k", True),
        ("exp(-sqrt(log(k)))", False),
        ("(-7)^k/factorial(k)", True),
    ],
)
def test_convergence(term, converges):
    result = verdict_on(f"0*sum({term}, k, 3, oo) == 0", repair=False)
    assert result.verdict == ("proved" if converges else "ill-posed") and result.certificate


def test_a_wrong_order_is_repaired_with_the_true_one():
    (repair,) = verdict_on("sum(log(i)/i, i, 1, T) = O(log(T)); T -> oo").repairs
    assert repair.text == "holds with Theta(log(T)^2) on the right"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("sqrt(T) - T >= Omega(sqrt(T))", "holds as max(sqrt(T) - T, 0) = o(sqrt(T))"),
        ("T^2 - T <= O(T)", "holds as max(T^2 - T, 0) = Theta(T^2)"),
        ("T^2 + T = T^2 + O(1)", "holds with Theta(T) in place of O(1)"),
        ("log(1 + x) - x = o(x^2); x -> 0+", "holds with Theta in place of o"),
    ],
)
def test_a_repair_says_the_claim_that_was_proved(line, text):
    (repair,) = verdict_on(line if "->" in line else f"{line}; T -> oo").repairs
    assert repair.text == text
    assert decide(parse(repair.claim, repair.where), 120).verdict == "proved"


def test_a_for_is_refuted_along_a_member_of_its_range():
    result = verdict_on("k/T < 1/3 for 1 <= k <= T/2; T -> oo")
    assert result.counterexample == {"T": "oo", "k": "floor(T/2)"}
    assert result.sides[1] == "1/3"


@pytest.mark.parametrize(
    "claim",
    [
        "floor(factorial(T/2)) == factorial(T/2)",
        "sum(1, i, 1, factorial(T/2)) == factorial(T/2)",
        "floor(cos(exp(-10^6)))*T == T",
        "binomial(T + 1/3, T) <= 1.05*T^(1/3)",
        "sum(1/(i/T - 1/pi)^2, i, 0, T) = O(T)",
    ],
)
def test_a_false_limit_beyond_the_method_is_not_proved(claim):
    assert verdict_on(f"{claim}; T -> oo", 2, repair=False).verdict in ("refuted", "unknown")


def test_a_proof_shows_the_expansion():
    steps = verdict_on("sum(1/sqrt(i), i, 1, T) = Theta(sqrt(T)); T -> oo").steps
    assert any("= 2*sqrt(T)" in step.text for step in steps)


def test_a_variable_that_must_move_with_the_limit_gets_no_verdict():
    result = verdict_on("1/H = o(1); H: real > 0; H >= log(T); T -> oo", seconds=3)
    assert result.verdict == "unknown"
