import builtins
import io
import re
import shutil
import subprocess
import sys
from functools import cache

import pdfplumber
import pypdfium2
import pytest
from document.reports import CONFIGS, composed, drawings
from support import INPUTS, settings, simulate

import pcreport
from pcreport.document.document import Document
from pcreport.document.outline import Outline, reference
from pcreport.errors import InputError
from pcreport.shortcuts import skip_third_layout
from pcreport.writers.pdf import PdfUnavailableError, _left_aligned, pdf_bytes

MILLIMETRE = 72 / 25.4
LARGEST_GAP = 0.25
"""The share of the text area that may be left empty at the foot of a page."""
ATTACHMENTS = {"config.yaml": b"title: T\n", "model.json": b"{}"}


@cache
def typeset(name):
    return pdf_bytes(composed(name), drawings(name), ATTACHMENTS)


def texts(pdf):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]


def boxes(page):
    """Left, bottom, right and top of each run of text."""
    text = page.get_textpage()
    return [text.get_rect(at) for at in range(text.count_rects())]


@pytest.mark.parametrize("name", ["counts", "gasoline", "banknotes"])
def test_all_text_lies_inside_the_margins_and_no_page_ends_early(name):
    pages = list(pypdfium2.PdfDocument(typeset(name)))
    for number, page in enumerate(pages, 1):
        width, height = page.get_size()
        lefts, bottoms, rights, tops = zip(*boxes(page), strict=True)
        assert 20 * MILLIMETRE - 1 < min(lefts) < max(rights) < width - 20 * MILLIMETRE + 1
        assert 7 * MILLIMETRE < min(bottoms) < max(tops) < height - 7 * MILLIMETRE
        lowest = min(bottom for bottom in bottoms if bottom > 15 * MILLIMETRE)
        assert lowest > 20 * MILLIMETRE - 1
        gap = (lowest - 20 * MILLIMETRE) / (height - 42 * MILLIMETRE)
        assert gap < LARGEST_GAP or number == len(pages)


def test_a_default_report_on_six_inputs_is_short_and_its_first_page_stands_alone(pango, tmp_path):
    pcreport.build(settings("binomial", 3, columns=[*INPUTS, "age"]), simulate(), tmp_path, "pdf")
    first, *rest = texts((tmp_path / "report.pdf").read_bytes())
    assert len(rest) < 12
    for part in ("PC3", "Odds ratio per SD", "Figure 1", "cross-validation", "Findings", "associations"):
        assert part in first


def test_the_header_names_the_section_that_a_page_opens_in():
    pdf = pypdfium2.PdfDocument(typeset("counts"))
    sections = [(mark.get_title(), mark.get_dest()) for mark in pdf.get_toc() if mark.level == 0]
    for number in range(1, len(pdf)):
        width, height = pdf[number].get_size()
        top = (number, 32 * MILLIMETRE)
        begun = [title for title, at in sections if (at.get_index(), height - at.get_view()[1][1]) < top]
        header = pdf[number].get_textpage().get_text_bounded(width * 0.6, height - 18 * MILLIMETRE)
        assert header.split() == begun[-1].split()


def test_the_signatures_say_what_they_sign_and_do_not_stand_alone():
    last = texts(typeset("counts"))[-1]
    assert "These signatures are for “<i>Visits</i> & {{ more }}”" in last
    assert "Control totals" in last


def test_thirty_components_all_reach_a_page_and_401_inputs_make_few():
    pages = texts(typeset("gasoline"))
    headings = re.findall(r"^Input (PC.*)$", "\n".join(pages), re.M)
    assert set(re.findall(r"PC\d+", " ".join(headings))) == {f"PC{a}" for a in range(1, 31)}
    assert len(pages) <= 12


def test_the_contents_give_true_pages_and_no_heading_is_stranded():
    pages = texts(typeset("counts"))
    with pdfplumber.open(io.BytesIO(typeset("counts"))) as pdf:
        contents = " ".join(page.extract_text() for page in pdf.pages[:2]).partition("Contents")[2]
    bookmarks = list(pypdfium2.PdfDocument(typeset("counts")).get_toc())
    for bookmark in bookmarks:
        title, at = bookmark.get_title(), bookmark.get_dest().get_index()
        assert bookmark.get_dest().get_view()[1][1] > 34 * MILLIMETRE, title
        if bookmark.level == 0 and title[0].isdigit():
            assert re.search(rf"{title}\s+{at + 1}\b", contents)
    assert len(bookmarks) > 20
    for number, text in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in text
        assert "DRAFT" in text


