"""Naming a subject with a phrase from its own posts.

Every run of words in the most relevant posts is a possible name. The best is a whole clause or noun phrase, has the
words that most of the posts share and other talk lacks, and has few words that are true of only a few posts. Where no
one phrase has the main words, a short noun phrase may be put before another, as in "Harbour bridge: tolls will double".
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.grammar import CLAUSE, COMMAND, FRAGMENT, LONGEST_SPAN, NOUN_PHRASE, read
from sentivar_spark.text.lettering import in_sentence_case
from sentivar_spark.text.passages import CUT_OFF, Passage, is_tag, joined


@dataclass(frozen=True)
class NamingWeights:
    """What a name gains and loses by each of its traits. The name with the highest sum is chosen."""

    leading_words: int = 10
    """The strongest words of a subject, which a name gains by having. With more, the strongest count for less."""
    tag_or_figure: float = 0.3
    """What a tag or a figure with a decimal point counts for among them. They tell a stranger less than plain words."""
    coverage: float = 2.2
    """The gain from having all the leading words. With more, names are longer and less grammatical."""
    lead: float = 1.0
    """The further gain from the strongest word, and from any that is nearly as strong."""
    grammar: float = 0.45
    """The weight of the log probability that it can stand alone. With more, names are safer and tell less."""
    clause: float = 0.35
    """The gain from being a clause, which says what happened. With more, names take sides on broad subjects."""
    command: float = 0.1
    """The gain from being a command, as petitions and slogans are. With more, a verb may lose its subject."""
    opening: float = 0.15
    """The gain from opening a sentence, which is where the main claim usually is."""
    closing: float = 0.1
    """The gain from closing one, so that nothing that qualifies it is lost."""
    split: float = 0.5
    """The cost of starting or ending between two words that all the texts have together, such as those of a name."""
    untrue: float = 0.17
    """The cost of a word that no other text has. With more, names are truer of all the posts and vaguer."""
    true_share: float = 0.3
    """The share of the texts at which a word is free of that cost."""
    word: float = 0.015
    """The cost of any word, which leaves out those that add nothing."""
    pronoun: float = 0.3
    """The cost of a word that needs a context. It is doubled for the first word."""
    clutter: float = 0.15
    """The cost of a comma, a tag or a repeated word. With more, plain words are chosen even if they are weaker."""
    short: tuple[float, ...] = (0.9, 0.45, 0.15)
    """The costs of having only one, two and three words, which seldom tell a stranger enough."""
    doubt: float = 0.6
    """The cost of coming from a question, or from after a denial or a condition, where the post may not claim it."""
    join: float = 0.55
    """The cost of being two phrases. With less, more names have all the main words and fewer read as a sentence."""


WEIGHTS = NamingWeights()
_FINALISTS = 150  # The best phrases of each kind that are tried in pairs.
_LONGEST_LABEL = 3  # The most words before a colon.
_PRONOUNS = frozenset(
    "i i'm i've i'll i'd me my we we're we've we'll our you you're you've your he he's him his she she's her it it's "
    "they they're they've them their this that's there's here's these those here what which please".split()
)
_ARTICLES = frozenset({"a", "an", "the"})
_DOUBTS = frozenset({"no", "not", "never", "cannot", "nobody", "if", "whether", "unless", "denies", "denied"})


class Support(NamedTuple):
    """What a subject's posts say for one word, as it was written."""

    share: float
    """The share of the other texts that have it. It is 1 for a stop word or the target's name."""
    leading: tuple[int, ...] = ()
    """Which of the subject's leading words it is, or has as its parts."""


class _Phrases(NamedTuple):
    """Runs of words that may be names. The words of all the passages are numbered in one sequence."""

    firsts: np.ndarray
    lasts: np.ndarray
    characters: np.ndarray
    has_leading: np.ndarray
    """Whether each phrase has each of the leading words."""
    kinds: np.ndarray
    """Each phrase's probability of being of each grammatical kind."""
    form: np.ndarray
    """Each phrase's gains and costs, apart from those for its leading words and its length."""


def best_name(passages: Sequence[Passage], support: Mapping[str, Support], strengths: np.ndarray) -> str:
    """Return the best name in the passages of some different texts, or nothing if no phrase has a leading word.

    `strengths` are the weights of the subject's leading words, and `support` has an entry for each word in lower case.
    """
    passages = [passage for passage in passages if any(support[word.lower()].leading for word in passage.words)]
    if not passages:
        return ""
    phrases = _phrases(passages, support, len(strengths))
    if not len(phrases.firsts):
        return ""
    sizes = phrases.lasts - phrases.firsts + 1
    scores = _telling(phrases.has_leading, strengths) + phrases.form - _shortness(sizes)
    pair, pair_score = _best_pair(phrases, scores, strengths)
    chosen = pair if pair_score > scores.max() else [int(scores.argmax())]
    name = ": ".join(_written(passages, phrases.firsts[at], phrases.lasts[at]) for at in chosen)
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _phrases(passages: Sequence[Passage], support: Mapping[str, Support], leading: int) -> _Phrases:
    """List and judge the runs of words that are short enough for a name and have a leading word."""
    words = [word for passage in passages for word in passage.words]
    keys = [word.lower().replace("’", "'") for word in words]
    supports = [support[word.lower()] for word in words]
    sizes = [len(passage.words) for passage in passages]
    stops = np.repeat(np.cumsum(sizes), sizes)
    places = np.arange(len(words)) - stops + np.repeat(sizes, sizes)
    is_leading = np.zeros((len(words), leading), np.int16)
    for at, word in enumerate(supports):
        for number in word.leading:
            is_leading[at, number] = 1

    firsts, extra = np.nonzero(np.add.outer(np.arange(len(words)), np.arange(LONGEST_SPAN)) < stops[:, None])
    lasts = firsts + extra
    characters = _sums(np.array([len(word) + (word != ",") for word in words]), firsts, lasts) - 1
    is_edge = np.array([word not in (",", "&", CUT_OFF) for word in words])
    fits = (characters <= TUNING.longest_name) & is_edge[firsts] & is_edge[lasts]
    kept = np.flatnonzero(fits & (_sums(is_leading.any(axis=1), firsts, lasts) > 0))
    firsts, lasts, counts = firsts[kept], lasts[kept], _sums(is_leading, firsts[kept], lasts[kept])

    kinds = read([passage.words for passage in passages]).kinds(firsts, lasts)
    start_gains, end_gains = _edge_gains(passages, keys, places)
    form = (
        WEIGHTS.grammar * np.log(np.maximum(1 - kinds[:, FRAGMENT], 1e-3))
        + WEIGHTS.clause * kinds[:, CLAUSE]
        + WEIGHTS.command * kinds[:, COMMAND]
        + start_gains[firsts]
        + end_gains[lasts]
        - _sums(np.array(list(map(_word_cost, keys, supports))), firsts, lasts)
        - WEIGHTS.clutter * np.maximum(counts - 1, 0).sum(axis=1)
    )
    return _Phrases(firsts, lasts, characters[kept], counts > 0, kinds, form)


