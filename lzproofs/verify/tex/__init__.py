"""Formulas as papers print them, translated to the claim language.

Nothing here is trusted: the translation is what is checked, shown and stored. `lexer` makes nested
pieces, `expressions` and `sentences` are the grammar, and `translation` joins a claim to its lines.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from lzproofs.errors import InputError
from lzproofs.verify.language import Statement, parse, to_text
from lzproofs.verify.tex.marks import check_undamaged, is_latex
from lzproofs.verify.tex.symbols import Symbol

__all__ = ["Symbol", "is_latex", "read", "translated", "undeclared", "unparsed"]

Reading = tuple[str, tuple[str, ...], Statement]
TYPED_BY_HAND = re.compile(r"\*|\^(\w\w|-)")  # Such text is never taken for LaTeX with no commands.
FACTORIAL = re.compile(r"\)!(?!=)")  # The plain parser takes log (n - 1)! for (log(n - 1))!.


def translated(claim: str, where: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The plain claim and `where` lines. Text that is plain already comes back unchanged."""
    return read(claim, where)[:2]


def read(claim: str, where: Sequence[str]) -> Reading:
    """The translation, and the statement that the plain parser makes of it."""
    texts = (claim, *where)
    marked = any(map(is_latex, texts))
    try:
        direct = claim, tuple(where), parse(claim, where)
    except InputError as error:
        with _blaming_escapes(texts):
            if marked:
                return _from_latex(claim, where, None)
            if str(error).startswith("undeclared") and not TYPED_BY_HAND.search(claim):  # 2ab
                with suppress(InputError):
                    return _from_latex(claim, where, None)
            raise
    return _from_latex(claim, where, direct) if marked else direct


def _from_latex(claim: str, where: Sequence[str], direct: Reading | None) -> Reading:
    """Simple LaTeX keeps the meaning that the plain parser gives it, which is `direct`."""
    from lzproofs.verify.tex.translation import Translation

    try:
        translation = Translation(claim, where)
        text, lines = translation.plain()
    except (InputError, RecursionError):
        if direct:
            return direct
        raise
    if translation.ambiguity and not (direct and not direct[2].sorts):
        raise translation.ambiguity
    try:
        statement = parse(text, lines)
    except InputError as error:
        if direct:
            return direct
        undeclared = any(str(each).startswith("undeclared") for each in translation.errors[:1])
        if undeclared and str(error).startswith("expected 'real' or 'int'"):
            raise  # The line that failed to declare the name is the cause.
        changed = (text, lines) != (claim, tuple(where))
        raise next(
            iter(translation.errors), InputError(f"{error}{', as translated' * changed}")
        ) from None
    if not direct or FACTORIAL.search(claim) or _meaning(statement) == _meaning(direct[2]):
        return text, lines, statement
    with suppress(InputError, TypeError):  # The two may differ only as e^x and exp(x) do.
        text = to_text(direct[2].written or direct[2].claim)
        if _meaning(statement := parse(text, lines)) == _meaning(direct[2]):
            return text, lines, statement
    return direct


def unparsed(
    claim: str, where: Sequence[str], declarations: Sequence[str]
) -> tuple[str, list[str]]:
    """The translation alone, for a caller whose `declarations` give the names their meanings."""
    from lzproofs.verify.tex.translation import Translation

    with _blaming_escapes((claim, *where)):
        translation = Translation(claim, [*declarations, *where])
        text, lines = translation.plain()
        for error in translation.errors[:1]:
            raise error
    return text, [each for each in lines if each not in declarations]


def _meaning(statement: Statement) -> Statement:
    return replace(statement, written=None, written_hypotheses=(), written_definitions=())


@contextmanager
def _blaming_escapes(texts: tuple[str, ...]) -> Iterator[None]:
    check_undamaged(texts, certain=True)
    try:
        yield
    except RecursionError:
        raise InputError("this formula is nested too deeply") from None
    except InputError:
        check_undamaged(texts, certain=False)
        raise


def undeclared(claim: str, where: Sequence[str]) -> list[Symbol]:
    """The claim's free symbols that `where` does not declare, as far as their notation tells."""
    from lzproofs.verify.tex.translation import Translation

    with _blaming_escapes((claim, *where)):
        translation = Translation(claim, where)
        if not translation.pieces and translation.errors:
            raise translation.errors[-1]
        found = translation.guessed()
    return [
        Symbol(x.name, x.latex, x.arity, frozenset(x.uses - {"fixed", "ranged"})) for x in found
    ]
