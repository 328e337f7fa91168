"""The small neural network within a sentiment model. Each format of model file has its own kind."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pyarrow as pa

from sentivar_kernels import convolution, lstm
from sentivar_spark.sentiment.reading import is_mark, prepare, prepare_for_format_1
from sentivar_spark.text.vocabulary import Encoded, WordList

UNKNOWN, FIRST_WORD = 1, 2  # The rows of the word vectors for any unknown word and for word 0. Row 0 is padding.


@dataclass(frozen=True)
class Network:
    """A network looks up each word's vector, pools what it makes of them, and passes that through a hidden layer."""

    format_version: ClassVar[int]

    words: np.ndarray  # UTF-8 bytes, with a space between words
    vectors: np.ndarray  # row × dimension
    hidden: np.ndarray  # pooled × unit
    hidden_bias: np.ndarray

    def read(self, tokens: pa.Array) -> Encoded:
        """Encode strings of tokens as a model of this format needs them."""
        raise NotImplementedError

    def units(self, posts: Encoded) -> np.ndarray:
        """Return the hidden layer's activations, of shape (posts, units)."""
        units = self._pooled(posts, self.vocabulary.places(posts.vocabulary) + FIRST_WORD) @ self.hidden
        units += self.hidden_bias
        return np.maximum(units, 0, out=units)

    def is_whole(self) -> bool:
        """Return whether the arrays have the shapes that the kernels assume, since those don't check."""
        has_rows = len(self.vectors) == len(self.vocabulary.words) + FIRST_WORD
        return has_rows and self.hidden.shape[1:] == self.hidden_bias.shape

    @cached_property
    def vocabulary(self) -> WordList:
        return WordList(self.words.tobytes().decode().split(" "))

    def _pooled(self, posts: Encoded, rows: np.ndarray) -> np.ndarray:
        raise NotImplementedError


@dataclass(frozen=True)
class RecurrentNetwork(Network):
    """A bidirectional LSTM, whose input is each word's vector and its distance from the target."""

    format_version = 2

    word_gates: np.ndarray  # dimension × direction × gate
    place_gates: np.ndarray  # place × direction × gate
    state_gates: np.ndarray  # unit × direction × gate
    place_weights: np.ndarray  # The weight of each place in the mean of the states

    def read(self, tokens: pa.Array) -> Encoded:
        return prepare(tokens)

    def is_whole(self) -> bool:
        shapes = [array.shape for array in (self.word_gates, self.place_gates, self.state_gates)]
        return (
            super().is_whole()
            and shapes == [(rows, 2, 4 * lstm.UNITS) for rows in (*self.vectors.shape[1:], lstm.PLACES, lstm.UNITS)]
            and (self.place_weights.shape, len(self.hidden)) == ((lstm.PLACES,), lstm.POOLED)
        )

    def _pooled(self, posts: Encoded, rows: np.ndarray) -> np.ndarray:
        places = lstm.target_places(posts.corpus, is_mark(posts.vocabulary))
        return lstm.pool(posts.corpus, rows, places, self._gates, self.place_weights)

    @cached_property
    def _gates(self) -> lstm.Gates:
        gates = lstm.Gates(
            *(_aligned((rows, 2, 4 * lstm.UNITS)) for rows in (len(self.vectors), lstm.PLACES, lstm.UNITS))
        )
        np.matmul(self.vectors, self.word_gates.reshape(-1, 8 * lstm.UNITS), gates.by_word.reshape(-1, 8 * lstm.UNITS))
        gates.by_place[:], gates.by_state[:] = self.place_gates, self.state_gates
        return gates


@dataclass(frozen=True)
class ConvolutionalNetwork(Network):
    """One convolution over three words. It doesn't see where the target is."""

    format_version = 1

    filters: np.ndarray  # dimension × place in the window × filter
    filter_bias: np.ndarray

    def read(self, tokens: pa.Array) -> Encoded:
        return prepare_for_format_1(tokens)

    def is_whole(self) -> bool:
        shapes = self._responses.shape[1:], len(self.hidden)
        return super().is_whole() and shapes == ((convolution.WINDOW, convolution.FILTERS), 2 * convolution.FILTERS)

    def _pooled(self, posts: Encoded, rows: np.ndarray) -> np.ndarray:
        return convolution.pool(posts.corpus, rows, self._responses)

    @cached_property
    def _responses(self) -> np.ndarray:
        responses = np.tensordot(self.vectors, self.filters, 1)
        responses[:, 1] += self.filter_bias
        return responses


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """Return an empty float32 array that starts a cache line, as Arrow's buffers do. The kernel is a third faster."""
    return np.frombuffer(pa.allocate_buffer(4 * int(np.prod(shape))), np.float32).reshape(shape)
