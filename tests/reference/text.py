"""Slow, obvious versions of the text kernels."""

import re

import numpy as np

TOKEN = re.compile(
    r"""(?P<word>[@#]?\w(?:\w|['’&](?=[^\W\d])|(?<=\d)[.,](?=\d))*)
    |[:;=][-'^]?(?P<mouth>[][)(]|[dpo/|*](?!\w))
    |(?<![^ ])(?P<reversed>[)(]):(?![^ ])
    |(?P<heart></?3)3*(?![\d])
    |(?P<emoji>[\u2190-\u2bff\U0001f300-\U0001faff])
    |(?P<mark>[!?.,;:\n])""",
    re.VERBOSE,
)


def tokens(text):
    found = []
    for match in TOKEN.finditer(text):
        kind, token = match.lastgroup, match[match.lastgroup]
        if kind == "word":
            token = re.sub(r"([a-z])\1\1+", r"\1\1", token.replace("’", "'")).removesuffix("'s")
        elif kind == "mouth":
            token = ":" + {"]": ")", "[": "("}.get(token, token)
        elif kind == "reversed":
            token = ":)" if token == "(" else ":("
        elif kind == "mark":
            token = token if token in "!?" else "."
            if not found or found[-1][-1] == token:
                continue
        found.append(token)
    return found


def hashed(text):
    value, data = 0, text.encode()
    for start in range(0, len(data), 8):
        value = (value ^ int.from_bytes(data[start : start + 8], "little")) * 0x9E3779B97F4A7C15 % 2**64
        value = (value ^ value >> 32) * 0xBF58476D1CE4E5B9 % 2**64
        value ^= value >> 29
    return value


def without_links(text):
    start = r"https?:/|(?<![a-z0-9.-])www\.|(?:[a-z0-9-]+\.)+[a-z]{2,3}/"
    return re.sub(f"(?:{start})[^\x00- \xa0]*", " ", text)


def pooled(post, responses):
    """Return each filter's maximum and mean activation over a post, which is a list of row numbers of `responses`."""
    padded = [0, *post, 0]
    windows = [sum(responses[padded[at + place], place] for place in range(3)) for at in range(len(post))]
    rectified = np.maximum(windows or [0 * responses[0, 0]], 0)
    return np.r_[rectified.max(axis=0), rectified.mean(axis=0)]


def features(words, valences, negations, pauses):
    """Return a post's MaxEnt features as readable tuples, without hashing them."""
    named, signed = [], []
    for at, word in enumerate(words):
        nearest = [earlier for earlier in words[max(at - 4, 0) : at] if earlier in negations or earlier in pauses]
        negated = bool(nearest) and nearest[-1] in negations
        valence = valences.get(word, 0)
        named += [("word", word, negated), ("pair", words[at - 1] if at else None, word), ("valence", valence, negated)]
        signed.append((valence < 0) - (valence > 0) if negated else valence)
    return [
        *named,
        ("constant",),
        ("length", min(len(words), 40) // 4),
        ("extremes", max([0, *signed]), min([0, *signed])),
        ("sum", max(-8, min(sum(signed), 8))),
        ("last", [0, *filter(None, signed)][-1]),
    ]


def mentions(plain, keyword):
    """Return whether a normalised text mentions a normalised keyword, using a regular expression."""
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in keyword.removesuffix("*").split())
    left, right = (r"(?<!\w)" * keyword[0].isalnum(), r"(?!\w)" * keyword[-1].isalnum())
    return bool(re.search(left + r"\s+".join(words) + right, plain))
