"""A table's columns put together from its blocks, and which of its rows are data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from islib_core.data.reading.blocks import Block, Words
from islib_core.data.reading.body import Body
from islib_core.data.reading.columns import Column
from islib_core.data.reading.names import COMMA_ADVICE
from islib_core.data.reading.stamps import Stamps
from islib_core.errors import listed
from islib_core.numerics.arrays import Floats, Ints, Mask
from islib_core.wording import counted

_SUMMARY = re.compile(
    r"(?:grand )?totals?|sum|summe|average|avg|mean|median|min(?:imum)?|max(?:imum)?|std.*|count",
    re.IGNORECASE,
)
_ADVICE = "Check the read option separator, or export it again as CSV."
MOST_TRAILER_ROWS = 20


@dataclass(frozen=True)
class Sheet:
    """Every row under the header.

    Attributes:
        columns: By position, without the time columns.
        has_numbers: The rows with a number in them.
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


def gather(body: Body, parsed: Iterable[Block], rows: int, offset: int = 0) -> Sheet:
    """Join blocks of about so many `rows`, which start `offset` rows into the table."""
    numbers, blocks = _joined_numbers(body, parsed, rows)
    starts = np.cumsum([0, *map(len, blocks)])
    first_line = offset + body.first_line
    _report_oddities(body, blocks, starts + first_line)
    stamps = [Stamps.joined(parts) for parts in zip(*(b.stamps for b in blocks), strict=True)]
    words = _joined_words([block.words for block in blocks], starts)
    has_numbers = np.concatenate([block.has_numbers for block in blocks])
    columns = _columns(body, numbers, words)
    word_counts = np.bincount(words.rows, minlength=len(has_numbers))
    is_data = has_numbers | (word_counts > (len(columns) > 1))
    sheet = Sheet(body, columns, stamps, has_numbers, is_data)
    is_data[_repeated_headers(sheet, word_counts, first_line)] = False
    if not stamps:
        _drop_totals(sheet)
    return sheet


def _columns(body: Body, numbers: Floats, words: Words) -> dict[int, Column]:
    times = {at for column in body.time_columns for at in column.positions}
    texts = _texts_by_column(words, numbers.shape[1])
    columns = {}
    for at, values in enumerate(numbers):
        if at not in times:
            codes, vocabulary = texts.get(at, (None, [""]))
            about = body.header.units[at], body.header.descriptions[at]
            is_tag = False if at in body.labels else None
            columns[at] = Column(values, codes, vocabulary, *about, is_tag)
    return columns


def _joined_numbers(body: Body, blocks: Iterable[Block], rows: int) -> tuple[Floats, list[Block]]:
    """All numbers, moved out of each block as it arrives so that they are never held twice."""
    numbers = np.empty((len(body.header.names), rows))
    emptied, end = [], 0
    for block in blocks:
        start, end = end, end + len(block)
        if end > numbers.shape[1]:
            numbers, full = np.empty((len(numbers), end + end // 2)), numbers
            numbers[:, :start] = full[:, :start]
            del full
        numbers[:, start:end] = block.numbers
        emptied.append(replace(block, numbers=np.empty((0, len(block)))))
    return numbers[:, :end], emptied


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


def _report_oddities(body: Body, blocks: list[Block], first_lines: Ints) -> None:
    """Tell of rows of the wrong length, and of thousands marks."""
    record = body.record
    short, unclear = [], []
    for block, first in zip(blocks, first_lines.tolist(), strict=False):
        short += [first + row for row in block.short if block.has_numbers[row]]
        unclear += [first + row for row in block.unclear]
    if unclear:
        rows = counted(len(unclear), "row")
        found = f"{rows} whose cells do not match the header, first row {unclear[0]}"
        if too_many(len(unclear), first_lines[-1] - first_lines[0]):
            advice = COMMA_ADVICE if body.record.decided.get("separator") == "comma" else _ADVICE
            raise record.error(f"has {found}. {advice}")
        record.note(f"Left out {found}: there is no telling which cell is which.")
    if short and len(body.time_columns) < 2:
        record.note(
            f"Found {counted(len(short), 'row')} with too few cells, first row {short[0]}. "
            "The last tags were taken to be the missing ones."
        )
    if grouped := sorted({at for block in blocks for at in block.grouped}):
        names = listed(body.header.names[at] for at in grouped)
        record.note(f"Numbers in {names} have thousands marks.")


def too_many(unreadable: int, rows: int) -> bool:
    """Whether so many unreadable rows mean that the file was misunderstood, not just damaged."""
    return unreadable > max(0.01 * rows, min(5, 0.2 * rows), 1)


def _repeated_headers(sheet: Sheet, word_counts: Ints, first_line: int) -> list[int]:
    """Rows that repeat the header. A different header would put values under the wrong names."""
    names = sheet.body.header.names
    above = [set(row) for row in sheet.body.outline.above]
    named = sum(bool(names[at]) for at in sheet.columns)
    suspects = ~sheet.has_numbers & (2 * word_counts > max(named, 1))
    if not suspects.any():
        return []
    is_row = ~sheet.stamps[0].undated if sheet.stamps else sheet.has_numbers
    suspects &= ~is_row if sheet.stamps else _mentions(sheet, set().union(*above))
    repeats = []
    for row in np.flatnonzero(suspects).tolist():
        cells = {at: word for at, column in sheet.columns.items() if (word := column.word(row))}
        moved = any(word != names[at] and word in names for at, word in cells.items())
        like_names = len(set(cells.values())) >= max(named, 2) and len(sheet.stamps) < 2
        if not moved and any(set(cells.values()) <= header_row for header_row in above):
            repeats.append(row)
        elif like_names and is_row[row:].any():
            raise sheet.body.record.error(
                f"has a second table with other columns, from row {row + first_line}. "
                "Save each table as a file of its own and open them together."
            )
    return repeats


def _mentions(sheet: Sheet, words: set[str]) -> Mask:
    """The rows that hold any of these words."""
    found = np.zeros(len(sheet), dtype=bool)
    for column in sheet.columns.values():
        if column.codes is not None:
            found |= np.array([bool(word) and word in words for word in column.words])[column.codes]
    return found


def _drop_totals(sheet: Sheet) -> None:
    first = next(iter(sheet.columns.values()))
    last_rows = np.flatnonzero(sheet.is_data)[-MOST_TRAILER_ROWS:].tolist()
    words = [first.word(row) for row in last_rows]
    for row, word in zip(reversed(last_rows), reversed(words), strict=True):
        if not _SUMMARY.fullmatch(word.rstrip(":")) or words.count(word) > 1:
            break
        sheet.is_data[row] = False
        sheet.body.record.note(f"Left out the row '{word}' under the data.")
