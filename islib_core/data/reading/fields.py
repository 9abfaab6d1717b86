"""Finding every cell in a block of lines, and making the lines equally long."""

import csv
import io
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from islib_core.numerics.arrays import Ints, Mask

Bytes = NDArray[np.uint8]

_NEWLINE, _QUOTE = ord("\n"), ord('"')
_GLANCE = 4_000
_NUMBER_STARTS = b"-0123456789"
_PADDING = " \t\n\xa0\u3000\ufeff\0\x1a"


class UnclosedQuote(Exception):
    """Carries the line on which the quote opens."""


@dataclass(frozen=True)
class Fields:
    """Lines of `width` cells each. `ends` has the position of the separator after every cell.

    Attributes:
        short: Rows that were padded with empty cells.
        unclear: Rows that were emptied, because there is no telling which cell is which.
    """

    data: bytes
    separator: str
    width: int
    ends: Ints
    short: list[int] = field(default_factory=list)
    unclear: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ends) // self.width

    @cached_property
    def quoted(self) -> bool:
        return b'"' in self.data

    @cached_property
    def padded(self) -> bool:
        """Whether the first lines have spaces around their cells."""
        start = self.data[:_GLANCE].decode(errors="ignore")
        return f"{self.separator} " in start or f" {self.separator}" in start

    def filled(self, cells: Ints) -> Ints:
        """Those of these cells, counted along the lines, that are not empty."""
        return cells[self.ends[cells] - np.where(cells, self.ends[cells - 1], -1) > 1]

    def text(self, cells: Ints) -> pa.Array:
        """The text of these cells, which are in file order, still in its quotes."""
        offsets = np.full(2 * len(cells) + 1, len(self.data))
        offsets[:-1:2] = np.where(cells, self.ends[cells - 1] + 1, 0)
        offsets[1::2] = self.ends[cells]
        buffers = pa.py_buffer(offsets), pa.py_buffer(self.data)
        spans = pa.LargeStringArray.from_buffers(2 * len(cells), *buffers)
        return spans.take(np.arange(0, 2 * len(cells), 2))

    def column(self, position: int) -> pl.Series:
        """One column's cells as clean text, missing where they are empty."""
        text = self.cleaned(self.text(np.arange(position, len(self.ends), self.width)))
        filled = pc.binary_length(text).to_numpy() > 0
        return pl.Series(text if filled.all() else pc.if_else(filled, text, None))

    def cleaned(self, text: pa.Array) -> pa.Array:
        """Cells without their quotes and outer spaces."""
        text = pc.utf8_trim(text, _PADDING)
        if self.quoted:
            inner = pc.replace_substring(pc.utf8_slice_codeunits(text, 1, -1), '""', '"')
            text = pc.if_else(pc.starts_with(text, '"'), pc.utf8_trim(inner, _PADDING), text)
        return text


def split(data: bytes, separator: str, width: int) -> Fields:
    if not data.endswith(b"\n"):
        return _split_unfinished(data, separator, width)
    raw = np.frombuffer(data, np.uint8)
    is_end = raw == _NEWLINE
    lines = np.count_nonzero(is_end)
    is_end |= raw == ord(separator)
    ends = _outside_quotes(raw, is_end) if b'"' in data else np.flatnonzero(is_end)
    if ends is None:
        return split(_requoted(data, separator), separator, width)
    if len(ends) == lines * width and (raw[ends[width - 1 :: width]] == _NEWLINE).all():
        return Fields(data, separator, width, ends)
    return _evened(Fields(data, separator, width, ends))


def _evened(fields: Fields) -> Fields:
    """Pad the lines that are too short, and cut or empty those that are too long."""
    data, separator, width, ends = fields.data, fields.separator, fields.width, fields.ends
    last_cells = np.flatnonzero(np.frombuffer(data, np.uint8)[ends] == _NEWLINE)
    widths = np.diff(last_cells, prepend=-1)
    if (widths == width).all():
        return fields
    mark = separator.encode()
    pieces, short, unclear, done = [], [], [], 0
    for row in np.flatnonzero(widths != width).tolist():
        first = last_cells[row] - widths[row] + 1
        start, end = ends[first - 1] + 1 if first else 0, ends[last_cells[row]]
        # Between spaces an empty cell leaves no trace, so a short line of numbers is unclear.
        if widths[row] < width and separator == " " and data[start : start + 1] in _NUMBER_STARTS:
            line = mark * (width - 1)
            unclear.append(row)
        elif widths[row] < width:
            line = data[start:end] + mark * (width - widths[row])
            short.append(row)
        elif data[ends[first + width - 1] : end].strip(mark + b' "'):
            line = mark * (width - 1)
            unclear.append(row)
        else:
            line = data[start : ends[first + width - 1]]
        pieces += [data[done:start], line]
        done = end
    even = split(b"".join([*pieces, data[done:]]), separator, width)
    return replace(even, short=short, unclear=unclear)


def _split_unfinished(data: bytes, separator: str, width: int) -> Fields:
    """A last line that stops short was cut off, perhaps inside a number, which is then dropped."""
    fields = split(data + b"\n", separator, width)
    cut = data.rfind(separator.encode())
    if fields.short != [len(fields) - 1] or cut <= data.rfind(b"\n") or b'"' in data[cut:]:
        return fields
    return split(data[:cut] + b"\n", separator, width)


def _outside_quotes(raw: Bytes, is_end: Mask) -> Ints | None:
    """Where cells end, or None if a quote stands where it neither opens nor closes a cell."""
    is_quote = raw == _QUOTE
    marks = np.flatnonzero(is_end | is_quote)
    quoted = is_quote[marks]
    quotes = marks[quoted]
    beside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    if len(quotes) % 2 or not (is_end[beside] | is_quote[beside]).all():
        return None
    return marks[~(quoted | np.logical_xor.accumulate(quoted))]


def _requoted(data: bytes, separator: str) -> bytes:
    """The same rows with their quotes in order, for cells such as `6" pipe`."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    lines = io.StringIO(data.decode()).readlines()
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for row in rows:
            if any(separator in cell and "\n" in cell for cell in row):
                raise UnclosedQuote(lines[done].strip())
            writer.writerow(row)
            done = rows.line_num
    except csv.Error as error:
        raise UnclosedQuote(lines[done].strip()) from error
    return out.getvalue().encode()
