"""Build the shipped model of grammar, by teaching a small network the spans that `training.parses` listed.

The parser saw plain sentences. The network sees them as posts have them: in any letter case, shortened like
headlines, with tags in and around them, and cut off.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, pad

from sentivar_spark.text.grammar import CAPITALISED, LONGEST_SPAN, LOWER, REACHES, UPPER, features
from sentivar_spark.text.passages import CUT_OFF, is_headline, is_tag

EMBEDDING, WIDTH, SPAN_WIDTH = 48, 96, 48
FEWEST_USES = 4  # A rarer feature is unknown.
EPOCHS, BATCH, LEARNING_RATE, WORD_DROPOUT = 8, 96, 4e-3, 0.1
HELD_OUT = 40  # One passage in so many is kept for the closing check.
RECASINGS: dict[Callable[[str], str], int] = {str: 66, str.lower: 8, str.capitalize: 18, str.upper: 8}  # Per cent.
UNLABELLED = -100  # PyTorch's loss skips this label.
HEADLINES_OMIT = {"a", "an", "the", "is", "are", "was", "were", "been"}


class Example(NamedTuple):
    """A passage with its labels."""

    words: list[str]
    spans: list[tuple[int, int, int]]
    """The first word, the last word and the kind of each span that isn't a fragment."""
    cases: list[int]


