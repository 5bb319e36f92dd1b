"""The grammar of typed claims. It gives trees as they were written, which `lowering` then checks.

Here a form is `Apply(head, arguments)`, with no sizes, and arithmetic may join arrays. The name of
a type follows a colon: `x: psd(d)` is the predicate `:psd` of x and d.
"""

from collections.abc import Callable, Set
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import cast

from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Reader
from lzproofs.verify.language.limits import constant_value
from lzproofs.verify.language.tokens import Token
from lzproofs.verify.language.tree import Expr, Formula, Node
from lzproofs.verify.language.typed import forms
from lzproofs.verify.language.typed.context import whole

BINDERS = {
    "vec": "vec(term, i, n)",
    "maximum": "maximum(term, i, first, last)",
    "minimum": "minimum(term, i, first, last)",
    "best": "best(term, sigma, n, m)",
    "integral": "integral(term, x, a, b)",
    "lim": "lim(term, x, a)",
    "diff": "diff(term, x)",
}
PROPERTIES = ("convex", "concave", "increasing", "decreasing", "lipschitz")
GROWTH, SOFT_O = ("<~", ">~", "≍"), ("Otilde", "Õ")
WORDS = (*BINDERS, *PROPERTIES, "sup", "inf")


class TypedReader(Reader):
    in_rows = False  # Axioms and lemmas may also write `best`, `t in real` and `t in int`.

    @cached_property
    def sorts(self) -> Set[str]:  # type: ignore[override]
        return {*forms.RANKS, *forms.types(), "function"}

    @staticmethod
    def negated(formula: Formula) -> Formula:
        return t.Not(formula)  # Where x <= y fails, x > y need not hold of every entry.

    def sort(self, member: Expr) -> Formula:
        word = self.name()
        sizes = self._arguments("(") if word != "function" and self.expect("(") else []
        return forms.holds(f":{word}", member, *sizes)

    def whole_places(self, node: Node) -> tuple[Expr, ...]:
        match node:
            case t.Apply("entry", (_, place)):
                return (place,)
            case t.Op("^", (base, power)) if (constant_value(base) or 0) < 0:
                return (power,)
            case t.Binder("vec" | "maximum" | "minimum", args=ends):
                return ends
            case t.Apply(head, args) if head in forms.heads():
                listed = forms.rows("forms")[forms.heads()[head][0]].get("whole", ())
                return tuple(arg for position, arg in enumerate(args, 1) if position in listed)
        return super().whole_places(node)

    def quantified(self, known: Set[str] = frozenset()) -> tuple[*clauses.Binders, Formula]:
        """As `clauses.quantified`, but `for some` is part of the formula, and declares nothing."""
        after = min(self.find("for") + 1, len(self.tokens) - 1)
        if (word := self.tokens[after]).text != "some":
            words = {x.text for x in self.tokens[self.position :]} - {*self.functions}
            found = clauses.quantified(self, known)
            idle = found[1] and t.free_variables(found[2]).isdisjoint(x.name for x in found[0])
            if found[0] and idle and words & ({*PROPERTIES} - {*self.variables}):
                advice = "on part of it, write the inequality itself with 'for'"
                raise self.error(f"convex(f) and its like speak of the whole line: {advice}", word)
            return found
        del self.tokens[after]
        variables, conditions, body = clauses.quantified(self)
        if not self.in_rows and any(each.name in self.scope.variables for each in variables):
            raise self.error("ambiguous: 'for some' needs a name that no line declares", word)
        return [], [], t.Not(clauses.for_all(variables, conditions, t.Not(body)))

    def interval(self, member: Expr) -> list[Formula]:
        if self.in_rows and (sort := self.accept("real", "int")):
            return [whole(member) if sort == "int" else forms.holds("real", member)]
        if self.accept("{"):
            return [forms.holds("among", member, *self._arguments("{"))]
        return super().interval(member)

    def formula(self, read: Callable[[], Node] | None = None) -> Formula:
        start = self.next
        self.scope.places.setdefault(node := super().formula(read), (self.line, start.start))
        return node

    def _as_expression(self, node: Node, start: Token) -> Expr:
        self.scope.places.setdefault(node, (self.line, start.start))
        return super()._as_expression(node, start)

    def enclosed(self) -> "TypedReader":
        """A reader of the rest of the bracket that is open. This one moves to its closing."""
        inner, last = copy(self), [*self.level()][-1]
        end = replace(self.tokens[last], kind="end", text="")
        inner.tokens, inner.untyped = [*self.tokens[:last], end], []
        inner.variables, self.position = list(self.variables), last
        return inner

    def _negation(self) -> Node:
        """A chain may have `<~` among its relations."""
        ends = self.find("and", "or", "implies", "if", "else", ",", "for")
        marks = (*GROWTH, *(set(SOFT_O) - {*self.variables, *self.functions}))
        if self.find(*marks) >= ends or self.next.text == "not":
            return super()._negation()
        left, links = self.arithmetic(), list[Formula]()
        while relation := self.accept(*GROWTH, *t.NEGATED, "in"):
            if relation in ("<~", "<=", "==", "in") and self.next.text in marks[len(GROWTH) :]:
                self.name(), self.expect("(")
                return t.all_of([*links, t.Order("softly", left, self._single("("))])
            if relation == "in":
                raise self.error("write this interval as a chain of inequalities")
            right = self.arithmetic()
            if relation in t.NEGATED:
                links.append(t.Compare(relation, left, right))
            links += [t.Order("lesssim", left, right)] * (relation in ("<~", "≍"))
            links += [t.Order("lesssim", right, left)] * (relation in (">~", "≍"))
            left = right
        return t.all_of(links) if links else left

    def _atom(self) -> Node:
        before = [each.text for each in self.tokens[max(self.position - 2, 0) : self.position]]
        start, node = self.next, self._unindexed()
        raised = before[-1:] == ["^"] or before == ["^", "{"]
        if raised and start.text == "T" and node in (t.Var("T"), t.Call("T", ())):
            node = t.Apply("raised T", (cast(Expr, node),))  # It might mean the transpose.
        if start.text == "|" and isinstance(node, t.Op):  # Bars round an array might be a norm.
            node = t.op("abs", t.Apply("number", node.args))
        while isinstance(node, Expr) and self.accept("["):
            for index in self._arguments("["):
                node = t.Apply("entry", (self._as_expression(node, start), index))
        if isinstance(node, Expr) and self.next.text == "(" and self.peek(-1).text in (")", "]"):
            node = t.Apply("number", (node,))  # (P*v)(s) might mean an entry.
        if self.typed(self.next) == "ᵀ":
            raise self.error("write transpose(A), dot(x, y) or outer(x, y)")
        return node

    def _unindexed(self) -> Node:
        token, name = self.next, self.resolved(self.next.text or "?")
        if token.text in ("(", "["):
            self.position += 1
            quantifier, comma = self.find("for", "forall"), self.find(",")
            with self.nested(token.text):
                if token.text == "(" and self.tokens[quantifier].kind != "end":
                    formula = clauses.for_all(*(inner := self.enclosed()).quantified())
                    inner.finish()
                    self.expect(")")
                    return formula
                if token.text == "[" and self.tokens[comma].kind != "end":
                    return t.Apply("list", tuple(self._arguments("[")))
            self.position -= 1
        if self.peek(1).text != "(" or name in self.variables or name in self.functions:
            return super()._atom()
        if name not in (*WORDS, *forms.heads()) or (name == "best" and not self.in_rows):
            return super()._atom()
        self.position += 2
        if name in ("min", "max") and self.tokens[self.find(",")].kind != "end":
            commas = [each for each in self.level() if self.tokens[each].text == ","]
            first = {x.text for x in self.tokens[self.position : commas[0]] if x.kind == "name"}
            index = [each.text for each in self.tokens[commas[0] + 1 : commas[0] + 3]]
            if len(commas) == 3 and index[0] in first and index[1] == ",":
                raise self.error(f"ambiguous: for a range, write {BINDERS[name + 'imum']}", token)
            self.position -= 2
            return super()._atom()
        with self.nested("("):
            if name not in WORDS:
                call = t.Apply(name, tuple(self._arguments("(")))
                return t.compare(call, "==", 1) if forms.is_predicate(name) else call
            read = self._binder if name in BINDERS else self._extremum
            node = self._property(name) if name in PROPERTIES else read(name, token)
        self.expect(")")
        return node

    def _scalar(self, node: Expr, token: Token) -> Expr:
        if self.next.text == "[" and not isinstance(node, t.Const):
            return node
        node = super()._scalar(node, token)
        applied = self.next.text == "("  # If x is a vector, x(i + 1) might mean an entry.
        return t.Apply("number", (node,)) if applied else node

    def _binder(self, kind: str, token: Token) -> Expr:
        inner = self.enclosed()
        commas = [each for each in inner.level() if inner.tokens[each].text == ","]
        if len(commas) != BINDERS[kind].count(",") or inner.tokens[commas[0] + 1].kind != "name":
            raise self.error(f"write {BINDERS[kind]}", token)
        index = (named := inner.tokens[commas[0] + 1]).text
        if kind == "diff":  # The variable is also the point.
            index, integers = self.resolved(index), {*self.scope.variables} - self.scope.reals
            if self.variables.count(index) <= (index in integers):
                raise self.error(f"declare the variable, as in '{index}: real'", named)
        inner.variables.append(index)
        body, _, _, _ = inner.expression(), inner.variables.pop(), inner.expect(","), inner.name()
        args = tuple(inner.expression() for _ in commas[1:] if inner.expect(",")) or (t.Var(index),)
        side = inner.accept("+", "-") if kind == "lim" else None
        inner.finish()
        if kind == "lim" and [each.text for each in inner.tokens[-3:-1]] in (
            ["+", "0"],
            ["-", "0"],
        ):
            raise self.error("ambiguous: for one side, write the sign last, as in 0+ or 1-", named)
        if kind in ("diff", "lim") and index not in t.free_variables(body):
            raise self.error(f"ambiguous: write the term as a function of {index}", named)
        if side:  # From one side, x is a + 1/y or a - 1/y, where y grows.
            kept = not self.in_rows and index not in t.free_variables(args[0])  # for `check_reach`
            y = t.Var(index if kept else t.fresh_name("y", {*self.variables, index}))
            body = t.substitute(body, {index: t.op(side, args[0], 1 / y)})
            return t.Binder(kind, body, y.name, (t.INFINITY,), t.TRUE)
        far = kind == "lim" and args[0] in (t.INFINITY, -t.INFINITY)
        condition = whole(t.Var(index)) if far and self._counts(index, body) else t.TRUE
        return t.Binder(kind, body, index, args, condition)

    def _counts(self, index: str, body: Expr) -> bool:
        if index in self.scope.variables:
            return index not in self.scope.reals
        return bool(clauses.COUNTER.fullmatch(index)) or clauses.is_index(index, body, self)

    def _extremum(self, kind: str, token: Token) -> Expr:
        """`sup(term for x: real > 0)`. Several variables nest."""
        inner = self.enclosed()
        variables, conditions = clauses.trailing_binders(inner, set())
        if not variables:
            raise self.error(f"write {kind}(term for x: real > 0), or max(x) for a vector", token)
        body = inner.expression()
        inner.finish()
        clauses.typed_variables(inner, variables, t.And((*conditions, t.compare(body, "==", 0))))
        names = {each.name for each in variables}
        if any(len(t.free_variables(each) & names) != 1 for each in conditions):
            raise self.error(f"one range depends on another, so write one {kind} inside another")
        for each in reversed(variables):
            own = [x for x in conditions if each.name in t.free_variables(x)]
            condition = t.all_of([*[whole(t.Var(each.name))] * each.integer, *own])
            body = t.Binder(kind, body, each.name, (), condition)
        return body

    def _property(self, word: str) -> Formula:
        """`convex(f)` and its like, by their definitions."""
        start, name = self.next, self.resolved(self.name())
        if name in self.variables or self.functions.get(name, t.FUNCTIONS.get(name)) != 1:
            raise self.error(f"{word} takes a function's name: declare '{name}: function'", start)
        if self.indices.get(name):
            raise self.error(f"{name} is a sequence, so state the fact with 'for'", start)
        slope = self.expression() if word == "lipschitz" and self.expect(",") else t.E
        x, y, s = (t.Var(t.fresh_name(each, {*self.variables})) for each in "xys")

        def f(point: Expr) -> Expr:
            return t.Call(name, (point,)) if name in self.functions else t.op(name, point)

        relation = "<=" if word in ("convex", "increasing") else ">="
        pair = [t.Variable(x.name), t.Variable(y.name)]
        if word == "lipschitz":
            gap, step = t.op("abs", f(x) - f(y)), t.op("abs", x - y)
            return clauses.for_all(pair, [], t.compare(gap, "<=", slope * step))
        if word in ("increasing", "decreasing"):
            return clauses.for_all(pair, [t.compare(x, "<=", y)], t.compare(f(x), relation, f(y)))
        chord = t.compare(f(s * x + (1 - s) * y), relation, s * f(x) + (1 - s) * f(y))
        weight: list[Formula] = [t.compare(0, "<=", s), t.compare(s, "<=", 1)]
        return clauses.for_all([*pair, t.Variable(s.name)], weight, chord)
