"""How often a variation is reported where there is none, and found where there is one."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks import corpora
from sentivar_spark import label_texts
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.text.mentions import find_mentions
from sentivar_spark.text.normalise import normalise
from sentivar_spark.text.targets import parse_targets
from sentivar_spark.tracking.baseline import Curve
from sentivar_spark.tracking.detection import Shift, detect, detect_as_paper

METHODS: dict[str, Callable[[Curve], Iterator[Shift]]] = {
    "Sentivar": lambda curve: (shift for shift in detect(curve) if shift.is_sure),
    "The paper's rule": detect_as_paper,
}
REAL = [
    ("london", "nhs", "D"),
    ("london", "lockdown", "D"),
    ("london", "trump", "D"),
    ("trump", "trump", "h"),
    ("aapl", "aapl", "D"),
]
USUAL, RISEN = np.array([0.3, 0.45, 0.25]), np.array([0.45, 0.35, 0.2])


def simulated(random: np.random.Generator, shares: np.ndarray, posts: np.ndarray, dispersion: float) -> Curve:
    """Dirichlet-multinomial days, whose variance is `dispersion` times a binomial's."""
    mixes = (
        random.dirichlet(mix * (size - dispersion) / (dispersion - 1)) for mix, size in zip(shares, posts, strict=True)
    )
    counts = np.array([random.multinomial(size, mix) for mix, size in zip(mixes, posts, strict=True)])
    return Curve(counts, np.arange(len(posts)), np.arange(len(posts)) % 7, 7)


def shuffled(data: Path, corpus: str, keyword: str, step: str, random: np.random.Generator, count: int) -> list[Curve]:
    """A real target's posts, dealt out anew among their dates."""
    posts = corpora.tweets(data, corpus)
    posts = posts.iloc[list(find_mentions(normalise(pa.array(posts["text"])), parse_targets([keyword])))]
    labels = pd.Categorical(label_texts(posts["text"]), SENTIMENTS).codes
    places = ((posts["time"].dt.floor(step) - posts["time"].min().floor(step)) // pd.Timedelta(1, step)).to_numpy()
    cycle = 24 if step == "h" else 7
    tables = (pd.crosstab(random.permutation(places), labels) for _ in range(count))
    return [Curve(table.to_numpy(), table.index.to_numpy(), table.index.to_numpy() % cycle, cycle) for table in tables]


def false_alarms(data: Path, seed: int = 1) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    curves = {
        f"{keyword} in {corpus}, dates shuffled": shuffled(data, corpus, keyword, step, random, 10)
        for corpus, keyword, step in REAL
    }
    for dispersion in (2.5, 5, 15):
        volumes = (100 + random.lognormal(6, 0.7, 90).astype(int) for _ in range(60))
        curves[f"Simulated, variance × {dispersion}"] = [
            simulated(random, np.tile(USUAL, (90, 1)), posts, dispersion) for posts in volumes
        ]

    def flagged(method: Callable[[Curve], Iterator[Shift]], curves: list[Curve]) -> str:
        buckets = sum(len({bucket for shift in method(curve) for bucket in shift.during}) for curve in curves)
        return f"{buckets / sum(len(curve.counts) for curve in curves):.2%}"

    return pd.DataFrame(
        {label: {name: flagged(method, own) for name, own in curves.items()} for label, method in METHODS.items()}
    )


def _ends_negative(shifts: Iterator[Shift], last: int) -> bool:
    return any(last in shift.during and shift.sentiment == 0 for shift in shifts)


def power(seed: int = 1, trials: int = 400) -> pd.DataFrame:
    """A rise of 15 points in a bucket of 500 posts, at 2.5 times a binomial's variance."""
    random, rows = np.random.default_rng(seed), {}
    for days in (14, 28, 56):
        curves = [
            simulated(random, np.array([*[USUAL] * days, RISEN]), np.full(days + 1, 500), 2.5) for _ in range(trials)
        ]
        rows[f"Found after {days} calm days"] = {
            label: f"{np.mean([_ends_negative(method(curve), days) for curve in curves]):.0%}"
            for label, method in METHODS.items()
        }
    return pd.DataFrame(rows).T
