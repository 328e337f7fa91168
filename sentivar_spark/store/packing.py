"""Fitted models as bytes. Unlike a pickle, reading them runs no code, whoever can write to the cache."""

import io
from typing import Any, TypeVar

import msgspec
import numpy as np
import pyarrow as pa

Packed = TypeVar("Packed")


def pack(value: object) -> bytes:
    stream = pa.BufferOutputStream()
    with pa.CompressedOutputStream(stream, "lz4") as compressed:
        compressed.write(msgspec.msgpack.encode(value, enc_hook=_plain))
    return stream.getvalue().to_pybytes()


def unpack(content: bytes, kind: type[Packed]) -> Packed:
    plain = pa.CompressedInputStream(pa.BufferReader(content), "lz4").read()
    return msgspec.msgpack.decode(plain, type=kind, dec_hook=lambda _, array: np.load(io.BytesIO(array)))


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    file = io.BytesIO()
    np.save(file, value, allow_pickle=False)
    return file.getvalue()
