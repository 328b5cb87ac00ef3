"""Skips work that Python and the libraries do for features that a command never uses.

These change a library for the whole process, so the Python API must not call them.
"""

import atexit
import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any


def defer_numpy_tools() -> None:
    """SciPy copies every name of NumPy's, which would load a Fortran wrapper and a test kit."""
    import numpy as np

    for tool in ("f2py", "testing"):
        name = f"numpy.{tool}"
        if name not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            importlib.util.LazyLoader(spec.loader).exec_module(module)
            setattr(np, tool, module)


def skip_matplotlib_help() -> None:
    """A third of the import lists each class's properties for its docstrings."""
    from matplotlib import artist

    artist.kwdoc = lambda artist: ""
    setattr(artist.Artist, "_update_set_signature_and_docstring", lambda: None)  # noqa: B010


def skip_third_layout() -> None:
    """WeasyPrint sets a page with a reference a third time, in case that quotes the total of pages.

    This reaches into private methods, so it keeps to the release whose source it was checked against.
    """
    if not getattr(sys.modules.get("weasyprint"), "VERSION", "").startswith("70."):
        return
    collector = sys.modules["weasyprint.css.targets"].TargetCollector
    note, collect = collector.cache_target_page_counters, collector.collect_missing_counters

    def without_total(self: Any, anchor: str, counters: dict[str, list[int]], *rest: Any) -> None:
        note(self, anchor, counters | {"pages": [0]}, *rest)

    def without_own_page(self: Any, *arguments: Any) -> None:
        *box, own, by_target = arguments
        is_mistaken = any(own is wanted for name, wanted in by_target.items() if name)
        collect(self, *box, [] if is_mistaken else own, by_target)

    collector.cache_target_page_counters, collector.collect_missing_counters = without_total, without_own_page


def skip_teardown(is_done: Callable[[], bool]) -> None:
    """After the exit handlers, Python would free the objects of a thousand modules one by one."""
    if not atexit._ncallbacks():  # Earlier handlers run later, and would be lost.
        atexit.register(lambda: is_done() and os._exit(0))
