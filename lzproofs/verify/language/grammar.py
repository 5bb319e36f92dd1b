"""The grammar of expressions and formulas, by recursive descent. Text is never executed.

From loosest to tightest: `for`, `if ... else`, `implies`, `or`, `and`, `not`, comparisons, `+ -`,
`* /` and juxtaposition, signs, `^`, `!`.
"""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.limits import MAX_DIGITS, constant_value
from lzproofs.verify.language.tokens import CLOSING, KEYWORDS, OPENING, Cursor, Token, spelled_out
from lzproofs.verify.language.tree import Expr, Formula, Node

CONSTANTS = {"pi": t.PI, "E": t.E, "e": t.E} | dict.fromkeys(["oo", "inf", "infinity"], t.INFINITY)
ORDERS = ("O", "o", "Omega", "omega", "Theta")
BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋", "⌈": "⌉"}
BRACKET_FUNCTIONS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
SYNONYMS = {"ln": "log", "ceiling": "ceil", "product": "prod", "sgn": "sign"}
SYNONYMS |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
SYNONYMS |= dict.fromkeys(["binom", "choose", "comb"], "binomial")


@dataclass
class Names:
    """The names in reach: variables, and functions with their numbers of arguments.

    `indices` has the user's own functions, each with the positions that take whole numbers only.
    `reals` are declared real, and `shared` have a meaning that several lines rely on.
    """

    variables: list[str] = field(default_factory=list)
    functions: dict[str, int] = field(default_factory=dict)
    indices: dict[str, set[int]] = field(default_factory=dict)
    reals: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    places: dict[Node, tuple[str, int]] = field(default_factory=dict)  # for the typed language


