"""Figures as files. This module is light, so that another process can start on it at once."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal

from pcreport.config.formats import DOCUMENT_FORMATS
from pcreport.processes import aside, is_awaited, on_all_cores

if TYPE_CHECKING:
    from pcreport.figures.job import FigureJob

DrawingKind = Literal["svg", "png"]
StartDrawing = Callable[[Sequence["FigureJob"], DrawingKind], Callable[[], dict[str, bytes]]]


def preload(formats: Collection[str]) -> None:
    """Imports and prepares what drawing and typesetting will need."""
    typesets = "pdf" in formats and _can_typeset()
    if DOCUMENT_FORMATS.intersection(formats):
        from pcreport.figures import render
        from pcreport.writers import pdf

        render.rehearse()
        if typesets and not is_awaited():
            pdf.rehearse()
        render.prepare(until=is_awaited)


def _can_typeset() -> bool:
    from pcreport.writers.pdf import PdfUnavailableError, load_weasyprint

    with suppress(PdfUnavailableError):
        return bool(load_weasyprint())
    return False


def start_drawing(jobs: Sequence["FigureJob"], kind: DrawingKind) -> Callable[[], dict[str, bytes]]:
    """Call what it returns for the files."""
    return aside(draw, jobs, kind)


def draw(jobs: Sequence["FigureJob"], kind: DrawingKind) -> dict[str, bytes]:
    from pcreport.figures.render import render

    drawings = on_all_cores(partial(render, format=kind), jobs)
    return {job.name: drawing for job, drawing in zip(jobs, drawings, strict=True)}
