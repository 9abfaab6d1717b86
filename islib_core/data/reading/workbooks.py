"""Excel and OpenDocument workbooks: finding the data sheets and handing on their cells."""

import csv
import io
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from islib_core.data.reading.delimited import HEAD_ROWS, Grid
from islib_core.data.reading.limits import MAX_WORKBOOK_BYTES, refuse_past
from islib_core.data.reading.record import Record
from islib_core.data.reading.sources import Source
from islib_core.data.reading.spelling import Kind, guarded, kind_of
from islib_core.errors import did_you_mean, listed

_CELL_BYTES = 10
_HEAD_CELLS = 5_000


def open_workbook(source: Source, record: Record) -> list[tuple[Grid, Record]]:
    """The sheet with the most numbers, and any others that continue it under the same header."""
    with source.open() as stream:
        sheets = _sheets(stream, record)
    grids = {sheet.name: _grid(sheet, record) for sheet in sheets if sheet.height}
    if not grids:
        raise record.error("is empty.")
    best = max(grids, key=lambda name: _numbers_in(grids[name]))
    same = [name for name, grid in grids.items() if name == best or _continues(grid, grids[best])]
    if others := [name for name in grids if name not in same]:
        record.note(f"The data was taken from the sheet {listed(same)}, not from {listed(others)}.")
    if len(same) == 1:
        record.decide(sheet=best)
        return [(grids[best], record)]
    return [(grids[name], record.of(f"{record.name}, sheet {name}")) for name in same]


def _sheets(stream: IO[bytes], record: Record) -> list[CalamineSheet]:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        refuse_past(MAX_WORKBOOK_BYTES, unpacked, record.name, "bytes once unpacked")
    stream.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        names, asked = workbook.sheet_names, record.options.sheet
        if asked is not None and asked not in names:
            raise record.error(f"has no sheet '{asked}'. {did_you_mean(asked, names)}")
        return [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in names
            if asked in (None, name)
        ]
    except CalamineError as error:
        raise record.error(f"cannot be read as a workbook: {error}.") from error


def _grid(sheet: CalamineSheet, record: Record) -> Grid:
    def rows() -> Iterator[list[str]]:
        return ([_text(cell) for cell in row] for row in sheet.iter_rows(preserve_errors=True))

    def blocks(skip: int, size: int) -> Iterator[bytes]:
        rest = islice(rows(), skip, None)
        while some := list(islice(rest, max(size // (_CELL_BYTES * sheet.width), 1))):
            text = io.StringIO()
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(some)
            yield text.getvalue().encode()

    head = max(HEAD_ROWS + (record.options.header_row or 0), _HEAD_CELLS // sheet.width)
    return Grid(list(islice(rows(), head)), "\t", _CELL_BYTES * sheet.height * sheet.width, blocks)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # 1.234 could be taken for a thousands mark, and 1.2340 cannot.
        return f"{text}0" if text[-4:-3] == "." else text
    if isinstance(cell, str):
        return guarded(cell.strip())
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, timedelta):
        return str(cell) if cell.days == 0 else repr(cell.total_seconds())
    return str(int(cell) if isinstance(cell, bool) else cell)


def _numbers_in(grid: Grid) -> float:
    cells = [cell for row in grid.head[:HEAD_ROWS] for cell in row[:50]]
    return grid.size * sum(kind_of(cell) is Kind.NUMBER for cell in cells) / len(cells)


def _continues(grid: Grid, other: Grid) -> bool:
    def header(rows: list[list[str]]) -> list[str] | None:
        return next((row for row in rows if 2 * sum(map(bool, row)) > len(row)), None)

    names = header(grid.head)
    return names is not None and names == header(other.head) and _numbers_in(grid) > 0
