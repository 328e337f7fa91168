"""Cutting a post into passages, the runs of words from which a phrase can be quoted."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sentivar_spark.text.entities import unescape

CUT_OFF = "…"
ARTICLES = frozenset({"a", "an", "the"})

_NOISE = re.compile(
    r"^(?:RT @\w+:)?(?:\s*\.?@\w+:?)*|https?://\S*|\bwww\.\S+|\bpic\.twitter\.com\S*"
    r"|\b(?:BREAKING(?: NEWS)?|JUST IN|EXCLUSIVE)\b|\bvia @\w+"
)
_CUT_OFF = re.compile(r"(?<!\S)\S*…|(?<!\S)\S*\.\.\.(?=\s*$)")
# Asides that a sentence reads well without: a short parenthesis, and the ticker that follows or leads a company's name.
_ASIDE = re.compile(
    r" ?\([^()\n]{1,30}\)|(?<=[a-z]), \$[A-Z]{1,5}\b,?"
    r"|\b(([A-Z])[\w'’]+) \$\2[A-Z]{0,4}\b|\$([A-Z])[A-Z]{0,4} (?=\3[a-z]+ )"
)
_ABBREVIATION = (
    r"(?:[A-Za-z]\.){2,}|[A-Z]\.[A-Z]\b|(?:[A-Z]|Mrs?|Ms|Dr|St|Jr|Gov|Sen|Rep|Gen|Prof|Inc|[Vv]s)\.(?= )"
    r"|[A-Z][A-Za-z]{1,3}\.(?= [$£€]?\d)"  # As in Jan. 6 or No. 10.
)
_LETTERS = r"\w[\w\u0300-\u036f\u0900-\u0dff]*"  # Python's `\w` lacks combining accents and Indic vowel signs.
# A word with the marks that may lie inside it, such as $AAPL, 4-for-1, £13.4bn, 20% or Apple's.
_WORD = rf"[#@$£€]?{_LETTERS}(?:(?:[-'’&/]|(?<=\d)[.,:](?=\d)){_LETTERS})*[%+]?"
_PIECE = re.compile(rf"({_ABBREVIATION}|{_WORD}|[&,](?= )|{CUT_OFF})|[^\w \xa0\"'“”‘’]|$")


class Passage(NamedTuple):
    """A sentence, or a part of one that a colon, a dash, a link or an emoji sets apart."""

    words: tuple[str, ...]
    """Its words as they were written. A comma counts as one, and so does the `…` at which a post was cut off."""
    is_question: bool = False


def passages_of(text: str) -> list[Passage]:
    """Return a post's passages, without quotation marks, asides and the names of those to whom it replies."""
    text = _CUT_OFF.sub(f"{CUT_OFF}\n", _NOISE.sub("\n", unescape(text)))
    passages, words = [], []
    for piece in _PIECE.finditer(_ASIDE.sub(r"\1", text)):
        if piece[1]:
            words.append(piece[1])
        elif words:
            passages.append(Passage(tuple(words), piece[0] == "?"))
            words = []
    return passages


def joined(words: Sequence[str]) -> str:
    """Return some of a passage's words as text."""
    return " ".join(words).replace(" ,", ",")


def is_tag(word: str) -> bool:
    """Return whether a word is a hashtag, an @name or a cashtag."""
    return word[0] in "#@$" and not word[1:2].isdigit()


def is_headline(words: Sequence[str]) -> bool:
    """Return whether so many of a passage's words have capitals that these can't mark names."""
    long = [word for word in words if len(word) > 3 and word[0].isalpha()]
    return len(long) > 1 and sum(map(str.islower, long)) < 0.2 * len(long)
