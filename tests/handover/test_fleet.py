import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

import islib_core as il
from islib_core.cli.main import main
from islib_core.data.example import TARGET
from islib_core.errors import SettingsError, StorageError
from islib_core.workflow import pools, source
from islib_core.workflow.fleet import run_fleet
from islib_core.workflow.units import Unit, result_folders, units_of
from tests.handover.support import QUICK, RECIPE, export, small_plant

FEED = "FI-101 Feed flow"


@pytest.fixture
def unit(tmp_path):
    return export(tmp_path / "unit.csv", small_plant())


def statuses(result):
    return [model["status"] for model in result[1]]


def test_a_unit_gets_every_file_and_its_model_repeats_its_scores(islib_run, unit, tmp_path):
    code, (model,) = islib_run(RECIPE, unit, report=True)
    folder = tmp_path / "out" / model["folder"]
    assert code == 0
    assert {path.name for path in folder.iterdir()} == {
        *("reduced.csv", "inputs.csv", "model.islib", "scores.csv", "comparison.csv"),
        *("notes.txt", "report.html", "result.json"),
    }
    assert len(pd.read_csv(folder / "reduced.csv")) == model["kept_rows"]
    again = il.load_monitor(folder / "model.islib").score(il.read(unit).take(slice(1_200, None)))
    scores = pd.read_csv(folder / "scores.csv")
    assert scores["prediction"].to_numpy() == pytest.approx(again["prediction"], nan_ok=True)
    assert pd.read_csv(tmp_path / "out/summary.csv")["r2"].item() == pytest.approx(model["r2"])


def test_several_targets_read_the_file_once(islib_run, unit, tmp_path, monkeypatch):
    reads = []
    monkeypatch.setattr(source, "read", lambda *a, **k: reads.append(a) or il.read(*a, **k))
    recipe = QUICK.changed(goal=QUICK.goal.changed(ignored_tags=[FEED]))
    targets = ["--target", TARGET, "--target", "no such tag", "--target", FEED]
    code, models = islib_run(recipe, unit, *targets)
    assert (code, len(reads)) == (1, 1)
    assert "no tag 'no such tag'" in models.pop(1)["error"]
    saved = [il.load_monitor(tmp_path / "out" / each["folder"] / "model.islib") for each in models]
    assert [monitor.target for monitor in saved] == [TARGET, FEED]


def test_a_rerun_redoes_only_what_is_outdated(islib_run, unit, tmp_path):
    _, first = islib_run(QUICK, unit)
    assert islib_run(QUICK, unit) == (0, [{**first[0], "status": "up to date"}])
    both = islib_run(QUICK, unit, "--target", TARGET, "--target", FEED)
    assert statuses(both) == ["up to date", "done"]
    folder = tmp_path / "out" / first[0]["folder"]
    (folder / "model.islib").unlink()
    assert statuses(islib_run(QUICK, unit)) == ["done"]
    export(unit, small_plant(seed=1))
    assert statuses(islib_run(QUICK, unit)) == ["done"]
    (folder / "mine.txt").touch()
    assert statuses(islib_run(QUICK, unit, "--set", "goal.test_share=0")) == ["done"]
    assert (folder / "mine.txt").exists()
    assert not (folder / "scores.csv").exists()


def test_a_failed_rerun_keeps_the_earlier_model_and_says_so(islib_run, unit, tmp_path):
    islib_run(QUICK, unit)
    unit.write_text("not a table")
    code, (model,) = islib_run(QUICK, unit)
    assert code == 1
    assert "earlier run" in model["error"]
    assert il.load_monitor(tmp_path / "out" / model["folder"] / "model.islib").target == TARGET


def test_joined_files_and_a_separate_test_file(islib_run, tmp_path):
    frame = small_plant()
    parts = (frame[:600], frame[600:1_100], frame[1_100:])
    one, two, test = (export(tmp_path / f"{at}.csv", part) for at, part in enumerate(parts))
    _, (model,) = islib_run(QUICK, one, two, "--join", "--test", test, "--format", "parquet")
    assert model["rows"] == 1_100
    assert len(pd.read_parquet(tmp_path / "out" / model["folder"] / "scores.parquet")) == 400
    with pytest.raises(SettingsError, match="a test file for each"):
        units_of([one, two], [test])


def test_one_bad_file_gives_one_message(tmp_path, capsys):
    QUICK.save(tmp_path / "recipe.json")
    with pytest.raises(SystemExit) as end:
        main(
            [
                "run",
                *(str(tmp_path / name) for name in ("recipe.json", "gone.csv")),
                "--out",
                str(tmp_path / "out"),
            ]
        )
    printed = capsys.readouterr()
    assert (end.value.code, printed.out, printed.err.count("\n")) == (1, "", 1)
    assert "gone.csv" in printed.err


@dataclass(frozen=True)
class Dying:
    """A writer whose process ends abruptly on one file, as it would for lack of memory."""

    def __call__(self, run, folder, progress):
        if run.analysis.source.paths[0].stem == "fatal":
            os._exit(9)
        return {"threads": os.environ["POLARS_MAX_THREADS"]}


def test_neither_a_bad_file_nor_a_dead_process_stops_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "cores", lambda: 2)
    files = [export(tmp_path / f"{name}.csv", small_plant()) for name in ("fatal", "bad", "good")]
    files[1].write_bytes(b"\x00\x01")
    fatal, bad, good = run_fleet(
        QUICK, units_of(files), tmp_path / "out", Dying(), workers=2
    ).outcomes
    assert "died" in fatal.error
    assert "bad.csv" in bad.error
    assert (good.status, good.facts) == ("done", {"threads": "1"})


def test_workers_are_limited_by_cores_units_and_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "cores", lambda: 4)
    with (tmp_path / "large.csv").open("wb") as stream:
        stream.truncate(2**27)
    units = [Unit((tmp_path / "large.csv",))] * 6
    assert [pools.local_workers(units, gb * 2**30) for gb in (0, 3, 64)] == [1, 2, 4]
    assert pools.local_workers(units[:3], 2**40) == 3


def test_two_runs_do_not_share_a_folder(unit, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(StorageError, match="Another run"):
        run_fleet(QUICK, units_of([unit]), tmp_path, Dying())


_NAMES = st.sampled_from(["..", "../x", "/x", "C:\\x", "NUL", "a b", "A_B", "a/b", "é" * 300, ""])


@given(st.lists(_NAMES | st.text(max_size=6), min_size=1, unique=True))
def test_folders_stay_inside_apart_and_with_their_owner(tmp_path_factory, targets):
    out = tmp_path_factory.mktemp("out")
    units = units_of(
        [Path(name) for name in ("a/u.csv", "b/u.csv", "a/U.xlsx", "..csv", "con.csv")]
    )
    folders = result_folders(out, units, [*targets, None])
    paths = [path for by_target in folders.values() for path in by_target.values()]
    assert len({str(path).casefold() for path in paths}) == 5 * (len(targets) + 1)
    for path in paths:
        path.mkdir(parents=True)
        assert path.resolve().parents[1] == out.resolve()
        assert not {"con", "nul"} & {part.lower() for part in path.parts[-2:]}
    later = result_folders(out, units[1:2], targets[-1:])
    assert later[units[1]][targets[-1]] == folders[units[1]][targets[-1]]
