"""Faults of a monthly feed, and what a reissue may change."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from support import INPUTS, needs_dask, simulate

from pcreport.jobs.review.intake.periods import gaps_in

pytestmark = pytest.mark.without("drawing")

BY_MONTH = ("--period-column", "month")


def month(number, seed=None):
    return simulate(200, seed=100 + (seed or number)).assign(month=f"2027-{number:02}")


def record(folder, period):
    return json.loads((folder / "out" / period / "record.json").read_text("utf-8"))


def is_resent(folder, period):
    return any(
        f["check"] == "repeated_file" and f["state"] != "closed" for f in record(folder, period)["findings"]
    )


@pytest.mark.parametrize(("kept", "share"), [(20, 0.9), (0, 1), (None, 1)])
def test_a_row_without_productions_score_counts_against_it(model, review, table, tmp_path, kept, share):
    (limits := tmp_path / "limits.yaml").write_text("predictions: live", "utf-8")
    new = month(1)
    if kept is not None:
        new["live"] = pd.Series(list(model.predict(new))).head(kept)
    assert review(new, *BY_MONTH, "--limits", limits) == 3
    assert table("2027-01", "checks").set_index("check").loc["mismatch", "value"] == pytest.approx(share)


def test_scores_that_stop_coming_are_noticed(model, review, tmp_path):
    review(month(1).assign(prediction=model.predict(month(1))), *BY_MONTH)
    review(month(2), *BY_MONTH, formats="html")
    assert record(tmp_path, "2027-02")["areas"]["quality"] == "inconclusive"


@needs_dask
def test_a_review_on_a_cluster_equals_the_local_one(fitted, review, tmp_path):
    distributed = pytest.importorskip("distributed")
    model = fitted(covariates=["group"], top={"review": {"segments": ["group"]}})
    book = month(1).assign(prediction=model.predict(month(1)))
    book.loc[:9, "group"] = "east"
    review(book, *BY_MONTH, model=model)
    local = (tmp_path / "out").rename(tmp_path / "local")
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=1, processes=False, **where) as cluster:
        review(book, *BY_MONTH, "--scheduler", cluster.scheduler_address, model=model)
        assert cluster.scheduler.n_tasks > 0
    for name in ("status.json", "history.csv", "2027-01/record.json"):
        assert (tmp_path / "out" / name).read_bytes() == (local / name).read_bytes()


def test_a_resend_less_one_row_is_caught(review, tmp_path):
    review(pd.concat([month(1), month(2), month(3), month(4, seed=3)[1:]]), *BY_MONTH)
    assert [is_resent(tmp_path, period) for period in ("2027-03", "2027-04")] == [False, True]


def test_policies_that_recur_are_no_resend(review, tmp_path):
    review(pd.concat([month(n, seed=1)[n:] for n in range(1, 5)]).drop(columns="poisson"), *BY_MONTH)
    assert not any(is_resent(tmp_path, f"2027-0{n}") for n in range(1, 5))


def test_outcomes_do_not_clear_a_resend_but_other_inputs_do(review, tmp_path):
    resent = month(2, seed=1)
    review(pd.concat([month(1), resent.drop(columns="poisson")]), *BY_MONTH)
    assert review(resent.assign(poisson=month(2)["poisson"]), *BY_MONTH) == 3
    assert is_resent(tmp_path, "2027-02")
    review(month(2), *BY_MONTH, "--replace")
    assert not is_resent(tmp_path, "2027-02")


@pytest.mark.parametrize(
    ("labels", "missing"),
    [
        ("2026-03 2026-04 2026-10", [5]),
        ("2026-03 2026-06 2026-09", []),
        ("2026-01-31 2026-02-28 2026-04-30", [1]),
        ("2026-01-30 2026-02-27 2026-04-30", [1]),
        ("2026-Q3 2027-Q1", [1]),
        ("2024 2025 2027", [1]),
        ("M1 M3", []),
        ("2026-03", []),
    ],
)
def test_gaps_on_a_calendar(labels, missing):
    assert [gap.missing for gap in gaps_in(labels.split())] == missing


def test_a_comment_on_an_old_period_leaves_later_ones_alone(review, tmp_path, capsys):
    book = pd.concat([month(1), month(2), month(3)]).eval("age = age + 15")
    book, options = book.assign(month=book["month"] + "-28"), (*BY_MONTH, "--by", "month", "--notes")
    (notes := tmp_path / "notes.yaml").write_text("findings: [{owner: Risk}]", "utf-8")
    review(book, *options, notes)
    notes.write_text("findings: [{owner: IT, action: Mend it}]\ncomments: {2027-01: Late}", "utf-8")
    review(book, *options, notes)
    advice = capsys.readouterr().err.partition("run this command with ")[2].splitlines()[0]
    review(book, *options, notes, *shlex.split(advice))
    assert (record(tmp_path, "2027-01")["comment"], record(tmp_path, "2027-02")["revision"]) == ("Late", 1)
    notes.write_text("findings: [{segment: group = nort, owner: IT}]", "utf-8")
    assert review(book, *options, notes) == 2
    assert "there is no segment 'group = nort'" in capsys.readouterr().err


def test_a_file_is_written_again_under_its_revision_only_if_it_is_the_same(review, tmp_path):
    path, book = tmp_path / "out/2027-04/tables/history.csv", pd.concat([month(n) for n in (2, 4, 5)])
    review(book, *BY_MONTH)
    path.unlink()
    review(month(4), *BY_MONTH, formats="tables,html")
    assert record(tmp_path, "2027-04")["revision"] == 1
    assert "lacks one period between 2027-02 and 2027-04" in (path.parents[1] / "report.html").read_text(
        "utf-8"
    )
    review(month(2, seed=9), *BY_MONTH, "--replace")
    before = record(tmp_path, "2027-04")["revision"]
    path.unlink()
    review(month(4), *BY_MONTH)
    assert (before, record(tmp_path, "2027-04")["revision"]) == (1, 2)


def nearly(frame, number):
    return frame.assign(month=f"2027-{number:02}", a=frame["a"] + 0.01 * (frame.index % 25 == number))


def repeat_check(table, period):
    return tuple(table(period, "checks").set_index("check").loc["repeated_file", ["status", "reason"]])


@pytest.mark.parametrize("dropped", [[], ["poisson"]])
@pytest.mark.parametrize("number", [2, 3])
def test_an_early_near_resend_is_not_green(review, table, tmp_path, number, dropped):
    book = pd.concat([*map(month, range(1, number)), nearly(month(number - 1), number)])
    review(book.drop(columns=dropped), *BY_MONTH, formats="html")
    assert repeat_check(table, f"2027-0{number}") == ("inconclusive", "like_earlier")
    page = " ".join((tmp_path / f"out/2027-0{number}/report.html").read_text("utf-8").split())
    assert f"reviewed as 2027-0{number - 1}" in page
    assert "repeats that of" not in page
    assert "Check the delivery" in page


@pytest.mark.parametrize("rate", [0.05, 0.5, 0.95])
def test_a_panel_with_new_outcomes_is_no_resend(fitted, review, table, rate):
    def panel(number):
        outcomes = np.random.default_rng(number).binomial(1, rate, 600)
        return nearly(simulate(600), number).assign(binomial=outcomes)

    review(pd.concat(map(panel, (1, 2, 3))), *BY_MONTH, model=fitted("binomial", panel(0)))
    assert {repeat_check(table, f"2027-0{n}")[0] for n in (1, 2, 3)} == {"green"}


def test_a_panel_whose_outcomes_persist_is_in_doubt_only_at_first(review, table):
    review(pd.concat(nearly(month(1), n) for n in range(1, 5)), *BY_MONTH)
    assert [repeat_check(table, f"2027-0{n}")[0] for n in (3, 4)] == ["inconclusive", "green"]


def test_few_distinct_rows_are_no_resend(fitted, review, table):
    def coarse(number):
        frame = simulate(2000, seed=number).assign(month=f"2027-{number:02}")
        return frame.assign(**{name: 1 * (frame[name] > frame[name].median()) for name in INPUTS})

    review(pd.concat(map(coarse, (1, 2, 3))), *BY_MONTH, model=fitted("binomial", coarse(0)))
    assert {repeat_check(table, f"2027-0{n}")[0] for n in (1, 2, 3)} == {"green"}


@pytest.mark.parametrize("roles", [{}, {"frequency": "copies"}, {"sampling_weights": "weight"}])
def test_developments_rows_are_not_green(fitted, review, table, roles):
    model, rows = fitted(**roles), nearly(simulate(3000), 1)[::-1]
    assert review(rows, *BY_MONTH, "--fail-on", "inconclusive", model=model, formats="html") == 3
    assert repeat_check(table, "2027-01") == ("inconclusive", "like_development")


def test_predictions_that_are_text_are_not_green(model, review, table, tmp_path):
    book = month(1).assign(prediction=[*model.predict(month(1))[:20], *["error"] * 180])
    review(book, *BY_MONTH, formats="html")
    assert table("2027-01", "checks").set_index("check").loc["mismatch", "reason"] == "text_predictions"
    assert record(tmp_path, "2027-01")["areas"]["quality"] == "inconclusive"
    review(month(2).assign(prediction="good"), *BY_MONTH, "--rename", "prediction=other")
    assert record(tmp_path, "2027-02")["areas"]["quality"] == "green"


def test_a_panel_refreshed_each_quarter_is_not_red(review, tmp_path):
    book = pd.concat(month(n, seed=(n + 2) // 3)[n % 3 :] for n in range(1, 9))
    review(book.drop(columns="poisson"), *BY_MONTH)
    assert not is_resent(tmp_path, "2027-08")
