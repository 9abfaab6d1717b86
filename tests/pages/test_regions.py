import json

import pytest

from islib_core.instances.decisions import choose, decide
from islib_core.instances.regions import find_regions
from islib_core.instances.settings import RegionChoices
from islib_core.reporting.figures import regions as figures
from islib_core.workflow import steps


def said(page):
    return " ".join(each.value for each in page.markdown).replace("\\", "")


def test_without_data_it_links_back(visit):
    assert "no data yet" in visit("regions").info[0].value


def test_opens_with_its_finding_charts_and_table(visit, project):
    page = visit("regions", project)
    assert "1 of 4 regions looks like a shutdown" in said(page)
    assert "from 3 of 4 regions" in said(page)
    assert len(page.get("plotly_chart")) == 3
    shown = page.dataframe[0].value[["region", "accepted"]].to_numpy().tolist()
    assert shown == [[4, False], [1, True], [2, True], [3, True]]


@pytest.mark.parametrize("tab", ["Map", "Region against region", "Number of regions"])
def test_each_view_is_drawn(visit, settle, project, tab):
    page = visit("regions", project)
    first = page.get("plotly_chart")[-1].proto.spec
    page.session_state["regions:evidence"] = tab
    shown = settle(page).get("plotly_chart")[-1].proto.spec
    assert shown != first
    assert json.loads(shown)["data"]


def test_a_rejection_survives_a_new_count_and_can_be_taken_back(visit, settle, project):
    regions = project.analysis.result(steps.REGIONS)
    choices = choose(regions, RegionChoices(), {3: {"accepted": False}})
    project.decide("Reject region 3", project.state.revision, region_choices=choices)
    remaining = project.analysis.result(steps.ACCEPTED_ROWS).sum()

    page = visit("regions", project)
    page.number_input("regions:count").set_value(7)
    assert len(settle(page).dataframe[0].value) == 7
    assert project.analysis.result(steps.ACCEPTED_ROWS).sum() == pytest.approx(remaining, abs=20)

    next(button for button in page.button if button.label == "Back to the suggestions").click()
    assert "from 6 of 7 regions" in said(settle(page))


def test_can_be_skipped(visit, settle, project):
    page = visit("regions", project)
    page.toggle[0].set_value(True)
    assert "skipped" in settle(page).info[0].value
    assert project.analysis.result(steps.ACCEPTED_ROWS).all()


def test_figures_say_rejected_in_words_and_keep_names_as_text(plant):
    regions = find_regions(plant.table)
    decisions = decide(regions, choose(regions, RegionChoices(), {4: {"name": "<b>Stop"}}))
    for figure in (
        figures.ranking_bars(regions, decisions),
        figures.region_map(regions, decisions),
        figures.region_trends(plant.table, regions, decisions, plant.table.tags[:2], highlight=4),
    ):
        assert "4 &lt;b&gt;Stop (rejected)" in str(figure.to_dict())
        assert "<b>" not in str(figure.to_dict())
