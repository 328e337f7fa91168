"""Model files. One holds numbers only, so loading it runs no code."""

import io
import zipfile
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from sentivar_spark.errors import SentivarError
from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.sentiment.maxent import SLOTS
from sentivar_spark.store.storage import Location

FORMAT_VERSION = 1  # It stands for the tokens, the features and their hashes too.
_SHAPE = (SLOTS, len(SENTIMENTS))


def dump(weights: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, format_version=FORMAT_VERSION, weights=weights.astype(np.float16))
    return file.getvalue()


@lru_cache(maxsize=2)
def parse(content: bytes) -> np.ndarray:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            version, weights = int(arrays["format_version"]), arrays["weights"].astype(np.float32)
    except (ValueError, TypeError, KeyError, OSError, EOFError, zipfile.BadZipFile):
        raise SentivarError("it is not a Sentivar model. Make one with sentivar train.") from None
    if version != FORMAT_VERSION or weights.shape != _SHAPE:
        raise SentivarError(
            f"it is a model of format {version}, and this Sentivar knows {FORMAT_VERSION}. Upgrade Sentivar."
        )
    return weights


def read(path: str | None) -> bytes | None:
    """The content of a user's model file, once it is known to be one."""
    if path is None:
        return None
    file = Location.of(path)
    try:
        parse(content := file.read_bytes() if file.is_file() else b"")
    except SentivarError as error:
        raise SentivarError(
            f"Can't use {path}: {error if file.exists() else 'there is no such file. Check the path.'}"
        ) from None
    return content


@cache
def shipped() -> bytes:
    return files(__package__).joinpath("model.npz").read_bytes()
