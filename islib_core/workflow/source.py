"""Where an analysis gets its rows: from files, or from a table in memory."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias
from uuid import uuid4

import pandas as pd

from islib_core.data.intake import Data, as_table
from islib_core.data.reading.reader import read
from islib_core.data.reading.settings import ReadOptions
from islib_core.data.table import TagTable
from islib_core.progress import Progress

FilePath = str | os.PathLike[str]
Given: TypeAlias = Data | FilePath | Sequence[FilePath]


class Source:
    """Its `repr` stands for its content in the keys of results."""

    def __init__(self, given: Given) -> None:
        self._data: Data | None = None
        self.paths: list[Path] = []
        if isinstance(given, TagTable | pd.DataFrame):
            self._data = given
        else:
            paths = [given] if isinstance(given, str | os.PathLike) else given
            self.paths = [Path(path) for path in paths]
        self._key = repr(self.paths) if self.paths else uuid4().hex

    def __repr__(self) -> str:
        return self._key

    def load(self, options: ReadOptions, progress: Progress) -> TagTable:
        if self._data is not None:
            return as_table(self._data)
        return read(self.paths, progress=progress, **options.model_dump(exclude_defaults=True))
