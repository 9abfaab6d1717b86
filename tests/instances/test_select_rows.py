import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.linear_model import Ridge

import islib_core as il
from benchmarks import instances_references as references
from benchmarks.instances_plants import TARGET, simulate
from islib_core.data.intake import as_table
from islib_core.errors import DataError
from islib_core.instances.coverage import coverage, distributions
from islib_core.instances.selection import select_rows
from islib_core.instances.settings import WindowChoice


def noise(rows, tags, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, tags))).add_prefix("x")


@pytest.mark.parametrize("target", ["NOX", "CO"])
def test_gas_turbine_needs_a_quarter_at_most(public_data, target):
    frame = references.gas_turbine(public_data, target)
    kept = il.reduce(frame.iloc[: len(frame) * 4 // 5], target).kept
    assert kept.mean() <= 0.25
    for model in references.later_models().values():
        assert references.later_ratio(model, frame, target, kept) <= 1.05


@pytest.mark.parametrize("target", [None, TARGET])
@pytest.mark.parametrize(("rows", "tags", "seed"), [(2_000, 6, 0), (5_000, 14, 1)])
def test_shutdowns_go_a_late_regime_stays_and_the_size_is_steady(rows, tags, seed, target):
    frame, mode = simulate(rows, tags, seed)
    kept = il.reduce(frame, target).kept
    assert not kept[mode == "stopped"].any()
    assert kept[mode == "late"].mean() > 0.95
    assert kept.mean() < 0.6
    assert il.reduce(frame.iloc[:-10], target).kept.sum() == pytest.approx(kept.sum(), rel=0.05)


def test_the_size_on_tep_is_steady_where_the_published_cut_is_not(public_data):
    frame = references.tep_training(public_data)
    found = [select_rows(frame.iloc[:rows]) for rows in (500, 497, 494, 490)]
    sizes = [each.recommended.kept.sum() for each in found]
    cuts = [each.window.size for each in found]
    assert max(sizes) < 1.05 * min(sizes)
    assert max(cuts) > 1.2 * min(cuts)


def test_keeps_more_where_every_row_counts():
    easy, hard = noise(6_000, 6), noise(6_000, 6)
    scatter = np.random.default_rng(1).normal(0, 0.05, 6_000)
    easy["y"] = easy["x0"] - easy["x1"] + scatter
    hard["y"] = np.sin(3 * hard["x0"]) * np.cos(3 * hard["x1"]) + scatter
    assert select_rows(easy, "y").recommended.kept.mean() < 0.3
    assert select_rows(hard, "y").recommended.kept.mean() > 0.75


def test_a_model_with_20_lags_can_train_on_the_kept_rows():
    frame = noise(24_000, 4)
    frame["y"] = frame["x0"].shift(20).fillna(0) + frame["x1"] + noise(24_000, 1, seed=1)["x0"]
    table = as_table(frame.iloc[:20_000])
    kept = select_rows(table, "y").recommended.kept
    assert kept.mean() < 0.25
    usable = kept.copy()
    usable[kept] = table.take(kept).history >= 20
    assert usable.sum() > 0.65 * kept.sum()
    lags = [frame.drop(columns="y").shift(lag).add_suffix(f"-{lag}") for lag in range(21)]
    lagged = pd.concat([*lags, frame["y"]], axis=1).fillna(0)
    assert references.later_ratio(Ridge(), lagged, "y", usable) < 1.05


def test_a_short_recurring_condition_is_kept_and_spikes_are_not_collected():
    frame = noise(20_000, 6)
    rare = np.arange(20_000) % 6_500 // 80 == 30
    frame.loc[rare, ["x0", "x1"]] += 9
    spikes = (np.arange(20_000) % 97 == 0) & ~rare
    frame.loc[spikes, "x3"] = 40
    kept = select_rows(frame).recommended.kept
    assert kept[rare].sum() >= 20
    assert kept[spikes].mean() < 1.5 * kept.mean() < 0.6


def test_every_region_keeps_rows():
    regions = np.where(np.arange(10_000) // 30 == 200, 2, 1)
    assert select_rows(noise(10_000, 4), regions=regions).recommended.kept[regions == 2].any()
    with pytest.raises(DataError, match="3 region labels for 400 rows"):
        select_rows(noise(400, 4), regions=[1, 2, 3])


def test_the_order_of_the_file_does_not_matter():
    frame = simulate(2_000, 6, seed=0)[0]
    assert il.reduce(frame[::-1], TARGET).kept[::-1].equals(il.reduce(frame, TARGET).kept)


def test_each_choice_gives_its_rows_and_says_so():
    selection = select_rows(simulate(2_000, 6, seed=0, stops=False)[0])
    assert max(selection.recommended.losses.values()) <= 0.05
    sizes = {"published": selection.window.size, "moved": 500, "all": 2_000}
    for keep, size in sizes.items():
        choice = WindowChoice(keep=keep, share=0.25)
        assert np.flatnonzero(selection.rows(choice)).tolist() == list(range(size))
        assert f"{size:,}" in selection.describe(choice)
    assert "rare conditions" in selection.rescue(WindowChoice())


def test_coverage_measures_what_a_cut_loses():
    frame, mode = simulate(2_000, 6, seed=0, stops=False)
    table, kept = as_table(frame), np.arange(2_000) < 1_000
    found = coverage(table, kept, np.where(mode == "late", 2, 1))
    expected = {tag: ks_2samp(frame[tag], frame[tag][kept]).statistic for tag in frame}
    assert found.tags["distance"].to_dict() == pytest.approx(expected)
    assert found.tags["distance"].is_monotonic_decreasing
    assert found.regions["kept"].to_dict() == {1: 1_000, 2: 0}
    assert found.summary.endswith("No row is kept of region 2.")
    assert distributions(table, kept, ["x0"])["x0"].sum().tolist() == pytest.approx([1, 1])
