"""What a check finds: a verdict, and the evidence for it.

Everything here is plain data, so a result can be pickled and saved as JSON.
"""

from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from html import escape
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

from lzproofs.verify.tables import Table, assignments, plain, tabulated

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$"}
    | {"|": "$|$"}
)


class Verdict(StrEnum):
    """The verdicts, weakest first."""

    ILL_POSED = "ill-posed"  # undefined somewhere, or nothing meets the hypotheses
    REFUTED = "refuted"  # a counterexample, confirmed in exact or ball arithmetic
    CONTRADICTED = "contradicted"  # rejected statistically, at a stated error rate
    UNKNOWN = "unknown"
    SUPPORTED = "supported"  # search or sampling found nothing against it
    VERIFIED = "verified"  # every case of a stated finite range holds
    PROVED = "proved"  # over the whole domain

    @property
    def strength(self) -> int:
        return list(Verdict).index(self)

    @property
    def holds(self) -> bool:
        return self.strength > Verdict.UNKNOWN.strength

    @property
    def is_certifiable(self) -> bool:
        """Whether, on a formula, it is for the kernel to give."""
        return self in (Verdict.PROVED, Verdict.REFUTED, Verdict.ILL_POSED)

    @property
    def fails(self) -> bool:
        return self.strength < Verdict.UNKNOWN.strength


@dataclass(frozen=True)
class Evidence:
    """How far a claim was tested."""

    range: str = ""
    count: int = 0
    margin: float | None = None  # the least slack seen; finite
    tightest: dict[str, Any] | None = None  # the case with that slack
    error_rate: float | None = None  # the chance of contradicting a true statistical claim

    def __str__(self) -> str:
        facts = [f"{self.count:,} case{'s' * (self.count != 1)}"] if self.count else []
        if self.range:
            facts.append(self.range)
        if self.margin is not None:
            place = f" at {assignments(self.tightest)}" if self.tightest else ""
            facts.append(f"tightest margin {self.margin:.3g}{place}")
        if self.error_rate is not None:
            facts.append(f"error rate {self.error_rate:g}")
        return "; ".join(facts)


@dataclass(frozen=True)
class Step:
    """One line of a proof. It is justified by the deeper steps that follow it."""

    text: str
    latex: str = ""  # the same line as LaTeX in text mode, with its mathematics in $...$
    depth: int = 0


