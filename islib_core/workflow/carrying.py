"""Fitting a recipe to data, or to a target, other than the one that it was made for."""

from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256

from islib_core.data.entries.settings import EntryChoices
from islib_core.data.periods import Period, on_axis
from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.numerics.arrays import spread
from islib_core.workflow.recipe import Recipe
from islib_core.workflow.split import split

Fitted = tuple[Recipe, tuple[str, ...]]
_AND_TEST = "+"


def fingerprint(table: TagTable, test: TagTable | None = None) -> str:
    """Tells one export from another, by its size and a thousand rows spread over it."""
    sample = table.values(sorted(table.tags), spread(len(table), 1_000))
    own = sha256(f"{len(table)} {table.span}".encode() + sample.tobytes()).hexdigest()[:16]
    return own if test is None else own + _AND_TEST + fingerprint(test)


def carried_over(recipe: Recipe, table: TagTable, test: TagTable | None = None) -> Fitted:
    """The recipe without the decisions that only made sense on other data, and a note for each."""
    made_on, _, tested_on = recipe.made_on.partition(_AND_TEST)
    if recipe.made_on in ("", fingerprint(table, test)):
        return recipe, ()
    notes = list(_tag_changes(recipe, table))
    if tested_on and test is None:
        notes.append("The recipe was tested on a separate file. Here the last rows are the test.")
    if made_on != fingerprint(table):
        fits = [_without_row_numbers, _without_absent_label]
        for fit in [*fits, _with_test_inside] if test is None else fits:
            recipe, more = fit(recipe, table)
            notes += more
    tested = split(table, test, recipe.goal.test_share, recipe.goal.test_start).test
    faults = [period for period in recipe.faults if _applies(period, tested)]
    if lost := len(recipe.faults) - len(faults):
        notes.append(f"Marked faults that belong to other test rows were ignored: {lost}.")
    return recipe.changed(faults=faults, made_on="", known_tags=()), tuple(notes)


def retargeted(recipe: Recipe, target: str | None) -> Fitted:
    """The recipe for another target, without the inputs that were picked for its own."""

    def others(tags: tuple[str, ...]) -> list[str]:
        return [tag for tag in tags if tag != target]

    goal, variables, choices = recipe.goal, recipe.variables, recipe.input_choices
    if target == goal.target:
        return recipe, ()
    picked = choices.added or choices.removed or variables.forced_tags
    note = f"The inputs that were ticked or forced for '{goal.target}' do not apply to this target."
    return recipe.changed(
        goal=goal.changed(target=target, ignored_tags=others(goal.ignored_tags)),
        clean=recipe.clean.changed(excluded_tags=others(recipe.clean.excluded_tags)),
        variables=variables.changed(
            forced_tags=(),
            forbidden_tags=others(variables.forbidden_tags),
            candidate_tags=others(variables.candidate_tags),
        ),
        input_choices={"dropped_tags": others(choices.dropped_tags)},
    ), (note,) if picked else ()


def _tag_changes(recipe: Recipe, table: TagTable) -> Iterator[str]:
    before, now = dict.fromkeys(recipe.known_tags), dict.fromkeys(table.tags)
    if before and (new := [tag for tag in now if tag not in before]):
        yield f"New in this data: {listed(new, 12)}."
    if gone := [tag for tag in before if tag not in now]:
        yield f"Missing from this data: {listed(gone, 12)}."


def _without_row_numbers(recipe: Recipe, table: TagTable) -> Fitted:
    def timed(periods: tuple[Period, ...]) -> list[Period]:
        return [period for period in periods if period.timed]

    unbound = recipe.changed(
        entry_choices=EntryChoices(leave_out=recipe.entry_choices.leave_out),
        clean=recipe.clean.changed(
            excluded_rows=(), excluded_periods=timed(recipe.clean.excluded_periods)
        ),
        classifier=recipe.classifier.changed(periods=timed(recipe.classifier.periods)),
    )
    note = "Rows that the recipe names by number belong to other data, and were ignored."
    return unbound, (note,) if unbound != recipe else ()


def _without_absent_label(recipe: Recipe, table: TagTable) -> Fitted:
    label = recipe.goal.label
    if label is None or label in table.frame.columns:
        return recipe, ()
    note = f"This data has no label column '{label}', so none of its rows is known to be faulty."
    return recipe.changed(goal=recipe.goal.changed(label=None)), (note,)


def _with_test_inside(recipe: Recipe, table: TagTable) -> Fitted:
    start = recipe.goal.test_start
    timed = isinstance(start, datetime) and table.sampling.timed
    if start is None or (timed and table.index[0] < on_axis(start, table.index) <= table.index[-1]):
        return recipe, ()
    note = (
        f"The recipe tests from {start}, which does not fit this data, so the last "
        f"{recipe.goal.test_share:.0%} of rows are the test period."
    )
    return recipe.changed(goal=recipe.goal.changed(test_start=None)), (note,)


def _applies(period: Period, test: TagTable) -> bool:
    return period.timed and test.sampling.timed and bool(period.rows(test.index).any())