def _edge_gains(passages: Sequence[Passage], keys: list[str], places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what a phrase gains by starting with each word, and by ending with it."""
    is_last = np.append(places[1:] == 0, True)
    uses, pairs = Counter(keys), Counter(pairwise(keys))
    # How surely each word is followed by the next. A pair that was seen once may be chance.
    bonds = np.append([(pairs[a, b] - 1) / max(uses[a], uses[b]) for a, b in pairwise(keys)], 0) * ~is_last
    is_article, is_pronoun = (np.array([key in kind for key in keys]) for kind in (_ARTICLES, _PRONOUNS))
    is_doubt = np.array([key in _DOUBTS or key.endswith("n't") for key in keys])
    is_question = np.array([passage.is_question for passage in passages])[np.cumsum(places == 0) - 1]
    everything = np.arange(len(keys))
    is_doubted = is_question | (_sums(is_doubt, everything - np.minimum(places, 5), everything) > is_doubt)
    is_opening = (places == 0) | ((places == 1) & np.roll(is_article, 1))
    start_costs = WEIGHTS.split * np.roll(bonds * ~is_article, 1) + WEIGHTS.pronoun * is_pronoun
    return (
        WEIGHTS.opening * is_opening - start_costs - WEIGHTS.doubt * is_doubted,
        WEIGHTS.closing * is_last - WEIGHTS.split * bonds,
    )


def _word_cost(key: str, support: Support) -> float:
    if key in _PRONOUNS:
        return WEIGHTS.pronoun
    untrue = max(1 - support.share / WEIGHTS.true_share, 0)
    return WEIGHTS.word + WEIGHTS.untrue * untrue + WEIGHTS.clutter * (key == "," or is_tag(key))


def _telling(has_leading: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """Return what names gain from the leading words that they have."""
    leads = (strengths / strengths.max()) ** 4
    return has_leading @ (WEIGHTS.coverage * strengths / strengths.sum() + WEIGHTS.lead * leads / leads.sum())


def _shortness(sizes: np.ndarray) -> np.ndarray:
    return np.array([*WEIGHTS.short, 0])[np.minimum(sizes - 1, len(WEIGHTS.short))]


def _best_pair(phrases: _Phrases, scores: np.ndarray, strengths: np.ndarray) -> tuple[list[int], float]:
    """Return the best short noun phrase and another phrase with other leading words, and their score as one name."""
    sizes = phrases.lasts - phrases.firsts + 1
    labels = np.flatnonzero((sizes <= _LONGEST_LABEL) & (phrases.kinds[:, NOUN_PHRASE] > 0.7))
    labels = labels[np.argsort(-scores[labels], kind="stable")[:_FINALISTS]]
    if not len(labels):
        return [], -np.inf
    others = np.argsort(-scores, kind="stable")[: 4 * _FINALISTS]
    has_leading = phrases.has_leading.astype(np.float32)
    overlap = has_leading[labels] @ has_leading[others].T > 0
    fits = np.add.outer(phrases.characters[labels], phrases.characters[others]) + len(": ") <= TUNING.longest_name
    label_gains = _telling(has_leading[labels], strengths) + np.minimum(phrases.form[labels], 0)
    pair_scores = np.where(fits & ~overlap, np.add.outer(label_gains, scores[others]) - WEIGHTS.join, -np.inf)
    label, other = np.unravel_index(pair_scores.argmax(), pair_scores.shape)
    return [labels[label], others[other]], pair_scores[label, other]


def _sums(values: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Return the sum of the words' values over each span."""
    totals = np.cumsum(values, axis=0, dtype=np.result_type(values, np.int16))
    return totals[lasts] - totals[firsts] + values[firsts]


def _written(passages: Sequence[Passage], first: int, last: int) -> str:
    """Return a phrase as a headline would have it, in sentence case and with no article at its start."""
    all_words = [passage.words for passage in passages]
    starts = np.cumsum([0, *map(len, all_words)])
    number = np.searchsorted(starts, first, "right") - 1
    words = in_sentence_case(all_words[number], slice(first - starts[number], last + 1 - starts[number]), all_words)
    return joined(words[1:] if len(words) > 2 and words[0].lower() in _ARTICLES else words)
