"""The hidden Markov model that tags each word with a facet and a sentiment (Mei et al. 2007, section 4).

Each facet has four states, and facets connect only through one central state, E. A token's cost is therefore linear in
the number of facets, not quadratic. A boundary symbol that only E emits lies before each post and after the last, so
every post starts and ends in E, and posts can be processed one at a time. Facets are the last axis of each array, so
that the compiler can vectorise over them.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step

# The four kinds of state that each facet has, and then the central state
TOPIC, POSITIVE, NEGATIVE, BACKGROUND, E = range(5)
KINDS = 4  # States in each facet


class Emissions(NamedTuple):
    """These emission probabilities, those of every state but E, stay fixed during training."""

    topics: np.ndarray  # Shape (words, facets): each facet's topic state
    shared: np.ndarray  # Shape (words, KINDS): the other three kinds of state, which emit alike in all facets


class Learnt(NamedTuple):
    """These are the probabilities that Baum-Welch learns, or the expected counts from which it learns them."""

    inside: np.ndarray  # Shape (KINDS, KINDS + 1, facets): transitions from a facet's states to its own states and to E
    entering: np.ndarray  # Shape (KINDS, facets): transitions from E to a facet's states
    staying: np.ndarray  # Shape (1,): the transition from E to itself
    words: np.ndarray  # Shape (words + 1,): E's emissions, of which the last is the boundary symbol


@step
def _emitted(emissions: Emissions, word: int, kind: int, facet: int) -> float:
    return emissions.topics[word, facet] if kind == TOPIC else emissions.shared[word, kind]


@step
def _forward(model: Learnt, emissions: Emissions, word: int, before: np.ndarray, in_e: float, now: np.ndarray) -> float:
    """Fill `now` with the facet states' unscaled forward probabilities at `word`, and return their sum.

    `before` and `in_e` are the forward probabilities of the facet states and of E at the previous token.
    """
    summed = 0.0
    for kind in range(KINDS):
        for facet in range(now.shape[1]):
            arriving = in_e * model.entering[kind, facet]
            for source in range(KINDS):
                arriving += before[source, facet] * model.inside[source, kind, facet]
            now[kind, facet] = arriving * _emitted(emissions, word, kind, facet)
    for facet in range(now.shape[1]):
        summed += (now[TOPIC, facet] + now[POSITIVE, facet]) + (now[NEGATIVE, facet] + now[BACKGROUND, facet])
    return summed


@step
def _into_e(model: Learnt, before: np.ndarray, in_e: float) -> float:
    """Return the probability of moving into E, given the forward probabilities at the previous token."""
    arriving = in_e * model.staying[0]
    for facet in range(before.shape[1]):
        leaving = 0.0
        for source in range(KINDS):
            leaving += before[source, facet] * model.inside[source, E, facet]
        arriving += leaving
    return arriving


@kernel
def expect(corpus: Corpus, emissions: Emissions, model: Learnt, counts: Learnt) -> float:
    """Run Baum-Welch's expectation step, which adds the expected transitions and E's expected emissions to `counts`.

    Return the log likelihood of everything after the first boundary symbol.
    """
    facets, boundary = model.entering.shape[1], len(model.words) - 1
    longest = np.diff(corpus.starts).max() + 1
    forward, in_e, scales = np.zeros((longest, KINDS, facets)), np.ones(longest), np.ones(longest + 1)
    onward, backward = np.zeros((KINDS, facets)), np.zeros((KINDS, facets))
    likelihood = 0.0
    for post in range(len(corpus.starts) - 1):
        words = corpus.words[corpus.starts[post] : corpus.starts[post + 1]]
        product = 1.0
        for at, word in enumerate(words):
            staying = _into_e(model, forward[at], in_e[at]) * model.words[word]
            scale = 1 / (staying + _forward(model, emissions, word, forward[at], in_e[at], forward[at + 1]))
            for kind in range(KINDS):
                for facet in range(facets):
                    forward[at + 1, kind, facet] *= scale
            in_e[at + 1], scales[at + 1], product = staying * scale, scale, product * scale
            if product > 1e200:
                likelihood, product = likelihood - np.log(product), 1.0
        ending = _into_e(model, forward[len(words)], in_e[len(words)])
        likelihood += np.log(ending * model.words[boundary] / product)

        # `onward` is each state's probability of emitting the next token, times its backward probability there.
        onward[:], onward_e = 0, 1 / ending
        counts.words[boundary] += 1
        for at in range(len(words), -1, -1):
            backward_e = model.staying[0] * onward_e
            counts.staying[0] += in_e[at] * backward_e
            for source in range(KINDS):
                for facet in range(facets):
                    here = forward[at, source, facet]
                    summed = model.inside[source, E, facet] * onward_e
                    counts.inside[source, E, facet] += here * summed
                    for kind in range(KINDS):
                        move = model.inside[source, kind, facet] * onward[kind, facet]
                        counts.inside[source, kind, facet] += here * move
                        summed += move
                    backward[source, facet] = summed
            for facet in range(facets):
                summed = 0.0
                for kind in range(KINDS):
                    move = model.entering[kind, facet] * onward[kind, facet]
                    counts.entering[kind, facet] += in_e[at] * move
                    summed += move
                backward_e += summed
            if at:
                word = words[at - 1]
                counts.words[word] += in_e[at] * backward_e
                onward_e = backward_e * model.words[word] * scales[at]
                for kind in range(KINDS):
                    for facet in range(facets):
                        onward[kind, facet] = (
                            backward[kind, facet] * _emitted(emissions, word, kind, facet) * scales[at]
                        )
    return likelihood


@step
def _best_into_e(model: Learnt, before: np.ndarray, in_e: float) -> tuple[float, int]:
    """Return the log probability of the best path into E, and the state that it comes from (-1 for E itself)."""
    best, state = in_e + model.staying[0], -1
    for source in range(KINDS):
        for facet in range(before.shape[1]):
            if before[source, facet] + model.inside[source, E, facet] > best:
                best, state = before[source, facet] + model.inside[source, E, facet], facet * KINDS + source
    return best, state


@kernel
def viterbi(corpus: Corpus, emissions: Emissions, model: Learnt) -> np.ndarray:
    """Return each token's state on the most likely path, as facet · `KINDS` + kind, or -1 for E.

    `emissions` and `model` must hold log probabilities.
    """
    facets, longest = model.entering.shape[1], np.diff(corpus.starts).max() + 1
    best, in_e = np.full((longest, KINDS, facets), -np.inf), np.zeros(longest)
    states = np.empty(len(corpus.words), np.int32)
    for post in range(len(corpus.starts) - 1):
        start, length = corpus.starts[post], corpus.starts[post + 1] - corpus.starts[post]
        for at in range(length):
            word = corpus.words[start + at]
            in_e[at + 1] = _best_into_e(model, best[at], in_e[at])[0] + model.words[word]
            for kind in range(KINDS):
                for facet in range(facets):
                    arriving = in_e[at] + model.entering[kind, facet]
                    for source in range(KINDS):
                        arriving = max(arriving, best[at, source, facet] + model.inside[source, kind, facet])
                    best[at + 1, kind, facet] = arriving + _emitted(emissions, word, kind, facet)

        # Recomputing the predecessors along the best path is cheaper than storing a backpointer for every state.
        state = -1
        for at in range(length, 0, -1):
            if state < 0:
                state = _best_into_e(model, best[at], in_e[at])[1]
            else:
                facet, kind = divmod(state, KINDS)
                arriving, state = in_e[at] + model.entering[kind, facet], -1
                for source in range(KINDS):
                    if best[at, source, facet] + model.inside[source, kind, facet] > arriving:
                        arriving = best[at, source, facet] + model.inside[source, kind, facet]
                        state = facet * KINDS + source
            states[start + at - 1] = state
    return states
