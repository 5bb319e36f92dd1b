"""The names in reach, and how a symbol in LaTeX finds the plain name that was declared for it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, permutations

from lzproofs.errors import InputError
from lzproofs.verify.language.tokens import spelled_out
from lzproofs.verify.tex.output import SIZE, Plain, Shape, substituted, variable
from lzproofs.verify.tex.pieces import Piece, Pieces
from lzproofs.verify.tex.vocabulary import GREEK

MARKS = {"\u0302": "_hat", "\u0303": "_tilde", "\u0304": "_bar", "\u0307": "_dot", "'": "_prime"}
ALIASES = {"ell": ("l",), "l": ("ell",), "lambda": ("lam", "lmbda", "lambd")}
MAX_LABELS = 4
UNKNOWN = ("",)  # the shape of a plain definition, until it is needed


@dataclass(eq=False)
class Entry:
    """What a name stands for. `kind` is a type's word, `defined`, or empty while it is unknown."""

    name: str
    kind: str = ""
    arity: int = 0
    shape: Shape = ()
    type: str = ""  # as a `for` would write it
    bounds: str | None = None  # as its plain declaration has them, if it has one
    latex: str = ""
    uses: set[str] = field(default_factory=set)
    sizes: set[str] = field(default_factory=set)  # of the arrays that it indexes
    needs: set[str] = field(default_factory=set)  # the names that define it
    given: tuple[Shape, ...] = ()  # the shapes of a definition's arguments, if any is an array
    is_plain: bool = False  # whether a line in the plain language defines it
    random: bool = False
    stated: bool = False  # whether a binder has given its set

    @property
    def term(self) -> Plain:
        return variable(self.name, self.kind in ("int", "stopping", ""), self.shape)


@dataclass(frozen=True)
class Spelling:
    """A letter or a word, with the accents, stars, primes and scripts that are part of its name."""

    stem: str
    labels: tuple[str, ...] = ()
    font: str = ""

    @staticmethod
    def of(piece: Piece, *labels: str) -> "Spelling":
        font = "" if piece.font == "rm" else piece.font
        return Spelling(piece.text, (*piece.accents, *labels), font)

    @property
    def name(self) -> str:
        """The plain name that it gets if no line has given it one."""
        words = [each for each in self.labels if each != "prime"]
        return "_".join([self.stem, *words]) + "'" * self.labels.count("prime")

    def keys(self) -> Iterator[str]:
        """`x_hat`, `xhat`, `hat_x` and `x̂` all name \\hat{x}. A font may be left out."""
        for stem in (self.stem, *ALIASES.get(self.stem, ())):
            for labels in dict.fromkeys([(*self.labels, self.font), (*self.labels, "")]):
                for order in permutations([*filter(None, labels)][: MAX_LABELS + 1]):
                    yield key("_".join([stem, *order]))
                    if order[:1] == ("grad",):
                        yield key("_".join(["nabla", stem, *order[1:]]))
                    if order and order[0] in ("hat", "bar", "tilde", "grad", "cal", "bf", "var"):
                        yield key("_".join([order[0], stem, *order[1:]]))


def key(name: str) -> str:
    """What two spellings of a name share. But `x_i` is not `xi`, and `p_i` is not `pi`."""
    marked = "".join(MARKS.get(each, each) for each in unicodedata.normalize("NFD", name))
    marked = "".join("ell" if x == "ℓ" else spelled_out(x) for x in marked)
    marked = re.sub("^eps(?=_|\\d|$|hat|bar|tilde|star)", "epsilon", marked)
    joined = re.sub(r"[_{},]", "", marked)
    return marked if joined in GREEK else joined


class Glossary:
    """The declared and bound names, and what the reading of a line has met so far."""

    def __init__(self) -> None:
        self.declared: dict[str, list[Entry]] = {}  # α_t and α_t^i may both be defined
        self.bound: list[Entry] = []
        self.guessed: dict[tuple[str, int], Entry] | None = None
        self.fonts: dict[str, str] = {}  # in which this line has written each name
        self.ranges: dict[str, set[tuple[Plain, Plain]]] = {}  # that each index has had
        self.sets: dict[Spelling, tuple[str, Pieces]] = {}  # each with the line that gives it
        self.steps = count()
        self.added: list[str] = []  # where lines that a formula implies
        self.in_moment = self.has_limit = False
        self.shape_of: Callable[[Entry], Shape] = lambda entry: entry.shape

    def declare(self, entry: Entry, spelled: str = "") -> Entry:
        self.declared.setdefault(key(spelled or entry.name), []).append(entry)
        return entry

    @property
    def entries(self) -> list[Entry]:
        return [each for group in self.declared.values() for each in group]

    def find(self, spelling: Spelling) -> list[Entry]:
        for each in spelling.keys():  # noqa: SIM118
            if bound := [x for x in self.bound if key(x.name) == each]:
                return bound[-1:]
            if found := self.declared.get(each):
                exact = [x for x in found if x.name == spelling.name]
                return exact if exact and len({x.arity for x in found}) == 1 else found
        return []

    def named(self, name: str) -> Entry | None:
        known = (*reversed(self.bound), *self.entries, *(self.guessed or {}).values())
        return next((each for each in known if each.name == name), None)

    def is_bound(self, name: str) -> bool:
        return any(key(each.name) == key(name) for each in self.bound)

    @contextmanager
    def binding(self, entries: Sequence[Entry]) -> Iterator[None]:
        outer, self.bound = self.bound, [*self.bound, *entries]
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def guessing(self) -> Iterator[dict[tuple[str, int], Entry]]:
        """Meanwhile a name that nothing declares is collected, and not refused."""
        self.guessed, self.fonts = {}, {}
        try:
            yield self.guessed
        finally:
            self.guessed, self.fonts = None, {}

    def finished(self, term: Plain) -> str:
        """An identity whose neighbours gave it no size has that of every array."""
        if self.only_size:
            term = substituted(term, SIZE, Plain(self.only_size[0]))
        if SIZE.text in term.text and self.guessed is None:
            raise InputError("give the identity or the vector of ones its size, as in I_d")
        return term.text

    def fresh(self, *terms: Plain, letters: Sequence[str] = "ijklmn") -> str:
        taken = {each.name for each in (*self.bound, *self.entries)}
        taken |= {part.name for each in terms for part in each.walk()}
        names = (f"{letter}{n or ''}" for n in range(len(taken) + 1) for letter in letters)
        return next(each for each in names if each not in taken)

    def mark(self, term: Plain, use: str) -> Plain:
        """Note this use of the term's names, but not of those in its indices."""
        if term.name and (entry := self.named(term.name)):
            entry.uses.add(use)
        elif term.form in ("+", "-", "neg") or use not in ("bound", "index"):
            for part in term.parts[: 1 if term.form in ("^", "/", "[]", "[,]") else None]:
                self.mark(part, use)
        elif term.form == "*" and term.parts[0].is_number:
            self.mark(term.parts[1], use)
        return term

    def is_random(self, term: Plain) -> bool:
        names = [*term.names]
        for entry in filter(None, map(self.named, names)):
            if entry.random:
                return True
            names += entry.needs.difference(names)
        return False

    @property
    def only_size(self) -> Shape:
        """The size of every declared array, if they all have the same."""
        sizes = {size for each in (*self.entries, *self.bound) for size in each.shape} - {"?"}
        return tuple(sizes) if len(sizes) == 1 else ()
