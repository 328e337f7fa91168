"""Naming a subject with a phrase from its own posts.

Every run of words within a clause of the most relevant posts is a possible name. The best has the words that most of
the posts share and other talk lacks, has few words that are true of only one post, and starts and ends where a phrase
can. There is no parser, so function words and punctuation stand in for the edges of phrases.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.english import is_common_word
from sentivar_spark.text.entities import unescape
from sentivar_spark.text.tokens import split, tokenise
from sentivar_spark.text.vectors import text_vectors

_NOISE = re.compile(
    r"^RT @\w+:|https?://\S*|\bwww\.\S+|\bpic\.twitter\.com\S*|^(?:\s*\.?@\w+:?)+|\b(?:BREAKING(?: NEWS)?|JUST IN)\b|\s[-–—|]\s"
)
_CUT_OFF = re.compile(r"\S*(?:…|\.\.\.)")
# A word with the marks that may lie inside it, such as $AAPL, 4-for-1, U.S., £13.4bn, 20% or Apple's.
_WORD = r"(?:[A-Z]\.){2,}|[A-Z]+\.[A-Z]\b|[#@$£€]?\w+(?:(?:[-'’&/]|(?<=\d)[.,:](?=\d))\w+)*[%+]?"
_PIECE = re.compile(rf"({_WORD})|(&)(?= )|[^\w \"'“”‘’]|$")
_FINALISTS, _MEANING_WEIGHT = 40, 1.0
_LONGEST = 10  # The most words in a name.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARTICLES = _words("a an the this that these those its their his her all any some another more most")
_JOINERS = _words(
    "and & or but so if as than then because while when that which who after before since until says said"
)
_PREPOSITIONS = _words(
    "of to in on at for with from by about into over under against during without via amid per across vs"
)
_AUXILIARIES = _words(
    "is are was were be been being am has have had do does did will would can could should may might must"
)
_NEGATIONS = _words("not no never cannot can't don't doesn't didn't won't isn't aren't wasn't shouldn't hasn't haven't")
_ADVERBS = _words("just now also still very really even only again here there today tonight yesterday please")
_PRONOUNS = _words(
    "i i'm i've i'll i'd me my we we're we've us our you you're you've your he he's him she she's it it's they they're "
    "them that's there's what how why"
)
_POSSESSIVES = _words("my our your")
_LINKS = _JOINERS | _PREPOSITIONS
_OPENERS = _ARTICLES | _JOINERS | _PRONOUNS
_FUNCTION_WORDS = _ARTICLES | _JOINERS | _PREPOSITIONS | _AUXILIARIES | _NEGATIONS | _ADVERBS | _PRONOUNS


class Support(NamedTuple):
    """What a subject's posts say for one word."""

    share: float
    """The share of the other posts that have it."""
    telling: float
    """How well it sets the subject apart, from 0 for a word that is as common elsewhere to 1."""


class Clause(NamedTuple):
    """A run of words with no punctuation in it."""

    words: list[str]
    keys: list[str]
    """The words in lower case."""
    starts_sentence: bool
    ending: str
    """The mark that ends it, which is `…` if the post was cut off there."""
    is_headline: bool
    """Whether most of its words have a capital."""


def clauses_of(text: str) -> list[Clause]:
    """Split a post at every mark of punctuation, emoji, link and line break."""
    clauses, words, starts_sentence = [], [], True
    for piece in _PIECE.finditer(_CUT_OFF.sub("…", _NOISE.sub("\n", unescape(text)))):
        if word := piece[1] or piece[2]:
            words.append(word)
        elif words:
            keys = [word.lower().replace("’", "'") for word in words]
            plain = [
                word for word, key in zip(words, keys, strict=True) if word.isalpha() and key not in _FUNCTION_WORDS
            ]
            is_headline = len(plain) > 2 and sum(map(str.islower, plain)) < 0.2 * len(plain)
            clauses.append(Clause(words, keys, starts_sentence, piece[0], is_headline))
            words, starts_sentence = [], piece[0] != ","
    return clauses


def best_name(posts: Sequence[Sequence[Clause]], support: Mapping[str, Support], meaning: np.ndarray) -> str:
    """Return the best phrase in some posts, which come most relevant first. It is empty if they have no words.

    `support` has an entry for each of their words, in lower case, that is not a stop word or the target's name.
    Of the best phrases, one whose vector is near the subject's `meaning` is preferred.
    """
    usage = _Usage(posts, support)
    scored = (
        (
            score - 0.1 * rank / len(posts) - 0.08 * clause.is_headline - 0.25 * (clause.ending == "?"),
            clause,
            start,
            stop,
        )
        for rank, post in enumerate(posts)
        for clause in post
        for score, start, stop in usage.phrases(clause)
    )
    if not (finalists := heapq.nlargest(_FINALISTS, scored, key=lambda phrase: phrase[0])):
        return ""
    phrases = pa.array([" ".join(clause.words[start:stop]) for _, clause, start, stop in finalists])
    nearness = text_vectors(split(tokenise(phrases))) @ meaning
    _, clause, start, stop = finalists[np.argmax([score for score, *_ in finalists] + _MEANING_WEIGHT * nearness)]
    first, *rest = _in_usual_case(clause.words[start:stop], clause.is_headline, posts)
    return " ".join([first.capitalize() if first.islower() else first, *rest])


