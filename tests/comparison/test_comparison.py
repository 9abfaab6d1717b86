import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.data.table import Input
from islib_core.monitoring.candidates import train_candidates
from islib_core.monitoring.comparison import compare
from islib_core.reporting.figures import models as figures

DRIVERS = (Input("a"), Input("b", 1))
ROW = np.arange(600)
HALF, ALL, FAULT = ROW < 300, ROW >= 0, (ROW >= 400) & (ROW < 450)


def shifted(table, tag, rows, by):
    return table.with_values({tag: table.column(tag) + np.where(rows, by, 0)})


def test_the_verdict_says_when_reduction_helped(unit):
    comparison = compare(train_candidates(unit(), HALF, "y", DRIVERS), unit(seed=1))
    assert comparison.summary.startswith("Reduction helped")
    assert "50% of the rows and 2 of 3 tags" in comparison.summary
    assert any("may come from the chosen lags" in note for note in comparison.notes)


def test_the_verdict_says_when_it_hurt_and_the_recommendation_ignores_the_test(unit):
    comparison = compare(train_candidates(unit(), ALL, "y", [Input("idle")]), unit(seed=1))
    assert comparison.summary.startswith("Reduction hurt:")
    assert comparison.recommended == "Ridge, reduced inputs"
    assert "no better than their mean" in comparison.cautions[0]


def test_a_difference_by_chance_is_called_noise(unit):
    comparison = compare(train_candidates(unit(), ROW < 500, "y"), unit(seed=1))
    assert comparison.summary.startswith("Reduction made no clear difference")
    assert "within noise" in comparison.summary


def test_a_lost_regime_is_told_although_it_is_a_single_episode(unit):
    def with_regime(table, rows):
        return shifted(shifted(table, "idle", rows, 12), "y", rows, 30)

    candidates = train_candidates(with_regime(unit(), ROW >= 400), HALF, "y")
    test = with_regime(unit(seed=1), ROW >= 450)
    assert "hurt" in compare(candidates, test, ~ALL).summary.partition(":")[0]


def test_a_planted_fault_is_measured_and_kept_out_of_the_error(unit):
    test = shifted(unit(seed=1), "y", FAULT & (ROW >= 410), 20)
    candidates = train_candidates(unit(), HALF, "y", DRIVERS, model={"false_alarm_rate": 1e-4})
    comparison = compare(candidates, test, FAULT)
    row = comparison.table.loc[comparison.recommended]
    measures = ["detection_rate", "missed_rows", "events_caught", "delay_seconds"]
    assert row[measures].tolist() == [0.8, 10, 1, 600]
    assert row["rmse"] == pytest.approx(0.1, rel=0.15)


def test_alarms_are_not_called_false_when_no_faults_are_known(unit):
    candidates, test = train_candidates(unit(), HALF), shifted(unit(seed=1), "y", ROW > 400, 20)
    unknown, none = compare(candidates, test), compare(candidates, test, ~ALL)
    assert "false" not in unknown.summary and "false_alarm_rate" not in unknown.table
    assert "either they hold a fault" in unknown.cautions[0]
    assert none.table["false_alarm_rate"].tolist() == unknown.table["alarm_rate"].tolist()


def test_a_shutdown_and_a_dead_feed_are_neither_false_alarms_nor_error(plant):
    table = plant.table.without([plant.fault_label])
    stopped = (plant.regimes == "stopped").to_numpy()
    candidates = train_candidates(
        table.take(slice(4500)), ~stopped[:4500], plant.target, plant.drivers
    )
    test = table.frame.iloc[4500:6500].copy()
    test.iloc[100:150] = np.nan
    comparison = compare(candidates, test, np.zeros(2000, dtype=bool))
    assert not comparison.judged.normal[stopped[4500:6500] | test.isna().all(axis=1)].any()
    row = comparison.table.loc[comparison.recommended]
    assert row["false_alarm_rate"] < 0.03 and row["r2"] > 0.9
    assert len({len(each) for each in comparison.residuals.values()}) == 1


def test_a_model_that_is_blind_in_most_of_the_test_is_set_aside(unit):
    blind = shifted(unit(seed=1), "idle", ROW > 100, np.nan)
    comparison = compare(train_candidates(unit(), ALL, "y", [Input("idle")]), blind)
    assert "can score only 101 of the 600" in comparison.notes[0]
    assert comparison.recommended == "Ridge, full data" and comparison.judged.normal.all()


def test_a_model_that_cannot_score_the_test_does_not_sink_the_others(unit):
    candidates = train_candidates(unit(), HALF, "y", DRIVERS)
    comparison = compare(candidates, unit(seed=1).without(["idle"]))
    assert "Ridge, full data could not be tested" in comparison.notes[0]
    assert comparison.summary.startswith("Ridge, reduced rows and inputs, has an RMSE of 0.1")
    assert figures.comparison_table(comparison).loc["Ridge, full data", "RMSE"] == "–"
    with pytest.raises(il.IslibError, match="needs 'a'"):
        compare(candidates, unit().without(["a"]))


def test_without_usable_test_rows_the_models_are_still_there(unit):
    candidates = train_candidates(unit(), HALF, "y")
    for test in (unit().take(slice(0)), unit().frame * np.nan):
        comparison = compare(candidates, test)
        assert "trained but not compared" in comparison.summary
        assert comparison.monitors[comparison.recommended].target == "y"


def test_a_test_that_is_all_fault_has_detection_alone(unit):
    test = shifted(unit(seed=1), "y", ALL, 20)
    comparison = compare(train_candidates(unit(), HALF, "y"), test, ALL)
    assert comparison.table["detection_rate"].eq(1).all() and "rmse" not in comparison.table


def test_faults_follow_the_rows_of_an_unsorted_frame(unit):
    candidates = train_candidates(unit(), HALF, "y")
    test = shifted(unit(seed=1), "y", FAULT, 20).frame
    backwards = compare(candidates, test.iloc[::-1], FAULT[::-1])
    pd.testing.assert_frame_equal(backwards.table, compare(candidates, test, FAULT).table)


def test_figures_stay_light_and_keep_tag_names_as_text(unit):
    def renamed(table):
        return il.TagTable(table.frame.rename(columns={"y": "<b>y</b>"}))

    candidates = train_candidates(renamed(unit()), HALF, "<b>y</b>")
    comparison = compare(candidates, renamed(unit(100_000, 1)), np.arange(100_000) > 90_000)
    for draw in (
        figures.statistic_trends,
        figures.prediction_trend,
        figures.predicted_against_measured,
        figures.residual_distributions,
    ):
        figure = draw(comparison, list(comparison.scores))
        assert len(figure.to_json()) < 1e6 and "<b>" not in str(figure.layout)
