"""The dashboard in a real browser: from a click until the page is drawn."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter, sleep
from typing import Any

import psutil

from benchmarks import plants
from benchmarks.harness import Figure
from benchmarks.plants import Export
from benchmarks.processes import memory, size
from tests import dashboard as drive

_PAGES = ("Health", "Regions", "Window", "Variables", "Models", "Export", "Monitor", "Data")
_EXAMPLE = (8_640, 15)
_REPEATS = 3
_EMPTY_APP = """
import sys
import streamlit as st

def main():
    st.title("Empty")

config = {"server.address": "127.0.0.1", "server.port": int(sys.argv[2]), "server.headless": True}
st.App(main).run(config={**config, "logger.level": "warning", "browser.gatherUsageStats": False})
"""


def first_page() -> Iterator[Figure]:
    with TemporaryDirectory() as folder, drive.browsing() as browser:
        script = Path(folder) / "empty.py"
        script.write_text(_EMPTY_APP)
        bare = (sys.executable, str(script))
        ours, empty = [], []
        for _ in range(5):
            ours.append(_cold_start(browser, folder, drive.ISLIB))
            empty.append(_cold_start(browser, folder, bare))
    ratio = median(ours) / median(empty)
    measured = f"{ratio:.2f}× an empty Streamlit app ({median(ours):.2f} s)"
    yield Figure("First page, from a cold start", measured, "≤ 1.5×", ratio <= 1.5)


def every_size() -> Iterator[Figure]:
    for shape in (*plants.PAPER_SIZES, plants.WIDE):
        with plants.simulated(*shape) as export, _opened(export) as (_, figure):
            yield figure
    for export in plants.real():
        with _opened(export) as (_, figure):
            yield figure


def plant_year() -> Iterator[Figure]:
    reactions, heaviest = [], 0
    for shape in (_EXAMPLE, plants.YEAR):
        with plants.simulated(*shape) as export, _opened(export) as (page, figure):
            yield figure
            sent: list[int] = []
            page.on("websocket", lambda socket, sent=sent: _count_frames(socket, sent))
            page.reload()
            drive.settle(page)
            reactions.append(_reactions(page))
            heaviest = max(sent)
    for name, small in reactions[0].items():
        large = reactions[1][name]
        measured = f"{large / small:.2f}× the example ({large:.2f} s against {small:.2f} s)"
        yield Figure(f"Plant-year, {name}", measured, "≤ 2×, aim 1 s", large <= 2 * small)
    yield Figure("Plant-year, largest message", size(heaviest), "≤ 2 MB", heaviest <= 2e6)


def _cold_start(browser: Any, home: str, command: tuple[str, ...]) -> float:
    page, start = browser.new_page(), perf_counter()
    with drive.serving(home, command=command) as (address, _):
        page.goto(address)
        page.locator("h1").wait_for()
        seconds = perf_counter() - start
    page.close()
    return seconds


@contextmanager
def _opened(export: Export) -> Iterator[tuple[Any, Figure]]:
    """A tab that has been through every step, and how long each took the first time."""
    with (
        TemporaryDirectory() as home,
        drive.serving(home, "--data-dir", str(export.path.parent)) as (address, server),
        drive.browsing() as browser,
    ):
        peaks = [0]
        Thread(target=_watch, args=(psutil.Process(server.pid), peaks), daemon=True).start()
        page = drive.new_tab(browser, address)
        seconds = {"open": _timed(drive.choose, page, "data folder", export.path.name)}
        page.get_by_text("Predict a target").click()
        drive.settle(page)
        drive.choose(page, "Target", export.target)
        seconds |= {title: _timed(_first_visit, page, title) for title in _PAGES[:-1]}
        seconds["Entries"] = _timed(drive.go, page, "Entries")
        _label_by_limit(page, export)
        seconds["Rare faults"] = _timed(drive.press, page, "Use these labels")
        if page.get_by_test_id("stAlertContentError").count():
            del seconds["Rare faults"]  # Too few faults before the test period: nothing was timed.
        each = ", ".join(f"{name} {value:.1f}" for name, value in seconds.items())
        peer = f"`read_csv` {export.read_csv_seconds:.2g} s"
        yield page, Figure(f"{export.name}, browser", f"{each} s; peak {size(peaks[0])}; {peer}")


def _first_visit(page: Any, title: str) -> float:
    idle: float = drive.go(page, title)
    ask = page.get_by_test_id("stMain").get_by_role("button", name="Run PCMCI")
    return idle + drive.press(page, "Run PCMCI") if ask.count() else idle


def _label_by_limit(page: Any, export: Export) -> None:
    drive.go(page, "Rare faults")
    page.get_by_text("A limit on a tag").click()
    drive.settle(page)
    drive.choose(page, "Tag", export.target)
    page.get_by_label("Fault above").fill(str(export.high))
    page.keyboard.press("Enter")
    drive.settle(page)


def _reactions(page: Any) -> dict[str, float]:
    times: dict[str, list[float]] = {}

    def note(name: str, *action: Any) -> None:
        times.setdefault(name, []).append(_timed(*action))

    for _ in range(_REPEATS):
        for title in _PAGES:
            note(f"opening {title}", drive.go, page, title)
        note("zooming a trend", drive.drag, page)
    drive.go(page, "Regions")
    for _ in range(2 * _REPEATS):
        note("ticking a region", drive.tick, page)
    return {name: median(each) for name, each in times.items()}


def _timed(action: Callable[..., float], *arguments: Any) -> float:
    """An action ends by waiting to see that the page stays quiet, and says for how many ms."""
    start = perf_counter()
    idle = action(*arguments)
    return perf_counter() - start - idle / 1_000


def _count_frames(socket: Any, sent: list[int]) -> None:
    socket.on("framereceived", lambda frame: sent.append(len(frame)))


def _watch(process: psutil.Process, peaks: list[int]) -> None:
    while held := memory(process):
        peaks[0] = max(peaks[0], held)
        sleep(0.02)


CASES = (first_page, plant_year, every_size)
