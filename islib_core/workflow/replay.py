"""Repeating an analysis from its recipe, on the same data or on next month's."""

import os
from dataclasses import dataclass

from islib_core.data.reading.reader import reusable_options
from islib_core.instances.decisions import choose
from islib_core.progress import SILENT, Progress
from islib_core.workflow import steps
from islib_core.workflow.analysis import Analysis
from islib_core.workflow.carrying import carried_over, fingerprint, retargeted
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.source import Given


@dataclass(frozen=True)
class Replay:
    """An analysis that is ready to run, and what in the recipe did not carry over to its data."""

    analysis: Analysis
    notes: tuple[str, ...]

    @property
    def news(self) -> list[str]:
        """The notes, and how the regions here differ from the recipe's. It finds the regions."""
        return [*self.notes, *self.analysis.notes(steps.DECISIONS)]

    def for_target(self, target: str | None) -> "Replay":
        """The same rows and decisions for another target, without reading the data again."""
        recipe, notes = retargeted(self.analysis.recipe, target)
        return Replay(self.analysis.revised(recipe), (*self.notes, *notes))


def portable_recipe(analysis: Analysis) -> Recipe:
    """The recipe to hand out: it reads the next export the same way, and knows its own data."""
    table, recipe = analysis.result(steps.DATA), analysis.recipe
    if analysis.ready(steps.REGIONS) and (regions := analysis.result(steps.REGIONS)):
        # Even where every suggestion was taken, or nothing in later data could be called new.
        recipe = recipe.changed(region_choices=choose(regions, recipe.region_choices))
    return recipe.changed(
        read=reusable_options(table),
        made_on=fingerprint(table, analysis.result(steps.TEST_DATA)),
        known_tags=table.tags,
    )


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
    table = analysis.result(steps.DATA, progress.part(0, 0.8))
    tests = analysis.result(steps.TEST_DATA, progress.part(0.8, 1))
    recipe, notes = carried_over(recipe, table, tests)
    return Replay(analysis.revised(recipe), notes)
