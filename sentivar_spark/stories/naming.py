"""Naming a subject with a phrase from its own posts.

Every run of words in the most relevant posts is a possible name. The best is a whole clause or noun phrase, has the
words that most of the posts share and other talk lacks, and has few words that are true of only a few posts. Where no
one phrase has the main words, a short noun phrase may be put before another, as in "Harbour bridge: toll increase".
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.grammar import CLAUSE, COMMAND, FRAGMENT, LONGEST_SPAN, LOWER, NOUN_PHRASE, read
from sentivar_spark.text.lettering import in_sentence_case
from sentivar_spark.text.passages import CUT_OFF, Passage, is_tag, joined


@dataclass(frozen=True)
class NamingWeights:
    """What a name gains and loses by each of its traits. The name with the highest sum is chosen."""

    texts: int = 45
    """The texts in which a name is looked for. More offer better phrases, and take longer."""
    leading_words: int = 10
    """The strongest words of a subject, which a name gains by having. With more, the strongest count for less."""
    tag_or_figure: float = 0.3
    """What a tag or a figure with a decimal point counts for among them. They tell a stranger less than plain words."""
    cashtag: float = 0.6
    """What a word counts for if it is written as a cashtag. Those come in lists, whatever a post is about."""
    breadth: float = 0.4
    """A word's strength is multiplied by its share of the texts to this power. With more, rare news loses to themes."""
    coverage: float = 2.2
    """The gain from having all the leading words. With more, names are longer and less grammatical."""
    lead: float = 1.0
    """The further gain from the strongest word, and from any that is nearly as strong."""
    grammar: float = 0.55
    """The weight of the log probability that it can stand alone. With more, names are safer and tell less."""
    clause: float = 0.35
    """The gain from being a clause, which says what happened. With more, names take sides on broad subjects."""
    command: float = 0.1
    """The gain from being a command, as petitions and slogans are. With more, a verb may lose its subject."""
    opening: float = 0.15
    """The gain from opening a sentence, which is where the main claim usually is."""
    closing: float = 0.1
    """The gain from closing one, so that nothing that qualifies it is lost."""
    dangling: float = 0.25
    """The cost of starting with a word such as `so`, or of ending before one such as `to`, which the model lets by."""
    copied: float = 0.9
    """The gain from being in all the posts, as a petition is. Fewer posts get their share, and a noun phrase half."""
    plain: float = 0.3
    """The gain from having a leading word that is no name, and so may tell what happened and not just to whom."""
    target: float = 0.15
    """The gain from having the target's name, which is often who did the thing. With more, names are longer."""
    split: float = 0.5
    """The cost of starting or ending between two words that all the texts have together, such as those of a name."""
    untrue: float = 0.25
    """The cost of a word that no other text has. With more, names are truer of all the posts and vaguer."""
    true_share: float = 0.35
    """The share of the texts at which a word is free of that cost."""
    own_wording: float = 0.05
    """The cost of two words in a row that no other text has. With more, names are set phrases, and shorter."""
    word: float = 0.01
    """The cost of any word, which leaves out those that add nothing."""
    pronoun: float = 0.25
    """The cost of a word that needs a context. It is tripled for the first word."""
    clutter: float = 0.15
    """The cost of a comma, a tag, a decimal or a repeated word. With more, plain words win even if they are weaker."""
    short: tuple[float, ...] = (0.9, 0.45, 0.15)
    """The costs of having only one, two and three words, which seldom tell a stranger enough."""
    doubt: float = 0.6
    """The cost of coming from a question, or from after a denial or a condition, where the post may not claim it."""
    join: float = 0.85
    """The cost of being two phrases. With less, more names have all the main words and fewer read as a sentence."""


WEIGHTS = NamingWeights()
_FINALISTS = 150  # The best phrases of each kind that are tried in pairs.
_LONGEST_LABEL = 3  # The most words before a colon.
_PRONOUN = re.compile(
    r"(i|we|you|he|she|it|they)('\w+)?|me|my|our|your|him|his|her|them|their|this|these|those|(that|t?here)'s|which"
)
_ARTICLES = frozenset({"a", "an", "the"})
_FILLERS = frozenset({"so", "and", "but", "also", "well", "just", "now", "oh", "yes", "ok", "wow", "please"})
_COMPLETERS = frozenset({"to", "of", "that", "than"})
_DOUBTS = frozenset({"no", "not", "never", "cannot", "nobody", "if", "whether", "unless", "denies", "denied"})


class Support(NamedTuple):
    """What a subject's posts say for one word, as it was written."""

    share: float
    """The share of the other texts that have it. It is 1 for a stop word or the target's name."""
    leading: tuple[int, ...] = ()
    """Which of the subject's leading words it is, or has as its parts."""
    is_target: bool = False
    """Whether it is the target's name."""


class Source(NamedTuple):
    """A text in which a name is looked for."""

    passages: list[Passage]
    share: float
    """The share of the subject's posts that are copies of it."""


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


