r"""A display as a row of fragments: terms, relation signs, words, and what separates them.

Only what stands outside all brackets counts, so the `\le` of `\Pr[X \le 1]` is part of a term.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from lzproofs.errors import InputError
from lzproofs.verify.papers.lexing import Location, Queue, Token, Unclosed, source, trimmed
from lzproofs.verify.papers.markup import REFERENCES, spaced

DEFINES, NAMES, IMPLIES, IFF = ":=", "=:", "⟹", "⟺"
SIGNS = {
    spelling: sign
    for sign, spellings in {
        "=": "=",
        "<": r"< \lt",
        ">": r"> \gt",
        "≤": r"\le \leq \leqslant \leqq ≤",
        "≥": r"\ge \geq \geqslant \geqq ≥",
        "≠": r"\ne \neq ≠",
        "≲": r"\lesssim ≲",
        "≳": r"\gtrsim ≳",
        "≍": r"\asymp",
        "⪯": r"\preceq \preccurlyeq",
        "⪰": r"\succeq \succcurlyeq",
        "≺": r"\prec",
        "≻": r"\succ",
        "∈": r"\in ∈",
        "≡": r"\equiv",
        "≈": r"\approx ≈ \simeq \cong \approxeq",
        "∼": r"\sim",
        "≪": r"\ll",
        "≫": r"\gg",
        "∝": r"\propto",
        "⊆": r"\subseteq \subset",
        "⊇": r"\supseteq \supset",
        "→": r"\to \rightarrow \longrightarrow \xrightarrow",
        "←": r"\gets \leftarrow",
        DEFINES: r"\coloneqq \coloneq \triangleq \doteq \defeq",
        NAMES: r"\eqqcolon \eqcolon",
        IMPLIES: r"\implies \Rightarrow \Longrightarrow",
        IFF: r"\iff \Leftrightarrow \Longleftrightarrow",
    }.items()
    for spelling in spellings.split()
}
OPENING = spaced(r"{ ( [ \{ \langle \lfloor \lceil \lvert \lVert \lbrace \lbrack")
CLOSING = spaced(r"} ) ] \} \rangle \rfloor \rceil \rvert \rVert \rbrace \rbrack")
WORDS = spaced(r"\text \mbox \textrm \textnormal \textup \textit \hbox \emph \textsf")
GAPS = {r"\quad", r"\qquad", r"\hfill", r"\enspace"}
LOGIC = {r"\forall": "for all", r"\exists": "for some", r"\land": "and", r"\lor": "or"}
THIN = {" ", "~", *spaced(r"\, \; \: \! \thinspace"), "\\ "}
SEPARATORS = ("&", "gap", "stop")  # kinds of fragment
LAYOUTS = {"split", "aligned", "alignedat", "gathered", "multlined", "array"}

_SILENT = spaced(r"\nonumber \notag \qedhere \qed \displaystyle \textstyle \par \allowbreak")
_SILENT |= spaced(r"\small \footnotesize \scriptsize \normalsize \numberthis \nobreak")
_INVISIBLE = spaced(r"\phantom \hphantom \vphantom \vspace \footnote \noalign \stepcounter")
_UNWRAPPED = spaced(r"\lefteqn \boxed \shoveleft \shoveright \smash \mathclap \mathrlap")
_UNWRAPPED |= {r"\Aboxed", r"\mathllap"}
_COUNTED = {"alignat", "alignat*", "alignedat", "array", "IEEEeqnarray", "IEEEeqnarray*"}
_STACKED = re.compile(r"\\(?:overset|stackrel|underset)$")


@dataclass
class Fragment:
    """`kind` is `term`, `sign`, `words`, `row`, `&`, `gap`, `stop` (punctuation) or `label`."""

    kind: str
    text: str
    place: Location
    tokens: list[Token] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    note: str = ""  # in a tag, or over a sign

    @property
    def latex(self) -> str:
        plain = self.kind != "sign" or self.text in (DEFINES, NAMES)
        return self.text if plain else self.tokens[0].text


def references_in(tokens: list[Token]) -> list[str]:
    found = re.findall(r"(\\[A-Za-z]+)\*? *\{([^{}]*)\}", source(tokens))
    return [x.strip() for name, labels in found if name in REFERENCES for x in labels.split(",")]


def fragments_of(tokens: list[Token], environment: str) -> list[Fragment]:
    reader = _Splitter(tokens)
    try:
        if environment in _COUNTED:
            reader.queue.argument()
        while reader.queue:
            reader.read(reader.queue.take())
    except Unclosed:
        raise InputError("a brace in this display is never closed") from None
    if reader.open:
        raise InputError(f"the bracket {reader.open[0]} is never closed")
    for each in reader.fragments:
        while each.kind == "term" and each.tokens[-1].text in THIN:
            each.tokens.pop()
        each.text = each.text or source(each.tokens)
    return reader.fragments


class _Splitter:
    def __init__(self, tokens: list[Token]) -> None:
        self.queue, self.fragments = Queue(tokens), list[Fragment]()
        self.open: list[str] = []  # brackets, and environments such as cases
        self.layouts = 0
        self.resumed = 0  # brackets that a row closed with \right. for the next to open again

    def add(
        self, kind: str, token: Token, text: str = "", cited: list[Token] | None = None
    ) -> None:
        self.fragments.append(
            Fragment(kind, text, token.place, [token], references_in(cited or []))
        )

    def term(self, *tokens: Token) -> None:
        last = next((each for each in reversed(self.fragments) if each.kind != "label"), None)
        if last and last.kind == "term":
            last.tokens += tokens
        elif tokens[0].text not in THIN:
            self.fragments.append(Fragment("term", "", tokens[0].place, list(tokens)))

    def read(self, token: Token) -> None:
        if self._typography(token) or (not self.open and self._structure(token)):
            return
        text, queue = token.text, self.queue
        if text in (r"\left", r"\right"):
            self._sized(token, queue.argument())
            return
        if text in WORDS:
            self.term(token, Token("{", token.place), *queue.argument(), Token("}", token.place))
            return
        if token.kind == "begin" or text in OPENING:
            self.open.append(source([token]))
        elif token.kind == "end" or text in CLOSING:
            del self.open[-1:]
        self.term(token)

    def _sized(self, token: Token, delimiter: list[Token]) -> None:
        absent = source(delimiter) == "."
        if token.text == r"\left" and absent and self.resumed:
            self.resumed -= 1
        elif token.text == r"\right" and absent and self._resumes():
            self.resumed += 1
        else:
            self.term(token, *delimiter)
            self.open[len(self.open) - (token.text == r"\right") :] = (
                [source([token, *delimiter])] if token.text == r"\left" else []
            )

    def _resumes(self) -> bool:
        ahead = source(self.queue.stack[:-200:-1])
        return bool(re.match(r"((?!\\left).)*\\\\((?!\\left).)*\\left *\.", ahead))

    def _typography(self, token: Token) -> bool:
        """What changes only how the display looks, at any depth."""
        text, queue = token.text, self.queue
        tabular = any(each.startswith((r"\begin", "{")) for each in self.open)
        if text == r"\label":
            self.add("label", token, queue.word())
        elif text in (r"\tag", r"\intertext", r"\shortintertext"):
            _, said = queue.accept("*"), queue.argument()
            self.add("label", token, " ", said)
            self.fragments[-1].note = source(said) * (text == r"\tag")
        elif text in _INVISIBLE:
            _, _ = queue.accept("*"), queue.argument()
        elif text in (r"\MoveEqLeft", r"\displaybreak"):
            queue.optional()
        elif text in _UNWRAPPED:
            _, inner = queue.optional(), queue.argument()
            queue.push(
                [Token("{", token.place), *inner, Token("}", token.place)] if self.open else inner
            )
        elif text in (r"\\", r"\cr") and not tabular:
            if queue and queue.stack[-1].text in ("*", "["):
                _, _ = queue.accept("*"), queue.optional()
            if not self.open:
                self.add("row", token)
        elif text == r"\hspace":
            _, length = queue.accept("*"), queue.word()
            if not (self.open or length.startswith("-")):
                self.add("gap", token)
        else:
            return text in _SILENT or (text in ("&", *GAPS) and bool(self.open) and not tabular)
        return True

    def _structure(self, token: Token) -> bool:
        text, queue = token.text, self.queue
        following = queue.stack[-1].text if queue else ""
        if token.kind == "begin" and text in LAYOUTS:
            _, _ = following == "[" and queue.optional(), text in _COUNTED and queue.argument()
            self.layouts += 1
        elif token.kind == "end" and self.layouts:
            self.layouts -= 1
        elif text == "&" or text in GAPS or (text in THIN and self._is_wide(token)):
            self.add("&" if text == "&" else "gap", token)
        elif text in WORDS:
            said = queue.argument()
            self.add("words", token, "", said)
            self.fragments[-1].tokens += [Token("{", token.place), *said, Token("}", token.place)]
        elif text in LOGIC:
            self.add("words", token, rf"\text{{ {LOGIC[text]} }}")
        elif text == "{" and queue.peek() == "}" and not self._awaits_argument():
            queue.accept("}")
        elif not self._awaits_argument() and self._sign(token):
            pass
        elif text in ",;.:" and token.kind == "character" and not self._in_number(text, following):
            self.add("stop", token)
        else:
            return False
        return True

    def _is_wide(self, space: Token) -> bool:
        ahead = "".join(each.text for each in (space, *self.queue.stack[:-6:-1]))
        return bool(re.match(r"((\\[ ;]|~) *){3}", ahead))

    def _typed(self) -> str:
        last = self.fragments[-1] if self.fragments else None
        return source(last.tokens[-6:]) if last and last.kind == "term" else ""

    def _awaits_argument(self) -> bool:
        return bool(re.search(r"([_^]|\\[bB]igg?[lr]?)$", self._typed()))

    def _in_number(self, point: str, following: str) -> bool:
        return following.isdigit() and (point == "." or self._typed()[-1:].isdigit())

    def _sign(self, token: Token) -> bool:
        """Such as `\\le`, `:=`, `\\overset{(a)}{\\le}` or `{=}`."""
        queue, note = self.queue, list[Token]()
        if _STACKED.match(token.text) or token.text in (r"\mathrel", r"\mathop", "{"):
            if not (found := self._wrapped(token)):
                return False
            token, note = found
        text = token.text
        if text in (":", r"\colon", r"\vcentcolon") and queue.accept("="):
            sign = DEFINES
        elif text == r"\not" and queue.accept("="):
            sign, token = "≠", token._replace(text=r"\neq", kind="command")
        elif not (sign := SIGNS.get(text, "")):
            return False
        if sign == "=" and queue.accept(":"):
            sign = NAMES
        elif sign in "<>" and queue.accept("="):
            sign, token = ("≤", "≥")[sign == ">"], token._replace(text=f"{text}=")
        with suppress(Unclosed):
            while queue.accept(r"\limits") or queue.peek() in ("^", "_"):
                note += queue.argument() if queue.accept("^") or queue.accept("_") else []
        said = re.sub(r"\\(text|math|rm|tiny|script|small)\w*|[{}\s]", "", source(note)).lower()
        if sign == "=" and re.fullmatch(
            r"\(?def\w*\.?\)?|\\delta|\\(vari|big)?triangle(up)?", said
        ):
            sign = DEFINES
        elif re.fullmatch(r"d|law|dist\w*\.?|p", said):
            sign = f"{sign} in law"
        self.add("sign", token, sign, note)
        self.fragments[-1].note = source(note)
        return True

    def _wrapped(self, token: Token) -> tuple[Token, list[Token]] | None:
        """The sign within this command's arguments, and what is written over or under it."""
        ahead = Queue(self.queue.stack[:-400:-1])
        size, note = len(ahead.stack), list[Token]()
        with suppress(Unclosed):
            while True:
                note += ahead.argument() if _STACKED.match(token.text) else []
                inner = trimmed(ahead.until("}") if token.text == "{" else ahead.argument())
                typed = self._typed()
                if token.text == "{" and re.search(r"(\\[A-Za-z]+|\})$", typed) and len(inner) > 1:
                    return None  # It is an argument.
                if inner and _STACKED.match(inner[0].text):
                    token = inner[0]
                    ahead.push(inner[1:])
                elif source(inner) in (*SIGNS, ":=", "=:"):
                    del self.queue.stack[len(self.queue.stack) - size + len(ahead.stack) :]
                    self.queue.push(inner[1:])
                    return inner[0], note
                else:
                    return None
        return None
