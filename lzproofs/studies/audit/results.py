"""The findings of an audit, with each inequality's slack. Figures are rounded for display only."""

from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lzproofs.errors import unknown_name
from lzproofs.studies.audit.inequalities import Inequality, Needs, log_spaced
from lzproofs.studies.audit.quantities import Quantities

COLUMNS = ("step", "place", "holds", "t", "left", "right", "slack", "on this run")
PROMISES = {
    Needs.NOTHING: "always",
    Needs.LUCK: "w.h.p.",
    Needs.OPTIMISM: "w.h.p., given the bonus",
}


class Point(NamedTuple):
    t: int
    left: float
    right: float
    slack: float


@dataclass(frozen=True, repr=False)
class Finding:
    """How one inequality fared along a run."""

    inequality: Inequality
    cases: int  # the steps at which it was tested
    failures: int
    tightest: Point | None  # the case with the least slack
    curve: list[Point]  # at log-spaced times: the total, or the tightest step since the last time

    @classmethod
    def of(cls, inequality: Inequality, x: Quantities) -> "Finding":
        sides = inequality.sides(x)
        if not len(sides.t):
            return cls(inequality, 0, 0, None, [])
        slack, failed = inequality.slack(sides), inequality.failures(x, sides)

        def point(case: Any) -> Point:
            figures = (float(column[case]) + 0.0 for column in (sides.left, sides.right, slack))
            return Point(int(sides.t[case]), *figures)

        ends = np.unique([0, *np.searchsorted(sides.t, log_spaced(len(x.t)), side="right")])
        curve = [
            point(end - 1 if inequality.summed else start + slack[start:end].argmin())
            for start, end in pairwise(ends)
        ]
        if inequality.final:
            return cls(inequality, 1, int(failed.sum()), curve[-1], curve)
        return cls(inequality, len(slack), int(failed.sum()), point(slack.argmin()), curve)

    @property
    def holds(self) -> bool:
        return not self.failures

    def row(self) -> list[str]:
        """A line under `COLUMNS`: a total that holds at the last step, else the tightest case."""
        step = self.inequality
        named = [step.id, step.place, PROMISES[step.needs]]
        if self.tightest is None:
            return [*named, "", "", "", "", "no step to test"]
        t, *figures = self.curve[-1] if step.summed and self.holds else self.tightest
        outcome = "holds" if self.holds else f"FAILS at {self.failures:,} of {self.cases:,}"
        if step.relation == "==" and self.holds:
            return [*named, "", "", "", "equal", outcome]
        return [*named, f"{t:,}", *map(figure, figures), outcome]

    def to_json(self) -> dict[str, Any]:
        told = ("id", "title", "place", "statement", "relation", "needs", "summed")
        return {name: getattr(self.inequality, name) for name in told} | {
            "holds": self.holds,
            "failures": self.failures,
            "cases": self.cases,
            "tightest": self.tightest and self.tightest._asdict(),
            "curve": {
                name: [getattr(point, name) for point in self.curve] for name in Point._fields
            },
        }

    def __repr__(self) -> str:
        outcome = "holds" if self.holds else "fails"
        return f"<{self.inequality.id} {outcome}; tightest at {self.tightest}>"


@dataclass(frozen=True)
class Terms:
    """The terms of the regret bound at log-spaced times, beside what each of them bounds."""

    t: list[int]
    regret: list[float]
    total: list[float]
    bound: dict[str, list[float]]
    spent: dict[str, list[float]]

    @classmethod
    def of(cls, x: Quantities) -> "Terms":
        times = log_spaced(len(x.t))
        terms = [x.regret_terms(t) for t in times.tolist()]
        return cls(
            t=times.tolist(),
            regret=x.regret[times - 1].astype(float).tolist(),
            total=[sum(each.values()) for each in terms],
            bound={name: [each[name] for each in terms] for name in x.spent},
            spent={name: sums[times - 1].astype(float).tolist() for name, sums in x.spent.items()},
        )


