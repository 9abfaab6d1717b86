"""A table's columns put together from its blocks, and which of its rows are data."""

import re
from dataclasses import dataclass

import numpy as np

from islib_core.data.reading.blocks import Block, Words
from islib_core.data.reading.body import Body
from islib_core.data.reading.columns import Column
from islib_core.data.reading.record import Record, count
from islib_core.data.reading.stamps import Stamps
from islib_core.errors import listed
from islib_core.numerics.arrays import Floats, Ints, Mask

_SUMMARY = re.compile(
    r"(?:grand )?totals?|sum|summe|average|avg|mean|median|min(?:imum)?|max(?:imum)?|std.*|count",
    re.IGNORECASE,
)
MOST_TRAILER_ROWS = 20


@dataclass(frozen=True)
class Sheet:
    """Every row under the header.

    Attributes:
        columns: By position, without the time columns.
        has_numbers: The rows with a number in them, unless they are a repeated header or a total.
        is_data: In a table without time, the rows to keep.
    """

    body: Body
    columns: dict[int, Column]
    stamps: list[Stamps]
    has_numbers: Mask
    is_data: Mask

    def __len__(self) -> int:
        return len(self.has_numbers)

    def lines(self, rows: Ints) -> Ints:
        return rows + self.body.first_line


def gather(body: Body, blocks: list[Block], offset: int = 0) -> Sheet:
    """Join blocks that start `offset` rows into the table. The list is emptied to free memory."""
    header = body.header
    starts = np.cumsum([0, *map(len, blocks)])
    stamps = [Stamps.joined(parts) for parts in zip(*(b.stamps for b in blocks), strict=True)]
    words = _joined_words([block.words for block in blocks], starts)
    long = _report_oddities(body, blocks, starts + offset + body.first_line)
    numbers, has_numbers = _joined_numbers(blocks, starts)
    texts = _texts_by_column(words, len(has_numbers))
    times = {at for column in body.time_columns for at in column.positions}
    columns = {
        at: Column(
            numbers[at],
            *texts.get(at, (None, ("",))),
            unit,
            description,
            False if at in body.labels else None,
        )
        for at, (unit, description) in enumerate(
            zip(header.units, header.descriptions, strict=True)
        )
        if at not in times
    }
    word_counts = np.bincount(words.rows, minlength=len(has_numbers))
    is_data = has_numbers | (word_counts > (len(columns) > 1))
    headers = _repeated_headers(body, columns, stamps, has_numbers, word_counts, offset)
    has_numbers[headers] = is_data[headers] = False
    for each in stamps:
        for under_order in each.by_order.values():
            under_order[long - offset - body.first_line] = np.datetime64("NaT")
    if not stamps:
        _drop_totals(columns, is_data, body.record)
    return Sheet(body, columns, stamps, has_numbers, is_data)


def _joined_numbers(blocks: list[Block], starts: Ints) -> tuple[Floats, Mask]:
    if len(blocks) == 1:
        numbers = blocks.pop().numbers
        return numbers, ~np.isnan(numbers).all(axis=0)
    numbers = np.empty((len(blocks[0].numbers), starts[-1]))
    has_numbers = np.empty(starts[-1], dtype=bool)
    while blocks:
        rows = slice(starts[len(blocks) - 1], starts[len(blocks)])
        numbers[:, rows] = part = blocks.pop().numbers
        has_numbers[rows] = ~np.isnan(part).all(axis=0)
    return numbers, has_numbers


def _joined_words(parts: list[Words], starts: Ints) -> Words:
    vocabulary: dict[str, int] = {}
    codes = [
        np.array(
            [vocabulary.setdefault(word, len(vocabulary)) for word in part.vocabulary], np.int32
        )[part.codes]
        for part in parts
    ]
    return Words(
        np.concatenate([part.columns for part in parts]),
        np.concatenate(
            [part.rows + int(start) for part, start in zip(parts, starts, strict=False)]
        ),
        np.concatenate(codes),
        list(vocabulary),
    )


