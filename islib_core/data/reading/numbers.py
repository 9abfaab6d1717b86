"""Numbers as people write them: decimal commas, thousands marks, and signs in odd places."""

import numpy as np
import polars as pl

from islib_core.numerics.arrays import Floats, Ints, Mask

POINT, COMMA = "point", "comma"
_MARKS = {POINT: (".", ","), COMMA: (",", ".")}

_SPACERS = " '’\xa0\u202f"


def number_pattern(decimal: str) -> str:
    """What a well-formed number with this decimal mark looks like."""
    mark, group = _MARKS[decimal]
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d{{0,2}}(?:[{_SPACERS}]\d{{3}})+"
    return rf"^[-+]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eEdD][-+]?\d+)?$"


def as_numbers(text: pl.Series, decimal: str) -> Floats:
    """The value of each text, or NaN where it is no number with this decimal mark."""
    numbers = _well_formed(text, decimal)
    if (odd := np.isnan(numbers)).any():
        tidied = (
            pl.first()
            .str.normalize("NFKC")
            .str.strip_chars("'=\"")
            .str.replace_many({"−": "-", "–": "-"})
            .str.replace(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$", "-${1}${2}")
        )
        numbers[odd] = _well_formed(text.filter(odd).to_frame().select(tidied).to_series(), decimal)
    return numbers


def _well_formed(text: pl.Series, decimal: str) -> Floats:
    mark, group = _MARKS[decimal]
    plain = {mark: ".", "d": "e", "D": "e"} | dict.fromkeys(group + _SPACERS, "")
    number = pl.when(pl.first().str.contains(number_pattern(decimal))).then(
        pl.first().str.replace_many(plain)
    )
    numbers = text.to_frame().select(number.cast(pl.Float64, strict=False)).to_series().to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def odd_numbers(
    words: pl.Series, codes: Ints, columns: Ints, plain: Floats, decimal: str
) -> tuple[Floats, Mask]:
    """The values of cells that are not plain numbers, and which of them had a thousands mark.

    `1.234` in a file of decimal commas is settled by the other cells of its column, and is left
    unread where they disagree.

    Args:
        words: The distinct texts.
        codes: For each cell, its position in `words`.
        columns: For each cell, its column.
        plain: Columns × rows of the plain numbers around them.
    """
    mark, group = _MARKS[decimal]
    by_word = as_numbers(words, decimal)
    own = by_word[codes]
    grouped = words.str.contains(group, literal=True).to_numpy()[codes]
    if not grouped.any():
        return own, grouped
    # A number that has both marks, in their right order, can be nothing else.
    unsure = np.isnan(by_word) | ~words.str.contains(mark, literal=True).to_numpy()
    other = np.full(len(words), np.nan)
    other[unsure] = as_numbers(words.filter(unsure), COMMA if decimal == POINT else POINT)
    other = other[codes]
    foreign = grouped & np.isnan(own) & ~np.isnan(other)
    either = grouped & ~np.isnan(own) & ~np.isnan(other)
    values = np.where(foreign, other, own)

    def in_column(cells: Mask) -> Mask:
        return np.bincount(columns[cells], minlength=len(plain))[columns] > 0

    fractions, large = np.zeros(len(plain), dtype=bool), np.zeros(len(plain), dtype=bool)
    for at in np.unique(columns[either]):
        known = plain[at, np.isfinite(plain[at])]
        fractions[at], large[at] = (known % 1).any(), (np.abs(known) >= 1000).any()
    fractions, unmarked = fractions[columns], (fractions | large)[columns]
    thousands = in_column(grouped & ~np.isnan(own) & ~either)
    decimals = in_column(foreign)
    values[either & ~thousands & (unmarked | decimals)] = np.nan
    as_decimal = either & decimals & ~thousands & ~fractions
    values[as_decimal] = other[as_decimal]
    return values, grouped & (values == own)
