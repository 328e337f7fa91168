"""Fitting a three-way logistic regression by AdaGrad (Duchi, Hazan and Singer 2011), with one rate for each feature."""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.jit import kernel, step


class Examples(NamedTuple):
    """Posts to learn from. Post `p` has the hashed features `slots[starts[p] : starts[p + 1]]`, and some dense ones."""

    slots: np.ndarray  # int32
    starts: np.ndarray  # int64, shape (posts + 1,)
    inputs: np.ndarray  # float32, shape (posts, dense features)
    wanted: np.ndarray  # float32, shape (posts, 3): the probability of each sentiment, times the post's weight


class Layer(NamedTuple):
    """The weights of some features, in float32."""

    weights: np.ndarray  # shape (features, 3)
    squares: np.ndarray  # shape (features,): the sum of each feature's squared gradients so far


@step
def _add(logits: np.ndarray, layer: Layer, feature: int, value: np.float32) -> None:
    for sentiment in range(3):
        logits[sentiment] += value * layer.weights[feature, sentiment]


@step
def _move(errors: np.ndarray, layer: Layer, feature: int, value: np.float32, rate: np.float32) -> None:
    layer.squares[feature] += value * value * (errors[0] ** 2 + errors[1] ** 2 + errors[2] ** 2)
    length = rate * value / np.sqrt(layer.squares[feature])
    for sentiment in range(3):
        layer.weights[feature, sentiment] -= length * errors[sentiment]


@kernel
def descend(examples: Examples, posts: np.ndarray, slots: Layer, inputs: Layer, rate: np.float32) -> None:
    """Take a step down the gradient of the cross-entropy for each of these posts in turn."""
    logits, errors, one = np.empty(3, np.float32), np.empty(3, np.float32), np.float32(1)
    for post in posts:
        own, dense = examples.slots[examples.starts[post] : examples.starts[post + 1]], examples.inputs[post]
        logits[:] = 0
        for slot in own:
            _add(logits, slots, slot, one)
        for feature in range(len(dense)):
            _add(logits, inputs, feature, dense[feature])
        odds, wanted = np.exp(logits - logits.max()), examples.wanted[post]
        errors[:] = odds * (wanted.sum() / odds.sum()) - wanted
        for slot in own:
            _move(errors, slots, slot, one, rate)
        for feature in range(len(dense)):
            _move(errors, inputs, feature, dense[feature], rate)