@dataclass(frozen=True)
class Repair:
    """A nearby claim, with a verdict of its own."""

    text: str  # such as "holds with ≥" or "first fails at n = 27"
    verdict: Verdict
    claim: str = ""
    where: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Result:
    verdict: Verdict
    reason: str = ""  # one line for people
    counterexample: dict[str, Any] | None = None  # JSON values; numbers as exact strings
    sides: tuple[str, str] | None = None  # the left and right sides at the counterexample
    evidence: Evidence | None = None
    steps: tuple[Step, ...] = ()
    subgoal: str = ""  # where the proof got stuck
    repairs: tuple[Repair, ...] = ()
    label: str = ""  # which check or part of a claim this is
    parts: "tuple[Result, ...]" = ()  # the results that were combined into this one
    details: dict[str, Any] = field(default_factory=dict)  # further findings, as JSON values
    seconds: float = 0.0
    certificate: dict[str, Any] | None = None  # the evidence that the kernel replayed
    axioms: tuple[str, ...] = ()  # those that the certificate uses
    uncertified: str = ""  # why a verdict on a formula has no certificate
    reused: bool = False  # whether a stored certificate took the place of a search
    answers: tuple[tuple[str, str], ...] = ()  # to a further question, as (heading, line) pairs
    table: tuple[dict[str, Any], ...] = ()  # the rows of such an answer
    related: "tuple[Result, ...]" = ()  # on the further formulas that it rests on
    asked: tuple[str, tuple[str, ...]] | None = None  # the formula's own text, for a plot
    sketch: Any = field(default=None, compare=False)  # see `formula.certifying`

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"sketch": None}  # It is code, and holds the search's whole state.

    # The claim as it was read: "claim", then such lines as "variables" and "hypotheses".
    reading: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        """The fields that say something; `verdict` and `seconds` are always there."""
        fields = {
            **vars(self),
            "verdict": self.verdict.value,
            "certificate": None,
            "sketch": None,
            "asked": None,
            "answers": dict(self.answers),
            "related": [each.to_json() for each in self.related],
            "certified": bool(self.certificate),
            "sides": list(self.sides or ()),
            "evidence": self.evidence and asdict(self.evidence),
            "steps": [asdict(step) for step in self.steps],
            "repairs": [asdict(repair) for repair in self.repairs],
            "parts": [part.to_json() for part in self.parts],
        }
        document = {name: value for name, value in fields.items() if value}
        if self.counterexample is not None:  # a claim with no variables fails at the empty point
            document["counterexample"] = self.counterexample
        return dict(_json_value(document), seconds=round(self.seconds, 4))

    def findings(self) -> list[tuple[str, str]]:
        """What was asked and what was found, as (heading, line) pairs."""
        asked = [("read as" if key == "claim" else key, line) for key, line in self.reading.items()]
        return asked + self._found()

    def _found(self) -> list[tuple[str, str]]:
        if self.parts:  # they show the rest themselves
            lines = [("reason", self.reason), ("conflict", self.details.get("conflict", ""))]
            told = {part.reason for part in self.parts}
            return [(heading, line) for heading, line in lines if line and line not in told]
        short, tables = tabulated(self.counterexample or {})
        details = {} if self.answers else self.details
        lines = [
            *self.answers,
            ("table", "as follows" * bool(self.table)),
            ("reason", self.reason),
            ("counterexample", assignments(short) or "as follows" * bool(tables)),
            ("sides", "left {}, right {}".format(*self.sides) if self.sides else ""),
            ("tested", str(self.evidence or "")),
            ("open subgoal", self.subgoal),
            ("no certificate", self.uncertified),
            ("certificate", self._certificate_line() if self.certificate else ""),
            *((name.replace("_", " "), plain(value)) for name, value in details.items()),
            *(("repair", f"{repair.text} ({repair.verdict})") for repair in self.repairs),
        ]
        return [(heading, line) for heading, line in lines if line]

    def _certificate_line(self) -> str:
        axioms = f"axioms {', '.join(self.axioms)}" if self.axioms else "no axioms"
        return f"{'stored, and ' * self.reused}replayed by the kernel, with {axioms}"

    def proof(self) -> list[Step]:
        """The steps of the proof, with those of each proved part under its label."""
        steps = list(self.steps)
        for part in self.parts:
            if inner := part.proof():
                steps.append(Step(f"{part.label} ({part.verdict}):"))
                steps += [replace(step, depth=step.depth + 1) for step in inner]
        return steps

    def proof_text(self) -> str:
        return "\n".join("  " * step.depth + step.text for step in self.proof())

    def proof_latex(self) -> str:
        """One indented paragraph for each step; it needs amsmath and amssymb."""
        from lzproofs.verify.latex import for_pdflatex

        return "\n".join(
            rf"{{\par\raggedright\leftskip={1.5 * step.depth + 1:g}em\noindent\hspace*{{-1em}}"
            rf"{for_pdflatex(step.latex or latex_text(step.text))}\par\smallskip}}"
            for step in self.proof()
        )

    def queries(self) -> list[str]:
        """The kernel's SMT-LIB scripts for each certificate. A solver should answer `unsat`."""
        from lzproofs.verify.certificates.queries import queries

        own = queries(self.certificate) if self.certificate else []
        return list(dict.fromkeys([*own, *(x for part in self.parts for x in part.queries())]))

    def _tables(self, heading: str) -> list[Table]:
        values = {"counterexample": self.counterexample, "table": {"": list(self.table)}}
        return tabulated(values.get(heading) or {})[1]

    def __repr__(self) -> str:
        lines = [f"{self.label}: {self.verdict}" if self.label else str(self.verdict)]
        for heading, line in self.findings():
            lines.append(f"  {heading}: {line}")
            lines += [f"    {row}" for table in self._tables(heading) for row in table.lines()]
        lines += [f"  {line}" for part in self.parts for line in repr(part).splitlines()]
        return "\n".join(lines)

    def plot(self, path: "str | PathLike[str]") -> None:
        """Draw a formula's two sides and its margin, as PNG, PDF or SVG by the file's suffix."""
        from lzproofs.verify.exploring.plots import draw

        draw(self, Path(path))

    def _repr_html_(self) -> str:
        """In a notebook, a formula about numbers comes with its picture."""
        from lzproofs.verify.exploring.plots import as_html

        return self.html() + (as_html(self) if self.asked else "")

    def html(self) -> str:
        label = f"{escape(self.label)}: " if self.label else ""
        items = []
        for heading, line in self.findings():
            tables = "".join(each.html() for each in self._tables(heading))
            items.append(escape(f"{heading}: {line}") + (tables and f"<div>{tables}</div>"))
        items += [part.html() for part in self.parts]
        if self.steps:
            items.append(
                f"<details><summary>proof</summary><pre>{escape(self.proof_text())}</pre></details>"
            )
        listed = "".join(f"<li>{item}</li>" for item in items)
        return f"{label}<b>{self.verdict}</b><ul>{listed}</ul>"


def one_line(reading: dict[str, str]) -> str:
    """A result's `reading`, for a table."""
    return ". ".join(x if key == "claim" else f"{key.title()}: {x}" for key, x in reading.items())


def latex_text(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)


def _json_value(value: Any) -> Any:
    """Whatever JSON lacks, such as a fraction or infinity, becomes a string."""
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    finite = isinstance(value, float) and isfinite(value)
    return value if finite or value is None or isinstance(value, int) else str(value)
