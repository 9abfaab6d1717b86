"""The last step of a read: telling tags from labels, and making the table."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
from pandas.api.internals import create_dataframe_from_blocks

from islib_core.data.reading.body import Body
from islib_core.data.reading.columns import Column, Part, stacked
from islib_core.data.reading.counters import ROW_INDEX
from islib_core.data.reading.decimal_mark import shown_decimal
from islib_core.data.reading.numbers import POINT, as_numbers
from islib_core.data.reading.record import Record
from islib_core.data.reading.reshaping import IGNITION_TIME
from islib_core.data.reading.spelling import KNOWN_STATE, UNIT
from islib_core.data.table import TagTable
from islib_core.errors import listed
from islib_core.numerics.arrays import Floats, Ints
from islib_core.wording import counted

_WITH_UNIT = re.compile(r"([-+]?\d[\d.,]*)(?:\s*([%‰°º].*)|\s+(\S+))")
_DAMAGED = re.compile(r"[-+]?\d[\d.,]*[.,][\d.,]*")


def tag_names(columns: dict[str, Column]) -> set[str]:
    """The columns that hold measurements, however many of their cells are bad states."""
    states = {name: column.states for name, column in columns.items() if column.codes is not None}
    tags = {name for name, column in columns.items() if _is_measured(column, states.get(name, {}))}
    seen = {word for name in tags for word in states.get(name, {})}
    dead = {
        name
        for name, column in columns.items()
        if column.is_tag is None
        and name not in tags
        and all(word in seen or KNOWN_STATE.fullmatch(word) for word in states[name])
    }
    return tags | dead


def _is_measured(column: Column, states: dict[str, int]) -> bool:
    if column.is_tag is not None or not states:
        return column.is_tag is not False
    is_number = ~np.isnan(column.numbers)
    if np.count_nonzero(is_number) >= sum(states.values()):
        return True
    numbers = column.numbers[is_number]
    return len(np.unique(numbers)) > len(states) or bool((numbers % 1).any() and len(states) < 10)


def without_unit(column: Column, record: Record) -> Column:
    """A column of cells such as `12.5 %` as numbers and a unit."""
    if column.codes is None or column.is_tag is False:
        return column
    found = [_WITH_UNIT.fullmatch(word) for word in column.words]
    units = {match[2] or match[3] for match in found if match}
    if len(units) != 1 or not UNIT.fullmatch(unit := units.pop()):
        return column
    cells = [match[1] if match else "" for match in found]
    decimal = record.options.decimal or shown_decimal(cells) or record.decided.get("decimal", POINT)
    numbers = as_numbers(pl.Series(cells), decimal)[column.codes]
    # Among plain numbers, a stray "50 %" may be on another scale.
    if np.isnan(numbers).sum() > np.isnan(column.numbers).sum():
        return column
    return replace(column, numbers=np.where(np.isnan(numbers), column.numbers, numbers), unit=unit)


def time_name(body: Body) -> str:
    """The time index keeps its column's name, where it comes from just one."""
    names = [body.header.names[at] for time in body.time_columns for at in time.positions]
    # Under Ignition's name, the gaps in an export of this table would be read as "unchanged".
    return names[0] if len(names) == 1 and names[0] not in ("", IGNITION_TIME) else "Time"


def row_index(part: Part) -> pd.Index:
    """The index of a table without time."""
    if part.index is not None and (np.diff(part.index) > 0).all():
        return pd.Index(part.index, name=ROW_INDEX)
    return pd.RangeIndex(part.length)


def make_table(part: Part, index: pd.Index, record: Record) -> TagTable:
    """The table, still without its notes and options. It takes over the part's memory."""
    columns = {name: without_unit(column, record) for name, column in part.columns.items()}
    tags = (
        tag_names(columns).union(record.options.numeric_tags).difference(record.options.text_tags)
    )
    states = {
        name: found for name, column in columns.items() if name in tags and (found := column.states)
    }
    _note_states(states, record)
    if labels := [name for name in columns if name not in tags]:
        record.note(f"Kept as text, not as a measurement: {listed(labels)}.")
    breaks = np.zeros(part.length, dtype=bool)
    breaks[part.breaks] = True
    if part.lines is not None and not isinstance(index, pd.DatetimeIndex):
        breaks[_after_holes(part.lines, record)] = True
    return TagTable(
        _frame(columns, tags, index),
        units={name: column.unit for name, column in columns.items() if column.unit},
        descriptions={name: each.description for name, each in columns.items() if each.description},
        bad_states=states,
        breaks=breaks if breaks[1:].any() else None,
        source_rows=part.lines,
    )


def _after_holes(lines: Ints, record: Record) -> Ints:
    """Without times, only the row numbers show where samples may be missing."""
    steps = np.diff(lines)
    rows = np.flatnonzero(steps > steps.min(initial=2)) + 1
    if len(rows):
        record.note(
            f"Rows without readings were left out in {counted(len(rows), 'place')}, first under "
            f"row {lines[rows[0] - 1]}. No lag reaches across them."
        )
    return rows


def _frame(columns: dict[str, Column], tags: set[str], index: pd.Index) -> pd.DataFrame:
    is_tag = np.array([name in tags for name in columns])
    blocks: list[tuple[pd.Categorical | Floats, Ints]] = [
        (column.text(), np.array([at]))
        for at, column in enumerate(columns.values())
        if not is_tag[at]
    ]
    if numbers := [column.numbers for name, column in columns.items() if name in tags]:
        blocks.append((stacked(numbers), np.flatnonzero(is_tag)))
    return create_dataframe_from_blocks(blocks, index, pd.Index(list(columns), dtype="str"))


def _note_states(states: dict[str, dict[str, int]], record: Record) -> None:
    totals: Counter[str] = Counter()
    for found in states.values():
        totals.update(found)
    if not totals:
        return
    commonest = [word[:40] for word, _ in totals.most_common(3)]
    record.note(
        f"Found {counted(totals.total(), 'bad state')} in {counted(len(states), 'tag')}, such as "
        f"{listed(commonest)}. They count as missing."
    )
    if damaged := {word: n for word, n in totals.items() if _DAMAGED.fullmatch(word)}:
        tags = [tag for tag, found in states.items() if found.keys() & damaged.keys()]
        record.note(
            f"Found {counted(sum(damaged.values()), 'damaged number')} in {listed(tags, 3)}, "
            f"such as '{next(iter(damaged))}'. Their decimal mark is unclear, so they count as "
            "missing."
        )
