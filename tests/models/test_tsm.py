import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentivar_spark.models import TSM
from tests.reference.tsm import em_step

POSTS = st.lists(st.lists(st.sampled_from([*"abcdefgh", "good", "love", "bad"]), max_size=10), min_size=1, max_size=15)


@given(POSTS, st.integers(1, 12), st.integers(0, 5), st.sampled_from([0.0, 0.1, 10.0]))
def test_the_objective_never_falls(posts, facets, seed, strength):
    objective = np.array(TSM(facets, steps=40, seed=seed, prior_strength=strength).fit(posts).objective)
    assert (np.diff(objective) >= -1e-6 * (1 + np.abs(objective[1:]))).all()  # The slack is float32's rounding.


@given(POSTS, st.integers(1, 9), st.sampled_from([[], [["a"]]]), st.sampled_from([1, 0.5]))
def test_a_step_is_that_of_the_naive_model(posts, facets, seeds, decay):
    posts = [[*post, "a", "good", "bad"] for post in posts]
    model = TSM(facets, steps=2, prior_strength=0.5, decay=decay).fit(posts, seeds)
    facets += len(seeds)
    numbered = [[model.vocabulary.index(word) for word in post] for post in posts]
    counts = np.bincount(np.concatenate(numbered))
    weights, words = model.mixture.posts.astype(float), model.mixture.words.T[: facets + 2].astype(float)
    coverages = np.c_[weights[:, :facets].sum(axis=1), weights[:, facets : facets + 2]]
    pseudo_counts = model.pseudo_counts.T[: facets + 2].astype(float) * decay**2
    likelihood, facet_weights, coverages, new_words = em_step(
        numbered,
        model.post_facets.astype(float),
        coverages,
        words,
        counts / counts.sum(),
        model.background_weight,
        pseudo_counts,
    )

    prior = (pseudo_counts[pseudo_counts > 0] * np.log(words[pseudo_counts > 0])).sum()
    np.testing.assert_allclose(model.step(), likelihood + prior, rtol=1e-5)
    np.testing.assert_allclose(model.post_facets, facet_weights, atol=1e-5)
    np.testing.assert_allclose(model.mixture.posts[:, facets : facets + 2], coverages[:, 1:], atol=1e-5)
    np.testing.assert_allclose(model.mixture.words.T[: facets + 2], new_words, atol=1e-5)


def test_praise_and_blame_go_to_the_facet_that_earned_them():
    random = np.random.default_rng(0)
    posts = [
        [*random.choice(subject.split(), 7), *random.choice(feeling.split(), 3)]
        for subject, feeling in [("screen pixel glass", "great love"), ("battery charge cable", "awful hate")] * 150
    ]
    model = TSM(facets=2).fit(posts)
    screen = int("screen" in model.top_words(3)[1])
    assert set(model.top_words(3)[1 - screen]) == {"battery", "charge", "cable"}
    np.testing.assert_allclose(model.facet_sentiments[[screen, 1 - screen]], [[0.3, 0], [0, 0.3]], atol=0.05)


def test_not_good_is_not_praise_and_no_facet_has_a_sentiment_word():
    posts = [["screen", "glass", "good"], ["battery", "not", "very", "good"]] * 50
    model = TSM(facets=0).fit(posts, seeds=[["screen"], ["battery"]])
    (praise, no_blame), (no_praise, blame) = model.facet_sentiments
    assert min(praise, blame) > 0.15 > 0.01 > max(no_blame, no_praise)
    assert not model.facet_words[:, [model.vocabulary.index(word) for word in ("good", "not good")]].any()


def test_a_decaying_prior_lets_the_corpus_shape_a_seeded_facet():
    posts = [["battery", "cable", "cable", "cable"], ["screen", "glass", "pixel", "dust"]] * 50
    held, freed = (TSM(0, decay=decay).fit(posts, seeds=[["battery"]]).top_words(1) for decay in (1, 0.7))
    assert (held, freed) == ([["battery"]], [["cable"]])
