import json
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islib_core as il
from islib_core.archive import open_archive, read_arrays, write_archive, write_arrays
from islib_core.cli.main import app, main
from islib_core.rare_faults.example import PARTICLES

SAMPLE = Path(__file__).parents[1] / "samples" / "classifier-1.islib"


def test_a_saved_classifier_scores_the_same_whole_or_in_pieces(study, boiler, tmp_path):
    classifier, table = study.classifier.with_threshold(0.3), boiler.table
    classifier.save(tmp_path / "boiler.islib")
    loaded = il.load_monitor(tmp_path / "boiler.islib")
    pieces = loaded.stream(
        table.take(slice(start, start + 1_000)) for start in range(0, 4_000, 1_000)
    )
    pd.testing.assert_frame_equal(pd.concat(pieces), classifier.score(table), check_freq=False)
    assert (loaded.summary, loaded.notes) == (classifier.summary, classifier.notes)


def test_the_stored_sample_of_format_1_still_scores():
    rows = pd.DataFrame({"flow": [50, 50, 58, np.nan], "heat": [120, 126, 126, np.nan]})
    scores = il.load_monitor(SAMPLE).score(rows)
    assert scores["status"].tolist() == ["normal", "alarm", "alarm", "no data"]
    np.testing.assert_allclose(
        scores["probability"][:3], [0.0922343, 0.573899, 0.914368], rtol=1e-4
    )


@pytest.mark.parametrize(
    ("version", "manifest", "arrays", "message"),
    [
        (2, {}, {}, "newer ISLib"),
        (1, {"threshold": 7}, {}, "damaged"),
        (1, {"tags": ["flow"]}, {}, "damaged"),
        (1, {}, {"widths": np.zeros(4)}, "damaged"),
        (1, {}, {"bias": np.array(np.nan)}, "damaged"),
        (1, {}, {"fill": np.array(["a", "b"])}, "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(version, manifest, arrays, message):
    changed = BytesIO()
    with (
        open_archive(SAMPLE, {"classifier": 1}) as (kind, stored, source),
        write_archive(changed, kind, version, stored | manifest) as archive,
    ):
        write_arrays(archive, read_arrays(source) | arrays)
    with pytest.raises(il.IslibError, match=message):
        il.load_monitor(changed)


@pytest.fixture
def boiler_file(boiler, tmp_path):
    boiler.table.frame.to_csv(tmp_path / "boiler.csv")
    return str(tmp_path / "boiler.csv")


def test_classify_then_score_on_the_command_line(boiler_file, boiler, tmp_path, capsys):
    model, rows, scores = (str(tmp_path / name) for name in ("m.islib", "rows.csv", "scores.csv"))
    rule = ["--label", PARTICLES, "--above", "200", "--balance", "near-real", "--set", "centres=20"]
    app(
        ["classify", boiler_file, *rule, "--out", model, "--augmented", rows, "--json"],
        standalone_mode=False,
    )
    result = json.loads(capsys.readouterr().out)
    options = {"above": 200, "centres": 20}
    same = il.train_classifier(boiler.table.take(slice(2_705)), PARTICLES, "near-real", **options)
    assert result["threshold"] == pytest.approx(same.threshold)
    assert (~pd.read_csv(rows)["synthetic"]).sum() == 2_705
    app(["score", model, boiler_file, "--out", scores], standalone_mode=False)
    alarms = pd.read_csv(scores)["alarm"].iloc[2_705:].sum()
    assert alarms == result["confusion"]["caught"] + result["confusion"]["false_alarms"]


def test_periods_on_the_command_line(boiler_file, capsys):
    app(
        [
            "classify",
            boiler_file,
            "--period",
            "2025-02-01T00:00/2025-02-03T22:00",
            "--balance",
            "none",
        ],
        standalone_mode=False,
    )
    assert "36 of 2,705 labelled training rows are faults" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="1"):
        main(["classify", boiler_file, "--period", "February"])
    assert "FROM/TO" in capsys.readouterr().err
