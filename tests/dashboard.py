"""A real dashboard server and a real browser, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ISLIB = (sys.executable, "-m", "islib_core")
ROOT = Path(__file__).parents[1]


def chromium():
    """The browser's path, or None where there is none."""
    names = (os.environ.get("ISLIB_BROWSER"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(home, *arguments, command=ISLIB, cwd=ROOT, port=None):
    """Start the dashboard on loopback; yield its address and process once it answers."""
    port = port or free_port()
    server = subprocess.Popen(
        [*command, "--port", str(port), "--no-browser", *arguments],
        cwd=cwd,
        stdout=subprocess.DEVNULL,
        env={**os.environ, "ISLIB_HOME": str(home)},
    )
    try:
        address = f"http://127.0.0.1:{port}"
        wait_for(address, server)
        yield address, server
    finally:
        server.kill()
        server.wait()


def wait_for(address, server):
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        try:
            build_opener(ProxyHandler({})).open(f"{address}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.02)
    raise RuntimeError("the dashboard did not start")


@contextmanager
def browsing():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=quiet)


def new_tab(browser, address, requests=None, **options):
    """A tab in a browser profile of its own. What it asks for is added to `requests`."""
    page = browser.new_page(viewport={"width": 1366, "height": 768}, **options)
    page.set_default_timeout(120_000)
    if requests is not None:
        page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    settle(page)
    return page


def settle(page, quiet_ms=400):
    """Wait until the page has been drawn, with no job running, for `quiet_ms`; give when it was."""
    return page.evaluate(
        """quiet => new Promise((done, fail) => {
            const began = performance.now()
            let since = began, wasBusy = true
            const timer = setInterval(() => {
                const busy = !document.querySelector('[data-test-script-state=notRunning] h1')
                    || document.querySelector('[data-testid=stProgress], [data-stale=true], '
                        + '[data-testid=stSkeleton], [data-testid=stFileChipIconSpinner]')
                    || [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
                        .some(chart => chart.offsetParent && !chart.querySelector('.main-svg'))
                const now = performance.now()
                if (busy || wasBusy) since = now
                wasBusy = busy
                if (now - since > quiet) { clearInterval(timer); done(now - since) }
                if (now - began > 300000) { clearInterval(timer); fail('still busy') }
            }, 10)
        })""",
        quiet_ms,
    )


def go(page, title):
    """Open a page from the sidebar."""
    page.get_by_test_id("stSidebar").get_by_test_id("stPageLink").filter(has_text=title).click()
    page.get_by_role("heading", name=title, exact=True).wait_for()
    return settle(page)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    return settle(page)


def drag(page, start=0.3, end=0.5, chart=0):
    """Drag across a trend, between two shares of its width."""
    target = page.get_by_test_id("stPlotlyChart").nth(chart)
    target.scroll_into_view_if_needed()
    box = target.locator(".nsewdrag").first.bounding_box()
    height = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + start * box["width"], height)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], height, steps=4)
    page.mouse.up()
    return settle(page)


def choose(page, label, option):
    """Pick an option in a select box."""
    page.get_by_role("combobox", name=label).first.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    return settle(page)


def tick(page):
    """Toggle the box in the first cell of the first table."""
    table = page.get_by_test_id("stDataFrame").first
    table.evaluate("table => { table.style.scrollMarginTop = '200px'; table.scrollIntoView() }")
    table.locator("tbody tr").first.wait_for(state="attached")
    box = table.bounding_box()
    page.mouse.click(box["x"] + 6, box["y"] + 50)
    table.locator("td[aria-selected=true]").wait_for(state="attached")
    page.keyboard.press("Space")
    return settle(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    return Path(started.value.path())
