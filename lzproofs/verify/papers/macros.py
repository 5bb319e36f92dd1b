"""A paper's macros, and the commands that define them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lzproofs.verify.papers.lexing import (
    Location,
    Queue,
    Token,
    Unclosed,
    source,
    tokenized,
    trimmed,
)

NOWHERE = Location("", 0)
NO_VALUE = Token(r"\NoValue", NOWHERE, "built-in")


class Parameter(NamedTuple):
    """`kind` is `required`, `optional`, `star`, `until` these tokens, or `skip` for no argument."""

    kind: str
    tokens: tuple[Token, ...] = ()

    def read(self, queue: Queue) -> Sequence[Token]:
        match self.kind:
            case "required":
                return queue.argument()
            case "optional":
                return self.tokens if (given := queue.optional()) is None else given
            case "star":
                return _latex(r"\BooleanTrue" if queue.accept("*") else r"\BooleanFalse")
        return queue.until(*(each.text for each in self.tokens))


REQUIRED, OPTIONAL, STAR = Parameter("required"), Parameter("optional"), Parameter("star")


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()

    def expansion(self, queue: Queue, place: Location) -> list[Token]:
        """The body stands at the place of the call, and each argument where it was typed."""
        read = [(each, each.read(queue)) for each in self.parameters]
        arguments = {str(n): x for n, x in enumerate((x for p, x in read if p.kind != "skip"), 1)}
        found, body = list[Token](), iter(self.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in arguments:
                found += arguments[token.text]
            else:
                found.append(Token(token.text, place, token.kind))
        return found

    @property
    def meaning(self) -> tuple[str, int]:
        return source(self.body), len(self.parameters)


def unreadable(cause: str) -> Macro:
    return Macro((Token(cause, NOWHERE, "fault"),))


Definitions = Iterator[tuple[str, Macro]]


def _latex(text: str) -> tuple[Token, ...]:
    return tuple(tokenized(text, ""))


def _name(queue: Queue) -> str:
    queue.accept("*")
    return queue.word()


def _counted(queue: Queue) -> tuple[Parameter, ...]:
    """`[2][default]`."""
    count = source(queue.optional() or ())
    parameters = [REQUIRED] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    if (default := queue.optional()) is not None:
        parameters[:1] = [Parameter("optional", tuple(default))]
    return tuple(parameters)


def _command(queue: Queue) -> Definitions:
    name, parameters = _name(queue), _counted(queue)
    yield name, Macro(tuple(queue.argument()), parameters)


def _environment(queue: Queue) -> Definitions:
    name, parameters = _name(queue), _counted(queue)
    yield f"begin {name}", Macro(tuple(queue.argument()), parameters)
    yield f"end {name}", Macro(tuple(queue.argument()))


def _def(queue: Queue) -> Definitions:
    r"""`\def\name(#1,#2){...}`: what follows a parameter ends its argument."""
    name, fragments = queue.word(), [list[Token]()]
    queue.skip_spaces()
    while (token := queue.take()).text != "{":
        if token.text == "#" and queue.peek() != "{":
            queue.take()
            fragments.append([])
        else:
            fragments[-1].append(token)
            if token.kind == "command":
                queue.skip_spaces()
    opening = [Parameter("skip", tuple(fragments[0]))] if fragments[0] else []
    rest = [Parameter("until", tuple(each)) if each else REQUIRED for each in fragments[1:]]
    yield name, Macro(tuple(queue.until("}")), (*opening, *rest))


def _document_command(queue: Queue) -> Definitions:
    name, letters, body = queue.word(), Queue(trimmed(queue.argument())), queue.argument()
    simple = {"m": REQUIRED, "s": STAR, "o": Parameter("optional", (NO_VALUE,))}
    parameters = []
    while letters:
        if (letter := letters.word()) in simple:
            parameters.append(simple[letter])
        elif letter == "O":
            parameters.append(Parameter("optional", tuple(letters.argument())))
        elif letter not in "+!":
            yield name, unreadable(f"{name} has an argument of type {letter}, which is not read")
            return
    yield name, Macro(tuple(body), tuple(parameters))


def _operator(queue: Queue) -> Definitions:
    name = _name(queue)
    yield name, Macro((*_latex(r"\operatorname{"), *queue.argument(), *_latex("}")))


def _paired(queue: Queue, *, own_body: bool = False, flanked: bool = False) -> Definitions:
    """The star and the size come first, and change only how the delimiters look."""
    name, parameters = queue.word(), _counted(queue) if own_body else (REQUIRED,)
    before = queue.argument() if flanked else []
    left, right = (trimmed(queue.argument()) or _latex(".") for _ in range(2))
    after = queue.argument() if flanked else []
    inner = queue.argument() if own_body else _latex("#1")
    body = [*before, *_latex(r"\left"), *left, *_latex(" "), *inner, *_latex(r"\right"), *right]
    shifted = re.sub("#([1-7])", lambda found: f"#{int(found[1]) + 2}", source([*body, *after]))
    yield name, Macro(_latex(shifted), (STAR, OPTIONAL, *parameters))


DEFINERS: dict[str, Callable[[Queue], Definitions]] = {
    f"\\{name}": read
    for names, read in {
        "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd": _command,
        "newenvironment renewenvironment": _environment,
        "def gdef edef xdef": _def,
        "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": _document_command,
        "ProvideDocumentCommand": _document_command,
        "DeclareMathOperator": _operator,
        "DeclarePairedDelimiter": _paired,
        "DeclarePairedDelimiterX": lambda queue: _paired(queue, own_body=True),
        "DeclarePairedDelimiterXPP": lambda queue: _paired(queue, own_body=True, flanked=True),
    }.items()
    for name in names.split()
}


class Meanings:
    """The macros in force. A definition lasts to the end of its group or environment."""

    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.hidden: list[dict[str, Macro | None]] = []  # by each open group

    def define(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        if everywhere:
            for group in self.hidden:
                group.pop(name, None)
        elif self.hidden:
            self.hidden[-1].setdefault(name, self.macros.get(name))
        self.macros[name] = macro

    def of(self, token: Token) -> Macro:
        r"""What `\let` copies, which a later definition of that name leaves as it is."""
        if token.kind != "command":
            return Macro((token,))
        return self.macros.get(token.text) or Macro((token._replace(kind="built-in"),))

    def open_group(self) -> None:
        self.hidden.append({})

    def close_group(self) -> None:
        for name, earlier in (self.hidden.pop() if self.hidden else {}).items():
            if earlier is None:
                self.macros.pop(name, None)
            else:
                self.macros[name] = earlier


def standard_macros() -> Definitions:
    """Commands of LaTeX and its usual packages that only pass an argument on, or drop it."""
    queue = Queue(_latex(_STANDARD))
    while queue.peek():
        try:
            yield from DEFINERS[queue.word()](queue)
        except Unclosed:
            return


_STANDARD = r"""
\def\ensuremath#1{#1} \def\xspace{} \def\protect{} \def\delimsize{} \def\texorpdfstring#1#2{#1}
\def\mathchoice#1#2#3#4{#1} \def\AtBeginDocument#1{#1} \def\empty{} \def\@empty{} \def\space{ }
\newcommand\textcolor[3][]{#3} \newcommand\color[2][]{} \newcommand\todo[2][]{}
\def\mleft{\left} \def\mright{\right}
\def\index#1{} \def\footnotemark{} \newcommand\hyperref[2][]{\ref{#1}}
\def\equation{\begin{equation}} \def\endequation{\end{equation}}
\def\align{\begin{align}} \def\endalign{\end{align}}
\def\proof{\begin{proof}} \def\endproof{\end{proof}}
\def\IfNoValueT#1#2{\IfNoValueTF{#1}{#2}{}} \def\IfNoValueF#1#2{\IfNoValueTF{#1}{}{#2}}
\def\IfValueTF#1#2#3{\IfNoValueTF{#1}{#3}{#2}} \def\IfValueT#1#2{\IfNoValueTF{#1}{}{#2}}
\def\IfBooleanT#1#2{\IfBooleanTF{#1}{#2}{}} \def\IfBooleanF#1#2{\IfBooleanTF{#1}{}{#2}}
\def\newtoggle#1{\togglefalse{#1}} \def\toggletrue#1{\setboolean{#1}{true}}
\def\togglefalse#1{\setboolean{#1}{false}} \def\iftoggle#1{\ifthenelse{\boolean{#1}}}
\def\newboolean#1{\setboolean{#1}{false}}
\def\setboolean#1#2{\expandafter\let\csname if#1\expandafter\endcsname\csname if#2\endcsname}"""
