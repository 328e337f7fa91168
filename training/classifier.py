"""Fit the classifier that ships in the package."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.sentiment import SENTIMENTS, maxent, models
from sentivar_spark.sentiment.labeller import prepare
from sentivar_spark.text.tokens import tokenise
from training import datasets

PENALTY = 10.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    posts = pd.concat(datasets.training_and_development(options.data))
    targets = (posts["label"].to_numpy()[:, None] == np.array(SENTIMENTS)).astype(float)
    rows = maxent.features(prepare(tokenise(pa.array(posts["text"]))))
    weights = maxent.fit(rows, targets / targets.mean(axis=0) / len(SENTIMENTS), PENALTY)
    options.output.write_bytes(models.dump(weights))


if __name__ == "__main__":
    main()
