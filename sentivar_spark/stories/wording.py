"""A set of texts, put so that a reader sees what they are about: their words, their phrases and the best of them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sentivar_spark.stories.candidates import similarity
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.text.readability import readability

WORDS, PHRASES, EXAMPLES = 10, 5, 4
SHORTLIST = 60
ALIKE = 0.5


class Wording(NamedTuple):
    text: str
    words: list[str]
    phrases: list[str]
    examples: list[str]


def put_in_words(evidence: Evidence, members: np.ndarray, weights: np.ndarray) -> Wording:
    best = _strongest(weights)
    rows = _best_texts(
        evidence, np.flatnonzero(members * evidence.foreground), weights * np.isin(np.arange(len(weights)), best)
    )
    text, *examples = (evidence.texts[row] for row in rows)
    words = [evidence.vocabulary.spellings[word] for word in best]
    return Wording(text, words, _phrases(evidence, members, set(words)), examples)


def lead_word(evidence: Evidence, members: np.ndarray, weights: np.ndarray) -> int:
    """The word that names the subject whatever is felt about it: in half of its texts, and neutral. Or -1."""
    shares = (members * evidence.foreground) @ evidence.words / (members @ evidence.foreground)
    neutral = (word for word in _strongest(weights) if evidence.valences[word] == 0)
    return int(next((word for word in neutral if shares[word] >= 0.5), -1))


def _strongest(weights: np.ndarray) -> np.ndarray:
    order = np.argsort(-weights, kind="stable")[:WORDS]
    return order[weights[order] > 0.05 * weights[order[0]]]


def _best_texts(evidence: Evidence, rows: np.ndarray, weights: np.ndarray) -> list[int]:
    """Texts that have the strongest words, read as sentences and aren't like one another."""
    relevance = evidence.words[rows] @ np.sqrt(weights) * evidence.foreground[rows] ** 0.25
    shortlist = np.argsort(-relevance, kind="stable")[:SHORTLIST]
    merit = relevance[shortlist] * np.array([readability(evidence.texts[row]) for row in rows[shortlist]])
    chosen: list[int] = []
    for row in rows[shortlist[np.argsort(-merit, kind="stable")]].tolist():
        if len(chosen) <= EXAMPLES and not (similarity(evidence, row, chosen) >= ALIKE).any():
            chosen.append(row)
    return chosen


def _phrases(evidence: Evidence, members: np.ndarray, words: set[str]) -> list[str]:
    """Runs of two or three tokens that many of the texts share, from one content word to another."""
    rows = np.flatnonzero(members * evidence.foreground)[:2000]
    content = {word for word in evidence.vocabulary.spellings if word[0] not in "#@"}
    counts: Counter[str] = Counter()
    for tokens in map(str.split, evidence.tokens.take(rows).to_pylist()):
        runs = (tokens[at : at + size] for size in (3, 2) for at in range(len(tokens) - size + 1))
        whole = (run for run in runs if run[0] in content and run[-1] in content and run[1][0].isalnum())
        counts.update(dict.fromkeys((" ".join(run) for run in whole if words.intersection(run)), 1))
    phrases: list[str] = []
    for phrase, count in counts.most_common(5 * PHRASES):
        if count >= max(3, len(rows) / 50) and not any(phrase in other or other in phrase for other in phrases):
            phrases.append(phrase)
    return phrases[:PHRASES]
