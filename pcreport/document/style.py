"""The house style: what an organisation changes without forking the templates."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from pcreport.config.config import Config, KeyPath
from pcreport.errors import suggestion

BUILT_IN = Path(str(files("pcreport.templates")))
LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
LARGEST_FILE = 5_000_000
_OVERRIDABLE = ("*.j2", "*/*.j2", "sentences/*.yaml")
_LOGO: KeyPath = ("report", "style", "logo")
_TEMPLATES: KeyPath = ("report", "style", "templates")


@dataclass(frozen=True)
class HouseStyle:
    color: str = "#17456b"
    paper: str = "A4"
    logo: str | None = None
    """A data: URL."""
    omit: tuple[str, ...] = ()
    overrides: Mapping[str, str] = field(default_factory=dict)
    """The text of each overriding file, by its path inside the templates folder."""


def house_style(config: Config) -> HouseStyle:
    style = config.settings.report.style
    return HouseStyle(
        color=style.color,
        paper=style.paper,
        logo=_logo(config, style.logo) if style.logo and not config.settings.report.blind else None,
        omit=tuple(style.omit),
        overrides=_overrides(config, style.templates) if style.templates else {},
    )


def _logo(config: Config, name: str) -> str:
    media_type = LOGO_TYPES.get(Path(name).suffix.lower())
    if not media_type:
        raise config.error(_LOGO, f"'{name}' is not a PNG, JPEG or SVG file. Convert it to one of those.")
    content = _read(config, _LOGO, name)
    signature = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff"}.get(media_type)
    if not (content.startswith(signature) if signature else b"<svg" in content):
        raise config.error(
            _LOGO, f"'{name}' does not hold the kind of image that its name says. Export it again."
        )
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _overrides(config: Config, name: str) -> dict[str, str]:
    folder = config.included_path(_TEMPLATES, name)
    if not folder.is_dir():
        raise config.error(_TEMPLATES, f"'{name}' is a file. Give the folder that holds your templates.")
    built_in = _overridable(BUILT_IN)
    overrides = {}
    for file in _overridable(folder):
        if file not in built_in:
            raise config.error(_TEMPLATES, f"'{file}' overrides no template. {suggestion(file, built_in)}")
        try:
            overrides[file] = _read(config, _TEMPLATES, f"{name}/{file}").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise config.error(_TEMPLATES, f"'{file}' is not UTF-8 text. Save it as UTF-8.") from None
    return overrides


def _overridable(folder: Path) -> list[str]:
    found = (path for pattern in _OVERRIDABLE for path in folder.glob(pattern))
    return sorted(path.relative_to(folder).as_posix() for path in found if not path.name.startswith("."))


def _read(config: Config, key: KeyPath, name: str) -> bytes:
    path = config.included_path(key, name)
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise config.error(
            key, f"'{name}' must be a file of at most {LARGEST_FILE // 10**6} MB. Use a smaller one."
        )
    return path.read_bytes()
