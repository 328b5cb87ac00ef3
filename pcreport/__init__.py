"""Principal component regression reports from one declarative config."""

from importlib import import_module
from typing import TYPE_CHECKING

from pcreport.errors import CheckFailedError, InputError, ReportError

if TYPE_CHECKING:
    from pcreport.diff.comparison import compare
    from pcreport.handoff.packing import package
    from pcreport.handoff.verification import verify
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
    "compare",
    "fit",
    "load",
    "package",
    "review_model",
    "score",
    "verify",
]
_HOMES = {
    "Model": "stats.model",
    "Results": "stats.results",
    "review_model": "review.run",
    "package": "handoff.packing",
    "verify": "handoff.verification",
    "compare": "diff.comparison",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command line starts without numpy and pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'pcreport' has no attribute '{name}'")
    return getattr(import_module(f"pcreport.{_HOMES.get(name, 'pipeline')}"), name)
