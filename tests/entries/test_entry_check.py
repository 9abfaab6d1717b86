import numpy as np
import pandas as pd
import pytest

import islib_core as il
from benchmarks.ledgers import LEDGERS, gas_turbine, weighbridge, with_slips
from islib_core.data.entries.accuracy import Accuracy
from islib_core.data.entries.check import examine_entries
from islib_core.data.entries.example import LABEL, example_ledger, plant_slips
from islib_core.progress import Cancelled, Progress

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def clean():
    frame = example_ledger(1_500, share=0).table.frame
    return frame.drop(columns=LABEL).reset_index(drop=True).copy()


def flagged(frame, **options):
    return np.flatnonzero(il.check_entries(frame, **options)["abnormal"]).tolist()


def assert_finds(data, slips, cells=0.9):
    entries = il.check_entries(data).reset_index(drop=True)
    accuracy = Accuracy.of(entries["abnormal"].to_numpy(), entries.index.isin(slips.index))
    assert accuracy.precision >= 0.95
    assert accuracy.recall >= 0.92
    assert (entries.loc[slips.index, "suspect_tag"] == slips["tag"]).mean() >= cells


@pytest.mark.parametrize("variation", [0.02, 0.2, 0.7])
@pytest.mark.parametrize("rows", [2_000, 20_000])
def test_finds_the_slips_in_oil_ledgers(rows, variation):
    ledger = example_ledger(rows, variation, seed=3)
    assert_finds(ledger.table.without([LABEL]), ledger.slips)


@pytest.mark.parametrize("build", LEDGERS)
def test_finds_the_slips_in_ledgers_of_other_trades(build):
    assert_finds(*with_slips(build, 10_000, seed=1), cells=0.75)


def test_many_slips_do_not_hide_each_other():
    ledger = example_ledger(share=0.08)
    assert_finds(ledger.table.without([LABEL]), ledger.slips)


def test_finds_a_sum_among_many_unrelated_columns():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(50, 5, (2_000, 30)).round(1))
    frame = weighbridge(2_000, rng).join(noise)
    assert_finds(*plant_slips(frame, ["gross", "tare", "net"], 0.01, rng))


@pytest.mark.parametrize("build", LEDGERS)
def test_zeros_negatives_blanks_and_rare_products_are_not_slips(build):
    assert flagged(build(4_000, np.random.default_rng(2))) == []


def test_unrounded_columns_and_tiny_shipments_are_not_slips():
    rng = np.random.default_rng(0)
    volume, heat = np.abs(rng.normal(5e4, 3.5e4, 5_000)) + 100, rng.normal(20, 8, 5_000)
    density = rng.normal(0.84, 0.008, 5_000).round(4)
    standard = volume * (1 - 0.00085 * (heat - 20))
    frame = pd.DataFrame(
        {"V": volume, "T": heat, "d": density, "S": standard, "M": standard * density}
    )
    assert flagged(frame) == []
    assert flagged(frame.round({"V": 0, "T": 1, "S": 0, "M": 0})) == []


@pytest.mark.parametrize(
    ("typed", "slip"),
    [
        (523_386, "extra digit"),
        (5_286, "missing digit"),
        (53_286, "swapped digits"),
        (52_368, "swapped digits"),
        (52_886, "wrong digit"),
        (523.86, "misplaced decimal point"),
        (-52_386, "wrong sign"),
        (31_977, None),
        (0, None),
    ],
)
def test_names_the_cell_its_value_and_the_slip(clean, typed, slip):
    clean.loc[700, ["Sent (kg)", "Loss (kg)", "Received (kg)"]] = 52_386, 90, 52_296
    clean.loc[700, ["Density (kg/m³)", "Temperature (°C)", "Product"]] = 840, 15, "Diesel"
    clean.loc[700, ["Volume (L)", "Standard volume (L)"]] = 62_364
    clean.loc[700, "Sent (kg)"] = typed
    entries = il.check_entries(clean)
    entry = entries.loc[700]
    assert entries["abnormal"].sum() == 1
    assert list(entry[["suspect_tag", "entered", "expected"]]) == ["Sent (kg)", typed, 52_386]
    assert entry["slip"] == slip if slip else pd.isna(entry["slip"])


def test_rows_with_several_wrong_cells_are_flagged(clean):
    clean.loc[10, ["Volume (L)", "Loss (kg)"]] *= 10
    clean.loc[20, ["Sent (kg)", "Received (kg)"]] += 900
    clean.iloc[30, 2:] *= np.random.default_rng(0).uniform(0.5, 2, 8)
    assert flagged(clean) == [10, 20, 30]


