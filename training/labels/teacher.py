"""Fine-tune the teacher, a RoBERTa that sees a mask where the target is. A stopped run goes on from its checkpoint."""

import argparse
import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers
from torch import nn

from sentivar_spark.schema.records import SENTIMENTS
from training.labels.examples import even_weights, examples

ENCODER = "FacebookAI/roberta-base"
FROZEN_LAYERS = 3  # Of twelve. The lowest layers change little, and freezing them saves a sixth of the time.
BATCH = 32
RATE = 4e-5
LONGEST = 80  # Tokens
CHECKPOINT_STEPS = 200
# How many examples of each set the teacher sees. One pass over all of them would take three times as long.
SAMPLE = {
    "train-semeval": 20_000,
    "topics-2016": 12_000,
    "train-figure-eight": 6_000,
    "train-reddit": 4_000,
    "train-news": 8_000,
    "train-aspects": 9_000,
    "train-finance": 8_000,
    "train-reviews": 7_500,
    "app-reviews": 5_000,
    "patterns": 5_000,
}


class Teacher(nn.Module):
    """The teacher classifies from the encoder's state at the start of the text, and its mean state at the target."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
        self.encoder = transformers.AutoModel.from_pretrained(
            ENCODER, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
        )
        self.output = nn.Linear(2 * self.encoder.config.hidden_size, len(SENTIMENTS))

    def pieces(self, posts: pd.DataFrame) -> list[list[int]]:
        """Return the token ids of each post's `text`, with the mask for its `topic`."""
        texts = [self._masked(text, topic) for text, topic in zip(posts["text"], posts["topic"], strict=True)]
        return self.tokenizer(texts, truncation=True, max_length=LONGEST)["input_ids"]

    def forward(self, pieces: list[list[int]]) -> torch.Tensor:
        batch = self.tokenizer.pad({"input_ids": pieces}, return_tensors="pt")
        states = self.encoder(**batch).last_hidden_state
        at_target = (batch["input_ids"] == self.tokenizer.mask_token_id)[..., None]
        return self.output(torch.cat([states[:, 0], (states * at_target).sum(1) / at_target.sum(1).clamp(min=1)], 1))

    def _masked(self, text: str, topic: str) -> str:
        text = re.sub(r"https?://\S+", "", html.unescape(text))
        if topic:
            text = re.sub(rf"(?i)(?<!\w){re.escape(topic)}(?!\w)", self.tokenizer.mask_token, text)
        return " ".join(re.sub(r"(@\w+ )*@\w+", "@user", text).split())


def batches(pieces: list[list[int]], random: np.random.Generator) -> list[np.ndarray]:
    """Return batches of row numbers in random order. A batch's posts are of one length, so little of it is padding."""
    order = np.argsort([len(post) for post in pieces] + random.random(len(pieces)))
    return [order[start : start + BATCH] for start in random.permutation(np.arange(0, len(order), BATCH))]


def sample(training: pd.DataFrame) -> pd.DataFrame:
    """Draw `SAMPLE` examples of each set, as many negative as positive. One comes twice only if all came once."""
    drawn = []
    for (name, _), group in training.assign(weight=even_weights(training)).groupby(["set", "label"]):
        count = round(SAMPLE[name] * group["weight"].sum() / (training["set"] == name).sum())
        drawn.append(group.sample(frac=1, random_state=0).iloc[np.arange(count) % len(group)])
    return pd.concat(drawn, ignore_index=True)


def fine_tune(posts: pd.DataFrame, checkpoint: Path) -> Teacher:
    """Train for one pass over the posts, in bfloat16."""
    torch.manual_seed(0)
    teacher = Teacher().train()
    teacher.encoder.embeddings.requires_grad_(False)
    teacher.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    pieces, labels = teacher.pieces(posts), torch.tensor(posts["label"].map(SENTIMENTS.index).to_numpy())
    steps = batches(pieces, np.random.default_rng(0))
    optimiser = torch.optim.AdamW([p for p in teacher.parameters() if p.requires_grad], lr=RATE, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(steps) // 16, len(steps))
    parts = (teacher, optimiser, schedule)
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint), strict=True):
            part.load_state_dict(state)
    losses = []
    for rows in steps[schedule.last_epoch :]:
        with torch.autocast("cpu", torch.bfloat16):
            logits = teacher([pieces[row] for row in rows])
        loss = nn.functional.cross_entropy(logits.float(), labels[rows], label_smoothing=0.02)
        loss.backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if schedule.last_epoch % CHECKPOINT_STEPS == 0:
            print(f"Step {schedule.last_epoch} of {len(steps)}: loss {np.mean(losses[-100:]):.3f}", flush=True)
            torch.save([part.state_dict() for part in parts], checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    return teacher


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if not (options.folder / "teacher.pt").exists():
        posts = sample(examples(options.data).query("not held_out"))
        torch.save(fine_tune(posts, options.folder / "checkpoint.pt").state_dict(), options.folder / "teacher.pt")


if __name__ == "__main__":
    main()
