"""Made-up reviews of a phone, each about one facet in one tone."""

import numpy as np
import pandas as pd

FACETS = {
    "screen": ["screen", "display", "pixels", "glass", "resolution"],
    "battery": ["battery", "charger", "cable", "voltage", "socket"],
    "camera": ["camera", "lens", "photos", "zoom", "shutter"],
}
TONES = {
    "negative": ["is terrible", "is not good at all", "is awful and I hate it", "was a horrible disappointment"],
    "neutral": ["is in the box", "is listed on page four", "comes on Tuesday", "is on the left side"],
    "positive": ["is wonderful", "is great and I love it", "is really excellent", "was amazing"],
}
MIXES = {"screen": (0.1, 0.2, 0.7), "battery": (0.65, 0.25, 0.1), "camera": (0.3, 0.4, 0.3)}


def review(random, facet, tone):
    first, second, third = random.choice(FACETS[facet], 3, replace=False)
    return f"The {first} with its {second} and {third} {random.choice(TONES[tone])}"


def reviews(count, seed=0):
    """Over ten days. On the seventh there is a burst of complaints about the battery."""
    random = np.random.default_rng(seed)
    rows = [
        (random.integers(1, 11), facet, random.choice(list(TONES), p=MIXES[facet]))
        for facet in random.choice(list(FACETS), count)
    ]
    rows = pd.DataFrame(rows + [(7, "battery", "negative")] * (count // 10), columns=["day", "facet", "tone"])
    texts = [review(random, facet, tone) for facet, tone in zip(rows["facet"], rows["tone"], strict=True)]
    return rows.assign(date=[f"2020-01-{day:02}" for day in rows["day"]], text=texts)
