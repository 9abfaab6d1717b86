"""What was read, in the form that the command line and the Data page show."""

import numpy as np
import pandas as pd

from islib_core.data.reading.settings import ReadOptions
from islib_core.data.table import TagTable
from islib_core.wording import counted


def summary(table: TagTable) -> str:
    labels = f" and {counted(len(table.labels), 'label')}" if table.labels else ""
    step = f", usually {table.sampling.duration(1)} apart" if table.sampling.timed else ""
    rows, tags = counted(len(table), "row"), counted(len(table.tags), "tag")
    return f"{rows} of {tags}{labels}, {table.span}{step}."


def decisions(table: TagTable, given: ReadOptions) -> pd.DataFrame:
    """Each read option that played a part: its value, and who decided it."""
    rows = [
        (field.title, _shown(value), "the file" if getattr(given, name) is None else "you")
        for name, field in ReadOptions.model_fields.items()
        if (value := table.read_options.get(name)) is not None
    ]
    return pd.DataFrame(rows, columns=["Decision", "Read as", "Decided by"])


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)


def columns(table: TagTable) -> pd.DataFrame:
    """A row for each column: its kind, unit and bad states. No values are gone through."""
    names, labels = list(table.frame.columns), set(table.labels)
    states = [table.bad_states.get(name, {}) for name in names]
    return pd.DataFrame(
        {
            "kind": ["label" if name in labels else "tag" for name in names],
            "unit": [table.units.get(name, "") for name in names],
            "description": [table.descriptions.get(name, "") for name in names],
            "bad_states": [sum(found.values()) for found in states],
            "commonest_state": [max(found, key=found.__getitem__, default="") for found in states],
        },
        index=pd.Index(names, name="name"),
    )


def ranges(table: TagTable) -> pd.DataFrame:
    """A row for each tag: its missing cells, and the range and mean of its readings."""
    rows = []
    for tag in table.tags:
        values = table.column(tag)
        readings = values[~np.isnan(values)]
        if len(readings):
            mean = (readings / len(readings)).sum()
            rows.append((len(values) - len(readings), readings.min(), mean, readings.max()))
        else:
            rows.append((len(values), np.nan, np.nan, np.nan))
    return pd.DataFrame(rows, index=table.tags, columns=["missing", "min", "mean", "max"])
