"""Colours that differ in lightness as well as hue, so that they survive colour blindness and grey print."""

from dataclasses import dataclass

import numpy as np

INK = "#22272b"
SOFT = "#5c666e"
MUTED = "#a3abb2"
GRID = "#e3e6e9"
WHITE = "#ffffff"

_ORANGE, _SKY = "#e08a1e", "#56a8dc"
_OTHERS = ("#1f8a70", "#c27ba8", "#8c6d31", MUTED)
_LIGHTEST_MAIN = 0.36


def _rgb(color: str) -> list[int]:
    return list(bytes.fromhex(color[1:]))


def mix(start: str, end: str, share: float) -> str:
    return "#" + bytes(round(a + (b - a) * share) for a, b in zip(_rgb(start), _rgb(end), strict=True)).hex()


def tint(color: str, strength: float) -> str:
    return mix(WHITE, color, strength)


def lightness(color: str) -> float:
    """The grey that the colour prints as, from 0 to 1."""
    return float(np.dot(_rgb(color), (0.299, 0.587, 0.114))) / 255


@dataclass(frozen=True)
class Palette:
    main: str
    contrast: str

    @classmethod
    def of(cls, accent: str) -> "Palette":
        """A pale house colour is darkened, and a warm one is set against blue."""
        red, _, blue = _rgb(accent)
        main = mix("#000000", accent, _LIGHTEST_MAIN / max(lightness(accent), _LIGHTEST_MAIN))
        return cls(main, _SKY if red > blue + 20 else _ORANGE)

    def categories(self, count: int) -> list[str]:
        colors = (self.main, self.contrast, _SKY if self.contrast == _ORANGE else _ORANGE, *_OTHERS)
        return [colors[index % len(colors)] for index in range(count)]

    def sequence(self, count: int) -> list[str]:
        """From light to dark."""
        if count == 1:
            return [tint(self.main, 0.7)]
        stops = (tint(self.contrast, 0.5), tint(self.main, 0.55), mix(self.main, "#000000", 0.3))
        return [
            mix(stops[at > 1], stops[1 + (at > 1)], at - (at > 1)) for at in np.linspace(0, 2, count).tolist()
        ]

    def diverging(self, value: float) -> str:
        """For a value from −1 to 1; light enough to carry dark text."""
        strength = min(abs(value), 1) ** 1.3
        return tint(self.main, 0.56 * strength) if value > 0 else tint(self.contrast, 0.9 * strength)


def for_text(color: str) -> str:
    """The colour, dark enough to read in small type."""
    return mix("#000000", color, 0.44 / max(lightness(color), 0.44))
