"""Reading a file's content as a stream of UTF-8 bytes, whatever its compression and encoding."""

import bz2
import codecs
import csv
import io
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import python_calamine
from isal import igzip, isal_zlib

from sentivar_spark.errors import RunError, SentivarError, UsageError
from sentivar_spark.store.storage import Location

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

WORKBOOK_LIMIT = 2**31  # The largest workbook, in unzipped bytes. Excel's million rows of posts are a fraction of it.
_MAGIC = {b"\x1f\x8b": "gzip", b"BZh": "bzip2", b"\x28\xb5\x2f\xfd": "zstd", b"PAR1": "parquet", b"PK\x03\x04": "excel"}
# What the decompressors and readers raise for a truncated or corrupt file
_DAMAGE: Any = (
    EOFError,
    NotImplementedError,
    OverflowError,
    OSError,
    zipfile.BadZipFile,
    isal_zlib.error,
    zstd.ZstdError,
    pa.ArrowInvalid,
    python_calamine.CalamineError,
)


def container(file: Location) -> str:
    """Return a file's type by its magic bytes: `gzip`, `bzip2`, `zstd`, `parquet`, `excel` or `plain`."""
    with file.open() as raw:
        first = raw.read(4)
    return next((name for magic, name in _MAGIC.items() if first.startswith(magic)), "plain")


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


@contextmanager
def open_stream(file: Location, encoding: str, sheet: str | None = None) -> Iterator[IO[bytes]]:
    """Open a file as a decompressed stream of UTF-8 bytes. A workbook's `sheet` is converted to CSV."""
    kind = container(file)
    with file.open() as raw:
        stream: Any = raw
        if sheet is not None:
            stream = _sheet_as_csv(raw, sheet)
        elif kind != "plain":
            openers: dict[str, Callable[[Any], Any]] = {"gzip": igzip.open, "bzip2": bz2.open, "zstd": _open_zstd}
            stream = openers[kind](raw)
        if sheet is None and not is_utf8(encoding):
            stream = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), encoding, "utf-8")
        yield stream


def sheet_names(file: Location) -> list[str]:
    """Return the names of a workbook's sheets, after checking that it is a workbook and not too large."""
    with file.open() as raw:
        members = zipfile.ZipFile(raw).infolist()
        if not any(member.filename == "xl/workbook.xml" for member in members):
            raise SentivarError("it is a zip archive and not an Excel workbook. Unzip it first.")
        if sum(member.file_size for member in members) > WORKBOOK_LIMIT:
            raise SentivarError(f"the workbook unzips to over {WORKBOOK_LIMIT >> 30} GB, the limit. Save it as CSV.")
        raw.seek(0)
        return python_calamine.load_workbook(raw).sheet_names


@contextmanager
def blamed_on(file: object) -> Iterator[None]:
    """Turn the errors raised while a file is read into Sentivar errors that name the file and say what to do."""
    try:
        yield
    except SentivarError as error:
        raise (UsageError if isinstance(error, UsageError) else SentivarError)(f"Can't read {file}: {error}") from None
    except UnicodeError as error:
        raise SentivarError(f"Can't read {file}: {error}. Name its real encoding with --encoding.") from None
    except PermissionError:
        raise SentivarError(f"Can't read {file}: permission denied. Give this user read access to it.") from None
    except _DAMAGE as error:
        if _is_storage_failure(error):
            raise RunError(f"Can't read {file}: {error}. Try again.") from None
        raise SentivarError(f"Can't read {file}: it is cut short or damaged ({error}). Replace or remove it.") from None


def _is_storage_failure(error: Exception) -> bool:
    """Return whether an error comes from the storage, and not from a damaged file.

    Decompressors raise `OSError` too, but theirs has neither an errno nor a message from a storage service.
    """
    return isinstance(error, OSError) and (
        error.errno is not None or bool(re.search("AWS Error|google::|HDFS", str(error)))
    )


def _open_zstd(raw: IO[bytes]) -> zstd.ZstdFile:
    # Reddit's dumps are compressed with the largest window, 2 GB.
    return zstd.open(raw, options={zstd.DecompressionParameter.window_log_max: 31})


def _sheet_as_csv(raw: IO[bytes], sheet: str) -> IO[bytes]:
    text = io.StringIO()
    rows = python_calamine.load_workbook(raw).get_sheet_by_name(sheet, load_merged_cells=False).iter_rows()
    csv.writer(text).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows
    )
    return io.BytesIO(text.getvalue().encode())
