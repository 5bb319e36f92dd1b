"""Random terms and formulas as text, from a grammar of shapes.

In a production, `{V}` is a hole for a term of the sort V. `@` is a new index, which is in scope in
the holes that have a star. Vectors `V` have n entries, and `W` have m.
"""

import re
from collections.abc import Iterable
from random import Random

DECLARATIONS = [
    *("n: int >= 1", "m: int >= 1", "T: int >= 0", "k: int", "h: int in [1, n]"),
    *("a: real", "b: real", "c: real > 0", "g: real in [0, 1)", "e(t): real", "f: function"),
    *("x: vector(n)", "y: vector(n)", "v: vector(n) in [0, 1]", "z: vector(m)"),
    *("p: distribution(n)", "q: distribution(n) > 0", "w(t): vector(n)", "o(t): distribution(n)"),
    *("A: matrix(n, n)", "B: matrix(n, m)", "C: matrix(n, m)", "G(t): matrix(n, n)"),
    *("H: symmetric(n)", "J: psd(n)", "L: pd(n)", "P: stochastic(n)", "R(t): stochastic(n)"),
    *("M: mdp(n, m)", "N(t): mdp(n, m)", "u: policy(n, m)", "mu(t): policy(n, m)"),
    *("X: random", "Y: random in [0, 1]", "Z(t): random", "F: filtration"),
    "mix := (x + y)/2",
    "gram(t) = eye(n) + sum(outer(w(s), w(s)), s, 1, t)",
    "shift(d, t) = A*d + t*x",
    "walk(0) = x; walk(t + 1) = P*walk(t) - w(t)",
    "plan(0) = zeros(n); plan(t + 1) = bellman(M, 1, plan(t))",
    "gains(0) = 0; gains(t + 1) = gains(t)/2 + Z(t + 1)",
]
LEAVES = {
    "I": "1; 1; 2; h; h; n; k",
    "K": "1; 1; 1; 0; 2; n; n; m; T; k",
    "R": "a; b; c; g; n; k; 0; 1; 2; 1/2; -1",
    "V": "x; x; y; y; v; p",
    "W": "z",
    "Q": "A; A; H; P",
    "B": "B; C; u",
    "D": "p; q",
    "S": "H; J; L",
    "P": "P",
    "M": "M",
    "U": "u",
    "E": "0; 1; 2; n; n; m; T; k; h; n + 1; T - 1; floor(e(0))",
    "N": "a; e(k)",
    "O": "a; e(k)",
    "C": "0; 1",
    "G": "g; g; g; 1/2; 0; a",
    "X": "X; X; Y; Y; Z(1); Z(2); a; 2",
    "F": "a <= b; k == 1; x <= y",
    "A": "X > 0; Y <= 1/2; X == Y; Z(1) >= a",
}
SUMS = """
R: {R} + {R}; {R} - {R}; {R}*{R}; {R}*{R}; {R}/{R}; {R}^2; {R}^3; {R}^(-1); {R}^{K}; -{R}; abs({R})
R: sqrt({R}); sqrt(abs({R}))^2; max({R}, {R}); {R} if {F} else {R}; 1 if {F} else 0; e({K}); e({I})
R: sum({R*}, @, {K}, {K}); sum({R*}, @, 1, n); sum({R*}*{R*}, @, 1, {K}); sum({R*}, @, 0, {K})
R: sum({R*}, @, {K}, {K}); sum({R*}, @, 1, n); sum({R*}/{R*}, @, 1, {K}); prod({R*}, @, {K}, {K})
R: sum({R*} if @ == {I} else 0, @, 1, {K}); sum({R*}, @, 1, {K} + 1); sum({V*}[@]*{R*}, @, 1, n)
R: maximum({R*}, @, {K}, {K}); minimum({R*}, @, 1, n); {V}[{I}]; {V}[{I}]; {Q}[{I}, {I}]
R: dot({V}, {V}); dot({W}, {W}); trace({Q}); norm({V}, 1); norm({V}, oo); max({V}); min({V})
R: span({V}); {B}[{I}, {I}]; det({Q}); norm({V}); wnorm({V}, {Q}); frobenius({B})
K: {K} + 1; {K} - 1; {K} - {K}; min({K}, {K}); floor({R}); {K}/2; {K} if {F} else {K}
I: {I}; {I}; {I}; {I} + 1; n + 1 - {I}; {K}; {I} if {F} else {I}
V: {V} + {V}; {V} - {V}; {R}*{V}; {V}*{R}; {V}/{R}; -{V}; {Q}*{V}; {B}*{W}; vec({R*}, @, n); w({K})
V: sum({V*}, @, {K}, {K}); {V} if {F} else {V}; ones(n); zeros(n); unit({I}, n); hadamard({V}, {V})
V: {Q}[{I}]; row({Q}, {I}); column({Q}, {I}); abs({V}); vec({V*}[@]*{R*}, @, n)
V: mix; shift({V}, {R})
W: transpose({B})*{V}; {B}[{I}]; {W} - {W}; vec({R*}, @, m)
Q: {Q} + {Q}; {Q} - {Q}; {Q}*{Q}; {R}*{Q}; {Q}/{R}; -{Q}; transpose({Q}); outer({V}, {V}); eye(n)
Q: diag({V}); {B}*transpose({B}); vec({V*}, @, n); sum({Q*}, @, {K}, {K}); inv({Q}); {Q}^{K}; {Q}^2
Q: G({K}); gram({K}); {Q} if {F} else {Q}; hadamard({Q}, {Q}); {Q}*{R}
B: {Q}*{B}; {B} + {B}; outer({V}, {W}); ones(n, m); zeros(n, m); vec({W*}, @, n)
F: {R} <= {R}; {R} < {R}; {R} == {R}; {I} == {I}; {K} != {K}; {K} >= {K}; {R} > {R}; not {F}
F: {F} and {F}; {F} or {F}; {V} <= {V}; {V} == {V}
"""
NESTS = """
R: sum({N*}, @, {E}, {E}); sum({N*}, @, 1, {E}); sum({O*}, @, 1, {E}); {N}*{N}; {N}/{O}
R: sum({C*} if @ == {I*} else 0, @, 1, {E}); sum(({C*} if {I*} == @ else {C*})*{O*}, @, {E}, {E})
N: sum({O*}, @, {E}, {E}); sum({O*}, @, 1, {E}); sum({N*}, @, 1, {E}); {N}*{O}; {O}; {N} + {O}
N: maximum({O*}, @, 1, {E}); vec({O*}, @, {E})[{E}]; {C} if {E} == {E} else {C}
O: e({I} + 2*{I} + {E}); abs({I}*{I} - {E}); floor({I}/{I} + {E}); e({I})*e({I} - {I}); 1/{I}
O: {C} if {I} == {I} else {C}; {C} if {I} <= {I} else {C}; {O}*{O}; {O}^2; 1/{O}; {O} - {O}
C: 1; 0; 0; 1 + 0*log(c); c/c; 0/{I}; sqrt(c)^2 - c; e({I})
"""
ARRAYS = """
R: exp({R}); log({R}); norm({V}, {R}); norm({V}, 3); norm({V}, 2); argmax({V}); argmin({V})
R: opnorm({B}); opnorm({Q}); eigmax({S}); eigmin({S}); KL({D}, {D}); TV({D}, {D}); entropy({D})
R: max({B}); min({Q}); wnorm({V}, {S}); {D}[{I}]; trace({S}); trace({P}); [{R}, {R}][{I}]
R: det([[{R}, 1], [{R}, {R}]]); norm(ones({K})); dot({D}, {V})
V: {D}; max({V}, 0); min({V}, {V}); exp({V}); log({V}); sqrt({V}); project_ball({V}, {R}); walk({K})
V: maximum({V*}, @, {K}, {K}); hitting_time({P}, {I}); {P}*{V}; {S}*{V}
Q: {S}; {P}; abs({Q}); max({Q}, {Q})
D: softmax({V}); project_simplex({V}); transpose({P})*{D}; {P}[{I}]; ones(n)/n; o({K}); {V}
D: {G}*{D} + (1 - g)*{D}; unit({I}, n)
S: {S} + {S}; {S} - {S}; {B}*transpose({B}); inv({S}); sqrtm({S}); {Q}; diag({V}); gram({K})
P: {P}*{P}; {P}^{K}; cesaro({P}); cesaro({P}); R({K}); outer(ones(n), {D}); {Q}; eye(n)
F: psd({S}); pd({S}); symmetric({Q}); stochastic({P}); distribution({D}); {Q} >= {Q}; {V} > {R}
F: {Q} == {Q}; {B} < {R}
"""
MDPS = """
R: reward({M}, {I}, {I}); diameter({M}); diameter({M}); span({V}); {V}[{I}]; {B}[{I}, 1]
V: rewards({M}, {U}); bellman({M}, {R}, {V}); bellman({M}, {U}, {R}, {V}); value({M}, {U}, {G})
V: optimal_value({M}, {G}); gain({M}, {U}); bias({M}, {U}); optimal_gain({M}); plan({K})
V: travel_time({M}, {I}); occupancy({M}, {U}, {G}, {D}); chain({M}, {U})*{V}
V: transition({M}, {I}, 1)
B: backup({M}, {R}, {V}); qvalue({M}, {U}, {G}); optimal_qvalue({M}, {G})
P: chain({M}, {U})
D: transition({M}, {I}, {I}); occupancy({M}, {U}, {G}, {D})
M: M; M; N({K})
U: u; mu({K}); ones(n, m)/m; deterministic(vec(argmax({B}[@]), @, n), m); {B}; (u + {U})/2
F: greedy({U}, {B}); communicating({M}); policy({U})
"""
CHANCE = """
R: E[{X}]; E[{X}]; E[{X}]; Var[{X}]; Cov[{X}, {X}]; Pr[{A}]; E[{X} | {A}]; Pr[{A} | {A}]
R: Var[{X} | {A}]; Pr[{A*} for 1 <= @ <= 2]; Pr[{A*} for some @: int in [0, 2]]
X: {X} + {X}; {X} - {X}; {X}*{X}; {R}*{X}; {X}^2; {X}/{X}; abs({X}); max({X}, {X}); sqrt({X}); {R}
X: {X} if {A} else {X}; 1 if {A} else 0; sum({X*}, @, {K}, {K}); sum(Z(@)*{X*}, @, 1, n); Z({I})
X: maximum({X*}, @, 1, n); E[{X} | Y]; E[{X} | X, Y]; E[{X} | F({I})]; Var[{X} | Y]; Pr[{A} | X]
X: gains({K}); E[{X}]
A: {X} <= {X}; {X} > {R}; {X} == {X}; {A} and {A}; {A} or {A}; not {A}
F: {X} <= {X}; {X} == {X}
"""
CALCULUS = """
R: integral({R*}, @, {R}, {R}); integral(@*{R*} + {R*}, @, 0, {R}); integral(f(@)*{R*}, @, 0, 1)
R: diff({R}*a, a); diff(exp(a)*{R}, a); diff(abs(a - {R}), a); integral(exp(-c*@)*{R*}, @, 0, oo)
R: f({R}); sin({R}); exp({R})
"""
HOLE = re.compile(r"\{(\w)(\*?)\}")
INDICES = "ijlrs"
INDEXED = {"I": 0.8, "K": 0.6, "R": 0.6, "X": 0.6, "E": 0.15}  # the chance that a leaf has an index


