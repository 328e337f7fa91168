"""Tokens → sentiments."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.ingest.targets import EVERYTHING, Target, parse_targets
from sentivar_spark.sentiment import SENTIMENTS, models
from sentivar_spark.sentiment.huggingface import HuggingFaceModel
from sentivar_spark.sentiment.lexicon import final_scores
from sentivar_spark.settings import LabelSettings
from sentivar_spark.text.english import is_english
from sentivar_spark.text.entities import unescape
from sentivar_spark.text.normalise import without_links
from sentivar_spark.text.slang import translate
from sentivar_spark.text.tokens import split, tokenise
from sentivar_spark.text.vocabulary import Encoded

BATCH = 25_000


class Labeller(NamedTuple):
    targets: tuple[Target, ...]
    as_paper: bool = False
    model: bytes | HuggingFaceModel | None = None  # None for the shipped one
    any_language: bool = False
    is_given: bool = False  # Whether the user has labelled the posts.

    @classmethod
    def of(cls, settings: LabelSettings) -> "Labeller":
        targets = tuple(parse_targets(settings.target, settings.exclude)) or (EVERYTHING,)
        model: bytes | HuggingFaceModel | None = models.read(settings.model) if settings.model else None
        if settings.hf_model:
            model = HuggingFaceModel.find(settings.hf_model, settings.label_map)
        return cls(targets, settings.as_paper, model, settings.language == "any", bool(settings.label_column))

    def label(self, texts: pa.Array, targets: pa.Array) -> tuple[pa.Array, np.ndarray]:
        """Each post's tokens, without its target's name, and its sentiment, which is None if it isn't English.

        It is None too where labels are given.
        """
        texts = texts.cast(pa.large_string())
        whole = tokenise(texts)
        tokens, sentiments = self._by_target(Target.hidden_in, whole, targets), np.full(len(texts), None)
        if not self.is_given:
            wanted = np.ones(len(texts), bool) if self.any_language else is_english(whole, self.as_paper)
            sentiments[wanted] = self._judge(*(column.filter(wanted) for column in (texts, tokens, targets)))
        return tokens, sentiments

    def tokenise(self, texts: pa.Array, target: str) -> pa.Array:
        return self._by_target(Target.hidden_in, tokenise(texts), pa.repeat(target, len(texts)))

    def label_parts(self, parts: pa.Array, target: str, of_posts: np.ndarray) -> np.ndarray:
        """The sentiments of parts of posts. Where the user labelled the posts, their parts have the same."""
        if self.is_given:
            return of_posts
        return self._judge(parts, self.tokenise(parts, target), pa.repeat(target, len(parts)))

    def certainty(self, tokens: pa.Array) -> np.ndarray:
        """The probability of each text's likeliest sentiment, where the model is Sentivar's own. Else it is 1."""
        if self.is_given or isinstance(self.model, HuggingFaceModel):
            return np.ones(len(tokens))
        scores = _parsed(self.model).scores(prepare(tokens))
        return 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)

    def _judge(self, texts: pa.Array, tokens: pa.Array, targets: pa.Array) -> np.ndarray:
        if not isinstance(self.model, HuggingFaceModel):
            return _sentiments(tokens, self.model, self.as_paper)
        masked = self._by_target(Target.masked_in, without_links(texts), targets)
        return np.array(self.model.label(list(map(unescape, masked.to_pylist()))), object)

    def _by_target(
        self, change: Callable[[Target, pa.Array], pa.Array], strings: pa.Array, targets: pa.Array
    ) -> pa.Array:
        """The strings, each changed for its own row's target."""
        names = targets.dictionary_encode()
        known, numbers = {target.name: target for target in self.targets}, names.indices.to_numpy()
        order = np.argsort(numbers, kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(numbers)))
        changed = [
            change(known.get(name, EVERYTHING), strings.take(rows))
            for name, rows in zip(names.dictionary.to_pylist(), groups, strict=False)
        ]
        return pa.concat_arrays([strings[:0], *changed]).take(np.argsort(order))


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


def _parsed(model: bytes | None) -> models.Model:
    return models.parse(model) if model else models.shipped()


def _sentiments(tokens: pa.Array, model: bytes | None, as_paper: bool = False) -> np.ndarray:
    posts = prepare(tokens)
    verdicts = _parsed(model).scores(posts).argmax(axis=1) - 1
    return np.array(SENTIMENTS, object)[1 + (three_rules(final_scores(posts), verdicts) if as_paper else verdicts)]
