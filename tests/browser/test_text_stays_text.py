"""Tag names, notes and file names are shown as they are, and cause no request."""

import csv
import json
import re

import pandas as pd
import pytest

import islib_core as il
from islib_core.instances.decisions import choose
from islib_core.workflow import steps
from islib_core.workflow.store import Store
from tests.dashboard import go, serving, settle
from tests.handover.support import AWKWARD, RECIPE, awkward_plant, export, guarded_tab

NOTES = (
    *AWKWARD,
    *("# h", "1. one", "- item", "> quote", "a | b", "~~s~~ _i_", "&amp; &#60;", "\\*", "[^1]"),
    *("a -> b <- c <-> d -- e >= f <= g ~= h", ":+1: :100: :-1: :8ball:", ":streamlit: :small[r]"),
    *("<http://h.invalid>", "WWW.i.invalid", "mailto:j@k.invalid", "http://1.invalid", "(c) ..."),
)
FILE_NAME = "![x](a.invalid) $x$ `c` __b__ www.l.invalid.csv"

# What the awkward names would turn into, if they were read as markup.
_MARKUP = """() => [...document.querySelectorAll('body *')].filter(element =>
    element.matches('a[href*=invalid], a[*|href*=invalid], img[src*=invalid], .katex, del')
    || element.matches('strong, em, i, code, span[style*=color], tspan[style*=italic]')
        && /^[bcir]$/.test(element.textContent) && !element.closest('[data-testid=stCode]')
    || !element.children.length && element.textContent.includes('😄')
).map(element => element.outerHTML.slice(0, 300))"""
_CHARTS = "charts => JSON.stringify(charts.map(chart => [chart.data, chart.layout]))"


def markup_in(page):
    """Also what a chart would show only under the pointer."""
    charts = page.locator(".js-plotly-plot").evaluate_all(_CHARTS)
    unescaped = re.findall(r".{0,60}(?:<img|<a href|</?script|<i>i|\$x).{0,40}", charts)
    return [*page.evaluate(_MARKUP), *unescaped, *filter(None, [page.evaluate("window.ran")])]


@pytest.fixture
def project(islib_home, tmp_path):
    frame, target = awkward_plant()
    frame.index.name = "<i>i</i> **b**"
    start = frame.index[0]
    recipe = RECIPE.changed(
        goal=RECIPE.goal.changed(target=target),
        clean={"excluded_periods": [{"start": start, "end": start, "note": n} for n in NOTES]},
        classifier={"label": target, "above": float(frame[target].quantile(0.9))},
    )
    path = export(tmp_path / FILE_NAME, frame)
    made = Store(islib_home / "projects").create([path], recipe, name=AWKWARD[0] + AWKWARD[1])
    regions = made.analysis.result(steps.REGIONS)
    named = zip(regions.ranking.index, AWKWARD, strict=False)
    changes = {region: {"name": name, "note": name} for region, name in named}
    choices = choose(regions, recipe.region_choices, changes)
    made.decide(AWKWARD[3], note=AWKWARD[6], region_choices=choices)
    return made


def views(page):
    """Open each of a page's tabs and views in turn."""
    yield "first view"
    main = page.get_by_test_id("stMain")
    switches = main.get_by_role("tab").or_(main.locator("[class*=st-key-health-view] button"))
    for switch in switches.all():
        if switch.is_visible():
            switch.click()
            settle(page)
            yield switch.inner_text()


def saved(page, label, folder):
    with page.expect_download() as pending:
        page.get_by_test_id("stDownloadButton").filter(has_text=label).get_by_role(
            "button"
        ).first.click()
    path = folder / pending.value.suggested_filename
    pending.value.save_as(path)
    return path


def test_in_every_page_and_download(browser, project, islib_home, tmp_path):
    page, outside = guarded_tab(browser)
    found, shown = {}, {}
    titles = ("Health", "Regions", "Window", "Variables", "Models", "Monitor", "Entries")
    with serving(islib_home) as (address, _):
        page.goto(f"{address}/?project={project.id}")
        settle(page)
        for title in ("Data", *titles, "Rare faults", "Projects", "Export"):
            go(page, title)
            for view in views(page):
                found[title, view] = (
                    markup_in(page) + page.get_by_test_id("stException").all_inner_texts()
                )
            shown[title] = page.get_by_test_id("stApp").inner_text().replace("\u2060", "")
        assert page.get_by_test_id("stDataFrame").count()
        assert not page.locator("[aria-label='Download as CSV']").count()
        report, text, sheet = (saved(page, name, tmp_path) for name in ("Report", "CSV", "Excel"))

        go(page, "Data")
        page.get_by_text("Open other data as a new project").click()
        bad = {"name": FILE_NAME, "mimeType": "text/csv", "buffer": AWKWARD[0].encode()}
        page.get_by_test_id("stFileUploader").filter(has_text="Historian").locator(
            "input"
        ).set_input_files(bad)
        page.get_by_test_id("stAlertContentError").wait_for()
        found["Data", "refusal"] = markup_in(page)

    page.goto(report.as_uri())
    page.locator(".chart .main-svg").last.wait_for(state="attached")
    found["report", ""], shown["report"] = markup_in(page), page.locator("body").inner_text()
    assert not any(found.values()), json.dumps(
        [each for each in found.items() if each[1]], indent=1
    )
    assert outside == []
    assert len(found) >= 25
    for place in ("Health", "report"):
        assert [note for note in NOTES if note not in shown[place]] == []

    names = list(project.analysis.result(steps.DATA).frame.columns)
    assert set(AWKWARD) <= set(names)
    assert list(il.read(text).frame.columns) == list(il.read(sheet).frame.columns) == names
    assert list(pd.read_excel(sheet, engine="calamine").columns[1:]) == names
    with text.open(encoding="utf-8-sig", newline="") as stream:
        header = next(csv.reader(stream))
    assert {"FIC_101*", "-dP"} <= set(header)
    assert not any(cell.startswith("=") for cell in header)
