"""Reading tag names, units and descriptions from the rows above the data."""

import re
from dataclasses import dataclass

from islib_core.data.reading import spelling
from islib_core.data.reading.header import Outline, Row
from islib_core.data.reading.record import Record
from islib_core.data.reading.spelling import Kind, kind_of, unguarded
from islib_core.wording import counted

COMMA_ADVICE = "If commas are both separator and decimal mark, export it again with semicolons."
_MOST_HEADER_ROWS = 20
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
_UNIT_IN_NAME = re.compile(r"(?:\s\(([^()]+)\)|\[([^\[\]]+)\])$")
_PLAIN_VALUE = re.compile(r"values?|wert|valor|valeur|", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """Per column: its name as written, its unit and its description. Each may be empty."""

    names: Row
    units: Row
    descriptions: Row


def read_header(outline: Outline, separator: str, record: Record) -> Header:
    short = all(len(row) != len(outline.kinds) for row in outline.above)
    rows = [_lined_up(row, outline, separator, short) for row in outline.above]
    given = record.options.header_row
    for at in range(max(len(rows) - _MOST_HEADER_ROWS, 1), len(rows)):
        if given != at + 1 and (merged := _two_levels(rows[at - 1], rows[at], outline)):
            rows[at - 1 : at + 1] = merged, []
    chosen = _names_row(rows, outline) if given is None else given - 1
    record.decide(header_row=chosen + 1)
    names: Row = []
    units: Row = []
    descriptions: Row = []
    if chosen < 0:
        record.note("The file has no tag names, so its columns are numbered.")
    else:
        _check_names(rows[chosen], chosen, outline, record)
        names = _over_their_values(rows[chosen], outline)
        units, descriptions = _units_and_descriptions(rows, chosen, outline)
    if units:
        record.note(f"Row {rows.index(units) + 1} holds the units.")
    if skipped := sum(map(any, outline.above)) - sum(map(any, (names, units, descriptions))):
        record.note(f"Skipped {counted(skipped, 'row')} above the data.")
    width = max(len(outline.kinds), len(names))
    names = [" ".join(unguarded(name).splitlines()) for name in _padded(names, width)]
    return Header(
        names,
        [unit_of(cell, name) for cell, name in zip(_padded(units, width), names, strict=True)],
        _padded(descriptions, width),
    )


def _two_levels(upper: Row, lower: Row, outline: Outline) -> Row:
    """One row of names from tags that each span a few columns, such as Value and Quality."""
    values = outline.positions(Kind.NUMBER, Kind.TEXT)
    if not (any(upper) and any(lower)) or _unit_share(lower, outline) > 0.5:
        return []
    upper, lower = (_padded(row, max(len(lower), len(outline.kinds))) for row in (upper, lower))
    tags = list(upper)
    for at in range(1, len(tags)):
        tags[at] = tags[at] or tags[at - 1]
    parts, owners = [lower[at] for at in values], [tags[at] for at in values]
    spans = len({upper[at] for at in values} - {""}) < len(values)
    repeats = all(parts) and 2 * len(set(parts)) <= len(parts)
    distinct = len(set(zip(owners, parts, strict=True))) == len(values)
    if not (values and repeats and distinct and (spans or _PLAIN_VALUE.fullmatch(parts[0]))):
        return []
    for at in values:
        lower[at] = tags[at] if _PLAIN_VALUE.fullmatch(lower[at]) else f"{tags[at]} {lower[at]}"
    return lower


def _padded(row: Row, width: int) -> Row:
    return row[:width] + [""] * (width - len(row))


def _lined_up(row: Row, outline: Outline, separator: str, short: bool) -> Row:
    """A header row with its cells over their columns. `short`: no row has a cell for each."""
    width = len(outline.kinds)
    if row and row[0].startswith("# "):
        row = [row[0][2:], *row[1:]]
    if separator == " " and row[:1] == ["#"] and len(row) == width + 1:
        row = row[1:]
    if short and row and len(row) == width - 1 and outline.kinds[-1] is not Kind.EMPTY:
        if outline.kinds[:2] == [Kind.TIME, Kind.TIME]:
            return [row[0], "", *row[1:]]
        if _has_row_names(outline) and not spelling.TIME_NAME.fullmatch(row[0]):
            return ["", *row]
    # Prose also has spaces in it, so here only a row with a word for every column can be a header.
    return [] if separator == " " and len(row) != width else row


def _has_row_names(outline: Outline) -> bool:
    first = [int(cell) for cell in outline.cells(0)[:3] if cell.isdecimal()]
    return outline.kinds[0] is Kind.TIME or first in ([0, 1, 2], [1, 2, 3])


def _over_values(row: Row, outline: Outline) -> Row:
    """The row's cells over the value columns. A name over a time column counts for the next."""
    row = _padded(row, len(outline.kinds))
    paired = len(outline.positions(Kind.TIME)) > 1
    return [
        row[at] or (row[at - 1] if paired and at and outline.kinds[at - 1] is Kind.TIME else "")
        for at in outline.positions(Kind.NUMBER, Kind.TEXT)
    ]


def _covers(row: Row, outline: Outline) -> bool:
    cells = _over_values(row, outline)
    filled = sum(map(bool, cells))
    is_title = len(cells) > 1 and sum(map(bool, row)) == 1 and bool(row[0])
    return 3 * filled >= len(cells) and filled > 0 and not is_title


def _is_wordy(row: Row, outline: Outline) -> bool:
    cells = [cell for cell in _over_values(row, outline) if cell]
    return 2 * sum(kind_of(cell) is Kind.TEXT for cell in cells) > len(cells)


def _is_terse(row: Row, outline: Outline) -> bool:
    return all(len(cell) <= 8 and " " not in cell for cell in _over_values(row, outline))


def _unit_share(row: Row, outline: Outline, shortest: int = 1) -> float:
    if spelling.UNIT_NAME.fullmatch(row[0]):
        return 1.0
    cells = [cell for cell in _over_values(row, outline) if cell and cell != "-"]
    units = [cell for cell in cells if spelling.UNIT.fullmatch(cell) or _BRACKETED.fullmatch(cell)]
    return sum(len(unit) >= shortest or unit == "%" for unit in units) / max(len(cells), 1)


def _names_row(rows: list[Row], outline: Outline) -> int:
    """The position of the row that is most like tag names, or -1."""
    candidates = [at for at, row in enumerate(rows) if _covers(row, outline)]
    if len(candidates) < 2:
        return candidates[0] if candidates else -1
    times, values = outline.positions(Kind.TIME), outline.positions(Kind.NUMBER, Kind.TEXT)

    def likeness(at: int) -> tuple[bool, ...]:
        row, cells = rows[at], _over_values(rows[at], outline)
        distinct = len(set(cells) - {""})
        key = row[times[0]] if times and times[0] < len(row) else row[0]
        return (
            not any(kind_of(cell) is Kind.TIME for cell in row),
            _unit_share(row, outline, shortest=2) <= 0.5,
            _is_wordy(row, outline),
            distinct > 0.6 * len(cells),
            not spelling.DESCRIPTION_NAME.fullmatch(key),
            all(any(each) for each in outline.above[at : candidates[-1]]),
            any(_padded(row, len(outline.kinds))[each] for each in values),
            bool(spelling.TAG_NAME.fullmatch(key.rstrip(":"))),
            not key.endswith(":"),
            bool(spelling.TIME_NAME.fullmatch(key)) or not key,
            all(cells),
            2 * sum(" " in cell for cell in cells) < len(cells),
        )

    return max(candidates[-_MOST_HEADER_ROWS:], key=likeness)


def _check_names(row: Row, at: int, outline: Outline, record: Record) -> None:
    times = [position for position in outline.positions(Kind.TIME) if position < len(row)]
    is_data = times and kind_of(row[times[0]]) is Kind.TIME
    if record.options.header_row and (is_data or not any(row)):
        raise record.error(f"has no tag names in row {at + 1}. Check the read option header_row.")
    if not times and len(row) > 3 and all(kind_of(cell) is Kind.TIME for cell in row[-3:]):
        raise record.error(
            "has its times across the top. Transpose it, so that each row is a time."
        )
    filled = outline.positions(Kind.NUMBER, Kind.TEXT)
    if filled and filled[-1] >= len(row) > 0 and len(times) < 2:
        raise record.error(
            f"has {counted(len(row), 'name')} in row {at + 1} but {filled[-1] + 1} cells in the "
            f"rows under it. {COMMA_ADVICE} Otherwise set the read option header_row."
        )


def _over_their_values(names: Row, outline: Outline) -> Row:
    """Side by side, a tag's name may stand over its time column instead of its values."""
    times = outline.positions(Kind.TIME)
    names = _padded(names, max(len(names), len(outline.kinds)))
    for at in times if len(times) > 1 else ():
        unnamed = at + 1 not in (*times, len(names)) and _PLAIN_VALUE.fullmatch(names[at + 1])
        if unnamed and names[at] and not spelling.TIME_NAME.fullmatch(names[at]):
            names[at : at + 2] = "", names[at]
    return names


def _units_and_descriptions(rows: list[Row], names_at: int, outline: Outline) -> tuple[Row, Row]:
    others = {at: row for at, row in enumerate(rows) if at != names_at and _covers(row, outline)}
    units = next((row for row in others.values() if _unit_share(row, outline) >= 0.5), [])
    wordy = {at: row for at, row in others.items() if row is not units and _is_wordy(row, outline)}
    for row in wordy.values():
        if spelling.DESCRIPTION_NAME.fullmatch(row[0]):
            return units, row
    below = next((row for at, row in wordy.items() if at > names_at), [])
    return (below, []) if not units and _is_terse(below, outline) else (units, below)


def unit_of(cell: str, name: str) -> str:
    """A column's unit, from its cell in the unit row or else from the end of its name."""
    if cell and cell != "-":
        return found[1] if (found := _BRACKETED.fullmatch(cell)) else cell
    found = _UNIT_IN_NAME.search(name)
    unit = (found[1] or found[2]) if found else ""
    return unit if unit and spelling.UNIT.fullmatch(unit) else ""