@pytest.mark.parametrize("has_shortcut", [False, True])
def test_the_contents_follow_a_section_that_a_longer_page_reference_pushes_on(
    pango, monkeypatch, has_shortcut
):
    if has_shortcut:
        collector = sys.modules["weasyprint.css.targets"].TargetCollector
        for name in ("cache_target_page_counters", "collect_missing_counters"):
            monkeypatch.setattr(collector, name, getattr(collector, name))
        skip_third_layout()
    head, _, body = composed("given").html.partition("<body>")
    outline, entry = Outline(), re.search(r'<li><a href="#run-record".*', body)[0]
    outline.register("Table", "far", "")
    # With "page 0" in it, the line fits and leaves room for the heading. With "page 11", it wraps.
    line = '<p style="width: 147mm; line-height: 120mm; word-break: break-all; letter-spacing: 8mm">{}</p>'
    pages = ['<p style="break-after: page">a</p>'] * 10 + [
        '<p id="far">a</p>',
        line.format(reference("page", "far")),
    ]
    last = '<h2 id="run-record">Last</h2><p>a</p><p style="line-height: 200mm">Twelve pages either way</p>'
    body = f"<nav><ol>{entry}</ol></nav>{''.join(pages)}{last}"
    first, *rest = texts(pdf_bytes(Document(f"{head}<body>{outline.resolve(body)}", ""), {}, {}))
    assert ["Last" in page for page in rest].index(True) + 2 == 12
    assert re.search(r"Run record\s+12", first)


@pytest.mark.parametrize(("anchor", "share"), [("middle", 0.5), ("end", 1)])
def test_a_label_stands_where_its_anchor_puts_it(pango, anchor, share):
    font = 'font-size="9px" font-family="Source Sans Pro"'
    label = f'<text {font} text-anchor="{anchor}" fill="#000" x="200" y="20">Größe &lt; −0.25</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="80">{label}</svg>'.encode()
    assert b"text-anchor" not in _left_aligned(svg)
    for unmeasured in ("  ", "\u200b", "年"):
        assert b"text-anchor" in _left_aligned(svg.replace(b"&lt;", unmeasured.encode()))
    page = (
        '<html lang="en"><style>\n@page { margin: 0 } body { margin: 0 }</style><img data-figure="a" alt="b">'
    )
    with pdfplumber.open(io.BytesIO(pdf_bytes(Document(page, ""), {"a": svg}, {}))) as pdf:
        left, right = pdf.chars[0]["x0"], pdf.chars[-1]["x1"]
    assert left + share * (right - left) == pytest.approx(200 * 72 / 96, abs=0.2)


def test_the_pdf_is_tagged_dated_and_carries_its_sources():
    with pdfplumber.open(io.BytesIO(typeset("counts"))) as pdf:
        assert "StructTreeRoot" in pdf.doc.catalog
        assert pdf.metadata["CreationDate"].startswith("D:20260331")
        assert pdf.metadata["Title"] == "<i>Visits</i> & {{ more }}"
    pdf = pypdfium2.PdfDocument(typeset("counts"))
    files = map(pdf.get_attachment, range(pdf.count_attachments()))
    assert {file.get_name(): bytes(file.get_data()) for file in files} == ATTACHMENTS


def test_the_same_document_gives_the_same_bytes():
    assert typeset.__wrapped__("given") == typeset("given")


def test_a_blind_report_names_nobody(pango, tmp_path):
    report = {"kind": "peer", "blind": True, "author": "Study group", "style": {"paper": "Letter"}}
    pcreport.build(CONFIGS["given"] | {"report": report}, out=tmp_path)
    pdf = pypdfium2.PdfDocument(tmp_path / "report.pdf")
    attached = [bytes(pdf.get_attachment(at).get_data()).decode() for at in range(pdf.count_attachments())]
    everything = [*texts(tmp_path / "report.pdf"), *pdf.get_metadata_dict().values(), *attached]
    assert "Study group" not in " ".join([*everything, (tmp_path / "report.html").read_text("utf-8")])
    assert pdf[0].get_size() == (612, 792)


def test_a_template_cannot_pull_a_file_into_the_pdf(tmp_path):
    (tmp_path / "secret.txt").write_text("secret", "utf-8")
    link = f'<link rel="attachment" href="{(tmp_path / "secret.txt").as_uri()}">'
    with pytest.raises(InputError, match="data: URL"):
        pdf_bytes(Document(f'<html lang="en">{link}<p>Text', "Title"), {}, {})


def test_without_pango_the_error_says_how_to_get_it(monkeypatch, capsys):
    real = builtins.__import__

    def without_pango(name, *args, **kwargs):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries.")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real(name, *args, **kwargs)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    with pytest.raises(PdfUnavailableError, match=r"install.*pango"):
        pdf_bytes(Document("<p>Text", "Title"), {}, {})
    assert capsys.readouterr().out == ""


@pytest.mark.skipif(shutil.which("verapdf") is None, reason="veraPDF is not installed")
def test_verapdf_finds_the_pdf_to_be_pdf_a_3a(tmp_path):
    (tmp_path / "report.pdf").write_bytes(typeset("counts"))
    command = ["verapdf", "--flavour", "3a", "--format", "text", str(tmp_path / "report.pdf")]
    assert subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout.startswith(
        "PASS"
    )
