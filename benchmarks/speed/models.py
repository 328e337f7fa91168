"""The topic models, on one core and on real tweets."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import tomotopy
from scipy import sparse

from benchmarks import corpora
from benchmarks.speed.race import ROUNDS, Race
from sentivar_kernels.corpus import Corpus, take
from sentivar_spark.models import FBLDA, RCBLDA, TSM
from sentivar_spark.models.hmm import HMM
from sentivar_spark.text.content import learn_vocabulary
from sentivar_spark.text.vocabulary import post_of_token, size
from tests.reference.hmm import dense_model, one_sequence

POSTS, SWEEPS, FACETS, STEPS = 40_000, 100, 10, 60


def _corpus(data: Path) -> tuple[list[str], Corpus]:
    vocabulary, corpus = learn_vocabulary(
        pa.array(corpora.tweets(data, "london").sample(POSTS, random_state=0)["tokens"])
    )
    return vocabulary.spellings, corpus


def samplers(data: Path) -> Iterator[Race]:
    """A third of the posts are the foreground. Each fit starts from scratch."""
    words, corpus = _corpus(data)
    foreground, background = take(corpus, np.arange(POSTS // 3)), take(corpus, np.arange(POSTS // 3, POSTS))
    untrained = tomotopy.LDAModel(k=40, seed=1)
    untrained.optim_interval = 0
    for post in filter(len, np.split(corpus.words, corpus.starts[1:-1])):
        untrained.add_doc([words[word] for word in post])
    untrained.train(0, workers=1)
    copies = [untrained.copy() for _ in range(2 * (1 + ROUNDS))]

    def peer() -> None:
        copies.pop().train(SWEEPS, workers=1)

    fits: dict[str, Callable[..., object]] = {
        "FB-LDA, 20 + 20 topics": partial(FBLDA(sweeps=SWEEPS).fit_encoded, foreground, background),
        "RCB-LDA, 20 candidates": partial(
            RCBLDA(sweeps=SWEEPS).fit_encoded, foreground, background, take(corpus, np.arange(20))
        ),
    }
    for work, fit in fits.items():
        name = f"`tomotopy.LDAModel(k=40)`, {tomotopy.isa}"
        yield Race(work, name, SWEEPS * len(corpus.words), "tokens", partial(fit, words), peer)


def facets(data: Path) -> Iterator[Race]:
    """Both sides start from the same parameters, and must end with the same."""
    words, corpus = _corpus(data)
    model = TSM(FACETS, steps=0).fit_encoded(corpus, words)
    start, count = model.mixture, FACETS + 2
    weights = np.full((size(corpus), count), 1 / count, np.float32)
    models, priors = start.words[:, :count].copy(), model.pseudo_counts[:, :count].copy()
    model.steps, theirs = STEPS, []
    ours = partial(model.estimate, weights, models.T, priors.T)
    peer = partial(_sparse_em, corpus, weights, models, start.background, priors)
    yield Race(
        "TSM's EM, 10 facets",
        "NumPy and SciPy sparse",
        STEPS * len(corpus.words),
        "tokens",
        ours,
        lambda: theirs.append(peer()),
    )
    np.testing.assert_allclose(model.mixture.words[:, :count], theirs[-1], atol=1e-4)

    corpus = take(corpus, np.arange(POSTS // 4))
    hmm = HMM.untrained(model.facet_words, model.sentiment_words, model.background_words).step(corpus)[0]
    sequence = one_sequence(corpus, len(words))
    dense = partial(dense_model, hmm)
    yield Race(
        "Baum-Welch and Viterbi, 10 facets",
        "`hmmlearn`, with scaling",
        len(corpus.words),
        "tokens",
        lambda: hmm.step(corpus)[0].decode(corpus),
        lambda: dense().fit(sequence).decode(sequence),
    )


def _sparse_em(
    corpus: Corpus, weights: np.ndarray, models: np.ndarray, background: np.ndarray, priors: np.ndarray
) -> np.ndarray:
    """The same updates in float32, with no array larger than tokens × components."""
    posts, words = post_of_token(corpus), corpus.words.astype(np.int32)
    ratios = sparse.csr_array((np.ones(len(words), np.float32), words, corpus.starts), (len(weights), len(models)))
    of_background = background[words]
    for _ in range(STEPS):
        ratios.data = 1 / (np.einsum("tk,tk->t", weights.take(posts, 0), models.take(words, 0)) + of_background)
        weights, models = weights * (ratios @ models), priors + models * (ratios.T @ weights)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
        models /= models.sum(axis=0, dtype=float)
        for array in (weights, models):  # Subnormal floats are slow.
            np.maximum(array, 1e-12, out=array, where=array > 0)
    return models
