from islib_core.workflow.examples import BOILER
from islib_core.workflow.tool_steps import CLASSIFIER, CLASSIFIER_IN_USE


def button(page, label):
    return next(each for each in page.button if each.label.startswith(label))


def shares(page):
    return [float(metric.value.rstrip("%")) for metric in page.metric]


def test_without_data_it_offers_the_example(visit):
    page = visit("rare_faults")
    assert "no data yet" in page.info[0].value
    assert button(page, "Example boiler")


def test_the_threshold_trades_sensitivity_for_specificity_without_retraining(
    visit, settle, open_example
):
    boiler = open_example(BOILER)
    page = visit("rare_faults", boiler)
    study, before = boiler.analysis.result(CLASSIFIER), shares(page)
    settle(page.slider[0].set_value(0.9).run())
    assert shares(page)[0] < before[0]
    assert shares(page)[1] > before[1]
    assert boiler.analysis.result(CLASSIFIER) is study
    assert boiler.analysis.result(CLASSIFIER_IN_USE).threshold == 0.9
    settle(button(page, "Back to").click().run())
    assert shares(page) == before
    for tab, charts in (("Inputs", 5), ("Sample size", 4)):
        page.session_state["classifier:evidence"] = tab
        assert len(settle(page).get("plotly_chart")) == charts


def test_one_class_is_explained_and_another_rule_can_be_given(visit, settle, project):
    page = visit("rare_faults", project)
    settle(button(page, "Use these labels").click().run())
    assert "only one class" in page.error[0].value
    settle(page.radio[0].set_value("A limit on a tag").run())
    page.selectbox[0].set_value("LI-303 Drum level")
    settle(page.number_input[0].set_value(55).run())
    settle(button(page, "Use these labels").click().run())
    assert not page.error
    assert "LI-303 Drum level" not in project.analysis.result(CLASSIFIER_IN_USE).tags
