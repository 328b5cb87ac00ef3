"""The Python API: each function is a few named stages."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcreport import console
from pcreport.analysis.results import Results
from pcreport.analysis.stages import analyze_dataset, with_replication, with_wording, without_wording
from pcreport.blocks.backend import single_threaded_blas
from pcreport.config.config import Config
from pcreport.config.formats import DEFAULT_FORMATS, parse_formats
from pcreport.config.loader import ConfigLike, load_config
from pcreport.design.dataset import Data, configured_data, load_dataset
from pcreport.design.future import path_files
from pcreport.errors import CheckFailedError
from pcreport.fitting.fit import fit_model
from pcreport.fitting.given import given_model
from pcreport.model.file import read_model
from pcreport.model.model import Model
from pcreport.model.scoring import score_frame
from pcreport.processes import has_second_core
from pcreport.sources import as_pandas
from pcreport.writers.drawings import StartDrawing, start_drawing

PathLike = str | os.PathLike[str]
Compute = Callable[[Config, Data | None], Results]
_SEVERITIES = ("blocker", "warning", "note")


def fit(config: ConfigLike, data: Data | None = None) -> Model:
    """The point estimates alone. `config` is a path or a dict; `data` replaces the config's data file."""
    config = load_config(config)
    with single_threaded_blas():
        dataset = load_dataset(config, data)
        return (
            fit_model(config, dataset).model
            if dataset and config.settings.pca
            else given_model(config, dataset)
        )


def analyze(config: ConfigLike, data: Data | None = None) -> Results:
    """The model with its intervals, scenarios, validation and findings, as DataFrames."""
    return _completed(_numbers(compute, load_config(config), data))


def compute(config: Config, data: Data | None) -> Results:
    with single_threaded_blas():
        console.progress("Reading the data")
        return analyze_dataset(config, load_dataset(without_wording(config), data))


def _numbers(compute: Compute, config: Config, data: Data | None) -> Results:
    """All that the figures need."""
    from pcreport.document.authoring import check_statements

    check_statements(config)
    data = as_pandas(data)
    with single_threaded_blas():
        results = with_wording(compute(config, data), config)
    # Later changes to the caller's frame must not reach the results.
    data = data.copy(deep=int(pd.__version__.split(".")[0]) < 3) if isinstance(data, pd.DataFrame) else data
    return replace(results, data=data)


def _completed(results: Results) -> Results:
    from pcreport.document.authoring import author_content
    from pcreport.document.findings import findings_table, glyph_findings

    with single_threaded_blas():
        results = with_replication(results)
    flags = [*results.flags, *author_content(results).findings, *glyph_findings(results)]
    results = replace(results, flags=tuple(sorted(flags, key=lambda flag: _SEVERITIES.index(flag.severity))))
    tables = results.tables | {"findings": findings_table(results.flags, results)}
    return replace(results, tables=tables, model=_with_letterhead(results))


def _with_letterhead(results: Results) -> Model:
    """A review or a plan has only model.json, so the house style and the open warnings travel in it."""
    from pcreport.document.style import house_style

    model, report, style = results.model, results.config.settings.report, house_style(results.config)
    assert model.profile is not None
    raised = dict.fromkeys(flag.code for flag in results.flags if flag.severity != "note")
    letterhead = replace(
        model.profile.letterhead,
        logo=style.logo,
        overrides=dict(style.overrides),
        is_draft=report.status == "draft",
        unanswered=tuple(code for code in raised if code not in report.responses),
    )
    return replace(model, profile=replace(model.profile, letterhead=letterhead))


def build(
    config: ConfigLike,
    data: Data | None = None,
    out: PathLike | None = None,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    allow_outside_files: bool = False,
) -> Results:
    """Writes the documents to `out`, by default output/<config name>/."""
    config = load_config(config, allow_outside_files)
    return build_with(compute, start_drawing, config, data, out, parse_formats(formats))


def build_with(
    compute: Compute,
    start: StartDrawing,
    config: Config,
    data: Data | None,
    out: PathLike | None,
    formats: Collection[str],
) -> Results:
    """A build whose two slow stages are given, so that a caller can remember their results."""
    from pcreport.outputs import report_files, run_record, start_figures, with_pdf_started
    from pcreport.writers.docx import require_word
    from pcreport.writers.folder import claim_folder, publish, with_manifest

    if "docx" in formats:
        require_word()
    folder, inputs = output_folder(config, out), inputs_of(config, data)
    claim_folder(folder, "build", inputs)
    results = _numbers(compute, config, data)
    figures = start_figures(results, formats, start)
    if figures and "pdf" in formats and has_second_core() and results.pending and not results.pending.has_run:
        figures = with_pdf_started(figures, _completed(with_replication(results, as_hoped=True)))
    results = _completed(results)
    announce_findings(results)
    record = run_record(results)
    publish(folder, with_manifest(report_files(results, formats, record, figures, start), record), inputs)
    console.say(f"Wrote {folder}")
    return results


def output_folder(config: Config, out: PathLike | None) -> Path:
    return Path("output", config.name) if out is None else Path(out)


def inputs_of(config: Config, data: Data | None = None) -> list[object]:
    """What a run of the config reads, and no output may replace."""
    logo = config.settings.report.style.logo
    own = configured_data(config)
    files = [logo and config.folder / logo, *path_files(config).values()]
    return [config.origin.path, getattr(own, "file", own), data, *files]


def announce_findings(results: Results) -> None:
    from pcreport.document.findings import findings_in_words
    from pcreport.document.views.reader import Reader

    announce(findings_in_words(results.flags, Reader(results, False)), results.config)


def announce(findings: list[dict[str, Any]], config: Config) -> None:
    """Raises if one of them blocks a final document."""
    for finding in findings:
        console.say("{severity} [{code}] {message} {advice}".format_map(finding).rstrip())
    blockers = [finding["code"] for finding in findings if finding["severity"] == "blocker"]
    if blockers and config.settings.report.status == "final":
        raise CheckFailedError(
            f"No final document was issued, because of {len(blockers)} blocker(s): "
            f"{', '.join(dict.fromkeys(blockers))}. Resolve them, or set report.status to draft."
        )


def load(path: PathLike) -> Model:
    """Reads a model.json."""
    return read_model(Path(path))


def score(model: Model | PathLike, data: pd.DataFrame) -> pd.DataFrame:
    """The rows as they are, with predictions, intervals, scores and a reason where there are none."""
    return score_frame(model if isinstance(model, Model) else load(model), as_pandas(data))
