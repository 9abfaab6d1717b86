import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import islib_core as il
from islib_core.data.table import Input
from islib_core.monitoring.candidates import every_nth, recommend, train_candidates
from islib_core.numerics.arrays import runs
from islib_core.progress import Cancelled, Progress

DRIVERS = (Input("a"), Input("b", 1))
HALF, ALL = np.arange(600) < 300, np.ones(600, dtype=bool)
EVERY_VARIANT = ("full", "reduced-rows", "reduced-inputs", "reduced", "every-nth")


@given(st.integers(1, 5000), st.floats(0, 1), st.integers(0, 300))
def test_the_baseline_has_exactly_as_many_rows_and_spans_the_period(rows, share, memory):
    count = max(round(share * rows), 1)
    kept = every_nth(rows, count, memory)
    assert kept.sum() == count
    assert kept[0] and (kept[-1] or count == 1)


def test_the_baseline_takes_lone_rows_only_for_a_model_without_memory():
    assert np.flatnonzero(every_nth(13, 5)).tolist() == [0, 3, 6, 9, 12]
    starts, stops = runs(every_nth(10_000, 1_000, memory=3))
    assert np.median(stops - starts) > 30 and len(starts) >= 10


def test_each_variant_is_the_model_that_train_gives_on_that_data(unit):
    table, test = unit(), unit(seed=1)
    trained = train_candidates(table, HALF, "y", DRIVERS, variants=EVERY_VARIANT).trained
    by_variant = {each.variant: each for each in trained}
    for variant, rows, inputs in [
        ("full", ALL, None),
        ("reduced-rows", HALF, None),
        ("reduced-inputs", ALL, DRIVERS),
        ("reduced", HALF, DRIVERS),
    ]:
        expected = il.train(table.take(rows), "y", inputs=inputs).score(test)
        pd.testing.assert_frame_equal(by_variant[variant].monitor.score(test), expected)
    baseline = by_variant["every-nth"]
    assert (baseline.rows, baseline.monitor.inputs) == (300, DRIVERS)
    assert baseline.monitor.training_rows > 270


@pytest.mark.parametrize(
    ("rows", "inputs", "expected"),
    [
        (ALL, None, ["full"]),
        (ALL, (Input("a"), Input("b"), Input("idle")), ["full"]),
        (ALL, DRIVERS, ["full", "reduced-inputs"]),
        (HALF, None, ["full", "reduced-rows", "every-nth"]),
    ],
)
def test_variants_that_are_the_same_are_trained_once(unit, rows, inputs, expected):
    trained = train_candidates(unit(), rows, "y", inputs, variants=EVERY_VARIANT).trained
    assert [each.variant for each in trained] == expected


def test_without_a_target_the_dynamic_model_and_pca_are_trained_on_everything(unit):
    candidates = train_candidates(unit(), HALF, models=["ridge"])
    assert [each.model for each in candidates.trained] == ["dynamic"] * 3 + ["pca"] * 3
    assert recommend(candidates.trained).name == "Dynamic, reduced rows"
    assert "'ridge' cannot be used" in candidates.notes[0]


def test_a_candidate_that_cannot_be_trained_is_reported_and_the_rest_go_on(unit):
    lone_rows = np.arange(600) % 2 == 0
    candidates = train_candidates(unit(), lone_rows, "y", DRIVERS)
    assert [each.variant for each in candidates.trained] == ["full", "every-nth"]
    assert "Ridge, reduced rows and inputs could not be trained" in candidates.notes[0]
    with pytest.raises(il.IslibError, match="No model could be trained"):
        train_candidates(unit(), lone_rows, "y", DRIVERS, variants=["reduced"])


def test_the_recommended_soft_sensor_has_the_least_held_out_error(unit):
    table = unit()
    curved = table.with_values({"y": table.column("a") ** 2 + 0.1 * table.column("idle")})
    trained = train_candidates(curved, ALL, "y", models=["ridge", "mlp"]).trained
    assert recommend(trained).model == "mlp"


def test_a_model_trained_without_shutdowns_still_knows_one(plant):
    stopped = (plant.regimes == "stopped").to_numpy()
    flows = [tag for tag in plant.table.tags if tag.startswith("FI")][:2]
    others = [tag for tag in plant.table.tags if tag.startswith("TI")]
    nameless = il.TagTable(plant.table.frame[flows + others].set_axis(list("abcdefg"), axis=1))
    (reduced,) = train_candidates(nameless, ~stopped, models=["pca"], variants=["reduced"]).trained
    assert (reduced.monitor.score(nameless)["status"] == "plant stopped").tolist() == list(stopped)
    alone = il.train(nameless.take(~stopped), model="pca")
    assert alone.score(nameless)["alarm"][stopped].all()


def test_training_can_be_cancelled(unit):
    progress = Progress(lambda done, _: done > 0.4 and progress.cancel())
    with pytest.raises(Cancelled):
        train_candidates(unit(), HALF, "y", progress=progress)
