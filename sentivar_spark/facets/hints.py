"""What the posts themselves say about which terms would make good facets."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sentivar_spark.text.english import dictionary, usual_frequencies
from sentivar_spark.text.strings import matches
from sentivar_spark.text.tokens import is_word
from sentivar_spark.text.vocabulary import Encoded, WordList, post_of_token, sum_by_post

TELLING = 0.3  # The net sentiment by which a term's passages must differ from the others for it to tell something.
FOREIGN_COMPANY = 0.2  # An unknown word is foreign if this share of the words around it are unknown too,
USUAL_COMPANY = 2  # and that is this many times the share in all the passages.
_DETERMINERS = ["the", "a", "an", "my", "our", "your", "his", "their", "its"]


def interest(posts: Encoded, terms: np.ndarray, spellings: list[str]) -> np.ndarray:
    """Score how well each term would name a facet. `terms` has the number of each word's term, or -1.

    A good name is more common here than in English at large, often follows "the" or "my", and is neither an account's
    nor a word of another language.
    """
    numbers, count = terms[posts.corpus.words] + 1, len(spellings) + 1
    is_noun = np.roll(WordList(_DETERMINERS).has(posts.vocabulary)[posts.corpus.words], 1)
    uses, as_noun = np.bincount(numbers, minlength=count)[1:], np.bincount(numbers, is_noun, count)[1:]
    words = pa.array(spellings, pa.string())
    lift = uses / uses.sum() / usual_frequencies(pc.utf8_ltrim(words, "#"))
    can_name = ~matches(words, "^@") & ~(_is_in_foreign_company(posts, numbers, count) & ~dictionary().has(words))
    return np.log(np.clip(lift, 1, 100)) * (0.3 + as_noun / (uses + 1)).clip(max=0.7) * can_name


def is_telling(has: sparse.csr_array, signs: np.ndarray) -> np.ndarray:
    """Return whether the passages with each term have a tone of their own, as those on an app's ads do."""
    uses, sums = has.sum(axis=0), signs @ has
    return np.abs(sums / np.maximum(uses, 1) - (signs.sum() - sums) / np.maximum(len(signs) - uses, 1)) >= TELLING


def _is_in_foreign_company(posts: Encoded, numbers: np.ndarray, count: int) -> np.ndarray:
    """Return whether each term comes among unknown words. A post that mixes two languages passes the filter."""
    is_plain = is_word(posts.vocabulary)
    is_unknown, passage = is_plain & ~dictionary().has(posts.vocabulary), post_of_token(posts.corpus)
    unknown, plain = (
        np.bincount(numbers, sum_by_post(posts.corpus, marked)[passage] - marked[posts.corpus.words], count)[1:]
        for marked in (is_unknown, is_plain)
    )
    usual = is_unknown[posts.corpus.words].sum() / max(is_plain[posts.corpus.words].sum(), 1)
    return unknown > max(FOREIGN_COMPANY, USUAL_COMPANY * usual) * plain
