import pytest

import islib_core as il


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="export.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(write):
    """Read a file with this content."""
    return lambda content, **options: il.read(write(content), **options)


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a small file span many blocks and pieces, as a large one does."""
    monkeypatch.setattr("islib_core.data.reading.body.BLOCK_BYTES", 512)
    monkeypatch.setattr("islib_core.data.reading.pieces.PIECE_CELLS", 600)
