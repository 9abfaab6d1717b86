"""The least cleaning that a search needs."""

from dataclasses import replace

import numpy as np

from islib_core.data.cleaning.preparation import learn_preparation
from islib_core.data.health.flags import readings_of
from islib_core.data.health.spikes import find_spikes
from islib_core.data.intake import MIN_ROWS, usable_tags
from islib_core.data.stops import learn_stop_rule
from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.numerics.arrays import Floats
from islib_core.variables.settings import VariableSettings

# In standard deviations. A tag with no reading this far out is not worth searching for spikes.
_WILD = 5


def prepared(
    table: TagTable, target: str, settings: VariableSettings
) -> tuple[TagTable, list[str]]:
    """The table to search, and notes.

    An unknown tag in the settings is a mistake, unless cleaning may have removed it.
    """
    usable_tags(table, target)
    notes: list[str] = []
    if table.preparation is None:
        table.require([*settings.forced_tags, *settings.forbidden_tags, *settings.candidate_tags])
        preparation = learn_preparation(table, target)
        table, notes = _without_spikes(replace(preparation.apply(table), preparation=preparation))

    # In a shutdown everything falls at once, which would link every tag to every other.
    rule = learn_stop_rule(table)
    table, stopped = replace(table, stop_rule=rule), rule.idle(table)
    running = np.where(stopped, np.nan, table.column(target))
    if not stopped.any() or np.count_nonzero(~np.isnan(running)) < MIN_ROWS:
        return table, notes
    note = f"{stopped.sum():,} rows of a stopped plant were left out of the search."
    return table.with_values({target: running}), [*notes, note]


def _without_spikes(table: TagTable) -> tuple[TagTable, list[str]]:
    """A few wild readings make most of a tag's variance, and hide all that it has to tell."""
    cleaned = {}
    for tag in table.varying_tags:
        values = table.column(tag)
        if _has_wild_reading(values) and (spikes := find_spikes(values, table.starts)).any():
            cleaned[tag] = np.where(spikes, np.nan, values)
    if not cleaned:
        return table, []
    return table.with_values(cleaned), [f"Spikes in {listed(cleaned)} were left out of the search."]


def _has_wild_reading(values: Floats) -> bool:
    readings = readings_of(values)
    centred = readings - readings.mean()
    return max(centred.max(), -centred.min()) ** 2 > _WILD**2 * (centred @ centred) / len(centred)
