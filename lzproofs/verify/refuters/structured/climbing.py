"""A local search at fixed sizes: chains of points, each of which lowers one measure of the gap."""

import numpy as np

from lzproofs.verify.refuters.structured.drawing import Drawer
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape, Scores

CHAINS, ENTRIES = 16, 600_000  # ENTRIES bounds the work of a generation.
PATIENCE, PROGRESS = 10, 2e-3  # A chain starts anew after so many steps with less gain than this.
POOL_LIFE = 6


class Climber:
    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self.drawer = landscape, Drawer(landscape)
        self.chains = CHAINS if landscape.entries < ENTRIES / 100 else CHAINS // 4
        self.children = int(np.clip(ENTRIES / landscape.entries / self.chains, 3, 24))
        self.points = self.chains * self.children
        self.generation, self.spent, self.tested = 0, 0.0, 0
        self.parents = np.zeros((landscape.tracer.count, self.chains))
        self.drift = np.zeros_like(self.parents)
        self.best, self.mark = np.full(self.chains, np.inf), np.full(self.chains, np.inf)
        self.stalled = np.zeros(self.chains, int)
        self.aims = np.arange(self.chains) % landscape.targets

    def step(self) -> tuple[Floats, Scores]:
        """One generation: its points, moved to meet the hypotheses, and their scores."""
        random, chains = self.drawer.random, np.arange(self.chains)
        family = chains.repeat(self.children)
        if self.generation % POOL_LIFE == 0:
            self.pool = self.drawer.draw(self.points)
        raw = self.pool
        if self.generation:
            fresh = self.pool[:, random.integers(0, self.points, self.points)]
            varied = self.drawer.vary(self.parents[:, family], fresh, self.drift[:, family])
            raw = np.where(self.best[family] == np.inf, fresh, varied)
        scores = self.landscape(moved := self.landscape.project(raw))
        own = scores.targets[self.aims[family], np.arange(self.points)].reshape(self.chains, -1)
        winners = own.argmin(1) + chains * self.children
        # An unknown that lies beyond a bound stays on it as the bound moves, but may never return.
        kept = np.where(self.drawer.chance(0.4, self.chains), moved[:, winners], raw[:, winners])
        better, started = own.min(1) <= self.best, self.best < np.inf
        step = (raw[:, winners] - self.parents) * started
        self.drift = np.where(better, self.drift * started / 2 + step, self.drift)
        self.parents[:, better], self.best[better] = kept[:, better], own.min(1)[better]
        self._restart()
        self.generation, self.spent = (
            self.generation + 1,
            self.spent + self.landscape.seconds(self.points),
        )
        self.tested += int((scores.meets("inhabited") & (scores.claim > 0)).sum())
        return moved, scores

    def abandon(self) -> None:
        """The chains that have reached a failure start anew, since it came to nothing."""
        self.best[self.best < 0] = np.inf

    def _restart(self) -> None:
        gained = self.best < self.mark - PROGRESS * np.maximum(np.abs(self.best), 0.05)
        self.mark[gained], self.stalled = self.best[gained], np.where(gained, 0, self.stalled + 1)
        patience = PATIENCE + self.landscape.project.values // 8
        over = (self.stalled > patience) & (self.best >= 0)
        self.best[over] = self.mark[over] = np.inf
        self.stalled[over] = 0
        self.aims[over] = self.drawer.random.integers(0, self.landscape.targets, over.sum())
