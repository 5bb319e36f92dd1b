"""The grammar of terms, with precedence as mathematicians read it.

From loosest to tightest: + and -, then ∧ and ∨, then ·, / and juxtaposition, then scripts.
"""

from lzproofs.errors import InputError
from lzproofs.verify.language.tokens import error_at
from lzproofs.verify.tex import (
    commands,
    indexing,
    infinitesimal,
    linear_algebra,
    progressions,
    scripted,
    sentences,
)
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import Glossary
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Ambiguous, Piece, Pieces, relations, spelled, split
from lzproofs.verify.tex.vocabulary import BRACKETS

MAX_TERMS = 10_000
TIMES = ("·", "×", "*")
ROUNDINGS = {"⌊⌋": "floor", "⌈⌉": "ceil"}


class TexReader:
    """A place in one run of pieces. A group's contents get a reader of their own."""

    def __init__(self, line: str, scope: Glossary, pieces: Pieces = (), place: int = 0) -> None:
        self.line, self.scope, self.pieces, self.at = line, scope, pieces, 0
        self.place = pieces[-1].stop if pieces else place

    def within(self, pieces: Pieces) -> "TexReader":
        return TexReader(
            self.line, self.scope, pieces, self.pieces[self.at - 1].start if self.at else 0
        )

    def peek(self, ahead: int = 0) -> Piece:
        inside = 0 <= self.at + ahead < len(self.pieces)
        return self.pieces[self.at + ahead] if inside else Piece("sign", "", self.place, self.place)

    @property
    def rest(self) -> Pieces:
        return self.pieces[self.at :]

    def take(self) -> Piece:
        self.at += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> Piece | None:
        return self.take() if self.peek().text in texts else None

    def source(self, *pieces: Piece) -> str:
        return " ".join(self.line[pieces[0].start : pieces[-1].stop].split())[:40]

    def error(self, cause: str, piece: Piece | None = None) -> InputError:
        return error_at(self.line, (piece or self.peek()).start, cause)

    def ambiguous(
        self, piece: Piece, first: object, second: object, advice: str = ""
    ) -> InputError:
        cause = f"ambiguous: this may be {first} or {second}, so {advice or 'add brackets'}"
        return Ambiguous(self.error(cause, piece))

    def unexpected(self, wanted: str) -> InputError:
        found = f"'{self.source(self.peek())}'" if self.peek().text else "nothing"
        return self.error(f"expected {wanted} but found {found}")

    def finish(self) -> None:
        if self.rest:
            raise self.unexpected("an operator or the end")

    def term(self, pieces: Pieces) -> Plain:
        if next(self.scope.steps) > MAX_TERMS:  # Looking ahead reads some parts more than once.
            raise InputError("this LaTeX is too long or nested too deeply")
        found = (inner := self.within(pieces)).sum()
        inner.finish()
        return found

    def terms(self, pieces: Pieces, separators: tuple[str, ...] = (",",)) -> list[Plain]:
        return [self.term(each) for each in split(pieces, separators)]

    def formula(self, pieces: Pieces) -> Plain:
        return sentences.formula(self, pieces)

    def sum(self) -> Plain:
        start, found = self.peek(), list[Plain | None]()
        while (sign := self.accept("+", "-")) or not found:
            if self.accept("..."):
                found.append(None)
                continue
            term = self.product()
            if wedge := self.accept("∧", "∨"):
                term = self._wedged(term, wedge, bool(found or sign))
            found.append(t.negated(term) if sign and sign.text == "-" else term)
        total, *others = progressions.filled(self, found, "sum", start)
        for each in others:
            total = t.added(total, each)
        return total

    def _wedged(self, left: Plain, wedge: Piece, signed: bool) -> Plain:
        name, parts = "min" if wedge.text == "∧" else "max", list[Plain | None]([left])
        while len(parts) == 1 or self.accept(wedge.text):
            parts.append(None if self.accept("...") else self.product())
        if signed or self.peek().text in ("+", "-", "∧", "∨"):
            raise self.ambiguous(wedge, f"a + {name}(b, c)", f"{name}(a + b, c)")
        terms = progressions.filled(self, parts, f"{name}imum", wedge)
        return commands.extreme(name, terms) if terms[1:] else terms[0]

    def product(self) -> Plain:
        start, found = self.peek(), list[Plain | None]([self.factor()])
        while True:
            last, sign = found[-1], self.accept(*TIMES, "/", "⊙", "mod")
            if self.peek().text == "..." and self.peek(1).text not in ("+", "-"):
                self.take(), self.accept(*TIMES)
                found += [None, self.factor()]
            elif sign and sign.text not in TIMES:
                left = t.product(progressions.filled(self, found, "prod", start))
                found = [self._quotient(left, sign)]
            elif sign or self.peek().begins_operand:
                piece, right = self.peek(), self.factor()
                if last and not sign:
                    self._check_juxtaposed(last, right, piece)
                vectors = last and len(last.shape) == len(right.shape) == 1
                if last and vectors and sign and sign.text == "·" and not (last.row or right.row):
                    found[-1] = t.dot(last, right)
                else:
                    found.append(right)
            else:
                return t.product(progressions.filled(self, found, "prod", start))

    def _quotient(self, left: Plain, sign: Piece) -> Plain:
        right = self.factor()
        if sign.text == "⊙":
            if not left.shape and self.scope.guessed is None:
                raise self.error("a composition cannot be checked, so write it out", sign)
            return t.call("hadamard", left, right, shape=left.shape)
        if self.peek().begins_operand:
            piece, more = self.peek(), self.factor()
            readings = (
                t.divided(left, t.product([right, more])),
                f"({t.divided(left, right)})*{more}",
            )
            raise self.ambiguous(piece, *readings)
        return t.call("mod", left, right) if sign.text == "mod" else t.divided(left, right)

    def _check_juxtaposed(self, left: Plain, right: Plain, piece: Piece) -> None:
        fraction = piece.text == "frac" and all(each.is_number for each in right.parts)
        if left.is_number and fraction:
            raise self.ambiguous(
                piece, f"{left} + {right}", f"{left}*({right})", "write + or \\cdot"
            )
        if piece.kind == "number" and (left.is_number or (left.is_variable and right.is_number)):
            raise self.error("write \\cdot before this number", piece)

    def factor(self) -> Plain:
        if sign := self.accept("-", "+"):
            return t.negated(self.factor()) if sign.text == "-" else self.factor()
        term = self._atom()
        while piece := self.accept("^", "_", "!", "'"):
            term = self._suffixed(term, piece)
        return term

    def _suffixed(self, term: Plain, piece: Piece) -> Plain:
        if piece.text == "!":
            if self.peek().text == "!":
                raise self.ambiguous(piece, "a double factorial", f"factorial(factorial({term}))")
            return t.call("factorial", self.scope.mark(term, "bound"), whole=True)
        if piece.text == "'" and term.shape:
            return t.transposed(term)
        if piece.text == "'":
            raise self.error("write this derivative with \\frac{d}{dx}", piece)
        if piece.text == "^" or spelled(piece.items) in ("+", "-"):
            return self.raised(term, piece)
        if not term.shape and self.scope.guessed is None:
            raise self.error(f"{term} is a number, so it takes no subscript", piece)
        found = indexing.entry(self, term, indexing.indices(self, piece.items, 0, len(term.shape)))
        if len(term.shape) == 2 and not found.shape and self.peek().text == "^":
            indexing.check_entry_power(self, term.shape, self.peek(), subscripted=True)
        return found

    def raised(self, base: Plain, script: Piece) -> Plain:
        text = spelled(script.items)
        if text in ("+", "-"):
            return commands.extreme("max", [base if text == "+" else t.negated(base), t.ZERO])
        if found := linear_algebra.transposition(self, base, script):
            return found
        if text == "()" and len(script.items[0].items) == 1:
            raise self.ambiguous(script, "a power", "an index", "drop the brackets, or declare it")
        return t.raised(base, self.term(script.items))

    def _atom(self) -> Plain:
        piece = self.peek()
        if not piece.begins_operand:
            raise self.unexpected("a number, a name or a bracket")
        self.take()
        if found := commands.indicator(self, piece):
            return found
        if piece.kind == "number":
            return (
                linear_algebra.constant(self, piece)
                if piece.font in ("bf", "bb")
                else t.number(piece.text)
            )
        if piece.kind == "stack":
            return infinitesimal.derivative(self, piece) or self._stack(piece)
        if piece.kind == "table":
            return (
                commands.cases(self, piece)
                if "cases" in piece.text
                else linear_algebra.table(self, piece)
            )
        if piece.kind == "group":
            return self._group(piece)
        return t.INFINITY if piece.text == "oo" else scripted.named(self, piece)

    def _stack(self, piece: Piece) -> Plain:
        first, *others = (self.term(each.items) for each in piece.items)
        if piece.text == "frac":
            return t.divided(first, *others)
        if piece.text == "binom":
            return t.call("binomial", *(self.scope.mark(x, "bound") for x in (first, *others)))
        head = "root" if others else "sqrtm" if len(first.shape) == 2 else "sqrt"
        return t.call(head, first, *others, shape=first.shape)

    def _group(self, piece: Piece) -> Plain:
        if piece.text in ROUNDINGS:
            return t.call(ROUNDINGS[piece.text], self.term(piece.items), whole=True)
        if piece.text in ("||", "‖‖", "⟨⟩"):
            return linear_algebra.measured(self, piece)
        for sign, stack in (("over", "frac"), ("choose", "binom")):
            if len(parts := split(piece.items, (sign,))) == 2:
                halves = tuple(Piece("group", "{}", piece.start, piece.stop, x) for x in parts)
                return self._stack(Piece("stack", stack, piece.start, piece.stop, halves))
        if piece.text not in (*BRACKETS, "{}") or relations(piece.items):
            raise self.error("a set or a formula stands where a number is needed", piece)
        if len(split(piece.items, (",",))) > 1:
            return linear_algebra.listed(self, piece)
        term = self.term(piece.items)
        lone = len(piece.items) == 1 and self.peek().kind != "script" and not term.is_number
        if piece.text in ("[]", "⦃⦄") and lone and term.is_variable:
            part = f"floor({term})" if piece.text == "[]" else f"{term} - floor({term})"
            raise self.ambiguous(piece, term, part, "use round brackets or \\lfloor")
        apart = self.peek(-2).text in ("", "+") and self.peek().text in ("", "+", "-")
        scaled = term.form in ("*", "neg") and self.peek().text in (
            "^",
            "!",
        )  # {2a}^2 prints as 2a².
        if piece.text == "{}" and (scaled or (term.form in ("+", "-") and not apart)):
            printed = "the same with no brackets, as it is printed"
            raise self.ambiguous(piece, f"({term})", printed)
        return indexing.bracketed(self, term) if term.shape else term  # (Pv)(s)
