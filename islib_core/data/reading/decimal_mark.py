"""Settling whether a file's decimal mark is the point or the comma."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import polars as pl

from islib_core.data.reading.fields import Fields
from islib_core.data.reading.header import Outline
from islib_core.data.reading.numbers import COMMA, POINT, number_pattern
from islib_core.data.reading.record import Record

_VALID = {decimal: re.compile(number_pattern(decimal)) for decimal in (POINT, COMMA)}
_EITHER_MARK = r"^-?[1-9]\d{0,2}[.,]\d{3}$"
_CLEAR_LEAD = 20


def find_decimal(
    outline: Outline, positions: list[int], separator: str, blocks: Iterator[Fields], record: Record
) -> str:
    """The mark that the first telling numbers in these columns prove, however far down they are."""
    shown = shown_decimal(chain.from_iterable(map(outline.cells, positions)))
    columns = [] if shown else [outline.cells(at) for at in positions]
    if not shown and separator == "," and not any("," in "".join(cells) for cells in columns):
        return POINT
    examples: list[list[str]] = []
    while not shown and (fields := next(blocks, None)) is not None:
        cells = np.add.outer(np.arange(len(fields)) * fields.width, positions).astype(int).ravel()
        distinct = pl.Series(fields.cleaned(fields.text(cells).unique()))
        marked = distinct.filter(distinct.str.contains(r"\d[.,]|[.,]\d"))
        shown = shown_decimal(marked.filter(~marked.str.contains(_EITHER_MARK)))
        if len(marked) and not (shown or examples):
            examples = [fields.column(at).drop_nulls().to_list() for at in positions]
    decimal = shown or _assumed(examples or columns, separator, record)
    record.remember(decimal=decimal)
    if shown == COMMA:
        record.note("Numbers have a decimal comma.")
    return decimal


def shown_decimal(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of these cells prove, if any does."""
    votes = dict.fromkeys(_VALID, 0)
    for cell in cells:
        valid = [decimal for decimal, pattern in _VALID.items() if pattern.match(cell)]
        if len(valid) == 1:
            votes[valid[0]] += 1
            if abs(votes[POINT] - votes[COMMA]) > _CLEAR_LEAD:
                break
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _assumed(columns: Sequence[Sequence[str]], separator: str, record: Record) -> str:
    """The decimal mark of a file whose only marks could also be thousands marks, as in 1,234."""
    marked = [(cell, cells) for cells in columns for cell in cells if re.match(_EITHER_MARK, cell)]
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
