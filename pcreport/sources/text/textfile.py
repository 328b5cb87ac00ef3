"""A text file as UTF-8 bytes that can be read at any offset."""

import codecs
import gzip
import os
import tempfile
import threading
import weakref
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from pcreport.errors import InputError
from pcreport.processes import by_helper
from pcreport.sniffing import encoding_of

CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    size: int

    def read(self, start: int, stop: int) -> bytes:
        try:
            with self.path.open("rb") as file:
                if os.fstat(file.fileno()).st_size != self.size:
                    raise InputError(f"{self.path.name} changed while it was being read. Run again.")
                file.seek(start)
                return file.read(stop - start)
        except OSError as error:
            raise InputError(
                f"{self.path} can't be read: {error.strerror}. Restore it and run again."
            ) from None


class _Unpacked(TextFile):
    """A UTF-8 copy in a file that has no name, so that nothing stays if the process is killed."""

    def __init__(self, path: Path, is_gzipped: bool, encoding: str) -> None:
        self._copy, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        self._origin = path, is_gzipped, encoding, path.stat().st_mtime_ns
        decoder = codecs.getincrementaldecoder(encoding)()
        with _opened(path, is_gzipped) as file:
            while chunk := file.read(CHUNK_BYTES):
                self._copy.write(decoder.decode(chunk).encode())
        self._copy.write(decoder.decode(b"", final=True).encode())
        super().__init__(path, encoding, self._copy.tell())

    def read(self, start: int, stop: int) -> bytes:
        with self._lock:
            self._copy.seek(start)
            return self._copy.read(stop - start)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked_again, self._origin


@lru_cache(maxsize=1)
def _unpacked_again(path: Path, is_gzipped: bool, encoding: str, modified: int) -> TextFile:
    """Each of Dask's workers makes one copy of its own."""
    if path.stat().st_mtime_ns != modified:
        raise InputError(f"{path.name} changed while it was being read. Run again.")
    return _Unpacked(path, is_gzipped, encoding)


def _opened(path: Path, is_gzipped: bool) -> IO[bytes]:
    return gzip.open(path) if is_gzipped else path.open("rb")  # type: ignore[return-value]


def open_text(path: Path, is_gzipped: bool, encoding: str | None) -> TextFile:
    try:
        with _opened(path, is_gzipped) as file:
            encoding = encoding or _encoding(file.read(CHUNK_BYTES), path.name)
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        if encoding == "utf-8" and not is_gzipped:
            return TextFile(path, encoding, path.stat().st_size)
        return _Unpacked(path, is_gzipped, encoding)
    except UnicodeError:
        raise undecodable(path.name, encoding) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path.name} is a damaged or unfinished gzip file. Export it again.") from None


def undecodable(name: str, encoding: str | None) -> InputError:
    return InputError(f"{name} is not valid {encoding} text. Give its encoding as data.encoding.")


def _encoding(head: bytes, name: str) -> str:
    if (found := by_helper(encoding_of, head)) is None:
        raise InputError(
            f"{name} is not a table in a known format. Save it as CSV, Excel, Parquet, SAS, Stata or SPSS."
        )
    # Among numbers, a few letters make any other answer a guess: £ passes for Ł.
    if not codecs.lookup(found).name.startswith(("ascii", "utf", "cp1252")):
        raise InputError(
            f"{name} is not UTF-8, and its code page is in doubt; it may be {found}. Set data.encoding to "
            "that, or to cp1252 if the file was saved in Western Europe or the Americas."
        )
    return found.replace("ascii", "utf-8")  # Later rows may go beyond it.
