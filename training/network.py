"""Fit the shipped model's small network, starting from the teacher's view of each word."""

import numpy as np
import pyarrow as pa
import torch
from torch import nn

from sentivar_kernels.corpus import Corpus, take
from sentivar_kernels.network import FILTERS, WINDOW
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.sentiment.models import BEYOND_ENDS, FIRST_WORD, Model
from sentivar_spark.text.vocabulary import Encoded, WordList

DIMENSIONS, UNITS = 48, 48
EPOCHS, BATCH, RATE, DROPOUT = 3, 128, 3e-3, 0.25


class Network(nn.Module):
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
    """A model with no MaxEnt weights yet."""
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
        batches = np.array_split(np.argsort(lengths + 6 * random.random(len(lengths))), steps)  # Of like lengths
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
    states, embeddings = (
        _main_directions(teacher["states"], DIMENSIONS // 2),
        _main_directions(teacher["embeddings"], DIMENSIONS // 2 - 4),
    )
    vectors = np.c_[states, embeddings, 1.5 * teacher["logits"] / teacher["logits"].std(), valences(words) / 2] / 2
    return np.r_[np.zeros((FIRST_WORD, DIMENSIONS)), vectors].astype(np.float32)


def _main_directions(vectors: np.ndarray, count: int) -> np.ndarray:
    """Principal components, half whitened."""
    vectors = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ directions[:, -count:] / variances[-count:] ** 0.25
    return reduced / reduced.std()


def _padded(corpus: Corpus) -> torch.Tensor:
    lengths = np.diff(corpus.starts)
    rows = np.full((len(lengths), max(lengths.max(), 1)), BEYOND_ENDS)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = corpus.words
    return torch.tensor(rows)
