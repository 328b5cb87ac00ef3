"""Figures as files. This module is light, so that another process can start on it at once."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from pcreport.config.formats import DOCUMENT_FORMATS

if TYPE_CHECKING:
    from pcreport.figures.job import FigureJob


def preload(formats: Collection[str]) -> None:
    """Imports what drawing and typesetting will need."""
    if DOCUMENT_FORMATS.intersection(formats):
        import_module("pcreport.figures.render")
    if "pdf" in formats:
        from pcreport.writers.pdf import PdfUnavailableError, load_weasyprint

        with suppress(PdfUnavailableError):
            load_weasyprint()


def draw(jobs: Sequence["FigureJob"], kind: Literal["svg", "png"]) -> dict[str, bytes]:
    from pcreport.figures.render import render

    return {job.name: render(job, kind) for job in jobs}
