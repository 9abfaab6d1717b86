import json
import subprocess
import sys

import pandas as pd
import pytest

import islib_core as il
from islib_core.cli.main import main


@pytest.fixture(scope="module")
def export(plant, tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "plant.csv"
    plant.table.frame.to_csv(path)
    return path


def islib(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return ending.value.code


def test_reduce_writes_the_rows_that_python_keeps(export, plant, tmp_path, capsys):
    out = tmp_path / "reduced.parquet"
    assert islib("reduce", export, "--target", plant.target, "--out", out, "--json") == 0
    kept = il.reduce(il.read(export), plant.target).kept
    assert json.loads(capsys.readouterr().out)["kept"] == kept.sum()
    assert il.read(out).index.tolist() == kept.index[kept].tolist()


def test_variables_finds_the_planted_lags(export, plant, capsys):
    assert islib("variables", export, "--target", plant.target, "--reduce", "--json") == 0
    ranking = json.loads(capsys.readouterr().out)["ranking"]
    assert set(plant.drivers) <= {(row["tag"], row["lag"]) for row in ranking if row["selected"]}


def test_train_saves_the_model_that_python_trains(export, tmp_path):
    assert islib("train", export, "--model", "pca", "--out", tmp_path / "model") == 0
    table = il.read(export)
    saved, direct = il.load_monitor(tmp_path / "model"), il.train(table, model="pca")
    pd.testing.assert_frame_equal(saved.score(table), direct.score(table))


def test_train_compares_on_a_test_share(export, plant, tmp_path, capsys):
    goal = ("--target", plant.target, "--label", "Fault", "--test-share", 0.2)
    assert (
        islib("train", export, *goal, "--reduce", "--select", "--out", tmp_path / "m", "--json")
        == 0
    )
    assert len(json.loads(capsys.readouterr().out)["comparison"]) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--target", "AI-401"), "no tag 'AI-401'"),
        (("--set", "window.step=5"), "Did you mean 'steps'"),
        (("--set", "regions"), "NAME=VALUE"),
        (("--test-share", "20"), "test_share"),
        (("--ignore", "Nothing"), "'Nothing'"),
    ],
)
def test_bad_settings_end_in_one_line(export, tmp_path, capsys, arguments, cause):
    assert islib("reduce", export, "--out", tmp_path / "out.csv", *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out.csv").exists()


def test_an_input_is_never_overwritten(export, capsys):
    assert islib("reduce", export, "--out", export) == 1
    assert "is an input" in capsys.readouterr().err


def test_ambiguous_dates_name_the_option(tmp_path, capsys):
    rows = "".join(f"09/12/2017 10:{minute:02},{minute},{minute % 7}\n" for minute in range(60))
    (tmp_path / "day.csv").write_text(f"Time,a,b\n{rows}")
    assert islib("reduce", tmp_path / "day.csv", "--out", tmp_path / "out.csv") == 1
    assert "--read date_order=day-first" in capsys.readouterr().err


def test_help_loads_no_heavy_library():
    check = "import sys, islib_core.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"numpy", "pandas", "pydantic", "streamlit"} & set(loaded)
