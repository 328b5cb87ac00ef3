"""Inputs that trip up libraries and similar tools, each with the result that R or algebra gives.

That a table of 30 components loses no column in print is tested in writers/test_pdf.py.
"""

import html
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import (
    EXAMPLES,
    INPUTS,
    assert_same_tables,
    codes,
    finding,
    per_unit,
    settings,
    simulate,
)

import pcreport
from pcreport.analysis import stages

T = pd.DataFrame(
    {
        "x": range(1, 9),
        "y": [0, 0, 1, 0, 1, 0, 1, 1],
        "s": ["no", "no", "yes", "no", "yes", "no", "yes", "yes"],
        "c": [0, 1, 1, 3, 2, 6, 5, 12],
        "e": [0.5, 1, 0.5, 2, 1, 2, 1, 2],
        "g": list("aaaaaabb"),
        "y2": [0, 1, 0, 1, 1, 0, 1, 1],
        "z": [2.1, 2.0, 2.9, 3.1, 3.0, 4.8, 5.5, 8.1],
    }
)
NOTES = pd.read_csv(EXAMPLES / "banknote.csv")
MEASURES = list(NOTES.columns.drop("Status"))


def on_t(family, response, at=(), **model):
    top = {"scenarios": [{"name": str(x), "change": {"x": {"to": x}}} for x in at]} if at else {}
    return settings(family, 1, columns="x", response=response, top=top, **model)


def after(results):
    return results.scenarios.query("quantity == 'after'").set_index("scenario")


def banknotes(frame=NOTES, columns=MEASURES, **pca):
    return pcreport.analyze({"pca": {"columns": columns, "components": 2, **pca}}, frame)


