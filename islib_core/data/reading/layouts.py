"""From a sheet's columns to named tags, in the wide, long and side-by-side layouts."""

import re
from dataclasses import replace

import numpy as np

from islib_core.data.reading import spelling
from islib_core.data.reading.columns import Column, Part, Times
from islib_core.data.reading.counters import ROW_INDEX, counter_position, is_counter
from islib_core.data.reading.limits import MAX_TAGS, refuse_past
from islib_core.data.reading.quality import apply_quality, owners, quality_kind
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.timeline import timed_rows
from islib_core.errors import listed

WIDE, LONG, SIDE_BY_SIDE = "wide", "long", "side-by-side"
_SYSTEM_ROW = re.compile(r"\$RT_\w+\$")


def layout_of(sheet: Sheet) -> str:
    if sheet.body.record.options.layout:
        return sheet.body.record.options.layout
    if _is_side_by_side(sheet):
        return SIDE_BY_SIDE
    return LONG if sheet.stamps and _long_columns(sheet, forced=False) else WIDE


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
        return _long(sheet, times[0])
    rows = (
        timed_rows(sheet, times[0], sheet.has_numbers) if times else np.flatnonzero(sheet.is_data)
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
    """For each time column, the columns between it and the next."""
    firsts = [min(column.positions) for column in sheet.body.time_columns]
    groups: list[dict[int, Column]] = [{} for _ in firsts]
    for at, column in sheet.columns.items():
        groups[max(int(np.searchsorted(firsts, at)) - 1, 0)][at] = column
    return groups


def _is_side_by_side(sheet: Sheet) -> bool:
    body = sheet.body
    if len(body.time_columns) < 2:
        return False
    names = body.header.names
    sizes = [
        sum(
            bool(names[at]) or column.filled.any()
            for at, column in group.items()
            if at > time.positions[0]
        )
        for time, group in zip(body.time_columns, _groups(sheet), strict=True)
    ]
    stems = {re.sub(r"[\W\d_]", "", names[time.positions[0]]) for time in body.time_columns}
    # A batch's start time stands on many rows, and a tag's own time does not.
    clocks = [body.outline.cells(time.positions[-1]) for time in body.time_columns]
    own_times = all(2 * len(set(cells)) >= len(cells) for cells in clocks)
    return all(sizes) and (len(stems - {""}) <= 1 or (len(set(sizes)) == 1 and own_times))


def _side_by_side(sheet: Sheet, times: list[Times]) -> list[Part]:
    sheet.body.record.note(
        f"There are {len(times)} time columns side by side. Their tags were joined by time."
    )
    parts = []
    taken: set[str] = set()
    for own_times, group in zip(times, _groups(sheet), strict=True):
        columns = _named(sheet, _usable(sheet, group), taken)
        has_numbers = np.zeros(len(sheet), dtype=bool)
        for column in columns.values():
            has_numbers |= ~np.isnan(column.numbers)
        parts.append(
            Part(columns, len(sheet), own_times).take(timed_rows(sheet, own_times, has_numbers))
        )
    return parts


def _long_columns(sheet: Sheet, forced: bool) -> tuple[int, int] | None:
    """The positions of the tag's name and of its value, if this is a long table."""
    names = sheet.body.header.names
    extras = (spelling.UNIT_NAME, spelling.DESCRIPTION_NAME)
    if len(sheet.columns) > 16 and not forced:
        return None
    columns = {
        at: column
        for at, column in sheet.columns.items()
        if column.filled.any()
        and not quality_kind(names[at])
        and not any(each.fullmatch(names[at]) for each in extras)
    }
    texts = [
        at
        for at, column in columns.items()
        if 2 * sum(column.states().values()) > column.filled.sum()
    ]
    values = [at for at in columns if spelling.VALUE_NAME.fullmatch(names[at])]
    tags = [
        at
        for at in [*texts, *columns]
        if spelling.TAG_NAME.fullmatch(names[at]) and at not in values
    ]
    numeric = [
        at
        for at in columns
        if at not in texts and at not in tags and not spelling.TIME_NAME.fullmatch(names[at])
    ]
    numeric = [at for at in numeric if not is_counter(names[at], columns[at])]
    exact = [at for at in values if names[at].casefold() == "value"]
    if tags and (exact or len(values) == 1) and (tags[0] in texts or len(numeric) == 1):
        return tags[0], (exact or values)[0]
    if not (texts and (values or numeric)):
        return None
    tag, value = (tags or texts)[0], (values or numeric)[0]
    return (
        (tag, value)
        if forced or (len(numeric) == 1 and _times_repeat(sheet, columns[tag], bool(tags)))
        else None
    )


def _times_repeat(sheet: Sheet, tags: Column, named_as_tags: bool) -> bool:
    """Whether the text takes turns as tag names do, rather than lasting as a state does."""
    times = list(sheet.stamps[0].by_order.values())[-1][:100_000]
    if tags.codes is None or len(tags.words) < 3:
        return False
    codes = tags.codes[:100_000]
    times = times[~np.isnat(times)]
    repeats = len(np.unique(times)) <= 0.7 * len(times)
    restarts = (times[1:] < times[:-1]).sum() >= max(
        np.count_nonzero(codes[1:] != codes[:-1]) / 2, 1
    )
    takes_turns = np.mean(codes[1:] != codes[:-1]) > 0.4
    return bool(restarts or (takes_turns and (repeats or named_as_tags)))


def _long(sheet: Sheet, times: Times) -> list[Part]:
    record, names = sheet.body.record, sheet.body.header.names
    found = _long_columns(sheet, forced=True)
    if found is None:
        raise record.error(
            "has no column of tag names and column of values, which the long layout needs."
        )
    tag_at, value_at = found
    record.note(
        f"Each row is one reading: '{names[tag_at] or tag_at + 1}' names its tag and '{names[value_at] or value_at + 1}' holds its value."
    )
    qualities = {at: [value_at] for at in sheet.columns if quality_kind(names[at])}
    owned = {} if record.options.use_quality is False else qualities
    tags = sheet.columns[tag_at].text()
    system = [code for code, tag in enumerate(tags.categories) if _SYSTEM_ROW.fullmatch(tag)]
    rows = timed_rows(sheet, times, ~np.isnan(sheet.columns[value_at].numbers))
    rows = rows[~np.isin(tags.codes[rows], [-1, *system])]
    if system:
        record.note(f"The logger's own {listed(tags.categories[system])} rows are not readings.")
    columns = {at: column.take(rows) for at, column in sheet.columns.items()}
    values = apply_quality(columns, dict(enumerate(names)), owned, record)[value_at]
    unit_at, description_at = (
        next((at for at in columns if pattern.fullmatch(names[at])), None)
        for pattern in (spelling.UNIT_NAME, spelling.DESCRIPTION_NAME)
    )
    used = {tag_at, value_at, unit_at, description_at, *owned}
    if unused := [names[at] for at in columns if at not in used and names[at]]:
        record.note(f"{listed(unused)} {'was' if len(unused) == 1 else 'were'} left out.")
    codes, times = tags.codes[rows], times[rows]
    refuse_past(MAX_TAGS, len(tags.categories), record.name, "tags")
    by_tag = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    parts = []
    for own in sorted((own for own in by_tag if len(own)), key=lambda own: own[0]):
        unit, description = (
            "" if at is None else columns[at].word(own[0]) for at in (unit_at, description_at)
        )
        column = replace(values.take(own), unit=unit, description=description)
        parts.append(Part({tags.categories[codes[own[0]]]: column}, len(own), times[own]))
    return parts
