"""Guesses at antiderivatives: by parts, by substitution, and as a last resort from SymPy."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from operator import add, mul, neg, sub, truediv
from typing import Any

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import goals
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic import calculus
from lzproofs.verify.theories.calculus import slope

MAX_STEPS, SYMPY_SECONDS = 5, 1.0
ARITHMETIC = {"+": add, "-": sub, "*": mul, "/": truediv, "^": pow, "neg": neg}
Tidy = Callable[[Expr], Expr]


def guesses(scope: Scope, term: Expr, name: str, patient: bool) -> Iterator[Expr]:
    """In a scope where the variable lies in the range. Each seems right in floats."""

    def tidy(node: Expr) -> Expr:
        scope.session.seconds_left()
        return simplify(node, scope.facts)

    def ways() -> Iterator[Callable[[], Expr]]:
        if patient:
            yield lambda: _by_sympy(scope, plain, name)
            return
        if known := goals.memory(scope, "primitives").get((name, term)):
            yield lambda: known
        yield lambda: _primitive(al.cancel(plain), name, al.cancel, MAX_STEPS)
        yield lambda: _primitive(tidy(plain), name, tidy, MAX_STEPS)

    plain = _with_exponentials(term, name)
    for way in ways():
        with suppress(Refused):
            slope(term, name)  # It refuses an unknown function.
            guess = al.cancel(_with_real_logarithms(scope, way(), name))
            if goals.plausible(scope, compare(slope(guess, name), "==", term)):
                yield guess
                return


def _with_exponentials(node: Any, name: str) -> Any:
    node = t.rebuild(node, lambda each: _with_exponentials(each, name))
    if isinstance(node, t.Op) and node.name == "^" and al.mentions(node.args[1], name):
        return op("exp", node.args[1] * op("log", node.args[0]))
    return node


def _with_real_logarithms(scope: Scope, node: Any, name: str) -> Any:
    node = t.rebuild(node, lambda each: _with_real_logarithms(scope, each, name))
    match node:
        case t.Op("log", (u,)) if al.mentions(u, name) and not goals.plausible(
            scope, compare(u, ">=", 0)
        ):
            return op("log", -u if goals.plausible(scope, compare(u, "<=", 0)) else op("abs", u))
    return node


def exponential_part(term: Expr, name: str) -> tuple[Expr, Expr]:
    """The term as rest*exp(power), where the power holds every exponential factor that moves."""
    number, factors = al.factors(term)
    rest, power = [], ZERO
    for factor, count in factors:
        base, exponent = al.as_power(factor)
        if isinstance(base, t.Op) and base.name == "exp" and al.mentions(base, name):
            power += count * exponent * base.args[0]
        else:
            rest.append((factor, count))
    require(al.mentions(power := al.cancel(power), name), "it has no exponential")
    return al.assemble(number, rest), power


def reduced(factor: Expr, power: Expr, name: str) -> tuple[Expr, Expr]:
    """Polynomials R and K, with K of low degree: factor*e^power = (R e^power)' + K e^power."""
    x, rate, found = t.Var(name), al.polynomial(slope(power, name), name), ZERO
    while (left := al.polynomial(factor, name)) and rate and max(left) >= max(rate):
        step = al.cancel(left[max(left)] / rate[max(rate)] * x ** (max(left) - max(rate)))
        if step == ZERO:
            break
        found, factor = (
            found + step,
            al.cancel(factor - slope(step, name) - step * slope(power, name)),
        )
    require(rate and left is not None, "they are no polynomials")
    return al.cancel(found), factor


def _primitive(term: Expr, name: str, tidy: Tidy, steps: int) -> Expr:
    require(steps, "it takes too many steps")
    for way in (
        _of_polynomial,
        _directly,
        _of_exponential,
        _of_sum,
        _by_parts,
        _by_substitution,
        _termwise,
    ):
        with suppress(Refused):
            return way(term, name, tidy, steps - 1)
    raise Refused("no antiderivative was found")


def _of_polynomial(term: Expr, name: str, *_: Any) -> Expr:
    if (found := al.polynomial(term, name)) is None:
        raise Refused("it is no polynomial")
    return al.total(c * t.Var(name) ** (k + 1) / (k + 1) for k, c in found.items())


def _directly(term: Expr, name: str, tidy: Tidy, _: int) -> Expr:
    return calculus.antiderivative(term, name, tidy, 4)


def _of_exponential(term: Expr, name: str, *_: Any) -> Expr:
    factor, power = exponential_part(term, name)
    found, left = reduced(factor, power, name)
    require(left == ZERO, "a Gaussian integral is left")
    return found * op("exp", power)


