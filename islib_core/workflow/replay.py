"""Repeating an analysis from its recipe, on the same data or on next month's."""

import os
from dataclasses import dataclass
from hashlib import sha256

from islib_core.data.entries.settings import EntryChoices
from islib_core.data.periods import on_axis
from islib_core.data.reading.reader import reusable_options
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import spread
from islib_core.progress import SILENT, Progress
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.source import Given


@dataclass(frozen=True)
class Replay:
    """An analysis that is ready to run, and what in the recipe did not carry over to its data."""

    analysis: Analysis
    notes: tuple[str, ...]


def portable_recipe(analysis: Analysis) -> Recipe:
    """The recipe to hand out: it reads the next export the same way, and knows its own data."""
    table = analysis.result(steps.DATA)
    return analysis.recipe.changed(read=reusable_options(table), made_on=fingerprint(table))


def replay(
    recipe: Recipe | str | os.PathLike[str],
    data: Given,
    test: Given | None = None,
    *,
    progress: Progress = SILENT,
) -> Replay:
    """Read the data and fit the recipe to it. Steps run when their results are asked for."""
    recipe = recipe if isinstance(recipe, Recipe) else Recipe.load(recipe)
    analysis = Analysis(data, recipe, test)
    recipe, notes = carried_over(recipe, analysis.result(steps.DATA, progress))
    return Replay(analysis.revised(recipe), notes)


def carried_over(recipe: Recipe, table: TagTable) -> tuple[Recipe, tuple[str, ...]]:
    """The recipe without the decisions that only made sense on other data, and a note for each."""
    if recipe.made_on in ("", fingerprint(table)):
        return recipe, ()
    notes = []
    if recipe.goal.test_start is not None and not _starts_inside(recipe, table):
        notes.append(
            f"The recipe tests from {recipe.goal.test_start}, which does not fit this data, so the "
            f"last {recipe.goal.test_share:.0%} of rows are the test period."
        )
        recipe = recipe.changed(goal=recipe.goal.changed(test_start=None))
    unbound = recipe.changed(
        entry_choices=EntryChoices(leave_out=recipe.entry_choices.leave_out),
        faults=[period for period in recipe.faults if period.timed],
        clean=recipe.clean.changed(
            excluded_rows=(),
            excluded_periods=[period for period in recipe.clean.excluded_periods if period.timed],
        ),
        classifier=recipe.classifier.changed(
            periods=[period for period in recipe.classifier.periods if period.timed]
        ),
    )
    if unbound != recipe:
        notes.append("Rows that the recipe names by number belong to other data, and were ignored.")
    return unbound.changed(made_on=""), tuple(notes)


def fingerprint(table: TagTable) -> str:
    """Tells one export from another, by its size and a thousand rows spread over it."""
    sample = table.values(sorted(table.tags), spread(len(table), 1_000))
    return sha256(f"{len(table)} {table.span}".encode() + sample.tobytes()).hexdigest()[:16]


def _starts_inside(recipe: Recipe, table: TagTable) -> bool:
    start = recipe.goal.test_start
    if start is None or isinstance(start, int | float):
        return False
    try:
        return table.index[0] < on_axis(start, table.index) <= table.index[-1]
    except DataError:
        return False
