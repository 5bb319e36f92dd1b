"""A budget of CPU time, to be shared out among stages."""

from lzproofs.machine import cpu_time

USUAL_SECONDS = 10.0


class Clock:
    def __init__(self, seconds: float, patience: float | None = None) -> None:
        """Caps on stages are multiplied by `patience`, so a longer limit suits a slower machine."""
        self.seconds, self.deadline = seconds, cpu_time() + seconds
        self.patience = patience or max(1.0, seconds / USUAL_SECONDS)

    @property
    def left(self) -> float:
        return max(0.0, self.deadline - cpu_time())

    def share(self, fraction: float, most: float = float("inf")) -> float:
        """This fraction of the whole budget, if that much is left."""
        return min(self.seconds * fraction, most * self.patience, self.left)

    def part(self, fraction: float, most: float = float("inf")) -> "Clock":
        """A share, as a budget of its own."""
        return Clock(self.share(fraction, most), self.patience)
