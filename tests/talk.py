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


def day(number, *groups):
    """Rows from groups of a target, a label, texts and perhaps their authors."""
    return [
        {"date": f"2020-01-{number:02} 10:{at // 60 % 60:02}:{at % 60:02}", "text": f"{name} {text}", "label": label}
        | {"author": authors[at % len(authors)] if authors else f"{number}-{label}-{at}"}
        for name, label, texts, *authors in groups
        for at, text in enumerate(texts)
    ]


def usual_day(number, name="nimbo", event=None, seed=0):
    """Sixty posts of each sentiment and, if there is an event, a hundred negative ones on that subject."""
    groups = [
        (name, label, talk(60, seed=100 * seed + 3 * number + at)) for at, label in enumerate(("neg", "neu", "pos"))
    ]
    return pd.DataFrame(day(number, *groups, *([(name, "neg", talk(100, event, seed))] if event else [])))
