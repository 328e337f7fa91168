"""Tokens → sentiments."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.ingest.targets import Target
from sentivar_spark.sentiment import SENTIMENTS, maxent
from sentivar_spark.sentiment.lexicon import final_scores
from sentivar_spark.text.english import is_english
from sentivar_spark.text.slang import translate
from sentivar_spark.text.tokens import split, tokenise
from sentivar_spark.text.vocabulary import Encoded

BATCH = 10_000


class Labeller(NamedTuple):
    targets: tuple[Target, ...]
    as_paper: bool = False

    def label(self, texts: pd.Series, targets: pd.Series, given: pd.Series) -> pd.DataFrame:
        """Each post's `tokens`, without its target's name, and its `sentiment`, which is null if it isn't English.

        A `given` sentiment stands, in any language. A row with no target is no post, and gets neither.
        """
        written = tokenise(pa.array(texts.where(targets.notna(), None), pa.large_string(), from_pandas=True))
        tokens = self._without_names(written, targets)
        sentiments = given.to_numpy(object, copy=True)
        wanted = (targets.notna() & given.isna()).to_numpy()
        wanted[wanted] = is_english(written.filter(wanted), by_dictionary=self.as_paper)
        sentiments[wanted] = names((classify_as_paper if self.as_paper else classify)(prepare(tokens.filter(wanted))))
        return pd.DataFrame({"tokens": tokens.to_numpy(zero_copy_only=False), "sentiment": sentiments})

    def _without_names(self, tokens: pa.Array, targets: pd.Series) -> pa.Array:
        rows = targets.groupby(targets.to_numpy()).indices
        found = [target for target in self.targets if target.name in rows]
        hidden = pa.concat_arrays([tokens, *(target.hidden_in(tokens.take(rows[target.name])) for target in found)])
        places = np.arange(len(tokens))
        if found:
            places[np.concatenate([rows[target.name] for target in found])] = np.arange(len(tokens), len(hidden))
        return hidden.take(places)


def label_texts(texts: Iterable[str]) -> list[str]:
    """`negative`, `neutral` or `positive` for each text. This needs no Spark session."""
    if isinstance(texts, str):
        raise TypeError("label_texts takes a list of texts, not one string.")
    array = pa.array(list(texts), pa.large_string(), from_pandas=True)
    batches = (array.slice(start, BATCH) for start in range(0, len(array), BATCH))
    return [name for batch in batches for name in names(classify(prepare(tokenise(batch)))).tolist()]


def prepare(tokens: pa.Array) -> Encoded:
    """Posts as the scorers see them: tags as words, all names alike, all numbers alike and slang translated."""
    vocabulary, corpus = split(tokens)
    vocabulary = pc.utf8_ltrim(vocabulary, "#")
    vocabulary = pc.if_else(pc.starts_with(vocabulary, "@"), "@", vocabulary)
    vocabulary = pc.if_else(pc.utf8_is_digit(vocabulary), "0", vocabulary)
    return translate(Encoded(vocabulary, corpus))


def classify(posts: Encoded) -> np.ndarray:
    """The classifier's verdict on each post: -1, 0 or 1."""
    return (maxent.features(posts) @ _weights()).argmax(axis=1) - 1


def classify_as_paper(posts: Encoded) -> np.ndarray:
    return three_rules(final_scores(posts), classify(posts))


def three_rules(final_score: np.ndarray, classified: np.ndarray) -> np.ndarray:
    """Tan et al.'s combiner (section 3.2): a verdict beats neutral, and the lexicon wins a conflict if it is strong."""
    return np.where((classified == 0) | (np.abs(final_score) > 1), np.sign(final_score), classified)


def names(verdicts: np.ndarray) -> np.ndarray:
    return np.array(SENTIMENTS, object)[verdicts + 1]


@cache
def _weights() -> np.ndarray:
    with files(__package__).joinpath("model.npz").open("rb") as file:
        return np.load(file)["weights"].astype(np.float32)
