"""Targets, and the hiding of their names."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.errors import UsageError
from sentivar_spark.settings import named_lists, nearest
from sentivar_spark.text.normalise import normalise
from sentivar_spark.text.tokens import tokenise

# Scripts that put no spaces between words have no word edges to look for.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_EDGE = r"[^\pL\pN_]|[\x{e00}-\x{eff}\x{3040}-\x{30ff}\x{3400}-\x{9fff}]"


class Target(NamedTuple):
    """Its keywords and exclusions are normalised, and one that ends in `*` is a prefix. With none, any text will do."""

    name: str
    keywords: tuple[str, ...]
    exclusions: tuple[str, ...] = ()

    def hidden_in(self, tokens: pa.Array) -> pa.Array:
        """Strings of tokens without this target's own name, which must sway neither the label nor the reasons."""
        spellings = tokenise(pa.array(self.keywords, pa.string())).to_pylist()
        names = [
            re.escape(spelling.lstrip(" #@")) + ("[^ ]*" if keyword.endswith("*") else "")
            for keyword, spelling in sorted(zip(self.keywords, spellings, strict=True), key=lambda pair: -len(pair[1]))
            if spelling
        ]
        return pc.replace_substring_regex(tokens, f"(?: [#@]?(?:{'|'.join(names)}))+( |$)", r"\1") if names else tokens

    def masked_in(self, texts: pa.Array) -> pa.Array:
        """Texts as they were written, with an X for this target's name."""
        for keyword in sorted(self.keywords, key=len, reverse=True):
            rest = r"[\pL\pN_]*" if keyword.endswith("*") else ""
            left, right = (_EDGE if has_edge(character) else "" for character in (keyword[0], keyword[-1]))
            texts = pc.replace_substring_regex(texts, f"(?i)(^|{left}){_literal(keyword)}{rest}($|{right})", r"\1X\2")
        return texts


EVERYTHING = Target("all", ())


def parse_targets(targets: Iterable[str], exclusions: Iterable[str] = ()) -> list[Target]:
    """Targets from entries such as `apple` and `obama=obama,barack`."""
    if isinstance(targets, str) or isinstance(exclusions, str):
        raise TypeError("Targets and exclusions are lists of strings, not one string.")
    keywords, excluded = named_lists(targets), named_lists(exclusions)
    for name in excluded.keys() - keywords.keys():
        raise UsageError(f"--exclude names {name!r}, which is not a target. {nearest(name, keywords)}")
    return [
        Target(name, _plain(name, words), _plain(name, excluded[name]) if name in excluded else ())
        for name, words in keywords.items()
    ]


def _plain(name: str, keywords: list[str]) -> tuple[str, ...]:
    plain = tuple(" ".join(keyword.split()) for keyword in normalise(pa.array(keywords, pa.string())).to_pylist())
    if not (name and plain and all(keyword.strip("* ") for keyword in plain)):
        raise UsageError(
            f"The target {name!r} has an empty name or keyword, or one that is a URL. Write it as name=word,other word."
        )
    return plain + tuple(mark + phrase.replace(" ", "") for phrase in plain if " " in phrase for mark in "#@")


def _literal(keyword: str) -> str:
    return re.sub("['’]", "['’]", r"[\s\pZ]+".join(map(re.escape, keyword.removesuffix("*").split())))


def has_edge(character: str) -> bool:
    return character.isalnum() and not _UNSPACED.match(character)
