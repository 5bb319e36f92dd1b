"""The files of a paper. Only those within its folder are ever read."""

import os
from pathlib import Path

from lzproofs.errors import InputError
from lzproofs.files.documents import ENCODING, reading
from lzproofs.verify.papers.lexing import Location, Token, tokenized

MAX_BYTES = 2**22  # of all that is read for one paper
MAX_FILES = 2000
MAX_DEPTH = 20  # of files within files


class Sources:
    def __init__(self, paper: Path) -> None:
        self.folder = paper.parent
        self.open: list[str] = []  # each is an input of the one before
        self.read: list[str] = []
        self.size = 0

    def shown(self, place: Location) -> str:
        """`file:line`, from the working folder."""
        return f"{self.folder / place.file}:{place.line}"

    def holds(self, name: str) -> bool:
        """Whether the name stays within the paper's folder, even through links."""
        whole = Path(os.path.realpath(self.folder / name))
        return whole.is_relative_to(os.path.realpath(self.folder))

    def find(self, *names: str) -> str | None:
        """The first of these that is a file of the paper."""
        found = (x for x in names if self.holds(x) and os.path.isfile(self.folder / x))
        return next((Path(os.path.normpath(each)).as_posix() for each in found), None)

    def enter(self, name: str) -> list[Token]:
        """The file's tokens. It stays open until the last of them is reached."""
        path = self.folder / name
        if name in self.open:
            raise InputError(f"{path} inputs itself, by way of {' → '.join([*self.open, name])}")
        if len(self.open) >= MAX_DEPTH or len(self.read) >= MAX_FILES:
            raise InputError(f"{path}: a paper may input {MAX_FILES:,} files, {MAX_DEPTH} deep")
        with reading(path):
            self.size += path.stat().st_size
            if self.size > MAX_BYTES:
                raise InputError(f"a paper's source may have at most {MAX_BYTES >> 20} MB")
            # LaTeX's syntax is ASCII, so Latin-1 can spoil only an accent in the prose.
            text = path.read_text(encoding=ENCODING, errors="replace")
            if "\0" in text:
                raise UnicodeError
        self.open.append(name)
        self.read.append(name)
        return [*tokenized(text, name), Token("", Location(name, text.count("\n")), "end of file")]

    @property
    def in_package(self) -> bool:
        return any(name.endswith((".sty", ".cls")) for name in self.open)
