"""Evidence on binomial and Poisson sums: the form of their terms, their moments and their tails.

Both kinds are compared with a series from 0, since binomial terms past the n-th vanish.
"""

from functools import partial
from math import factorial

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atom_swaps import HOLE
from lzproofs.verify.provers.derivation.estimates import termwise, with_factors
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.summation import (
    term_at,
)
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.binomial_terms import Power, Term


def moments(scope: Scope, big: t.Big, term: Term, value: Expr) -> Theorem:
    """big == value, for a sum that leaves out only its first few terms."""
    i = t.Var(scope.fresh(big.index, big))
    scope = _with_parameters(scope, term, value)
    total = _whole_series(scope, term, i)
    series = infer.sides(total)[0]
    assert isinstance(series, t.Big)
    g = term_of(series)
    for k in range(int(al.number(big.low) or 0)):
        rest = scope.knowing(total).apply("series-without-first", f=g, a=k)
        first = _first_term(scope, term, t.substitute(g[1], {g[0]: t.expression(k)}), k)
        rest = _then(scope, rest, total, first)
        tail = t.Big("sum", g[1], g[0], t.expression(k + 1), t.INFINITY)
        total = infer.linear(compare(tail, "==", infer.sides(rest)[1]), rest)
    scope, equal = scope.knowing(total), partial(_by_form, big, term)
    if big.high == t.INFINITY:
        same = termwise(scope, "series-scale", equal, f=term_of(big), g=g, c=1, a=big.low)
    else:
        ends, zero = {"a": big.low, "b": big.high}, partial(_vanishing, term)
        same = termwise(scope, "series-of-finitely-many", equal, zero, f=term_of(big), g=g, **ends)
    return _as(scope, _then(scope, same, total), big, value)


def tail(scope: Scope, big: t.Big, term: Term, edge: Expr, tilt: Expr, bound: Expr) -> Theorem:
    """big <= bound, by Chernoff's bound."""
    if big.high == t.INFINITY:
        return _chernoff(with_factors(scope, big, big.low), big, term, edge, tilt, bound)
    if term.n is None or scope.attempt(defined(op("binomial", term.n, 0))):
        return _chernoff(scope, big, term, edge, tilt, bound)
    # Only a term shows that n is a natural number, and there may be none.
    some, none = compare(big.low, "<=", big.high), compare(big.low, ">", big.high)
    found = _chernoff(with_factors(scope.given(some), big, big.low), big, term, edge, tilt, bound)
    zero = scope.given(none).apply("sum-empty", f=term_of(big), a=big.low, b=big.high)
    cases = infer.given(found, [some]), infer.given(zero, [none])
    return scope.show(found.conclusion, *cases, scope.show(compare(bound, ">=", 0)))


def _chernoff(scope: Scope, big: t.Big, term: Term, edge: Expr, tilt: Expr, bound: Expr) -> Theorem:
    i = t.Var(scope.fresh(big.index, big))
    scope = _with_parameters(scope, term, bound)
    series = scope.apply(f"{_kind(term)}-generating", z=tilt, **_parameters(term))
    finite = big.high != t.INFINITY
    found = termwise(
        scope.knowing(series),
        "chernoff-sum" if finite else "chernoff-series",
        partial(_nonnegative, term),
        lambda inside, _, formula: inside.show(formula),
        partial(_by_form, big, term),
        f=term_of(big),
        g=(i.name, _mass(term, i)),
        c=term.constant,
        z=tilt,
        m=edge,
        s=infer.sides(series)[1],
        **({"a": big.low, "b": big.high} if finite else {"a": big.low}),
    )
    return infer.linear(compare(big, "<=", bound), found, scope.show(defined(bound)))


def _kind(term: Term) -> str:
    return "poisson" if term.n is None else "binomial"


def _parameters(term: Term) -> dict[str, Expr]:
    return {"x": term.a} if term.n is None else {"x": term.a, "y": term.b, "n": term.n}


def _with_parameters(scope: Scope, term: Term, result: Expr) -> Scope:
    parts = (term.a, term.b, term.constant, result)
    row = [] if term.n is None else [op("binomial", term.n, 0)]
    return scope.knowing(*(scope.show(defined(each)) for each in (*parts, *row)))


def _mass(term: Term, k: Expr) -> Expr:
    """The k-th term without c and P, as the lemmas write it."""
    if term.n is None:
        return term.a**k / op("factorial", k)
    return op("binomial", term.n, k) * term.a**k * term.b ** op("abs", term.n - k)


def _then(scope: Scope, equation: Theorem, *more: Theorem) -> Theorem:
    """With its right side rewritten by more equations."""
    return infer.chained(equation, scope.knowing(equation).equal(infer.sides(equation)[1], *more))


def _as(scope: Scope, equation: Theorem, left: Expr, right: Expr) -> Theorem:
    """The same equation up to arithmetic."""
    formula = compare(left, "==", right)
    return infer.linear(formula, equation, scope.show(defined(formula), equation))


def _spelt(scope: Scope, n: Expr, r: int) -> Theorem:
    """binomial(n, r) == n(n - 1)...(n - r + 1)/r!"""
    atom, value = op("binomial", n, r), al.product(n - i for i in range(r)) / factorial(r)
    if not r:
        return infer.linear(compare(atom, "==", value), scope.apply("binomial-symmetry", n=n, k=0))
    step, lower = scope.apply("binomial-step", n=n, k=r), _spelt(scope, n, r - 1)
    step = _as(scope, step, atom, op("binomial", n, r - 1) * (n - r + 1) / r)
    return _as(scope, _then(scope, step, lower), atom, value)


