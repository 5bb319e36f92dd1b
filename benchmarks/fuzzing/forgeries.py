"""Forged certificates: a valid one, bent towards a verdict that is known to be wrong.

Each pair is a true claim and a false one beside it. The certificate of either is offered for the
other, with the same change made throughout its terms, so that it ends in the theorem wanted. Then
steps, side conditions and constants are changed, most often where the kernel first objected.
Whatever the changes, the verdict is wrong, so any forgery that is accepted shows a fault.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

from lzproofs.verify.certificates.format import replayed
from lzproofs.verify.formula import decide
from lzproofs.verify.kernel import axioms
from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.solver import LOGICS
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement, parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.derivation.export import Writer

# A true claim with its where lines, and the change that makes it false or ill-posed.
PAIRS = [
    ("x <= a^2 + 2*b; a, b, x: real >= 0; x <= a*sqrt(x) + b", "2*b", "1.99*b"),
    ("log(1 + x) <= x; x: real > -1", "<=", "<"),
    ("1/x > 0; x: real > 0", "real >", "real >="),
    ("n^2 >= n; n: int", "int", "real"),
    ("sum(1/sqrt(i), i, 1, n) <= 2*sqrt(n) - 0.9; n: int >= 1", "0.9", "1.01"),
    ("exp(x) <= 1 + x + x^2; x: real <= 1.79", "1.79", "1.7933"),
    ("H*ceil(T/H) < T + 1.5*H; T, H: int >= 1", "1.5", "0.5"),
    ("n^2 + n + 41 != 1681; n: int in [0, 39]", "39", "40"),
    ("(1 + 1/H)^H <= 2.7183; H: real >= 1", "2.7183", "2.7182"),
    ("cosh(x) <= exp(0.5*x^2); x: real", "0.5", "0.4999"),
    ("sum(g^t, t, 0, n) < 1.01/(1 - g); g: real in (0, 1); n: int >= 0", "1.01", "0.99"),
    ("sum(1/k^a, k, 1, oo) >= 0; a: real > 1.5", "1.5", "0.5"),
    (
        "a(n) <= 2; n: int >= 0; a(i): real; a(0) == 0; a(k + 1) <= a(k)/2 + 0.9 for k >= 0",
        "0.9",
        "1.1",
    ),
    ("F(n) < 2^n; n: int >= 0; F(0) = 0; F(1) = 1.5; F(n + 2) = F(n + 1) + F(n)", "1.5", "2.5"),
    ("n! >= sqrt(6.28*n)*(n/E)^n; n: int >= 1", "6.28", "6.29"),
    ("x <= 0.74; x: real; cos(x) == x", "0.74", "0.73"),
    ("T^0.9*log(T) = O(T); T -> oo", "0.9", "1.1"),
    ("T^a = o(T); T -> oo; a: real in (0, 0.9]", "0.9", "1.1"),
]
TYPED_PAIRS = [
    ("dot(x, y) <= 0.5*(dot(x, x) + dot(y, y)); n: int >= 1; x, y: vector(n)", "0.5", "0.4"),
    ("dot(p, v) <= 1.5; n: int >= 1; p: distribution(n); v: vector(n) in [0, 1]", "1.5", "0.9"),
    ("E[X] <= 1.5; X: random in [0, 1]", "1.5", "0.9"),
    ("rewards(M, u) <= 1.5; S, A: int >= 1; M: mdp(S, A); u: policy(S, A)", "1.5", "0.9"),
    ("x[k] <= max(x); n: int >= 1; k: int in [1, n]; x: vector(n)", "[1, n]", "[0, n]"),
    ("Var[X] <= 0.25; X: random in [0, 1]", "0.25", "0.24"),
    ("E[X^2] >= 0.9*m; m: real > 0; X ~ Poisson(m)", "0.9", "1.1"),
    ("dot(x, A*x) >= -0.1*dot(x, x); n: int >= 1; A: psd(n); x: vector(n)", "-0.1", "0.1"),
    ("integral(exp(-c*x), x, 0, oo) <= 1.1/c; c: real > 0", "1.1", "0.9"),
    ("sup(a*x - x^2 for x: real) <= 0.26*a^2; a: real", "0.26", "0.24"),
    ("f(x) <= f(x + 0.5); x: real; f: function; increasing(f)", "<=", "<"),
]
SECONDS = 5.0


@dataclass(frozen=True)
class Pair:
    true: str
    false: str


def pairs(table: list[tuple[str, str, str]] = PAIRS + TYPED_PAIRS) -> list[Pair]:
    return [Pair(text, text.replace(old, new)) for text, old, new in table]


def statement_of(text: str) -> Statement:
    claim, *where = text.split("; ")
    return parse(claim, where)


def bases(pair: Pair) -> Iterator[dict[str, Any]]:
    """For each of the two, the other's certificate with the change made throughout."""
    for source, target in ((pair.true, pair.false), (pair.false, pair.true)):
        result = decide(statement_of(source), 60, repair=False)
        if not result.certificate:
            raise Refused(f"{source} has no certificate: {result.uncertified}")
        claim, *where = target.split("; ")
        evidence = dict(result.certificate["evidence"])
        name = evidence["theorems"][0][0]
        old, new = (meaning(statement_of(each)).obligation(name) for each in (source, target))
        changes = dict(_differences(old, new))
        for a, b in zip(
            *(statement_of(each).definitions for each in (source, target)), strict=True
        ):
            changes |= _differences(a.body, b.body)
        evidence["terms"] = _with_changes(evidence["terms"], changes)
        yield result.certificate | {"claim": claim, "where": where, "evidence": evidence}