class Reader(Cursor):
    """Reads the expressions and formulas of one line."""

    sorts: Container[str] = ()  # the types besides numbers, which `sort` reads
    negated = staticmethod(t.negate)

    def __init__(self, line: str, scope: Names) -> None:
        super().__init__(line)
        self.variables, self.functions = list(scope.variables), scope.functions
        self.scope, self.indices = scope, scope.indices
        self.untyped: list[Token] = []

    def formula(self, read: Callable[[], Node] | None = None) -> Formula:
        if not isinstance(node := (read or self._conditional)(), Formula):
            raise self.unexpected("a comparison such as <=")
        return node

    def expression(self, read: Callable[[], Node] | None = None) -> Expr:
        start = self.next
        return self._as_expression((read or self._conditional)(), start)

    def arithmetic(self) -> Expr:
        """An expression that stops at a comparison."""
        return self.expression(self._sum)

    def condition(self) -> Formula:
        """A formula that stops at `and`, unless an `or` follows."""
        return self.formula(self._connected if self.find("or") < self.find(",") else self._negation)

    def separator(self) -> str | None:
        """The `,` or `and` before a further condition."""
        if self.next.text == "and" and self.find("or") < self.find(",", ":"):
            raise self.error("ambiguous: put brackets round the two sides of 'or'")
        return self.accept(",", "and")

    def sort(self, member: Expr) -> Formula:
        """That `member` is of the type that is written here."""
        raise self.unexpected("'real' or 'int'")

    def whole_places(self, node: Node) -> tuple[Expr, ...]:
        """Those of the node's parts that take a whole number."""
        match node:
            case t.Call(function, args):
                return tuple(args[position] for position in self.indices.get(function, ()))
            case t.Op("factorial" | "binomial", args):
                return args
        return (node.low, node.high) if isinstance(node, t.Big) else ()

    def _as_expression(self, node: Node, start: Token) -> Expr:
        if not isinstance(node, Expr):
            raise self.error("expected a number here, not a comparison", start)
        return node

    def _conditional(self) -> Node:
        node = self._connected()
        if not self.accept("if"):
            return node
        condition = self.formula(self._connected)
        with self.nested():
            if isinstance(node, Expr):
                otherwise = self.expression() if self.accept("else") else t.UNDEFINED
                return t.If(condition, node, otherwise)
            branch = t.Implies(condition, self.formula(lambda: node))
            if self.accept("else"):
                return t.And((branch, t.Implies(self.negated(condition), self.formula())))
            return branch

    def _connected(self) -> Node:
        node = self._negation()
        if self.next.text not in ("and", "or", "implies"):
            return node
        groups = [[self.formula(lambda: node)]]
        while word := self.accept("and", "or"):
            if word == "or":
                groups.append([])
            groups[-1].append(self.formula(self._negation))
        options = tuple(map(t.all_of, groups))
        premise = options[0] if len(options) == 1 else t.Or(options)
        if self.accept("implies"):
            with self.nested():
                return t.Implies(premise, self.formula(self._connected))
        return premise

    def _negation(self) -> Node:
        if self.accept("not"):
            with self.nested():
                return t.Not(self.formula(self._negation))
        start, node = self.next, self._sum()
        if self.next.text not in (*t.NEGATED, "in"):
            return node
        left, links = self._as_expression(node, start), []
        if self.accept("in"):
            if spelled_out(self.next.text or "?") in ORDERS:
                return t.Compare("==", left, self.arithmetic())
            return t.all_of(self.interval(left))
        while relation := self.accept(*t.NEGATED):
            links.append(t.Compare(relation, left, left := self.arithmetic()))
        return t.all_of(links)

    def interval(self, member: Expr) -> list[Formula]:
        """The bounds that `(a, b]` and the like put on `member`, or the choices in `{a, b}`."""
        opening = self.expect("(", "[", "{")
        if opening == "{":
            return [t.Or(tuple(t.Compare("==", member, each) for each in self._arguments("{")))]
        low = self.arithmetic()
        self.expect(",")
        high = self.arithmetic()
        closing = self.expect(")", "]")
        if low == t.INFINITY or high == -t.INFINITY:
            raise self.error("this interval is empty")
        above = t.Compare(">" if opening == "(" else ">=", member, low)
        below = t.Compare("<" if closing == ")" else "<=", member, high)
        return [each for each in (above, below) if each.right not in (t.INFINITY, -t.INFINITY)]

    def _sum(self) -> Node:
        start, node = self.next, self._product()
        while self.peek(1).kind != "end" and (sign := self.accept("+", "-")):
            node = t.op(sign, self._as_expression(node, start), self.expression(self._product))
        return node

    def _product(self) -> Node:
        start, node, last = self.next, self._signed(), "*"
        while (sign := self.accept("*", "/")) or self._juxtaposed():
            if not sign and last == "/":
                raise self.error("ambiguous: a/bc may be a/(b*c) or (a/b)*c, so add brackets")
            if not sign and "\n" in self.gap(self.position):
                raise self.error("ambiguous: put ; between two lines, or * between two factors")
            last = sign or "*"
            node = t.op(last, self._as_expression(node, start), self.expression(self._signed))
        return node

    def _juxtaposed(self) -> bool:
        """Whether a factor follows with no sign between, as in `2x`."""
        if self.next.text != "|":
            return _begins_operand(self.next) and self.next.kind != "number"
        brackets, role = "".join(self.open), self._bar(self.position)
        unclosed = len(brackets) - len(brackets.rstrip("|"))
        if unclosed and role == "either":  # The bars that follow must pair up too.
            end = self.find(",", *t.NEGATED)
            roles = [self._bar(p) for p in self.level() if p < end and self.tokens[p].text == "|"]
            more = (len(roles) - unclosed) // 2 - roles.count("opens")
            role = "closes" if more <= 0 else "opens" if more >= roles.count("either") else "either"
        if unclosed and role == "closes":
            return False
        earlier = (each.text for each in self.tokens[: self.position])
        signed = self.peek(1).text in ("+", "-") and "|" in earlier
        if signed or (unclosed and role == "either"):
            raise self.error("ambiguous: these bars pair in two ways, so write abs(...)")
        return True

    def _bar(self, position: int) -> str:
        """Whether a bar `opens`, `closes` or may do `either`, by its neighbours and its spacing."""
        before, bar, after = self.tokens[position - 1 : position + 2]
        if side := re.search(r"\\(?:[Bb]igg?)?([lr])", self.line[before.stop : bar.stop]):
            return "opens" if side[1] == "l" else "closes"  # as \left| and \rvert say
        left, right = (" " in self.gap(each) for each in (position, position + 1))
        operator = before.kind == "symbol" and before.text not in {*CLOSING, "!", "|"}
        if operator or before.text in KEYWORDS or self._is_function(before.text):
            return "opens"
        if not _begins_operand(after) or right > left:
            return "closes"
        return "opens" if left > right else "either"

    def _is_function(self, name: str) -> bool:
        named = name in t.FUNCTIONS or name in SYNONYMS or self.functions.get(name)
        return bool(named) and name not in self.variables

    def _signed(self) -> Node:
        if sign := self.accept("-", "+"):
            with self.nested():
                operand = self.expression(self._signed)
            return -operand if sign == "-" else operand
        start, node = self.next, self._atom()
        if self.accept("!"):
            if self.next.text == "!":
                raise self.error("ambiguous: for a factorial's factorial write (n!)!")
            node = t.op("factorial", self._as_expression(node, start))
        superscript = self.next.start == self.peek(1).start
        if self.accept("^"):
            negative = self.next.text == "-" and self.peek(1).kind != "number"
            with self.nested():
                power = self.expression(self._atom if superscript else self._signed)
            node = self._as_expression(node, start) ** power
            last = self.tokens[self.position - 1]
            if last.kind == "number" and self.next.kind == "name" and self.next.start == last.stop:
                raise self.error("ambiguous: a^2b may be a^(2*b) or a^2*b, so add brackets or *")
            if negative and (self.next.text == "/" or self._juxtaposed()):
                raise self.error("ambiguous: put brackets round the power, as in e^(-x/2)")
        return node

    def _atom(self) -> Node:
        token = self.next
        if token.kind == "number":
            digits, _, exponent = token.text.lower().partition("e")
            if len(token.text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
                raise self.error(f"a number may have at most {MAX_DIGITS} digits")
            self.position += 1
            return t.Num(Fraction(digits) * Fraction(10) ** int(exponent or 0))
        if token.text == "[" and self.peek(2).text == "]":
            raise self.error("ambiguous: write floor(x) for a whole part, or use round brackets")
        lone = (token.text, self.peek(1).kind, self.peek(2).text) == ("{", "name", "}")
        latex = "\\" in self.line or "^" in (self.peek(-1).text, self.peek(3).text)
        if self.typed(token) == "\\{" or (lone and not latex):
            raise self.error("ambiguous: write x - floor(x) for a fractional part, or use ( )")
        if bracket := self.accept(*BRACKETS):
            with self.nested(bracket):
                node = self._conditional()
            self.expect(BRACKETS[bracket])
            if bracket in BRACKET_FUNCTIONS:
                return t.op(BRACKET_FUNCTIONS[bracket], self._as_expression(node, token))
            return node
        if token.kind != "name" or token.text in KEYWORDS:
            raise self.unexpected("a number, a name or a bracket")
        return self._named(self.name(), token)

    def resolved(self, name: str) -> str:
        """The name in reach that is spelled so, or else spelled alike."""
        known = [*reversed(self.variables), *self.functions]
        alike = (each for each in known if spelled_out(each) == spelled_out(name))
        return name if name in known else next(alike, name)

    def _named(self, name: str, token: Token) -> Expr:
        spelling, name = spelled_out(name), self.resolved(name)
        if name in self.variables:
            return self._scalar(t.Var(name), token)
        if name not in self.functions:  # Only built-in names may be typed in any letter case.
            stem, _, subscript = name.partition("_")
            if stem and subscript and (arity := self.functions.get(stem := self.resolved(stem))):
                return self._subscripted(stem, subscript, arity, token)
            plain = SYNONYMS.get(spelling.lower(), spelling.lower())
            name = name if plain in self.indices else plain
        if self.functions.get(name) == 0:
            return self._scalar(t.Call(name, ()), token)
        if name in ("sum", "prod") and name not in self.functions:
            return self._big(name)
        if name in ("frac", "binomial") and self.accept("{"):
            after_number = name == "frac" and self.tokens[self.position - 3].kind == "number"
            top, _, bottom = self._single("{"), self.expect("{"), self._single("{")
            if after_number and isinstance(top, t.Num) and isinstance(bottom, t.Num):
                raise self.error("ambiguous: write + or * before the fraction", token)
            return t.op("/" if name == "frac" else name, top, bottom)
        if name in self.functions or name in t.FUNCTIONS:
            with self.nested():
                return self._application(name, token)
        if spelling in ORDERS and self.accept("("):
            scale = self._single("(")  # In O(T^2/3), a divisor 3 would be idle.
            if re.search(r"(\^|\*\*)[-−]?\d+/\d", self.line[token.start : self.next.start]):
                raise self.error("ambiguous: bracket a fractional power, as in T^(2/3)", token)
            return t.Call(spelling, (scale,))
        if spelling in CONSTANTS:
            return self._scalar(CONSTANTS[spelling], token)
        raise self._undeclared(token)

    def _subscripted(self, name: str, subscript: str, arity: int, token: Token) -> Expr:
        """`p_i` is `p(i)`, and `P_ij` is `P(i, j)`."""
        whole = arity == 1 or subscript.startswith("{")
        if name not in self.indices or not (whole or arity == len(subscript)) or "_" in subscript:
            raise self.error(f"write the arguments of {name} in brackets", token)
        text = subscript.strip("{}") if whole else ",".join(subscript)
        inner = type(self)(f"({text})", self.scope)
        inner.tokens = [replace(each, start=token.start, stop=token.stop) for each in inner.tokens]
        inner.line, inner.variables = self.line, self.variables
        call = inner._application(name, token)
        inner.finish()
        return self._scalar(call, token)

    def _scalar(self, node: Expr, token: Token) -> Expr:
        """`x(1 - x)` is a product, but `pi(s)`, `a[n + 1]` and `E[X^2]` are surely not."""
        single = self.next.text == "(" and self.peek(2).text == ")"
        indexed = self.next.text == "[" and " " not in self.gap(self.position)
        expectation = node == t.E and token.text != "e" and self.next.text in ("(", "[", "{")
        if single or indexed or expectation:
            advice = f"declare a sequence '{token.text}(i): real', or write * for a product"
            raise self.error(f"ambiguous: {token.text} is a number, so {advice}", token)
        return node

    def _undeclared(self, token: Token) -> InputError:
        from lzproofs.verify.language.suggestions import for_undeclared  # A replay needs no advice.

        return self.error(for_undeclared(token.text[:40], self), token)

    def _application(self, name: str, token: Token) -> Expr:
        if self.accept("^"):  # log^2(x) is log(x)^2
            iterate = self.next.text == "(" or self.indices.get(name) == set()
            if not isinstance(power := self._atom(), t.Num) or iterate:
                raise self.error(f"ambiguous: write {name}(x)^2, or {name}({name}(x))", token)
            with self.nested():
                return self._application(name, token) ** power
        if name == "sqrt" and self.next.text == "[":
            raise self.error("ambiguous: write sqrt(x), or root(x, n)")
        if bracket := self.accept("(", "[", "{"):
            args = self._arguments(bracket)
            unseen = self.typed(self.peek(-1)) == "}" and self.typed(token).startswith("\\")
            if unseen and name != "sqrt" and self.next.text in ("^", "!"):  # \log{x}^2 is log x²
                raise self.error(f"ambiguous: put brackets round the argument of {name}")
        else:
            args = [self.expression(self._atom)]
            radical = self.typed(token) in ("√", "∛", "\\sqrt") and args[0] != t.expression(1)
            another = self.next.text == "*" and self._is_function(self.peek(1).text)
            scaled = self.next.text in ("*", "/") and not (radical or another)  # √3/2 is usual.
            if scaled or self._juxtaposed() or self.next.text in ("^", "!"):
                raise self.error(f"ambiguous: put brackets round the argument of {name}")
        if name in ("min", "max") and name not in self.functions and len(args) > 1:
            spare = len(args) > 2 and sum(isinstance(each, t.Num) for each in args) > 1
            if spare and re.search("[0-9],[0-9]", self.line[token.start : self.next.start]):
                raise self.error("ambiguous: write numbers without commas, and ', ' between them")
            return reduce(lambda left, right: t.op(name, left, right), args)
        if name == "log" and name not in self.functions and len(args) == 2:
            return t.op("log", args[0]) / t.op("log", args[1])
        count = self.functions.get(name) or t.FUNCTIONS[name]
        if len(args) != count:
            raise self.error(f"{name} takes {count} argument(s), not {len(args)}", token)
        if name == "root" and name not in self.indices and (constant_value(args[1]) or 1) % 2 != 1:
            return args[0] ** (1 / args[1])  # Only an odd root needs cases.
        return t.Call(name, tuple(args)) if name in self.functions else t.op(name, *args)

    def _arguments(self, bracket: str) -> list[Expr]:
        with self.nested(bracket):
            args = [self.expression()]
            while self.accept(","):
                args.append(self.expression())
        self.expect(BRACKETS[bracket])
        return args

    def _single(self, bracket: str) -> Expr:
        with self.nested(bracket):
            argument = self.expression()
        self.expect(BRACKETS[bracket])
        return argument

    def _big(self, kind: str) -> Expr:
        """`sum(body, i, low, high)`, or `sum(body, (i, low, high))` as in SymPy."""
        self.expect("(")
        comma = self.find(",")
        names = [token for token in self.tokens[comma + 1 : comma + 3] if token.text != "("]
        if not names or names[0].kind != "name":
            raise self.error(f"write {kind}(term, index, first, last)")
        with self.nested("("):
            self.variables.append(names[0].text)
            body = self.expression()
            self.variables.pop()
            self.expect(",")
            grouped, index, _ = self.accept("("), self.name(), self.expect(",")
            low, _, high = self.expression(), self.expect(","), self.expression()
        if grouped:
            self.expect(")")
        self.expect(")")
        idle = index == "i" and index not in t.free_variables(body)
        if idle and "p" in self.indices and t.PI in t.walk(body):  # A PDF's pᵢ is pasted as pi.
            raise self.error("ambiguous: write p(i) for the sequence, or rename i", names[0])
        return t.Big(kind, body, index, low, high)


def _begins_operand(token: Token) -> bool:
    word = token.kind in ("name", "number") and token.text not in KEYWORDS
    return word or token.text in OPENING
