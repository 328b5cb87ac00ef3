"""Residuals, and the most influential rows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pcreport.arrays import Array, stable_order
from pcreport.figures.job import WIDTH, FigureJob
from pcreport.figures.marks import RULE, frame, key, name_rows, upright
from pcreport.figures.palette import MUTED, Palette
from pcreport.figures.records import PlottedRows, are_empty, draw_cloud, hide_rows
from pcreport.figures.scale import finite
from pcreport.figures.subject import Subject, columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_UNITS = 5
_BIN_ROWS, _MOST_BINS = 20, 40


def residuals(subject: Subject) -> Iterator[FigureJob]:
    """Against the fitted value and the first score. Only Gaussian residuals can be read one by one."""
    records = subject.results.points.get("records")
    if records is None or "residual" not in records:
        return
    rows = PlottedRows.of(subject, columns(records, ["residual", "fitted", "PC1"]), colored=False)
    is_binned = subject.results.model.family.name != "gaussian"
    if rows is None or (is_binned and len(rows.counts) < 3 * _BIN_ROWS):
        return
    # The means of two sets of bins could be subtracted, so a private figure has one.
    titles = {1: "Fitted value"} | ({} if subject.private else {2: subject.component_title("PC1", 200)})
    if is_binned:
        bins = min(len(rows.counts) // _BIN_ROWS, round(len(rows.counts) ** 0.5), _MOST_BINS)
        panels = [
            partial(draw_binned, means=_means(rows, x, bins), x_title=titles[x], keyed=x == 1) for x in titles
        ]
        notes = rows.notes(False) | {"density": False, "bins": bins}
    else:
        if are_empty((clouds := {x: rows.cloud(x, 0, tails=True) for x in titles}).values()):
            return
        bins, reach = (
            min(len(rows.counts) // _BIN_ROWS, 12),
            finite(*(own.reach(1) for own in clouds.values())),
        )
        panels = [
            partial(
                draw_residuals, drawn=clouds[x], x_title=titles[x], title="Standardised residual",
                y_reach=reach, keyed=x == 1,
                trend=_means(rows, x, bins)[:2] if bins >= 3 else np.empty((2, 0)),
            )
            for x in titles
        ]  # fmt: skip
        notes = rows.notes(hide_rows(clouds.values())) | {"bins": None}
    yield FigureJob("residuals", [*panels], notes, 88, [WIDTH / 2] * len(panels))


def _means(rows: PlottedRows, x: int, bins: int) -> Array:
    """In bins of as many rows along x: the means of x and of the residual, and the rows."""
    parts = np.array_split(stable_order(rows.values[x]), bins)
    means = [np.average(rows.values[:, at][[x, 0]], axis=1, weights=rows.counts[at]) for at in parts]
    return np.vstack([np.transpose(means), [rows.counts[at].sum() for at in parts]])


def draw_residuals(ax: Axes, palette: Palette, *, trend: Array, keyed: bool, **points: Any) -> Axes:
    """`trend` has the rows x and mean residual, and may be empty."""
    draw_cloud(ax, palette, size=2.6, zero="y", **points)
    (line,) = ax.plot(*trend, color=palette.contrast, linewidth=1.5)
    if trend.size and keyed:
        key(ax, [(line, "Mean by bin")])
    return ax


def draw_binned(ax: Axes, palette: Palette, *, means: Array, x_title: str, keyed: bool) -> Axes:
    """`means` has the rows x, mean Pearson residual and count."""
    x, mean, count = means
    frame(ax, "Mean Pearson residual", x_title).axhline(0, **RULE)
    band = ax.fill_between(
        x, -1.96 / np.sqrt(count), 1.96 / np.sqrt(count), color=MUTED, alpha=0.2, linewidth=0
    )
    (dots,) = ax.plot(x, mean, "o", color=palette.main, ms=3)
    if keyed:
        key(ax, [(dots, "A bin of rows"), (band, "Where 95% would lie by chance")])
    return ax


def influence(subject: Subject) -> Iterator[FigureJob]:
    from pcreport.inference.jackknife import REFITTED_SHARE

    table = subject.results.points.get("influence")
    if table is None or subject.private:
        return
    table = table.dropna(subset="share").head(_MOST_UNITS)
    if len(table):
        unit = "cluster of row" if subject.design.cluster else "row"
        labels = [
            f"{subject.label(term)} ({unit} {row})"
            for row, term in zip(table["row"], table["term"], strict=True)
        ]
        panel = partial(
            draw_influence, shares=columns(table, ["share"])[0], labels=labels, threshold=REFITTED_SHARE
        )
        notes = {"shown": len(table), "threshold": REFITTED_SHARE}
        yield FigureJob("influence", [panel], notes, 11 * len(labels), right=46)


def draw_influence(ax: Axes, palette: Palette, *, shares: Array, labels: list[str], threshold: float) -> Axes:
    frame(ax, x_title="Share of that coefficient’s variance", percent="x")
    name_rows(ax, labels, [f"{share:.1%}" for share in shares], room=190)
    ax.barh(range(len(shares)), shares, 0.6, color=palette.main)
    upright(ax, threshold)
    return ax
