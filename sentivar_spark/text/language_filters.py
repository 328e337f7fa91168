"""Filters that tell which posts are in a language (Tan et al. 2014, section 3.1). Each takes texts and their tokens."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.text.english import dictionary
from sentivar_spark.text.languages import ENGLISH, Language
from sentivar_spark.text.strings import matches
from sentivar_spark.text.tokens import is_word, split, tokenise
from sentivar_spark.text.vocabulary import sum_by_post

LanguageFilter = Callable[[pa.Array, pa.Array, Language], np.ndarray]

UNKNOWN_SHARE = 0.2  # A post with at most this share of unknown words is English.
FEWEST_UNKNOWN = 2  # One unknown word is a name or a slip.
MOSTLY_UNKNOWN = 0.5, 3  # A post isn't English if at least this share and this number of its plain words are unknown.
ODDS = 4.0  # The detector must find another language this many times likelier than the wanted one.
DETECTED_PART = 400  # The characters of a post that the detector is given

_TAG = r"[$#@][\pL\pN_]+"
_CAPITALS = r"\b[A-Z]{2,5}\b"  # A ticker or an acronym
_CAPITALISED = r"\p{Lu}[\pL\pN_'’]*"
_NO_LANGUAGE, _PIDGIN = "zxx", "pcm"  # The detector takes English with many names for Nigerian Pidgin.


def is_any_language(texts: pa.Array, tokens: pa.Array, language: Language) -> np.ndarray:
    """Let every post pass."""
    return np.ones(len(texts), bool)


def is_in_dictionary(texts: pa.Array, tokens: pa.Array, language: Language) -> np.ndarray:
    """Return whether each post passes the paper's rule, which is that at most a fifth of its words are unknown."""
    return is_plain_english(tokens) if language.is_english else is_in_language(texts, tokens, language)


def is_in_language(texts: pa.Array, tokens: pa.Array, language: Language) -> np.ndarray:
    """Return whether each post may be in the language. One that is too short to tell passes.

    The detector is slow, so it gets only those English posts that the dictionary leaves in doubt.
    """
    if not language.is_english:
        return ~_is_detected_foreign(tokenise(pc.replace_substring_regex(texts, _TAG, " ")), language)
    passes = is_plain_english(tokens)
    passes[~passes] = ~_is_foreign_to_english(texts.filter(~passes))
    return passes


def is_in_main_language(texts: pa.Array, tokens: pa.Array, language: Language) -> np.ndarray:
    """Return whether each post may be in the language, if most are. Otherwise let every post pass."""
    passes = is_in_language(texts, tokens, language)
    return passes | (2 * passes.sum() <= len(passes))


def is_plain_english(tokens: pa.Array) -> np.ndarray:
    """Return whether at most a fifth of each post's words are unknown."""
    unknown, words = _unknown_words(tokens)
    return unknown <= UNKNOWN_SHARE * words


def _is_foreign_to_english(texts: pa.Array) -> np.ndarray:
    """Judge posts that have many unknown words, which are often only names, tickers or slips of the pen.

    The detector doesn't know Hindi and the like in Latin letters, so a post is also foreign if most of its words that
    have no capital are unknown.
    """
    texts = pc.replace_substring_regex(texts, rf"https?://\S+|{_TAG}|{_CAPITALS}", " ")
    tokens = tokenise(texts)
    unknown, words = _unknown_words(tokenise(pc.replace_substring_regex(texts, _CAPITALISED, " ")))
    is_foreign = (unknown >= MOSTLY_UNKNOWN[0] * words) & (unknown >= MOSTLY_UNKNOWN[1])
    unknown, words = _unknown_words(tokens)
    is_enough = (unknown >= FEWEST_UNKNOWN) | matches(tokens, r"[^\PL\p{Latin}]{3}")  # Some scripts have no spaces.
    is_doubtful = ~is_foreign & is_enough & (unknown > UNKNOWN_SHARE * words)
    is_foreign[is_doubtful] = _is_detected_foreign(tokens.filter(is_doubtful), ENGLISH)
    return is_foreign


def _unknown_words(tokens: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return each post's number of words that the English dictionary lacks, and its number of words."""
    vocabulary, corpus = split(tokens)
    words = is_word(vocabulary)
    return sum_by_post(corpus, words & ~dictionary().has(vocabulary)), sum_by_post(corpus, words)


def _is_detected_foreign(tokens: pa.Array, language: Language) -> np.ndarray:
    """Return whether the detector is sure that each post is in some other language."""
    own = {language.code, *language.kin, _NO_LANGUAGE}
    words = pc.replace_substring_regex(pc.utf8_slice_codeunits(tokens, 0, DETECTED_PART), r" [^\pL ][^ ]*", "")
    distinct = words.dictionary_encode()

    def is_foreign(text: str) -> bool:
        if _detector().classify(text)[0] in own:
            return False
        ranked = _detector().rank(text)
        return ranked[0][1] > ODDS * max(probability for code, probability in ranked if code in own)

    return np.array(list(map(is_foreign, distinct.dictionary.to_pylist())), bool)[distinct.indices.to_numpy()]


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Its model takes half a second to load.

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([code for code in detector.labels if code != _PIDGIN])
    return detector
