"""Made-up posts about a phone, for tests that need a crowd."""

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.text.tokens import tokenise

CHATTER = [
    a + b + c for a in "bdfgklmnprstvz" for b in ("a", "o", "ur", "in", "el") for c in ("k", "m", "p", "z", "nt", "rb")
]
SUBJECTS = {
    "battery": "battery charger overheating smoke swollen",
    "roaming": "roaming fees abroad bill tariff",
    "camera": "camera lens photos zoom flash",
    "screen": "screen pixels glass brightness display",
    "prize": "prize draw entry ticket raffle",
}


def talk(count, subject=None, seed=0):
    """Chatter in which each post of a subject has its first word and two of its others."""
    random = np.random.default_rng([seed, count, *(subject or "").encode()])
    first, *others = SUBJECTS[subject].split() if subject else [""]
    posts = []
    for _ in range(count):
        words = [*random.choice(CHATTER, 7), *([first, *random.choice(others, 2, replace=False)] if subject else [])]
        posts.append(" ".join(random.permutation(words)))
    return posts


def tokenised(texts):
    return pd.DataFrame({"text": texts, "tokens": tokenise(pa.array(texts, pa.string())).to_pylist()})