class _Usage:
    """How some posts use their words: which pairs they share, and where their phrases start and end."""

    def __init__(self, posts: Sequence[Sequence[Clause]], support: Mapping[str, Support]) -> None:
        pairs = Counter(pair for post in posts for pair in {pair for clause in post for pair in pairwise(clause.keys)})
        self.bonds = {pair: (count - 1) / len(posts) for pair, count in pairs.items() if count > 1}
        starts, ends = defaultdict(list), defaultdict(list)
        for clause in (clause for post in posts for clause in post):
            for place, key in enumerate(clause.keys):
                starts[key].append(_start_cost(clause, place))
                ends[key].append(_end_cost(clause, place))
        self.usual_start_costs = {key: sum(costs) / len(costs) for key, costs in starts.items()}
        self.usual_end_costs = {key: sum(costs) / len(costs) for key, costs in ends.items()}
        self.worths = {key: _worth(key, support.get(key)) for key in starts}
        self.lead = max((gain for gain, _ in self.worths.values()), default=0)

    def phrases(self, clause: Clause) -> Iterator[tuple[float, int, int]]:
        """Yield the score, start and stop of each run of a clause's words that may be a name."""
        keys = clause.keys
        bonds = [*(self.bonds.get(pair, 0.0) for pair in pairwise(keys)), 0.0]  # Each word's, with the next.
        end_costs = [(_end_cost(clause, at) + self.usual_end_costs[key] + bonds[at]) / 2 for at, key in enumerate(keys)]
        for start, first in enumerate(keys):
            cost = (_start_cost(clause, start) + self.usual_start_costs[first] + bonds[start - 1]) / 2
            gains, strongest, characters, is_complex = 0.0, 0.0, -1, False
            for last in range(start, min(start + _LONGEST, len(keys))):
                key, characters = keys[last], characters + len(clause.words[last]) + 1
                if characters > TUNING.longest_name:
                    break
                gain, own_cost = (0, 0.2) if key in keys[start:last] else self.worths[key]
                gains += gain + (0.3 * bonds[last - 1] if last > start else 0)
                cost, strongest = cost + own_cost, max(strongest, gain)
                is_complex |= last > start and key in _OPENERS
                # In "he finds the FBI had", the last noun starts a clause of its own and needs its verb.
                dangles = is_complex and last + 1 < len(keys) and keys[last + 1] in _AUXILIARIES
                too_short = {0: 0.6, 1: 0.3, 2: 0.12}.get(last - start, 0)
                merit = math.log1p(2 * gains) + 0.5 * strongest / max(self.lead, 1e-9)
                yield merit - cost - end_costs[last] - too_short - 0.3 * dangles, start, last + 1


def _worth(key: str, support: Support | None) -> tuple[float, float]:
    """Return what a word tells of the subject, and what it costs if few posts have it or it needs a context."""
    if key in _PRONOUNS:
        return 0, 0.2
    if key in _FUNCTION_WORDS or support is None:
        return 0, 0.02
    gain = support.share**0.85 * max(support.telling, 0.15)
    untrue = 0.17 * max(1 - support.share / 0.3, 0)
    if _is_tag(key):
        return 0.5 * gain, untrue + 0.2
    return (gain if key[0].isalpha() else 0.6 * gain), untrue + 0.02


def _start_cost(clause: Clause, start: int) -> float:
    """Return how badly a name would start with a word, judged by that word and the one before it."""
    keys = clause.keys
    cost = 1.0 if keys[start] in _LINKS else 0.6 if keys[start] in _AUXILIARIES else 0.0
    if start == 0:
        return cost if clause.starts_sentence else cost + 0.15
    before = keys[start - 1]
    if _NEGATIONS.intersection(keys[max(start - 3, 0) : start]):  # The name would say the opposite of the post.
        cost += 0.8
    if (
        before in _JOINERS
        or before in _POSSESSIVES
        or before in _ARTICLES
        or (before in _PREPOSITIONS and before != "to")
    ):
        return cost + 0.15
    if keys[start] in _ARTICLES:
        return cost + 0.25
    return cost + (0.45 if _is_tag(before) else 0.8)


def _end_cost(clause: Clause, last: int) -> float:
    """Return how badly a name would end with a word, judged by that word and the one after it."""
    keys = clause.keys
    if keys[last] in _FUNCTION_WORDS and keys[last] not in _ADVERBS:
        return 1.5
    if last == len(keys) - 1:
        return 0.6 if clause.ending == "…" else 0
    after = keys[last + 1]
    if _is_tag(after) or after in _JOINERS or after in _ADVERBS:
        return 0.08
    if after in _PREPOSITIONS or after in _AUXILIARIES:
        return 0.35 if after in ("of", "to") else 0.15
    return 0.6


def _is_tag(key: str) -> bool:
    return key[0] in "#@$" and not key[1:2].isdigit()


def _in_usual_case(words: list[str], is_headline: bool, posts: Sequence[Sequence[Clause]]) -> list[str]:
    """Spell each word as the posts do in the middle of a sentence, so that a headline loses its capitals."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for clause in (clause for post in posts for clause in post if not clause.is_headline):
        for place, word in enumerate(clause.words):
            if place or not word.istitle():
                spellings[word.lower()][word] += (
                    1 if word.isupper() and len(word) > 4 else 10
                )  # It may only be shouted.

    def usual(word: str) -> str:
        if _is_tag(word):
            return word.upper() if word[0] == "$" else word
        if word.lower() in _FUNCTION_WORDS and word not in ("I", "US"):
            return word.lower()
        if counts := spellings[word.lower()]:
            word = counts.most_common(1)[0][0]
            if len(word) > 4 and not word[1:].islower() and is_common_word(word.lower()):
                return word.lower()
        elif is_headline and is_common_word(word.lower()):
            return word.lower()
        return word.capitalize() if word.isupper() and word.isalpha() and len(word) > 4 and is_headline else word

    return list(map(usual, words))
