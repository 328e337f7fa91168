"""How well reasons match planted events, beside the paper's literal method and a keyword baseline."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from benchmarks.quality import planted
from benchmarks.quality.planted import Case
from sentivar_spark.stories import rules
from sentivar_spark.stories.candidates import Sampling, propose
from sentivar_spark.stories.search import Contrast, TestedSearch
from sentivar_spark.stories.tuning import TUNING

Assignment = tuple[np.ndarray, np.ndarray]  # Each foreground and each background post's reason, or -1.


def sentivar(case: Case, seed: int = 0) -> Assignment:
    contrast = Contrast.of(case.foreground, case.background)
    subjects = TestedSearch().find(contrast, seed, TUNING.variation_sweeps).subjects
    found = rules.best_columns(rules.scores(contrast.texts, [subject.rule for subject in subjects]))
    return found[contrast.foreground], found[contrast.background]


def greedy_keywords(case: Case) -> Assignment:
    """Take the most significant word, remove its posts, and repeat while one passes a false discovery rate of 5%."""
    contrast = Contrast.of(case.foreground, case.background)
    evidence = contrast.evidence()
    assert evidence
    free, words = np.ones(len(evidence.posts), bool), []
    while false_discovery_control(p_values := evidence.p_values(evidence.words, free)).min() < 0.05:
        words.append(p_values.argmin())
        free &= evidence.words[:, [words[-1]]].sum(axis=1) == 0
    found = rules.best_columns(contrast.texts.words[:, evidence.vocabulary[words]].toarray())
    return found[contrast.foreground], found[contrast.background]


def literal_paper(case: Case) -> Assignment:
    """Use RCB-LDA's own draws: a post goes to its main candidate if over half of its tokens are the foreground's."""
    contrast = Contrast.of(case.foreground, case.background)
    evidence = contrast.evidence(merge_copies=False)
    assert evidence
    tokens = propose(evidence, Sampling(0, TUNING.reading_sweeps, starts_from_words=False)).text_tokens
    lengths = np.diff(evidence.corpus(np.arange(len(evidence.posts))).starts)
    found = np.where(2 * tokens.sum(axis=1) > lengths, tokens.argmax(axis=1), -1)
    return found[contrast.foreground], found[contrast.background]


METHODS: dict[str, Callable[[Case], Assignment]] = {
    "Sentivar": sentivar,
    "Greedy keywords": greedy_keywords,
    "The paper's method": literal_paper,
}


def events_of_reasons(case: Case, foreground: np.ndarray) -> dict[int, int]:
    """A reason is an event's if at least half of its posts are. Else its event is -1."""
    shares = pd.crosstab(foreground, case.foreground["event"].to_numpy(), normalize="index").drop(
        index=-1, errors="ignore"
    )
    return {reason: max(row.index[row >= 0.5], default=-1) for reason, row in shares.iterrows()}


def measure(method: Callable[[Case], Assignment], cases: Iterable[Case]) -> dict[str, float]:
    scores, errors, right, wrong = [], [], 0, []
    for case in cases:
        foreground, background = method(case)
        found, events = events_of_reasons(case, foreground), case.foreground["event"].to_numpy()
        right += len(set(found.values()) - {-1})
        wrong.append(len(found) - len(set(found.values()) - {-1}))  # A second reason for one event is wrong too.
        for event in range(len(case.keywords)):
            size = (events == event).sum()
            f1 = {
                reason: 2 * (events[foreground == reason] == event).sum() / ((foreground == reason).sum() + size)
                for reason in found
            }
            scores.append(max(f1.values(), default=0))
            if event in found.values():
                best = max(f1, key=f1.__getitem__)
                excess = (foreground == best).sum() - (background == best).mean() * len(foreground)
                errors.append(abs(excess / size - 1))
    return {
        "F1": float(np.mean(scores)),
        "Recall": right / len(scores),
        "Precision": right / max(right + sum(wrong), 1),
        "Wrong reasons a case": float(np.mean(wrong)),
        "Median size error": float(np.median(errors)) if errors else np.nan,
    }


def planted_events(
    data: Path, part: str, sizes: tuple[int, int], hidden: bool, methods: Iterable[str], count: int = 20
) -> pd.DataFrame:
    cases = [case for corpus in planted.CORPORA for case in planted.cases(data, corpus, part, sizes, hidden, count)]
    return pd.DataFrame({name: measure(METHODS[name], cases) for name in methods}).T.round(3)


def noise(data: Path, part: str) -> pd.DataFrame:
    found = {
        corpus: sum(sentivar(case)[0].max() >= 0 for case in planted.random_splits(data, corpus, part, 25))
        for corpus in planted.CORPORA
    }
    return pd.DataFrame({"Random splits with any reason, of 25": found}).T


def stability(data: Path, part: str) -> pd.DataFrame:
    """Of ten seeds, the share whose largest reason has most of its posts in common with the first seed's."""
    agreeing = []
    for case in (case for corpus in planted.CORPORA for case in planted.cases(data, corpus, part, (50, 200), True, 4)):
        found = [sentivar(case, seed)[0] for seed in range(10)]
        tops = [reasons == np.bincount(reasons + 1, minlength=2)[1:].argmax() for reasons in found]
        agreeing += [(top & tops[0]).sum() >= 0.5 * max(top.sum(), tops[0].sum()) for top in tops[1:]]
    return pd.DataFrame({"Same top reason, keywords deleted": {"Over ten seeds": f"{np.mean(agreeing):.0%}"}})
