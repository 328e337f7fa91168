"""Slow and obvious twins of the sentiment model's kernels."""

import numpy as np
from scipy.special import expit, softmax


def places(is_target, reach):
    """A token midway between two targets goes with the first."""
    targets = np.flatnonzero(is_target)
    if not len(targets):
        return [2 * reach + 1] * len(is_target)
    return [reach + int(np.clip(min(token - targets, key=abs), -reach, reach)) for token in range(len(is_target))]


def pooled(words, places, by_word, by_place, by_state, weights):
    units = len(by_state)
    states = np.zeros((len(words), 2, units))
    for direction, order in enumerate([range(len(words)), reversed(range(len(words)))]):
        cell = state = np.zeros(units)
        for token in order:
            sums = (
                by_word[words[token], direction] + by_place[places[token], direction] + state @ by_state[:, direction]
            )
            admit, forget, candidate, output = np.split(sums, 4)
            cell = expit(forget) * cell + expit(admit) * np.tanh(candidate)
            state = states[token, direction] = expit(output) * np.tanh(cell)
    states = states.reshape(len(words), 2 * units)
    means = np.average(states, axis=0, weights=weights[places]) if words else np.zeros(2 * units)
    return np.r_[states.max(axis=0, initial=0), means]


def descended(features, wanted, weights, rate):
    """Return the weights after one pass of AdaGrad, whose sums of squares start at 1."""
    squares = np.ones((len(weights), 1))
    for row, target in zip(features, wanted, strict=True):
        gradient = np.outer(row, softmax(row @ weights) * target.sum() - target)
        squares += (gradient**2).sum(axis=1, keepdims=True)
        weights = weights - rate * gradient / np.sqrt(squares)
    return weights
