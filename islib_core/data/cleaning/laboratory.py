"""Placing a laboratory's results beside the inputs of the moment the sample was drawn."""

from dataclasses import replace

import numpy as np
import pandas as pd

from islib_core.data.health.pace import Pace
from islib_core.data.sampling import Sampling
from islib_core.data.table import TagTable
from islib_core.errors import DataError
from islib_core.numerics.arrays import Ints, Mask


def lone_results(table: TagTable, target: str) -> Mask:
    """Rows that hold a reading of the target and of no other tag."""
    lone = ~np.isnan(table.column(target))
    for tag in table.tags:
        if tag != target and lone.any():
            lone &= np.isnan(table.column(tag))
    return lone


def needs_aligning(table: TagTable, target: str | None) -> bool:
    """Whether the target is sampled slowly, and at times of its own."""
    if target is None or not table.sampling.timed:
        return False
    return Pace.of(table.column(target)).slow and bool(lone_results(table, target).any())


def align_results(table: TagTable, target: str, delay_minutes: float) -> tuple[TagTable, Ints]:
    """Move each result to the last row of inputs at or before its time less the delay.

    Rows that held only a result go, and leave no hole. A result with no inputs near it is left
    out, and where two meet in one row the later stays. Nothing is interpolated. Also returns the
    new position of each old row, −1 for a lone result that found no place.
    """
    if not table.sampling.timed:
        raise DataError(f"This data has no time, so '{target}' cannot be moved by a delay.")
    lone = lone_results(table, target)
    if lone.all():
        return table, np.arange(len(table))
    inputs = table.without([target]).take(~lone)
    sampling = Sampling.of(inputs.index) if lone.any() else table.sampling
    results = np.flatnonzero(~np.isnan(table.column(target)))
    drawn = table.index[results] - pd.Timedelta(minutes=delay_minutes)
    home = np.cumsum(~lone) - 1
    places = inputs.index.searchsorted(drawn, side="right") - 1 if delay_minutes else home[results]
    waited = (drawn - inputs.index[places]).total_seconds()
    placed = (places >= 0) & (waited <= sampling.longest_step)
    values = np.full(len(inputs), np.nan)
    values[places[placed]] = table.column(target)[results[placed]]
    home[lone] = np.where(placed, places, -1)[lone[results]]
    breaks = None
    if table.breaks is not None:
        breaks = np.diff(np.cumsum(table.breaks)[~lone], prepend=0) > 0
    aligned = inputs.with_values({target: values}).select(table.frame.columns)
    return replace(aligned, breaks=breaks, known_sampling=sampling), home
