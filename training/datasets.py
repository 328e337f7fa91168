"""The labelled and unlabelled tweets that the shipped model is built from."""

import csv
import zlib
from pathlib import Path

import pandas as pd

TRAINING_SETS = ("train-semeval", "train-figure-eight")


def labelled(data: Path, name: str) -> pd.DataFrame:
    """Return the labelled data set of this name, with the columns `label`, `topic` and `text`."""
    return pd.read_csv(data / "sentiment" / f"{name}.tsv.gz", sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def training_and_development(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training sets as a training and a development split.

    The development split has the tweets of a fifth of SemEval 2016's topics, so that it tests on unseen topics.
    """
    posts = pd.concat([labelled(data, name).assign(set=name) for name in TRAINING_SETS], ignore_index=True)
    topics = labelled(data, "topics-2016")
    unseen = topics[topics["topic"].map(lambda topic: zlib.crc32(topic.encode()) % 5 == 0)]
    held_out = _letters(posts["text"]).isin(_letters(unseen["text"]))
    return posts[~held_out], posts[held_out]


def unlabelled(data: Path) -> pd.Series:
    """Return the distinct tweets of all the corpora, in a fixed random order."""
    corpora = data / "corpora"
    tables = [pd.read_csv(path, usecols=["text"]) for path in sorted(corpora.glob("*/*.csv.gz"))]
    tables += [pd.read_json(path, lines=True)[["text"]] for path in sorted(corpora.glob("*/*.jsonl.gz"))]
    texts = pd.concat(tables, ignore_index=True)["text"].dropna()
    return texts[~_letters(texts).duplicated()].sample(frac=1, random_state=0)


def _letters(texts: pd.Series) -> pd.Series:
    """Return each text's letters without links and @names, to match tweets that two files spell differently."""
    return texts.str.lower().str.replace(r"http\S+|@\w+|[^a-z]", "", regex=True)
