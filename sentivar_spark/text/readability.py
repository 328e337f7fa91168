"""How well a text would serve as an example."""

import re

_CLUTTER = re.compile(r"[#@$]\w+|https?://|pic\.twitter|…")


def readability(text: str) -> float:
    """It is 1 for ten to twenty-five plain words, and less for fewer, for more, and for tags and links."""
    length, clutter = len(text.split()), len(_CLUTTER.findall(text))
    return min((length - clutter) / 10, 1, (25 / max(length, 1)) ** 0.5) / (1 + 0.15 * clutter)
