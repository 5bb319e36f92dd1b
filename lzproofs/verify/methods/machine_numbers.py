"""Machine numbers, which decide nothing: floats round, and NumPy's integers wrap around.

Neither leaves a mark on a bool or on a wrapped value, so the code that computed it is read for
signs of them. A sign can only weaken a verdict.
"""

import dis
import math
from collections import ChainMap
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import pairwise
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np
from flint import arb

_EXACT_IN_MATH = "ceil comb factorial floor gcd isqrt lcm perm prod trunc".split()  # noqa: SIM905
_FLOAT_MAKERS = {
    *(each for name, each in vars(math).items() if callable(each) and name not in _EXACT_IN_MATH),
    *(float, np.float32, np.float64, np.linspace, np.isclose, np.allclose),
    *(np.sqrt, np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, np.sin, np.cos, np.tanh),
    arb,  # flint's own balls take an undecided comparison for a false one
}
_FAST_GROWING = {"prod", "cumprod", "pow", "power", "matrix_power", "left_shift"}


def widened(value: Any) -> Any:
    """A case with Python's integers, which cannot wrap around, in place of NumPy's."""
    if isinstance(value, np.integer):
        return int(value)
    if type(value) is Fraction and {type(value.numerator), type(value.denominator)} != {int}:
        return Fraction(int(value.numerator), int(value.denominator))
    if type(value) is dict:
        return {key: widened(item) for key, item in value.items()}
    return type(value)(map(widened, value)) if type(value) in (list, tuple) else value


def is_rounded(number: float) -> bool:
    """Whether a float differs from the decimal that it prints as: 0.1 does, and 0.5 doesn't."""
    return math.isfinite(number) and Fraction(str(number)) != number


def may_have_wrapped(value: Any, code: CodeType) -> bool:
    """Whether these are NumPy integers that fill half their bits, or that `code` may have grown.

    Wrapping leaves a large value, unless a power of two has cleared the low bits.
    """
    if isinstance(value, list | tuple):
        return any(may_have_wrapped(item, code) for item in value)
    if type(value) is Fraction:
        return may_have_wrapped((value.numerator, value.denominator), code)
    if not (isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu" and value.size):
        return False
    large = max(int(value.max()), -int(value.min())) >= 2 ** (4 * value.itemsize)
    return large or value.itemsize < 4 or _grows_fast(code)


def uses_machine_numbers(frame: FrameType) -> bool:
    """Whether a function, or one of its file that it names, shows floats or risks wrapping."""
    code, scope = frame.f_code, ChainMap(dict(frame.f_locals), frame.f_globals, frame.f_builtins)
    return _shows_machine_numbers(code, scope, set())


def _shows_machine_numbers(code: CodeType, scope: Mapping[str, Any], seen: set[CodeType]) -> bool:
    if code in seen:
        return False
    seen.add(code)
    for names in _plain_quotients(code):
        if all(isinstance(scope.get(name), int | np.integer) for name in names):
            return True
    for value in _named(code, scope):
        if isinstance(value, CodeType):
            found = _shows_machine_numbers(value, scope, seen)
        elif isinstance(value, FunctionType) and value.__code__.co_filename == code.co_filename:
            own = ChainMap(dict.fromkeys(value.__code__.co_varnames), scope)  # type: ignore[arg-type]
            found = _shows_machine_numbers(value.__code__, own, seen)
        elif value is np.arange or value is np.array or value is np.int64:
            found = _grows_fast(code) and "object" not in code.co_names
        else:
            found = _is_float(value) or may_have_wrapped(value, code)
        if found:
            return True
    return False


def _named(code: CodeType, scope: Mapping[str, Any]) -> Iterator[Any]:
    """The constants of a function, and the values of its names, also within modules."""
    yield from (x for x in code.co_consts if not (isinstance(x, float) and x.is_integer()))
    for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names):
        if isinstance(value := scope.get(name), ModuleType):
            yield from map(vars(value).get, code.co_names)
        else:
            yield value


def _is_float(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_float, value))
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc"
    if isinstance(value, float | np.floating):
        return math.isfinite(value)
    return type(value) is arb or (callable(value) and any(value is each for each in _FLOAT_MAKERS))


@cache
def _plain_quotients(code: CodeType) -> list[set[str]]:
    """The names in each `a / b` that has only names, constants and arithmetic on both sides."""
    quotients: list[set[str]] = []
    stack: list[set[str]] = []
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            stack.append(set())
        elif step.opname.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")):
            names = step.argval if isinstance(step.argval, tuple) else [step.argval]
            stack += [{name} for name in names]
        elif step.opname == "BINARY_OP" and len(stack) > 1:
            stack.append(stack.pop() | stack.pop())
            quotients += stack[-1:] * (step.argrepr == "/")
        else:
            stack.clear()
    return quotients


@cache
def _grows_fast(code: CodeType) -> bool:
    """Whether a function takes long products, shifts, or powers other than squares."""
    return bool(_FAST_GROWING.intersection(code.co_names)) or any(
        step.opname == "BINARY_OP" and step.argrepr.startswith(("**", "<<")) and last.argval != 2
        for last, step in pairwise(dis.get_instructions(code))
    )
