"""Opening a saved monitor. Only known types are built, and only from JSON and numeric arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ConfigDict, TypeAdapter

from islib_core.data.table import TagTable
from islib_core.monitoring.monitor import Monitor
from islib_core.monitoring.packing import FORMAT_VERSION, unpack

__all__ = ["FORMAT_VERSION", "restore"]

_STRICTNESS = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, extra="forbid")


def restore(manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Monitor:
    """Call it within `open_archive`, which reports what it raises as damage to the file."""
    # An adapter takes a configuration only for a type that cannot carry one, such as a list.
    adapter = TypeAdapter(list[Monitor], config=_STRICTNESS)
    [monitor] = adapter.validate_python([unpack(dict(manifest), arrays)])
    _try_out(monitor)
    return monitor


def _try_out(monitor: Monitor) -> None:
    """Score a few made-up rows, so that parts that do not fit fail now and not in service."""
    detector = monitor.detector
    usual = {tag: np.full(4, detector.encoder.profiles[tag].mean) for tag in monitor.tags}
    usual[monitor.inputs[0].tag][0] = np.nan
    if monitor.last_rows and monitor.last_rows.values.shape[1:] != (len(usual),):
        raise ValueError("The last rows are not those of the model's tags.")
    table, rows = TagTable(pd.DataFrame(usual)), np.arange(4)
    try:
        with np.errstate(divide="raise", over="raise", invalid="raise"):
            detector.scores(table, rows)
            expected = detector.expected(table, rows)
    except ArithmeticError as error:
        raise ValueError("The model's numbers cannot be used.") from error
    if not (np.isfinite(expected[1:]).all() and monitor.limit > 0 and monitor.memory >= 0):
        raise ValueError("The model gives no result.")
