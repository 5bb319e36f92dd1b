"""The steps on sums, vectors, maxima and forms: their conclusions, tested in a model."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random

from fuzzing.trials.model import JUNK, NODES, Model
from fuzzing.typed.arithmetic import ONE, Unclear
from fuzzing.typed.claims import Case
from fuzzing.typed.points import Periodic, sample
from fuzzing.typed.syntax import read_where
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import parse, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.theories.expansion import expand
from lzproofs.verify.theories.ranges import exists_if, extensional, maximum
from lzproofs.verify.theories.unfolding import row_of, unfold, unguard, unguarded

POINTS = 4
NAMES = "ijlnkmhT"  # They are shuffled, since the normal form has its own names for indices.


def faults(case: Case, random: Random, counts: Counter[str]) -> Iterator[str]:
    where, claim = read_where(list(case.where)), parse(case.claim, list(case.where)).claim
    names = dict(zip(NAMES, random.sample(NAMES, len(NAMES)), strict=True))
    if random.random() < 0.4:
        names |= {random.choice(NAMES[:3]): names[random.choice(NAMES)] for _ in range(2)}
    claim = _confused(claim, names)
    theorems = []
    for attempt in _attempts(claim, random):
        with suppress(Refused):
            theorems.append(attempt())
    for _ in range(POINTS):
        try:
            point = sample(where, random)
        except Unclear:
            continue
        functions = {name: x for name, x in point.items() if isinstance(x, Periodic)}
        point = {names.get(name, name): x for name, x in point.items()}
        model = Model(functions, partial=random.random() < 0.3)
        for theorem in theorems:
            scope = _scope(theorem.conclusion, model, point, random)
            with suppress(Unclear, OverflowError):
                model.work = 0
                premise = getattr(theorem.conclusion, "premise", t.TRUE)
                counts[f"steps: {theorem.step}, premises met"] += model.of(premise, scope)
                if not model.of(theorem.conclusion, scope):
                    text = to_text(theorem.conclusion)
                    yield f"{theorem.step} gave {text}, which is false at {scope} and {point}"


def _attempts(claim: t.Formula, random: Random) -> Iterator[Callable[[], Theorem]]:
    plain = unguarded(claim)
    parts = list(dict.fromkeys(t.walk(plain)))
    applied = [x for x in parts if isinstance(x, t.Apply) and row_of(x)]
    parts += [x for each in applied for x in t.walk(_value(each)) if isinstance(x, t.Binder)]
    ranging = [x for x in parts if isinstance(x, t.Big | t.Binder)]
    opened = tuple(sorted({x.name for x in applied if random.random() < 0.3}))
    terms = [x for x in parts if isinstance(x, t.Expr) and x != t.INFINITY]
    probed = plain.parts[0].right if "low" in t.free_variables(plain) else plain
    yield lambda: expand(probed, opened)
    yield lambda: unguard(claim)
    yield lambda: exists_if(random.choice((claim, probed)))
    if applied:
        yield lambda: unfold(random.choice(applied))
    if ranging:
        node = random.choice(ranging)
        other = random.choice((node.body + 0 * random.choice(terms), t.op("abs", node.body)))
        yield lambda: expand(node, ())
        yield lambda: extensional(node, other)
    if maxima := [x for x in ranging if x.kind in ("max", "choice")]:
        yield lambda: maximum(random.choice(maxima))


def _value(term: t.Apply) -> t.Node:
    row, arguments = row_of(term)
    return t.substitute(row.value or term, arguments)


def _confused(node: t.N, names: dict[str, str]) -> t.N:
    """With names changed blindly, so that indices are shadowed and captured."""
    node = t.rebuild(node, lambda part: _confused(part, names))
    for field in ("name",) * isinstance(node, t.Var) + ("index",) * hasattr(node, "index"):
        old = getattr(node, field)
        node = type(node)(*(vars(node) | {field: names.get(old, old)}).values())
    return node


def _scope(formula: t.Formula, model: Model, point: dict, random: Random) -> dict:
    """A theorem holds for all values of its variables, so some are not of their types."""
    scope = {}
    for name in sorted(t.free_variables(formula)):
        others = NODES if name == "ω" else [ONE] * 4 + JUNK
        usual = name in point and random.random() < 0.95
        scope[name] = model.code(point[name]) if usual else random.choice(others)
    return scope
