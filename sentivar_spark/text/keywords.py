"""What a keyword matches. Finding mentions, hiding a target's name and searching raw bytes all start from here."""

import re
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from sentivar_spark.text.strings import matches
from sentivar_spark.text.tokens import tokenise

APOSTROPHES = "'’"
_SPACES = [chr(point) for point in range(0x3001) if chr(point).isspace()]
# A character that ends a word. Thai, Lao, Japanese and Chinese put no spaces between words, so each of theirs does.
_EDGE = r"[^\pL\pN_]|[\x{e00}-\x{eff}\x{3040}-\x{30ff}\x{3400}-\x{9fff}]"


class Keyword(NamedTuple):
    """A normalised word or phrase. It matches whole words, with any white space between them and either apostrophe.

    One that ends in `*` is a prefix, and matches the start of a word.
    """

    text: str

    @property
    def stem(self) -> str:
        """The keyword without the `*` of a prefix."""
        return self.text.removesuffix("*")

    @property
    def is_prefix(self) -> bool:
        return self.text.endswith("*")

    @property
    def starts_word(self) -> bool:
        """Whether a match must start a word. `$aapl` needs no edge in front, since `$` is one."""
        return continues_word(self.text[0]) and self.text[0] != "_"

    @property
    def ends_word(self) -> bool:
        """Whether a match must end a word. A prefix needn't, and nor does `c++`."""
        return continues_word(self.text[-1]) and self.text[-1] != "_"

    @property
    def pattern(self) -> str:
        """A regular expression for the keyword, without word boundaries. It is valid in both RE2 and Hyperscan."""
        any_space, any_apostrophe = (f"(?:{'|'.join(map(_escape, set_))})" for set_ in (_SPACES, APOSTROPHES))
        words = (map(_escape, re.split(f"[{APOSTROPHES}]", word)) for word in self.stem.split())
        return f"{any_space}+".join(any_apostrophe.join(parts) for parts in words)

    @property
    def text_pattern(self) -> str:
        """An RE2 expression for a match in a text as it was written. Its two groups are the edges around the match."""
        left, right = (_EDGE if needed else "" for needed in (self.starts_word, self.ends_word))
        rest_of_word = r"[\pL\pN_]*" if self.is_prefix else ""
        return f"(?i)(^|{left}){self.pattern}{rest_of_word}($|{right})"

    @property
    def token_pattern(self) -> str:
        """An RE2 expression for the tokens that the keyword gives. It is empty if the keyword gives none."""
        tokens = tokenise(pa.array([self.text]))[0].as_py().lstrip(" #@")
        return _escape(tokens) + ("[^ ]*" if tokens and self.is_prefix else "")

    @property
    def anchor(self) -> str:
        """The longest run of letters and digits, which every match has.

        Punctuation and spaces can be spelt many ways.
        """
        return max(re.findall(r"[^\W_]+", self.text) or re.findall(r"\S", self.stem), key=len)


@lru_cache(maxsize=4096)
def continues_word(character: str) -> bool:
    """Return whether a keyword that touches this character is part of a longer word."""
    return bool(character) and not matches(pa.array([character]), _EDGE)[0]


def _escape(text: str) -> str:
    return re.sub(r"[\x00-/:-@\[-`{-\x7f]", lambda mark: rf"\x{ord(mark[0]):02x}", text)
