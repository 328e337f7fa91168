"""The tokeniser and the classifier's features the slow way."""

import re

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


def fnv(text):
    value = 0xCBF29CE484222325
    for byte in text.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def features(words, valences, negations, pauses):
    """A post's features, by name."""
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
