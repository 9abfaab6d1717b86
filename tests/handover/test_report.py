import html
import re
from io import BytesIO

import pytest

import islib_core as il
from islib_core.instances.decisions import choose
from islib_core.workflow import steps
from islib_core.workflow.project_state import Entry
from islib_core.workflow.replay import Replay
from tests.handover.support import QUICK, RECIPE, guarded_tab, small_plant


def words(analysis, **options):
    """What a reader of the report sees, without its charts."""
    stream = BytesIO()
    il.write_report(analysis, stream, **options)
    body = re.search(r"(?s)<body>(.*?)<script", stream.getvalue().decode())[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture(scope="module")
def decided(plant):
    """The example, with a decision of each kind."""
    times = plant.table.index
    recipe = RECIPE.changed(
        clean={"excluded_periods": [{"start": times[0], "end": times[99], "note": "Calibration"}]},
        input_choices={"added": [("LI-303 Drum level", 0)]},
        faults=[{"start": times[-50], "end": times[-1], "note": "Fouled probe"}],
        window={"steps": 40},
    )
    analysis = il.Analysis(plant.table, recipe)
    change = {2: {"accepted": False, "name": "Trial", "note": "New catalyst"}}
    choices = choose(analysis.result(steps.REGIONS), recipe.region_choices, change)
    return analysis.revised(recipe.changed(region_choices=choices)).run()


def test_the_verdict_comes_first_and_every_decision_has_its_reason(decided):
    record = [Entry(what="Reject region 2", note="Agreed with the shift")]
    text = words(Replay(decided, ("A tag is new.",)), title="Column", record=record)
    assert text.index(decided.comparison.summary) < text.index("A tag is new.") < text.index("Data")
    regions = decided.result(steps.DECISIONS).table
    for expected in (
        *regions["reason"],
        f"rejected engineer {regions.at[2, 'reason']} New catalyst",
        *("Calibration", "Fouled probe", "Reject region 2 Agreed with the shift"),
        *decided.comparison.table.index,
        f"{decided.comparison.table.at[decided.comparison.recommended, 'r2']:.3f}",
        "Steps 40 100",
        f"ISLib {il.__version__}",
    ):
        assert expected in text
    assert re.search(r"LI-303 Drum level at the same time .{0,40}yes engineer", text)


@pytest.mark.parametrize("target", [None, RECIPE.goal.target])
@pytest.mark.parametrize("skipped", [(), ("clean", "regions", "window", "variables")])
def test_skipped_steps_and_no_test_rows(target, skipped):
    recipe = il.Recipe.of(goal={"target": target, "test_share": 0}, skipped=skipped)
    text = words(il.Analysis(small_plant().reset_index(drop=True), recipe))
    assert "There are no test rows" in text
    assert ("Skipped" in text) == bool(skipped)
    assert not re.search(r"\b(nan|None|NaT)\b", text)


def test_a_caution_stands_in_the_verdict():
    frame = small_plant().copy()
    frame.iloc[1_200:, :3] += 30
    analysis = il.Analysis(frame, QUICK.changed(goal={}))
    (caution,) = analysis.comparison.cautions
    text = words(analysis)
    assert text.index(f"Caution: {caution}") < text.index("Approved by")


def test_it_opens_offline_draws_every_chart_and_prints(browser, decided, tmp_path):
    il.write_report(decided, tmp_path / "report.html")
    page, _ = guarded_tab(browser)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto((tmp_path / "report.html").as_uri())
    charts = page.locator(".chart").count()
    page.locator(".chart .main-svg").last.wait_for(state="attached")
    assert page.locator(".chart:has(.main-svg)").count() == charts >= 10
    assert ([url for url in requests if not url.startswith("data:")], errors) == ([page.url], [])
    assert page.evaluate("document.body.scrollWidth <= document.body.clientWidth")
    assert 4 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 12

    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<img src=x.png onerror=ran=1>')")
    page.wait_for_function("() => document.images[0].complete")
    assert page.evaluate("window.ran") is None
    assert any("Content Security Policy" in error for error in errors)
