"""Parquet files, whose columns state their own types."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from islib_core.data.reading.blocks import Block, with_words
from islib_core.data.reading.body import Body
from islib_core.data.reading.decimal_mark import shown_decimal
from islib_core.data.reading.header import outline_of
from islib_core.data.reading.names import Header, unit_of
from islib_core.data.reading.numbers import POINT
from islib_core.data.reading.record import Record
from islib_core.data.reading.sources import Source
from islib_core.data.reading.spelling import Kind
from islib_core.data.reading.stamps import typed_stamps
from islib_core.data.reading.time_columns import TimeColumn, find_time_columns

_BLOCK_CELLS = 1 << 21
_SAMPLE_ROWS = 16


def open_parquet(source: Source, record: Record) -> Body:
    with _file(source, record) as file:
        rows = file.metadata.num_rows
        if not rows:
            raise record.error("has a header but no data rows.")
        sample = _frame(next(file.iter_batches(_SAMPLE_ROWS)))
        text = [
            [cell or "" for cell in row] for row in sample.select(pl.all().cast(pl.String)).rows()
        ]
    names = ["" if name.startswith("__index_level_") else name for name in sample.columns]
    outline = outline_of([names], text)
    time_columns = find_time_columns(outline, names, record)
    written = (
        cell
        for at, kind in enumerate(sample.dtypes)
        if kind == pl.String
        for cell in outline.cells(at)
    )
    decimal = record.options.decimal or shown_decimal(written) or POINT
    labels = frozenset(
        at for at, kind in enumerate(sample.dtypes) if kind in (pl.Categorical, pl.Enum)
    )
    wordy = sorted({*labels, *outline.positions(Kind.TEXT)})

    def blocks() -> Iterator[Block]:
        with _file(source, record) as file:
            for batch in file.iter_batches(max(_BLOCK_CELLS // len(names), 256)):
                yield _block(batch, time_columns, wordy, decimal)

    header = Header(names, [unit_of("", name) for name in names], [""] * len(names))
    return Body(record, outline, header, time_columns, rows, blocks, labels)


@contextmanager
def _file(source: Source, record: Record) -> Iterator[pq.ParquetFile]:
    with source.open() as stream:
        try:
            yield pq.ParquetFile(stream)
        except (pa.ArrowException, pl.exceptions.PolarsError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise record.error(f"cannot be read as a Parquet table: {reason}.") from error


def _frame(batch: pa.RecordBatch) -> pl.DataFrame:
    """A batch with its zoned times in UTC, because Polars refuses offsets such as +05:30."""
    for at, column in enumerate(batch.schema):
        if getattr(column.type, "tz", None):
            in_utc = batch.column(at).cast(pa.timestamp(column.type.unit))
            batch = batch.set_column(at, column.name, in_utc)
    return pl.DataFrame(batch).with_columns(
        pl.col(pl.Boolean).cast(pl.Int8), pl.col(pl.Duration).dt.total_milliseconds() / 1000
    )


def _block(
    batch: pa.RecordBatch, time_columns: list[TimeColumn], wordy: list[int], decimal: str
) -> Block:
    frame = _frame(batch)
    columns = frame.get_columns()
    zones = [getattr(kind, "tz", None) for kind in batch.schema.types]
    numbers = np.full((frame.width, frame.height), np.nan)
    for out, column in zip(numbers, columns, strict=True):
        if column.dtype.is_numeric():
            out[:] = column.cast(pl.Float64).to_numpy()
    numbers[np.isinf(numbers)] = np.nan
    stamps = [
        typed_stamps(columns[time.positions[0]], zones[time.positions[0]])
        if len(time.positions) == 1 and columns[time.positions[0]].dtype.is_temporal()
        else time.parse(lambda at: columns[at].cast(pl.String), numbers)
        for time in time_columns
    ]
    times = [at for time in time_columns for at in time.positions]
    numbers[times] = np.nan
    texts = [
        at for at, column in enumerate(columns) if not column.dtype.is_numeric() and at not in times
    ]
    cells = pl.concat([pl.Series(dtype=pl.String), *(columns[at].cast(pl.String) for at in texts)])
    encoded = cells.fill_null("").to_arrow().dictionary_encode()
    words = pl.Series(encoded.dictionary).str.strip_chars()
    at = np.repeat(np.array(texts, int), frame.height), np.tile(np.arange(frame.height), len(texts))
    return with_words(numbers, stamps, at, encoded.indices.to_numpy(), words, wordy, decimal)
