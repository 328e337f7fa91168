"""Timing of one piece of work in Sentivar and in a peer, which is another tool that does the same work."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

ROUNDS = 3  # Timed runs of each side, of which the median is reported


class Race(NamedTuple):
    """A race times two functions, `ours` and `theirs`, that each process the same `amount` of some `unit`."""

    work: str
    peer: str
    amount: int
    unit: str
    ours: Callable[[], object]
    theirs: Callable[[], object]
    warm_ups: int = 1

    def run(self) -> dict[str, str]:
        """Time both sides, and return the race's row of the speed table."""
        ours, theirs = (self.amount / time for time in medians([self.ours, self.theirs], self.warm_ups))
        rates = {"Sentivar": f"{ours:,.0f} {self.unit}/s", "Peer's rate": f"{theirs:,.0f}"}
        return {"Peer": self.peer, **rates, "Ratio": f"{ours / theirs:.2f}"}


def medians(works: list[Callable[[], object]], warm_ups: int = 1) -> list[float]:
    """Return each function's median time in seconds. They take turns, so that a noisy spell affects all alike."""
    rounds = [[seconds(work) for work in works] for _ in range(warm_ups + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[warm_ups:], strict=True)]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
