"""A figure that is planned but not yet drawn."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False)
class FigureJob:
    name: str
    """Unique within a report, and the stem of the figure's file."""
    kind: str
    """Chooses the function that draws it."""
    data: dict[str, Any]
    """That function's keyword arguments: plain values and numpy arrays."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Plain facts for the caption."""
