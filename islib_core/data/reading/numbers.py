"""Numbers as people write them: decimal commas, thousands marks, and signs in odd places."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from islib_core.data.reading.record import Record
from islib_core.numerics.arrays import Floats, Ints, Mask

POINT, COMMA = "point", "comma"
_MARKS = {POINT: (".", ","), COMMA: (",", ".")}
EITHER_MARK = r"^-?[1-9]\d{0,2}[.,]\d{3}$"
_SPACERS = " '’\xa0\u202f"


def _pattern(decimal: str) -> str:
    mark, group = _MARKS[decimal]
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d{{0,2}}(?:[{_SPACERS}]\d{{3}})+"
    return rf"^[-+]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eEdD][-+]?\d+)?$"


_VALID = {decimal: re.compile(_pattern(decimal)) for decimal in _MARKS}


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
    number = pl.when(pl.first().str.contains(_pattern(decimal))).then(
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


def shown_decimal(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of these cells prove, if any does."""
    votes = dict.fromkeys(_MARKS, 0)
    for cell in cells:
        valid = [decimal for decimal, pattern in _VALID.items() if pattern.match(cell)]
        if len(valid) == 1:
            votes[valid[0]] += 1
            if abs(votes[POINT] - votes[COMMA]) > 20:
                break
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def assumed_decimal(columns: Sequence[Sequence[str]], separator: str, record: Record) -> str:
    """The decimal mark of a file whose only marks could also be thousands marks, as in 1,234."""
    marked = [(cell, cells) for cells in columns for cell in cells if re.match(EITHER_MARK, cell)]
    if not marked:
        return POINT
    example = marked[0][0]
    decimal = POINT if "." in example else COMMA
    # Decimals are written alike all down a column. Thousands marks come and go with the size.
    mixed = any(re.fullmatch(r"-?\d{2,3}", cell) for cell in marked[0][1])
    if not mixed and (decimal == POINT or separator == ";"):
        record.note(f"The {decimal} in numbers such as {example} was read as a decimal mark.")
        return decimal
    if record.options.usual_decimal:
        return record.options.usual_decimal
    other = COMMA if decimal == POINT else POINT
    whole = re.sub("[.,]", "", example)
    choices = {f"The {decimal} is a decimal mark": decimal, f"{example} means {whole}": other}
    reason = f"has numbers such as {example}, where the {decimal} may mark decimals or thousands."
    raise record.question(reason, "decimal", choices)