def best_name(sources: Sequence[Source], support: Mapping[str, Support], strengths: np.ndarray) -> str:
    """Return the best name in some different texts, or nothing if no phrase has a leading word.

    `strengths` are the weights of the subject's leading words, and `support` has an entry for each word in lower case.
    """
    relevant = [
        (passage, source.share)
        for source in sources
        for passage in source.passages
        if any(support[word.lower()].leading for word in passage.words)
    ]
    if not relevant:
        return ""
    passages, shares = zip(*relevant, strict=True)
    phrases = _phrases(passages, shares, support, len(strengths))
    if not len(phrases.firsts):
        return ""
    sizes = phrases.lasts - phrases.firsts + 1
    scores = _telling(phrases.has_leading, strengths) + phrases.form - _shortness(sizes)
    pair, pair_score = _best_pair(phrases, scores, strengths)
    chosen = pair if pair_score > scores.max() else [int(scores.argmax())]
    name = ": ".join(_written(passages, phrases.firsts[at], phrases.lasts[at]) for at in chosen)
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _phrases(passages: Sequence[Passage], shares: Sequence[float], support: Mapping[str, Support], leading: int) -> _Phrases:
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

    reading = read([passage.words for passage in passages])
    kinds = reading.kinds(firsts, lasts)
    is_plain = is_leading.any(axis=1) & (reading.cases[:, LOWER] > 0.5) & ~np.array(list(map(is_tag, words)))
    start_gains, end_gains = _edge_gains(passages, keys, places)
    is_pronoun = np.array([bool(_PRONOUN.fullmatch(key)) for key in keys])
    costs = np.where(is_pronoun, WEIGHTS.pronoun, list(map(_word_cost, keys, supports)))
    pairs, copied = Counter(pairwise(keys)), np.repeat(shares, sizes)
    own_wording = np.array([0, *(pairs[pair] == 1 for pair in pairwise(keys))]) * (1 - copied)
    form = (
        WEIGHTS.grammar * np.log(np.maximum(1 - kinds[:, FRAGMENT], 1e-3))
        + WEIGHTS.clause * kinds[:, CLAUSE]
        + WEIGHTS.command * kinds[:, COMMAND]
        + start_gains[firsts]
        + end_gains[lasts]
        + WEIGHTS.copied * copied[firsts] * (1 - kinds[:, NOUN_PHRASE] / 2)
        + WEIGHTS.plain * (_sums(is_plain, firsts, lasts) > 0)
        + WEIGHTS.target * (_sums(np.array([word.is_target for word in supports]), firsts, lasts) > 0)
        - _sums(costs, firsts, lasts)
        - WEIGHTS.own_wording * (_sums(own_wording, firsts, lasts) - own_wording[firsts])
        - 2 * WEIGHTS.pronoun * is_pronoun[firsts]
        - WEIGHTS.clutter * np.maximum(counts - 1, 0).sum(axis=1)
    )
    return _Phrases(firsts, lasts, characters[kept], counts > 0, kinds, form)


def _edge_gains(passages: Sequence[Passage], keys: list[str], places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what a phrase gains by starting with each word, and by ending with it."""
    is_last = np.append(places[1:] == 0, True)
    uses, pairs = Counter(keys), Counter(pairwise(keys))
    # How surely each word is followed by the next. A pair that was seen once may be chance.
    bonds = np.append([(pairs[a, b] - 1) / max(uses[a], uses[b]) for a, b in pairwise(keys)], 0) * ~is_last
    is_article = np.array([key in _ARTICLES for key in keys])
    is_doubt = np.array([key in _DOUBTS or key.endswith("n't") for key in keys])
    is_question = np.array([passage.is_question for passage in passages])[np.cumsum(places == 0) - 1]
    everything = np.arange(len(keys))
    is_doubted = is_question | (_sums(is_doubt, everything - np.minimum(places, 5), everything) > is_doubt)
    is_filler, completes = (np.array([key in kind for key in keys]) for kind in (_FILLERS, _COMPLETERS))
    is_opening = (places == 0) | ((places == 1) & np.roll(is_article | is_filler, 1))
    start_costs = WEIGHTS.split * np.roll(bonds * ~is_article, 1) + WEIGHTS.dangling * is_filler
    return (
        WEIGHTS.opening * is_opening - start_costs - WEIGHTS.doubt * is_doubted,
        WEIGHTS.closing * is_last - WEIGHTS.split * bonds - WEIGHTS.dangling * (np.roll(completes, -1) & ~is_last),
    )


def _word_cost(key: str, support: Support) -> float:
    """Return what a word costs for its place in a name, for being true of few texts, and for being hard to read."""
    untrue = max(1 - support.share / WEIGHTS.true_share, 0) ** 2
    return WEIGHTS.word + WEIGHTS.untrue * untrue + WEIGHTS.clutter * (key == "," or is_tag(key) or "." in key[:-2])


def _telling(has_leading: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """Return what names gain from the leading words that they have."""
    leads = (strengths / strengths.max()) ** 4
    return has_leading @ (WEIGHTS.coverage * strengths / strengths.sum() + WEIGHTS.lead * leads / leads.sum())


def _shortness(sizes: np.ndarray) -> np.ndarray:
    return np.array([*WEIGHTS.short, 0])[np.minimum(sizes - 1, len(WEIGHTS.short))]


def _best_pair(phrases: _Phrases, scores: np.ndarray, strengths: np.ndarray) -> tuple[list[int], float]:
    """Return the best two noun phrases with different leading words, and their score as one name.

    The second is never a clause, since "Jane Doe: tolls will double" would put words into her mouth.
    """
    sizes = phrases.lasts - phrases.firsts + 1
    nouns = np.flatnonzero(phrases.kinds[:, NOUN_PHRASE] > 0.5)
    nouns = nouns[np.argsort(-scores[nouns], kind="stable")]
    labels, others = nouns[sizes[nouns] <= _LONGEST_LABEL][:_FINALISTS], nouns[:_FINALISTS]
    if not len(labels):
        return [], -np.inf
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
    words = in_sentence_case(all_words[number], range(first - starts[number], last + 1 - starts[number]), all_words)
    return joined(words[1:] if len(words) > 2 and words[0].lower() in _ARTICLES else words)
