"""Fit the shipped model's recurrent network, whose word vectors are learnt from what larger models say of each word."""

import numpy as np
import pyarrow as pa
import torch
from torch import nn

from sentivar_kernels import lstm
from sentivar_kernels.corpus import Corpus
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.sentiment.networks import FIRST_WORD, UNKNOWN, RecurrentNetwork
from sentivar_spark.sentiment.reading import is_mark
from sentivar_spark.text.targets import MARKS
from sentivar_spark.text.vectors import word_vectors
from sentivar_spark.text.vocabulary import Encoded, WordList

DIMENSIONS = 64  # The length of a word vector
PLACE_DIMENSIONS = 16  # The length of the vector for a token's distance from the target
DIRECTIONS = 96  # The principal components that are kept of each of the teacher's two descriptions of a word
UNITS = 64  # The size of the hidden layer
EPOCHS = 7  # Passes over the posts
BATCH = 256  # The most posts in a batch
RATE = 3e-3  # The initial learning rate, which falls linearly to zero
OWN_RATE = 6e-3  # The same for the part of each word's vector that is its own
LONGEST_GRADIENT = 0.5  # Longer ones are clipped.
DROPOUT = 0.1  # The share of the vectors' values that is left out
FORGOTTEN = 0.03  # The share of words that are taken as unknown


class Student(nn.Module):
    """A word's vector is a projection of its fixed description, which serves rare words, plus a part of its own."""

    def __init__(self, descriptions: np.ndarray) -> None:
        super().__init__()
        self.descriptions = torch.tensor(descriptions)
        self.projection = nn.Linear(descriptions.shape[1], DIMENSIONS)
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(descriptions), DIMENSIONS), freeze=False, sparse=True)
        self.places = nn.Embedding(lstm.PLACES, PLACE_DIMENSIONS)
        self.place_logits = nn.Parameter(torch.zeros(lstm.PLACES))
        self.lstm = nn.LSTM(DIMENSIONS + PLACE_DIMENSIONS, lstm.UNITS, batch_first=True, bidirectional=True)
        self.hidden, self.output = nn.Linear(lstm.POOLED, UNITS), nn.Linear(UNITS, len(SENTIMENTS), bias=False)

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        return self.projection(self.descriptions[rows]) + self.own(rows)

    def forward(self, rows: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """Return the logits of posts of one length. Both arguments have shape (posts, tokens)."""
        distinct, numbers = rows.unique(return_inverse=True)
        vectors = nn.functional.embedding(
            numbers, nn.functional.dropout(self.vectors(distinct), DROPOUT, self.training)
        )
        states, _ = self.lstm(torch.cat([vectors, self.places(places)], 2))
        means = (self.place_logits[places].softmax(1)[:, None] @ states)[:, 0]
        return self.output(self.hidden(torch.cat([states.max(1).values.relu(), means], 1)).relu())

    @torch.no_grad()
    def exported(self, words: list[str]) -> RecurrentNetwork:
        """Return the same network, up to its hidden layer, in the form that labels without PyTorch."""

        def both_ways(name: str) -> torch.Tensor:
            return torch.stack([getattr(self.lstm, f"{name}_l0{way}").t() for way in ("", "_reverse")], -2)

        word_gates, place_gates = both_ways("weight_ih").split([DIMENSIONS, PLACE_DIMENSIONS])
        arrays = {
            "vectors": self.vectors(torch.arange(len(self.descriptions))),
            "hidden": self.hidden.weight.T,
            "hidden_bias": self.hidden.bias,
            "word_gates": word_gates,
            "place_gates": torch.tensordot(self.places.weight, place_gates, 1)
            + both_ways("bias_ih")
            + both_ways("bias_hh"),
            "state_gates": both_ways("weight_hh"),
            "place_weights": self.place_logits.exp(),
        }
        spelt = np.frombuffer(" ".join(words).encode(), np.uint8)
        return RecurrentNetwork(spelt, **{name: array.detach().contiguous().numpy() for name, array in arrays.items()})


def fit_network(
    posts: Encoded, wanted: np.ndarray, described: dict[str, np.ndarray]
) -> tuple[RecurrentNetwork, np.ndarray]:
    """Train the network, and return it with its output layer.

    `wanted` has shape (posts, sentiments), and `described` is what `lessons.descriptions` returns.
    """
    torch.manual_seed(0)
    words, random = [*MARKS, *described["words"]], np.random.default_rng(0)
    rows = torch.tensor((WordList(words).places(posts.vocabulary) + FIRST_WORD)[posts.corpus.words])
    places = torch.tensor(lstm.target_places(posts.corpus, is_mark(posts.vocabulary))).long()
    student, targets = Student(_descriptions(described)), torch.tensor(wanted, dtype=torch.float32)
    dense = [parameter for name, parameter in student.named_parameters() if not name.startswith("own")]
    optimisers = [
        torch.optim.AdamW(dense, RATE, weight_decay=0.02, fused=True),
        torch.optim.SparseAdam(student.own.parameters(), OWN_RATE),
    ]
    batches = [batch for _ in range(EPOCHS) for batch in _batches(posts.corpus, random)]
    schedules = [torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches)) for optimiser in optimisers]
    for batch in batches:
        first, starts = batch[0], posts.corpus.starts
        tokens = torch.tensor(starts[batch][:, None] + np.arange(starts[first + 1] - starts[first]))
        is_forgotten = (torch.rand(tokens.shape) < FORGOTTEN) & (places[tokens] != lstm.REACH)
        logarithms = student(rows[tokens].masked_fill(is_forgotten, UNKNOWN), places[tokens]).log_softmax(1)
        (-(logarithms * targets[batch]).sum() / BATCH).backward()
        nn.utils.clip_grad_norm_(dense, LONGEST_GRADIENT, foreach=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return student.exported(words), student.output.weight.detach().numpy().T.copy()


def _batches(corpus: Corpus, random: np.random.Generator) -> list[np.ndarray]:
    """Return one pass over the posts that have tokens. The posts of a batch are equally long, so none is padded."""
    lengths, batches = np.diff(corpus.starts), []
    for length in np.unique(lengths[lengths > 0]):
        same = random.permutation(np.flatnonzero(lengths == length))
        batches += np.array_split(same, -(-len(same) // BATCH))
    return [batches[at] for at in random.permutation(len(batches))]


def _descriptions(described: dict[str, np.ndarray]) -> np.ndarray:
    """Describe each word by the teacher's embedding and state, the shipped word vector and the lexicon's valence."""
    words = described["words"].tolist()
    parts = [_main_directions(described[name], DIRECTIONS) for name in ("embeddings", "states")]
    features = np.c_[*parts, _main_directions(word_vectors(words), 2 * DIRECTIONS), valences(pa.array(words))]
    return np.r_[np.zeros((FIRST_WORD + len(MARKS), features.shape[1])), features].astype(np.float32)


def _main_directions(vectors: np.ndarray, count: int) -> np.ndarray:
    """Return the vectors projected on their first `count` principal components, half whitened."""
    vectors = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ directions[:, -count:] / variances[-count:] ** 0.25
    return reduced / reduced.std() / 2
