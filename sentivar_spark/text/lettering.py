"""Writing a quoted phrase in sentence case, whether it came from a headline, a shout or a post with no capitals."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sentivar_spark.text.english import is_common_word
from sentivar_spark.text.grammar import LOWER, read
from sentivar_spark.text.passages import is_headline, is_tag

_POSSESSIVE = re.compile(r"(?<=.)['’][sS]$")
_LONGEST_ACRONYM = 5
_MODEL_VOTE = 3  # A spelling's votes count this many times if the model agrees that it has a capital, or has none.
_SAME_NEIGHBOUR = 8  # The further votes of a use beside the same word, which is probably the same sense.
_NAME_GUESS = 0.5  # The model's probability above which a word that no plain sentence has is taken for a name.


def in_sentence_case(passage: Sequence[str], span: range, passages: Sequence[Sequence[str]]) -> list[str]:
    """Return a span of a passage's words, each spelt as the `passages` spell it in the middle of a plain sentence.

    Where they never do, the model of grammar guesses which words are names. A hashtag that is a word loses its `#`.
    """
    uses = defaultdict(list)
    wanted = {_owner(passage[place]).lower().lstrip("#") for place in span}
    for other in passages:
        for place, word in enumerate(other):
            if (key := word.lower().removesuffix("'s").removesuffix("’s")) in wanted and _shows_case(other, place):
                uses[key].append((_owner(word), _neighbours(other, place)))
    name_guesses = 1 - read([[word if is_tag(word) else word.capitalize() for word in passage]]).cases[:, LOWER]
    spelt = []
    for place in span:
        word, neighbours = _owner(passage[place]), _neighbours(passage, place)
        ending = passage[place][len(word) :].lower()
        if word[0] == "#" and (word.isupper() or uses[word[1:].lower()] or is_common_word(word[1:].lower())):
            word = word[1:]
        votes: Counter[str] = Counter()
        for spelling, beside in uses[word.lower()]:
            votes[spelling] += 1 + _SAME_NEIGHBOUR * len(neighbours & beside)
        spelt.append(_spelling(word, votes, name_guesses[place] > _NAME_GUESS) + ending)
    return spelt


def _spelling(word: str, votes: Counter[str], seems_name: bool) -> str:
    """Return a word's spelling with the most votes, or else the one that suits a name or a plain word."""
    if is_tag(word):
        return word.upper() if word[0] == "$" else word
    if votes:
        return max(
            votes, key=lambda spelling: votes[spelling] * (1 if spelling.islower() == seems_name else _MODEL_VOTE)
        )
    if word[0].isdigit():
        return word.lower() if "-" in word else word
    if word.isupper() and not _is_shouted(word) and not is_common_word(word.lower()):
        return word
    if seems_name:
        return word if word.isupper() and len(word) == 2 else "-".join(map(str.capitalize, word.split("-")))
    return word.lower()


def _owner(word: str) -> str:
    """Return a word without its possessive ending."""
    return _POSSESSIVE.sub("", word)


def _neighbours(passage: Sequence[str], place: int) -> set[tuple[int, str]]:
    """Return the words just before and just after a word, each with its side."""
    return {(side, passage[place + side].lower()) for side in (-1, 1) if 0 <= place + side < len(passage)}


def _shows_case(passage: Sequence[str], place: int) -> bool:
    """Return whether a word has its own letter case, and not that of a headline, a shout or a sentence's start."""
    word = _owner(passage[place])
    if word.isupper() and len(word) > 1:
        return not _is_shouted(word) and not " ".join(passage).isupper()
    if word.islower():
        return not " ".join(passage).islower()
    has_inner_capital = any(not part[1:].islower() for part in word.split("-") if part[1:].isalpha())
    return has_inner_capital or (place > 0 and not is_headline(passage))


def _is_shouted(word: str) -> bool:
    """Return whether a word in capitals is probably no acronym."""
    letters = re.sub(r"[-+'’]", "", word)
    return letters.isalpha() and (
        len(letters) > _LONGEST_ACRONYM or (len(word) > 2 and is_common_word(letters.lower()))
    )
