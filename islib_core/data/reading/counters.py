"""Columns that only count rows or elapsed time. A model would learn the calendar from them."""

import numpy as np

from islib_core.data.reading.columns import Column
from islib_core.data.reading.sheet import Sheet
from islib_core.data.reading.spelling import COUNTER_NAME, ELAPSED_NAME

ROW_INDEX = "row"


def counter_position(sheet: Sheet) -> int | None:
    """The position of a leftover row-number or elapsed-time column, which is noted."""
    body = sheet.body
    names = body.header.names
    before_time = min((min(time.positions) for time in body.time_columns), default=0)
    for at, column in list(sheet.columns.items())[: 1 if len(body.time_columns) > 1 else 2]:
        name = names[at]
        if name in (*body.record.options.numeric_tags, *body.record.options.text_tags):
            continue
        if (
            name
            and ELAPSED_NAME.fullmatch(name)
            and (_steps(column) >= 0).all()
            and _steps(column).any()
        ):
            body.record.note(f"'{name}' holds elapsed time, so it is not a tag.")
            return at
        if name or (at == 0 and any(names)):
            found = is_counter(name, column) or (
                at == 0 and before_time == 1 and _counts_up(column)
            )
        else:
            found = at == 0 and _counts_up(column)
        if found:
            column_name = f"Column {at + 1}, '{name}'," if name else f"Column {at + 1}"
            body.record.note(f"{column_name} only numbers the rows, so it is not a tag.")
            return at
    return None


def is_counter(name: str, column: Column) -> bool:
    """Whether a column is named like a row number, and its whole numbers run one way.

    The unnamed index that pandas leaves behind may also be shuffled.
    """
    if not COUNTER_NAME.fullmatch(name):
        return False
    steps = _steps(column)
    if 2 * len(steps) < max(len(column.numbers) - 1, 1) or (column.numbers % 1 > 0).any():
        return False
    shuffled = steps.all() and (not name or name.lower().startswith("unnamed"))
    return bool(shuffled or abs(np.sign(steps).mean()) > 0.8)


def _counts_up(column: Column) -> bool:
    steps = _steps(column)
    return len(steps) > 1 and bool((steps == 1).all() and not (column.numbers % 1 > 0).any())


def _steps(column: Column) -> np.ndarray:
    return np.diff(column.numbers[~np.isnan(column.numbers)])
