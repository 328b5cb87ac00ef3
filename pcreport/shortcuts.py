"""Skips work that libraries do as they load, for features that a command never uses.

These change a library for the whole process, so the Python API must not call them.
"""

import importlib.util
import sys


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
