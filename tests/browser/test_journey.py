"""The whole job in a real browser, from an upload to the downloads."""

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import islib_core as il
from tests.dashboard import choose, download, drag, go, new_tab, press, serving, settle, tick

expect.set_options(timeout=60_000)


@pytest.fixture(params=["simulated", "petrobras"])
def export(request, plant, tmp_path):
    if request.param == "petrobras":
        folder = request.getfixturevalue("public_data")
        return folder / "petrobras" / "real_process_data.csv", "tag100"
    plant.table.frame.to_csv(tmp_path / "plant.csv")
    return tmp_path / "plant.csv", plant.target


def state(page, title):
    return page.get_by_test_id("stSidebar").get_by_test_id("stPageLink").filter(has_text=title)


def test_from_upload_to_export(browser, export, islib_home, tmp_path):
    path, target = export
    with serving(islib_home) as (address, server):
        requests = []
        page = new_tab(browser, address, requests)
        page.locator("input[type=file]").first.set_input_files(path)
        page.get_by_text("Predict a target").click()
        settle(page)
        choose(page, "Target", target)
        drag(page)
        expect(page.get_by_role("button", name="Start the test period")).to_be_visible()

        press(page, "Run all steps")
        expect(state(page, "Models")).to_contain_text("done")
        go(page, "Regions")
        tick(page)
        expect(state(page, "Window")).to_contain_text("stale")
        press(page, "Undo")
        expect(state(page, "Models")).to_contain_text("done")

        go(page, "Window")
        page.get_by_text("Published cut", exact=True).last.click()
        expect(state(page, "Models")).to_contain_text("stale")
        go(page, "Variables")
        tick(page)
        expect(page.get_by_role("button", name="Back to the suggestion")).to_be_visible()
        for title in ("Health", "Models", "Monitor", "Projects", "Export"):
            go(page, title)
            assert not page.locator(
                "[data-testid=stException], [data-testid=stAlertContentError]"
            ).count()
        reduced = pd.read_parquet(download(page, "Parquet")).set_index("Time")

        listening = [
            each for each in psutil.Process(server.pid).net_connections() if not each.raddr
        ]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        assert all(url.startswith((address, "blob:", "data:")) for url in requests)
        page.close()

    original = il.read(path).frame
    assert 0 < len(reduced) < len(original)
    pd.testing.assert_frame_equal(
        reduced, original.loc[reduced.index], check_names=False, check_categorical=False
    )


def test_a_job_survives_a_refresh_and_a_decision_survives_a_kill(browser, islib_home):
    with serving(islib_home) as (address, _):
        page = new_tab(browser, address)
        press(page, "Example plant")
        go(page, "Regions")
        tick(page)
        page.get_by_role("button", name="Run all steps").click()
        page.get_by_role("heading", name="Models").wait_for()
        page.reload()
        expect(state(page, "Models")).to_contain_text("done")
        settle(page)
        link, verdict = page.url, page.get_by_test_id("stMain").locator("strong").first.inner_text()
        page.close()
    with serving(islib_home) as (restarted, _):
        page = new_tab(browser, link.replace(address, restarted))
        expect(page.get_by_test_id("stMain").locator("strong").first).to_have_text(verdict)
        expect(page.get_by_role("button", name="Undo")).to_be_enabled()
        page.close()
