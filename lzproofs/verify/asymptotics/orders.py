"""Whether a formula holds for all large T, or fails for arbitrarily large T, from expansions.

O, o, Ω, ω and Θ compare absolute values, and Ω is Knuth's: f = Ω(g) means g = O(f).
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

import sympy

from lzproofs.verify.asymptotics.constants import Constants, Oscillation, UnknownSign
from lzproofs.verify.asymptotics.expansion import Expander
from lzproofs.verify.asymptotics.monomials import VARIABLE
from lzproofs.verify.asymptotics.series import NoExpansion, Series, TooFewTerms
from lzproofs.verify.asymptotics.sums import Product, Total
from lzproofs.verify.evaluation import Unsettled
from lzproofs.verify.evaluation.floatless import applied, is_long, substituted, to_sympy
from lzproofs.verify.evaluation.symbolic import from_sympy, in_order
from lzproofs.verify.kernel.balls.numbers import RELATIONS
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.latex import to_latex
from lzproofs.verify.result import Step

LENGTHS = (2, 4, 7)  # the terms kept, on each attempt
WINDOWS = [(Fraction(k, 8), Fraction(k + 1, 8)) for k in (1, 2, 5, 6)]
SHARES = [Fraction(*pair) for pair in [(1, 2), (0, 1), (1, 1), (1, 4), (3, 4), (1, 8), (5, 8)]]


class Tail:
    """All large values of one variable: T itself, or a function of it such as 2T + 1 or 1/T."""

    def __init__(
        self,
        constants: Constants,
        name: str,
        path: t.Expr,
        integer: bool,
        values: Mapping[str, t.Expr] | None = None,
    ) -> None:
        """`values` fixes parameters that `constants` does not hold."""
        self.values = {name: to_sympy(value, {}) for name, value in (values or {}).items()}
        self.name, self.integer = name, integer
        # Along a path, the variable that grows has a name of its own.
        own = name if path == t.Var(name) else t.fresh_name("N", {name, *constants.symbols})
        self.variable = sympy.Symbol(own, positive=True, integer=integer or None)
        constants.names.add(own)
        self.path, self.steps = path, list[Step]()
        self.along = ""  # the subsequence on which the last failure was found
        self._use(constants)

    def _use(self, constants: Constants) -> None:
        self.constants = constants
        self._expanders = [Expander(self.variable, constants, length) for length in LENGTHS]

    def holds(self, formula: t.Formula) -> bool:
        """True if it is proved for all large T. Raises `NoExpansion` if we can't tell."""
        match formula:
            case t.And(parts):
                return all(map(self.holds, parts))
            case t.Or(parts):
                return self._any(parts)
            case t.Implies(premise, conclusion):
                return self._any((t.negate(premise), conclusion))
            case t.Not(t.Order() as order):
                return self.fails(order)
            case t.Compare(relation, left, right):
                return self._compared(relation, left - right)
            case t.Order():
                return all(self._dominated(*pair) for pair in _pairs(formula))
        raise NoExpansion("only comparisons and orders of growth have limits")

    def fails(self, formula: t.Formula) -> bool:
        """True if it is proved false for arbitrarily large T."""
        try:
            return self._fails(formula)
        except UnknownSign as error:
            moving = self.constants.moving(error.constant)
            if self.constants.window or len(moving) != 1 or not self._is_dense(moving[0]):
                raise
        whole = self.constants
        try:  # The order itself oscillates, so look at the T where the oscillation is in a window.
            for low, high in WINDOWS:
                self._use(whole.watching(moving[0].symbol, low, high))
                with suppress(NoExpansion):
                    if self._fails(formula):
                        self.along = f"while {moving[0].meaning} stays in a small range"
                        return True
            return False
        finally:
            self._use(whole)

    def _fails(self, formula: t.Formula) -> bool:
        if isinstance(formula, t.And):
            return any(map(self.fails, formula.parts))
        if isinstance(formula, t.Order):
            return any(self._escapes(*pair) for pair in _pairs(formula))
        if isinstance(formula, t.Compare):
            (gap,) = self._expansions(formula.left - formula.right)
            test = RELATIONS[formula.relation]
            return any(
                (side := self._sign_at(gap, phase)) is not None and not test(side, 0)
                for phase in self._phases(gap)
            )
        return self.holds(t.negate(formula))

    def summable(self, term: t.Expr) -> bool:
        """True if the series converges absolutely, and False if its terms show that it diverges."""
        (series,) = self._expansions(term)
        if series.bound is None or series.bound.is_summable(self.constants.sign):
            return True
        series.sign()
        return False

    def order(self, expression: t.Expr) -> t.Expr:
        """The leading monomial of its expansion."""
        monomial = self._expansions(expression)[0].leading[0].formula(self.variable)
        if self.constants.moving(monomial):
            raise NoExpansion("its order oscillates")
        return self.constants.tree(monomial)

    def _any(self, parts: tuple[t.Formula, ...]) -> bool:
        stuck = None
        for part in parts:
            try:
                if self.holds(part):
                    return True
            except NoExpansion as error:
                stuck = stuck or error
        if stuck:
            raise stuck
        return False

    def _compared(self, relation: str, gap: t.Expr) -> bool:
        (series,) = self._expansions(gap)
        try:
            return RELATIONS[relation](series.sign(), 0)
        except UnknownSign as error:
            if self.constants.moving(error.constant):
                return False
            raise

    def _dominated(self, small: t.Expr, large: t.Expr, strictly: bool) -> bool:
        f, g = self._expansions(small, large)
        if f.bound is None or g.bound is None:
            return f.bound is None
        if f.scale.compare(f.bound, g.bound) + strictly > 0:
            if f.terms and not self.constants.moving(f.leading[1]):
                f.sign()  # For some parameters the coefficient may vanish; this asks for that case.
            return False
        try:
            return g.sign() != 0
        except UnknownSign as error:
            if self.constants.moving(error.constant):
                return False
            raise

    def _escapes(self, small: t.Expr, large: t.Expr, strictly: bool) -> bool:
        """Whether small/large is unbounded or, if `strictly`, fails to tend to 0."""
        f, g = self._expansions(small, large)
        for phase in self._phases(f, g):
            if f.bound is None or not self._sign_at(f, phase):
                continue
            order = 1 if g.bound is None else f.scale.compare(f.bound, g.bound)
            vanishing = g.terms and substituted(g.leading[1], phase) == 0
            if order + (strictly or bool(vanishing)) > 0:
                return True
        return False

    def _sign_at(self, series: Series, phase: Mapping[sympy.Symbol, sympy.Expr]) -> int | None:
        if series.bound is None:
            return 0
        try:
            return self.constants.sign(substituted(series.leading[1], phase))
        except (NoExpansion, Unsettled):
            return None

    def _phases(self, *expansions: Series) -> Iterator[dict[sympy.Symbol, sympy.Expr]]:
        """No choice at all; then values that one oscillation comes arbitrarily close to."""
        self.along = ""
        yield {}
        if self.constants.window:  # Two oscillations may not reach their values together.
            return
        leading = sympy.Tuple(*(series.leading[1] for series in expansions if series.terms))
        for each in filter(self._is_dense, self.constants.moving(leading)):
            for share in SHARES:
                value = sympy.Rational(share) * (1 if each.top == 1 else 2 * sympy.pi)
                self.along = f"along a sequence on which {each.meaning} tends to {value}"
                yield {each.symbol: value}

    def _is_dense(self, oscillation: Oscillation) -> bool:
        """A smooth phase that tends to infinity visits every angle, if its steps are small enough.

        For integers that is so when it is o(T), or when it turns by an irrational share of a turn.
        """
        phase = oscillation.phase
        parts = [sympy.Tuple(c, m.formula(self.variable)) for m, c in phase.terms]
        if not phase.terms or phase.growth() <= 0 or self.constants.moving(sympy.Tuple(*parts)):
            return False
        monomial, slope = phase.leading
        if phase.error is not None and phase.error.growth(phase.scale.sign) >= 0:
            return False
        if phase.sign() and (not self.integer or phase.scale.compare(monomial, VARIABLE) < 0):
            return True
        turn = slope if oscillation.top == 1 else slope / sympy.pi
        return monomial == VARIABLE and turn.is_irrational is True

    def _expansions(self, *expressions: t.Expr) -> list[Series]:
        """With as few terms as show each one's leading behaviour."""
        symbols = self.constants.symbols | self.values
        symbols[self.name] = to_sympy(self.path, symbols | {self.name: self.variable})
        formulas = [to_sympy(each, symbols, self._translate) for each in expressions]
        found = None
        for expand in self._expanders:
            try:
                found = [expand(formula) for formula in formulas]
            except TooFewTerms:
                continue
            if all(series.terms or series.error is None for series in found):
                break
        if found is None:
            raise NoExpansion("the leading terms cancel")
        with suppress(Unsettled):  # A step that we cannot write down is left out.
            self.steps += filter(None, map(self._step, expressions, found))
        return found

    def _translate(self, node: t.Expr, symbols: Mapping[str, sympy.Expr]) -> sympy.Expr:
        if isinstance(node, t.Big):
            return self._range(node, symbols)
        indexed = isinstance(node, t.If) and any(
            symbol != self.variable and symbol.name not in self.constants.symbols
            for name in t.free_variables(node.condition)
            for symbol in symbols[name].free_symbols
        )
        if isinstance(node, t.If) and not indexed:
            for condition, branch in (
                (node.condition, node.then),
                (t.negate(node.condition), node.otherwise),
            ):
                if self.holds(condition):
                    return to_sympy(branch, symbols, self._translate)
        raise NoExpansion(f"{to_text(node)} has no known expansion")

    def _range(self, node: t.Big, symbols: Mapping[str, sympy.Expr]) -> sympy.Expr:
        """Its index is named apart from all that may be substituted near it, its ends included."""
        low, high = (
            sympy.oo if end == t.INFINITY else self._end(end, rounding, symbols)
            for end, rounding in ((node.low, sympy.ceiling), (node.high, sympy.floor))
        )
        inner = {**symbols, f"the ends of {node.index}": sympy.Tuple(low, high)}
        taken = {each.name for value in inner.values() for each in value.free_symbols}
        name = t.fresh_name("i", {"i", *taken, *self.constants.names})
        index = sympy.Symbol(name, integer=True, positive=low.is_positive or None)
        body = to_sympy(node.body, inner | {node.index: index}, self._translate)
        return (Total if node.kind == "sum" else Product)(body, index, low, high)

    def _end(self, end: t.Expr, rounding: type, symbols: Mapping[str, sympy.Expr]) -> sympy.Expr:
        """The parser takes a factorial to be whole, which (T/2)! is not."""
        value = to_sympy(end, symbols, self._translate)
        counts = value.atoms(sympy.factorial, sympy.binomial)
        whole = all(arg.is_integer for each in counts for arg in each.args)
        return value if whole else applied(rounding, value)

    def sides(self, claim: t.Formula) -> tuple[str, str] | None:
        """The leading terms of the two sides."""
        if not isinstance(claim, t.Compare | t.Order):
            return None
        left, right = (self._written(side) for side in (claim.left, claim.right))
        return to_text(left), to_text(right)

    def _written(self, expression: t.Expr) -> t.Expr:
        try:
            return self._leading_terms(*self._expansions(expression))
        except (NoExpansion, Unsettled):
            return expression

    def _leading_terms(self, series: Series) -> t.Expr:
        kept = [c * monomial.formula(self.variable) for monomial, c in series.terms[:2]]
        error = series.terms[2][0] if len(series.terms) > 2 else series.error
        if any(map(is_long, sympy.Tuple(*kept).atoms(sympy.Rational))):
            raise Unsettled  # Nobody would read it, and Python may refuse to print it.
        total = in_order(kept or [sympy.S.Zero])
        if error is None:
            return total
        rest = t.Call("O", (from_sympy(error.formula(self.variable)),))
        return total + rest if kept else rest

    def _step(self, expression: t.Expr, series: Series) -> Step | None:
        right = self._leading_terms(series)
        text, latex = (f"{show(expression)} = {show(right)}" for show in (to_text, to_latex))
        named = t.free_variables(right)
        moving = [x for x in self.constants.oscillations.values() if x.symbol.name in named]
        text += "".join(f", where {each.symbol} is {each.meaning}" for each in moving)
        latex = f"${latex}$" + "".join(
            f", with ${to_latex(from_sympy(each.symbol))}$ bounded" for each in moving
        )
        return None if to_text(expression) == to_text(right) else Step(text, latex, depth=1)

    def explained(self, conclusion: str) -> list[Step]:
        """A heading that ends in the conclusion, and beneath it the expansions that were used."""
        growing = t.Var(self.variable.name)
        path = t.substitute(self.path, {self.name: growing})

        def heading(show: Callable[[t.Node], str], arrow: str, mark: str) -> str:
            change = f" with {mark}{show(t.Var(self.name))} = {show(path)}{mark}" * (
                path != growing
            )
            return f"As {mark}{show(growing)} {arrow}{mark}{change}, {conclusion}"

        first = Step(heading(to_text, "→ ∞", ""), heading(to_latex, r"\to \infty", "$"))
        return [first, *dict.fromkeys(self.steps)]


def _pairs(order: t.Order) -> list[tuple[t.Expr, t.Expr, bool]]:
    """The claim as statements small = O(large), or with little o if the flag is set."""
    f, g = order.left, order.right
    upper, lower = (f, g, order.kind == "o"), (g, f, order.kind == "omega")
    return {"O": [upper], "o": [upper], "Theta": [upper, lower]}.get(order.kind, [lower])
