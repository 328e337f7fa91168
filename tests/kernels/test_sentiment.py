import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentivar_kernels import adagrad, lstm
from sentivar_kernels.corpus import Corpus
from tests.reference import sentiment as reference

WORDS = 6  # Word 0 is the target.
POSTS = st.lists(st.lists(st.integers(0, WORDS - 1), max_size=40), min_size=1, max_size=4)


def corpus_of(posts):
    return Corpus(np.array([word for post in posts for word in post], np.uint32), np.cumsum([0, *map(len, posts)]))


def places_of(post):
    return reference.places([word == 0 for word in post], lstm.REACH)


@given(POSTS)
def test_a_place_is_the_distance_from_the_nearest_target(posts):
    places = lstm.target_places(corpus_of(posts), np.arange(WORDS) == 0)
    assert places.tolist() == [place for post in posts for place in places_of(post)]


@given(POSTS)
def test_pooling_is_that_of_a_plain_lstm(posts):
    random = np.random.default_rng(0)
    scales = {WORDS: 2, lstm.PLACES: 1, lstm.UNITS: 0.2}
    gates = lstm.Gates(
        *(random.normal(0, scale, (rows, 2, 4 * lstm.UNITS)).astype("f4") for rows, scale in scales.items())
    )
    weights, corpus = random.uniform(0.1, 1, lstm.PLACES).astype("f4"), corpus_of(posts)
    pooled = lstm.pool(corpus, np.arange(WORDS), lstm.target_places(corpus, np.arange(WORDS) == 0), gates, weights)
    expected = [reference.pooled(post, places_of(post), *gates, weights) for post in posts]
    np.testing.assert_allclose(pooled, expected, atol=0.01)


@given(POSTS)
def test_a_pass_is_that_of_plain_adagrad(posts):
    posts, random = [sorted(set(post)) for post in posts], np.random.default_rng(0)
    corpus = corpus_of(posts)
    inputs, wanted = random.normal(size=(len(posts), 2)).astype("f4"), random.random((len(posts), 3), "f4")
    weights = random.normal(size=(WORDS + 2, 3)).astype("f4")
    features = np.c_[[np.bincount(post, minlength=WORDS) if post else np.zeros(WORDS) for post in posts], inputs]
    expected = reference.descended(features, wanted, weights, rate=0.5)
    layers = (adagrad.Layer(part, np.ones(len(part), "f4")) for part in np.split(weights, [WORDS]))
    examples = adagrad.Examples(corpus.words.astype("i4"), corpus.starts, inputs, wanted)
    adagrad.descend(examples, np.arange(len(posts)), *layers, np.float32(0.5))
    np.testing.assert_allclose(weights, expected, atol=1e-4)
