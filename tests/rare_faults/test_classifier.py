import numpy as np
import pandas as pd
import pytest

import islib_core as il
from benchmarks.ledgers import gas_turbine
from islib_core.data.intake import as_table
from islib_core.progress import Cancelled, Progress
from islib_core.rare_faults.example import LIMIT, PARTICLES
from islib_core.rare_faults.labelling import Examples
from islib_core.rare_faults.settings import BALANCE_NAMES, ClassifierSettings
from islib_core.rare_faults.study import study_faults
from islib_core.rare_faults.validation import Validation

pytestmark = pytest.mark.filterwarnings("error")
QUICK = {"balance": "class-weights", "centres": 15}


@pytest.fixture
def labelled(boiler):
    frame = boiler.table.frame
    return frame.drop(columns=PARTICLES).assign(bad=frame[PARTICLES] > LIMIT)


def total(alarm, fault):
    return alarm[fault].mean() + (~alarm[~fault]).mean()


def test_the_default_is_the_balance_that_validates_best(study):
    table = study.comparison
    assert set(table.index) == set(BALANCE_NAMES)
    assert table["auc"].idxmax() == table["chosen"].idxmax() == study.classifier.balance
    assert (
        table.loc["none", "sensitivity_at_half"] < table.loc["class-weights", "sensitivity_at_half"]
    )
    assert (study.search["balance"] == study.classifier.balance).sum() > 3


def test_it_finds_later_faults_and_the_tags_behind_them(study, boiler):
    later = boiler.table.frame.iloc[2_400:]
    alarm = study.classifier.score(later.drop(columns=PARTICLES))["alarm"]
    assert total(alarm, later[PARTICLES] > LIMIT) > 1.75
    assert (
        study.test.at(study.classifier.threshold).caught
        == (alarm & (later[PARTICLES] > LIMIT)).sum()
    )
    assert set(study.sensitivity.index[:4]) == set(boiler.drivers)
    assert PARTICLES not in study.classifier.tags


def test_every_kind_of_label_gives_the_same_classifier(boiler, labelled):
    frame, bad = boiler.table.frame, labelled["bad"]
    periods = [{"start": time, "end": time} for time in frame.index[bad]]
    classifiers = [
        il.train_classifier(labelled, "bad", **QUICK),
        il.train_classifier(labelled.assign(bad=bad.astype(int)), "bad", **QUICK),
        il.train_classifier(
            labelled.assign(bad=np.where(bad, "break", "no_break")), "bad", **QUICK
        ),
        il.train_classifier(frame, PARTICLES, above=LIMIT, **QUICK),
        il.train_classifier(
            frame.assign(**{PARTICLES: -frame[PARTICLES]}), PARTICLES, below=-LIMIT, **QUICK
        ),
        il.train_classifier(frame, periods=periods, excluded_tags=[PARTICLES], **QUICK),
    ]
    for classifier in classifiers[1:]:
        pd.testing.assert_frame_equal(classifier.score(frame), classifiers[0].score(frame))


@pytest.mark.parametrize("balance", ["monte-carlo", "near-real"])
def test_held_out_rows_neither_label_nor_bound_synthetic_points(labelled, balance):
    settings = ClassifierSettings(label="bad")
    examples = Examples.of(as_table(labelled), settings)
    altered = labelled.copy()
    altered.iloc[examples.folds == 1, :-1] *= 3
    first, second = (
        Validation(each, settings).learners[1].lesson(balance)
        for each in (examples, Examples.of(as_table(altered), settings))
    )
    assert first.synthetic.sum() > 500
    np.testing.assert_array_equal(first.values, second.values)


def test_nothing_is_learned_from_the_test_rows(labelled):
    training, test = labelled.iloc[:2_000], labelled.iloc[2_000:]
    scores = [
        study_faults(training, rows, label="bad", **QUICK).classifier.score(test)
        for rows in (test, test.assign(bad=False), None)
    ]
    assert scores[0].equals(scores[1])
    assert scores[0].equals(scores[2])


def test_labels_that_mean_nothing_do_not_validate(labelled):
    random = np.random.default_rng(0).random(len(labelled)) < 0.06
    study = study_faults(labelled.assign(bad=random), label="bad", centres=60)
    assert study.comparison["auc"].max() < 0.6
    assert any("Do not rely" in note for note in study.notes)


@pytest.mark.parametrize(
    ("balance", "classes"), [("monte-carlo", 2), ("near-real", 1), ("none", 0)]
)
def test_synthetic_rows_are_marked_in_the_export(labelled, balance, classes):
    frame = labelled.rename(columns={"Liquor flow": "synthetic"})
    study = study_faults(frame, label="bad", balance=balance, centres=10)
    rows = study.augmented(frame)
    real, made = rows[~rows["synthetic_"]], rows[rows["synthetic_"]]
    np.testing.assert_array_equal(real[frame.columns[:-1]], frame.iloc[:, :-1])
    assert real["Time"].tolist() == frame.index.tolist()
    assert made["Time"].isna().all()
    assert made["fault"].nunique() == classes


