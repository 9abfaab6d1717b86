import pytest

from islib_core.data.entries.example import example_ledger
from islib_core.workflow.examples import LEDGER
from islib_core.workflow.steps import FULL


@pytest.fixture
def ledger(open_example):
    return open_example(LEDGER)


def button(page, label):
    return next(each for each in page.button if each.label.startswith(label))


def test_without_data_the_example_is_one_click_away(visit, settle):
    page = visit("entries")
    assert "no data yet" in page.info[0].value
    settle(button(page, "Example ledger").click().run())
    assert any("12 of 2\\,000 entries look wrong" in each.value for each in page.markdown)


def test_confirmed_entries_leave_the_main_job_until_that_is_switched_off(visit, settle, ledger):
    page = visit("entries", ledger)
    lines = (example_ledger().slips.index + 2).tolist()
    assert page.dataframe[0].value.index.tolist() == lines
    settle(button(page, "Confirm all 12").click().run())
    assert set(page.dataframe[0].value["decision"]) == {"confirmed"}
    assert not set(lines) & set(ledger.analysis.result(FULL).row_numbers)
    settle(page.toggle(key="entries:leave_out").set_value(False).run())
    assert set(lines) & set(ledger.analysis.result(FULL).row_numbers)


def test_the_fisher_score_has_its_boxplot(visit, settle, ledger):
    page = visit("entries", ledger)
    settle(page.selectbox(key="entries:method").set_value("fisher").run())
    assert len(page.get("plotly_chart")) == 2
    assert ledger.analysis.recipe.entries.method == "fisher"


def test_a_column_that_is_no_label_can_be_unchosen(visit, settle, ledger):
    page = visit("entries", ledger)
    settle(page.selectbox(key="entries:label").set_value("Sent (kg)").run())
    assert "not a label" in page.error[0].value
    settle(page.selectbox(key="entries:label").set_value("Known slip").run())
    assert not page.error
