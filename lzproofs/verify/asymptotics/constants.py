"""The symbols in coefficients, and the proofs of their signs.

A symbol is a parameter of the claim, a fixed number that we know only by its formula or not at
all, or an *oscillation*: a bounded quantity that moves with T, such as a fractional part.
"""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from flint import arb, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.asymptotics.series import NoExpansion, Series
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.evaluation.floatless import expanded, hidden, substituted
from lzproofs.verify.evaluation.symbolic import from_sympy
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import prove

SIGN_SECONDS = 5.0  # for one sign, and never more than a sixth of the time left
MAX_GAMMA = 1000
WHOLE_RANGE = (Fraction(0), Fraction(1))


class UnknownSign(NoExpansion):
    def __init__(self, constant: sympy.Expr) -> None:
        super().__init__(f"the sign of {constant} is not known")
        self.constant = constant


@dataclass(frozen=True)
class Oscillation:
    """A symbol that ranges over [0, top] as its phase, a function of T, moves."""

    symbol: sympy.Symbol
    top: int
    meaning: str
    phase: Series


class Constants:
    def __init__(self, parameters: Statement, deadline: float) -> None:
        """`parameters` declares the variables that stay fixed, with their hypotheses."""
        self.parameters, self.deadline = parameters, deadline
        self.oscillations: dict[object, Oscillation] = {}
        self._numbers: dict[object, sympy.Symbol] = {}
        self._formulas: dict[str, t.Expr] = {}
        self._bounds: dict[str, tuple[Fraction, Fraction]] = {}
        self._signs: dict[sympy.Expr, int | None] = {}
        self.names = {each.name for each in parameters.variables}
        self.window: dict[sympy.Symbol, tuple[Fraction, Fraction]] = {}  # shares of a range
        self.symbols = {each.name: self._symbol(each) for each in parameters.variables}

    def _symbol(self, variable: t.Variable) -> sympy.Symbol:
        positive = self.proves(t.compare(t.Var(variable.name), ">", 0))
        facts = {"real": True, "integer": variable.integer, "positive": positive}
        if variable.integer and not positive:  # Then 2^k is whole, as a factorial needs.
            facts["nonnegative"] = self.proves(t.compare(t.Var(variable.name), ">=", 0))
        return sympy.Symbol(variable.name, **{name: True for name, fact in facts.items() if fact})

    def proves(
        self,
        claim: t.Formula,
        variables: tuple[t.Variable, ...] = (),
        hypotheses: tuple[t.Formula, ...] = (),
    ) -> bool:
        known = self.parameters
        if claim in known.hypotheses:
            return True
        if not t.free_variables(claim) and not any(isinstance(n, t.Call) for n in t.walk(claim)):
            try:
                return Evaluator((), self.deadline).holds(claim, {})
            except (Undefined, Unsettled):
                return False
        goal = replace(
            known,
            claim=claim,
            variables=known.variables + variables,
            hypotheses=known.hypotheses + hypotheses,
        )
        seconds = min(SIGN_SECONDS, (self.deadline - cpu_time()) / 6)
        return seconds > 0 and prove(goal, seconds=seconds, effort=1).proof is not None

    def number(self, key: object, formula: t.Expr | None, positive: bool = False) -> sympy.Symbol:
        """A symbol for a fixed number, the same one for the same key."""
        if key not in self._numbers:
            name = t.fresh_name(f"C_{len(self._numbers) + 1}", self.names)
            self._numbers[key] = sympy.Symbol(name, real=True, positive=positive or None)
            if formula is not None:
                self._formulas[name] = formula
        return self._numbers[key]

    def gamma(self, x: sympy.Expr) -> sympy.Symbol:
        """A symbol for Γ(x), where x > 0. If x is rational, a ball bounds it."""
        symbol = self.number(("gamma", x), None, positive=True)
        if x.is_Rational and x < MAX_GAMMA:
            ball = arb(fmpq(x.p, x.q)).gamma()
            self._bounds[symbol.name] = fraction(ball.lower().fmpq()), fraction(ball.upper().fmpq())
        return symbol

    def oscillation(self, key: object, top: int, meaning: str, phase: Series) -> sympy.Symbol:
        if key not in self.oscillations:
            name = t.fresh_name(f"θ_{len(self.oscillations) + 1}", self.names)
            symbol = sympy.Symbol(name, real=True)
            self.oscillations[key] = Oscillation(symbol, top, meaning, phase)
        return self.oscillations[key].symbol

    def watching(self, symbol: sympy.Symbol, low: Fraction, high: Fraction) -> "Constants":
        """The same, but only at those T where an oscillation is in this share of its range."""
        narrower = copy(self)
        narrower.window, narrower._signs = {symbol: (low, high)}, {}
        return narrower

    def moving(self, constant: sympy.Expr) -> list[Oscillation]:
        return [each for each in self.oscillations.values() if constant.has(each.symbol)]

    def tree(self, constant: sympy.Expr) -> t.Expr:
        counts = constant.atoms(sympy.factorial, sympy.binomial)
        try:
            if not all(arg.is_integer for each in counts for arg in each.args):
                raise Unsettled  # In a tree, a factorial is never the gamma function.
            return t.substitute(from_sympy(constant), self._formulas)
        except Unsettled:
            raise NoExpansion(f"the constant {constant} is not understood") from None

    def sign(self, constant: sympy.Expr) -> int:
        """+1 or -1, for all values of the parameters and over each oscillation's closed range."""
        if constant.is_Rational and constant != 0:
            return 1 if constant > 0 else -1
        if constant not in self._signs:
            self._signs[constant] = self._find_sign(constant)
        if (found := self._signs[constant]) is None:
            raise UnknownSign(constant)
        return found

    def _find_sign(self, constant: sympy.Expr) -> int | None:
        moving = self.moving(constant)
        with suppress(Unsettled):
            if (named := hidden(constant)).is_positive or named.is_negative:
                return 1 if named.is_positive else -1
        formula = self.tree(constant)
        extra = t.free_variables(formula) - self.symbols.keys()
        variables = tuple(t.Variable(name) for name in sorted(extra))
        ranges = tuple(
            t.compare(t.Var(each.symbol.name), relation, share * each.top)
            for each in moving
            for relation, share in zip(
                (">=", "<="), self.window.get(each.symbol, WHOLE_RANGE), strict=True
            )
        )
        ranges += tuple(
            t.compare(t.Var(symbol.name), ">", 0)
            for symbol in self._numbers.values()
            if symbol.is_positive and symbol.name in extra
        )
        ranges += tuple(
            t.compare(t.Var(name), relation, end)
            for name in sorted(extra & self._bounds.keys())
            for relation, end in zip((">=", "<="), self._bounds[name], strict=True)
        )
        for side, relation in ((1, ">"), (-1, "<")):
            if self.proves(t.compare(formula, relation, 0), variables, ranges):
                return side
        return None

    def is_parametric(self, constant: sympy.Expr) -> bool:
        return bool(constant.free_symbols) and constant.free_symbols <= set(self.symbols.values())

    def assuming(self, constant: sympy.Expr, relation: str) -> "Constants | None":
        """The same, within the case `constant relation 0`; None if that case cannot occur."""
        case = t.compare(self.tree(constant), relation, 0)
        if self.proves(t.negate(case)):
            return None
        hypotheses = (*self.parameters.hypotheses, case)
        narrower = Constants(replace(self.parameters, hypotheses=hypotheses), self.deadline)
        narrower.symbols = self._solved(constant) if relation == "==" else self.symbols
        return narrower

    def _solved(self, constant: sympy.Expr) -> dict[str, sympy.Expr]:
        """The parameters' values once one of them is eliminated by `constant == 0`."""
        if isinstance(constant, sympy.log):
            constant = constant.args[0] - 1
        numerator = expanded(constant.as_numer_denom()[0])
        for symbol in sorted(numerator.free_symbols, key=str):
            if (slope := numerator.diff(symbol)).is_Rational and slope != 0:
                value: Mapping[sympy.Expr, sympy.Expr] = {symbol: symbol - numerator / slope}
                return {name: expanded(substituted(x, value)) for name, x in self.symbols.items()}
        raise NoExpansion(f"the case {constant} = 0 is not understood")
