"""Turning a block of lines into numbers, words and times.

Every cell is first cast as a plain number. Only the cells where that fails are looked at as text,
so a status string costs little and can never blank its column.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from islib_core.data.reading.fields import Fields
from islib_core.data.reading.numbers import COMMA, odd_numbers
from islib_core.data.reading.plain_numbers import plain_numbers
from islib_core.data.reading.spelling import unguarded
from islib_core.data.reading.stamps import Stamps
from islib_core.data.reading.time_columns import TimeColumn
from islib_core.numerics.arrays import Floats, Ints, Mask

_NUMBER_LIKE = r"^[^a-zA-Z\[]*\d"


@dataclass(frozen=True)
class Words:
    """The cells that hold text. Each has a column, a row and a position in `vocabulary`."""

    columns: Ints
    rows: Ints
    codes: Ints
    vocabulary: list[str]


_NO_WORDS = Words(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.int32), [])


@dataclass(frozen=True)
class Block:
    """Some rows of a file. `numbers` is columns × rows, and `stamps` is per time column.

    Attributes:
        short, unclear: Rows that were padded or emptied, as in `Fields`.
        grouped: Columns in which a point or comma was read as a thousands mark.
    """

    numbers: Floats
    has_numbers: Mask
    words: Words
    stamps: list[Stamps]
    short: Sequence[int] = ()
    unclear: Sequence[int] = ()
    grouped: set[int] = field(default_factory=set)

    def __len__(self) -> int:
        return self.numbers.shape[1]


def parse_block(
    fields: Fields,
    decimal: str,
    time_columns: Sequence[TimeColumn],
    labels: Sequence[int],
    doubtful: Sequence[int],
) -> Block:
    """Parse a block.

    A number such as 007 keeps its text too in `labels`, and in those of the `doubtful` columns
    that look like labels in this block.
    """
    times = [at for column in time_columns for at in column.positions]
    written = [at for column in time_columns for at in column.written]
    numbers = plain_numbers(fields, decimal == COMMA, [*labels, *written])
    wordy = [*labels, *(at for at in doubtful if _like_a_label(numbers[at]))]
    as_text = ~np.isfinite(numbers)
    as_text[wordy] = True
    as_text[times] = False
    stamps = [column.parse(fields.column, numbers) for column in time_columns]
    numbers[times] = np.nan
    columns, rows = np.divmod(np.flatnonzero(as_text), len(fields))
    cells = fields.filled(np.sort(rows * fields.width + columns))
    rows, columns = np.divmod(cells, fields.width)
    if not len(cells):
        return Block(
            numbers, _has_numbers(numbers), _NO_WORDS, stamps, fields.short, fields.unclear
        )
    encoded = fields.text(cells).dictionary_encode()
    words = pl.Series(fields.cleaned(encoded.dictionary))
    codes = encoded.indices.to_numpy()
    block = with_words(numbers, stamps, (columns, rows), codes, words, wordy, decimal)
    kept = replace(block.words, vocabulary=list(map(unguarded, block.words.vocabulary)))
    return replace(block, words=kept, short=fields.short, unclear=fields.unclear)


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
    if unread.any() and words.str.contains(_NUMBER_LIKE).any():
        numbers[at], marked = odd_numbers(words, codes[unread], at[0], numbers, decimal)
        grouped = set(np.flatnonzero(np.bincount(at[0][marked])).tolist())
    is_wordy = np.zeros(len(numbers), dtype=bool)
    is_wordy[list(wordy)] = True
    is_filled = (words != "").to_numpy()
    keep = (np.isnan(numbers[cells]) | is_wordy[columns]) & is_filled[codes]
    used = np.bincount(codes[keep], minlength=len(words)) > 0
    found = (columns[keep], rows[keep], (np.cumsum(used) - 1)[codes[keep]])
    columns, rows, codes = (each.astype(np.int32) for each in found)
    found_words = Words(columns, rows, codes, words.filter(used).to_list())
    return Block(numbers, _has_numbers(numbers), found_words, stamps, grouped=grouped)


def _has_numbers(numbers: Floats) -> Mask:
    return ~np.isnan(np.fmax.reduce(numbers, axis=0))


def _like_a_label(numbers: Floats) -> bool:
    found = numbers[np.isfinite(numbers)]
    return 2 * len(found) < len(numbers) and not (found % 1).any()
