"""The Excel workbook: a calculator in live formulas, and every table."""

import datetime
import io
from contextlib import suppress

from xlsxwriter import Workbook

from pcreport.stats.results import Results
from pcreport.writers.workbook.calculator import add_calculator
from pcreport.writers.workbook.sheet import Book
from pcreport.writers.workbook.tables import add_table, write_contents


def xlsx_bytes(results: Results) -> bytes:
    settings, stream = results.config.settings, io.BytesIO()
    report, title = settings.report, settings.title or results.config.name
    # Left unset, the date would be the time of the build.
    created = datetime.datetime(1980, 1, 1)
    with suppress(ValueError):
        created = datetime.datetime.fromisoformat(report.date or "")
    with Workbook(stream, {"in_memory": True}) as workbook:
        author = "" if report.blind else report.author or ""
        workbook.set_properties({"title": title, "author": author, "created": created})
        book = Book(workbook, report)
        contents = book.sheet("Contents")
        add_calculator(book, results)
        for name, table in results.tables.items():
            add_table(book, name, table)
        write_contents(contents, title, [sheet.name for sheet in workbook.worksheets()[1:]])
    return stream.getvalue()
