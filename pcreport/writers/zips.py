"""Zip members with no trace of when or where they were made, so that their bytes are stable."""

import stat
import zipfile

_UNIX = 3


def stable_entry(name: str, size: int = 0) -> zipfile.ZipInfo:
    """A member that is streamed needs its `size`, in case that calls for ZIP64."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.create_system, entry.file_size = zipfile.ZIP_DEFLATED, _UNIX, size
    entry.external_attr = (stat.S_IFREG | 0o644) << 16
    return entry
