"""The learnt sentiment model and its file. A file holds numbers and words only, so loading one runs no code."""

import io
import zipfile
from dataclasses import asdict, dataclass, fields
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import numpy as np

from sentivar_kernels.network import FILTERS, WINDOW, pool
from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment import maxent
from sentivar_spark.store.storage import Location
from sentivar_spark.text.vocabulary import Encoded, WordList

FORMAT_VERSION = 1  # A change to the tokens, the features or their hashes needs a new version too.
BEYOND_ENDS, UNKNOWN, FIRST_WORD = range(3)  # The rows of the word vectors for padding, any unknown word and word 0.


@dataclass(frozen=True)
class Model:
    """The sum of a MaxEnt classifier and a small convolutional network, whose word vectors cover many more words."""

    weights: np.ndarray  # slot × sentiment
    words: np.ndarray  # UTF-8 bytes, with a space between words
    vectors: np.ndarray  # row × dimension
    filters: np.ndarray  # dimension × place in the window × filter
    filter_bias: np.ndarray
    hidden: np.ndarray  # pooled × unit
    hidden_bias: np.ndarray
    output: np.ndarray  # unit × sentiment

    def scores(self, posts: Encoded) -> np.ndarray:
        """Return the logits, of shape (posts, sentiments)."""
        return self.network_scores(posts) + maxent.scores(posts, self.weights)

    def network_scores(self, posts: Encoded) -> np.ndarray:
        rows = self._vocabulary.places(posts.vocabulary) + FIRST_WORD
        hidden = pool(posts.corpus, rows, self._responses) @ self.hidden
        hidden += self.hidden_bias
        return np.maximum(hidden, 0, out=hidden) @ self.output

    def dump(self) -> bytes:
        arrays = {name: array if name == "words" else array.astype(np.float16) for name, array in asdict(self).items()}
        file = io.BytesIO()
        np.savez_compressed(file, format_version=FORMAT_VERSION, **arrays)
        return file.getvalue()

    def check(self) -> None:
        """Check the shapes of the arrays, since the kernels don't."""
        units, rows = len(self.hidden_bias), len(self._vocabulary.words) + FIRST_WORD
        shapes = (self.weights.shape, self._responses.shape, self.hidden.shape, self.output.shape)
        if shapes != (
            (maxent.SLOTS, len(SENTIMENTS)),
            (rows, WINDOW, FILTERS),
            (2 * FILTERS, units),
            (units, len(SENTIMENTS)),
        ):
            raise ValueError("wrong shapes")

    @cached_property
    def _vocabulary(self) -> WordList:
        return WordList(self.words.tobytes().decode().split(" "))

    @cached_property
    def _responses(self) -> np.ndarray:
        responses = np.tensordot(self.vectors, self.filters, 1)
        responses[:, 1] += self.filter_bias
        return responses


@lru_cache(maxsize=2)
def parse(content: bytes) -> Model:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            if (version := int(arrays["format_version"])) != FORMAT_VERSION:
                raise SentivarError(
                    f"it is in format {version}, and this Sentivar knows {FORMAT_VERSION}. Upgrade Sentivar."
                )
            model = Model(
                *(
                    np.ascontiguousarray(arrays[f.name], np.uint8 if f.name == "words" else np.float32)
                    for f in fields(Model)
                )
            )
        model.check()
    except (ValueError, TypeError, LookupError, OSError, EOFError, zipfile.BadZipFile):
        raise SentivarError("it is not a Sentivar model. Make one with sentivar train.") from None
    return model


def read(path: str) -> bytes:
    """Return the content of a user's model file, after checking that it is one."""
    file = Location.of(path)
    if not file.is_file():
        raise UsageError(f"There is no model file at {path}. Check the path.")
    try:
        parse(content := file.read_bytes())
    except SentivarError as error:
        raise UsageError(f"Can't use {path}: {error}") from None
    return content


@cache
def shipped() -> Model:
    return parse(files(__package__).joinpath("model.npz").read_bytes())