@dataclass(frozen=True, repr=False)
class Audit:
    """Every inequality along one run. `audit[id]` is one `Finding`."""

    agent: str
    changed: list[str]  # the parts in which it differs from Algorithm 1
    environment: str
    steps: int
    seed: int
    exact: bool
    fault: str | None
    settings: dict[str, Any]
    gain: float
    span: float
    theory_bonus: bool  # whether the bonus is large enough for the steps that need optimism
    tolerance: float  # for each step, in floats; 0 on fractions
    phrases: int  # started
    U: float
    findings: dict[str, Finding]
    terms: Terms

    def __getitem__(self, id: str) -> Finding:
        if id not in self.findings:
            raise unknown_name("inequality", id, self.findings)
        return self.findings[id]

    @property
    def failed(self) -> list[str]:
        return [id for id, finding in self.findings.items() if not finding.holds]

    @property
    def broken(self) -> list[str]:
        """The failures that neither bad luck nor a small bonus can explain."""
        return [id for id in self.failed if self[id].inequality.needs is Needs.NOTHING]

    @property
    def regret(self) -> float:
        """In mean rewards."""
        return self.terms.regret[-1]

    @property
    def bound(self) -> float:
        return self.terms.total[-1]

    @property
    def largest_term(self) -> str:
        return max(self.terms.bound, key=lambda name: self.terms.bound[name][-1])

    @property
    def terms_above_steps(self) -> list[str]:
        """The terms that exceed T, and so make the bound say nothing, each on its own."""
        return [name for name, term in self.terms.bound.items() if term[-1] > self.steps]

    def effect(self) -> str:
        """What a variant's own parts do to the proof, as far as this run shows."""
        chancy = [id for id in self.failed if id not in self.broken]
        found = []
        if self.broken:
            found.append(f"It breaks steps that always hold for lz-q: {', '.join(self.broken)}.")
        if chancy:
            found.append(f"Steps that hold only with high probability fail: {', '.join(chancy)}.")
        return " ".join([
            f"{self.agent} has its own {' and '.join(self.changed)}.",
            *(found or ["No step fails on this run, which doesn't prove that none can."]),
            "The audit ends at the reduction to U, so it says nothing of the bound on U.",
        ])  # fmt: skip

    def conclusion(self) -> str:
        name, share = self.largest_term, self.bound / self.steps
        largest = self.terms.bound[name][-1] / self.steps
        text = f"{self.effect()} " if self.changed else ""
        text += f"The regret is {self.regret / self.steps:.3g}·T and its bound is {share:.3g}·T. "
        text += f"The largest term is '{name}', at {largest:.3g}·T."
        if above := self.terms_above_steps:
            return f"{text} Above T on their own: {', '.join(above)}."
        return f"{text} No term exceeds T on its own."

    def to_json(self) -> dict[str, Any]:
        told = {name: value for name, value in vars(self).items() if name != "findings"}
        return told | {
            "regret": self.regret,
            "bound": self.bound,
            "inequalities": [finding.to_json() for finding in self.findings.values()],
            "terms": dict(vars(self.terms)),
            "largest_term": self.largest_term,
            "terms_above_T": self.terms_above_steps,
        }

    def __repr__(self) -> str:
        fault = f" with the fault {self.fault}" if self.fault else ""
        numbers = "fractions" if self.exact else "floats"
        return (
            f"Audit of {self.agent}{fault} in {self.environment}, T = {self.steps:,}, "
            f"seed {self.seed}, on {numbers}: {len(self.failed)} of {len(self.findings)} steps fail"
        )

    def _repr_html_(self) -> str:
        lines = [COLUMNS, *(finding.row() for finding in self.findings.values())]
        rows = ("".join(f"<td>{escape(cell)}</td>" for cell in line) for line in lines)
        caption = escape(f"{self}. {self.conclusion()}")
        return f"<table><caption>{caption}</caption><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"
