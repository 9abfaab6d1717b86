from islib_core.data.periods import Period
from islib_core.workflow import steps


def table(page):
    return page.dataframe[0].value


def press(page, label):
    next(button for button in page.button if button.label == label).click()


def test_without_data_it_says_what_it_is_for(visit):
    assert "no data yet" in visit("models").info[0].value


def test_it_opens_with_the_verdict_and_every_view_draws(visit, settle, project):
    page = visit("models", project)
    assert "is better on RMSE" in page.main.markdown[0].value
    assert table(page)["Faults caught"].tolist() == ["1 of 1"] * 3
    assert page.get("download_button")
    for view, charts in {"Alarms": 1, "Predictions": 1, "Errors": 2, "Tags": 1}.items():
        page.session_state["models:view"] = view
        assert len(settle(page).get("plotly_chart")) == charts


def test_a_fault_is_marked_and_removed_without_retraining(visit, settle, project):
    project.decide("No label", goal=project.state.recipe.goal.changed(label=None))
    page = visit("models", project)
    trained = project.analysis.result(steps.CANDIDATES)
    assert "Alarms" in table(page) and "False alarms" not in table(page)

    page.session_state[f"zoom:models:{project.id}"] = Period.between(
        "2025-03-27 10:00", "2025-03-28"
    )
    press(settle(page), "Mark this period as a fault")
    assert table(settle(page))["Faults caught"].tolist() == ["1 of 1"] * 3
    press(page, "Remove")
    assert "Faults caught" not in table(settle(page))
    assert project.analysis.result(steps.CANDIDATES) is trained


def test_ticked_models_are_trained_and_their_tuning_is_shown(visit, settle, project):
    project.decide("Tune", models={"model": {"tune": True, "tuning_trials": 3}})
    page = visit("models", project)
    page.pills[0].set_value(["ridge", "cca"])
    page.pills[1].set_value(["reduced"])
    press(page, "Train and compare")
    assert [name.partition(",")[0] for name in table(settle(page)).index] == ["Ridge", "CCA"]
    page.session_state["models:view"] = "Tuning"
    assert any("3 trials" in caption.value for caption in settle(page).caption)


def test_without_a_test_period_the_models_can_still_be_taken(visit, project):
    project.decide("No test", goal={"test_share": 0, "label": "Fault"})
    page = visit("models", project)
    assert "not compared" in page.main.markdown[0].value
    assert len(table(page)) == 6 and page.get("download_button")
