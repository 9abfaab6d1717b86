"""Columns as they are read, before each is known to be a tag or a label."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from islib_core.numerics.arrays import Floats, Ints, Mask, Rows

Times = NDArray[np.datetime64]


@dataclass(frozen=True)
class Column:
    """Each cell's number, and its text where it is not a number.

    Attributes:
        codes: Per cell, its position in `words`, or None if no cell has text. Word 0 is no text.
        is_tag: Set where that is already known, whatever the cells say.
    """

    numbers: Floats
    codes: NDArray[np.integer] | None = None
    words: Sequence[str] = ("",)
    unit: str = ""
    description: str = ""
    is_tag: bool | None = None

    @property
    def filled(self) -> Mask:
        has_number = ~np.isnan(self.numbers)
        return has_number if self.codes is None else has_number | (self.codes > 0)

    def word(self, row: int) -> str:
        return "" if self.codes is None else self.words[self.codes[row]]

    def take(self, rows: Rows) -> "Column":
        codes = None if self.codes is None else self.codes[rows]
        return replace(self, numbers=self.numbers[rows], codes=codes)

    @cached_property
    def states(self) -> dict[str, int]:
        """How often each text stands in place of a number, commonest first."""
        if self.codes is None:
            return {}
        rows = np.flatnonzero(self.codes != 0)
        counts = np.bincount(self.codes[rows[np.isnan(self.numbers[rows])]])
        states: dict[str, int] = {}
        for code in np.flatnonzero(counts).tolist():
            states[self.words[code]] = states.get(self.words[code], 0) + int(counts[code])
        return dict(sorted(states.items(), key=lambda state: -state[1]))

    def text(self) -> pd.Categorical:
        """Every cell as text."""
        codes = np.zeros(len(self.numbers), int) if self.codes is None else self.codes.astype(int)
        plain = (codes == 0) & ~np.isnan(self.numbers)
        positions, numbers = pd.factorize(self.numbers[plain])
        codes[plain] = positions + len(self.words)
        words = [*self.words, *(repr(number).removesuffix(".0") for number in numbers.tolist())]
        used = [code for code in np.flatnonzero(np.bincount(codes)).tolist() if code]
        categories = {word: at for at, word in enumerate(sorted({words[code] for code in used}))}
        recoded = np.full(len(words), -1)
        recoded[used] = [categories[words[code]] for code in used]
        return pd.Categorical.from_codes(recoded[codes], pd.Index(list(categories), dtype="str"))

    def overwritten(self, rows: Ints, other: "Column") -> "Column":
        """A copy with `other`'s cells at these rows."""
        length = len(self.numbers)
        return placed(np.empty(length), [(np.arange(length), self), (rows, other)])


def placed(numbers: Floats, pieces: Sequence[tuple[Ints, Column]]) -> Column:
    """A column that fills `numbers` with pieces, each at its rows.

    A later piece wins unless its cell is empty.
    """
    numbers[:] = np.nan
    words = [""]
    most = sum(len(piece.words) for _, piece in pieces if piece.codes is not None)
    codes = np.zeros(len(numbers), np.min_scalar_type(most)) if most else None
    for rows, piece in pieces:
        filled = piece.filled
        at = rows[filled]
        numbers[at] = piece.numbers[filled]
        if codes is not None and piece.codes is None:
            codes[at] = 0
        elif codes is not None and piece.codes is not None:
            own = piece.codes[filled].astype(int)
            codes[at] = np.where(own > 0, own + len(words) - 1, 0)
            words += piece.words[1:]
    return replace(pieces[0][1], numbers=numbers, codes=codes, words=words)


def stacked(arrays: Sequence[Floats]) -> Floats:
    """The arrays as the rows of one matrix, so that pandas holds them as one block.

    Columns are read into the rows of a larger matrix. They are moved together inside it, over
    whatever lay between them, because a copy would double the memory that a read takes.
    """
    shape = len(arrays), len(arrays[0])
    store = next((each.base for each in arrays if each.base is not None), None)
    if not isinstance(store, np.ndarray) or store.ndim != 2 or not store.flags.c_contiguous:
        return np.stack(arrays)
    places = {
        at: divmod((each.ctypes.data - store.ctypes.data) // store.itemsize, store.shape[1])
        for at, each in enumerate(arrays)
        if each.base is store
    }
    # Starting here, no array is written over before it has been moved.
    top, left = min((row - at, left) for at, (row, left) in places.items())
    matrix = store[max(top, 0) : top + shape[0], left : left + shape[1]]
    if matrix.shape != shape:
        return np.stack(arrays)
    for row, values in zip(matrix, arrays, strict=True):
        row[:] = values
    return matrix


@dataclass(frozen=True)
class Part:
    """Columns that share their rows: a wide file, or one tag of another layout.

    Attributes:
        lines: Each row's number in its file, where there is just one such number.
        index: The rows' own numbers, where the file has them in place of times.
        breaks: The rows at which another file takes over.
    """

    columns: dict[str, Column]
    length: int
    times: Times | None = None
    lines: Ints | None = None
    index: Ints | None = None
    breaks: Ints = field(default_factory=lambda: np.zeros(0, int))

    def take(self, rows: Ints) -> "Part":
        """Some rows, or all in another order. A run of rows is not copied."""
        at: Rows = rows
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all():
            if len(rows) == self.length:
                return self
            at = slice(rows[0], rows[-1] + 1)
        return Part(
            {name: column.take(at) for name, column in self.columns.items()},
            len(rows),
            None if self.times is None else self.times[at],
            None if self.lines is None else self.lines[at],
            None if self.index is None else self.index[at],
        )
