import pytest

from islib_core.data.cleaning.settings import CleanSettings
from islib_core.data.periods import Period
from islib_core.workflow import steps

VIEWS = ["Tags", "Availability", "Trends and outliers", "Correlation", "Changes"]


@pytest.fixture
def view(visit, settle, project):
    def open_view(name):
        page = visit("health", project)
        page.session_state["health:view"] = name
        return settle(page)

    return open_view


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def words(page):
    return " ".join(each.value for each in page.main.markdown).replace("\\", "")


def test_without_data_the_page_says_so(visit):
    assert "no data yet" in visit("health").info[0].value


def test_the_page_opens_with_its_finding_and_the_worst_tag(view, plant):
    page = view("Tags")
    assert "14 of 15 tags look healthy" in words(page)
    assert page.dataframe[0].value["tag"][0] == plant.frozen_tag


@pytest.mark.parametrize("skipped", [(), ("clean",)])
def test_every_view_draws_whether_or_not_cleaning_is_skipped(view, project, skipped):
    project.decide("Set up", skipped=skipped)
    for name in VIEWS:
        page = view(name)
        assert not page.error
        assert page.get("plotly_chart") or page.dataframe or (skipped and page.info)


def test_outliers_are_shown_before_they_are_removed(view, settle, project):
    page = view("Trends and outliers")
    labelled(page.selectbox, "Outlier test").set_value("jolliffe")
    settle(page)
    assert "They stay unless you remove them" in words(page)
    assert project.state.recipe.clean.outliers is None
    labelled(page.button, "Remove them").click()
    settle(page)
    assert project.analysis.result(steps.CLEAN).dropped.count() > 0
    labelled(page.button, "Put them back").click()
    settle(page)
    assert project.state.recipe.clean.outliers is None


def test_a_dragged_period_is_excluded_with_its_note_and_taken_back(view, settle, project, plant):
    page = view("Trends and outliers")
    period = Period(start=plant.table.index[100], end=plant.table.index[199])
    page.session_state[f"zoom:health:{project.id}"] = period
    labelled(settle(page).text_input, "Note").set_value("catalyst change")
    labelled(page.button, "Exclude this period").click()
    settle(page)
    dropped = project.analysis.result(steps.CLEAN).dropped.value_counts()
    assert dropped.to_dict() == {f"excluded: {period} (catalyst change)": 100}
    labelled(page.button, "Take back").click()
    settle(page)
    assert project.state.recipe.clean == CleanSettings()


def test_a_condition_that_leaves_no_rows_can_be_taken_back(view, settle, project):
    page = view("Trends and outliers")
    labelled(page.selectbox, "Is").set_value(">=")
    labelled(page.text_input, "Value").set_value("0")
    labelled(page.button, "Exclude these rows").click()
    settle(page)
    assert "leaves no rows" in page.error[0].value
    labelled(page.button, "Take back").click()
    settle(page)
    assert not page.error


def test_one_of_each_duplicate_can_be_kept(view, settle, project):
    page = view("Correlation")
    labelled(page.button, "Keep one of each").click()
    settle(page)
    assert project.state.recipe.clean.excluded_tags == ("TI-302B Top temperature",)
