"""The one folder whose files the dashboard may open without an upload."""

import os
from itertools import islice
from pathlib import Path

from islib_core.data.reading.limits import SUFFIXES

VARIABLE = "ISLIB_DATA_DIR"
_MOST_FILES = 2_000


def data_folder() -> Path | None:
    folder = os.environ.get(VARIABLE)
    return Path(folder).resolve() if folder else None


def files_in(folder: Path) -> dict[str, Path]:
    """Data files by their path below the folder. A link that leads out of it is left out."""
    named = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    inside = (path for path in named if path.is_file() and path.resolve().is_relative_to(folder))
    return {
        path.relative_to(folder).as_posix(): path for path in sorted(islice(inside, _MOST_FILES))
    }
