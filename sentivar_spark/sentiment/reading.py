"""How the learnt model reads tokens. Stored models depend on this, so a change needs a new format version."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.text.slang import translate
from sentivar_spark.text.targets import MARKS, without_marks
from sentivar_spark.text.tokens import split
from sentivar_spark.text.vocabulary import Encoded

# Slang that is also the name of a thing, such as a point of sale or a chip factory. The network tells them by context.
AMBIGUOUS = ("af", "atm", "bs", "ew", "fab", "fk", "idc", "pos", "rn", "smh", "tf", "ty", "xx")


def prepare(tokens: pa.Array) -> Encoded:
    """Encode posts for the model: tags become words, all names and all numbers look alike, and slang is translated."""
    return translate(_plain(tokens), spared=AMBIGUOUS)


def prepare_for_format_1(tokens: pa.Array) -> Encoded:
    """Encode posts as models of format 1 learnt from them: with no marks, and with all slang translated."""
    return translate(_plain(without_marks(tokens)))


def _plain(tokens: pa.Array) -> Encoded:
    vocabulary, corpus = split(tokens)
    vocabulary = pc.utf8_ltrim(vocabulary, "#")
    vocabulary = pc.if_else(pc.starts_with(vocabulary, "@"), "@", vocabulary)
    return Encoded(pc.if_else(pc.utf8_is_digit(vocabulary), "0", vocabulary), corpus)


def is_mark(vocabulary: pa.Array) -> np.ndarray:
    """Return whether each word is a mark that stands where a target's name was."""
    return pc.is_in(vocabulary, pa.array(MARKS, vocabulary.type)).to_numpy(zero_copy_only=False)
