"""What formulas in LaTeX are read as. Each row is the LaTeX, and then its plain form."""

# ruff: noqa: E501

import json
from contextlib import suppress
from pathlib import Path

import pytest

from lzproofs.errors import InputError
from lzproofs.verify import tex
from lzproofs.verify.language import parse
from lzproofs.verify.latex import to_latex

CASES = Path(__file__).parents[2] / "cases"
NUMBERS = (
    "a, b, c, x, y, L, lambda: real > 0; n, T, K, k, d, S, A: int >= 1; eps, p: real in (0, 1)"
)
SEQUENCES = (
    "n, T: int >= 1; a(i), b(i), N(s, a): real > 0; x_star, xhat, mu_bar, R_max, x', x: real"
)
ARRAYS = (
    "d, T: int >= 1; x, y, g(t): vector(d); A, B: psd(d); V: pd(d); p, q: distribution(d); "
    "lambda: real > 0; P: stochastic(d); s: int in [1, d]"
)
RANDOM = "n: int >= 1; X, Y: random; Z(t): random in [0, 1]; F: filtration; lambda, c: real > 0"

CLAIMS = {
    NUMBERS: r"""
    (a+b)^2 = a^2+2ab+b^2                   ⇒ (a + b)^2 == a^2 + 2*a*b + b^2
    $\frac12 x \leqslant \dfrac ab.$        ⇒ 1/2*x <= a/b
    \log^2 T \le \log\log T + \log T^2      ⇒ log(T)^2 <= log(log(T)) + log(T^2)
    \log_2 T \log n \ge \log_a b            ⇒ log2(T)*log(n) >= log(b, a)
    \log n/n \le \log T/\log\log T          ⇒ log(n)/n <= log(T)/log(log(T))
    \sin 2x \le \log^+ x                    ⇒ sin(2*x) <= log(max(x, 1))
    \exp\{-2n\varepsilon^2\} \le xy         ⇒ exp(-2*n*eps^2) <= x*y
    {n \choose k} \le \Bigl(\frac{en}{k}\Bigr)^k ⇒ binomial(n, k) <= (e*n/k)^k
    \sqrt[3]{abc} \le 10\,000               ⇒ root(a*b*c, 3) <= 10000
    ||x|-|y|| \le \big|x - |y|\big|         ⇒ abs(abs(x) - abs(y)) <= abs(x - abs(y))
    |a| - 2|b| \le |a||b| + |2|x|-1|        ⇒ abs(a) - 2*abs(b) <= abs(a)*abs(b) + abs(2*abs(x) - 1)
    a \overset{(i)}{\le} \underbrace{a+b}_{=:A} ⇒ a <= a + b
    (x-y)_+ \le [x-y]^+ \wedge 2a           ⇒ max(x - y, 0) <= min(max(x - y, 0), 2*a)
    x > 1 \wedge y > 1 \Rightarrow xy > 1   ⇒ x > 1 and y > 1 implies x*y > 1
    \sum_{1\le i<j\le n} ij > 0             ⇒ sum(sum(i*j, j, i + 1, n), i, 1, n - 1) > 0
    \sum_{\substack{i=1\\i\ne k}}^n i > 0   ⇒ sum(i if i != k else 0, i, 1, n) > 0
    \sum_{m \ge 1} m^{-2} + 1 < 3           ⇒ sum(m^(-2), m, 1, oo) + 1 < 3
    \sum_{(s,u) \in \mathcal S\times\mathcal A} s = |\mathcal S| ⇒ sum(sum(s, u, 1, A), s, 1, S) == S
    1 + p + p^2 + \cdots > 1                ⇒ sum(p^i, i, 0, oo) > 1
    1 + \frac12 + \dots + \frac1n \le 1^2 + \ldots + n^2 ⇒ sum(1/i, i, 1, n) <= sum(i^2, i, 1, n)
    1 \cdot 3 \cdots (2n-1) > 0             ⇒ prod(2*i - 1, i, 1, n) > 0
    \log z \le z \quad \text{for all } z > 0 ⇒ log(z) <= z for z: real > 0
    \forall z \in [0, 1):\ e^z \ge z        ⇒ exp(z) >= z for z: real in [0, 1)
    m \le m^2, \quad m = 1, 2, \dots        ⇒ m <= m^2 for m: int >= 1
    \ln x \ge 0, \qquad x > 1               ⇒ x > 1 implies log(x) >= 0
    \sqrt{KT} = \tilde{\mathcal O}(KT)      ⇒ sqrt(K*T) = Otilde(K*T)
    \min_{\eta>0} \frac a\eta + b\eta > 0   ⇒ inf(a/eta + b*eta for eta: real > 0) > 0
    \max_p p(1-p) = \frac14                 ⇒ sup(p*(1 - p) for p: real in (0, 1)) == 1/4
    \frac{d}{dx} x^2 = \int_1^T \frac{dt}{t} ⇒ diff(x^2, x) == integral(1/t, t, 1, T)
    \frac{d\lambda + TL^2}{d\lambda} > \frac{dT}{d\lambda} ⇒ (d*lambda + T*L^2)/(d*lambda) > d*T/(d*lambda)
    \int_0^1\int_0^u uv\,\mathrm{d}v\,\mathrm{d}u > 0 ⇒ integral(integral(u*v, v, 0, u), u, 0, 1) > 0
    \lim_{z \to 0^+} z \log z = 0           ⇒ lim(z*log(z), z, 0+) == 0
    \mathbb{1}\{x > y\} \le \mathbf 1_{x>0} ⇒ (1 if x > y else 0) <= (1 if x > 0 else 0)
    x \le \begin{cases} 1, & \text{if } x \le 1 \\ x & \text{otherwise} \end{cases} ⇒ x <= (1 if x <= 1 else x)
    \begin{aligned} a &\le b \\ &\quad + c \label{e} \\ &< x \end{aligned} ⇒ a <= b + c < x
    """,
    SEQUENCES: r"""
    \sum_{1\le i,j\le n} a_i b_j > 0        ⇒ sum(sum(a(i)*b(j), j, 1, n), i, 1, n) > 0
    \sum_{T-n\le i,j\le T} a_i b_j > 0      ⇒ sum(sum(a(i)*b(j), j, T - n, T), i, T - n, T) > 0
    \sum_{i\le n, j\le T} a_i + b_j > 0     ⇒ sum(sum(a(i) + b(j), j, 1, T), i, 1, n) > 0
    \max_{i\in[n]}\sum_{j=1}^n a_i/b_j > 0  ⇒ maximum(sum(a(i)/b(j), j, 1, n), i, 1, n) > 0
    \max_{i\in[n]}\{a_i\} x \le a_1 \vee \dots \vee a_n ⇒ maximum(a(i), i, 1, n)*x <= maximum(a(i), i, 1, n)
    \log (n-1)! \le n\log n                 ⇒ log(factorial(n - 1)) <= n*log(n)
    \hat x + x^* + \bar\mu \ge R_{\max} x'  ⇒ xhat + x_star + mu_bar >= R_max*x'
    \sum_{t=1}^T a_t - b_t \le x            ⇒ sum(a(t) - b(t), t, 1, T) <= x
    \sum_{t \le T} a_t^2 - x \le a^{n+1}    ⇒ sum(a(t)^2, t, 1, T) - x <= a(n + 1)
    \max\{a_1, \dots, a_n\} \ge a_1 a_2 \cdots a_n ⇒ maximum(a(i), i, 1, n) >= prod(a(i), i, 1, n)
    \prod_{i=1}^n a_i \prod_{j=1}^n b_j > 0 ⇒ prod(a(i), i, 1, n)*prod(b(j), j, 1, n) > 0
    \sum_{i=1}^n a_i \le \sum_i b_i         ⇒ sum(a(i), i, 1, n) <= sum(b(i), i, 1, n)
    \sum_{i=1}^n a_i \sum_{i=1}^n b_i > 0   ⇒ sum(a(i), i, 1, n)*sum(b(i), i, 1, n) > 0
    \sum_{i=1}^n\sum_{j=1}^n a_j > \sum_{i=1}^n \sum_{j>i} a_j ⇒ sum(sum(a(j), j, 1, n), i, 1, n) > sum(sum(a(j), j, i + 1, n), i, 1, n)
    |\{t \le T : a_t > 1\}| \le T           ⇒ sum(1 if a(t) > 1 else 0, t, 1, T) <= T
    a_1 \le a_2 \le \dots \le a_n           ⇒ a(i) <= a(i + 1) for i: int in [1, n - 1]
    N_n^T = N_{nT} + N_n^2(T)               ⇒ N(n, T) == N(n, T) + N(n, T)^2
    a_{t+1} \le a_t \quad \forall t \in [T] ⇒ a(t + 1) <= a(t) for t: int in [1, T]
    """,
    ARRAYS: r"""
    \mathbf{x}^\top \mathbf{A} \mathbf{y} \le \lambda_{\max}(A) \lVert x \rVert_2 ⇒ dot(x, A*y) <= eigmax(A)*norm(x)
    \operatorname{tr}(AB) \le \|A\|_F ||B|| ⇒ trace(A*B) <= frobenius(A)*opnorm(B)
    \det(V + xx^T) \ge \|x\|^2_{V^{-1}}     ⇒ det(V + outer(x, x)) >= wnorm(x, inv(V))^2
    \lambda I + \sum_{t=1}^T g_t g_t^\top \succeq A ⇒ psd(lambda*eye(d) + sum(outer(g(t), g(t)), t, 1, T) - A)
    D_{\mathrm{KL}}(p \,\|\, q) \ge d_{TV}(p, q) - H(p) ⇒ KL(p, q) >= TV(p, q) - entropy(p)
    \sum_i p_i x(i) \le \max_i g_{T,i}      ⇒ sum(p[i]*x[i], i, 1, d) <= maximum(g(T)[i], i, 1, d)
    \mathbb{E}_{u \sim P(\cdot|s)}[x_u] = (Px)_s ⇒ sum(P[s][u]*x[u], u, 1, d) == (P*x)[s]
    (Px)(s) \le A_{ss}^2 + (V^{-1})_{ss}    ⇒ (P*x)[s] <= A[s, s]^2 + inv(V)[s, s]
    \mathbb{E}_{s \sim p} x_s/p_s > 0       ⇒ sum(p[s]*(x[s]/p[s]), s, 1, d) > 0
    x \ne 0 \implies \|x\| > 0              ⇒ not (x == 0) implies norm(x) > 0
    \sup_{\|z\| \le 1} \langle z, x \rangle \ge \mathbf 1^\top x ⇒ sup(dot(z, x) for z: vector(d), norm(z) <= 1) >= dot(ones(d), x)
    """,
    RANDOM: r"""
    \mathbb{E} X^2 \ge \mathbb{E}[X]^2 + \mathbb E X\,\mathbb E Y ⇒ E[X^2] >= E[X]^2 + E[X]*E[Y]
    \mathbb{E}(X-c)_+ = \mathbb{E}(X-c)\mathbb{1}\{X>c\} ⇒ E[max(X - c, 0)] == E[(X - c)*(1 if X > c else 0)]
    \mathbb{E}(X-c)Y \le \mathbb{E}(X-c)\mathbb{E}(Y+c)c ⇒ E[(X - c)*Y] <= E[X - c]*E[Y + c]*c
    \mathbb{E}X\log\mathbb{E}X \le \mathbb{E}^{1/2}[X^2] ⇒ E[X]*log(E[X]) <= E[X^2]^(1/2)
    \mathbb{E}\sum_{t=1}^n Z_t/t \le \mathbb{E}\sum_{t=1}^n \mathbb{E}[Z_t|F_t] + c ⇒ E[sum(Z(t)/t, t, 1, n)] <= E[sum(E[Z(t) | F(t)], t, 1, n)] + c
    \mathbb{E}\max_{t\le n}\sum_{s=1}^t Z_s > 0 ⇒ E[maximum(sum(Z(s), s, 1, t), t, 1, n)] > 0
    \Pr(\exists t\le n: \sum_{s=0}^t Z_s < c) < 1 ⇒ Pr[sum(Z(s), s, 0, t) < c for some t: int, t <= n, t >= 0] < 1
    \mathrm{Var}(X) = \mathbb{E}(X - \mathbb{E}X)^2 ⇒ Var[X] == E[(X - E[X])^2]
    \mathbb{E}[|Z_n| | \mathcal F_{n-1}] \le 1 ⇒ E[abs(Z(n)) | F(n - 1)] <= 1
    \Pr\left(X > 0, Y > 0 \,\middle|\, X > c\right) > 0 ⇒ Pr[X > 0 and Y > 0 | X > c] > 0
    \mathbb{P}\Big(\bigcup_{i=1}^n \{Z_i > c\}\Big) < 1 ⇒ Pr[Z(i) > c for some i: int in [1, n]] < 1
    X \le c \text{ with probability at least } 1 - \lambda ⇒ Pr[X <= c] >= 1 - lambda
    """,
}
LINES = r"""
x \in \mathbb{R}^d                  ⇒ \|x\| \ge 0           ⇒ d: int; x: vector(d)
\delta \in (0,1]; n \in \mathbb{N}  ⇒ \delta \le n          ⇒ delta: real in (0, 1]; n: int >= 1
p \in \Delta^{K-1}                  ⇒ \|p\|_1 = 1           ⇒ K: int; p: distribution(K)
\gamma: real in (0, \frac12]        ⇒ \gamma < 1            ⇒ gamma: real in (0, 1/2]
a, b > 0; a + b = 1                 ⇒ ab \le 1              ⇒ a, b: real > 0; a + b == 1
X \ge 0; \epsilon > 0               ⇒ \Pr(X > \epsilon) < 1 ⇒ X: random >= 0; epsilon: real > 0
T \ge 1; a_t \le 1, \quad t = 1, \dots, T ⇒ a_T \le 1       ⇒ T: int >= 1; a(i): real; a(t) <= 1 for t: int in [1, T]
a_t \ge 0; a_{t+1} \le a_t/2        ⇒ a_2 \le a_1           ⇒ a(t): real >= 0; a(t + 1) <= a(t)/2 for t >= 1
X_i \overset{iid}{\sim} \mathcal N(0, 1) ⇒ \mathbb E X_1 = 0 ⇒ X(i): random; independent(X); X(i) ~ Normal(0, 1)
a_0 = 1; a_{t+1} = a_t/2            ⇒ a_3 < 1               ⇒ a(0) = 1; a(t + 1) = a(t)/2
\alpha_t = 1/t; \alpha_t^i = \alpha_i\alpha_t ⇒ \alpha_2^{i} < \alpha_1 \ \forall i \ge 1 ⇒ alpha(t) = 1/t; alpha2(t, i) = alpha(i)*alpha(t)
x: real; \sigma^2 \triangleq x^2    ⇒ \sigma \ge 0          ⇒ x: real; sigma := sqrt(x^2)
x \in \mathbb{R}^d; \nabla f(u) = 2u ⇒ \|\nabla f(x)\| \ge 0 ⇒ d: int; x: vector(d); f_grad(u) = 2*u
\Omega = [n]; n: int >= 1           ⇒ \sum_{i \in \Omega} 1 = |\Omega| ⇒ n: int >= 1
0 < \eta, \delta < 1                ⇒ \eta\delta < 1        ⇒ eta, delta: real; 0 < eta < 1 and 0 < delta < 1
0 < x, x \le y                      ⇒ xy \ge 0              ⇒ x, y: real; 0 < x; x <= y
f: \mathbb{R} \to \mathbb{R}        ⇒ f(0)^2 \ge 0          ⇒ f: function
"""
REFUSED = {
    NUMBERS: r"""
    \log T/n \le 1                      ⇒ log\(T/n\) or log\(T\)/n
    \log 2x \le 1                       ⇒ log\(2\*x\) or log\(2\)\*x
    1/2\sqrt{T} \le 1                   ⇒ 1/\(2\*sqrt\(T\)\) or \(1/2\)\*sqrt\(T\)
    3\frac14 < xy                       ⇒ 3 \+ 1/4 or 3\*\(1/4\)
    a + b \wedge c \le 1                ⇒ a \+ min\(b, c\) or min\(a \+ b, c\)
    1 + 2 + \dots + 2^n > 0             ⇒ sum\(i, i, 1, 2\^n\) or sum\(2\^i, i, 0, n\)
    1 + 2 + 4 + \dots + n > 0           ⇒ no pattern
    \prod_{i=1}^n (1 + i) x > 0         ⇒ inside the \\prod or one outside
    \sum_{k=1}^n k + k > 0              ⇒ inside the \\sum or one outside
    \sum_{j \le n} \binom nj > 0        ⇒ give the range of j
    -\underbrace{a - b}_{A} < 0         ⇒ as it is printed
    |a|b|c| \ge xy                      ⇒ side by side
    x^23 \ge ab                         ⇒ 23, or 2
    \mathcal{L} \ge L                   ⇒ another font
    t/2 > 0 \quad \forall t \ge 1       ⇒ an integer or a real number
    a + b \le x, \quad y \le c          ⇒ a condition or a further claim
    x \approx y                         ⇒ \\approx has no exact meaning.*column 3
    \foo{x} \le 1                       ⇒ \\foo is no command.*column 1
    \sum_{t=1}^T z_t \le 1              ⇒ declare it, as in 'z\(i\): real'
    \left( x \le 1                      ⇒ not closed
    """,
    ARRAYS: r"""
    A \le B                             ⇒ Loewner order or a comparison of entries
    \operatorname{tr}(A^T) > 0          ⇒ transpose\(A\) or a power
    (A+V)_{ss}^{-1} > 0                 ⇒ on the matrix or one on its entry
    V^{-1}_{ss} > 0                     ⇒ on the matrix or one on its entry
    P^\top_{s,1} > 0                    ⇒ on the matrix or one on its entry
    \operatorname{tr}(A+V)^{-1} > 0     ⇒ on the argument of trace or one on its value
    \log\det A/\det V > 0               ⇒ log\(det\(A\)/det\(V\)\) or
    \|A\|_1 \ge 0                       ⇒ an operator norm or one by entries
    \log|V| \ge \|x\|                   ⇒ abs\(V\) or det\(V\)
    """,
    r"x \in [0, 1]": r"\mathbb{E}[x] \le x ⇒ a random x or a fixed one",
    "x: real": r"x > 0 \text{ where } x > \foo ⇒ no command",
    SEQUENCES: r"""
    \sum_{i<j} a_i a_j > 0              ⇒ give the range of j
    \sum_{i=1}^n a_i \le \sum_{|i|\le n} a_i ⇒ give the range of i
    \log\sum_{i=1}^n a_i/n > 0          ⇒ inside the sum or one outside
    x/\sum_{i=1}^n a_i \cdot n > 0      ⇒ inside the sum or one outside
    \log\frac1n\sum_{i=1}^n a_i > 0     ⇒ the log of an average or a product
    2\max_{i\in[n]} a_i + b_i + x > 0   ⇒ inside the \\max or one outside
    \max_{i\in[n]}\{a_i\}^2 > 0         ⇒ inside the \\max or one outside
    \sup_{0\le u,v\le x} uv > 0         ⇒ both bounds on each or one on each
    a^\pi_n > 0                         ⇒ a label or the number π
    a_n(T) \ge 0                        ⇒ one more index
    {xa_n}^2 \ge 0                      ⇒ as it is printed
    """,
    "p: simplex(3)": r"\sum_i p_i = 1 ⇒ but found 'simplex'",
    RANDOM: r"""
    \mathbb{E}_n[Z_n] = 0               ⇒ given the past
    \mathbb{E}_X[XY] = 0                ⇒ the whole mean or one given the other
    \mathbb{E}[X - c]^2 \ge 0           ⇒ a function of the mean or the mean of that function
    \mathbb{E}[X - c]_+ \ge 0           ⇒ a function of the mean or the mean of that function
    \mathbb{E}X\mathbb{E}[Y|X] = 0      ⇒ inside the mean or one outside
    \log\mathbb{E}e^X \cdot c = 0       ⇒ inside the E or one outside
    \mathbb{E}\log X/2 = 0              ⇒ log\(X/2\) or log\(X\)/2
    \Pr(\|X\|_2 > c) < 1                ⇒ write this norm out
    \Pr(X>c \lor Y>c, X<1) < 1          ⇒ \(A or B\) and C or
    \mathbb{E} X/Y = 0                  ⇒ E\[X/Y\] or E\[X\]/Y
    """,
    r"t: int >= 1; a(i): real; a_t \ge 0": r"\sum_{s=1}^t a_s \ge 0 ⇒ declared t or for every t",
}


