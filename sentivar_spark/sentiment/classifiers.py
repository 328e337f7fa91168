"""The ways of giving texts a sentiment, behind one protocol."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple, Protocol

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment import models
from sentivar_spark.sentiment.lexicon import final_scores
from sentivar_spark.text.slang import translate
from sentivar_spark.text.tokens import split, tokenise
from sentivar_spark.text.vocabulary import Encoded

BATCH = 25_000  # The texts that `label_texts` takes at a time.


class Batch(NamedTuple):
    """Some texts to classify, in each form that a classifier may need."""

    tokens: pa.Array
    """Each text's tokens, without its target's name."""
    masked_texts: Callable[[], pa.Array]
    """A function that returns the texts as they were written, without links and with an X for the target's name."""
    given: np.ndarray
    """The sentiments that the texts' posts already have."""


class Classifier(Protocol):
    def classify(self, batch: Batch) -> np.ndarray:
        """Return each text's sentiment."""

    def certainty(self, tokens: pa.Array) -> np.ndarray:
        """Return the probability of each text's likeliest sentiment, or 1 if that isn't known."""


class GivenLabels(msgspec.Struct, frozen=True, tag=True):
    """The user's own labels. A part of a post has the label of the whole."""

    def classify(self, batch: Batch) -> np.ndarray:
        return batch.given

    def certainty(self, tokens: pa.Array) -> np.ndarray:
        return np.ones(len(tokens))


class LearntClassifier(msgspec.Struct, frozen=True, tag=True):
    """Sentivar's own model: the shipped one, or one that `sentivar train` made."""

    model_file: bytes | None = None  # It is None for the shipped model.

    def classify(self, batch: Batch) -> np.ndarray:
        return self.classify_tokens(batch.tokens)

    def classify_tokens(self, tokens: pa.Array) -> np.ndarray:
        return np.array(SENTIMENTS, object)[1 + self.signs(prepare(tokens))]

    def signs(self, posts: Encoded) -> np.ndarray:
        """Return -1, 0 or 1 for each post that is negative, neutral or positive."""
        return self._model().scores(posts).argmax(axis=1) - 1

    def certainty(self, tokens: pa.Array) -> np.ndarray:
        scores = self._model().scores(prepare(tokens))
        return 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)

    def _model(self) -> models.Model:
        return models.parse(self.model_file) if self.model_file else models.shipped()


class ThreeRuleClassifier(LearntClassifier, frozen=True, tag=True):
    """Tan et al.'s combination of the model with the lexicon (section 3.2)."""

    def signs(self, posts: Encoded) -> np.ndarray:
        return three_rules(final_scores(posts), super().signs(posts))


def three_rules(final_score: np.ndarray, classified: np.ndarray) -> np.ndarray:
    """Combine the lexicon's scores with the model's signs.

    Any verdict beats neutral, and in a conflict the lexicon wins if its score is strong.
    """
    return np.where((classified == 0) | (np.abs(final_score) > 1), np.sign(final_score), classified)


def prepare(tokens: pa.Array) -> Encoded:
    """Encode posts for the model: tags become words, all names and all numbers look alike, and slang is translated."""
    vocabulary, corpus = split(tokens)
    vocabulary = pc.utf8_ltrim(vocabulary, "#")
    vocabulary = pc.if_else(pc.starts_with(vocabulary, "@"), "@", vocabulary)
    vocabulary = pc.if_else(pc.utf8_is_digit(vocabulary), "0", vocabulary)
    return translate(Encoded(vocabulary, corpus))


def label_texts(texts: Iterable[str], model: str | None = None) -> list[str]:
    """Return `negative`, `neutral` or `positive` for each text, by the shipped model or a model file, without Spark."""
    if isinstance(texts, str):
        raise TypeError("label_texts takes a list of texts, not one string.")
    classifier, texts, labels = LearntClassifier(models.read(model) if model else None), iter(texts), []
    while batch := list(islice(texts, BATCH)):
        labels += classifier.classify_tokens(tokenise(pa.array(batch, pa.large_string(), from_pandas=True))).tolist()
    return labels
