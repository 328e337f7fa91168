"""Arrow string arrays, to and from the kernels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels.strings import hash_strings


def buffers(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of a string array, and where each string starts in them."""
    strings = strings.cast(pa.large_string())
    _, offsets, data = strings.buffers()
    arrays = (
        np.frombuffer(data or b"", np.uint8),
        np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset),
    )
    for array in arrays:
        array.flags.writeable = False  # numba would compile a kernel once for each kind of array.
    return arrays


def from_buffers(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def hashes(strings: pa.Array) -> np.ndarray:
    """A 64-bit number for each string, the same on every machine."""
    return hash_strings(*buffers(strings))


def matches(strings: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)
