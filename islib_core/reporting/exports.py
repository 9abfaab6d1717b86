"""Writing tables as CSV, Excel or Parquet, with users' text kept as text."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pandas as pd

from islib_core.data.reading.spelling import FORMULA
from islib_core.errors import DataError, SettingsError
from islib_core.files import Destination, replacing
from islib_core.numerics.arrays import chunks

if TYPE_CHECKING:
    import polars as pl

FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_575, 16_383


def format_of(path: str | Path) -> str:
    """The format that a file name asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise SettingsError(f"End '{Path(path).name}' in .csv, .xlsx or .parquet.")
    return suffix


def write_table(
    frame: pd.DataFrame | Iterable[pd.DataFrame], destination: Destination, file_format: str = ""
) -> None:
    """Write a table, or its pieces one at a time. A named or time index is the first column.

    A path's ending gives the format; a stream needs `file_format`.
    """
    file_format = file_format or format_of(str(destination))
    frames = [frame] if isinstance(frame, pd.DataFrame) else frame
    write = {"csv": _csv, "xlsx": _excel, "parquet": _parquet}[file_format]
    with replacing(destination) as stream:
        write(map(_with_index, frames), stream)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    name = frame.index.name or ("Time" if isinstance(frame.index, pd.DatetimeIndex) else None)
    if name is None:
        return frame.rename(columns=str)
    while name in frame.columns:
        name = f"{name}_"
    index = pd.DataFrame({name: frame.index})
    return pd.concat([index, frame.reset_index(drop=True)], axis=1).rename(columns=str)


def _csv(frames: Iterator[pd.DataFrame], stream: BinaryIO) -> None:
    import polars as pl

    for number, frame in enumerate(frames):
        table = pl.from_pandas(frame).with_columns(pl.col(pl.Categorical).cast(pl.String))
        table = table.with_columns(_guarded(pl.col(pl.String)))
        zoned = any(getattr(kind, "time_zone", None) for kind in table.dtypes)
        table.columns = pl.select(_guarded(pl.lit(pl.Series(table.columns)))).to_series().to_list()
        table.write_csv(
            stream,
            include_header=number == 0,
            # Without the mark, Excel shows °C and other non-ASCII names garbled.
            include_bom=number == 0 and not "".join(table.columns).isascii(),
            datetime_format="%Y-%m-%d %H:%M:%S%.f" + ("%:z" if zoned else ""),
        )


def _guarded(cells: "pl.Expr") -> "pl.Expr":
    """An apostrophe makes a spreadsheet show a would-be formula as text. The reader removes it."""
    return cells.str.replace(f"(?s){FORMULA}", "'${1}")


def _parquet(frames: Iterator[pd.DataFrame], stream: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    first = pa.Table.from_pandas(next(frames), preserve_index=False)
    with pq.ParquetWriter(
        stream, first.schema, use_dictionary=False, write_statistics=False
    ) as writer:
        writer.write_table(first)
        for frame in frames:
            writer.write_table(pa.Table.from_pandas(frame, first.schema, preserve_index=False))


def _excel(frames: Iterator[pd.DataFrame], stream: BinaryIO) -> None:
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with Workbook(stream, options) as workbook:
        sheet = workbook.add_worksheet("Data")
        # Left to itself, XlsxWriter makes formulas and links of text that looks like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.set_column(0, 0, 19)
        sheet.freeze_panes(1, 1)
        row = 0
        for frame in frames:
            _check_fits_excel(row + len(frame), frame.shape[1])
            if not row:
                sheet.write_row(0, 0, frame.columns)
            writers = [sheet.write_number if k.kind == "f" else sheet.write for k in frame.dtypes]
            for rows in chunks(*frame.shape):
                piece = frame.iloc[rows].replace([np.inf, -np.inf], np.nan)
                present = piece.notna().to_numpy()
                for cells, filled in zip(piece.to_numpy(object), present, strict=True):
                    row += 1
                    for column in np.flatnonzero(filled).tolist():
                        writers[column](row, column, cells[column])


def _check_fits_excel(rows: int, columns: int) -> None:
    if rows > EXCEL_ROWS or columns > EXCEL_COLUMNS:
        raise DataError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this "
            f"table has {rows:,} and {columns:,}. Export it as CSV or Parquet."
        )
