"""Steps through Python, in a process of their own: prints each one's wall and CPU time."""

import json
import sys
from collections.abc import Callable
from io import BytesIO
from time import perf_counter, process_time
from typing import Any

import numpy as np

import islib_core as il
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.reduction import REDUCTION

MAIN_JOB = ("read", "clean", "regions", "window", "variables", "train", "score")
OTHER_FEATURES = ("read", "health", "monitor", "entries", "classify")


def main(path: str, target: str, *names: str) -> None:
    analysis = Analysis(path, Recipe.of(goal={"target": target, "test_share": 0}))
    result = analysis.result

    def classify() -> Any:
        high = float(np.nanquantile(result(steps.DATA).column(target), 0.95))
        return il.train_classifier(result(steps.DATA), target, above=high)

    work: dict[str, Callable[[], Any]] = {
        "read": lambda: result(steps.DATA),
        "clean": lambda: result(steps.CLEAN),
        "regions": lambda: result(steps.REGIONS),
        "window": lambda: result(steps.WINDOW),
        "variables": lambda: result(steps.VARIABLES),
        "train": lambda: result(steps.MONITOR),
        "score": lambda: result(steps.MONITOR).score(result(steps.DATA)),
        "export": lambda: il.write_table(result(REDUCTION).frame(), BytesIO(), "csv"),
        "health": lambda: il.assess(result(steps.DATA)),
        "monitor": lambda: il.train(result(steps.DATA)),
        "entries": lambda: il.check_entries(result(steps.DATA)),
        "classify": classify,
    }
    wall, cpu = {}, {}
    for name in names:
        began = perf_counter(), process_time()
        work[name]()
        wall[name], cpu[name] = perf_counter() - began[0], process_time() - began[1]
    table = result(steps.DATA)
    notes = analysis.notes(steps.VARIABLES) if "variables" in names else []
    size = 8 * len(table) * len(table.tags)
    print(json.dumps({"wall": wall, "cpu": cpu, "table_bytes": size, "notes": notes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
