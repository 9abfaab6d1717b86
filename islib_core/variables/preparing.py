"""The least cleaning that a search needs."""

from dataclasses import replace

import numpy as np

from islib_core.data.cleaning.preparation import learn_preparation
from islib_core.data.intake import MIN_ROWS, usable_tags
from islib_core.data.stops import learn_stop_rule
from islib_core.data.table import TagTable
from islib_core.variables.settings import VariableSettings


def prepared(
    table: TagTable, target: str, settings: VariableSettings
) -> tuple[TagTable, list[str]]:
    """The table to search, and notes.

    An unknown tag in the settings is a mistake, unless cleaning may have removed it.
    """
    usable_tags(table, target)
    if table.preparation is None:
        table.require([*settings.forced_tags, *settings.forbidden_tags, *settings.candidate_tags])
        preparation = learn_preparation(table, target)
        table = replace(preparation.apply(table), preparation=preparation)

    # In a shutdown everything falls at once, which would link every tag to every other.
    rule = learn_stop_rule(table)
    table, stopped = replace(table, stop_rule=rule), rule.idle(table)
    running = np.where(stopped, np.nan, table.column(target))
    if not stopped.any() or np.count_nonzero(~np.isnan(running)) < MIN_ROWS:
        return table, []
    note = f"{stopped.sum():,} rows of a stopped plant were left out of the search."
    return table.with_values({target: running}), [note]
