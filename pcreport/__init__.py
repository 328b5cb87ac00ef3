"""Principal component regression reports from one declarative config."""

from importlib import import_module
from typing import TYPE_CHECKING

from pcreport.errors import CheckFailedError, InputError, ReportError

if TYPE_CHECKING:
    from pcreport.pipeline import analyze, build, fit, load, score
    from pcreport.review.run import review_model
    from pcreport.stats.model import Model
    from pcreport.stats.results import Results

__all__ = [
    "CheckFailedError",
    "InputError",
    "Model",
    "ReportError",
    "Results",
    "analyze",
    "build",
    "fit",
    "load",
    "review_model",
    "score",
]
_HOMES = {"Model": "stats.model", "Results": "stats.results", "review_model": "review.run"}


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command line starts without numpy and pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'pcreport' has no attribute '{name}'")
    return getattr(import_module(f"pcreport.{_HOMES.get(name, 'pipeline')}"), name)
