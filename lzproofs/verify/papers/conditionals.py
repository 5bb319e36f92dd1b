r"""Which branch of a conditional is printed. `None` says that only running TeX could tell."""

import operator
import re
from collections.abc import Callable

from lzproofs.verify.papers.lexing import Queue, Token, Unclosed, source
from lzproofs.verify.papers.macros import NO_VALUE, Meanings
from lzproofs.verify.papers.markup import spaced

# Formulas are all that is read, so we are always in math mode.
CONSTANT = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True}
PRIMITIVE = {
    *CONSTANT,
    *spaced(r"\if \ifx \ifnum \ifdim \ifodd \ifcase \ifcat \ifdefined \ifcsname \ifhmode \ifvmode"),
    *spaced(r"\ifinner \ifvoid \ifhbox \ifvbox \ifeof \ifpdf \ifxetex \ifluatex"),
}
COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def primitive(token: Token, meanings: Meanings) -> str | None:
    r"""The conditional that ends in `\fi` which this token stands for, if it is one."""
    if not token.text.startswith(r"\if"):
        return None
    name = source(meanings.of(token).body)
    return name if name in PRIMITIVE or name.startswith(r"\if@") else None


def truth(name: str, queue: Queue, meanings: Meanings) -> bool | None:
    """Reads the test of a primitive conditional."""
    if name == r"\ifdefined":
        return queue.word() in meanings.macros or None  # A package may define it.
    if name == r"\ifx":
        return _same(queue.next_solid(), queue.next_solid(), meanings)
    if name == r"\if" and queue.accept(r"\relax") and queue.accept(r"\detokenize"):
        return not queue.word() and queue.accept(r"\relax")
    if name == r"\ifnum" and (left := _number(queue, meanings)) is not None:
        compare = next((test for sign, test in COMPARISONS.items() if queue.accept(sign)), None)
        if compare and (right := _number(queue, meanings)) is not None:
            return bool(compare(left, right))
    return CONSTANT.get(name)


def skip_branch(queue: Queue, meanings: Meanings) -> str:
    r"""Pass over a branch, and give the `\else` or `\fi` that ends it."""
    depth, previous = 0, ""
    while True:
        token = queue.take()
        if not depth and token.text in (r"\else", r"\fi"):
            return token.text
        opens = previous != r"\newif" and primitive(token, meanings)
        depth += bool(opens) - (token.text == r"\fi")
        previous = token.text


def _same(first: Token, second: Token, meanings: Meanings) -> bool | None:
    names = [each.text for each in (first, second)]
    if any("undefined" in name for name in names):
        return False if any(name in meanings.macros for name in names) else None
    return meanings.of(first).meaning == meanings.of(second).meaning


def _number(queue: Queue, meanings: Meanings) -> int | None:
    queue.skip_spaces()
    if (macro := meanings.macros.get(queue.peek())) and not macro.parameters:
        queue.push(macro.expansion(queue, queue.take().place))
    digits = ""
    while queue and queue.stack[-1].text.isdecimal() and len(digits) < 10:
        digits += queue.take().text
    return int(digits) if digits else None


def _written_out(tokens: list[Token], meanings: Meanings) -> str:
    return source(x for token in tokens for x in meanings.of(token).body)


def _if_then_else(queue: Queue, meanings: Meanings) -> bool | None:
    test = Queue(tokens := queue.argument())
    if found := re.fullmatch(r"(\d{1,9}) ?([<=>]) ?(\d{1,9})", _written_out(tokens, meanings)):
        return bool(COMPARISONS[found[2]](int(found[1]), int(found[3])))
    try:
        name, first = test.word(), test.argument()
        second = test.argument() if name == r"\equal" else []
    except Unclosed:
        return None
    if test.peek():
        return None
    if name in (r"\equal", r"\isempty"):
        return _written_out(first, meanings) == _written_out(second, meanings)
    if name == r"\boolean" and (flag := meanings.macros.get(rf"\if{source(first)}")):
        return CONSTANT.get(source(flag.body))
    return source(first) not in meanings.macros if name == r"\isundefined" else None


# Each reads its test, after which its two branches follow as arguments.
CHOICES: dict[str, Callable[[Queue, Meanings], bool | None]] = {
    r"\ifthenelse": _if_then_else,
    r"\IfBooleanTF": lambda queue, _: queue.word() == r"\BooleanTrue",
    r"\IfNoValueTF": lambda queue, _: queue.word() == NO_VALUE.text,
    r"\ifblank": lambda queue, _: not queue.word(),
    r"\ifstrempty": lambda queue, _: not queue.argument(),
}
