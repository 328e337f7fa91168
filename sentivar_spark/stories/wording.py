"""Putting a subject into words: its name, its words and phrases, its most typical posts and its angles."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.schema.reasons import Angle
from sentivar_spark.stories.candidates import similarity
from sentivar_spark.stories.fitted import Profile, distinctiveness
from sentivar_spark.stories.naming import Support, best_name, clauses_of
from sentivar_spark.stories.texts import Texts
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.readability import readability
from sentivar_spark.text.tokens import tokenise
from sentivar_spark.text.vectors import word_vectors

_FOCUS_WORDS = 4
_LONGEST_NAMING_TEXT = 1_000  # A name is looked for in this many characters of each post.


class Wording(NamedTuple):
    name: str
    text: str
    words: list[str]
    phrases: list[str]
    examples: list[str]
    angles: list[Angle]
    focus: float = 1
    """The share of its texts that have one of its leading plain words. It is low where they share only a tag."""

    def quoted(self) -> set[str]:
        """Return all the posts that it shows."""
        return {self.text, *self.examples, *(angle.text for angle in self.angles)}


def put_in_words(posts: pd.DataFrame, profile: Profile, total: int) -> Wording:
    """Describe a subject from a sample of its `total` posts, which have `text`, `tokens` and `key`."""
    given = profile.text
    if posts.empty:
        return Wording(_shortened(given or ""), given or "", [], [], [], [])
    sample = _Sample(posts)
    usual_shares = np.ones(len(sample.texts.stems))
    numbers = sample.texts.numbers(np.array(list(profile.usual_shares), np.int64))
    usual_shares[numbers[numbers >= 0]] = np.array(list(profile.usual_shares.values()))[numbers >= 0]
    everything = np.arange(len(sample.texts))
    shares = sample.shares(everything)
    weights = distinctiveness(shares, usual_shares)
    weights = weights if weights.any() else shares
    words, shortlist = sample.strongest(weights), sample.most_relevant(everything, weights)

    name = sample.name(shortlist, usual_shares) or ", ".join(words[:3]) or sample.written[0]
    shown = sample.unlike(shortlist, [], TUNING.examples + 1)
    angles = sample.angles(profile, weights, shown[:1], total)
    taken = {given, *(angle.text for angle in angles)}
    texts = [sample.written[row] for row in shown if sample.written[row] not in taken]
    text, *examples = [given, *texts] if given else texts
    return Wording(_shortened(name), text, words, sample.phrases(set(words)), examples, angles, sample.focus(weights))


class _Sample:
    """The different texts among some posts. Each is in its commonest wording, and weighs the root of its copies."""

    def __init__(self, posts: pd.DataFrame) -> None:
        tokens, written = posts["tokens"].to_numpy(), posts["text"].to_numpy()
        copy_keys, wordings = posts["copy"].to_numpy(), Counter(written)
        is_retweet = [own.startswith(" rt @") for own in tokens]
        order = np.lexsort((posts["key"], [-wordings[text] for text in written], is_retweet, copy_keys))
        _, first, self.copies = np.unique(copy_keys[order], return_index=True, return_counts=True)
        self.texts = Texts(pa.array(tokens[order[first]], pa.large_string()))
        self.written: list[str] = written[order[first]].tolist()
        self.weights = np.sqrt(self.copies)

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """Return the share of some texts that have each word."""
        weights = np.bincount(rows, self.weights[rows], len(self.texts))
        return weights @ self.texts.words / max(weights.sum(), 1e-9)

    def strongest(self, weights: np.ndarray) -> list[str]:
        order = np.argsort(-weights, kind="stable")[: TUNING.words]
        return self.texts.spellings[order[weights[order] > 0.05 * weights.max(initial=0)]].tolist()

    def focus(self, weights: np.ndarray) -> float:
        is_plain = np.array([word[0] != "#" for word in self.texts.spellings], bool)
        leading = np.argsort(-weights * is_plain, kind="stable")[:_FOCUS_WORDS]
        has_any = self.texts.words[:, leading[(weights * is_plain)[leading] > 0]].sum(axis=1) > 0
        return float(self.weights @ has_any / self.weights.sum())

    def most_relevant(self, rows: np.ndarray, weights: np.ndarray) -> list[int]:
        """Rank some texts by how many of the strongest words they have, and by how well they read."""
        strongest = np.where(weights >= np.sort(weights)[-TUNING.words :].min(initial=np.inf), np.sqrt(weights), 0)
        relevance = ((self.texts.words @ strongest)[rows] + 1e-9) * self.weights[rows] ** 0.5
        best = np.argsort(-relevance, kind="stable")[: 2 * TUNING.shortlist]
        merit = relevance[best] * np.array([readability(self.written[row]) for row in rows[best]])
        merit[2 * self.copies[rows[best]] > self.copies.sum()] = np.inf  # Most of the posts are this text.
        return rows[best[np.argsort(-merit, kind="stable")]][: TUNING.shortlist].tolist()

    def unlike(self, rows: list[int], shown: list[int], count: int) -> list[int]:
        """Return the first `count` of some texts that are unlike one another, and unlike those already `shown`."""
        chosen: list[int] = []
        for row in rows:
            is_like = row in shown or (similarity(self.texts.words, row, shown + chosen) >= TUNING.alike_examples).any()
            if not is_like and len(chosen) < count:
                chosen.append(row)
        return chosen

    def name(self, rows: list[int], usual_shares: np.ndarray) -> str:
        posts = [clauses_of(self.written[row][:_LONGEST_NAMING_TEXT]) for row in rows]
        keys = sorted({key for post in posts for clause in post for key in clause.keys})
        # A word's own post says nothing about whether the word is true of the others.
        total = self.weights.sum()
        shares = np.maximum(self.weights @ self.texts.words - 0.9, 0) / (total - 0.9)
        telling = np.clip(np.log(np.maximum(shares, 1e-9) / usual_shares) / np.log(50), 0, 1.2)
        parts = Texts(tokenise(pa.array(keys, pa.large_string())))
        numbers, support = self.texts.numbers(parts.stems), {}
        for key, own in zip(keys, np.split(numbers[parts.words.indices], parts.words.indptr[1:-1]), strict=False):
            if known := [word for word in own.tolist() if word >= 0]:
                word = max(known, key=lambda word: shares[word] * (telling[word] + 0.01))
                support[key] = Support(float(shares[word]), float(telling[word]))
        strongest = np.argsort(-shares * telling, kind="stable")[: TUNING.words]
        meaning = (shares * telling)[strongest] @ word_vectors(self.texts.spellings[strongest].tolist())
        return best_name(posts, support, meaning / max(np.linalg.norm(meaning), 1e-9))

    def phrases(self, words: set[str]) -> list[str]:
        """Return the runs of two or three tokens that many texts share, and that start and end with content words."""
        content = {word for word in self.texts.spellings if word[0] not in "#@"}
        counts: Counter[str] = Counter()
        for tokens in map(str.split, self.texts.tokens.to_pylist()):
            near = sorted(
                {at - back for at, token in enumerate(tokens) if token in words for back in range(min(at, 2) + 1)}
            )
            runs = (tokens[at : at + size] for size in (3, 2) for at in near if at + size <= len(tokens))
            whole = (run for run in runs if run[0] in content and run[-1] in content and run[1][0].isalnum())
            counts.update(dict.fromkeys((" ".join(run) for run in whole if words.intersection(run)), 1))
        phrases: list[str] = []
        for phrase, count in counts.most_common(5 * TUNING.phrases):
            is_new = not any(phrase in other or other in phrase for other in phrases)
            if is_new and count >= max(3, len(self.texts) / 50):
                phrases.append(phrase)
        return phrases[: TUNING.phrases]

    def angles(self, profile: Profile, weights: np.ndarray, shown: list[int], total: int) -> list[Angle]:
        """Divide the texts among the profile's angles by their words, and describe those that get a fair part."""
        if len(profile.angles) < 2:
            return []
        has_word = np.zeros((len(self.texts.stems) + 1, len(profile.angles)))
        for number, stems in enumerate(profile.angles):
            has_word[self.texts.numbers(np.array(stems, np.int64)), number] = 1
        everything = np.arange(len(self.texts))
        rarity = np.sqrt(weights) * (self.shares(everything) < 0.7)  # A word of nearly all the texts marks no angle.
        affinities = self.texts.words @ (has_word[:-1] * rarity[:, None])
        angle_of_text = np.where(affinities.any(axis=1), affinities.argmax(axis=1), -1)
        sizes = np.bincount(angle_of_text + 1, minlength=len(profile.angles) + 1)[1:]
        large = np.flatnonzero(sizes >= max(3, TUNING.smallest_angle * len(self.texts)))
        angles, shown = [], list(shown)
        for number in large[np.argsort(-sizes[large], kind="stable")] if len(large) > 1 else []:
            rows, others = everything[angle_of_text == number], everything[angle_of_text != number]
            own = distinctiveness(self.shares(rows), self.shares(others) + 1 / len(others)) * (weights > 0)
            if own.any() and (best := self.unlike(self.most_relevant(rows, own), shown, 1)):
                posts = round(total * self.copies[rows].sum() / self.copies.sum())
                angles.append(Angle(text=self.written[best[0]], words=self.strongest(own), posts=posts))
                shown += best
        return sorted(angles, key=lambda angle: -angle.posts)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= TUNING.longest_name else text[: TUNING.longest_name - 1].rstrip() + "…"
