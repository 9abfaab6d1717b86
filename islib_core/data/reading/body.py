"""An opened table: its header is understood, and its rows can be parsed block by block."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import polars as pl

from islib_core.data.reading.blocks import Block, parse_block
from islib_core.data.reading.decimal_mark import find_decimal
from islib_core.data.reading.delimited import Grid
from islib_core.data.reading.fields import Fields, UnclosedQuote, split
from islib_core.data.reading.header import Outline, find_outline, not_a_table
from islib_core.data.reading.limits import MAX_TAGS, refuse_past
from islib_core.data.reading.names import Header, read_header
from islib_core.data.reading.record import Record
from islib_core.data.reading.spelling import Kind
from islib_core.data.reading.time_columns import TimeColumn, find_time_columns

BLOCK_BYTES = 1 << 22
_LEAST_BYTES, _LARGE_BYTES = 1 << 18, 10**9
_BYTES_PER_COLUMN = 128


@dataclass(frozen=True)
class Body:
    """What is known of a table before its rows are read.

    Attributes:
        rows: About how many rows the table has.
        labels: The columns that the file itself declares to be text.
    """

    record: Record
    outline: Outline
    header: Header
    time_columns: list[TimeColumn]
    rows: int
    blocks: Callable[[], Iterator[Block]]
    labels: frozenset[int] = frozenset()

    @property
    def cells(self) -> int:
        return self.rows * len(self.header.names)

    @property
    def first_line(self) -> int:
        return len(self.outline.above) + 1


def open_grid(grid: Grid, record: Record) -> Body:
    refuse_past(3 * MAX_TAGS, max(map(len, grid.head)), record.name, "columns")
    outline = find_outline(grid.head, record)
    header = read_header(outline, grid.separator, record)
    kinds = outline.kinds
    if not any(header.names) and kinds.count(Kind.TEXT) > kinds.count(Kind.NUMBER):
        raise not_a_table(grid.head, record)
    time_columns = find_time_columns(outline, header.names, record)
    width = len(header.names)
    # Even a small file is cut in two, so that it has two cores.
    size = min(max(grid.size // 2, _LEAST_BYTES), max(BLOCK_BYTES, width * _BYTES_PER_COLUMN))

    blocks = partial(grid.blocks, len(outline.above), size)

    def fields(data: bytes) -> Fields:
        try:
            return split(data, grid.separator, width)
        except UnclosedQuote as error:
            raise record.error(
                f"has a quote that is never closed, in the row that starts {str(error)[:60]!r}. "
                "Remove the quote or close it."
            ) from None

    texts = {at for column in time_columns for at in column.written}
    others = [at for at, kind in enumerate(kinds) if at not in texts and kind is not Kind.TIME]
    marked = (fields(data) for data in blocks() if b"," in data or b"." in data)
    decimal = record.options.decimal or find_decimal(
        outline, others, grid.separator, marked, record
    )
    record.decide(decimal=decimal)
    labels = [at for at, name in enumerate(header.names) if name in record.options.text_tags]
    labels += outline.positions(Kind.TIME)
    doubtful = outline.positions(Kind.TEXT)

    def parse(data: bytes) -> Block:
        return parse_block(fields(data), decimal, time_columns, labels, doubtful)

    rows = _estimated_rows(grid.size, outline, blocks())
    return Body(record, outline, header, time_columns, rows, lambda: _ahead(parse, blocks()))


def _estimated_rows(size: int, outline: Outline, blocks: Iterator[bytes]) -> int:
    row_bytes = sum(len(",".join(row)) + 1 for row in outline.sample) / len(outline.sample)
    if size > _LARGE_BYTES:
        # A file may open with a shutdown's short rows, and a large one must not be refused for it.
        counted = [(len(block), block.count(b"\n")) for block in islice(blocks, 32)]
        row_bytes = sum(length for length, _ in counted) / max(sum(n for _, n in counted), 1)
    return int(size / row_bytes)


def _ahead(parse: Callable[[bytes], Block], blocks: Iterator[bytes]) -> Iterator[Block]:
    """Parse in order on every core, holding only a few blocks at a time."""
    first = list(islice(blocks, 2))
    if len(first) < 2:
        yield from map(parse, first)
        return
    threads = min(pl.thread_pool_size(), 8)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Block]] = deque()
        for data in chain(first, blocks):
            running.append(pool.submit(parse, data))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
