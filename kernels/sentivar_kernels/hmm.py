"""The hidden Markov model that tags each word with a facet and a sentiment (Mei et al. 2007, section 4).

A facet has four states, and facets connect only through the state E, so a word costs as much as there are facets and
not their square. Before each post, and after the last, lies a boundary that only E emits. So each post starts from E
and ends in it, and posts can be taken one at a time. Facets are the last axis, for the compiler to vectorise.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step

TOPIC, POSITIVE, NEGATIVE, BACKGROUND, E = range(5)
KINDS = 4  # Of a facet's states


class Emissions(NamedTuple):
    """The fixed ones."""

    topics: np.ndarray  # word × facet
    shared: np.ndarray  # word × kind: the other three kinds, which are the same for all facets.


class Learnt(NamedTuple):
    """Probabilities, or the expected counts that they are learnt from."""

    inside: np.ndarray  # kind × (kind or E) × facet: the moves from a facet's states.
    entering: np.ndarray  # kind × facet: the moves from E into them.
    staying: np.ndarray  # One number: the move from E to E.
    words: np.ndarray  # E's emissions by word, and last of the boundary.


@step
def _emitted(emissions: Emissions, word: int, kind: int, facet: int) -> float:
    return emissions.topics[word, facet] if kind == TOPIC else emissions.shared[word, kind]


@step
def _forward(model: Learnt, emissions: Emissions, word: int, before: np.ndarray, in_e: float, now: np.ndarray) -> float:
    """Fill in the next word's forward probabilities from the last one's, unscaled. Gives their sum."""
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
    arriving = in_e * model.staying[0]
    for facet in range(before.shape[1]):
        leaving = 0.0
        for source in range(KINDS):
            leaving += before[source, facet] * model.inside[source, E, facet]
        arriving += leaving
    return arriving


@kernel
def expect(corpus: Corpus, emissions: Emissions, model: Learnt, counts: Learnt) -> float:
    """Baum-Welch's expectation step: add the expected moves and E's emissions to `counts`.

    Gives the log likelihood of all that follows the first boundary.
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

        # `onward` is a state's emission at the next word, times all that can follow it.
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
    """The likeliest way into E, and the state that it comes from."""
    best, state = in_e + model.staying[0], -1
    for source in range(KINDS):
        for facet in range(before.shape[1]):
            if before[source, facet] + model.inside[source, E, facet] > best:
                best, state = before[source, facet] + model.inside[source, E, facet], facet * KINDS + source
    return best, state


@kernel
def viterbi(corpus: Corpus, emissions: Emissions, model: Learnt) -> np.ndarray:
    """Each token's state on the likeliest path: facet · `KINDS` + kind, or -1 for E. It takes logarithms."""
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

        # Finding where one state came from is cheaper than having kept that for all of them.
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
