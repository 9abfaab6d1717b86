"""Opening a source of any kind, and reading all its rows."""

from collections.abc import Iterator

from islib_core.data.reading.blocks import Block
from islib_core.data.reading.body import Body, open_grid
from islib_core.data.reading.delimited import open_text
from islib_core.data.reading.limits import refuse_large
from islib_core.data.reading.record import Record
from islib_core.data.reading.sheet import Sheet, gather
from islib_core.data.reading.sources import Source
from islib_core.progress import Progress


def open_source(source: Source, record: Record) -> list[Body]:
    """The tables in a source. Only a workbook can hold several."""
    kind = source.kind
    if kind == "workbook":
        from islib_core.data.reading.workbooks import open_workbook

        return [open_grid(*sheet) for sheet in open_workbook(source, record)]
    if kind == "parquet":
        from islib_core.data.reading.parquet import open_parquet

        return [open_parquet(source, record)]
    return [open_grid(open_text(source, record), record)]


def read_sheet(body: Body, progress: Progress) -> Sheet:
    def watched() -> Iterator[Block]:
        rows = 0
        for block in body.blocks():
            rows += len(block)
            refuse_large(rows, len(body.header.names), body.record.name)
            progress.update(rows / max(body.rows, 1), f"Reading {body.record.name}")
            yield block

    return gather(body, watched(), body.rows + body.rows // 8)
