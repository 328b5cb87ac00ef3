"""Plans the figures of the components."""

from collections.abc import Iterator

import numpy as np

from pcreport.figures.job import FigureJob
from pcreport.figures.plans.subject import Subject, columns, largest
from pcreport.figures.sheet import Floats

MUTED_BELOW = 0.5
"""An input is muted when the plotted components hold less of its variance."""
_MOST_CIRCLES = 3
_MOST_LABELS = 20
_MOST_LATER_LABELS = 12
"""In the circles after the first."""
_MOST_SUPPLEMENTARY = 8
_MOST_ARROWS = 40
_MOST_ROWS = 12
"""A heat map of more inputs lies on its side, and one of more than `_MOST_COLUMNS` becomes a profile."""
_MOST_COLUMNS = 40
_DIRECTIONS = 24


def scree(subject: Subject) -> Iterator[FigureJob]:
    variance, retained = subject.table("variance"), len(subject.components)
    if variance is None:
        return
    eigenvalues, cumulative = columns(variance.head(max(15, retained + 5)), ["eigenvalue", "cumulative"])
    if len(eigenvalues) >= max(retained, 2) and np.isfinite(eigenvalues).any():
        data = {"eigenvalues": eigenvalues, "cumulative": cumulative, "retained": retained}
        notes = {"retained": retained, "shown": len(eigenvalues), "components": len(variance)}
        yield FigureJob("scree", "scree", data, notes)


def circles(subject: Subject) -> Iterator[FigureJob]:
    known = list(subject.correlations.columns)
    for first in range(0, min(len(known), 2 * _MOST_CIRCLES), 2):
        pair = known[first : first + 2]
        # A component left without a partner is shown against the first.
        yield _circle(subject, [known[0], *pair] if first and len(pair) == 1 else pair)


def _circle(subject: Subject, components: list[str]) -> FigureJob:
    inputs = subject.correlations[components].dropna()
    values = inputs.to_numpy(dtype=float)
    quality = (values**2).sum(axis=1)
    many = len(values) > _MOST_ARROWS
    by_direction = many and len(components) == 2
    most = _MOST_LABELS if set(components) <= set(subject.components[:2]) else _MOST_LATER_LABELS
    labelled = _best_by_direction(values)[:most] if by_direction else largest(quality, most)
    labels = [subject.label(name) if at in labelled else "" for at, name in enumerate(inputs.index)]
    terms, extra = _supplementary(subject, components)
    notes = {
        "components": components,
        "inputs": len(values),
        "labelled": len(labelled),
        "supplementary": len(terms),
    }
    name = "_".join(["circle", *(component.removeprefix("PC") for component in components)])
    if len(components) == 1:
        order = sorted(labelled, key=lambda at: -values[at, 0])
        data = {
            "correlations": np.concatenate([values[order, 0], extra[:, 0]]),
            "labels": [labels[at] for at in order] + terms,
            "roles": ["input"] * len(order) + ["supplementary"] * len(terms),
            "title": f"Correlation with {subject.component_title(components[0])}",
        }
        return FigureJob(name, "bars", data, notes)
    roles = ["muted" if share < MUTED_BELOW else "input" for share in quality]
    data = {
        "correlations": np.vstack([values, extra]),
        "labels": labels + terms,
        "roles": roles + ["supplementary"] * len(terms),
        "arrows": not many,
        "titles": [subject.component_title(component) for component in components],
    }
    notes |= {"muted": roles.count("muted"), "muted_below": MUTED_BELOW, "arrows": not many}
    return FigureJob(name, "circle", data, notes)


def _best_by_direction(values: Floats) -> list[int]:
    """Among many inputs the best represented are near copies, so take the best in each direction."""
    directions = np.floor(np.arctan2(values[:, 1], values[:, 0]) / (2 * np.pi) * _DIRECTIONS)
    best: dict[float, int] = {}
    for at in largest((values**2).sum(axis=1), len(values)):
        best.setdefault(directions[at], at)
    return list(best.values())


def _supplementary(subject: Subject, components: list[str]) -> tuple[list[str], Floats]:
    table = subject.table("supplementary")
    if table is None:
        return [], np.empty((0, len(components)))
    wide = table.pivot(index="term", columns="component", values="correlation")
    values = columns(wide, components).T
    chosen = largest((values**2).sum(axis=1), _MOST_SUPPLEMENTARY)
    return [subject.label(wide.index[at]) for at in chosen], values[chosen]


def heatmap(subject: Subject) -> Iterator[FigureJob]:
    profile = len(subject.correlations) > _MOST_COLUMNS
    sideways = not profile and len(subject.correlations) > _MOST_ROWS
    table = subject.correlations.iloc[:, : 6 if profile else 10]
    if table.empty or (len(subject.components) == 1 and len(table) <= _MOST_LABELS):
        return
    titles = [
        subject.component_title(component) if profile else [component, subject.component_name(component)]
        for component in table.columns
    ]
    labels = [subject.label(name) for name in table.index]
    data = {"correlations": table.to_numpy(dtype=float), "labels": labels, "titles": titles}
    notes = {
        "inputs": len(table),
        "components": len(titles),
        "retained": len(subject.components),
        "profile": profile,
        "signed": sideways,
    }
    yield FigureJob("heatmap", "profile" if profile else "strips" if sideways else "heatmap", data, notes)
