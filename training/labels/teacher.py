"""Fine-tune a small encoder on the training sets, and have it label tweets and words for the shipped model to learn."""

import argparse
import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
import transformers

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment.classifiers import prepare
from sentivar_spark.sentiment.training import Score
from sentivar_spark.text.english import dictionary
from sentivar_spark.text.tokens import tokenise
from training import datasets

ENCODER = "distilbert/distilroberta-base"
FROZEN_LAYERS = 2
BATCH = 32
CHUNK = 10_000


def batches(tokenizer: Any, texts: pd.Series) -> Iterator[tuple[np.ndarray, Any]]:
    """Row numbers and tensors in random order. A batch holds posts of one length, so little of it is padding."""
    plain = [re.sub(r"@\w+", "@user", re.sub(r"https?://\S+", "", html.unescape(text))).strip() for text in texts]
    tokens = tokenizer(plain, truncation=True, max_length=80)["input_ids"]
    random = np.random.default_rng(0)
    order = np.argsort([len(post) for post in tokens] + random.random(len(tokens)))
    for start in random.permutation(np.arange(0, len(order), BATCH)):
        rows = order[start : start + BATCH]
        yield rows, tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")


def fine_tune(tokenizer: Any, posts: pd.DataFrame) -> Any:
    """One epoch, with the three sentiments weighted equally."""
    torch.manual_seed(0)
    names = dict(enumerate(SENTIMENTS))
    model = transformers.AutoModelForSequenceClassification.from_pretrained(ENCODER, id2label=names).train()
    model.roberta.embeddings.requires_grad_(False)
    model.roberta.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    labels = torch.tensor(posts["label"].map(SENTIMENTS.index).to_numpy())
    weights = len(labels) / labels.bincount()
    steps = len(posts) // BATCH + 1
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=5e-5, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 16, steps)
    for step, (rows, batch) in enumerate(batches(tokenizer, posts["text"])):
        loss = torch.nn.functional.cross_entropy(model(**batch).logits, labels[rows], weight=weights)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 100 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    return model.eval()


@torch.inference_mode()
def probabilities(tokenizer: Any, model: Any, texts: pd.Series) -> pd.DataFrame:
    """The texts beside the model's probability of each sentiment."""
    result = np.empty((len(texts), len(SENTIMENTS)), np.float32)
    for rows, batch in batches(tokenizer, texts):
        result[rows] = model(**batch).logits.softmax(-1).numpy()
    return pd.DataFrame(result, columns=SENTIMENTS).assign(text=texts.to_numpy())


@torch.inference_mode()
def word_vectors(tokenizer: Any, model: Any, words: list[str]) -> dict[str, np.ndarray]:
    """What the model makes of each word alone: its pieces' mean embedding, its last layer's mean, and its logits."""
    pieces = tokenizer([f" {word}" for word in words], truncation=True, max_length=8)["input_ids"]
    order, states, logits = np.argsort([len(word) for word in pieces]), [], []
    for rows in np.array_split(order, len(order) // 256):
        batch = tokenizer.pad({"input_ids": [pieces[row] for row in rows]}, return_tensors="pt")
        result, mask = model(**batch, output_hidden_states=True), batch["attention_mask"][..., None]
        states.append((result.hidden_states[-1] * mask).sum(1) / mask.sum(1))
        logits.append(result.logits)
    embeddings = model.roberta.embeddings.word_embeddings.weight.numpy()
    return {
        "words": np.array(words),
        "embeddings": np.array([embeddings[word[1:-1]].mean(axis=0) for word in pieces]),
        "states": torch.cat(states).numpy()[np.argsort(order)],
        "logits": torch.cat(logits).numpy()[np.argsort(order)],
    }


def common_words(training: pd.Series, unlabelled: pd.Series) -> list[str]:
    """The words that are common in the training tweets, in the others or in English."""
    words = set(dictionary().words[:30_000].to_pylist())
    for texts, fewest in ((training, 3), (unlabelled, 12)):
        vocabulary, corpus = prepare(tokenise(pa.array(texts)))
        counts = pd.Series(np.bincount(corpus.words, minlength=len(vocabulary))).groupby(vocabulary.to_pylist()).sum()
        words.update(counts.index[counts >= fewest])
    return sorted(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--posts", type=int, default=100_000, help="how many unlabelled tweets to label")
    options = parser.parse_args()

    training, development = datasets.training_and_development(options.data)
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    encoder = options.output / "encoder"
    if not encoder.exists():
        fine_tune(tokenizer, training).save_pretrained(encoder)
        tokenizer.save_pretrained(encoder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder)
    quantisation = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    model = torch.ao.quantization.quantize_dynamic(model, quantisation)

    guessed = probabilities(tokenizer, model, development["text"])[list(SENTIMENTS)].idxmax(axis=1)
    print("On the development split:", Score.of(guessed.to_numpy(), development["label"].to_numpy()))
    texts = datasets.unlabelled(options.data)
    np.savez(
        options.output / "words.npz",
        allow_pickle=False,
        **word_vectors(tokenizer, model, common_words(training["text"], texts)),
    )
    for start in range(0, options.posts, CHUNK):
        chunk = options.output / f"labels-{start:07}.parquet"
        if not chunk.exists():
            probabilities(tokenizer, model, texts.iloc[start : start + CHUNK]).to_parquet(chunk)


if __name__ == "__main__":
    main()
