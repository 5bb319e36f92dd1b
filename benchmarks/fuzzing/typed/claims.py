"""Random typed claims: true ones with their holes filled, the same with one slip, and wild ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

from fuzzing.typed.terms import ARRAYS, CALCULUS, CHANCE, MDPS, SUMS, Grammar, declarations

RELATION = re.compile(r" (<=|>=|==|<|>) ")


@dataclass(frozen=True)
class Case:
    """`reference` says the same as the claim, with closed forms that the oracle judges exactly."""

    claim: str
    where: tuple[str, ...]
    reference: str = ""


# Each line is a claim and then its own hypotheses. A letter has the type that `terms` gives it,
# and may be replaced throughout by a random term of that type.
ON_ARRAYS = """
dot(x + y, x - y) == dot(x, x) - dot(y, y)
dot(x, A*y) == dot(transpose(A)*x, y)
trace(B*transpose(C)) == trace(transpose(C)*B)
trace(A*outer(x, y)) == dot(y, A*x)
(A*H)*x == A*(H*x)
transpose(A*H) == H*transpose(A)
diag(x)*y == hadamard(x, y)
dot(unit(h, n), x) == x[h]
(A*x)[h] == dot(row(A, h), x)
column(A, h) == A*unit(h, n)
sum(sum(A[i, j], j, 1, i), i, 1, n) == sum(sum(A[i, j], i, j, n), j, 1, n)
sum(w(t + 1) - w(t), t, 1, T) == w(T + 1) - w(1)
sum(x, t, 1, T) == T*x
dot(sum(w(t), t, 1, T), x) == sum(dot(w(t), x), t, 1, T)
abs(dot(x, y)) <= norm(x)*norm(y)
abs(dot(x, y)) <= norm(x, 1)*norm(y, oo)
norm(x + y) <= norm(x) + norm(y)
norm(x, oo) <= norm(x, 1) and norm(x, 1) <= n*norm(x, oo)
norm(x, 3) <= norm(x, 1)
norm(a*x) == abs(a)*norm(x)
min(x) <= x[h] and x[h] <= max(x)
x[argmax(x)] == max(x) and x[argmin(x)] == min(x)
max(x + y) <= max(x) + max(y)
span(x) <= 2*norm(x, oo)
maximum(e(t), t, 0, T) >= minimum(e(t), t, 0, T)
maximum(x[i] + a, i, 1, n) == max(x) + a
vec(x[n + 1 - i], i, n)[h] == x[n + 1 - h]
norm(project_ball(x, c)) <= c
max(x, 0) >= x and abs(x) >= 0
dot(ones(n), v) <= n
det(A*H) == det(A)*det(H)
A*inv(A) == eye(n); det(A) != 0
A^(T + 1) == A*A^(T)
psd(J + outer(x, x))
pd(inv(L))
pd(gram(T))
wnorm(x, J)^2 == dot(x, J*x)
eigmin(H)*dot(x, x) <= dot(x, H*x) and dot(x, H*x) <= eigmax(H)*dot(x, x)
norm(A*x) <= opnorm(A)*norm(x)
opnorm(B) <= frobenius(B)
sqrtm(J)*sqrtm(J) == J
trace(J) >= 0 and det(J) >= 0
dot(d, J*d) >= 0 for d: vector(n)
dot(p, x) <= max(x)
dot(d, x) >= min(x) for d: distribution(n)
KL(p, q) >= 2*TV(p, q)^2
TV(p, q) <= 1
0 <= entropy(p) and entropy(p) <= log(n)
distribution(softmax(x)) and softmax(x) > 0
distribution(project_simplex(x))
distribution(transpose(P)*p)
stochastic(P*R(k))
P*cesaro(P) == cesaro(P)
norm(P*x, oo) <= norm(x, oo)
hitting_time(P, h)[h] == 0; P > 0
walk(T + 1) + w(T) == P*walk(T)
dot(o(k), v) <= 1
"""
ON_MDPS = """
stochastic(chain(M, u)) and rewards(M, u) <= 1
distribution(transition(M, h, 1)) and reward(M, h, m) >= 0
bellman(M, u, g, x) == rewards(M, u) + g*chain(M, u)*x
bellman(M, u, g, x) <= bellman(M, g, x)
bellman(M, g, x) <= bellman(M, g, y); x <= y
bellman(M, g, x + a*ones(n)) == bellman(M, g, x) + g*a*ones(n)
bellman(M, u, g, x) == bellman(M, g, x); greedy(u, backup(M, g, x))
norm(bellman(M, g, x) - bellman(M, g, y), oo) <= g*norm(x - y, oo)
value(M, u, g) == bellman(M, u, g, value(M, u, g))
value(M, u, g) <= 1/(1 - g)
value(M, u, g) <= optimal_value(M, g)
qvalue(M, u, g) <= optimal_qvalue(M, g)
optimal_value(M, g) == bellman(M, g, optimal_value(M, g))
dot(occupancy(M, u, g, p), rewards(M, u)) == (1 - g)*dot(p, value(M, u, g))
distribution(occupancy(M, u, g, p))
chain(M, u)*gain(M, u) == gain(M, u)
gain(M, u) + bias(M, u) == rewards(M, u) + chain(M, u)*bias(M, u)
gain(M, u) <= optimal_gain(M) and optimal_gain(M) <= 1
span(optimal_gain(M)) == 0; communicating(M)
travel_time(M, h) <= diameter(M); communicating(M)
diameter(M) >= 1; communicating(M); n >= 2
plan(T) <= T
"""
ON_CHANCE = """
E[a*X + b*Y] == a*E[X] + b*E[Y]
Var[X + Y] == Var[X] + Var[Y] + 2*Cov[X, Y]
Var[a*X + b] == a^2*Var[X]
E[X]^2 <= E[X^2]
abs(E[X]) <= E[abs(X)]
Var[Y] <= 1/4
E[X*Y] == E[X]*E[Y]; independent(X, Y)
Cov[X, Y]^2 <= Var[X]*Var[Y]
Pr[Y >= c] <= E[Y]/c
Pr[abs(X - E[X]) >= c] <= Var[X]/c^2
Pr[X > a or Y > b] <= Pr[X > a] + Pr[Y > b]
Pr[X <= a] + Pr[X > a] == 1
E[X | Y > 0]*Pr[Y > 0] == E[X if Y > 0 else 0]; Pr[Y > 0] > 0
Pr[X > 0 | Y > 0] == Pr[X > 0]; independent(X, Y); Pr[Y > 0] > 0
E[E[X | Y]] == E[X]
E[X*Y | Y] == Y*E[X | Y]
E[X | Y] == E[X]; independent(X, Y)
Var[X] == E[Var[X | Y]] + Var[E[X | Y]]
E[Y | X] <= 1
E[Z(1) | F(1)] == Z(1)
E[E[Z(3) | F(2)] | F(1)] == E[Z(3) | F(1)]
E[sum(Z(i), i, 1, n)] == 0; E[Z(t) | F(t - 1)] == 0 for t: int >= 1
E[sum(Z(i), i, 1, n)] == n*E[Z(1)]; iid(Z)
Var[sum(Z(i), i, 1, n)] == sum(Var[Z(i)], i, 1, n); independent(Z)
Pr[maximum(Z(i), i, 1, n) > a] <= sum(Pr[Z(i) > a], i, 1, n)
Pr[Z(i) > a for 1 <= i <= n] <= Pr[Z(1) > a]
E[gains(1)] == E[Z(1)]
E[W] == g and Var[W] == g*(1 - g); W ~ Bernoulli(g)
Var[W] <= T/4; W ~ Binomial(T, g)
E[W*X] == g*E[X]; W ~ Bernoulli(g); independent(W, X)
Var[sum(W(i), i, 1, n)] == n*g*(1 - g); W(i) ~ Bernoulli(g); independent(W)
"""
# A term, its closed form, and then its hypotheses. `1/0` stands where it has no value.
CLOSED_FORMS = """
integral(r^a, r, 0, 1); 1/(a + 1) if a > -1 else 1/0
integral(r^(-c), r, 1, oo); 1/(c - 1) if c > 1 else 1/0
integral(exp(-a*r), r, b, oo); exp(-a*b)/a if a > 0 else 1/0
integral(exp(c*r), r, -oo, a); exp(c*a)/c
integral(r^2 + a, r, b, c); (c^3 - b^3)/3 + a*(c - b)
integral(1/r, r, a, c); log(c/a)
integral(abs(r), r, a, b); (b*abs(b) - a*abs(a))/2
integral(1 if r > a else 0, r, 0, 1); min(1, max(0, 1 - a))
integral(log(r), r, 0, c); c*log(c) - c
integral(exp(-c*r^2), r, -oo, oo); sqrt(pi/c)
integral(r/(1 + r^2), r, -oo, oo) + a; 1/0
integral(sin(r)/r, r, c, oo); 1/0
integral(1/sqrt(r), r, a, c); 2*sqrt(c) - 2*sqrt(a)
diff(a^3 + b*a, a); 3*a^2 + b
diff(abs(a - b), a); (a - b)/abs(a - b)
diff(max(a, b), a); (1 + (a - b)/abs(a - b))/2
diff(sqrt(g), g); 1/(2*sqrt(g))
diff(a*abs(a), a); 2*abs(a)
diff(floor(a), a); 0/(a - floor(a))
diff(a if a > b else b, a); (1 + (a - b)/abs(a - b))/2
diff(a if a == b else 0, a); 0 if a != b or b == 0 else 1/0
diff(diff(exp(b*a), a), a); b^2*exp(b*a)
diff(integral(exp(-r^2), r, 0, a), a); exp(-a^2)
diff(sum(a^i, i, 1, n), a); sum(i*a^(i - 1), i, 1, n)
sup(a*r - r^2 for r: real); a^2/4
sup(a*r for r: real in (0, 1)); max(a, 0)
sup(a*r for r: real > 0); 0 if a <= 0 else 1/0
sup(r for r: real in [a, b]); b if a <= b else 1/0
sup(r for r: real in (a, b)); b if a < b else 1/0
sup(i for i: int <= a); floor(a)
inf(g/r + c*r for r: real > 0); 2*sqrt(g*c)
inf(exp(a*r) for r: real); 1 if a == 0 else 0
inf(1/r for r: real in [g, 1]); 1 + 0/g
sup(dot(d, x) for d: distribution(n)); max(x)
inf(norm(d - x) for d: vector(n)); 0
lim(a^i, i, oo); 0 if abs(a) < 1 else 1 if a == 1 else 1/0
lim((1 + a/i)^i, i, oo); exp(a)
lim((a*i + b)/(i + c), i, oo); a
lim(sin(a*r)/r, r, 0); a
lim(a*abs(r)/r, r, 0); 0 if a == 0 else 1/0
lim(floor(r), r, a); floor(a) + 0/(a - floor(a))
lim(r^a, r, oo); 0 if a < 0 else 1 if a == 0 else 1/0
lim(a*sin(pi*i), i, oo); 0
lim(a*sin(pi*r), r, oo); 0 if a == 0 else 1/0
E[W^2]; g + g^2; W ~ Poisson(g)
Pr[W >= 1]; 1 - exp(-c); W ~ Poisson(c)
E[1/W]; 1/0; W ~ Poisson(c)
E[W]; 1/g; W ~ Geometric(g)
E[2^W]; 2*(1 - g)/(1 - 2*g) if g < 1/2 else 1/0; W ~ Geometric(1 - g)
Var[W]; (b - a)^2/12; W ~ Uniform(a, b)
E[1/W]; log(1 + 1/g); W ~ Uniform(g, g + 1)
Pr[W > a]; min(1, max(0, 1 - a/c)); W ~ Uniform(0, c)
E[exp(a*W)]; c/(c - a) if a < c else 1/0; W ~ Exponential(c)
Pr[W > a]; exp(-c*max(a, 0)); W ~ Exponential(c)
E[W^2]; a^2 + g; W ~ Normal(a, g)
E[exp(a*W^2)]; 1/sqrt(1 - 2*a); W ~ Normal(0, 1)
Pr[W > a]; erfc(a/sqrt(2*c))/2; W ~ Normal(0, c)
Pr[W >= a]; 1 if g == 0 else 1/2; W ~ Normal(a, g)
E[W]; c/2; W ~ Gamma(c, 2)
E[1/W]; 1/(c - 1) if c > 1 else 1/0; W ~ Gamma(c, 1)
E[W]; c/(c + n); W ~ Beta(c, n)
Var[W]; 2*n; W ~ ChiSquared(n)
"""
ON_FUNCTIONS = """
f(a) <= f(a + c); increasing(f)
f(max(a, b)) <= f(a); decreasing(f)
f((a + b)/2) <= (f(a) + f(b))/2; convex(f)
f(g*a + (1 - g)*b) >= min(f(a), f(b)); concave(f)
f(a) - f(b) <= c*abs(a - b); lipschitz(f, c)
f(dot(p, x)) <= sum(p[i]*f(x[i]), i, 1, n); convex(f)
integral(f(r), r, 0, c) <= c*f(c); increasing(f)
integral(a*f(r) + b, r, 0, 1) == a*integral(f(r), r, 0, 1) + b; lipschitz(f, 2)
sup(f(r) for r: real in [0, 1]) >= f(g); lipschitz(f, 2)
inf(f(r) for r: real in [0, c]) == f(0); increasing(f)
"""
# A claim, what it comes to, and its hypotheses.
EXISTENCE = """
r^2 == a for some r: real; a >= 0
r*a == b for some r: real; a != 0 or b == 0
a < r and r < b for some r: real; a < b
a < i and i < b for some i: int; floor(a) + 1 < b
exp(r) == a for some r: real; a > 0
a/r + r <= b for some r: real > 0; a < 0 or (b > 0 and b^2 >= 4*a)
r*a >= 1 for some r: real in (0, 1]; a >= 1
r*a >= 1 for some r: real in (0, 1); a > 1
1/r >= a for some r: real in [g, 1]; 1/g >= a
x[i] >= a for some i: int in [1, n]; max(x) >= a
dot(d, x) >= a for some d: distribution(n); max(x) >= a
x <= r for some r: real < a; max(x) < a
"""
CONDITIONS = "a > 0; a >= 0; a >= 1; a < 0; a > -1; a < b; a <= b; a != b; abs(a) < 1; a < c; c > 1"
CONDITIONS += "; g > 0; g < 1/2; a == 0; b > 0; a < 1/2; a + 1 < b; b >= 2 and a <= 1; x >= a"
FACTORS = "n; n; m; sqrt(n); sqrt(m); n^2; log(n + 1); log(2*n*m); 1/(1 - g); log(2/(1 - g)); c; 2"
FACTORS += "; (n + m); min(n, m); max(n, c); sum(1/i, i, 1, n); sum(g^i, i, 0, m); 1/n; sqrt(n*m)"
FREE = {"x": "V", "y": "V", "A": "Q", "a": "R", "b": "R", "p": "D", "P": "P", "u": "U", "X": "X"}
SLIPS = [
    *(("<=", "<"), (">=", ">"), ("<=", "=="), ("<=", ">="), ("==", "<"), (" + ", " - ")),
    *((" - ", " + "), ("max", "min"), ("min", "max"), (", oo)", ", 1)"), (", 1)", ", oo)")),
    *(("transpose", ""), ("abs", ""), (", 1, ", ", 0, "), (", 0, ", ", 1, "), (", n)", ", n + 1)")),
    *(("> 0", ">= 0"), (">= 1", ">= 0"), (">= 0", ""), ("[0, 1)", "[0, 1]"), ("[1, n]", "[0, n]")),
    *(("psd", "symmetric"), (" pd", " psd"), ("distribution", "vector"), ("policy", "matrix")),
    *(("stochastic(n)", "matrix(n, n)"), ("symmetric(n)", "matrix(n, n)"), (" in [0, 1]", "")),
    *(("iid", "independent"), ("F(1)", "F(0)"), ("F(2)", "F(0)"), ("Var", "E"), ("i, j", "j, i")),
    *(("convex", "concave"), ("increasing", "decreasing"), (" or ", " and "), ("g*", "g^2*")),
]


def case(claim: str, *hypotheses: str, reference: str = "") -> Case:
    return Case(claim, (*declarations(" ".join([claim, *hypotheses])), *hypotheses), reference)


def _line(table: str, random: Random) -> list[str]:
    return random.choice(table.strip().splitlines()).split("; ")


def _instance(lines: list[str], grammar: Grammar) -> list[str]:
    """With one letter replaced throughout, unless a line needs it to be a name."""
    text = "; ".join(lines)
    letters = sorted(FREE.keys() & re.findall(r"\w+", text))
    if letters and grammar.random.random() < 0.5 and not re.search("independent|diff", text):
        letter = grammar.random.choice(letters)
        text = re.sub(rf"\b{letter}\b", f"({grammar.term(FREE[letter], 1)})", text)
    return text.split("; ")


def _slipped(true: Case, random: Random) -> Case:
    lines = [true.claim, *true.where]
    own = [i for i, line in enumerate(lines) if i and not re.search("[:~]| = ", line)]
    if own and random.random() < 0.3:
        return replace(true, where=tuple(x for x in true.where if x != lines[random.choice(own)]))
    if random.random() < 0.2 and RELATION.search(lines[0]):
        factor = random.choice(("0.99", "1.001", "1/2", "2"))
        return replace(true, claim=RELATION.sub(rf" \1 {factor}*", lines[0], count=1))
    for old, new in random.sample(SLIPS, len(SLIPS)):
        if places := [i for i, line in enumerate(lines) if old in line and " = " not in line]:
            place = random.choice(places)
            lines[place] = lines[place].replace(old, new, 1)
            break
    return Case(lines[0], tuple(lines[1:]))


def _textbook(table: str, *rules: str) -> Callable[[Random], Case]:
    def make(random: Random) -> Case:
        true = case(*_instance(_line(table, random), Grammar(random, *rules)))
        return _slipped(true, random) if random.random() < 0.55 else true

    return make


def _conditions(text: str, random: Random) -> list[str]:
    """A few hypotheses on the letters of the text, which may or may not be what it needs."""
    letters = set(re.findall(r"\b[abcgx]\b", text))
    usable = [x for x in CONDITIONS.split("; ") if set(re.findall(r"\b[a-z]\b", x)) <= letters]
    return random.sample(usable, min(len(usable), random.choice((0, 1, 1, 2))))


def closed_form(random: Random) -> Case:
    term, value, *own = _line(CLOSED_FORMS, random)
    guess = random.choice(
        [value.split(" if ")[0].replace("1/0", "0").replace("erfc", "exp")] * 4 + ["0"]
    )
    relation = random.choice(("==", "==", "<=", ">=", "<"))
    rest = f" {relation} {guess}{random.choice(('', '', '', ' + 1/100', ' - 1e-9'))}"
    return case(
        term + rest, *own, *_conditions(term + str(own), random), reference=f"({value}){rest}"
    )


def existence(random: Random) -> Case:
    claim, reference = _line(EXISTENCE, random)
    given = [reference] if random.random() < 0.3 else _conditions(claim, random)
    return case(claim, *given, reference=reference)


def order(random: Random) -> Case:
    def product() -> list[str]:
        return random.sample(FACTORS.split("; "), random.randint(1, 2))

    shared = product()[:1]
    sides = [[shared + product() for _ in range(random.randint(1, k))] for k in (1, 3)]
    return case(" <~ ".join(" + ".join(map("*".join, each)) for each in sides))


def wild(random: Random) -> Case:
    """A claim whose truth turns on where a random term is defined, and on little else."""
    grammar = Grammar(random, random.choice((SUMS, ARRAYS, MDPS, CHANCE, CALCULUS)))
    term, bound = grammar.term("R", 2), Fraction(random.randint(-1, 2))
    shapes = (f"abs({term}) >= 0", f"({term}) - ({term}) == 0", f"({term}) >= {bound}")
    return case(random.choice((*shapes, grammar.term("F", 2))))


GENERATORS: dict[str, tuple[Callable[[Random], Case], int]] = {
    "arrays": (_textbook(ON_ARRAYS, SUMS, ARRAYS), 6),
    "mdps": (_textbook(ON_MDPS, SUMS, MDPS), 3),
    "chance": (_textbook(ON_CHANCE, CHANCE), 4),
    "functions": (_textbook(ON_FUNCTIONS, SUMS), 1),
    "closed_form": (closed_form, 4),
    "existence": (existence, 1),
    "order": (order, 1),
    "wild": (wild, 3),
}
"""Each kind of claim, with its weight."""