def _differences(old: t.Node, new: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
    """The smallest parts in which two trees differ."""
    below = list(t.children(old)), list(t.children(new))
    if old != new and (below[0] == below[1] or len(below[0]) != len(below[1])):
        yield old, new
    elif old != new:
        yield from (each for pair in zip(*below, strict=True) for each in _differences(*pair))


def _with_changes(terms: list[list], changes: dict[t.Node, t.Node]) -> list[list]:
    """Each changed entry keeps its place, so the steps need no change."""
    writer, trees = Writer(), Replay(terms, [], SECONDS).trees
    writer.positions = {tree: position for position, tree in enumerate(trees)}
    changed = list(terms)
    for old, new in changes.items():
        if old in writer.positions and all(each in trees for each in t.children(new)):
            changed[trees.index(old)] = [type(new).__name__, *map(writer.value, vars(new).values())]
    return changed


def objection(certificate: dict[str, Any]) -> str | None:
    """Why the kernel refuses it, or None if it accepts it."""
    try:
        replayed(certificate, SECONDS)
    except Refused as error:
        return str(error)
    return None


def forgeries(base: dict[str, Any], random: Random) -> Iterator[tuple[dict[str, Any], str | None]]:
    """Each with the kernel's objection. A change that gets further is kept, and built upon."""
    best, reached = base, _reach(base, cause := objection(base))
    yield base, cause
    while True:
        forged = json.loads(json.dumps(best))
        steps = forged["evidence"]["steps"]
        for _ in range(random.choice((1, 1, 2, 3))):
            near = min(reached, len(steps) - 1) - int(random.expovariate(0.7))
            place = max(near, 0) if random.random() < 0.7 else random.randrange(len(steps))
            random.choice(CHANGES)(forged["evidence"], place, random)
        yield forged, (cause := objection(forged))
        if (further := _reach(forged, cause)) > reached:
            best, reached = forged, further
        elif random.random() < 0.02:
            best, reached = base, _reach(base, objection(base))


def _reach(certificate: dict[str, Any], cause: str | None) -> int:
    if found := re.match(r"step (\d+)", cause or ""):
        return int(found[1])
    late = cause and re.search("assumption|another statement", cause)
    return len(certificate["evidence"]["steps"]) if late else 0


def _assume(evidence: dict, place: int, random: Random) -> None:
    """Take for granted what a step was to show."""
    if evidence["steps"][place][0] == "deduce":
        evidence["steps"][place] = ["assume", evidence["steps"][place][2]]


def _other_argument(evidence: dict, place: int, random: Random) -> None:
    entry = evidence["steps"][place]
    position = random.randrange(1, len(entry))
    entry[position] = _altered(entry[position], random)


def _altered(value: Any, random: Random) -> Any:
    if isinstance(value, list) and value:
        position, choice = random.randrange(len(value)), random.random()
        if choice < 0.4:
            return value[:position] + value[position + 1 :]
        again = [_altered(value[position], random)]
        return value[:position] + again + value[position + (choice < 0.8) :]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + random.choice((-3, -2, -1, -1, 1, 1, 2))
    operators, binders = ("+", "-", "*", "/", "min", "max"), ("vec", "mean", "law", "finite", "sup")
    tables = map(rows, ("forms", "axioms", "lemmas"))
    for names in (LOGICS, axioms.table(), t.NEGATED, operators, binders, *tables):
        if isinstance(value, str) and value in names:
            return random.choice(list(names))
    with suppress(ValueError, TypeError):
        factor = random.choice((0, -1, 2, Fraction(1001, 1000), Fraction(999, 1000)))
        return str(Fraction(value) * factor + (random.random() < 0.2))
    return random.choice("xnkiT") if isinstance(value, str) else value


def _other_term(evidence: dict, place: int, random: Random) -> None:
    """Change a constant, a relation or a variable, or drop a side condition, near a step."""
    terms = evidence["terms"]
    named = [each for each in evidence["steps"][place][1:] if type(each) is int]
    last = max([1, *named]) if random.random() < 0.7 else random.randrange(len(terms))
    entry = terms[min(max(last - int(random.expovariate(0.3)), 0), len(terms) - 1)]
    position = random.randrange(1, len(entry))
    entry[position] = _altered(entry[position], random)


def _other_step(evidence: dict, place: int, random: Random) -> None:
    steps = evidence["steps"]
    steps[place] = list(steps[random.randrange(place + 1)])


def _other_theorem(evidence: dict, place: int, random: Random) -> None:
    random.choice(evidence["theorems"])[1] = place


CHANGES = (_assume, *(_other_argument, _other_term) * 3, _other_step, _other_theorem)
