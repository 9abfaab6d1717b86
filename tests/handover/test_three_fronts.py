"""The dashboard, the command line and the downloaded script give the same results."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import islib_core as il
from islib_core.workflow import steps
from pages.ui import downloads, export_handover, frame, models_choices


@pytest.fixture
def download(monkeypatch, tmp_path):
    """Saves what a download button would give: AppTest does not fetch it."""
    writers, draw = {}, downloads.download

    def remember(label, name, write, **options):
        writers[label] = write
        draw(label, name, write, **options)

    for module in (downloads, export_handover, models_choices):
        monkeypatch.setattr(module, "download", remember)

    def save(label):
        with (tmp_path / label).open("wb") as stream:
            writers[label](stream)
        return tmp_path / label

    return save


def edit(page, pick, **cells):
    """Change cells in the first row that `pick` finds, in the message that a browser sends."""
    (editor,) = page.data_editor
    row = int(pick(editor.value).to_numpy().argmax())
    states = page._tree.get_widget_states()
    change = {"edited_rows": {row: cells}, "added_rows": [], "deleted_rows": []}
    states.widgets.add(id=editor.proto.id, string_value=json.dumps(change))
    page._run(states)


def test_all_three_fronts_agree(visit, settle, project, download, islib_run, tmp_path):
    def turn_to(name):
        return settle(page.switch_page(str(frame.script(name))))

    page = visit("regions", project)
    edit(page, lambda rows: rows["region"] == 2, accepted=False, note="Catalyst trial")
    turn_to("window").get_by_key("window:keep").set_value("moved").run()
    settle(page).slider(key="window:cut").set_value(4_000).run()
    turn_to("variables").number_input(key="variables:max_lag").set_value(4).run()
    edit(settle(page), lambda rows: ~rows["chosen"], chosen=True)
    next(each for each in turn_to("export").button if each.label == "Prepare the report").click()
    settle(page)

    analysis = project.analysis
    inputs = analysis.result(steps.INPUTS)
    scores = analysis.comparison.scores[analysis.comparison.recommended]
    rows = download("CSV")
    assert len(pd.read_csv(rows)) == 4_000
    assert not analysis.result(steps.DECISIONS).table.at[2, "accepted"]
    assert len(inputs) == len(analysis.result(steps.VARIABLES).inputs) + 1
    report = download("Report").read_text(encoding="utf-8")
    assert "Catalyst trial" in report
    assert "Keep the first 4,000 rows" in report

    data = tmp_path / "plant.csv"
    data.write_bytes(analysis.source.paths[0].read_bytes())
    _, (model,) = islib_run(il.Recipe.load(download("Recipe")), data)
    subprocess.run([sys.executable, download("Python script")], cwd=tmp_path, check=True)

    command_line, script = tmp_path / "out" / model["folder"], tmp_path / "results"
    assert model["new"] == ""
    assert pd.read_csv(command_line / "inputs.csv").to_numpy().tolist() == list(map(list, inputs))
    for folder in (command_line, script):
        assert (folder / "reduced.csv").read_bytes() == rows.read_bytes()
        assert il.load_monitor(folder / "model.islib").inputs == analysis.monitor.inputs
        written = pd.read_csv(folder / "scores.csv")
        for column in ("prediction", "statistic", "limit", "alarm", "status"):
            pd.testing.assert_series_equal(
                written[column], pd.Series(scores[column].tolist(), name=column), check_exact=True
            )
