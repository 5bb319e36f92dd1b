"""Arrays as values, and the primitive forms of linear algebra, exactly or in balls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.numbers import Imprecise, Unsettled, Value

MAX_POWER = 100_000


class Junk(Unsettled):
    """The term has a value, but the logic does not say which."""


@dataclass(frozen=True, eq=False)
class Array:
    """A real number that codes an array. Only its first entries are known."""

    entries: tuple[Any, ...]


def number(x: Any) -> Value:
    if type(x) is not fmpq and type(x) is not arb:
        raise Junk("an array is used as a number")
    return x


def integer(x: Any, least: int) -> int:
    if type(x) is not fmpq or x.q != 1 or x < least:
        raise Imprecise if type(x) is arb else Junk("a size or an index is out of range")
    return int(x.p)


def entry(x: Any, i: Any) -> Any:
    if type(x) is not Array or (position := integer(i, 1)) > len(x.entries):
        raise Junk("an entry is out of range")
    return x.entries[position - 1]


def as_array(rows: Sequence) -> Array:
    return Array(tuple(as_array(x) if isinstance(x, list) else x for x in rows))


def _matrix(x: Any, n: Any, exact: bool = False) -> Any:
    indices = range(1, integer(n, 1) + 1)
    rows = [[number(entry(entry(x, fmpq(i)), fmpq(j))) for j in indices] for i in indices]
    if all(type(each) is fmpq for row in rows for each in row):
        return fmpq_mat(rows)
    if exact:
        raise Imprecise  # More precision keeps more numbers rational.
    return arb_mat(rows)


def _inverse(x: Any, n: Any) -> Array:
    try:
        return as_array((matrix := _matrix(x, n)).inv().tolist())
    except ZeroDivisionError:
        raise Junk("it is singular") if type(matrix) is fmpq_mat else Imprecise from None


def _power(x: Any, k: Any, n: Any) -> Array:
    matrix, power = _matrix(x, n), integer(k, 0)
    if power > MAX_POWER:
        raise numbers.TooCostly
    return as_array((matrix**power).tolist())


def _eigenvalues(symmetric: fmpq_mat) -> list[Value]:
    """Each once, and exactly if it is rational."""
    found: list[Value] = []
    for factor, _ in symmetric.charpoly().factor()[1]:
        roots = factor.roots() if factor.degree() == 1 else factor.complex_roots()
        found += [x if type(x) is fmpq else x.real for x, _ in roots]
    return found


def _largest_eigenvalue(x: Any, n: Any) -> Value:
    """Of the symmetric part. By Weyl's inequality, it moves by less than the entries do in all."""
    matrix = _matrix(x, n)
    part = centre = (matrix + matrix.transpose()) / 2
    if type(part) is arb_mat:
        if not all(abs(each) < numbers.HUGE for each in part.entries()):
            raise Imprecise
        rounded = [(x * 2**ctx.prec).mid().floor().mid().unique_fmpz() for x in part.entries()]
        centre = fmpq_mat(part.nrows(), part.nrows(), rounded) / 2**ctx.prec
        centre = (centre + centre.transpose()) / 2
    top = reduce(numbers.FUNCTIONS["max"], _eigenvalues(centre))
    error = sum(map(abs, (part - centre).entries()), fmpq(0))
    return top if part is centre else top + arb(0, error.upper())


def _square_root(x: Any, n: Any) -> Array:
    """By Lagrange's interpolation at the eigenvalues."""
    matrix = _matrix(x, n, exact=True)
    if matrix != matrix.transpose():
        raise Junk("it is not symmetric")
    values = _eigenvalues(matrix)
    roots = list(map(numbers.sqrt, values))
    matrix = matrix if all(type(each) is fmpq for each in roots) else arb_mat(matrix)
    one, total = matrix**0, matrix * 0
    for value, root in zip(values, roots, strict=True):
        others = (each for each in values if each is not value)
        factors = ((matrix - one * each) * numbers.divide(fmpq(1), value - each) for each in others)
        total += reduce(lambda a, b: a * b, factors, one * root)
    return as_array(total.tolist())


def _cesaro_limit(x: Any, n: Any) -> Array:
    """It is q(P)/q(1), where (z - 1)·q(z) is the minimal polynomial of the stochastic matrix P."""
    matrix = _matrix(x, n, exact=True)
    if any(min(row) < 0 or sum(row) != 1 for row in matrix.tolist()):
        raise Junk("it is not stochastic")
    least = matrix.minpoly()
    q, total = least // type(least)([-1, 1]), matrix * 0
    for coefficient in reversed(q.coeffs()):
        total = total * matrix + matrix**0 * coefficient
    return as_array((total / q(1)).tolist())


PRIMITIVES: dict[str, Callable[..., Any]] = {
    "det": lambda x, n: _matrix(x, n).det(),
    "inv": _inverse,
    "power": _power,
    "eigmax": _largest_eigenvalue,
    "sqrtm": _square_root,
    "cesaro": _cesaro_limit,
}
"""Each takes the values of its arguments. Other subjects add their own."""
