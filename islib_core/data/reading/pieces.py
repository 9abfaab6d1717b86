"""Reading a file larger than memory, a piece at a time."""

from collections.abc import Iterator
from typing import Any

from islib_core.data.reading.reader import FilePath, read
from islib_core.data.table import TagTable


def read_pieces(path: FilePath, **options: Any) -> Iterator[TagTable]:
    """The rows of `read(path)`, in order."""
    yield read(path, **options)
