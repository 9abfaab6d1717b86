import json

import pytest

from islib_core.workflow import steps


def said(page):
    return " ".join(each.value for each in page.markdown).replace("\\", "")


def kept(project):
    return project.analysis.result(steps.REDUCED_ROWS).sum()


def test_without_data_it_links_back(visit):
    assert "no data yet" in visit("window").info[0].value


def test_the_published_cut_is_one_click_away_and_can_be_moved(visit, settle, project):
    page = visit("window", project)
    assert f"{kept(project):,} of 6,306 rows" in said(page)
    assert "the first real visit to Region 2" in said(page)
    names = {trace["name"] for trace in json.loads(page.get("plotly_chart")[0].proto.spec)["data"]}
    assert {"Error on later rows", "Minimum + 10%", "Minimum (published cut)"} < names

    page.button_group("window:keep").set_value("published")
    assert "up to the curve's minimum" in said(settle(page))
    assert kept(project) == project.analysis.result(steps.WINDOW).window.size

    page.button_group("window:keep").set_value("moved")
    settle(page).slider("window:cut").set_value(1_234)
    assert "The first 1,234 of" in said(settle(page))
    assert kept(project) == 1_234


def test_each_view_is_drawn(visit, settle, project):
    page = visit("window", project)
    for tab in ("Validation", "Distributions", "Regions kept", "Kept periods"):
        page.session_state["window:evidence"] = tab
        assert len(settle(page).get("plotly_chart")) == 2
    page.session_state["window:evidence"] = "Where each row went"
    assert settle(page).dataframe[0].value["Rows"].sum() == 8_640


@pytest.mark.parametrize(("skipped", "finding"), [("regions", "of 6,912 rows"), ("window", "")])
def test_either_phase_runs_without_the_other(visit, project, skipped, finding):
    project.decide("Skip", project.state.revision, skipped=[skipped])
    page = visit("window", project)
    assert finding in said(page)
    assert (kept(project) == 6_306) == (skipped == "window")
