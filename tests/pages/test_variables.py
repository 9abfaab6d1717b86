import pytest

from islib_core.data.example import DRIVERS, TARGET
from islib_core.variables.settings import InputChoices
from islib_core.workflow import steps


def decide(project, **parts):
    project.decide("Set up the test", project.state.revision, "", **parts)


@pytest.fixture
def predicting(project):
    decide(project, goal=project.state.recipe.goal.changed(target=TARGET))
    return project


def words(page):
    elements = [*page.markdown, *page.caption, *page.info, *page.error]
    return " ".join(element.value for element in elements).replace("\\", "")


def button(page, label):
    return next(each for each in page.button if each.label.startswith(label))


def test_without_data_the_page_says_what_it_is_for(visit):
    assert "Find the tags that drive a target" in words(visit("variables"))


def test_the_examples_drivers_are_selected_and_every_view_opens(visit, settle, predicting):
    page = visit("variables", predicting)
    assert "PCMCI selects 3 inputs" in words(page)
    assert "The maximum lag of 3 is long enough" in words(page)
    assert set(predicting.analysis.result(steps.INPUTS)) == set(DRIVERS)
    for view in ("Causal graph", "Input over target", "Number of inputs"):
        page.session_state["variables:view"] = view
        assert len(settle(page).get("plotly_chart")) == 2
    page.session_state["variables:view"] = "Tags set aside"
    assert (
        "duplicate of TI-302A Top temperature" in settle(page).dataframe[-1].value["Why"].tolist()
    )


def test_methods_are_compared_on_request(visit, settle, predicting):
    page = visit("variables", predicting)
    page.session_state["variables:view"] = "Compare methods"
    settle(page).multiselect("variables:compared").set_value(["pcmci", "pearson"])
    page.session_state["variables:view"] = "Compare methods"
    button(settle(page), "Compare (").click()
    page.session_state["variables:view"] = "Compare methods"
    assert settle(page).dataframe[-1].value.index.tolist() == ["pcmci", "pearson"]


def test_a_slow_method_waits_with_its_estimate(visit, settle, predicting):
    page = visit("variables", predicting)
    page.selectbox("variables:method").select("backward-forest")
    assert "seconds" in button(settle(page), "Run Backward forest").label
    assert not predicting.analysis.ready(steps.VARIABLES)


def test_the_suggested_maximum_lag_is_one_click(visit, settle, predicting):
    page = visit("variables", predicting)
    page.number_input("variables:max_lag").set_value(1)
    button(settle(page), "Use a maximum lag of 3").click()
    settle(page)
    assert predicting.state.recipe.variables.max_lag == 3


def test_unticking_every_input_is_explained_and_can_be_taken_back(visit, settle, predicting):
    decide(predicting, input_choices=InputChoices(removed=DRIVERS))
    page = visit("variables", predicting)
    assert "No input is left" in words(page)
    button(page, "Back to the suggestion").click()
    settle(page)
    assert predicting.state.recipe.input_choices == InputChoices()


def test_without_a_target_repeats_can_go_and_a_tag_can_be_explored(visit, settle, project):
    decide(project, goal=project.state.recipe.goal.changed(target=None))
    page = visit("variables", project)
    button(page, "Leave out the repeats").click()
    settle(page).selectbox[0].select("TI-202 Reactor temperature")
    assert "PCMCI selects" in words(settle(page))
    assert "FI-201 Steam flow" in page.get("plotly_chart")[0].proto.spec
    tags = {tag for tag, _ in project.analysis.result(steps.INPUTS)}
    assert "TI-302A Top temperature" in tags
    assert "TI-302B Top temperature" not in tags