class Network(nn.Module):
    """The trainable twin of `sentivar_spark.text.grammar.read`."""

    def __init__(self, known: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(known, EMBEDDING)
        nn.init.normal_(self.embeddings.weight, std=0.1)
        self.input = nn.Linear(EMBEDDING, WIDTH, bias=False)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in REACHES)
        self.spans = nn.Linear(WIDTH, 3 * SPAN_WIDTH, bias=False)
        self.lengths = nn.Parameter(torch.zeros(LONGEST_SPAN, SPAN_WIDTH))
        self.kinds, self.cases = nn.Linear(SPAN_WIDTH, 4), nn.Linear(WIDTH, 3)

    def forward(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logits of each span, by its first word and its length, and those of each word's case."""
        states, size = self.input(self.embeddings(rows).sum(dim=2)), rows.shape[1]
        for reach, layer in zip(REACHES, self.layers, strict=True):
            padded = pad(states, (0, 0, reach, reach))
            states = states + layer(torch.cat([padded[:, :size], states, padded[:, -size:]], dim=2)).relu()
        start, end, inside = self.spans(states).chunk(3, dim=2)
        totals = inside.cumsum(dim=1)
        ends = pad(end + totals, (0, 0, 0, LONGEST_SPAN))
        by_length = torch.stack([ends[:, extra : extra + size] for extra in range(LONGEST_SPAN)], dim=2)
        return self.kinds(((start - totals + inside)[:, :, None] + by_length + self.lengths).relu()), self.cases(states)


def cases_of(parse: dict) -> list[int]:
    """Return how each of a passage's words is written in mid-sentence, where its writer can be trusted to show it."""
    words = parse["words"]
    cases = [
        UPPER if word.isupper() and len(word) > 1 else CAPITALISED if word[0].isupper() else LOWER for word in words
    ]
    if is_headline(words) or not words[0][0].isupper():
        return [UNLABELLED] * len(words)
    return cases if parse["starts_with_name"] else [LOWER, *cases[1:]]


def as_posted(parse: dict, tags: list[str], chance: random.Random) -> Example:
    """Return a passage as someone might have posted it, with its labels moved to match."""
    words, cases = list(parse["words"]), cases_of(parse)
    for at in (at for at in parse["nouns"] if chance.random() < 0.06 and words[at].isalpha()):
        choices = [f"#{words[at]}", f"@{words[at]}", f"${words[at][:4].upper()}", chance.choice(tags)]
        words[at], cases[at] = chance.choice(choices) if words[at].istitle() else choices[0], UNLABELLED
    kept = list(range(len(words)))
    if chance.random() < 0.2:
        kept = [at for at in kept if words[at].lower() not in HEADLINES_OMIT] or kept
        words = ["to" if word == "will" else word for word in words]
    after = chance.choices(tags, k=chance.choice([0] * 8 + [1, 1, 2, 4]))
    if len(kept) > 6 and chance.random() < 0.08:
        kept, after = kept[: chance.randrange(3, len(kept))], [CUT_OFF]
    before = chance.choices(tags, k=chance.choice([0] * 16 + [1, 1, 1, 3]))
    recase = chance.choices(list(RECASINGS), list(RECASINGS.values()))[0]
    places = {at: len(before) + place for place, at in enumerate(kept)}
    return Example(
        [*before, *(words[at] if is_tag(words[at]) else recase(words[at]) for at in kept), *after],
        [(places[first], places[last], kind) for first, last, kind in parse["spans"] if {first, last} <= places.keys()],
        [UNLABELLED] * len(before) + [cases[at] for at in kept] + [UNLABELLED] * len(after),
    )


def made_up_tags(parses: list[dict]) -> list[str]:
    """Return hashtags, @names and cashtags that are made of the passages' nouns."""
    nouns = [parse["words"][at] for parse in parses[::10] for at in parse["nouns"] if parse["words"][at].isalpha()]
    pairs = zip(nouns, reversed(nouns), strict=True)
    return [
        tag
        for a, b in pairs
        for tag in (f"#{a}", f"#{a.title()}{b.title()}", f"@{a}{b}", f"${a[:3].upper()}{b[0].upper()}")
    ]


def batches(examples: list[Example], known: dict[str, int], chance: random.Random) -> Iterator[list[torch.Tensor]]:
    """Yield the features' rows, the spans' kinds and the words' cases for groups of examples of one length."""
    rows_of = cache(lambda word: [known.get(feature, 0) for feature in features(word)])
    by_length: dict[int, list[Example]] = {}
    for example in chance.sample(examples, len(examples)):
        by_length.setdefault(len(example.words), []).append(example)
    groups = [same[at : at + BATCH] for same in by_length.values() for at in range(0, len(same), BATCH)]
    for group in chance.sample(groups, len(groups)):
        size = len(group[0].words)
        kinds = np.zeros((len(group), size, LONGEST_SPAN), np.int64)
        kinds[:, np.add.outer(np.arange(size), np.arange(LONGEST_SPAN)) >= size] = UNLABELLED
        for number, example in enumerate(group):
            for first, last, kind in example.spans:
                kinds[number, first, last - first : last - first + 1] = kind
        rows = np.array([[rows_of(word) for word in example.words] for example in group])
        yield [torch.from_numpy(array) for array in (rows, kinds, np.array([example.cases for example in group]))]


def train(parses: list[dict], tags: list[str], known: dict[str, int], chance: random.Random) -> Network:
    """Return a network that has seen each passage once an epoch, posted in another way each time."""
    network = Network(len(known))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for epoch in range(EPOCHS):
        groups = list(batches([as_posted(parse, tags, chance) for parse in parses], known, chance))
        for step, (rows, kinds, cases) in enumerate(groups):
            progress = (epoch + step / len(groups)) / EPOCHS
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(30 * progress, 1 - progress)
            rows[:, :, 0] *= torch.rand(rows.shape[:2]) > WORD_DROPOUT
            kind_logits, case_logits = network(rows)
            loss = cross_entropy(kind_logits.permute(0, 3, 1, 2), kinds, reduction="sum")
            loss += cross_entropy(case_logits.transpose(1, 2), cases, reduction="sum")
            optimiser.zero_grad()
            (loss / BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 20)
            optimiser.step()
        print(f"Epoch {epoch + 1} of {EPOCHS} is done.", flush=True)
    return network


def check(network: Network, groups: Iterator[list[torch.Tensor]]) -> None:
    """Print how well the network agrees with the parser on which spans of three or more words can stand alone."""
    with torch.inference_mode():
        pairs = [(network(rows)[0].argmax(dim=3)[:, :, 2:], kinds[:, :, 2:]) for rows, kinds, _ in groups]
    found, true = (torch.cat([pair[side][pair[1] != UNLABELLED] for pair in pairs]) > 0 for side in (0, 1))
    print(f"Precision {(found & true).sum() / found.sum():.3f}, recall {(found & true).sum() / true.sum():.3f}")


def save(network: Network, known: dict[str, int], path: Path) -> None:
    """Write the embeddings as bytes with a scale for each row, and the other weights in half precision."""
    weights = {name: array.numpy() for name, array in network.state_dict().items()}
    embeddings = weights.pop("embeddings.weight")
    scales = np.abs(embeddings).max(axis=1) / 127
    for part in ("weight", "bias"):
        weights[f"layers.{part}"] = np.stack([weights.pop(f"layers.{at}.{part}") for at in range(len(REACHES))])
    arrays = {
        name.removesuffix(".weight").replace(".", "_"): array.astype(np.float16) for name, array in weights.items()
    }
    arrays["features"] = np.frombuffer(" ".join(known).encode(), np.uint8)
    arrays["embeddings"], arrays["scales"] = np.rint(embeddings / scales[:, None]).astype(np.int8), scales
    np.savez_compressed(path, allow_pickle=False, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parses", type=Path)
    parser.add_argument("output", type=Path)
    arguments, chance = parser.parse_args(), random.Random(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    parses = [json.loads(line) for line in arguments.parses.read_text().splitlines()]
    held_out, tags = parses[::HELD_OUT], made_up_tags(parses)
    del parses[::HELD_OUT]
    words = Counter(word for parse in parses for word in as_posted(parse, tags, chance).words)
    uses: Counter[str] = Counter()
    for word, count in words.items():
        uses.update(dict.fromkeys(features(word)[is_tag(word) :], count))
    known = {feature: row for row, feature in enumerate(["?", *(key for key in uses if uses[key] >= FEWEST_USES)])}
    edited = [parse for parse in parses if parse["is_edited"]]  # Names mostly come from sentences like these.
    network = train(parses + edited, tags, known, chance)
    save(network, known, arguments.output)
    check(network, batches([as_posted(parse, tags, chance) for parse in held_out], known, chance))


if __name__ == "__main__":
    main()
