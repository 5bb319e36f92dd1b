"""Text is read as a mathematician would read it, or refused with the cause."""

from fractions import Fraction
from random import Random

import pytest

from lzproofs.errors import InputError
from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Undefined, Unsettled, enclose, holds_at
from lzproofs.verify.formula import decide
from lzproofs.verify.formula.restatement import restated
from lzproofs.verify.language import parse, to_text

NAMES = "x, y, z, eps, l, S, x1, y_2: real; n, N: int; p(i), q(i), P(i, j): real; f(u) = u + 1"


def table(text):
    """Rows of cells, which two or more spaces set apart."""
    rows = [row.split("  ") for row in text.strip().splitlines()]
    return [tuple(cell.strip() for cell in row if cell.strip()) for row in rows]


@pytest.mark.parametrize(
    ("typed", "meant"),
    table(r"""
    |2|x| - 1|                      abs(2*abs(x) - 1)
    |x - 2|y||                      abs(x - 2*abs(y))
    |2|x|+1|                        abs(2*abs(x) + 1)
    |y|x| - 1| + |z|                abs(y*abs(x) - 1) + abs(z)
    |3|2|x| - 1| - 1|               abs(3*abs(2*abs(x) - 1) - 1)
    |2|x| - 3|y||                   abs(2*abs(x) - 3*abs(y))
    ||x| - |y||                     abs(abs(x) - abs(y))
    |x||y|                          abs(x)*abs(y)
    |x| |y| |z|                     abs(x)*abs(y)*abs(z)
    |x| - 2|y|                      abs(x) - 2*abs(y)
    |x|-2|y|                        abs(x) - 2*abs(y)
    |x|y + |z|                      abs(x)*y + abs(z)
    |x| y |z|                       abs(x)*y*abs(z)
    |x|log|y|                       abs(x)*log(abs(y))
    |x log|y||                      abs(x*log(abs(y)))
    |x|^2|y|                        abs(x)^2*abs(y)
    |x|(1 + 2|y|)                   abs(x)*(1 + 2*abs(y))
    |x|⌊2|y|⌋                       abs(x)*floor(2*abs(y))
    2|-x|                           2*abs(-x)
    min(2|x|, 3|y|)                 min(2*abs(x), 3*abs(y))
    \left|2\left|x\right|-1\right|  abs(2*abs(x) - 1)
    sum(pᵢ, i, 1, n)                sum(p(i), i, 1, n)
    sum(pᵢqᵢ², i, 1, n)             sum(p(i)*q(i)^2, i, 1, n)
    sum(p_i(1 - p_i), i, 1, n)      sum(p(i)*(1 - p(i)), i, 1, n)
    sum(Pᵢₙ, i, 1, n)               sum(P(i, n), i, 1, n)
    pₙ₊₁ - pₙ₋₁ + p₁₀               p(n + 1) - p(n - 1) + p(10)
    p_n+1                           p(n) + 1
    p₂ₙ                             p(2*n)
    x₁y₂ + x_1 + y2                 x1*y_2 + x1 + y_2
    log₂x + \log_2 y + log₁₀(z)     log2(x) + log2(y) + log10(z)
    sum(ℓ*l, ℓ, 1, n)               sum(ℓ*l, ℓ, 1, n)
    ℓ + ϵ + 𝑥 + 𝜋 + 𝒮               l + eps + x + pi + S
    ﬂoor(x) + 𝑙𝑜𝑔(y)                floor(x) + log(y)
    ⅕x + ⅞                          (1/5)*x + 7/8
    2\frac{x}{2} + 2*\frac{1}{2}    2*(x/2) + 2*(1/2)
    x\frac{1}{2}                    x*(1/2)
    log²x + \log^{2}(y)             log(x)^2 + log(y)^2
    p^2(n)                          p(n)^2
    sin x * cos x                   sin(x)*cos(x)
    √2·x + √x/2                     sqrt(2)*x + sqrt(x)/2
    log x + 1                       log(x) + 1
    e(1 + x) + 2π(n + 1)            E*(1 + x) + 2*pi*(n + 1)
    x^3/2 + x^11/2                  (x^3)/2 + (x^11)/2
    min(x, 1, 500) + max(1,500)     min(min(x, 1), 500) + max(1, 500)
    root(x, 2) + root(x, 4)         x^(1/2) + x^(1/4)
    x\;y                            x*y
    \lvert y\lvert x\rvert z\rvert  abs(y*abs(x)*z)
    \left|y\left| x\right| z\right|    abs(y*abs(x)*z)
    \bigl|x\bigr| y ∣z∣             abs(x)*y*abs(z)
    p_{n + 1}q_{n}^{2} + P_{n,n+1}  p(n + 1)*q(n)^2 + P(n, n + 1)
    x_{1} + \log_{2}(y).            x1 + log2(y)
    \max\Big\{x,\ \dfrac{y}{2}\Big\}    max(x, y/2)
    \mathrm{e}^x \operatorname{sign}(y)    E^x*sign(y)
    \sqrt{x}^3 + {x}^2 + 2{y}       sqrt(x)^3 + x^2 + 2*y
    x * -y + x*-y + x**-2           x*(-y) + x*(-y) + x^(-2)
    sum(p(i)*sin(pi*i), i, 1, n)    sum(p(i)*sin(π*i), i, 1, n)
    """),
)
def test_expressions(typed, meant):
    read, wanted = (parse("0 < 1", [NAMES, f"0 < {text}"]).hypotheses for text in (typed, meant))
    assert read == wanted


