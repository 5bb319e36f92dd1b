"""An assumption in the plain language: a definition, a law, a limit or a fact."""

from contextlib import suppress

from lzproofs.errors import InputError
from lzproofs.verify.tex import bindings, expectations, relating, sentences, sets
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.assumptions import INDEPENDENCE, Assumption
from lzproofs.verify.tex.heads import Head
from lzproofs.verify.tex.marks import is_latex
from lzproofs.verify.tex.names import Entry
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import spelled, split, trimmed
from lzproofs.verify.tex.vocabulary import LAWS


def survey(line: Assumption) -> None:
    """A trial reading, which finds a definition's shape and notes how each name is used."""
    with suppress(InputError):
        line.definition = _definition(line, *line.defined) if line.defined else ""
    with suppress(InputError), line.scope.guessing():
        if line.defined:
            _definition(line, *line.defined)
        elif not line.declared:
            sentences.formula(line.reader, line.pieces + line.tail)


def plain_lines(line: Assumption, first_index: int) -> list[str]:
    line.scope.fonts = {}
    if line.defined:
        return [_definition(line, *line.defined)]
    if line.typed or line.names_set:
        return line.declarations
    if line.sign in relating.ARROWS:
        name, target = relating.approach(line.reader, line.pieces)
        return [f"{line.reader.term(name)} -> {target}"]
    if line.is_about_laws:
        return line.declarations + _laws(line)
    fact = _closed(line, first_index)
    empty = relating.TRUE in (fact, *fact.parts[:1]) and not line.prefix
    return line.declarations + [line.prefix + line.scope.finished(fact)] * (not empty)


def _closed(line: Assumption, first_index: int) -> Plain:
    """A fact holds at each index that nothing gives a meaning. A recurrence has a start."""
    reader, scope, pieces = line.reader, line.scope, line.pieces + line.tail
    with scope.guessing() as free, suppress(InputError):
        sentences.formula(reader, pieces)
    names = [x.name for x in free.values() if "index" in x.uses and not x.arity]
    if line.generic and not line.tail:
        own = [x for each in line.sides for x in line.heads(each) if "..." not in spelled(each)]
        letters = (bindings.spelling(reader, x) for each in own[:1] for x in each.patterns)
        names += [x.name for x in letters if x]
    entries = [Entry(name, "int", type="int") for name in dict.fromkeys(names)]
    with scope.binding(entries):
        fact = sentences.formula(reader, pieces)
    _check_fixed_index(line, fact)
    ends: list[Plain] = []
    for each in entries:
        users = [x for x in fact.walk() if any(part.text == each.name for part in x.parts)]
        if len(each.sizes) == 1:
            ends += sets.integers(t.ONE, Plain(min(each.sizes))).facts(reader, each.term)
        elif not all(x.name for x in users):
            ahead = all(x.name or x.form in ("+", "^") for x in users)
            ends.append(t.infix(">=", each.term, t.number(first_index if ahead else 1)))
    if not entries:
        return fact
    return bindings.quantified(fact, bindings.header(reader, entries, ends, pieces), names)


def _check_fixed_index(line: Assumption, fact: Plain) -> None:
    """Beside a declared t and a sum of a_s, the line `a_t > 0` may well be meant for every t."""
    for term in () if line.tail or line.generic else fact.walk():
        entry = line.scope.named(term.name)
        fixed = [x for x in "ijkst" if x in term.names & fact.names and line.scope.named(x)]
        if entry and entry.arity and entry.kind != "defined" and "ranged" in entry.uses and fixed:
            readings = f"for the declared {fixed[0]}", f"for every {fixed[0]}"
            advice = f"add \\forall {fixed[0]} with its range, or write the line with no LaTeX"
            raise line.reader.ambiguous(line.pieces[0], *readings, advice)


def _laws(line: Assumption) -> list[str]:
    """A law of `X_1, ..., X_n` is taken to be that of the whole sequence."""
    reader, scope, sides = line.reader, line.scope, line.sides
    subjects = line.heads(sides[0]) + (line.heads(sides[1]) if line.sign == "⊥" else [])
    entries = [x[0] for each in subjects if (x := scope.find(each.spelling))]
    if not entries or len(entries) < len(subjects):
        raise reader.error("declare these first, as in 'X(i): random'", line.pieces[0])
    words = {y for x in line.pieces for y in (x.font, x.text)} & {*INDEPENDENCE, "⊥"}
    word = "iid" if words == {"iid"} and line.sign != "~" else "independent"
    if word == "iid" and not all(each.arity for each in entries):
        raise reader.error("give the law that these share, or make them a sequence", line.pieces[0])
    lines = [f"{word}({', '.join(x.name for x in entries)})"] * bool(words)
    source = next((trimmed(each) for each in sides[1:] if trimmed(each)), ())
    if source and line.sign != "~" and line.sign != "⊥" and source[0].text not in LAWS:
        raise reader.error("put what else is assumed on a line of its own", source[0])
    for each, entry in zip(subjects, entries, strict=True) if source and line.sign != "⊥" else ():
        names = [bindings.spelling(reader, x) for x in each.patterns]
        if len(names) != entry.arity or not (all(names) or "..." in spelled(sides[0])):
            raise reader.error(f"give the law of every term of {entry.name}", line.pieces[0])
        indices = [Entry(x.name if x else scope.fresh(), "int") for x in names]
        with scope.binding(indices):
            law = expectations.law(reader, source)
            ranges = [*(f"{x.name}: int" for x in indices), *line.conditions(indices)]
        member = t.call(entry.name, *(x.term for x in indices)) if indices else entry.name
        lines.append(f"{member} ~ {law}" + f" for {', '.join(ranges)}" * bool(ranges))
    return lines


def _parameters(line: Assumption, named: Head, given: tuple[t.Shape, ...]) -> list[Entry]:
    """One is an array if it is `given` one, or else if it has a declared array's name."""
    found = []
    for at, pattern in enumerate(named.patterns):
        if spelling := bindings.spelling(line.reader, split(pattern, "+")[0]):
            known = [x for x in line.scope.find(spelling) if not x.arity] or [Entry(spelling.name)]
            shape = given[at] if given else known[0].shape
            found.append(Entry(known[0].name, "int" * (at < named.counted), 0, shape))
    return found


def _definition(line: Assumption, entry: Entry, named: Head) -> str:
    """Its right side may be in the plain language."""
    reader, scope, sign = line.reader, line.scope, line.pieces[len(line.sides[0])]
    with scope.binding(parameters := _parameters(line, named, entry.given)):
        places = [reader.term(each) for each in named.patterns]
        left = t.call(entry.name, *places) if places else entry.name
        try:
            value, ranges = reader.term(line.sides[1]), line.conditions(parameters)
        except InputError:
            if is_latex(text := reader.line[sign.stop :]) or named.squared:
                raise
            return f"{left} := {text.strip()}"
    if value.row:
        raise reader.error("define a column, and transpose it where it is used", sign)
    if value == t.ZERO and entry.shape:
        value = t.call("zeros", *map(Plain, entry.shape))
    value = t.fitted(
        t.call("sqrt", value) if named.squared else value, entry.shape or scope.only_size
    )
    entry.shape = value.shape or entry.shape
    entry.needs |= value.names
    condition = f" if {' and '.join(ranges)}" if ranges else ""
    return f"{left} := {scope.finished(value)}{condition}"
