"""Turning a block of lines into numbers, words and times.

Polars parses every cell as a plain number. Only the cells where that fails are looked at as text,
so a status string costs little and can never blank its column.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from islib_core.data.reading.fields import Fields
from islib_core.data.reading.numbers import COMMA, odd_numbers
from islib_core.data.reading.spelling import unguarded
from islib_core.data.reading.stamps import Stamps
from islib_core.data.reading.time_columns import TimeColumn
from islib_core.numerics.arrays import Floats, Ints, Mask

_SWAP_MARKS = bytes.maketrans(b",.", b".,")


@dataclass(frozen=True)
class Words:
    """The cells that hold text. Each has a column, a row and a position in `vocabulary`."""

    columns: Ints
    rows: Ints
    codes: Ints
    vocabulary: list[str]


@dataclass(frozen=True)
class Block:
    """Some rows of a file. `numbers` is columns × rows, and `stamps` is per time column.

    Attributes:
        short, long: Rows that had too few or too many cells.
        grouped: Columns in which a point or comma was read as a thousands mark.
    """

    numbers: Floats
    has_numbers: Mask
    words: Words
    stamps: list[Stamps]
    short: Sequence[int] = ()
    long: Sequence[int] = ()
    grouped: set[int] = field(default_factory=set)

    def __len__(self) -> int:
        return self.numbers.shape[1]


def parse_block(
    fields: Fields, decimal: str, time_columns: Sequence[TimeColumn], wordy: Sequence[int]
) -> Block:
    """Parse a block. Cells of the `wordy` columns keep their text even where it is a number."""
    numbers = _plain_numbers(fields, decimal)
    stamps = [column.parse(fields.column, numbers) for column in time_columns]
    as_text = ~np.isfinite(numbers)
    as_text[list(wordy)] = True
    for column in time_columns:
        as_text[list(column.positions)] = False
        numbers[list(column.positions)] = np.nan
    columns, rows = np.divmod(np.flatnonzero(as_text), len(fields))
    cells = fields.filled(np.sort(rows * fields.width + columns))
    rows, columns = np.divmod(cells, fields.width)
    encoded = fields.text(cells).dictionary_encode()
    words = fields.cleaned(pl.Series(encoded.dictionary))
    if b"'" in fields.data:
        words = pl.Series([word and unguarded(word) for word in words], dtype=pl.String)
    codes = encoded.indices.to_numpy()
    block = with_words(numbers, stamps, (columns, rows), codes, words, wordy, decimal)
    return replace(block, short=fields.short, long=fields.long)


def with_words(
    numbers: Floats,
    stamps: list[Stamps],
    cells: tuple[Ints, Ints],
    codes: Ints,
    words: pl.Series,
    wordy: Sequence[int],
    decimal: str,
) -> Block:
    """Fill in the numbers among the cells at (columns, rows), whose texts are `words[codes]`."""
    columns, rows = cells
    unread = ~np.isfinite(numbers[cells])
    at = columns[unread], rows[unread]
    numbers[at] = np.nan
    grouped: set[int] = set()
    if unread.any() and words.str.contains(r"^[^a-zA-Z\[]*\d").any():
        numbers[at], marked = odd_numbers(words, codes[unread], at[0], numbers, decimal)
        grouped = set(np.unique(at[0][marked]).tolist())
    keep = (np.isnan(numbers[cells]) | np.isin(columns, wordy)) & words.is_not_null().to_numpy()[
        codes
    ]
    used = np.bincount(codes[keep], minlength=len(words)) > 0
    found = (columns[keep], rows[keep], (np.cumsum(used) - 1)[codes[keep]])
    columns, rows, codes = (each.astype(np.int32) for each in found)
    found_words = Words(columns, rows, codes, words.filter(used).to_list())
    has_numbers = ~np.isnan(np.fmax.reduce(numbers, axis=0))
    return Block(numbers, has_numbers, found_words, stamps, grouped=grouped)


def _plain_numbers(fields: Fields, decimal: str) -> Floats:
    data, separator = fields.data, fields.separator.encode()
    if decimal == COMMA:
        data, separator = data.translate(_SWAP_MARKS), separator.translate(_SWAP_MARKS)
    frame = pl.read_csv(
        data,
        has_header=False,
        separator=separator.decode(),
        quote_char='"' if b'"' in data else None,
        schema={f"column_{position}": pl.Float64 for position in range(fields.width)},
        ignore_errors=True,
        raise_if_empty=False,
    )
    return frame.to_numpy(order="fortran", writable=True).T
