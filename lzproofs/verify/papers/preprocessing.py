"""The tokens that a paper prints: its inputs followed, and its own macros written out.

Macros only ever rewrite tokens. Nothing is run, and all work is counted against a limit.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from posixpath import join

from lzproofs.errors import InputError
from lzproofs.verify.papers import conditionals
from lzproofs.verify.papers.lexing import Queue, Token, Unclosed, braced, source, tokenized
from lzproofs.verify.papers.macros import DEFINERS, Macro, Meanings, standard_macros, unreadable
from lzproofs.verify.papers.markup import DISPLAYS, REFERENCES, SECTIONS, spaced
from lzproofs.verify.papers.sources import Sources

MAX_EXPANSION = 50_000  # tokens from one use of a macro, apart from its arguments
MAX_WORK = 3_000_000  # tokens from all of them
MAX_NESTING = 255  # groups and environments, as in TeX

# A paper that redefines one of these changes only how it looks.
KEPT = {
    *spaced(r"\begin \end \label \left \right \item \par \tag \input \include \\ \newtheorem"),
    *(*REFERENCES, *SECTIONS, *DEFINERS),
    *(f"{edge} {name}" for edge in ("begin", "end") for name in (*DISPLAYS, "proof", "document")),
}
# A macro is one whole argument of these, even with no braces.
ARGUMENTS = dict.fromkeys(spaced(r"\frac \dfrac \tfrac \binom \overset \stackrel"), 2)
ARGUMENTS |= dict.fromkeys(spaced(r"\cfrac \nicefrac \sfrac \dbinom \tbinom \underset"), 2)
ARGUMENTS |= dict.fromkeys(spaced(r"\hat \bar \tilde \vec \mathbf \mathrm \boldsymbol \bm"), 1)
DISTRIBUTED = {"glyphtounicode", "epsf", "xy", "xypic", "pdfcolor", "psfig", "amssym"}  # with TeX


class _Endless(Exception):
    pass


class Preprocessor:
    """Iterating gives the printed tokens. `missing` then has a fault for each absent input."""

    def __init__(self, paper: Path) -> None:
        self.sources, self.meanings = Sources(paper), Meanings()
        self.meanings.macros |= standard_macros()
        self.queue = Queue(self.sources.enter(paper.name))
        self.missing: list[Token] = []
        self.branches: list[bool] = []  # of each open conditional, whether it was decided
        self.excluded: set[str] = set()  # environments that print nothing
        self.floor = len(self.queue.stack)  # The tokens above it come from one use of a macro.
        self.allowed, self.used = 0, Counter[str]()  # for that use
        self.commands: dict[str, Callable[[Token], Token | None]] = {
            **dict.fromkeys(DEFINERS, self._define),
            **dict.fromkeys(conditionals.CHOICES, self._choose),
            **dict.fromkeys(ARGUMENTS, self._brace_macros),
            **dict.fromkeys((r"\input", r"\include", r"\subfile"), self._input),
            **dict.fromkeys((r"\import", r"\subimport"), partial(self._input, in_folder=True)),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\documentclass"), self._package),
            **dict.fromkeys((r"\begin", r"\end"), self._environment),
            **dict.fromkeys((r"\else", r"\fi"), self._end_branch),
            **dict.fromkeys((r"\@ifstar", r"\@ifnextchar"), self._look_ahead),
            **dict.fromkeys((r"\let", r"\LetLtxMacro", r"\NewCommandCopy"), self._let),
            r"\newif": self._new_flag,
            r"\global": self._global,
            r"\csname": self._built_name,
            r"\expandafter": self._expand_after,
            r"\endinput": self._end_input,
            r"\excludecomment": lambda _: self.excluded.add(self.queue.word()),
        }

    def __iter__(self) -> Iterator[Token]:
        stack, in_package, mark = self.queue.stack, False, list[Token]()
        while stack:
            if len(stack) <= self.floor:
                self.floor, self.allowed = len(stack) - 1, 0
            token = stack.pop()
            if token.kind == "mark":  # Its lines may use the paper's macros.
                mark, lines = [token], tokenized(token.text.lstrip("%"), *token.place)
                self._spend(token, len(lines))
                self._enter([*lines, Token("mark", token.place, "end of file")])
            elif token.kind == "end of file" and token.text:
                yield from _finished_mark(mark)
                mark = []
            elif token.kind == "end of file":
                self.sources.open.pop()
                in_package = self.sources.in_package
            else:
                printed: Token | None = token
                if token.kind in ("command", "built-in"):
                    printed, in_package = self._within_limits(token), self.sources.in_package
                if printed and mark:
                    mark.append(printed)
                elif printed:
                    self._count_groups(printed)
                    if not in_package:
                        yield printed

    def _within_limits(self, token: Token) -> Token | None:
        if not self.allowed:
            self.used.clear()
        try:
            return self._step(token)
        except Unclosed:
            return Token(f"an argument of {token.text} is never closed", token.place, "fault")
        except (_Endless, RecursionError):
            del self.queue.stack[self.floor :]
            self._spend(token, MAX_WORK // 20)  # so that it is not borne many times
            culprits = " or ".join(name for name, _ in self.used.most_common(2)) or token.text
            cause = f"{culprits} expands without end, or past {MAX_EXPANSION:,} tokens"
            # TeX might have ended a loop whose condition we could not decide.
            return Token(cause, token.place, "endless" if all(self.branches) else "fault")
        finally:
            self.floor = min(self.floor, len(self.queue.stack))
            self._spend(token, 0)

    def _spend(self, token: Token, work: int) -> None:
        self.queue.pushed += work
        if self.queue.pushed > MAX_WORK:
            raise self._error(token, f"the macros expand to more than {MAX_WORK:,} tokens")

    def _step(self, token: Token) -> Token | None:
        """Act on one command. It is given back if it is printed as it stands."""
        if token.kind == "command" and (macro := self.meanings.macros.get(token.text)):
            self.used[token.text] += 1
            self._push(macro.expansion(self.queue, token.place))
            return None
        if act := self.commands.get(token.text):
            return act(token)
        if name := conditionals.primitive(token._replace(kind="built-in"), self.meanings):
            return self._branch(token, conditionals.truth(name, self.queue, self.meanings))
        return token

    def _push(self, tokens: list[Token]) -> None:
        self.floor = min(self.floor, len(self.queue.stack))
        self.queue.push(tokens)
        # The first step puts back the arguments, which may be long.
        self.allowed = self.allowed or self.queue.pushed + MAX_EXPANSION + 5 * len(tokens)
        if self.queue.pushed > self.allowed:
            raise _Endless

    def _enter(self, tokens: list[Token]) -> None:
        """Go on with text that was typed, and is no macro's doing."""
        self.queue.stack += reversed(tokens)
        self.floor = len(self.queue.stack)

    def _error(self, token: Token, cause: str) -> InputError:
        return InputError(f"{self.sources.shown(token.place)}: {cause}")

    def _count_groups(self, token: Token) -> None:
        if token.text in ("{", r"\begingroup") or token.kind == "begin":
            self.meanings.open_group()
            if len(self.meanings.hidden) > MAX_NESTING:
                raise self._error(token, f"groups may nest at most {MAX_NESTING} deep")
        elif token.text in ("}", r"\endgroup") or token.kind == "end":
            self.meanings.close_group()

    def _define(self, token: Token, everywhere: bool = False) -> None:
        for name, macro in DEFINERS[token.text](self.queue):
            if token.text in (r"\edef", r"\xdef"):
                body = (x for each in macro.body for x in self._frozen(each))
                macro = Macro(tuple(body), macro.parameters)
            if not (token.text.lower().startswith(r"\provide") and name in self.meanings.macros):
                self._set(name, macro, everywhere or token.text in (r"\gdef", r"\xdef"))

    def _frozen(self, token: Token) -> tuple[Token, ...]:
        meaning = self.meanings.of(token)
        return (token,) if meaning.parameters else meaning.body

    def _set(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        earlier = self.meanings.macros.get(name)
        if earlier and not all(self.branches) and earlier.meaning != macro.meaning:
            macro = unreadable(f"the meaning of {name} rests on a condition that is not read")
        elif self.sources.in_package and re.search(r"@(?!ifstar|ifnextchar)", source(macro.body)):
            macro = unreadable(f"{name} is a program in {self.sources.open[-1]}, which is not run")
        if name not in KEPT:
            self.meanings.define(name, macro, everywhere=everywhere)

    def _let(self, token: Token, everywhere: bool = False) -> None:
        name, _ = self.queue.word(), self.queue.accept("=")
        given = [self.queue.next_solid()] if token.text == r"\let" else self.queue.argument()
        if source(given) in (r"\relax", r"\undefined", r"\@undefined", ""):
            self.meanings.macros.pop(name, None)  # to make way for a new definition
        else:
            self._set(name, self.meanings.of(given[0]), everywhere)

    def _global(self, token: Token) -> None:
        if (name := self.queue.peek()) in (r"\def", r"\edef", r"\let"):
            [following] = self.queue.argument()
            (self._let if name == r"\let" else self._define)(following, everywhere=True)

    def _built_name(self, token: Token) -> None:
        name = ""
        while (part := self.queue.take()).text != r"\endcsname":
            if printed := self._step(part) if part.kind == "command" else part:
                name += printed.text.strip()
        self._push([Token(f"\\{name}", token.place, "command")])

    def _expand_after(self, token: Token) -> None:
        held, following = self.queue.next_solid(), self.queue.next_solid()
        acts = following.text in (*self.meanings.macros, r"\csname", r"\else", r"\fi", token.text)
        printed = self._step(following) if acts else following
        self._push([held, printed] if printed else [held])

    def _brace_macros(self, token: Token) -> Token:
        if self.queue.peek() not in ("", "}"):
            arguments = [self.queue.argument() for _ in range(ARGUMENTS[token.text])]
            self._push([x for each in arguments for x in braced(each, token.place)])
        return token

    def _environment(self, token: Token) -> Token | None:
        name, edge = self.queue.word(), token.text[1:]
        if name in self.excluded and edge == "begin":
            while self.queue.take().text != r"\end" or self.queue.word() != name:
                pass
            return None
        macro = self.meanings.macros.get(f"{edge} {name}")
        code = macro.expansion(self.queue, token.place) if macro else []
        printed = Token(name, token.place, edge)
        self._push([printed, *code] if edge == "begin" else [*code, printed])
        return None

    def _new_flag(self, token: Token) -> None:
        flag = self.queue.word().removeprefix(r"\if")
        setters = (rf"\def\{flag}{x}{{\let\if{flag}\if{x}}}" for x in ("true", "false"))
        self._push(tokenized("".join([*setters, rf"\{flag}false"]), *token.place))

    def _branch(self, token: Token, holds: bool | None) -> Token | None:
        """Both branches are read if it is undecided, and no formula may depend on which."""
        if holds is False and conditionals.skip_branch(self.queue, self.meanings) == r"\fi":
            return None
        self.branches.append(holds is not None)
        return self._undecided(token) if holds is None else None

    def _undecided(self, token: Token) -> Token:
        return Token(f"the condition of {token.text} is not read", token.place, "fault")

    def _end_branch(self, token: Token) -> None:
        if token.text == r"\else" and self.branches[-1:] == [True]:
            conditionals.skip_branch(self.queue, self.meanings)
        if token.text == r"\fi" or self.branches[-1:] == [True]:
            del self.branches[-1:]

    def _choose(self, token: Token) -> Token | None:
        holds = conditionals.CHOICES[token.text](self.queue, self.meanings)
        first, second = self.queue.argument(), self.queue.argument()
        if holds is None:
            opening, closing = (Token(x, token.place, "built-in") for x in (r"\ifodd", r"\fi"))
            self._push([opening, *first, *second, closing])
            return self._undecided(token)
        self._push(first if holds else second)
        return None

    def _look_ahead(self, token: Token) -> None:
        sought = None if token.text == r"\@ifstar" else self.queue.word()
        first, second = self.queue.argument(), self.queue.argument()
        found = self.queue.accept("*") if sought is None else self.queue.peek() == sought
        self._push(first if found else second)

    def _input(self, token: Token, in_folder: bool = False) -> None:
        name = join(self._file_name(), self._file_name()) if in_folder else self._file_name()
        if not self.sources.holds(name) or name.startswith(("|", "~")):
            raise self._error(token, f"{name} is outside the paper's folder, so it is not read")
        beside = join(Path(token.place.file).parent, name)
        if found := self.sources.find(f"{name}.tex", name, f"{beside}.tex", beside):
            self._enter(self.sources.enter(found))
        elif not self.sources.holds(f"{name}.tex"):
            raise self._error(token, f"{name}.tex is a link to a file outside the paper's folder")
        elif Path(name).stem not in DISTRIBUTED and not self.sources.in_package:
            self.missing.append(Token(f"there is no file {name} to input", token.place, "fault"))

    def _file_name(self) -> str:
        """In braces, or else up to the next space."""
        self.queue.skip_spaces()
        tokens = self.queue.argument() if self.queue.peek() == "{" else []
        if not tokens:
            with suppress(Unclosed):
                while self.queue and self.queue.stack[-1].text not in (
                    " ",
                    "}",
                    r"\par",
                    r"\relax",
                ):
                    tokens.append(self.queue.take())
        return "".join(x.text for each in tokens for x in self._frozen(each)).strip(' "')

    def _package(self, token: Token) -> None:
        self.queue.optional()
        first, *others = self.queue.word().split(",")
        if others:
            self._push(tokenized(f"{token.text}{{{','.join(others)}}}", *token.place))
        suffix = ".cls" if token.text == r"\documentclass" else ".sty"
        if (found := self.sources.find(first.strip() + suffix)) and found not in self.sources.read:
            self._enter(self.sources.enter(found))

    def _end_input(self, token: Token) -> None:
        if all(self.branches):
            while self.queue and self.queue.stack[-1].kind != "end of file":
                self.queue.take()


def _finished_mark(tokens: list[Token]) -> Iterator[Token]:
    if tokens:
        faults = [each.text for each in tokens if each.kind in ("fault", "endless")]
        yield tokens[0]._replace(text=source(tokens))
        yield from (Token(each, tokens[0].place, "endless") for each in faults[:1])
