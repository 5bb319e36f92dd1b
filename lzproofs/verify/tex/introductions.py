"""Which names the `where` lines in LaTeX declare or define, in order of precedence."""

from dataclasses import replace

from lzproofs.verify.language.declarations import BUILT_IN
from lzproofs.verify.language.typed import forms
from lzproofs.verify.tex import bindings, commands, plain, relating
from lzproofs.verify.tex.assumptions import Assumption
from lzproofs.verify.tex.heads import Head, head
from lzproofs.verify.tex.names import Entry, Spelling
from lzproofs.verify.tex.pieces import mentions, relations, spelled, split
from lzproofs.verify.tex.vocabulary import DIVERGENCES, MOMENTS

OFTEN_RANDOM = ("X", "Y", "Z", "W", "U", "xi")


def _by_type(line: Assumption, _: list[Assumption]) -> None:
    """`\\gamma: real`."""
    if line.typed:
        names, listed = line.heads(line.pieces), split(line.pieces, ",")
        if len(names) < len(listed) and "..." not in spelled(line.pieces):
            raise line.reader.error("expected the names to declare")
        line.declare(names, line.typed)


def _of_set(line: Assumption, _: list[Assumption]) -> None:
    """`\\mathcal{A} = [K]`, for a set that is written out. A list such as [1, 2] is a vector."""
    if line.sign not in ("==", ":=") or [*map(len, line.sides)] != [1, 1]:
        return
    name, (group,) = line.sides[0][0], line.sides[1]
    counted = group.text == "[]" and len(group.items) == 1
    interval = name.font == "cal" and len(split(group.items, ",")) == 2
    if name.is_name and (
        counted or interval or (group.text == "⦃⦄" and "," in spelled(group.items))
    ):
        line.scope.sets[Spelling.of(name)], line.names_set = (line.reader.line, (group,)), True


def _by_set(line: Assumption, _: list[Assumption]) -> None:
    """`x \\in \\mathbb{R}^d`."""
    if line.sign == "in" and (names := line.new(line.sides[0])):
        with line.scope.guessing() as free:
            domain = relating.right_set(line.reader, line.pieces)
        line.sizes = [x.name for x in free.values() if "bound" in x.uses and not x.arity]
        line.unsettled += line.declare(names, domain.written) * (not domain.sizes)
        line.generic = True


def _by_role(line: Assumption, _: list[Assumption]) -> None:
    """The subject of a law or a limit, and a size."""
    if line.is_about_laws:
        sides = line.sides[: 1 + (line.sign == "⊥")]
        line.declare([name for side in sides for name in line.new(side)], "random")
    if line.sign in relating.ARROWS:
        line.scope.has_limit = True
        for name in line.new(line.sides[0]):
            line.scope.declare(Entry(name.spelling.name))
    for size in (each for each in line.sizes if not line.scope.find(Spelling(each))):
        line.declared.insert(0, line.scope.declare(plain.typed(size, 0, "int")))


def _defining(line: Assumption) -> Head | None:
    """What an equation may define. `E(X) = 0` is a hypothesis."""
    if line.sign not in ("==", ":=") or len(line.sides) != 2 or line.declared or line.names_set:
        return None
    named = head(line.reader, line.sides[0], line.sides[1] + line.tail)
    if not named or line.sign == ":=":
        return named
    if line.reader.source(line.pieces[len(line.sides[0])]) == "==":
        return None
    word = named.spelling.name.replace("_", "")
    usual = word in (*MOMENTS, *DIVERGENCES, *commands.SPECTRAL, "H") and not named.counted
    used = any(mentions(line.sides[1], x[0].text) for x in named.patterns)
    given = named.patterns and all(line.scope.find(Spelling.of(x[0])) for x in named.patterns)
    return (
        None if given and ((usual and not used) or named.spelling.name in forms.heads()) else named
    )


def _by_equation(line: Assumption, others: list[Assumption]) -> None:
    """`\\alpha_t = 1/t`. Beside `\\alpha_t^i`, the two get different plain names."""
    if not (named := _defining(line)):
        return
    scope, known = line.scope, line.scope.find(named.spelling)
    siblings = [x for other in others if (x := _defining(other)) and x.spelling == named.spelling]
    arities = {len(x.patterns) for x in siblings if not x.numbered} | {x.arity for x in known}
    array = any(x.shape for x in known if x.kind != "defined")
    if named.squared and len(named.patterns) + 1 in arities:
        return
    if named.numbered and len(named.patterns) not in arities and not array:
        known = scope.find((named := named.as_name()).spelling)
    same = [x for x in known if x.arity == len(named.patterns)]
    applied = named.patterns and not named.counted
    if any(x.kind != "defined" and (x in same or x.arity or x.shape or applied) for x in known):
        return
    line.defined = same[0] if same else _new_definition(line, named), named


def _new_definition(line: Assumption, named: Head) -> Entry:
    scope, name, arity = line.scope, named.spelling.name, len(named.patterns)
    if scope.named(name) or name in BUILT_IN:
        name = scope.fresh(letters=[f"{name}{arity}", f"{name}_def"])
    entry = scope.declare(Entry(name, "defined", arity), named.spelling.name)
    recursive = named.counted == arity == 1 and mentions(line.sides[1], named.spelling.stem)
    for start in "01" * recursive:  # A declared x_0 is where the recursion starts.
        for first in scope.find(replace(named.spelling, labels=(*named.spelling.labels, start))):
            scope.added.append(f"{name}({start}) := {first.name}")
            entry.shape = first.shape
    return entry


def _by_bound(line: Assumption, _: list[Assumption]) -> None:
    """`a, b > 0` and `0 < \\gamma < 1`."""
    signs = {each.text for each in relations(line.pieces)}
    if not line.sign or not signs <= {*relating.ORDERINGS}:
        return
    if "..." in map(spelled, line.sides):  # a_1 ≤ ... ≤ a_n
        terms = [x for side in line.sides for x in line.new(side) if x.patterns]
        line.unsettled += line.declare(terms[:1], "real")
        return
    for side in line.sides:
        macros = {x.text for x in side if x.kind == "word" and not x.font}
        names = [x for x in line.new(side) if x.spelling.name not in ("e", "pi", *macros)]
        line.unsettled += line.declare(names, "real")
        line.generic |= any(each.patterns for each in names)


STAGES = (_by_type, _of_set, _by_set, _by_role, _by_equation, _by_bound)


def settle(line: Assumption) -> None:
    """A name that only a set or a bound declares may be whole or random, by its uses."""
    for entry in line.unsettled:
        letter = entry.name.split("_")[0].rstrip("'")
        inside = "random" in entry.uses and not entry.uses & {"index", "bound"}
        only_inside = inside and "fixed" not in entry.uses
        if (inside and letter in OFTEN_RANDOM) or (only_inside and letter.isupper()):
            entry.kind, entry.random = "random int" if entry.kind == "int" else "random", True
        elif only_inside and entry.arity:
            advice = f"declare '{entry.name}(i): random' or '{entry.name}(i): real'"
            raise line.reader.ambiguous(line.pieces[0], "random", "fixed", advice)
        elif line.sign != "in" and not entry.arity:
            with line.scope.guessing():
                conditions = relating.links(line.reader, line.pieces)
            entry.kind = bindings.number_type(line.reader, entry, conditions, line.pieces)
        entry.type = entry.kind
