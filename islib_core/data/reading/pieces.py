"""Reading a file larger than memory, a piece at a time.

A first pass keeps only the times and learns which columns are tags, so that the pieces of the
second pass are the very rows, order and columns that `read` gives.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from islib_core.data.reading.blocks import Block
from islib_core.data.reading.body import Body
from islib_core.data.reading.columns import Part
from islib_core.data.reading.counters import counter_position
from islib_core.data.reading.date_order import date_orders
from islib_core.data.reading.finishing import (
    make_table,
    row_index,
    tag_names,
    time_name,
    without_unit,
)
from islib_core.data.reading.layouts import layout_of, wide_part
from islib_core.data.reading.opening import open_source
from islib_core.data.reading.quality import quality_kind
from islib_core.data.reading.reader import read
from islib_core.data.reading.record import Record
from islib_core.data.reading.reshaping import is_row_per_change
from islib_core.data.reading.settings import ReadOptions
from islib_core.data.reading.sheet import Sheet, gather
from islib_core.data.reading.sources import FilePath, find_sources
from islib_core.data.reading.stamps import Stamps
from islib_core.data.reading.time_columns import WIDE
from islib_core.data.reading.timeline import common_zone, in_order, is_utc, time_index, timed_rows
from islib_core.data.sampling import Sampling
from islib_core.data.table import TagTable
from islib_core.numerics.arrays import Ints

PIECE_CELLS = 2_000_000


@dataclass(frozen=True)
class _Survey:
    """`rows` has each row's position in the file, in the order of `index`."""

    rows: Ints
    index: pd.Index
    is_tag: dict[str, bool]
    counter: int | None


def read_pieces(path: FilePath, **options: Any) -> Iterator[TagTable]:
    """The rows of `read(path)`, in order, in tables of a few million cells.

    A small file comes in one piece. So does one that needs all its rows at once: a workbook, a
    long or side-by-side layout, quality columns, a row per change, or rows far out of order.
    """
    settings = ReadOptions.of(**options)
    source, *others = find_sources(path)
    record = Record(settings, source.name)
    if not (others or source.kind == "workbook" or settings.hold_values or settings.transposed):
        (body,) = open_source(source, record)
        if body.cells > PIECE_CELLS and (survey := _survey(body)):
            yield from _pieces(body, survey)
            return
    yield read(path, **options)


def _batches(body: Body) -> Iterator[list[Block]]:
    batch: list[Block] = []
    for block in body.blocks():
        if sum(each.numbers.size for each in batch) >= PIECE_CELLS:
            yield batch
            batch = []
        batch.append(block)
    yield batch


def _sheet(body: Body, blocks: list[Block], offset: int) -> Sheet:
    return gather(body, blocks, sum(map(len, blocks)), offset)


def _survey(body: Body) -> _Survey | None:
    """What the whole file shows, or None if it cannot be streamed."""
    record = body.record
    batches = _batches(body)
    first = _sheet(body, next(batches), 0)
    if not _can_stream(first):
        return None
    counter = counter_position(first)
    sheets: list[Sheet] = []
    indexes = []
    is_tag: dict[str, bool] = {}
    measured: set[str] = set()
    for sheet in chain([first], (_sheet(body, batch, sum(map(len, sheets))) for batch in batches)):
        part = wide_part(sheet, counter, None)
        columns = {name: without_unit(column, record) for name, column in part.columns.items()}
        tags = tag_names(columns)
        measured |= {name for name in tags if not np.isnan(columns[name].numbers).all()}
        is_tag |= {name: is_tag.get(name, True) and name in tags for name in columns}
        indexes += [] if part.index is None else [part.index]
        sheets.append(replace(sheet, columns={}))
    whole = Sheet(
        body,
        {},
        [Stamps.joined(parts) for parts in zip(*(sheet.stamps for sheet in sheets), strict=True)],
        np.concatenate([sheet.has_numbers for sheet in sheets]),
        np.concatenate([sheet.is_data for sheet in sheets]),
    )
    sheets.clear()
    rows, index = _time_line(whole, np.concatenate(indexes) if indexes else None)
    return _Survey(rows, index, is_tag | dict.fromkeys(measured, True), counter)


def _can_stream(first: Sheet) -> bool:
    record = first.body.record
    times = first.stamps[0].fullest if first.stamps else None
    if layout_of(first) != WIDE or (times is None and len(first.columns) > len(first)):
        return False
    part = wide_part(first, None, times)
    named = [name for at, name in enumerate(first.body.header.names) if at in first.columns]
    has_quality = any(quality_kind(name) and name not in part.columns for name in named)
    changes = record.options.hold_values is None and is_row_per_change(part, record)
    return not (has_quality or changes)


def _time_line(whole: Sheet, numbering: Ints | None) -> tuple[Ints, pd.Index]:
    record = whole.body.record
    part = Part({}, len(whole), lines=np.arange(len(whole)), index=numbering)
    if not whole.stamps:
        part = part.take(np.flatnonzero(whole.is_data))
        return np.asarray(part.lines), row_index(part)
    times = whole.stamps[0].under(date_orders([whole], record)[0])
    zone = common_zone([whole], record)
    part = replace(part, times=times).take(
        timed_rows(whole, whole.stamps[0], times, whole.has_numbers)
    )
    part = in_order(part, zone, is_utc(whole), record)
    return np.asarray(part.lines), time_index(
        np.asarray(part.times), time_name(whole.body), zone, record
    )


def _pieces(body: Body, survey: _Survey) -> Iterator[TagTable]:
    """Hand on a piece whenever the rows read so far are all earlier than those to come."""
    reach = np.maximum.accumulate(survey.rows)
    earliest_to_come = np.minimum.accumulate(survey.rows[::-1])[::-1]
    sampling = Sampling.of(survey.index)
    notes = body.record.notes(1)
    pending: list[Block] = []
    start = end = done = 0
    for batch in _batches(body):
        pending += batch
        end += sum(map(len, batch))
        ready = int(np.searchsorted(reach, end))
        if ready == done or (ready < len(reach) and earliest_to_come[ready] < end):
            continue
        sheet, pending = _sheet(body, pending, start), []
        rows = survey.rows[done:ready]
        part = wide_part(sheet, survey.counter, None).take(rows - start)
        columns = {
            name: replace(each, is_tag=survey.is_tag[name]) for name, each in part.columns.items()
        }
        part = replace(part, columns=columns, lines=sheet.lines(rows))
        table = make_table(part, survey.index[done:ready], body.record)
        yield replace(table, notes=notes, known_sampling=sampling)
        start, done = end, ready
