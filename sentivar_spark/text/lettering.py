"""Writing a quoted phrase in sentence case, whether it came from a headline, a shout or a post with no capitals."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sentivar_spark.text.english import is_common_word
from sentivar_spark.text.grammar import CAPITALISED, LOWER, UPPER, read
from sentivar_spark.text.passages import is_headline, is_tag

_POSSESSIVE = re.compile(r"['’][sS]$")
_LONGEST_ACRONYM = 5


def in_sentence_case(passage: list[str], span: slice, passages: Sequence[list[str]]) -> list[str]:
    """Return a span of a passage's words, each spelt as the `passages` spell it in the middle of a plain sentence.

    Where they never do, the model of grammar guesses which words are names.
    """
    words = passage[span]
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    wanted = {_owner(word).lower().lstrip("#") for word in words}
    for other in passages:
        for place, word in enumerate(other):
            if word.lower().removesuffix("'s").removesuffix("’s") in wanted and _shows_case(other, place):
                spellings[_owner(word).lower()][_owner(word)] += 1
    guesses = read([[word if is_tag(word) else word.capitalize() for word in passage]]).cases[span]
    spelt = []
    for place, word, guess in zip(range(len(passage))[span], words, guesses, strict=True):
        owner = _owner(word)
        if owner[0] == "#" and (spellings[owner[1:].lower()] or is_common_word(owner[1:].lower())):
            owner = owner[1:]
        votes = Counter(spellings[owner.lower()])
        if is_tag(owner) or not owner[0].isalpha():
            usual = owner.upper() if owner[0] == "$" else owner.lower() if "-" in owner else owner
        elif owner.lower() in votes and guess[LOWER] > 0.5 and owner.islower():
            usual = owner
        elif _shows_case(passage, place) and not owner.islower() and (guess[LOWER] < 0.9 or not owner.istitle()):
            usual = owner
        else:
            usual = votes.most_common(1)[0][0] if votes else _guessed(owner, guess[CAPITALISED] + guess[UPPER])
        spelt.append(usual + word[len(_owner(word)) :].lower())
    return spelt


def _owner(word: str) -> str:
    """Return a word without its possessive ending."""
    return _POSSESSIVE.sub("", word)


def _shows_case(passage: list[str], place: int) -> bool:
    """Return whether a word has its own letter case, and not that of a headline, a shout or a sentence's start."""
    word = _owner(passage[place])
    if word.isupper() and len(word) > 1:
        return not _is_shouted(word) and not " ".join(passage).isupper()
    has_inner_capital = any(not part[1:].islower() for part in word.split("-") if part[1:].isalpha())
    return word.islower() or has_inner_capital or (place > 0 and not is_headline(passage))


def _is_shouted(word: str) -> bool:
    is_long = len(word) > _LONGEST_ACRONYM and word.replace("-", "").isalpha()
    return is_long or (len(word) > 2 and is_common_word(word.lower()))


def _guessed(word: str, is_name: float) -> str:
    """Spell a word that no plain sentence has, given the probability that it is a name."""
    if word.isupper() and not _is_shouted(word) and (is_name > 0.5 or not is_common_word(word.lower())):
        return word
    return word.title() if is_name > 0.5 and "'" not in word and "’" not in word else word.lower()