class Grammar:
    """A sort's productions come from the `special` rules more often than from the rest."""

    def __init__(self, random: Random, special: str, *others: str) -> None:
        self.random, self.special = random, _productions([special])
        self.usual = _productions([SUMS, *others])

    def term(self, sort: str, depth: int, bound: tuple[str, ...] = ()) -> str:
        if sort in "NOC" and depth > -4:  # These go deeper, to reach the indices.
            return self.filled(self.random.choice(self.special[sort]), depth, bound)
        if bound and self.random.random() < INDEXED.get(sort, 0) / (1 if depth < 1 else 4):
            index = self.random.choice(bound)
            ways = {"R": ("{}", "x[{}]", "e({})", "y[{}]"), "X": ("Z({})", "{}")}.get(sort, ["{}"])
            return self.random.choice(ways).format(index)
        rules = self.special if self.random.random() < 0.6 else self.usual
        choices = rules.get(sort) or self.usual.get(sort) or self.special.get(sort)
        if depth < 1 or not choices:
            return self.random.choice(LEAVES[sort].split("; "))
        return self.filled(self.random.choice(choices), depth, bound)

    def filled(self, production: str, depth: int, bound: tuple[str, ...] = ()) -> str:
        index = next((each for each in INDICES if each not in bound), INDICES[0])

        def fill(hole: re.Match) -> str:
            lower = depth - self.random.choice((1, 1, 2)) - (hole[1] in "IK")
            text = self.term(hole[1], lower, bound + (index,) * bool(hole[2]))
            return text if text.isalnum() else f"({text})"

        return HOLE.sub(fill, production.replace("@", index))


def _productions(tables: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in (line for each in tables for line in each.strip().splitlines()):
        found.setdefault(line[0], []).extend(line[3:].split("; "))
    return found


def declarations(text: str) -> list[str]:
    """The lines for the names in the text, and for the names in those lines."""
    found: list[str] = []
    if re.search(r"\b(E|Var|Cov|Pr)\[", text) and " ~ " not in text:
        text += " X"  # A mean is read as one only beside a random variable.
    for line in reversed(DECLARATIONS):
        own = re.findall(r"\w+", line)[0]
        if own in re.findall(r"\w+", " ".join([text, *found])):
            found.insert(0, line)
    return found