def _texts_by_column(words: Words, length: int) -> dict[int, tuple[np.ndarray, list[str]]]:
    order = np.argsort(
        words.columns.astype(np.min_scalar_type(words.columns.max(initial=0))), kind="stable"
    )
    counts = np.bincount(words.columns)
    ends = np.cumsum(counts)
    texts = {}
    for at in np.flatnonzero(counts).tolist():
        cells = order[ends[at] - counts[at] : ends[at]]
        used = np.bincount(words.codes[cells]) > 0
        codes = np.zeros(length, np.min_scalar_type(used.sum()))
        codes[words.rows[cells]] = np.cumsum(used)[words.codes[cells]]
        texts[at] = codes, ["", *(words.vocabulary[code] for code in np.flatnonzero(used).tolist())]
    return texts


def _report_oddities(body: Body, blocks: list[Block], first_lines: Ints) -> Ints:
    """Note rows of the wrong length and thousands marks. Returns the lines that were too long."""
    record = body.record
    short, long = [], []
    for block, first in zip(blocks, first_lines.tolist(), strict=False):
        numeric = ~np.isnan(block.numbers[:, block.short]).all(axis=0)
        short += [first + row for row, is_data in zip(block.short, numeric, strict=True) if is_data]
        long += [first + row for row in block.long]
    if too_many(len(long), first_lines[-1] - first_lines[0]):
        raise record.error(
            f"has {count(len(long), 'row')} with more cells than the header, such as row {long[0]}. "
            "If commas are both separator and decimal mark, export it again with semicolons."
        )
    if long:
        record.note(
            f"Left out {count(len(long), 'row')} with more cells than the header, first row {long[0]}: "
            "there is no telling which cell is which."
        )
    if short and len(body.time_columns) < 2:
        record.note(
            f"Found {count(len(short), 'row')} with too few cells, first row {short[0]}. "
            "The last tags were taken to be the missing ones."
        )
    if grouped := sorted({at for block in blocks for at in block.grouped}):
        record.note(
            f"Numbers in {listed(body.header.names[at] for at in grouped)} have thousands marks."
        )
    return np.array(long, int)


def too_many(unreadable: int, rows: int) -> bool:
    """Whether so many unreadable rows mean that the file was misunderstood, not just damaged."""
    return unreadable > max(0.01 * rows, min(5, 0.2 * rows), 1)


def _repeated_headers(
    body: Body,
    columns: dict[int, Column],
    stamps: list[Stamps],
    has_numbers: Mask,
    word_counts: Ints,
    offset: int,
) -> list[int]:
    """Rows that repeat a row of the header. A different header would put values under wrong names."""
    names = body.header.names
    named = [at for at in columns if names[at]]
    suspects = ~has_numbers & (2 * word_counts > max(len(named), 1))
    for each in stamps:
        for times in each.by_order.values():
            suspects &= np.isnat(times)
    if not suspects.any():
        return []
    above = [set(row) for row in body.outline.above]
    known = set().union(*above) - {""}
    mentions = np.zeros(len(suspects), dtype=bool)
    for column in columns.values():
        if column.codes is not None:
            mentions |= np.array([word in known for word in column.words])[column.codes]
    repeats = []
    for row in np.flatnonzero(suspects if stamps else suspects & mentions).tolist():
        cells = {at: word for at, column in columns.items() if (word := column.word(row))}
        moved = any(word != names[at] and word in names for at, word in cells.items())
        if not moved and any(set(cells.values()) <= header_row for header_row in above):
            repeats.append(row)
        elif (
            len(set(cells.values())) >= max(len(named), 2)
            and has_numbers[row:].sum() > 2
            and (moved or len(stamps) < 2)
        ):
            raise body.record.error(
                f"has a second table with other columns, from row {row + offset + body.first_line}. "
                "Save each table as a file of its own and open them together."
            )
    return repeats


def _drop_totals(columns: dict[int, Column], is_data: Mask, record: Record) -> None:
    first = next(iter(columns.values()))
    last_rows = np.flatnonzero(is_data)[-MOST_TRAILER_ROWS:].tolist()
    while last_rows and _SUMMARY.fullmatch(word := first.word(last_rows[-1]).rstrip(":")):
        if sum(first.word(row) == word for row in last_rows) > 1:
            break
        is_data[last_rows.pop()] = False
        record.note(f"The row '{word}' under the data was left out.")
