"""The main job through Python, in a process of its own: prints each step's wall and CPU time."""

import json
import sys
from collections.abc import Callable
from time import perf_counter, process_time
from typing import Any

from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.recipe import Recipe


def main(path: str, target: str) -> None:
    analysis = Analysis(path, Recipe.of(goal={"target": target, "test_share": 0}))
    work: dict[str, Callable[[], Any]] = {
        "read": lambda: analysis.result(steps.DATA),
        "clean": lambda: analysis.result(steps.CLEAN),
        "regions": lambda: analysis.result(steps.REGIONS),
        "window": lambda: analysis.result(steps.WINDOW),
        "variables": lambda: analysis.result(steps.VARIABLES),
        "train": lambda: analysis.result(steps.MONITOR),
        "score": lambda: analysis.result(steps.MONITOR).score(analysis.result(steps.DATA)),
    }
    wall, cpu = {}, {}
    for name, step in work.items():
        began = perf_counter(), process_time()
        step()
        wall[name], cpu[name] = perf_counter() - began[0], process_time() - began[1]
    table = analysis.result(steps.DATA)
    facts = {
        "table_bytes": 8 * len(table) * len(table.tags),
        "notes": analysis.notes(steps.VARIABLES),
    }
    print(json.dumps({"wall": wall, "cpu": cpu, **facts}))


if __name__ == "__main__":
    main(*sys.argv[1:])
