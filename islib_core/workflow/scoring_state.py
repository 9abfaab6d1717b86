"""The few rows that a scheduled job carries from one run to the next."""

from io import BytesIO
from pathlib import Path

import pandas as pd

from islib_core.archive import open_archive, write_archive

FORMAT_VERSION = 1
_KIND = "state"
_ROWS = "rows.parquet"


def load_state(path: Path) -> pd.DataFrame | None:
    """The `past` for this run, or None on the first. Any other file is refused, and so kept."""
    if not path.exists():
        return None
    with open_archive(path, {_KIND: FORMAT_VERSION}) as (_, _, archive):
        return pd.read_parquet(BytesIO(archive.read(_ROWS)))


def save_state(path: Path, tail: pd.DataFrame, past: pd.DataFrame | None) -> None:
    """Keep `tail` for the next run, unless this run went back to rows older than `past`."""
    if past is None or tail.index[-1] >= past.index[-1]:
        with write_archive(path, _KIND, FORMAT_VERSION, {}) as archive:
            archive.writestr(_ROWS, tail.to_parquet())
