"""The sentiment model's bidirectional LSTM (Hochreiter and Schmidhuber 1997), which knows where the target is."""

from typing import Any, NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step
from sentivar_kernels.lanes import WIDTH, clipped, larger, load_row, prefetch, store

UNITS = 32  # The length of each direction's state. It must be a multiple of the vector width.
REACH = 10  # Tokens further than this from the target count as this far.
NO_TARGET = 2 * REACH + 1  # The place of every token of a post that has no target
PLACES = NO_TARGET + 1
POOLED = 4 * UNITS  # Each direction's maximum and weighted mean

_CACHE_LINE = 16  # Values of float32
_STATE, _GATE_PAIR = tuple(range(UNITS // WIDTH)), tuple(range(2 * UNITS // WIDTH))  # Row widths, for `load_row`


class Gates(NamedTuple):
    """The terms whose sum is the gates' input, in float32.

    A term's last two axes are the direction, and 4·UNITS values: the input, forget, cell and output gates, in
    PyTorch's order. A layer is linear in its input, so the terms for words and places are computed in advance.
    """

    by_word: np.ndarray  # row of the word × 2 × 4·UNITS
    by_place: np.ndarray  # PLACES × 2 × 4·UNITS, with the bias included
    by_state: np.ndarray  # unit of the previous state × 2 × 4·UNITS


@kernel
def target_places(corpus: Corpus, is_target: np.ndarray) -> np.ndarray:
    """Return each token's signed distance from the nearest target, plus REACH. `is_target` has shape (words,)."""
    places = np.empty(len(corpus.words), np.uint8)
    for post in range(len(corpus.starts) - 1):
        start, stop, target = corpus.starts[post], corpus.starts[post + 1], -1
        for token in range(start, stop):
            if is_target[corpus.words[token]]:
                for earlier in range(start if target < 0 else (target + token) // 2 + 1, token):
                    places[earlier] = REACH - min(token - earlier, REACH)
                target = token
            places[token] = NO_TARGET if target < 0 else REACH + min(token - target, REACH)
    return places


@step
def _tanh(values: Any) -> Any:
    """Return the [5/4] Padé approximant of tanh, which is within 0.002 of it and far quicker."""
    values = clipped(values, 3.64)
    squares = values * values
    return values * ((squares + 105) * squares + 945) / ((squares * 15 + 420) * squares + 945)


@step
def _sigmoid(values: Any) -> Any:
    return _tanh(values * 0.5) * 0.5 + 0.5


@step
def _sum_gates(gates: Gates, row: int, place: int, pair: int, states: np.ndarray, sums: np.ndarray) -> None:
    """Add up the input of a pair of gates. Pairs 0 and 1 are the forward direction's, and 2 and 3 the backward's."""
    total = load_row(gates.by_word, 4 * row + pair, _GATE_PAIR) + load_row(gates.by_place, 4 * place + pair, _GATE_PAIR)
    for unit in range(UNITS):
        total = total + load_row(gates.by_state, 4 * unit + pair, _GATE_PAIR) * states[pair // 2, unit]
    store(sums, 2 * UNITS * pair, total)


@step
def _advance(sums: np.ndarray, direction: int, cells: np.ndarray, states: np.ndarray) -> Any:
    """Update one direction's cell and state from its gates' input, and return the state."""
    admitted = _sigmoid(load_row(sums, 4 * direction, _STATE)) * _tanh(load_row(sums, 4 * direction + 2, _STATE))
    cell = _sigmoid(load_row(sums, 4 * direction + 1, _STATE)) * load_row(cells, direction, _STATE) + admitted
    state = _sigmoid(load_row(sums, 4 * direction + 3, _STATE)) * _tanh(cell)
    store(cells, UNITS * direction, cell)
    store(states, UNITS * direction, state)
    return state


@kernel
def pool(corpus: Corpus, rows: np.ndarray, places: np.ndarray, gates: Gates, weights: np.ndarray) -> np.ndarray:
    """Return each post's pooled states, with shape (posts, POOLED).

    They are the two directions' maxima, or 0 if that is more, and then their means. In a mean, a token has the weight
    that `weights` gives its place. `rows` maps each word of the corpus to its row of `gates.by_word`.
    """
    pooled = np.zeros((len(corpus.starts) - 1, POOLED), np.float32)
    sums, cells, states = (
        np.empty((8, UNITS), np.float32),
        np.empty((2, UNITS), np.float32),
        np.empty((2, UNITS), np.float32),
    )
    for post in range(len(pooled)):
        start, stop, total = corpus.starts[post], corpus.starts[post + 1], np.float32(0)
        for token in range(start, stop):
            total += weights[places[token]]
            for value in range(0, 8 * UNITS, _CACHE_LINE):
                prefetch(gates.by_word, 8 * UNITS * rows[corpus.words[token]] + value)
        cells[:], states[:] = 0, 0
        for offset in range(stop - start):
            # The directions take turns, so that the processor works on one while it waits for the other.
            tokens = start + offset, stop - 1 - offset
            for pair in range(4):
                token = tokens[pair // 2]
                _sum_gates(gates, rows[corpus.words[token]], int(places[token]), pair, states, sums)
            for direction in range(2):
                state, at = _advance(sums, direction, cells, states), 4 * post + direction
                share = weights[places[tokens[direction]]] / total
                store(pooled, UNITS * at, larger(load_row(pooled, at, _STATE), state))
                store(pooled, UNITS * (at + 2), load_row(pooled, at + 2, _STATE) + state * share)
    return pooled
