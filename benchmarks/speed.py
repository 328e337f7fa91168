"""Print the speed figures of docs/figures.md. A time is the median of three, taken in turn after a warm-up."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import tomotopy
from isal import igzip
from pyspark.sql import functions as F
from threadpoolctl import threadpool_limits

from benchmarks import corpora
from benchmarks.labels import vader
from benchmarks.printing import print_table
from sentivar_kernels.corpus import take
from sentivar_spark import label_texts
from sentivar_spark.ingest.plan import plan
from sentivar_spark.ingest.posts import scan
from sentivar_spark.ingest.splits import split_file
from sentivar_spark.ingest.survey import find_files
from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.models import FBLDA, RCBLDA
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.session import spark_session
from sentivar_spark.settings import RunSettings
from sentivar_spark.text.content import learn_vocabulary

POSTS, SWEEPS, RECORDS = 40_000, 100, 6_000_000
KEYWORDS = ("hancock", "sweden")


class Race(NamedTuple):
    work: str
    peer: str
    amount: int
    unit: str
    ours: Callable[[], object]
    theirs: Callable[[], object]

    def run(self) -> dict[str, str]:
        rounds = [[_seconds(side) for side in (self.ours, self.theirs)] for _ in range(4)]
        ours, theirs = (self.amount / statistics.median(times) for times in zip(*rounds[1:], strict=True))
        rates = {"Sentivar": f"{ours:,.0f} {self.unit}/s", "Peer's rate": f"{theirs:,.0f}"}
        return {"Peer": self.peer, **rates, "Ratio": f"{ours / theirs:.1f}"}


def samplers(data: Path) -> Iterator[Race]:
    """A third of the posts are the foreground. Each fit starts from scratch."""
    posts = corpora.tweets(data, "london").sample(POSTS, random_state=0)
    vocabulary, corpus = learn_vocabulary(pa.array(posts["tokens"]))
    foreground, background = take(corpus, np.arange(POSTS // 3)), take(corpus, np.arange(POSTS // 3, POSTS))
    documents = [[vocabulary.stems[word] for word in words] for words in np.split(corpus.words, corpus.starts[1:-1])]
    untrained = tomotopy.LDAModel(k=40, seed=1)
    untrained.optim_interval = 0
    for words in filter(None, documents):
        untrained.add_doc(words)
    untrained.train(0, workers=1)
    copies = [untrained.copy() for _ in range(8)]

    def peer() -> None:
        copies.pop().train(SWEEPS, workers=1)

    fits: dict[str, Callable[..., object]] = {
        "FB-LDA, 20 + 20 topics": partial(FBLDA(sweeps=SWEEPS).fit_encoded, foreground, background),
        "RCB-LDA, 20 candidates": partial(
            RCBLDA(sweeps=SWEEPS).fit_encoded, foreground, background, take(corpus, np.arange(20))
        ),
    }
    for work, fit in fits.items():
        name = f"`tomotopy.LDAModel(k=40)`, {tomotopy.isa}"
        yield Race(work, name, SWEEPS * len(corpus.words), "tokens", partial(fit, vocabulary.stems), peer)


def labelling(data: Path) -> Iterator[Race]:
    texts = corpora.tweets(data, "london")["text"].sample(POSTS, random_state=1)
    peer = partial(vader, texts.tolist())
    yield Race("`label_texts`", "VADER", POSTS, "posts", partial(label_texts, texts.tolist()), peer)
    labeller, size = Labeller(tuple(parse_targets(["covid=covid*,coronavirus"]))), 10_000  # Spark's batch
    targets, given = pd.Series(["covid"] * size), pd.Series([None] * size)
    batches = [texts.iloc[start : start + size].reset_index(drop=True) for start in range(0, POSTS, size)]
    yield Race(
        "The whole UDF",
        "VADER",
        POSTS,
        "posts",
        lambda: [labeller.label(batch, targets, given) for batch in batches],
        peer,
    )


def scanning(data: Path) -> Iterator[Race]:
    """Two gzip files of real text. Both sides give each hit's time, author and text, and must find nearly the same."""
    with tempfile.TemporaryDirectory() as folder, spark_session() as spark:
        _write_snap(corpora.tweets(data, "london"), Path(folder))
        settings = RunSettings(input=(folder,), target=KEYWORDS, output="")
        found = []

        def ours() -> None:
            layouts = plan(find_files(settings.input), settings, alone=False).layouts
            splits = {str(layout): split_file(layout, file.size)[0] for file, (layout,) in layouts}
            hits = scan(spark, splits, tuple(parse_targets(KEYWORDS))).where("target is not null")
            found.append(hits.select(F.count(F.concat("seconds", "author", "text"))).collect()[0][0])

        def theirs() -> None:
            records = spark.read.text(folder, lineSep="\n\n").where(
                F.col("value").rlike(rf"(?i)\b({'|'.join(KEYWORDS)})\b")
            )
            fields = (F.regexp_extract("value", f"{line}\t(.*)", 1) for line in "TUW")
            found.append(records.select(F.count(F.concat(*fields))).collect()[0][0])

        yield Race("Scan of gzip SNAP files", "Spark's text source with `rlike`", RECORDS, "records", ours, theirs)
        print(f"Hits: {found[0]:,} by Sentivar, {found[1]:,} by the peer, which also matches inside URLs.")


def _write_snap(tweets: pd.DataFrame, folder: Path) -> None:
    texts = tweets["text"].str.replace(r"\s+", " ", regex=True).to_numpy()
    times, random = tweets["time"].dt.strftime("%Y-%m-%d %H:%M:%S").to_numpy(), np.random.default_rng(0)
    for name in ("a.txt.gz", "b.txt.gz"):
        with igzip.open(folder / name, "wt", compresslevel=3, encoding="utf-8") as file:
            for rows in np.split(random.integers(len(texts), size=RECORDS // 2), 100):
                file.write(
                    "".join(f"T\t{times[row]}\nU\thttp://twitter.com/u{row}\nW\t{texts[row]}\n\n" for row in rows)
                )


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    groups = {group.__name__: group for group in (samplers, labelling, scanning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("only", nargs="*", help=f"some of {', '.join(groups)}; all by default")
    options = parser.parse_args()
    with threadpool_limits(1):
        rows = {race.work: race.run() for name in options.only or groups for race in groups[name](options.data)}
    print_table("speed", pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
