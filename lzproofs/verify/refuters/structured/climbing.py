"""A local search at fixed sizes: chains of points, each of which lowers one measure of the gap.

Many a claim becomes an equality as a parameter reaches an end of its range, which draws a search
away from any failure. So every other chain holds such parameters inside their ranges.
"""

import numpy as np

from lzproofs.verify.refuters.structured.drawing import Drawer
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape, Scores
from lzproofs.verify.refuters.structured.projecting import LARGEST

CHAINS, ENTRIES = 16, 600_000  # ENTRIES bounds the work of a generation.
PATIENCE, PROGRESS = 10, 2e-3  # A chain starts anew after so many steps with less gain than this.
POOL_LIFE, RACE = 6, 3  # in generations
TIGHT = 0.003  # A chain with a smaller gap is not copied, since it may only be nearing an equality.
SETTLING = 0.15  # the chance that a chain goes on from its point as that was moved
INSIDE = (0.25, 0.5, 0.5, 0.5, 0.75, 0.75, 0.9, 0.9)


class Climber:
    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self.drawer = landscape, Drawer(landscape)
        self.chains = CHAINS if landscape.entries < ENTRIES / 100 else CHAINS // 4
        self.children = int(np.clip(ENTRIES / landscape.entries / self.chains, 3, 24))
        self.points = self.chains * self.children
        self.generation, self.spent, self.tested = 0, 0.0, 0
        self.pool, self.nearest = (
            self.drawer.draw(self.points),
            np.inf,
        )  # the least gap of a held chain
        self.parents, self.drift = np.zeros((2, landscape.tracer.count, self.chains))
        # Each chain's score by its own aim, that score when it last gained, and its plain gap.
        self.best, self.mark, self.gaps = np.full((3, self.chains), np.inf)
        self.stalled = np.zeros(self.chains, int)
        self.aims = np.arange(self.chains) // 2 % landscape.targets
        project = landscape.project
        lone = (int(rows.flat[0]) for rows in landscape.blocks.values() if rows.shape == (1,))
        self.held = [row for row in lone if project.high[row] - project.low[row] < LARGEST / 2]

    def adopt(self, other: Landscape, points: Floats) -> None:
        """Points at other sizes join the first generation."""
        seeds = self.pool[:, ::3]
        points = points[:, self.drawer.random.integers(0, points.shape[1], seeds.shape[1])]
        for name, rows in self.landscape.blocks.items():
            if name in other.blocks:
                seeds[rows] = self.drawer.resized(points[other.blocks[name]], rows.shape)

    def step(self) -> tuple[Floats, Scores]:
        """One generation: its points, moved to meet the hypotheses, and their scores."""
        chains = np.arange(self.chains)
        family = chains.repeat(self.children)
        raw = self._children(family)
        scores = self.landscape(moved := self.landscape.project(raw))
        own = scores.targets[self.aims[family], np.arange(self.points)].reshape(self.chains, -1)
        winners = own.argmin(1) + chains * self.children
        # An unknown that lies beyond a bound stays on it as the bound moves, but may never return.
        kept = np.where(
            self.drawer.chance(SETTLING, self.chains), moved[:, winners], raw[:, winners]
        )
        better, started = own.min(1) <= self.best, self.best < np.inf
        step = (raw[:, winners] - self.parents) * started
        self.drift = np.where(better, self.drift * started / 2 + step, self.drift)
        self.parents[:, better], self.best[better] = kept[:, better], own.min(1)[better]
        self.gaps[better] = scores.targets[0, winners][better]
        self.generation += 1
        self._restart()
        if self.generation % RACE == 0 and self.generation >= PATIENCE:  # At first all explore.
            for team in (chains[::2], chains[1::2]):
                self._race(team)
        self.nearest = min(self.nearest, self.gaps[1::2].min())
        self.spent += self.landscape.seconds(self.points)
        self.tested += int((scores.meets("inhabited") & (scores.claim > 0)).sum())
        return moved, scores

    def _children(self, family: np.ndarray) -> Floats:
        random, new = self.drawer.random, self.best[family] == np.inf
        if self.generation % POOL_LIFE == 1:
            self.pool = self.drawer.draw(self.points)
        raw = self.pool.copy()
        if self.generation:
            fresh = self.pool[:, random.integers(0, self.points, self.points)]
            varied = self.drawer.vary(self.parents[:, family], fresh, self.drift[:, family])
            raw = np.where(new, fresh, varied)
        for row in self.held:
            low, high = self.landscape.project.low[row], self.landscape.project.high[row]
            inside = (low + (high - low) * random.choice(INSIDE, self.chains)[family]).round(3)
            held = np.where(new, inside, self.parents[row, family])
            raw[row] = np.where((family % 2 == 1) & (self.best[family] >= 0), held, raw[row])
        return raw

    def abandon(self) -> None:
        """The chains that have reached a failure start anew, since it came to nothing."""
        self._renew(self.best < 0)

    def _renew(self, chains: np.ndarray) -> None:
        self.best[chains] = self.mark[chains] = np.inf
        self.stalled[chains] = 0
        self.aims[chains] = self.drawer.random.integers(0, self.landscape.targets, self.chains)[
            chains
        ]

    def _restart(self) -> None:
        gained = self.best < self.mark - PROGRESS * np.maximum(np.abs(self.best), 0.05)
        self.mark[gained], self.stalled = self.best[gained], np.where(gained, 0, self.stalled + 1)
        patience = PATIENCE + self.landscape.project.values // 8
        self._renew((self.stalled > patience) & (self.best >= 0))

    def _race(self, team: np.ndarray) -> None:
        """Its last quarter start anew, or from those that lead and still gain."""
        order = team[np.argsort(self.gaps[team])]
        leaders = [
            k for k in order[: len(team) // 2] if self.stalled[k] < 2 and self.gaps[k] > TIGHT
        ]
        self._renew(losers := order[-max(1, len(team) // 4) :])
        states = self.parents.T, self.drift.T, self.aims, self.best, self.mark, self.gaps
        for loser, leader in zip(losers, leaders, strict=False):
            if self.drawer.chance(0.6, 1):
                for each in states:
                    each[loser] = each[leader]
