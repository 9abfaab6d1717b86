"""Reading one or several exports into a tag table."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from islib_core.data.intake import as_table
from islib_core.data.reading.settings import ReadOptions
from islib_core.data.table import TagTable
from islib_core.progress import SILENT, Progress

FilePath = str | os.PathLike[str]


def read(
    path_or_paths: FilePath | Sequence[FilePath], *, progress: Progress = SILENT, **options: Any
) -> TagTable:
    """Read plain wide CSV files."""
    ReadOptions.of(**options)
    paths = [path_or_paths] if isinstance(path_or_paths, str | os.PathLike) else path_or_paths
    frame = pd.concat([pd.read_csv(path, low_memory=False) for path in paths], ignore_index=True)
    if not pd.api.types.is_numeric_dtype(frame.iloc[:, 0]):
        frame.index = pd.DatetimeIndex(frame.pop(frame.columns[0]), name="time")
    return as_table(frame)


def reusable_options(table: TagTable) -> dict[str, Any]:
    """The options that read the next export the same way."""
    return dict(table.read_options)
