"""From a sheet's columns to named tags, in the wide, long and side-by-side layouts."""

import numpy as np

from islib_core.data.reading.columns import Column, Part, Times
from islib_core.data.reading.counters import ROW_INDEX, counter_position
from islib_core.data.reading.long_layout import is_long, long_parts
from islib_core.data.reading.quality import apply_quality, owners
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.time_columns import LONG, SIDE_BY_SIDE, WIDE, column_groups
from islib_core.data.reading.timeline import timed_rows


def layout_of(sheet: Sheet) -> str:
    if sheet.body.record.options.layout:
        return sheet.body.record.options.layout
    if len(sheet.stamps) > 1:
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
        (time,) = sheet.body.time_columns
        name = sheet.body.header.names[time.positions[0]]
        record.decide(time_column=name or None)
        if time.form == "epoch":
            record.note(f"'{name or 'Column 1'}' holds Unix time, so times are in UTC.")
        if time.form == "serial":
            record.note(f"'{name or 'Column 1'}' was read as Excel's day numbers.")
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
    owned = owners(present, columns, asked=bool(record.options.use_quality))
    return apply_quality(columns, present, owned, record)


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


def _side_by_side(sheet: Sheet, times: list[Times]) -> list[Part]:
    sheet.body.record.note("Tags with time columns of their own were joined by time.")
    names, counter = sheet.body.header.names, counter_position(sheet)
    used = [at for at, each in sheet.columns.items() if names[at] or each.filled.any()]
    groups = column_groups(sheet.body.time_columns, [at for at in used if at != counter])
    parts = []
    taken: set[str] = set()
    for stamps, own_times, group in zip(sheet.stamps, times, groups, strict=True):
        columns = _named(sheet, _usable(sheet, {at: sheet.columns[at] for at in group}), taken)
        has_numbers = np.zeros(len(sheet), dtype=bool)
        for column in columns.values():
            has_numbers |= ~np.isnan(column.numbers)
        rows = timed_rows(sheet, stamps, own_times, has_numbers)
        parts.append(Part(columns, len(sheet), own_times).take(rows))
    return parts