def page_text(folder):
    page = re.sub(r"(?s)<style.*?</style>", "", (folder / "report.html").read_text("utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_a_binary_response_as_numbers_or_as_words(tmp_path):
    assert pcreport.fit(on_t("binomial", "y"), T).equation["x"] == pytest.approx(0.5940844)
    results = pcreport.build(on_t("binomial", "s", event="yes"), T, tmp_path, "html")
    assert results.model.equation["x"] == pytest.approx(0.5940844)
    assert "“yes”" in page_text(tmp_path)


def test_the_null_deviance_allows_for_exposure():
    results = pcreport.analyze(on_t("poisson", "c", exposure="e"), T)
    assert results.model.equation == pytest.approx({"Intercept": -0.8883877, "x": 0.3380209})
    assert results.fit.set_index("measure")["value"]["null_deviance"] == pytest.approx(12.95489)


def test_a_level_with_only_events_stops_the_build():
    with pytest.raises(pcreport.InputError, match="level b has only events") as raised:
        pcreport.fit(on_t("binomial", "y2", covariates=["g"]), T)
    assert raised.value.exit_status == 2


def test_a_probabilitys_interval_stays_in_range():
    row = after(pcreport.analyze(on_t("binomial", "y", at=[1]), T)).loc["1"]
    limits = row[["estimate", "conf_low_fixed", "conf_high_fixed"]].tolist()
    assert limits == pytest.approx([0.11113, 0.00417, 0.78869], abs=5e-6)
    assert 0 <= row["conf_low"] < row["conf_high"] <= 1


def test_an_inverse_link_keeps_its_limits_in_order_and_gives_no_negative_mean():
    results = pcreport.analyze(on_t("gamma", "z", at=[4, 12], link="inverse"), T)
    inside, outside = after(results).loc["4"], after(results).loc["12"]
    assert inside["conf_low"] < inside["estimate"] < inside["conf_high"]
    assert inside["estimate"] == pytest.approx(2.9870549)
    assert outside.drop("quantity").isna().all()
    assert finding(results, "out_of_range")["subject"] == "12"


def test_scaled_eigenvalues_sum_to_the_number_of_inputs():
    values = banknotes().variance["eigenvalue"]
    assert [*values[:2], values.sum()] == pytest.approx([2.9455582, 1.2780838, 6])


def test_order_changes_no_sign():
    assert_same_tables(banknotes(NOTES.iloc[::-1, ::-1], MEASURES[::-1]), banknotes())


def test_a_large_constant_costs_no_digits():
    values = banknotes(NOTES[MEASURES] + 1e8, scale=False).variance["eigenvalue"]
    assert values[:2].tolist() == pytest.approx([3.000305, 0.935621], abs=5e-7)


def test_separation_is_told_from_a_near_miss():
    config = {"columns": MEASURES, "response": "Status", "event": "counterfeit"}
    with pytest.raises(pcreport.InputError, match="separate completely"):
        pcreport.fit(settings("binomial", 1, scale=False, **config), NOTES)
    fit = pcreport.analyze(settings("binomial", 1, **config), NOTES).fit
    assert fit.set_index("measure")["value"]["deviance"] == pytest.approx(49.94532)


def test_a_constant_column_is_left_out():
    results = banknotes(NOTES.assign(Flat=14.62), [*MEASURES, "Flat"])
    assert finding(results, "constant_column")["subject"] == "Flat"
    pd.testing.assert_frame_equal(results.loadings, banknotes().loadings)


def test_one_inputs_units_decide_a_component():
    assert "scale_dominance" not in codes(banknotes(scale=False))
    results = banknotes(NOTES.assign(Length=NOTES["Length"] * 100), scale=False)
    assert finding(results, "scale_dominance")["subject"] == "Length"


def test_a_supplementary_variable_lies_inside_the_circle():
    frame = NOTES.assign(counterfeit=(NOTES["Status"] == "counterfeit") * 1)
    results = banknotes(frame, scale=False, supplementary=["counterfeit"])
    assert results.supplementary["correlation"].abs().tolist() == pytest.approx([0.9298, 0.2324], abs=5e-5)
    assert (results.representation["retained"] <= 1).all()


def test_levels_that_look_missing_or_numeric_stay_as_typed(tmp_path):
    frame = simulate(60).assign(group=["NA", "None", "007"] * 20)
    frame.assign(a=frame["a"].mask(frame.index == 5)).to_csv(tmp_path / "data.csv", index=False, na_rep="NA")
    config = settings(covariates=["group"], top={"data": {"not_missing": ["NA"]}})
    results = pcreport.analyze(config, tmp_path / "data.csv")
    assert results.levels.set_index("level")["rows"].to_dict() == {"007": 19, "NA": 20, "None": 20}


def test_a_level_that_occurs_once(tmp_path):
    frame = simulate(60)
    frame.loc[0, "group"] = "zone"
    results = pcreport.build(settings(covariates=["group"]), frame, tmp_path, "html")
    lacking = per_unit(results.coefficients).query("std_error.isna()")
    assert lacking.index.tolist() == ["group[zone]"]
    assert lacking["std_error_fixed"].item() > 0
    assert "rests on a single row" in page_text(tmp_path)


def test_predicted_amounts_add_up_when_short_policies_claim_more():
    """As in real motor data, where a claim often ends the policy."""
    random, frame = np.random.default_rng(0), simulate(8_000)
    frame["time"] = np.where(random.random(len(frame)) < 0.75, 1, random.uniform(0.05, 1, len(frame)))
    claims = random.poisson(0.4 * frame["time"] ** 0.2 * np.exp(0.2 * (frame["a"] - 10)))
    frame["tweedie"] = random.gamma(claims, 1_000)

    def total(**model):
        fitted = pcreport.fit(
            settings("tweedie", power=1.6, **model), frame.assign(log=np.log(frame["time"]))
        )
        return fitted.predict(frame.assign(log=np.log(frame["time"]))).sum() / frame["tweedie"].sum()

    assert total(exposure="time") == pytest.approx(1, abs=0.01)
    assert total(offset="log") > 1.05


def test_a_zero_in_a_sas_transport_file_is_zero(tmp_path):
    pyreadstat.write_xport(T[["x", "c", "e"]].assign(e=T["e"].mask(T["x"] == 3, 0)), tmp_path / "t.xpt")
    results = pcreport.analyze(on_t("poisson", "c", exposure="e"), tmp_path / "t.xpt")
    assert results.rows.set_index("step")["rows"]["zero"] == 1


def test_labels_are_shown_as_typed(tmp_path):
    labels = ["年齢", "λ₁", "Größe", "cost $ per $100", "<b>", "=1+1", "{{ x }}", "box \U00013000"]
    names = [*INPUTS, "age", "time", "weight"]
    variables = {name: {"label": label} for name, label in zip(names, labels, strict=True)}
    results = pcreport.build(
        settings(columns=names, top={"variables": variables}), simulate(), tmp_path, "html"
    )
    text, figures = (
        page_text(tmp_path),
        " ".join(f.read_text("utf-8") for f in (tmp_path / "figures").glob("*.svg")),
    )
    assert [label for label in labels[:-1] if label not in text or label not in html.unescape(figures)] == []
    assert "U+13000" in finding(results, "missing_glyph")["message"]


def test_a_file_that_is_exported_again_during_the_fit_gets_no_checksum(tmp_path, monkeypatch):
    path, fit_model = tmp_path / "rows.csv", stages.fit_model
    simulate(60).to_csv(path)
    monkeypatch.setattr(stages, "fit_model", lambda *own: simulate(61).to_csv(path) or fit_model(*own))
    with pytest.raises(pcreport.InputError, match=r"rows\.csv changed while it was being read"):
        pcreport.analyze(settings(), path)
