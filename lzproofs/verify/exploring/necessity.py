"""Which hypotheses a proved claim needs. Each is dropped in turn, and the claim decided again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from lzproofs.errors import InputError
from lzproofs.verify.exploring.claim_text import ClaimText, Declaration
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pipeline import USABLE
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed.showing import is_declaration, typed_text
from lzproofs.verify.result import Result, Verdict
from lzproofs.verify.tables import assignments

SQUARE = ("symmetric", "psd", "pd", "stochastic")
FINDINGS = {
    Verdict.PROVED: "can go",
    Verdict.REFUTED: "needed",
    Verdict.ILL_POSED: "needed for it to be defined",
}
QUICK_SECONDS = 0.5


@dataclass(frozen=True)
class _Apart:
    """A claim with each hypothesis on a line of its own."""

    claim: str
    frame: tuple[str, ...]  # the declarations, definitions, limit and hints
    hypotheses: tuple[str, ...]

    def without(self, *dropped: str) -> ClaimText:
        kept = (each for each in self.hypotheses if each not in dropped)
        return ClaimText(self.claim, (*self.frame, *kept))


def needed_hypotheses(text: ClaimText, seconds: float, report: Report) -> Result:
    clock = Clock(seconds * USABLE)
    if (whole := text.decided(clock.part(0.5))).verdict != Verdict.PROVED:
        return replace(whole, answers=(("hypotheses", "not examined, as the claim is not proved"),))
    apart, found = _apart(text), dict[str, Result]()
    for quick in (True, False):
        waiting = [
            x for x in apart.hypotheses if x not in found or found[x].verdict not in FINDINGS
        ]
        for done, each in enumerate(waiting):
            share = clock.left / (len(waiting) - done + 1)
            budget = Clock(min(share, QUICK_SECONDS + whole.seconds) if quick else share)
            try:
                found[each] = apart.without(each).decided(budget)
            except InputError as error:
                found[each] = Result(Verdict.UNKNOWN, str(error))
            report(_written_up(whole, found, []))
    spare = [each for each, result in found.items() if result.verdict == Verdict.PROVED]
    together = spare[:1]
    for done, each in enumerate(spare[1:], start=1):
        with suppress(InputError):
            result = apart.without(*together, each).decided(Clock(clock.left / (len(spare) - done)))
            if result.verdict == Verdict.PROVED:
                together.append(each)
                found[" and ".join(together)] = result
    return _written_up(whole, found, together)


def _written_up(whole: Result, found: dict[str, Result], together: list[str]) -> Result:
    joint = {" and ".join(together[:k]) for k in range(2, len(together) + 1)}
    table = tuple(
        {
            "hypothesis": each,
            "finding": FINDINGS.get(result.verdict, "not decided"),
            "without it": assignments(result.counterexample or {}) or result.verdict.value,
        }
        for each, result in found.items()
        if each not in joint
    )
    rows = [
        {"hypothesis": x, "verdict": y.verdict.value, "counterexample": y.counterexample}
        for x, y in found.items()
        if x not in joint
    ]
    settled = all(each.verdict.fails for each in found.values())
    none = "it has no hypotheses" if not table else "none" if settled else "none was shown to"
    return replace(
        whole,
        table=table,
        answers=(("can go together" if together[1:] else "can go", "; ".join(together) or none),),
        details={"hypotheses": rows, "can_go_together": together},
        related=tuple(replace(y, label=f"without {x}") for x, y in found.items() if y.certificate),
    )


def _apart(text: ClaimText) -> _Apart:
    bare, hypotheses, others = list[str](), list[str](), list[str]()
    for line in text.lines:
        if found := text.declaration(line):
            declared, said = _declared(found)
            bare.append(declared)
            hypotheses += said
        else:
            others.append(line)
    frame = [*bare, *others]
    for line in others:
        rest = [each for each in frame if each != line]
        if parts := _hypotheses_of(line, rest):
            frame, hypotheses = rest, hypotheses + parts
    return _Apart(text.claim, tuple(frame), tuple(dict.fromkeys(hypotheses)))


def _declared(found: Declaration) -> tuple[str, list[str]]:
    """The plainest type, and what else the line says."""
    word, _, sizes = found.kind.partition("(")
    plain = {"distribution": f"vector({sizes}"} | dict.fromkeys(
        SQUARE, f"matrix({sizes[:-1]}, {sizes}"
    )
    said = []
    for head in found.heads:
        indices = head.partition("(")[2].rstrip(")")
        every = f" for {indices}" * bool(indices)
        facts = [f"{word}({head})"] * (word in plain) + [*_bounds(head, found.bounds)]
        said += [each + every for each in facts]
    return str(replace(found, kind=plain.get(word, found.kind), bounds="")), said


def _bounds(head: str, bounds: str) -> Iterator[str]:
    if not bounds.startswith(("in", "∈")):
        yield from [f"{head} {bounds}"] * bool(bounds)
        return
    interval = bounds.removeprefix("in").removeprefix("∈").strip()
    depths = [interval.count("(", 1, k) - interval.count(")", 1, k) for k in range(len(interval))]
    comma = next(k for k, each in enumerate(interval) if each == "," and not depths[k])
    low, high = interval[1:comma].strip(), interval[comma + 1 : -1].strip()
    for end, relation in (
        (low, ">=" if interval[0] == "[" else ">"),
        (high, "<=" if interval[-1] == "]" else "<"),
    ):
        if end.lstrip("+-−") not in ("oo", "inf", "∞"):
            yield f"{head} {relation} {end}"


def _hypotheses_of(line: str, rest: list[str]) -> list[str]:
    """The parts of a line that is a hypothesis. A chain or an `and` has several."""

    def written(lines: list[str]) -> tuple[t.Formula, ...]:
        return ClaimText("0 == 0", tuple(lines)).statement.written_hypotheses

    try:
        before = written(rest)
        said = t.conjuncts(t.And(tuple(x for x in written([*rest, line]) if x not in before)))
    except InputError:  # The other lines need it, so it declares or defines something.
        return []
    if not said or "~" in line or any(map(is_declaration, said)):
        return []
    return [line] if len(said) == 1 else list(map(typed_text, said))
