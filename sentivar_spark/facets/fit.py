"""The facets of a sample of posts: TSM finds them, and its HMM is trained on them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels.corpus import take
from sentivar_spark.facets.examples import Example, best_sentences
from sentivar_spark.facets.passages import Passages
from sentivar_spark.facets.scorer import FacetScorer
from sentivar_spark.facets.seeds import PHRASE, Seed
from sentivar_spark.facets.terms import find_terms
from sentivar_spark.models.hmm import HMM
from sentivar_spark.models.tsm import TSM
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.text.content import copy_keys, shared_stems
from sentivar_spark.text.english import usual_frequencies
from sentivar_spark.text.strings import matches
from sentivar_spark.text.vocabulary import Encoded, WordList, incidence, size

WORDS, NAME_WORDS = 10, 3
FEWEST_FACETS = 8  # Fitted, however few are shown, so that what is said of other things isn't put down to those.
STEPS, DECAY = 30, 0.8
HMM_STEPS, HMM_PASSAGES = 6, 10_000
KEY_SHARE, FEWEST_USES = 0.6, 5
_DETERMINERS = ["the", "a", "an", "my", "our", "your", "his", "their", "its"]


class Facet(NamedTuple):
    name: str
    seeded: bool
    words: list[str]
    examples: list[Example]
    positive_coverage: float  # S(j, P)
    negative_coverage: float  # S(j, N)


class Facets(NamedTuple):
    facets: list[Facet]
    scorer: FacetScorer | None


def fit_facets(
    posts: pd.DataFrame, labeller: Labeller, seeds: tuple[Seed, ...], discover: int, seed: int, examples: int
) -> Facets:
    """From posts of one `target`, in any order, with `text`, `tokens` and `sentiment`. Copies of a text count once."""
    posts = posts.assign(copy=copy_keys(pa.array(posts["tokens"], pa.large_string())))
    posts = posts.sort_values(["copy", "text", "sentiment"]).drop_duplicates("copy")
    passages = Passages.of(posts, labeller, seeds)
    encoded, of_words = find_terms(passages.tokens, seeds)
    seeded = [term for given in seeds for term in given.terms]
    (terms, spellings), corpus = shared_stems(encoded, of_words, always=seeded)
    places = {term: place for place, term in enumerate(terms)}
    given = [np.array([places[term] for term in one.terms]) for one in seeds]
    if not len(corpus.words):
        return Facets([Facet(one.name, True, [], [], 0, 0) for one in seeds], None)

    interest = _interest(encoded, WordList(terms).places(of_words.fill_null("")), spellings)
    model = TSM(max(discover, FEWEST_FACETS), STEPS, seed, decay=DECAY).fit_encoded(corpus, spellings, given, interest)
    if not model.anchors:
        return Facets([], None)
    hmm = HMM.untrained(model.facet_words, model.sentiment_words, model.background_words)
    training = take(corpus, np.arange(min(size(corpus), HMM_PASSAGES)))
    for _ in range(HMM_STEPS):
        hmm = hmm.step(training)[0]
    weights = _word_weights(model)
    scorer = FacetScorer(terms, seeds, _keys(model, weights), hmm)

    facets = []
    for number, best in enumerate(best_sentences(posts, passages, model, scorer.belonging(corpus), labeller, examples)):
        words = _words(weights[number], spellings)
        name = seeds[number].name if number < len(seeds) else ", ".join(words[:NAME_WORDS])
        facets.append(Facet(name, number < len(seeds), words, best, *model.facet_sentiments[number].tolist()))
    return Facets(facets[: len(seeds) + discover], scorer)


def _interest(posts: Encoded, terms: np.ndarray, spellings: list[str]) -> np.ndarray:
    """How well each term would name a facet. `terms` is each word's number among them, or -1.

    A good name is more common here than in English at large, often follows "the" or "my", and is not an account's.
    """
    numbers, count = terms[posts.corpus.words] + 1, len(spellings) + 1
    is_noun = np.roll(WordList(_DETERMINERS).has(posts.vocabulary)[posts.corpus.words], 1)
    uses, as_noun = np.bincount(numbers, minlength=count)[1:], np.bincount(numbers, is_noun, count)[1:]
    words = pa.array(spellings, pa.string())
    lift = uses / uses.sum() / usual_frequencies(pc.utf8_ltrim(words, "#"))
    return np.log(np.clip(lift, 1, 100)) * (0.3 + as_noun / (uses + 1)).clip(max=0.7) * ~matches(words, "^@")


def _word_weights(model: TSM) -> np.ndarray:
    """Facet × word, for the facets that have anchors. Words that every facet has name none."""
    words = model.facet_words[: len(model.anchors)]
    return words * np.log(np.maximum(words / np.maximum(model.background_words, 1e-12), 1))


def _keys(model: TSM, weights: np.ndarray) -> np.ndarray:
    """Word × facet. A facet's key words are its anchors, and the words that seldom come without one."""
    has = incidence(model.corpus, weights.shape[1])
    anchors = np.zeros(weights.shape, bool)
    for facet, words in enumerate(model.anchors):
        anchors[facet, words] = True
    anchored, uses = has @ anchors.T > 0, has.sum(axis=0)
    by_chance = anchored.mean(axis=0)[:, None]
    goes_with = (anchored.T @ has >= (by_chance + KEY_SHARE * (1 - by_chance)) * (uses + 1)) & (uses >= FEWEST_USES)
    return np.ascontiguousarray(np.where(anchors, np.inf, np.sqrt(weights) * goes_with).T, np.float32)


def _words(weights: np.ndarray, spellings: list[str]) -> list[str]:
    """As people wrote them, and without the parts of a phrase that is there whole."""
    strongest = np.argsort(-weights, kind="stable")[: 2 * WORDS]
    words = [spellings[word] for word in strongest if weights[word] > 0.01 * weights[strongest[0]]]
    phrases = [word.strip(PHRASE + "*").split(PHRASE) for word in words if PHRASE in word]
    parts = {part for phrase in phrases for part in phrase}
    return [word.strip(PHRASE + "*").replace(PHRASE, " ") for word in words if word not in parts][:WORDS]
