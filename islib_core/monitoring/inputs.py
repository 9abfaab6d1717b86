"""Settling which tags a model uses, and which rows it can learn from."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from islib_core.data.intake import MIN_ROWS
from islib_core.data.table import Input, TagTable
from islib_core.errors import DataError, SettingsError, listed
from islib_core.monitoring.profiles import Profile
from islib_core.numerics.arrays import Ints, Mask


def as_inputs(given: Any, table: TagTable, target: str | None) -> list[Input]:
    """From a selection, tags or (tag, lag) pairs; from None, every tag but the target."""
    if given is None:
        return [Input(tag) for tag in table.tags if tag != target]
    given = getattr(given, "inputs", given)
    items = [given] if isinstance(given, str | Input) or not isinstance(given, Iterable) else given
    inputs = [_as_input(item) for item in items]
    if not inputs:
        raise DataError("No inputs are chosen. Choose at least one, or leave them unset for all.")
    for tag, _ in inputs:
        table.column(tag)
        if tag == target:
            raise SettingsError(
                f"The target '{target}' cannot be among its own inputs, even with a lag: the "
                "prediction would follow a failing sensor. Leave it out."
            )
    if target is None:
        inputs = [Input(tag) for tag, _ in inputs]
    return list(dict.fromkeys(inputs))


def _as_input(item: Any) -> Input:
    if not isinstance(item, tuple | list):
        return Input(str(item))
    if len(item) != 2 or not isinstance(item[1], Integral) or item[1] < 0:
        raise SettingsError(
            f"The input {item!r} is not a tag or a (tag, lag) pair. A lag is a whole number of "
            "rows, 0 or more."
        )
    return Input(str(item[0]), int(item[1]))


def screen(
    inputs: Sequence[Input], profiles: Mapping[str, Profile], keep_steady: bool
) -> tuple[list[Input], list[str]]:
    """The inputs that a model can learn from, and a note for each kind that it cannot."""
    tags = list(dict.fromkeys(tag for tag, _ in inputs))
    varying = [tag for tag in tags if profiles[tag].std > 0]
    if not varying:
        raise DataError(
            f"The inputs {listed(tags)} do not vary while the plant runs. Choose others."
        )
    fullest = max(profiles[tag].readings for tag in varying)
    dense = [tag for tag in varying if 2 * profiles[tag].readings >= fullest]
    kept = {tag for tag in dense if keep_steady or not profiles[tag].steady} or set(dense)
    left_out = [tag for tag in tags if tag not in kept]
    sparse = {tag for tag in left_out if 2 * profiles[tag].readings < fullest}
    reasons = {
        "missing in most training rows": [tag for tag in left_out if tag in sparse],
        "constant or nearly so in training": [tag for tag in left_out if tag not in sparse],
    }
    notes = [
        f"Not modelled, being {reason}: {listed(names)}."
        for reason, names in reasons.items()
        if names
    ]
    return [each for each in inputs if each.tag in kept], notes


def learnable_rows(
    table: TagTable,
    running: Mask,
    tags: Sequence[str],
    target: str | None,
    profiles: Mapping[str, Profile],
) -> Mask:
    """The running rows that have the target and at least half of the input tags."""
    missing = np.zeros(len(table), dtype=np.int32)
    count = np.count_nonzero(running)
    for tag in tags:
        if profiles[tag].readings < count:
            missing += np.isnan(table.column(tag))
    rows = running & (2 * missing <= len(tags))
    if target is not None:
        rows &= ~np.isnan(table.column(target))
    if rows.sum() < MIN_ROWS:
        wanted = "most tags" if target is None else f"'{target}' and most of its inputs"
        raise DataError(
            f"Only {rows.sum()} rows of the running plant have readings of {wanted}, and training "
            f"needs {MIN_ROWS}. Resample tags that are logged at different times."
        )
    return rows


def with_history(table: TagTable, rows: Mask, lag: int) -> Ints:
    """Those of `rows` whose last `lag` rows are in the same segment."""
    complete = np.flatnonzero(rows & (table.history >= lag))
    if len(complete) < MIN_ROWS:
        raise DataError(
            f"The model looks {lag} rows back, but only {len(complete)} training rows have that "
            f"many before them without a gap, and it needs {MIN_ROWS}. Use longer stretches of "
            "rows, shorter lags, or without a target the model 'pca'."
        )
    return complete
