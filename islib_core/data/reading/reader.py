"""Reading one or several exports into a tag table."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import PurePath
from typing import Any

import numpy as np

from islib_core.data.reading.body import Body
from islib_core.data.reading.columns import Part
from islib_core.data.reading.date_order import date_orders
from islib_core.data.reading.finishing import make_table, row_index, time_name
from islib_core.data.reading.joining import join_by_time, join_files
from islib_core.data.reading.layouts import layout_of, parts_of
from islib_core.data.reading.limits import MAX_BYTES, MAX_CELLS, MAX_TAGS, refuse_large, refuse_past
from islib_core.data.reading.opening import open_source, read_sheet
from islib_core.data.reading.record import Record
from islib_core.data.reading.reshaping import held, is_row_per_change, upright
from islib_core.data.reading.settings import ReadOptions
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.sources import FilePath, Source, find_sources
from islib_core.data.reading.time_columns import WIDE
from islib_core.data.reading.timeline import common_zone, in_order, is_utc, time_index
from islib_core.data.table import TagTable
from islib_core.progress import SILENT, Progress


def read(
    path_or_paths: FilePath | Sequence[FilePath], *, progress: Progress = SILENT, **options: Any
) -> TagTable:
    """Read historian exports: delimited text, Excel or Parquet, plain or in gzip or zip.

    Everything is worked out from the files and told in the table's `notes`. `options` are the
    fields of `ReadOptions`, and each overrides one decision.

    Raises:
        AmbiguousInput: The file can be read in two ways. It names the option that settles it.
        ReadError: The file is not a table, is damaged, or is past a limit.
    """
    settings = ReadOptions.of(**options)
    sources = find_sources(path_or_paths)
    several = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
    record = Record(settings, sources[0].name + several)
    bodies = _opened(sources, record, progress.part(0, 0.05))
    cells = np.cumsum([0, *(body.cells + 1 for body in bodies)])
    done = (0.05 + 0.85 * cells / cells[-1]).tolist()
    sheets = [read_sheet(body, progress.part(*done[at : at + 2])) for at, body in enumerate(bodies)]
    table = _assemble(sheets, record, progress.part(0.9, 1))
    progress.update(1)
    return replace(
        table,
        notes=record.notes(len(bodies)),
        read_options=record.resolved(),
        next_options=record.reusable(),
    )


def reusable_options(table: TagTable) -> dict[str, Any]:
    """What to store so that the next export is read the same way.

    These are the options that were given, and settled ambiguities as tie-breakers only.
    """
    return dict(table.next_options)


def _opened(sources: list[Source], record: Record, progress: Progress) -> list[Body]:
    """The tables in the sources, unless their sizes and first rows are past a limit."""
    size = sum(source.size for source in sources)
    refuse_past(MAX_BYTES, size, record.name, "bytes once unpacked")
    bodies = []
    for source in progress.track(sources, "Opening"):
        bodies += open_source(source, record.of(source.name))
    for body in bodies:
        names = body.header.names
        refuse_past(MAX_TAGS, len(set(names)) - len(body.time_columns), body.record.name, "tags")
        refuse_large(body.rows, len(names), body.record.name)
    refuse_past(MAX_CELLS, sum(body.cells for body in bodies), record.name, "cells")
    return bodies


def _assemble(sheets: list[Sheet], record: Record, progress: Progress) -> TagTable:
    orders = date_orders(sheets, record)
    zone = common_zone(sheets, record)
    names = [sheet.body.record.name for sheet in sheets]
    name = time_name(sheets[0].body)
    files = [
        _file(sheets.pop(0), order, zone) for order in progress.track(orders, "Ordering by time")
    ]
    part = join_files(_named_after_files(files, names), names, record)

    hold = record.options.hold_values
    if hold is None and record.decided["layout"] == WIDE:
        hold = all(is_row_per_change(file, record) for file in files)
    del files  # Unless the part still shares it, their memory is needed for the table.
    if hold:
        part = held(part, record)
    if part.times is None:
        record.note("There is no time column, so the rows are numbered and taken as evenly spaced.")
    index = row_index(part) if part.times is None else time_index(part.times, name, zone, record)
    table = make_table(part, index, record)
    if not table.tags:
        raise record.error(
            "is not a table of numbers. If it should be, check the read option separator."
        )
    return table


def _file(sheet: Sheet, order: str, zone: tzinfo | None) -> Part:
    record = sheet.body.record
    parts = parts_of(sheet, layout_of(sheet), order)
    if not any(part.length for part in parts):
        raise record.error("has a header but no data rows.")
    parts = [in_order(part, zone, is_utc(sheet), record) for part in parts]
    return upright(join_by_time(parts, record), any(sheet.body.header.names), record)


def _named_after_files(files: list[Part], names: list[str]) -> list[Part]:
    """Files of one "Value" column each, over the same period, are a tag each."""
    spans = [file.times[[0, -1]] for file in files if file.times is not None]
    tags = {name.casefold() for file in files for name in file.columns}
    generic = tags in ({"value"}, {"column_2"}) and all(len(file.columns) == 1 for file in files)
    stems = [PurePath(name.removesuffix(".gz")).stem for name in names]
    if not generic or len(spans) < 2 or len(set(stems)) < len(stems):
        return files
    starts, ends = np.array(spans).T
    if ends.min() - starts.max() < (ends - starts).min() / 2:
        return files
    return [
        replace(file, columns=dict.fromkeys([stem], *file.columns.values()))
        for file, stem in zip(files, stems, strict=True)
    ]
