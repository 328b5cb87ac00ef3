"""The typeset PDF: tagged, archival, and with the files that define the model attached."""

import base64
import contextlib
import ctypes.util
import datetime
import gc
import html
import io
import re
import sys
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from markupsafe import Markup

from pcreport.document.document import Document
from pcreport.errors import InputError, ReportError
from pcreport.figures.fonts import missing_glyphs, text_width
from pcreport.writers.html import data_url, with_fonts

VARIANT = "pdf/a-3a"
INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "install MSYS2, then in its shell: pacman -S mingw-w64-x86_64-pango",
}.get(sys.platform, "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0")
_UNDATED = datetime.datetime(1980, 1, 1)
_JPEG = re.compile(r'(?<=<img class="logo" src=")data:image/jpeg;base64,([^"]*)')
_ANCHORED = re.compile(
    r'(<text font-size="([\d.]+)px" font-family="[^"]*") text-anchor="(middle|end)"'
    r'([^>]*) x="([^"]*)"([^>]*>([^<]*))'
)
_IMAGE = Markup('<img src="{}" alt="{}">')


class PdfUnavailableError(ReportError):
    """This machine lacks the libraries that lay out a PDF."""


def pdf_bytes(document: Document, figures: Mapping[str, bytes], attachments: Mapping[str, bytes]) -> bytes:
    weasyprint, fetcher = load_weasyprint(), _fetcher()
    page = with_fonts(_JPEG.sub(_as_png, document.html), figures.values(), fetcher.url_of)
    page = Document(page, document.title).with_figures(
        lambda name, alt: str(
            _IMAGE.format(fetcher.url_of("image/svg+xml", _left_aligned(figures[name])), Markup(alt))
        )
    )
    date = _date(document.date)
    files = [
        weasyprint.Attachment(
            file_obj=io.BytesIO(content),
            name=name,
            description=name,
            created=date or _UNDATED,
            modified=date or _UNDATED,
            relationship="Source",
            url_fetcher=fetcher,
        )
        for name, content in attachments.items()
    ]
    try:
        with _collector_paused():
            typeset = weasyprint.HTML(string=page, url_fetcher=fetcher).render()
            if date:
                typeset.metadata.created = typeset.metadata.modified = f"{date.isoformat()}Z"
            return bytes(typeset.write_pdf(pdf_variant=VARIANT, attachments=files, finisher=_keep_claim_true))
    except weasyprint.urls.FatalURLFetchingError as error:
        raise InputError(
            f"report.style: a template refers to a file or an address, which a PDF may not load ({error}). "
            "Embed it as a data: URL, or remove it."
        ) from None


def rehearse() -> None:
    """Typesets one word, since the first use of each of Pango's functions is slow."""
    pdf_bytes(Document("<style>\n</style>a", ""), {}, {})


def _fetcher() -> Any:
    urls, held = load_weasyprint().urls, dict[str, tuple[bytes, dict[str, str]]]()

    class Fetcher(urls.URLFetcher):  # type: ignore[misc,name-defined]
        """Loads data: URLs, and what it was handed, which would be slow to parse as one."""

        def url_of(self, media_type: str, content: bytes) -> str:
            held[url := f"held:{len(held)}"] = content, {"Content-Type": media_type}
            return url

        def fetch(self, url: str, headers: Any = None) -> Any:
            return urls.URLFetcherResponse(url, *held[url]) if url in held else super().fetch(url, headers)

    return Fetcher(allowed_protocols={"data"}, fail_on_errors=True)


def _left_aligned(svg: bytes) -> bytes:
    """The same picture. WeasyPrint makes an object of its own for each centred or right-aligned label."""

    def moved(label: re.Match[str]) -> str:
        font, size, anchor, fill, x, rest, text = label.groups()
        text = html.unescape(text)
        if missing_glyphs(text) or not text.isprintable() or text != " ".join(text.split()):
            return label[0]
        shift = text_width(text, float(size)) / (2 if anchor == "middle" else 1)
        return f'{font}{fill} x="{float(x) - shift:.2f}"{rest}'

    return _ANCHORED.sub(moved, svg.decode()).encode()


def _as_png(logo: re.Match[str]) -> str:
    from pcreport.writers.bitmaps import rgb_png

    return data_url("image/png", rgb_png(base64.b64decode(logo[1])))


def _keep_claim_true(typeset: Any, pdf: Any) -> None:
    """PDF/A allows no smoothed image, no box for a missing glyph, and beside sRGB no CMYK."""
    images = [item.extra for item in pdf.objects if "Interpolate" in getattr(item, "extra", ())]
    for image in images:
        image["Interpolate"] = "false"
    is_cmyk = any(image["ColorSpace"] == "/DeviceCMYK" for image in images)
    if is_cmyk or any(font.missing for font in typeset.fonts.values()):
        pdf.objects[int(pdf.catalog.pop("Metadata").split()[0])].stream.clear()


def load_weasyprint() -> ModuleType:
    try:
        # Without Pango, the import prints advice of its own to stdout.
        with contextlib.redirect_stdout(io.StringIO()), _without_windows_names():
            import weasyprint
    except OSError:
        raise PdfUnavailableError(f"A PDF needs the Pango library. To get it: {INSTALL_PANGO}") from None
    module: ModuleType = weasyprint
    return module


@contextlib.contextmanager
def _without_windows_names() -> Iterator[None]:
    """WeasyPrint tries names such as libpango-1.0-0 first, and on Linux each search for one runs a linker.

    Linux's search adds the lib itself, and knows no suffix such as -0, so it could find none of these.
    """
    search = ctypes.util.find_library
    if sys.platform == "linux":
        ctypes.util.find_library = lambda name: None if re.search(r"^lib|-\d$|-0\.0$", name) else search(name)
    try:
        yield
    finally:
        ctypes.util.find_library = search


def _date(text: str | None) -> datetime.datetime | None:
    try:
        return datetime.datetime.combine(datetime.date.fromisoformat(text or ""), datetime.time())
    except ValueError:
        return None


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Layout keeps nearly all the boxes that it makes, so looking among them for garbage only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
