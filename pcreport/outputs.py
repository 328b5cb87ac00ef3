"""Results to the files of a build."""

import platform
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

from pcreport import console
from pcreport.analysis.results import Results
from pcreport.config.formats import DOCUMENT_FORMATS
from pcreport.design.future import path_files
from pcreport.document.authoring import author_content
from pcreport.document.authoring.blinding import PEOPLE
from pcreport.document.document import Document
from pcreport.document.report import compose
from pcreport.figures.job import FigureJob
from pcreport.figures.plan import plan_figures
from pcreport.model.file import model_bytes
from pcreport.processes import aside
from pcreport.sources.table import file_sha256
from pcreport.writers.drawings import StartDrawing, start_drawing
from pcreport.writers.html import html_bytes
from pcreport.writers.latex import latex_tables
from pcreport.writers.pdf import PdfUnavailableError, pdf_bytes
from pcreport.writers.tables import csv_bytes

StartTypesetting = Callable[[Document, dict[str, bytes], dict[str, bytes]], Callable[[], bytes]]
_LIBRARIES = ("pcreport", "numpy", "scipy", "pandas", "pyarrow", "statsmodels", "matplotlib", "weasyprint")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def run_record(results: Results) -> dict[str, Any]:
    config, data = results.config, results.facts.data
    paths = [file_sha256(file) for file in path_files(config).values()]
    blinded = {"report": set(PEOPLE)} if config.settings.report.blind else None
    return {
        "config_name": config.origin.path.name if config.origin.path else None,
        "config_sha256": config.sha256,
        "data_name": data.name,
        "data_sha256": data.sha256,
        "reading": data.reading,
        **({"path_sha256": paths} if paths else {}),
        "versions": versions(),
        "seed": config.settings.seed,
        "settings": config.settings.model_dump(mode="json", exclude_unset=True, exclude=blinded),
    }


def _start_typesetting(*sources: Any) -> Callable[[], bytes]:
    return aside(pdf_bytes, *sources)


@dataclass(frozen=True)
class Started:
    """The slow work that a report has under way."""

    jobs: list[FigureJob]
    drawing: Callable[[], dict[str, bytes]]
    typeset: StartTypesetting = _start_typesetting


def start_figures(results: Results, formats: Collection[str], start: StartDrawing) -> Started | None:
    if DOCUMENT_FORMATS.isdisjoint(formats):
        return None
    jobs = plan_figures(results, color=results.config.settings.report.style.color)
    return Started(jobs, start(jobs, "svg"))


def with_pdf_started(started: Started, hoped: Results) -> Started:
    """From results that a check has yet to confirm. That PDF is used only if its sources prove the same."""
    document = compose(hoped, author_content(hoped), started.jobs, run_record(hoped))
    sources = document, started.drawing(), _attachments(hoped, model_bytes(hoped.model))
    early = _start_typesetting(*sources)
    return replace(started, typeset=lambda *given: early if given == sources else _start_typesetting(*given))


def report_files(
    results: Results,
    formats: Collection[str],
    record: dict[str, Any],
    started: Started | None,
    start: StartDrawing,
) -> dict[str, bytes]:
    spreadsheets, files = partial(_spreadsheets, results, formats), {"model.json": model_bytes(results.model)}
    if started is None:
        return files | spreadsheets()
    console.progress("Writing the report")
    jobs, content = started.jobs, author_content(results)
    document, attachments = (
        compose(results, content, jobs, record),
        _attachments(results, files["model.json"]),
    )
    if "tex" in formats:
        files |= latex_tables(compose(results, content, jobs, record, uniform=True))
    return files | document_files(
        document,
        jobs,
        {*formats} - {"tex"},
        attachments,
        started.drawing,
        start,
        spreadsheets,
        started.typeset,
    )


def _attachments(results: Results, model: bytes) -> dict[str, bytes]:
    """A blinded report goes without its config, which names the authors."""
    config = {} if results.config.settings.report.blind else {"config.yaml": results.config.text.encode()}
    return config | {"model.json": model}


def _spreadsheets(results: Results, formats: Collection[str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    if "tables" in formats:
        files |= {f"tables/{name}.csv": csv_bytes(table) for name, table in results.tables.items()}
    if "xlsx" in formats:
        from pcreport.writers.xlsx import xlsx_bytes

        files["report.xlsx"] = xlsx_bytes(results)
    return files


def document_files(
    document: Document,
    jobs: list[FigureJob],
    formats: Collection[str],
    attachments: dict[str, bytes],
    drawing: Callable[[], dict[str, bytes]] | None = None,
    start: StartDrawing = start_drawing,
    meanwhile: Callable[[], dict[str, bytes]] = dict,
    typeset: StartTypesetting = _start_typesetting,
) -> dict[str, bytes]:
    """Any document and its figures, as report.html, report.pdf and report.docx.

    `drawing` gives the figures, if the caller has already set them going. `meanwhile` makes other files
    while the PDF is typeset.
    """
    drawings = (drawing or start(jobs, "svg"))()
    files = {f"figures/{name}.svg": svg for name, svg in drawings.items()}
    pictures = start(jobs, "png") if "docx" in formats or "png" in formats else None
    typesetting = typeset(document, drawings, attachments) if "pdf" in formats else None
    files |= meanwhile()
    if "html" in formats:
        files["report.html"] = html_bytes(document, drawings)
    if "tex" in formats:
        files |= latex_tables(document)
    pngs = pictures() if pictures else {}
    if "png" in formats:
        files |= {f"figures/{name}.png": png for name, png in pngs.items()}
    if "docx" in formats:
        from pcreport.writers.docx import docx_bytes

        files["report.docx"] = docx_bytes(document, pngs)
    if typesetting:
        console.progress("Typesetting the PDF")
        try:
            files["report.pdf"] = typesetting()
        except PdfUnavailableError as error:
            console.say(str(error))
            files["report.html"] = html_bytes(document, drawings)
    return files
