"""The terms that TSM is fitted on: stems without very general words, with slang translated and negation marked."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.facets.seeds import Seed, mark_phrases, seed_terms
from sentivar_spark.models.priors import is_sentiment_word
from sentivar_spark.text.content import content_stems, stem
from sentivar_spark.text.languages import Language
from sentivar_spark.text.negation import mark_negated
from sentivar_spark.text.slang import translate
from sentivar_spark.text.tokens import split
from sentivar_spark.text.vocabulary import Encoded, WordList

_PHRASAL_VERB = r" (\pL+)(?: it| them)? up\b"  # "Set up" and "set it up" give the same term as "setup", not as "set".


def find_terms(
    tokens: pa.Array, seeds: tuple[Seed, ...], language: Language, things: Sequence[str] = ()
) -> tuple[Encoded, pa.Array]:
    """Return the encoded posts, and the term for each word of their vocabulary, or null if the word has none.

    `things` are the stems that the lexicon has, but that carry no sentiment in these posts.
    """
    if not language.is_english:  # The lists of slang, general words, sentiment words and negations are English.
        posts = split(mark_phrases(tokens, seeds))
        return posts, pc.coalesce(
            seed_terms(posts.vocabulary, seeds, language), content_stems(posts.vocabulary, language)
        )
    posts = translate(split(pc.replace_substring_regex(mark_phrases(tokens, seeds), _PHRASAL_VERB, r" \1=up\0")))
    verbs = pc.replace_substring_regex(posts.vocabulary, r"^(\pL+)=up$", r"\1")
    terms = weighty_stems(verbs)
    terms = pc.if_else(pc.equal(verbs, posts.vocabulary), terms, pc.binary_join_element_wise(terms, "up", ""))
    feels = is_sentiment_word(posts.vocabulary) & _is_there(terms) & ~WordList(things).has(terms.fill_null(""))
    if seeds:
        seeded = seed_terms(posts.vocabulary, seeds, language)
        terms, feels = pc.coalesce(seeded, terms), feels & ~_is_there(seeded)
    posts = mark_negated(posts, feels)
    return posts, pa.concat_arrays([terms, stem(posts.vocabulary[len(terms) :])])


def weighty_stems(words: pa.Array) -> pa.Array:
    """Return each word's stem, or null if it is not a content word or is too general to name a facet."""
    stems = content_stems(words)
    return pc.if_else(_light().has(stems.fill_null("")), None, stems)


def _is_there(values: pa.Array) -> np.ndarray:
    return values.is_valid().to_numpy(zero_copy_only=False)


@cache
def _light() -> WordList:
    """Return the stems of the words in `light.txt`, which are too general to name a facet."""
    lines = files(__package__).joinpath("light.txt").read_text(encoding="utf-8").splitlines()
    return WordList(
        stem(pa.array([word for line in lines if not line.startswith("#") for word in line.split()])).unique()
    )
