"""What the foreground has that the background lacks: fitted on a sample, then frozen to count every post."""

from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import entr

from sentivar_spark.models.chain import top_words
from sentivar_spark.stories.candidates import Candidates, propose
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.given import CandidateScorer, fit_given
from sentivar_spark.stories.method import Method
from sentivar_spark.stories.stories import Stories, every_candidate, verified_stories
from sentivar_spark.stories.wording import WORDS, Wording, lead_word, put_in_words
from sentivar_spark.text.content import in_vocabulary
from sentivar_spark.text.vocabulary import incidence

SMALLEST_ANGLE = 0.05


class Topic(NamedTuple):
    words: list[str]
    tokens: int
    entropy: float  # Equation 12
    candidate: str
    story: int


class Account(NamedTuple):
    """The part of a finding that people read. Stories and angles are numbered from 0, and -1 is none."""

    stories: dict[int, Wording]
    angles: dict[int, tuple[int, Wording]]  # Each with its story.
    topics: list[Topic]

    def texts(self) -> set[str]:
        """All the posts that it quotes."""
        quoted = {text for wording in self.stories.values() for text in (wording.text, *wording.examples)}
        return quoted | {wording.text for _, wording in self.angles.values()}


class Scorer(msgspec.Struct, tag=True):
    """The part of a finding that counts. It treats a post alike whichever window it is from."""

    stems: list[str]
    stories: Stories
    angle_shares: np.ndarray  # word × candidate
    story_of_angle: np.ndarray
    lead_words: dict[int, int]  # By story

    def assign(self, tokens: pa.Array) -> pd.DataFrame:
        """Each post's `story` and `angle`, and the story whose `subject` it is about, in whatever tone."""
        words = incidence(in_vocabulary(tokens, self.stems), len(self.stems))
        story = self.stories.assign(self.stories.rules.scores(words))
        subject = story.copy()
        for number, word in self.lead_words.items():
            subject[(subject < 0) & (words[:, [word]].sum(axis=1) > 0)] = number
        angle = _angles(words @ self.angle_shares, story, self.story_of_angle)
        return pd.DataFrame({"story": story, "angle": angle, "subject": subject})


class Finding(NamedTuple):
    account: Account
    scorer: Scorer | CandidateScorer | None  # None where there are no stories.


NOTHING = Finding(Account({}, {}, []), None)


def find_stories(foreground: pd.DataFrame, background: pd.DataFrame, method: Method) -> Finding:
    """From posts with `text` and `tokens`."""
    if foreground.empty or background.empty:
        return NOTHING
    evidence = Evidence.gather(foreground, background, collapse_copies=not method.as_paper)
    if not (evidence.foreground @ evidence.words).any():
        return Finding(
            Account({at: Wording(text, [], [], []) for at, text in enumerate(method.candidates)}, {}, []), None
        )
    if method.candidates:
        given, counter = fit_given(evidence, method)
        return Finding(Account(given, {}, []), counter)
    candidates = propose(evidence, method)
    if not len(candidates.rows):
        return NOTHING
    stories = every_candidate(candidates) if method.as_paper else verified_stories(evidence, candidates)
    story = np.where(evidence.foreground > 0, stories.assign(stories.rules.scores(evidence.words)), -1)

    wordings, leads = {}, {}
    for number in np.unique(story[story >= 0]).tolist():
        weights = evidence.word_weights(story == number, evidence.background)
        wordings[number] = put_in_words(evidence, story == number, weights)
        if method.as_paper:
            wordings[number] = wordings[number]._replace(text=evidence.texts[candidates.rows[number]])
        if (word := lead_word(evidence, story == number, weights)) >= 0:
            leads[number] = word

    story_of_candidate = stories.of_rule if method.as_paper else _main_stories(candidates, story)
    story_of_angle, angles = _worded_angles(evidence, candidates, story, story_of_candidate)
    account = Account(wordings, angles, _topics(evidence, candidates, story_of_candidate))
    scorer = Scorer(evidence.vocabulary.stems, stories, candidates.word_shares, story_of_angle, leads)
    return Finding(account, scorer if wordings else None)


def _main_stories(candidates: Candidates, story: np.ndarray) -> np.ndarray:
    """By candidate: the story that holds most of its tokens, or -1."""
    tokens = np.array([np.bincount(story + 1, column, story.max() + 2) for column in candidates.text_tokens.T])
    return np.where(2 * tokens.max(axis=1) > tokens.sum(axis=1), tokens.argmax(axis=1) - 1, -1)


def _angles(affinities: np.ndarray, story: np.ndarray, story_of_angle: np.ndarray) -> np.ndarray:
    """Of its story's angles, the one that each text is nearest to, or -1."""
    affinities = affinities * ((story_of_angle == story[:, None]) & (story_of_angle >= 0))
    return np.where(affinities.any(axis=1), affinities.argmax(axis=1), -1)


def _worded_angles(
    evidence: Evidence, candidates: Candidates, story: np.ndarray, story_of_candidate: np.ndarray
) -> tuple[np.ndarray, dict[int, tuple[int, Wording]]]:
    """The candidates that hold a fair part of a story that has several."""
    affinities = evidence.words @ candidates.word_shares
    sizes = np.bincount(
        _angles(affinities, story, story_of_candidate) + 1, evidence.foreground, len(candidates.rows) + 1
    )
    story_sizes = np.bincount(story + 1, evidence.foreground, story_of_candidate.max() + 2)
    story_of_angle = np.where(
        sizes[1:] >= np.maximum(SMALLEST_ANGLE * story_sizes[story_of_candidate + 1], 3), story_of_candidate, -1
    )
    story_of_angle[np.bincount(story_of_angle + 1)[story_of_angle + 1] < 2] = -1

    angle = _angles(affinities, story, story_of_angle)
    angles = {}
    for number in np.unique(angle[angle >= 0]).tolist():
        members, parent = angle == number, int(story_of_angle[number])
        weights = evidence.word_weights(members, evidence.foreground * ((story == parent) & ~members))
        angles[number] = parent, put_in_words(evidence, members, weights)
    return story_of_angle, angles


def _topics(evidence: Evidence, candidates: Candidates, story_of_candidate: np.ndarray) -> list[Topic]:
    probabilities = candidates.topics.foreground_words
    words = top_words(probabilities, evidence.vocabulary.spellings, WORDS)
    return [
        Topic(
            words[topic],
            int(candidates.topics.foreground_tokens[topic]),
            float(entr(probabilities[topic]).sum()),
            evidence.texts[candidates.rows[candidate]],
            int(story_of_candidate[candidate]),
        )
        for topic, candidate in enumerate(candidates.of_topic)
        if candidate >= 0
    ]
