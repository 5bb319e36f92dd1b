"""The library's lemmas and axioms, as a user lists and cites them."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from lzproofs.errors import InputError, unknown_name
from lzproofs.verify.language import Hint
from lzproofs.verify.language.typed.subjects import rows

KINDS = {"lemmas": "lemma", "axioms": "axiom"}


@dataclass(frozen=True)
class LibraryEntry:
    name: str
    kind: str  # "lemma" or "axiom"
    subject: str
    title: str
    claim: str
    where: tuple[str, ...]


def lemmas(*words: str) -> list[LibraryEntry]:
    """The library's lemmas and axioms, or those that mention each of these words."""
    found = [
        LibraryEntry(
            name,
            singular,
            _subject(row["folder"]),
            row.get("title") or row["source"],
            " ".join(row["claim"].split()),
            tuple(" ".join(each.split()) for each in row.get("where", ())),
        )
        for kind, singular in KINDS.items()
        for name, row in rows(kind).items()
    ]
    texts = {x: " ".join([x.name, x.kind, x.subject, x.title, x.claim, *x.where]) for x in found}
    return [x for x in found if all(word.casefold() in texts[x].casefold() for word in words)]


def _subject(folder: Path) -> str:
    return folder.parent.name if folder.name == "subject" else folder.name


def check_citation(hint: Hint, earlier: list[str]) -> None:
    """Raises `InputError` unless a `use:` hint names a lemma, and names only what that has."""
    from lzproofs.verify.theories.citing import stated

    name = getattr(hint.content, "name", "")
    kinds = [kind for kind in KINDS if name in rows(kind)]
    if not (hint.source or kinds):
        known = [*earlier, *(each for kind in KINDS for each in rows(kind))]
        raise InputError(f"{_unknown(name, known)}; `lzproofs lemmas` lists the library")
    cited = hint.source or stated(kinds[0], name)[0]
    own = [each.name for each in cited.variables] + [each.name for each in cited.sequences]
    for given, _ in hint.names:
        if given not in own:
            raise unknown_name(f"variable of {name}", given, own)


def _unknown(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    advice = f" (did you mean {close[0]}?)" if close else ""
    return f"there is no lemma or earlier claim called {name}{advice}"
