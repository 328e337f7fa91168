"""Fit the model that ships in the package, on people's labels and the teacher's."""

from functools import cache
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import softmax

from sentivar_kernels.adagrad import Examples
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment import maxent
from sentivar_spark.sentiment.reading import prepare
from sentivar_spark.text.targets import Target, for_each_target, target_named
from sentivar_spark.text.tokens import tokenise
from sentivar_spark.text.vocabulary import Encoded
from training.labels.examples import even_weights

# The weight of a post of each set, against 1 for one that the teacher labelled.
WEIGHTS = {
    "train-semeval": 0.6,
    "topics-2016": 0.4,
    "train-figure-eight": 0.4,
    "train-reddit": 0.2,
    "train-news": 1.0,
    "train-aspects": 1.0,
    "train-finance": 1.0,
    "train-reviews": 1.0,
    "app-reviews": 0.6,
    "device-reviews": 0.6,
    "patterns": 0.4,
}
MAXENT_RATE, MAXENT_PASSES = 0.05, 3
MAXENT_SHARE = 0.2


def prepared(posts: pd.DataFrame) -> Encoded:
    tokens, topics = tokenise(pa.array(posts["text"])), pa.array(posts["topic"])
    return prepare(for_each_target(Target.marked_in, tokens, topics, cache(target_named)))


def wanted(labelled: pd.DataFrame, taught: pd.DataFrame) -> np.ndarray:
    """Return each post's probability of each sentiment times its weight, for people's labels and then the teacher's."""
    weights = (even_weights(labelled) * labelled["set"].map(WEIGHTS)).to_numpy()
    one_hot = np.eye(len(SENTIMENTS))[labelled["label"].map(SENTIMENTS.index)]
    return np.r_[one_hot * weights[:, None], softmax(taught[list(SENTIMENTS)].to_numpy(), axis=1)].astype(np.float32)


def fit_maxent(posts: Encoded, targets: np.ndarray) -> np.ndarray:
    rows = Examples(*maxent.features(posts), np.zeros((len(targets), 0), np.float32), targets)
    fits = maxent.passes(rows, np.arange(len(targets)), np.zeros((0, len(SENTIMENTS))), MAXENT_RATE, seed=0)
    return next(islice(fits, MAXENT_PASSES - 1, None))[0]
