"""Exact posteriors of FB-LDA and RCB-LDA, by enumerating every state of a tiny corpus (equations 1 and 3).

A foreground token's state is ("background", topic), ("foreground", topic) or (candidate, topic).
"""

from itertools import product
from math import exp, lgamma


def log_polya(draws, categories, prior):
    """Return the log probability of a sequence of categorical draws, with their Dirichlet prior integrated out."""
    by_category = sum(lgamma(draws.count(value) + prior) - lgamma(prior) for value in set(draws))
    return by_category + lgamma(categories * prior) - lgamma(categories * prior + len(draws))


def log_words(uses, words, prior):
    """Return the log probability of the words given their topics. `uses` has a (topic, word) pair for each token."""
    return sum(log_polya([word for used, word in uses if used == topic], words, prior) for topic in dict(uses))


def every_state(posts, options):
    """Return an iterator over all ways to give each token of the posts one of `options`."""
    return product(*(product(options, repeat=len(post)) for post in posts))


def pairs(states, posts):
    """Return a (state, word) pair for each token of the posts."""
    return [pair for state, post in zip(states, posts, strict=True) for pair in zip(state, post, strict=True)]


def log_background(foreground, in_foreground, background, in_background, topics, words, priors):
    """Return the log of the factors that both models share: the choice of sides, and the background topics."""
    total = 0
    for state in in_foreground:
        total += log_polya([side == "background" for side, _ in state], 2, priors.side)
        total += log_polya([topic for side, topic in state if side == "background"], topics, priors.background_topic)
    total += sum(log_polya(state, topics, priors.background_topic) for state in in_background)
    uses = [(topic, word) for (side, topic), word in pairs(in_foreground, foreground) if side == "background"]
    return total + log_words(uses + pairs(in_background, background), words, priors.word)


def foreground_uses(states, posts):
    """Return a (topic, word) pair for each token that is in a foreground topic."""
    return [(topic, word) for (side, topic), word in pairs(states, posts) if side != "background"]


def normalised(logarithms):
    """Turn each state's log weight into its probability."""
    total = sum(map(exp, logarithms.values()))
    return {state: exp(value) / total for state, value in logarithms.items()}


def fblda_posterior(foreground, background, topics, words, priors):
    """Return FB-LDA's posterior probability of each (foreground, background) state, by equation 1."""
    options = [*product(["foreground"], range(topics[0])), *product(["background"], range(topics[1]))]
    joint = {}
    for state, in_background in product(every_state(foreground, options), every_state(background, range(topics[1]))):
        total = log_background(foreground, state, background, in_background, topics[1], words, priors)
        for post in state:
            total += log_polya(
                [topic for side, topic in post if side == "foreground"], topics[0], priors.foreground_topic
            )
        joint[state, in_background] = total + log_words(foreground_uses(state, foreground), words, priors.word)
    return normalised(joint)


def rcblda_posterior(foreground, background, candidates, topics, words, priors):
    """Return RCB-LDA's posterior probability of each (foreground, background, candidates) state, by equation 3."""
    options = [*product(range(len(candidates)), range(topics[0])), *product(["background"], range(topics[1]))]
    joint = {}
    for state, in_background, in_candidates in product(
        every_state(foreground, options),
        every_state(background, range(topics[1])),
        every_state(candidates, range(topics[0])),
    ):
        total = log_background(foreground, state, background, in_background, topics[1], words, priors)
        for post in state:
            total += log_polya([side for side, _ in post if side != "background"], len(candidates), priors.candidate)
        for candidate, own in enumerate(in_candidates):
            associated = [topic for post in state for side, topic in post if side == candidate]
            total += log_polya([*own, *associated], topics[0], priors.foreground_topic)
        uses = foreground_uses(state, foreground) + pairs(in_candidates, candidates)
        joint[state, in_background, in_candidates] = total + log_words(uses, words, priors.word)
    return normalised(joint)
