"""Labelling posts: tokenise, mark the target's name, filter by language and classify (Tan et al. 2014, section 3)."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentivar_spark.sentiment.classifiers import Batch, Classifier, LearntClassifier
from sentivar_spark.text.language_filters import LanguageFilter, is_in_language
from sentivar_spark.text.languages import ENGLISH, Language
from sentivar_spark.text.normalise import without_links
from sentivar_spark.text.spam import is_tag_list
from sentivar_spark.text.targets import EVERYTHING, Target, for_each_target, target_of_value, without_marks
from sentivar_spark.text.tokens import tokenise

NOT_ENGLISH, OTHER_LANGUAGE = "not_english", "other_language"


class Labels(NamedTuple):
    tokens: pa.Array
    """Each post's tokens, without its target's name."""
    sentiments: np.ndarray
    """Each post's sentiment, which is None for one that is dropped."""
    dropped: np.ndarray
    """The reason for dropping each post, `spam`, `not_english` or `other_language`, or else None."""


class Labeller(NamedTuple):
    """All that decides the label of a post."""

    targets: tuple[Target, ...]
    classifier: Classifier = LearntClassifier()
    language_filter: LanguageFilter = is_in_language
    drops_spam: bool = False
    language: Language = ENGLISH
    names_are_values: bool = False
    """Whether the targets are a column's values. Then `targets` may be empty, and any name is a target."""

    def label(self, texts: pa.Array, targets: pa.Array, given: np.ndarray | None = None) -> Labels:
        """Label posts toward the targets that they name. `given` are the labels that the user has for them, if any."""
        texts = texts.cast(pa.large_string()).fill_null("")
        all_tokens, (sentiments, dropped) = tokenise(texts), np.full((2, len(texts)), None)
        marked = for_each_target(Target.marked_in, all_tokens, targets, self.target)
        wanted = ~is_tag_list(texts) if self.drops_spam else np.ones(len(texts), bool)
        dropped[~wanted] = "spam"
        is_foreign = ~self.language_filter(texts.filter(wanted), all_tokens.filter(wanted), self.language)
        dropped[np.flatnonzero(wanted)[is_foreign]] = NOT_ENGLISH if self.language.is_english else OTHER_LANGUAGE
        wanted[wanted] = ~is_foreign
        given = sentiments if given is None else given
        sentiments[wanted] = self._classify(
            texts.filter(wanted), marked.filter(wanted), targets.filter(wanted), given[wanted]
        )
        return Labels(self.language.tag(without_marks(marked)), sentiments, dropped)

    def target(self, name: str) -> Target:
        """Return the target of this name, which a column's value may have made."""
        known = next((target for target in self.targets if target.name == name), None)
        return known or (target_of_value(name) if self.names_are_values else EVERYTHING)

    def label_parts(self, parts: pa.Array, marked: pa.Array, targets: pa.Array, of_posts: np.ndarray) -> np.ndarray:
        """Return the sentiments of parts of posts, such as sentences, toward whatever their tokens have `marked`.

        `targets` and `of_posts` are their posts' targets and labels.
        """
        return self._classify(parts, marked, targets, of_posts)

    def _classify(self, texts: pa.Array, marked: pa.Array, targets: pa.Array, given: np.ndarray) -> np.ndarray:
        def masked_texts() -> pa.Array:
            return for_each_target(Target.masked_in, without_links(texts), targets, self.target)

        return self.classifier.classify(Batch(marked, masked_texts, given))
