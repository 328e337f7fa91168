"""Build the shipped word vectors: a sentence encoder's output for each word alone, cut to its main directions."""

import argparse
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
import transformers

from sentivar_spark.sentiment import models
from sentivar_spark.text.english import dictionary, usual_frequencies
from sentivar_spark.text.vectors import DIMENSIONS

ENCODER = "sentence-transformers/all-mpnet-base-v2"
DICTIONARY_WORDS = 40_000  # The commonest words of the dictionary that get a vector.
RARITY = 3e-4  # A word that makes up this share of English weighs half as much as a rare one (Arora et al. 2017).
BATCH = 512


def encode(tokenizer: transformers.PreTrainedTokenizerBase, words: list[str]) -> np.ndarray:
    """Return the encoder's vector for each word, of length 1. A batch has words of equally many pieces."""
    model = transformers.AutoModel.from_pretrained(ENCODER, dtype=torch.bfloat16).eval()
    pieces = tokenizer(words)["input_ids"]
    lengths, vectors = np.array(list(map(len, pieces))), np.zeros((len(words), model.config.hidden_size))
    with torch.inference_mode():
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
                states = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state
                vectors[batch] = states.float().mean(dim=1).numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def reduce(vectors: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Centre the vectors, keep their main directions, and shorten those of common words."""
    weights = np.sqrt(frequencies) / np.sqrt(frequencies).sum()
    centred = vectors - weights @ vectors
    _, directions = np.linalg.eigh((centred * weights[:, None]).T @ centred)
    return centred @ directions[:, ::-1][:, :DIMENSIONS] * (RARITY / (RARITY + frequencies))[:, None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    of_tweets = models.shipped().network.vocabulary.words.to_pylist()
    known = {*dictionary().words[:DICTIONARY_WORDS].to_pylist(), *of_tweets, *tokenizer.get_vocab()}
    words = sorted(word for word in known if re.fullmatch(r"[a-z0-9][a-z0-9'&]+", word))
    vectors = reduce(encode(tokenizer, words), usual_frequencies(pa.array(words)))
    scales = np.abs(vectors).max(axis=1) / 127
    np.savez(
        parser.parse_args().output,
        words=np.frombuffer(" ".join(words).encode(), np.uint8),
        vectors=np.rint(vectors / scales[:, None]).astype(np.int8),
        scales=scales.astype(np.float32),
    )


if __name__ == "__main__":
    main()