def test_redundant_tags_are_reported_and_can_be_dropped(labelled):
    frame = labelled.assign(twin=2 * labelled["Liquor solids"])
    kept = il.train_classifier(frame, "bad", **QUICK)
    assert any("'Liquor solids' and 'twin'" in note for note in kept.notes)
    dropped = il.train_classifier(frame, "bad", drop_redundant=True, **QUICK)
    assert set(kept.tags) - set(dropped.tags) == {"twin"}


def test_a_wide_untidy_table_is_screened(labelled, boiler):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(len(labelled), 150)), labelled.index)
    frame = (
        labelled.join(noise)
        .assign(constant=1, empty=np.nan, shift="A")
        .sample(frac=1, random_state=0)
    )
    frame.loc[rng.random(len(frame)) < 0.05, "Liquor flow"] = np.nan
    frame.iloc[::30, 1] = -9999
    classifier = il.train_classifier(frame, "bad", **QUICK)
    scores = classifier.score(frame)
    assert set(boiler.drivers) < set(classifier.tags)
    assert any("60 most telling of 161" in note for note in classifier.notes)
    assert scores.index.equals(frame.index)
    assert (scores["status"] != "no data").mean() > 0.95
    assert total(scores["alarm"], frame["bad"]) > 1.7


def test_a_single_episode_is_learned_with_a_warning():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3))).assign(bad=0)
    frame.loc[450:, [0, "bad"]] += [8, 1]
    classifier = il.train_classifier(frame, "bad")
    assert any("few episodes" in note for note in classifier.notes)
    worse = frame.iloc[450:].assign(bad=0) * [50, 1, 1, 1]
    assert classifier.score(worse)["alarm"].all()


def test_a_dead_feed_is_not_normal_and_a_missing_tag_is_refused(study, labelled):
    frame = labelled.head(50).copy()
    frame.iloc[:10, :-1] = np.nan
    scores = study.classifier.score(frame.assign(**{"Tertiary air flow": "Bad"}))
    assert (scores["status"] == "no data").tolist() == [True] * 10 + [False] * 40
    assert scores["probability"].iloc[10:].between(0, 1).all()
    assert not scores["alarm"].iloc[:10].any()
    with pytest.raises(il.IslibError, match="needs 'Liquor flow'"):
        study.classifier.score(frame.drop(columns="Liquor flow"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say which rows are faults"),
        ({"above": 3}, "Say which rows are faults"),
        ({"label": "Particles"}, "Did you mean 'Particle count'"),
        ({"label": PARTICLES}, "not a label"),
        ({"label": PARTICLES, "above": 1e6}, "only one class: 0 fault"),
        ({"label": PARTICLES, "above": 0}, "only one class"),
        ({"label": PARTICLES, "above": 600}, "Too few faults to validate"),
        ({"label": PARTICLES, "above": LIMIT, "balance": "smote"}, "'near-real'"),
        ({"label": PARTICLES, "above": LIMIT, "excluded_tags": ["Liquor"]}, "no .* 'Liquor'"),
    ],
)
def test_bad_labels_are_explained(boiler, options, message):
    with pytest.raises(il.IslibError, match=message):
        il.train_classifier(boiler.table, **options)


def test_faults_that_uniform_points_never_reach():
    values = np.random.default_rng(0).normal(size=(600, 12))
    values[::30] *= 1e-3
    frame = pd.DataFrame(values).assign(bad=np.arange(600) % 30 == 0)
    options = {"points": 1_000, "centres": 10}
    with pytest.raises(il.IslibError, match="Draw more points"):
        il.train_classifier(frame, "bad", "monte-carlo", **options)
    assert any(
        "Too few uniform" in note for note in il.train_classifier(frame, "bad", **options).notes
    )


def test_can_be_cancelled(labelled):
    progress = Progress(lambda done, _: done > 0.1 and progress.cancel())
    with pytest.raises(Cancelled):
        il.train_classifier(labelled, "bad", progress=progress)


@pytest.mark.usefixtures("public_data")
def test_high_carbon_monoxide_is_recognised_in_later_years():
    frame = gas_turbine()
    frame = frame.drop(columns=["CO", "NOX"]).assign(high=frame["CO"] > frame["CO"].quantile(0.942))
    later = frame.iloc[22_191:]
    alarm = il.train_classifier(frame.iloc[:22_191], "high").score(later)["alarm"]
    assert total(alarm, later["high"]) >= 1.65


def test_a_frozen_feed_is_not_normal_whole_or_in_pieces(study, labelled):
    classifier, frame = study.classifier, labelled.head(60).copy()
    calm = classifier.score(frame)["probability"].to_numpy().argmin()
    frame.iloc[20:] = frame.iloc[[calm] * 40].to_numpy()
    status = classifier.score(frame)["status"]
    assert "no data" not in set(status[:20])
    assert set(status[31:]) == {"no data"}
    pieces = classifier.stream(frame[start : start + 3] for start in range(0, 60, 3))
    assert pd.concat(pieces)["status"].tolist() == status.tolist()
