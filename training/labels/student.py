"""Fit the model that ships in the package, on people's labels and the teacher's."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_kernels.features import CONSTANT
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment import maxent
from sentivar_spark.sentiment.classifiers import prepare
from sentivar_spark.sentiment.models import Model
from sentivar_spark.sentiment.training import Score
from sentivar_spark.text.tokens import tokenise
from sentivar_spark.text.vocabulary import Encoded
from training import datasets
from training.network import fit_network

PENALTY = 12.0
PRIOR_WEIGHT = 0.5  # The whole prior would be best for accuracy, and none of it for macro recall.
WEIGHTS = {"train-semeval": 1.0, "train-figure-eight": 0.5, "teacher": 1.5}  # Chosen on the development split


def prepared(texts: pd.Series) -> Encoded:
    return prepare(tokenise(pa.array(texts)))


def fit(posts: pd.DataFrame, teacher: Path) -> Model:
    """The network and MaxEnt are fitted apart, and their scores averaged."""
    taught = pd.concat(map(pd.read_parquet, sorted(teacher.glob("labels-*.parquet"))))
    labels = np.eye(len(SENTIMENTS))[posts["label"].map(SENTIMENTS.index)]
    targets = np.r_[
        labels / labels.mean(axis=0) / len(SENTIMENTS) * posts["set"].map(WEIGHTS).to_numpy()[:, None],
        taught[list(SENTIMENTS)].to_numpy() * WEIGHTS["teacher"],
    ]
    texts = prepared(pd.concat([posts["text"], taught["text"]]))
    model = fit_network(texts, targets, dict(np.load(teacher / "words.npz")))
    weights = maxent.fit(maxent.features(texts), targets, PENALTY)
    model = replace(model, weights=weights / 2, output=model.output / 2)

    # Both were taught that the sentiments are equally common. A user's posts are taken to be as often neutral as the
    # training tweets are, and to lean neither way.
    neutral = labels[:, 1].mean()
    model.weights[CONSTANT] += np.log([(1 - neutral) / 2, neutral, (1 - neutral) / 2]) * PRIOR_WEIGHT
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("teacher", type=Path)
    parser.add_argument("output", type=Path, nargs="?", help="without it, score on the development split instead")
    options = parser.parse_args()
    training, development = datasets.training_and_development(options.data)
    if options.output:
        options.output.write_bytes(fit(pd.concat([training, development]), options.teacher).dump())
    else:
        guessed = fit(training, options.teacher).scores(prepared(development["text"])).argmax(axis=1)
        print(Score.of(guessed, development["label"].map(SENTIMENTS.index).to_numpy()))


if __name__ == "__main__":
    main()
