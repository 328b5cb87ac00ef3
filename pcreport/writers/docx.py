"""The Word file, converted from the document's HTML so that its content is written once."""

import io
import zipfile
from collections.abc import Mapping
from importlib.util import find_spec

from pcreport.document.document import Document
from pcreport.errors import InputError
from pcreport.writers.zips import stable_entry


def require_word() -> None:
    if find_spec("docx") is None:
        raise InputError("The docx format needs python-docx. Install it: pip install 'pcreport[word]'.")


def docx_bytes(document: Document, figures: Mapping[str, bytes]) -> bytes:
    """`figures` holds a PNG for each figure's name."""
    require_word()
    from pcreport.writers.word.body import convert

    saved = io.BytesIO()
    convert(document, figures).save(saved)
    return _without_times(saved)


def _without_times(saved: io.BytesIO) -> bytes:
    stable = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(stable, "w") as target:
        for name in source.namelist():
            target.writestr(stable_entry(name), source.read(name))
    return stable.getvalue()
