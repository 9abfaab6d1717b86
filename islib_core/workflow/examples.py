"""Data to try ISLib on. An example is written as a file and opened like any other export."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from islib_core.data.public_sets import PublicSet, available
from islib_core.progress import Progress
from islib_core.workflow.goal import Goal
from islib_core.workflow.opening import open_files
from islib_core.workflow.project import Project
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.store import Store

if TYPE_CHECKING:
    from islib_core.data.table import TagTable

# The data files, the separate test files, and the recipe to start from.
_Written = tuple[list[Path], list[Path], Recipe]


@dataclass(frozen=True)
class Example:
    name: str
    description: str
    write: Callable[[Path], _Written]
    credit: str = ""

    def open(self, store: Store, progress: Progress) -> Project:
        with TemporaryDirectory() as folder:
            files, tests, recipe = self.write(Path(folder))
            about = {"name": self.name, "credit": self.credit}
            return open_files(files, recipe, store, progress, tests=tests, **about)


def examples() -> list[Example]:
    """The simulated plant, and the public sets if the `examples` extra is installed."""
    public = [
        Example(each.name, each.description, partial(_public, each), each.credit)
        for each in available()
    ]
    return [PLANT, *public]


def _plant(folder: Path) -> _Written:
    from islib_core.data.example import example_plant

    plant = example_plant()
    goal = Goal(target=plant.target, label=plant.fault_label)
    return [_as_export(plant.table, folder / "plant.csv")], [], Recipe(goal=goal)


def _ledger(folder: Path) -> _Written:
    from islib_core.data.entries.example import example_ledger

    ledger = example_ledger()
    recipe = Recipe.of(entries={"label": ledger.label})
    return [_as_export(ledger.table, folder / "ledger.csv")], [], recipe


def _boiler(folder: Path) -> _Written:
    from islib_core.rare_faults.example import example_boiler

    boiler = example_boiler()
    return [_as_export(boiler.table, folder / "boiler.csv")], [], Recipe(classifier=boiler.settings)


def _public(public_set: PublicSet, folder: Path) -> _Written:
    files, tests = public_set.write(folder)
    goal = Goal.of(
        target=public_set.target, test_start=public_set.test_start, label=public_set.label
    )
    return list(files), list(tests), Recipe(goal=goal)


def _as_export(table: "TagTable", path: Path) -> Path:
    """Write a table as a historian would, with a row of units under the names."""
    names = list(table.frame.columns)
    with path.open("w", encoding="utf-8", newline="") as stream:
        units = [["", *(table.units.get(name, "") for name in names)]] if table.units else []
        csv.writer(stream).writerows([[table.index.name or "", *names], *units])
        table.frame.to_csv(stream, header=False, lineterminator="\r\n")
    return path


PLANT = Example(
    "Example plant",
    "A simulated month of a reactor and column: three loads, two shutdowns, a frozen sensor and an "
    "analyser fault.",
    _plant,
)
LEDGER = Example("Example ledger", "Simulated oil transfers with typing slips.", _ledger)
BOILER = Example("Example boiler", "A simulated recovery boiler with a rare fault.", _boiler)
