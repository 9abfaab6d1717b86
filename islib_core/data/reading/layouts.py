"""From a sheet's columns to named tags, in the wide, long and side-by-side layouts."""

import re
from bisect import bisect

import numpy as np

from islib_core.data.reading.columns import Column, Part, Times
from islib_core.data.reading.counters import ROW_INDEX, counter_position, is_counter
from islib_core.data.reading.long_layout import is_long, long_parts
from islib_core.data.reading.quality import apply_quality, owners
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.timeline import timed_rows
from islib_core.errors import listed

WIDE, LONG, SIDE_BY_SIDE = "wide", "long", "side-by-side"


def layout_of(sheet: Sheet) -> str:
    if sheet.body.record.options.layout:
        return sheet.body.record.options.layout
    if _is_side_by_side(sheet):
        return SIDE_BY_SIDE
    return LONG if is_long(sheet) else WIDE


def parts_of(sheet: Sheet, layout: str, order: str) -> list[Part]:
    """The sheet's tags, in groups that share their times, with rows in file order."""
    record = sheet.body.record
    record.decide(layout=layout)
    times = [stamps.under(order) for stamps in sheet.stamps]
    if layout != WIDE and not times:
        raise record.error(f"has no time column, which the {layout} layout needs.")
    if layout == SIDE_BY_SIDE:
        return _side_by_side(sheet, times)
    if times:
        names = sheet.body.header.names
        used, *others = (names[column.positions[0]] for column in sheet.body.time_columns)
        record.decide(time_column=used or None)
        if others:
            record.note(f"The time was taken from '{used}', and {listed(others)} left out.")
        if sheet.body.time_columns[0].form == "epoch":
            record.note(f"'{used}' holds Unix time, so times are in UTC.")
    if layout == LONG:
        return long_parts(sheet, times[0])
    rows = (
        timed_rows(sheet, sheet.stamps[0], times[0], sheet.has_numbers)
        if times
        else np.flatnonzero(sheet.is_data)
    )
    return [wide_part(sheet, counter_position(sheet), times[0] if times else None).take(rows)]


def wide_part(sheet: Sheet, counter: int | None, times: Times | None) -> Part:
    """Every row of a wide sheet, without the column that counts them."""
    columns = {at: column for at, column in sheet.columns.items() if at != counter}
    index = None
    if counter is not None and sheet.body.header.names[counter] == ROW_INDEX:
        index = np.nan_to_num(sheet.columns[counter].numbers).astype(np.intp)
    lines = sheet.lines(np.arange(len(sheet)))
    return Part(_named(sheet, _usable(sheet, columns)), len(sheet), times, lines, index)


def _usable(sheet: Sheet, columns: dict[int, Column]) -> dict[int, Column]:
    """Columns with their quality applied, and without the unnamed empty ones."""
    record, names = sheet.body.record, sheet.body.header.names
    columns = {at: each for at, each in columns.items() if names[at] or each.filled.any()}
    if record.options.use_quality is False:
        return columns
    present = {at: names[at] for at in columns}
    return apply_quality(columns, present, owners(present, columns), record)


def _named(
    sheet: Sheet, columns: dict[int, Column], taken: set[str] | None = None
) -> dict[str, Column]:
    """Columns by name. One without a name gets its number, and a repeated name gets a count."""
    taken = set() if taken is None else taken
    names = sheet.body.header.names
    written = set(names)
    by_name = {}
    for at, column in columns.items():
        name = first = names[at] or f"column_{at + 1}"
        copies = 1
        while name in taken or (copies > 1 and name in written):
            copies += 1
            name = f"{first} ({copies})"
        if copies > 1:
            sheet.body.record.note(
                f"Several columns are named '{first}'. Each later one has a number added."
            )
        taken.add(name)
        by_name[name] = column
    return by_name


def _groups(sheet: Sheet) -> list[dict[int, Column]]:
    """For each time column, the columns that follow it, or that precede it if a time comes last."""
    firsts = [min(column.positions) for column in sheet.body.time_columns]
    names = sheet.body.header.names
    used = {at: each for at, each in sheet.columns.items() if names[at] or each.filled.any()}
    times_come_first = max(used, default=0) > firsts[-1]
    groups: list[dict[int, Column]] = [{} for _ in firsts]
    for at, column in used.items():
        if not (at < firsts[0] and is_counter(names[at], column)):
            groups[max(bisect(firsts, at) - times_come_first, 0)][at] = column
    return groups


def _is_side_by_side(sheet: Sheet) -> bool:
    body = sheet.body
    starts = [time.positions[0] for time in body.time_columns]
    if len(starts) < 2:
        return False
    sizes = {len(group) for group in _groups(sheet)}
    stems = {re.sub(r"[\W\d_]", "", body.header.names[at]) for at in starts} - {""}
    # A batch's start time stands on many rows, and a tag's own time does not.
    clocks = [body.outline.cells(time.positions[-1]) for time in body.time_columns]
    own_times = all(2 * len(set(cells)) >= len(cells) for cells in clocks)
    return 0 not in sizes and (len(stems) <= 1 or (len(sizes) == 1 and own_times))


def _side_by_side(sheet: Sheet, times: list[Times]) -> list[Part]:
    sheet.body.record.note(
        f"There are {len(times)} time columns side by side. Their tags were joined by time."
    )
    parts = []
    taken: set[str] = set()
    for stamps, own_times, group in zip(sheet.stamps, times, _groups(sheet), strict=True):
        columns = _named(sheet, _usable(sheet, group), taken)
        has_numbers = np.zeros(len(sheet), dtype=bool)
        for column in columns.values():
            has_numbers |= ~np.isnan(column.numbers)
        rows = timed_rows(sheet, stamps, own_times, has_numbers)
        parts.append(Part(columns, len(sheet), own_times).take(rows))
    return parts
