"""Naming a subject in a language that the model of grammar doesn't know, with a whole clause from its posts."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from sentivar_spark.stories.naming_weights import WEIGHTS
from sentivar_spark.stories.support import Support
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.passages import CUT_OFF, Passage, is_tag, joined


def best_clause(passages: Mapping[Passage, float], support: Support) -> str:
    """Return the clause that best names a subject, or nothing if none has its strongest word and is true of it.

    Only what stands between two marks of punctuation is quoted, since any other cut might lose a negation. `support`
    has a row for each word of the passages.
    """
    best, best_score = "", 0.0
    for words, rows in _clauses(passages):
        own, text = support.of(rows), joined(words)
        leading = own.is_leading.sum(axis=0) > 0
        is_readable = len(words) > 1 and len(text) <= TUNING.longest_name and not any(map(is_tag, words))
        if is_readable and leading[0] and own.shares.min() >= WEIGHTS.backed_share:
            untruth = ((1 - own.shares / WEIGHTS.true_share).clip(min=0) ** 2).sum()
            telling = WEIGHTS.coverage * own.strengths[leading].sum() / own.strengths.sum()
            if (score := telling - WEIGHTS.untrue * untruth - WEIGHTS.word * len(words)) > best_score:
                best, best_score = text, score
    return best[:1].upper() + best[1:]


def _clauses(passages: Mapping[Passage, float]) -> Iterator[tuple[list[str], slice]]:
    """Yield each run of words between commas, and its rows among all the words, but no question or cut-off run."""
    row = 0
    for passage in passages:
        for is_comma, run in groupby(passage.words, lambda word: word == ","):
            words = list(run)
            if not (is_comma or passage.is_question or CUT_OFF in words):
                yield words, slice(row, row + len(words))
            row += len(words)