def rows(table):
    return [[x.strip() for x in row.split(" ⇒ ")] for row in table.strip().splitlines()]


def by_scope(tables):
    return [(where, *row) for where, table in tables.items() for row in rows(table)]


@pytest.mark.parametrize(("where", "latex", "plain"), by_scope(CLAIMS))
def test_a_claim_is_read_as_a_mathematician_would(where, latex, plain):
    text, _, statement = tex.read(latex, [where])
    assert statement.claim == parse(plain, [where]).claim, text
    assert "\\" not in text


@pytest.mark.parametrize(("latex", "claim", "plain"), rows(LINES))
def test_where_lines_declare_define_and_assume(latex, claim, plain):
    text, lines, found = tex.read(claim, [latex])
    wanted = parse(text, [plain])
    for part in ("variables", "sequences", "hypotheses", "definitions", "sorts"):
        assert {*getattr(found, part)} == {*getattr(wanted, part)}, lines
    assert found.claim == wanted.claim


@pytest.mark.parametrize(("where", "latex", "message"), by_scope(REFUSED))
def test_what_has_two_readings_or_none_is_refused(where, latex, message):
    with pytest.raises(InputError, match=message):
        tex.translated(latex, [where])


@pytest.mark.parametrize("line", [r"g(u) = \tfrac12 u; f(u) = \|u\|", "g(u) = u/2; f(u) = norm(u)"])
def test_a_definition_takes_its_shape_from_its_argument(line):
    where = ["d: int >= 1; x: vector(d)", line]
    claim, lines = tex.translated(r"\|g(x)\|_2 \le f(x)", where)
    assert claim == "norm(g(x)) <= f(x)"
    assert lines[-1].endswith("= norm(u)")


