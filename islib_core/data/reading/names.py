"""Reading tag names, units and descriptions from the rows above the data."""

import re
from dataclasses import dataclass

from islib_core.data.reading import spelling
from islib_core.data.reading.header import Outline, Row
from islib_core.data.reading.record import Record, count
from islib_core.data.reading.spelling import Kind, kind_of, unguarded

COMMA_ADVICE = "If commas are both separator and decimal mark, export it again with semicolons."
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
    chosen = _names_row(rows, outline) if given is None else given - 1
    record.decide(header_row=chosen + 1)
    width = len(outline.kinds)
    units: Row = []
    descriptions: Row = []
    names: Row = []
    if chosen >= 0:
        _check_names(rows[chosen], chosen, outline, record)
        width = max(width, len(rows[chosen]))
        others = [row for at, row in enumerate(rows) if at != chosen and _covers(row, outline)]
        names = _completed(_padded(rows[chosen], width), others, outline)
        others = [row for row in others if not _is_generic(row, outline)]
        units = next((row for row in others if _unit_share(row, outline) >= 0.5), [])
        others = [row for row in others if row is not units and _is_wordy(row, outline)]
        descriptions = _descriptions(others, rows[chosen + 1 :])
        if descriptions and not units and _is_terse(descriptions, outline):
            units, descriptions = descriptions, []
    else:
        record.note("The file has no tag names, so its columns are numbered.")
    if units:
        record.note(f"Row {rows.index(units) + 1} holds the units.")
    if skipped := sum(map(any, outline.above)) - sum(map(bool, (names, units, descriptions))):
        record.note(f"Skipped {count(skipped, 'other row')} above the data.")
    names = [re.sub(r"\s*\n\s*", " ", unguarded(name)) for name in _padded(names, width)]
    return Header(
        names,
        [unit_of(cell, name) for cell, name in zip(_padded(units, width), names, strict=True)],
        _padded(descriptions, width),
    )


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


def _is_generic(row: Row, outline: Outline) -> bool:
    """Whether the row says "Value" over its columns instead of naming them."""
    return (
        sum(bool(cell and _PLAIN_VALUE.fullmatch(cell)) for cell in _over_values(row, outline)) > 1
    )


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
            not _is_generic(row, outline),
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

    return max(candidates[-20:], key=likeness)


def _check_names(row: Row, at: int, outline: Outline, record: Record) -> None:
    times = [position for position in outline.positions(Kind.TIME) if position < len(row)]
    if record.options.header_row and times and kind_of(row[times[0]]) is Kind.TIME:
        raise record.error(
            f"has data, not tag names, in row {at + 1}. Check the read option header_row."
        )
    filled = outline.positions(Kind.NUMBER, Kind.TEXT)
    if filled and filled[-1] >= len(row) > 0 and len(times) < 2:
        raise record.error(
            f"has {count(len(row), 'name')} in row {at + 1} but {filled[-1] + 1} cells in the rows "
            f"under it. {COMMA_ADVICE} Otherwise set the read option header_row."
        )


def _completed(names: Row, others: list[Row], outline: Outline) -> Row:
    """Names for columns that the names row leaves blank or calls "Value"."""
    times = outline.positions(Kind.TIME)
    generic = next((row for row in others if _is_generic(row, outline)), [])
    completed = list(names)
    for at, name in enumerate(names):
        if at in times or not _PLAIN_VALUE.fullmatch(name):
            continue
        below = generic[at] if at < len(generic) else ""
        if not _PLAIN_VALUE.fullmatch(below):
            completed[at] = below
        elif len(times) > 1 and at - 1 in times and not spelling.TIME_NAME.fullmatch(names[at - 1]):
            completed[at], completed[at - 1] = names[at - 1] or name, ""
    return completed


def _descriptions(candidates: list[Row], below_names: list[Row]) -> Row:
    keyed = (row for row in candidates if spelling.DESCRIPTION_NAME.fullmatch(row[0]))
    return next(keyed, None) or next((row for row in candidates if row in below_names), [])


def unit_of(cell: str, name: str) -> str:
    """A column's unit, from its cell in the unit row or else from the end of its name."""
    if cell and cell != "-":
        return found[1] if (found := _BRACKETED.fullmatch(cell)) else cell
    found = _UNIT_IN_NAME.search(name)
    unit = (found[1] or found[2]) if found else ""
    return unit if unit and spelling.UNIT.fullmatch(unit) else ""
