"""Fit the shipped model's small neural network, with word vectors initialised from the teacher model's."""

import numpy as np
import pyarrow as pa
import torch
from torch import nn

from sentivar_kernels.corpus import Corpus, take
from sentivar_kernels.network import FILTERS, WINDOW
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.sentiment.models import BEYOND_ENDS, FIRST_WORD, Model
from sentivar_spark.text.vocabulary import Encoded, WordList

DIMENSIONS = 48  # The length of a word vector
UNITS = 48  # The size of the hidden layer
EPOCHS = 3  # Passes over the training posts
BATCH = 128  # Posts in each batch
RATE = 3e-3  # The initial learning rate, which falls linearly to zero
DROPOUT = 0.25  # The dropout rate on the word vectors


class Network(nn.Module):
    """The network embeds words, convolves them, pools by maximum and mean, and classifies with one hidden layer."""

    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        self.vectors = nn.Embedding.from_pretrained(torch.tensor(vectors), False, BEYOND_ENDS, sparse=True)
        self.dropout = nn.Dropout(DROPOUT)
        self.filters = nn.Conv1d(DIMENSIONS, FILTERS, WINDOW, padding="same")
        self.hidden, self.output = nn.Linear(2 * FILTERS, UNITS), nn.Linear(UNITS, 3, bias=False)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        inside = (rows != BEYOND_ENDS)[:, None]
        responses = self.filters(self.dropout(self.vectors(rows)).transpose(1, 2)).relu() * inside
        pooled = torch.cat([responses.amax(2), responses.sum(2) / inside.sum(2).clamp(min=1)], 1)
        return self.output(self.hidden(pooled).relu())


def fit_network(posts: Encoded, targets: np.ndarray, teacher: dict[str, np.ndarray]) -> Model:
    """Train the network, and return it as a model that has no MaxEnt weights yet.

    `targets` has shape (posts, sentiments), and `teacher` is what `training.teacher.word_vectors` returns.
    """
    torch.manual_seed(0)
    words = pa.array(teacher["words"])
    corpus = posts.corpus._replace(
        words=(WordList(words).places(posts.vocabulary) + FIRST_WORD).astype(np.uint32)[posts.corpus.words]
    )
    network = Network(_starting_vectors(teacher, words))
    dense = [parameter for name, parameter in network.named_parameters() if not name.startswith("vectors")]
    optimisers = [
        torch.optim.AdamW(dense, RATE, weight_decay=0.05),
        torch.optim.SparseAdam(network.vectors.parameters(), RATE),
    ]
    random, lengths, steps = np.random.default_rng(0), np.diff(corpus.starts), len(targets) // BATCH
    schedules = [torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS * steps) for optimiser in optimisers]
    for _ in range(EPOCHS):
        # Posts of similar length share a batch, so that little of it is padding.
        batches = np.array_split(np.argsort(lengths + 6 * random.random(len(lengths))), steps)
        for batch in (batches[at] for at in random.permutation(steps)):
            logarithms = network(_padded(take(corpus, batch))).log_softmax(1)
            (-(logarithms * torch.tensor(targets[batch])).sum() / BATCH).backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()

    state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    return Model(
        weights=np.zeros(0),
        words=np.frombuffer(" ".join(teacher["words"]).encode(), np.uint8),
        vectors=state["vectors.weight"],
        filters=state["filters.weight"].transpose(1, 2, 0),
        filter_bias=state["filters.bias"],
        hidden=state["hidden.weight"].T,
        hidden_bias=state["hidden.bias"],
        output=state["output.weight"].T,
    )


def _starting_vectors(teacher: dict[str, np.ndarray], words: pa.Array) -> np.ndarray:
    """Return the initial word vectors: the teacher's states, embeddings and logits, and the lexicon's valence."""
    states, embeddings = (
        _main_directions(teacher["states"], DIMENSIONS // 2),
        _main_directions(teacher["embeddings"], DIMENSIONS // 2 - 4),
    )
    vectors = np.c_[states, embeddings, 1.5 * teacher["logits"] / teacher["logits"].std(), valences(words) / 2] / 2
    return np.r_[np.zeros((FIRST_WORD, DIMENSIONS)), vectors].astype(np.float32)


def _main_directions(vectors: np.ndarray, count: int) -> np.ndarray:
    """Return the vectors projected on their first `count` principal components, half whitened."""
    vectors = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ directions[:, -count:] / variances[-count:] ** 0.25
    return reduced / reduced.std()


def _padded(corpus: Corpus) -> torch.Tensor:
    """Return the posts as a tensor of shape (posts, longest post), padded with `BEYOND_ENDS`."""
    lengths = np.diff(corpus.starts)
    rows = np.full((len(lengths), max(lengths.max(), 1)), BEYOND_ENDS)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = corpus.words
    return torch.tensor(rows)
