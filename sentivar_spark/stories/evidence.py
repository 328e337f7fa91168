"""The texts that a reason is fitted on, and what they can prove."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import betainc

from sentivar_kernels.corpus import Corpus, take
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.content import Vocabulary, copy_keys, learn_vocabulary
from sentivar_spark.text.strings import matches
from sentivar_spark.text.vocabulary import incidence


@dataclass
class Evidence:
    """A row for each text, with the weight that it has on each side."""

    texts: list[str]
    tokens: pa.Array
    vocabulary: Vocabulary
    corpus: Corpus
    foreground: np.ndarray
    background: np.ndarray

    @classmethod
    def gather(cls, foreground: pd.DataFrame, background: pd.DataFrame, collapse_copies: bool = True) -> "Evidence":
        """From posts with `text` and `tokens`. The result doesn't depend on their order.

        Copies of a text are not independent voices, so together they weigh the square root of their number, which the
        sides divide as they do the copies.
        """
        posts = pd.concat([foreground.assign(side=1), background.assign(side=0)], ignore_index=True)
        posts["copy"] = copy_keys(pa.array(posts["tokens"], pa.large_string()))
        posts["retweet"] = posts["tokens"].str.startswith(" rt @")
        posts = posts.sort_values(["copy", "side", "retweet", "text"], ascending=[True, False, True, True])
        first = ~posts["copy"].duplicated().to_numpy() | (not collapse_copies)
        row = np.cumsum(first) - 1
        copies, in_foreground = np.bincount(row), np.bincount(row, posts["side"].to_numpy(float))
        tokens = pa.array(posts["tokens"][first], pa.large_string())
        tokens = pc.if_else(matches(tokens, r"^( rt| [^\pL#][^ ]*)*$"), "", tokens)  # Names alone say nothing.
        weight = 1 / np.sqrt(copies)
        sides = in_foreground * weight, (copies - in_foreground) * weight
        return cls(posts["text"][first].tolist(), tokens, *learn_vocabulary(tokens, copies=copies), *sides)

    @cached_property
    def words(self) -> sparse.csr_array:
        """Text × word: 1 where the text has the word."""
        return incidence(self.corpus, len(self.vocabulary.stems))

    @cached_property
    def sides(self) -> tuple[Corpus, Corpus]:
        """The texts of the foreground and of the background, each once."""
        return take(self.corpus, np.flatnonzero(self.foreground)), take(self.corpus, np.flatnonzero(self.background))

    @cached_property
    def valences(self) -> np.ndarray:
        """By word: its strength in the lexicon."""
        return valences(pa.array(self.vocabulary.spellings, pa.string()))

    @cached_property
    def excess(self) -> np.ndarray:
        """By text. Its sum over some texts is how many more the foreground has than the background foretells."""
        return self.foreground - self.background * self.foreground.sum() / self.background.sum()

    @cached_property
    def newness(self) -> np.ndarray:
        """By word: the share of its uses in the foreground that the background doesn't foretell."""
        return self.excess @ self.words / np.maximum(self.foreground @ self.words, 1e-9)

    @cached_property
    def word_chances(self) -> np.ndarray:
        """By word: `chance` of the texts that have it."""
        return self.chance(self.words)

    def chance(self, sets: np.ndarray | sparse.csr_array, among: np.ndarray | None = None) -> np.ndarray:
        """By column of a text × set matrix, the chance of so great a lean to the foreground if the sides are alike.

        It is the binomial tail, which takes weights that aren't whole.
        """
        foreground, background = (
            side if among is None else side * among for side in (self.foreground, self.background)
        )
        share = foreground.sum() / max(foreground.sum() + background.sum(), 1e-9)
        found = foreground @ sets
        return np.where(found > 0, betainc(np.maximum(found, 1e-9), background @ sets + 1, share), 1.0)

    def word_weights(self, members: np.ndarray, others: np.ndarray) -> np.ndarray:
        """How much each word sets the foreground's `members` apart from texts with the weights `others`."""
        weights = members * self.foreground
        inside = weights @ self.words / max(weights.sum(), 1e-9)
        outside = (others @ self.words + 1) / (others.sum() + 2)
        return inside * np.log(np.maximum(inside / outside, 1))
