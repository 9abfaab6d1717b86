from islib_core.progress import SILENT
from islib_core.workflow import steps


def test_the_preview_shows_units_and_a_correction_reads_the_file_again(visit, settle, project):
    page = visit("data", project)
    first_rows, columns, decisions = (each.value for each in page.dataframe)
    table = project.analysis.result(steps.DATA, SILENT)
    assert list(first_rows.columns) == list(table.frame.columns)
    assert columns["unit"][table.tags[0]] == table.units[table.tags[0]]
    assert ["Layout", "wide", "the file"] in decisions.to_numpy().tolist()

    fold = "fold:read:Correct how the file is read"
    page.session_state[fold] = True
    settle(page)
    next(each for each in page.multiselect if each.label == "Read as text").select(table.tags[0])
    next(each for each in page.button if each.label == "Apply").click()
    page.session_state[fold] = True
    settle(page)
    assert project.state.recipe.read.text_tags == (table.tags[0],)
    assert page.dataframe[1].value["kind"][table.tags[0]] == "label"
