"""A subtly wrong conditional conserves every count, so each chain is compared with the exact posterior."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivar_spark.models import FBLDA, RCBLDA, Hyperparameters
from tests.reference import lda

PRIORS = Hyperparameters(foreground_topic=0.6, background_topic=0.9, side=0.7, candidate=0.4, word=0.5)
DRAWS = 30_000


def by_post(values, posts):
    values = iter(values)
    return tuple(tuple(next(values) for _ in post) for post in posts)


def misfit(model, state, posterior):
    """Pearson's statistic for each degree of freedom: about 1 where the chain follows the posterior."""
    seen = Counter()
    for _ in range(DRAWS):
        model.sweep()
        model.sweep()
        seen[state()] += 1
    assert seen.keys() <= posterior.keys()
    return sum((seen[key] - DRAWS * chance) ** 2 / (DRAWS * chance) for key, chance in posterior.items()) / len(
        posterior
    )


def fblda_misfit(foreground, background, topics, priors):
    model = FBLDA(*topics, sweeps=10, hyperparameters=PRIORS).fit(foreground, background)
    split = model.chain.priors.split

    def state():
        tokens = [("foreground", at) if at < split else ("background", at - split) for at in model.choices.tolist()]
        return by_post(tokens, foreground), by_post((model.chain.background_choices - split).tolist(), background)

    return misfit(model, state, lda.fblda_posterior(foreground, background, topics, len(model.vocabulary), priors))


@pytest.mark.parametrize(
    ("foreground", "background", "topics"),
    [
        ([["a", "b", "a"]], [["a", "b"]], (3, 2)),
        ([["a", "a"], ["b"]], [["b"]], (1, 3)),
        ([["a"], ["b"], ["a"]], [["b"], ["c"]], (1, 2)),  # Posts that take turns
        ([["a", "a"]], [], (10, 9)),  # More topics than one vector holds
    ],
)
def test_fblda_follows_the_exact_posterior(foreground, background, topics):
    assert fblda_misfit(foreground, background, topics, PRIORS) < 1.3


def test_the_comparison_notices_one_wrong_prior():
    assert fblda_misfit([["a", "b", "a"]], [["a", "b"]], (3, 2), PRIORS._replace(side=0.5)) > 1.5


@pytest.mark.parametrize(
    ("foreground", "background", "candidates", "topics"),
    [
        ([["a", "b", "a"]], [["a"]], [["a"], ["b"]], (2, 1)),
        ([["a"], ["a"]], [["b"]], [["a", "b"], ["b"]], (2, 2)),
        ([["a", "b"]], [], [["a"], [], []], (2, 2)),
        ([["a"]], [], [["a"], []], (10, 1)),
    ],
)
def test_rcblda_follows_the_exact_posterior(foreground, background, candidates, topics):
    model = RCBLDA(*topics, sweeps=10, hyperparameters=PRIORS).fit(foreground, background, candidates)
    split = model.chain.priors.split

    def state():
        choices = zip(model.choices.candidates.tolist(), model.choices.topics.tolist(), strict=True)
        return (
            by_post(
                [(candidate, at) if at < split else ("background", at - split) for candidate, at in choices], foreground
            ),
            by_post((model.chain.background_choices - split).tolist(), background),
            by_post(model.candidate_choices.tolist(), candidates),
        )

    posterior = lda.rcblda_posterior(foreground, background, candidates, topics, len(model.vocabulary), PRIORS)
    assert misfit(model, state, posterior) < 1.3


POSTS = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=12), max_size=8)


@given(POSTS, POSTS, POSTS.filter(len), st.sampled_from([(1, 8), (7, 2), (17, 24), (20, 20)]))
def test_counts_stay_those_of_the_tokens(foreground, background, candidates, topics):
    model = RCBLDA(*topics, sweeps=5).fit(foreground, background, candidates)
    chain, expected = model.chain, np.zeros_like(model.chain.counts.by_word)
    np.add.at(expected, (model.foreground.words, model.choices.topics), 1)
    np.add.at(expected, (model.candidates.words, model.candidate_choices), 1)
    np.add.at(expected, (chain.background.words, chain.background_choices), 1)
    assert (chain.counts.by_word == expected).all()
    assert (chain.counts.totals == expected.sum(axis=0)).all()
    assert not expected[:, chain.priors.topic == 0].any()
    assert (model.candidate_counts.totals == model.associated_tokens.sum(axis=0) + list(map(len, candidates))).all()


def posts_of(random, words, count):
    return [random.choice(words.split(), 6).tolist() for _ in range(count)]


def test_the_models_find_what_only_the_foreground_has():
    random = np.random.default_rng(0)
    usual = "screen bright camera photo music song"
    foreground = (
        posts_of(random, "battery hot smoke", 60) + posts_of(random, "price fee bill", 30) + posts_of(random, usual, 60)
    )
    background = posts_of(random, usual, 300)

    topics = FBLDA(2, 2, seed=1).fit(foreground, background)
    assert sorted(map(sorted, topics.top_words(3))) == [["battery", "hot", "smoke"], ["bill", "fee", "price"]]
    found = RCBLDA(2, 2).fit(foreground, background, [["battery", "hot"], ["fee", "bill"]]).associations()
    assert (found == [0] * 60 + [1] * 30 + [-1] * 60).mean() > 0.95


def test_a_seed_fixes_the_fit():
    posts = posts_of(np.random.default_rng(0), "a b c d e f g h", 50)
    one, same, other = (FBLDA(sweeps=5, seed=seed).fit(posts, posts).choices.tolist() for seed in (1, 1, 2))
    assert one == same != other


def test_a_string_is_not_taken_for_a_list_of_tokens():
    with pytest.raises(TypeError, match="list of tokens"):
        FBLDA().fit(["the battery died"], [])
