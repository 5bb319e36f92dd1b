"""One design's genes, evolved until the claim fails, and then rounded to simple numbers."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.laws.designs import Design, Plan
from lzproofs.verify.refuters.laws.floats import Floats
from lzproofs.verify.refuters.laws.genes import EDGE, Genes, Key, nearby, simpler
from lzproofs.verify.refuters.laws.outcomes import Outcomes
from lzproofs.verify.refuters.laws.reading import Problem

UNMET, CLEAR, SLIGHT = 2.0, -0.03, -1e-6  # scores: a hypothesis fails; the claim does; it just does
OVERRUN = 0.5  # seconds past a deadline in which a generation may be finished
CALMING, NUDGES = 4, 12  # rounds of breeding; tries for each simple number
ELITE, CELLS = 10, 12_000  # parents in a generation; numbers in a usual array
FAR_WIDTH = 200  # Few members have a mean that is large and still within reach.


class Effort(NamedTuple):
    width: float  # of the population, as a multiple of the usual
    rounds: int
    caution: float = 0.0  # the penalty on extreme genes


@dataclass(frozen=True)
class Scores:
    """For each obligation, a score that is negative where the genes seem to meet it."""

    of: dict[str, Any]
    floats: Floats


class Trial:
    def __init__(self, problem: Problem, design: Design, rng: np.random.Generator) -> None:
        self.problem, self.plan, self.rng = problem, Plan(problem, design), rng
        self.outcomes, self.fine = Outcomes(far=design.far), Outcomes(True, design.far)
        sequences = (x for x in problem.unknowns.values() if x.random and x.count)
        alike = design.steady and all(x.name in self.plan.alike or x.law for x in sequences)
        ends = (x.high for x in problem.nodes if isinstance(x, t.Big))
        fixed = all(x.name in problem.sizes for end in ends for x in problem.calls(end))
        self.outcomes.alike = self.fine.alike = alike and fixed
        self.count, self.best = 0, np.inf  # the laws that met the hypotheses, and the least margin

    def scored(self, genes: Genes, fine: bool = False, claim: bool = True) -> Scores:
        floats, zeros = (
            Floats(self.plan, genes, self.fine if fine else self.outcomes),
            np.zeros(genes.width),
        )
        margin = floats.margin(self.problem.claim, {}, True) + zeros if claim else zeros
        unknowns = self.problem.unknowns
        used = [i[0] for name, i in floats.used if len(i) > len(unknowns[name].shape)]
        floats.window = list(range(min([1, *used]), max([1, *used]) + 1))
        if self.plan.design.steady and self.plan.design.coupling != "disjoint":
            floats.window[2:-1] = []
        margins = np.array(
            [floats.margin(x, {}, True) + zeros for x in self.problem.hypotheses] + [zeros + 1]
        )
        for each in unknowns.values():
            if not (each.count or each.random):
                floats.call(each.name, [])
        shortfall = np.where(margins < 0, -margins, 0).sum(axis=0) + floats.outcomes.doubt
        broken = np.isnan(margins).any(axis=0) | np.isnan(margin)
        unmet = UNMET + shortfall + broken
        met = unmet == UNMET
        scores = {
            "fails": np.where(met, margin, unmet),
            "inhabited": np.where(met, -1, unmet),
            "undefined": np.where(broken & (shortfall == 0), -1, UNMET),
        }
        return Scores(scores, floats)

    def evolved(
        self, obligation: str, effort: Effort, deadline: float, start: Genes | None = None
    ) -> dict[str, Genes]:
        """Genes that seem to meet the obligation, and any at which something seems undefined."""
        claim, found, record, stalled = obligation != "inhabited", dict[str, Genes](), np.inf, 0
        self.outcomes.deadline = deadline + OVERRUN
        if claim and not self.outcomes.read:  # A narrow pass finds out which draws are read.
            self.scored(Genes(2, self.rng))
        least = FAR_WIDTH if self.plan.design.far else 60
        width = int(np.clip(CELLS / self.outcomes.largest, least, 900) * effort.width)
        genes = Genes(width, self.rng, plain=not claim)
        if start:
            genes = self._bred(_varied(start, width), np.arange(width))
        for _ in range(effort.rounds):
            scores = self.scored(genes, claim=claim).of
            self.count += int(((score := scores[obligation]) < UNMET).sum())
            if obligation == "fails" and not found and (scores["undefined"] < 0).any():
                found["undefined"] = _mildest(genes, scores["undefined"] < 0)
            # Most inequalities are tight in some limit, which would draw the whole population.
            fitness = score + effort.caution * (score > 0) * genes.extremity()
            order = np.argsort(fitness, kind="stable")
            best, last = fitness[order[0]], genes
            stalled = 0 if best < record - 0.02 * abs(best) else stalled + 1
            record, clear = min(record, best), CLEAR - 4 * self.outcomes.noise
            if best < clear or stalled > effort.rounds // 4 or cpu_time() > deadline:
                break
            genes = self._bred(genes, order)
        if best < SLIGHT:
            found[obligation] = self._calmed(last, score, max(best, clear), obligation)
        elif claim:
            self.best = min(self.best, best)
        return found

    def _calmed(self, genes: Genes, score: Any, needed: float, obligation: str) -> Genes:
        """A member that scores as needed, bred away from extremes where it can be."""
        for _ in range(CALMING * (obligation == "fails")):
            fitness = np.where(score <= needed, genes.extremity(), 1000 + score)
            if not fitness.min():
                break
            genes = self._bred(genes, np.argsort(fitness, kind="stable"))
            score = self.scored(genes).of[obligation]
        fitness = np.where(score <= needed, genes.extremity(), np.inf)
        return _mildest(genes, fitness <= fitness.min())

    def _bred(self, genes: Genes, order: Any) -> Genes:
        """The best, and children that each change a few of their genes."""
        if not genes.rows:
            return genes
        rng, table = self.rng, np.array(list(genes.rows.values()))
        count, width = table.shape
        parents = order[np.minimum(*rng.integers(0, ELITE, (2, width)))]
        a, b = (table[:, order[rng.integers(0, 3 * ELITE, width) % width]] for _ in range(2))
        steps = rng.standard_normal(table.shape) * 10 ** rng.uniform(-1.7, 0.3, width)
        kinds, fresh = rng.random(width), Genes(width, rng).drawn(table.shape)
        moved = table[:, parents] + np.where(kinds < 0.25, 0.6 * (a - b), steps)
        moved = np.where(kinds > 0.75, fresh, np.where(kinds > 0.68, a, moved))
        rates = np.where(kinds < 0.25, 1, rng.choice([1.5 / count, 3 / count, 1], width))
        children = np.where(rng.random(table.shape) < rates, moved, table[:, parents])
        children[:, :2] = table[:, order[:2]]
        rows = dict(zip(genes.rows, np.clip(children, -EDGE - 5, EDGE + 5), strict=True))
        return Genes(width, rng, rows)

    def is_sure(self, genes: Genes, obligation: str) -> bool:
        """Whether it stands on a finer grid, or a larger sample."""
        return obligation == "inhabited" or self.scored(genes, True).of[obligation][0] < SLIGHT

    def rounded(self, genes: Genes, obligation: str, deadline: float) -> Floats | None:
        """With each gene, and then each value, as simple as keeps a part of the margin."""
        claim, self.outcomes.deadline = obligation != "inhabited", deadline

        def logged() -> Scores:
            genes.log = []
            return self.scored(genes, False, claim)

        def first(trials: Genes) -> int | None:
            passing = np.flatnonzero(self.scored(trials, False, claim).of[obligation] <= needed)
            return int(passing[0]) if len(passing) and cpu_time() < deadline else None

        if not self.is_sure(genes, obligation):
            return None
        needed = logged().of[obligation][0]
        needed = needed * 0.8 if self.outcomes.noise else max(needed / 4, CLEAR / 30)
        # The laws come first, since the other numbers can more often be fitted to them.
        log = sorted(genes.log or (), key=lambda each: not each[0][0].startswith("cell"))
        kinds = {each[0]: each[2] for each in log}
        for done, (key, ends) in enumerate(kinds.items(), 1):
            if (gene := genes.rows[key][0]) and (
                claim or abs(gene) < EDGE or any(genes.sides[key])
            ):
                # The genes that are still to be rounded may move a little, to make room.
                tries = NUDGES if claim and self.outcomes.largest * NUDGES < CELLS else 1
                options = np.repeat(simpler(gene, ends, genes.sides[key]), tries)
                sizes = np.resize(np.linspace(0, 1, tries) ** 2, len(options))
                rows = {
                    x: genes.rows[x] + sizes * self.rng.standard_normal(len(sizes))
                    for x in list(kinds)[done:]
                    if 0 < abs(genes.rows[x][0]) < EDGE
                }
                trials = _varied(genes, len(options), rows=rows | {key: options})
                if (k := first(trials)) is not None:
                    genes.rows = {x: row[k : k + 1] for x, row in trials.rows.items()}
        while (scores := logged()) and (awkward := _awkward(genes)):
            key, options = awkward[0], np.append(nearby(awkward[1]), awkward[1])
            k = first(_varied(genes, len(options), pins={key: options}))
            genes.pins[key] = options[-1 if k is None else k][None]
        return scores.floats


def _mildest(genes: Genes, among: Any) -> Genes:
    """The member whose genes are least extreme."""
    sizes = sum((abs(row) for row in genes.rows.values()), np.zeros(genes.width))
    place = np.argmin(np.where(among, sizes, np.inf))
    rows = {key: row[place : place + 1].copy() for key, row in genes.rows.items()}
    return Genes(1, genes.rng, rows, plain=True)


def _varied(genes: Genes, width: int, **changes: dict[Key, Any]) -> Genes:
    rows, pins = (
        {key: np.repeat(x, width) for key, x in getattr(genes, name).items()}
        | changes.get(name, {})
        for name in ("rows", "pins")
    )
    return replace(genes, width=width, rows=rows, pins=pins, log=None)


def _awkward(genes: Genes) -> tuple[Key, float] | None:
    """The first value that is one number, is no simple fraction, and has not been tried."""
    for _, key, _, values in genes.log or ():
        if key not in genes.pins and len(values) and np.isfinite(x := values[0]):
            simple = abs(Fraction(x).limit_denominator(1000) - x) < 1e-13 * (1 + abs(x))
            if np.ptp(values) == 0 and not simple:
                return key, float(x)
    return None
