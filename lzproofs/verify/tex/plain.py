"""What the `where` lines that are in the plain language declare and define."""

import re
from collections.abc import Iterable
from contextlib import suppress

from lzproofs.errors import InputError
from lzproofs.verify.language import parse
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.typed import forms
from lzproofs.verify.tex.names import UNKNOWN, Entry, Glossary, key
from lzproofs.verify.tex.output import Shape

NAME = r"[^\W\d][\w'′\u0300-\u036f]*"
HEAD = re.compile(rf"({NAME})\s*(?:[(\[]([^()\[\]]*)[)\]])?")
SQUARE = ("symmetric", "psd", "pd", "stochastic")
ARRAYS = ("vector", "distribution", "matrix", "policy", *SQUARE)
TYPE = re.compile(
    r"\s*(?:(?:positive|nonnegative|negative|nonzero) )?"
    r"(?P<word>reals?|int(?:egers?)?|random(?: int\b)?|filtration|function"
    rf"|(?:{'|'.join(ARRAYS)}|mdp|stopping)(?=\())(?:\((?P<sizes>(?:[^()]|\([^()]*\))*)\))?(?![a-z])",
    re.IGNORECASE,
)
DECLARATION = re.compile(
    rf"(?P<heads>[^:<>=]+?)(?::| in |∈)(?P<type>{TYPE.pattern})(?P<rest>.*)", re.S | re.I
)
DEFINITION = re.compile(rf"\s*{HEAD.pattern}\s*(?::=|==?|≔|≜)(?P<body>.*)", re.DOTALL)
HINT = re.compile(r"\s*(invariant|induction|lemma|substitute|split|use)\s*:(?!=)")


def typed(name: str, arity: int, written: str) -> Entry:
    found = TYPE.match(written)
    word = (
        re.sub("^integers?$", "int", found["word"].lower()).replace("reals", "real")
        if found
        else ""
    )
    sizes = tuple(
        re.sub(r"\s*([-+])\s*", r" \1 ", x.strip())
        for x in ((found and found["sizes"]) or "").split(",")
    )
    shape = sizes * (1 + (word in SQUARE)) if word in (*ARRAYS, "mdp") else ()
    arity = arity or int(word in ("function", "filtration"))
    random = word.startswith(("random", "stopping"))
    written = f"{word}({', '.join(sizes)})" if shape else word
    return Entry(name, word, arity, shape, written, random=random)


def _heads(text: str) -> list[tuple[str, int]]:
    return [(name, len(own.split(",")) if own else 0) for name, own in HEAD.findall(text)]


def declare(scope: Glossary, line: str) -> bool:
    """Learn the names of a declaration, a law or a limit, and say whether the line is one."""
    if found := DECLARATION.fullmatch(line):
        for name, arity in _heads(found["heads"]):
            entry = typed(name, arity, found["type"])
            entry.bounds = found["rest"].strip()
            scope.declared[key(name)] = [
                x for x in scope.declared.get(key(name), ()) if x.name != name
            ]
            scope.declare(entry)
        return True
    if found := re.match(r"([^<>=]*?)\s*([~∼]|->|→)", line):
        limit = found[2] in ("->", "→")
        scope.has_limit |= limit
        for name, arity in _heads(found[1]):
            if not scope.named(name):
                scope.declare(Entry(name) if limit else typed(name, arity, "random"))
    return bool(found)


def define(scope: Glossary, line: str, taken: Iterable[str]) -> None:
    """Learn the name that an equation defines, unless it has a meaning already."""
    found = DEFINITION.fullmatch(line)
    built_in = found and (found[1] in taken or (found[2] and found[1] in forms.heads()))
    if found and not scope.named(found[1]) and (not built_in or ":=" in line):
        name, arity = _heads(line)[0]
        scope.declare(Entry(name, "defined", arity, UNKNOWN, is_plain=True))
    if found and (entry := scope.named(found[1])) and entry.kind == "defined":
        entry.needs |= {*re.findall(NAME, found["body"])}


def is_complete(lines: list[str]) -> bool:
    """Whether the plain parser reads these lines on their own."""
    with suppress(InputError):
        return bool(parse("0 == 0", lines))
    return False


def shape_of(entry: Entry, lines: list[str]) -> Shape:
    """The shape of a plain definition, which only the typed language can tell."""
    from lzproofs.verify.language.typed.builder import builder_for

    with suppress(InputError):
        if make := builder_for(lines):
            (builder := make("0 == 0", lines)).statement("0 == 0")
            shapes = entry.given or ((),) * entry.arity
            arguments = ", ".join(f"ones({', '.join(each)})" if each else "1" for each in shapes)
            text = f"{entry.name}({arguments})" if arguments else entry.name
            call = builder.grammar(text, builder.scope).expression()
            return tuple(map(to_text, builder.lowered(call)[1]))
    return ()
