"""Tan et al.'s section 4.4: the word entropy of the topics in SIGIR's abstracts."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import tomotopy
from scipy.special import entr

from benchmarks.corpora import with_tokens
from sentivar_spark.stories.candidates import Sampling, propose
from sentivar_spark.stories.search import Contrast
from sentivar_spark.stories.tuning import TUNING


def entropy(data: Path) -> pd.DataFrame:
    with zipfile.ZipFile(data / "corpora" / "sigir" / "sigir_data.zip") as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist() if name.endswith(".txt")}
    sides = ([text for name, text in texts.items() if side in name] for side in ("Foreground", "Background"))
    foreground, background = (with_tokens(pd.DataFrame({"text": side})) for side in sides)
    evidence, sampling = Contrast.of(foreground, background).evidence(), Sampling(0, TUNING.reading_sweeps)
    assert evidence

    lda = tomotopy.LDAModel(k=TUNING.topics, alpha=0.1, eta=0.01, seed=1)
    lda.optim_interval = 0
    corpus = evidence.corpus(np.flatnonzero(evidence.foreground))
    for words in np.split(corpus.words, corpus.starts[1:-1]):
        lda.add_doc(list(map(str, words)))
    lda.train(sampling.sweeps, workers=1)
    topics = {
        "FB-LDA": propose(evidence, sampling).topics.foreground_words,
        "LDA (tomotopy)": np.array([lda.get_topic_word_dist(topic) for topic in range(TUNING.topics)]),
    }
    return pd.DataFrame(
        {"Mean word entropy": {name: entr(words).sum(axis=1).mean() for name, words in topics.items()}}
    ).round(3)
