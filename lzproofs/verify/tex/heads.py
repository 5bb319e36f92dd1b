"""The name that a `where` line in LaTeX defines or declares, such as `α_t^i`."""

from dataclasses import dataclass, replace

from lzproofs.verify.tex import scripted
from lzproofs.verify.tex.expressions import TexReader
from lzproofs.verify.tex.names import Spelling
from lzproofs.verify.tex.pieces import Piece, Pieces, mentions, spelled, split

INDICES = {*"abhijklmnstTKN", "ell", "tau"}


@dataclass(frozen=True)
class Head:
    """`patterns` are its indices and arguments, each like `t`, `0` or `t + 1`.

    A `numbered` one, such as c_1, is a name of its own unless there is a sequence c.
    """

    spelling: Spelling
    patterns: tuple[Pieces, ...] = ()
    counted: int = 0  # how many of them are scripts
    squared: bool = False

    @property
    def numbered(self) -> bool:
        return bool(self.counted) and all(
            spelled(x).isdigit() for x in self.patterns[: self.counted]
        )

    def as_name(self) -> "Head":
        digits = "".join(map(spelled, self.patterns[: self.counted]))
        spelling = replace(self.spelling, labels=(*self.spelling.labels, digits))
        return Head(spelling, self.patterns[self.counted :], squared=self.squared)


def head(reader: TexReader, pieces: Pieces, body: Pieces = ()) -> Head | None:
    if not pieces or not pieces[0].is_name or pieces[0].is_operator:
        return None
    given = scripted.scripts(inner := reader.within(pieces[1:]))
    group = inner.accept("()")
    arguments = split(group.items, ",") if group else []
    above = given.above.items if given.above else ()
    if inner.rest or not all(map(_is_pattern, arguments)) or spelled(above) in ("⊤", "T", "-1"):
        return None
    labels, scripts, squared = list(given.labels), list[Pieces](), spelled(above) == "2"
    for script in filter(None, (given.below, () if squared else above)):
        script = script[0].items if spelled(script) == "()" else script
        parts = split(script, ",")
        if len(script) == 2 and all(x.text in INDICES and not x.font for x in script):
            parts = [script[:1], script[1:]]
        if all(_is_pattern(each) and _is_index(reader, each[0], body) for each in parts):
            scripts += parts
        elif name := scripted.label(script):
            labels.append(name)
        else:
            return None
    return Head(Spelling.of(pieces[0], *labels), (*scripts, *arguments), len(scripts), squared)


def _is_pattern(pieces: Pieces) -> bool:
    kinds = [each.kind if each.kind != "sign" else each.text for each in pieces]
    return kinds in (["number"], ["letter"], ["letter", "'"], ["letter", "+", "number"])


def _is_index(reader: TexReader, piece: Piece, body: Pieces) -> bool:
    """The t of `a_t` is, and the X of `σ_X` or the f of `L_f` is not."""
    known = reader.scope.find(Spelling.of(piece))
    if piece.kind == "number" or (known and known[0].kind == "int"):
        return True
    if piece.font or (known and (known[0].kind != "real" or known[0].arity)):
        return False
    return mentions(body, piece.text) or (piece.text in INDICES and not known)
