"""Labelling posts: tokenise, hide the target's name, filter by language and classify (Tan et al. 2014, section 3)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentivar_spark.sentiment.classifiers import Batch, Classifier, LearntClassifier
from sentivar_spark.text.english import is_english
from sentivar_spark.text.normalise import without_links
from sentivar_spark.text.spam import is_tag_list
from sentivar_spark.text.targets import EVERYTHING, Target
from sentivar_spark.text.tokens import tokenise

LanguageFilter = Callable[[pa.Array], np.ndarray]


class Labels(NamedTuple):
    tokens: pa.Array
    """Each post's tokens, without its target's name."""
    sentiments: np.ndarray
    """Each post's sentiment, which is None for one that is dropped."""
    dropped: np.ndarray
    """The reason for dropping each post, `spam` or `not_english`, or else None."""


class Labeller(NamedTuple):
    """All that decides the label of a post."""

    targets: tuple[Target, ...]
    classifier: Classifier = LearntClassifier()
    language_filter: LanguageFilter = is_english
    drops_spam: bool = False

    def label(self, texts: pa.Array, targets: pa.Array, given: np.ndarray | None = None) -> Labels:
        """Label posts, each with its target's name. `given` are the labels that the user has for them, if any."""
        texts = texts.cast(pa.large_string())
        all_tokens = tokenise(texts)
        tokens, (sentiments, dropped) = (
            self._by_target(Target.hidden_in, all_tokens, targets),
            np.full((2, len(texts)), None),
        )
        wanted = ~is_tag_list(texts) if self.drops_spam else np.ones(len(texts), bool)
        dropped[~wanted] = "spam"
        is_foreign = ~self.language_filter(all_tokens.filter(wanted))
        dropped[np.flatnonzero(wanted)[is_foreign]], wanted[wanted] = "not_english", ~is_foreign
        given = sentiments if given is None else given
        sentiments[wanted] = self._classify(
            texts.filter(wanted), tokens.filter(wanted), targets.filter(wanted), given[wanted]
        )
        return Labels(tokens, sentiments, dropped)

    def tokenise(self, texts: pa.Array, target: str) -> pa.Array:
        """Return the tokens of some texts about one target, without its name."""
        return self._by_target(Target.hidden_in, tokenise(texts), pa.repeat(target, len(texts)))

    def label_parts(self, parts: pa.Array, target: str, of_posts: np.ndarray) -> np.ndarray:
        """Return the sentiments of parts of posts, such as sentences. `of_posts` are the labels of their posts."""
        return self._classify(parts, self.tokenise(parts, target), pa.repeat(target, len(parts)), of_posts)

    def _classify(self, texts: pa.Array, tokens: pa.Array, targets: pa.Array, given: np.ndarray) -> np.ndarray:
        def masked_texts() -> pa.Array:
            return self._by_target(Target.masked_in, without_links(texts), targets)

        return self.classifier.classify(Batch(tokens, masked_texts, given))

    def _by_target(
        self, change: Callable[[Target, pa.Array], pa.Array], strings: pa.Array, targets: pa.Array
    ) -> pa.Array:
        """Apply `change` to each string, with the target that its row names."""
        names = targets.dictionary_encode()
        known, numbers = {target.name: target for target in self.targets}, names.indices.to_numpy()
        order = np.argsort(numbers, kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(numbers)))
        changed = [
            change(known.get(name, EVERYTHING), strings.take(rows))
            for name, rows in zip(names.dictionary.to_pylist(), groups, strict=False)
        ]
        return pa.concat_arrays([strings[:0], *changed]).take(np.argsort(order))
