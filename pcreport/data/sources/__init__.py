"""Tables in the formats that users have, behind one interface."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from pcreport.config.source import FileOptions
    from pcreport.data.sources.source import Source


def open_source(data: Path | pd.DataFrame, options: FileOptions) -> Source:
    import pandas as pd

    from pcreport.data.sources.frame import FrameSource

    if isinstance(data, Path):
        return FrameSource(pd.read_csv(data, float_precision="round_trip"), data.name)
    return FrameSource(data)
