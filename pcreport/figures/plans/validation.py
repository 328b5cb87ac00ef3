"""Plans the figures of observed against expected."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pcreport.figures.cloud import SMALLEST_CELL
from pcreport.figures.job import FigureJob
from pcreport.figures.plans.subject import Subject, columns, largest
from pcreport.figures.scale import brief, finite

_OBSERVED = ["observed", "conf_low", "conf_high"]
_MOST_PANELS = 9
_MOST_LEVELS = 12


def calibration(subject: Subject) -> Iterator[FigureJob]:
    table = subject.bins("calibration")
    if table is not None and len(table) > 1:
        data = {
            "expected": columns(table, ["expected"])[0],
            "observed": columns(table, _OBSERVED),
            "title": subject.outcome("observed"),
            "x_title": "Expected",
        }
        yield FigureJob("calibration", "calibration", data, {"bins": len(table), "level": subject.level})


def lift(subject: Subject) -> Iterator[FigureJob]:
    table = subject.bins("calibration")
    if table is None or len(table) < 2:
        return
    bins, lifts, observed, expected = columns(table, ["bin", "lift", "observed", "expected"])
    # A ratio to the overall mean makes no sense for a response that can be negative.
    if not finite(lifts).size or not (observed >= 0).all() or not observed.any():
        return
    lorenz, design = subject.table("lorenz"), subject.design
    # The steps of a Lorenz curve on few rows are single responses.
    if lorenz is None or (subject.private and table["rows"].sum() < SMALLEST_CELL * len(lorenz)):
        lorenz = pd.DataFrame()
    data = {
        "bins": bins,
        "observed": lifts,
        "expected": expected * lifts.sum() / observed.sum(),
        "lorenz": columns(lorenz, ["exposure_share", "response_share"]),
        "weight": "exposure" if design.exposure else "weight" if design.weights or design.trials else "rows",
        "response": "events" if design.event else "the observed total",
    }
    yield FigureJob("lift", "lift", data, {"bins": len(table), "lorenz": not lorenz.empty})


def observed_expected(subject: Subject) -> Iterator[FigureJob]:
    table, whole = subject.bins("observed_expected"), subject.table("observed_expected")
    if table is None or whole is None:
        return
    groups = {name: rows for name, rows in table.groupby("variable", sort=False) if len(rows) > 1}
    drawable = [
        name for name, rows in groups.items() if len(rows) <= _MOST_LEVELS or _is_numeric(subject, name)
    ]
    spreads = np.array([groups[name]["observed"].std() for name in drawable])
    names = [drawable[at] for at in sorted(largest(spreads, _MOST_PANELS))]
    if not names:
        return
    reach = np.concatenate([columns(groups[name], ["expected", *_OBSERVED]).ravel() for name in names])
    notes = {
        "shown": len(names),
        "available": whole["variable"].nunique(),
        "level": subject.level,
        "suppressed": int(whole["variable"].isin(names).sum() - table["variable"].isin(names).sum()),
    }
    abreast = 2 if len(names) in (1, 2, 4) else 3
    # Each row of panels is a drawing of its own, so that a page can break between them.
    for number, start in enumerate(range(0, len(names), abreast), 1):
        row = names[start : start + abreast]
        data = {
            "titles": [subject.own_units(name) for name in row],
            "bins": [
                _bin_names(whole[whole["variable"] == name]).loc[groups[name].index].tolist() for name in row
            ],
            "ordered": [_is_numeric(subject, name) for name in row],
            "expected": [columns(groups[name], ["expected"])[0] for name in row],
            "observed": [columns(groups[name], _OBSERVED) for name in row],
            "response": "" if start else subject.outcome("mean"),
            "reach": reach,
            "abreast": abreast,
        }
        own = {"variables": row, "labels": [subject.label(name) for name in row]}
        yield FigureJob(
            "observed_expected" + f"_{number}" * bool(start), "observed_expected", data, notes | own
        )


def _is_numeric(subject: Subject, name: str) -> bool:
    return not subject.design.predictors[name].levels


def _bin_names(rows: pd.DataFrame) -> pd.Series:
    """A level, or a bin's upper limit. The last bin is left open, so that no extreme is named."""
    if rows["level"].notna().all():
        return rows["level"]
    limits = [brief(limit, 10) for limit in rows["high"].tolist()[:-1]]
    return pd.Series([*(f"≤{limit}" for limit in limits), f">{limits[-1]}"], index=rows.index)
