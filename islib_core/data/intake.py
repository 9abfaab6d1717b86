"""Turning what a caller hands over into a tag table, and checking that it can be modelled."""

from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from islib_core.data.table import TagTable
from islib_core.errors import DataError, listed
from islib_core.numerics.arrays import Ints

Data: TypeAlias = TagTable | pd.DataFrame
PerRow = TypeVar("PerRow", pd.DataFrame, pd.Series)

MIN_ROWS = 20


def as_table(data: Data) -> TagTable:
    """A DataFrame as a table in time order, with infinite values missing. It is not changed."""
    if isinstance(data, TagTable):
        # A table caches what it has derived, and its owner may have edited its frame since.
        return replace(data)
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"Expected a TagTable or a pandas DataFrame, not {type(data).__name__}. "
            "Open a file with read()."
        )
    frame = _indexed_by_time(data.rename(columns=str))
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise DataError(f"Several columns are named {listed(repeated)}. Give each its own name.")
    if untyped := _untyped(frame):
        typed = {name: _typed(frame[name]) for name in untyped}
        frame = pd.DataFrame({**dict(frame.items()), **typed}, index=frame.index, copy=False)
    order = _time_order(frame.index)
    return TagTable(frame) if order is None else TagTable(frame.iloc[order], source_rows=order + 1)


def like_input(result: PerRow, data: Data) -> PerRow:
    """A result with a row for each row of `as_table(data)`, in the order and index of `data`."""
    if isinstance(data, TagTable):
        return result
    order = _time_order(_indexed_by_time(data).index)
    return (result if order is None else result.iloc[np.argsort(order)]).set_axis(data.index)


def usable_tags(table: TagTable, target: str | None = None, min_rows: int = MIN_ROWS) -> list[str]:
    """The tags that vary, without the target, or an error that says why no model can be made."""
    if target is not None:
        readings = np.count_nonzero(~np.isnan(table.column(target)))
    if len(table) < min_rows:
        raise DataError(f"Too few rows: there are {len(table)}, and this step needs {min_rows}.")
    if not table.tags:
        raise DataError("The table has no numeric tags.")
    if not table.varying_tags:
        raise DataError("Every tag is constant or empty, so there is nothing to learn from.")
    if target is not None and readings < min_rows:
        raise DataError(
            f"The target '{target}' has {readings} readings, and this step needs {min_rows}."
        )
    if target is not None and target not in table.varying_tags:
        raise DataError(f"The target '{target}' is constant, so there is nothing to predict.")
    tags = [tag for tag in table.varying_tags if tag != target]
    if not tags:
        raise DataError(f"Every tag but '{target}' is constant or empty, so it has no inputs.")
    return tags


def _indexed_by_time(frame: pd.DataFrame) -> pd.DataFrame:
    if isinstance(frame.index, pd.DatetimeIndex):
        return frame
    times = frame.select_dtypes(["datetime", "datetimetz"]).columns
    return frame.set_index(times[0]) if len(times) else frame


def _time_order(index: pd.Index) -> Ints | None:
    if not isinstance(index, pd.DatetimeIndex) or index.is_monotonic_increasing:
        return None
    if index.hasnans:
        raise DataError(f"{index.isna().sum():,} rows have no time. Drop them or give them one.")
    return np.argsort(index.asi8, kind="stable")


def _untyped(frame: pd.DataFrame) -> list[str]:
    """The columns that are not yet finite floats. Looking by block is quicker than by column."""
    floats = frame.select_dtypes(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        finite = floats.columns[np.isfinite(floats.sum(skipna=False).to_numpy())]
    return frame.columns.difference(finite, sort=False).tolist()


def _typed(column: pd.Series) -> pd.Series:
    if pd.api.types.is_string_dtype(column.dtype) and column.dtype != "category":
        numbers = pd.to_numeric(column, errors="coerce")
        if 2 * numbers.count() >= column.count():
            column = numbers
    if not pd.api.types.is_numeric_dtype(column.dtype):
        return column.astype("category")
    column = column.astype(np.float64)
    infinite = np.isinf(column.to_numpy())
    return column.mask(infinite) if infinite.any() else column
