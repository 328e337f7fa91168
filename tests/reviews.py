"""Made-up starred reviews: of one app whose version 4.2 has a bad day, and of three rivals."""

from functools import cache

import numpy as np
import pandas as pd

from sentivar_spark.sentiment.lexicon import word_valences
from sentivar_spark.text.english import dictionary
from tests.talk import SUBJECTS

THINGS = {
    "ads": ["the ads between videos", "the ads and banners"],
    "alarm": ["the alarm and its snooze", "the alarm in the morning"],
    "fees": ["the fees abroad", "the fees and the tariff"],
    "search": ["the search and its filters", "the search results"],
    "layout": ["the layout and the menus", "the layout on tablets"],
}


def talk(count, subject=None, seed=0):
    """Chatter in plain English words, since made-up ones would be taken for another language."""
    random, (first, *others) = np.random.default_rng(seed), SUBJECTS[subject].split() if subject else [""]
    words = [
        word for word in dictionary().words[3000:3600].to_pylist() if len(word) > 6 and word not in word_valences()
    ]
    own = ([first, *random.choice(others, 2, replace=False)] if subject else [] for _ in range(count))
    return [" ".join([*some, *random.choice(words, 5)]) for some in own]


def _review(random, thing, filler):
    return f"I have tried {random.choice(THINGS[thing])} {filler}"


@cache
def app_reviews():
    """Ads get one star, and on the ninth day 120 more reviews of version 4.2 complain of the battery."""
    random, rows = np.random.default_rng(0), []
    for day in range(1, 13):
        for number, filler in enumerate(talk(200, seed=day)):
            thing = list(THINGS)[number % 5]
            version = f"beta{day}" if number == 199 else None if number > 190 else ("4.1", "4.2")[number // 5 % 2]
            rows.append((day, _review(random, thing, filler), 1 if thing == "ads" else random.integers(3, 6), version))
    rows += [(9, text, 1, "4.2") for text in talk(120, "battery")]
    reviews = pd.DataFrame(rows, columns=["date", "review", "stars", "version"])
    return reviews.assign(
        date=reviews["date"].map("2020-01-{:02} 10:00".format), author=reviews.index.map("user{}".format)
    )


@cache
def rival_reviews():
    """Nimbo is blamed for its alarm, and Zephyrail for its fees. Each review names its app, or the app's help desk."""
    random, rows = np.random.default_rng(0), []
    for seed, (app, fault) in enumerate({"nimbo-app": "alarm", "zephyrail": "fees", "quorva": None}.items()):
        for number, filler in enumerate(talk(600, seed=seed)):
            thing, name = list(THINGS)[number % 5], app.removesuffix("-app")
            is_blamed = random.random() < (0.7 if thing == fault else 0.15)
            opening = f"@{name}help" if number % 2 else f"With the {name.title()}"
            rows.append((app, f"{opening} {_review(random, thing, filler)}", 1 if is_blamed else 5))
    return pd.DataFrame(rows, columns=["app", "review", "rating"])
