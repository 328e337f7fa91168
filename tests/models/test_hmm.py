import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentivar_kernels import hmm as kernels
from sentivar_kernels.corpus import Corpus
from sentivar_kernels.hmm import NEGATIVE, POSITIVE, TOPIC, Learnt
from sentivar_spark.models.hmm import FLOOR, HMM
from tests.reference.hmm import dense_model, one_sequence

WORDS = 12
POSTS = st.lists(st.lists(st.integers(0, WORDS - 1), max_size=12), min_size=1, max_size=6)
CASES = given(POSTS, st.integers(1, 11), st.integers(0, 1000))


def made(posts, facets, seed):
    """A model with random word models and moves, and the corpus."""
    random = np.random.default_rng(seed)
    models = random.dirichlet(np.ones(WORDS), facets + 3)
    model = HMM.untrained(models[:facets], models[facets:-1], models[-1])
    model = model.step(Corpus(random.integers(WORDS, size=40).astype(np.uint32), np.arange(0, 41, 8)))[0]
    words = np.array([word for post in posts for word in post], np.uint32)
    return model, Corpus(words, np.cumsum([0, *map(len, posts)]))


@CASES
def test_the_likelihood_and_the_best_path_are_hmmlearns(posts, facets, seed):
    model, corpus = made(posts, facets, seed)
    dense, sequence = dense_model(model), one_sequence(corpus, WORDS)
    np.testing.assert_allclose(model.step(corpus)[1] + np.log(model.learnt.words[-1]), dense.score(sequence))

    facet, kind = model.decode(corpus)
    path = np.insert(np.where(facet < 0, 0, 1 + 4 * facet + kind), corpus.starts, 0)
    best, expected = dense.decode(sequence)
    ours = np.log(dense.transmat_[path[:-1], path[1:]]).sum() + np.log(dense.emissionprob_[path, sequence[:, 0]]).sum()
    np.testing.assert_allclose(ours, best)
    # A word that comes twice can make two paths tie.
    assert path.tolist() == expected.tolist() or any(len(set(post)) < len(post) for post in posts)


@CASES
def test_the_expected_moves_are_hmmlearns(posts, facets, seed):
    model, corpus = made([*posts, [0, 1, 2]], facets, seed)
    counts = Learnt(*map(np.zeros_like, model.learnt))
    kernels.expect(corpus, model.emissions, model.learnt, counts)
    fitted = dense_model(model).fit(one_sequence(corpus, WORDS))
    counts.words[-1] += 1  # The first boundary
    from_e = counts.entering.sum() + counts.staying[0]
    inside, of_e = counts.inside / counts.inside.sum(axis=1, keepdims=True), counts.words / counts.words.sum()
    ours = dense_model(model._replace(learnt=Learnt(inside, counts.entering / from_e, counts.staying / from_e, of_e)))
    np.testing.assert_allclose(ours.transmat_, fitted.transmat_, atol=1e-9)
    np.testing.assert_allclose(ours.emissionprob_[0], fitted.emissionprob_[0], atol=1e-9)


@CASES
def test_training_keeps_the_floors_and_the_forbidden_moves_and_raises_the_likelihood(posts, facets, seed):
    model, corpus = made([[*post, 0] for post in posts] * 30, facets, seed)
    likelihoods = []
    for _ in range(4):
        model, likelihood = model.step(corpus)
        likelihoods.append(likelihood)
    inside = model.learnt.inside
    np.testing.assert_allclose(inside.sum(axis=1), 1)
    assert inside[[TOPIC, TOPIC, POSITIVE, NEGATIVE], [POSITIVE, NEGATIVE, POSITIVE, NEGATIVE]].min() >= FLOOR
    assert not inside[[POSITIVE, NEGATIVE], [NEGATIVE, POSITIVE]].any()
    assert np.diff(likelihoods).min() > -0.5  # The slack is for the counts that unseen moves get.
    assert likelihoods[-1] > likelihoods[0]
