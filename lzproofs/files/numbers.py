"""Numbers as people type them, read exactly."""

import re
from fractions import Fraction
from numbers import Rational

from lzproofs.errors import InputError

MAX_DIGITS = 1000  # in a number's text, and in the size of its exponent
ROW_TOLERANCE = Fraction(1, 10**5)  # the furthest from 1 that rounding may take a row's sum

_EXPONENT = re.compile(r"[eE]([+-]?[\d_]+)")


def exact_number(value: object, what: str) -> Fraction:
    """Read `0.4`, `2/5`, `4e-1` or `40%`. A float counts as the shortest decimal that gives it."""
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    text = re.sub(r"\s*/\s*", "/", str(value).strip().replace("−", "-").replace("．", "."))
    try:
        exponent = _EXPONENT.search(text)
        if len(text) <= MAX_DIGITS and not (exponent and abs(int(exponent[1])) > MAX_DIGITS):
            return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{what} must be a number such as 0.4 or 2/5, not {text!r}") from None
    raise InputError(f"{what} has more than {MAX_DIGITS} digits")


def real_number(value: object, what: str) -> float:
    """An `exact_number`, rounded to a double."""
    try:
        return float(exact_number(value, what))
    except OverflowError:
        raise InputError(f"{what} is too large: {value}") from None


def whole_number(value: object, what: str, least: int = 0, most: int | None = None) -> int:
    """Read a count such as `1000`, `1e8`, `10^8` or `100_000_000`."""
    if isinstance(value, str):
        value = re.sub(r"^\s*10(\^|\*\*)", "1e", value)
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value.strip()):  # a count has no decimals
            value = value.replace(",", "")
    number = exact_number(value, what)
    if number.denominator != 1:
        raise InputError(f"{what} must be a whole number, not {value}")
    if number < least:
        raise InputError(f"{what} must be at least {least}, not {value}")
    if most is not None and number > most:
        raise InputError(f"{what} must be at most {most:,}, not {value}")
    return int(number)
