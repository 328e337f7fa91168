"""Whole runs on real corpora: the known events that they find, and what they publish where nothing happened."""

import tempfile
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from scipy.stats import binom

from benchmarks.corpora import STUDIES
from benchmarks.quality.curves import simulated
from benchmarks.quality.variations import RISEN, USUAL
from sentivar_spark import commands
from sentivar_spark.api.results import Result
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.summary import RunSummary
from sentivar_spark.stories.texts import Texts
from sentivar_spark.text.content import subject_stems
from sentivar_spark.text.tokens import split, tokenise

PLACES = {"aapl-2020-2022": 100, "covid-london-2020": 30}  # An event must be among so many of a target's first stories.
SHUFFLES, CURVES, DAYS = 3, 30, 91
_DAY = timedelta(1)


def known_events(data: Path) -> pd.DataFrame:
    """An event is found if something that runs on its day, or the next, has one of its words."""
    events, rows = pd.read_csv(data / "known-events.tsv", sep="\t"), {}
    for (corpus, target), own in events.groupby(["corpus", "target"]):
        result = _study(data, corpus)
        stories = [story for story in _findings(result).stories if story.target == target][: PLACES[corpus]]
        bursts = _word_bursts(result.posts[result.posts["target"] == target])[: PLACES[corpus]]
        found = named = by_bursts = 0
        for day, words in zip(pd.to_datetime(own["day"], utc=True), map(_stems, own["words"]), strict=True):
            running = (story for story in stories if story.start <= day + _DAY and story.end > day)
            story = next((story for story in running if words & _stems(" ".join(story.words))), None)
            found += bool(story)
            named += bool(story and words & _stems(story.name))
            by_bursts += any(day <= burst <= day + _DAY and words & risen for burst, risen in bursts)
        rows[target] = {
            "Events": len(own),
            "Sentivar": found,
            "With a word of the event in the name": named,
            "Word bursts": by_bursts,
            "Longest story, in days": max((story.end - story.start).days for story in stories),
        }
    return pd.DataFrame(rows).T


def explained_shifts(data: Path) -> pd.DataFrame:
    rows = {}
    for findings in (_findings(_study(data, corpus)) for corpus in STUDIES):
        for total in findings.targets:
            shifts = [shift for shift in findings.variations if shift.target == total.target]
            parts = [sum(max(reason.points, 0) for reason in shift.reasons) / shift.points for shift in shifts]
            rows[total.target] = {
                "Posts": f"{total.posts:,}",
                "Stories": sum(story.target == total.target for story in findings.stories),
                "Shifts": len(shifts),
                "With a reason": np.count_nonzero(parts),
                "Median part that reasons explain": f"{np.median(parts):.0%}",
            }
    return pd.DataFrame(rows).T


def calm_runs(data: Path, seed: int = 1) -> pd.DataFrame:
    """The share of buckets that start a story, or a published shift of any kind, where nothing happened."""
    random, rows = np.random.default_rng(seed), {}
    for corpus, (_, bucket) in STUDIES.items():
        for target, posts in _study(data, corpus).posts.groupby("target"):
            shuffled = [posts.assign(time=random.permutation(posts["time"])) for _ in range(SHUFFLES)]
            rows[f"{target}, dates shuffled"] = _false_findings(shuffled, bucket)
    pool = _study(data, "covid-london-2020").posts
    for name, weekly_shares, week, dispersion in [
        ("Simulated, variance × 5", [USUAL] * 7, [300] * 7, 5),
        ("Simulated, variance × 15", [USUAL] * 7, [300] * 7, 15),
        ("Weekends 15 points more negative", [USUAL] * 5 + [RISEN] * 2, [500] * 5 + [250] * 2, 2.5),
    ]:
        shares, volumes = np.tile(weekly_shares, (DAYS // 7, 1)), np.tile(week, DAYS // 7)
        curves = (simulated(random, shares, random.poisson(volumes), dispersion) for _ in range(CURVES))
        rows[name] = _false_findings([pd.concat(_dealt(pool, curve.counts, random)) for curve in curves], "day")
    return pd.DataFrame(rows).T


def _dealt(pool: pd.DataFrame, counts: np.ndarray, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    """Deal real posts at random to the days of a curve, so many of each sentiment as it has."""
    days = pd.date_range("2024-01-01", periods=len(counts), tz="UTC")
    for sentiment, by_day in zip(SENTIMENTS, counts.T, strict=True):
        posts = pool[pool["sentiment"] == sentiment].sample(by_day.sum(), replace=True, random_state=random)
        yield posts.assign(time=days.repeat(by_day))


def _false_findings(corpora: list[pd.DataFrame], bucket: str) -> dict[str, str]:
    """Run on several corpora at once, each as a target whose name is put in front of its posts."""
    names = [f"calm{number}x" for number in range(len(corpora))]
    posts = pd.concat(own.assign(text=f"{name} " + own["text"]) for name, own in zip(names, corpora, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        posts = posts.assign(id=range(len(posts)))[["id", "time", "author", "text", "sentiment"]]
        posts.to_parquet(file := Path(folder, "posts.parquet"), index=False)
        options = {"bucket": bucket, "label_column": "sentiment", "output": Path(folder, "out")}
        findings = _findings(commands.run(input=file, target=names, **options))
    buckets = sum(total.buckets for total in findings.targets)
    counts = {
        "Start a story": len(findings.stories),
        "Start a published shift": len(findings.variations),
        "Of those, confirmed by reasons": sum(not shift.sure for shift in findings.variations),
    }
    return {"Buckets": f"{buckets:,}"} | {name: f"{count / buckets:.2%}" for name, count in counts.items()}


def _word_bursts(posts: pd.DataFrame) -> list[tuple[pd.Timestamp, set[str]]]:
    """The baseline. Return the days on which some words are far commoner than in the 21 before, the surest first."""
    posts = posts.sort_values("time")
    posts = posts[~pd.Index(Texts(posts["tokens"]).copies).duplicated()]
    texts, (places, days) = Texts(posts["tokens"]), pd.factorize(posts["time"].dt.floor("D"))
    in_day = sparse.csr_array((np.ones(len(posts)), (places, np.arange(len(posts)))))
    uses, totals, found = in_day @ texts.words, in_day.sum(axis=1), []
    for at in range(1, len(days)):
        earlier, today = slice(max(at - 21, 0), at), uses[[at]].toarray()[0]
        usual = (uses[earlier].sum(axis=0) + 0.5) / (totals[earlier].sum() + 1)
        words = np.flatnonzero((today >= 4) & (today >= 3 * usual * totals[at]))
        p_values = binom.sf(today[words] - 1, totals[at], usual[words])
        if (is_burst := p_values < 1e-7).any():
            found.append((p_values.min(), days[at], _stems(" ".join(texts.spellings[words[is_burst]]))))
    return [(day, words) for _, day, words in sorted(found, key=lambda burst: burst[0])]


def _stems(text: str) -> set[str]:
    stems: Iterable[str | None] = subject_stems(split(tokenise(pa.array([text]))).vocabulary).to_pylist()
    return set(filter(None, stems))


@cache
def _study(data: Path, corpus: str) -> Result:
    targets, bucket = STUDIES[corpus]
    return commands.run(input=data / "corpora" / corpus, target=targets, bucket=bucket, output=f"build/eval/{corpus}")


def _findings(result: Result) -> RunSummary:
    assert isinstance(result.findings, RunSummary)
    return result.findings
