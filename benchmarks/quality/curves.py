"""Simulated curves around known hard cases, each with the test of what must be reported for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.windows import Clock
from sentivar_spark.tracking.curves import Curve
from sentivar_spark.tracking.shifts import NEGATIVE, Shift


class Case(NamedTuple):
    """A case is a curve, and a test of the sure shifts that were found in it."""

    curve: Curve
    holds: Callable[[list[Shift]], bool]
    changes: int = 1  # How many changes the curve really has


class Maker:
    """A maker draws curves near a description. Without `varied`, it keeps to the description, with binomial noise.

    Volumes are 0.5 to 3 times the stated ones and vary by day, lengths are 0.75 to 1.5 times, all levels are up to 4
    points off together, and the variance is 1 to 3 times a binomial's.
    """

    def __init__(self, random: np.random.Generator, varied: bool = True) -> None:
        self.random, self.varied = random, varied
        self.volume = np.exp(random.uniform(np.log(0.5), np.log(3))) if varied else 1
        self.offset = random.uniform(-0.04, 0.04) if varied else 0
        self.dispersion = random.uniform(1, 3) if varied else 1
        self.neutral = random.uniform(0.3, 0.7) if varied else 0.6  # The neutral part of the other posts

    def days(self, count: int) -> int:
        return round(count * self.random.uniform(0.75, 1.5)) if self.varied else count

    def curve(self, negative: list[float], posts: float | np.ndarray, places: np.ndarray | None = None) -> Curve:
        share = np.clip(np.array(negative) + self.offset, 0.001, 0.999)
        shares = np.column_stack([share, (1 - share) * self.neutral, (1 - share) * (1 - self.neutral)])
        sizes = posts * self.volume * self.random.lognormal(0, 0.2 * self.varied, len(share))
        curve = simulated(self.random, shares, np.maximum(sizes.round().astype(int), 1), self.dispersion)
        return curve if places is None else curve._replace(places=places, phases=places % 7)


def simulated(random: np.random.Generator, shares: np.ndarray, posts: np.ndarray, dispersion: float) -> Curve:
    """Return Dirichlet-multinomial days, whose variance is `dispersion` times a binomial's."""
    mixes = (
        random.dirichlet(mix * max(size - dispersion, 1) / (dispersion - 1)) if dispersion > 1 else mix
        for mix, size in zip(shares, posts, strict=True)
    )
    counts = np.array([random.multinomial(size, mix) for mix, size in zip(mixes, posts, strict=True)])
    return Curve(counts, np.arange(len(posts)), np.arange(len(posts)) % 7, 7)


def as_series(curves: dict[str, Curve], clock: Clock, start: str = "2024-01-01") -> pa.Table:
    """Return the `series` table of some targets' curves, less its `share` column."""
    count = 2 + max(curve.places[-1] for curve in curves.values())
    step = {"hour": "h", "day": "D", "week": "7D"}[clock.bucket]
    edges = pd.date_range(start, periods=count, freq=step, tz=clock.timezone).tz_convert("UTC")
    parts = [
        pd.DataFrame({"bucket": edges[curve.places], "end": edges[curve.places + 1], "posts": posts}).assign(
            target=target, sentiment=sentiment
        )
        for target, curve in curves.items()
        for sentiment, posts in zip(SENTIMENTS, curve.counts.T, strict=True)
    ]
    return pa.Table.from_pandas(pd.concat(parts), preserve_index=False)


def _negative(shifts: list[Shift], kind: str, day: int | None = None, slack: int = 0) -> list[Shift]:
    """Return the rises in negative posts of one kind that start within `slack` days of a day."""
    rises = [shift for shift in shifts if shift.sentiment == NEGATIVE and shift.kind == kind]
    return [shift for shift in rises if day is None or abs(shift.first - day) <= slack]


def _lasting(shifts: list[Shift]) -> int:
    return sum(shift.kind != "spike" for shift in shifts)


def burst(make: Maker) -> Case:
    quiet, after = make.days(50), make.random.choice([0, 10])
    curve = make.curve([0.25] * quiet + [1] + [0.25] * after, np.array([10] * quiet + [5000] + [10] * after))
    return Case(curve, lambda shifts: any(shift.during[0] == quiet for shift in _negative(shifts, "spike")))


def thin_step(make: Maker) -> Case:
    calm = make.days(30)
    curve = make.curve([0.05] * calm + [1] * make.days(30), 19)
    return Case(curve, lambda shifts: bool(_negative(shifts, "step", calm, 2)) and _lasting(shifts) == 1)


