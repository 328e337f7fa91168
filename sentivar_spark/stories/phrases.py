"""The phrases that could name a subject, each judged by its grammar, its truth and how easily it is read."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentivar_spark.stories.naming_weights import WEIGHTS
from sentivar_spark.stories.support import Support
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.grammar import CLAUSE, COMMAND, FRAGMENT, LONGEST_SPAN, LOWER, NOUN_PHRASE, read
from sentivar_spark.text.passages import ARTICLES, CUT_OFF, Passage, is_tag

_PRONOUN = re.compile(
    r"(i|we|you|he|she|it|they)('\w+)?|me|my|our|your|him|his|her|them|their|this|these|those|(that|t?here)'s|which"
)
_FILLERS = frozenset({"so", "and", "but", "also", "well", "just", "now", "oh", "yes", "ok", "wow", "please"})
_NEVER_LAST = ARTICLES | {"and", "or", "but", "of", "to", "for", "with", "from", "at", "as", "than", "their", "its"}
_COMPLETERS = frozenset({"to", "of", "that", "than"})
_DOUBTS = frozenset({"no", "not", "never", "cannot", "nobody", "if", "whether", "unless", "denies", "denied"})
_REACH_OF_DOUBT = 5  # The words after a denial or a condition that it is taken to govern.
_LEAST_PROBABILITY = 0.005  # The model of grammar is wrong at least this often, however sure it is.


class Phrases(NamedTuple):
    """Runs of words that may be names. The words of all the passages are numbered in one sequence."""

    firsts: np.ndarray
    lasts: np.ndarray
    characters: np.ndarray
    has_leading: np.ndarray
    """Whether each phrase has each of the subject's leading words."""
    is_noun_phrase: np.ndarray
    form: np.ndarray
    """The sum of each phrase's gains and costs, apart from those for its leading words and its shortness."""


def phrases_in(passages: Mapping[Passage, float], support: Support) -> Phrases:
    """List and judge the runs of words that are short enough for a name and have a leading word.

    `passages` gives the share of the subject's posts that have each, and `support` has a row for each of their words.
    """
    words = _Words(passages)
    is_leading = support.is_leading.sum(axis=1) > 0
    spans = _spans(words, is_leading)
    reading = read([passage.words for passage in passages])
    kinds, leading_counts = reading.kinds(*spans), spans.sums(support.is_leading)
    is_plain = is_leading & (reading.cases[:, LOWER] > 0.5) & ~words.is_tag
    word_costs = (
        WEIGHTS.word
        + WEIGHTS.untrue * np.maximum(1 - support.shares / WEIGHTS.true_share, 0) ** 2
        + WEIGHTS.pronoun * words.is_pronoun
        + WEIGHTS.clutter * (words.is_tag | np.array([key == "," or "." in key[:-2] for key in words.keys]))
    )
    is_own_wording = (words.pair_uses == 1) * (1 - words.shares)
    form = (
        WEIGHTS.grammar * np.log(np.maximum(1 - kinds[:, FRAGMENT], _LEAST_PROBABILITY))
        + WEIGHTS.clause * kinds[:, CLAUSE] * (spans.sums(support.shares < WEIGHTS.backed_share) == 0)
        + WEIGHTS.command * kinds[:, COMMAND]
        + WEIGHTS.copied * words.shares[spans.firsts] * (1 - kinds[:, NOUN_PHRASE] / 2)
        + WEIGHTS.plain * (spans.sums(is_plain) > 0)
        + WEIGHTS.target * (spans.sums(support.is_target) > 0)
        + _start_gains(words)[spans.firsts]
        + _end_gains(words)[spans.lasts]
        - spans.sums(word_costs)
        - WEIGHTS.doubt * (spans.sums(words.is_doubt) > 0) * _is_doubt_rare(words, is_leading)
        - WEIGHTS.own_wording * (spans.sums(is_own_wording) - is_own_wording[spans.lasts])
        - WEIGHTS.clutter * np.maximum(leading_counts - 1, 0).sum(axis=1)
    )
    return Phrases(*spans, spans.sums(words.characters) - 1, leading_counts > 0, kinds[:, NOUN_PHRASE] > 0.5, form)


class _Spans(NamedTuple):
    """Runs of words, each given by its first and its last."""

    firsts: np.ndarray
    lasts: np.ndarray

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of the words' values over each span."""
        totals = np.cumsum(values, axis=0, dtype=np.result_type(values, np.int16))
        return totals[self.lasts] - (totals - values)[self.firsts]


