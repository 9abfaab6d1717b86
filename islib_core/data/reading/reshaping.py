"""Two tables that are not what they seem: tags that run across, and a row per change."""

from dataclasses import replace

import numpy as np

from islib_core.data.reading.columns import Column, Part
from islib_core.data.reading.record import Record
from islib_core.numerics.arrays import Floats

IGNITION_TIME = "t_stamp"


def upright(part: Part, has_names: bool, record: Record) -> Part:
    """Turn a bare matrix whose lines are tags, so that its columns are."""
    asked = record.options.transposed
    labelled = (np.isnan(column.numbers).all() for column in part.columns.values())
    bare = not has_names and part.times is None and not next(labelled, False)
    if asked and not bare:
        raise record.error("has names or times. Only a bare table of numbers can be transposed.")
    if not (asked or (asked is None and bare and len(part.columns) > 2 * part.length > 2)):
        return part
    matrix = np.column_stack([column.numbers for column in part.columns.values()])
    # A tag stays near its own level, while different tags lie far apart.
    if not asked and 10 * _usual_step(matrix) >= _usual_step(matrix.T):
        return part
    record.decide(transposed=True)
    record.note(f"Each of the {part.length} lines was read as a tag, with its samples across.")
    return Part({f"column_{at + 1}": Column(tag) for at, tag in enumerate(matrix)}, matrix.shape[1])


def _usual_step(lines: Floats) -> float:
    return float(np.median(np.nan_to_num(np.abs(np.diff(lines)))))


def is_row_per_change(part: Part, record: Record) -> bool:
    """Whether each row holds only the tags that changed, as in Ignition's exports."""
    if part.times is None or part.length < 3 or len(part.columns) < 2:
        return False
    rows = slice(0, 5_000)
    some = list(part.columns.values())[:50]
    filled = np.array([column.take(rows).filled for column in some])
    if filled.all() or not filled.any(axis=0).all():
        return False
    if record.decided.get("time_column") == IGNITION_TIME:
        return True
    steps = np.diff(part.times[rows].view(np.int64))
    uneven = np.mean(np.abs(steps - np.median(steps)) <= 0.1 * np.median(steps)) < 0.6
    return bool(uneven and filled.mean(axis=1).max() < 0.9 and filled.all(axis=0).mean() < 0.2)


def held(part: Part, record: Record) -> Part:
    """Each empty cell repeats its tag's last reading. After a bad state it stays empty."""
    record.decide(hold_values=True)
    record.note(
        "An empty cell was taken to mean that its tag had not changed since its last reading."
    )
    rows = np.arange(part.length)
    columns = {}
    for name, column in part.columns.items():
        last = np.maximum.accumulate(np.where(column.filled, rows, 0))
        is_label = np.isnan(column.numbers).all()
        columns[name] = (
            column.take(last) if is_label else replace(column, numbers=column.numbers[last])
        )
    return replace(part, columns=columns)
