"""Tokens → sentiments."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.ingest.targets import Target, parse_targets
from sentivar_spark.sentiment import SENTIMENTS, models
from sentivar_spark.sentiment.huggingface import HuggingFaceModel
from sentivar_spark.sentiment.lexicon import final_scores
from sentivar_spark.settings import RunSettings
from sentivar_spark.text.english import is_english
from sentivar_spark.text.normalise import unescape, without_links
from sentivar_spark.text.slang import translate
from sentivar_spark.text.tokens import split, tokenise
from sentivar_spark.text.vocabulary import Encoded

BATCH = 25_000


class Labeller(NamedTuple):
    targets: tuple[Target, ...]
    as_paper: bool = False
    model: bytes | HuggingFaceModel | None = None  # None for the shipped one
    any_language: bool = False

    @classmethod
    def of(cls, settings: RunSettings) -> "Labeller":
        targets = tuple(parse_targets(settings.target, settings.exclude))
        model: bytes | HuggingFaceModel | None = models.read(settings.model) if settings.model else None
        if settings.hf_model:
            model = HuggingFaceModel.find(settings.hf_model, settings.label_map)
        return cls(targets, settings.method == "paper", model, settings.language == "any")

    def label(self, texts: pd.Series, targets: pd.Series, given: pd.Series) -> pd.DataFrame:
        """Each post's `tokens`, without its target's name, and its `sentiment`, which is null if it isn't English.

        A `given` sentiment stands, in any language. A row with no target is no post, and gets neither.
        """
        written = pa.array(texts.where(targets.notna(), None), pa.large_string(), from_pandas=True)
        whole = tokenise(written)
        tokens = self._by_target(Target.hidden_in, whole, targets)
        sentiments = given.to_numpy(object, copy=True)
        wanted = (targets.notna() & given.isna()).to_numpy()
        if not self.any_language:
            wanted[wanted] = is_english(whole.filter(wanted), by_dictionary=self.as_paper)
        if isinstance(self.model, HuggingFaceModel):
            masked = self._by_target(Target.masked_in, without_links(written), targets).filter(wanted)
            sentiments[wanted] = self.model.label(list(map(unescape, masked.to_pylist())))
        else:
            sentiments[wanted] = _sentiments(tokens.filter(wanted), self.model, self.as_paper)
        return pd.DataFrame({"tokens": tokens.to_numpy(zero_copy_only=False), "sentiment": sentiments})

    def _by_target(
        self, change: Callable[[Target, pa.Array], pa.Array], strings: pa.Array, targets: pd.Series
    ) -> pa.Array:
        """The strings, each changed for its own row's target."""
        rows = targets.groupby(targets.to_numpy()).indices
        found = [target for target in self.targets if target.name in rows]
        changed = pa.concat_arrays([strings, *(change(target, strings.take(rows[target.name])) for target in found)])
        places = np.arange(len(strings))
        if found:
            places[np.concatenate([rows[target.name] for target in found])] = np.arange(len(strings), len(changed))
        return changed.take(places)


def label_texts(texts: Iterable[str], model: str | None = None) -> list[str]:
    """`negative`, `neutral` or `positive` for each text, by the shipped model or a model file, without Spark."""
    if isinstance(texts, str):
        raise TypeError("label_texts takes a list of texts, not one string.")
    content, texts, labels = models.read(model) if model else None, iter(texts), []
    while batch := list(islice(texts, BATCH)):
        labels += _sentiments(tokenise(pa.array(batch, pa.large_string(), from_pandas=True)), content).tolist()
    return labels


def prepare(tokens: pa.Array) -> Encoded:
    """Posts as the scorers see them: tags as words, all names alike, all numbers alike and slang translated."""
    vocabulary, corpus = split(tokens)
    vocabulary = pc.utf8_ltrim(vocabulary, "#")
    vocabulary = pc.if_else(pc.starts_with(vocabulary, "@"), "@", vocabulary)
    vocabulary = pc.if_else(pc.utf8_is_digit(vocabulary), "0", vocabulary)
    return translate(Encoded(vocabulary, corpus))


def three_rules(final_score: np.ndarray, classified: np.ndarray) -> np.ndarray:
    """Tan et al.'s combiner (section 3.2): a verdict beats neutral, and the lexicon wins a conflict if it is strong."""
    return np.where((classified == 0) | (np.abs(final_score) > 1), np.sign(final_score), classified)


def _sentiments(tokens: pa.Array, model: bytes | None, as_paper: bool = False) -> np.ndarray:
    posts = prepare(tokens)
    verdicts = (models.parse(model) if model else models.shipped()).scores(posts).argmax(axis=1) - 1
    return np.array(SENTIMENTS, object)[1 + (three_rules(final_scores(posts), verdicts) if as_paper else verdicts)]