def test_a_comma_that_no_list_could_have_groups_digits():
    assert tex.translated(r"10,000x \ge \max(1,200)", ["x: real"])[0] == "10000*x >= max(1, 200)"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (r"\mathbb{E}\|g_t\|^2 \le 1", "nothing is declared random"),
        (r"t \equiv 5 \bmod 2", "congruence"),
        (r"1,500t \ge 1", "ambiguous"),
    ],
)
def test_a_refusal_names_its_cause(claim, cause):
    with pytest.raises(InputError, match=cause):
        tex.translated(claim, ["g(t): real; t: int"])


def test_plain_text_comes_back_unchanged():
    where = ("x: real > 0; y: real", "f(x) = 2x")
    assert tex.translated("f(x) ≥ 0*y", where) == ("f(x) ≥ 0*y", where)


@pytest.mark.parametrize(
    "claim",
    [
        "{" * 2000 + r"\pi",
        r"\log" * 1000 + "x < 1",
        r"\|" + "|x" * 999,
        r"\sum_{i\in[" * 12 + "1" + "]} i" * 12 + "> 0",
    ],
)
def test_deep_nesting_is_bad_input(claim):
    with pytest.raises(InputError, match=r"nest|bars"):
        tex.translated(claim, ["x: real"])


def test_undeclared_symbols_come_with_their_uses():
    claim = r"\mathbb{E}\sum_{t=1}^T X_t \le \|\hat\theta\|_V + \eta + X_0"
    found = {x.name: (x.indices, x.uses) for x in tex.undeclared(claim, ["eta: real"])}
    assert found == {
        "T": (0, {"bound", "random"}),
        "X": (1, {"random"}),
        "theta_hat": (0, {"vector"}),
        "V": (0, {"matrix"}),
    }


def test_our_own_latex_reads_back_as_the_same_claim():
    lines = [x for path in sorted(CASES.glob("*.jsonl")) for x in path.read_text().splitlines()]
    compared = 0
    for case in map(json.loads, lines[::6]):
        with suppress(InputError):
            _, where, statement = tex.read(case["claim"], case.get("where", []))
            assert tex.read(to_latex(statement.written), where)[2].claim == statement.claim, case
            compared += 1
    assert compared > len(lines) / 10
