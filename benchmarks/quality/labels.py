"""How right the labels are, beside VADER's."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentivar_spark import label_texts
from sentivar_spark.sentiment.classifiers import ThreeRuleClassifier
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.sentiment.training import Score
from sentivar_spark.text.english import is_any_language, is_english, is_english_by_dictionary
from sentivar_spark.text.targets import parse_targets
from sentivar_spark.text.tokens import tokenise
from training.datasets import labelled

TEST_SETS = ("test-tweeteval", "test-sentiment140", "test-gop-debate", "test-vader")
SIGNS = {"negative": -1, "neutral": 0, "positive": 1}


def vader(texts: list[str]) -> list[str]:
    """With the thresholds that its authors give."""
    analyser = SentimentIntensityAnalyzer()
    scores = (analyser.polarity_scores(text)["compound"] for text in texts)
    return ["positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral" for score in scores]


def papers_combiner(texts: list[str]) -> list[str]:
    return _label(
        Labeller((), ThreeRuleClassifier(), language_filter=is_any_language),
        pd.Series(texts),
        pd.Series([""] * len(texts)),
    )


def accuracy(data: Path) -> pd.DataFrame:
    labellers: dict[str, Callable[[list[str]], list[str]]] = {
        "Sentivar": label_texts,
        "The paper's combiner": papers_combiner,
        "VADER": vader,
    }
    sets = {name: labelled(data, name) for name in TEST_SETS}
    rows = {}
    for labeller, label in labellers.items():
        scores = {
            name: Score.of(np.array(label(posts["text"].tolist())), posts["label"].to_numpy())
            for name, posts in sets.items()
        }
        scores["mean"] = Score(*np.mean(list(scores.values()), axis=0))
        rows[labeller] = {
            name: f"{100 * score.accuracy:.1f} / {100 * score.macro_recall:.1f}" for name, score in scores.items()
        }
    return pd.DataFrame(rows).T


def net_sentiment(data: Path) -> pd.DataFrame:
    """Each topic is a target, so its name is hidden from the labeller as it is in a run."""
    posts = labelled(data, "topics-2017")
    posts = posts[posts.groupby("topic")["topic"].transform("size") >= 50].reset_index()
    targets = parse_targets(posts["topic"].unique())
    ours = _label(Labeller(targets, language_filter=is_any_language), posts["text"], posts["topic"])
    labels = pd.DataFrame({"people": posts["label"], "Sentivar": ours, "VADER": vader(posts["text"].tolist())})
    net = labels.map(SIGNS.get).groupby(posts["topic"]).mean()
    return (
        net.corr()
        .loc[["Sentivar", "VADER"], ["people"]]
        .round(3)
        .rename(columns={"people": f"Correlation over {len(net)} topics"})
    )


def english_filter(data: Path) -> pd.DataFrame:
    sets = {
        "English test tweets dropped": pd.concat(labelled(data, name)["text"] for name in TEST_SETS).tolist(),
        "Foreign tweets dropped": _foreign_tweets(data),
    }
    filters = {"Sentivar": is_english, "The paper's dictionary rule": is_english_by_dictionary}
    return pd.DataFrame(
        {
            f"{name}, of {len(texts):,}": {
                rule: f"{1 - passes(tokenise(pa.array(texts))).mean():.2%}" for rule, passes in filters.items()
            }
            for name, texts in sets.items()
        }
    )


def _label(labeller: Labeller, texts: pd.Series, targets: pd.Series) -> list[str]:
    return labeller.label(pa.array(texts), pa.array(targets)).sentiments.tolist()


def _foreign_tweets(data: Path) -> list[str]:
    """The format samples' tweets to which Twitter gave a language other than English."""
    names = ("snscrape.json", "twarc2-flat.jsonl", "twitter-v1.jsonl.gz")
    tweets = pd.concat(
        pd.read_json(data / "formats" / name, lines=True).rename(columns={"content": "text"})[["text", "lang"]]
        for name in names
    )
    return tweets["text"][tweets["lang"].notna() & ~tweets["lang"].isin(["en", "und"])].drop_duplicates().tolist()