class _Words:
    """The words of some passages in one sequence. Each array has an entry for each word."""

    def __init__(self, passages: Mapping[Passage, float]) -> None:
        sizes = [len(passage.words) for passage in passages]
        self.keys = [word.lower().replace("’", "'") for passage in passages for word in passage.words]
        self.characters = np.array([len(key) + (key != ",") for key in self.keys])  # With the space before it.
        self.before = np.concatenate([np.arange(size) for size in sizes])  # The words before it in its passage.
        self.after = np.repeat(sizes, sizes) - self.before - 1
        self.shares = np.repeat(list(passages.values()), sizes)
        self.is_question = np.repeat([passage.is_question for passage in passages], sizes)
        self.is_tag = np.array(list(map(is_tag, self.keys)))
        self.is_pronoun = self.among({key for key in set(self.keys) if _PRONOUN.fullmatch(key)})
        self.is_doubt = np.array([key in _DOUBTS or key.endswith("n't") for key in self.keys])
        # Posts that quote one sentence say nothing about how words go together, so each context counts once.
        padded = ["", *self.keys, "", ""]
        contexts = set(zip(padded, padded[1:], padded[2:], padded[3:], strict=False))
        uses, pairs = Counter(context[1] for context in contexts), Counter(context[1:3] for context in contexts)
        self.pair_uses = np.array([pairs[pair] for pair in pairwise([*self.keys, ""])])  # With the next word.
        most_uses = np.array([max(uses[a], uses[b]) for a, b in pairwise([*self.keys, ""])])
        self.bonds = (self.pair_uses - 1) / most_uses * (self.after > 0)  # How surely it and the next go together.

    def among(self, keys: frozenset[str] | set[str]) -> np.ndarray:
        """Return whether each word is one of some in lower case."""
        return np.array([key in keys for key in self.keys])


def _spans(words: _Words, is_leading: np.ndarray) -> _Spans:
    """Return the spans that lie within a passage, start and end as a name can, are short and have a leading word."""
    firsts, more = np.nonzero(np.arange(LONGEST_SPAN) <= words.after[:, None])
    spans, is_mark = _Spans(firsts, firsts + more), words.among({",", "&", CUT_OFF})
    fits = spans.sums(words.characters) - 1 <= TUNING.longest_name
    can_end = ~is_mark & ~words.among(_NEVER_LAST)
    kept = fits & ~is_mark[spans.firsts] & can_end[spans.lasts] & (spans.sums(is_leading) > 0)
    return _Spans(spans.firsts[kept], spans.lasts[kept])


def _is_doubt_rare(words: _Words, is_leading: np.ndarray) -> bool:
    """Return whether most passages with a leading word have no denial, so that one in the name would mislead."""
    places = np.arange(len(words.keys))
    has_doubt = _Spans(places - words.before, places + words.after).sums(words.is_doubt) > 0
    weights = np.sqrt(words.shares) * is_leading
    return bool(2 * weights @ has_doubt < weights.sum())


def _start_gains(words: _Words) -> np.ndarray:
    """Return what a phrase gains by starting with each word."""
    is_article, is_filler = words.among(ARTICLES), words.among(_FILLERS)
    is_opening = (words.before == 0) | ((words.before == 1) & np.roll(is_article | is_filler, 1))
    places, is_doubt = np.arange(len(words.keys)), words.is_doubt
    is_doubted = _Spans(places - np.minimum(words.before, _REACH_OF_DOUBT), places).sums(is_doubt) > is_doubt
    return (
        WEIGHTS.opening * is_opening
        - WEIGHTS.split * np.roll(words.bonds * ~is_article, 1)
        - WEIGHTS.dangling * is_filler
        - WEIGHTS.pronoun * 2 * words.is_pronoun
        - WEIGHTS.doubt * (is_doubted | words.is_question)
    )


def _end_gains(words: _Words) -> np.ndarray:
    """Return what a phrase gains by ending with each word. Tags after it are taken to be no part of the sentence."""
    places = np.arange(len(words.keys))
    plain_after = _Spans(places, places + words.after).sums(~words.is_tag) - ~words.is_tag
    dangles = (plain_after == 1) | (np.roll(words.among(_COMPLETERS), -1) & (words.after > 0))
    dangles |= np.array([key.endswith("'s") for key in words.keys])
    return WEIGHTS.closing * (plain_after == 0) - WEIGHTS.split * words.bonds - WEIGHTS.dangling * dangles
