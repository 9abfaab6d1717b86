"""Finding where the data starts, under whatever titles, names and units stand above it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from islib_core.data.reading.record import Record
from islib_core.data.reading.spelling import KNOWN_STATE, NUMBER, TIME_NAME, Kind, kind_of
from islib_core.errors import ReadError

Row = list[str]
_SAMPLE_ROWS = 8


@dataclass(frozen=True)
class Outline:
    """The rows above the data, and what some of the data's rows hold.

    Attributes:
        sample: Some data rows, each as long as `kinds`.
        kinds: Per column, what most of its filled cells are.
    """

    above: list[Row]
    sample: list[Row]
    kinds: list[Kind]

    def cells(self, position: int) -> list[str]:
        """The filled sample cells of a column."""
        return [row[position] for row in self.sample if position < len(row) and row[position]]

    def positions(self, *kinds: Kind) -> list[int]:
        return [position for position, kind in enumerate(self.kinds) if kind in kinds]


def find_outline(head: list[Row], record: Record) -> Outline:
    """Learn what a data row looks like from the last rows at hand, then find the first one."""
    skipped = record.options.header_row or 0
    if skipped >= len(head):
        raise record.error(f"has no data under row {skipped}. Check the read option header_row.")
    last = [row for row in head[skipped:] if any(row)][-2 * _SAMPLE_ROWS :]
    model = outline_of([], _data_rows(last))
    start = _first_data_row(head, skipped, model)
    if start is None:
        raise not_a_table(head, record)
    first_rows = [row for row in head[start : start + 4 * _SAMPLE_ROWS] if any(row)][:_SAMPLE_ROWS]
    later = model.sample if len(head) > start + 4 * _SAMPLE_ROWS else []
    return outline_of(head[:start], first_rows + later[::2])


def not_a_table(head: list[Row], record: Record) -> ReadError:
    rows = [row for row in head if any(row)] or [[]]
    lone_header = (
        len(rows) == 1 and len(rows[0]) > 1 and record.decided.get("separator") != "spaces"
    )
    found = "has a header but no data rows" if lone_header else "is not a table of numbers"
    return record.error(f"{found}. It starts with {' '.join(rows[0])[:60]!r}.")


def _data_rows(rows: list[Row]) -> list[Row]:
    """Those with a time if most have one, otherwise those with numbers."""
    kinds = [{kind_of(cell) for cell in row[:8] + row[8:][-3:]} for row in rows]
    timed = [row for row, found in zip(rows, kinds, strict=True) if Kind.TIME in found]
    numeric = [row for row, found in zip(rows, kinds, strict=True) if Kind.NUMBER in found]
    chosen = timed if 2 * len(timed) > len(numeric) else numeric
    return chosen[:: -(-len(chosen) // _SAMPLE_ROWS)] if chosen else rows[1:][-_SAMPLE_ROWS:]


def outline_of(above: list[Row], sample: list[Row]) -> Outline:
    widths = Counter(map(len, sample))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    padded = [row[:width] + [""] * (width - len(row)) for row in sample]
    return Outline(above, padded, [_usual_kind(cells) for cells in zip(*padded, strict=True)])


def _usual_kind(cells: tuple[str, ...]) -> Kind:
    if all(map(NUMBER.fullmatch, cells[:: max(len(cells) // 2, 1)])):
        return Kind.NUMBER
    kinds = [kind_of(cell) for cell in cells if cell]
    order = (Kind.NUMBER, Kind.TIME, Kind.TEXT)
    return max(order, key=kinds.count) if kinds else Kind.EMPTY


def _first_data_row(head: list[Row], skipped: int, model: Outline) -> int | None:
    rows = [at for at in range(skipped, len(head)) if any(head[at])]
    first = next((n for n, at in enumerate(rows) if _is_surely_data(head[at], model)), None)
    if first is None:
        first = next((n for n, at in enumerate(rows) if _may_be_data(head[at], model)), None)
    if first is None:
        return None
    sure = first
    while first and _may_be_data(head[rows[first - 1]], model):
        first -= 1
    if first == 0 and not skipped and len(rows) > 1:
        if _names_are_numbers(head[rows[0]], head[rows[1]], model) or _stands_apart(
            [head[at] for at in rows[: 2 * _SAMPLE_ROWS]]
        ):
            return rows[1]
        if any(kind_of(cell) is Kind.TEXT for cell in _at(head[rows[0]], model, Kind.NUMBER)[:1]):
            return rows[sure]
    return rows[first]


def _at(row: Row, model: Outline, kind: Kind) -> list[str]:
    """The row's filled cells in the columns of one kind."""
    return [cell for cell, usual in zip(row, model.kinds, strict=False) if cell and usual is kind]


def _may_be_data(row: Row, model: Outline) -> bool:
    if Kind.TIME in model.kinds:
        return any(kind_of(cell) is Kind.TIME for cell in _at(row, model, Kind.TIME))
    cells = _at(row, model, Kind.NUMBER)
    numbers = sum(kind_of(cell) is Kind.NUMBER for cell in cells)
    if numbers:
        return not row[0].startswith("# ") and (numbers > 1 or len(cells) < 4)
    # A row of bad states, as opposed to one of names or units.
    alike = len(cells) > 1 and len(set(cells)) == 1 and " " in cells[0]
    return alike or (bool(cells) and all(KNOWN_STATE.fullmatch(c) and c != "-" for c in cells))


def _is_surely_data(row: Row, model: Outline) -> bool:
    kinds = [kind_of(cell) for cell in _at(row, model, Kind.NUMBER)]
    if Kind.TIME in model.kinds:
        return Kind.NUMBER in kinds and _may_be_data(row, model)
    return set(kinds) == {Kind.NUMBER} and 2 * len(kinds) > model.kinds.count(Kind.NUMBER)


def _names_are_numbers(row: Row, following: Row, model: Outline) -> bool:
    """Whether a first row of numbers is a header after all, as `0,1,2` and `Time,101` are."""
    if Kind.TIME in model.kinds:
        return False
    names = row[1:] if not row[0] or TIME_NAME.fullmatch(row[0]) else row
    if len(names) < len(row) and following[0] and all(name.isdigit() for name in names):
        return True
    counting = any(names == [str(n + start) for n in range(len(names))] for start in (0, 1))
    return counting and not all(cell.isdigit() for cell in following)


def _stands_apart(rows: list[Row]) -> bool:
    """Whether the first row is tag numbers, as in `101,205`: whole, and unlike the readings."""
    names, *below = rows
    if len(below) < _SAMPLE_ROWS or len(set(names)) < max(len(names), 2):
        return False
    if not all(name.isdecimal() for name in names):
        return False
    try:
        values = np.array(
            [[cell.replace(",", ".") or "nan" for cell in row] for row in rows], float
        )
    except ValueError:
        return False
    readings = np.ma.masked_invalid(values[1:])
    far = np.abs(values[0] - readings.mean(axis=0)) > 3 * readings.ptp(axis=0)
    return bool(far.mean() > 0.5 and (readings % 1).any(axis=0).mean() > 0.5)
