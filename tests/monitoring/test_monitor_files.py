import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import islib_core as il

pytestmark = pytest.mark.filterwarnings("error")

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def members():
    """The members of a saved forest, by name."""
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((100, 3)), columns=list("aby"))
    file = io.BytesIO()
    il.train(data, "y", "forest", trees=5).save(file)
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def load(members):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return il.load_monitor(file)


def test_an_untouched_copy_opens(members):
    assert load(members).model == "forest"


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("children", lambda array: array + 1),
        ("children", lambda array: -array),
        ("children", lambda array: array.astype(float)),
        ("features", lambda array: array + 1),
        ("features", lambda array: array - 1),
        ("roots", lambda array: array[:0]),
        ("values", lambda array: array[:-1]),
        ("values", lambda array: array * np.nan),
        ("values", lambda array: array.astype(object)),
    ],
)
def test_damaged_trees_are_refused(members, field, damage):
    number = json.loads(members["manifest.json"])["detector"]["model"][field]["$array"]
    name = f"array-{number}.npy"
    damaged = io.BytesIO()
    np.save(damaged, damage(np.load(io.BytesIO(members[name]))))

    with pytest.raises(il.IslibError, match="damaged"):
        load({**members, name: damaged.getvalue()})


@pytest.mark.parametrize(
    "damage",
    [
        lambda manifest: manifest.pop("limit"),
        lambda manifest: manifest.update(limit=float("nan")),
        lambda manifest: manifest.update(limit=-1),
        lambda manifest: manifest.update(model="other"),
        lambda manifest: manifest["detector"].update(model={"$array": 999}),
        lambda manifest: manifest["detector"]["encoder"].update(inputs=[]),
        lambda manifest: manifest["detector"]["encoder"].update(inputs=[["a", -1], ["b", 0]]),
        lambda manifest: manifest["detector"]["encoder"]["profiles"].pop("a"),
        lambda manifest: manifest["detector"]["encoder"]["profiles"]["a"].update(std=0),
        lambda manifest: manifest["sampling"].update(period="soon"),
    ],
)
def test_a_damaged_manifest_is_refused(members, damage):
    manifest = json.loads(members["manifest.json"])
    damage(manifest)
    with pytest.raises(il.IslibError, match="damaged"):
        load({**members, "manifest.json": json.dumps(manifest)})


def test_a_newer_format_is_refused(members):
    manifest = {**json.loads(members["manifest.json"]), "version": 99}
    with pytest.raises(il.IslibError, match="newer ISLib"):
        load({**members, "manifest.json": json.dumps(manifest)})


def test_tag_names_cannot_be_mistaken_for_the_format(tmp_path):
    names = ["$array", "format", "ΔP [µbar]"]
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((100, 3)), columns=names)
    monitor = il.train(il.TagTable(data, units={"$array": "bar"}))
    monitor.save(tmp_path / "model.islib")
    assert il.load_monitor(tmp_path / "model.islib").score(data).equals(monitor.score(data))


@pytest.mark.parametrize("model", ["dynamic", "pca", "ridge", "forest", "mlp", "esn"])
def test_models_of_format_1_still_give_their_scores(model):
    rows = pd.read_csv(SAMPLES / "monitor-1" / "scores.csv", index_col="Time", parse_dates=True)
    monitor = il.load_monitor(SAMPLES / "monitor-1" / f"{model}.islib")
    np.testing.assert_allclose(monitor.score(rows)["statistic"], rows[model], rtol=1e-5)
