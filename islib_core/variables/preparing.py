"""The least cleaning that a search needs, for data that has had none."""

import numpy as np

from islib_core.data.cleaning.preparation import Preparation, learn_preparation
from islib_core.data.intake import MIN_ROWS, usable_tags
from islib_core.data.stops import learn_stop_rule
from islib_core.data.table import TagTable
from islib_core.variables.settings import VariableSettings


def prepared(
    table: TagTable, target: str, settings: VariableSettings, preparation: Preparation | None
) -> tuple[TagTable, list[str]]:
    """The table to search, and notes. With a `preparation`, the table is taken as it is.

    An unknown tag in the settings is a mistake, unless cleaning may have removed it.
    """
    if preparation is not None:
        return table, []
    usable_tags(table, target)
    table.require([*settings.forced_tags, *settings.forbidden_tags, *settings.candidate_tags])
    table = learn_preparation(table, target).apply(table)

    # In a shutdown everything falls at once, which would link every tag to every other.
    stopped = learn_stop_rule(table).idle(table)
    running = np.where(stopped, np.nan, table.column(target))
    if not stopped.any() or np.count_nonzero(~np.isnan(running)) < MIN_ROWS:
        return table, []
    note = f"{stopped.sum():,} rows of a stopped plant were left out of the search."
    return table.with_values({target: running}), [note]
