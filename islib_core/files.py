"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from islib_core.errors import StorageError

Destination = str | os.PathLike[str] | BinaryIO


@contextmanager
def replacing(destination: Destination) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `destination` only once it is complete.

    A stream, such as a download's buffer, is written as it is.
    """
    if not isinstance(destination, str | os.PathLike):
        yield destination
        return
    path = Path(destination)
    draft = path.parent / f".{uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise StorageError(f"'{path.name}' was not saved: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