def _computed(scope: Scope, r: int) -> Theorem:
    return scope.show(compare(op("factorial", r), "==", factorial(r)))


def _whole_series(scope: Scope, term: Term, i: t.Var) -> Theorem:
    """The sum from 0, in which P grows by one of Newton's terms at a time."""
    polynomial, found = al.ZERO, list[Theorem]()
    for r, difference in enumerate(term.differences()):
        moment = scope.apply(f"{_kind(term)}-moment", r=r, **_parameters(term))
        known = _computed(scope, r) if term.n is None else _spelt(scope, term.n, r)
        moment, scale = _then(scope, moment, known), term.constant * difference

        def added(inside: Scope, k: t.Var, formula: Formula, r: int = r) -> Theorem:
            assert isinstance(formula, t.Compare)
            spelt = inside.equal(formula.right, _spelt(inside, k, r))
            return infer.flipped(_as(inside, spelt, formula.right, formula.left))

        h = op("binomial", i, r) * _mass(term, i)
        g = polynomial * _mass(term, i) if r else h
        polynomial += scale * al.product(i - each for each in range(r)) / factorial(r)
        terms = {"f": (i.name, polynomial * _mass(term, i)), "g": (i.name, g), "h": (i.name, h)}
        inner = scope.knowing(moment, *found)
        total = termwise(inner, "series-linear", added, c=min(r, 1), d=scale, a=0, **terms)
        found = [_then(scope, total, moment, *found)]
    return found[0]


def _first_term(scope: Scope, term: Term, written: Expr, k: int) -> Theorem:
    """The series's k-th term, as it is written there, is the search's."""
    value = term.height(k) * term.at(k)
    if term.n is None:
        return _as(scope, scope.equal(written, _computed(scope, k)), written, value)
    factor = term.height(k) * term.constant * term.a**k
    same = scope.apply("binomial-term", c=factor, n=term.n, k=k, y=term.b)
    return infer.flipped(_as(scope, same, value, written))


def _nonnegative(term: Term, scope: Scope, k: t.Var, formula: Formula) -> Theorem:
    signs = [scope.apply("power-sign", x=term.a, y=k)]
    if term.n is None:
        return scope.show(formula, *signs, scope.apply("factorial-size", n=k))
    signs.append(scope.apply("power-sign", x=term.b, y=op("abs", term.n - k)))
    return scope.show(formula, *signs, scope.apply("binomial-size", n=term.n, k=k))


def _vanishing(term: Term, scope: Scope, k: t.Var, formula: Formula) -> Theorem:
    """A formula that is true if binomial(n, k) == 0, for a k outside the row."""
    assert term.n is not None
    size = scope.apply("binomial-size", n=term.n, k=k)
    return scope.show(formula, scope.show(compare(op("binomial", term.n, k), "==", 0), size))


def _by_form(big: t.Big, term: Term, scope: Scope, k: t.Var, formula: Formula) -> Theorem:
    """A formula that compares the sum's k-th term with c P(k) times its mass."""
    scope, body = with_factors(scope, big, k), term_at(big, k)
    if term.n is None:
        return scope.show(formula, _form(scope, body, term, k), scope.show(compare(k, ">=", 0)))
    within = t.And((compare(0, "<=", k), compare(k, "<=", term.n)))
    inside = scope.given(within)
    there = inside.show(formula, _form(inside, body, term, k), inside.show(within))
    beyond = _vanishing(term, scope.given(t.Not(within)), k, formula)
    cases = infer.given(there, within.parts), infer.given(beyond, [t.Not(within)])
    return infer.tautology(formula, *cases)


def _form(scope: Scope, body: Expr, term: Term, k: t.Var) -> Theorem:
    """body == c P(k) mass(k), for k from 0 to n."""
    sides = [_gathered(scope, term.rising, k)]
    rest = term.fixed * term.height(k) / op("factorial", k)
    if term.n is not None:
        falling = _gathered(scope, term.falling, term.n - k)
        folded = scope.show(compare(term.n - k, "==", op("abs", term.n - k)))
        constant, b = _parts(term.falling)
        template = compare(infer.sides(falling)[0], "==", constant * b**HOLE)
        sides.append(infer.substituted(falling, template, {HOLE.name: folded}))
        rest = term.fixed * term.height(k) * op("binomial", term.n, k)
    holes = {f"□{position}": each for position, each in enumerate(sides)}
    template = compare(body, "==", al.product([rest, *map(t.Var, holes)]))
    apart = t.substitute(template, {name: infer.sides(each)[0] for name, each in holes.items()})
    found = infer.substituted(scope.knowing(*sides).show(apart), template, holes)
    return _as(scope, found, body, term.constant * term.height(k) * _mass(term, k))


def _gathered(scope: Scope, powers: list[Power], j: Expr) -> Theorem:
    """The product of the powers is c*u^j."""
    found = infer.linear(compare(1, "==", al.ONE * al.ONE**j), scope.apply("base-one", y=j))
    for count, each in enumerate(powers):
        (c, u), (w, _) = _parts(powers[:count]), infer.sides(found)
        name, base = ("gather-exp", {}) if each.base is None else ("gather-power", {"x": each.base})
        values = {"n": j, "p": each.slope, "q": each.start, "w": w, "c": c, "u": u, **base}
        found = scope.knowing(found).apply(name, m=each.times, **values)
    return found


def _parts(powers: list[Power]) -> tuple[Expr, Expr]:
    """c and u, as the lemmas write them."""
    c = u = al.ONE
    for each in powers:
        c, u = c * each.of(each.start), u * each.of(each.slope)
    return c, u
