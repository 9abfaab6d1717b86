import json
from itertools import pairwise

import pandas as pd
import pytest

import islib_core as il
from islib_core.cli.main import main
from islib_core.data.reading import pieces


@pytest.fixture(scope="module")
def new(plant):
    return plant.table.frame.iloc[7500:7900]


@pytest.fixture(scope="module")
def monitor(plant):
    return il.train(plant.table.without([plant.fault_label]).take(slice(5000)))


@pytest.fixture(autouse=True)
def files(monitor, new, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monitor.save("model")
    new.to_csv("new.csv")


def score(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(["score", *arguments])
    return ending.value.code


def assert_scores(paths, expected):
    written = pd.concat(map(pd.read_parquet, paths))
    assert written["status"].tolist() == expected["status"].tolist()
    assert written[expected.columns[0]].to_numpy() == pytest.approx(
        expected.iloc[:, 0].to_numpy(), nan_ok=True
    )


def test_scores_and_events_are_those_of_python(monitor, new, plant, capsys):
    assert score("model", "new.csv", "--out", "s.parquet", "--events", "e.csv", "--json") == 0
    assert_scores(["s.parquet"], monitor.score(new))
    result, events = json.loads(capsys.readouterr().out), pd.read_csv("e.csv")
    assert result["statuses"]["alarm"] == events["rows"].sum() > 200
    assert len(result["events"]) == len(events)
    assert plant.target in events.loc[events["rows"].idxmax(), "leading_tags"]


@pytest.mark.parametrize("timed", [True, False])
def test_scheduled_runs_equal_the_whole(monitor, new, timed):
    cuts = [0, 110, 111, 130, 400]
    for start, stop in pairwise(cuts):
        new.iloc[start:stop].to_csv("piece.csv", index=timed)
        assert score("model", "piece.csv", "--out", f"{start}.parquet", "--state", "state") == 0
    assert_scores([f"{start}.parquet" for start in cuts[:-1]], monitor.score(new))


def test_scoring_old_rows_again_does_not_set_the_state_back(monitor, new):
    for rows in (slice(100, 200), slice(0, 50), slice(200, 300)):
        new.iloc[rows].to_csv("piece.csv")
        assert score("model", "piece.csv", "--out", "last.parquet", "--state", "state") == 0
    assert_scores(["last.parquet"], monitor.score(new.iloc[100:300]).iloc[100:])


def test_a_file_read_in_pieces_scores_as_the_whole(monitor, plant, monkeypatch):
    long = il.example_plant(60_000).table.frame
    long.to_parquet("long.parquet", row_group_size=10_000)
    monkeypatch.setattr(pieces, "PIECE_CELLS", 100_000)
    assert len(list(pieces.read_pieces("long.parquet"))) > 1
    assert score("model", "long.parquet", "--out", "s.parquet") == 0
    assert_scores(["s.parquet"], monitor.score(long))


def test_the_model_remembers_how_its_training_file_was_read(plant, new, capsys):
    day_first = {"date_format": "%d/%m/%Y %H:%M"}
    plant.table.frame.iloc[:5000].to_csv("training.csv", **day_first)
    il.train(il.read("training.csv")).save("model")
    new.iloc[:50].shift(6, "D").to_csv("day.csv", **day_first)
    assert score("model", "day.csv") == 0
    assert "2025-04-02" in capsys.readouterr().out


def test_a_classifier_scores_too(plant, new, capsys):
    classifier = il.train_classifier(
        plant.table.take(slice(7000, None)), plant.fault_label, "class-weights", centres=10
    )
    classifier.save("model")
    assert score("model", "new.csv", "--out", "s.parquet", "--json") == 0
    assert_scores(["s.parquet"], classifier.score(new))
    assert all(0 < each["peak"] <= 1 for each in json.loads(capsys.readouterr().out)["events"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new.csv new.csv", "not an ISLib"),
        ("model absent.csv", "does not exist"),
        ("model short.csv --out s.csv", "needs 'FI-101 Feed flow'"),
        ("model new.csv --out new.csv", "is an input"),
        ("model new.csv --out s.txt", ".csv, .xlsx or .parquet"),
        ("model new.csv --out s.csv --events s.csv", "a file of their own"),
        ("model new.csv --state short.csv", "not an ISLib state file"),
    ],
)
def test_bad_input_gets_one_message_and_changes_no_file(new, tmp_path, capsys, arguments, message):
    new.iloc[:, 1:].to_csv("short.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert score(*arguments.split()) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
