"""Translation of slang and emoji into standard words (Tan et al. 2014, section 3.1)."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa

from sentivar_kernels.corpus import Corpus, take
from sentivar_spark.text.vocabulary import Encoded, WordList, encode


@cache
def translations() -> tuple[WordList, Encoded]:
    """Return the slang terms of `slang.txt`, and a corpus whose post `n` is the translation of term `n`."""
    standard: dict[str, list[str]] = {}
    for line in files(__package__).joinpath("slang.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            meaning, spellings = line.split(" = ")
            standard |= dict.fromkeys(spellings.split(), meaning.split())
    return WordList(standard), encode(pa.array(list(standard.values())))


def translate(posts: Encoded, spared: Collection[str] = ()) -> Encoded:
    """Return the posts with each slang term replaced by its standard words, unless it is `spared`."""
    slang, meanings = translations()
    words, corpus = posts
    # `forms` has a one-token post for each word, then a post for each translation. So one `take` expands every token.
    forms = Corpus(
        np.r_[np.arange(len(words), dtype=np.uint32), np.uint32(len(words)) + meanings.corpus.words],
        np.r_[np.arange(len(words)), len(words) + meanings.corpus.starts],
    )
    found = slang.places(words)
    found[np.isin(found, slang.places(pa.array(spared, pa.string())))] = -1
    tokens = take(forms, np.where(found < 0, np.arange(len(words)), len(words) + found)[corpus.words])
    vocabulary = pa.concat_arrays([words, meanings.vocabulary.cast(words.type)])
    return Encoded(vocabulary, Corpus(tokens.words, tokens.starts[corpus.starts]))
