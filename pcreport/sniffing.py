"""Asks libraries for a text's encoding and separator. They are slow to load, so this module is light."""

from contextlib import AbstractContextManager

from pcreport.processes import early_helper

_ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "big5",
]  # fmt: skip
_SEPARATORS = ",;\t|"


def encoding_of(head: bytes) -> str | None:
    import chardet

    return chardet.detect(head, include_encodings=_ENCODINGS, max_bytes=len(head) or 1)["encoding"]


def separator_of(lines: str) -> str | None:
    """None if it is unclear, and empty if there is none."""
    import clevercsv

    found = clevercsv.Detector().detect(lines, delimiters=_SEPARATORS)
    return None if found is None else found.delimiter or ""


def loaded_elsewhere() -> AbstractContextManager[None]:
    """Within this, `processes.by_helper` finds both libraries ready."""
    return early_helper(lambda: (encoding_of(b"a,b\n1,2\n"), separator_of("a,b\n1,2\n")))
