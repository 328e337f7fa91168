"""Seeded facets, which the user names in advance, and the matching of their words against tokens."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.errors import UsageError
from sentivar_spark.settings import MOST_FACETS, named_lists
from sentivar_spark.text.content import stem
from sentivar_spark.text.languages import ENGLISH, Language
from sentivar_spark.text.slang import translations
from sentivar_spark.text.tokens import tokenise

PHRASE = "="  # Joins a phrase's words into one token. No ordinary token contains this character.


class Seed(NamedTuple):
    """A seed is a facet that the user named, with the terms that mark a mention of it."""

    name: str
    terms: tuple[str, ...]  # Stems, prefixes such as `batter*`, and phrases such as `=customer=service`.


def parse_seeds(entries: Iterable[str], language: Language = ENGLISH) -> tuple[Seed, ...]:
    """Return the seeds for option values such as `sound` and `battery=battery,charge,power bank`."""
    lists = named_lists(entries)
    if len(lists) > MOST_FACETS:
        raise UsageError(f"There are {len(lists):,} seeded facets, and the limit is {MOST_FACETS}. Give fewer.")
    for name, words in lists.items():
        if not (name and words and all(tokenise(pa.array(words)).to_pylist())):
            raise UsageError(f"The facet {name!r} has an empty name or word. Write it as name=word,other word.")
    return tuple(
        Seed(name, tuple(term for word in words for term in _terms(word, language))) for name, words in lists.items()
    )


def mark_phrases(tokens: pa.Array, seeds: tuple[Seed, ...]) -> pa.Array:
    """Return the token strings with a token such as `=customer=service` inserted before each seeded phrase."""
    for phrase in sorted({term for seed in seeds for term in seed.terms if term.startswith(PHRASE)}):
        words = "".join(f" [#@]?{re.escape(word)}" for word in phrase.removesuffix("*").split(PHRASE)[1:])
        ending = "" if phrase.endswith("*") else "s?(?: |$)"
        tokens = pc.replace_substring_regex(tokens, words + ending, rf" {phrase}\0")
    return tokens


def seed_terms(words: pa.Array, seeds: tuple[Seed, ...], language: Language) -> pa.Array:
    """Return the seed term that each word is a form of, or null if there is none."""
    terms = sorted({term for seed in seeds for term in seed.terms})
    bare = pc.utf8_ltrim(words, "#@").cast(pa.string())
    stems = pc.if_else(pc.starts_with(bare, PHRASE), bare, stem(bare, language))
    found = pc.if_else(pc.is_in(stems, pa.array(terms, pa.string())), stems, None)
    for prefix in (term for term in terms if term.endswith("*")):
        found = pc.coalesce(found, pc.if_else(pc.starts_with(bare, prefix[:-1]), prefix, None))
    return found


def is_seeded(keyword: str, seeds: tuple[Seed, ...], language: Language) -> bool:
    """Return whether hiding this keyword in a text could also hide a seed's word.

    To be safe, two words count as the same if the stem of either is a prefix of the other's.
    """

    def stems(terms: Iterable[str]) -> list[str]:
        words = [word for term in terms for word in re.findall(r"\w+", term)]
        return stem(pa.array(words, pa.string()), language).to_pylist()

    seeded = stems(term for seed in seeds for term in seed.terms)
    return any(own.startswith(other) or other.startswith(own) for own in stems([keyword]) for other in seeded)


def _terms(keyword: str, language: Language) -> list[str]:
    """Return the terms that stand for one of a seed's keywords.

    A phrase also gets the term of its words run together, as in a hashtag. A slang word is treated as a phrase, since
    its own token will be replaced by its translation.
    """
    tokens, star = tokenise(pa.array([keyword]))[0].as_py().split(), "*" if keyword.endswith("*") else ""
    tokens = [token.lstrip("#@") for token in tokens]
    joined = pa.array(["".join(tokens)])
    word = joined[0].as_py() + star if star else stem(joined, language)[0].as_py()
    is_phrase = len(tokens) > 1 or translations()[0].has(joined)[0]
    return [PHRASE + PHRASE.join(tokens) + star, word] if is_phrase else [word]