def drift(make: Maker) -> Case:
    calm, after = make.random.choice([0, 30], 2)
    curve = make.curve([0.25] * calm + [*np.linspace(0.25, 0.58, make.days(60))] + [0.58] * after, 300)

    def has_levels(shift: Shift) -> bool:
        first, last = (curve.counts[own, NEGATIVE].sum() / curve.posts[own].sum() for own in shift[1:3])
        return abs(first - make.offset - 0.25) < 0.07 and abs(last - make.offset - 0.58) < 0.07

    return Case(curve, lambda shifts: any(map(has_levels, _negative(shifts, "drift"))) and _lasting(shifts) == 1)


def launch(make: Maker) -> Case:
    top = make.days(17)
    days = np.arange(top + 1 + make.random.choice([0, 5, 20]))
    curve = make.curve([*np.interp(days, [0, 3, top], [0.2, 0.4, 0.6])], 3000 / 30 ** np.minimum(days / top, 1))
    return Case(curve, lambda shifts: bool(_negative(shifts, "drift")) and _lasting(shifts) == 1)


def gap(make: Maker) -> Case:
    calm, missing = make.days(30), make.days(35)
    places = np.array([*range(calm), *range(calm + missing, calm + missing + 8)])
    curve = make.curve([0.27] * (calm + 1) + [0.89] + [0.27] * 6, 300, places)
    return Case(curve, lambda shifts: bool(_negative(shifts, "spike", calm + 1)))


def opening(make: Maker, day: int) -> Case:
    curve = make.curve([0.6] * 2 + [0.25] * (day - 3) + [0.4] + [0.25] * make.random.choice([0, 10]), 1000)

    def holds(shifts: list[Shift]) -> bool:
        opens = any(shift.is_opening and shift.during == [0, 1] for shift in _negative(shifts, "spike"))
        return opens and any(day - 1 in shift.during for shift in _negative(shifts, "spike"))

    return Case(curve, holds, 2)


def ongoing_step(make: Maker) -> Case:
    calm = make.days(9)
    curve = make.curve([0.25] * calm + [0.65] * make.days(26), 300)

    def holds(shifts: list[Shift]) -> bool:
        steps = _negative(shifts, "step", calm, 1)
        return _lasting(shifts) == 1 and any(step.is_ongoing and step.last == len(curve.counts) - 1 for step in steps)

    return Case(curve, holds)


def relapse(make: Maker) -> Case:
    high, low = make.days(20), make.days(15)
    curve = make.curve([0.55] * high + [0.2] * low + [0.55] * make.days(15), 300)
    return Case(
        curve, lambda shifts: any(step.course == "relapse" for step in _negative(shifts, "step", high + low, 1)), 2
    )


def recovery(make: Maker) -> Case:
    calm, crisis = make.days(30), make.days(40)
    curve = make.curve([0.25] * calm + [0.62] * crisis + [0.25] * make.days(20), 300)

    def holds(shifts: list[Shift]) -> bool:
        end = calm + crisis
        ended = any(
            not step.is_ongoing and abs(step.last + 1 - end) <= 1 for step in _negative(shifts, "step", calm, 1)
        )
        return ended and [shift.course for shift in shifts if abs(shift.first - end) <= 2] == ["recovery"]

    return Case(curve, holds, 2)


def thin_years(make: Maker) -> Case:
    calm = make.days(550)
    curve = make.curve([0.25] * calm + [0.45] * (1095 - calm), 5)

    def holds(shifts: list[Shift]) -> bool:
        return bool(_negative(shifts, "step", calm, 60) or _negative(shifts, "drift", calm, 60))

    return Case(curve, holds)


CASES: dict[str, Callable[[Maker], Case]] = {
    "10 posts a day, then 5,000 negative ones: a spike": burst,
    "19 posts a day, from 5% to 100% negative: one step": thin_step,
    "300 a day, from 25% to 58% over 60 days: one drift, its levels within 7 points": drift,
    "A launch, from 20% to 60% in 18 days as volume falls thirtyfold: one drift": launch,
    "A gap of 35 days, then 27% to 89% on the second day: a spike": gap,
    "Two opening days at 60%, then 25%, and 40% on day 8: both": lambda make: opening(make, 8),
    "The same, with 40% on day 14: both": lambda make: opening(make, 14),
    "65% from day 10 to the end: one ongoing step": ongoing_step,
    "55%, 20% for 15 days, then 55%: a relapse": relapse,
    "A crisis of 40 days: a step that ends, and a recovery": recovery,
    "5 posts a day for three years, from 25% to 45% midway: a step or drift": thin_years,
}
