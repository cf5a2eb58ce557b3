"""An artifact's zip file. Nothing of it is written to disk."""

import io
import zipfile
import zlib
from datetime import datetime

from inventory.stores import Listed
from tfcore.errors import InputError, TooLargeError

MAX_ZIPPED_BYTES = 128 * 1024 * 1024
MAX_UNZIPPED_BYTES = 1024 * 1024 * 1024
_MOST_FILES = 5000
# Python inflates the others without a bound.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


def check_zipped_size(size: int) -> None:
    if size > MAX_ZIPPED_BYTES:
        raise TooLargeError(f"it is larger than the limit of {MAX_ZIPPED_BYTES >> 20} MiB")


class Archive:
    def __init__(self, data: bytes, made_at: datetime) -> None:
        check_zipped_size(len(data))
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise InputError("it is no zip file, or a damaged one") from None
        entries = self._zip.infolist()
        if len(entries) > _MOST_FILES:
            raise TooLargeError(f"it holds more than {_MOST_FILES:,} files")
        if sum(entry.file_size for entry in entries) > MAX_UNZIPPED_BYTES:
            raise TooLargeError(f"unzipped, it is larger than {MAX_UNZIPPED_BYTES >> 20} MiB")
        self.files = {e.filename: Listed(e.filename, made_at, size=e.file_size) for e in entries}

    def read(self, listed: Listed, limit: int | None = None) -> bytes:
        """Never more than the size that the archive declares, whatever the entry holds."""
        if self._zip.getinfo(listed.key).compress_type not in _METHODS:
            raise InputError("it is compressed with another method than deflate")
        try:
            with self._zip.open(listed.key) as file:
                return file.read(limit or listed.size)
        except _DAMAGE:
            raise InputError("it is damaged or encrypted in the zip file") from None
