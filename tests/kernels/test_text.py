import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivar_kernels.convolution import FILTERS, WINDOW, pool
from sentivar_kernels.corpus import Corpus, take
from sentivar_kernels.strings import strings_with
from sentivar_spark.sentiment.lexicon import word_valences
from sentivar_spark.sentiment.maxent import SLOTS, features, scores
from sentivar_spark.text.normalise import without_links
from sentivar_spark.text.strings import buffers, hashes
from sentivar_spark.text.tokens import split, tokenise
from sentivar_spark.text.vocabulary import encode
from tests.reference import text as reference

PIECES = [*"aasdo13 ' ’&@#:=-()[</3.,!?\n|_é東💔", "ooo", "'s", " (: ", "<3"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=5))
def test_tokens_are_those_of_the_regular_expression(texts):
    assert [tokens.split() for tokens in tokenise(pa.array(texts, pa.string())).to_pylist()] == [
        reference.tokens(text) for text in texts
    ]


@given(st.lists(st.text(), min_size=2))
def test_hashes_are_the_same_also_in_a_slice(texts):
    assert hashes(pa.array(texts)[1:]).view("u8").tolist() == [reference.hashed(text) for text in texts[1:]]


@given(st.lists(st.lists(st.sampled_from(["good", "awful", "not", ".", "tea"]), max_size=9), min_size=1, max_size=4))
def test_each_feature_has_one_slot_of_its_own(posts):
    slots = features(encode(pa.array(posts, pa.list_(pa.string()))))[0].tolist()
    names = [name for post in posts for name in reference.features(post, word_valences(), {"not"}, {"."})]
    assert len(set(zip(names, slots, strict=True))) == len(set(names)) == len(set(slots))


LINK_PIECES = [
    " ",
    " ",
    " ",
    "\xa0",
    "tea",
    "é",
    "(",
    "/",
    ":",
    "http://",
    "https://",
    "www.",
    "bit.ly",
    "a-1.co.uk",
    "no..so",
]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(LINK_PIECES), max_size=12).map(",".join), min_size=1, max_size=5))
def test_links_are_those_of_the_regular_expression(texts):
    texts = [text.replace(",/", "/") for text in texts]
    blanked = without_links(pa.array(["www", *texts])[1:]).to_pylist()
    assert [text.split() for text in blanked] == [reference.without_links(text).split() for text in texts]


@given(st.lists(st.text("ab", max_size=80)))
def test_strings_with_a_byte(texts):
    assert strings_with(*buffers(pa.array(texts, pa.string())), (ord("b"),)).tolist() == ["b" in text for text in texts]


@given(st.lists(st.lists(st.text("aé", min_size=1, max_size=10)), min_size=1))
def test_tokens_are_numbered_as_arrow_numbers_them(posts):
    found = split(pa.array([" skipped", *("".join(f" {token}" for token in post) for post in posts)])[1:])
    expected = encode(pa.array(posts, pa.list_(pa.string())))
    assert found.vocabulary.to_pylist() == expected.vocabulary.to_pylist()
    assert list(map(list, found.corpus)) == list(map(list, expected.corpus))


NUMBERED = st.lists(st.lists(st.integers(0, 5), max_size=6), min_size=1, max_size=5)


def corpus_of(posts):
    return Corpus(np.array([word for post in posts for word in post], np.uint32), np.cumsum([0, *map(len, posts)]))


@given(NUMBERED, st.data())
def test_take(posts, data):
    chosen = data.draw(st.lists(st.integers(0, len(posts) - 1)))
    expected = corpus_of([posts[at] for at in chosen])
    assert list(map(list, take(corpus_of(posts), np.array(chosen, int)))) == list(map(list, expected))


@given(NUMBERED)
def test_pooling_is_that_of_a_plain_convolution(posts):
    responses = np.random.default_rng(0).normal(size=(7, WINDOW, FILTERS)).astype(np.float32)
    expected = [reference.pooled([word + 1 for word in post], responses) for post in posts]
    np.testing.assert_allclose(pool(corpus_of(posts), np.arange(1, 7), responses), expected, atol=1e-5)


def test_scores_are_the_features_times_the_weights():
    posts = split(tokenise(pa.array(["not a good day", "", "tea!"])))
    weights = np.random.default_rng(0).normal(size=(SLOTS, 3)).astype(np.float32)
    slots, starts = features(posts)
    expected = [weights[own].sum(axis=0) for own in np.split(slots, starts[1:-1])]
    np.testing.assert_allclose(scores(posts, weights), expected, atol=1e-5)