def _of_sum(term: Expr, name: str, tidy: Tidy, steps: int) -> Expr:
    moving = [each for each in al.factors(term)[1] if al.mentions(each[0], name)]
    if len(moving) != 1 or moving[0][1] != 1 or not isinstance(big := moving[0][0], t.Big):
        raise Refused("it is no sum")
    found = t.Big(
        big.kind, _primitive(big.body, name, al.cancel, steps), big.index, big.low, big.high
    )
    return al.cancel(term / big) * found


def _by_parts(term: Expr, name: str, tidy: Tidy, steps: int) -> Expr:
    """A logarithm, an arctangent or a polynomial is differentiated."""
    factors = [each for each in al.factors(term)[1] if each[1] > 0 and al.mentions(each[0], name)]
    inverse = [each for each in factors if getattr(each[0], "name", "") in ("log", "atan")]
    u = al.assemble(1, inverse or [each for each in factors if al.polynomial(each[0], name)])
    require(
        u != ONE
        and (
            inverse
            or any(not isinstance(e, t.Var) and al.mentions(e, name) for e in al.atoms(term))
        ),
        "it has no parts",
    )
    rest = _primitive(al.cancel(term / u), name, tidy, steps)
    return u * rest - _primitive(tidy(rest * slope(u, name)), name, tidy, steps)


def _by_substitution(term: Expr, name: str, tidy: Tidy, steps: int) -> Expr:
    """An exponential or a logarithm becomes the variable."""
    y = t.Var(t.fresh_name(name, t.free_variables(term)))
    for atom in calculus.inner_parts(term, name):
        if getattr(atom, "name", "") in ("exp", "log"):
            ratio = al.cancel(term / slope(atom, name))
            changed = _in_terms_of(ratio, atom, y)
            if not al.mentions(changed, name):
                return t.substitute(
                    _primitive(al.cancel(changed), y.name, al.cancel, steps), {y.name: atom}
                )
    raise Refused("no substitution applies")


def _in_terms_of(node: Any, atom: Expr, y: Expr) -> Any:
    base, power = al.as_power(node) if isinstance(node, Expr) else (node, 1)
    if base == atom:
        return y if power == 1 else y**power
    return t.rebuild(node, lambda each: _in_terms_of(each, atom, y))


def _termwise(term: Expr, name: str, tidy: Tidy, steps: int) -> Expr:
    require(len(terms := al.terms(term)) > 1, "it is one term")
    return al.total(_primitive(each, name, tidy, steps) for each in terms)


@contextmanager
def _briefly(seconds: float) -> Iterator[None]:
    """SymPy has no time limit of its own, so each of its calls looks at the clock."""
    deadline, before = cpu_time() + seconds, sys.getprofile()

    def look(_: Any, event: str, __: Any) -> None:
        if event == "c_call" and cpu_time() > deadline:
            raise Refused("SymPy took too long")

    sys.setprofile(look)
    try:
        yield
    finally:
        sys.setprofile(before)


def _by_sympy(scope: Scope, term: Expr, name: str) -> Expr:
    """For rational, algebraic and circular integrands."""
    moving = [each for each in t.walk(term) if al.mentions(each, name)]
    require(all(isinstance(each, t.Var | t.Op) for each in moving), "it is not elementary")
    kinds = {getattr(each, "name", "") for each in moving}
    require(kinds & {"sin", "cos"} or not kinds & {"exp", "log"}, "it has no antiderivative")
    import sympy

    from lzproofs.verify.evaluation.symbolic import NAMED, from_sympy

    known: dict[str, Any] = NAMED | ARITHMETIC | {"sqrt": sympy.sqrt}
    held: dict[str, Expr] = {}

    def translated(node: Expr) -> Any:
        if isinstance(node, t.Num):
            return sympy.Rational(node.value.numerator, node.value.denominator)
        if isinstance(node, t.Op) and (al.mentions(node, name) or al.is_arithmetic(node)):
            return known[node.name](*map(translated, node.args))
        held[to_text(node)] = node
        positive = scope.facts.evident(compare(node, ">", 0)) or None
        return sympy.Symbol(to_text(node), real=True, positive=positive)

    try:
        with _briefly(min(SYMPY_SECONDS, scope.session.seconds_left() / 3)):
            integrand, x = translated(term), translated(t.Var(name))
            manual = not integrand.is_rational_function(x) or None
            found = sympy.integrate(integrand, x, conds="none", meijerg=False, manual=manual)
        found = found.replace(sympy.asin, lambda u: 2 * sympy.atan(u / (1 + sympy.sqrt(1 - u**2))))
        found = found.replace(sympy.asinh, lambda u: sympy.log(u + sympy.sqrt(1 + u**2)))
        return t.substitute(from_sympy(found), held)
    except Exception as error:  # SymPy fails in many ways, and it only guesses.
        raise Refused("SymPy found no antiderivative") from error