def test_a_huge_shipment_that_adds_up_is_right(clean):
    clean.loc[5, [name for name in clean if name.endswith(("(L)", "(kg)"))]] *= 4
    assert flagged(clean) == []


def test_a_column_alone_is_checked_against_its_range(clean):
    clean.loc[9, "Loading time (min)"] = 550
    report = examine_entries(clean)
    assert report.entries["suspect_tag"].dropna().to_dict() == {9: "Loading time (min)"}
    assert "No other column explains 'Loading time (min)'" in report.notes[0]
    assert flagged(clean[["Loading time (min)"]]) == [9]
    assert flagged(clean, excluded_tags=["Loading time (min)"]) == []


def test_a_slip_beside_a_blank_is_still_seen(clean):
    frame = clean[["Volume (L)", "Temperature (°C)", "Standard volume (L)"]].copy()
    frame.loc[::7, "Volume (L)"] = np.nan
    frame.loc[14, "Standard volume (L)"] *= 10
    assert flagged(frame) == [14]


def test_a_repeated_missing_code_is_a_blank_and_a_lone_one_is_wrong(clean):
    clean.loc[::40, "Temperature (°C)"] = -999
    clean.loc[5, "Density (kg/m³)"] = 9999
    report = examine_entries(clean)
    assert np.flatnonzero(report.entries["abnormal"]).tolist() == [5]
    assert "no reading: '-999'" in report.notes[0]


def test_results_follow_the_input_and_repeat():
    ledger = example_ledger(600, share=0.01)
    frame = ledger.table.frame.drop(columns=LABEL).assign(constant=1, empty=np.nan)
    order = np.random.default_rng(0).permutation(600)
    shuffled = frame.iloc[order]
    before = shuffled.copy()
    entries = il.check_entries(shuffled)
    assert entries.index.equals(shuffled.index)
    assert sorted(order[entries["abnormal"]]) == ledger.slips.index.tolist()
    assert entries["row"].tolist() == list(range(1, 601))
    assert np.isfinite(entries["score"]).all()
    assert entries["abnormal"].equals(entries["score"] > 6)
    pd.testing.assert_frame_equal(entries, il.check_entries(shuffled))
    pd.testing.assert_frame_equal(shuffled, before)


def test_a_label_column_only_measures():
    ledger = example_ledger()
    report = examine_entries(ledger.table, label=LABEL)
    assert report.accuracy == Accuracy(found=12, false=0, missed=0)
    assert "precision 1.00, recall 1.00" in report.summary
    for unnamed in (ledger.table, ledger.table.without([LABEL])):
        assert flagged(unnamed) == ledger.slips.index.tolist()


@pytest.mark.parametrize("rows", [20, 35, 60])
def test_a_short_ledger_is_checked(rows):
    frame = example_ledger(rows, share=0).table.frame.drop(columns=LABEL).copy()
    frame.iloc[7, frame.columns.get_loc("Sent (kg)")] *= 10
    assert 7 in flagged(frame)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda frame: frame.head(5), {}, "Too few rows"),
        (lambda frame: frame[["Depot"]], {}, "no numeric tags"),
        (lambda frame: frame[["Loss (kg)"]].where(frame.index.to_series() < 5), {}, "12 readings"),
        (lambda frame: frame[["Loss (kg)"]], {"method": "fisher"}, "two numeric columns"),
        (lambda frame: frame, {"method": "magic"}, "'relations' or 'fisher'"),
        (lambda frame: frame, {"label": "Depo"}, "Did you mean 'Depot'"),
        (lambda frame: frame, {"excluded_tags": ["Loss"]}, "no .* 'Loss'"),
    ],
)
def test_bad_input_is_explained(clean, change, options, message):
    with pytest.raises(il.IslibError, match=message):
        il.check_entries(change(clean), **options)


def test_can_be_cancelled(clean):
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        il.check_entries(clean, progress=progress)


@pytest.mark.usefixtures("public_data")
def test_real_readings_are_rarely_flagged_and_gross_slips_are():
    frame = gas_turbine()
    assert len(flagged(frame)) < 0.002 * len(frame)
    typed, slips = plant_slips(frame, list(frame), 0.006, np.random.default_rng(0))
    assert slips.index[slips["slip"] == "extra digit"].isin(flagged(typed)).mean() > 0.85