@pytest.mark.parametrize(
    ("typed", "cause"),
    table(r"""
    |x|y|z|                 bars pair in two ways
    |2|-x| - 1|             bars pair in two ways
    xᵢ                      undeclared variable 'x_i'
    sum(lₙ(x), i, 1, n)     unknown function
    (x + y)ₙ                a subscript must follow a name
    P_n                     arguments of P in brackets
    p_n(x)                  is a number
    p_k                     undeclared variable 'k'
    p_p_n                   arguments of p in brackets
    \log^{(2)}(x)           an iterate
    log⁽²⁾(x)               an iterate
    log^(2)(x)              log\(log\(x\)\)
    f^(2)(x)                f\(f\(x\)\)
    f²(x)                   f\(f\(x\)\)
    sin⁻¹(x)                ambiguous
    x^{(n)}                 an index
    2\frac{1}{2}            before the fraction
    2 \, \frac{1}{2}        before the fraction
    3⅕                      before the fraction
    sin 2*x                 argument of sin
    log 2 · x               argument of log
    log log x * y           argument of log
    sqrt 2*x                argument of sqrt
    exp x/2                 argument of exp
    x^1/2                   fractional power
    n**-1/2                 fractional power
    (x - y)^+ - z           positive or negative part
    1/(2e-1)                write a decimal
    e^-x^2/2                round the power
    e^-x y                  round the power
    [x]                     floor
    x ³√y                   root\(x, n\)
    min(n, 1,500)           without commas
    max(x, 0,5)             without commas
    log(1,500)              without commas
    E(x^2)                  E is a number
    E\left[x y\right]       E is a number
    \pi\left(x\right)       pi is a number
    𝔼(x + y)                unknown function
    ℕ                       undeclared variable
    OMEGA(x)                unknown function
    x* - x                  x_star
    x*-x                    x_star
    x* + y                  x_star
    x^1/n                   fractional power
    x ^ 1 / 2               fractional power
    O(n^2/3)                fractional power
    e^-(x - y)^2/2          round the power
    \log{x}^2               argument of log
    {x}                     fractional part
    \{x/2\}                 fractional part
    p_{(n)}                 order statistic
    p₍ₙ₎                    order statistic
    p_{n)+(1}               expected an operator
    \sum_{i=1}^n p_i        sum\(term, index
    sum(pi*log(pi), i, 1, n)    p\(i\) for the sequence
    n!=n*(n - 1)! + 0       with the spaces
    """),
)
def test_expressions_with_two_readings(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse(f"{typed} > 0", NAMES)


@pytest.mark.parametrize(
    ("line", "meant"),
    table(r"""
    a(i) <= a(j) for 1 <= i < j <= n          a(i) <= a(j) for i, j, 1 <= i, i < j, j <= n
    a(i) <= a(k) for 1 <= i < k <= n          a(i) <= a(k) for i, k, 1 <= i, i < k, k <= n
    a(i) <= a(n) for i, 1 <= i <= n <= 9      a(i) <= a(n) for i, (1 <= i and i <= n and n <= 9)
    a(j) > 0 for -n <= j <= n                 a(j) > 0 for j, -n <= j, j <= n
    a(j) > 0 for n + 1 <= j <= 2*n            a(j) > 0 for j, n + 1 <= j, j <= 2*n
    a(j) > i for 0 < i < n and 0 < j < n      a(j) > i for 0 < i < n, 0 < j < n
    a(j) > i for i > 0 and j > 0              a(j) > i for i > 0, j > 0
    a(i) > 1 for each i >= 1, a(i) > 0        a(i) > 1 for i >= 1, 0 < a(i)
    a(i) > 1 for i, i < 0 or i > 5            a(i) > 1 for i, (i < 0 or i > 5)
    a(0) > -y^2 for y ∈ ℝ                     a(0) > -y^2 for y: real
    a(j) > i for i and j > 0                  a(j) > i for i, j > 0
    a(i) > 1 \quad \text{for all } i \gt 0,   a(i) > 1 for i > 0
    n \lt 0 \lor \neg j > 0 \land j > n       n < 0 or not j > 0 and j > n
    for all i > 0 and i < 5: a(i) > 1 or n > 1    a(i) > 1 or n > 1 for i > 0, i < 5
    a_{n+1} = a_{n}                           a(n + 1) == a(n)
    a₁ = 2                                    a(1) == 2
    a_n = 2                                   a(n) == 2
    aᵢ₊₁ = a_i for i > 0                      a(i + 1) == a(i) for i > 0
    Abs(n) == 2                               abs(n) == 2
    """),
)
def test_where_lines(line, meant):
    def facts(text):
        found = parse("a(n) > 0", ["a(i): real; n, j: int", text]).hypotheses
        return [to_text(each).replace("0 < a(i)", "a(i) > 0") for each in found]

    assert facts(line) == facts(meant) != []


@pytest.mark.parametrize(
    ("claim", "where", "cause"),
    table("""
    a(n) > 0   n: int; a(i): real; a(i) > 0 for 1 <= i <= n <= 9      n may be fixed or range
    a(n) > 0   n: int; a(i): real; a(n) > 0 for 0 <= n                name its variable first
    a(j) > 0   j: int; a(i): real; a(i) > j for 0 <= j, i <= 9        name its variable first
    a(n) > 0   n: int; a(i): real; a(k) > 0 for 0 < k < n, n > 1      range of n before its use
    c > 0      c, k: real; c >= k*(1 - k) for 0 <= k <= 1             'k: real' or 'k: int'
    c > 0      c: real; a(i): real; c > x*sum(a(x), x, 1, 3) for x > 0    'x: real'
    binomial(9, p*n) > 0 for 0 < p < 1, n > 0    ;                    'p: real'
    x > 0 for x: int                x: real                           declared twice
    T > 0 for T: real >= 1          T -> oo                           declared twice
    k = o(T) for 1 <= k <= T        T -> oo                           constant depend on k
    sum(a_i, i, 1, 3) == 3*a_i      a_i: real                         a_i does not vary with i
    aₙ > 0 for n >= 1               aₙ: real                          a_n does not vary with n
    sum(r, t, 1, 3) > 0             t: int > 0; r := 1/t              r does not vary with t
    f(1) > 0                        x: real; y := 2*x; f(x) = y       y does not vary with x
    x + y >= 2                      x, y: real > 0; xy = 1            x\\*y for a product
    b == 0     a, b: real; f(x) = a*x + b; f(0) = 0                   define f with :=
    b == 0     a, b: real; f(0) == 0; f(x) == a*x + b                 define f with :=
    c == 1     c: real; a(0) = c; a(n + 1) = 2*a(n); a(3) = 8         define a with :=
    x > 0      x: real; Ln(x) = 1                                     define Ln with :=
    eps < 1    eps: real; ε := 1/2                                    already has a meaning
    f(9) > 0   N: int; f(N) = 1; f(n) = 0 for n < N                   N is also a parameter of f
    a(n) > 0   n, N: int; a(i): real; a(n) > 0 for N <= n             N is not in the formula
    x*y < 1 for 0 < x, y < 1        x, y: real                        its own chain
    a(1) > 0   n: int; a(i): real; a(i) > j for i, j, 1 <= i, j <= n  its own chain
    x > 0      x: real > 0 and x < 1 or x == -2                       two sides of 'or'
    k > 0 for k > 0 and k < 2 or k < -1    ;                          two sides of 'or'
    x > 0      x: real > 0, y: real                                   between two declarations
    k >= 1 for k > 0                k := 1/2                          declared twice
    a_T = O(1)                      a_T: real; T -> oo                a_T does not vary with T
    sum(aᵢ₊₁, i, 1, 2) > 0          aᵢ₊₁: real                        does not vary with i
    sum(sum(a_ij, i, 1, 2), j, 1, 2) > 0    a_ij: real                a_ij does not vary with i
    sum(f(1), t, 1, 3) > 0          t: int; f(x) = x + t              f does not vary with t
    a(1) == 1                       a(i): real; a_k = 1               undeclared variable 'k'
    a == 2     a: real; f(x) = a*x; f(1/2) = 1                        a hypothesis has ==
    """),
)
def test_lines_with_two_readings(claim, where, cause):
    with pytest.raises(InputError, match=cause):
        parse(claim, where)


def test_a_new_line_is_no_product():
    with pytest.raises(InputError, match="put ; between two lines"):
        parse("x < 1", ["x, y: real", "x > 1\ny > 0"])
    with pytest.raises(InputError, match="put ; between two lines"):
        parse("x < 1", ["x, y: real", "x > 1\n-1 < y"])
    assert parse("x < 1 +\n x", "x: real").claim == parse("x < 1 + x", "x: real").claim


@pytest.mark.parametrize(
    ("line", "target", "side"), [("+0", 0, 1), ("-0", 0, -1), ("1 - 0", 1, -1), ("0+0", 0, 1)]
)
def test_a_signed_zero_gives_the_side_of_a_limit(line, target, side):
    assert parse("x < 2", f"x -> {line}").limit == t.Limit("x", t.expression(target), side)


def test_a_letter_of_another_alphabet_is_another_name():
    statement = parse("sum(l, ℓ, 1, 2) > ϕ - φ", "l, ϕ, φ: real")
    assert t.free_variables(statement.claim) == {"l", "ϕ", "φ"}


def test_a_claims_own_for_stays_inside_the_limit():
    statement = parse("k/T <= 1/2 for 1 <= k <= T", "T -> oo")
    assert to_text(statement.claim) == "1 <= k and k <= T implies k/T <= 1/2 for k: int"
    assert [each.name for each in statement.variables] == ["T"]
    assert not statement.hypotheses
    assert decide(statement, 2, repair=False).verdict in ("refuted", "unknown")


PASCAL = "C(n, 0) = 1; C(0, k) = 0; C(n, k) = C(n - 1, k - 1) + C(n - 1, k)"


@pytest.mark.parametrize(
    ("claim", "where", "verdict"),
    table(f"""
    C(n - 1, 0) == 1         n: int >= 0; {PASCAL}                                proved
    C(-1, 1) == 0            {PASCAL}                                             ill-posed
    C(5, 2) == 10            {PASCAL}                                             proved
    a(-3) == 7               a(0) = 1; a(n) = 7 if n < -1 else 2*a(n - 1)         proved
    a(-1) > 0                a(0) = 1; a(n + 1) = 2*a(n)                          ill-posed
    |2|x| - 1| >= 0          x: real                                              proved
    sum(pᵢ, i, 1, n) <= n    p(i): real in (0, 1); n: int >= 1                    proved
    sum(pᵢ, i, 1, n) >= n    p(i): real in (0, 1); n: int >= 1                    refuted
    p(1) <= 1                p(i): real >= 0; S(n) = p(1) + p(n); S(3) == 1       proved
    C(n, k) <= 2^n           n, k: int >= 0; {PASCAL}                             proved
    b == 0                   a, b: real; f(0) == 0; f(x) = a*x + b                proved
    a == 2                   a: real; f(x) := a*x; f(1/2) == 1                    proved
    c == 1                   c: real; a(0) = c; a(n + 1) = 2*a(n); a(3) == 8      proved
    x == 1                   x: real; c := 2*x; c == 2                            proved
    a(3) == 8                a(0) == 1; a(n + 1) = 2*a(n)                         proved
    a(3) == 8*c              c: real; a(n + 1) = 2*a(n); a(0) = c                 proved
    f(0) == 0                c: real > 0; f(x) = x*log(c*x); f(0) := 0            proved
    f(0) == 0                c: real > 0; f(0) = 0; f(x) = x*log(c*x)             proved
    T^2 >= omega(T)          T -> oo; omega(t) = t^3                              refuted
    T = O(T^2)               T -> oo; O(t) = t                                    refuted
    Θ(2) == 3                Theta(t) = t + 1                                     proved
    log(1, 2) == 5           log(i, j): real == 5                                 proved
    a(1) <= a(n)    a(i): real; n: int >= 2; j: int; a(i) <= a(j) for 1 <= i < j <= n     proved
    f(1/2) == 1              f(x) = 1 for x: int >= 0; f(x) = 0                   refuted
    f(2) == 1                f(x) = 1 for x: int >= 0; f(x) = 0                   proved
    f(1/2) == 1              f(x) = 1 for 0 <= x; f(x) = 0                        proved
    a(n) == 2^n              n: int >= 0; a(0) = 1; a(n + 1) = 2*a(n) for n: int >= 0    proved
    root(-8, 3) == -2        ;                                                    proved
    root(-8, 2) < 0          ;                                                    ill-posed
    root(-1, 2*n + 1) < 0    n: int >= 0                                          proved
    root(x, n) >= 1          x: real >= 1; n: int >= 1                            proved
    root(T, T) = Theta(1)    T -> oo                                              proved
    k^2 >= k for k >= 0      k: real                                              refuted
    x^2 >= x for 1 <= x      x: real                                              proved
    2^n > n for n >= 0       induction: n                                         proved
    x^2 < 0 implies x > 1 for x: real    ;                                        proved
    eps < 1                  eps: real; ε = 1/2                                   proved
    eps > 0 for ε > 0        eps: real                                            proved
    ε₁ > 0                   eps_1: real > 0                                      proved
    R_T = O(T)               R_T: real; R_T == sqrt(T); T -> oo                   proved
    sum(R_max, a, 1, 2) > 0  R_max: real > 0                                      proved
    T ∈ O(T^2)               T -> oo                                              proved
    2 = 1 - Omega(1)         T -> oo                                              refuted
    1 + 1/T = 1 - Theta(1/T)    T -> oo                                           refuted
    T/(T + 1) = 1 - Theta(1/T)    T -> oo                                         proved
    1 + 1/T = 1 - O(1/T)     T -> oo                                              proved
    eps = o(1)               eps: real; ε -> 0                                    proved
    """),
)
def test_verdicts(claim, where, verdict):
    assert decide(parse(claim, where), 30, repair=False).verdict == verdict


def random_expression(random, depth, names="xy"):
    def part(names=names):
        return random_expression(random, depth - 1, names)

    numbers = [0, 1, 1, 2, -1, -3, 100, Fraction(1, 2), Fraction(-1, 3), Fraction(5, 4)]
    if depth <= 0 or random.random() < 0.15:
        leaves = [*map(t.Var, 3 * names), *map(t.expression, numbers), t.PI, t.E]
        return random.choice(leaves)
    match random.choice([*"++--**//^^", "neg", "neg", "function", "function", "big", "if"]):
        case "neg":
            return -part()
        case "function":
            name = random.choice(sorted(t.FUNCTIONS.keys() - {"factorial", "binomial"}))
            return t.op(name, *(part() for _ in range(t.FUNCTIONS[name])))
        case "big":
            index, kind = random.choice("ix"), random.choice(["sum", "prod"])
            return t.Big(kind, part(names + index), index, t.expression(1), t.expression(2))
        case "if":
            otherwise = random.choice([part(), t.UNDEFINED])
            return t.If(random_formula(random, depth - 1, names), part(), otherwise)
        case "^":
            return part() ** random_expression(random, min(1, depth - 1), names)
        case sign:
            return t.op(sign, part(), part())


def random_formula(random, depth, names="xy"):
    if depth <= 0 or random.random() < 0.5:
        left, right = (random_expression(random, depth, names) for _ in range(2))
        return t.Compare(random.choice(list(t.NEGATED)), left, right)
    one, other = (random_formula(random, depth - 1, names) for _ in range(2))
    return random.choice(
        [t.And((one, other)), t.Or((one, other)), t.Not(one), t.Implies(one, other)]
    )


def value(node, point):
    try:
        if isinstance(node, t.Formula):
            return holds_at(node, point)
        return enclose(node, point).str(10, radius=False)
    except (Undefined, Unsettled) as error:
        return isinstance(error, Undefined) and "undefined"


def test_a_printed_tree_and_its_reading_parse_back_to_the_same_value():
    random, numbers = Random(0), 0
    for _ in range(400):
        side, formula = random_expression(random, 3), random_formula(random, 2)
        tree = t.Implies(formula, t.compare(side, "<", 0))
        point = {"x": Fraction(random.randint(1, 9), 7), "y": Fraction(random.randint(-9, 9), 5)}
        wanted = value(side, point), value(formula, point)
        numbers += wanted[0] not in ("undefined", False)
        for text in (to_text(tree), restated(t.Statement(tree))["claim"]):
            read = parse(text, "x, y: real").claim
            assert (value(read.conclusion.left, point), value(read.premise, point)) == wanted, text
    assert numbers > 250
